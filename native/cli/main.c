#include <langinfo.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>

#include "cli/arena.h"
#include "cli/commands.h"
#include "cli/interrupt.h"
#include "cli/menu.h"
#include "cli/progress.h"
#include "cli/report.h"

static const menu_item COMMANDS[] = {
#define COMMAND_ROW(name, summary) {#name, summary, name##_command},
    FOR_EACH_COMMAND(COMMAND_ROW)
#undef COMMAND_ROW
};

static bool show_download(void *context, const char *location, int64_t done, int64_t total) {
  (void)context;
  char label[64];
  const char *slash = strrchr(location, '/');
  snprintf(label, sizeof label, "%.28s %.1f MB", slash != NULL ? slash + 1 : location,
           (double)done / 1e6);
  if (done != total) progress_show(label, total > 0 ? (double)done / (double)total : -1, -1);
  if (done == total) progress_clear();
  return !interrupted();
}

static int start_fetching(void) {
  ferry_error error;
  ferry_status status = ferry_fetch_configure(
      &FERRY_OPTIONS(ferry_fetch_options, .on_by_default = true, .progress = show_download),
      &error);
  return status == FERRY_OK ? EXIT_OK : report_error(&error);
}

static int dispatch(int argc, char **argv) {
  if (argc > 0 && strcmp(argv[0], "--version") == 0) {
    fprintf(results(), "ferry %s\n", ferry_version());
    return EXIT_OK;
  }
  const menu commands = {"", "ferry runs Java functions over columns of data.", COMMANDS,
                         FERRY_COUNT(COMMANDS)};
  return menu_dispatch(&commands, argc, argv);
}

// As under cron. A JVM that starts in such a locale can open no file whose name is not ASCII.
static void leave_ascii_locale(void) {
  locale_t given = newlocale(LC_ALL_MASK, "", (locale_t)0);
  if (given == (locale_t)0 || strcmp(nl_langinfo_l(CODESET, given), "ANSI_X3.4-1968") == 0) {
    setenv("LC_ALL", "C.UTF-8", 1);
  }
  if (given != (locale_t)0) freelocale(given);
}

int main(int argc, char **argv) {
  leave_ascii_locale();
  int status = report_start();
  if (status == EXIT_OK) status = interrupt_start();
  if (status == EXIT_OK) status = start_fetching();
  if (status == EXIT_OK) status = dispatch(argc - 1, argv + 1);
  status = report_finish(status);
  arena_release(NULL);
  return status;
}

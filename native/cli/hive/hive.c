// ferry hive
#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/hive/session.h"
#include "cli/interrupt.h"
#include "cli/memory_limit.h"
#include "cli/options.h"
#include "cli/progress.h"

enum { EXIT_NO_SCRIPT = 3, EXIT_INTERRUPTED = 130 };

// Of what the limit leaves to share.
static const double DUCKDB_SHARE = 0.5;
static const double HEAP_SHARE = 0.4;

typedef struct hive_options {
  text_list statements;
  const char *file;
  text_list set_up_files;
  property_list variables;
  property_list settings;
  const char *database;
  const char *warehouse;
  const char *catalog;
  const char *line;
  int64_t threads;
  int64_t memory_mib;
  bool silent;
  bool verbose;
  bool keep_going;
} hive_options;

static void add_pairs(message *order, const char *kind, property_list pairs) {
  for (size_t i = 0; i < pairs.count; i++) {
    message_add(order, kind);
    message_add(order, pairs.items[i].key);
    message_add(order, pairs.items[i].value);
  }
}

static ferry_status start(hive_session *session, const hive_options *given, ferry_error *error) {
  double shared_mib = memory_limit_shared(given->memory_mib);
  const char *heap = arena_format("-Xmx%.0fm", shared_mib * HEAP_SHARE);
  if (shared_mib > 0) {
    FERRY_TRY(ferry_jvm_start(
        &FERRY_OPTIONS(ferry_jvm_options, .options = &heap, .option_count = 1), error));
  }
  hive_engine_options engine = {given->line, given->threads, (int64_t)(shared_mib * DUCKDB_SHARE)};
  FERRY_TRY(hive_driver_open(&session->driver, engine, given->catalog, error));

  property_list flags = {0};
  property_list_add(&flags, "warehouse", given->warehouse);
  property_list_add(&flags, "database", given->database);
  property_list_add(&flags, "silent", given->silent ? "" : NULL);
  property_list_add(&flags, "verbose", given->verbose ? "" : NULL);
  message order = {0};
  message_add(&order, "start");
  add_pairs(&order, "flag", flags);
  add_pairs(&order, "variable", given->variables);
  add_pairs(&order, "setting", given->settings);
  return hive_session_order(session, &order, error);
}

static void run_input(script_reader *script, const hive_options *given) {
  for (size_t i = 0; i < given->set_up_files.count && !script->stopped; i++) {
    script_read_file(script, given->set_up_files.items[i]);
  }
  for (size_t i = 0; i < given->statements.count && !script->stopped; i++) {
    script_feed(script, given->statements.items[i], strlen(given->statements.items[i]));
    script_finish(script);
    script->lines_before = script->columns_before = 0;
  }
  if (given->statements.count > 0 || script->stopped) return;
  if (given->file != NULL) {
    script_read_file(script, given->file);
  } else if (isatty(STDIN_FILENO)) {
    script_shell(script);
    script->failed = false;
    ((hive_session *)script->session)->exit_status = EXIT_OK;
  } else {
    script->name = "stdin";
    script_read(script, STDIN_FILENO);
  }
}

static int check(const hive_options *given) {
  if (given->file != NULL && given->statements.count > 0) {
    return report_usage("give either -e or -f, not both; -i runs a set-up file first");
  }
  if (strcmp(given->line, "2.3") != 0 && strcmp(given->line, "3.1") != 0 &&
      strcmp(given->line, "4.0") != 0) {
    return report_usage("--hive-version takes 2.3, 3.1 or 4.0, not '%s'", given->line);
  }
  if (!memory_limit_is_valid(given->memory_mib)) {
    return report_usage("--memory-mib is from %d to %d", LEAST_MEMORY_MIB, MOST_MEMORY_MIB);
  }
  if (given->warehouse != NULL && *given->warehouse == '\0') {
    return report_usage("--warehouse needs a folder");
  }
  if (given->file != NULL && access(given->file, R_OK) != 0) {
    report_failure("cannot read %s: %m", given->file);
    return EXIT_NO_SCRIPT;
  }
  return EXIT_OK;
}

static int run(const hive_options *given) {
  if (given->silent) progress_disable();
  hive_session session = {0};
  script_reader script = {
      .language = &hive_language, .session = &session, .keep_going = given->keep_going};
  ferry_error error;
  int status = EXIT_OK;
  if (start(&session, given, &error) == FERRY_OK) {
    run_input(&script, given);
    status = session.exit_status == EXIT_OK && script.failed ? EXIT_FAILED : session.exit_status;
    if (script.failed && interrupted()) status = EXIT_INTERRUPTED;
  } else {
    status =
        error.status == FERRY_SYNTAX ? report_usage("%s", error.message) : report_error(&error);
  }
  script_clear(&script);
  hive_driver_close(&session.driver);
  errno = session.driver.write_error;
  return status;
}

// Hive's command takes these with one dash too, and older scripts have them so.
static void double_dashes(int argc, char **argv) {
  static const char *const names[] = {"--hiveconf", "--hivevar", "--define", "--database"};
  for (int i = 1; i < argc; i++) {
    for (size_t name = 0; name < FERRY_COUNT(names); name++) {
      if (strcmp(argv[i], names[name] + 1) == 0) argv[i] = (char *)names[name];
    }
  }
}

int hive_command(int argc, char **argv) {
  hive_options given = {.line = "3.1"};
  const option options[] = {
      {"execute", "SQL", "Statements to run", .letter = 'e', .repeated = &given.statements},
      {"file", "FILE", "A script to run", .letter = 'f', .text = &given.file},
      {"init", "FILE", "A set-up file to run first. Repeats", .letter = 'i',
       .repeated = &given.set_up_files},
      {"hivevar", "KEY=VALUE", "A variable for ${KEY}. Repeats", .pairs = &given.variables},
      {"define", "KEY=VALUE", "The same", .letter = 'd', .pairs = &given.variables},
      {"hiveconf", "KEY=VALUE", "A setting, as from SET. Repeats", .pairs = &given.settings},
      {"database", "NAME", "The database to begin in", .text = &given.database},
      {"silent", NULL, "Report no times and no progress", .letter = 'S', .flag = &given.silent},
      {"verbose", NULL, "Print each statement before its rows", .letter = 'v',
       .flag = &given.verbose},
      {"warehouse", "DIR", "Where tables are kept (default: in your data folder)",
       .text = &given.warehouse},
      {"catalog", "FILE", "Where permanent functions are kept (default: in your data folder)",
       .text = &given.catalog},
      {"hive-version", "LINE", "2.3, 3.1 (default) or 4.0", .text = &given.line},
      {"keep-going", NULL, "Report a statement that fails, and go on", .flag = &given.keep_going},
      {"threads", "N", "Default: all cores", .number = &given.threads},
      {"memory-mib", "N", "The memory to stay within, by spilling to TMPDIR",
       .number = &given.memory_mib},
      {0},
  };
  const command_line line = {
      .usage = "[OPTIONS] [-e SQL | -f FILE]",
      .description =
          "Runs HiveQL with Hive's results, on this machine alone. Given neither -e nor -f it\n"
          "reads standard input, and on a terminal it is a shell.\n"
          "\n"
          "  ferry hive -e \"ADD JAR udfs.jar;\n"
          "    CREATE TEMPORARY FUNCTION mask AS 'com.example.Mask';\n"
          "    SELECT mask(email) FROM users\"",
      .options = options};
  double_dashes(argc, argv);
  int status = EXIT_OK;
  if (options_parse(&line, argc, argv, &status) && (status = check(&given)) == EXIT_OK) {
    status = run(&given);
  }
  options_free(&line);
  return status;
}

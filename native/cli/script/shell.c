// The interactive shell, on libedit.
#include <ctype.h>
#include <errno.h>
#include <histedit.h>
#include <locale.h>
#include <signal.h>
#include <stdlib.h>

#include "cli/interrupt.h"
#include "cli/script/script.h"

enum { HISTORY_ENTRIES = 1000 };

static volatile sig_atomic_t leaving;

// Stops work as Ctrl-C does, but does not lead back to the prompt.
static void leave(int number) {
  (void)number;
  leaving = true;
  (void)raise(SIGINT);
}

static char *prompt(EditLine *editor) {
  script_reader *script = NULL;
  el_get(editor, EL_CLIENTDATA, &script);
  return (char *)(script_is_open(script) ? script->language->further_prompt
                                         : script->language->prompt);
}

// Whether the line is only one of `words`, with or without a dot or backslash and a semicolon.
static bool is_command(const char *line, const char *words) {
  ferry_token token = ferry_scan(line, FERRY_SQL_DUCKDB);
  if (ferry_is_symbol(token, '.') || ferry_is_symbol(token, '\\')) token = ferry_after(token);
  ferry_token next = ferry_after(token);
  if (ferry_is_symbol(next, ';')) next = ferry_after(next);
  return ferry_is_any_word(token, words) && ferry_is_last(next);
}

static bool has_credentials(const char *typed) {
  bool found = false;
  for (const char *at = typed; !found && (at = strstr(at, "://")) != NULL; at++) {
    const char *start = at;
    while (start > typed && isalnum((unsigned char)start[-1])) start--;
    size_t length = strcspn(start, " \t\n'\";");
    char *uri = text_format("%.*s", (int)length, start);
    found = ferry_uri_remove_credentials(uri) && strlen(uri) < length;
    free(uri);
  }
  return found;
}

static void remember(History *past, const char *file, char *typed) {
  HistEvent event;
  size_t length = strlen(typed);
  while (length > 0 && typed[length - 1] == '\n') typed[--length] = '\0';
  if (length == 0 || has_credentials(typed)) return;
  history(past, &event, H_ENTER, typed);
  if (file != NULL) history(past, &event, H_SAVE, file);
}

static void converse(script_reader *script, EditLine *editor, History *past, const char *file) {
  ferry_bytes typed = {0};
  while (!leaving) {
    int length = 0;
    el_resize(editor);
    const char *line = el_gets(editor, &length);
    bool woken = line == NULL && length < 0 && errno == EINTR;
    bool abandoned = interrupted();
    if (line == NULL) fputc('\n', stderr);
    if (woken && !abandoned) continue;
    if (line == NULL && !abandoned) break;
    if (line != NULL && !abandoned) {
      bool is_open = script_is_open(script);
      if (!is_open && is_command(line, "QUIT EXIT Q")) break;
      ferry_bytes_text(&typed, line);
      if (!is_open && is_command(line, "HELP")) {
        fputs(script->language->help, stderr);
      } else {
        script_feed(script, line, strlen(line));
      }
      if (script_is_open(script) && !script->stopped) continue;
      remember(past, file, typed.data);
      if (script->quit) break;
    }
    ferry_bytes_clear(&typed);
    script_clear(script);
    ferry_cancel_set(interrupt_flag(), false);
  }
  ferry_bytes_free(&typed);
}

void script_shell(script_reader *script) {
  struct sigaction action = {.sa_handler = leave};
  sigaction(SIGTERM, &action, NULL);
  sigaction(SIGHUP, &action, NULL);
  setlocale(LC_CTYPE, "");
  EditLine *editor = el_init("ferry", stdin, stderr, stderr);
  History *past = history_init();
  if (editor == NULL || past == NULL) exit(report_failure("out of memory"));
  const char *home = getenv("HOME");
  char *file = home != NULL ? text_format("%s/%s", home, script->language->history_file) : NULL;
  HistEvent event;
  history(past, &event, H_SETSIZE, HISTORY_ENTRIES);
  history(past, &event, H_SETUNIQUE, 1);
  if (file != NULL) history(past, &event, H_LOAD, file);
  el_set(editor, EL_CLIENTDATA, script);
  el_set(editor, EL_PROMPT, prompt);
  el_set(editor, EL_EDITOR, "emacs");
  // Not EL_SIGNAL, which passes each signal on to the whole process group.
  el_set(editor, EL_HIST, history, past);
  el_set(editor, EL_BIND, "^R", "em-inc-search-prev", NULL);
  el_set(editor, EL_BIND, "^W", "ed-delete-prev-word", NULL);
  el_set(editor, EL_BIND, "\\e[3~", "ed-delete-next-char", NULL);
  el_source(editor, NULL);
  fprintf(stderr, "ferry %s. Type .help for help.\n", ferry_version());
  converse(script, editor, past, file);
  el_end(editor);
  history_end(past);
  free(file);
}

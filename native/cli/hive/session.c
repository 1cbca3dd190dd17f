#include "cli/hive/session.h"

#include <stdlib.h>

#include "base/text_column.h"
#include "cli/arena.h"
#include "cli/hive/split.h"
#include "cli/interrupt.h"
#include "cli/progress.h"

enum { MAX_SOURCE_DEPTH = 64 };

// The parts of an outcome.
enum { WHAT = 1, SOURCED_FILE = 2, EXIT_STATUS = 2, LINE, MESSAGE, TRACE };

static bool is_outcome(ferry_items outcome, const char *word) {
  return strcmp(message_text(outcome, WHAT), word) == 0;
}

static void read_failure(ferry_items outcome, ferry_error *error) {
  ferry_describe(error, FERRY_THROWN, "%s", message_text(outcome, MESSAGE));
  const char *trace = message_text(outcome, TRACE);
  ferry_copy_clipped(error->trace, sizeof error->trace, trace, strlen(trace));
}

ferry_status hive_session_ask(hive_session *session, message *order, ferry_items *outcome,
                              ferry_error *error) {
  FERRY_TRY(hive_driver_order(&session->driver, order, outcome, error));
  if (is_outcome(*outcome, "done")) return FERRY_OK;
  read_failure(*outcome, error);
  return error->status;
}

ferry_status hive_session_order(hive_session *session, message *order, ferry_error *error) {
  return hive_session_ask(session, order, &(ferry_items){0}, error);
}

static ferry_status check_encoding(const char *text, ferry_error *error) {
  int64_t offsets[2];
  ferry_column column = ferry_text_column(text, offsets);
  ferry_type *type = NULL;
  FERRY_TRY(ferry_type_parse("VARCHAR", NULL, &type, error));
  ferry_status status = ferry_column_validate(&column, type, NULL);
  ferry_type_release(type);
  if (status == FERRY_OK) return FERRY_OK;
  return ferry_fail(error, status, "the statement is not UTF-8; save the script in that encoding");
}

static ferry_status run_source(script_reader *script, const char *file, ferry_error *error) {
  hive_session *session = script->session;
  if (session->depth == MAX_SOURCE_DEPTH) {
    return ferry_fail(error, FERRY_LIMIT,
                      "SOURCE nests more than %d files deep. Does %s name itself?",
                      MAX_SOURCE_DEPTH, file);
  }
  script_reader inner = {
      .language = script->language, .session = session, .keep_going = script->keep_going};
  session->depth++;
  script_read_file(&inner, arena_format("%s", file));
  session->depth--;
  script->quit = inner.quit;
  bool failed = inner.failed;
  script_clear(&inner);
  return failed ? ferry_fail(error, interrupted() ? FERRY_CANCELLED : FERRY_THROWN, "%s", "")
                : FERRY_OK;
}

// Those who run Hive look for its word at the start of a line.
static void report(const script_reader *script, size_t line, ferry_error *error) {
  progress_clear();
  fprintf(stderr, "FAILED: %s%sline %zu: %s\n%s", script->name != NULL ? script->name : "",
          script->name != NULL ? ", " : "", line, error->message, error->trace);
  size_t length = strlen(error->trace);
  if (length > 0 && error->trace[length - 1] != '\n') fputc('\n', stderr);
  *error->message = '\0';
}

// `*line` is moved to where a failure is.
static ferry_status follow(script_reader *script, ferry_items outcome, size_t *line,
                           ferry_error *error) {
  hive_session *session = script->session;
  script->quit = is_outcome(outcome, "quit");
  if (is_outcome(outcome, "source")) {
    return run_source(script, message_text(outcome, SOURCED_FILE), error);
  }
  if (script->quit || is_outcome(outcome, "done")) {
    if (!script->keep_going && !script->quit) session->exit_status = EXIT_OK;
    return FERRY_OK;
  }
  // report_finish tells a full disk from a reader that has seen enough.
  if (session->driver.write_error != 0) return FERRY_OK;
  if (interrupted()) return fail_interrupted(error);
  session->exit_status = (int)strtol(message_text(outcome, EXIT_STATUS), NULL, 10);
  *line += strtoul(message_text(outcome, LINE), NULL, 10);
  read_failure(outcome, error);
  if (is_outcome(outcome, "failed")) return error->status;
  report(script, *line, error);
  return FERRY_OK;
}

static ferry_status run_statement(script_reader *script, const char *statement,
                                  ferry_error *error) {
  hive_session *session = script->session;
  size_t line = script->lines_before + 1;
  char *text = hive_statement_text(statement);
  ferry_status status = check_encoding(text, error);
  if (status == FERRY_OK) {
    message order = {0};
    message_add(&order, "statement");
    message_add(&order, text);
    ferry_items outcome;
    status = hive_driver_order(&session->driver, &order, &outcome, error);
    if (status == FERRY_OK) status = follow(script, outcome, &line, error);
  }
  free(text);
  script->quit = script->quit || session->driver.is_stuck;
  if (status != FERRY_OK && *error->message != '\0') report(script, line, error);
  return status;
}

const script_language hive_language = {
    .start = hive_statement_start,
    .end = hive_statement_end,
    .run = run_statement,
    .prompt = "hive> ",
    .further_prompt = "    > ",
    .history_file = ".ferry_hive_history",
    .help =
        "End each statement with a semicolon. Ctrl-C stops one, and Ctrl-D or quit leaves.\n"
        "\n"
        "  ADD JAR udfs.jar;\n"
        "  CREATE TEMPORARY FUNCTION mask AS 'com.example.Mask';\n"
        "  CREATE EXTERNAL TABLE users (email STRING) LOCATION 'users';\n"
        "  SELECT mask(email) FROM users;\n"
        "  SHOW TABLES;  SHOW FUNCTIONS;  DESCRIBE FUNCTION mask;  SOURCE script.hql;\n"};

// ferry sql
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/options.h"
#include "cli/script/script.h"
#include "cli/sql/session.h"
#include "cli/sql/tokens.h"

static const char *const formats[] = {
    [SQL_TABLE] = "table", [SQL_CSV] = "csv", [SQL_JSONL] = "jsonl"};
enum { FORMAT_COUNT = sizeof formats / sizeof *formats };

typedef struct sql_options {
  const char *catalog;
  const char *format;
  const char *file;
  text_list set_up_files;
  text_list commands;
  bool keep_going;
  bool timer;
} sql_options;

static const char HELP[] =
    "End each statement with a semicolon. Ctrl-C stops one, and Ctrl-D or .quit leaves.\n"
    "\n"
    "  ADD JAR udfs.jar;\n"
    "  CREATE TEMPORARY FUNCTION mask AS 'com.example.Mask';\n"
    "  SELECT mask(email) FROM 'users.csv';\n"
    "  SHOW FUNCTIONS;  DESCRIBE FUNCTION mask;  DROP FUNCTION mask;\n"
    "  SHOW FUNCTION COUNTERS;  SHOW JVM STATS;\n"
    "\n"
    "Any other statement goes to DuckDB.\n";

static ferry_status run_statement(script_reader *script, const char *text, ferry_error *error) {
  size_t line = script->lines_before + 1;
  ferry_status status = sql_session_run(script->session, text, line, script->columns_before, error);
  if (status == FERRY_OK || script->name == NULL) return status;
  if (status == FERRY_SYNTAX) {
    ferry_error_prefix(error, "%s: ", script->name);
  } else {
    ferry_error_prefix(error, "%s:%zu: ", script->name, line);
  }
  return status;
}

static const script_language SQL = {.start = sql_statement_start,
                                    .end = sql_statement_end,
                                    .run = run_statement,
                                    .prompt = "ferry> ",
                                    .further_prompt = "  ...> ",
                                    .help = HELP,
                                    .history_file = ".ferry_history"};

static void run_input(script_reader *script, const sql_options *options, int descriptor) {
  for (size_t i = 0; i < options->set_up_files.count && !script->stopped; i++) {
    script_read_file(script, options->set_up_files.items[i]);
  }
  for (size_t i = 0; i < options->commands.count && !script->stopped; i++) {
    script_feed(script, options->commands.items[i], strlen(options->commands.items[i]));
    script_finish(script);
    script->lines_before = script->columns_before = 0;
  }
  if (options->commands.count > 0 || script->stopped) return;
  if (descriptor == STDIN_FILENO && isatty(descriptor)) {
    ((sql_session *)script->session)->printer.fits_terminal = true;
    script_shell(script);
    script->failed = false;
    return;
  }
  script->name = descriptor == STDIN_FILENO ? "stdin" : options->file;
  script_read(script, descriptor);
}

static int run(const sql_options *options) {
  size_t format = 0;
  while (format < FORMAT_COUNT && strcasecmp(formats[format], options->format) != 0) format++;
  if (format == FORMAT_COUNT) {
    return report_usage("--format takes table, csv or jsonl, not '%s'", options->format);
  }
  if (options->file != NULL && options->commands.count > 0) {
    return report_usage("give either -c or a file, not both; --init runs a set-up file first");
  }
  bool has_file = options->file != NULL && strcmp(options->file, "-") != 0;
  int descriptor = has_file ? open(options->file, O_RDONLY | O_CLOEXEC) : STDIN_FILENO;
  if (descriptor < 0) {
    return report_failure("cannot read %s: %m%s", options->file,
                          strchr(options->file, ' ') ? ". Put -c before a statement" : "");
  }
  sql_session session = {.printer.format = (sql_format)format, .timer = options->timer};
  script_reader script = {.language = &SQL, .session = &session, .keep_going = options->keep_going};
  ferry_error error;
  int status = EXIT_OK;
  if (sql_session_open(&session, options->catalog, &error) == FERRY_OK) {
    run_input(&script, options, descriptor);
    if (script.failed) status = EXIT_FAILED;
  } else {
    status = report_error(&error);
  }
  script_clear(&script);
  sql_session_close(&session);
  if (has_file) close(descriptor);
  // For report_finish, which tells a full disk from a reader that has seen enough.
  errno = session.printer.write_error;
  return status;
}

int sql_command(int argc, char **argv) {
  sql_options given = {.format = "table"};
  const option options[] = {
      {"command", "SQL", "Statements to run, in place of a file", .letter = 'c',
       .repeated = &given.commands},
      {"init", "FILE", "A set-up file to run first", .letter = 'i',
       .repeated = &given.set_up_files},
      {"catalog", "FILE", "Where permanent functions are kept (default: in your data folder)",
       .text = &given.catalog},
      {"format", "FORMAT", "table (default), csv or jsonl", .text = &given.format},
      {"keep-going", NULL, "Report a statement that fails, and go on", .flag = &given.keep_going},
      {"timer", NULL, "Report how long each statement takes", .flag = &given.timer},
      {0},
  };
  const command_line line = {
      .usage = "[OPTIONS] [-c SQL | FILE]",
      .description =
          "Runs SQL in DuckDB, with CREATE FUNCTION for Java and C functions. Given neither -c "
          "nor\n"
          "a file it reads standard input, and on a terminal it is a shell.\n"
          "\n"
          "  ferry sql -c \"ADD JAR udfs.jar;\n"
          "    CREATE TEMPORARY FUNCTION mask AS 'com.example.Mask';\n"
          "    SELECT mask(email) FROM 'users.csv'\"",
      .options = options,
      .operand = &given.file};
  int status = EXIT_OK;
  if (options_parse(&line, argc, argv, &status)) status = run(&given);
  options_free(&line);
  return status;
}

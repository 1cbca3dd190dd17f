// Text that arrives in pieces, run one whole statement at a time.
#ifndef FERRY_CLI_SCRIPT_SCRIPT_H
#define FERRY_CLI_SCRIPT_SCRIPT_H

#include "base/scanner.h"
#include "cli/text.h"

typedef struct script_reader script_reader;

typedef struct script_language {
  /// Skips spaces and comments, up to where a statement may begin.
  const char *(*start)(const char *at);
  /// Just past the semicolon of the statement at `start`, or NULL.
  const char *(*end)(const char *start);
  /// Runs a statement, at which `script` stands. A failure's message says where that is.
  ferry_status (*run)(script_reader *script, const char *statement, ferry_error *error);
  const char *prompt;
  const char *further_prompt;
  const char *help;
  const char *history_file;  ///< In the home folder.
} script_language;

/// Starts zeroed but for the first four.
struct script_reader {
  const script_language *language;
  void *session;
  const char *name;  ///< For messages, or NULL to give no place.
  bool keep_going;

  char *pending;  ///< The start of a statement.
  size_t length;
  size_t lines_before;
  size_t columns_before;
  bool failed;
  bool stopped;  ///< Nothing more will run.
  bool quit;     ///< A statement has asked to leave.
};

/// Runs the statements that `text` completes.
void script_feed(script_reader *script, const char *text, size_t length);

/// Runs what is left, which needs no semicolon.
void script_finish(script_reader *script);

/// Whether a statement has begun and not ended.
bool script_is_open(const script_reader *script);

/// Forgets any such statement, and starts again at line 1.
void script_clear(script_reader *script);

/// Feeds it all that `descriptor` has, and finishes it.
void script_read(script_reader *script, int descriptor);

/// The same for a file, under its name. Returns false, having said why, if that cannot be opened.
bool script_read_file(script_reader *script, const char *file);

/// Feeds it what the user types, until they leave.
void script_shell(script_reader *script);

#endif

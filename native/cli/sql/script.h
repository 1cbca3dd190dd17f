// Text that arrives in pieces, run one whole statement at a time.
#ifndef FERRY_CLI_SQL_SCRIPT_H
#define FERRY_CLI_SQL_SCRIPT_H

#include "cli/sql/session.h"

/// Starts zeroed but for the first three.
typedef struct sql_script {
  sql_session *session;
  const char *name;  ///< For messages, or NULL to give no place.
  bool keep_going;

  char *pending;  ///< The start of a statement.
  size_t length;
  size_t lines_before;
  size_t columns_before;
  bool failed;
  bool stopped;  ///< Nothing more will run.
} sql_script;

/// Runs the statements that `text` completes.
void sql_script_feed(sql_script *script, const char *text, size_t length);

/// Runs what is left, which needs no semicolon.
void sql_script_finish(sql_script *script);

/// Whether a statement has begun and not ended.
bool sql_script_is_open(const sql_script *script);

/// Forgets any such statement, and starts again at line 1.
void sql_script_clear(sql_script *script);

/// Feeds it all that `descriptor` has, and finishes it.
void sql_script_read(sql_script *script, int descriptor);

/// Feeds it what the user types, until they leave.
void sql_shell(sql_script *script);

#endif

// One run of `ferry sql`: a DuckDB in memory with the catalog's functions in it.
#ifndef FERRY_CLI_SQL_SESSION_H
#define FERRY_CLI_SQL_SESSION_H

#include "cli/sql/names.h"
#include "cli/sql/printer.h"

typedef struct sql_session {
  database db;
  duck_v2_host host;
  sql_names names;
  sql_printer printer;
  bool timer;
  text_list prepared;  ///< The PREPARE statements that stand, each after its name.
} sql_session;

/// Fills a session that is zeroed but for `printer` and `timer`. Close it whatever the status.
ferry_status sql_session_open(sql_session *session, const char *catalog, ferry_error *error);
void sql_session_close(sql_session *session);

/// Runs one statement and prints its result. `line` is where it begins in its script, and `column`
/// how many characters come before it there.
ferry_status sql_session_run(sql_session *session, const char *text, size_t line, size_t column,
                             ferry_error *error);

#endif

// The names under which DuckDB knows the catalog's functions.
//
// DuckDB forgets no function, and lets its own win over ours. So a function whose name is taken is
// registered under another, which is put into the text of the statements that call it.
#ifndef FERRY_CLI_SQL_NAMES_H
#define FERRY_CLI_SQL_NAMES_H

#include "cli/text.h"
#include "duckdb/v2/functions.h"

/// Starts zeroed but for `host`.
typedef struct sql_names {
  duck_v2_host *host;
  struct sql_name *items;
  size_t count;
  int64_t catalog_version;  ///< As last seen.
  bool in_transaction;
  bool knows_taken;
  text_list taken;   ///< DuckDB's own functions and the user's macros, sorted.
  text_list macros;  ///< Sorted.
} sql_names;

/// Catches up with the catalog.
ferry_status sql_names_update(sql_names *names, ferry_error *error);

/// To be told of each of DuckDB's statements once it has run.
void sql_names_observe(sql_names *names, const char *statement, bool succeeded);

/// Whether `name` is one of ferry's functions.
bool sql_names_has(const sql_names *names, const char *name);

/// Warns, once, if the function `name` stands in front of one of DuckDB's.
void sql_names_announce(sql_names *names, const char *name);

ferry_status sql_names_is_macro(sql_names *names, const char *name, bool *is_macro,
                                ferry_error *error);

/// The statement as DuckDB should get it, for `free`.
char *sql_names_rewrite(sql_names *names, const char *statement);

void sql_names_free(sql_names *names);

#endif

// Table functions of ferry's as tables of DuckDB's.
//
// ferry_scan(NAME, SPEC, SPLITS) binds NAME(SPEC, wanted INTEGER[], split INTEGER), whose first two
// arguments are constant. With `wanted` NULL it gives all its columns, and otherwise those, which
// are numbered from zero. The splits from 0 to SPLITS - 1 run side by side, and their rows keep
// that order. An instance is called with one split again and again, until a call gives no row.
//
// ferry_rows(NAME, SPEC, QUERY) gives all of QUERY's rows in order, and then the end of input, to
// one instance of NAME(SPEC, column...). QUERY runs on a connection of its own, so it sees nothing
// temporary or uncommitted.
//
// Both bind in function_session(). A query that they fail gives the function's own ferry_error.
#ifndef FERRY_CLI_DATABASE_TABLES_H
#define FERRY_CLI_DATABASE_TABLES_H

#include "cli/database/database.h"

/// Makes a table function known as `name`, in place of any earlier one. It is loaded at its first
/// use, so `name` and what `options` points to must last as long as the database.
ferry_status tables_add(database *db, const char *name, ferry_function_options options,
                        ferry_error *error);

/// Makes the table functions of `catalog` known too. It must outlive the database.
ferry_status tables_add_catalog(database *db, ferry_catalog *catalog, ferry_error *error);

/// For database_close.
void tables_close(database *db);

#endif

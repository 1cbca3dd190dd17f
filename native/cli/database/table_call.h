// What ferry_scan and ferry_rows share: finding and binding a function, and giving its rows.
#ifndef FERRY_CLI_DATABASE_TABLE_CALL_H
#define FERRY_CLI_DATABASE_TABLE_CALL_H

#include "cli/database/calls.h"

typedef duckdb_v2_error_info_handle *fault_slot;

/// A use of either in a query. Zero is empty.
typedef struct table_site {
  database *db;
  char *name;
  ferry_builder *spec;
  const ferry_column *spec_column;  ///< One row.
  ferry_type *spec_type;
  char time_zone[64];
} table_site;

/// A function, bound.
typedef struct table_call {
  ferry_call *call;
  db_type row_type;
} table_call;

/// An instance, and the rows that it gave last.
typedef struct table_run {
  ferry_table *table;
  duck_writer *writer;
  db_chunk rows;
} table_run;

// ----------------------------------------------------------------------------------- tables.c

/// Binds the function that is known as `name`.
ferry_status tables_bind(database *db, const char *name, const ferry_bind_options *options,
                         ferry_call **out, ferry_error *error);

// ------------------------------------------------------------------------------- table_call.c

/// Gives `function` its name, the parameters NAME, SPEC and one more, and registers it.
ferry_status table_register(database *db, duckdb_v2_table_function_handle function,
                            const char *name, DUCKDB_V2_LOGICAL_TYPE_ID last, ferry_error *error);

/// Hands any failure to DuckDB from a callback.
void table_report(ferry_status status, const ferry_error *error, fault_slot fault);

/// A copy of a VARCHAR argument, for `free`.
ferry_status table_text_argument(duckdb_v2_function_bind_info_handle info, size_t index, char **out,
                                 ferry_error *error);

ferry_status table_site_read(table_site *site, duckdb_v2_function_bind_info_handle info,
                             duckdb_v2_context_handle context, ferry_error *error);
void table_site_free(table_site *site);

/// Binds to SPEC and `count` more arguments, of which the first is `constant` unless that is NULL.
ferry_status table_call_bind(table_call *bound, const table_site *site,
                             duckdb_v2_context_handle context, ferry_type *const *types,
                             size_t count, const ferry_column *constant, ferry_error *error);
ferry_status table_call_declare(const table_call *bound, duckdb_v2_context_handle context,
                                duckdb_v2_table_function_bind_info_handle result,
                                ferry_error *error);
void table_call_free(table_call *bound);

ferry_status table_run_open(table_run *run, const table_call *bound, ferry_error *error);

/// Puts the next rows of what was fed into DuckDB's output. `*count` is zero once that is spent.
ferry_status table_run_next(table_run *run, const table_call *bound,
                            duckdb_v2_table_function_exec_info_handle info,
                            duckdb_v2_context_handle context, int64_t *count, ferry_error *error);

/// It may be called again.
ferry_status table_run_close(table_run *run, ferry_error *error);

// ------------------------------------------------------------------- table_scan.c, table_rows.c

ferry_status table_scan_register(database *db, ferry_error *error);
ferry_status table_rows_register(database *db, ferry_error *error);

#endif

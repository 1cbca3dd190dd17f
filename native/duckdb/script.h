// ferry's own statements as a table function: `ferry('...')`.
#ifndef FERRY_DUCKDB_SCRIPT_H
#define FERRY_DUCKDB_SCRIPT_H

#include "duckdb/vectors.h"

/// Statements, and the rows of the last once they have run.
typedef struct duck_script duck_script;

/// Table functions that stand for one statement each. The list ends with a zeroed entry.
extern const struct duck_shorthand {
  const char *name;
  const char *statement;
} duck_shorthands[];

/// Only parses, as DuckDB may bind a query that it never runs.
ferry_status duck_script_parse(const char *text, duck_script **out, ferry_error *error);
void duck_script_free(duck_script *script);

/// The parts of a STRUCT of the result's columns.
const ferry_type_parts *duck_script_columns(const duck_script *script);

/// Runs the statements up to the first that fails, forgetting the rows of any earlier run.
ferry_status duck_script_run(duck_script *script, ferry_catalog *catalog, ferry_error *error);

/// Moves on to the next rows, and returns how many there are: at most `limit`.
int64_t duck_script_advance(duck_script *script, int64_t limit);

/// Writes one column of those rows.
ferry_status duck_script_write(const duck_script *script, size_t column, duck_vector vector,
                               ferry_error *error);

#endif

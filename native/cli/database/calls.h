// DuckDB's own calls, for this folder and for `ferry sql`.
#ifndef FERRY_CLI_DATABASE_CALLS_H
#define FERRY_CLI_DATABASE_CALLS_H

#include "cli/database/database.h"
#include "duckdb/v2/api.h"

typedef duckdb_v2_factory_handle db_factory;

/// As duck_v2_check, but the message keeps its cause however long it is, and holds no raw JSON.
ferry_status database_check(DUCKDB_V2_ERROR code, duckdb_v2_error_info_handle *info,
                            ferry_error *error);

/// Keeps a failure that is being handed to DuckDB, which passes on only its message, so that
/// database_check can give all of it.
void database_keep_cause(const ferry_error *cause);

/// Calls `duckdb_v2_NAME`, and gives a status with any fault in the `error` that is in scope.
#define DB(name, ...)                                                     \
  __extension__({                                                         \
    duckdb_v2_error_info_handle info_ = NULL;                             \
    database_check(duckdb_v2_##name(__VA_ARGS__, &info_), &info_, error); \
  })

static inline db_factory factory_of(db_connection connection) {
  db_factory factory = NULL;
  duckdb_v2_connection_get_factory(connection, &factory, NULL);
  return factory;
}

#endif

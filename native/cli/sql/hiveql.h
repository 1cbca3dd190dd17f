// Tells a user whose statement has failed that it is HiveQL.
#ifndef FERRY_CLI_SQL_HIVEQL_H
#define FERRY_CLI_SQL_HIVEQL_H

#include "ferry.h"

/// Puts a pointer to `ferry hive` into `error`, if DuckDB could not compile `statement` and that
/// has a mark of Hive's dialect.
void sql_point_to_hive(const char *statement, ferry_error *error);

#endif

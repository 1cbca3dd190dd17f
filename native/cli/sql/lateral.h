// Hive's LATERAL VIEW, which DuckDB does not have.
#ifndef FERRY_CLI_SQL_LATERAL_H
#define FERRY_CLI_SQL_LATERAL_H

#include "cli/sql/names.h"

/// Errors: FERRY_UNSUPPORTED with the equivalent query, if the statement has a LATERAL VIEW.
ferry_status sql_refuse_lateral_view(const sql_names *names, const char *statement,
                                     ferry_error *error);

#endif

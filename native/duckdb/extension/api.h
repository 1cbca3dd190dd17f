// DuckDB's stable C API. The extension asks for v1.2.0, so that it loads in any release, and uses
// what v1.5.6 added only where the release has it.
#ifndef FERRY_DUCKDB_EXTENSION_API_H
#define FERRY_DUCKDB_EXTENSION_API_H

#define DUCKDB_EXTENSION_API_VERSION_MAJOR 1
#define DUCKDB_EXTENSION_API_VERSION_MINOR 5
#define DUCKDB_EXTENSION_API_VERSION_PATCH 6
#include <duckdb_extension.h>

#include "ferry.h"

DUCKDB_EXTENSION_EXTERN

/// Fetches DuckDB's functions. If it cannot, DuckDB knows why.
bool ext_api_start(duckdb_extension_info info, struct duckdb_extension_access *access);

/// Before 1.5, DuckDB silently ignores a second registration of a scalar's name.
bool ext_api_replaces_scalars(void);

/// Whether the release is 1.5.6 or later, so that scalars have a bind step.
bool ext_api_binds_scalars(void);

/// Before 2.0, some aggregates get one state in place of one a row, and an overload can be replaced
/// only by one with the same result type.
bool ext_api_is_before_2(void);

/// Errors: FERRY_UNSUPPORTED for a type that ferry does not have, such as BIT.
ferry_status ext_type_to_ferry(duckdb_logical_type type, ferry_type **out, ferry_error *error);

/// For duckdb_destroy_logical_type, or NULL. A type with ANY anywhere in it becomes ANY.
duckdb_logical_type ext_type_from_ferry(const ferry_type *type);

#endif

// DuckDB's second C API, which the `ferry` command embeds: its types and errors in ferry's terms.
#ifndef FERRY_DUCKDB_V2_API_H
#define FERRY_DUCKDB_V2_API_H

#ifndef DUCKDB_V2_API_ALLOW_UNSTABLE
#define DUCKDB_V2_API_ALLOW_UNSTABLE 1
#endif
#include <duckdb_v2.h>
#include <string.h>

#include "duckdb/types.h"
#include "duckdb/vectors.h"
#include "ferry.h"

static inline duckdb_v2_str duck_str(const char *text) {
  return (duckdb_v2_str){text, strlen(text)};
}
#define DUCK_STR(text) ((const duckdb_v2_str[]){duck_str(text)})

/// FERRY_OK if `code` is no error. Otherwise moves the message of `*info` into `error`.
ferry_status duck_v2_check(DUCKDB_V2_ERROR code, duckdb_v2_error_info_handle *info,
                           ferry_error *error);

/// Errors: FERRY_UNSUPPORTED for a type that ferry does not have, such as BIT.
ferry_status duck_v2_type_to_ferry(duckdb_v2_logical_type_handle type, ferry_type **out,
                                   ferry_error *error);

/// The type of the vectors that a duck_writer of `type` fills. The caller destroys `*out`.
ferry_status duck_v2_type_from_ferry(duckdb_v2_factory_handle factory, const ferry_type *type,
                                     duckdb_v2_logical_type_handle *out, ferry_error *error);

/// Lets a function take any arguments, and leaves its result type to each call.
DUCKDB_V2_ERROR duck_v2_take_anything(duckdb_v2_factory_handle factory,
                                      duckdb_v2_function_signature_handle signature,
                                      duckdb_v2_error_info_handle *slot);

/// Copies out the session's time zone. A DuckDB without ICU leaves `buffer` as it is.
void duck_v2_read_time_zone(duckdb_v2_context_handle context, char *buffer, size_t size);

/// As duck_writer_begin, after making the vector at least `offset + rows` long.
ferry_output *duck_v2_writer_begin(duck_writer *writer, duckdb_v2_vector_handle vector,
                                   int64_t offset, int64_t rows);

#endif

// Filling in a ferry_error from a host, which has only the public header.
#ifndef FERRY_DUCKDB_FAILURE_H
#define FERRY_DUCKDB_FAILURE_H

#include "ferry.h"

/// The arguments may point into `error`.
__attribute__((format(printf, 3, 4))) void duck_describe(ferry_error *error, ferry_status status,
                                                         const char *format, ...);

#define duck_fail(error, status, ...) (duck_describe((error), (status), __VA_ARGS__), (status))
#define duck_no_memory(error) duck_fail((error), FERRY_NO_MEMORY, "out of memory")

#define DUCK_TRY(call)                     \
  do {                                     \
    ferry_status tried = (call);           \
    if (tried != FERRY_OK) return (tried); \
  } while (0)

#endif

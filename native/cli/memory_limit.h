// --memory-mib, in the commands where it bounds the whole process.
#ifndef FERRY_CLI_MEMORY_LIMIT_H
#define FERRY_CLI_MEMORY_LIMIT_H

#include <stdbool.h>
#include <stdint.h>

enum { LEAST_MEMORY_MIB = 512, MOST_MEMORY_MIB = 1 << 30 };

/// Zero is no limit.
static inline bool memory_limit_is_valid(int64_t mib) {
  return mib == 0 || (mib >= LEAST_MEMORY_MIB && mib <= MOST_MEMORY_MIB);
}

/// What code and stacks leave of a limit, for DuckDB and the Java heap to share.
static inline double memory_limit_shared(int64_t mib) {
  enum { FIXED_MIB = 256 };
  return mib > 0 ? (double)(mib - FIXED_MIB) : 0;
}

#endif

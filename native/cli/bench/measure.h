// Timing one call on one thread.
#ifndef FERRY_CLI_BENCH_MEASURE_H
#define FERRY_CLI_BENCH_MEASURE_H

#include "cli/check/instance.h"

/// For each input row.
typedef struct measurement {
  double nanos;  ///< The median round's.
  double fastest_nanos, slowest_nanos;
  double allocated_bytes;
  double output_rows;
  int64_t rows;  ///< That were timed.
} measurement;

/// Rows that the function takes, few enough that a batch of them is quick. `*refused` counts the
/// others.
/// Errors: the function's own, if it takes none.
ferry_status measure_rows(const subject *bound, int64_t seed, row_list *out, int64_t *refused,
                          ferry_error *error);

/// Warms each of `count` calls up, and then times them in turn, round after round, so that a busy
/// machine slows all alike. Each takes about twice `seconds`. A call that fails has NaN for its
/// times, and the first is the one whose failure is returned.
ferry_status measure_calls(const subject *calls, size_t count, row_list input, double seconds,
                           measurement *out, ferry_error *error);

#endif

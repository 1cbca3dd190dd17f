// A function under test, driven with text. A batch is its columns between `|`, and a column its
// cells between commas: "6,1|3,NULL". Results come back the same way.
#ifndef FERRY_TESTS_SUBJECT_H
#define FERRY_TESTS_SUBJECT_H

#include "support/suite.h"

typedef struct given {
  const char *name;   ///< A class of dev.ferry.testing, unless it has a dot or starts `ferry_`.
  const char *types;  ///< Between commas. A type may be followed by `=` and a constant.
  const char *returns;
  const char *properties;  ///< `key=value`, between spaces.
  const char *jar;         ///< Default: testing.jar and examples.jar.
  ferry_kind kind;
  ferry_cancel *cancel;
  int64_t stride;
  int64_t initial_bytes;
  bool outer;
} given;

typedef struct subject {
  ferry_function *function;
  ferry_call *call;
  ferry_scalar *scalar;
  ferry_aggregation *aggregation;
  ferry_table *table;
  ferry_builder *results;
  given as_given;
  char *text;
  struct scrap *scraps;
} subject;

/// Loads, binds and opens. The subject must be closed, also after a failure.
ferry_status subject_open(subject *it, given options);
/// Closes the instance and opens another of the same call.
ferry_status subject_reopen(subject *it);
ferry_status subject_close(subject *it);

/// An open subject that is closed when the test ends.
#define GIVEN(...) subject_for_test((given){.name = __VA_ARGS__})
subject *subject_for_test(given options);
/// The status of opening a subject, which is then closed.
#define TRY_OPEN(...) subject_try((given){.name = __VA_ARGS__})
ferry_status subject_try(given options);

/// A batch of the bound types, valid until the subject is closed or next runs.
ferry_batch *batch_of(subject *it, const char *text);

/// Runs a scalar; adds the rows to an aggregate's group 0 and finishes it; or drains a table
/// function, whose rows read `INPUT:(COLUMNS)`. A NULL batch is a table function's end of input.
ferry_status run_batch(subject *it, const ferry_batch *batch);
ferry_status run(subject *it, const char *text);

/// The subject's results so far.
const char *results_of(subject *it);
ferry_output *fresh_output(subject *it);

#define expect_results(it, text, expected)          \
  do {                                              \
    subject *ran = (it);                            \
    expect_ok(run(ran, text));                      \
    assert_string_equal(results_of(ran), expected); \
  } while (0)

ferry_counters counters_of(const subject *it);
ferry_jvm_stats collected_stats(void);

/// Calls a static method that takes no arguments and gives a number.
int64_t number_from(const char *name);
double seconds_now(void);

#endif

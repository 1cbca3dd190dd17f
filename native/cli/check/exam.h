// The checking of one call with one seed: its rows, the laws that it must keep, and what was found.
#ifndef FERRY_CLI_CHECK_EXAM_H
#define FERRY_CLI_CHECK_EXAM_H

#include "cli/check/instance.h"

typedef enum severity { SEVERITY_NONE, SEVERITY_WARNING, SEVERITY_WRONG } severity;

/// Its texts live in the arena. Any but the first two may be NULL.
typedef struct finding {
  const char *check;  ///< A fixed word, for programs.
  const char *summary;
  severity grade;
  const char *input;
  struct {
    const char *label, *text;
  } answers[2];
  const char *method;
  const char *advice;
  const char *trace;
  struct finding *next;
} finding;

typedef struct exam_options {
  const request *wanted;
  double tolerance;
  bool tolerance_given, order_sensitive, approximate;
} exam_options;

/// The other ways of driving a class; see request_load. Each is bound when it is first needed.
typedef enum variant {
  VARIANT_FRESH,
  VARIANT_RESET,
  VARIANT_COMPLETE,
  VARIANT_LATER,
  VARIANT_COUNT
} variant;

typedef struct exam {
  const exam_options *options;
  const subject *bound;
  subject *variants;  ///< VARIANT_COUNT of them, shared by all seeds.
  int64_t seed;
  dice from;
  double seconds;  ///< The time that it may take.
  double deadline;
  double pass_seconds;  ///< What running all of its rows once takes.

  // Rows on which the function did not fail.
  row_list ordinary;
  row_list mild;  ///< Those, and the edge rows that no rounding or overflow can make a fuss of.
  row_list all;
  bool narrow;  ///< Large numbers make it slow, or its results large.

  bool repeatable;  ///< The same rows gave the same answers, whatever it claims.
  bool random;      ///< An aggregate gave two results for the same rows.
  bool order_sensitive, approximate;
  const value *first_answers;  ///< For the second look.
  double first_look;

  finding *findings;
  severity grade;       ///< The worst of the findings.
  const char *skipped;  ///< Why no law could be tried, or NULL.
  bool hurried;         ///< Time has run out.
  bool slow;            ///< Not every edge value could be tried in time.
  text_list passed;     ///< The checks that found nothing.
} exam;

double clock_seconds(void);

/// The clock less the time that this thread has waited for a core. Budgets go by it, so that a busy
/// machine makes a check slower and not shallower.
double working_seconds(void);

/// Whether to try more: nothing is wrong yet, and there is time.
bool exam_goes_on(exam *self);

/// Adds a copy, unless a finding of that check already has that summary and trace.
void exam_report(exam *self, finding found);

/// Notes that `check` was tried, which counts as passing unless it has a finding.
void exam_tried(exam *self, const char *check);

bool exam_has(const exam *self, const char *check);

/// Binds one of the variants, and returns whether it is there to be tried. Not for experiments,
/// whose memory does not last.
bool exam_vary(exam *self, variant which);

/// `count` rows drawn from `pool`, in up to `parts` runs that are numbered from 0.
row_list exam_draw(exam *self, row_list pool, size_t count, size_t parts);

typedef enum outcome {
  OUTCOME_HOLDS,
  OUTCOME_VOID,  ///< The plain way of running the rows failed too, so there is nothing to compare.
  OUTCOME_DIFFERS,
  OUTCOME_FAILS
} outcome;

/// One run of a law on some rows. It must come out the same for the same rows and `chance`.
typedef struct attempt {
  exam *owner;
  row_list input;
  dice chance;
  finding found;      ///< The experiment fills in the input, the answers and perhaps the method.
  const char *cause;  ///< Of OUTCOME_FAILS: the same text for the same fault.
  ferry_status status;
} attempt;

typedef struct law {
  const char *check;
  const char *summary;
  step blamed;
  const char *advice;
  outcome (*experiment)(attempt *self);
  severity if_differs;
} law;

/// Tries a law on the rows. If it is broken, shrinks them and reports that, with `if_fails` as the
/// grade where it threw. A grade of SEVERITY_NONE reports nothing.
outcome exam_try(exam *self, const law *rule, row_list input, severity if_fails);

/// For experiments: closes the instance, and returns whether it had failed. If so, and it is the
/// first to have, it fills in the attempt.
bool attempt_close(attempt *self, instance *used);

/// For experiments: records two answers that disagree, and returns OUTCOME_DIFFERS.
outcome attempt_differs(attempt *self, const char *first_label, const value *first,
                        const char *second_label, const value *second);

/// The rows, with a bar between partitions.
const char *rows_text(const subject *bound, row_list input);

/// In shrink.c: replaces `broken` with an attempt on fewer and simpler rows that ends the same way.
void attempt_shrink(attempt *broken, const law *rule, dice chance, outcome result);

// The checks, in the order of their use. The first fills the exam's rows.
void check_rows(exam *self);
void check_kept_input(exam *self);
void check_aggregate(exam *self);
void check_determinism(exam *self);
void check_threads(exam *self);
void check_refusals(exam *self);
void check_growth(exam *self);

/// Looks for a clock. It waits until a second has passed since check_determinism.
void check_later(exam *self);

#endif

// An open instance of any kind of function, driven with values.
//
// A failure sticks: every later step does nothing and gives NULLs, until instance_resume. So a
// caller may take many steps, and look once.
#ifndef FERRY_CLI_CHECK_INSTANCE_H
#define FERRY_CLI_CHECK_INSTANCE_H

#include "cli/check/subject.h"

/// What an instance was doing, or what a finding blames.
typedef enum step {
  STEP_OPEN,
  STEP_EVALUATE,
  STEP_ADD,
  STEP_MERGE,
  STEP_SERIALIZE,
  STEP_FINISH,
  STEP_WINDOW,
  STEP_RESET,
  STEP_CLOSE,
  STEP_COUNT
} step;

/// The methods that do a step in the function's convention, such as "serialize or deserialize".
const char *step_methods(const ferry_function_info *info, step taken);

typedef struct instance {
  const subject *bound;
  ferry_scalar *scalar;
  ferry_aggregation *aggregation;
  ferry_table *table;
  ferry_builder **inputs;
  ferry_builder *output, *states;
  ferry_batch batch;
  bool ships;      ///< An aggregate's answers come from states that were serialized and merged.
  bool oversized;  ///< The failure is that an answer is too large to be worth comparing.
  /// instance_run gives NULL, and saves the time of reading, if the output's bytes are as last
  /// time.
  bool skips_repeats;
  uint64_t last_digest;
  step failed_step;
  ferry_error error;  ///< Its status is FERRY_OK until a step fails.
} instance;

/// Never NULL. It lives in the arena, and any one thread at a time may use it.
instance *instance_open(const subject *bound);

/// Keeps the error, which may be that of closing.
void instance_close(instance *self);

static inline bool instance_failed(const instance *self) { return self->error.status != FERRY_OK; }

/// Whether it failed in a way that costs seconds, or that no other row will change.
bool instance_is_spent(const instance *self);

/// Forgets the failure. An instance that is spent, or that may hold states, is opened anew.
void instance_resume(instance *self);

/// Makes the rows the instance's batch.
void instance_load(instance *self, row_list input);

/// A list with an answer for each row of the batch: a scalar's result, a list of a table function's
/// rows, or the aggregate of that row alone.
const value *instance_run(instance *self);

/// Loads and runs.
const value *instance_answer(instance *self, row_list input);

/// Runs the batch and reads no result. An aggregate adds it to group 0. Returns the rows that came.
int64_t instance_consume(instance *self);

/// Tells a table function that its input has ended.
void instance_end(instance *self);

void states_add(instance *self, uint32_t group, row_list input);
void states_merge(instance *self, uint32_t group, uint32_t source);

/// Serializes a group of `from`, which may be `self`, and merges that into `group`.
void states_ship(instance *self, uint32_t group, instance *from, uint32_t source);
const value *states_finish(instance *self, uint32_t group);
void states_discard(instance *self, uint32_t group);
int64_t states_size(instance *self);

/// A list with, for each row, the aggregate of the `width` rows that end with it.
const value *states_slide(instance *self, row_list input, size_t width);

#endif

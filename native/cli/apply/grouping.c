#include "cli/apply/grouping.h"

#include <inttypes.h>
#include <stdlib.h>

#include "cli/apply/keys.h"
#include "cli/interrupt.h"

enum { STRADDLING_GROUPS = 64 };

typedef struct grouper {
  const grouping *groups;
  binding_io *accesses;
  ferry_aggregation **aggregations;
  ferry_type *state_type;  ///< These three are for the bindings that resume.
  duck_reader *state_reader;
  duck_writer *state_writer;
  key_table keys;
  flat_view *key_views;
  uint32_t numbers[CHUNK_ROWS];
  int64_t *first_rows;  ///< Only for a clustered scan.
} grouper;

static ferry_status open_grouper(void *state, const void *context, ferry_error *error) {
  grouper *self = state;
  const grouping *groups = self->groups = context;
  self->accesses = allocate(groups->binding_count, sizeof *self->accesses);
  self->aggregations = allocate(groups->binding_count, sizeof(ferry_aggregation *));
  self->key_views = allocate(groups->key_count, sizeof *self->key_views);
  FERRY_TRY(ferry_type_parse("BLOB", NULL, &self->state_type, error));
  self->state_reader = duck_reader_create(self->state_type);
  self->state_writer = duck_writer_create(self->state_type);
  if (self->state_reader == NULL || self->state_writer == NULL) return ferry_no_memory(error);
  ferry_open_options options = FERRY_OPTIONS(ferry_open_options, .cancel = interrupt_flag());
  for (size_t i = 0; i < groups->binding_count; i++) {
    FERRY_TRY(binding_io_open(&self->accesses[i], &groups->bindings[i], error));
    FERRY_TRY(
        ferry_aggregation_open(groups->bindings[i].call, &options, &self->aggregations[i], error));
  }
  return FERRY_OK;
}

static ferry_status number_rows(grouper *self, const row_batch *batch, int64_t start, int64_t count,
                                ferry_error *error) {
  const grouping *groups = self->groups;
  if (self->keys.count + count > FERRY_MAX_GROUPS) {
    return ferry_fail(error, FERRY_LIMIT, "there are more than %ld groups", FERRY_MAX_GROUPS);
  }
  for (size_t i = 0; i < groups->key_count; i++) {
    FERRY_TRY(vector_view(batch->vectors[i], &self->key_views[i], error));
  }
  for (int64_t row = start; groups->required_keys > 0 && row < start + count; row++) {
    size_t nulls = 0;
    while (nulls < groups->required_keys && !view_has(&self->key_views[nulls], row)) nulls++;
    if (nulls < groups->required_keys) continue;
    return ferry_fail(error, FERRY_BAD_VALUE, "%s, row %" PRId64 ", column %s: the key is NULL%s",
                      groups->plan->in->label, batch_row_number(batch, row),
                      groups->plan->fields[0].name, nulls > 1 ? " in all its parts" : "");
  }
  if (groups->plan->clustered) {
    self->first_rows = reallocate(self->first_rows, self->keys.count + count, sizeof(int64_t));
  }
  for (int64_t i = 0; groups->key_count > 0 && i < count; i++) {
    uint32_t fresh = self->keys.count;
    self->numbers[i] = keys_number(&self->keys, self->key_views, groups->key_count, start + i);
    if (self->numbers[i] == fresh && self->first_rows != NULL) {
      self->first_rows[fresh] = batch_row_number(batch, start + i);
    }
  }
  return FERRY_OK;
}

// ferry counts the rows of a batch from its first, but those of a clustered one are from anywhere.
static void renumber(int64_t row, ferry_error *error) {
  char counted[32];
  int length = snprintf(counted, sizeof counted, "row %" PRId64, error->row);
  const char *at = strstr(error->message, counted);
  if (at == NULL) return;
  const char *message = arena_format("%.*srow %" PRId64 "%s", (int)(at - error->message),
                                     error->message, row, at + length);
  ferry_copy_clipped(error->message, sizeof error->message, message, strlen(message));
}

static ferry_status blame(const binding *failed, ferry_error *error) {
  return failed->column == NULL ? error->status
                                : ferry_error_prefix(error, "column %s: ", failed->column);
}

// `numbers` has the groups of the rows from `start` on, or is NULL for one group.
static ferry_status update(grouper *self, size_t index, const row_batch *batch, int64_t start,
                           int64_t count, const uint32_t *numbers, ferry_error *error) {
  ferry_batch arguments;
  FERRY_TRY(binding_view(&self->accesses[index], batch, start, count, &arguments, error));
  if (ferry_aggregation_update(self->aggregations[index], &arguments, numbers, error) == FERRY_OK)
    return FERRY_OK;
  if (error->row >= 0) renumber(batch_row_number(batch, error->row - batch->first_row), error);
  return error->status;
}

// A state is in the first row of its group, so all are merged before any argument is added.
static ferry_status resume(grouper *self, size_t index, const row_batch *batch, int64_t start,
                           int64_t count, ferry_error *error) {
  const binding *bound = &self->groups->bindings[index];
  ferry_column states;
  flat_view view;
  FERRY_TRY(duck_reader_view(self->state_reader, batch->vectors[bound->states_field], batch->count,
                             &states, error));
  if (states.layout != FERRY_LAYOUT_CONSTANT) states.offset += start;
  states.length = count;
  FERRY_TRY(
      ferry_aggregation_merge_serialized(self->aggregations[index], &states, self->numbers, error));
  FERRY_TRY(vector_view(batch->vectors[bound->skips_field], &view, error));
  const bool *skips = (const bool *)view.data + start;
  for (int64_t first = 0, end = 0; first < count; first = ++end) {
    while (end < count && !skips[end]) end++;
    if (end > first)
      FERRY_TRY(
          update(self, index, batch, start + first, end - first, self->numbers + first, error));
  }
  return FERRY_OK;
}

static ferry_status add_rows(grouper *self, const row_batch *batch, int64_t start, int64_t count,
                             ferry_error *error) {
  if (count == 0) return FERRY_OK;
  FERRY_TRY(number_rows(self, batch, start, count, error));
  const uint32_t *numbers = self->groups->key_count > 0 ? self->numbers : NULL;
  for (size_t i = 0; i < self->groups->binding_count; i++) {
    const binding *bound = &self->groups->bindings[i];
    ferry_status status = bound->resumes ? resume(self, i, batch, start, count, error)
                                         : update(self, i, batch, start, count, numbers, error);
    if (status != FERRY_OK) return blame(bound, error);
  }
  return FERRY_OK;
}

static ferry_status write_states(grouper *self, size_t index, db_vector vector, int64_t count,
                                 ferry_error *error) {
  ferry_output *output = NULL;
  FERRY_TRY(vector_output(self->state_writer, vector, count, &output, error));
  if (ferry_aggregation_serialize(self->aggregations[index], self->numbers, count, output, error))
    return blame(&self->groups->bindings[index], error);
  return duck_writer_finish(self->state_writer, error);
}

static ferry_status write_keys(const grouper *self, size_t part, db_vector vector, int64_t count,
                               ferry_error *error) {
  vector_writer writer;
  FERRY_TRY(writer_begin(&writer, vector, count, error));
  for (int64_t i = 0; i < count; i++) {
    FERRY_TRY(writer_set_text(&writer, i, keys_part(&self->keys, self->numbers[i], part), error));
  }
  return FERRY_OK;
}

// The groups in `numbers`, which are consecutive.
static ferry_status write_groups(grouper *self, row_batch *out, int64_t count, ferry_error *error) {
  const grouping *groups = self->groups;
  db_vector *vector = out->vectors;
  out->weight = out->count = count;
  for (size_t i = 0; i < groups->key_count; i++) {
    FERRY_TRY(write_keys(self, i, *vector++, count, error));
  }
  for (size_t i = 0; i < groups->binding_count; i++) {
    ferry_output *output = NULL;
    FERRY_TRY(vector_output(self->accesses[i].writer, *vector++, count, &output, error));
    if (groups->bindings[i].resumes) FERRY_TRY(write_states(self, i, *vector++, count, error));
    if (ferry_aggregation_finish(self->aggregations[i], self->numbers, count, output, error)) {
      return blame(&groups->bindings[i], error);
    }
    FERRY_TRY(duck_writer_finish(self->accesses[i].writer, error));
    FERRY_TRY(ferry_aggregation_discard(self->aggregations[i], self->numbers, count, error));
  }
  if (!groups->plan->clustered) return FERRY_OK;
  vector_writer first_rows;
  FERRY_TRY(writer_begin(&first_rows, *vector, count, error));
  memcpy(first_rows.data, self->first_rows + self->numbers[0], count * sizeof(int64_t));
  return FERRY_OK;
}

static ferry_status emit_groups(void *state, worker *owner, ferry_error *error) {
  grouper *self = state;
  int64_t total = self->groups->key_count > 0 ? self->keys.count : 1;
  for (int64_t first = 0; first < total; first += CHUNK_ROWS) {
    int64_t count = total - first < CHUNK_ROWS ? total - first : CHUNK_ROWS;
    for (int64_t i = 0; i < count; i++) self->numbers[i] = (uint32_t)(first + i);
    row_batch *out = NULL;
    FERRY_TRY(worker_prepare(owner, NULL, 0, &out, error));
    FERRY_TRY(write_groups(self, out, count, error));
    FERRY_TRY(worker_emit(owner, error));
  }
  keys_clear(&self->keys);
  return FERRY_OK;
}

static ferry_status group_batch(void *state, worker *owner, row_batch *batch, ferry_error *error) {
  grouper *self = state;
  const scan *plan = self->groups->plan;
  if (!plan->clustered) return add_rows(self, batch, 0, batch->count, error);
  flat_view view;
  FERRY_TRY(vector_view(batch->vectors[plan->hash_field], &view, error));
  const uint64_t *hashes = view.data;
  // The rows with the first hash and with the last may have others of their keys in another batch.
  int64_t count = batch->count, start = 0, end = count;
  while (start < count && hashes[start] == hashes[0]) start++;
  while (end > start && hashes[end - 1] == hashes[count - 1]) end--;
  FERRY_TRY(add_rows(self, batch, start, end - start, error));
  FERRY_TRY(emit_groups(self, owner, error));
  void *straddling = NULL;
  FERRY_TRY(worker_share(owner, &straddling, error));
  FERRY_TRY(add_rows(straddling, batch, 0, start, error));
  if (start == count) return FERRY_OK;
  if (((grouper *)straddling)->keys.count >= STRADDLING_GROUPS)
    FERRY_TRY(emit_groups(straddling, owner, error));
  return add_rows(straddling, batch, end, count - end, error);
}

static ferry_status close_grouper(void *state, ferry_error *error) {
  grouper *self = state;
  ferry_status status = FERRY_OK;
  for (size_t i = 0; i < self->groups->binding_count; i++) {
    ferry_status closed = ferry_aggregation_close(self->aggregations[i], status ? NULL : error);
    if (status == FERRY_OK) status = closed;
    binding_io_close(&self->accesses[i]);
  }
  keys_free(&self->keys);
  duck_reader_free(self->state_reader);
  duck_writer_free(self->state_writer);
  ferry_type_release(self->state_type);
  free(self->accesses);
  free(self->aggregations);
  free(self->key_views);
  free(self->first_rows);
  return status;
}

stage grouping_stage(const grouping *groups) {
  bool parallel = groups->plan->clustered;
  for (size_t i = 0; i < groups->binding_count; i++) {
    parallel &= ferry_function_inspect(ferry_call_function(groups->bindings[i].call))->volatility ==
                FERRY_DETERMINISTIC;
  }
  return (stage){.context = groups,
                 .state_size = sizeof(grouper),
                 .sequential = !parallel,
                 .open = open_grouper,
                 .process = group_batch,
                 .finish = emit_groups,
                 .close = close_grouper};
}

// Aggregates, their partial states, and windows.
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/subject.h"

static void update(subject *it, const char *text, const uint32_t *groups) {
  expect_ok(ferry_aggregation_update(it->aggregation, batch_of(it, text), groups, &error));
}

static const char *finished(subject *it, int64_t count) {
  expect_ok(ferry_aggregation_finish(it->aggregation, NULL, count, fresh_output(it), &error));
  return results_of(it);
}

static void close_builder(void *builder) { ferry_builder_close(builder); }

static const ferry_column *serialized(subject *it, int64_t count) {
  ferry_type *blob = NULL;
  ferry_builder *states = NULL;
  expect_ok(ferry_type_parse("BLOB", NULL, &blob, &error));
  expect_ok(ferry_builder_create(blob, &FERRY_OPTIONS(ferry_builder_options, .initial_bytes = 1),
                                 &states, &error));
  ferry_type_release(blob);
  defer(close_builder, states);
  expect_ok(ferry_aggregation_serialize(it->aggregation, NULL, count, ferry_builder_output(states),
                                        &error));
  return ferry_builder_column(states);
}

static ferry_status merge_states(subject *it, const ferry_column *states) {
  return ferry_aggregation_merge_serialized(it->aggregation, states, NULL, &error);
}

TEST(rows_go_to_their_groups_in_one_entry) {
  subject *average = GIVEN("dev.ferry.examples.Average", "INTEGER");
  update(average, "1,10,NULL,2,30", (uint32_t[]){0, 2, 1, 0, 2});
  assert_int_equal(counters_of(average).entries, 1);
  assert_int_equal(counters_of(average).live_states, 2);
  assert_string_equal(finished(average, 4), "1.5,NULL,20,NULL");
  assert_int_equal(counters_of(average).entries, 2);
  expect_ok(ferry_aggregation_discard(average->aggregation, NULL, 2, &error));
  assert_string_equal(finished(average, 3), "NULL,NULL,20");
  assert_int_equal(counters_of(average).live_states, 1);
  expect_ok(subject_reopen(average));
  assert_int_equal(counters_of(average).live_states, 0);
}

TEST(group_numbers_may_be_far_apart_but_have_a_limit) {
  subject *sum = GIVEN("ferry_sum", "BIGINT");
  const uint32_t groups[] = {FERRY_MAX_GROUPS - 1, 5};
  update(sum, "1,2", groups);
  expect_ok(ferry_aggregation_finish(sum->aggregation, groups, 2, fresh_output(sum), &error));
  assert_string_equal(results_of(sum), "1,2");
  expect_failure(ferry_aggregation_update(sum->aggregation, batch_of(sum, "1"),
                                          (uint32_t[]){UINT32_MAX}, &error),
                 FERRY_INVALID, "group number 4294967295");
}

TEST(states_survive_serializing_in_every_convention) {
  static const char *const cases[][4] = {
      {"Aggregates$Concat", "VARCHAR", "a,é", "aéaé,"},
      {"Aggregates$Collect", "DATE", "-1,NULL", "[-1 NULL -1 NULL],[]"},
      {"Aggregates$Tally", "VARCHAR, INTEGER", "b,a,c|1,2,NULL",
       "{a=4, b=2} 6 SOME 1970-01-01 NONE,{} 0 NONE null null"},
      {"Engines$DorisCollect", "VARCHAR", "a,b", "[a b a b],[]"},
      {"Engines$StarRocksSum", "INTEGER", "3,NULL", "6,0"}};
  for (size_t i = 0; i < COUNT(cases); i++) {
    subject *partial = GIVEN(cases[i][0], cases[i][1]);
    subject *final = GIVEN(cases[i][0], cases[i][1]);
    update(partial, cases[i][2], NULL);
    expect_ok(merge_states(final, serialized(partial, 2)));
    expect_ok(merge_states(final, serialized(partial, 2)));
    assert_string_equal(finished(final, 2), cases[i][3]);
  }
}

TEST(merging_leaves_its_source_intact_and_shares_nothing) {
  static const char *const cases[][2] = {{"Aggregates$Concat", "a,ab,aa"},
                                         {"Engines$DorisCollect", "[a],[a b],[a a]"}};
  for (size_t i = 0; i < COUNT(cases); i++) {
    subject *it = GIVEN(cases[i][0], "VARCHAR");
    update(it, "a", NULL);
    expect_ok(ferry_aggregation_merge(it->aggregation, (uint32_t[]){1, 2, 2}, it->aggregation,
                                      (uint32_t[]){0, 0, 2}, 3, &error));
    update(it, "b", (uint32_t[]){1});
    assert_string_equal(finished(it, 3), cases[i][1]);
  }
}

static void set_schema(const char *batch) {
  expect_ok(run(GIVEN("java.lang.System#setProperty", "VARCHAR, VARCHAR"), batch));
}

TEST(a_foreign_state_is_refused) {
  const ferry_column *states = serialized(GIVEN("Aggregates$Concat", "VARCHAR"), 1);
  expect_failure(
      merge_states(GIVEN("ferry_min", "VARCHAR"), states), FERRY_BAD_STATE,
      "row 0: the partial state was made by dev.ferry.testing.Aggregates$Concat(VARCHAR), not "
      "dev.ferry.aggregates.Min(VARCHAR)");
  set_schema("ferry.testing.schema|2");
  expect_failure(merge_states(GIVEN("Aggregates$Concat", "VARCHAR"), states), FERRY_BAD_STATE,
                 "another schema");
  set_schema("ferry.testing.schema|1");
  expect_failure(
      merge_states(GIVEN("ferry_sum", "BIGINT"), serialized(GIVEN("ferry_sum", "INTEGER"), 1)),
      FERRY_BAD_STATE, "Sum(INTEGER), not");
  states = serialized(GIVEN("Aggregates$Tally", "VARCHAR, INTEGER=1"), 1);
  expect_ok(merge_states(GIVEN("Aggregates$Tally", "VARCHAR, INTEGER=1"), states));
  expect_failure(merge_states(GIVEN("Aggregates$Tally", "VARCHAR, INTEGER=2"), states),
                 FERRY_BAD_STATE, "other constant arguments");
}

TEST(every_truncation_and_every_changed_byte_is_refused) {
  subject *it = GIVEN("dev.ferry.examples.Average", "DOUBLE");
  update(it, "4", NULL);
  ferry_column state = *serialized(it, 1);
  int32_t size = ((const int32_t *)state.values)[1];
  uint8_t *bytes = (uint8_t *)state.data;
  for (int32_t at = 0; at < size; at++) {
    state.values = (int32_t[]){0, at};
    expect_failure(merge_states(it, &state), FERRY_BAD_STATE, "truncated");
    state.values = (int32_t[]){0, size};
    bytes[at] ^= 2;
    expect_failure(merge_states(it, &state), FERRY_BAD_STATE,
                   at == 4 ? "format version 3" : "the partial state");
    bytes[at] ^= 2;
  }
  assert_string_equal(finished(it, 1), "4");
}

TEST(a_state_that_ferry_cannot_store_or_a_missing_method_is_refused_early) {
  expect_failure(TRY_OPEN("Aggregates$NoCodec", "VARCHAR"), FERRY_MISMATCH,
                 "cannot store a StringBuilder");
  expect_failure(TRY_OPEN("Engines$LacksMerge", "BIGINT"), FERRY_MISMATCH,
                 "lacks the public method merge");
  expect_failure(TRY_OPEN("ferry_sum", "VARCHAR"), FERRY_MISMATCH,
                 "it takes a number, not VARCHAR");
}

TEST(only_the_total_decides_an_overflow) {
  expect_results(GIVEN("ferry_sum", "BIGINT"), "9223372036854775807,5,-6", "9223372036854775806");
  expect_failure(run(GIVEN("ferry_sum", "BIGINT"), "9223372036854775807,1"), FERRY_THROWN,
                 "overflow");
  expect_failure(run(GIVEN("ferry_sum", "DOUBLE"), "1e308,1e308"), FERRY_THROWN, "overflow");
  expect_results(GIVEN("ferry_sum", "DOUBLE"), "1,inf", "inf");
  expect_results(GIVEN("ferry_product", "BIGINT"), "9223372036854775807,4,0", "0");
  expect_results(GIVEN("ferry_product", "BIGINT"), "4611686018427387904,2,-1",
                 "-9223372036854775808");
  expect_failure(run(GIVEN("ferry_product", "BIGINT"), "4611686018427387904,2"), FERRY_THROWN,
                 "overflow");
  expect_failure(run(GIVEN("ferry_product", "BIGINT"), "4611686018427387904,3,-1"), FERRY_THROWN,
                 "overflow");
  expect_results(GIVEN("ferry_product", "DECIMAL(4,2)"), "150,-25", "-38");
}

static void update_many(subject *it, int64_t rows, int32_t value, uint32_t group_count,
                        ferry_status expected) {
  int32_t *values = defer(free, malloc(rows * sizeof *values));
  uint32_t *groups = defer(free, malloc(rows * sizeof *groups));
  for (int64_t i = 0; i < rows; i++) {
    values[i] = value;
    groups[i] = i % group_count;
  }
  ferry_column column = {
      .layout = FERRY_LAYOUT_FIXED, .width = 4, .length = rows, .values = values};
  expect_failure(
      ferry_aggregation_update(
          it->aggregation, &(ferry_batch){.length = rows, .columns = &column, .column_count = 1},
          groups, &error),
      expected, "past the max_state_memory");
}

TEST(an_aggregation_reports_its_size) {
  for (uint32_t groups = 1; groups <= 10000; groups *= 100) {
    subject *hoard = GIVEN("Aggregates$Hoard", "INTEGER");
    update_many(hoard, 10000, 1000, groups, FERRY_OK);
    int64_t bytes = 0;
    expect_ok(ferry_aggregation_size(hoard->aggregation, &bytes, &error));
    assert_in_range(bytes, 9000000, 13000000);
  }
}

TEST(states_past_their_limit_fail_before_the_heap_is_gone) {
  update_many(GIVEN("Aggregates$Hoard", "INTEGER", .properties = "max_state_memory=8MB"), 100000,
              1000, 50000, FERRY_LIMIT);
  assert_non_null(strstr(error.message, "Hoard: its "));
  update_many(GIVEN("Aggregates$Hoard", "INTEGER"), 100000, 100000, 1, FERRY_LIMIT);
}

typedef struct worker {
  subject *it;
  uint32_t parity;
  ferry_status status;
} worker;

static void *add_own_groups(void *argument) {
  worker *self = argument;
  ferry_aggregation *handle = NULL;
  self->status = ferry_aggregation_share(self->it->aggregation, &handle, NULL);
  for (uint32_t i = 0; self->status == FERRY_OK && i < 20000; i++) {
    uint32_t group = 2 * (i % 10000) + self->parity;
    ferry_column column = {.layout = FERRY_LAYOUT_FIXED, .width = 4, .length = 1, .values = &group};
    self->status = ferry_aggregation_update(
        handle, &(ferry_batch){.length = 1, .columns = &column, .column_count = 1}, &group, NULL);
  }
  ferry_aggregation_close(handle, NULL);
  return NULL;
}

TEST(threads_share_a_growing_table) {
  subject *sum = GIVEN("ferry_sum", "INTEGER");
  worker workers[] = {{sum, 0, FERRY_OK}, {sum, 1, FERRY_OK}};
  pthread_t threads[2];
  for (int i = 0; i < 2; i++) pthread_create(&threads[i], NULL, add_own_groups, &workers[i]);
  for (int i = 0; i < 2; i++) pthread_join(threads[i], NULL);
  assert_int_equal(workers[0].status | workers[1].status, FERRY_OK);
  expect_ok(ferry_aggregation_finish(sum->aggregation, NULL, 20000, fresh_output(sum), &error));
  for (int64_t i = 0; i < 20000; i++)
    assert_int_equal(((const int64_t *)ferry_builder_column(sum->results)->values)[i], 2 * i);
  assert_int_equal(counters_of(sum).live_states, 20000);
}

enum { ROWS = 600 };
enum frames { RUNNING, WHOLE, SLIDING, JUMPING, SHUFFLED, FRAME_KINDS };

static void set_frame(enum frames kind, int64_t row, int64_t *start, int64_t *end) {
  int64_t starts[] = {0, 0, row - 100, row / 7 * 7, row * 211 % ROWS};
  int64_t ends[] = {row + 1, ROWS, row + 50, row / 7 * 7 + row % 7 / 2,
                    row * 211 % ROWS + row * 37 % 300};
  *start = starts[kind] < 0 ? 0 : starts[kind];
  *end = ends[kind] > ROWS ? ROWS : ends[kind];
}

TEST(every_kind_of_frame_is_right_and_cheap) {
  static const char *const names[] = {"Aggregates$Concat", "Aggregates$ReversibleConcat"};
  static const int64_t most_steps[][FRAME_KINDS] = {{1, 1, 5, 1, 30}, {1, 1, 2, 1, 30}};
  char letters[ROWS];
  char cells[2 * ROWS];
  for (size_t i = 0; i < ROWS; i++) {
    cells[2 * i] = letters[i] = (char)('a' + i * i % 23);
    cells[2 * i + 1] = i + 1 < ROWS ? ',' : '\0';
  }
  for (int test = 0; test < 2 * FRAME_KINDS; test++) {
    subject *it = GIVEN(names[test % 2], "VARCHAR", .initial_bytes = 1);
    int64_t starts[ROWS];
    int64_t ends[ROWS];
    for (int64_t row = 0; row < ROWS; row++) set_frame(test / 2, row, &starts[row], &ends[row]);
    (void)number_from("Aggregates#steps");
    expect_ok(ferry_aggregation_window(it->aggregation, batch_of(it, cells), starts, ends, ROWS,
                                       fresh_output(it), &error));
    assert_in_range(number_from("Aggregates#steps"), 1, most_steps[test % 2][test / 2] * ROWS);
    const ferry_column *results = ferry_builder_column(it->results);
    const int32_t *offsets = results->values;
    for (int64_t row = 0; row < ROWS; row++) {
      assert_int_equal(offsets[row + 1] - offsets[row], ends[row] - starts[row]);
      assert_memory_equal((const char *)results->data + offsets[row], letters + starts[row],
                          ends[row] - starts[row]);
    }
  }
}

static ferry_status window(subject *it, const char *cells) {
  return ferry_aggregation_window(it->aggregation, batch_of(it, cells), (int64_t[]){0, 0, 1, 3},
                                  (int64_t[]){1, 2, 3, 3}, 4, fresh_output(it), &error);
}

TEST(doris_and_starrocks_classes_run_as_windows_and_keep_no_state) {
  static const char *const cases[][3] = {
      {"Engines$DorisCollect", "VARCHAR", "[1],[1 2],[2 4],[]"},
      {"Engines$StarRocksSum", "INTEGER", "1,3,6,0"},
      {"Engines$StarRocksWindow", "INTEGER", "1001,2003,2006,0"}};
  for (size_t i = 0; i < COUNT(cases); i++) {
    subject *it = GIVEN(cases[i][0], cases[i][1]);
    expect_ok(window(it, "1,2,4"));
    assert_string_equal(results_of(it), cases[i][2]);
    assert_int_equal(number_from("Engines#live"), 0);
    expect_failure(window(it, "1,2"), FERRY_INVALID,
                   "frame 2 runs from 1 to 3 in a partition of 2 rows");
  }
  expect_results(GIVEN("Engines$DorisScalar", "INTEGER"), "1,NULL", "ready 1,ready null");
}

TEST(a_failing_row_is_named_or_else_passed_over) {
  expect_failure(run(GIVEN("Aggregates$Concat", "VARCHAR"), "a,NULL,c"), FERRY_THROWN,
                 "row 1: java.lang.NullPointerException");
  expect_failure(window(GIVEN("Aggregates$Concat", "VARCHAR"), "a,NULL,c"), FERRY_THROWN,
                 "row 1: java.lang.NullPointerException");
  subject *it = GIVEN("Aggregates$ReversibleConcat", "VARCHAR", .properties = "on_error=null");
  expect_results(it, "a,NULL,c", "ac");
  expect_ok(window(it, "a,NULL,c"));
  assert_string_equal(results_of(it), "a,a,c,");
  assert_int_equal(counters_of(it).error_nulls, 2);
}

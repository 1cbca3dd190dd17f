// Faults that other engines have shipped, each with its small test. Kind 6 is in
// test_containment.c, and those that need Hive's classes are with the Hive tests.
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/subject.h"

const char *suite_heap_option = "-Xmx64m";

TEST(fault_1_many_instances_leave_the_heap_flat) {
  subject *it = GIVEN("Scalars#repeat", "VARCHAR, INTEGER");
  expect_results(it, "a|2", "aa");
  int64_t before = collected_stats().heap_used_bytes;
  for (int i = 0; i < 10000; i++) {
    expect_ok(subject_reopen(it));
    expect_ok(run(it, "abc|1000"));
  }
  assert_true(collected_stats().heap_used_bytes < before + (2 << 20));
  expect_failure(run(it, "abc|100000000"), FERRY_NO_MEMORY, "OutOfMemoryError");
  expect_results(it, "a|2", "aa");
}

// The suite's allocator fails the test if a block is left.
TEST(fault_2_batches_leave_no_native_memory) {
  subject *it = GIVEN("Scalars#upper", "VARCHAR");
  for (int i = 0; i < 100000; i++) {
    struct ArrowArray result;
    expect_ok(run(it, "text"));
    expect_ok(ferry_builder_export(it->results, NULL, &result, &error));
    assert_memory_equal(result.buffers[2], "TEXT", 4);
    result.release(&result);
  }
}

TEST(fault_3_closing_after_an_error_destroys_every_state) {
  enum { GROUPS = 1000 };
  char cells[GROUPS * 2 + 8] = "";
  uint32_t groups[GROUPS + 1];
  for (size_t i = 0; i <= GROUPS; i++) {
    groups[i] = i;
    memcpy(cells + 2 * i, i < GROUPS ? "a," : "throw", i < GROUPS ? 2 : 5);
  }
  subject *it = GIVEN("Engines$DorisCollect", "VARCHAR");
  expect_failure(ferry_aggregation_update(it->aggregation, batch_of(it, cells), groups, &error),
                 FERRY_THROWN, "row 1000");
  assert_int_equal(number_from("Engines#live"), GROUPS + 1);
  expect_ok(subject_reopen(it));
  assert_int_equal(number_from("Engines#live"), 0);
}

TEST(fault_4_an_exception_is_not_swallowed) {
  expect_failure(run(GIVEN("Scalars#upper", "VARCHAR"), "a,NULL"), FERRY_THROWN,
                 "upper: row 1: java.lang.NullPointerException");
}

typedef struct step {
  subject *it;
  const char *batch;  ///< NULL opens another instance in place of the last.
  ferry_status status;
} step;

static void *take_step(void *argument) {
  step *self = argument;
  self->status = self->batch == NULL ? subject_reopen(self->it) : run(self->it, self->batch);
  return NULL;
}

static ferry_status on_new_thread(subject *it, const char *batch) {
  step task = {it, batch, FERRY_INVALID};
  pthread_t thread;
  pthread_create(&thread, NULL, take_step, &task);
  pthread_join(thread, NULL);
  return task.status;
}

TEST(fault_5_opening_throwing_and_closing_on_three_threads) {
  subject *it = GIVEN("Trouble$Scalar", "VARCHAR");
  assert_int_equal(on_new_thread(it, NULL), FERRY_OK);
  assert_int_equal(on_new_thread(it, "throw"), FERRY_THROWN);
  assert_int_equal(on_new_thread(it, NULL), FERRY_OK);
}

TEST(fault_7_a_short_column_is_named_unless_it_is_constant) {
  subject *it = GIVEN("Scalars#divide", "INTEGER, INTEGER");
  ferry_batch *batch = batch_of(it, "2,4,6|2");
  expect_failure(run_batch(it, batch), FERRY_MISMATCH, "divide: argument 2: ");
  ferry_column columns[] = {batch->columns[0],
                            {.layout = FERRY_LAYOUT_CONSTANT,
                             .length = 3,
                             .child_count = 1,
                             .children = &batch->columns[1]}};
  batch->columns = columns;
  expect_ok(run_batch(it, batch));
  assert_string_equal(results_of(it), "1,2,3");
}

TEST(fault_8_empty_input) {
  expect_results(GIVEN("Scalars#upper", "VARCHAR"), "", "");
  expect_results(GIVEN("Tables#range", "BIGINT"), "", "");
  expect_results(GIVEN("ferry_count", "VARCHAR"), "", "0");
  subject *sum = GIVEN("ferry_sum", "BIGINT");
  expect_results(sum, "", "NULL");
  expect_ok(ferry_aggregation_finish(sum->aggregation, NULL, 0, fresh_output(sum), &error));
  assert_string_equal(results_of(sum), "");
}

TEST(fault_9_three_partial_states_equal_one_pass) {
  subject *partial = GIVEN("Aggregates$Collect", "VARCHAR");
  subject *final = GIVEN("Aggregates$Collect", "VARCHAR");
  subject *blobs = GIVEN("Scalars#zeros", "INTEGER");
  expect_ok(ferry_aggregation_update(partial->aggregation, batch_of(partial, "a,bbb,"),
                                     (uint32_t[]){0, 1, 2}, &error));
  expect_ok(
      ferry_aggregation_serialize(partial->aggregation, NULL, 3, fresh_output(blobs), &error));
  expect_ok(ferry_aggregation_merge_serialized(
      final->aggregation, ferry_builder_column(blobs->results), (uint32_t[]){0, 0, 0}, &error));
  expect_results(final, "", "[a bbb ]");
}

TEST(fault_10_aggregates_side_by_side) {
  subject *sums[] = {GIVEN("ferry_sum", "INTEGER"), GIVEN("ferry_sum", "BIGINT")};
  for (int i = 0; i < 4; i++) {
    expect_ok(ferry_aggregation_update(sums[i % 2]->aggregation,
                                       batch_of(sums[i % 2], i % 2 ? "5000000000,3" : "1,2"),
                                       (uint32_t[]){0, 1}, &error));
  }
  for (int i = 0; i < 2; i++) {
    expect_ok(
        ferry_aggregation_finish(sums[i]->aggregation, NULL, 2, fresh_output(sums[i]), &error));
    assert_string_equal(results_of(sums[i]), i ? "10000000000,6" : "2,4");
  }
}

TEST(fault_11_primitives_and_boxes) {
  expect_results(GIVEN("Scalars#twice", "INTEGER"), "1,NULL", "2,NULL");
  expect_results(GIVEN("Scalars#orZero", "INTEGER"), "1,NULL,0", "1,0,NULL");
  expect_results(GIVEN("Scalars#orZero", "NULL"), "", "0");
}

TEST(fault_12_overloads) {
  expect_results(GIVEN("Scalars$Overloaded", "INTEGER"), "1", "int");
  expect_results(GIVEN("Scalars$Overloaded", "BIGINT"), "1", "long");
  expect_results(GIVEN("Scalars$Overloaded", "VARCHAR, VARCHAR"), "a|b", "strings");
}

TEST(fault_13_varargs_of_any_count) {
  expect_results(GIVEN("Scalars#join"), "1", "0[]");
  expect_results(GIVEN("Scalars#join", "VARCHAR"), "a", "1[a]");
  expect_results(GIVEN("Scalars#join", "VARCHAR, VARCHAR, VARCHAR"), "a|NULL|c", "3[a null c]");
}

TEST(fault_14_results_of_very_different_sizes) {
  subject *it = GIVEN("Scalars#repeat", "VARCHAR, INTEGER");
  expect_ok(run(it, "中,中,中|0,171,100000"));
  const ferry_column *results = ferry_builder_column(it->results);
  assert_memory_equal(results->values, ((int32_t[]){0, 0, 513, 300513}), 16);
  for (int at = 0; at < 300513; at += 3)
    assert_memory_equal((const char *)results->data + at, "中", 3);
}

static ferry_status echo_results(subject *source, const char *type, const char *expected) {
  subject *echo = GIVEN("Scalars#echo", type);
  ferry_status status =
      run_batch(echo, &(ferry_batch){.length = ferry_builder_column(source->results)->length,
                                     .columns = ferry_builder_column(source->results),
                                     .column_count = 1});
  assert_string_equal(results_of(echo), expected);
  return status;
}

TEST(fault_15_nested_nulls) {
  subject *source = GIVEN("Scalars#withNulls", "INTEGER");
  const char *expected = "([(k NULL)] [1 NULL]),(NULL []),NULL";
  expect_results(source, "0,1,2", expected);
  expect_ok(
      echo_results(source, ferry_type_text(ferry_call_signature(source->call)->result), expected));
}

TEST(fault_16_text_of_any_script_whatever_the_locale) {
  expect_results(GIVEN("dev.ferry.examples.Words", "VARCHAR"), "中文 😀", "0:(1 中文),0:(2 😀)");
  subject *it = GIVEN("Scalars#upper", "VARCHAR");
  ferry_batch *batch = batch_of(it, "i_é");
  ((char *)batch->columns->data)[1] = '\0';
  expect_ok(run_batch(it, batch));
  assert_memory_equal(results_of(it), "I\0É", 5);
}

TEST(fault_17_a_reused_result_object) {
  expect_results(GIVEN("Scalars$Reusing", "VARCHAR", .initial_bytes = 1), "long value,x",
                 "long value,x");
}

TEST(fault_18_statics_are_initialised_once) {
  subject *first = GIVEN("Scalars$Statics", "INTEGER");
  expect_ok(run(first, "0"));
  const char *loads = results_of(first);
  for (int i = 0; i < 4; i++) {
    subject *other = GIVEN("Scalars$Statics", "INTEGER");
    assert_int_equal(on_new_thread(other, "0"), FERRY_OK);
    assert_string_equal(results_of(other), loads);
  }
}

TEST(fault_19_a_class_loads_after_another_function_has_closed) {
  subject first;
  expect_ok(subject_open(&first, (given){.name = "Scalars$Statics", "INTEGER"}));
  subject *second = GIVEN("Scalars$Statics", "INTEGER");
  expect_ok(subject_close(&first));
  expect_results(second, "1", "42");
}

static void write_version(const char *path, int version, int java) {
  char cells[256];
  (void)snprintf(cells, sizeof cells, "%s|%d|%d", path, version, java);
  expect_results(GIVEN("Jars#write", "VARCHAR, INTEGER, INTEGER"), cells, "true");
}

TEST(fault_20_a_replaced_jar_takes_effect_and_spares_running_code) {
  char folder[] = "/tmp/ferry-test-XXXXXX";
  char path[64];
  (void)snprintf(path, sizeof path, "%s/udf.jar", mkdtemp(folder));
  write_version(path, 1, 17);
  subject *old = GIVEN("Jars$Versioned", .jar = path);
  write_version(path, 2, 17);
  expect_results(GIVEN("Jars$Versioned", .jar = path), "1", "2");
  expect_results(GIVEN("Jars$Versioned", .jar = folder), "1", "2");
  expect_results(old, "1", "1");

  write_version(path, 3, 99);
  expect_failure(TRY_OPEN("Jars$Versioned", .jar = path), FERRY_UNSUPPORTED,
                 "was built for Java 99, and the JVM is Java");
  assert_int_equal(truncate(path, FERRY_MAX_JAR_BYTES + 1), 0);
  expect_failure(TRY_OPEN("Jars$Versioned", .jar = path), FERRY_LIMIT, "the limit for a jar is");
  assert_int_equal(unlink(path) | rmdir(folder), 0);
}

TEST(fault_21_a_new_thread_has_the_jars_context_loader) {
  subject *it = GIVEN("Scalars#service");
  assert_int_equal(on_new_thread(it, "1"), FERRY_OK);
  assert_string_equal(results_of(it), "found");
}

TEST(fault_22_rows_at_the_end_of_input) {
  subject *it = GIVEN("Tables$CountAtEnd", "VARCHAR");
  expect_results(it, "a,b,c", "");
  expect_results(it, NULL, "-1:(3)");
}

TEST(fault_25_decimal_scale_and_overflow) {
  subject *it = GIVEN("Scalars#decimal", "VARCHAR", "DECIMAL(4,2)");
  expect_results(it, "1.5,1.005,-1.005,1E-999999999,0.005,0E+999", "150,101,-101,0,1,0");
  expect_results(GIVEN("Scalars#decimal", "VARCHAR", "DECIMAL(4,2)", "rounding=half_even"),
                 "1.005,1.015", "100,102");
  expect_failure(run(it, "1000"), FERRY_BAD_VALUE, "1000 does not fit DECIMAL(4,2)");
  expect_failure(run(it, "99.995"), FERRY_BAD_VALUE, "does not fit");
  expect_failure(run(it, "1E+999999999"), FERRY_BAD_VALUE, "does not fit");
}

// Table functions.
#include <stdio.h>
#include <string.h>

#include "support/subject.h"

TEST(returned_and_pushed_rows_name_their_input_row) {
  static const char *const names[] = {"Tables#pairs", "Tables#pushedPairs"};
  for (int64_t test = 0; test < 10; test++) {
    expect_results(GIVEN(names[test % 2], "INTEGER", .stride = test / 2, .initial_bytes = 1),
                   "1,0,NULL,4,0", "0:(0 x),3:(0 x),3:(1 xx),3:(NULL NULL),3:(3 xxxx)");
    expect_results(GIVEN(names[test % 2], "INTEGER", .stride = test / 2, .outer = true),
                   "0,2,NULL,3,0",
                   "0:(NULL NULL),1:(0 x),1:(1 xx),2:(NULL NULL),3:(0 x),3:(1 xx),3:(NULL "
                   "NULL),4:(NULL NULL)");
  }
}

TEST(rows_may_be_values_in_any_container) {
  expect_results(GIVEN("Tables#range", "BIGINT"), "2", "0:(0),0:(1)");
  expect_results(GIVEN("Tables#letters", "VARCHAR"), "abcd,e", "0:(a),0:(b),0:(c),0:(d),1:(e)");
  expect_results(GIVEN("Tables#numbers", "INTEGER", .kind = FERRY_KIND_TABLE), "2", "0:(0),0:(1)");
  expect_results(GIVEN("Tables#numbers", "INTEGER"), "2", "[0 1]");
  expect_results(GIVEN("dev.ferry.examples.Days", "DATE, DATE"), "-1,5|1,2", "0:(-1),0:(0)");
  expect_results(GIVEN("dev.ferry.examples.Words", "VARCHAR"), " a  b", "0:(1 a),0:(2 b)");
}

TEST(doris_and_starrocks_classes_give_rows) {
  expect_results(GIVEN("Engines$DorisExplode", "VARCHAR, VARCHAR", .kind = FERRY_KIND_TABLE),
                 "a-b,NULL|-,-", "0:(a),0:(b)");
  expect_results(GIVEN("Engines$DorisPairs", "INTEGER", "STRUCT(n BIGINT, t VARCHAR)",
                       .kind = FERRY_KIND_TABLE),
                 "7", "0:(7 a),0:(NULL b)");
  expect_results(GIVEN("Engines$StarRocksSplit", "VARCHAR", "VARCHAR"), "NULL,a b", "1:(a),1:(b)");
}

TEST(declared_columns_reorder_or_rename_a_record) {
  expect_results(GIVEN("Tables#pairs", "INTEGER", "STRUCT(text VARCHAR, number BIGINT)"), "1",
                 "0:(x 0)");
  expect_results(GIVEN("Tables#pairs", "INTEGER", "STRUCT(n BIGINT, t VARCHAR)"), "1", "0:(0 x)");
  expect_failure(TRY_OPEN("Tables#pairs", "INTEGER", "STRUCT(number INTEGER)"), FERRY_MISMATCH,
                 "cannot become");
}

TEST(rows_may_follow_the_end_of_input) {
  subject *it = GIVEN("Tables$Batches", "INTEGER");
  expect_results(it, "1,2,3", "1:(1),1:(2)");
  expect_results(it, NULL, "-1:(3)");
  expect_failure(run(it, "4"), FERRY_INVALID, "its input has ended");
  expect_results(GIVEN("Tables#range", "BIGINT", .outer = true), NULL, "");
}

TEST(a_stream_is_closed_however_it_ends) {
  subject *it = GIVEN("Tables#range", "BIGINT");
  int64_t input_row = 0;
  int64_t count = 0;
  for (int ending = 0; ending < 2; ending++) {
    expect_ok(ferry_table_feed(it->table, batch_of(it, "100"), &error));
    expect_ok(ferry_table_next(it->table, 1, fresh_output(it), &input_row, &count, &error));
    assert_int_equal(number_from("Tables#open"), 1);
    expect_ok(ending == 0 ? run(it, "1,0") : subject_reopen(it));
    assert_int_equal(number_from("Tables#open"), 0);
  }
  expect_failure(run(GIVEN("Tables#quotients", "INTEGER"), "1"), FERRY_THROWN,
                 "row 0: java.lang.ArithmeticException");
  assert_int_equal(number_from("Tables#open"), 0);
}

TEST(under_the_null_policy_a_failing_row_gives_no_more_rows) {
  static const char *const names[] = {"Tables#quotients", "Tables#pushedQuotients"};
  for (size_t i = 0; i < COUNT(names); i++) {
    subject *it = GIVEN(names[i], "INTEGER", .properties = "on_error=null", .outer = true);
    expect_results(it, "1,0,4", "0:(12),1:(NULL),2:(3),2:(4),2:(6)");
    assert_int_equal(counters_of(it).error_nulls, 2);
  }
}

TEST(a_function_cannot_hide_that_its_emitter_failed) {
  subject *it = GIVEN("Tables#careless", "BIGINT", .properties = "max_pushed_memory=1MB");
  expect_failure(run(it, "1"), FERRY_BAD_VALUE, "row 0: a string has the lone surrogate");
  expect_failure(run(it, "1000000000"), FERRY_LIMIT,
                 "row 0: one input row pushed more rows than max_pushed_memory");
  expect_failure(run(GIVEN("Tables#lateEmit"), "1"), FERRY_THROWN, "after its batch");
}

TEST(the_limit_on_pushed_rows_is_for_one_input_row) {
  enum { ROWS = 100 };
  int32_t counts[ROWS];
  static int64_t input_rows[ROWS * 150];
  for (int i = 0; i < ROWS; i++) counts[i] = 150;
  subject *it = GIVEN("Tables#pushedPairs", "INTEGER", .properties = "max_pushed_memory=64KB");
  ferry_column column = {
      .layout = FERRY_LAYOUT_FIXED, .width = 4, .length = ROWS, .values = counts};
  int64_t count = 0;
  expect_ok(ferry_table_feed(
      it->table, &(ferry_batch){.length = ROWS, .columns = &column, .column_count = 1}, &error));
  expect_ok(
      ferry_table_next(it->table, COUNT(input_rows), fresh_output(it), input_rows, &count, &error));
  assert_int_equal(count, COUNT(input_rows));
  for (int64_t i = 0; i < count; i++) assert_int_equal(input_rows[i], i / 150);
}

TEST(a_hundred_million_rows_from_one_take_no_memory) {
  enum { AT_ONCE = 8192 };
  static int64_t input_rows[AT_ONCE];
  subject *it = GIVEN("Tables#range", "BIGINT");
  expect_ok(ferry_table_feed(it->table, batch_of(it, "100000000"), &error));
  int64_t heap_before = collected_stats().heap_used_bytes;
  int64_t total = 0;
  for (int64_t count = AT_ONCE; count == AT_ONCE; total += count) {
    expect_ok(ferry_table_next(it->table, AT_ONCE, fresh_output(it), input_rows, &count, &error));
    assert_int_equal(
        ((const int64_t *)ferry_builder_column(it->results)->children->values)[count - 1],
        total + count - 1);
    if (total == 10000L * AT_ONCE)
      assert_true(collected_stats().heap_used_bytes < heap_before + (16 << 20));
  }
  assert_int_equal(total, 100000000);
  assert_true(ferry_builder_output(it->results)->capacity <= 2L * AT_ONCE);
}

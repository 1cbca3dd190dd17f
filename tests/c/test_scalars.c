// Loading, binding and running plain scalar functions.
#include <stdio.h>
#include <string.h>

#include "support/subject.h"

TEST(a_plain_method_takes_every_primitive_type) {
  expect_results(GIVEN("Scalars#every", "BOOLEAN, TINYINT, SMALLINT, FLOAT, BLOB"),
                 "1,0|-128,1|-32768,2|1.5,NULL|A,B", "true -128 -32768 1.5 [65],NULL");
}

TEST(a_char_is_a_text_of_one_unit) {
  subject *next = GIVEN("Scalars#next", "VARCHAR");
  expect_results(next, "a,é,NULL", "b,ê,NULL");
  expect_failure(run(next, "ab"), FERRY_BAD_VALUE, "'ab' does not fit char");
}

TEST(a_parameter_may_be_a_set_or_a_sorted_map) {
  subject *source = GIVEN("Scalars#unsorted");
  expect_results(source, "1", "([(b 1) (a 2)] [2 1 2])");
  subject *sorted = GIVEN("Scalars#sorted", "MAP(VARCHAR, INTEGER), INTEGER[]");
  expect_ok(
      run_batch(sorted, &(ferry_batch){.length = 1,
                                       .columns = ferry_builder_column(source->results)->children,
                                       .column_count = 2}));
  assert_string_equal(results_of(sorted), "{a=2, b=1} [2, 1]");
}

TEST(a_throwing_row_fails_its_batch_but_not_the_next) {
  subject *divide = GIVEN("Scalars#divide", "INTEGER, INTEGER");
  ferry_batch *batch = batch_of(divide, "6,1,8|3,0,2");
  batch->first_row = 100;
  expect_failure(run_batch(divide, batch), FERRY_THROWN,
                 "divide: row 101: java.lang.ArithmeticException");
  assert_int_equal(error.row, 101);
  assert_non_null(strstr(error.trace, "at dev.ferry.testing.Scalars.divide(Scalars.java:"));
  assert_string_equal(results_of(divide), "2");
  expect_results(divide, "6,8|3,2", "2,4");
}

TEST(overloads_prefer_exact_then_wider_then_double) {
  static const char *const chosen[][2] = {
      {"INTEGER", "int"},  {"SMALLINT", "int"},        {"BIGINT", "long"},   {"UINTEGER", "long"},
      {"FLOAT", "double"}, {"DECIMAL(9,2)", "double"}, {"HUGEINT", "double"}};
  for (size_t i = 0; i < COUNT(chosen); i++)
    expect_results(GIVEN("Scalars$Overloaded", chosen[i][0]), "1", chosen[i][1]);
}

TEST(an_integer_narrows_with_a_check_on_each_row) {
  subject *twice = GIVEN("Scalars#twice", "BIGINT");
  expect_results(twice, "-5,1000000000", "-10,2000000000");
  expect_failure(run(twice, "1,2147483648"), FERRY_BAD_VALUE, "row 1: 2147483648 does not fit int");
  expect_failure(run(GIVEN("Scalars#twice", "INTEGER", "TINYINT"), "63,64"), FERRY_BAD_VALUE,
                 "row 1: 128 does not fit TINYINT");
}

TEST(a_decimal_becomes_the_nearest_double) {
  expect_results(GIVEN("java.lang.Math#abs", "DECIMAL(18,17)"),
                 "-10000000000000000,123456789012345678", "0.1,1.23456789012346");
}

TEST(a_wrong_call_lists_the_candidates) {
  expect_failure(
      TRY_OPEN("Scalars$Overloaded", "VARCHAR"), FERRY_MISMATCH,
      "no method takes (VARCHAR); the candidates are:\n  evaluate(double)\n  evaluate(int)");
  expect_failure(TRY_OPEN("Scalars$Ambiguous", "INTEGER, INTEGER"), FERRY_MISMATCH, "equally well");
  expect_failure(TRY_OPEN("Scalars#twice", "INTEGER", "DATE"), FERRY_MISMATCH,
                 "it returns int, which cannot become DATE");
  expect_failure(TRY_OPEN("Scalars#decimal", "VARCHAR"), FERRY_MISMATCH, "declare the result");
}

TEST(what_cannot_load_says_why) {
  expect_failure(TRY_OPEN("Scalars", .jar = "missing.jar"), FERRY_NOT_FOUND,
                 "cannot open the jar missing.jar");
  expect_failure(TRY_OPEN("Scalars", .jar = "/proc/self/exe"), FERRY_IO, "is not a jar");
  expect_failure(TRY_OPEN("com.example.TipPrecent"), FERRY_NOT_FOUND,
                 "did you mean dev.ferry.examples.TipPercent?");
  expect_failure(TRY_OPEN("Scalars#devide"), FERRY_NOT_FOUND, "did you mean divide?");
  expect_failure(TRY_OPEN("ferry_summ"), FERRY_NOT_FOUND, "did you mean ferry_sum");
  expect_failure(TRY_OPEN("Scalars$NoDefaultConstructor"), FERRY_MISMATCH,
                 "needs a public constructor");
  expect_failure(TRY_OPEN("Scalars$Unsupported"), FERRY_MISMATCH, "Thread has no SQL type");
  expect_failure(TRY_OPEN("Scalars$Late"), FERRY_MISMATCH, "is not a public class");
  expect_failure(TRY_OPEN("Scalars#twice", .kind = FERRY_KIND_AGGREGATE), FERRY_MISMATCH,
                 "is a scalar function, not an aggregate");
  expect_failure(TRY_OPEN("Scalars#twice", .properties = "timeuot=1s"), FERRY_INVALID,
                 "did you mean 'timeout'?");
  expect_failure(TRY_OPEN("Scalars#twice", .properties = "timeout=5"), FERRY_INVALID,
                 "takes a time such as");
}

TEST(a_method_may_be_inherited_and_a_nested_class_written_with_a_dot) {
  expect_results(GIVEN("dev.ferry.testing.Scalars.Inheriting", "INTEGER"), "1", "Long");
}

TEST(a_function_sees_neither_the_runtime_nor_its_libraries) {
  expect_results(GIVEN("Scalars#loaderSees", "VARCHAR"),
                 "dev.ferry.api.Call,dev.ferry.runtime.memory.Memory,org.objectweb.asm.Type",
                 "Call,hidden,hidden");
}

TEST(inspecting_gives_the_annotations_and_signature) {
  const ferry_function_info *info = ferry_function_inspect(
      GIVEN("dev.ferry.examples.OrderTotal", "STRUCT(price DECIMAL(5,1), quantity INTEGER)[]")
          ->function);
  assert_string_equal(info->name, "order_total");
  assert_string_equal(info->description, "The total of an order's lines.");
  assert_int_equal(info->volatility, FERRY_DETERMINISTIC);
  assert_string_equal(ferry_type_text(info->signatures->parameters[0]),
                      "STRUCT(\"quantity\" INTEGER, \"price\" DECIMAL(10,2))[]");
  assert_string_equal(ferry_type_text(info->signatures->result), "DECIMAL(18,2)");
}

static void expect_growth(const char *name, const char *batch, const char *expected, int64_t rows) {
  for (int64_t stride = 1; stride <= 4; stride++) {
    subject *it = GIVEN(name, "VARCHAR, INTEGER", .initial_bytes = 1, .stride = stride);
    (void)number_from("Scalars#calls");
    expect_results(it, batch, expected);
    assert_true(counters_of(it).growths > 0);
    assert_int_equal(number_from("Scalars#calls"), rows);
  }
}

TEST(output_grows_from_one_byte_and_no_row_runs_twice) {
  static const char *const names[] = {"Scalars#repeat", "Scalars#repeatInPlace"};
  for (size_t i = 0; i < COUNT(names); i++) {
    expect_growth(names[i], "ab,c,d|2,0,0", "abab,,", 3);
    expect_growth(names[i], "a,b,é|1,0,3", "a,,ééé", 3);
    expect_growth(names[i], "a,b,0123456789,c|1,NULL,4,2",
                  "a,NULL,0123456789012345678901234567890123456789,cc", 3);
  }
  expect_growth("Scalars#nested", "a,bb,c|1,2,0",
                "[[(a [a NULL])]],[[(bb [bb NULL])] [(bb [bb NULL])]],[]", 3);
}

// A writer builds its result in place, in 1,024 scratch bytes or on the heap, as there is room.
TEST(a_written_result_is_whole_at_every_size_around_the_scratch_bytes) {
  static const int rooms[] = {1, 1023, 1024, 1025, 2047, 2048};
  char letters[1028];
  memset(letters, 'a', sizeof letters);
  for (int size = 1021; size <= 1027; size++) {
    char batch[64];
    char expected[4096];
    (void)snprintf(batch, sizeof batch, "a,é,a,b|%d,1,%d,1", size, size);
    (void)snprintf(expected, sizeof expected, "%.*s,é,%.*s,b", size, letters, size, letters);
    for (size_t i = 0; i < COUNT(rooms); i++) {
      expect_results(GIVEN("Scalars#repeatInPlace", "VARCHAR, INTEGER", .initial_bytes = rooms[i]),
                     batch, expected);
    }
  }
}

TEST(a_value_that_fails_halfway_leaves_nothing_behind) {
  expect_results(GIVEN("Scalars#failsHalfway", "VARCHAR", .properties = "on_error=null"), "a,bad,c",
                 "[a ok],NULL,[c ok]");
}

TEST(a_stride_is_one_entry) {
  subject *twice = GIVEN("Scalars#twice", "INTEGER", .stride = 2);
  expect_results(twice, "1,2,NULL,4,5", "2,4,NULL,8,10");
  assert_int_equal(counters_of(twice).entries, 3);
  assert_int_equal(counters_of(twice).rows, 5);
  assert_true(counters_of(twice).java_nanos > 0);
}

TEST(each_instance_has_its_own_object_and_closes_it) {
  subject *counter = GIVEN("Scalars$Counter");
  assert_int_equal(ferry_function_inspect(counter->function)->volatility, FERRY_STATEFUL);
  expect_results(counter, "2", "1,2");
  expect_results(counter, "1", "3");
  expect_ok(subject_reopen(counter));
  expect_results(counter, "1", "1");
  assert_int_equal(number_from("Scalars#closes"), 1);
}

TEST(a_set_up_sees_constants_and_properties_and_sets_the_result) {
  subject *scaled = GIVEN("Scalars$Scaled", "VARCHAR, INTEGER=3", .properties = "Scaled.Suffix=5");
  assert_string_equal(ferry_type_text(ferry_call_signature(scaled->call)->result), "DECIMAL(9,3)");
  expect_results(scaled, "1.2|3", "1250");
  expect_failure(run(scaled, "late|3"), FERRY_THROWN, "only during set-up");
  expect_failure(TRY_OPEN("Scalars$Scaled", "VARCHAR, INTEGER"), FERRY_MISMATCH,
                 "argument 2 must be a constant");
  expect_failure(TRY_OPEN("dev.ferry.examples.Matches", "VARCHAR, VARCHAR=(a"), FERRY_MISMATCH,
                 "Unclosed group");
  expect_results(GIVEN("dev.ferry.examples.Matches", "VARCHAR, VARCHAR=^a"), "ab,ba,NULL|^a,^a,^a",
                 "true,false,NULL");
}

TEST(a_view_dies_with_its_batch_and_works_on_one_thread) {
  subject *keeper = GIVEN("Scalars$Keeper", "VARCHAR, VARCHAR");
  expect_results(keeper, "a|here", "a");
  expect_failure(run(keeper, "b|here"), FERRY_THROWN, "after its batch");
  expect_failure(run(GIVEN("Scalars$Keeper", "VARCHAR, VARCHAR"), "a|elsewhere"), FERRY_THROWN,
                 "on another thread");
}

TEST(views_and_writers_handle_any_text) {
  expect_results(GIVEN("Scalars#same", "VARCHAR", .initial_bytes = 1), "a,NULL,a longer text é",
                 "a,NULL,a longer text é");
  expect_results(GIVEN("Scalars#compose", "VARCHAR, INTEGER"), "é,,a|128512,233,20013",
                 "é😀---------ab,é---------ab,a中---------ab");
  expect_failure(run(GIVEN("Scalars#halfOfCharacter", "VARCHAR"), "a,é"), FERRY_BAD_VALUE,
                 "row 1: a VARCHAR value is not valid UTF-8");
  expect_failure(run(GIVEN("Scalars#upper", "VARCHAR"), "a,\xC3("), FERRY_BAD_VALUE,
                 "row 1: a VARCHAR value is not valid UTF-8");
  static const char *const masks[] = {"dev.ferry.examples.MaskEmail",
                                      "dev.ferry.examples.MaskEmailInPlace"};
  for (size_t i = 0; i < COUNT(masks); i++) {
    expect_results(GIVEN(masks[i], "VARCHAR"), "ada@example.com,éé😀@x,plain,@x,,NULL",
                   "a**@example.com,é**@x,plain,@x,,NULL");
  }
}

TEST(a_view_finds_a_byte_from_any_start) {
  subject *search = GIVEN("Scalars#search", "VARCHAR, INTEGER");
  for (int length = 1; length <= 19; length++) {
    for (int at = 0; at < length; at++) {
      for (int from = 0; from <= length; from++) {
        char batch[64];
        char expected[64];
        (void)snprintf(batch, sizeof batch, "%.*s|%d", length, "AAAAAAAAAAAAAAAAAAAA", from);
        batch[at] = '@';
        (void)snprintf(expected, sizeof expected, "%d %d %s", at >= from ? at : -1, length,
                       length == 1 ? "true" : "false");
        expect_results(search, batch, expected);
      }
    }
  }
}

TEST(a_cancelled_flag_stops_the_next_stride_and_spoils_nothing) {
  ferry_cancel *cancel = NULL;
  expect_ok(ferry_cancel_create(&cancel, &error));
  subject *twice = GIVEN("Scalars#twice", "INTEGER", .cancel = cancel);
  ferry_cancel_set(cancel, true);
  expect_failure(run(twice, "1"), FERRY_CANCELLED, "twice: cancelled");
  ferry_cancel_set(cancel, false);
  expect_results(twice, "1", "2");
  ferry_cancel_release(cancel);
}

TEST(limits_on_arguments_and_values_are_refused) {
  static char types[(FERRY_MAX_ARGUMENTS + 1) * 4 + 1];
  for (size_t at = 0; at + 1 < sizeof types; at++) types[at] = "INT,"[at % 4];
  expect_failure(TRY_OPEN("Widths#weigh", types), FERRY_LIMIT,
                 "4097 arguments are more than the limit of 4096");

  subject *upper = GIVEN("Scalars#upper", "VARCHAR");
  const int64_t offsets[] = {0, FERRY_MAX_VALUE_BYTES + 1};
  ferry_column huge = {.layout = FERRY_LAYOUT_OFFSETS,
                       .width = 8,
                       .length = 1,
                       .values = offsets,
                       .data = "never read"};
  expect_failure(run_batch(upper, &(ferry_batch){.length = 1, .columns = &huge, .column_count = 1}),
                 FERRY_LIMIT, "the limit is 1073741824");
}

// C symbols as functions, and Java functions as C pointers.
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "support/suite.h"

static const char *const jars[] = {FERRY_TEST_JARS "/testing.jar"};

static void release_type(void *type) { ferry_type_release(type); }
static void release_function(void *function) { ferry_function_release(function); }
static void release_call(void *call) { ferry_call_release(call); }
static void close_scalar(void *scalar) { expect_ok(ferry_scalar_close(scalar, &error)); }
static void close_pointer(void *pointer) { expect_ok(ferry_pointer_close(pointer, &error)); }

// A STRUCT of the parameters and then the result.
static ferry_signature given_signature(const char *text) {
  ferry_type *type = NULL;
  expect_ok(ferry_type_parse(text, NULL, &type, &error));
  const ferry_type_parts *parts = ferry_type_inspect(defer(release_type, type));
  return (ferry_signature){parts->children, parts->child_count - 1, false,
                           parts->children[parts->child_count - 1]};
}

static ferry_status bind(ferry_function *function, const ferry_signature *signature,
                         ferry_call **out) {
  return ferry_call_bind(
      function,
      &FERRY_OPTIONS(ferry_bind_options, .arguments = signature->parameters,
                     .argument_count = signature->parameter_count, .result = signature->result),
      out, &error);
}

static ferry_status load_native(const char *library, const char *symbol,
                                const ferry_signature *signature, ferry_function **out) {
  return ferry_function_load_native(&FERRY_OPTIONS(ferry_native_options, .library = library,
                                                   .symbol = symbol, .signature = signature),
                                    out, &error);
}

static ferry_scalar *given_native(const char *library, const char *symbol, const char *types) {
  ferry_signature signature = given_signature(types);
  ferry_function *function = NULL;
  ferry_call *call = NULL;
  ferry_scalar *scalar = NULL;
  expect_ok(load_native(library, symbol, &signature, &function));
  expect_ok(bind(defer(release_function, function), &signature, &call));
  expect_ok(ferry_scalar_open(defer(release_call, call), NULL, &scalar, &error));
  return defer(close_scalar, scalar);
}

static ferry_call *given_java(const char *class_name, const char *types) {
  ferry_signature signature = given_signature(types);
  ferry_function *function = NULL;
  ferry_call *call = NULL;
  expect_ok(ferry_function_load(&FERRY_OPTIONS(ferry_function_options, .class_name = class_name,
                                               .jars = jars, .jar_count = 1),
                                &function, &error));
  expect_ok(bind(defer(release_function, function), &signature, &call));
  return defer(release_call, call);
}

static ferry_pointer *given_pointer(const char *method, const char *types, bool by_reference) {
  char class_name[128];
  stpcpy(stpcpy(class_name, "dev.ferry.testing.Sql$Methods#"), method);
  ferry_pointer *pointer = NULL;
  expect_ok(ferry_pointer_open(given_java(class_name, types),
                               &FERRY_OPTIONS(ferry_pointer_options, .by_reference = by_reference),
                               &pointer, &error));
  return defer(close_pointer, pointer);
}

TEST(a_symbol_runs_over_any_layout_and_skips_nulls) {
  ferry_scalar *hypot = given_native("libm.so.6", "hypot", "STRUCT(a DOUBLE, b DOUBLE, r DOUBLE)");
  ferry_column four = {
      .layout = FERRY_LAYOUT_FIXED, .width = 8, .length = 1, .values = (double[]){4}};
  ferry_column columns[] = {
      {.layout = FERRY_LAYOUT_FIXED,
       .width = 8,
       .length = 3,
       .offset = 1,
       .nulls = FERRY_NULLS_BYTES,
       .validity = (uint8_t[]){1, 0, 1, 0},
       .values = (double[]){9, 3, 9, 0}},
      {.layout = FERRY_LAYOUT_CONSTANT, .length = 3, .children = &four, .child_count = 1}};
  double results[3];
  uint8_t valid = 0;
  ferry_output output = {.layout = FERRY_LAYOUT_FIXED,
                         .width = 8,
                         .capacity = 3,
                         .validity = &valid,
                         .values = results};
  expect_ok(ferry_scalar_run(hypot, &(ferry_batch){3, columns, 2, 0}, &output, &error));
  assert_int_equal(valid & 7, 5);
  assert_true(results[0] == 5 && results[2] == 4);
}

TEST(integers_change_width_on_the_way_in_and_out) {
  ferry_scalar *absolute = given_native(NULL, "labs", "STRUCT(a BIGINT, r BIGINT)");
  ferry_column column = {
      .layout = FERRY_LAYOUT_FIXED, .width = 2, .length = 2, .values = (int16_t[]){-7, -300}};
  int8_t results[2];
  ferry_output output = {
      .layout = FERRY_LAYOUT_FIXED, .width = 1, .capacity = 2, .values = results};
  expect_failure(ferry_scalar_run(absolute, &(ferry_batch){2, &column, 1, 10}, &output, &error),
                 FERRY_BAD_VALUE, "does not fit");
  assert_int_equal(error.row, 11);
  assert_int_equal(results[0], 7);
}

TEST(a_string_with_a_zero_byte_is_not_cut_short) {
  ferry_scalar *length = given_native(NULL, "strlen", "STRUCT(a VARCHAR, r BIGINT)");
  ferry_column column = {.layout = FERRY_LAYOUT_OFFSETS,
                         .width = 4,
                         .length = 3,
                         .values = (int32_t[]){0, 2, 2, 5},
                         .data = "abc\0d"};
  int64_t results[3];
  ferry_output output = {
      .layout = FERRY_LAYOUT_FIXED, .width = 8, .capacity = 3, .values = results};
  expect_ok(ferry_scalar_run(length, &(ferry_batch){2, &column, 1, 0}, &output, &error));
  assert_true(results[0] == 2 && results[1] == 0);
  output.length = 0;
  expect_failure(ferry_scalar_run(length, &(ferry_batch){3, &column, 1, 0}, &output, &error),
                 FERRY_BAD_VALUE, "zero byte");
  assert_int_equal(error.row, 2);
}

TEST(what_cannot_be_called_is_refused) {
  ferry_signature plain = given_signature("STRUCT(a DOUBLE, r DOUBLE)");
  ferry_signature nested = given_signature("STRUCT(a INT[], r DOUBLE)");
  ferry_function *function = NULL;
  expect_failure(load_native("libnone.so", "f", &plain, &function), FERRY_NOT_FOUND, "libnone.so");
  expect_failure(load_native("libm.so.6", "none", &plain, &function), FERRY_NOT_FOUND, "'none'");
  expect_failure(load_native("libm.so.6", "sin", &nested, &function), FERRY_UNSUPPORTED,
                 "INTEGER[]");
  ferry_pointer *pointer = NULL;
  expect_failure(
      ferry_pointer_open(given_java("dev.ferry.testing.Sql$Total", "STRUCT(a BIGINT, r BIGINT)"),
                         NULL, &pointer, &error),
      FERRY_MISMATCH, "scalar");
}

#define AS(type, pointer) ((__typeof__(type))ferry_pointer_address(pointer))

TEST(a_pointer_passes_each_c_type) {
  ferry_pointer *half = given_pointer("half", "STRUCT(a DOUBLE, r DOUBLE)", false);
  ferry_pointer *third = given_pointer("third", "STRUCT(a FLOAT, r FLOAT)", false);
  ferry_pointer *negate = given_pointer("negate", "STRUCT(a TINYINT, r TINYINT)", false);
  ferry_pointer *text = given_pointer("repeat", "STRUCT(a TEXT, n INT, r TEXT)", false);
  assert_true(AS(double (*)(double), half)(-5) == -2.5);
  assert_true(AS(float (*)(float), third)(4.5F) == 1.5F);
  assert_int_equal(AS(int8_t (*)(int8_t), negate)(5), -5);
  const char *(*repeat)(const char *, int) = AS(repeat, text);
  assert_string_equal(repeat("é", 2), "éé");
  assert_int_equal(strlen(repeat("abc", 100000)), 300000);
  assert_string_equal(repeat("x", 0), "");
  assert_null(repeat(NULL, 2));
}

TEST(a_pointer_keeps_its_first_failure_and_goes_on_working) {
  ferry_pointer *pointer = given_pointer("divide", "STRUCT(a INT, b INT, r INT)", true);
  int (*divide)(const int *, const int *) = AS(divide, pointer);
  assert_int_equal(divide(&(int){6}, &(int){-3}), -2);
  assert_int_equal(divide(&(int){6}, &(int){0}), 0);
  assert_int_equal(divide(&(int){6}, NULL), 0);
  expect_failure(ferry_pointer_check(pointer, &error), FERRY_THROWN, "ArithmeticException");
  assert_int_equal(error.row, 1);
  assert_int_equal(divide(&(int){8}, &(int){2}), 4);
  expect_ok(ferry_pointer_check(pointer, &error));
  assert_int_equal(divide(&(int){6}, NULL), 0);
  expect_failure(ferry_pointer_check(pointer, &error), FERRY_BAD_VALUE, "NULL");
}

static void *halve_many(void *pointer) {
  for (int i = 0; i < 5000; i++) {
    if (AS(double (*)(double), pointer)(2.0 * i) != i) return pointer;
  }
  return NULL;
}

TEST(threads_may_share_a_pointer) {
  ferry_pointer *half = given_pointer("half", "STRUCT(a DOUBLE, r DOUBLE)", false);
  pthread_t threads[3];
  for (size_t i = 0; i < COUNT(threads); i++) pthread_create(&threads[i], NULL, halve_many, half);
  for (size_t i = 0; i < COUNT(threads); i++) {
    void *wrong = NULL;
    pthread_join(threads[i], &wrong);
    assert_null(wrong);
  }
}

// A pointer to a C symbol takes both paths.
static ferry_status there_and_back(void *signature) {
  ferry_function *function = NULL;
  ferry_call *call = NULL;
  ferry_pointer *pointer = NULL;
  ferry_status status = load_native(NULL, "strchr", signature, &function);
  if (status == FERRY_OK) status = bind(function, signature, &call);
  if (status == FERRY_OK) status = ferry_pointer_open(call, NULL, &pointer, &error);
  if (status == FERRY_OK) {
    const char *found = AS(const char *(*)(const char *, int), pointer)("a ferry", 'f');
    if (found != NULL) assert_string_equal(found, "ferry");
    status = ferry_pointer_close(pointer, &error);
    assert_true((found != NULL) == (status == FERRY_OK));
  }
  ferry_call_release(call);
  ferry_function_release(function);
  return status;
}

TEST(every_allocation_may_fail) {
  ferry_signature signature = given_signature("STRUCT(a TEXT, b INT, r TEXT)");
  sweep_allocations(there_and_back, &signature);
}

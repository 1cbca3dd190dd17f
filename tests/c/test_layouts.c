// Columns that are encoded or transposed, and buffers that the engine owns.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/subject.h"

static ferry_status run_columns(subject *it, int64_t rows, const ferry_column *columns,
                                size_t count) {
  (void)number_from("Scalars#calls");
  return run_batch(it, &(ferry_batch){.length = rows, .columns = columns, .column_count = count});
}

static ferry_column encoded(ferry_layout layout, int64_t rows, const int32_t *values,
                            const ferry_column *child) {
  return (ferry_column){.layout = layout,
                        .width = values == NULL ? 0 : 4,
                        .length = rows,
                        .values = values,
                        .child_count = 1,
                        .children = child};
}

TEST(a_deterministic_function_runs_once_for_each_entry_in_use) {
  for (int deterministic = 0; deterministic < 2; deterministic++) {
    subject *it = GIVEN("Scalars#repeat", "VARCHAR, INTEGER",
                        .properties = deterministic ? "volatility=deterministic" : "");
    const ferry_column *flat = batch_of(it, "a,NULL,b|2")->columns;
    ferry_column columns[] = {
        encoded(FERRY_LAYOUT_DICTIONARY, 5, (int32_t[]){2, 0, 2, 2, 0}, &flat[0]),
        encoded(FERRY_LAYOUT_CONSTANT, 5, NULL, &flat[1])};
    expect_ok(run_columns(it, 5, columns, 2));
    assert_string_equal(results_of(it), "bb,aa,bb,bb,aa");
    assert_int_equal(number_from("Scalars#calls"), deterministic ? 2 : 5);
    assert_int_equal(counters_of(it).rows, 5);

    columns[0] = encoded(FERRY_LAYOUT_CONSTANT, 5, NULL, &flat[0]);
    expect_ok(run_columns(it, 5, columns, 2));
    assert_string_equal(results_of(it), "aa,aa,aa,aa,aa");
    assert_int_equal(number_from("Scalars#calls"), deterministic ? 1 : 5);
  }
}

TEST(an_entry_that_fails_is_reported_for_its_rows) {
  for (int skips = 0; skips < 2; skips++) {
    subject *it = GIVEN("Scalars#upper", "VARCHAR",
                        .properties = skips ? "volatility=deterministic on_error=null"
                                            : "volatility=deterministic");
    ferry_column runs =
        encoded(FERRY_LAYOUT_RUN_END, 6, (int32_t[]){2, 5, 6}, batch_of(it, "a,NULL,b")->columns);
    runs.data_size = 3;
    expect_failure(run_columns(it, 6, &runs, 1), skips ? FERRY_OK : FERRY_THROWN, "row 2:");
    assert_string_equal(results_of(it), skips ? "A,A,NULL,NULL,NULL,B" : "A,A");
    assert_int_equal(counters_of(it).error_nulls, skips ? 3 : 0);
  }
}

// A column of strings as Doris keeps it: a byte for each NULL, offsets, and growing characters.
typedef struct doris_strings {
  uint8_t null_map[4];
  uint32_t offsets[5];
  char *characters;
  int resizes;
} doris_strings;

static bool resize_characters(ferry_output *output, int64_t rows, int64_t bytes) {
  doris_strings *column = output->context;
  char *larger = rows <= output->capacity ? realloc(column->characters, bytes) : NULL;
  if (larger == NULL) return false;
  output->data = column->characters = larger;
  output->data_capacity = bytes;
  column->resizes++;
  return true;
}

TEST(results_go_straight_into_an_engines_own_buffers) {
  subject *it = GIVEN("dev.ferry.examples.MaskEmailInPlace", "VARCHAR");
  doris_strings in = {{0, 7, 0, 0}, {0, 5, 5, 6, 17}, "ada@xbgrace@y.org", 0};
  doris_strings out = {{9, 9, 9, 9}, {9}, NULL, 0};
  ferry_column column = {.layout = FERRY_LAYOUT_OFFSETS,
                         .nulls = FERRY_NULLS_BYTES,
                         .width = 4,
                         .length = 4,
                         .validity = in.null_map,
                         .values = in.offsets,
                         .data = in.characters};
  ferry_output output = {.layout = FERRY_LAYOUT_OFFSETS,
                         .nulls = FERRY_NULLS_BYTES,
                         .width = 4,
                         .capacity = 4,
                         .validity = out.null_map,
                         .values = out.offsets,
                         .grow = resize_characters,
                         .context = &out};
  ferry_batch batch = {.length = 4, .columns = &column, .column_count = 1};
  expect_ok(ferry_scalar_run(it->scalar, &batch, &output, &error));
  assert_memory_equal(out.null_map, ((uint8_t[]){0, 1, 0, 0}), 4);
  assert_memory_equal(out.offsets, in.offsets, sizeof in.offsets);
  assert_memory_equal(out.characters, "a**@xbg****@y.org", output.data_size);
  assert_true(out.resizes >= 2);

  expect_failure(ferry_scalar_run(it->scalar, &batch, &output, &error), FERRY_NO_MEMORY,
                 "out of memory for an output");
  output.length = output.data_size = 0;
  output.data_capacity = 5;
  output.grow = NULL;
  expect_failure(ferry_scalar_run(it->scalar, &batch, &output, &error), FERRY_LIMIT, "cannot grow");
  assert_int_equal(output.length, 2);
  free(out.characters);
}

TEST(an_output_without_validity_refuses_null_under_any_policy) {
  subject *it = GIVEN("Scalars#divide", "INTEGER, INTEGER", .properties = "on_error=null");
  int32_t values[2];
  ferry_output output = {.layout = FERRY_LAYOUT_FIXED, .width = 4, .capacity = 2, .values = values};
  expect_failure(ferry_scalar_run(it->scalar, batch_of(it, "6,1|3,0"), &output, &error),
                 FERRY_BAD_VALUE, "row 1: a result is NULL");
  assert_int_equal(output.length, 1);
  assert_int_equal(values[0], 2);
}

TEST(output_past_two_gibibytes_needs_large_offsets) {
  subject *it = GIVEN("Scalars#zeros", "INTEGER");
  // Only the last bytes are written, so the buffer need not be there before them.
  char tail[16];
  int64_t before = INT32_MAX - 8;
  for (int32_t width = 4; width <= 8; width += 4) {
    int64_t offsets[4] = {0};
    ferry_output output = {
        .layout = FERRY_LAYOUT_OFFSETS,
        .width = width,
        .length = 1,
        .capacity = 3,
        .values = offsets,
        .data = (void *)((uintptr_t)tail - before),  // NOLINT(performance-no-int-to-ptr)
        .data_size = before,
        .data_capacity = before + 16};
    expect_failure(ferry_scalar_run(it->scalar, batch_of(it, "8,8"), &output, &error),
                   width == 4 ? FERRY_LIMIT : FERRY_OK, "row 1: the output passes 2 GiB");
    if (width == 8) assert_int_equal(offsets[3], before + 16);
  }
}

static uint64_t next_random(uint64_t *seed) {
  *seed = *seed * 6364136223846793005 + 1442695040888963407;
  return *seed >> 33;
}

typedef struct wide_input {
  char *types;
  char *cells;
} wide_input;

// Runs of one type give the vector kernels something to do.
static wide_input random_input(uint64_t *seed, int columns, int rows, const char *only_type) {
  static const char *const types[] = {"BOOLEAN", "TINYINT", "SMALLINT", "INTEGER", "BIGINT",
                                      "FLOAT",   "DOUBLE",  "VARCHAR",  "DATE"};
  wide_input input;
  size_t sizes[2];
  FILE *type_text = open_memstream(&input.types, &sizes[0]);
  FILE *cell_text = open_memstream(&input.cells, &sizes[1]);
  const char *type = only_type;
  for (int column = 0; column < columns; column++) {
    if (only_type == NULL && (column == 0 || next_random(seed) % 5 == 0))
      type = types[next_random(seed) % COUNT(types)];
    (void)fprintf(type_text, "%s%s", column == 0 ? "" : ",", type);
    for (int row = 0; row < rows; row++) {
      (void)fputs(row > 0 ? "," : column > 0 ? "|" : "", cell_text);
      if (only_type == NULL && next_random(seed) % 200 == 0) {
        (void)fputs("NULL", cell_text);
      } else {
        (void)fprintf(cell_text, "%d",
                      only_type != NULL ? row + column : (int)(next_random(seed) % 200) - 100);
      }
    }
  }
  (void)fclose(type_text);
  (void)fclose(cell_text);
  defer(free, input.types);
  defer(free, input.cells);
  return input;
}

TEST(rows_and_columns_give_the_same_results_in_every_family) {
  static const char *const names[] = {"Widths#list", "Widths$Hash", "Widths#rows"};
  uint64_t seed = 8;
  for (int round = 0; round < 24; round++) {
    int rows = 1 + (int)(next_random(&seed) % 150);
    wide_input input = random_input(&seed, 1 + (int)(next_random(&seed) % 45), rows, NULL);
    int64_t stride = (int64_t)(next_random(&seed) % 70);
    subject *by_columns =
        GIVEN(names[round % 3], input.types, .properties = "layout=columns", .initial_bytes = 1);
    subject *by_rows = GIVEN(names[round % 3], input.types, .properties = "layout=rows",
                             .stride = stride, .initial_bytes = 1);
    expect_ok(run(by_columns, input.cells));
    expect_results(by_rows, input.cells, results_of(by_columns));
    assert_int_equal(counters_of(by_columns).transposed_rows, 0);
    assert_int_equal(counters_of(by_rows).transposed_rows, rows);
  }
}

TEST(the_widest_functions_work_in_both_layouts) {
  static const struct {
    const char *name;
    int columns;
    const char *type;
  } cases[] = {{"Widths#weigh127", 127, "DOUBLE"},
               {"Widths#weigh", 1000, "DOUBLE"},
               {"Widths#weigh", 1000, "FLOAT"},
               {"Widths#weigh", FERRY_MAX_ARGUMENTS, "DOUBLE"}};
  enum { ROWS = 70 };
  for (size_t i = 0; i < 2 * COUNT(cases); i++) {
    int columns = cases[i / 2].columns;
    wide_input input = random_input(&(uint64_t){1}, columns, ROWS, cases[i / 2].type);
    subject *it = GIVEN(cases[i / 2].name, input.types,
                        .properties = i % 2 ? "layout=rows" : "layout=columns");
    expect_ok(run(it, input.cells));
    for (int row = 0; row < ROWS; row++) {
      double expected = 0;
      for (int column = 0; column < columns; column++) expected += (column + 1.0) * (row + column);
      assert_true(((const double *)ferry_builder_column(it->results)->values)[row] == expected);
    }
  }
}

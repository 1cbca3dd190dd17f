#include "support/subject.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MOST_PROPERTIES = 8, TABLE_ROWS_AT_ONCE = 3 };

typedef struct scrap {
  struct scrap *next;
  max_align_t bytes[];
} scrap;

static void *scrap_of(subject *it, size_t bytes) {
  scrap *made = calloc(1, sizeof *made + bytes);
  made->next = it->scraps;
  it->scraps = made;
  return made->bytes;
}

static void free_scraps(subject *it) {
  for (scrap *next = NULL; it->scraps != NULL; it->scraps = next) {
    next = it->scraps->next;
    free(it->scraps);
  }
}

static int32_t width_of(ferry_type_id id) {
  static const int32_t widths[FERRY_TYPE_ANY] = {
      [FERRY_TYPE_BOOLEAN] = 1, [FERRY_TYPE_TINYINT] = 1, [FERRY_TYPE_SMALLINT] = 2,
      [FERRY_TYPE_INTEGER] = 4, [FERRY_TYPE_FLOAT] = 4,   [FERRY_TYPE_DATE] = 4};
  return widths[id] != 0 ? widths[id] : 8;
}

static void parse_number(ferry_type_id id, const char *text, char *cell) {
  double real = strtod(text, NULL);
  float narrow = (float)real;
  int64_t whole = strtoll(text, NULL, 10);
  memcpy(cell,
         id == FERRY_TYPE_DOUBLE  ? (void *)&real
         : id == FERRY_TYPE_FLOAT ? (void *)&narrow
                                  : (void *)&whole,
         width_of(id));
}

static ferry_column parse_column(subject *it, const ferry_type *type, const char *text,
                                 size_t length) {
  ferry_type_id id = ferry_type_inspect(type)->id;
  if (id == FERRY_TYPE_NULL) return (ferry_column){.layout = FERRY_LAYOUT_ALL_NULL, .length = 1};
  bool is_text = id == FERRY_TYPE_VARCHAR || id == FERRY_TYPE_BLOB;
  uint8_t *validity = scrap_of(it, length / 8 + 1);
  char *values = scrap_of(it, 8 * (length + 2));
  char *data = scrap_of(it, length);
  ferry_column column = {.layout = is_text ? FERRY_LAYOUT_OFFSETS : FERRY_LAYOUT_FIXED,
                         .width = is_text ? 4 : width_of(id),
                         .validity = validity,
                         .values = values,
                         .data = data};
  for (const char *cell = text; length > 0 && cell <= text + length; column.length++) {
    size_t size = strcspn(cell, ",|");
    bool is_null = size == 4 && strncmp(cell, "NULL", 4) == 0;
    validity[column.length / 8] |= !is_null << column.length % 8;
    if (is_text) {
      memcpy(data + column.data_size, cell, is_null ? 0 : size);
      column.data_size += is_null ? 0 : (int64_t)size;
      ((int32_t *)values)[column.length + 1] = (int32_t)column.data_size;
    } else {
      parse_number(id, cell, values + column.length * column.width);
    }
    cell += size + 1;
  }
  return column;
}

ferry_batch *batch_of(subject *it, const char *text) {
  const ferry_signature *signature = ferry_call_signature(it->call);
  ferry_batch *batch = scrap_of(it, sizeof *batch);
  ferry_column *columns = scrap_of(it, signature->parameter_count * sizeof *columns);
  // Without arguments, the text is the number of rows.
  *batch = (ferry_batch){.columns = columns,
                         .column_count = signature->parameter_count,
                         .length = strtoll(text, NULL, 10)};
  for (size_t i = 0; i < signature->parameter_count; i++) {
    size_t length = strcspn(text, "|");
    columns[i] = parse_column(it, signature->parameters[i], text, length);
    batch->length = columns[0].length;
    text += length + (text[length] == '|');
  }
  return batch;
}

static ferry_status load(subject *it, given options) {
  char name[256];
  bool whole = strchr(options.name, '.') != NULL || strncmp(options.name, "ferry_", 6) == 0;
  (void)snprintf(name, sizeof name, "%s%s", whole ? "" : "dev.ferry.testing.", options.name);
  ferry_property properties[MOST_PROPERTIES];
  size_t count = 0;
  char *words = NULL;
  if (options.properties != NULL)
    words = memcpy(scrap_of(it, strlen(options.properties) + 1), options.properties,
                   strlen(options.properties));
  while (words != NULL && *words != '\0') {
    char *value = strsep(&words, " ");
    const char *key = strsep(&value, "=");
    properties[count++] = (ferry_property){key, value};
  }
  const char *jars[] = {FERRY_TEST_JARS "/testing.jar", FERRY_TEST_JARS "/examples.jar"};
  return ferry_function_load(
      &FERRY_OPTIONS(ferry_function_options, .class_name = name,
                     .jars = options.jar != NULL ? &options.jar : jars,
                     .jar_count = options.jar != NULL ? 1 : COUNT(jars), .kind = options.kind,
                     .properties = properties, .property_count = count),
      &it->function, &error);
}

static ferry_status bind(subject *it, given options) {
  const char *next = options.types == NULL ? "" : options.types;
  ferry_type **types = scrap_of(it, (strlen(next) + 1) * sizeof(ferry_type *));
  const ferry_column **constants = scrap_of(it, (strlen(next) + 1) * sizeof(ferry_column *));
  ferry_type *result = NULL;
  size_t count = 0;
  ferry_status status =
      options.returns == NULL ? FERRY_OK : ferry_type_parse(options.returns, NULL, &result, &error);
  for (; status == FERRY_OK && *next != '\0'; count++) {
    status = ferry_type_parse(next, &next, &types[count], &error);
    if (status == FERRY_OK && *next == '=') {
      ferry_column *constant = scrap_of(it, sizeof *constant);
      *constant = parse_column(it, types[count], next + 1, strcspn(next + 1, ","));
      constants[count] = constant;
    }
    next += strcspn(next, ",");
    next += *next == ',';
  }
  if (status == FERRY_OK) {
    status = ferry_call_bind(
        it->function,
        &FERRY_OPTIONS(ferry_bind_options, .arguments = (const ferry_type *const *)types,
                       .argument_count = count, .constants = constants, .result = result,
                       .cancel = options.cancel),
        &it->call, &error);
  }
  while (count > 0) ferry_type_release(types[--count]);
  ferry_type_release(result);
  return status;
}

static ferry_status close_instance(subject *it, ferry_error *report) {
  ferry_status status = ferry_scalar_close(it->scalar, report) |
                        ferry_aggregation_close(it->aggregation, report) |
                        ferry_table_close(it->table, report);
  it->scalar = NULL;
  it->aggregation = NULL;
  it->table = NULL;
  return status;
}

ferry_status subject_reopen(subject *it) {
  (void)close_instance(it, NULL);
  ferry_open_options options = FERRY_OPTIONS(ferry_open_options, .cancel = it->as_given.cancel,
                                             .stride = it->as_given.stride);
  ferry_kind kind = ferry_function_inspect(it->function)->kind;
  if (kind == FERRY_KIND_SCALAR) return ferry_scalar_open(it->call, &options, &it->scalar, &error);
  if (kind == FERRY_KIND_AGGREGATE)
    return ferry_aggregation_open(it->call, &options, &it->aggregation, &error);
  return ferry_table_open(it->call, &options, it->as_given.outer, &it->table, &error);
}

ferry_status subject_open(subject *it, given options) {
  *it = (subject){.as_given = options};
  ferry_status status = load(it, options);
  if (status == FERRY_OK) status = bind(it, options);
  if (status == FERRY_OK) {
    status = ferry_builder_create(
        ferry_call_signature(it->call)->result,
        &FERRY_OPTIONS(ferry_builder_options, .initial_bytes = options.initial_bytes), &it->results,
        &error);
  }
  return status == FERRY_OK ? subject_reopen(it) : status;
}

ferry_status subject_close(subject *it) {
  ferry_status status = close_instance(it, &error);
  ferry_builder_close(it->results);
  ferry_call_release(it->call);
  ferry_function_release(it->function);
  free(it->text);
  free_scraps(it);
  *it = (subject){0};
  return status;
}

static void close_and_free(void *it) {
  (void)subject_close(it);
  free(it);
}

subject *subject_for_test(given options) {
  subject *it = defer(close_and_free, calloc(1, sizeof *it));
  expect_ok(subject_open(it, options));
  return it;
}

ferry_status subject_try(given options) {
  subject it;
  ferry_status status = subject_open(&it, options);
  if (status != FERRY_OK) (void)close_instance(&it, NULL);
  ferry_status closing = subject_close(&it);
  return status != FERRY_OK ? status : closing;
}

static void print_cell(FILE *out, const ferry_column *column, const ferry_type *type, int64_t row);

static void print_members(FILE *out, const ferry_column *column, const ferry_type_parts *parts,
                          int64_t row) {
  for (size_t i = 0; i < parts->child_count; i++) {
    (void)fputs(i == 0 ? "(" : " ", out);
    print_cell(out, &column->children[i], parts->children[i], row);
  }
  (void)fputs(")", out);
}

static void print_run(FILE *out, const ferry_column *column, const ferry_type_parts *parts,
                      int64_t row) {
  const int32_t *offsets = (const int32_t *)column->values + row;
  if (column->child_count == 0) {
    if (offsets[1] > offsets[0])
      (void)fwrite((const char *)column->data + offsets[0], 1, offsets[1] - offsets[0], out);
    return;
  }
  (void)fputs("[", out);
  for (int32_t at = offsets[0]; at < offsets[1]; at++) {
    if (at > offsets[0]) (void)fputs(" ", out);
    if (parts->id == FERRY_TYPE_MAP) {
      print_members(out, column->children, parts, at);
    } else {
      print_cell(out, column->children, parts->children[0], at);
    }
  }
  (void)fputs("]", out);
}

static bool bit_at(const void *bits, int64_t index) {
  return ((const uint8_t *)bits)[index / 8] >> index % 8 & 1;
}

// A decimal shows as its unscaled value.
static void print_cell(FILE *out, const ferry_column *column, const ferry_type *type, int64_t row) {
  const ferry_type_parts *parts = ferry_type_inspect(type);
  if (column->layout == FERRY_LAYOUT_ALL_NULL ||
      (column->validity != NULL && !bit_at(column->validity, row))) {
    (void)fputs("NULL", out);
  } else if (column->layout == FERRY_LAYOUT_OFFSETS) {
    print_run(out, column, parts, row);
  } else if (column->layout == FERRY_LAYOUT_STRUCT) {
    print_members(out, column, parts, row);
  } else if (column->layout == FERRY_LAYOUT_BITS) {
    (void)fputs(bit_at(column->values, row) ? "true" : "false", out);
  } else if (parts->id == FERRY_TYPE_DOUBLE || parts->id == FERRY_TYPE_FLOAT) {
    (void)fprintf(out, "%.15g",
                  column->width == 8 ? ((const double *)column->values)[row]
                                     : ((const float *)column->values)[row]);
  } else {
    int width = column->width < 8 ? column->width : 8;
    int64_t value = 0;
    memcpy((char *)&value + 8 - width, (const char *)column->values + row * column->width, width);
    (void)fprintf(out, "%" PRId64, value >> (64 - 8 * width));
  }
}

static void set_text(subject *it, const int64_t *input_rows) {
  size_t size = 0;
  free(it->text);
  FILE *out = open_memstream(&it->text, &size);
  const ferry_column *column = ferry_builder_column(it->results);
  for (int64_t row = 0; row < column->length; row++) {
    if (row > 0) (void)fputs(",", out);
    if (input_rows != NULL) (void)fprintf(out, "%" PRId64 ":", input_rows[row]);
    print_cell(out, column, ferry_call_signature(it->call)->result, row);
  }
  (void)fclose(out);
}

const char *results_of(subject *it) {
  if (it->table == NULL) set_text(it, NULL);
  return it->text;
}

ferry_output *fresh_output(subject *it) {
  ferry_builder_clear(it->results);
  return ferry_builder_output(it->results);
}

static ferry_status drain(subject *it, const ferry_batch *batch, ferry_output *output) {
  int64_t *input_rows = NULL;
  ferry_status status = ferry_table_feed(it->table, batch, &error);
  for (int64_t count = 1; status == FERRY_OK && count > 0;) {
    int64_t *longer = realloc(input_rows, (output->length + TABLE_ROWS_AT_ONCE) * sizeof *longer);
    if (longer == NULL) abort();
    input_rows = longer;
    status = ferry_table_next(it->table, TABLE_ROWS_AT_ONCE, output, input_rows + output->length,
                              &count, &error);
  }
  set_text(it, input_rows);
  free(input_rows);
  return status;
}

ferry_status run_batch(subject *it, const ferry_batch *batch) {
  ferry_output *output = fresh_output(it);
  if (it->scalar != NULL) return ferry_scalar_run(it->scalar, batch, output, &error);
  if (it->table != NULL) return drain(it, batch, output);
  ferry_status status = ferry_aggregation_update(it->aggregation, batch, NULL, &error);
  return status == FERRY_OK ? ferry_aggregation_finish(it->aggregation, NULL, 1, output, &error)
                            : status;
}

ferry_status run(subject *it, const char *text) {
  free_scraps(it);
  return run_batch(it, text == NULL ? NULL : batch_of(it, text));
}

ferry_counters counters_of(const subject *it) {
  ferry_counters counters = {.size = sizeof counters};
  ferry_function_read_counters(it->function, &counters);
  return counters;
}

ferry_jvm_stats collected_stats(void) {
  ferry_jvm_stats stats = {.size = sizeof stats};
  expect_ok(ferry_jvm_read_stats(&stats, true, &error));
  return stats;
}

int64_t number_from(const char *name) {
  subject it;
  expect_ok(subject_open(&it, (given){.name = name}));
  expect_ok(run(&it, "1"));
  int64_t number = strtoll(results_of(&it), NULL, 10);
  expect_ok(subject_close(&it));
  return number;
}

double seconds_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

// C symbols as scalar functions. A tile of rows becomes plain C arrays, which go to the function
// either whole or, through libffi, a row at a time.
#include "native/ffi/native.h"

#include <dlfcn.h>
#include <string.h>
#include <strings.h>

#include "base/bytes.h"
#include "base/error.h"
#include "base/text_column.h"
#include "bridge/frame.h"
#include "buffers/column.h"
#include "buffers/memory.h"
#include "buffers/output.h"
#include "native/executor/foreign.h"
#include "native/ffi/c_types.h"

enum { TILE_ROWS = 2048, MAX_PARAMETERS = 127, MILLIS_PER_DAY = 86400000 };

typedef struct native {
  void *library;
  ferry_address address;
  bool takes_columns;
  ferry_type *result;
  size_t count;
  ffi_cif cif;
  ffi_type *types[MAX_PARAMETERS + 1];
} native;

typedef struct tile {
  int64_t first;
  int64_t rows;
  const void *arguments[MAX_PARAMETERS];
  ferry_c_value *cells;  // For each argument and the result, room for `room` values.
  int64_t room;
  ferry_bytes strings;
  uint8_t nulls[TILE_ROWS];
} tile;

static ferry_status fail_at(int64_t row, ferry_status status, ferry_error *error) {
  if (error != NULL && status != FERRY_OK) error->row = row;
  return status;
}

// Leaves the string's offset in `strings`, which may yet move.
static ferry_status gather_text(tile *t, ferry_cell cell, int64_t *offset, ferry_error *error) {
  int64_t length = 0;
  const char *bytes = ferry_cell_bytes(cell, &length);
  if (length > 0 && memchr(bytes, 0, (size_t)length) != NULL) {
    return ferry_fail(error, FERRY_BAD_VALUE,
                      "a C string cannot hold the zero byte in an argument");
  }
  *offset = (int64_t)t->strings.length;
  ferry_bytes_append(&t->strings, bytes, (size_t)length);
  ferry_bytes_append(&t->strings, "", 1);
  return t->strings.failed ? ferry_no_memory(error) : FERRY_OK;
}

static ferry_status gather_number(const ffi_type *type, ferry_cell cell, void *value,
                                  ferry_error *error) {
  if (cell.column->layout == FERRY_LAYOUT_BITS) {
    *(uint8_t *)value = ferry_cell_boolean(cell);
  } else if (cell.column->layout == FERRY_LAYOUT_DATE_MILLIS) {
    int64_t millis = ferry_read_integer(cell.column->values, 8, cell.position);
    *(int32_t *)value = (int32_t)(millis / MILLIS_PER_DAY - (millis % MILLIS_PER_DAY < 0));
  } else if (!ferry_c_resize_integer(value, type->size, ferry_cell_address(cell),
                                     (size_t)cell.column->width, ferry_c_is_signed(type))) {
    return ferry_fail(error, FERRY_BAD_VALUE, "an argument does not fit its C type");
  }
  return FERRY_OK;
}

static ferry_status gather(const native *self, const ferry_column *column, size_t index, tile *t,
                           ferry_error *error) {
  const ffi_type *type = self->types[index];
  if (column->layout == FERRY_LAYOUT_FIXED && (size_t)column->width == type->size) {
    t->arguments[index] =
        (const char *)column->values + (column->offset + t->first) * column->width;
    for (int64_t i = 0; column->validity != NULL && i < t->rows; i++) {
      t->nulls[i] |= ferry_column_marks_null(column, t->first + i);
    }
    return FERRY_OK;
  }
  char *values = memset(t->cells + index * t->room, 0, t->rows * type->size);
  t->arguments[index] = values;
  for (int64_t i = 0; i < t->rows; i++) {
    ferry_cell cell;
    void *value = values + i * type->size;
    if (!ferry_column_find(column, t->first + i, &cell)) {
      t->nulls[i] = 1;
      continue;
    }
    FERRY_TRY(fail_at(t->first + i,
                      ferry_c_is_text(type) ? gather_text(t, cell, value, error)
                                            : gather_number(type, cell, value, error),
                      error));
  }
  return FERRY_OK;
}

static ferry_status gather_all(const native *self, const ferry_batch *batch, tile *t,
                               ferry_error *error) {
  memset(t->nulls, 0, (size_t)t->rows);
  ferry_bytes_clear(&t->strings);
  for (size_t k = 0; k < self->count; k++) FERRY_TRY(gather(self, &batch->columns[k], k, t, error));
  for (size_t k = 0; k < self->count; k++) {
    ferry_c_value *values = t->cells + k * t->room;
    for (int64_t i = 0; ferry_c_is_text(self->types[k]) && i < t->rows; i++) {
      values[i].text = t->nulls[i] ? NULL : t->strings.data + values[i].integer;
    }
  }
  return FERRY_OK;
}

static ferry_status append_text(const native *self, const char *text, ferry_output *output,
                                ferry_error *error) {
  if (text == NULL) return ferry_output_append_null(output, error);
  int64_t offsets[2];
  ferry_column column = ferry_text_column(text, offsets);
  if (ferry_column_validate(&column, self->result, NULL) != FERRY_OK) {
    return ferry_fail(error, FERRY_BAD_VALUE, "the result is not UTF-8");
  }
  return ferry_output_append_bytes(output, text, offsets[1], error);
}

// A NULL `value` is a NULL result.
static ferry_status append(const native *self, const void *value, ferry_output *output,
                           ferry_error *error) {
  const ffi_type *type = self->types[self->count];
  if (value == NULL) return ferry_output_append_null(output, error);
  if (ferry_c_is_text(type)) return append_text(self, *(const char *const *)value, output, error);
  int64_t cell[4];
  size_t width = output->width > 0 ? (size_t)output->width : type->size;
  if (output->layout == FERRY_LAYOUT_DATE_MILLIS) {
    cell[0] = (int64_t)*(const int32_t *)value * MILLIS_PER_DAY;
    width = sizeof *cell;
  } else if (!ferry_c_resize_integer(cell, width, value, type->size, ferry_c_is_signed(type))) {
    return ferry_fail(error, FERRY_BAD_VALUE, "the result does not fit the output's width");
  }
  return ferry_output_append_bytes(output, cell, (int64_t)width, error);
}

// A string is appended at once, as the function may reuse its buffer for the next row.
static ferry_status call_rows(const native *self, tile *t, char *results, ferry_output *output,
                              ferry_error *error) {
  const ffi_type *type = self->types[self->count];
  atomic_long *pulse = ferry_own_pulse();
  for (int64_t i = 0; i < t->rows; i++) {
    ferry_beat(pulse);
    void *values[MAX_PARAMETERS];
    ferry_c_value result = {0};
    for (size_t k = 0; k < self->count; k++) {
      values[k] = (char *)t->arguments[k] + i * self->types[k]->size;
    }
    if (!t->nulls[i]) ffi_call((ffi_cif *)&self->cif, self->address, &result, values);
    if (ferry_c_is_text(type)) {
      FERRY_TRY(fail_at(t->first + i, append_text(self, result.text, output, error), error));
    } else {
      memcpy(results + i * type->size, &result, type->size);
    }
  }
  return FERRY_OK;
}

static ferry_status run_tile(const native *self, tile *t, ferry_output *output,
                             ferry_error *error) {
  const ffi_type *type = self->types[self->count];
  bool direct = output->layout == FERRY_LAYOUT_FIXED && (size_t)output->width == type->size;
  char *results = (char *)(t->cells + self->count * t->room);
  if (direct) {
    FERRY_TRY(ferry_output_reserve(output, output->length + t->rows, 0, error));
    results = (char *)output->values + output->length * output->width;
  }
  if (self->takes_columns) {
    ferry_beat(ferry_own_pulse());
    const char *fault =
        ((ferry_column_function)self->address)(t->rows, t->arguments, results, t->nulls);
    if (fault != NULL) return ferry_fail(error, FERRY_THROWN, "%s", fault);
  } else {
    FERRY_TRY(call_rows(self, t, results, output, error));
    if (ferry_c_is_text(type)) return FERRY_OK;
  }
  if (ferry_type_inspect(self->result)->id == FERRY_TYPE_BOOLEAN) {
    for (int64_t i = 0; i < t->rows; i++) results[i] = (char)(results[i] != 0);
  }
  uint8_t any_null = 0;
  for (int64_t i = 0; i < t->rows; i++) any_null |= t->nulls[i];
  if (direct && !any_null) {
    ferry_output_mark_valid(output, output->length, t->rows);
    ferry_output_set_length(output, output->length + t->rows);
    return FERRY_OK;
  }
  for (int64_t i = 0; i < t->rows; i++) {
    const void *value = t->nulls[i] ? NULL : results + i * type->size;
    FERRY_TRY(fail_at(t->first + i, append(self, value, output, error), error));
  }
  return FERRY_OK;
}

static ferry_status run(void *context, const ferry_batch *batch, int64_t from, int64_t to,
                        ferry_output *output, ferry_error *error) {
  const native *self = context;
  tile t;
  t.strings = (ferry_bytes){0};
  t.room = to - from < TILE_ROWS ? to - from : TILE_ROWS;
  t.cells = ferry_alloc((self->count + 1) * (size_t)t.room * sizeof *t.cells);
  ferry_status status = t.cells != NULL ? FERRY_OK : ferry_no_memory(error);
  for (t.first = from; status == FERRY_OK && t.first < to; t.first += t.rows) {
    t.rows = to - t.first < t.room ? to - t.first : t.room;
    status = gather_all(self, batch, &t, error);
    if (status == FERRY_OK) status = run_tile(self, &t, output, error);
  }
  ferry_free(t.cells);
  ferry_bytes_free(&t.strings);
  return status;
}

static void release(void *context) {
  native *self = context;
  if (self->library != NULL) (void)dlclose(self->library);
  ferry_type_release(self->result);
  ferry_free(self);
}

static ferry_status prepare(native *self, const ferry_native_options *options, const char *name,
                            ferry_error *error) {
  self->count = options->signature->parameter_count;
  self->takes_columns = options->takes_columns;
  self->result = ferry_type_retain(options->signature->result);
  if (self->count > MAX_PARAMETERS) {
    return ferry_fail(error, FERRY_LIMIT, "%s: a C function has at most %d parameters", name,
                      MAX_PARAMETERS);
  }
  FERRY_TRY(ferry_c_types(name, options->signature, self->types, error));
  if (ffi_prep_cif(&self->cif, FFI_DEFAULT_ABI, (unsigned)self->count, self->types[self->count],
                   self->types) != FFI_OK) {
    return ferry_fail(error, FERRY_UNSUPPORTED, "%s: libffi refuses the signature", name);
  }
  self->library = dlopen(options->library, RTLD_NOW | RTLD_LOCAL);
  if (self->library == NULL) {
    return ferry_fail(error, FERRY_NOT_FOUND, "%s: cannot load the library %s", name, dlerror());
  }
  self->address = (ferry_address)dlsym(self->library, options->symbol);
  if (self->address != NULL) return FERRY_OK;
  return ferry_fail(error, FERRY_NOT_FOUND, "%s: %s has no symbol '%s'", name,
                    options->library != NULL ? options->library : "the process", options->symbol);
}

ferry_status ferry_native_check(const ferry_native_options *options, ferry_settings *settings,
                                ferry_error *error) {
  static const char *const keys[] = {"containment",   "pool",    "max_memory", "allow_read",
                                     "allow_network", "timeout", "volatility"};
  if (options->symbol == NULL || options->signature == NULL || options->signature->result == NULL) {
    return ferry_fail(error, FERRY_INVALID, "a C function needs a symbol and a whole signature");
  }
  FERRY_TRY(ferry_settings_parse(options->properties, options->property_count, settings, error));
  for (size_t i = 0; i < options->property_count; i++) {
    size_t known = 0;
    while (known < FERRY_COUNT(keys) && strcasecmp(keys[known], options->properties[i].key) != 0)
      known++;
    if (known < FERRY_COUNT(keys)) continue;
    return ferry_fail(error, FERRY_INVALID, "a C function has no property '%s'",
                      options->properties[i].key);
  }
  return FERRY_OK;
}

ferry_status ferry_native_load(const ferry_native_options *options, ferry_function **out,
                               ferry_error *error) {
  const char *name = options->name != NULL ? options->name : options->symbol;
  native *self = ferry_alloc_zeroed(1, sizeof *self);
  if (self == NULL) return ferry_no_memory(error);
  ferry_status status = prepare(self, options, name, error);
  if (status != FERRY_OK) {
    release(self);
    return status;
  }
  static const ferry_foreign_scalar scalar = {run, release};
  ferry_function_info info = {.name = name,
                              .class_name = options->symbol,
                              .convention = options->takes_columns ? "native columns" : "native",
                              .description = "",
                              .details = "",
                              .kind = FERRY_KIND_SCALAR,
                              .volatility = options->volatility,
                              .signatures = options->signature,
                              .signature_count = 1};
  return ferry_function_from_foreign(&info, &scalar, self, out, error);
}

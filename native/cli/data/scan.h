// One pass over an input: which values it reads, and as what types.
#ifndef FERRY_CLI_DATA_SCAN_H
#define FERRY_CLI_DATA_SCAN_H

#include <stdatomic.h>

#include "cli/data/parse.h"

/// A vector in each batch of rows.
typedef struct field {
  const char *name;  ///< For messages.
  char *source;      ///< A SQL expression.
  size_t position;   ///< In the chunks that are read. Fields with one source share it.
  char *type;        ///< As DuckDB writes it.
  char *written_as;  ///< The type to cast to on the way out, or NULL.
  parser rules;      ///< If its type is not NULL, the source is text to parse.
} field;

typedef struct scan {
  input *in;
  field *fields;
  size_t count;
  size_t source_count;
  db_type *parsed_types;  ///< Of the fields that are parsed.
  size_t parsed_count;
  bool literal;  ///< One row, which reads nothing from the input.
  /// For scan_cluster. Otherwise rows come in input order.
  bool clustered;
  size_t hash_field, row_field;
} scan;

/// A batch on its way from the input, through a function, to the output.
typedef struct rows {
  int64_t count;
  int64_t first_row;           ///< Counting from 1.
  const int64_t *row_numbers;  ///< In place of `first_row` if the scan is clustered.
  int64_t weight;              ///< The output rows that it stands for.
  db_vector *fields;
  db_vector *outputs;
  db_chunk read, parsed, made;  ///< These own the vectors, with those of `parent`.
  struct rows *parent;
  atomic_int references;
} rows;

/// Each of these adds a field, whose index is the scan's count before the call.
/// A column as `type`.
ferry_status scan_add_typed(scan *plan, input_column *column, const char *type, ferry_error *error);
/// A column that is only passed through, in the form that suits the output's format.
ferry_status scan_add_passed(scan *plan, input_column *column, data_format to, ferry_error *error);
/// A column as text that is equal exactly where its values are.
ferry_status scan_add_key(scan *plan, input_column *column, data_format to, ferry_error *error);

/// Surveys in one pass all the columns that scan_add_passed would survey one by one.
ferry_status scan_prepare_passing(scan *plan, data_format to, ferry_error *error);

/// Makes rows whose first `count` fields are equal come together, in input order, through DuckDB's
/// sort, which spills to disk. Adds two fields: a hash that they share, and the row's number.
void scan_cluster(scan *plan, size_t count);

ferry_status scan_start(const scan *plan, db_result *out, ferry_error *error);

/// Takes over a chunk of the scan and parses it. Release `*out` whatever the status.
ferry_status scan_take(const scan *plan, db_factory factory, db_chunk chunk, int64_t first_row,
                       rows **out, ferry_error *error);
void scan_free(scan *plan);

/// With no vectors of its own. It keeps `parent`, which may be NULL, and has its count.
rows *rows_create(rows *parent);
void rows_release(rows *batch);

static inline int64_t rows_number(const rows *batch, int64_t index) {
  return batch->row_numbers != NULL ? batch->row_numbers[index] : batch->first_row + index;
}

#endif

// A function bound to columns and literals.
#ifndef FERRY_CLI_APPLY_BINDING_H
#define FERRY_CLI_APPLY_BINDING_H

#include "cli/input/scan.h"

typedef struct argument {
  input_column *column;  ///< NULL to take the scan's `field` as it is.
  size_t field;
  bool literal;          ///< The column's source is a SQL literal.
  const char *declared;  ///< A type as DuckDB writes it, or NULL to let the function or data say.
  /// The function only compares it or, if it is the first, gives it back. So a date, say, can go as
  /// its number of days.
  bool raw;
} argument;

/// A literal's one row, which `column` views through `reader`.
typedef struct constant {
  row_batch *row;
  duck_reader *reader;
  ferry_column column;
} constant;

/// `type` is what ferry calls `type_text`. Free the constant whatever the status.
ferry_status constant_evaluate(constant *out, input *in, input_column *literal,
                               const char *type_text, const ferry_type *type, ferry_error *error);
void constant_free(constant *value);

typedef struct binding {
  ferry_call *call;
  const char *column;       ///< For messages, where a job has several bindings.
  const char *result_type;  ///< As DuckDB writes it.
  struct bound_argument *arguments;
  size_t count;
  /// For an aggregate that goes on from partial states: the scan's field of those, and its field
  /// that is true in each row that is no argument.
  bool resumes;
  size_t states_field, skips_field;
} binding;

/// Chooses the arguments' types, binds the function and adds what it reads to the scan. `returns`
/// may be NULL. Free the binding whatever the status.
ferry_status binding_bind(binding *out, scan *plan, ferry_function *function,
                          const argument *arguments, size_t count, const ferry_type *returns,
                          ferry_error *error);
void binding_free(binding *bound);

/// What one thread needs to hand a binding its arguments and take its results.
typedef struct binding_io {
  const binding *bound;
  duck_reader **readers;
  ferry_column *columns;
  duck_writer *writer;
} binding_io;

/// Close it whatever the status.
ferry_status binding_io_open(binding_io *access, const binding *bound, ferry_error *error);
void binding_io_close(binding_io *access);

/// The arguments of `count` rows from `start` on, valid until the next view.
ferry_status binding_view(binding_io *access, const row_batch *batch, int64_t start, int64_t count,
                          ferry_batch *out, ferry_error *error);

#endif

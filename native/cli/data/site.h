// A function bound to columns and literals.
#ifndef FERRY_CLI_DATA_SITE_H
#define FERRY_CLI_DATA_SITE_H

#include "cli/data/scan.h"

typedef struct argument {
  input_column *column;  ///< NULL to take the scan's `field` as it is.
  size_t field;
  bool literal;          ///< The column's source is a SQL literal.
  const char *declared;  ///< A type as DuckDB writes it, or NULL to let the function or data say.
} argument;

typedef struct site {
  ferry_call *call;
  const char *column;  ///< For messages, where a job has several sites.
  char *result_type;   ///< As DuckDB writes it.
  struct bound_argument *arguments;
  size_t count;
} site;

/// Chooses the arguments' types, binds the function and adds what it reads to the scan. `returns`
/// may be NULL. Free the site whatever the status.
ferry_status site_bind(site *out, scan *plan, ferry_function *function, const argument *arguments,
                       size_t count, const ferry_type *returns, ferry_error *error);
void site_free(site *bound);

/// What one thread needs to hand a site its arguments and take its results.
typedef struct site_access {
  const site *bound;
  duck_reader **readers;
  ferry_column *columns;
  duck_writer *writer;
} site_access;

/// Close it whatever the status.
ferry_status site_access_open(site_access *access, const site *bound, ferry_error *error);
void site_access_close(site_access *access);

/// The arguments of `count` rows from `start` on, valid until the next view.
ferry_status site_view(site_access *access, const rows *batch, int64_t start, int64_t count,
                       ferry_batch *out, ferry_error *error);

/// An output for up to `count` results in `vector`, to complete with duck_writer_finish.
ferry_status site_output(site_access *access, db_vector vector, int64_t count, ferry_output **out,
                         ferry_error *error);

#endif

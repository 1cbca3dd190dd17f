// The output's columns and format, and the statement that writes them.
#ifndef FERRY_CLI_OUTPUT_OUTPUT_H
#define FERRY_CLI_OUTPUT_OUTPUT_H

#include "cli/input/settings.h"
#include "cli/output/target.h"

/// Takes a query of the rows, in place of a file. It must run that on one thread, and once.
typedef struct output_sink {
  ferry_status (*take)(void *context, const char *query, ferry_error *error);
  void *context;
} output_sink;

typedef struct output {
  const data_settings *settings;
  named_format format;
  target to;
  output_sink sink;        ///< To be set if the settings say so. It gets the types of Parquet.
  text_list vector_types;  ///< Of the batches that it is given.
  text_list names;
  ferry_bytes columns;  ///< For each name, an expression over the vectors.
  bool spreads;         ///< The last vector is a list, with an output row for each `element`.
  bool reorders;        ///< The last vector is the order to write rows in.
} output;

/// Call output_close whatever the status.
ferry_status output_open(output *out, const data_settings *settings, ferry_error *error);

/// Declares the batches' next vector, and returns what an expression calls it.
const char *output_add_vector(output *out, const char *type);

/// Declares the next column. `expression` has `type`, and `written_as` may be NULL.
void output_add_column(output *out, const char *name, const char *expression, const char *type,
                       const char *written_as);

/// Writes all of `source`'s batches. It sets the source's `threads` and `ordered`.
ferry_status output_write(output *out, database *db, batch_source source, ferry_error *error);

/// Forgets the vectors and columns, of which nothing has been written.
void output_reset(output *out);

/// Puts the output in place if `status` is FERRY_OK, and otherwise removes it.
ferry_status output_close(output *out, ferry_status status, ferry_error *error);

#endif

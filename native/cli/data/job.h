// What `run` and `merge` both do: read an input, put its rows through a stage and write the output.
#ifndef FERRY_CLI_DATA_JOB_H
#define FERRY_CLI_DATA_JOB_H

#include "cli/data/pipeline.h"
#include "cli/data/target.h"

typedef struct job {
  const data_settings *settings;
  database db;
  input in;
  scan plan;
  named_format format;  ///< Of the output.
  target to;
  db_type *vector_types;  ///< Of what the stage makes.
  size_t vector_count;
  text_list names;        ///< Of the output's columns.
  text_list expressions;  ///< For each name, over the vectors.
  bool spreads;           ///< The last vector is a list, with an output row for each `element`.
  bool reorders;          ///< The last vector is the order to write rows in.
} job;

/// `wanted` are names that the input is expected to have. Call job_close whatever the status.
ferry_status job_open(job *work, const data_settings *settings, const text_list *wanted,
                      ferry_error *error);

/// Declares the stage's next vector, which is called `v` and its index.
ferry_status job_add_vector(job *work, const char *type, ferry_error *error);

/// Declares the next output column. `expression` has `type`, and `written_as` may be NULL.
void job_add_column(job *work, const char *name, const char *expression, const char *type,
                    const char *written_as);

/// The same for a column that is vector number `index` as it is.
void job_add_vector_column(job *work, const char *name, size_t index, const char *type,
                           const char *written_as);

ferry_status job_run(job *work, const stage *step, ferry_error *error);

/// Completes the output if `status` is FERRY_OK, reports any failure and returns the exit status.
int job_close(job *work, ferry_status status, ferry_error *error);

#endif

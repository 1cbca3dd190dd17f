// What `run` and `merge` both do: open an input, apply a stage to its rows and write the output.
#ifndef FERRY_CLI_JOB_H
#define FERRY_CLI_JOB_H

#include "cli/apply/pipeline.h"
#include "cli/output/output.h"

typedef struct job {
  input in;
  scan plan, sorted;
  output out;
} job;

/// `wanted` are names that the input is expected to have. Call job_close whatever the status.
ferry_status job_open(job *work, const data_settings *settings, const text_list *wanted,
                      ferry_error *error);

/// Calls `apply`, which adds the scan's fields and the output's columns and then calls job_run.
/// `repeatable` says that it writes nothing before the input ends, and may see rows twice. Then the
/// columns' types are guessed from the first rows, which saves a pass, and if a later row belies
/// them it is called again.
ferry_status job_apply(job *work, bool repeatable,
                       ferry_status (*apply)(void *context, ferry_error *error), void *context,
                       ferry_error *error);

/// The stage makes the vectors that the output has declared and, if the scan is clustered, one
/// more of BIGINT that says in which order to write the rows.
ferry_status job_run(job *work, stage step, ferry_error *error);

/// Forgets the scan's fields and the output's columns, for another run.
void job_reset(job *work);

/// Completes the output if `status` is FERRY_OK.
ferry_status job_close(job *work, ferry_status status, ferry_error *error);

#endif

// Threads that take batches from a scan through a stage, and hand on what comes out in input order.
#ifndef FERRY_CLI_DATA_PIPELINE_H
#define FERRY_CLI_DATA_PIPELINE_H

#include "cli/data/scan.h"

typedef struct pipeline pipeline;
typedef struct worker worker;

/// What is done to the rows. Each thread has a state of its own, which starts zeroed.
typedef struct stage {
  const void *context;
  size_t state_size;
  bool sequential;  ///< One thread gets all batches in order, and is opened even if there are none.
  ferry_status (*open)(void *state, const void *context, ferry_error *error);
  ferry_status (*process)(void *state, worker *self, rows *batch, ferry_error *error);
  /// At the end of the input. Optional.
  ferry_status (*finish)(void *state, worker *self, ferry_error *error);
  /// Also after any failure, that of `open` too.
  ferry_status (*close)(void *state, ferry_error *error);
} stage;

/// A batch to fill and emit. Its first `passed` outputs are the first fields of `source`, which may
/// be NULL if there are none, and the others are new. Release `*out` whatever the status.
ferry_status worker_prepare(worker *self, rows *source, size_t passed, rows **out,
                            ferry_error *error);

/// Hands on a reference to `batch`. Waits while this thread is too far ahead of the output.
ferry_status worker_emit(worker *self, rows *batch, ferry_error *error);

/// `types` are those of the outputs. All arguments must outlive the pipeline.
ferry_status pipeline_start(const scan *plan, const stage *work, const db_type *types,
                            size_t type_count, pipeline **out, ferry_error *error);

/// The next batch, for the caller to release, or NULL at the end or after a failure. If not `wait`,
/// also NULL when none is ready. One thread at a time.
rows *pipeline_next(pipeline *line, bool wait);

/// Whether a batch failed, as opposed to the input having ended.
bool pipeline_failed(pipeline *line);

/// Stops the threads if they have not ended, and gives the failure that is first in input order.
ferry_status pipeline_close(pipeline *line, ferry_error *error);

#endif

// A pipeline's batches as the table function `ferry_rows()`, with columns v0, v1 and so on.
#ifndef FERRY_CLI_DATA_FEED_H
#define FERRY_CLI_DATA_FEED_H

#include <pthread.h>

#include "cli/data/pipeline.h"

typedef struct feed {
  pipeline *line;
  const db_type *types;
  size_t type_count;
  int threads;               ///< How many may write at once.
  pthread_mutex_t claiming;  ///< Guards the rest.
  pthread_cond_t moved_on;
  int64_t claims;
  int64_t rows_claimed;
  struct claim *writers;
} feed;

/// `source` must outlive the query that reads it.
ferry_status feed_register(database *db, feed *source, ferry_error *error);

#endif

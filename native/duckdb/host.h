// One DuckDB database's catalog, and the call sites that its queries have bound.
#ifndef FERRY_DUCKDB_HOST_H
#define FERRY_DUCKDB_HOST_H

#include <pthread.h>

#include "ferry.h"

typedef struct duck_site duck_site;

typedef struct duck_host {
  ferry_catalog *catalog;
  ferry_cancel *cancel;  ///< Optional.
  /// Whether a function that throws as it closes counts as a late failure, or is only logged.
  bool keeps_close_failures;

  pthread_mutex_t lock;
  duck_site *sites;
  struct duck_tally *tallies;
  struct duck_late_failure *late_failures;
} duck_host;

/// Fills a zeroed host, which is to be closed whatever the status.
ferry_status duck_host_open(duck_host *host, const ferry_catalog_options *options,
                            ferry_error *error);

/// Every site must have been released.
void duck_host_close(duck_host *host);

/// Closes the instances and frees the states of every site that no thread is in.
void duck_host_settle(duck_host *host);

/// Whether any site runs a function that has since been dropped or replaced.
bool duck_host_has_outdated_site(duck_host *host);

/// Notes a failure that came when its query could no longer be told.
void duck_host_add_late_failure(duck_host *host, const char *name, const ferry_error *failure);

/// Gives and forgets the oldest late failure of the function `name`, or with NULL of any.
ferry_status duck_host_take_late_failure(duck_host *host, const char *name, ferry_error *error);

/// Between these two, the rows that `on_error='null'` passes over are counted, to be logged when
/// the function's last site ends.
bool duck_host_begin_tally(duck_host *host, ferry_function *function);
void duck_host_end_tally(duck_host *host, ferry_function *function);

#endif

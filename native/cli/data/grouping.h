// The stage that runs aggregates over groups of rows.
#ifndef FERRY_CLI_DATA_GROUPING_H
#define FERRY_CLI_DATA_GROUPING_H

#include "cli/data/job.h"
#include "cli/data/site.h"

/// If the scan is clustered, a group is finished as soon as its rows have passed, so that few
/// states live at a time. Either way, groups are written in the order that they first occur.
typedef struct grouping {
  const scan *plan;
  size_t key_count;  ///< The first fields, from scan_add_key. With none, all rows are one group.
  bool refuses_null_keys;
  const site *sites;
  size_t site_count;
} grouping;

/// Declares the stage's vectors: one for each key, then one for each site, then its own.
ferry_status grouping_add_vectors(const grouping *groups, job *work, ferry_error *error);

stage grouping_stage(const grouping *groups);

#endif

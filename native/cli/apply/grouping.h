// The stage that runs aggregates over groups of rows.
#ifndef FERRY_CLI_APPLY_GROUPING_H
#define FERRY_CLI_APPLY_GROUPING_H

#include "cli/apply/binding.h"
#include "cli/apply/pipeline.h"

/// If the scan is clustered, a group is finished as soon as its rows have passed, so that few
/// states live at a time, and deterministic aggregates run on all threads. Otherwise groups come in
/// the order that they first occur.
typedef struct grouping {
  const scan *plan;
  size_t key_count;  ///< The first fields, from scan_add_key. With none, all rows are one group.
  size_t
      required_keys;  ///< Unless it is zero, a row must have a value in one of the first so many.
  const binding *bindings;
  size_t binding_count;
} grouping;

/// Makes a vector of text for each key, one for each binding, another after one that resumes and,
/// if the scan is clustered, one of BIGINT with the number of each group's first row.
stage grouping_stage(const grouping *groups);

#endif

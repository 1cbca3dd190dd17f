// Gives each column of a merge its aggregate, and runs them.
#ifndef FERRY_CLI_MERGE_PLAN_H
#define FERRY_CLI_MERGE_PLAN_H

#include "cli/function.h"
#include "cli/job.h"
#include "cli/merge/rules.h"

/// `types` has a column and its type in each entry.
ferry_status merge_execute(job *work, const merge_rules *rules, const function_source *source,
                           property_list types, ferry_error *error);

/// What to compare a column of text as, given its whole profile. It may refuse stray cells.
ferry_status merge_compared_type(const input *in, const input_column *column, const char **out,
                                 ferry_error *error);

/// The name of the column that has another's partial states. In the arena.
const char *merge_state_name(const char *column);

#endif

// ferry merge --into
#ifndef FERRY_CLI_HUDI_INTO_H
#define FERRY_CLI_HUDI_INTO_H

#include "cli/function.h"
#include "cli/hudi/rows.h"

/// Writes the input into the table as one commit, and prints what it did.
ferry_status hudi_merge_into(hudi_target *table, data_settings settings,
                             const function_source *source, ferry_error *error);

/// The part of that for a table whose rows merge column by column. `work` is open.
ferry_status hudi_combine(job *work, hudi_target *table, const function_source *source,
                          ferry_error *error);

#endif

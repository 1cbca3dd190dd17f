// The check of a source's keys, which comes before anything is written.
#ifndef FERRY_CLI_BOOTSTRAP_KEYS_H
#define FERRY_CLI_BOOTSTRAP_KEYS_H

#include "cli/bootstrap/source.h"

/// Counts the rows, and fails with a report if a key is NULL, or occurs twice among rows that agree
/// in the columns of `scope`.
ferry_status keys_check(bootstrap_source *source, hudi_target *table, const text_list *scope,
                        int64_t *rows, ferry_error *error);

#endif

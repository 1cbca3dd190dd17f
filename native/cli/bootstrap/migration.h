// The steps of a bootstrap. The table is made in a draft, and appears whole by one rename.
#ifndef FERRY_CLI_BOOTSTRAP_MIGRATION_H
#define FERRY_CLI_BOOTSTRAP_MIGRATION_H

#include "cli/bootstrap/source.h"

/// `mode` may be NULL. It prints what it did. Free the table's rules whatever the status.
ferry_status migration_run(bootstrap_source *source, hudi_target *table, const char *mode,
                           int64_t threads, ferry_error *error);

#endif

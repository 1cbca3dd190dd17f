// The catalog's permanent functions, which the driver loads by itself from copies of their jars.
#ifndef FERRY_CLI_HIVE_STORED_H
#define FERRY_CLI_HIVE_STORED_H

#include "cli/hive/message.h"

/// Runs one of ferry's statements that gives no rows.
ferry_status hive_stored_change(ferry_catalog *catalog, const char *statement, ferry_error *error);

/// Adds every function's name to `reply`.
ferry_status hive_stored_list(ferry_catalog *catalog, message *reply, ferry_error *error);

/// Copies a function's resources into a new folder within `parent`. Adds its class to `reply`, and
/// then the kind, name and path of each resource.
ferry_status hive_stored_extract(ferry_catalog *catalog, const char *name, const char *parent,
                                 message *reply, ferry_error *error);

#endif

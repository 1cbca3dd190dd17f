// The DuckDB that runs what the driver has translated.
#ifndef FERRY_CLI_HIVE_ENGINE_H
#define FERRY_CLI_HIVE_ENGINE_H

#include "cli/database/database.h"
#include "cli/hive/message.h"

typedef struct hive_engine hive_engine;

typedef struct hive_engine_options {
  const char *line;    ///< Of Hive.
  int64_t threads;     ///< Zero for all cores.
  int64_t memory_mib;  ///< Zero for half of the machine's.
} hive_engine_options;

/// Close `*out` whatever the status.
ferry_status hive_engine_open(hive_engine_options options, hive_engine **out, ferry_error *error);
void hive_engine_close(hive_engine *engine);

database *hive_engine_database(hive_engine *engine);

/// The database's own temporary folder.
const char *hive_engine_scratch(const hive_engine *engine);

/// Makes a class of the driver's module a scalar or aggregate function, or one for ferry_scan and
/// ferry_rows.
ferry_status hive_engine_add_function(hive_engine *engine, const char *name, const char *class_name,
                                      ferry_error *error);
ferry_status hive_engine_add_table(hive_engine *engine, const char *name, const char *class_name,
                                   ferry_error *error);

void hive_engine_use_one_thread(hive_engine *engine, bool one);

/// Runs a statement. Unless `reply` is NULL it has its word alone, and if there are rows it gets
/// the number of columns and then every cell.
ferry_status hive_engine_query(hive_engine *engine, const char *sql, message *reply,
                               ferry_error *error);

/// Prints a line for each row of a query's one column, and adds their number to `reply`.
ferry_status hive_engine_print(hive_engine *engine, const char *sql, message *reply,
                               ferry_error *error);

#endif

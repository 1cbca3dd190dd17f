// The table functions of jvm/hudi, and the SQL that calls them. Texts are in the arena.
#ifndef FERRY_CLI_HUDI_FUNCTIONS_H
#define FERRY_CLI_HUDI_FUNCTIONS_H

#include "cli/database/database.h"
#include "cli/options.h"

/// What ferry_scan must be told of hudi_read.
#define HUDI_SPLITS "64"

/// Makes them known to ferry_scan and ferry_rows. Nothing is loaded before a query uses one.
ferry_status hudi_register(database *db, ferry_error *error);

bool hudi_is_table(const char *folder);

/// The JSON object that is a function's first argument. Zero is empty.
typedef struct hudi_spec {
  ferry_bytes members;
} hudi_spec;

/// A NULL `text` adds nothing.
void spec_add(hudi_spec *spec, const char *name, const char *text);
void spec_add_list(hudi_spec *spec, const char *name, const text_list *items);
void spec_add_pairs(hudi_spec *spec, const char *name, property_list pairs);

/// Each empties `spec`, and gives what follows FROM. The first is a table's rows, and the second
/// what `function` gives for the rows of `query`, or for one row of one INTEGER if that is NULL.
const char *hudi_scan(hudi_spec *spec);
const char *hudi_call(const char *function, hudi_spec *spec, const char *query);

/// Runs such a call while showing its progress, and adds all its cells to `cells` as text.
ferry_status hudi_run(database *db, const char *call, text_list *cells, ferry_error *error);

/// The same in a database of its own.
ferry_status hudi_run_alone(const char *call, text_list *cells, ferry_error *error);

/// Starts the JVM with its share of `*mib`, and leaves DuckDB's there. Zero is no limit.
ferry_status hudi_share_memory(int64_t *mib, ferry_error *error);

/// The same where DuckDB gets no rows.
ferry_status hudi_take_memory(int64_t mib, ferry_error *error);

#endif

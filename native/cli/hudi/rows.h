// An input's rows as a query of typed columns, on their way into a Hudi table.
#ifndef FERRY_CLI_HUDI_ROWS_H
#define FERRY_CLI_HUDI_ROWS_H

#include "cli/hudi/functions.h"
#include "cli/job.h"
#include "cli/merge/rules.h"

/// A table that may not exist yet, and one run's settings. Set the first four, and zero the rest.
typedef struct hudi_target {
  const char *folder;
  const char *batch_id;  ///< It may be NULL.
  property_list sets;
  property_list types;  ///< From --type.

  property_list columns;  ///< The table's, each with its type as ferry writes it.
  property_list facts;    ///< See Describe.java.
  merge_rules rules;
} hudi_target;

/// Checks the settings against the table. Free `rules` whatever the status.
ferry_status target_describe(hudi_target *table, bool has_jars, ferry_error *error);

/// The value of a key in any letter case. NULL if there is none, or it is empty.
const char *pairs_find(property_list pairs, const char *key);

/// Whether the table holds this aggregate's results in place of its arguments. It may be NULL.
bool is_stored_as_result(const char *function);

/// The type in which the table has a column, as DuckDB writes it, or NULL.
ferry_status target_type_of(const hudi_target *table, database *db, const char *column,
                            const char **out, ferry_error *error);

/// Gives an array in the arena, with the type to read each of the input's columns as. It is that of
/// --type, or of a typed file, or of the table, or else what the cells call for.
ferry_status rows_choose_types(job *work, const hudi_target *table, const char ***out,
                               ferry_error *error);

/// Reads the columns as `types`, and hands a query of them to the sink of the job's output.
/// A column whose type is NULL is left out.
ferry_status rows_pass(job *work, const hudi_target *table, const char *const *types,
                       ferry_error *error);

/// Starts the SPEC of hudi_write for rows of `in` that have the columns `names`.
hudi_spec rows_spec(const hudi_target *table, const input *in, const text_list *names);

/// Writes the rows of `query` as one commit, and prints what it did.
ferry_status rows_commit(database *db, hudi_spec *spec, const char *query, ferry_error *error);

/// Prints that an earlier commit had the batch's id.
void rows_report_repeat(const char *instant);

#endif

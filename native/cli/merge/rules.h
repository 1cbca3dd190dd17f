// How versions of a key become one row, from settings under Hudi's names.
#ifndef FERRY_CLI_MERGE_RULES_H
#define FERRY_CLI_MERGE_RULES_H

#include "cli/options.h"

typedef struct merge_rules {
  text_list keys;
  text_list partitions;  ///< A key is unique only among rows that are the same in these.
  text_list ordering;
  const char *delete_field, *delete_marker;  ///< Both or neither are NULL.
  bool aggregate;       ///< Each column follows a function, where otherwise the latest row wins.
  text_list columns;    ///< Those that have a function named,
  text_list functions;  ///< and for each a class, such as `ferry_sum`.
  /// Columns whose aggregates go on from partial states, and give theirs too. For each, the input
  /// ends with a column of those and a BOOLEAN one, which is true in a row that is no argument.
  text_list resumed;
} merge_rules;

/// Free `rules` whatever the status. Every fault is wrong usage.
ferry_status rules_read(property_list settings, bool has_jars, merge_rules *rules,
                        ferry_error *error);

/// The class that is named for a column, or NULL.
const char *rules_function_of(const merge_rules *rules, const char *column);

void rules_free(merge_rules *rules);

#endif

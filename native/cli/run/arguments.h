// What --args and --types name.
#ifndef FERRY_CLI_RUN_ARGUMENTS_H
#define FERRY_CLI_RUN_ARGUMENTS_H

#include "cli/data/site.h"

typedef struct argument_list {
  argument *items;
  size_t count;
  input_column *literals;  ///< For each item, whether it is one or not.
  text_list types;
} argument_list;

/// `types` is empty, or has a type or an empty string for each word. Free `out` whatever the
/// status.
ferry_status arguments_resolve(input *in, const text_list *words, const text_list *types,
                               argument_list *out, ferry_error *error);
void arguments_free(argument_list *list);

#endif

// Finds a CSV's delimiter and header from its first lines. DuckDB's own sniffer also guesses at
// comments, quotes and rows to skip, and a wrong guess of those drops or changes data in silence.
#ifndef FERRY_CLI_DATA_HEADER_H
#define FERRY_CLI_DATA_HEADER_H

#include "cli/text.h"

typedef struct csv_header {
  char delimiter;
  int64_t skip;  ///< Records above the header.
  text_list names;
} csv_header;

/// `head` is the file's first lines, each ending in a line feed. `wanted` are names that the header
/// is expected to have. A `delimiter` of zero and a negative `skip` are found; others are kept.
/// Returns false if there is nothing but blank lines.
bool header_find(const char *head, const text_list *wanted, csv_header *header);

#endif

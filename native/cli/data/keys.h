// Numbers distinct keys in the order that they first occur.
#ifndef FERRY_CLI_DATA_KEYS_H
#define FERRY_CLI_DATA_KEYS_H

#include "cli/data/database.h"

/// Zero is empty.
typedef struct key_table {
  uint32_t count;
  char *bytes;  ///< The keys one after another. Each part is a length and then its text.
  size_t size, capacity;
  size_t *starts;   ///< One for each key, and one for the end.
  uint64_t *slots;  ///< Half a hash and a key's number plus one, or zero.
  size_t slot_count;
} key_table;

/// The number of the key that `parts` have in `row`, which is `count` if it is new.
uint32_t keys_number(key_table *table, const duckdb_v2_vector_view *parts, size_t part_count,
                     int64_t row);

/// One part of a key. Its pointer is NULL for NULL.
duckdb_v2_str keys_part(const key_table *table, uint32_t number, size_t part);

void keys_clear(key_table *table);
void keys_free(key_table *table);

#endif

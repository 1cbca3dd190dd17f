// What a bootstrap reads: a folder, or a table of `ferry hive`. Its texts are in the arena.
#ifndef FERRY_CLI_BOOTSTRAP_SOURCE_H
#define FERRY_CLI_BOOTSTRAP_SOURCE_H

#include "cli/hudi/rows.h"

/// A source that is not partitioned has one, whose path is empty.
typedef struct source_partition {
  const char *path;  ///< Such as `day=2024-01-05/hour=9`.
  size_t first_file, file_count;
  bool stays;  ///< Its mode is METADATA_ONLY.
} source_partition;

typedef enum source_rows {
  ROWS_ALL,
  ROWS_NONE,
  ROWS_REWRITTEN  ///< Of the partitions that do not stay.
} source_rows;

typedef struct bootstrap_source bootstrap_source;
struct bootstrap_source {
  const char *label;   ///< For messages.
  const char *folder;  ///< Absolute. NULL if it has no files that last.
  bool cannot_stay;    ///< It is known not to be Parquet.
  bool is_managed;     ///< Dropping its Hive table deletes its files.
  database *db;        ///< It knows the functions of jvm/hudi.
  text_list names, partition_columns, files;
  source_partition *partitions;
  size_t partition_count;

  /// Hands `sink` a query, typed for `table`. It has at least `columns`, or all if that is NULL.
  ferry_status (*read)(bootstrap_source *self, hudi_target *table, source_rows rows,
                       const text_list *columns, output_sink sink, ferry_error *error);
  ferry_status (*close)(bootstrap_source *self, ferry_status status, ferry_error *error);
  void *state;
};

typedef struct hive_settings {
  const char *warehouse, *line;
  text_list jars;
} hive_settings;

/// Both open `settings->input`. Call source_close whatever the status.
ferry_status source_open_files(bootstrap_source *self, const data_settings *settings,
                               ferry_error *error);
ferry_status source_open_hive(bootstrap_source *self, const data_settings *settings,
                              const hive_settings *hive, ferry_error *error);
ferry_status source_close(bootstrap_source *self, ferry_status status, ferry_error *error);

/// For the two that open one. A file belongs to the partition that was added last.
void source_add_partition(bootstrap_source *self, const char *path);
void source_add_file(bootstrap_source *self, const char *path);

#endif

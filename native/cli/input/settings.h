// The options that `run` and `merge` share: where data comes from, and where it goes.
#ifndef FERRY_CLI_INPUT_SETTINGS_H
#define FERRY_CLI_INPUT_SETTINGS_H

#include "cli/input/cell.h"
#include "cli/options.h"

typedef enum data_format {
  FORMAT_UNKNOWN,
  FORMAT_CSV,
  FORMAT_JSONL,
  FORMAT_PARQUET,
  FORMAT_ORC,
  FORMAT_AVRO
} data_format;

/// Such a format is not written.
static inline bool format_is_read_in_java(data_format format) {
  return format == FORMAT_ORC || format == FORMAT_AVRO;
}

typedef struct data_settings {
  const char *input;
  const char *input_format;
  const char *delimiter;
  const char *encoding;
  const char *decimal;
  const char *date_order;
  int64_t skip;  ///< Negative to find the header.
  int64_t max_row_mib;
  text_list nulls;
  bool keep_empty_strings;
  const char *as_of, *since;  ///< These four are for a Hudi table.
  bool read_optimized, meta_columns;
  bool has_sink;  ///< The rows go to no file; see output.h.
  const char *output;
  const char *output_format;
  text_list partition_by;
  int64_t threads;
  int64_t memory_mib;
} data_settings;

#define DATA_SETTINGS_DEFAULTS {.skip = -1, .max_row_mib = 4}

// clang-format off
#define INPUT_OPTIONS(s) \
  {"input-format", "FORMAT", "Read csv, tsv, jsonl, parquet, orc or avro, whatever INPUT is called", \
   .text = &(s).input_format}, \
  {"delimiter", "CHAR", "What parts a CSV's cells. Default: found among , ; | and tab", \
   .text = &(s).delimiter}, \
  {"skip", "N", "Lines above a CSV's header. Default: found", .number = &(s).skip}, \
  {"encoding", "NAME", "A CSV's encoding: utf-8 (default), utf-16 or latin-1", \
   .text = &(s).encoding}, \
  {"null", "TEXT", "A cell that is NULL, besides the empty one. Repeats", \
   .repeated = &(s).nulls}, \
  {"keep-empty-strings", NULL, "Never read \"\" as NULL, even if every cell is quoted", \
   .flag = &(s).keep_empty_strings}, \
  {"decimal", "point|comma", "How to read 1.234 and 1,234", .text = &(s).decimal}, \
  {"date-order", "dmy|mdy", "How to read 01/02/2024", .text = &(s).date_order}, \
  {"max-row-mib", "N", "The longest row of a CSV or JSON file. Default: 4", \
   .number = &(s).max_row_mib}, \
  {"as-of", "INSTANT", "Read a Hudi table as it was then", .text = &(s).as_of}, \
  {"since", "INSTANT", "Read only its rows that later commits wrote", .text = &(s).since}, \
  {"read-optimized", NULL, "Read only its base files, without their logs", \
   .flag = &(s).read_optimized}, \
  {"meta-columns", NULL, "Read Hudi's own columns too", .flag = &(s).meta_columns}

#define DATA_OPTIONS(s) \
  {"output", "OUT", "Write here, not to standard output", 'o', .text = &(s).output}, \
  {"format", "FORMAT", "Write csv, tsv, jsonl or parquet, whatever OUT is called", \
   .text = &(s).output_format}, \
  {"partition-by", "COL,...", "Write OUT as a Hive-partitioned folder", \
   .list = &(s).partition_by}, \
  INPUT_OPTIONS(s), \
  {"memory-mib", "N", "What sorting may use before it spills. Default: half the memory", \
   .number = &(s).memory_mib}, \
  {"threads", "N", "Default: all cores", .number = &(s).threads}
// clang-format on

/// Refuses values that an option does not take.
ferry_status settings_check(const data_settings *settings, ferry_error *error);

reading settings_number_reading(const data_settings *settings);
reading settings_date_reading(const data_settings *settings);

/// A format by its name or a file's extension. `tabs` says whether it is CSV with tabs.
typedef struct named_format {
  data_format format;
  bool tabs;
  const char *compression;  ///< "none", "gzip" or "zstd".
} named_format;

/// What `name` says if it is not NULL, or else the extension of `path`, which may be NULL too.
named_format format_named(const char *name, const char *path);

#endif

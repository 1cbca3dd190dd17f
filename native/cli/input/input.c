#include "cli/input/input.h"

#include <inttypes.h>
#include <stdlib.h>

#include "cli/hudi/functions.h"
#include "cli/input/names.h"

input_column *input_add(input *in, const char *name, origin from, const char *type) {
  size_t index = in->names.count;
  text_list_add(&in->names, text_format("%s", name));
  in->columns = arena_grow(in->columns, index, sizeof *in->columns);
  in->columns[index] = (input_column){.name = in->names.items[index],
                                      .origin = from,
                                      .source = arena_format("c%zu", index),
                                      .type = arena_format("%s", type)};
  return &in->columns[index];
}

void input_set_relation(input *in, const char *reader) {
  ferry_bytes aliases = {0};
  for (size_t i = 0; i < in->names.count; i++)
    ferry_bytes_format(&aliases, "%sc%zu", i > 0 ? ", " : "", i);
  in->relation = arena_format("%s AS file(%s)", reader, arena_take(&aliases));
}

static ferry_status open_typed(input *in, const char *reader, ferry_error *error) {
  text_list found = {0};
  ferry_status status = query_describe(&in->db, arena_format("FROM %s", reader), &found, error);
  for (size_t i = 0; i < found.count; i += 2)
    input_add(in, found.items[i], ORIGIN_TYPED, found.items[i + 1]);
  text_list_free(&found);
  input_set_relation(in, reader);
  return status;
}

static ferry_status open_hudi(input *in, ferry_error *error) {
  const data_settings *settings = in->settings;
  hudi_spec spec = {0};
  spec_add(&spec, "table", settings->input);
  spec_add(&spec, "as_of", settings->as_of);
  spec_add(&spec, "since", settings->since);
  spec_add(&spec, "read_optimized", settings->read_optimized ? "true" : NULL);
  spec_add(&spec, "meta_columns", settings->meta_columns ? "true" : NULL);
  const char *reader = hudi_scan(&spec);
  in->files.format.format = FORMAT_PARQUET;
  FERRY_TRY(hudi_register(&in->db, error));
  return open_typed(in, reader, error);
}

static ferry_status open_parquet(input *in, ferry_error *error) {
  const char *files = files_sql_list(&in->files, 0, in->files.paths.count);
  const char *reader =
      arena_format("read_parquet(%s, union_by_name = true, hive_partitioning = false)", files);
  FERRY_TRY(open_typed(in, reader, error));
  // DuckDB would read such a column as DOUBLE.
  const char *wide = NULL;
  const char *sql =
      arena_format("SELECT name FROM parquet_schema(%s) WHERE precision > 38 LIMIT 1", files);
  FERRY_TRY(query_text(&in->db, sql, &wide, error));
  if (wide == NULL) return FERRY_OK;
  return ferry_fail(error, FERRY_UNSUPPORTED, "column %s is a DECIMAL of more than 38 digits",
                    wide);
}

// Not DuckDB's own partitioning, which also takes folders above the input and reads `NULL` as NULL.
static void add_partition(input *in, size_t level) {
  const file_set *files = &in->files;
  const char *name = files->partition_names.items[level];
  if (names_have(&in->names, name)) return;
  ferry_bytes values = {0};
  for (size_t i = level; i < files->partition_values.count; i += files->partition_names.count) {
    const char *value = files->partition_values.items[i];
    ferry_bytes_format(&values, "%s, ", value == NULL ? "NULL" : arena_quoted(value, '\''));
  }
  input_add(in, name, ORIGIN_TEXT, "VARCHAR")->source =
      arena_format("([%s]::VARCHAR[])[file_index::BIGINT + 1]", arena_take(&values));
}

ferry_status input_open(input *in, const data_settings *settings, const text_list *wanted,
                        ferry_error *error) {
  bool standard = strcmp(settings->input, "-") == 0;
  *in = (input){.settings = settings, .label = standard ? "the input" : settings->input};

  FERRY_TRY(database_open(&in->db, settings->threads, error));
  // DuckDB's own 80% would leave too little for the Java heap.
  const char *limit =
      settings->memory_mib > 0 ? arena_format("%" PRId64 "MiB", settings->memory_mib) : "50%";
  FERRY_TRY(query_run(in->db.reading, arena_format("SET memory_limit = '%s'", limit), NULL, error));
  if (hudi_is_table(settings->input)) return open_hudi(in, error);
  if (settings->as_of || settings->since || settings->read_optimized || settings->meta_columns) {
    return fail_usage(error,
                      "--as-of, --since, --read-optimized and --meta-columns are for a Hudi table, "
                      "and %s is none",
                      in->label);
  }
  FERRY_TRY(files_find(settings, in->db.scratch->path, &in->files, error));
  data_format format = in->files.format.format;
  ferry_status status = format == FORMAT_CSV       ? input_open_csv(in, wanted, error)
                        : format == FORMAT_JSONL   ? input_open_json(in, error)
                        : format == FORMAT_PARQUET ? open_parquet(in, error)
                                                   : input_open_in_java(in, error);
  if (status != FERRY_OK) return input_explain(in, error);
  for (size_t level = 0; level < in->files.partition_names.count; level++) add_partition(in, level);
  return FERRY_OK;
}

void input_close(input *in) {
  text_list_free(&in->names);
  files_free(&in->files);
  database_close(&in->db);
}

ferry_status input_find(const input *in, const char *name, input_column **out, ferry_error *error) {
  size_t index = 0;
  FERRY_TRY(names_require(&in->names, name, in->label, &index, error));
  *out = &in->columns[index];
  return FERRY_OK;
}

ferry_status input_find_all(const input *in, const text_list *names, input_column ***out,
                            ferry_error *error) {
  *out = arena_allocate(names->count, sizeof(input_column *));
  for (size_t i = 0; i < names->count; i++)
    FERRY_TRY(input_find(in, names->items[i], &(*out)[i], error));
  return FERRY_OK;
}

static void add_member(input *in, const char *path) {
  const char *rest = strchr(path, '.');
  int index = rest != NULL ? names_find(&in->names, arena_copy(path, rest - path)) : -1;
  if (index < 0 || names_find(&in->names, path) >= 0) return;
  const input_column *outer = &in->columns[index];
  const char *source = outer->nested_type != NULL ? input_nested_of(outer) : outer->source;
  for (size_t length = 0; *rest++ == '.'; rest += length) {
    length = strcspn(rest, ".");
    source = arena_format("struct_extract(%s, %s)", source,
                          arena_quoted(arena_copy(rest, length), '\''));
  }
  // If there is no such member, the name is refused as that of a column.
  text_list found = {0};
  if (query_describe(&in->db, arena_format("SELECT %s FROM %s", source, in->relation), &found,
                     NULL) == FERRY_OK) {
    input_add(in, path, ORIGIN_TYPED, found.items[1])->source = source;
  }
  text_list_free(&found);
}

void input_add_members(input *in, const text_list *names) {
  for (size_t i = 0; i < names->count; i++) add_member(in, names->items[i]);
}

const char *input_nested_of(const input_column *column) {
  return arena_format("from_json(%s, to_json(%s))", column->source,
                      arena_quoted(column->nested_type, '\''));
}

const char *input_text_of(const input_column *column) {
  if (strcmp(column->type, "VARCHAR") == 0) return column->source;
  return arena_format(strcmp(column->type, "JSON") == 0 ? "(%s ->> '$')" : "%s::VARCHAR",
                      column->source);
}

// The rest of the line that begins with `label`, or NULL.
static const char *line_after(const char *message, const char *label) {
  const char *at = strstr(message, label);
  if (at == NULL) return NULL;
  at += strlen(label);
  return arena_copy(at, strcspn(at, "\r\n"));
}

static const char *plain_fault(const char *message) {
  static const char *const causes[][2] = {
      {"Invalid unicode", "the text is not UTF-8. Name its encoding with --encoding"},
      {"is not latin-1", "the text is not Latin-1. Save it as UTF-8"},
      {"unterminated quote", "a quoted cell does not end, or text follows its closing quote"},
      {"Maximum line size", "a row is too long. Raise --max-row-mib"},
      {"maximum_object_size", "a row is too long. Raise --max-row-mib"},
      {"Parallel CSV Reader", "a row is too long (see --max-row-mib), or a quote is out of place"},
      {"non-record JSON", "it does not hold JSON objects whose keys have names"},
      {"invalid state", "its line ends are mixed, or a quote is out of place"},
  };
  const char *counts = line_after(message, "Expected Number of Columns: ");
  if (counts != NULL) {
    char *rest = NULL;
    long expected = strtol(counts, &rest, 10);
    long found = strtol(rest + strcspn(rest, "0123456789"), NULL, 10);
    return arena_format("the row has %s cells than the header's %ld",
                        found < expected ? "fewer" : "more", expected);
  }
  for (size_t i = 0; i < sizeof causes / sizeof *causes; i++) {
    if (strstr(message, causes[i][0]) != NULL) return causes[i][1];
  }
  return NULL;
}

ferry_status input_explain(const input *in, ferry_error *error) {
  ferry_status status = error->status == FERRY_CANCELLED ? FERRY_CANCELLED : FERRY_IO;
  const char *message = error->message;
  data_format format = in->files.format.format;
  const char *fault = format == FORMAT_CSV || format == FORMAT_JSONL ? plain_fault(message) : NULL;
  if (format_is_read_in_java(format)) fault = line_after(message, "IllegalArgumentException: ");
  const char *file = in->files.paths.count > 1 ? line_after(message, "  file = ") : NULL;
  const char *line = line_after(message, "CSV Error on Line: ");
  const char *text = line_after(message, "Original Line: ");
  if (fault == NULL) {
    static const char PREFIX[] = "Invalid Input Error: ";
    // The lines after the first quote SQL and offer settings, neither of which the user has.
    fault = line_after(message, "");
    fault += strncmp(fault, PREFIX, strlen(PREFIX)) == 0 ? strlen(PREFIX) : 0;
    const char *advice = strstr(fault, " Try ");
    if (advice != NULL) fault = arena_copy(fault, advice - fault);
  }
  return ferry_fail(error, status, "cannot read %s%s: %s%s", file != NULL ? file : in->label,
                    line != NULL ? arena_format(", line %s", line) : "", fault,
                    text != NULL && *text != '\0' && !strstr(fault, "too long")
                        ? arena_format("\n  %.200s", text)
                        : "");
}

// ORC and Avro, which their own libraries read in the JVM.
#include "cli/database/tables.h"
#include "cli/input/input.h"

// The newest line of Hive has the newest readers.
static const ferry_property LINE = {"hiveql_version", "4.0"};

ferry_status input_open_in_java(input *in, ferry_error *error) {
  FERRY_TRY(tables_add(
      &in->db, "file_rows",
      FERRY_OPTIONS(ferry_function_options, .class_name = "dev.ferry.hiveql.input.FileRows",
                    .properties = &LINE, .property_count = 1),
      error));
  const text_list *paths = &in->files.paths;
  ferry_bytes words = {0};
  ferry_bytes_text(&words, in->files.format.format == FORMAT_ORC ? "'orc'" : "'avro'");
  for (size_t i = 0; i < paths->count; i++) {
    ferry_bytes_text(&words, ", ");
    ferry_bytes_quoted(&words, paths->items[i], '\'');
  }
  const char *reader = arena_format("ferry_scan('file_rows', to_json([%s])::VARCHAR, %zu)",
                                    arena_take(&words), paths->count);
  text_list found = {0};
  ferry_status status = query_describe(&in->db, arena_format("FROM %s", reader), &found, error);
  ferry_bytes aliases = {0};
  // The last column is the file's number, under the name that DuckDB's own readers give it.
  for (size_t i = 0; i + 2 < found.count; i += 2) {
    const input_column *added = input_add(in, found.items[i], ORIGIN_TYPED, found.items[i + 1]);
    ferry_bytes_format(&aliases, "%s, ", added->source);
  }
  text_list_free(&found);
  in->relation = arena_format("%s AS file(%sfile_index)", reader, arena_take(&aliases));
  return status;
}

#include "cli/output/output.h"

#include <unistd.h>

#include "cli/input/names.h"
#include "cli/interrupt.h"
#include "cli/progress.h"

ferry_status output_open(output *out, const data_settings *settings, ferry_error *error) {
  *out = (output){settings, .format = format_named(settings->output_format, settings->output)};
  if (settings->has_sink) {
    out->format.format = FORMAT_PARQUET;
    return FERRY_OK;
  }
  bool folder = settings->partition_by.count > 0;
  FERRY_TRY(target_open(&out->to, settings->output, folder, error));
  if (out->format.format == FORMAT_UNKNOWN) {
    if (!folder && !out->to.stream) {
      return fail_usage(error,
                        "cannot tell a format from the name %s. End it in .csv, .tsv, "
                        ".jsonl or .parquet, or pass --format",
                        settings->output);
    }
    out->format.format = folder ? FORMAT_PARQUET : FORMAT_CSV;
  }
  if (out->format.format == FORMAT_PARQUET && strcmp(out->format.compression, "none") != 0) {
    return fail_usage(error, "Parquet is compressed inside: end %s in .parquet", settings->output);
  }
  // Rows and a bar would overwrite each other.
  if (out->to.stream && isatty(out->to.destination)) progress_disable();
  return FERRY_OK;
}

const char *output_add_vector(output *out, const char *type) {
  text_list_add(&out->vector_types, text_format("%s", type));
  return arena_format("v%zu", out->vector_types.count - 1);
}

// DuckDB writes NaN and Infinity bare, which is not JSON. Strings are matched to be stepped over.
static const char *as_valid_json(const char *value, const char *type) {
  const char *json = arena_format("to_json(%s)", value);
  if (strcmp(type, "DOUBLE") == 0 || strcmp(type, "FLOAT") == 0) {
    return arena_format("CASE WHEN isfinite(%s) THEN %s ELSE to_json(%s::VARCHAR) END", value, json,
                        json);
  }
  if (!strstr(type, "DOUBLE") && !strstr(type, "FLOAT") && !strstr(type, "JSON")) return value;
  return arena_format(
      "CASE WHEN regexp_matches(%s, '(?i)nan|inf') THEN regexp_replace(%s, "
      "'\"((?:[^\"\\\\]|\\\\.)*)\"|((?i)-?(?:nan|infinity|inf))', '\"\\1\\2\"', 'g')::JSON ELSE %s "
      "END",
      json, json, json);
}

static bool is_partition(const output *out, const char *name) {
  const text_list *wanted = &out->settings->partition_by;
  for (size_t i = 0; i < wanted->count; i++) {
    if (names_alike(name_unquoted(wanted->items[i]), name)) return true;
  }
  return false;
}

void output_add_column(output *out, const char *name, const char *expression, const char *type,
                       const char *written_as) {
  const char *written = written_as != NULL ? written_as : type;
  if (out->format.format == FORMAT_PARQUET) {
    // DuckDB would write these as DOUBLE.
    written = type_replace(written, "HUGEINT", "DECIMAL(38,0)");
    written = type_replace(written, "UHUGEINT", "DECIMAL(38,0)");
  }
  if (strcmp(written, type) != 0) expression = arena_format("CAST(%s AS %s)", expression, written);
  if (out->format.format == FORMAT_CSV || is_partition(out, name)) {
    // A string is written without its JSON quotes.
    if (strcmp(written, "JSON") == 0) expression = arena_format("(%s ->> '$')", expression);
  } else if (out->format.format == FORMAT_JSONL) {
    expression = as_valid_json(expression, written);
  }
  names_add_unique(&out->names, name);
  ferry_bytes_quoted(&out->columns, out->names.items[out->names.count - 1], '"');
  ferry_bytes_format(&out->columns, ": %s, ", expression);
}

static const char *query(output *out, const char *rows, bool as_object) {
  size_t last = out->vector_types.count - 1;
  return arena_format(as_object ? "SELECT to_json({%s}) FROM %s%s" : "SELECT %s FROM %s%s",
                      arena_take(&out->columns),
                      out->spreads
                          ? arena_format("(SELECT *, unnest(v%zu) AS element FROM %s)", last, rows)
                          : arena_format("%s AS made", rows),
                      out->reorders ? arena_format(" ORDER BY made.v%zu", last) : "");
}

static ferry_status partition_options(const output *out, const char **sql, ferry_error *error) {
  const text_list *wanted = &out->settings->partition_by;
  if (wanted->count >= out->names.count) {
    return fail_usage(error, "--partition-by must leave a column for the files to hold");
  }
  const char *names = "";
  for (size_t i = 0; i < wanted->count; i++) {
    size_t index = 0;
    FERRY_TRY(names_require(&out->names, wanted->items[i], "the output", &index, error));
    names = arena_format("%s%s%s", names, i > 0 ? ", " : "",
                         arena_quoted(out->names.items[index], '"'));
  }
  *sql =
      arena_format("PARTITION_BY (%s)%s", names, out->format.tabs ? ", FILE_EXTENSION 'tsv'" : "");
  return FERRY_OK;
}

// DuckDB does one step of writing for each claim on the feed. Unless its own batches are several
// claims long, the steps pile up in memory. Its JSON format cannot set their length, so objects
// are written as the lines of a CSV, as that format does too.
#define TEXT_BATCHES ", ROW_GROUP_SIZE 65536, ROW_GROUP_SIZE_BYTES '32MiB'"

static const char *format_options(named_format format, bool folder) {
  if (format.format == FORMAT_PARQUET) return "parquet, ROW_GROUP_SIZE_BYTES '128MiB'";
  if (format.tabs) return "csv, HEADER true, DELIMITER e'\\t'" TEXT_BATCHES;
  if (format.format == FORMAT_CSV) return "csv, HEADER true" TEXT_BATCHES;
  return folder ? "json" : "csv, HEADER false, DELIMITER e'\\n', QUOTE '', ESCAPE ''" TEXT_BATCHES;
}

static ferry_status write_to_sink(output *out, database *db, batch_source source,
                                  ferry_error *error) {
  source.threads = 1;
  source.ordered = true;
  out->reorders = false;
  const char *rows = NULL;
  FERRY_TRY(feed_register(db, db->writing, source, &rows, error));
  return out->sink.take(out->sink.context, query(out, rows, false), error);
}

ferry_status output_write(output *out, database *db, batch_source source, ferry_error *error) {
  if (out->sink.take != NULL) return write_to_sink(out, db, source, error);
  bool folder = out->settings->partition_by.count > 0;
  const char *placing = "USE_TMP_FILE false";
  if (folder) FERRY_TRY(partition_options(out, &placing, error));
  // Threads that write in turn would queue rows without bound for a slow reader, and threads that
  // write partitions keep no order.
  source.threads = out->to.stream || folder ? 1 : db->threads;
  source.ordered = !out->reorders;
  const char *rows = NULL;
  FERRY_TRY(feed_register(db, db->writing, source, &rows, error));
  const char *compression = out->format.compression;
  const char *sql = arena_format(
      "COPY (%s) TO %s (FORMAT %s, %s%s)",
      query(out, rows, out->format.format == FORMAT_JSONL && !folder),
      arena_quoted(out->to.path, '\''), format_options(out->format, folder), placing,
      strcmp(compression, "none") != 0 ? arena_format(", COMPRESSION %s", compression) : "");
  ferry_status status = query_run(db->writing, sql, NULL, error);
  if (interrupted()) return fail_interrupted(error);
  if (status == FERRY_OK) return FERRY_OK;
  // The path in DuckDB's message is that of the draft.
  const char *cause = strstr(error->message, out->to.path);
  cause = cause != NULL && strstr(cause, "\": ") != NULL ? strstr(cause, "\": ") + strlen("\": ")
                                                         : error->message;
  return ferry_fail(error, FERRY_IO, "cannot write %s: %.*s", out->to.label,
                    (int)strcspn(cause, "\n"), cause);
}

void output_reset(output *out) {
  text_list_free(&out->vector_types);
  text_list_free(&out->names);
  ferry_bytes_free(&out->columns);
}

ferry_status output_close(output *out, ferry_status status, ferry_error *error) {
  output_reset(out);
  return target_close(&out->to, status, error);
}

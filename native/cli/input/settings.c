#include "cli/input/settings.h"

#include <strings.h>

// `words` has a word for the first reading, one for the second, and so on in turn.
static reading reading_among(const char *value, const char *const words[4]) {
  for (int i = 0; value != NULL && i < 4; i++) {
    if (strcasecmp(value, words[i]) == 0) return i % 2 == 0 ? READING_FIRST : READING_SECOND;
  }
  return READING_EITHER;
}

reading settings_number_reading(const data_settings *settings) {
  return reading_among(settings->decimal, (const char *[]){"point", "comma", ".", ","});
}

reading settings_date_reading(const data_settings *settings) {
  return reading_among(settings->date_order, (const char *[]){"dmy", "mdy", "dm", "md"});
}

static bool take_extension(span *path, const char *extension) {
  int length = (int)strlen(extension);
  if (span_length(*path) <= length || path->end[-length - 1] != '.' ||
      strncasecmp(path->end - length, extension, length) != 0) {
    return false;
  }
  path->end -= length + 1;
  return true;
}

named_format format_named(const char *name, const char *path) {
  static const struct {
    const char *name;
    data_format format;
    bool tabs;
  } known[] = {{"csv", FORMAT_CSV, false},         {"tsv", FORMAT_CSV, true},
               {"txt", FORMAT_CSV, false},         {"jsonl", FORMAT_JSONL, false},
               {"ndjson", FORMAT_JSONL, false},    {"json", FORMAT_JSONL, false},
               {"parquet", FORMAT_PARQUET, false}, {"orc", FORMAT_ORC, false},
               {"avro", FORMAT_AVRO, false}};
  span rest = span_of(path != NULL ? path : "");
  named_format named = {.compression = take_extension(&rest, "gz")    ? "gzip"
                                       : take_extension(&rest, "zst") ? "zstd"
                                                                      : "none"};
  for (size_t i = 0; i < sizeof known / sizeof *known; i++) {
    if (name != NULL ? strcasecmp(name, known[i].name) == 0
                     : take_extension(&rest, known[i].name)) {
      named.format = known[i].format;
      named.tabs = known[i].tabs;
      break;
    }
  }
  return named;
}

static ferry_status check_formats(const data_settings *settings, ferry_error *error) {
  const char *in = settings->input_format;
  const char *out = settings->output_format;
  data_format written = format_named(out, settings->output).format;
  if (format_is_read_in_java(written)) {
    return fail_usage(error, "ORC and Avro are only read. Write csv, tsv, jsonl or parquet");
  }
  if (out != NULL && written == FORMAT_UNKNOWN) {
    return fail_usage(error, "--format takes csv, tsv, jsonl or parquet, not '%s'", out);
  }
  if (in == NULL || format_named(in, NULL).format != FORMAT_UNKNOWN) return FERRY_OK;
  return fail_usage(error, "--input-format takes csv, tsv, jsonl, parquet, orc or avro, not '%s'",
                    in);
}

ferry_status settings_check(const data_settings *settings, ferry_error *error) {
  FERRY_TRY(check_formats(settings, error));
  if (settings->decimal != NULL && settings_number_reading(settings) == READING_EITHER) {
    return fail_usage(error, "--decimal takes point or comma, not '%s'", settings->decimal);
  }
  if (settings->date_order != NULL && settings_date_reading(settings) == READING_EITHER) {
    return fail_usage(error, "--date-order takes dmy or mdy, not '%s'", settings->date_order);
  }
  if (settings->max_row_mib < 1 || settings->max_row_mib > FERRY_MAX_VALUE_BYTES >> 20) {
    return fail_usage(error, "--max-row-mib is from 1 to %ld", FERRY_MAX_VALUE_BYTES >> 20);
  }
  const char *encoding = settings->encoding;
  if (encoding != NULL && strcasecmp(encoding, "utf-8") != 0 &&
      strcasecmp(encoding, "utf-16") != 0 && strcasecmp(encoding, "latin-1") != 0) {
    return fail_usage(error, "--encoding takes utf-8, utf-16 or latin-1, not '%s'", encoding);
  }
  const char *delimiter = settings->delimiter;
  if (delimiter != NULL && strlen(delimiter) != 1 && strcmp(delimiter, "\\t") != 0) {
    return fail_usage(error, "--delimiter takes one character or \\t, not '%s'", delimiter);
  }
  return FERRY_OK;
}

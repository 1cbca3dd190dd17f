#include "cli/sql/hiveql.h"

#include <stdlib.h>

#include "cli/sql/tokens.h"
#include "cli/text.h"

// clang-format off
static const char *const OPENINGS[] = {
    "ADD", "ANALYZE TABLE", "CREATE DATABASE", "CREATE EXTERNAL", "CREATE TEMPORARY EXTERNAL",
    "DESC EXTENDED", "DESC FORMATTED", "DESCRIBE EXTENDED", "DESCRIBE FORMATTED", "DROP DATABASE",
    "DROP TEMPORARY MACRO", "LOAD DATA", "MSCK", "SET HIVECONF", "SET HIVEVAR", "SHOW COLUMNS",
    "SHOW CREATE TABLE", "SHOW PARTITIONS", "SOURCE"};

static const char *const PHRASES[] = {
    "ADD COLUMNS", "ADD IF NOT EXISTS PARTITION", "ADD PARTITION", "CLUSTER BY", "CLUSTERED BY",
    "DISTRIBUTE BY", "DIV", "DROP PARTITION", "INSERT INTO TABLE", "INSERT OVERWRITE",
    "LATERAL VIEW", "LEFT SEMI", "PARTITIONED BY", "REGEXP", "RLIKE", "ROW FORMAT", "SORT BY",
    "STORED AS", "TBLPROPERTIES", "TEMPORARY MACRO", "WITH CUBE", "WITH ROLLUP"};
// clang-format on

// Hive's functions that DuckDB lacks, or calls with other arguments.
static const char FUNCTIONS[] =
    "add_months aes_decrypt aes_encrypt array bround collect_list collect_set context_ngrams conv "
    "crc32 create_union date_add date_format date_sub datediff elt explode field find_in_set "
    "format_number from_unixtime from_utc_timestamp get_json_object histogram_numeric in_file "
    "initcap inline isnotnull isnull java_method json_tuple locate map mask mask_first_n mask_hash "
    "mask_last_n mask_show_first_n mask_show_last_n months_between named_struct negative next_day "
    "ngrams nvl parse_url parse_url_tuple percentile percentile_approx pmod posexplode positive "
    "rand "
    "reflect sentences sha sha2 shiftleft shiftright shiftrightunsigned size sort_array "
    "sort_array_by soundex space stack std str_to_map struct substring_index to_date "
    "to_unix_timestamp to_utc_timestamp trunc unbase64 unix_timestamp width_bucket xpath "
    "xpath_boolean xpath_double xpath_float xpath_int xpath_long xpath_number xpath_short "
    "xpath_string";

static bool starts_any(const char *at, const char *const *phrases, size_t count) {
  for (size_t i = 0; i < count; i++) {
    if (ferry_skip_words(&at, FERRY_SQL_DUCKDB, phrases[i])) return true;
  }
  return false;
}

static bool is_hives_syntax(ferry_token token) {
  ferry_token next = ferry_after(token);
  return starts_any(token.start, PHRASES, FERRY_COUNT(PHRASES)) || *token.start == '`' ||
         (*token.start == '$' && token.start[1] == '{') ||
         (ferry_is_any_word(token, "ARRAY MAP STRUCT UNIONTYPE") && ferry_is_symbol(next, '<')) ||
         (ferry_is_any_word(token, "ARRAY") && ferry_is_symbol(next, '(') &&
          !ferry_is_any_word(ferry_after(next), "SELECT FROM WITH"));
}

static bool is_blamed_function(ferry_token token, const char *message) {
  if (!ferry_is_symbol(ferry_after(token), '(') || !ferry_is_any_word(token, FUNCTIONS))
    return false;
  char *name = sql_token_name(token, true);
  char *forms[] = {text_format("with name %s does not exist", name), text_format("'%s(", name)};
  // DuckDB's date_add is a macro for the operator.
  bool blamed = strcasestr(message, forms[0]) != NULL || strcasestr(message, forms[1]) != NULL ||
                (strcmp(name, "date_add") == 0 && strstr(message, "+(") != NULL);
  free(name);
  free(forms[0]);
  free(forms[1]);
  return blamed;
}

static bool has_mark(const char *statement, const ferry_error *error) {
  bool is_unparsed = error->status == FERRY_UNSUPPORTED || strstr(error->message, "Parser Error");
  if (!is_unparsed && !strstr(error->message, "Binder Error") &&
      !strstr(error->message, "Catalog Error")) {
    return false;
  }
  if (starts_any(statement, OPENINGS, FERRY_COUNT(OPENINGS))) return true;
  for (ferry_token token = sql_token_at(statement); !ferry_is_last(token);
       token = ferry_after(token)) {
    if (is_unparsed ? is_hives_syntax(token) : is_blamed_function(token, error->message))
      return true;
  }
  return false;
}

void sql_point_to_hive(const char *statement, ferry_error *error) {
  if (!has_mark(statement, error)) return;
  char *said = text_format("%s", error->message);
  int first = (int)strcspn(said, "\n");
  const char *pointer = "This looks like HiveQL, which `ferry hive` runs as typed.";
  // Where a first line ends in a colon, it leads to what follows.
  if (first > 0 && said[first - 1] == ':') {
    ferry_describe(error, error->status, "%s %s", pointer, said);
  } else {
    ferry_describe(error, error->status, "%.*s\n%s%s", first, said, pointer, said + first);
  }
  free(said);
}

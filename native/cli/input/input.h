// An input's columns, and the SQL that reads them. All its texts are in the arena.
#ifndef FERRY_CLI_INPUT_INPUT_H
#define FERRY_CLI_INPUT_INPUT_H

#include "cli/database/database.h"
#include "cli/input/files.h"

/// How much the file says about a column's type.
typedef enum origin {
  ORIGIN_TYPED,        ///< All there is to say.
  ORIGIN_TEXT,         ///< Nothing: a CSV's cell or a partition's value.
  ORIGIN_JSON_STRING,  ///< Text, though it may be a date, which JSON has no type for.
  ORIGIN_JSON_NUMBER,  ///< A number, read as text so that it keeps its digits.
  ORIGIN_JSON_VALUE    ///< Nested, or of several kinds. Read as JSON.
} origin;

typedef struct input_column {
  const char *name;
  origin origin;
  const char *source;       ///< A SQL expression over the input's `relation`.
  const char *type;         ///< Of `source`, as DuckDB writes it.
  const char *nested_type;  ///< For ORIGIN_JSON_VALUE, what it holds. NULL if that varies.
  struct profile *profile;
} input_column;

typedef struct input {
  database db;
  const data_settings *settings;
  const char *label;  ///< For messages.
  file_set files;
  const char *relation;  ///< What follows FROM.
  /// For a CSV, the same without the filter that drops rows of only delimiters. It may be NULL.
  const char *unfiltered;
  bool semicolons;  ///< A CSV from where `1.234` is as likely to be a thousand.
  /// A scan may rely on guesses that it confirms on the way, such as a profile; see job_apply.
  bool may_guess;
  bool guessed;  ///< It does, and the scan has not read all rows yet.
  atomic_bool misguessed;
  text_list names;
  input_column *columns;  ///< One for each name.
} input;

/// `wanted` are names that the input is expected to have. Close `in` whatever the status.
ferry_status input_open(input *in, const data_settings *settings, const text_list *wanted,
                        ferry_error *error);
void input_close(input *in);

ferry_status input_find(const input *in, const char *name, input_column **out, ferry_error *error);

/// Gives an array in the arena, with a column for each name.
ferry_status input_find_all(const input *in, const text_list *names, input_column ***out,
                            ferry_error *error);

/// Adds a column for each of `names` that is none yet, but a path such as `a.b` into a nested one.
/// Pointers to columns are no longer valid afterwards.
void input_add_members(input *in, const text_list *names);

/// A SQL expression for the column as VARCHAR.
const char *input_text_of(const input_column *column);

/// A SQL expression for a column as its `nested_type`.
const char *input_nested_of(const input_column *column);

/// Rewrites DuckDB's complaint about the input in the tool's terms, and returns its status.
ferry_status input_explain(const input *in, ferry_error *error);

/// For the reader of each format, which adds the columns and sets `relation`.
input_column *input_add(input *in, const char *name, origin from, const char *type);
/// Gives the columns of the table function `reader` the names that input_add has chosen.
void input_set_relation(input *in, const char *reader);
ferry_status input_open_csv(input *in, const text_list *wanted, ferry_error *error);
ferry_status input_open_json(input *in, ferry_error *error);
ferry_status input_open_in_java(input *in, ferry_error *error);

#endif

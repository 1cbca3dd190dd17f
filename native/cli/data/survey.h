// What a column of text holds, found by looking at its cells.
#ifndef FERRY_CLI_DATA_SURVEY_H
#define FERRY_CLI_DATA_SURVEY_H

#include "cli/data/input.h"

typedef enum cell_kind { KIND_NUMBER, KIND_DATE, KIND_BOOLEAN, KIND_TEXT } cell_kind;

/// Over the cells that scan as one kind under one reading.
typedef struct tally {
  int64_t count;
  bool two_readings, respelled, padded, scientific, has_time, has_zone;
  bool past_bigint;
  int whole_digits, fraction_digits, significant_digits, exponent;
} tally;

typedef struct survey {
  bool whole;      ///< Later rows cannot change the findings. Otherwise it is of the first rows.
  int64_t cells;   ///< Neither NULL nor blank.
  int64_t blanks;  ///< Strings that are empty or only spaces.
  int64_t booleans;
  tally tallies[2][2];  ///< By KIND_NUMBER or KIND_DATE, and by reading.
  bool commas;          ///< Some number has one.
  int64_t odd_cells;    ///< Of none of the kinds.
  int64_t first_odd_row;
  char first_odd[64];
} survey;

/// Gives each of the columns a survey, of all rows if `whole`, in one pass. Surveys are kept.
ferry_status survey_columns(input *in, input_column *const *columns, size_t count, bool whole,
                            ferry_error *error);

/// The reading of numbers or dates that the options or else the cells call for.
reading survey_reading(const input *in, const input_column *column, cell_kind kind);

/// Whether some cell has two readings, and nothing decides between them.
bool survey_is_ambiguous(const input *in, const input_column *column, cell_kind kind);

/// The kind of most cells, and whether it is that of all.
cell_kind survey_kind(const survey *found, bool *all);

/// Whether any cell is a number or a date, or the first that is neither has a digit.
bool survey_has_digits(const survey *found);

/// How far a type may stray from the cells as they are written. Each allows what is before it.
typedef enum liberty {
  LIBERTY_NONE,      ///< Only plain numbers, ISO dates and booleans: for values that pass through.
  LIBERTY_SPELLING,  ///< `1,234.50` is a number and `23.03.2019` a date.
  LIBERTY_PADDING,   ///< `007` is 7, and a column without values is of numbers.
  LIBERTY_INTEGER,   ///< INTEGER in place of BIGINT where it is wide enough.
  LIBERTY_DOUBLE,    ///< DOUBLE in place of any number.
  LIBERTY_TEXT       ///< VARCHAR in place of anything.
} liberty;

/// The type that holds every cell of a column with a whole survey. For `free`.
char *survey_type(const input *in, const input_column *column, liberty allowed);

/// Says why a column that is mostly of one kind is text all the same, or returns NULL. For `free`.
char *survey_doubt(const input_column *column);

#endif

// Just enough of DuckDB's tokens to split a script and to find the calls in a statement.
#ifndef FERRY_CLI_SQL_TOKENS_H
#define FERRY_CLI_SQL_TOKENS_H

#include <stdbool.h>

typedef enum sql_token_kind {
  SQL_END,  ///< Also where a quote or comment is still open.
  SQL_WORD,
  SQL_QUOTED_NAME,  ///< In double quotes, or in backticks as other engines have it.
  SQL_STRING,
  SQL_SYMBOL
} sql_token_kind;

typedef struct sql_token {
  sql_token_kind kind;
  const char *start;
  const char *end;
} sql_token;

/// The first token from `at` on, past spaces and comments.
sql_token sql_token_at(const char *at);
static inline sql_token sql_token_after(sql_token token) { return sql_token_at(token.end); }

/// Whether it is one of the space-separated `words`, in any letter case.
bool sql_is_word(sql_token token, const char *words);

static inline bool sql_is_symbol(sql_token token, char symbol) {
  return token.kind == SQL_SYMBOL && *token.start == symbol;
}

static inline bool sql_is_name(sql_token token) {
  return token.kind == SQL_WORD || token.kind == SQL_QUOTED_NAME;
}

/// The name without its quotes, for `free`.
char *sql_token_name(sql_token token, bool lower_case);

/// Skips spaces and comments, also those after `#`, up to where a statement may begin.
const char *sql_statement_start(const char *at);

/// Just past the semicolon of the statement at `start`, ferry's or DuckDB's, or NULL.
const char *sql_statement_end(const char *start);

#endif

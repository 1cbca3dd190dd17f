#include "cli/hive/split.h"

#include "base/scanner.h"
#include "cli/text.h"

typedef enum piece_kind { PLAIN, QUOTED, BLANK, ESCAPED_SEMICOLON } piece_kind;

typedef struct piece {
  piece_kind kind;
  const char *end;
} piece;

// What follows one of these is no SQL, so `/*` may be part of a path, and `'` an apostrophe.
static bool is_command(const char *start) {
  ferry_token word = {FERRY_TOKEN_WORD, FERRY_SQL_HIVE, start, start + ferry_word_bytes(start)};
  return *start == '!' || ferry_is_any_word(word, "SET ADD DELETE LIST SOURCE DFS");
}

static piece quoted_at(const char *open, bool in_command) {
  const char *at = open + 1;
  for (; *at != *open && *at != '\0' && !(in_command && ferry_ends_line(at)); at++) {
    if (*at == '\\' && *open != '`' && at[1] != '\0') at++;
  }
  if (*at == *open) return (piece){QUOTED, at + 1};
  return in_command ? (piece){PLAIN, open + 1} : (piece){QUOTED, at};
}

// ferry's own scanner will not do: Hive's comments do not nest, and `#` begins none.
static piece piece_at(const char *at, bool in_command) {
  if (at[0] == '-' && at[1] == '-') return (piece){BLANK, ferry_line_end(at)};
  if (at[0] == '/' && at[1] == '*' && !in_command) {
    const char *close = strstr(at + 2, "*/");
    // Hive's parser has hints, and complains of a comment that never closes.
    if (close == NULL) return (piece){QUOTED, strchr(at, '\0')};
    return (piece){at[2] == '+' ? QUOTED : BLANK, close + 2};
  }
  if (*at == '\'' || *at == '"' || *at == '`') return quoted_at(at, in_command);
  if (at[0] == '\\' && at[1] == ';') return (piece){ESCAPED_SEMICOLON, at + 2};
  return ferry_space_bytes(at) > 1 ? (piece){BLANK, at + ferry_space_bytes(at)}
                                   : (piece){PLAIN, at + 1};
}

const char *hive_statement_start(const char *at) {
  while (*at != '\0') {
    piece next = piece_at(at, false);
    if (next.kind != BLANK && ferry_space_bytes(at) == 0) break;
    at = next.end;
  }
  return at;
}

const char *hive_statement_end(const char *start) {
  bool in_command = is_command(start);
  for (const char *at = start; *at != '\0'; at = piece_at(at, in_command).end) {
    if (*at == ';') return at + 1;
  }
  return NULL;
}

char *hive_statement_text(const char *statement) {
  bool in_command = is_command(statement);
  char *text = allocate(strlen(statement) + 1, 1);
  char *to = text;
  for (const char *at = statement; *at != '\0' && *at != ';';) {
    piece next = piece_at(at, in_command);
    if (next.kind == BLANK) *to++ = ' ';
    if (next.kind == ESCAPED_SEMICOLON) at++;
    for (; at < next.end; at++) {
      if (ferry_ends_line(at)) {
        *to++ = '\n';
      } else if (next.kind != BLANK && *at != '\r') {
        *to++ = *at;
      }
    }
  }
  return text;
}

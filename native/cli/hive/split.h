// Where the statements of a Hive script begin and end.
#ifndef FERRY_CLI_HIVE_SPLIT_H
#define FERRY_CLI_HIVE_SPLIT_H

/// As a script_language has them.
const char *hive_statement_start(const char *at);
const char *hive_statement_end(const char *start);

/// The statement as Hive's parser takes it, for `free`: without comments or its semicolon, and with
/// each line where it was.
char *hive_statement_text(const char *statement);

#endif

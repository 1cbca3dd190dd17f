// DuckDB's messages, made to fit a ferry_error and a reader.
#include <errno.h>
#include <pthread.h>

#include "cli/database/calls.h"

enum { KEPT_START = 400, KEPT_END = 1500, KEPT_CAUSES = 8 };

static pthread_mutex_t causes_lock = PTHREAD_MUTEX_INITIALIZER;
// Several threads may fail at once, and DuckDB reports any one of them.
static ferry_error causes[KEPT_CAUSES];
static size_t cause_count;

void database_keep_cause(const ferry_error *cause) {
  pthread_mutex_lock(&causes_lock);
  causes[cause_count++ % KEPT_CAUSES] = *cause;
  pthread_mutex_unlock(&causes_lock);
}

static bool find_cause(duckdb_v2_str text, ferry_error *error) {
  pthread_mutex_lock(&causes_lock);
  bool found = false;
  for (size_t age = 1; !found && age <= cause_count && age <= KEPT_CAUSES; age++) {
    const ferry_error *cause = &causes[(cause_count - age) % KEPT_CAUSES];
    found = memmem(text.ptr, text.len, cause->message, strlen(cause->message)) != NULL;
    if (found) *error = *cause;
  }
  pthread_mutex_unlock(&causes_lock);
  return found;
}

// A write on another thread fails with its cause inside a JSON object.
static void unwrap(ferry_error *error) {
  static const char KEY[] = "\"exception_message\":\"";
  const char *at = strstr(error->message, KEY);
  if (at == NULL) return;
  char inner[sizeof error->message];
  char *to = inner;
  for (at += strlen(KEY); *at != '"' && *at != '\0'; at++) {
    if (*at == '\\' && at[1] != '\0') at++;
    *to++ = *at;
  }
  *to = '\0';
  ferry_describe(error, error->status, "IO Error: %s", inner);
}

static int errno_in(const char *message) {
  static const int numbers[] = {EFBIG, ENOSPC, EDQUOT};
  const char *last = strrchr(message, ':');
  for (size_t i = 0; last != NULL && i < FERRY_COUNT(numbers); i++) {
    if (strstr(last, strerror(numbers[i])) != NULL) return numbers[i];
  }
  return 0;
}

ferry_status database_check(DUCKDB_V2_ERROR code, duckdb_v2_error_info_handle *info,
                            ferry_error *error) {
  duckdb_v2_str text = {0};
  if (code != DUCKDB_V2_ERROR_NONE && *info != NULL) duckdb_v2_error_info_get_text(*info, &text);
  if (error == NULL || text.len == 0) return duck_v2_check(code, info, error);
  if (code != DUCKDB_V2_ERROR_RUNTIME_INTERRUPT && find_cause(text, error)) {
    duckdb_v2_error_info_destroy(info);
    return error->status;
  }
  // The cause of a fault in a CSV comes after the row, which may be of any length.
  bool cut = text.len > KEPT_START + KEPT_END && strstr(text.ptr, "\nOriginal Line: ") != NULL;
  char start[KEPT_START];
  char end[KEPT_END + 1];
  if (cut) {
    const char *from = text.ptr + text.len - KEPT_END;
    while ((*from & 0xC0) == 0x80) from++;
    ferry_copy_clipped(start, sizeof start, text.ptr, text.len);
    ferry_copy_clipped(end, sizeof end, from, strlen(from));
  }
  ferry_status status = duck_v2_check(code, info, error);
  if (cut) ferry_describe(error, status, "%s...%s", start, end);
  if (strncmp(error->message, "IO Error: ", strlen("IO Error: ")) == 0) {
    unwrap(error);
    ferry_describe(error, status, "%s%s", error->message, write_remedy(errno_in(error->message)));
  }
  return status;
}

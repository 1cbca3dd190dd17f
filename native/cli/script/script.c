#include "cli/script/script.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/interrupt.h"

enum { MAX_STATEMENT_BYTES = 16 << 20, READ_BYTES = 1 << 16, LINGER_MILLIS = 20 };

static const char BYTE_ORDER_MARK[] = "\xEF\xBB\xBF";

static void stop(script_reader *script, ferry_error *error) {
  if (script->name != NULL) ferry_error_prefix(error, "%s: ", script->name);
  report_error(error);
  script->failed = script->stopped = true;
}

static void stop_at_limit(script_reader *script) {
  ferry_error error;
  ferry_describe(&error, FERRY_LIMIT,
                 "the statement at line %zu is longer than the limit of %d MiB",
                 script->lines_before + 1, MAX_STATEMENT_BYTES >> 20);
  stop(script, &error);
}

static void pass(script_reader *script, const char *from, const char *to) {
  for (; from < to; from++) {
    script->lines_before += ferry_ends_line(from);
    script->columns_before =
        ferry_ends_line(from) ? 0 : script->columns_before + ((*from & 0xC0) != 0x80);
  }
}

static void run(script_reader *script, const char *start, const char *end) {
  if (*start == ';' || start == end) return;
  if (end - start > MAX_STATEMENT_BYTES) {
    stop_at_limit(script);
    return;
  }
  char *statement = memcpy(allocate((size_t)(end - start) + 1, 1), start, (size_t)(end - start));
  ferry_error error;
  ferry_status status =
      interrupted() ? fail_interrupted(&error) : script->language->run(script, statement, &error);
  free(statement);
  script->stopped = script->quit || ferror(results());
  if (status == FERRY_OK) return;
  // One with no message has been reported already.
  if (*error.message != '\0') report_error(&error);
  script->failed = true;
  if (!script->keep_going || status == FERRY_CANCELLED) script->stopped = true;
}

static void run_pending(script_reader *script, bool is_all) {
  const char *at = script->pending;
  bool is_first = script->lines_before == 0 && script->columns_before == 0;
  if (is_first && strncmp(at, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0) {
    at += strlen(BYTE_ORDER_MARK);
  }
  while (!script->stopped && *at != '\0') {
    const char *start = script->language->start(at);
    const char *end = script->language->end(start);
    if (end == NULL && !is_all) break;
    if (end == NULL) end = script->pending + script->length;
    pass(script, at, start);
    run(script, start, end);
    pass(script, start, end);
    at = end;
  }
  script->length -= (size_t)(at - script->pending);
  memmove(script->pending, at, script->length + 1);
}

void script_feed(script_reader *script, const char *text, size_t length) {
  if (memchr(text, '\0', length) != NULL) {
    ferry_error error;
    ferry_describe(&error, FERRY_SYNTAX, "the script has a zero byte; save it as UTF-8 text");
    stop(script, &error);
    return;
  }
  script->pending = reallocate(script->pending, script->length + length + 1, 1);
  memcpy(script->pending + script->length, text, length);
  script->length += length;
  script->pending[script->length] = '\0';
  if (memchr(text, ';', length) != NULL) run_pending(script, false);
  if (script->length > MAX_STATEMENT_BYTES && !script->stopped) stop_at_limit(script);
}

void script_finish(script_reader *script) {
  if (script->pending != NULL) run_pending(script, true);
}

bool script_is_open(const script_reader *script) {
  return script->pending != NULL && *script->language->start(script->pending) != '\0';
}

void script_clear(script_reader *script) {
  free(script->pending);
  *script = (script_reader){.language = script->language,
                            .session = script->session,
                            .name = script->name,
                            .keep_going = script->keep_going};
}

// An open statement is scanned again with each piece, so pieces grow with it while input keeps up.
static ssize_t read_piece(int descriptor, char *piece, size_t wanted) {
  size_t filled = 0;
  do {
    ssize_t count = read(descriptor, piece + filled, wanted - filled);
    if (count <= 0) return filled > 0 ? (ssize_t)filled : count;
    filled += (size_t)count;
  } while (filled + READ_BYTES < wanted &&
           poll(&(struct pollfd){descriptor, POLLIN, 0}, 1, LINGER_MILLIS) > 0);
  return (ssize_t)filled;
}

void script_read(script_reader *script, int descriptor) {
  char *piece = NULL;
  while (!script->stopped) {
    size_t wanted = READ_BYTES + script->length / 2;
    piece = reallocate(piece, wanted, 1);
    ssize_t count = read_piece(descriptor, piece, wanted);
    if (count == 0) break;
    if (count > 0) {
      script_feed(script, piece, (size_t)count);
    } else if (errno != EINTR || interrupted()) {
      ferry_error error;
      ferry_describe(&error, interrupted() ? FERRY_CANCELLED : FERRY_IO, "cannot read: %m");
      stop(script, &error);
    }
  }
  free(piece);
  script_finish(script);
}

bool script_read_file(script_reader *script, const char *file) {
  int descriptor = open(file, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) {
    report_failure("cannot read %s: %m", file);
    script->failed = script->stopped = true;
    return false;
  }
  script->name = file;
  script_read(script, descriptor);
  script->name = NULL;
  script->lines_before = script->columns_before = 0;
  close(descriptor);
  return true;
}

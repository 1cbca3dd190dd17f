#include "cli/check/arena.h"

#include <limits.h>
#include <obstack.h>
#include <stdalign.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum { CHUNK_BYTES = 64 << 10 };

static _Thread_local struct obstack stack;
static _Thread_local bool started;

static struct obstack *arena(void) {
  if (!started) obstack_specify_allocation(&stack, CHUNK_BYTES, alignof(max_align_t), malloc, free);
  started = true;
  return &stack;
}

void *arena_allocate(size_t count, size_t size) {
  if (size > 0 && count > INT_MAX / size) exit(report_failure("a value is too large to generate"));
  // NOLINTNEXTLINE(clang-analyzer-core.NullPointerArithm): how obstack.h aligns an address.
  return memset(obstack_alloc(arena(), (int)(count * size)), 0, count * size);
}

char *arena_copy(const void *bytes, size_t size) {
  char *copy = arena_allocate(size + 1, 1);
  return size == 0 ? copy : memcpy(copy, bytes, size);
}

const char *arena_format(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  obstack_vprintf(arena(), format, arguments);
  va_end(arguments);
  obstack_1grow(arena(), '\0');
  return obstack_finish(arena());
}

const char *arena_adopt(char *text) {
  const char *copy = arena_format("%s", text != NULL ? text : "");
  free(text);
  return copy;
}

void *arena_mark(void) { return arena_allocate(1, 1); }

void arena_release(void *mark) {
  obstack_free(arena(), mark);
  started = mark != NULL;
}

#include "buffers/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "buffers/memory.h"

const char *ferry_version(void) { return FERRY_VERSION; }

const char *ferry_status_name(ferry_status status) {
  static const char *const names[] = {
      [FERRY_OK] = "ok",
      [FERRY_INVALID] = "invalid",
      [FERRY_NO_MEMORY] = "no memory",
      [FERRY_NOT_FOUND] = "not found",
      [FERRY_MISMATCH] = "mismatch",
      [FERRY_THROWN] = "thrown",
      [FERRY_BAD_VALUE] = "bad value",
      [FERRY_CANCELLED] = "cancelled",
      [FERRY_TIMEOUT] = "timeout",
      [FERRY_POISONED] = "poisoned",
      [FERRY_LIMIT] = "limit",
      [FERRY_JVM] = "jvm",
      [FERRY_BAD_STATE] = "bad state",
      [FERRY_IO] = "io",
      [FERRY_SYNTAX] = "syntax",
      [FERRY_EXISTS] = "exists",
      [FERRY_UNSUPPORTED] = "unsupported",
  };
  return (size_t)status < FERRY_COUNT(names) ? names[status] : "unknown";
}

void ferry_copy_clipped(char *buffer, size_t size, const char *text, size_t length) {
  if (length >= size) {
    length = size - 1;
    while (length > 0 && ((unsigned char)text[length] & 0xC0) == 0x80) length--;
  }
  memmove(buffer, text, length);
  buffer[length] = '\0';
}

// `rest` may be the message itself.
static void set_message(ferry_error *error, const char *format, va_list arguments,
                        const char *rest) {
  char text[sizeof error->message + 8];
  (void)vsnprintf(text, sizeof text, format, arguments);
  size_t length = strlen(text);
  (void)snprintf(text + length, sizeof text - length, "%s", rest);
  ferry_copy_clipped(error->message, sizeof error->message, text, strlen(text));
}

void ferry_describe(ferry_error *error, ferry_status status, const char *format, ...) {
  if (error == NULL) return;
  va_list arguments;
  va_start(arguments, format);
  set_message(error, format, arguments, "");
  va_end(arguments);
  error->status = status;
  error->row = -1;
  error->trace[0] = '\0';
}

void ferry_error_prefix(ferry_error *error, const char *format, ...) {
  if (error == NULL) return;
  va_list arguments;
  va_start(arguments, format);
  set_message(error, format, arguments, error->message);
  va_end(arguments);
}

#include "duckdb/failure.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void duck_describe(ferry_error *error, ferry_status status, const char *format, ...) {
  char message[sizeof error->message + 1];
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  // Half a character would make the whole message unreadable to Python.
  size_t length = strnlen(message, sizeof error->message - 1);
  while (length > 0 && (message[length] & 0xC0) == 0x80) length--;
  memcpy(error->message, message, length);
  error->message[length] = '\0';
  error->status = status;
  error->row = -1;
  error->trace[0] = '\0';
}

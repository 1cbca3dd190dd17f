#include "cli/hive/message.h"

#include <inttypes.h>
#include <stdlib.h>

void message_add_span(message *to, span text) {
  if (to->count == to->capacity) {
    to->capacity = 2 * to->capacity + 8;
    to->items = reallocate(to->items, to->capacity, sizeof *to->items);
  }
  ferry_value *added = &to->items[to->count++];
  *added = (ferry_value){.is_null = text.at == NULL};
  if (text.at == NULL) return;
  size_t length = (size_t)(text.end - text.at);
  added->bytes = (ferry_span){memcpy(allocate(length + 1, 1), text.at, length), (int64_t)length};
}

void message_add(message *to, const char *text) {
  message_add_span(to, text != NULL ? span_of(text) : (span){0});
}

void message_add_number(message *to, int64_t number) {
  char digits[24];
  snprintf(digits, sizeof digits, "%" PRId64, number);
  message_add(to, digits);
}

void message_free(message *freed) {
  for (size_t i = 0; i < freed->count; i++) free((char *)freed->items[i].bytes.data);
  free(freed->items);
  *freed = (message){0};
}

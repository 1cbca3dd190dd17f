// What the command and its driver in Java tell each other: a word, and then texts.
// dev.ferry.hiveql.session.Command lists them.
#ifndef FERRY_CLI_HIVE_MESSAGE_H
#define FERRY_CLI_HIVE_MESSAGE_H

#include "cli/text.h"

/// One to send, which owns its texts. Zero is empty.
typedef struct message {
  ferry_value *items;
  size_t count;
  size_t capacity;
} message;

/// Each adds a copy, or a NULL for a null pointer.
void message_add(message *to, const char *text);
void message_add_span(message *to, span text);
void message_add_number(message *to, int64_t number);
void message_free(message *freed);

/// Of one that was received. Empty for a NULL, and past the last.
static inline const char *message_text(ferry_items received, int64_t index) {
  return index < received.count && !received.values[index].is_null
             ? received.values[index].bytes.data
             : "";
}

static inline bool message_is(ferry_items received, const char *word) {
  return strcmp(message_text(received, 0), word) == 0;
}

#endif

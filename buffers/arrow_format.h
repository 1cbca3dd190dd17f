// What an Arrow field's format string says about its type and its memory.
#ifndef FERRY_BUFFERS_ARROW_FORMAT_H
#define FERRY_BUFFERS_ARROW_FORMAT_H

#include "ferry.h"

#define FERRY_ARROW_EXTENSION_KEY "ARROW:extension:name"

typedef struct ferry_arrow_format {
  ferry_type_parts type;  ///< Without children and names. Unused if the layout is encoded.
  ferry_layout layout;
  int32_t width;
  int32_t buffer_count;  ///< String views have their data buffers besides.
  const char *tags;      ///< A union's type codes, with commas between.
} ferry_arrow_format;

/// Reads one level of `schema`, and checks that it has the children that its format needs.
/// Errors: FERRY_UNSUPPORTED, FERRY_INVALID.
ferry_status ferry_arrow_read_format(const struct ArrowSchema *schema, ferry_arrow_format *out,
                                     ferry_error *error);

/// Fills `members` so that it turns a union's tag into its member's index.
/// Errors: FERRY_INVALID unless `tags` has `count` different type codes.
ferry_status ferry_arrow_read_tags(const char *tags, int64_t count, uint8_t members[128],
                                   ferry_error *error);

#endif

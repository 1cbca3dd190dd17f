// A C string as a column of one row.
#ifndef FERRY_BASE_TEXT_COLUMN_H
#define FERRY_BASE_TEXT_COLUMN_H

#include <string.h>

#include "ferry.h"

/// It fills in `offsets`, which must last as long as the column.
static inline ferry_column ferry_text_column(const char *text, int64_t offsets[static 2]) {
  offsets[0] = 0;
  offsets[1] = (int64_t)strlen(text);
  return (ferry_column){.layout = FERRY_LAYOUT_OFFSETS,
                        .width = sizeof *offsets,
                        .length = 1,
                        .values = offsets,
                        .data = text,
                        .data_size = offsets[1]};
}

#endif

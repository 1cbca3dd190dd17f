// Copies columns into rows.
#ifndef FERRY_BUFFERS_TRANSPOSE_H
#define FERRY_BUFFERS_TRANSPOSE_H

#include "ferry.h"

/// One column's way into a row: `width` bytes from `cells + row * step`, to `offset` in the row.
typedef struct ferry_lane {
  const char *cells;
  int32_t step;
  int32_t width;  ///< 1, 2, 4, 8, 16 or 32.
  int32_t offset;
} ferry_lane;

/// Writes the `count` rows from `first` to `rows`, `pitch` bytes apart. Lanes that follow each
/// other in the list must follow each other in the row.
void ferry_transpose(const ferry_lane *lanes, size_t lane_count, int64_t first, int64_t count,
                     char *rows, int64_t pitch);

#endif

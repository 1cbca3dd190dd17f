// Vector code that moves several lanes of one width together.
#ifndef FERRY_BUFFERS_TRANSPOSE_KERNELS_H
#define FERRY_BUFFERS_TRANSPOSE_KERNELS_H

#include <stdint.h>

enum { FERRY_MOST_LANES = 8, FERRY_KERNEL_ROWS = 8 };

typedef struct ferry_transposer {
  int32_t width;
  int32_t lanes;
  /// `count` is a multiple of FERRY_KERNEL_ROWS.
  void (*move)(const char *const *cells, int64_t count, char *rows, int64_t pitch);
} ferry_transposer;

/// Those that this processor can run, the best first. One of no lanes ends the list.
/// Not thread-safe: call it once.
const ferry_transposer *ferry_transposers(void);

#endif

#include "buffers/transpose.h"

#include <pthread.h>
#include <string.h>

#include "buffers/transpose_kernels.h"

static pthread_once_t kernels_once = PTHREAD_ONCE_INIT;
static const ferry_transposer *kernels;

static void choose_kernels(void) { kernels = ferry_transposers(); }

__attribute__((always_inline)) static inline void copy_cells(const char *cells, int64_t step,
                                                             int64_t count, char *rows,
                                                             int64_t pitch, size_t width) {
  for (int64_t row = 0; row < count; row++) memcpy(rows + row * pitch, cells + row * step, width);
}

static void copy_lane(const ferry_lane *lane, int64_t first, int64_t count, char *rows,
                      int64_t pitch) {
  const char *cells = lane->cells + first * lane->step;
  rows += lane->offset;
  // A constant width turns each memcpy into one move.
#define COPY_IF(bytes) \
  if (lane->width == (bytes)) copy_cells(cells, lane->step, count, rows, pitch, bytes)
  COPY_IF(1);
  COPY_IF(2);
  COPY_IF(4);
  COPY_IF(8);
  COPY_IF(16);
  COPY_IF(32);
}

static const ferry_transposer *kernel_for(const ferry_lane *lanes, size_t left) {
  int32_t alike = 0;
  while ((size_t)alike < left && alike < FERRY_MOST_LANES && lanes[alike].width == lanes->width &&
         lanes[alike].step == lanes->width) {
    alike++;
  }
  for (const ferry_transposer *kernel = kernels; kernel->lanes > 0; kernel++) {
    if (kernel->width == lanes->width && kernel->lanes <= alike) return kernel;
  }
  return NULL;
}

void ferry_transpose(const ferry_lane *lanes, size_t lane_count, int64_t first, int64_t count,
                     char *rows, int64_t pitch) {
  pthread_once(&kernels_once, choose_kernels);
  for (const ferry_lane *end = lanes + lane_count; lanes < end;) {
    const ferry_transposer *kernel = kernel_for(lanes, end - lanes);
    int64_t done = kernel == NULL ? 0 : count - count % FERRY_KERNEL_ROWS;
    int together = kernel == NULL ? 1 : kernel->lanes;
    if (kernel != NULL) {
      const char *cells[FERRY_MOST_LANES];
      for (int i = 0; i < together; i++) cells[i] = lanes[i].cells + first * lanes->step;
      kernel->move(cells, done, rows + lanes->offset, pitch);
    }
    for (int i = together; i > 0; i--) {
      copy_lane(lanes++, first + done, count - done, rows + done * pitch, pitch);
    }
  }
}

#include "buffers/transpose.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/// The vector kernels write half a cache line of each row, and take rows in blocks of this many.
enum { VECTOR_BYTES = 32, BLOCK_ROWS = 8, MOST_LANES = 8 };

/// Moves VECTOR_BYTES of lanes of one width, for a multiple of BLOCK_ROWS.
typedef void (*kernel)(const char *const *cells, int64_t count, char *rows, int64_t pitch);

static pthread_once_t kernels_once = PTHREAD_ONCE_INIT;
static kernel for_width_4;
static kernel for_width_8;

#ifdef __x86_64__
#include <immintrin.h>

// Pairs of cells are loaded into the halves where they belong, which saves crossing halves later.
__attribute__((target("avx2"))) static inline __m256d load_halves(const char *low,
                                                                  const char *high) {
  return _mm256_insertf128_pd(_mm256_castpd128_pd256(_mm_loadu_pd((const double *)low)),
                              _mm_loadu_pd((const double *)high), 1);
}

__attribute__((target("avx2"))) static void avx2_width_8(const char *const *cells, int64_t count,
                                                         char *rows, int64_t pitch) {
  const char *a = cells[0];
  const char *b = cells[1];
  const char *c = cells[2];
  const char *d = cells[3];
#pragma GCC unroll 4
  for (int64_t at = 0; at < count * 8; at += 16, rows += 2 * pitch) {
    __m256d even = load_halves(a + at, c + at);
    __m256d odd = load_halves(b + at, d + at);
    _mm256_storeu_pd((double *)rows, _mm256_unpacklo_pd(even, odd));
    _mm256_storeu_pd((double *)(rows + pitch), _mm256_unpackhi_pd(even, odd));
  }
}

__attribute__((target("avx2"))) static void avx2_width_4(const char *const *cells, int64_t count,
                                                         char *rows, int64_t pitch) {
  for (int64_t at = 0; at < count * 4; at += 16, rows += 4 * pitch) {
    __m256 in[4];
    for (int i = 0; i < 4; i++)
      in[i] = _mm256_castpd_ps(load_halves(cells[i] + at, cells[i + 4] + at));
    __m256 pairs[] = {_mm256_unpacklo_ps(in[0], in[1]), _mm256_unpacklo_ps(in[2], in[3]),
                      _mm256_unpackhi_ps(in[0], in[1]), _mm256_unpackhi_ps(in[2], in[3])};
    for (int64_t i = 0; i < 4; i += 2) {
      _mm256_storeu_ps((float *)(rows + i * pitch),
                       _mm256_shuffle_ps(pairs[i], pairs[i + 1], 0x44));
      _mm256_storeu_ps((float *)(rows + (i + 1) * pitch),
                       _mm256_shuffle_ps(pairs[i], pairs[i + 1], 0xEE));
    }
  }
}

static void choose_kernels(void) {
  // For tests and measurements of the portable code.
  if (getenv("FERRY_NO_VECTORS") != NULL || !__builtin_cpu_supports("avx2")) return;
  for_width_4 = avx2_width_4;
  for_width_8 = avx2_width_8;
}
#else
static void choose_kernels(void) {}
#endif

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

static kernel kernel_for(const ferry_lane *lanes, size_t left) {
  size_t together = VECTOR_BYTES / lanes->width;
  if (left < together) return NULL;
  for (size_t i = 0; i < together; i++) {
    if (lanes[i].width != lanes->width || lanes[i].step != lanes->width) return NULL;
  }
  return lanes->width == 8 ? for_width_8 : lanes->width == 4 ? for_width_4 : NULL;
}

void ferry_transpose(const ferry_lane *lanes, size_t lane_count, int64_t first, int64_t count,
                     char *rows, int64_t pitch) {
  pthread_once(&kernels_once, choose_kernels);
  for (const ferry_lane *end = lanes + lane_count; lanes < end;) {
    kernel vectors = kernel_for(lanes, end - lanes);
    int64_t done = vectors == NULL ? 0 : count - count % BLOCK_ROWS;
    int together = vectors == NULL ? 1 : VECTOR_BYTES / lanes->width;
    if (vectors != NULL) {
      const char *cells[MOST_LANES];
      for (int i = 0; i < together; i++) cells[i] = lanes[i].cells + first * lanes->step;
      vectors(cells, done, rows + lanes->offset, pitch);
    }
    for (int i = together; i > 0; i--) {
      copy_lane(lanes++, first + done, count - done, rows + done * pitch, pitch);
    }
  }
}

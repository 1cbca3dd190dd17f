#include "buffers/transpose.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/// The vector kernels move squares of this many lanes and rows.
enum { SQUARE = 8 };

/// Moves SQUARE lanes of one width, for a multiple of SQUARE rows.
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
  for (int64_t at = 0; at < count * 8; at += SQUARE * 8L, rows += SQUARE * pitch) {
    for (int64_t lane = 0; lane < SQUARE; lane += 4) {
      for (int64_t pair = 0; pair < SQUARE; pair += 2) {
        __m256d even = load_halves(cells[lane] + at + pair * 8, cells[lane + 2] + at + pair * 8);
        __m256d odd = load_halves(cells[lane + 1] + at + pair * 8, cells[lane + 3] + at + pair * 8);
        _mm256_storeu_pd((double *)(rows + pair * pitch + lane * 8), _mm256_unpacklo_pd(even, odd));
        _mm256_storeu_pd((double *)(rows + (pair + 1) * pitch + lane * 8),
                         _mm256_unpackhi_pd(even, odd));
      }
    }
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
  if (left < SQUARE) return NULL;
  for (int i = 0; i < SQUARE; i++) {
    if (lanes[i].width != lanes->width || lanes[i].step != lanes->width) return NULL;
  }
  return lanes->width == 8 ? for_width_8 : lanes->width == 4 ? for_width_4 : NULL;
}

void ferry_transpose(const ferry_lane *lanes, size_t lane_count, int64_t first, int64_t count,
                     char *rows, int64_t pitch) {
  pthread_once(&kernels_once, choose_kernels);
  for (const ferry_lane *end = lanes + lane_count; lanes < end;) {
    kernel vectors = kernel_for(lanes, end - lanes);
    int64_t done = vectors == NULL ? 0 : count - count % SQUARE;
    if (vectors != NULL) {
      const char *cells[SQUARE];
      for (int i = 0; i < SQUARE; i++) cells[i] = lanes[i].cells + first * lanes->step;
      vectors(cells, done, rows + lanes->offset, pitch);
    }
    for (int i = vectors == NULL ? 1 : SQUARE; i > 0; i--) {
      copy_lane(lanes++, first + done, count - done, rows + done * pitch, pitch);
    }
  }
}

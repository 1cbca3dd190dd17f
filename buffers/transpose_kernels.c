#include "buffers/transpose_kernels.h"

#include <stdlib.h>
#include <string.h>

#ifdef __x86_64__
#include <x86intrin.h>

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

// Each line of a column is read once and each line of a row written once, so it does not matter
// whether the eight columns evict each other.
__attribute__((target("avx512f"))) static void avx512_width_8(const char *const *cells,
                                                              int64_t count, char *rows,
                                                              int64_t pitch) {
  for (int64_t at = 0; at < count * 8; at += 64, rows += 8 * pitch) {
    __m512d pairs[8];
#pragma GCC unroll 4
    for (int i = 0; i < 8; i += 2) {
      __m512d even = _mm512_loadu_pd(cells[i] + at);
      __m512d odd = _mm512_loadu_pd(cells[i + 1] + at);
      pairs[i] = _mm512_unpacklo_pd(even, odd);
      pairs[i + 1] = _mm512_unpackhi_pd(even, odd);
    }
#pragma GCC unroll 2
    for (int64_t i = 0; i < 2; i++) {
      __m512d fours[] = {_mm512_shuffle_f64x2(pairs[i], pairs[i + 2], 0x88),
                         _mm512_shuffle_f64x2(pairs[i + 4], pairs[i + 6], 0x88),
                         _mm512_shuffle_f64x2(pairs[i], pairs[i + 2], 0xDD),
                         _mm512_shuffle_f64x2(pairs[i + 4], pairs[i + 6], 0xDD)};
      _mm512_storeu_pd(rows + i * pitch, _mm512_shuffle_f64x2(fours[0], fours[1], 0x88));
      _mm512_storeu_pd(rows + (i + 2) * pitch, _mm512_shuffle_f64x2(fours[2], fours[3], 0x88));
      _mm512_storeu_pd(rows + (i + 4) * pitch, _mm512_shuffle_f64x2(fours[0], fours[1], 0xDD));
      _mm512_storeu_pd(rows + (i + 6) * pitch, _mm512_shuffle_f64x2(fours[2], fours[3], 0xDD));
    }
  }
}

enum { TRIAL_LANES = 8, TRIAL_ROWS = 256, TRIAL_PITCH = 8 * TRIAL_LANES, TRIALS = 32 };

static uint64_t trial_ticks(const ferry_transposer *kernel) {
  static _Alignas(64) char columns[TRIAL_LANES][TRIAL_ROWS * 8];
  static _Alignas(64) char rows[TRIAL_ROWS * TRIAL_PITCH];
  const char *cells[TRIAL_LANES];
  for (int i = 0; i < TRIAL_LANES; i++) cells[i] = columns[i];
  uint64_t fewest = UINT64_MAX;
  for (int trial = 0; trial < TRIALS; trial++) {
    uint64_t start = __rdtsc();
    for (int64_t lane = 0; lane < TRIAL_LANES; lane += kernel->lanes) {
      kernel->move(cells + lane, TRIAL_ROWS, rows + 8 * lane, TRIAL_PITCH);
    }
    uint64_t ticks = __rdtsc() - start;
    if (ticks < fewest) fewest = ticks;
  }
  return fewest;
}

const ferry_transposer *ferry_transposers(void) {
  static const ferry_transposer all[] = {
      {8, 8, avx512_width_8}, {8, 4, avx2_width_8}, {4, 8, avx2_width_4}, {0}};
  const ferry_transposer *from_avx2 = all + 1;
  const ferry_transposer *none = all + 3;
  const char *most = getenv("FERRY_VECTORS");
  if (most == NULL) most = "";
  if (strcmp(most, "none") == 0 || !__builtin_cpu_supports("avx2")) return none;
  if (strcmp(most, "avx2") == 0 || !__builtin_cpu_supports("avx512f")) return from_avx2;
  // Some processors split 512-bit work in two or slow their clock for it, so the kernels race.
  return strcmp(most, "avx512") == 0 || trial_ticks(all) < trial_ticks(from_avx2) ? all : from_avx2;
}
#else
const ferry_transposer *ferry_transposers(void) {
  static const ferry_transposer none;
  return &none;
}
#endif

// C functions that take whole columns. They need nothing of ferry's.
//   cc -O2 -shared -fPIC columns.c -o libcolumns.so
//   CREATE FUNCTION tip_share(DOUBLE, DOUBLE) RETURNS DOUBLE PROPERTIES
//     ('type'='NATIVE', 'file'='./libcolumns.so', 'symbol'='tip_share', 'input'='columns');
#include <stddef.h>
#include <stdint.h>

__attribute__((visibility("default"))) const char *tip_share(int64_t rows,
                                                             const void *const *arguments,
                                                             void *results, uint8_t *nulls) {
  const double *tips = arguments[0];
  const double *fares = arguments[1];
  double *shares = results;
  for (int64_t i = 0; i < rows; i++) {
    if (!nulls[i] && fares[i] < 0) return "a fare is negative";
    nulls[i] |= fares[i] == 0;
    shares[i] = tips[i] / fares[i];
  }
  return NULL;
}

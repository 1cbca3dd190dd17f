// "Did you mean" hints.
#include <string.h>

#include "ferry.h"

enum { LONGEST_NAME = 255 };

static char fold(char c) { return (char)(c >= 'A' && c <= 'Z' ? c + ('a' - 'A') : c); }

static int smaller(int a, int b) { return a < b ? a : b; }

// Edits that turn one name into the other, ignoring case; swapping two neighbours counts as one.
static int distance(const char *a, int a_length, const char *b, int b_length) {
  int rows[3][LONGEST_NAME + 1] = {0};
  for (int j = 0; j <= b_length; j++) rows[0][j] = j;
  for (int i = 1; i <= a_length; i++) {
    int *row = rows[i % 3];
    const int *above = rows[(i + 2) % 3];
    const int *two_above = rows[(i + 1) % 3];
    row[0] = i;
    for (int j = 1; j <= b_length; j++) {
      row[j] = smaller(smaller(above[j], row[j - 1]) + 1,
                       above[j - 1] + (fold(a[i - 1]) != fold(b[j - 1])));
      if (i > 1 && j > 1 && fold(a[i - 1]) == fold(b[j - 2]) && fold(a[i - 2]) == fold(b[j - 1])) {
        row[j] = smaller(row[j], two_above[j - 2] + 1);
      }
    }
  }
  return rows[a_length % 3][b_length];
}

const char *ferry_nearest_name(const char *wanted, const char *const *names, size_t count) {
  int length = (int)strnlen(wanted, LONGEST_NAME);
  int best = 2 + length / 4;
  const char *nearest = NULL;
  for (size_t i = 0; i < count; i++) {
    int edits = distance(wanted, length, names[i], (int)strnlen(names[i], LONGEST_NAME));
    if (edits < best) {
      best = edits;
      nearest = names[i];
    }
  }
  return nearest;
}

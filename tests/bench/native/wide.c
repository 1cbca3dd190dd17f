// A weighted sum of many DOUBLE columns, in each layout.
#include <stdio.h>

#include "bench.h"

enum { ROWS = 262144, LINE = 64, PAGE = 4096 };

static const int widths[] = {BENCH_WIDTHS};

// The same values, already in rows. It is the floor for any way of transposing.
static contender over_ready_rows(job *work, const char *class_name) {
  int64_t rows = work->batch.length;
  size_t width = work->batch.column_count;
  double *cells = allocate(rows * width * sizeof *cells);
  for (size_t i = 0; i < width; i++) {
    const double *values = work->batch.columns[i].values;
    for (int64_t row = 0; row < rows; row++) cells[row * width + i] = values[row];
  }
  job *in_rows = new_job("", &(ferry_column){.length = rows, .values = cells}, 1, work->output);
  contender entered = through_jni("ready-made rows", in_rows, class_name, VECTOR_ROWS);
  entered.job = work;
  return entered;
}

static void race_width(const char *name, int width, size_t stagger) {
  if (settings.columns != 0 && settings.columns != width) return;
  ferry_column *columns = allocate(width * sizeof *columns);
  for (int i = 0; i < width; i++) columns[i] = doubles(sized(ROWS), i * stagger % PAGE);
  job *work = new_job("DOUBLE", columns, width, numbers_output(sized(ROWS), 8));
  char function[64];
  char loop[64];
  snprintf(function, sizeof function, "dev.ferry.bench.Wide#of%d", width);
  snprintf(loop, sizeof loop, "Wide$Rows%d", width);
  contender all[] = {
      through_ferry("columns", work, (subject){.class_name = function, .layout = "columns"}),
      through_ferry("rows", work, (subject){.class_name = function, .layout = "rows"}),
      through_ferry("auto", work, (subject){.class_name = function, .layout = "auto"}),
      over_ready_rows(work, loop),
  };
  race(name, width, all, COUNT(all));
  free_data();
}

void bench_aligned(void) {
  for (size_t i = 0; i < COUNT(widths); i++) race_width("aligned", widths[i], 0);
}

void bench_staggered(void) {
  for (size_t i = 0; i < COUNT(widths); i++) race_width("staggered", widths[i], 5L * LINE);
}

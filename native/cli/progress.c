#include "cli/progress.h"

#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

enum { BAR_WIDTH = 24 };
static const double FIRST_DELAY_SECONDS = 0.4;
static const double REDRAW_SECONDS = 0.1;

// The lock of `stderr` guards these.
static bool drawn;
static double next_draw;
static bool disabled;

static void draw(const char *label, double fraction, int64_t rows) {
  char line[160];
  int length = snprintf(line, sizeof line, "%.40s", label);
  if (fraction >= 0) {
    if (fraction > 1) fraction = 1;
    char bar[BAR_WIDTH + 1] = "";
    for (int i = 0; i < BAR_WIDTH; i++) bar[i] = i < fraction * BAR_WIDTH ? '#' : '.';
    length += snprintf(line + length, sizeof line - length, " [%s] %3.0f%%", bar, fraction * 100);
  }
  if (rows >= 0)
    length += snprintf(line + length, sizeof line - length, "  %" PRId64 " rows", rows);
  struct winsize window;
  if (ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 0 &&
      length >= window.ws_col) {
    length = window.ws_col - 1;
  }
  fprintf(stderr, "\r%.*s\033[K", length, line);
  drawn = true;
}

void progress_show(const char *label, double fraction, int64_t rows) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC_COARSE, &time);
  double now = (double)time.tv_sec + (double)time.tv_nsec / 1e9;
  flockfile(stderr);
  if (next_draw == 0) next_draw = now + FIRST_DELAY_SECONDS;
  if (now >= next_draw) {
    next_draw = now + REDRAW_SECONDS;
    if (!disabled && isatty(STDERR_FILENO)) draw(label, fraction, rows);
  }
  funlockfile(stderr);
}

void progress_clear(void) {
  flockfile(stderr);
  if (drawn) fputs("\r\033[K", stderr);
  drawn = false;
  next_draw = 0;
  funlockfile(stderr);
}

void progress_disable(void) { disabled = true; }

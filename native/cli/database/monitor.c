#include "cli/database/monitor.h"

#include <pthread.h>
#include <semaphore.h>
#include <time.h>
#include <unistd.h>

#include "cli/progress.h"

enum { NANOS_PER_SECOND = 1000000000, POLL_NANOS = 100000000 };

static pthread_t thread;
static sem_t stop;
static atomic_bool running;
static const char *shown_label;
static _Atomic double inner_fraction;
static _Atomic int64_t inner_rows;

static void *watch(void *connection) {
  for (;;) {
    double fraction = query_fraction(connection);
    progress_show(shown_label, fraction > 0 ? fraction : inner_fraction, inner_rows);
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_sec += (until.tv_nsec + POLL_NANOS) / NANOS_PER_SECOND;
    until.tv_nsec = (until.tv_nsec + POLL_NANOS) % NANOS_PER_SECOND;
    if (sem_timedwait(&stop, &until) == 0) return NULL;
  }
}

bool monitor_is_on(void) { return running; }

void monitor_note(double fraction, int64_t rows) {
  inner_fraction = fraction;
  inner_rows = rows > 0 ? rows : -1;
}

void monitor_start(db_connection connection, const char *label) {
  shown_label = label;
  monitor_note(-1, 0);
  running = isatty(STDERR_FILENO) && sem_init(&stop, 0, 0) == 0 &&
            pthread_create(&thread, NULL, watch, connection) == 0;
}

void monitor_stop(void) {
  if (!running) return;
  sem_post(&stop);
  pthread_join(thread, NULL);
  sem_destroy(&stop);
  progress_clear();
  running = false;
}

void monitor_yield_terminal(void) {
  if (running && isatty(fileno(results()))) monitor_stop();
}

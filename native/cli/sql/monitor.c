#include "cli/sql/monitor.h"

#include <pthread.h>
#include <semaphore.h>
#include <time.h>
#include <unistd.h>

#include "cli/progress.h"

enum { NANOS_PER_SECOND = 1000000000, POLL_NANOS = 100000000 };

static pthread_t thread;
static sem_t stop;
static bool running;

static void *watch(void *connection) {
  for (;;) {
    double percent = -1;
    uint64_t done = 0;
    uint64_t total = 0;
    duckdb_v2_connection_progress_get(connection, &percent, &done, &total, NULL);
    progress_show("running", percent / 100, -1);
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_sec += (until.tv_nsec + POLL_NANOS) / NANOS_PER_SECOND;
    until.tv_nsec = (until.tv_nsec + POLL_NANOS) % NANOS_PER_SECOND;
    if (sem_timedwait(&stop, &until) == 0) return NULL;
  }
}

void sql_monitor_start(db_connection connection) {
  running = isatty(STDERR_FILENO) && sem_init(&stop, 0, 0) == 0 &&
            pthread_create(&thread, NULL, watch, connection) == 0;
}

void sql_monitor_stop(void) {
  if (!running) return;
  sem_post(&stop);
  pthread_join(thread, NULL);
  sem_destroy(&stop);
  progress_clear();
  running = false;
}

void sql_monitor_yield_terminal(void) {
  if (running && isatty(fileno(results()))) sql_monitor_stop();
}

// Shows the progress of what Java does once it has all its rows, which is one long call.
#ifndef FERRY_CLI_HUDI_WATCH_H
#define FERRY_CLI_HUDI_WATCH_H

#include <pthread.h>
#include <stdatomic.h>

#include "ferry.h"

typedef struct watch {
  ferry_function_options step;
  pthread_t thread;
  atomic_bool running;
} watch;

/// Does nothing unless standard error is a terminal. `step` is a scalar of no arguments, which
/// gives a fraction and a label as text.
void watch_start(watch *progress, ferry_function_options step);
void watch_stop(watch *progress);

#endif

#include "cli/hudi/watch.h"

#include <stdlib.h>
#include <unistd.h>

#include "cli/progress.h"
#include "cli/text.h"

enum { POLL_MICROS = 20000, POLLS_A_LOOK = 5, POLLS_BEFORE_LOADING = 50 };

static bool goes_on(const watch *progress, int polls) {
  for (int i = 0; i < polls && progress->running; i++) usleep(POLL_MICROS);
  return progress->running;
}

static void show(ferry_scalar *step) {
  ferry_value said;
  if (ferry_scalar_run_row(step, NULL, &said, NULL) != FERRY_OK) return;
  char *text = text_format("%.*s", (int)said.bytes.length, (const char *)said.bytes.data);
  char *label = NULL;
  double fraction = strtod(text, &label);
  if (label[1] != '\0') progress_show(label + 1, fraction, -1);
  free(text);
}

// A failure here costs only the bar.
static void *look(void *context) {
  watch *progress = context;
  ferry_function *function = NULL;
  ferry_call *call = NULL;
  ferry_scalar *step = NULL;
  if (goes_on(progress, POLLS_BEFORE_LOADING) &&
      ferry_function_load(&progress->step, &function, NULL) == FERRY_OK &&
      ferry_call_bind(function, &FERRY_OPTIONS(ferry_bind_options), &call, NULL) == FERRY_OK &&
      ferry_scalar_open(call, NULL, &step, NULL) == FERRY_OK) {
    while (goes_on(progress, POLLS_A_LOOK)) show(step);
  }
  (void)!ferry_scalar_close(step, NULL);
  ferry_call_release(call);
  ferry_function_release(function);
  return NULL;
}

void watch_start(watch *progress, ferry_function_options step) {
  progress->step = step;
  progress->running = isatty(STDERR_FILENO);
  if (progress->running && pthread_create(&progress->thread, NULL, look, progress) != 0)
    progress->running = false;
}

void watch_stop(watch *progress) {
  if (!atomic_exchange(&progress->running, false)) return;
  pthread_join(progress->thread, NULL);
  progress_clear();
}

#include "cli/job.h"

#include <unistd.h>

#include "cli/apply/cluster.h"
#include "cli/interrupt.h"

enum { POLL_MICROS = 100000, GRACE_POLLS = 5 };

/// What DuckDB's sorts keep for each of our threads, and cannot spill.
enum { SORT_MIB_A_THREAD = 100 };

// DuckDB finds a JSON file's types in one step that cannot be interrupted. Nothing is written yet,
// so if it does not stop in time, the process ends around it.
static void *give_up_on_interrupt(void *context) {
  const job *work = context;
  for (int polls = 0; polls < GRACE_POLLS; polls += interrupted()) usleep(POLL_MICROS);
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
  if (work->in.db.scratch != NULL) ferry_scratch_close(work->in.db.scratch);
  if (work->out.to.draft != NULL) ferry_scratch_close(work->out.to.draft);
  _exit(report_failure("interrupted"));
}

ferry_status job_open(job *work, const data_settings *settings, const text_list *wanted,
                      ferry_error *error) {
  *work = (job){.plan = {.in = &work->in}};
  FERRY_TRY(settings_check(settings, error));
  FERRY_TRY(output_open(&work->out, settings, error));
  pthread_t watcher;
  bool watched = pthread_create(&watcher, NULL, give_up_on_interrupt, work) == 0;
  ferry_status status = input_open(&work->in, settings, wanted, error);
  if (watched) {
    pthread_cancel(watcher);
    pthread_join(watcher, NULL);
  }
  return status;
}

void job_reset(job *work) {
  scan_free(&work->plan);
  scan_free(&work->sorted);
  work->plan = work->sorted = (scan){.in = &work->in};
  output_reset(&work->out);
}

ferry_status job_apply(job *work, bool repeatable,
                       ferry_status (*apply)(void *context, ferry_error *error), void *context,
                       ferry_error *error) {
  input *in = &work->in;
  in->may_guess = repeatable;
  ferry_status status = apply(context, error);
  // Any failure may come of the guess, as long as that is not confirmed.
  if (status == FERRY_OK || interrupted() || !(in->guessed || in->misguessed)) return status;
  in->may_guess = in->guessed = false;
  job_reset(work);
  return apply(context, error);
}

ferry_status job_run(job *work, stage step, ferry_error *error) {
  database *db = &work->in.db;
  work->out.reorders = work->plan.clustered;
  if (work->out.reorders) output_add_vector(&work->out, "BIGINT");
  batch_source source = {.next = pipeline_next};
  for (size_t i = 0; i < work->out.vector_types.count; i++) {
    FERRY_TRY(types_add(db, &source.types, work->out.vector_types.items[i], error));
  }
  int64_t mib = work->in.settings->memory_mib;
  if (work->plan.clustered && mib > 0 && mib / SORT_MIB_A_THREAD < db->threads) {
    FERRY_TRY(
        database_set_threads(db, mib < SORT_MIB_A_THREAD ? 1 : mib / SORT_MIB_A_THREAD, error));
  }
  pipeline *line = NULL;
  FERRY_TRY(scan_start(&work->plan, error));
  if (work->plan.clustered) FERRY_TRY(cluster_rows(&work->plan, &work->sorted, error));
  FERRY_TRY(pipeline_start(work->plan.clustered ? &work->sorted : &work->plan, step, source.types,
                           &line, error));
  source.context = line;
  ferry_status status = output_write(&work->out, db, source, error);
  ferry_status cause = pipeline_close(line, error);
  return cause != FERRY_OK ? cause : status;
}

ferry_status job_close(job *work, ferry_status status, ferry_error *error) {
  if (status == FERRY_IO && strstr(error->message, "Out of Memory Error") != NULL) {
    ferry_describe(error, status, "%s. Raise --memory-mib, or lower --threads", error->message);
  }
  status = output_close(&work->out, status, error);
  scan_free(&work->plan);
  scan_free(&work->sorted);
  input_close(&work->in);
  return status;
}

// The cost of a row against the number of threads, each with an instance and rows of its own.
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include "bench.h"

enum { ROWS_EACH = 1 << 18 };

typedef struct team {
  pthread_barrier_t barrier;
  bool dismissed;
  int64_t size;
  struct member {
    struct team *team;
    pthread_t thread;
    contender work;
  } members[];
} team;

static void *serve(void *given) {
  struct member *self = given;
  while (pthread_barrier_wait(&self->team->barrier), !self->team->dismissed) {
    self->work.run(&self->work);
    pthread_barrier_wait(&self->team->barrier);
  }
  return NULL;
}

static void run_team(contender *self) {
  team *all = self->state;
  pthread_barrier_wait(&all->barrier);
  all->members->work.run(&all->members->work);
  pthread_barrier_wait(&all->barrier);
}

static void publish_team(contender *self) {
  team *all = self->state;
  run_team(self);
  for (int64_t i = 0; i < all->size; i++)
    ((uint64_t *)self->job->output.values)[i] = digest(&all->members[i].work.job->output);
  for (int64_t i = 0; i < all->size; i++) spoil_output(&all->members[i].work.job->output);
}

static void dismiss(contender *self) {
  team *all = self->state;
  all->dismissed = true;
  pthread_barrier_wait(&all->barrier);
  for (int64_t i = 0; i < all->size; i++) {
    if (i > 0) pthread_join(all->members[i].thread, NULL);
    if (all->members[i].work.close != NULL) all->members[i].work.close(&all->members[i].work);
  }
  pthread_barrier_destroy(&all->barrier);
}

// `whole` has a result for each part: its digest. Without `class_name`, the team runs the C loop.
static contender form_team(const char *name, job *whole, job **parts, const char *class_name) {
  int64_t size = whole->output.capacity;
  team *all = allocate(sizeof *all + size * sizeof *all->members);
  all->size = size;
  pthread_barrier_init(&all->barrier, NULL, size);
  for (int64_t i = 0; i < size; i++) {
    struct member *member = &all->members[i];
    member->team = all;
    member->work = class_name == NULL
                       ? (contender){.job = parts[i], .run = mask_loop}
                       : through_ferry(name, parts[i], (subject){.class_name = class_name});
    if (i > 0 && pthread_create(&member->thread, NULL, serve, member) != 0)
      die("cannot start a thread");
  }
  return (contender){.name = name,
                     .job = whole,
                     .run = run_team,
                     .publish = publish_team,
                     .close = dismiss,
                     .other_threads = size - 1,
                     .state = all};
}

void bench_threads(void) {
  bool thread_time = settings.thread_time;
  settings.thread_time = false;
  for (int64_t size = 1; size <= 2 * sysconf(_SC_NPROCESSORS_ONLN); size *= 2) {
    job **parts = allocate(size * sizeof(job *));
    for (int64_t i = 0; i < size; i++) parts[i] = masking(sized(ROWS_EACH));
    job whole = {.batch.length = size * sized(ROWS_EACH), .output = numbers_output(size, 8)};
    contender all[] = {
        form_team("C loop", &whole, parts, NULL),
        form_team("ferry, views", &whole, parts, EXAMPLES "MaskEmailInPlace"),
        form_team("ferry, String", &whole, parts, FUNCTIONS "#mask"),
    };
    race("threads", size, all, COUNT(all));
    free_data();
  }
  settings.thread_time = thread_time;
}

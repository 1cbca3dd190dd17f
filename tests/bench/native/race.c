// Timing. Contenders take turns in every round, so that a change in the machine's pace hits all.
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "bench.h"

/// A sample is long enough to hold its share of collections and of clock ticks.
static const double sample_nanos = 8e6;
static const double warm_up_nanos = 400e6;
enum { WARM_UP_TURNS = 4, MOST_WARM_UP_TURNS = 16 };

typedef struct lane {
  contender *entered;
  int64_t repeats;
  double pace;  ///< Nanoseconds for one run, in the last turn of the warm-up.
  double *samples;
} lane;

static double now(clockid_t clock) {
  struct timespec time;
  clock_gettime(clock, &time);
  return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static double time_runs(const lane *runner) {
  clockid_t clock = settings.thread_time ? CLOCK_THREAD_CPUTIME_ID : CLOCK_MONOTONIC;
  double start = now(clock);
  for (int64_t i = 0; i < runner->repeats; i++) runner->entered->run(runner->entered);
  return (now(clock) - start) / (double)runner->repeats;
}

static double other_threads_nanos(void) {
  return now(CLOCK_PROCESS_CPUTIME_ID) - now(CLOCK_THREAD_CPUTIME_ID);
}

// Returns whether it is still getting faster, or the JIT's threads are still at work.
static bool warm_up(lane *runner) {
  double before = runner->pace;
  double theirs = other_threads_nanos();
  double ours = now(CLOCK_THREAD_CPUTIME_ID);
  for (double end = now(CLOCK_MONOTONIC) + warm_up_nanos / WARM_UP_TURNS;
       now(CLOCK_MONOTONIC) < end;) {
    runner->pace = time_runs(runner);
    runner->repeats = 1 + (int64_t)(sample_nanos / runner->pace);
  }
  return runner->pace < 0.8 * before ||
         other_threads_nanos() - theirs > 0.25 * (now(CLOCK_THREAD_CPUTIME_ID) - ours);
}

static void compare_results(const char *name, const lane *lanes, size_t count) {
  uint64_t *digests = allocate(count * sizeof *digests);
  for (size_t i = 0; i < count; i++) {
    contender *entered = lanes[i].entered;
    spoil_output(&entered->job->output);
    uint64_t untouched = digest(&entered->job->output);
    (entered->publish != NULL ? entered->publish : entered->run)(entered);
    digests[i] = digest(&entered->job->output);
    if (digests[i] == untouched) die("%s: '%s' wrote nothing", name, entered->name);
    for (size_t k = 0; k < i; k++) {
      if (lanes[k].entered->job == entered->job && digests[k] != digests[i])
        die("%s: '%s' and '%s' disagree", name, lanes[k].entered->name, entered->name);
    }
  }
}

static double allocated_bytes(void) {
  ferry_jvm_stats stats = FERRY_OPTIONS(ferry_jvm_stats);
  MUST(ferry_jvm_read_stats(&stats, false, &failure));
  return (double)stats.thread_allocated_bytes;
}

static void print_lane(const char *name, int64_t x, const lane *runner) {
  double rows = (double)runner->entered->job->batch.length;
  double before = allocated_bytes();
  double start = allocated_bytes();
  time_runs(runner);
  double garbage =
      (allocated_bytes() - start - (start - before)) * (double)(1 + runner->entered->other_threads);
  printf("{\"case\": \"%s\", \"x\": %" PRId64
         ", \"contender\": \"%s\", \"unit\": \"ns/row\", \"garbage\": %.2f, \"samples\": [",
         name, x, runner->entered->name,
         garbage > 0 ? garbage / rows / (double)runner->repeats : 0);
  for (int round = 0; round < settings.rounds; round++)
    printf("%s%.4f", round == 0 ? "" : ", ", runner->samples[round] / rows);
  puts("]}");
}

static void run_lanes(const char *name, int64_t x, lane *lanes, size_t count) {
  bool unsettled = !settings.quick;
  for (int turn = 1; unsettled && turn <= MOST_WARM_UP_TURNS; turn++) {
    unsettled = turn < WARM_UP_TURNS;
    for (size_t i = 0; i < count; i++) unsettled |= warm_up(&lanes[i]);
  }
  for (int round = 0; round < settings.rounds; round++) {
    for (size_t i = 0; i < count; i++) {
      lane *runner = &lanes[(i + round) % count];
      runner->samples[round] = time_runs(runner);
    }
  }
  for (size_t i = 0; i < count; i++) print_lane(name, x, &lanes[i]);
  // Last, so that it is the compiled code whose results are compared.
  compare_results(name, lanes, count);
}

void race(const char *name, int64_t x, contender *contenders, size_t count) {
  lane *lanes = allocate(count * sizeof *lanes);
  size_t chosen = 0;
  for (size_t i = 0; i < count; i++) {
    if (settings.only != NULL && strstr(contenders[i].name, settings.only) == NULL) continue;
    lanes[chosen++] = (lane){.entered = &contenders[i],
                             .repeats = 1,
                             .samples = allocate(settings.rounds * sizeof(double))};
  }
  if (chosen > 0) run_lanes(name, x, lanes, chosen);
  for (size_t i = 0; i < count; i++) {
    if (contenders[i].close != NULL) contenders[i].close(&contenders[i]);
  }
}

// Eight threads create, run, fail, cancel, replace and drop functions, and nothing grows.
// FERRY_SOAK_SECONDS sets how long each of its two halves runs.
#include <dirent.h>
#include <malloc.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support/subject.h"

const char *suite_heap_option = "-Xmx128m";

enum { THREADS = 8, LEAST_ROUNDS = 14, LONG_SOAK = 60 };

typedef struct worker {
  pthread_t thread;
  unsigned seed;
  double until;
  char jar[64];
  ferry_cancel *cancel;
  atomic_bool wants_cancel;
  atomic_bool done;
  long rounds;
  char fault[sizeof error.message + 256];
} worker;

static void check(worker *self, given options, const char *cells, ferry_status wanted,
                  const char *expected) {
  subject it;
  options.cancel = self->cancel;
  ferry_status status = subject_open(&it, options);
  self->wants_cancel = wanted == FERRY_CANCELLED;
  if (status == FERRY_OK) status = run(&it, cells);
  while (self->wants_cancel) usleep(1000);
  ferry_cancel_set(self->cancel, false);
  const char *actual = status == FERRY_OK ? results_of(&it) : error.message;
  if (status != wanted ||
      (status == FERRY_OK ? strcmp(actual, expected) != 0 : strstr(actual, expected) == NULL)) {
    (void)snprintf(self->fault, sizeof self->fault, "%s on %s: expected %s, got %s", options.name,
                   cells, expected, actual);
  }
  (void)subject_close(&it);
}

static void play_round(worker *self) {
  char cells[128];
  char expected[64];
  int number = 1 + rand_r(&self->seed) % 1000;
  (void)snprintf(cells, sizeof cells, "%d,NULL,%d", number, number);
  switch (self->rounds++ % 7) {
    case 0:
      (void)snprintf(expected, sizeof expected, "%d,NULL,%d", 2 * number, 2 * number);
      return check(self, (given){.name = "Scalars#twice", "BIGINT"}, cells, FERRY_OK, expected);
    case 1:
      (void)snprintf(expected, sizeof expected, "%d", 2 * number);
      return check(self, (given){.name = "ferry_sum", "INTEGER"}, cells, FERRY_OK, expected);
    case 2:
      return check(self, (given){.name = "Tables#pushedPairs", "INTEGER", .initial_bytes = 1}, "2",
                   FERRY_OK, "0:(0 x),0:(1 xx)");
    case 3:
      return check(self, (given){.name = "Trouble$Last", "VARCHAR"},
                   number % 2 ? "fine,throw" : "fine,exit", FERRY_THROWN, "row 1");
    case 4:
      return check(self, (given){.name = "Trouble$Scalar", "VARCHAR"},
                   number % 4 ? "sleep" : "spin", FERRY_CANCELLED, "cancelled");
    case 5:
      return check(self, (given){.name = "Trouble$Pulled", "VARCHAR"}, "recurse", FERRY_THROWN,
                   "StackOverflowError");
    default:
      (void)snprintf(cells, sizeof cells, "%s|%d|17", self->jar, number);
      (void)snprintf(expected, sizeof expected, "%d", number);
      check(self, (given){.name = "Jars#write", "VARCHAR, INTEGER, INTEGER"}, cells, FERRY_OK,
            "true");
      return check(self, (given){.name = "Jars$Versioned", .jar = self->jar}, "1", FERRY_OK,
                   expected);
  }
}

static void *work(void *argument) {
  worker *self = argument;
  while (self->fault[0] == '\0' && (self->rounds < LEAST_ROUNDS || seconds_now() < self->until))
    play_round(self);
  self->done = true;
  return NULL;
}

static void cancel_on_request(worker *workers) {
  for (int running = THREADS; running > 0; usleep(20000)) {
    running = 0;
    for (worker *each = workers; each < workers + THREADS; each++) {
      running += !each->done;
      if (!each->wants_cancel) continue;
      ferry_cancel_set(each->cancel, true);
      each->wants_cancel = false;
    }
  }
}

static long soak(double seconds, unsigned seed) {
  worker *workers = defer(free, calloc(THREADS, sizeof *workers));
  char folder[] = "/tmp/ferry-soak-XXXXXX";
  assert_non_null(mkdtemp(folder));
  for (int i = 0; i < THREADS; i++) {
    workers[i].seed = seed + i;
    workers[i].until = seconds_now() + seconds;
    (void)snprintf(workers[i].jar, sizeof workers[i].jar, "%s/%d.jar", folder, i);
    expect_ok(ferry_cancel_create(&workers[i].cancel, &error));
    pthread_create(&workers[i].thread, NULL, work, &workers[i]);
  }
  cancel_on_request(workers);
  long rounds = 0;
  for (worker *each = workers; each < workers + THREADS; each++) {
    pthread_join(each->thread, NULL);
    ferry_cancel_release(each->cancel);
    (void)unlink(each->jar);
    rounds += each->rounds;
  }
  (void)rmdir(folder);
  for (int i = 0; i < THREADS; i++) assert_string_equal(workers[i].fault, "");
  return rounds;
}

static long open_descriptors(void) {
  long count = 0;
  DIR *folder = opendir("/proc/self/fd");
  while (folder != NULL && readdir(folder) != NULL) count++;
  if (folder != NULL) closedir(folder);
  return count;
}

static long resident_megabytes(void) {
  // What the JIT's compilers have freed is no growth.
  (void)malloc_trim(0);
  char line[128] = "";
  FILE *file = fopen("/proc/self/statm", "r");
  assert_true(file != NULL && fgets(line, sizeof line, file) != NULL);
  if (file != NULL) (void)fclose(file);
  return strtol(line + strcspn(line, " "), NULL, 10) * sysconf(_SC_PAGESIZE) >> 20;
}

TEST(the_second_half_of_a_soak_ends_as_the_first_did) {
  const char *asked = getenv("FERRY_SOAK_SECONDS");
  double seconds = asked == NULL ? 3 : strtod(asked, NULL);
  ferry_jvm_stats stats[2];
  long descriptors[2];
  long resident[2];
  for (int half = 0; half < 2; half++) {
    long rounds = soak(seconds, 100 * half);
    (void)collected_stats();
    stats[half] = collected_stats();
    descriptors[half] = open_descriptors();
    // The compilers keep their scratch memory for five seconds.
    if (seconds >= LONG_SOAK) sleep(12);
    resident[half] = resident_megabytes();
    print_message(
        "%ld rounds: %ld MB resident, %ld KB of heap, %ld classes, %ld threads, %ld descriptors\n",
        rounds, resident[half], (long)stats[half].heap_used_bytes >> 10,
        (long)stats[half].loaded_classes, (long)stats[half].threads, descriptors[half]);
  }
  assert_int_equal(stats[1].threads, stats[0].threads);
  assert_int_equal(stats[1].global_references, stats[0].global_references);
  // The JVM opens its control group's files for a moment now and then.
  assert_true(descriptors[1] <= descriptors[0] + 1);
  assert_true(stats[1].loaded_classes < stats[0].loaded_classes + 100);
  assert_true(stats[1].heap_used_bytes < stats[0].heap_used_bytes + (2 << 20));
#ifndef __SANITIZE_ADDRESS__  // It holds freed memory back.
  // In a short soak, the heap and the compilers are still on their way to their full size.
  assert_true(resident[1] < resident[0] + (seconds < LONG_SOAK ? 200 : 32));
#endif
}

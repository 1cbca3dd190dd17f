#include "support/suite.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#include <stdio.h>
#include <unistd.h>
#endif

enum { MAX_TESTS = 256, MAX_DEFERRED = 1 << 14 };

_Thread_local ferry_error error;

static struct CMUnitTest tests[MAX_TESTS];
static void (*bodies[MAX_TESTS])(void);
static size_t test_count;

static struct {
  void (*release)(void *);
  void *object;
} deferred[MAX_DEFERRED];
static size_t deferred_count;

static atomic_long live_blocks;
static atomic_long allocations;
static long first_failing;
static long last_failing;

// cmocka would take the JVM's routine faults for crashes, so this stands in for libc's `signal` and
// keeps it from installing its handlers.
__attribute__((visibility("default"))) sighandler_t signal(int sig, sighandler_t handler) {
  if (sig == SIGSEGV || sig == SIGBUS || sig == SIGFPE || sig == SIGILL) return SIG_DFL;
  struct sigaction before;
  struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART};
  return sigaction(sig, &action, &before) == 0 ? before.sa_handler : SIG_ERR;
}

static void *counting_resize(void *context, void *block, size_t bytes) {
  (void)context;
  long number = ++allocations;
  if (number >= first_failing && number <= last_failing) return NULL;
  if (block == NULL) live_blocks++;
  return realloc(block, bytes);
}

static void counting_release(void *context, void *block) {
  (void)context;
  live_blocks--;
  free(block);
}

static ferry_jvm_stats jvm_stats(void) {
  ferry_jvm_stats stats = {.size = sizeof stats};
  expect_ok(ferry_jvm_read_stats(&stats, false, &error));
  return stats;
}

void *defer(void (*release)(void *), void *object) {
  assert_true(deferred_count < MAX_DEFERRED);
  deferred[deferred_count].release = release;
  deferred[deferred_count++].object = object;
  return object;
}

static void run_deferred(void) {
  while (deferred_count > 0) {
    deferred_count--;
    deferred[deferred_count].release(deferred[deferred_count].object);
  }
}

void suite_expect(ferry_status actual, ferry_status expected, const char *text, const char *file,
                  int line) {
  if (actual == expected && (actual == FERRY_OK || strstr(error.message, text) != NULL)) return;
  print_error("expected %s \"%s\", got %s: %s\n%s", ferry_status_name(expected), text,
              ferry_status_name(actual), actual == FERRY_OK ? "" : error.message,
              actual == FERRY_OK ? "" : error.trace);
  _fail(file, line);
}

void sweep_allocations(ferry_status (*scenario)(void *context), void *context) {
  expect_ok(scenario(context));
  ferry_jvm_stats before = jvm_stats();
  long blocks = live_blocks;
  for (int persistent = 0; persistent < 2; persistent++) {
    for (long failing = 1;; failing++) {
      allocations = 0;
      first_failing = failing;
      last_failing = persistent ? INT64_MAX : failing;
      ferry_status status = scenario(context);
      last_failing = 0;
      bool met = allocations >= failing;
      expect_failure(status, met ? FERRY_NO_MEMORY : FERRY_OK, "");
      assert_int_equal(live_blocks, blocks);
      assert_int_equal(jvm_stats().handles, before.handles);
      assert_int_equal(jvm_stats().global_references, before.global_references);
      if (!met) break;
    }
  }
}

static void run_one_test(void **state) {
  last_failing = 0;
  run_deferred();
  long blocks = live_blocks;
  int64_t handles = jvm_stats().handles;
  (*(void (**)(void))(*state))();
  run_deferred();
  assert_int_equal(live_blocks, blocks);
  assert_int_equal(jvm_stats().handles, handles);
}

void suite_add(const char *name, void (*test)(void)) {
  if (test_count == MAX_TESTS) abort();
  bodies[test_count] = test;
  tests[test_count] = (struct CMUnitTest){
      .name = name, .test_func = run_one_test, .initial_state = (void *)&bodies[test_count]};
  test_count++;
}

// What -Xcheck:jni finds arrives here, and ctest looks for it in the output.
static void print_warning(void *context, ferry_log_level level, const char *message) {
  (void)context;
  if (level <= FERRY_LOG_WARNING) print_error("%s\n", message);
}

void suite_restore_log(void) { ferry_set_log(print_warning, NULL); }

/// A suite that needs a small heap defines this itself.
__attribute__((weak)) const char *suite_heap_option = "-Xmx1g";

int main(int argc, char **argv) {
  suite_restore_log();
  if (argc > 1) cmocka_set_test_filter(argv[1]);
  ferry_allocator allocator =
      FERRY_OPTIONS(ferry_allocator, .resize = counting_resize, .release = counting_release);
  ferry_jvm_options jvm =
      FERRY_OPTIONS(ferry_jvm_options, .options = &suite_heap_option, .option_count = 1);
  if (ferry_set_allocator(&allocator, &error) != FERRY_OK ||
      ferry_jvm_start(&jvm, &error) != FERRY_OK) {
    print_error("%s\n", error.message);
    return 1;
  }
  int status = _cmocka_run_group_tests(argv[0], tests, test_count, NULL, NULL) != 0;
#ifdef __SANITIZE_ADDRESS__
  // In `exit`, the leak check runs so long after libjvm's destructors that JDK 17's -Xcheck:jni
  // reads its destroyed table of signal handlers, and warns.
  __lsan_do_leak_check();
  (void)fflush(NULL);
  _exit(status);
#endif
  return status;
}

// A suite is a file of TESTs. Each runs under a counting allocator and must free all it allocates.
#ifndef FERRY_TESTS_SUITE_H
#define FERRY_TESTS_SUITE_H

// clang-format off
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <cmocka.h>
// clang-format on

#include "ferry.h"

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

#define TEST(name)                                                                      \
  static void name(void);                                                               \
  __attribute__((constructor)) static void add_##name(void) { suite_add(#name, name); } \
  static void name(void)

void suite_add(const char *name, void (*test)(void));

/// The error that a test passes to ferry, and that these two read.
extern _Thread_local ferry_error error;

#define expect_ok(call) suite_expect((call), FERRY_OK, "", __FILE__, __LINE__)
#define expect_failure(call, status, text) suite_expect((call), status, text, __FILE__, __LINE__)
void suite_expect(ferry_status actual, ferry_status expected, const char *text, const char *file,
                  int line);

/// Puts the suite's own log callback back, after a test has set another.
void suite_restore_log(void);

/// Has `release(object)` called when the test ends, last first, and returns `object`.
void *defer(void (*release)(void *), void *object);

/// Runs `scenario` with allocation 1, 2, 3 and so on failing, first once and then from there on,
/// until it meets no fault. It must give FERRY_NO_MEMORY when it meets one, and free everything.
void sweep_allocations(ferry_status (*scenario)(void *context), void *context);

#endif

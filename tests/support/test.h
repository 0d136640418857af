// What every test includes: cmocka, and assertions that print what went wrong.
#ifndef WT_TESTS_TEST_H
#define WT_TESTS_TEST_H

#include "wavetrace/status.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

// Pass `&test_error` to the call under test.
extern wt_error test_error;

void test_check_status(wt_status status, wt_status expected, const char *text, const char *file,
                       int line);
void test_check_near(double value, double expected, double tolerance, const char *what,
                     const char *file, int line);

#define assert_ok(call) test_check_status(call, WT_OK, NULL, __FILE__, __LINE__)
// The call fails with `status`, and its message contains `text`.
#define assert_fails(call, status, text) test_check_status(call, status, text, __FILE__, __LINE__)
// `tolerance` is absolute.
#define assert_near(value, expected, tolerance)                                                    \
    test_check_near(value, expected, tolerance, #value, __FILE__, __LINE__)

// Uniform in [0, 1). `state` starts as the seed.
double test_random(uint64_t *state);

#endif

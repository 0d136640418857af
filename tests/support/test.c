#include "support/test.h"

#include <string.h>

wt_error test_error;

void test_check_status(wt_status status, wt_status expected, const char *text, const char *file,
                       int line) {
    if (status == expected && (!text || strstr(test_error.message, text))) return;
    fail_msg("%s:%d: status %d \"%s\", expected %d \"%s\"", file, line, status,
             status == WT_OK ? "" : test_error.message, expected, text ? text : "");
}

void test_check_near(double value, double expected, double tolerance, const char *what,
                     const char *file, int line) {
    if (fabs(value - expected) <= tolerance) return;
    fail_msg("%s:%d: %s is %.9g, expected %.9g within %.3g", file, line, what, value, expected,
             tolerance);
}

// SplitMix64 (Steele, Lea and Flood 2014).
double test_random(uint64_t *state) {
    uint64_t z = *state += 0x9e3779b97f4a7c15u;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9u;
    z = (z ^ z >> 27) * 0x94d049bb133111ebu;
    return (double)((z ^ z >> 31) >> 11) * 0x1p-53;
}

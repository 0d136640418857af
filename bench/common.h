// What the benchmark programs share.
#ifndef WT_BENCH_COMMON_H
#define WT_BENCH_COMMON_H

#include "wavetrace/wavetrace.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static wt_error error;

// Ends the program with the message in `error`, if the call has failed.
static inline void require(wt_status status) {
    if (status == WT_OK) return;
    fprintf(stderr, "%s\n", error.message);
    exit(1);
}

static inline double now_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec * 1e-6;
}

#endif

#include "base/bulk.h"

#include "base/parallel.h"

#include <string.h>

enum { PAGE = 4096, SMALL_GRAIN = 256 << 10, LARGE_GRAIN = 4 << 20, LARGE_BLOCK = 64 << 20 };

typedef struct copy_job {
    char *to;
    const char *from;
} copy_job;

static void copy_range(void *context, size_t begin, size_t end) {
    const copy_job *job = context;
    memcpy(job->to + begin, job->from + begin, end - begin);
}

void wt_bulk_copy(void *to, const void *from, size_t bytes) {
    wt_parallel_for(bytes, bytes < LARGE_BLOCK ? SMALL_GRAIN : LARGE_GRAIN, copy_range,
                    &(copy_job){to, from});
}

static void touch_range(void *memory, size_t begin, size_t end) {
    for (size_t i = begin; i < end; i += PAGE) ((char *)memory)[i] = 0;
}

void wt_bulk_page_in(void *memory, size_t bytes) {
    if (bytes > LARGE_GRAIN) wt_parallel_for(bytes, LARGE_GRAIN, touch_range, memory);
}

// Small things that all of the viewer uses.
#ifndef WT_VIEWER_COMMON_H
#define WT_VIEWER_COMMON_H

#include "wavetrace/wavetrace.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define NONE UINT32_MAX
#define DEGREES (M_PI / 180)

#define TRY(call)                                                                                  \
    do {                                                                                           \
        wt_status try_status = (call);                                                             \
        if (try_status != WT_OK) return try_status;                                                \
    } while (0)

__attribute__((format(printf, 3, 4))) void set_error(wt_error *error, wt_status status,
                                                     const char *format, ...);
#define refuse(error, status, ...) (set_error(error, status, __VA_ARGS__), (wt_status)(status))

// For the viewer's own small records: it ends the program if `memory` is null.
__attribute__((returns_nonnull)) void *must(void *memory);
#define allocate(type, count) ((type *)must(calloc((size_t)(count) + 1, sizeof(type))))

// A copy that lasts until the process ends; equal texts give one pointer. Takes null. Thread-safe.
const char *intern(const char *text);
// The same for a path, made absolute.
const char *intern_path(const char *path);
const char *file_name(const char *path);
// `extensions` is such as ".jpg .jpeg ", with a space after each; any letter case matches.
bool has_extension(const char *path, const char *extensions);
// "base_color" becomes "Base color".
void make_title(const char *name, char *title, size_t capacity);

double clock_ms(void);
double thread_cpu_ms(void);

static inline double clamp(double x, double lowest, double highest) {
    return fmin(fmax(x, lowest), highest);
}

#endif

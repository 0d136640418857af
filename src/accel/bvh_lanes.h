// Boxes in four-lane vectors, for the builder's inner loops. The last lane means nothing.
#ifndef WT_ACCEL_BVH_LANES_H
#define WT_ACCEL_BVH_LANES_H

#include "base/vector.h"

#include <stdbool.h>
#include <string.h>
#ifdef __SSE__
#include <xmmintrin.h>
#endif

typedef float wt_lanes __attribute__((vector_size(16)));
typedef int32_t wt_int_lanes __attribute__((vector_size(16)));

typedef struct wt_bounds {
    wt_lanes lower, upper;
} wt_bounds;

// Both give `b` where either is NaN.
static inline wt_lanes wt_lanes_min(wt_lanes a, wt_lanes b) {
#ifdef __SSE__
    return _mm_min_ps(a, b);
#else
    return (wt_lanes)(((a < b) & (wt_int_lanes)a) | (~(a < b) & (wt_int_lanes)b));
#endif
}

static inline wt_lanes wt_lanes_max(wt_lanes a, wt_lanes b) {
#ifdef __SSE__
    return _mm_max_ps(a, b);
#else
    return (wt_lanes)(((a > b) & (wt_int_lanes)a) | (~(a > b) & (wt_int_lanes)b));
#endif
}

static inline wt_lanes wt_lanes_all(float value) {
    return (wt_lanes){value, value, value, value};
}

static inline wt_bounds wt_bounds_empty(void) {
    return (wt_bounds){wt_lanes_all(INFINITY), wt_lanes_all(-INFINITY)};
}

static inline wt_bounds wt_bounds_load(const wt_box *box) {
    wt_lanes front, back;
    memcpy(&front, box, sizeof front);
    memcpy(&back, (const char *)(box + 1) - sizeof back, sizeof back);
    return (wt_bounds){front, {back[1], back[2], back[3], back[1]}};
}

static inline wt_bounds wt_bounds_join(wt_bounds a, wt_bounds b) {
    return (wt_bounds){wt_lanes_min(a.lower, b.lower), wt_lanes_max(a.upper, b.upper)};
}

static inline wt_bounds wt_bounds_grow(wt_bounds a, wt_lanes point) {
    return wt_bounds_join(a, (wt_bounds){point, point});
}

static inline wt_bounds wt_bounds_meet(wt_bounds a, wt_bounds b) {
    return (wt_bounds){wt_lanes_max(a.lower, b.lower), wt_lanes_min(a.upper, b.upper)};
}

static inline bool wt_bounds_is_empty(wt_bounds b) {
    wt_int_lanes inverted = b.lower > b.upper;
    return inverted[0] | inverted[1] | inverted[2];
}

// Half the surface of bounds that are not empty.
static inline float wt_bounds_area(wt_bounds b) {
    wt_lanes size = b.upper - b.lower;
    wt_lanes faces = size * (wt_lanes){size[1], size[2], size[0], size[3]};
    return faces[0] + faces[1] + faces[2];
}

#endif

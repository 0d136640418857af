// Small vectors and boxes in single precision. The vector types match GLSL's in scalar layout.
#ifndef WT_BASE_VECTOR_H
#define WT_BASE_VECTOR_H

#include <math.h>
#include <stdint.h>

#define WT_PI 3.14159265358979323846
#define WT_MIN(a, b) ((a) < (b) ? (a) : (b))
#define WT_MAX(a, b) ((a) > (b) ? (a) : (b))
#define WT_CLAMP(x, low, high) WT_MIN(WT_MAX(x, low), high)

typedef struct wt_vec2 {
    float x, y;
} wt_vec2;

typedef union wt_vec3 {
    struct {
        float x, y, z;
    };
    float at[3];
} wt_vec3;

typedef struct wt_vec4 {
    float x, y, z, w;
} wt_vec4;

static inline uint64_t wt_divide_up(uint64_t a, uint64_t b) {
    return (a + b - 1) / b;
}

static inline wt_vec3 wt_vec3_make(float x, float y, float z) {
    return (wt_vec3){{x, y, z}};
}

static inline wt_vec3 wt_vec3_load(const float *v) {
    return wt_vec3_make(v[0], v[1], v[2]);
}

static inline wt_vec3 wt_vec3_add(wt_vec3 a, wt_vec3 b) {
    return wt_vec3_make(a.x + b.x, a.y + b.y, a.z + b.z);
}

static inline wt_vec3 wt_vec3_sub(wt_vec3 a, wt_vec3 b) {
    return wt_vec3_make(a.x - b.x, a.y - b.y, a.z - b.z);
}

static inline wt_vec3 wt_vec3_scale(wt_vec3 a, float s) {
    return wt_vec3_make(a.x * s, a.y * s, a.z * s);
}

static inline wt_vec3 wt_vec3_min(wt_vec3 a, wt_vec3 b) {
    return wt_vec3_make(WT_MIN(a.x, b.x), WT_MIN(a.y, b.y), WT_MIN(a.z, b.z));
}

static inline wt_vec3 wt_vec3_max(wt_vec3 a, wt_vec3 b) {
    return wt_vec3_make(WT_MAX(a.x, b.x), WT_MAX(a.y, b.y), WT_MAX(a.z, b.z));
}

static inline float wt_vec3_largest(wt_vec3 a) {
    return WT_MAX(WT_MAX(a.x, a.y), a.z);
}

static inline float wt_vec3_dot(wt_vec3 a, wt_vec3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline wt_vec3 wt_vec3_cross(wt_vec3 a, wt_vec3 b) {
    return wt_vec3_make(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

// In doubles, so that squares neither overflow nor vanish.
static inline float wt_vec3_length(wt_vec3 a) {
    return (float)sqrt((double)a.x * a.x + (double)a.y * a.y + (double)a.z * a.z);
}

// Zero for a vector that is zero or not finite.
static inline wt_vec3 wt_vec3_normalize(wt_vec3 a) {
    float scale = 1 / wt_vec3_length(a);
    return scale > 0 && isfinite(scale) ? wt_vec3_scale(a, scale) : wt_vec3_make(0, 0, 0);
}

// Of linear Rec. 709.
static inline float wt_luminance(wt_vec3 color) {
    return wt_vec3_dot(color, wt_vec3_make(0.2126f, 0.7152f, 0.0722f));
}

static inline float wt_srgb_to_linear(float code) {
    return code <= 0.04045f ? code / 12.92f : powf((code + 0.055f) / 1.055f, 2.4f);
}

typedef struct wt_box {
    wt_vec3 lower, upper;
} wt_box;

static inline wt_box wt_box_empty(void) {
    return (wt_box){{{INFINITY, INFINITY, INFINITY}}, {{-INFINITY, -INFINITY, -INFINITY}}};
}

static inline wt_box wt_box_join(wt_box a, wt_box b) {
    return (wt_box){wt_vec3_min(a.lower, b.lower), wt_vec3_max(a.upper, b.upper)};
}

static inline wt_box wt_box_grow(wt_box a, wt_vec3 point) {
    return wt_box_join(a, (wt_box){point, point});
}

static inline wt_vec3 wt_box_size(wt_box a) {
    return wt_vec3_sub(a.upper, a.lower);
}

static inline wt_vec3 wt_box_center(wt_box a) {
    return wt_vec3_add(wt_vec3_scale(a.lower, 0.5f), wt_vec3_scale(a.upper, 0.5f));
}

static inline float wt_box_half_area(wt_box a) {
    wt_vec3 size = wt_box_size(a);
    return size.x * size.y + size.y * size.z + size.z * size.x;
}

#endif

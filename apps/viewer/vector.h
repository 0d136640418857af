// Points, directions and transforms in double precision.
#ifndef WT_VIEWER_VECTOR_H
#define WT_VIEWER_VECTOR_H

#include "wavetrace/scene.h"

#include <math.h>

typedef struct vec {
    double at[3];
} vec;

static inline vec vec_of(const double v[3]) {
    return (vec){{v[0], v[1], v[2]}};
}

// a + b * scale
static inline vec vec_add(vec a, vec b, double scale) {
    for (int i = 0; i < 3; i++) a.at[i] += b.at[i] * scale;
    return a;
}

static inline vec vec_scale(vec a, double scale) {
    return vec_add((vec){{0}}, a, scale);
}

static inline double vec_dot(vec a, vec b) {
    return a.at[0] * b.at[0] + a.at[1] * b.at[1] + a.at[2] * b.at[2];
}

static inline double vec_length(vec a) {
    return sqrt(vec_dot(a, a));
}

static inline vec vec_unit(vec a) {
    double length = vec_length(a);
    return length > 0 ? vec_scale(a, 1 / length) : a;
}

static inline vec vec_cross(vec a, vec b) {
    vec c;
    for (int i = 0; i < 3; i++)
        c.at[i] = a.at[(i + 1) % 3] * b.at[(i + 2) % 3] - a.at[(i + 2) % 3] * b.at[(i + 1) % 3];
    return c;
}

// Counter-clockwise about a unit axis.
static inline vec vec_rotate(vec v, vec axis, double radians) {
    vec turned = vec_add(vec_scale(v, cos(radians)), vec_cross(axis, v), sin(radians));
    return vec_add(turned, axis, vec_dot(axis, v) * (1 - cos(radians)));
}

static inline vec vec_axis(int axis) {
    return (vec){{axis == 0, axis == 1, axis == 2}};
}

// Columns 0 to 2 are the axes, and column 3 is the position.
static inline vec column_of(const wt_transform *t, int column) {
    return (vec){{t->m[0][column], t->m[1][column], t->m[2][column]}};
}

static inline void set_column(wt_transform *t, int column, vec v) {
    for (int i = 0; i < 3; i++) t->m[i][column] = v.at[i];
}

static inline vec extent_centre(const wt_scene_extent *extent) {
    return vec_scale(vec_add(vec_of(extent->lower), vec_of(extent->upper), 1), 0.5);
}

static inline double extent_radius(const wt_scene_extent *extent) {
    return vec_length(vec_add(vec_of(extent->upper), vec_of(extent->lower), -1)) / 2;
}

#endif

// Arithmetic on affine transforms, in double precision.
#ifndef WT_BASE_TRANSFORM_H
#define WT_BASE_TRANSFORM_H

#include "base/vector.h"
#include "wavetrace/scene.h"

// `a` after `b`.
wt_transform wt_transform_multiply(const wt_transform *a, const wt_transform *b);
double wt_transform_determinant(const wt_transform *t);
// The linear map that carries the cross product of two vectors.
wt_transform wt_transform_cofactors(const wt_transform *t);
// False, with `inverse` unspecified, if there is no finite inverse.
bool wt_transform_invert(const wt_transform *t, wt_transform *inverse);
// The linear map that carries normals: the inverse transpose, up to a positive factor. It also
// exists for a transform that flattens one axis.
wt_transform wt_transform_for_normals(const wt_transform *t);
// `t` without scale or shear. Keeps the direction of its Z axis, and of its Y axis if it can.
wt_transform wt_transform_rigid(const wt_transform *t);
bool wt_transform_is_finite(const wt_transform *t);
// Encloses the image of `box`.
wt_box wt_transform_box(const wt_transform *t, wt_box box);

// `w` is 1 for a point and 0 for a vector.
static inline wt_vec3 wt_transform_apply(const wt_transform *t, wt_vec3 v, double w) {
    wt_vec3 result;
    for (int i = 0; i < 3; i++)
        result.at[i] =
            (float)(t->m[i][0] * v.x + t->m[i][1] * v.y + t->m[i][2] * v.z + t->m[i][3] * w);
    return result;
}

// The same for a point in double precision. `result` is not `p`.
static inline void wt_transform_point(const wt_transform *t, const double p[3], double result[3]) {
    for (int i = 0; i < 3; i++)
        result[i] = t->m[i][0] * p[0] + t->m[i][1] * p[1] + t->m[i][2] * p[2] + t->m[i][3];
}

// Columns 0 to 2 are the axes, and column 3 is the position.
static inline wt_vec3 wt_transform_column(const wt_transform *t, int column) {
    return wt_vec3_make((float)t->m[0][column], (float)t->m[1][column], (float)t->m[2][column]);
}

static inline wt_vec4 wt_transform_row(const wt_transform *t, int row) {
    const double *r = t->m[row];
    return (wt_vec4){(float)r[0], (float)r[1], (float)r[2], (float)r[3]};
}

#endif

#include "base/transform.h"

#include <float.h>

wt_transform wt_transform_identity(void) {
    return (wt_transform){{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};
}

static void cross(const double a[3], const double b[3], double result[3]) {
    for (int i = 0; i < 3; i++)
        result[i] = a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3];
}

static double normalize(double v[3]) {
    double length = sqrt(v[0] * v[0] + v[1] * v[1] + v[2] * v[2]);
    for (int i = 0; i < 3 && length > 0; i++) v[i] /= length;
    return length;
}

wt_transform wt_transform_rigid(const wt_transform *t) {
    double x[3], y[3] = {t->m[0][1], t->m[1][1], t->m[2][1]};
    double z[3] = {t->m[0][2], t->m[1][2], t->m[2][2]};
    if (!(normalize(z) > 0)) z[2] = 1;
    normalize(y);
    cross(y, z, x);
    if (normalize(x) < 1e-9) { // no usable up: +Y serves, or -Z when looking straight down
        bool vertical = fabs(z[1]) > 0.999;
        cross((double[3]){0, vertical ? 0 : 1, vertical ? -z[1] : 0}, z, x);
        normalize(x);
    }
    cross(z, x, y);
    wt_transform rigid;
    for (int i = 0; i < 3; i++) {
        rigid.m[i][0] = x[i];
        rigid.m[i][1] = y[i];
        rigid.m[i][2] = z[i];
        rigid.m[i][3] = t->m[i][3];
    }
    return rigid;
}

wt_transform wt_transform_look_at(const double from[3], const double at[3]) {
    wt_transform t = wt_transform_identity();
    for (int i = 0; i < 3; i++) {
        t.m[i][2] = from[i] - at[i];
        t.m[i][3] = from[i];
    }
    return wt_transform_rigid(&t);
}

wt_transform wt_transform_multiply(const wt_transform *a, const wt_transform *b) {
    wt_transform product;
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 4; j++)
            product.m[i][j] = a->m[i][0] * b->m[0][j] + a->m[i][1] * b->m[1][j] +
                              a->m[i][2] * b->m[2][j] + (j == 3 ? a->m[i][3] : 0);
    return product;
}

wt_transform wt_transform_cofactors(const wt_transform *t) {
    wt_transform result = {0};
    for (int i = 0; i < 3; i++) cross(t->m[(i + 1) % 3], t->m[(i + 2) % 3], result.m[i]);
    return result;
}

double wt_transform_determinant(const wt_transform *t) {
    double row[3];
    cross(t->m[1], t->m[2], row);
    return t->m[0][0] * row[0] + t->m[0][1] * row[1] + t->m[0][2] * row[2];
}

bool wt_transform_invert(const wt_transform *t, wt_transform *inverse) {
    wt_transform c = wt_transform_cofactors(t), result;
    double determinant = wt_transform_determinant(t);
    if (determinant == 0) return false;
    for (int i = 0; i < 3; i++) {
        result.m[i][3] = 0;
        for (int j = 0; j < 3; j++) {
            result.m[i][j] = c.m[j][i] / determinant;
            result.m[i][3] -= result.m[i][j] * t->m[j][3];
        }
    }
    *inverse = result;
    return wt_transform_is_finite(inverse);
}

wt_transform wt_transform_for_normals(const wt_transform *t) {
    wt_transform c = wt_transform_cofactors(t);
    double largest = DBL_MIN;
    for (int i = 0; i < 9; i++) largest = WT_MAX(largest, fabs(c.m[i / 3][i % 3]));
    if (wt_transform_determinant(t) < 0) largest = -largest;
    for (int i = 0; i < 9; i++) c.m[i / 3][i % 3] /= largest;
    return c;
}

// Finite in single precision too, where the GPU uses it.
bool wt_transform_is_finite(const wt_transform *t) {
    for (int i = 0; i < 12; i++)
        if (!(fabs(t->m[i / 4][i % 4]) <= FLT_MAX)) return false;
    return true;
}

wt_box wt_transform_box(const wt_transform *t, wt_box box) {
    wt_box result = wt_box_empty();
    for (int corner = 0; corner < 8; corner++) {
        wt_vec3 point;
        for (int i = 0; i < 3; i++) point.at[i] = (corner >> i & 1 ? box.upper : box.lower).at[i];
        result = wt_box_grow(result, wt_transform_apply(t, point, 1));
    }
    for (int i = 0; i < 3; i++) {
        result.lower.at[i] = nextafterf(result.lower.at[i], -INFINITY);
        result.upper.at[i] = nextafterf(result.upper.at[i], INFINITY);
    }
    return result;
}

#include "io/image/primaries.h"

#include "base/transform.h"

#include <string.h>

static const double rec_709[4][2] = {{0.64, 0.33}, {0.3, 0.6}, {0.15, 0.06}, {0.3127, 0.329}};

// From RGB to the Bradford transform's cone responses, each relative to its response to white.
static bool to_cones(const double xy[4][2], wt_transform *result) {
    static const wt_transform bradford = {
        {{0.8951, 0.2664, -0.1614}, {-0.7502, 1.7135, 0.0367}, {0.0389, -0.0685, 1.0296}}};
    wt_transform colors, inverse; // a column each, with white last
    for (int i = 0; i < 4; i++) {
        colors.m[0][i] = xy[i][0];
        colors.m[1][i] = xy[i][1];
        colors.m[2][i] = 1 - xy[i][0] - xy[i][1];
    }
    wt_transform cones = wt_transform_multiply(&bradford, &colors);
    // The inverse's last column is minus the amount of each primary that white holds.
    if (!wt_transform_invert(&cones, &inverse)) return false;
    *result = (wt_transform){0};
    for (int row = 0; row < 3; row++)
        for (int i = 0; i < 3; i++)
            result->m[row][i] = cones.m[row][i] * -inverse.m[i][3] / cones.m[row][3];
    return wt_transform_is_finite(result);
}

void wt_image_convert_primaries(wt_image *rgba, const double xy[4][2]) {
    bool same = true;
    for (int i = 0; i < 8; i++) same &= fabs(xy[i / 2][i % 2] - rec_709[i / 2][i % 2]) < 1e-3;
    wt_transform from, to, back;
    if (same || !to_cones(xy, &from) || !to_cones(rec_709, &to) || !wt_transform_invert(&to, &back))
        return;
    wt_transform matrix = wt_transform_multiply(&back, &from);
    for (size_t i = 0; i < (size_t)rgba->width * rgba->height; i++) {
        float *pixel = (float *)rgba->pixels + 4 * i;
        wt_vec3 color = wt_transform_apply(&matrix, wt_vec3_load(pixel), 0);
        memcpy(pixel, &color, sizeof color);
    }
}

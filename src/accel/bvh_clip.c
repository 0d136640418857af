// Bounds the part of an item that lies in a box.
#include "accel/bvh_tree.h"

#include <float.h>

// A triangle gains at most a corner from each face of a box. The rest is room for rounding.
enum { MOST_CORNERS = 12 };

typedef struct polygon {
    double corners[MOST_CORNERS][3];
    int count;
} polygon;

// Keeps the part where `sign` * (coordinate - `position`) is not negative.
static void clip_polygon(const polygon *from, int axis, double sign, double position, polygon *to) {
    to->count = 0;
    for (int i = 0; i < from->count && to->count + 2 <= MOST_CORNERS; i++) {
        const double *a = from->corners[i], *b = from->corners[i + 1 < from->count ? i + 1 : 0];
        double height_a = sign * (a[axis] - position), height_b = sign * (b[axis] - position);
        if (height_a >= 0) memcpy(to->corners[to->count++], a, sizeof *to->corners);
        if ((height_a < 0) == (height_b < 0)) continue;
        double t = height_a / (height_a - height_b), *cut = to->corners[to->count++];
        for (int k = 0; k < 3; k++) cut[k] = a[k] + t * (b[k] - a[k]);
    }
}

wt_box wt_bvh_clip(const wt_bvh_tree *tree, uint32_t item, wt_box box) {
    wt_vec3 p[4];
    wt_bvh_item_corners(tree, &tree->items[item], p);
    wt_box found = wt_box_empty();
    for (int t = 0; t < (tree->items[item].second == WT_NONE ? 1 : 2); t++) {
        polygon buffers[2], *shape = buffers, *spare = buffers + 1;
        wt_box whole = wt_box_grow(wt_box_grow((wt_box){p[0], p[0]}, p[t + 1]), p[t + 2]);
        shape->count = 3;
        for (int i = 0; i < 3; i++)
            for (int k = 0; k < 3; k++) shape->corners[i][k] = p[i ? t + i : 0].at[k];
        for (int face = 0; face < 6; face++) {
            int axis = face / 2;
            double sign = face % 2 ? -1 : 1, limit = (face % 2 ? box.upper : box.lower).at[axis];
            if (sign * ((face % 2 ? whole.upper : whole.lower).at[axis] - limit) >= 0) continue;
            // The box is taken larger by more than the error of the doubles.
            double slack = 0x1p-44 * (fabsf(whole.lower.at[axis]) + fabsf(whole.upper.at[axis]));
            polygon *result = spare;
            clip_polygon(shape, axis, sign, limit - sign * slack, result);
            spare = shape;
            shape = result;
        }
        for (int i = 0; i < shape->count; i++)
            for (int k = 0; k < 3; k++) {
                double value = shape->corners[i][k], ulp = 0x1p-23 * fabs(value) + FLT_MIN;
                found.lower.at[k] = WT_MIN(found.lower.at[k], (float)(value - ulp));
                found.upper.at[k] = WT_MAX(found.upper.at[k], (float)(value + ulp));
            }
    }
    return (wt_box){wt_vec3_max(found.lower, box.lower), wt_vec3_min(found.upper, box.upper)};
}

wt_box wt_bvh_pad(const wt_bvh_tree *tree, const wt_bvh_piece *piece) {
    wt_box box = piece->box, whole = box;
    if (!piece->final || piece->span) {
        wt_vec3 corners[4];
        wt_bvh_item_corners(tree, &tree->items[piece->item], corners);
        for (int i = 0; i < 4; i++) whole = wt_box_grow(whole, corners[i]);
    }
    float margin = 0x1p-21f * wt_vec3_largest(wt_box_size(whole)) + FLT_MIN;
    for (int axis = 0; axis < 3; axis++) {
        // One and a half ulps or more, so that a whole one is left after rounding.
        box.lower.at[axis] -= margin + 0x1.8p-23f * fabsf(box.lower.at[axis]);
        box.upper.at[axis] += margin + 0x1.8p-23f * fabsf(box.upper.at[axis]);
    }
    return box;
}

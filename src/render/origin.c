// Single precision is finest near the origin, so the origin goes where the detail is: the centre
// of the placements, each weighted by its triangles over its size.
#include "render/origin.h"

// Moving the origin rebuilds everything, so it stays until this factor of precision is lost.
static const double TOLERANCE = 16;

typedef struct moments {
    double weight, size;
    double first[3], second[3];
} moments;

// About `base`, so that a small scene far away keeps its spread.
static moments weigh(const wt_placements *placements, double base[3]) {
    moments sum = {0};
    for (const wt_placement *p = placements->items; p < placements->items + placements->count;
         p++) {
        if (!p->mesh) continue;
        double size = wt_placement_size(p);
        if (!(size > 0 && isfinite(size))) continue;
        wt_vec3 center = wt_box_center(p->mesh->bounds);
        double weight = (p->mesh->desc.triangle_count + 1.0) / size;
        for (int i = 0; i < 3; i++) {
            const double *row = p->to_world.m[i];
            double at = row[0] * center.x + row[1] * center.y + row[2] * center.z + row[3];
            if (sum.weight == 0) base[i] = at;
            sum.first[i] += weight * (at - base[i]);
            sum.second[i] += weight * (at - base[i]) * (at - base[i]);
        }
        sum.weight += weight;
        sum.size += weight * size;
    }
    return sum;
}

static double power_of_two_above(double value) {
    return exp2(ceil(log2(value)));
}

bool wt_origin_choose(wt_placements *placements) {
    double center[3] = {0}, variance = 0, drift = 0;
    moments sum = weigh(placements, center);
    if (!(sum.weight > 0)) return false;
    for (int i = 0; i < 3; i++) {
        double mean = sum.first[i] / sum.weight;
        center[i] += mean;
        variance += fmax(sum.second[i] / sum.weight - mean * mean, 0);
        drift = fmax(drift, fabs(center[i] - placements->origin[i]));
    }
    double detail = sum.size / sum.weight, spread = detail + sqrt(variance);
    if (placements->detail > 0 && drift <= TOLERANCE * spread &&
        placements->detail <= TOLERANCE * detail)
        return false;

    // In an animation they are rounded, so that most frames get the same ones from any start.
    bool animated = false;
    for (uint32_t i = 0; i < placements->count; i++) animated |= placements->items[i].animated;
    double cell = power_of_two_above(4 * spread);
    for (int i = 0; i < 3; i++)
        placements->origin[i] =
            animated && isfinite(cell) ? round(center[i] / cell) * cell : center[i];
    placements->detail = animated ? power_of_two_above(detail) : detail;
    return true;
}

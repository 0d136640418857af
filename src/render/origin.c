// Single precision is finest near the origin, so the origin goes where the detail is: the centre
// of the placements, each weighted by its triangles over its size.
#include "render/origin.h"

// Moving the origin rebuilds everything, so it stays until this factor of precision is lost.
static const double TOLERANCE = 16;

// About `base`, so that a small scene far away keeps its spread. The first placement sets it.
static wt_moments weigh(const wt_placement *p, bool first, double base[3]) {
    if (!p->mesh) return (wt_moments){0};
    double size = wt_placement_size(p);
    if (!(size > 0 && isfinite(size))) return (wt_moments){0};
    wt_vec3 center = wt_box_center(p->mesh->bounds);
    double weight = (p->triangles + 1.0) / size;
    wt_moments part = {.weight = weight, .size = weight * size};
    for (int i = 0; i < 3; i++) {
        const double *row = p->to_world.m[i];
        double at = row[0] * center.x + row[1] * center.y + row[2] * center.z + row[3];
        if (first) base[i] = at;
        part.first[i] = weight * (at - base[i]);
        part.second[i] = weight * (at - base[i]) * (at - base[i]);
    }
    return part;
}

void wt_origin_weigh(const wt_placement *placement, wt_moments *sum) {
    wt_moments part = weigh(placement, false, (double[3]){0});
    wt_moments_add(sum, &part);
}

typedef struct cloud {
    double center[3], detail, spread;
} cloud;

static cloud cloud_of(const wt_moments *sum, const double base[3]) {
    cloud c = {.detail = sum->size / sum->weight};
    double variance = 0;
    for (int i = 0; i < 3; i++) {
        double mean = sum->first[i] / sum->weight;
        c.center[i] = base[i] + mean;
        variance += fmax(sum->second[i] / sum->weight - mean * mean, 0);
    }
    c.spread = c.detail + sqrt(variance);
    return c;
}

static double distance_to(const cloud *c, const double point[3]) {
    double most = 0;
    for (int i = 0; i < 3; i++) most = fmax(most, fabs(c->center[i] - point[i]));
    return most;
}

static bool origin_suits(const wt_placements *placements, const cloud *c, double tolerance) {
    return placements->detail > 0 && distance_to(c, placements->origin) <= tolerance * c->spread &&
           placements->detail <= tolerance * c->detail;
}

bool wt_origin_surely_stays(const wt_placements *placements, const wt_moments *moments) {
    if (!(moments->weight > 0)) return false;
    cloud c = cloud_of(moments, placements->origin);
    return origin_suits(placements, &c, TOLERANCE - 1);
}

static double power_of_two_above(double value) {
    return exp2(ceil(log2(value)));
}

bool wt_origin_choose(wt_placements *placements) {
    wt_moments sum = {0};
    double base[3] = {0};
    for (uint32_t i = 0; i < placements->count; i++) {
        wt_moments part = weigh(&placements->items[i], sum.weight == 0, base);
        wt_moments_add(&sum, &part);
    }
    if (!(sum.weight > 0)) return false;
    cloud c = cloud_of(&sum, base);
    if (origin_suits(placements, &c, TOLERANCE)) return false;

    // In an animation they are rounded, so that most frames get the same ones from any start.
    bool animated = false;
    for (uint32_t i = 0; i < placements->count; i++) animated |= placements->items[i].animated;
    double cell = power_of_two_above(4 * c.spread);
    for (int i = 0; i < 3; i++)
        placements->origin[i] =
            animated && isfinite(cell) ? round(c.center[i] / cell) * cell : c.center[i];
    placements->detail = animated ? power_of_two_above(c.detail) : c.detail;
    return true;
}

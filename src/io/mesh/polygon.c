#include "io/mesh/polygon.h"

#include "base/error.h"
#include "base/vector.h"

typedef struct wt_polygon_corner {
    double x, y; // in a plane where the polygon runs counter-clockwise
    uint32_t previous, next;
    bool convex, ear;
} corner;

// Drops the axis along which the polygon's area vector is longest.
static void project(corner *corners, const float *positions, const uint32_t *indices, size_t stride,
                    size_t count) {
    const float *first = positions + (size_t)indices[0] * 3;
    double area[3] = {0}, a[3] = {0};
    for (size_t i = 1; i < count; i++) {
        const float *p = positions + (size_t)indices[i * stride] * 3;
        double b[3] = {(double)p[0] - first[0], (double)p[1] - first[1], (double)p[2] - first[2]};
        area[0] += a[1] * b[2] - a[2] * b[1];
        area[1] += a[2] * b[0] - a[0] * b[2];
        area[2] += a[0] * b[1] - a[1] * b[0];
        for (int k = 0; k < 3; k++) a[k] = b[k];
    }
    int axis = fabs(area[0]) > fabs(area[1]) ? 0 : 1;
    if (fabs(area[2]) > fabs(area[axis])) axis = 2;
    int x = (axis + 1) % 3, y = (axis + 2) % 3;
    for (size_t i = 0; i < count; i++) {
        const float *p = positions + (size_t)indices[i * stride] * 3;
        corners[i] = (corner){.x = area[axis] < 0 ? -p[x] : p[x],
                              .y = p[y],
                              .previous = (uint32_t)(i ? i - 1 : count - 1),
                              .next = (uint32_t)(i + 1 < count ? i + 1 : 0)};
    }
}

// Twice the signed area of a triangle.
static double turn(const corner *a, const corner *b, const corner *c) {
    return (b->x - a->x) * (c->y - a->y) - (b->y - a->y) * (c->x - a->x);
}

static double turn_at(const corner *corners, uint32_t i) {
    return turn(&corners[corners[i].previous], &corners[i], &corners[corners[i].next]);
}

static bool coincide(const corner *a, const corner *b) {
    return a->x == b->x && a->y == b->y;
}

// An ear can be cut off: it is convex and holds no other corner, or it has no area.
static bool is_ear(const corner *corners, uint32_t i) {
    const corner *b = &corners[i], *a = &corners[b->previous], *c = &corners[b->next];
    if (!b->convex) return coincide(a, b) || coincide(b, c) || coincide(a, c);
    for (const corner *p = &corners[c->next]; p != a; p = &corners[p->next])
        if (!p->convex && turn(c, a, p) >= 0 && turn(a, b, p) >= 0 && turn(b, c, p) >= 0 &&
            !coincide(p, a) && !coincide(p, b) && !coincide(p, c))
            return false;
    return true;
}

// A polygon that crosses itself may have no ear; then the smallest corner goes.
static uint32_t find_ear(const corner *corners, uint32_t start) {
    uint32_t i = start, smallest = start;
    do {
        if (corners[i].ear) return i;
        if (fabs(turn_at(corners, i)) < fabs(turn_at(corners, smallest))) smallest = i;
        i = corners[i].next;
    } while (i != start);
    return smallest;
}

// Ear clipping (Meisters 1975). A cut changes only whether its two neighbours are ears.
static void clip_ears(corner *corners, uint32_t count, uint32_t *out) {
    for (uint32_t i = 0; i < count; i++) corners[i].convex = turn_at(corners, i) > 0;
    for (uint32_t i = 0; i < count; i++) corners[i].ear = is_ear(corners, i);
    for (uint32_t left = count, i = 0; left >= 3; left--) {
        i = find_ear(corners, i);
        uint32_t a = corners[i].previous, c = corners[i].next;
        *out++ = a, *out++ = i, *out++ = c;
        corners[a].next = c;
        corners[c].previous = a;
        corners[a].convex = turn_at(corners, a) > 0;
        corners[c].convex = turn_at(corners, c) > 0;
        corners[a].ear = is_ear(corners, a);
        corners[c].ear = is_ear(corners, c);
        i = corners[c].next; // skipping one avoids a fan of slivers
    }
}

wt_status wt_polygon_triangulate(wt_polygon *polygon, const float *positions,
                                 const uint32_t *indices, size_t stride, size_t count,
                                 wt_error *error) {
    if (!wt_array_reserve(&polygon->triangles, 3 * (count - 2)) ||
        !wt_array_reserve(&polygon->corners, count))
        return wt_fail_memory(error);
    polygon->triangles.count = 3 * (count - 2);
    uint32_t *out = polygon->triangles.items;
    corner *corners = polygon->corners.items;
    if (count > 3) project(corners, positions, indices, stride, count);
    // The fan from the first corner is right unless one of its triangles is turned over.
    bool fan = true;
    for (uint32_t i = 1; i + 1 < count && fan; i++) {
        fan = count == 3 || turn(&corners[0], &corners[i], &corners[i + 1]) >= 0;
        *out++ = 0, *out++ = i, *out++ = i + 1;
    }
    if (fan) return WT_OK;
    if (count > WT_MAX_CONCAVE_CORNERS)
        return wt_fail(error, WT_ERROR_LIMIT, "a concave face has %zu corners; the limit is %d",
                       count, WT_MAX_CONCAVE_CORNERS);
    clip_ears(corners, (uint32_t)count, polygon->triangles.items);
    return WT_OK;
}

void wt_polygon_release(wt_polygon *polygon) {
    free(polygon->triangles.items);
    free(polygon->corners.items);
    *polygon = (wt_polygon){0};
}

// Cutting a polygon into triangles.
#ifndef WT_IO_MESH_POLYGON_H
#define WT_IO_MESH_POLYGON_H

#include "base/memory.h"
#include "wavetrace/status.h"

// A concave polygon costs the square of its corners. Convex ones have no limit.
enum { WT_MAX_CONCAVE_CORNERS = 10000 };

// Working memory for one thread. Start it zeroed.
typedef struct wt_polygon {
    WT_ARRAY(uint32_t) triangles; // the result: three corner numbers each, in the polygon's winding
    WT_ARRAY(struct wt_polygon_corner) corners;
} wt_polygon;

// Corner i is the position `indices[i * stride]`. Always makes `count` - 2 triangles, from a
// `count` of at least 3. They cover a simple polygon exactly, also one with slits to its holes.
wt_status wt_polygon_triangulate(wt_polygon *polygon, const float *positions,
                                 const uint32_t *indices, size_t stride, size_t count,
                                 wt_error *error);
void wt_polygon_release(wt_polygon *polygon);

#endif

// How far off a surface a ray must start or end so as not to hit it, from rounding error bounds.
#ifndef WT_MATH_OFFSET_GLSL
#define WT_MATH_OFFSET_GLSL

#include "math/basics.glsl"

// Along the unit `normal` of the triangle (p0, p0 + e1, p0 + e2), in the triangle's own space.
//
// Our traversal intersects the plane, so only errors along the normal count, and a floor that is
// aligned with the axes has almost none however large it is. A driver's arithmetic spreads the
// error of the longest side over every axis (van Antwerpen 2023).
float wt_triangle_offset(vec3 p0, vec3 e1, vec3 e2, vec3 normal, bool driver) {
    vec3 sides = abs(e1) + abs(e2);
    float size = wt_max3(sides);
    vec3 a = abs(e1) / size, b = abs(e2) / size;
    // A sliver's computed normal is tilted by the cancellation in its cross product.
    float tilt =
        dot(sides, a.yzx * b.zxy + a.zxy * b.yzx) / max(length(cross(e1 / size, e2 / size)), 1e-4);
    vec3 error = 3.0 * abs(p0) + 6.0 * (driver ? vec3(size) : sides);
    return WT_EPSILON * (dot(abs(normal), error) + 2.0 * tilt + size / 1024.0);
}

// The same, along the world-space `normal`, for a point that passes through an instance's two
// transforms. `reach` bounds, for each world axis, the summed magnitudes of the products and the
// translation that make the coordinate.
float wt_transform_offset(vec3 reach, vec3 normal) {
    return 8.0 * WT_EPSILON * dot(abs(normal), reach);
}

#endif

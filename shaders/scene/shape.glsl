// The analytic shapes, in object space: the unit sphere and the unit disk.
#ifndef WT_SCENE_SHAPE_GLSL
#define WT_SCENE_SHAPE_GLSL

#include "interop/geometry.h"
#include "math/basics.glsl"

// Where the line meets the shape on its outside (x) and on its inside or back (y), in units of
// `direction`; negative for neither. `forced` takes the nearest approach in place of a miss.
vec2 wt_shape_crossings(uint flags, vec3 origin, vec3 direction, bool forced) {
    if ((flags & WT_INSTANCE_DISK) != 0u) {
        float t = -origin.z / direction.z;
        vec2 point = origin.xy + t * direction.xy;
        if (!forced && !(dot(point, point) <= 1.0)) return vec2(-1.0);
        return direction.z > 0.0 ? vec2(t, -1.0) : vec2(-1.0, t);
    }
    // This form keeps its precision for far and for very near origins (Haines et al. 2019).
    float scale = inversesqrt(dot(direction, direction));
    float along = -dot(origin, direction) * scale;
    vec3 nearest = origin + along * scale * direction;
    float discriminant = 1.0 - dot(nearest, nearest);
    if (!forced && discriminant < 0.0) return vec2(-1.0);
    float root = sqrt(max(discriminant, 0.0));
    float far = along + (along < 0.0 ? -root : root);
    float near = (dot(origin, origin) - 1.0) / far;
    if (abs(along) > 2.0) near = 2.0 * along - far;
    return vec2(min(near, far), max(near, far)) * scale;
}

// The texture coordinates of a point on the shape.
vec2 wt_shape_uv(uint flags, vec3 point) {
    if ((flags & WT_INSTANCE_DISK) != 0u) return 0.5 + 0.5 * point.xy;
    return vec2(atan(point.x, point.z + 1e-30) / (2.0 * WT_PI) + 0.5,
                acos(clamp(point.y, -1.0, 1.0)) / WT_PI);
}

#endif

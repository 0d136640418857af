// From a ray and what it hit to the point on the surface.
#ifndef WT_SCENE_CONTACT_GLSL
#define WT_SCENE_CONTACT_GLSL

#include "math/offset.glsl"
#include "scene/root.glsl"

#include "bsdf/material.glsl"
#include "scene/point.glsl"
#include "scene/shape.glsl"

struct wt_contact {
    wt_point point;
    vec3 position;
    float distance; // along the ray
    float offset;   // how far along the geometric normal a new ray must start
    float bulge;    // how far above the facet the curved surface of its vertex normals lies
    uint light;     // WT_NONE if it emits nothing
    vec3 weights;   // of a triangle's corners
};

#define wt_instance_at(index) wt_root.geometry.instances.at[index]

vec3 wt_apply_rows(vec4 rows[3], vec4 v) {
    return vec3(dot(rows[0], v), dot(rows[1], v), dot(rows[2], v));
}

// Applies the transpose, which carries normals the other way.
vec3 wt_apply_columns(vec4 rows[3], vec3 v) {
    return rows[0].xyz * v.x + rows[1].xyz * v.y + rows[2].xyz * v.z;
}

bool wt_instance_is_shape(uint flags) {
    return wt_scene_has(WT_SCENE_SHAPES) && (flags & (WT_INSTANCE_SPHERE | WT_INSTANCE_DISK)) != 0u;
}

wt_coordinates wt_coordinates_plain(vec2 uv) {
    return wt_coordinates(vec2[4](uv, uv, uv, uv), vec4(1.0), -128.0);
}

#define wt_interpolate(array, first, weights)                                                      \
    (array[first] * weights.x + array[first + 1u] * weights.y + array[first + 2u] * weights.z)

wt_coordinates wt_triangle_coordinates(uint instance, uint triangle, vec3 weights) {
    wt_coordinates at = wt_coordinates_plain(vec2(0.0));
    if (WT_TEXTURE_SLOTS != 0u && wt_material_needs_uvs(wt_instance_at(instance).material)) {
        vec2 uvs[3] = wt_root.geometry.shadings.at[triangle].uvs;
        at = wt_coordinates_plain(wt_interpolate(uvs, 0u, weights));
    }
    if (!wt_scene_has(WT_SCENE_SIDE_STREAMS)) return at;
    uint corner = 3u * (triangle - wt_instance_at(instance).first_triangle);
    [[unroll]] for (int set = 1; set < 4; set++) {
        uint first = wt_instance_at(instance).first_uvs[set - 1];
        if (first != WT_NONE)
            at.uvs[set] = wt_interpolate(wt_root.geometry.uvs.at, first + corner, weights);
    }
    uint first = wt_instance_at(instance).first_color;
    if (first != WT_NONE)
        at.color = wt_interpolate(wt_root.geometry.colors.at, first + corner, weights);
    return at;
}

// The coordinates of a light sample. `triangle` counts within the instance's mesh, and `uv` holds
// the weights of corners 1 and 2, or a shape's own coordinates.
wt_coordinates wt_coordinates_at(uint instance, uint triangle, vec2 uv) {
    if (wt_instance_is_shape(wt_instance_at(instance).flags)) return wt_coordinates_plain(uv);
    triangle += wt_instance_at(instance).first_triangle;
    if ((wt_root.geometry.shadings.at[triangle].flags & WT_TRIANGLE_SWAPPED) != 0u) uv = uv.yx;
    return wt_triangle_coordinates(instance, triangle, vec3(1.0 - uv.x - uv.y, uv));
}

// This and the next fill `s`, but for its bulge, in the instance's own space, as seen from outside.
// `spread` is the ray cone's width for each unit of `direction`.
void wt_contact_on_shape(inout wt_contact s, uint flags, uint side, vec3 origin, vec3 direction) {
    vec2 crossings = wt_shape_crossings(flags, origin, direction, true);
    s.distance = side == 0u ? crossings.x : crossings.y;
    vec3 p = origin + s.distance * direction;
    bool disk = (flags & WT_INSTANCE_DISK) != 0u;
    s.position = disk ? vec3(p.xy, 0.0) : normalize(p);
    s.point.front = side == 0u;
    s.point.normal = s.point.geometric_normal = disk ? vec3(0.0, 0.0, -1.0) : s.position;
    s.point.at = wt_coordinates_plain(wt_shape_uv(flags, s.position));
    s.point.tangent = disk ? vec3(1.0, 0.0, 0.0) : vec3(p.z, 0.0, -p.x);
    s.point.bitangent = cross(s.point.normal, s.point.tangent);
    s.point.authored_tangents = true;
    s.offset = (disk ? 0.01 : 12.0) * WT_EPSILON;
}

void wt_contact_on_triangle(inout wt_contact s, wt_gpu_hit hit, bool placed, vec3 origin,
                            vec3 direction, float spread) {
    wt_gpu_triangle corners = wt_root.geometry.triangles.at[hit.triangle];
    vec3 e1 = corners.p1 - corners.p0, e2 = corners.p2 - corners.p0;
    // Sides of about unit length keep the squares below in range at any scale.
    float unit = 1.0 / wt_max3(abs(e1) + abs(e2));
    vec3 u1 = e1 * unit, u2 = e2 * unit, area = cross(u1, u2);
    vec3 normal = wt_normalize_or(area, -normalize(direction));
    float approach = dot(direction, normal);
    s.point.front = approach < 0.0;
    s.distance =
        abs(approach) > 1e-30 ? max(dot(corners.p0 - origin, normal) / approach, 0.0) : 0.0;

    // The ray gives the point to its own precision, however large the triangle. A nudge inwards
    // keeps it on this side of a wall that meets the triangle at an edge.
    vec3 p = origin + s.distance * direction;
    vec3 inwards = corners.p0 + (e1 + e2) / 3.0 - p;
    float error = 16.0 * WT_EPSILON * wt_max3(abs(p) + abs(origin));
    p += inwards * min(error / max(wt_max3(abs(inwards)), 1e-30), 0.5);
    vec3 local = p - corners.p0;
    s.position = p - normal * dot(local, normal);
    s.offset =
        wt_triangle_offset(corners.p0, e1, e2, normal, wt_scene_has(WT_SCENE_DRIVER_TRAVERSAL));
    s.point.normal = s.point.geometric_normal = normal;

    float twice_area = max(dot(area, normal), 1e-30);
    vec3 across = cross(normal, local) * (unit / twice_area);
    vec3 weights = vec3(0.0, dot(across, u2), -dot(across, u1));
    weights.x = 1.0 - weights.y - weights.z;
    weights = clamp(weights, 1e-20, 1.0);
    weights /= weights.x + weights.y + weights.z;
    s.weights = weights;
    s.point.at = wt_triangle_coordinates(hit.instance, hit.triangle, weights);

    bool textured = WT_TEXTURE_SLOTS != 0u && wt_material_needs_uvs(s.point.material);
    bool oriented =
        wt_materials_have(WT_FEATURE_TANGENTS) && wt_material_needs_tangents(s.point.material);
    if (textured || oriented) {
        vec2 uvs[3] = wt_root.geometry.shadings.at[hit.triangle].uvs;
        vec2 d1 = uvs[1] - uvs[0], d2 = uvs[2] - uvs[0];
        float uv_area = d1.x * d2.y - d1.y * d2.x;
        s.point.tangent = (u1 * d2.y - u2 * d1.y) * sign(uv_area);
        s.point.bitangent = (u1 * d2.x - u2 * d1.x) * sign(uv_area);
        // Measured where the UVs change slowest, so that a stretched texture is not blurred.
        float width = spread * s.distance * length(direction) * unit * uv_area;
        float spans =
            dot(s.point.tangent, s.point.tangent) + dot(s.point.bitangent, s.point.bitangent);
        s.point.at.footprint = 0.5 * log2(max(2.0 * width * width / max(spans, 1e-30), 1e-37));
    }
    if (!wt_scene_has(WT_SCENE_SMOOTH) && !oriented) return;

    uvec4 head = wt_read_uvec4s(wt_root.geometry.shadings).at[4u * hit.triangle];
    if (wt_scene_has(WT_SCENE_SMOOTH) && (head.w & WT_TRIANGLE_NORMALS) != 0u) {
        mat3 normals = mat3(wt_octahedral_decode(head.x), wt_octahedral_decode(head.y),
                            wt_octahedral_decode(head.z));
        // Each has unit length in the world, as when its mesh is merged.
        [[unroll]] for (int i = 0; i < 3; i++) {
            if (placed)
                normals[i] /=
                    length(wt_apply_columns(wt_instance_at(hit.instance).to_object, normals[i]));
        }
        s.point.normal = wt_normalize_or(normals * weights, normal);
        // The mean height of the corners' tangent planes over the point (Hanika 2021).
        vec3 heights =
            vec3(dot(local, normals[0]), dot(local - e1, normals[1]), dot(local - e2, normals[2]));
        s.bulge = -dot(heights, weights);
    }
    if (oriented && (head.w & WT_TRIANGLE_TANGENTS) != 0u) {
        uint codes[3] = wt_root.geometry.shadings.at[hit.triangle].tangents;
        s.point.tangent = vec3(0.0);
        [[unroll]] for (int i = 0; i < 3; i++) {
            vec3 tangent = wt_octahedral_decode(codes[i]);
            if (placed)
                tangent /= length(
                    wt_apply_rows(wt_instance_at(hit.instance).to_world, vec4(tangent, 0.0)));
            s.point.tangent += tangent * weights[i];
        }
        s.point.bitangent = cross(s.point.normal, s.point.tangent) *
                            ((head.w & WT_TRIANGLE_FLIP_BITANGENT) != 0u ? -1.0 : 1.0);
        s.point.authored_tangents = (head.w & WT_TRIANGLE_UV_TANGENTS) == 0u;
    }
}

void wt_contact_to_world(inout wt_contact s, uint instance) {
    vec4 to_world[3] = wt_instance_at(instance).to_world;
    vec4 to_object[3] = wt_instance_at(instance).to_object;
    vec3 normal = wt_apply_columns(to_object, s.point.geometric_normal);
    float stretch = inversesqrt(dot(normal, normal));
    vec4 size = vec4(abs(s.position), 1.0);
    vec3 reach =
        vec3(dot(abs(to_world[0]), size), dot(abs(to_world[1]), size), dot(abs(to_world[2]), size));
    // The way back into object space rounds too, on axes that may be scaled very differently.
    vec4 back = vec4(reach, 1.0);
    vec3 reach_back = vec3(dot(abs(to_object[0]), back), dot(abs(to_object[1]), back),
                           dot(abs(to_object[2]), back));
    s.offset =
        (s.offset + 0.5 * wt_transform_offset(reach_back, s.point.geometric_normal)) * stretch;
    s.position = wt_apply_rows(to_world, vec4(s.position, 1.0));
    s.point.geometric_normal = normal * stretch;
    s.offset += 0.5 * wt_transform_offset(reach, s.point.geometric_normal);
    s.point.normal = normalize(wt_apply_columns(to_object, s.point.normal));
    s.point.tangent = wt_apply_rows(to_world, vec4(s.point.tangent, 0.0)) / stretch;
    s.point.bitangent = wt_apply_rows(to_world, vec4(s.point.bitangent, 0.0)) / stretch;
}

// `spread` is the ray cone's angle in radians.
wt_contact wt_contact_at(wt_gpu_hit hit, vec3 origin, vec3 direction, float spread) {
    // material, flags, first_triangle, first_light
    uvec4 head = uvec4(wt_instance_at(hit.instance).material, wt_instance_at(hit.instance).flags,
                       wt_instance_at(hit.instance).first_triangle,
                       wt_instance_at(hit.instance).first_light);
    bool placed = wt_scene_has(WT_SCENE_PLACED) && (head.y & WT_INSTANCE_MERGED) == 0u;
    if (placed) {
        origin = wt_apply_rows(wt_instance_at(hit.instance).to_object, vec4(origin, 1.0));
        direction = wt_apply_rows(wt_instance_at(hit.instance).to_object, vec4(direction, 0.0));
    }
    wt_contact s;
    s.point.material = head.x;
    s.point.tangent = s.point.bitangent = vec3(0.0);
    s.point.authored_tangents = false;
    s.bulge = 0.0;
    s.weights = vec3(0.0);
    s.light = head.w;
    if (wt_instance_is_shape(head.y)) {
        wt_contact_on_shape(s, head.y, hit.triangle, origin, direction);
    } else {
        wt_contact_on_triangle(s, hit, placed, origin, direction, spread);
        if (s.light != WT_NONE) s.light += hit.triangle - head.z;
    }
    if (placed) wt_contact_to_world(s, hit.instance);

    float side = s.point.front ? 1.0 : -1.0;
    // Some files' normals oppose their winding; a surface is lit from the side it is seen on.
    float normal_side = dot(s.point.normal, s.point.geometric_normal) < 0.0 ? -side : side;
    s.point.geometric_normal *= side;
    s.point.normal *= normal_side;
    s.bulge = max(s.bulge * normal_side, 0.0);
    s.point.tangent *= side;
    s.point.bitangent *= side;
    return s;
}

// Where a ray starts that leaves `s` towards `direction`, through the surface or not.
vec3 wt_contact_spawn(wt_contact s, vec3 direction, bool through) {
    // Only a light sample dips under the facet without crossing it, to see around a terminator.
    float lift = dot(direction, s.point.geometric_normal) < 0.0 ? s.bulge : 0.0;
    return s.position + s.point.geometric_normal * (through ? -s.offset : s.offset + lift);
}

#endif

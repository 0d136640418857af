// Drawing a point on a triangle, a parallelogram or a disk.
#ifndef WT_LIGHT_FLAT_GLSL
#define WT_LIGHT_FLAT_GLSL

#include "light/sample.glsl"

bool wt_light_is(wt_gpu_light light, uint kind) {
    return wt_lights_have(kind) &&
           (!wt_lights_have(WT_LIGHTS_LOCAL & ~kind) || (light.flags & kind) != 0u);
}

// A polygon's outline on the unit sphere: the fan of triangles (a, b, c) and (a, c, d).
struct wt_outline {
    vec3 a, b, c, d;
    float first, solid_angle; // of the first triangle, and of both
};

// Van Oosterom and Strackee 1983.
float wt_solid_angle(vec3 a, vec3 b, vec3 c) {
    return 2.0 * atan(abs(dot(a, cross(b, c))), 1.0 + dot(a, b) + dot(a + b, c));
}

// True if `from` is so close that the light should be drawn by solid angle. From further away,
// drawing by area is nearly as good and much cheaper.
bool wt_flat_is_near(wt_gpu_light light, vec3 from, out wt_outline outline) {
    if (!wt_light_is(light, WT_LIGHTS_POLYGONS)) return false;
    bool four = (light.flags & WT_EMITTER_PARALLELOGRAM) != 0u;
    vec3 corner = light.position - from;
    vec3 middle = corner + (light.x + light.y) * (four ? 0.5 : 1.0 / 3.0);
    if (dot(middle, middle) > 3.0 * light.area) return false;
    // Seen from its own plane, the outline is all rounding error.
    if (wt_square(dot(corner, light.z)) < 1e-5 * light.area) return false;
    outline.a = normalize(corner);
    outline.b = normalize(corner + light.x);
    outline.d = normalize(corner + light.y);
    outline.c = four ? normalize(corner + light.x + light.y) : outline.d;
    outline.first = outline.solid_angle = wt_solid_angle(outline.a, outline.b, outline.c);
    if (four) outline.solid_angle += wt_solid_angle(outline.a, outline.c, outline.d);
    return outline.solid_angle > 1e-3;
}

// Uniform in the outline (Arvo 1995, in the form of Peters 2021). `u.x` sweeps an arc from `a`
// across both triangles, so the map is continuous.
vec3 wt_outline_draw(wt_outline outline, vec2 u) {
    float swept = u.x * outline.solid_angle;
    bool second = swept > outline.first;
    vec3 a = outline.a, start = second ? outline.c : outline.b,
         end = second ? outline.d : outline.c;
    float angle = 0.5 * (second ? swept - outline.first : swept), sine = sin(angle);
    vec3 between =
        (abs(dot(a, cross(start, end))) * cos(angle) - dot(a + start, end) * sine) * start +
        (1.0 + dot(a, start)) * sine * end;
    vec3 rim = 2.0 * dot(start, between) / dot(between, between) * between - start;
    float versine = 0.5 * dot(rim - a, rim - a), drop = u.y * versine;
    float along = sqrt(u.y * (2.0 - drop) / max(2.0 - versine, 1e-7));
    return (1.0 - drop - along * (1.0 - versine)) * a + along * rim;
}

wt_light_sample wt_flat_draw(wt_gpu_light light, vec3 from, vec2 u) {
    wt_light_sample drawn = wt_light_sample_none();
    vec3 corner = light.position - from, to;
    float height = -dot(corner, light.z);
    drawn.front = height > 0.0;
    if (!drawn.front && (light.flags & WT_EMITTER_TWO_SIDED) == 0u) return drawn;
    if (abs(height) <= light.lift) return drawn;

    wt_outline outline;
    bool near = wt_flat_is_near(light, from, outline);
    vec2 at;
    if (near) {
        vec3 direction = wt_outline_draw(outline, u);
        vec3 inside = direction * (-height / dot(direction, light.z)) - corner;
        bool four = (light.flags & WT_EMITTER_PARALLELOGRAM) != 0u;
        at = vec2(dot(cross(inside, light.y), light.z), dot(cross(light.x, inside), light.z));
        at = clamp(at / dot(cross(light.x, light.y), light.z), 0.0, 1.0);
        if (!four) at.y = min(at.y, 1.0 - at.x);
    } else if (wt_light_is(light, WT_LIGHTS_DISKS)) {
        at = wt_sample_disk(u);
    } else {
        at = (light.flags & WT_EMITTER_PARALLELOGRAM) != 0u ? u : sqrt(u.x) * vec2(1.0 - u.y, u.y);
    }
    vec3 offset = at.x * light.x + at.y * light.y;
    to = corner + offset;
    float squared = dot(to, to), inverse_distance = inversesqrt(squared);
    drawn.direction = to * inverse_distance;
    drawn.cosine = abs(height) * inverse_distance;
    drawn.pdf = near ? 1.0 / outline.solid_angle : squared / (drawn.cosine * light.area);
    float lift = light.lift + 8.0 * WT_EPSILON * squared * inverse_distance;
    drawn.target = light.position + offset + light.z * (drawn.front ? lift : -lift);
    drawn.barycentrics = wt_light_is(light, WT_LIGHTS_DISKS) ? 0.5 + 0.5 * at : at;
    return drawn;
}

float wt_flat_pdf(wt_gpu_light light, vec3 from, vec3 hit) {
    float height = dot(from - light.position, light.z);
    if ((light.flags & WT_EMITTER_TWO_SIDED) != 0u) height = abs(height);
    if (height <= light.lift) return 0.0;
    wt_outline outline;
    if (wt_flat_is_near(light, from, outline)) return 1.0 / outline.solid_angle;
    float squared = dot(hit - from, hit - from);
    return squared / light.area * (sqrt(squared) / height);
}

#endif

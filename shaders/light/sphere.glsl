// Drawing a point on a sphere under any affine transform: uniformly in the cone that it fills in
// its own space.
#ifndef WT_LIGHT_SPHERE_GLSL
#define WT_LIGHT_SPHERE_GLSL

#include "light/sample.glsl"

// The unit sphere as a receiver sees it.
struct wt_sphere_view {
    mat3 to_normal; // the inverse transpose, so that v * to_normal is v in the sphere's space
    float volume;   // the transform's |determinant|
    vec3 center;    // from the receiver
    bool inside;    // or on the surface, as far as rounding can tell
    float versine;  // of the cone
};

wt_sphere_view wt_sphere_view_from(wt_gpu_light light, vec3 from) {
    wt_sphere_view view;
    mat3 cofactors =
        mat3(cross(light.y, light.z), cross(light.z, light.x), cross(light.x, light.y));
    float signed_volume = dot(light.x, cofactors[0]);
    view.to_normal = cofactors / signed_volume;
    view.volume = abs(signed_volume);
    view.center = (light.position - from) * view.to_normal;
    float squared = dot(view.center, view.center), sine_squared = 1.0 / squared;
    view.inside = squared <= 1.0 + 2.0 * light.lift * length(view.to_normal * view.center);
    view.versine = view.inside ? 2.0 : sine_squared / (1.0 + sqrt(max(1.0 - sine_squared, 0.0)));
    return view;
}

// Per solid angle in the world, of a direction that the transform makes `stretch` times longer.
float wt_sphere_density(wt_sphere_view view, float stretch) {
    return stretch * stretch * stretch / view.volume / (2.0 * WT_PI * view.versine);
}

wt_light_sample wt_sphere_draw(wt_gpu_light light, vec3 from, vec2 u) {
    wt_light_sample drawn = wt_light_sample_none();
    wt_sphere_view view = wt_sphere_view_from(light, from);
    if (view.inside && (light.flags & WT_EMITTER_TWO_SIDED) == 0u) return drawn;

    // About the line to the centre, where no term cancels however far away the sphere is.
    mat3 frame = wt_frame_about(wt_normalize_or(view.center, vec3(0.0, 0.0, 1.0)));
    vec3 ray = wt_sample_cone(u, view.versine);
    float away = length(view.center), sine_squared = dot(ray.xy, ray.xy);
    float half_chord = sqrt(max(1.0 - away * away * sine_squared, 0.0));
    float past = view.inside ? half_chord : -half_chord, travel = away * ray.z + past;
    if (travel <= 0.0) return drawn;
    vec3 point = normalize(frame * vec3(travel * ray.xy, past * ray.z - away * sine_squared));

    mat3 to_world = mat3(light.x, light.y, light.z);
    vec3 direction = to_world * (frame * ray), normal = normalize(view.to_normal * point);
    float stretch = length(direction);
    drawn.direction = direction / stretch;
    drawn.front = !view.inside;
    drawn.cosine = abs(dot(normal, drawn.direction));
    drawn.pdf = wt_sphere_density(view, stretch);
    float lift = light.lift + 8.0 * WT_EPSILON * travel * stretch;
    drawn.target = light.position + to_world * point + normal * (view.inside ? -lift : lift);
    if (wt_lights_have(WT_LIGHTS_TEXTURED))
        drawn.barycentrics = vec2(atan(point.x, point.z) / (2.0 * WT_PI) + 0.5,
                                  acos(clamp(point.y, -1.0, 1.0)) / WT_PI);
    return drawn;
}

float wt_sphere_pdf(wt_gpu_light light, vec3 from, vec3 hit, vec3 direction) {
    wt_sphere_view view = wt_sphere_view_from(light, from);
    vec3 ray = direction * view.to_normal;
    float shrink = length(ray);
    // From outside only the near side is drawn. A hit on the very rim counts as that.
    float leaving = dot((hit - light.position) * view.to_normal, ray) / shrink;
    if (view.inside ? leaving < 0.0 || (light.flags & WT_EMITTER_TWO_SIDED) == 0u : leaving > 0.02)
        return 0.0;
    return wt_sphere_density(view, 1.0 / shrink);
}

#endif

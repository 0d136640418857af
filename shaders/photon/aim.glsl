// Choosing where a photon meets its first specular surface.
#ifndef WT_PHOTON_AIM_GLSL
#define WT_PHOTON_AIM_GLSL

#include "light/sample.glsl"
#include "photon/line.glsl"
#include "scene/contact.glsl"

const uint WT_HEDGE_PARTS = 16u;

struct wt_aim {
    wt_gpu_hit hit; // a shape's side is left as 0
    vec3 position;
    vec3 normal; // unit, on the outside
    float area;  // the inverse of the density
};

// Takes `place` through `levels` guides, the latest first, and returns the density that this gives.
// Trials can miss things, so with `hedged` one stretch of the line for each guide leaves out that
// guide and all later ones, and the density is that of the mixture.
float wt_follow_guides(inout uint place, uint levels, bool hedged, inout uint noise) {
    const uint stretch = WT_LINE / WT_HEDGE_PARTS;
    uint bins = wt_root.caustics.bins, own = hedged ? min(place / stretch, levels) : levels;
    float hedge = hedged ? 1.0 / float(WT_HEDGE_PARTS) : 0.0;
    if (hedged)
        place = wt_line_stretch(place - own * stretch,
                                own < levels ? stretch : WT_LINE - own * stretch, wt_hash(~noise));
    float density = 0.0, gain = 1.0;
    for (uint level = own, at = place; level < levels; level++) {
        uint part = level * (bins + 1u) + at / (WT_LINE / bins);
        density += hedge * gain;
        gain *= float(wt_root.caustics.guides.at[part + 1u] - wt_root.caustics.guides.at[part]) /
                float(WT_LINE / bins);
        at = wt_guide_back(level, at);
    }
    density += (1.0 - hedge * float(levels)) * gain;
    for (uint level = own; level-- != 0u;) {
        density *= float(bins);
        uint bin = wt_line_choose(wt_root.caustics.guides, level * (bins + 1u), bins, place,
                                  density, noise);
        place = bin * (WT_LINE / bins) + (place >> findLSB(bins));
        density += hedge;
    }
    return density;
}

// `share` is the density of `place`. `u` and `noise` fill in what it leaves open.
wt_aim wt_aim_at(uint place, float share, vec2 u, uint noise) {
    wt_gpu_caster caster = wt_root.caustics.casters.at[wt_line_choose(
        wt_root.caustics.caster_starts, 0u, wt_root.caustics.caster_count, place, share, noise)];
    uint flags = wt_instance_at(caster.instance).flags;
    wt_aim aim = wt_aim(wt_gpu_hit(caster.instance, 0u), vec3(0.0), vec3(0.0), 0.0);
    vec3 x, y; // span the surface, and as much area
    if (wt_instance_is_shape(flags)) {
        vec2 at = wt_line_on_square(place, u);
        bool disk = (flags & WT_INSTANCE_DISK) != 0u;
        aim.position = disk ? vec3(wt_sample_disk(at), 0.0) : wt_sample_cone(at, 2.0);
        mat3 frame = wt_frame_about(disk ? vec3(0.0, 0.0, -1.0) : aim.position);
        x = frame[0] * (disk ? WT_PI : 4.0 * WT_PI);
        y = frame[1];
    } else {
        aim.hit.triangle = wt_instance_at(caster.instance).first_triangle +
                           wt_line_choose(wt_root.caustics.triangle_starts, caster.first_start,
                                          caster.triangles, place, share, noise);
        wt_gpu_triangle corners = wt_root.geometry.triangles.at[aim.hit.triangle];
        x = corners.p1 - corners.p0;
        y = corners.p2 - corners.p0;
        aim.position = corners.p0 + wt_line_on_triangle(x, y, place, u);
        x *= 0.5;
    }
    if (wt_scene_has(WT_SCENE_PLACED) && (flags & WT_INSTANCE_MERGED) == 0u) {
        vec4 to_world[3] = wt_instance_at(caster.instance).to_world;
        aim.position = wt_apply_rows(to_world, vec4(aim.position, 1.0));
        x = wt_apply_rows(to_world, vec4((flags & WT_INSTANCE_MIRRORED) != 0u ? -x : x, 0.0));
        y = wt_apply_rows(to_world, vec4(y, 0.0));
    }
    float size = max(wt_max3(abs(x) + abs(y)), 1e-30);
    vec3 across = cross(x / size, y / size);
    aim.normal = wt_normalize_or(across, vec3(0.0));
    aim.area = dot(across, aim.normal) * size * size / share;
    return aim;
}

// The inverse, with no guides; WT_NONE if photons do not start there.
uint wt_aim_place(wt_gpu_hit hit, wt_contact contact) {
    uint low = 0u, high = wt_root.caustics.caster_count - 1u;
    while (low < high) {
        uint middle = (low + high) >> 1;
        if (wt_root.caustics.casters.at[middle].instance < hit.instance)
            low = middle + 1u;
        else
            high = middle;
    }
    wt_gpu_caster caster = wt_root.caustics.casters.at[low];
    if (caster.instance != hit.instance) return WT_NONE;
    uint flags = wt_instance_at(hit.instance).flags, place;
    if (wt_instance_is_shape(flags)) {
        vec3 p = wt_apply_rows(wt_instance_at(hit.instance).to_object, vec4(contact.position, 1.0));
        float along = (flags & WT_INSTANCE_DISK) != 0u ? dot(p.xy, p.xy) : 0.5 - 0.5 * p.z;
        place = wt_square_on_line(vec2(along, atan(p.y, p.x + 1e-30) / (2.0 * WT_PI) + 0.5));
    } else {
        wt_gpu_triangle corners = wt_root.geometry.triangles.at[hit.triangle];
        place =
            wt_triangle_on_line(corners.p1 - corners.p0, corners.p2 - corners.p0, contact.weights);
        uint own = hit.triangle - wt_instance_at(hit.instance).first_triangle;
        place = wt_line_within(wt_u32s(wt_root.caustics.triangle_starts), caster.first_start + own,
                               place);
    }
    return wt_line_within(wt_u32s(wt_root.caustics.caster_starts), low, place);
}

#endif

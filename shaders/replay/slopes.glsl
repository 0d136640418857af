// Derivatives of the BSDF that the renderer ships, as differences of its own evaluation.
//
// Directions, densities and MIS weights are held fixed. The weights sum to 1 whatever the values
// are, so their derivatives cancel.
#ifndef WT_REPLAY_SLOPES_GLSL
#define WT_REPLAY_SLOPES_GLSL

#include "replay/observe.glsl"

// Of the loss, by a surface's values after its textures.
struct wt_slopes {
    vec3 color;
    float roughness, metallic;
};

// No lobe mixes the base colour's channels, so one variant moves all three.
const uint WT_VARY_NOTHING = 0u, WT_VARY_COLOR = 1u, WT_VARY_ROUGHNESS = 2u, WT_VARY_METALLIC = 3u;

bool wt_variant_matters(uint variant, uint parameters, wt_surface s) {
    switch (variant) {
    case WT_VARY_COLOR: return (parameters & (WT_REPLAY_COLOR | WT_REPLAY_TEXELS)) != 0u;
    case WT_VARY_ROUGHNESS:
        return (parameters & WT_REPLAY_ROUGHNESS) != 0u && wt_surface_alpha(s).x >= WT_SMOOTH_ALPHA;
    case WT_VARY_METALLIC: return (parameters & WT_REPLAY_METALLIC) != 0u;
    default: return true;
    }
}

// Moves one value towards the middle of its range, and returns by how much. A lobe's shape follows
// the logarithm of the roughness, and the layers are linear in metallic.
vec3 wt_surface_vary(inout wt_surface s, uint variant) {
    vec3 value = variant == WT_VARY_COLOR       ? s.base_color
                 : variant == WT_VARY_ROUGHNESS ? vec3(s.roughness)
                                                : vec3(s.metallic);
    float size = variant == WT_VARY_COLOR       ? 1.0 / 256.0
                 : variant == WT_VARY_ROUGHNESS ? max(s.roughness, 0.03) / 512.0
                                                : 1.0 / 8.0;
    vec3 change = mix(vec3(size), vec3(-size), greaterThan(value, vec3(0.5)));
    if (variant == WT_VARY_COLOR) s.base_color += change;
    if (variant == WT_VARY_ROUGHNESS) s.roughness += change.x;
    if (variant == WT_VARY_METALLIC) s.metallic += change.x;
    return change;
}

void wt_slopes_note(inout wt_slopes slopes, uint variant, vec3 slope) {
    if (variant == WT_VARY_COLOR) slopes.color = slope;
    if (variant == WT_VARY_ROUGHNESS) slopes.roughness = slope.x + slope.y + slope.z;
    if (variant == WT_VARY_METALLIC) slopes.metallic = slope.x + slope.y + slope.z;
}

// The part of the loss that each unit of `factor` brings.
vec3 wt_loss_per(vec3 loss, vec3 factor) {
    return mix(vec3(0.0), loss / factor, greaterThan(factor, vec3(1e-30)));
}

// The factor of the light sample, or else of the next ray.
vec3 wt_vertex_factor(wt_bsdf b, bool light) {
    if (light || (wt_seen.lobe_flags & WT_LOBE_DELTA) == 0u) {
        vec3 all_lobes = wt_bsdf_all_lobes(b, light ? wt_seen.to_light : wt_seen.drawn).rgb;
        if (WT_CAUSTICS == 0u || wt_seen.part == WT_PART_ALL) return all_lobes;
        vec3 relayed = wt_relayed_lobe(b, wt_seen.to_light);
        return wt_seen.part == WT_PART_RELAYED ? relayed : all_lobes - relayed;
    }
    if ((wt_seen.lobe_flags & WT_LOBE_TRANSMIT) != 0u) return b.layers.through;
    vec3 normal = wt_seen.lobe == WT_CHOSE_COAT ? b.coat.normal : b.base.normal;
    return wt_bsdf_scatter(b, wt_seen.lobe, normal, -1.0).weight;
}

// `sampled` and `onward` are the loss that came by the vertex's light sample and by its next ray.
wt_slopes wt_vertex_slopes(vec3 sampled, vec3 onward) {
    wt_slopes slopes = wt_slopes(vec3(0.0), 0.0, 0.0);
    vec3 light_factor = vec3(0.0), next_factor = vec3(0.0);
    bool broad = false;
    [[dont_unroll]] for (uint variant = WT_VARY_NOTHING; variant <= WT_VARY_METALLIC; variant++) {
        wt_surface s = wt_seen.inputs.surface;
        if (!wt_variant_matters(variant, wt_seen.parameters, s)) continue;
        vec3 change = wt_surface_vary(s, variant), light = vec3(0.0), next = vec3(0.0);
        wt_bsdf b = wt_bsdf_make(s, wt_seen.inputs.normals, wt_seen.wo, wt_seen.inputs.eta);
        if (variant == WT_VARY_NOTHING) broad = b.broad;
        b.broad = broad; // a switch, which has no derivative
        [[dont_unroll]] for (bool lit = sampled != vec3(0.0); lit || onward != vec3(0.0);
                             lit = false) {
            next = wt_vertex_factor(b, lit);
            if (!lit) break;
            light = next;
        }
        if (variant == WT_VARY_NOTHING) {
            light_factor = light;
            next_factor = next;
        }
        wt_slopes_note(slopes, variant,
                       (wt_loss_per(sampled, light_factor) * (light - light_factor) +
                        wt_loss_per(onward, next_factor) * (next - next_factor)) /
                           change);
    }
    return slopes;
}

// `loss` came by a shadow ray through the window at `point`. A ray finds a window as often as the
// window covers its surface.
wt_slopes wt_window_slopes(wt_point point, vec3 direction, uint parameters, vec3 loss) {
    wt_slopes slopes = wt_slopes(vec3(0.0), 0.0, 0.0);
    wt_surface window =
        wt_surface_resolve(point.material, wt_record_of(point.material), point.at, 0.0);
    wt_view view = wt_window_view(window, dot(point.normal, direction));
    vec3 factor = vec3(0.0);
    [[dont_unroll]] for (uint variant = WT_VARY_NOTHING; variant <= WT_VARY_METALLIC; variant++) {
        wt_surface s = window;
        if (!wt_variant_matters(variant, parameters, s)) continue;
        vec3 change = wt_surface_vary(s, variant), through = wt_layers_weigh(s, view).through;
        if (variant == WT_VARY_NOTHING) factor = through;
        vec3 passed = mix(vec3(1.0), factor, wt_material_coverage(point.material, point.at));
        wt_slopes_note(slopes, variant, wt_loss_per(loss, passed) * (through - factor) / change);
    }
    return slopes;
}

#endif

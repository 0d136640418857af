#include "render/levers.h"

#include "render/plan.h"

enum {
    CHEAP_BINS = 1u << WT_ARCHETYPE_DIFFUSE | 1u << WT_ARCHETYPE_EMISSIVE |
                 1u << WT_ARCHETYPE_CONDUCTOR | 1u << WT_ARCHETYPE_PASSTHROUGH | 1u << WT_BIN_MISS
};

static void map_bins(wt_levers *levers, const wt_plan *plan, const wt_world *world, bool merge) {
    uint32_t reached = world->materials.archetypes_used;
    // A miss adds the light from afar. As a path's first segment, it also clears the path's slot.
    if (world->lights.features & WT_LIGHTS_DISTANT || !plan->fused_primary)
        reached |= 1u << WT_BIN_MISS;
    for (uint32_t kind = 0; kind < WT_BIN_COUNT; kind++) {
        uint32_t bin = merge && CHEAP_BINS >> kind & 1 ? WT_ARCHETYPE_DIFFUSE : kind;
        if (reached >> kind & 1)
            levers->bins |= 1u << bin;
        else
            bin = WT_BIN_DROPPED;
        levers->bin_map |= bin << 4 * kind;
    }
}

wt_levers wt_levers_make(const wt_plan *plan, const wt_device *device, const wt_world *world,
                         const wt_render_settings *s) {
    wt_levers levers = {0};
    if (plan->fused_primary && plan->depth == 1) return levers; // no path is ever pooled
    levers.sort_origins = s->sort_origins && !plan->fused_bounce;
    levers.octants = levers.sort_origins || (s->octant_queues && !plan->fused_bounce);
    if (!plan->binned) return levers;
    map_bins(&levers, plan, world, s->merge_cheap == WT_SWITCH_ON);
    levers.hit_key = s->sort == WT_SORT_MORTON ? WT_MODE_KEY_CELL
                     : s->sort == WT_SORT_ID   ? WT_MODE_KEY_MATERIAL
                                               : 0;
    // Execution sets hold compute kernels only.
    bool by_ray = plan->traversal == WT_TRAVERSAL_PIPELINE && plan->inline_shadows;
    levers.generated =
        s->dgc_execset && wt_device_get_traits(device).generated && levers.bins && !by_ray;
    return levers;
}

void wt_levers_narrow(const wt_levers *levers, const wt_world *world, uint32_t bin,
                      uint32_t *features, uint32_t *slots) {
    const wt_material_set *materials = &world->materials;
    *features = *slots = 0;
    for (uint32_t kind = 0; kind < WT_ARCHETYPE_COUNT; kind++) {
        if (WT_BIN_OF(levers->bin_map, kind) != bin) continue;
        *features |= materials->archetype_features[kind];
        *slots |= materials->archetype_slots[kind];
    }
    // A surface may lie inside a solid whose index depends on the wavelength.
    if (*features & WT_FEATURE_SPECULAR) *features |= materials->features & WT_FEATURE_DISPERSION;
    if (world->lights.features & WT_LIGHTS_TEXTURED) {
        *features |= materials->emitter_features;
        *slots |= materials->emitter_slots;
    }
}

void wt_levers_place_grid(const wt_levers *levers, const wt_world *world,
                          wt_gpu_wavefront *wavefront) {
    if (!wt_levers_sort(levers)) return;
    wt_box bounds = world->placements.bounds;
    for (int axis = 0; axis < 3 && bounds.lower.x <= bounds.upper.x; axis++) {
        double size = (double)bounds.upper.at[axis] - bounds.lower.at[axis];
        wavefront->grid_corner.at[axis] = bounds.lower.at[axis];
        wavefront->cells_per_metre.at[axis] = (float)(WT_GRID_SIDE / WT_MAX(size, 1e-18));
    }
}

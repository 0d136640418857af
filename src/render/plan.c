#include "render/plan.h"

#include "base/error.h"
#include "render/aov_layers.h"
#include "render/picture.h"
#include "render/queues.h"
#include "render/restir.h"

enum {
    QUEUE_BUDGET = 349 * 1000 * 1000,
    UNIFIED_QUEUE_BUDGET = 96 * 1000 * 1000,
    CPU_POOL = 1 << 15,
    MAX_GROUPS = 65535, // the least limit on a dispatch that Vulkan allows
    MAX_DEPTH = 16,
    LONG_PATH = 24,        // bounces
    MEDIUM_SCENE = 100000, // triangles
    SMALL_SCENE = 20000,
    TINY_SCENE = 200,
};

wt_status wt_plan_traversal(const wt_device *device, wt_traversal wanted, wt_traversal *traversal,
                            wt_error *error) {
    const wt_device_info *info = wt_device_get_info(device);
    wt_device_traits traits = wt_device_get_traits(device);
    wt_traversal choice = wanted == WT_TRAVERSAL_AUTO ? info->auto_traversal : wanted;
    bool query = choice == WT_TRAVERSAL_QUERY;
    bool enabled = choice == WT_TRAVERSAL_COMPUTE || (query ? traits.query : traits.pipeline);
    *traversal = enabled ? choice : WT_TRAVERSAL_COMPUTE;
    if (enabled || wanted == WT_TRAVERSAL_AUTO) return WT_OK;
    return wt_fail(error, WT_ERROR_UNSUPPORTED, "%s: the %s traversal %s", info->name,
                   query ? "query" : "pipeline",
                   (query ? info->has_query : info->has_pipeline)
                       ? "was not asked for when the device was created"
                       : "is not supported; compute runs everywhere");
}

static bool switched(wt_switch value, bool automatic) {
    return value == WT_SWITCH_AUTO ? automatic : value == WT_SWITCH_ON;
}

static uint32_t option_features(const wt_camera_desc *camera, const wt_render_settings *s) {
    return (camera->aperture_radius > 0 ? WT_SCENE_LENS : 0) |
           (camera->projection == WT_PROJECTION_ORTHOGRAPHIC ? WT_SCENE_ORTHOGRAPHIC : 0) |
           (s->noise_threshold > 0 ? WT_SCENE_ADAPTIVE : 0) |
           (s->light_candidates > 1 ? WT_SCENE_RESAMPLED : 0) |
           (wt_picture_needs_signals(s) ? WT_SCENE_SIGNALS : 0) |
           (s->restir >= WT_RESTIR_GI ? WT_SCENE_SHORT_SAMPLERS : 0) |
           (s->indirect_clamp > 0 ? WT_SCENE_CLAMP : 0) |
           (s->clamp_mode == WT_CLAMP_DISTANCE ? WT_SCENE_CLAMP_DISTANCE : 0) |
           (s->normal_maps == WT_NORMAL_MAPS_PRIMARY ? WT_SCENE_PRIMARY_NORMAL_MAPS : 0) |
           (s->estimator == WT_ESTIMATOR_LIGHT ? WT_SCENE_LIGHT_ONLY : 0) |
           (s->estimator == WT_ESTIMATOR_BSDF ? WT_SCENE_BSDF_ONLY : 0);
}

// The rules below are fitted to measurements; docs/performance.md gives them.

static bool has_environment(const wt_world *world) {
    return world->lights.features & (WT_LIGHTS_CONSTANT_ENVIRONMENT | WT_LIGHTS_ENVIRONMENT_MAP);
}

static bool has_lamp_geometry(const wt_world *world) {
    return world->lights.features & (WT_LIGHTS_LOCAL & ~WT_LIGHTS_PUNCTUAL);
}

// Bins cost about a millisecond in a 4K frame. They repay it among several kinds of costly lobe,
// and where many lanes miss while the others walk a light tree.
static bool bins_pay(const wt_world *world) {
    const uint32_t costly = WT_FEATURE_CLEARCOAT | WT_FEATURE_SHEEN | WT_FEATURE_IRIDESCENCE |
                            WT_FEATURE_ANISOTROPY | WT_FEATURE_DIFFUSE_TRANSMISSION |
                            WT_FEATURE_DISPERSION;
    return __builtin_popcount(world->materials.features & costly) >= 3 ||
           (has_environment(world) && world->lights.features & WT_LIGHTS_NODES);
}

// The paths of an opaque model are short and alike, so queues would only add to their cost.
static bool wavefront_pays(const wt_device *device, const wt_world *world) {
    if (wt_device_get_info(device)->type == WT_DEVICE_CPU) return false;
    return world->triangle_count > MEDIUM_SCENE ||
           world->features &
               (WT_SCENE_PLACED | WT_SCENE_MEDIA | WT_SCENE_VARYING_FILTER | WT_SCENE_CROWDED) ||
           has_lamp_geometry(world) || bins_pay(world);
}

// Only the slots and the paths have room for a second batch.
static bool tails_can_overlap(const wt_plan *plan) {
    return plan->tail && plan->persistent && plan->rounds == 1 && !plan->restir && !plan->nrc &&
           !plan->caustics && !(plan->scene_features & WT_SCENE_SIGNALS);
}

// A lever that is asked for would otherwise do nothing.
static bool pulls_lever(const wt_render_settings *s) {
    return s->sort > WT_SORT_NONE || s->dgc_execset || s->octant_queues || s->sort_origins ||
           s->wavefront_depth || s->merge_cheap == WT_SWITCH_ON || s->refill == WT_SWITCH_ON ||
           s->fuse_primary == WT_SWITCH_ON || s->fuse_bounce == WT_SWITCH_ON ||
           s->inline_shadows == WT_SWITCH_ON || s->overlap_tails == WT_SWITCH_ON;
}

static void plan_wavefront(wt_plan *plan, const wt_world *world, const wt_render_settings *s) {
    bool own = plan->traversal == WT_TRAVERSAL_COMPUTE;
    bool bins = s->dgc_execset || switched(s->merge_cheap, false) ||
                (bins_pay(world) && s->fuse_bounce != WT_SWITCH_ON);
    plan->binned = s->sort == WT_SORT_AUTO ? bins : s->sort != WT_SORT_NONE;
    plan->fused_primary = switched(s->fuse_primary, plan->traversal != WT_TRAVERSAL_PIPELINE);
    // In a small scene a ray is too cheap to repay its trip through a queue.
    bool small = own && !plan->binned && world->triangle_count < SMALL_SCENE &&
                 !(world->features & (WT_SCENE_PLACED | WT_SCENE_CROWDED));
    bool model = small && !has_lamp_geometry(world);
    plan->fused_bounce =
        !plan->binned && switched(s->fuse_bounce, model && !s->octant_queues && !s->sort_origins);
    plan->inline_shadows =
        switched(s->inline_shadows, model || (small && world->triangle_count < TINY_SCENE));
    plan->persistent = own && switched(s->persistent, true);
    plan->rounds = switched(s->refill, false) ? 2 : 1;
    uint32_t depth = has_environment(world) ? 4 : 7; // in the open, few paths get far
    // Thin glass gives the tail work anyway, so it also takes the few last rays that aim at a lamp.
    if (world->materials.features & WT_FEATURE_THIN_GLASS && !has_environment(world))
        depth = WT_CLAMP(s->bounces, 1, depth);
    if (plan->nrc) depth = WT_MIN(depth, 2); // where nearly all paths end
    plan->depth = WT_MIN(s->wavefront_depth ? s->wavefront_depth : depth, MAX_DEPTH);
    plan->depth = WT_MIN(plan->depth, s->bounces + 1);
    // Passing through glass takes a segment and no bounce.
    plan->tail = plan->depth <= s->bounces ||
                 world->materials.features & (WT_FEATURE_VOLUME | WT_FEATURE_THIN_GLASS);
    plan->overlap_tails =
        tails_can_overlap(plan) && switched(s->overlap_tails, s->bounces >= LONG_PATH);
}

static uint32_t pool_size(const wt_plan *plan, const wt_device *device, uint32_t wanted,
                          uint32_t shifts) {
    if (!wanted && wt_device_get_info(device)->type == WT_DEVICE_CPU) wanted = CPU_POOL;
    uint32_t budget =
        wt_device_get_traits(device).unified_memory ? UNIFIED_QUEUE_BUDGET : QUEUE_BUDGET;
    // A frame of one sample has no other to fill a tile's idle tail with.
    if (plan->restir || plan->scene_features & WT_SCENE_SIGNALS) budget *= 2;
    if (!wanted) wanted = (budget - wt_queues_leg_bytes(plan)) / wt_queues_bytes_per_path(plan);
    wanted = WT_MIN(wanted, MAX_GROUPS * plan->group_size / plan->rounds);
    if (plan->restir)
        wanted = WT_MIN(wanted, MAX_GROUPS * plan->group_size / plan->rounds / shifts);
    return WT_MAX(wanted / WT_BLOCK_SLOTS, 1) * WT_BLOCK_SLOTS;
}

wt_plan wt_plan_make(const wt_device *device, const wt_world *world, const wt_camera_desc *camera,
                     const wt_render_settings *settings, wt_traversal traversal,
                     uint32_t caustics) {
    wt_plan plan = {.traversal = traversal,
                    .caustics = caustics,
                    .count_lanes = settings->count_lanes,
                    .variance = settings->variance,
                    .nrc = settings->nrc,
                    .restir = settings->restir,
                    .layers = wt_layers_mode(settings),
                    .rounds = 1,
                    .group_size = 128,
                    .scene_features = world->features | option_features(camera, settings)};
    plan.wavefront = settings->schedule == WT_SCHEDULE_AUTO
                         ? wavefront_pays(device, world) || pulls_lever(settings)
                         : settings->schedule == WT_SCHEDULE_WAVEFRONT;
    if (plan.wavefront)
        plan_wavefront(&plan, world, settings);
    else
        plan.persistent =
            traversal != WT_TRAVERSAL_PIPELINE &&
            switched(settings->persistent, settings->bounces > 8 && !plan.nrc &&
                                               !has_environment(world) && has_lamp_geometry(world));
    if (plan.wavefront) plan.levers = wt_levers_make(&plan, device, world, settings);
    plan.persistent_groups =
        WT_MAX(wt_device_get_traits(device).resident_threads / plan.group_size, 1);
    plan.pool_size = pool_size(&plan, device, settings->pool_size, wt_restir_planes(settings));
    return plan;
}

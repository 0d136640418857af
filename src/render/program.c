#include "render/program.h"

#include "base/error.h"
#include "gpu/background.h"

#include <stdio.h>

typedef struct recipe {
    const char *shader;
    bool traces;
    bool general; // the same for every scene
    uint32_t mode;
} recipe;

wt_stage wt_role_stage(wt_role role) {
    if (wt_role_sorts(role)) return WT_STAGE_CLASSIFY;
    switch (role) {
    case WT_ROLE_GENERATE:
    case WT_ROLE_REFILL:
    case WT_ROLE_PRIMARY: return WT_STAGE_GENERATE;
    case WT_ROLE_INTERSECT: return WT_STAGE_INTERSECT;
    case WT_ROLE_COMMANDS:
    case WT_ROLE_CLASSIFY: return WT_STAGE_CLASSIFY;
    case WT_ROLE_SHADOW: return WT_STAGE_SHADOW;
    case WT_ROLE_MEGAKERNEL: return WT_STAGE_MEGAKERNEL;
    case WT_ROLE_LAYERS:
    case WT_ROLE_ACCUMULATE: return WT_STAGE_ACCUMULATE;
    case WT_ROLE_NRC_PATHS: return WT_STAGE_NRC_PATHS;
    case WT_ROLE_PHOTONS:
    case WT_ROLE_PHOTON_PLAN: return WT_STAGE_PHOTONS;
    default: return WT_STAGE_SHADE;
    }
}

uint32_t wt_program_roles(const wt_plan *plan) {
    uint32_t roles = 1u << WT_ROLE_ACCUMULATE;
    if (plan->nrc) roles |= 1u << WT_ROLE_NRC_PATHS;
    if (plan->caustics) roles |= 1u << WT_ROLE_PHOTONS | 1u << WT_ROLE_PHOTON_PLAN;
    if (plan->layers) roles |= 1u << WT_ROLE_LAYERS;
    if (!plan->wavefront || plan->tail) roles |= 1u << WT_ROLE_MEGAKERNEL;
    if (!plan->wavefront) return roles;
    roles |= 1u << (plan->fused_primary ? WT_ROLE_PRIMARY : WT_ROLE_GENERATE);
    if (plan->rounds > 1) roles |= 1u << WT_ROLE_REFILL;
    if (!plan->inline_shadows) roles |= 1u << WT_ROLE_SHADOW;
    if (plan->fused_primary && plan->depth == 1) return roles;
    if (!plan->fused_bounce) roles |= 1u << WT_ROLE_INTERSECT;
    const uint32_t passes = (1u << WT_SORT_PASSES) - 1;
    if (plan->levers.sort_origins) roles |= passes << WT_ROLE_SORT_RAYS;
    if (plan->levers.generated) roles |= 1u << WT_ROLE_COMMANDS;
    if (plan->binned)
        roles |= plan->levers.hit_key ? passes << WT_ROLE_SORT_HITS : 1u << WT_ROLE_CLASSIFY;
    return roles | (plan->binned ? plan->levers.bins : 1u) << WT_ROLE_SHADE;
}

static recipe sort_recipe(wt_role role, const wt_plan *plan) {
    static const char *const shaders[] = {"sort_count", "sort_scan", "sort_scatter"};
    return (recipe){shaders[(role - WT_ROLE_SORT_HITS) % WT_SORT_PASSES], false, true,
                    role < WT_ROLE_SORT_RAYS ? plan->levers.hit_key : WT_MODE_OCTANTS};
}

static recipe recipe_of(wt_role role, const wt_plan *plan) {
    if (wt_role_sorts(role)) return sort_recipe(role, plan);
    uint32_t shadow = plan->inline_shadows ? WT_MODE_SHADOW : 0;
    uint32_t persistent = plan->persistent ? WT_MODE_PERSISTENT : 0;
    uint32_t variance = plan->variance ? WT_MODE_VARIANCE : 0;
    uint32_t slotted =
        plan->scene_features & WT_SCENE_SIGNALS || plan->nrc || plan->restir || plan->layers
            ? WT_MODE_VARIANCE
            : variance; // they use the slots
    switch (role) {
    case WT_ROLE_GENERATE: return (recipe){"generate", false, false, 0};
    case WT_ROLE_REFILL: return (recipe){"refill", false, true, 0};
    case WT_ROLE_PRIMARY:
        return (recipe){"advance", true, false, WT_MODE_GENERATE | WT_MODE_INTERSECT | shadow};
    case WT_ROLE_INTERSECT: return (recipe){"intersect", true, false, persistent};
    case WT_ROLE_CLASSIFY: return (recipe){"classify", false, true, 0};
    case WT_ROLE_COMMANDS: return (recipe){"commands", false, true, 0};
    case WT_ROLE_SHADOW: return (recipe){"shadow", true, false, persistent};
    case WT_ROLE_MEGAKERNEL:
        return (recipe){"megakernel", true, false,
                        (plan->wavefront ? 0 : WT_MODE_GENERATE | slotted) | persistent};
    case WT_ROLE_LAYERS: return (recipe){"layers", true, false, plan->layers};
    case WT_ROLE_ACCUMULATE: return (recipe){"accumulate", false, true, variance};
    case WT_ROLE_GUIDES: return (recipe){"guides", true, false, plan->layers & WT_MODE_TRANSPARENT};
    case WT_ROLE_NRC_PATHS: return (recipe){"nrc_paths", true, false, 0};
    case WT_ROLE_PHOTONS: return (recipe){"photons", true, false, 0};
    case WT_ROLE_PHOTON_PLAN: return (recipe){"photon_plan", false, true, 0};
    case WT_ROLE_FIRST_HIT: return (recipe){"first_hit", true, false, 0};
    default: {
        uint32_t mode = shadow | (plan->fused_bounce ? WT_MODE_INTERSECT : 0);
        return (recipe){mode ? "advance" : "shade", mode != 0, false, mode};
    }
    }
}

// A kernel that only traces sees of the materials just what lets a ray through, so most scenes
// share it.
static void narrow_to_rays(uint32_t *constants, bool shadows) {
    uint32_t *scene = &constants[WT_CONSTANT_SCENE_FEATURES];
    uint32_t *features = &constants[WT_CONSTANT_MATERIAL_FEATURES];
    constants[WT_CONSTANT_LIGHT_FEATURES] = 0;
    *scene &= ~(WT_SCENE_LENS | WT_SCENE_ORTHOGRAPHIC | WT_SCENE_CLAMP | WT_SCENE_CLAMP_DISTANCE |
                WT_SCENE_PRIMARY_NORMAL_MAPS | WT_SCENE_LIGHT_ONLY | WT_SCENE_BSDF_ONLY |
                WT_SCENE_RESAMPLED | WT_SCENE_MEDIA);
    bool varying = *scene & WT_SCENE_VARYING_FILTER;
    if (varying && shadows && *features & WT_FEATURE_THIN_GLASS) return;
    bool textured = varying && *features & WT_FEATURE_ALPHA;
    *features &= WT_FEATURE_ALPHA | (textured ? WT_FEATURE_UV_SETS : 0);
    constants[WT_CONSTANT_TEXTURE_SLOTS] &= textured ? 1u << WT_SLOT_BASE_COLOR : 0;
    *scene &= ~(WT_SCENE_SMOOTH | (textured ? 0 : WT_SCENE_SIDE_STREAMS));
}

static void specialise(wt_kernel_desc *desc, wt_role role, const recipe *r, const wt_plan *plan,
                       const wt_world *world) {
    uint32_t *constants = desc->constants;
    constants[WT_CONSTANT_GROUP_SIZE] = plan->group_size;
    constants[WT_CONSTANT_MODE] = r->mode;
    if (role == WT_ROLE_ACCUMULATE)
        constants[WT_CONSTANT_SCENE_FEATURES] =
            plan->scene_features & (WT_SCENE_ADAPTIVE | WT_SCENE_SIGNALS);
    if (role == WT_ROLE_PHOTON_PLAN)
        constants[WT_CONSTANT_SCENE_FEATURES] = plan->scene_features & WT_SCENE_ORTHOGRAPHIC;
    if (role == WT_ROLE_COMMANDS) constants[WT_CONSTANT_BIN] = plan->levers.bins;
    if (r->general) return;
    const wt_material_set *materials = &world->materials;
    uint32_t bin = plan->binned && role >= WT_ROLE_SHADE ? role - WT_ROLE_SHADE : WT_NONE;
    uint32_t features = materials->features, slots = materials->texture_slots;
    // A shadow ray may pass through any filtered material.
    if (bin != WT_NONE && !(r->traces && plan->scene_features & WT_SCENE_FILTERED))
        wt_levers_narrow(&plan->levers, world, bin, &features, &slots);
    constants[WT_CONSTANT_MATERIAL_FEATURES] = features;
    constants[WT_CONSTANT_TEXTURE_SLOTS] = slots;
    constants[WT_CONSTANT_LIGHT_FEATURES] = world->lights.features;
    constants[WT_CONSTANT_SCENE_FEATURES] = plan->scene_features;
    if (plan->nrc &&
        (role == WT_ROLE_PRIMARY || role == WT_ROLE_MEGAKERNEL || role >= WT_ROLE_SHADE))
        constants[WT_CONSTANT_NRC] = WT_NRC_ASKS;
    if (role == WT_ROLE_PRIMARY || role == WT_ROLE_MEGAKERNEL || role >= WT_ROLE_SHADE)
        constants[WT_CONSTANT_RESTIR] = plan->restir;
    if (role == WT_ROLE_NRC_PATHS) {
        constants[WT_CONSTANT_NRC] = WT_NRC_TRAINS;
        constants[WT_CONSTANT_SCENE_FEATURES] &= WT_NRC_SCENE_FEATURES;
    }
    if (role == WT_ROLE_PRIMARY || role == WT_ROLE_MEGAKERNEL || role == WT_ROLE_LAYERS ||
        role == WT_ROLE_PHOTONS || role == WT_ROLE_NRC_PATHS || role >= WT_ROLE_SHADE)
        constants[WT_CONSTANT_CAUSTICS] = plan->caustics;
    bool emits = role == WT_ROLE_GENERATE || role == WT_ROLE_PRIMARY || role >= WT_ROLE_SHADE;
    if (plan->levers.octants &&
        (role == WT_ROLE_INTERSECT || (emits && !plan->levers.sort_origins)))
        constants[WT_CONSTANT_MODE] |= WT_MODE_OCTANTS;
    if (plan->count_lanes && wt_role_renders(role))
        constants[WT_CONSTANT_COUNTED_STAGE] = wt_role_stage(role) + 1;
    constants[WT_CONSTANT_BIN] = bin;
    desc->selectable = bin != WT_NONE && plan->levers.generated;
    if (!r->traces) return;
    // After the first segment no ray is a camera's, unless it came through thin glass.
    if (role == WT_ROLE_INTERSECT && plan->fused_primary && !(features & WT_FEATURE_THIN_GLASS))
        constants[WT_CONSTANT_SCENE_FEATURES] &= ~WT_SCENE_CULLED;
    if (role == WT_ROLE_INTERSECT || role == WT_ROLE_SHADOW)
        narrow_to_rays(constants, role == WT_ROLE_SHADOW);
}

static wt_kernel_desc describe(wt_role role, const recipe *r, const wt_device *device,
                               const wt_plan *plan, const wt_world *world) {
    const char *variant = plan->traversal == WT_TRAVERSAL_QUERY      ? ".query"
                          : plan->traversal == WT_TRAVERSAL_PIPELINE ? ".pipeline"
                          : wt_device_get_traits(device).float16     ? ".compute16"
                                                                     : ".compute";
    char name[64];
    snprintf(name, sizeof name, "%s%s", r->shader, r->traces ? variant : "");
    wt_kernel_desc desc = {.shader = wt_shader_find(name)};
    specialise(&desc, role, r, plan, world);
    if (r->traces && plan->traversal == WT_TRAVERSAL_PIPELINE) {
        desc.miss = wt_shader_find("miss");
        desc.closest_hit = wt_shader_find("closest_hit");
        uint32_t inspected = WT_SCENE_FILTERED | (role == WT_ROLE_SHADOW ? 0 : WT_SCENE_CULLED);
        if (desc.constants[WT_CONSTANT_SCENE_FEATURES] & inspected)
            desc.any_hit = wt_shader_find("any_hit");
        if (plan->scene_features & WT_SCENE_SHAPES) desc.intersection = wt_shader_find("shape");
    }
    return desc;
}

wt_status wt_program_compile(wt_program *program, uint32_t roles, wt_device *device,
                             const wt_plan *plan, const wt_world *world, wt_error *error) {
    wt_kernel_desc descs[WT_ROLE_COUNT];
    const wt_kernel *kernels[WT_ROLE_COUNT];
    uint32_t count = 0;
    for (wt_role role = 0; role < WT_ROLE_COUNT; role++) {
        if (!(roles >> role & 1)) continue;
        recipe r = recipe_of(role, plan);
        descs[count] = describe(role, &r, device, plan, world);
        program->roles[role] =
            (wt_program_kernel){NULL, descs[count++].miss != NULL, r.mode & WT_MODE_PERSISTENT};
    }
    WT_TRY(wt_kernels_get(device, descs, count, kernels, error));
    for (wt_role role = WT_ROLE_COUNT; role-- > 0;)
        if (roles >> role & 1) program->roles[role].kernel = kernels[--count];
    return WT_OK;
}

bool wt_program_is_ready(uint32_t roles, wt_device *device, const wt_plan *plan,
                         const wt_world *world) {
    wt_kernel_desc descs[WT_ROLE_COUNT];
    uint32_t count = 0;
    for (wt_role role = 0; role < WT_ROLE_COUNT; role++) {
        if (!(roles >> role & 1)) continue;
        recipe r = recipe_of(role, plan);
        descs[count++] = describe(role, &r, device, plan, world);
    }
    return wt_kernels_ready(device, descs, count);
}

wt_kernel_desc wt_program_describe(const char *shader, bool traces, uint32_t mode,
                                   const wt_device *device, const wt_plan *plan,
                                   const wt_world *world) {
    recipe r = {.shader = shader, .traces = traces, .mode = mode};
    return describe(WT_ROLE_FIRST_HIT, &r, device, plan, world);
}

wt_status wt_program_get(wt_device *device, const wt_kernel_desc *descs, uint32_t count,
                         wt_program_kernel *kernels, wt_error *error) {
    const wt_kernel *compiled[32];
    WT_TRY(wt_kernels_get(device, descs, count, compiled, error));
    for (uint32_t i = 0; i < count; i++)
        kernels[i] = (wt_program_kernel){.kernel = compiled[i], .by_ray = descs[i].miss != NULL};
    return WT_OK;
}

void wt_program_launch(wt_commands *commands, const wt_plan *plan, const wt_program_kernel *k,
                       uint32_t threads) {
    uint32_t size = k->by_ray ? threads : (uint32_t)wt_divide_up(threads, plan->group_size);
    if (k->persistent) size = WT_MIN(size, plan->persistent_groups);
    wt_commands_launch(commands, k->kernel, size, 1);
}

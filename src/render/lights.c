#include "render/lights.h"

#include "accel/launch.h"
#include "base/transform.h"
#include "gpu/background.h"
#include "gpu/upload.h"
#include "interop/light_tint.h"
#include "render/light_choice.h"
#include "render/light_texture.h"

enum {
    EAGER_LIGHTS = 16,  // the tables of so few take no longer to make than to patch
    PATHS_A_LIGHT = 64, // so many traced paths pay for a light's part in making the tables
};
// In `roles`, beside the records of punctual lights.
static const uint32_t ROLE_NONE = WT_NONE, ROLE_SUN = WT_NONE - 1;

// A sun narrower than this has no size: single precision could not tell what is inside it.
static const double LEAST_SUN_RADIUS = 1e-4;

// Its share starts as its irradiance.
static wt_gpu_sun make_sun(const wt_light_desc *desc) {
    wt_transform rigid = wt_transform_rigid(&desc->transform);
    wt_gpu_sun sun = {.direction = wt_transform_column(&rigid, 2),
                      .emission = wt_vec3_scale(wt_vec3_load(desc->color), desc->intensity)};
    sun.share = fminf(wt_strength(sun.emission), 1e38f);
    double radius = desc->angular_diameter_radians / 2.0;
    if (radius >= LEAST_SUN_RADIUS) {
        sun.versine = (float)(2 * sin(radius / 2) * sin(radius / 2));
        sun.emission =
            wt_vec3_scale(sun.emission, (float)(1 / (WT_PI * sin(radius) * sin(radius))));
    }
    return sun;
}

// The share of light samples that goes to suns and the environment. It follows the flux that each
// side sends into the scene, but walls may hide either, so neither is starved.
static double distant_share(const wt_placements *placements, const wt_light_list *list,
                            double irradiance) {
    if (!(irradiance > 0) || !list->drawn_count) return irradiance > 0;
    // A convex body's mean shadow is a quarter of its area.
    double flux = irradiance * fmin(wt_box_half_area(placements->bounds), 1e38) / 2;
    double share = flux / (flux + WT_PI * list->total_power);
    return list->has_lamp ? WT_CLAMP(share, 0.25, 0.75) : WT_CLAMP(share, 0.25, 0.9375);
}

// Divides the light samples among the suns, the environment and the local lights.
static wt_status share_out(wt_light_set *set, wt_device *device, const wt_placements *placements,
                           wt_error *error) {
    wt_gpu_lights *gpu = &set->gpu;
    size_t count = set->bare_suns.count;
    double sky = 4 * WT_PI * set->map.drawn_radiance * wt_strength(gpu->environment.color);
    // Square roots, so that a weak fill light is not left to a handful of samples.
    double irradiance = sky, roots = sqrt(sky);
    for (size_t i = 0; i < count; i++) {
        irradiance += set->bare_suns.items[i].share;
        roots += sqrtf(set->bare_suns.items[i].share);
    }
    double distant = distant_share(placements, &set->list, irradiance);
    gpu->local_share = set->list.drawn_count ? (float)(1 - distant) : 0;
    gpu->environment.share = sky > 0 ? (float)(distant * sqrt(sky) / roots) : 0;
    if (!wt_array_reserve(&set->suns, count)) return wt_fail_memory(error);
    set->suns.count = gpu->sun_count = (uint32_t)count;
    for (uint32_t i = 0; i < count; i++) {
        wt_gpu_sun sun = set->bare_suns.items[i];
        sun.share = (float)(distant * sqrtf(sun.share) / roots);
        wt_patched_put(&set->suns, i, &sun);
    }
    gpu->first_sun = count ? set->suns.items[0] : (wt_gpu_sun){0};
    WT_TRY(wt_patched_upload(&set->suns, device, "suns", error));
    gpu->suns = set->suns.buffer.address;
    return WT_OK;
}

static uint32_t features_of(const wt_light_set *set) {
    const wt_gpu_lights *gpu = &set->gpu;
    uint32_t features = set->local_features;
    if (wt_strength(gpu->environment.color) > 0)
        features |=
            gpu->environment.width ? WT_LIGHTS_ENVIRONMENT_MAP : WT_LIGHTS_CONSTANT_ENVIRONMENT;
    for (size_t i = 0; i < set->suns.count; i++)
        features |= WT_LIGHTS_SUNS | (set->suns.items[i].versine > 0 ? WT_LIGHTS_SUN_DISKS : 0);
    if (gpu->sun_count > 1) features |= WT_LIGHTS_MANY_SUNS;
    if (gpu->sun_count && gpu->first_sun.share < 1) features |= WT_LIGHTS_NORMAL;
    return features;
}

static bool is_sun(const wt_light_desc *desc) {
    return desc->visible && desc->type == WT_LIGHT_DIRECTIONAL;
}

static bool assign_roles(wt_light_set *set, const wt_scene *scene) {
    set->roles.count = set->sun_lights.count = 0;
    for (uint32_t i = 0, next = set->list.emitter_count; i < scene->lights.count; i++) {
        const wt_light_desc *desc = &scene->lights.items[i];
        uint32_t role = wt_light_is_punctual(desc) ? next++ : is_sun(desc) ? ROLE_SUN : ROLE_NONE;
        if (!wt_array_push(&set->roles, role) ||
            (role == ROLE_SUN && !wt_array_push(&set->sun_lights, i)))
            return false;
    }
    return true;
}

static bool make_suns(wt_light_set *set, const wt_scene *scene) {
    set->bare_suns.count = 0;
    for (size_t i = 0; i < set->sun_lights.count; i++) {
        wt_gpu_sun sun = make_sun(&scene->lights.items[set->sun_lights.items[i]]);
        if (sun.share > 0 && !wt_array_push(&set->bare_suns, sun)) return false;
    }
    return true;
}

// What a light must keep for the tables to stay right.
typedef struct standing {
    uint32_t flags, place, index;
    float probability;
    bool drawn;
} standing;

static void note_standings(const wt_light_list *list, wt_item_range range, standing *standings) {
    for (uint32_t i = range.begin; i < range.end; i++) {
        const wt_gpu_light *light = &list->records[i];
        *standings++ = (standing){light->flags, light->place, light->index, light->probability,
                                  list->powers[i] > 0};
    }
}

// Gives lights that have been made again their old places. False if the tables cannot hold them.
static bool keep_standings(wt_light_set *set, wt_item_range range, const standing *old) {
    for (uint32_t i = range.begin; i < range.end; i++, old++) {
        wt_gpu_light *light = &set->list.records[i];
        if (light->flags != old->flags || (set->list.powers[i] > 0) != old->drawn ||
            !(wt_vec3_length(light->position) < 1e17f))
            return false;
        light->place = old->place;
        light->index = old->index;
        light->probability = old->probability;
        if (old->drawn) wt_light_choice_loosen(set, i);
    }
    wt_patches_note(&set->record_patches, range);
    return set->rough = true;
}

// What an update has yet to do.
typedef struct chores {
    bool list, roles, suns;
    bool tables; // from the list as it is
} chores;

static void follow_emitters(wt_light_set *set, const wt_light_update *u, chores *left) {
    for (size_t i = 0; i < u->emitters->moved.count && !left->list; i++) {
        uint32_t index = u->emitters->moved.items[i];
        const wt_placement *p = &u->placements->items[index];
        wt_item_range range = {p->first_light, p->first_light + wt_emitter_light_count(p)};
        standing old[WT_MOST_PATCHED_LIGHTS];
        note_standings(&set->list, range, old);
        wt_light_list_put_emitter(&set->list, u->scene, u->placements, index);
        left->list = !keep_standings(set, range, old);
    }
}

static void follow_lights(wt_light_set *set, const wt_light_update *u, chores *left) {
    size_t patched = 0;
    WT_FOR_EDITED (i, &u->scene->slots[WT_PART_LIGHTS], set->stamp) {
        const wt_light_desc *desc = &u->scene->lights.items[i];
        uint32_t role = i < set->roles.count ? set->roles.items[i] : ROLE_NONE;
        left->suns |= role == ROLE_SUN || is_sun(desc);
        left->roles |= (role == ROLE_SUN) != is_sun(desc);
        left->list |= (role < ROLE_SUN) != wt_light_is_punctual(desc);
        if (left->list || role >= ROLE_SUN) continue;
        standing old;
        wt_item_range range = {role, role + 1};
        note_standings(&set->list, range, &old);
        wt_light_list_put_punctual(&set->list, role, u->scene, i, u->placements->origin);
        left->list = !keep_standings(set, range, &old);
        left->tables |= 8 * ++patched > set->list.drawn_count;
    }
}

static wt_kernel_desc tint_kernel(void) {
    return (wt_kernel_desc){.shader = wt_shader_find("light_tint")};
}

bool wt_light_set_is_large(const wt_light_set *set) {
    return set->list.drawn_count > EAGER_LIGHTS;
}

static wt_status follow_locals(wt_light_set *set, wt_device *device, const wt_light_update *u,
                               chores *left, wt_error *error) {
    follow_emitters(set, u, left);
    follow_lights(set, u, left);
    if (left->list) {
        wt_light_list_release(&set->list);
        WT_TRY(wt_light_list_build(u->scene, u->placements, u->emitters, &set->list, error));
    }
    bool lazy = u->may_be_rough && wt_light_set_is_large(set);
    if (lazy && set->list.emitter_count && (left->list || u->retinted)) {
        wt_kernel_desc tint = tint_kernel();
        lazy = wt_kernels_ready(device, &tint, 1);
    }
    // A patch may upload its neighbours too, with their old emission.
    set->tint_pending = (u->retinted && set->list.emitter_count) ||
                        (set->tinted && set->record_patches.stale.count);
    set->tinted |= set->tint_pending;
    set->rough |= set->tint_pending;
    left->tables |= set->rough && !lazy;
    if (left->tables && !left->list) wt_light_list_reweigh(&set->list, u->placements, u->materials);
    if (left->tables || left->list) WT_TRY(wt_light_choice_make(set, device, error));
    return wt_light_choice_upload(set, device, error);
}

wt_status wt_light_set_update(wt_light_set *set, wt_device *device, const wt_light_update *u,
                              wt_error *error) {
    chores left = {.list = u->emitters->stale, .tables = u->light_tree != set->light_tree};
    set->light_tree = u->light_tree;
    WT_TRY(wt_environment_update(&set->map, device, u->scene, &set->gpu.environment, error));
    WT_TRY(follow_locals(set, device, u, &left, error));
    if (((left.list || left.roles) && !assign_roles(set, u->scene)) ||
        ((left.list || left.suns) && !make_suns(set, u->scene)))
        return wt_fail_memory(error);
    WT_TRY(share_out(set, device, u->placements, error));
    set->features = features_of(set);
    set->stamp = u->scene->stamps[WT_PART_LIGHTS];
    return WT_OK;
}

wt_status wt_light_set_tint(wt_light_set *set, wt_device *device, uint64_t materials,
                            uint64_t instances, wt_error *error) {
    if (!set->tint_pending) return WT_OK;
    set->tint_pending = false;
    wt_kernel_desc desc = tint_kernel();
    const wt_kernel *kernel;
    wt_commands *commands;
    WT_TRY(wt_kernels_get(device, &desc, 1, &kernel, error));
    WT_TRY(wt_upload_commands(device, &commands, error));
    wt_gpu_light_tint job = {set->records.address, instances, materials, set->list.emitter_count,
                             0};
    wt_commands_barrier(commands);
    wt_tree_launch(commands, kernel, &job, sizeof job, job.count);
    return WT_OK;
}

bool wt_light_set_should_refine(wt_light_set *set, uint64_t paths) {
    if (set->rough) set->rough_paths += paths;
    return set->rough && set->rough_paths >= (uint64_t)PATHS_A_LIGHT * set->list.drawn_count;
}

wt_status wt_light_set_refine(wt_light_set *set, wt_device *device, const wt_placements *placements,
                              const wt_gpu_material *materials, wt_error *error) {
    wt_upload_order(device);
    wt_light_list_reweigh(&set->list, placements, materials);
    WT_TRY(wt_light_choice_make(set, device, error));
    WT_TRY(wt_light_choice_upload(set, device, error));
    return share_out(set, device, placements, error);
}

void wt_light_set_release(wt_light_set *set) {
    wt_patched_release(&set->suns);
    wt_buffer_release(&set->parents);
    wt_buffer_release(&set->children);
    wt_buffer_release(&set->buckets);
    wt_buffer_release(&set->records);
    wt_light_tree_release(&set->tree);
    wt_light_list_release(&set->list);
    wt_environment_release(&set->map);
    free(set->record_patches.stale.items);
    free(set->child_patches.stale.items);
    free(set->roles.items);
    free(set->sun_lights.items);
    free(set->bare_suns.items);
    *set = (wt_light_set){0};
}

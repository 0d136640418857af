#include "render/lights.h"

#include "base/error.h"
#include "base/transform.h"
#include "render/light_texture.h"
#include "render/light_tree.h"

// A sun narrower than this has no size: single precision could not tell what is inside it.
static const double LEAST_SUN_RADIUS = 1e-4;

static wt_status choose_by_tree(wt_light_set *set, wt_device *device, wt_light_list *list,
                                wt_error *error) {
    wt_light_tree tree;
    wt_status status = wt_light_tree_build(list, &tree, error);
    for (uint32_t i = 0; i < tree.root_count; i++) set->gpu.roots[i] = tree.roots[i];
    set->gpu.root_count = tree.root_count;
    if (tree.root_count > 1) set->features |= WT_LIGHTS_TREE;
    if (status == WT_OK && tree.node_count > 2) {
        set->features |= WT_LIGHTS_NODES;
        status =
            wt_buffer_upload(device, tree.children, sizeof *tree.children * 4 * tree.node_count,
                             "the light tree", &set->children, error);
        if (status == WT_OK)
            status = wt_buffer_upload(device, tree.parents, sizeof *tree.parents * tree.node_count,
                                      "the light tree's parents", &set->parents, error);
    }
    wt_light_tree_release(&tree);
    return status;
}

// Tops up each bucket that holds less than its share from one that holds more, in a single sweep.
// `loads` starts as each light's probability times the count.
static void fill_buckets(wt_gpu_light_bucket *buckets, double *loads, uint32_t count) {
    for (uint32_t next = 0, heavy = 0; next < count; next++)
        // A bucket that has given too much is topped up at once, if the sweep has passed it.
        for (uint32_t light = next; light <= next && loads[light] < 1; light = heavy) {
            while (heavy < count && loads[heavy] < 1) heavy++;
            if (heavy == count) return;
            buckets[light].threshold = (uint32_t)(WT_MAX(loads[light], 0) * 0x1p32);
            buckets[light].alias = buckets[heavy].light;
            loads[heavy] -= 1 - loads[light];
        }
}

static wt_status choose_by_power(wt_light_set *set, wt_device *device, wt_light_list *list,
                                 wt_error *error) {
    wt_gpu_light_bucket *buckets = wt_allocate(list->drawn_count, sizeof *buckets);
    double *loads = wt_allocate(list->drawn_count, sizeof *loads);
    wt_status status = buckets && loads ? WT_OK : wt_fail_memory(error);
    if (status == WT_OK) {
        uint32_t count = 0;
        for (uint32_t i = 0; i < list->count; i++) {
            if (!(list->powers[i] > 0)) continue;
            double probability = list->powers[i] / list->total_power;
            list->records[i].place = 0;
            list->records[i].probability = (float)probability;
            buckets[count] = (wt_gpu_light_bucket){.light = i, .alias = i};
            loads[count++] = probability * list->drawn_count;
        }
        fill_buckets(buckets, loads, count);
        set->features |= WT_LIGHTS_POWER;
        set->gpu.bucket_count = count;
        status = wt_buffer_upload(device, buckets, sizeof *buckets * count, "the lights' powers",
                                  &set->buckets, error);
    }
    free(buckets);
    free(loads);
    return status;
}

static wt_status upload_locals(wt_light_set *set, wt_device *device, wt_light_list *list,
                               wt_switch light_tree, wt_error *error) {
    set->features |= list->features;
    bool by_power = light_tree == WT_SWITCH_OFF && list->drawn_count > 1;
    WT_TRY((by_power ? choose_by_power : choose_by_tree)(set, device, list, error));
    for (uint32_t i = 0; i < list->count; i++) {
        if (!(list->powers[i] > 0)) continue;
        if (list->records[i].flags & WT_EMITTER_PARALLELOGRAM)
            list->records[i + 1] = list->records[i];
        if (list->drawn_count == 1) set->gpu.only_light = list->records[i];
    }
    return wt_buffer_upload(device, list->records, sizeof *list->records * list->count, "lights",
                            &set->records, error);
}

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

// Uploads the suns, and divides the light samples among them, the environment and local lights.
wt_status wt_light_set_rebalance(wt_light_set *set, wt_device *device, const wt_scene *scene,
                                 const wt_placements *placements, wt_error *error) {
    const wt_light_list *list = &set->totals;
    wt_gpu_lights *gpu = &set->gpu;
    gpu->sun_count = 0;
    wt_buffer_release(&set->suns);
    wt_gpu_sun *suns = wt_allocate(scene->lights.count, sizeof *suns);
    if (!suns) return wt_fail_memory(error);
    double sky = 4 * WT_PI * set->map.drawn_radiance * wt_strength(gpu->environment.color);
    // Square roots, so that a weak fill light is not left to a handful of samples.
    double irradiance = sky, roots = sqrt(sky);
    for (size_t i = 0; i < scene->lights.count; i++) {
        const wt_light_desc *desc = &scene->lights.items[i];
        if (!desc->visible || desc->type != WT_LIGHT_DIRECTIONAL) continue;
        wt_gpu_sun sun = make_sun(desc);
        if (!(sun.share > 0)) continue;
        irradiance += sun.share;
        roots += sqrtf(sun.share);
        set->features |= WT_LIGHTS_SUNS | (sun.versine > 0 ? WT_LIGHTS_SUN_DISKS : 0);
        suns[gpu->sun_count++] = sun;
    }
    double distant = distant_share(placements, list, irradiance);
    gpu->local_share = list->drawn_count ? (float)(1 - distant) : 0;
    gpu->environment.share = sky > 0 ? (float)(distant * sqrt(sky) / roots) : 0;
    for (uint32_t i = 0; i < gpu->sun_count; i++)
        suns[i].share = (float)(distant * sqrtf(suns[i].share) / roots);
    if (gpu->sun_count) gpu->first_sun = suns[0];
    if (gpu->sun_count > 1) set->features |= WT_LIGHTS_MANY_SUNS;
    if (gpu->sun_count && suns[0].share < 1) set->features |= WT_LIGHTS_NORMAL;
    wt_status status =
        wt_buffer_upload(device, suns, sizeof *suns * gpu->sun_count, "suns", &set->suns, error);
    gpu->suns = set->suns.address;
    free(suns);
    return status;
}

static void release_lights(wt_light_set *set) {
    wt_buffer_release(&set->suns);
    wt_buffer_release(&set->parents);
    wt_buffer_release(&set->children);
    wt_buffer_release(&set->buckets);
    wt_buffer_release(&set->records);
    *set = (wt_light_set){.map = set->map};
}

wt_status wt_light_set_update(wt_light_set *set, wt_device *device, const wt_scene *scene,
                              const wt_placements *placements, wt_switch light_tree,
                              uint32_t *first_light, wt_error *error) {
    release_lights(set);
    wt_gpu_lights *gpu = &set->gpu;
    WT_TRY(wt_environment_update(&set->map, device, scene, &gpu->environment, error));
    if (wt_strength(gpu->environment.color) > 0)
        set->features =
            gpu->environment.width ? WT_LIGHTS_ENVIRONMENT_MAP : WT_LIGHTS_CONSTANT_ENVIRONMENT;

    wt_light_list list;
    wt_status status = wt_light_list_build(scene, placements, &list, first_light, error);
    if (status == WT_OK) status = upload_locals(set, device, &list, light_tree, error);
    set->totals = (wt_light_list){.drawn_count = list.drawn_count,
                                  .total_power = list.total_power,
                                  .has_lamp = list.has_lamp};
    if (status == WT_OK) status = wt_light_set_rebalance(set, device, scene, placements, error);
    wt_light_list_release(&list);
    gpu->records = set->records.address;
    gpu->buckets = set->buckets.address;
    gpu->children = set->children.address;
    gpu->parents = set->parents.address;
    return status;
}

void wt_light_set_release(wt_light_set *set) {
    release_lights(set);
    wt_environment_release(&set->map);
}

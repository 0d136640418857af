#include "render/light_list.h"

#include "base/error.h"
#include "base/parallel.h"
#include "base/transform.h"
#include "render/light_texture.h"
#include "render/material_record.h"

#include <float.h>

// A shadow ray ends this share of the coordinates' size short of its light: 32 roundings, which
// is above the bounds of shaders/math/offset.glsl for any traversal, and leaks nothing visible.
static const float LIFT = 32 * 0x1p-24f;

enum { TEXTURE_POINTS = 500000 }; // read from emissive textures, over all the scene's lights

typedef struct emitter {
    const wt_placement *placement;
    const wt_material_desc *material;
    const wt_image *image; // its emissive texture, or null
    wt_gpu_light common;
    wt_gpu_light *records;
    double *areas;
    float *means;
    uint32_t texture_points; // the most that may be read for each triangle
} emitter;

static wt_vec3 magnitudes(wt_vec3 v) {
    return wt_vec3_make(fabsf(v.x), fabsf(v.y), fabsf(v.z));
}

// For each world axis, the summed magnitudes of the terms that make a coordinate of a point within
// `extent` of the object's origin.
static wt_vec3 reach_of(const wt_transform *t, wt_vec3 extent) {
    wt_vec3 reach = magnitudes(wt_transform_column(t, 3));
    for (int i = 0; i < 3; i++)
        reach =
            wt_vec3_add(reach, wt_vec3_scale(magnitudes(wt_transform_column(t, i)), extent.at[i]));
    return reach;
}

static float power_of(const wt_gpu_light *light, double area) {
    double power =
        wt_strength(light->emission) * area * (light->flags & WT_EMITTER_TWO_SIDED ? 2 : 1);
    return area > 1e-30 && area < 1e30 ? (float)WT_MIN(power, FLT_MAX) : 0;
}

// Sets the normal, area and lift from the edges, and returns the area. `fill` is the shape's
// share of the parallelogram that they span.
static float finish_flat(wt_gpu_light *light, float fill, bool flip, wt_vec3 reach) {
    wt_vec3 across = wt_vec3_cross(light->x, light->y);
    float span = wt_vec3_length(across);
    float size = wt_vec3_largest(wt_vec3_add(magnitudes(light->x), magnitudes(light->y)));
    light->z = wt_vec3_scale(wt_vec3_normalize(across), flip ? -1 : 1);
    light->area = span * fill;
    // A sliver's plane is known less well.
    float tilt = fminf(size * size / span, 1e4f) / 4;
    light->lift = LIFT * (wt_vec3_dot(magnitudes(light->z), reach) + size * (1 + tilt));
    return light->area;
}

static wt_vec3 corner_of(const wt_mesh_desc *mesh, size_t triangle, int corner) {
    return wt_vec3_load(mesh->positions + 3 * (size_t)mesh->indices[3 * triangle + corner]);
}

static void bake_corners(const emitter *e, size_t triangle, wt_vec3 corners[3]) {
    for (int i = 0; i < 3; i++)
        corners[i] = wt_transform_apply(&e->placement->to_world,
                                        corner_of(&e->placement->mesh->desc, triangle, i), 1);
}

// The triangle with its corner `first` as the origin.
static void make_polygon(const emitter *e, size_t triangle, int first, uint32_t flags) {
    const wt_transform *to_world = &e->placement->to_world;
    wt_vec3 p[3];
    bake_corners(e, triangle, p);
    wt_gpu_light *light = &e->records[triangle];
    *light = e->common;
    light->flags |= WT_LIGHTS_POLYGONS | flags;
    light->triangle = (uint32_t)triangle;
    light->position = p[first];
    light->x = wt_vec3_sub(p[(first + 1) % 3], p[first]);
    light->y = wt_vec3_sub(p[(first + 2) % 3], p[first]);
    wt_vec3 extent = magnitudes(corner_of(&e->placement->mesh->desc, triangle, first));
    e->areas[triangle] =
        finish_flat(light, flags ? 1 : 0.5f, wt_transform_determinant(to_world) < 0,
                    reach_of(to_world, extent));
}

static bool same_point(wt_vec3 a, wt_vec3 b) {
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

// Makes `triangle` and the next one light, if they are the halves of a parallelogram.
static bool make_parallelogram(const emitter *e, size_t triangle) {
    wt_vec3 a[3], b[3];
    bake_corners(e, triangle, a);
    bake_corners(e, triangle + 1, b);
    for (int pair = 0; pair < 9; pair++) {
        int i = pair / 3, j = pair % 3; // the corners that are not shared
        if (!same_point(a[(i + 1) % 3], b[(j + 2) % 3]) ||
            !same_point(a[(i + 2) % 3], b[(j + 1) % 3]))
            continue;
        make_polygon(e, triangle, i, WT_EMITTER_PARALLELOGRAM);
        wt_gpu_light *light = &e->records[triangle];
        wt_vec3 miss = wt_vec3_sub(wt_vec3_sub(b[j], a[i]), wt_vec3_add(light->x, light->y));
        float warp = fabsf(wt_vec3_dot(miss, light->z));
        float width = light->area / fmaxf(wt_vec3_length(light->x), wt_vec3_length(light->y));
        if (!(wt_vec3_length(miss) < 1e-4f * width && warp < 4 * light->lift)) return false;
        light->lift += warp;
        light[1] = *light;
        e->areas[triangle + 1] = 0;
        return true;
    }
    return false;
}

static void make_polygons(void *context, size_t begin, size_t end) {
    const emitter *e = context;
    for (size_t k = begin; k < end; k++) {
        if (!(e->common.flags & WT_LIGHTS_TEXTURED) && k + 1 < end && make_parallelogram(e, k)) {
            k++;
            continue;
        }
        make_polygon(e, k, 0, 0);
    }
}

static void measure_texture(void *context, size_t begin, size_t end) {
    const emitter *e = context;
    for (size_t k = begin; k < end; k++)
        e->means[k] = wt_emissive_mean(e->image, &e->material->textures[WT_TEXTURE_EMISSIVE],
                                       &e->placement->mesh->desc, (uint32_t)k, e->texture_points);
}

// Sets the powers of one emitter's lights. A texture's estimate may miss a small bright spot, so a
// triangle that looks black keeps a little.
static void weigh(wt_light_list *list, uint32_t first, uint32_t end) {
    for (uint32_t k = first; k < end; k++)
        list->powers[k] = power_of(&list->records[k], list->areas[k]);
    if (list->means[first] < 0) return;
    double lit = 0, all = DBL_MIN;
    for (uint32_t k = first; k < end; k++) {
        lit += (double)list->powers[k] * list->means[k];
        all += list->powers[k];
    }
    double least = WT_MAX(0.02 * lit / all, 1e-5);
    for (uint32_t k = first; k < end; k++)
        list->powers[k] = (float)WT_MIN(list->powers[k] * (list->means[k] + least), FLT_MAX);
}

static void make_shape(const emitter *e) {
    const wt_transform *t = &e->placement->to_world;
    wt_gpu_light *light = e->records;
    *light = e->common;
    light->position = wt_transform_column(t, 3);
    light->x = wt_transform_column(t, 0);
    light->y = wt_transform_column(t, 1);
    if (e->placement->mesh->desc.shape == WT_SHAPE_DISK) {
        light->flags |= WT_LIGHTS_DISKS;
        *e->areas = finish_flat(light, (float)WT_PI, wt_transform_determinant(t) >= 0,
                                reach_of(t, wt_vec3_make(1, 1, 0)));
        return;
    }
    light->flags |= WT_LIGHTS_SPHERES;
    light->z = wt_transform_column(t, 2);
    light->lift = LIFT * wt_vec3_length(reach_of(t, wt_vec3_make(1, 1, 1)));
    // Exact for a sphere, and within 16 % for any ellipsoid.
    wt_vec3 faces = wt_vec3_make(wt_vec3_length(wt_vec3_cross(light->x, light->y)),
                                 wt_vec3_length(wt_vec3_cross(light->y, light->z)),
                                 wt_vec3_length(wt_vec3_cross(light->z, light->x)));
    *e->areas = 4 * WT_PI * wt_vec3_length(faces) / sqrt(3);
}

uint32_t wt_emitter_flags(const wt_placements *placements, uint32_t index) {
    const wt_material_desc *material = wt_placements_material(placements, index);
    const wt_gpu_shaping *shaping = wt_placements_shaping(placements, index);
    bool textured = material->textures[WT_TEXTURE_EMISSIVE].image.generation ||
                    material->alpha_mode != WT_ALPHA_OPAQUE || material->clearcoat > 0 ||
                    (shaping && wt_shaping_is_set(shaping));
    return (textured ? WT_LIGHTS_TEXTURED : 0) |
           (material->double_sided ? WT_EMITTER_TWO_SIDED : 0);
}

void wt_light_list_put_emitter(wt_light_list *list, const wt_scene *scene,
                               const wt_placements *placements, uint32_t index) {
    const wt_placement *placement = &placements->items[index];
    const wt_material_desc *material = wt_placements_material(placements, placement->material);
    uint32_t first = placement->first_light, count = wt_emitter_light_count(placement);
    emitter e = {placement,
                 material,
                 wt_scene_get_image(scene, material->textures[WT_TEXTURE_EMISSIVE].image),
                 {.flags = wt_emitter_flags(placements, placement->material),
                  .instance = index,
                  .emission = wt_vec3_load(material->emission),
                  .place = WT_NONE},
                 list->records + first,
                 list->areas + first,
                 list->means + first,
                 TEXTURE_POINTS / list->count};
    *e.means = -1;
    if (placement->mesh->desc.shape != WT_SHAPE_TRIANGLES) {
        make_shape(&e);
    } else {
        wt_parallel_for(count, 2048, make_polygons, &e);
        if (e.image) wt_parallel_for(count, 256, measure_texture, &e);
    }
    weigh(list, first, first + count);
}

bool wt_light_is_punctual(const wt_light_desc *desc) {
    return desc->visible && (desc->type == WT_LIGHT_POINT || desc->type == WT_LIGHT_SPOT);
}

static float make_punctual(const wt_light_desc *desc, const double origin[3], wt_gpu_light *light) {
    *light =
        (wt_gpu_light){.flags = WT_LIGHTS_PUNCTUAL,
                       .instance = WT_NONE,
                       .emission = wt_vec3_scale(wt_vec3_load(desc->color), desc->intensity),
                       .place = WT_NONE,
                       .cos_outer = -2,
                       .cone_scale = 1,
                       .inverse_range_squared =
                           desc->range > 0 ? fminf(1 / desc->range / desc->range, FLT_MAX) : 0};
    for (int i = 0; i < 3; i++)
        light->position.at[i] = (float)(desc->transform.m[i][3] - origin[i]);
    light->lift = LIFT * wt_vec3_length(light->position);
    double solid_angle = 4 * WT_PI;
    if (desc->type == WT_LIGHT_SPOT) {
        wt_transform rigid = wt_transform_rigid(&desc->transform);
        double inner = cos((double)desc->inner_cone_radians),
               outer = cos((double)desc->outer_cone_radians);
        light->z = wt_vec3_scale(wt_transform_column(&rigid, 2), -1);
        light->cos_outer = (float)outer;
        light->cone_scale = (float)(1 / WT_MAX(inner - outer, 1e-7));
        solid_angle = 2 * WT_PI * (1 - inner + (inner - outer) / 3);
    }
    return (float)WT_MIN(wt_strength(light->emission) * solid_angle / WT_PI, FLT_MAX);
}

void wt_light_list_put_punctual(wt_light_list *list, uint32_t index, const wt_scene *scene,
                                uint32_t light, const double origin[3]) {
    list->powers[index] = make_punctual(&scene->lights.items[light], origin, &list->records[index]);
    list->records[index].scene_light = light;
}

typedef struct gathering {
    const wt_scene *scene;
    const wt_placements *placements;
    const uint32_t *glowing;
    wt_light_list *list;
} gathering;

static void put_emitters(void *context, size_t begin, size_t end) {
    const gathering *g = context;
    for (size_t i = begin; i < end; i++)
        if (g->placements->items[g->glowing[i]].first_light != WT_NONE)
            wt_light_list_put_emitter(g->list, g->scene, g->placements, g->glowing[i]);
}

static void add_up(wt_light_list *list) {
    list->features = list->drawn_count = 0;
    list->total_power = 0;
    for (uint32_t i = 0; i < list->count; i++) {
        list->records[i].index = i;
        list->records[i].place = WT_NONE;
        // A light beyond single precision lights nothing, and would spoil the tree's means.
        if (!(wt_vec3_length(list->records[i].position) < 1e18f)) list->powers[i] = 0;
        if (!(list->powers[i] > 0)) continue;
        list->features |= list->records[i].flags & (WT_LIGHTS_LOCAL | WT_LIGHTS_TEXTURED);
        list->drawn_count++;
        list->total_power += list->powers[i];
    }
}

wt_status wt_light_list_build(const wt_scene *scene, const wt_placements *placements,
                              const wt_emitters *emitters, wt_light_list *list, wt_error *error) {
    *list = (wt_light_list){0};
    uint64_t count = emitters->light_count;
    for (size_t i = 0; i < scene->lights.count; i++)
        count += wt_light_is_punctual(&scene->lights.items[i]);
    // Shaders address a buffer with 32 bits.
    if (count > UINT32_MAX / sizeof *list->records)
        return wt_fail(error, WT_ERROR_LIMIT,
                       "the scene has %llu emissive triangles and lights, which need more than one "
                       "4 GiB buffer",
                       (unsigned long long)count);
    list->count = (uint32_t)count;
    list->records = wt_allocate(count, sizeof *list->records);
    list->powers = wt_allocate(count, sizeof *list->powers);
    list->emitter_count = (uint32_t)emitters->light_count;
    list->areas = wt_allocate(list->emitter_count, sizeof *list->areas);
    list->means = wt_allocate(list->emitter_count, sizeof *list->means);
    if (!list->records || !list->powers || !list->areas || !list->means)
        return wt_fail_memory(error);

    size_t glowing = emitters->glowing.count;
    wt_parallel_for(glowing, count < 256 ? glowing : 1 + glowing / 256, put_emitters,
                    &(gathering){scene, placements, emitters->glowing.items, list});
    for (size_t i = 0; i < glowing; i++) {
        const wt_placement *p = &placements->items[emitters->glowing.items[i]];
        list->has_lamp |=
            p->first_light != WT_NONE && wt_placements_material(placements, p->material)->lamp;
    }
    for (uint32_t i = 0, next = list->emitter_count; i < scene->lights.count; i++) {
        if (!wt_light_is_punctual(&scene->lights.items[i])) continue;
        wt_light_list_put_punctual(list, next, scene, i, placements->origin);
        list->has_lamp |= list->powers[next++] > 0;
    }
    add_up(list);
    return WT_OK;
}

void wt_light_list_reweigh(wt_light_list *list, const wt_placements *placements,
                           const wt_gpu_material *materials) {
    for (uint32_t first = 0, end = 0; first < list->emitter_count; first = end) {
        uint32_t instance = list->records[first].instance;
        wt_vec3 emission = materials[placements->items[instance].material].emission;
        for (; end < list->emitter_count && list->records[end].instance == instance; end++)
            list->records[end].emission = emission;
        weigh(list, first, end);
    }
    add_up(list);
}

void wt_light_list_release(wt_light_list *list) {
    free(list->records);
    free(list->powers);
    free(list->areas);
    free(list->means);
    *list = (wt_light_list){0};
}

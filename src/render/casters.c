#include "render/casters.h"

#include "base/error.h"
#include "base/hash.h"
#include "base/transform.h"

enum {
    TEXEL_SAMPLES = 4096,
    LEAST_SMOOTH_TEXELS = 40, // of those, for an opaque surface to be worth photons
    MOST_BEACONS = 256,
    MOST_BURIAL_TESTS = 1 << 20,
};

// The share of photons that ignores size, so that a small part of a large mesh is found too.
static const double EVEN_SHARE = 0.125;

static float green_at(const wt_image *image, size_t texel) {
    size_t at = 4 * texel + 1;
    if (image->type == WT_PIXEL_U8) return (float)((const uint8_t *)image->pixels)[at] / 255;
    if (image->type == WT_PIXEL_U16) return (float)((const uint16_t *)image->pixels)[at] / 65535;
    return ((const float *)image->pixels)[at];
}

// Whether a roughness squares to less than `alpha`, at `least` of its texture's sampled texels.
static bool is_smooth(const wt_scene *scene, float roughness, const wt_texture *texture,
                      float alpha, uint32_t least) {
    if (roughness * roughness < alpha) return true;
    const wt_image *image = wt_scene_get_image(scene, texture->image);
    uint32_t found = 0;
    for (uint32_t i = 0; image && i < TEXEL_SAMPLES && found < least; i++) {
        size_t row = (size_t)image->height * i / TEXEL_SAMPLES;
        size_t column = (uint64_t)(i * 0x9e3779b9u) * image->width >> 32;
        float own = roughness * green_at(image, row * image->width + column);
        found += own * own < alpha;
    }
    return found == least;
}

// A material that is wrongly left out keeps its caustics with the camera paths.
static bool casts(const wt_scene *scene, const wt_material_desc *desc, bool all_lights) {
    wt_material_record record = wt_material_record_make(desc, 0);
    const wt_gpu_material *m = &record.hot;
    float sharp = all_lights ? WT_SHARP_ALPHA_ALL : WT_SHARP_ALPHA_PINPOINT;
    if (m->flags & WT_FEATURE_CLEARCOAT &&
        is_smooth(scene, desc->clearcoat_roughness, &desc->textures[WT_TEXTURE_CLEARCOAT_ROUGHNESS],
                  WT_SMOOTH_ALPHA, LEAST_SMOOTH_TEXELS))
        return true;
    if (m->metallic + m->specular + m->transmission + record.extra.iridescence == 0) return false;
    const wt_texture *texture = &desc->textures[WT_TEXTURE_METALLIC_ROUGHNESS];
    if (m->transmission > 0) {
        // Light goes straight through a solid of the air's index, but shadow rays do not.
        bool matched = m->flags & WT_FEATURE_VOLUME && fabsf(m->ior - 1) < 1e-3f;
        return matched || is_smooth(scene, m->roughness, texture, sharp, 1);
    }
    return is_smooth(scene, m->roughness, texture,
                     all_lights && m->metallic > 0 ? sharp : WT_SMOOTH_ALPHA, LEAST_SMOOTH_TEXELS);
}

// Makes `table` a mapped buffer of at least `count` items.
static wt_status reserve(wt_buffer *table, wt_device *device, size_t count, size_t size,
                         wt_error *error) {
    if (table->handle && table->bytes >= count * size) return WT_OK;
    wt_buffer_release(table);
    return wt_buffer_create(device, count * size, WT_MEMORY_TABLE,
                            "the surfaces that cast caustics", table, error);
}

// Sets `changed` if other materials cast.
static wt_status classify(wt_caster_set *set, wt_device *device, const wt_scene *scene,
                          const wt_world *world, bool all_lights, bool afresh, bool *changed,
                          wt_error *error) {
    uint32_t count = world->placements.material_count;
    if (afresh) set->materials.count = set->casting_count = 0;
    while (set->materials.count < count)
        if (!wt_array_push(&set->materials, 0)) return wt_fail_memory(error);
    bool whole = afresh || set->casting.bytes < count * sizeof(uint32_t);
    for (size_t k = 0; k < (afresh ? count : world->edited_materials.count); k++) {
        uint32_t i = afresh ? (uint32_t)k : world->edited_materials.items[k];
        // The materials of area lights follow the scene's.
        uint32_t now =
            i < scene->materials.count && casts(scene, &scene->materials.items[i], all_lights);
        *changed |= now != set->materials.items[i];
        set->casting_count += now - set->materials.items[i];
        set->materials.items[i] = now;
        if (!whole) ((uint32_t *)set->casting.mapped)[i] = now;
    }
    if (!whole) return WT_OK;
    WT_TRY(reserve(&set->casting, device, set->materials.capacity, sizeof(uint32_t), error));
    if (count) memcpy(set->casting.mapped, set->materials.items, count * sizeof(uint32_t));
    return WT_OK;
}

// Writes a list of starts whose parts follow `weights`, and none of which is empty.
static void divide_line(const float *weights, uint32_t count, uint32_t *starts) {
    double total = 0, sum = 0;
    for (uint32_t i = 0; i < count; i++) total += weights[i];
    double even = total > 0 && isfinite(total) ? EVEN_SHARE : 1;
    for (uint32_t i = 0; i < count; i++) {
        double share = even * i / count + (even < 1 ? (1 - even) * sum / total : 0);
        starts[i] = i + (uint32_t)(share * (WT_LINE - count));
        sum += weights[i];
    }
    starts[count] = WT_LINE;
}

// Of each axis against the longest, to a power of two, so that a rigid motion does not change it.
static wt_vec3 rough_scale(const wt_transform *transform) {
    wt_vec3 scale;
    for (int i = 0; i < 3; i++) scale.at[i] = wt_vec3_length(wt_transform_column(transform, i));
    float longest = wt_vec3_largest(scale);
    for (int i = 0; i < 3; i++) scale.at[i] = exp2f(roundf(log2f(scale.at[i] / longest)));
    return scale;
}

static float triangle_area(const wt_mesh_desc *mesh, size_t triangle, wt_vec3 scale) {
    wt_vec3 p[3];
    for (size_t i = 0; i < 3; i++) {
        const float *corner = mesh->positions + 3 * (size_t)mesh->indices[3 * triangle + i];
        p[i] = wt_vec3_make(corner[0] * scale.x, corner[1] * scale.y, corner[2] * scale.z);
    }
    return wt_vec3_length(wt_vec3_cross(wt_vec3_sub(p[1], p[0]), wt_vec3_sub(p[2], p[0]))) / 2;
}

typedef struct listing {
    const wt_scene *scene;
    const wt_placement *placements;
    WT_ARRAY(wt_gpu_caster) casters;
    WT_ARRAY(uint32_t) owners; // the first caster of each distinct mesh of triangles
    uint32_t *firsts;          // for each of the scene's meshes, its `first_start` plus 1
    float *weights;            // room for the most triangles of a mesh, and for each caster
    uint64_t starts, hash;
    uint32_t most_triangles;
} listing;

static bool list_caster(listing *l, uint32_t index) {
    const wt_placement *p = &l->placements[index];
    const wt_mesh_desc *mesh = &p->mesh->desc;
    wt_gpu_caster caster = {.instance = index};
    if (mesh->shape != WT_SHAPE_TRIANGLES) return wt_array_push(&l->casters, caster);
    if (mesh->triangle_count == 0) return true;
    uint32_t own = 0;
    uint32_t *first = p->refined ? &own : &l->firsts[l->scene->instances.items[index].mesh.index];
    if (!*first) {
        if (!wt_array_push(&l->owners, (uint32_t)l->casters.count)) return false;
        *first = (uint32_t)l->starts + 1;
        l->starts += mesh->triangle_count + 1;
        l->hash = wt_hash_word(l->hash, p->refined ? p->signature : p->mesh->stamp);
        wt_vec3 scale = rough_scale(&p->to_world);
        l->hash = wt_hash_bytes(l->hash, scale.at, sizeof scale.at);
        l->most_triangles = WT_MAX(l->most_triangles, mesh->triangle_count);
    }
    caster.first_start = *first - 1;
    caster.triangles = mesh->triangle_count;
    return wt_array_push(&l->casters, caster);
}

static wt_status write_triangles(wt_caster_set *set, wt_device *device, const listing *l,
                                 wt_error *error) {
    if (set->mesh_hash == l->hash) return WT_OK;
    WT_TRY(reserve(&set->triangle_starts, device, l->starts, sizeof(uint32_t), error));
    for (size_t i = 0; i < l->owners.count; i++) {
        const wt_gpu_caster *caster = &l->casters.items[l->owners.items[i]];
        const wt_placement *p = &l->placements[caster->instance];
        wt_vec3 scale = rough_scale(&p->to_world);
        for (uint32_t k = 0; k < caster->triangles; k++)
            l->weights[k] = triangle_area(&p->mesh->desc, k, scale);
        divide_line(l->weights, caster->triangles,
                    (uint32_t *)set->triangle_starts.mapped + caster->first_start);
    }
    set->mesh_hash = l->hash;
    return WT_OK;
}

// By their size and not their area, so that trial photons find a small bulb beside a large pane.
static wt_status write_casters(wt_caster_set *set, wt_device *device, const listing *l,
                               wt_error *error) {
    WT_TRY(reserve(&set->casters, device, set->count, sizeof(wt_gpu_caster), error));
    WT_TRY(reserve(&set->caster_starts, device, set->count + 1, sizeof(uint32_t), error));
    memcpy(set->casters.mapped, l->casters.items, set->count * sizeof(wt_gpu_caster));
    for (uint32_t i = 0; i < set->count; i++)
        l->weights[i] = (float)wt_placement_size(&l->placements[l->casters.items[i].instance]);
    divide_line(l->weights, set->count, set->caster_starts.mapped);
    return WT_OK;
}

static wt_status make_tables(wt_caster_set *set, wt_device *device, listing *l, wt_error *error) {
    l->firsts = wt_allocate_zeroed(l->scene->meshes.count, sizeof *l->firsts);
    if (!l->firsts) return wt_fail_memory(error);
    for (size_t k = 0; k < set->listed.count; k++)
        if (!list_caster(l, set->listed.items[k])) return wt_fail_memory(error);
    set->count = (uint32_t)l->casters.count;
    if (!set->count) return WT_OK;
    l->weights = wt_allocate(WT_MAX(l->most_triangles, set->count), sizeof *l->weights);
    if (!l->weights) return wt_fail_memory(error);
    WT_TRY(write_triangles(set, device, l, error));
    return write_casters(set, device, l, error);
}

static wt_vec3 position_of(const wt_light_desc *light, const wt_world *world) {
    wt_vec3 at;
    for (int i = 0; i < 3; i++) at.at[i] = (float)(light->transform.m[i][3] - world->origin[i]);
    return at;
}

// Spots and shaped area lights, which photons would find the hardest, and then points.
static wt_status write_beacons(wt_caster_set *set, wt_device *device, const wt_scene *scene,
                               const wt_world *world, bool all_lights, wt_error *error) {
    WT_TRY(reserve(&set->beacons, device, MOST_BEACONS, sizeof(wt_gpu_beacon), error));
    wt_gpu_beacon *beacons = set->beacons.mapped;
    set->beacon_count = 0;
    for (size_t i = 0; i < 2 * scene->lights.count && set->beacon_count < MOST_BEACONS; i++) {
        const wt_light_desc *light =
            &scene->lights.items[i < scene->lights.count ? i : i - scene->lights.count];
        bool area = wt_light_has_area(light), point = light->type == WT_LIGHT_POINT;
        double cone = point  ? WT_PI
                      : area ? light->shaping.cone_radians
                             : light->outer_cone_radians;
        if (!light->visible || !(light->intensity > 0) || light->type == WT_LIGHT_DIRECTIONAL ||
            point != (i >= scene->lights.count) || (area && !(all_lights && cone < WT_PI / 2)))
            continue;
        wt_transform rigid = wt_transform_rigid(&light->transform);
        wt_vec3 axis = wt_vec3_scale(wt_transform_column(&rigid, 2), -1);
        // Just clear of an area light's own surface.
        float lead = area ? 1.01f * light->radius * (light->type == WT_LIGHT_SPHERE) +
                                1e-3f * wt_vec3_length(wt_transform_column(&light->transform, 0))
                          : 0;
        beacons[set->beacon_count++] = (wt_gpu_beacon){
            .position = wt_vec3_add(position_of(light, world), wt_vec3_scale(axis, lead)),
            .versine = (float)(1 - cos(cone)),
            .axis = axis};
    }
    return WT_OK;
}

static bool overlap(wt_box a, wt_box b) {
    for (int i = 0; i < 3; i++)
        if (a.upper.at[i] < b.lower.at[i] || b.upper.at[i] < a.lower.at[i]) return false;
    return true;
}

static bool may_bury_light(const wt_scene *scene, const wt_world *world, bool all_lights) {
    size_t tests = 0;
    const wt_style_set *styles = &world->styles;
    for (uint32_t solid = styles->solid_count ? styles->first_solid : WT_NO_SLOT;
         solid != WT_NO_SLOT; solid = styles->solids.items[solid].next)
        WT_FOR_USERS (i, scene, WT_PART_MATERIALS, material_users, solid) {
            const wt_placement *p = &world->placements.items[i];
            if (!p->mesh) continue;
            wt_box box = wt_transform_box(&p->to_world, p->mesh->bounds);
            for (uint32_t k = 0; all_lights && k < world->emitters.box_count; k++)
                if (overlap(box, world->emitters.boxes[k])) return true;
            for (size_t k = 0; k < scene->lights.count; k++) {
                const wt_light_desc *light = &scene->lights.items[k];
                if (++tests > MOST_BURIAL_TESTS) return true;
                if (!light->visible || light->type >= WT_LIGHT_DIRECTIONAL) continue;
                wt_vec3 at = position_of(light, world);
                if (overlap(box, (wt_box){at, at})) return true;
            }
        }
    return false;
}

static bool is_caster(const wt_caster_set *set, const wt_placements *placements, uint32_t index) {
    const wt_placement *p = &placements->items[index];
    return p->mesh && set->materials.items[p->material];
}

// Whether the world's last update has changed a placement that casts, or did.
static bool casters_were_edited(const wt_caster_set *set, const wt_placements *placements) {
    size_t next = 0; // both lists are in order
    for (size_t k = 0; k < placements->edits.count; k++) {
        uint32_t index = placements->edits.items[k].index;
        if (!placements->edits.items[k].changed &&
            placements->items[index].recast_in != placements->update && !placements->whole)
            continue;
        while (next < set->listed.count && set->listed.items[next] < index) next++;
        if (is_caster(set, placements, index) ||
            (next < set->listed.count && set->listed.items[next] == index))
            return true;
    }
    return false;
}

static wt_status relist(wt_caster_set *set, wt_device *device, const wt_scene *scene,
                        const wt_world *world, wt_error *error) {
    set->listed.count = 0;
    for (uint32_t i = 0; set->casting_count && i < scene->instances.count; i++)
        if (is_caster(set, &world->placements, i) && !wt_array_push(&set->listed, i))
            return wt_fail_memory(error);
    listing l = {.scene = scene, .placements = world->placements.items, .hash = 1};
    wt_status status = make_tables(set, device, &l, error);
    free(l.casters.items);
    free(l.owners.items);
    free(l.firsts);
    free(l.weights);
    return status;
}

static wt_status update(wt_caster_set *set, wt_device *device, const wt_scene *scene,
                        const wt_world *world, bool all_lights, wt_error *error) {
    const wt_placements *placements = &world->placements;
    bool afresh = world->is_new || set->update + 1 != placements->update || !set->update ||
                  set->all_lights != all_lights;
    bool changed = afresh;
    set->update = placements->update;
    set->all_lights = all_lights;
    WT_TRY(classify(set, device, scene, world, all_lights, afresh, &changed, error));
    changed = changed || (set->casting_count && casters_were_edited(set, placements));
    if (changed) WT_TRY(relist(set, device, scene, world, error));
    const uint64_t stamps[] = {scene->stamps[WT_PART_LIGHTS], scene->stamps[WT_PART_INSTANCES],
                               scene->stamps[WT_PART_MESHES], world->styles.solid_stamp};
    uint64_t hash = wt_hash_bytes(0, stamps, sizeof stamps);
    if (!set->count || (!changed && !world->emitters.stale && hash == set->light_hash))
        return WT_OK;
    set->light_hash = hash;
    set->buried = may_bury_light(scene, world, all_lights);
    return write_beacons(set, device, scene, world, all_lights, error);
}

wt_status wt_caster_set_update(wt_caster_set *set, wt_device *device, const wt_scene *scene,
                               const wt_world *world, bool all_lights, wt_error *error) {
    wt_status status = update(set, device, scene, world, all_lights, error);
    if (status != WT_OK) wt_caster_set_release(set);
    return status;
}

void wt_caster_set_release(wt_caster_set *set) {
    wt_buffer_release(&set->casting);
    wt_buffer_release(&set->beacons);
    wt_buffer_release(&set->casters);
    wt_buffer_release(&set->caster_starts);
    wt_buffer_release(&set->triangle_starts);
    free(set->materials.items);
    free(set->listed.items);
    *set = (wt_caster_set){0};
}

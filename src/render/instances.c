#include "render/instances.h"

#include "base/error.h"
#include "base/parallel.h"
#include "base/transform.h"
#include "interop/root.h"
#include "render/materials.h"

#include <string.h>

enum { MAX_SOLID_MATERIAL = 0xfffe, BLOCK = 256 };

static float coverage_of(const wt_instance_set *set, const wt_placements *placements,
                         const wt_placement *p) {
    if (p->mesh->desc.colors && placements->materials[p->material].alpha_mode != WT_ALPHA_OPAQUE)
        return -1;
    return set->coverages.items[p->material];
}

wt_status wt_instance_set_classify(wt_instance_set *set, const wt_scene *scene,
                                   const wt_placements *placements, wt_error *error) {
    for (uint32_t i = MAX_SOLID_MATERIAL + 1; i < placements->material_count; i++)
        if (placements->materials[i].volume)
            return wt_fail(error, WT_ERROR_LIMIT,
                           "material \"%s\": only the first %u materials may have a volume",
                           placements->materials[i].name, MAX_SOLID_MATERIAL + 1);
    while (set->memo.count < scene->images.count)
        if (!wt_array_push(&set->memo, WT_IMAGE_UNSEEN)) return wt_fail_memory(error);
    if (!wt_array_reserve(&set->coverages, placements->material_count) ||
        !wt_array_reserve(&set->flags, placements->count))
        return wt_fail_memory(error);
    for (uint32_t i = 0; i < placements->material_count; i++)
        set->coverages.items[i] =
            wt_plain_coverage(scene, &placements->materials[i], set->memo.items);
    for (uint32_t i = 0; i < placements->count; i++) {
        const wt_placement *p = &placements->items[i];
        bool culled = p->mesh && wt_material_is_culled(&placements->materials[p->material]);
        bool filtered = p->mesh && coverage_of(set, placements, p) < 1;
        set->flags.items[i] =
            (culled ? WT_INSTANCE_CULLED : 0) | (filtered ? WT_INSTANCE_FILTERED : 0);
    }
    return WT_OK;
}

typedef struct description {
    wt_instance_set *set;
    const wt_placements *placements;
    const wt_layout *layout;
    size_t known; // records
} description;

static wt_gpu_instance make_record(const description *d, size_t index) {
    const wt_placement *p = &d->placements->items[index];
    const wt_seat *seat = &d->layout->seats.items[index];
    wt_gpu_instance record = {
        .material = p->material,
        .flags = seat->flags,
        .first_light = index < d->known ? d->set->records.items[index].first_light : WT_NONE,
        .first_uvs = {WT_NONE, WT_NONE, WT_NONE},
        .first_color = WT_NONE};
    if (!p->mesh) return record;
    const wt_mesh_desc *mesh = &p->mesh->desc;
    record.plain_coverage = coverage_of(d->set, d->placements, p);
    record.first_triangle = seat->place.triangles;
    for (uint32_t set = 1, taken = 0; set < WT_MAX_UV_SETS; set++)
        if (mesh->uvs[set])
            record.first_uvs[set - 1] = seat->place.uvs + 3 * mesh->triangle_count * taken++;
    if (mesh->colors) record.first_color = seat->place.colors;

    wt_transform to_world = p->to_world, to_object;
    if (seat->flags & WT_INSTANCE_MERGED || !wt_transform_invert(&to_world, &to_object))
        to_world = to_object = wt_transform_identity();
    if (wt_transform_determinant(&to_world) < 0) record.flags |= WT_INSTANCE_MIRRORED;
    if (mesh->shape == WT_SHAPE_SPHERE) record.flags |= WT_INSTANCE_SPHERE;
    if (mesh->shape == WT_SHAPE_DISK) record.flags |= WT_INSTANCE_DISK;
    for (int row = 0; row < 3; row++) {
        record.to_world[row] = wt_transform_row(&to_world, row);
        record.to_object[row] = wt_transform_row(&to_object, row);
    }
    return record;
}

// Returns whether the record has changed.
static bool describe_one(const description *d, size_t index) {
    wt_gpu_instance record = make_record(d, index), *kept = &d->set->records.items[index];
    const void *now = &record, *before = kept; // compared as the bytes that the GPU gets
    bool stale = index >= d->known || memcmp(now, before, sizeof record) != 0;
    *kept = record;
    return stale;
}

static void describe_block(void *context, size_t begin, size_t end) {
    const description *d = context;
    bool stale = false;
    for (size_t i = begin; i < end; i++) stale |= describe_one(d, i);
    d->set->stale.items[begin / BLOCK] = stale;
}

static uint32_t features_of(const wt_gpu_instance *record, const wt_mesh_desc *mesh) {
    wt_streams size = wt_streams_of(mesh);
    return (record->flags & WT_INSTANCE_MERGED ? 0 : WT_SCENE_PLACED) |
           (mesh->shape != WT_SHAPE_TRIANGLES ? WT_SCENE_SHAPES : 0) |
           (record->flags & WT_INSTANCE_FILTERED ? WT_SCENE_FILTERED : 0) |
           (record->plain_coverage < 0 ? WT_SCENE_VARYING_FILTER : 0) |
           (record->flags & WT_INSTANCE_CULLED ? WT_SCENE_CULLED : 0) |
           (size.uvs || size.colors ? WT_SCENE_SIDE_STREAMS : 0) |
           (mesh->normals ? WT_SCENE_SMOOTH : 0);
}

wt_status wt_instance_set_describe(wt_instance_set *set, const wt_placements *placements,
                                   const wt_layout *layout, wt_error *error) {
    description d = {set, placements, layout, set->records.count};
    size_t blocks = wt_divide_up(placements->count, BLOCK);
    if (!wt_array_reserve(&set->records, placements->count) ||
        !wt_array_reserve(&set->stale, blocks))
        return wt_fail_memory(error);
    set->records.count = placements->count;
    set->stale.count = blocks;
    wt_parallel_for(placements->count, BLOCK, describe_block, &d);
    set->features = 0;
    set->triangles = 0;
    for (uint32_t i = 0; i < placements->count; i++) {
        const wt_mesh *mesh = placements->items[i].mesh;
        if (!mesh) continue;
        set->features |= features_of(&set->records.items[i], &mesh->desc);
        set->triangles += mesh->desc.triangle_count;
    }
    return WT_OK;
}

void wt_instance_set_move(wt_instance_set *set, const wt_placements *placements,
                          const wt_layout *layout) {
    description d = {set, placements, layout, set->records.count};
    for (size_t block = 0; block < set->stale.count; block++) set->stale.items[block] = false;
    for (size_t i = 0; i < layout->loose.count; i++) {
        uint32_t index = layout->loose.items[i].instance;
        set->stale.items[index / BLOCK] |= describe_one(&d, index);
    }
}

void wt_instance_set_light(wt_instance_set *set, const uint32_t *first_lights) {
    for (size_t i = 0; i < set->records.count; i++) {
        set->stale.items[i / BLOCK] |= set->records.items[i].first_light != first_lights[i];
        set->records.items[i].first_light = first_lights[i];
    }
}

wt_status wt_instance_set_upload(wt_instance_set *set, wt_device *device, wt_error *error) {
    const size_t size = sizeof(wt_gpu_instance);
    bool all = set->records.count * size > set->buffer.bytes;
    WT_TRY(
        wt_buffer_reserve(device, set->records.count * size, 0, "instances", &set->buffer, error));
    for (size_t block = 0; block < set->stale.count; block++) {
        size_t first = block * BLOCK;
        while (block < set->stale.count && (all || set->stale.items[block])) block++;
        size_t count = WT_MIN(block * BLOCK, set->records.count) - first;
        WT_TRY(wt_buffer_write(&set->buffer, first * size, set->records.items + first, count * size,
                               error));
    }
    return WT_OK;
}

void wt_instance_set_release(wt_instance_set *set) {
    wt_buffer_release(&set->buffer);
    free(set->records.items);
    free(set->flags.items);
    free(set->coverages.items);
    free(set->memo.items);
    free(set->stale.items);
    *set = (wt_instance_set){0};
}

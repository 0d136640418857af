#include "render/instances.h"

#include "base/error.h"
#include "base/parallel.h"
#include "base/transform.h"
#include "interop/root.h"

#include <string.h>

typedef struct description {
    wt_instance_set *set;
    const wt_placements *placements;
    const wt_style_set *styles;
    const wt_layout *layout;
} description;

static wt_gpu_instance make_record(const description *d, size_t index) {
    const wt_placement *p = &d->placements->items[index];
    const wt_seat *seat = &d->layout->seats.items[index];
    wt_gpu_instance record = {.material = p->material,
                              .flags = seat->flags,
                              .first_light = p->first_light,
                              .first_uvs = {WT_NONE, WT_NONE, WT_NONE},
                              .first_color = WT_NONE};
    if (!p->mesh) return record;
    const wt_mesh_desc *mesh = &p->mesh->desc;
    record.plain_coverage = wt_style_set_of(d->styles, p).coverage;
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

static void describe_one(const description *d, uint32_t index, wt_item_range *stale) {
    wt_gpu_instance record = make_record(d, index), *kept = &d->set->records.items[index];
    const void *now = &record, *before = kept; // compared as the bytes that the GPU gets
    if (index < d->set->patches.known && memcmp(now, before, sizeof record) == 0) return;
    *kept = record;
    *stale = (wt_item_range){WT_MIN(stale->begin, index), index + 1};
}

// `edit` is null to describe all its placements.
static void describe_block(const description *d, uint32_t index, const wt_block_edit *edit) {
    const wt_placements *placements = d->placements;
    uint32_t first = index * WT_BLOCK_PLACEMENTS;
    uint32_t end = WT_MIN(first + WT_BLOCK_PLACEMENTS, placements->count);
    wt_instance_block block = {.stale = {end, 0}};
    for (uint32_t i = 0; i < (edit ? edit->edit_count : end - first); i++)
        describe_one(d, edit ? placements->edits.items[edit->first_edit + i].index : first + i,
                     &block.stale);
    for (uint32_t i = first; i < end; i++) {
        const wt_mesh *mesh = placements->items[i].mesh;
        if (!mesh) continue;
        block.features |= features_of(&d->set->records.items[i], &mesh->desc);
        block.triangles += mesh->desc.triangle_count;
    }
    d->set->blocks.items[index] = block;
}

static const wt_block_edit *edit_at(const description *d, size_t position) {
    return d->layout->whole ? NULL : &d->placements->edited_blocks.items[position];
}

static void describe_blocks(void *context, size_t begin, size_t end) {
    const description *d = context;
    for (size_t i = begin; i < end; i++) {
        const wt_block_edit *edit = edit_at(d, i);
        describe_block(d, edit ? edit->index : (uint32_t)i, edit);
    }
}

wt_status wt_instance_set_describe(wt_instance_set *set, const wt_placements *placements,
                                   const wt_style_set *styles, const wt_layout *layout,
                                   wt_error *error) {
    description d = {set, placements, styles, layout};
    size_t visited = layout->whole ? placements->blocks.count : placements->edited_blocks.count;
    if (!visited) return WT_OK;
    if (!wt_array_reserve(&set->records, placements->count) ||
        !wt_array_reserve(&set->blocks, placements->blocks.count))
        return wt_fail_memory(error);
    set->records.count = placements->count;
    set->blocks.count = placements->blocks.count;
    wt_parallel_for(visited, layout->whole || placements->edits.count >= 1024 ? 2 : visited,
                    describe_blocks, &d);
    for (size_t i = 0; i < visited; i++) {
        const wt_block_edit *edit = edit_at(&d, i);
        wt_patches_note(&set->patches, set->blocks.items[edit ? edit->index : i].stale);
    }
    set->features = 0;
    set->triangles = 0;
    for (size_t i = 0; i < set->blocks.count; i++) {
        set->features |= set->blocks.items[i].features;
        set->triangles += set->blocks.items[i].triangles;
    }
    return WT_OK;
}

void wt_instance_set_light(wt_instance_set *set, uint32_t index, uint32_t first_light) {
    wt_gpu_instance record = set->records.items[index];
    record.first_light = first_light;
    wt_patches_put(&set->patches, set->records.items, index, &record, sizeof record);
}

wt_status wt_instance_set_upload(wt_instance_set *set, wt_device *device, wt_error *error) {
    return wt_patches_upload(&set->patches, device, set->records.items, set->records.count,
                             sizeof *set->records.items, "instances", &set->buffer, error);
}

void wt_instance_set_release(wt_instance_set *set) {
    wt_buffer_release(&set->buffer);
    free(set->records.items);
    free(set->patches.stale.items);
    free(set->blocks.items);
    *set = (wt_instance_set){0};
}

#include "render/placement_marks.h"

#include "base/error.h"
#include "interop/types.h"

#include <string.h>

void wt_placements_mark(wt_placements *placements, uint32_t index) {
    uint32_t block = index / WT_BLOCK_PLACEMENTS, bit = index % WT_BLOCK_PLACEMENTS;
    struct wt_block_marks *marks = &placements->marks.items[block];
    marks->bits[bit / 64] |= (uint64_t)1 << bit % 64;
    if (marks->listed) return;
    marks->listed = true;
    placements->edited_blocks.items[placements->edited_blocks.count++].index = block;
}

void wt_placements_mark_all(wt_placements *placements) {
    memset(placements->marks.items, 0, placements->marks.count * sizeof *placements->marks.items);
    placements->edited_blocks.count = 0;
    for (uint32_t i = 0; i < placements->count; i++) wt_placements_mark(placements, i);
    placements->whole = true;
}

static int compare_blocks(const void *a, const void *b) {
    const wt_block_edit *x = a, *y = b;
    return (x->index > y->index) - (x->index < y->index);
}

wt_status wt_placements_list_marked(wt_placements *placements, wt_error *error) {
    size_t count = placements->edited_blocks.count;
    wt_block_edit *blocks = placements->edited_blocks.items;
    if (count > 1) qsort(blocks, count, sizeof *blocks, compare_blocks);
    if (!wt_array_reserve(&placements->edits, count * WT_BLOCK_PLACEMENTS))
        return wt_fail_memory(error);
    uint32_t used = 0;
    for (size_t i = 0; i < count; i++) {
        struct wt_block_marks *marks = &placements->marks.items[blocks[i].index];
        uint32_t first = used;
        for (uint32_t word = 0; word < WT_COUNT(marks->bits); word++)
            for (uint64_t bits = marks->bits[word]; bits; bits &= bits - 1)
                placements->edits.items[used++].index = blocks[i].index * WT_BLOCK_PLACEMENTS +
                                                        64 * word + (uint32_t)__builtin_ctzll(bits);
        blocks[i] = (wt_block_edit){blocks[i].index, first, used - first, wt_box_empty(), false};
        *marks = (struct wt_block_marks){0};
    }
    placements->edits.count = used;
    return WT_OK;
}

// The position in `lights` of one of the scene's lights, or WT_NONE.
static uint32_t find_light(const wt_placements *placements, uint32_t light) {
    size_t low = 0, high = placements->lights.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (placements->lights.items[middle].light == light) return (uint32_t)middle;
        if (placements->lights.items[middle].light < light)
            low = middle + 1;
        else
            high = middle;
    }
    return WT_NONE;
}

// Sets `renumbered` if a light has gained or lost its area.
static bool follow_lights(wt_placements *placements, const wt_scene *scene, bool *renumbered) {
    WT_FOR_EDITED (i, &scene->slots[WT_PART_LIGHTS], placements->stamps[WT_PART_LIGHTS]) {
        uint32_t position = find_light(placements, i);
        *renumbered = wt_light_has_area(&scene->lights.items[i]) != (position != WT_NONE);
        if (*renumbered) break;
        if (position == WT_NONE) continue;
        placements->lights.items[position] = wt_area_light_make(scene, i);
        if (!wt_array_push(&placements->edited_lights, position)) return false;
    }
    if (!*renumbered) return true;
    placements->lights.count = 0;
    for (uint32_t i = 0; i < scene->lights.count; i++)
        if (wt_light_has_area(&scene->lights.items[i]) &&
            !wt_array_push(&placements->lights, wt_area_light_make(scene, i)))
            return false;
    return true;
}

static bool make_room(wt_placements *placements, size_t count) {
    size_t blocks = wt_divide_up(count, WT_BLOCK_PLACEMENTS);
    if (!wt_array_reserve(placements, count + 1) ||
        !wt_array_reserve(&placements->blocks, blocks) ||
        !wt_array_reserve(&placements->marks, blocks + 1) ||
        !wt_array_reserve(&placements->edited_blocks, blocks))
        return false;
    while (placements->marks.count < blocks)
        placements->marks.items[placements->marks.count++] = (struct wt_block_marks){0};
    placements->blocks.count = blocks;
    while (placements->count < count)
        placements->items[placements->count++] = (wt_placement){.first_light = WT_NONE};
    return true;
}

static void mark_instances(wt_placements *placements, const wt_scene *scene) {
    WT_FOR_EDITED (i, &scene->slots[WT_PART_INSTANCES], placements->stamps[WT_PART_INSTANCES])
        wt_placements_mark(placements, i);
    WT_FOR_EDITED (mesh, &scene->slots[WT_PART_MESHES], placements->stamps[WT_PART_MESHES])
        WT_FOR_USERS (i, scene, WT_PART_MESHES, mesh_users, mesh) wt_placements_mark(placements, i);
}

wt_status wt_placements_begin(wt_placements *placements, const wt_scene *scene, wt_error *error) {
    placements->known = placements->count;
    placements->whole = placements->origin_moved = false;
    placements->edited_lights.count = placements->edited_blocks.count = placements->edits.count = 0;
    bool renumbered = false;
    if (!follow_lights(placements, scene, &renumbered) ||
        !make_room(placements,
                   WT_MAX(scene->instances.count + placements->lights.count, placements->count)))
        return wt_fail_memory(error);
    renumbered |= scene->instances.count != placements->instance_count ||
                  scene->materials.count != placements->scene_materials;
    placements->instance_count = (uint32_t)scene->instances.count;
    placements->materials = scene->materials.items;
    placements->scene_materials = (uint32_t)scene->materials.count;
    placements->material_count = (uint32_t)(scene->materials.count + placements->lights.count);
    if (renumbered) {
        placements->edited_lights.count = 0;
        for (uint32_t i = 0; i < placements->lights.count; i++)
            if (!wt_array_push(&placements->edited_lights, i)) return wt_fail_memory(error);
        for (uint32_t i = placements->instance_count; i < placements->count; i++)
            wt_placements_mark(placements, i);
    }
    for (size_t i = 0; i < placements->edited_lights.count; i++)
        wt_placements_mark(placements,
                           placements->instance_count + placements->edited_lights.items[i]);
    // The scene's meshes move when their array grows.
    if (!placements->update++ || placements->meshes != scene->meshes.items)
        wt_placements_mark_all(placements);
    else
        mark_instances(placements, scene);
    placements->meshes = scene->meshes.items;
    memcpy(placements->stamps, scene->stamps, sizeof placements->stamps);
    return WT_OK;
}

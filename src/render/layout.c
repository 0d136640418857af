#include "render/layout.h"

#include "base/error.h"
#include "base/transform.h"
#include "render/twins.h"

enum {
    MAX_TRIANGLES = 1 << 30, // the side streams index corners in 32 bits
    // If the scene has two levels anyway, merging gains little, and gets this part of its budget.
    SMALL_BUDGET_DIVISOR = 16,
    SEATING = WT_INSTANCE_MERGED | WT_INSTANCE_LOOSE,
};

typedef struct builder {
    wt_layout *layout;
    const wt_scene *scene;
    const wt_placements *placements;
    wt_style_set *styles;
    uint32_t *twins; // when starting afresh: for each of the scene's meshes
    WT_ARRAY(wt_mesh_copy_plan) refitted;
} builder;

wt_streams wt_streams_of(const wt_mesh_desc *mesh) {
    uint32_t corners = 3 * mesh->triangle_count, sets = 0;
    for (int set = 1; set < WT_MAX_UV_SETS; set++) sets += mesh->uvs[set] != NULL;
    return (wt_streams){mesh->triangle_count, sets * corners, mesh->colors ? corners : 0};
}

// Returns the place that `used` had reached.
static wt_streams take(wt_streams *used, const wt_mesh_desc *mesh) {
    wt_streams place = *used, size = wt_streams_of(mesh);
    *used = (wt_streams){place.triangles + size.triangles, place.uvs + size.uvs,
                         place.colors + size.colors};
    return place;
}

// The WT_INSTANCE_* that a placement's material gives.
static uint32_t flags_of(const builder *b, uint32_t index) {
    const wt_placement *p = &b->placements->items[index];
    return p->mesh ? wt_style_set_of(b->styles, p).flags : 0;
}

// Indexes the layout's `meshes`.
static uint32_t mesh_slot(const builder *b, uint32_t placement) {
    if (placement >= b->scene->instances.count) return 0;
    uint32_t mesh = b->scene->instances.items[placement].mesh.index;
    return 1 + (b->twins ? b->twins[mesh] : mesh);
}

static wt_status add_copy(const builder *b, uint32_t index, bool merged, wt_streams *place,
                          wt_error *error) {
    wt_layout *layout = b->layout;
    const wt_mesh_desc *mesh = &b->placements->items[index].mesh->desc;
    uint64_t count = mesh->triangle_count;
    if (layout->size.triangles + count > MAX_TRIANGLES || layout->size.uvs + 9 * count >= WT_NONE)
        return wt_fail(error, WT_ERROR_LIMIT, "the scene has too many distinct triangles");
    *place = take(&layout->size, mesh);
    layout->allowance -= (int64_t)count;
    wt_mesh_copy_plan copy = {index, merged, *place, take(&layout->packed, mesh)};
    return wt_array_push(&layout->copies, copy) ? WT_OK : wt_fail_memory(error);
}

// Brings the mesh's prototype up to date for a placement: as it is, refitted, or built anew.
static wt_status provide_prototype(builder *b, uint32_t index, wt_mesh_state *state,
                                   wt_error *error) {
    wt_layout *layout = b->layout;
    const wt_mesh *mesh = b->placements->items[index].mesh;
    bool filtered = flags_of(b, index) & WT_INSTANCE_FILTERED;
    if (state->prototype != WT_NONE) {
        wt_prototype *prototype = &layout->prototypes.items[state->prototype];
        if (state->prototype >= layout->known_prototypes) {
            prototype->filtered |= filtered;
            return WT_OK;
        }
        if (state->baked_stamp == state->stamp && (prototype->filtered || !filtered)) return WT_OK;
        if (wt_decay_allows_refit(&state->decay, mesh)) {
            state->baked_stamp = state->stamp;
            bool noted = wt_array_push(&layout->refits, state->prototype) &&
                         wt_array_push(&b->refitted, (wt_mesh_copy_plan){.placement = index,
                                                                         .place = state->place});
            return noted ? WT_OK : wt_fail_memory(error);
        }
    }
    WT_TRY(add_copy(b, index, false, &state->place, error));
    state->prototype = (uint32_t)layout->prototypes.count;
    state->baked_stamp = state->stamp;
    wt_prototype made = {state->place.triangles, mesh->desc.triangle_count,
                         filtered || state->deforms, state->deforms ? mesh->desc.indices : NULL};
    bool noted = wt_array_push(&layout->prototypes, made) &&
                 (!state->deforms || wt_decay_watch(&state->decay, mesh));
    return noted ? WT_OK : wt_fail_memory(error);
}

// Lists a placement if it is visible and not merged.
static wt_status list_one(builder *b, uint32_t i, wt_error *error) {
    wt_layout *layout = b->layout;
    const wt_placement *p = &b->placements->items[i];
    wt_seat *seat = &layout->seats.items[i];
    if (!p->mesh || seat->flags & WT_INSTANCE_MERGED) return WT_OK;
    bool loose = seat->flags & WT_INSTANCE_LOOSE;
    if (p->mesh->desc.shape == WT_SHAPE_TRIANGLES) {
        wt_mesh_state *state = &layout->meshes.items[mesh_slot(b, i)];
        WT_TRY(provide_prototype(b, i, state, error));
        seat->place = state->place;
        seat->prototype = state->prototype;
    }
    wt_accel_list *list = loose ? &layout->loose : &layout->fixed;
    if (!wt_array_push(list, (wt_accel_instance){i, seat->prototype})) return wt_fail_memory(error);
    seat->listed = (uint32_t)list->count;
    return WT_OK;
}

static void unlist(wt_layout *layout, const wt_seat *seat) {
    if (!seat->listed) return;
    wt_accel_list *list = seat->flags & WT_INSTANCE_LOOSE ? &layout->loose : &layout->fixed;
    wt_accel_instance last = list->items[seat->listed - 1] = list->items[list->count - 1];
    list->count--;
    layout->seats.items[last.instance].listed = seat->listed;
}

static void find_loose_centers(const builder *b) {
    wt_layout *layout = b->layout;
    layout->loose_centers = wt_box_empty();
    layout->loose_edits = 0;
    for (size_t i = 0; i < layout->loose.count; i++) {
        const wt_placement *p = &b->placements->items[layout->loose.items[i].instance];
        layout->loose_centers = wt_box_grow(layout->loose_centers, wt_box_center(p->box));
    }
}

// `moved` of the edited placements are loose ones that have only moved.
static void follow_loose_centers(const builder *b, size_t moved) {
    wt_layout *layout = b->layout;
    const wt_placements *placements = b->placements;
    bool all = moved == layout->loose.count;
    layout->loose_edits = all ? 0 : layout->loose_edits + placements->edits.count;
    if (placements->whole || layout->loose_edits >= layout->loose.count) {
        find_loose_centers(b);
        return;
    }
    if (all) layout->loose_centers = wt_box_empty();
    for (size_t i = 0; i < placements->edited_blocks.count; i++)
        layout->loose_centers =
            wt_box_join(layout->loose_centers, placements->edited_blocks.items[i].centers);
}

static void begin(builder *b, bool fresh) {
    wt_layout *layout = b->layout;
    if (fresh) {
        layout->prototypes.count = layout->fixed.count = layout->loose.count = 0;
        layout->size = (wt_streams){0};
        for (size_t i = 0; i < layout->meshes.count; i++) {
            layout->meshes.items[i].prototype = WT_NONE;
            wt_decay_release(&layout->meshes.items[i].decay);
        }
    }
    layout->fresh = layout->moved = fresh;
    layout->whole = fresh || b->placements->whole;
    layout->known = layout->size;
    layout->known_prototypes = (uint32_t)layout->prototypes.count;
    layout->packed = (wt_streams){0};
    layout->copies.count = 0;
    layout->refits.count = layout->evicted.count = b->refitted.count = 0;
}

// Makes a placement loose if it no longer suits its seat.
static wt_status reseat(builder *b, wt_placement_edit edit, wt_error *error) {
    wt_layout *layout = b->layout;
    const wt_placement *p = &b->placements->items[edit.index];
    wt_seat *seat = &layout->seats.items[edit.index];
    uint32_t flags = flags_of(b, edit.index);
    bool loose = seat->flags & WT_INSTANCE_LOOSE, merged = seat->flags & WT_INSTANCE_MERGED;
    if (!edit.changed && (seat->flags & ~SEATING) == flags &&
        (p->baked ? merged : loose || !p->moves) &&
        (!merged || seat->merged_triangles == p->mesh->desc.triangle_count))
        return WT_OK;
    layout->moved = true;
    if (p->baked) layout->allowance = -1;
    if (!loose) layout->allowance -= 1 + (int64_t)seat->merged_triangles;
    if (layout->allowance < 0) return WT_OK;
    if (!loose && edit.index < b->placements->known &&
        !wt_array_push(&layout->evicted, (wt_uvec2){seat->place.triangles, seat->merged_triangles}))
        return wt_fail_memory(error);
    unlist(layout, seat);
    *seat = (wt_seat){.flags = flags | WT_INSTANCE_LOOSE, .prototype = WT_NONE};
    return list_one(b, edit.index, error);
}

// Ends with a negative allowance if the layout must start afresh.
static wt_status follow_edits(builder *b, bool restyled, wt_error *error) {
    wt_layout *layout = b->layout;
    const wt_placements *placements = b->placements;
    size_t moved = 0;
    begin(b, false);
    for (size_t i = 0; i < placements->edits.count && layout->allowance >= 0; i++) {
        wt_placement_edit edit = placements->edits.items[i];
        if (edit.only_moved && !restyled && !placements->whole &&
            layout->seats.items[edit.index].flags & WT_INSTANCE_LOOSE)
            moved++;
        else
            WT_TRY(reseat(b, edit, error));
    }
    layout->moved |= moved > 0;
    if (layout->moved && layout->allowance >= 0) follow_loose_centers(b, moved);
    return WT_OK;
}

// Leaves in `uses` more than 1 for each mesh whose still placements share a prototype.
static void choose_shared(const builder *b, uint32_t *uses, uint64_t budget) {
    uint64_t all_repeats = 0;
    for (uint32_t i = 0; i < b->scene->instances.count; i++) {
        const wt_placement *p = &b->placements->items[i];
        if (p->mesh && !p->moves && !p->baked && uses[mesh_slot(b, i)]++)
            all_repeats += p->mesh->desc.triangle_count;
    }
    if (all_repeats > budget) budget /= SMALL_BUDGET_DIVISOR;
    for (size_t i = 0; i < b->scene->meshes.count; i++) {
        uint32_t *count = &uses[1 + i];
        if (*count < 2) continue;
        uint64_t repeats = (uint64_t)(*count - 1) * b->scene->meshes.items[i].desc.triangle_count;
        if (repeats > budget) continue;
        budget -= repeats;
        *count = 1;
    }
}

static wt_status add_merged(const builder *b, uint32_t filtered, wt_error *error) {
    for (uint32_t i = 0; i < b->placements->count; i++) {
        wt_seat *seat = &b->layout->seats.items[i];
        if ((seat->flags & (WT_INSTANCE_MERGED | WT_INSTANCE_FILTERED)) !=
            (WT_INSTANCE_MERGED | filtered))
            continue;
        WT_TRY(add_copy(b, i, true, &seat->place, error));
        seat->merged_triangles = b->placements->items[i].mesh->desc.triangle_count;
    }
    return WT_OK;
}

static wt_status seat_all(builder *b, uint32_t repeat_budget, wt_error *error) {
    uint32_t *uses = wt_allocate_zeroed(b->layout->meshes.count, sizeof *uses);
    if (!uses) return wt_fail_memory(error);
    choose_shared(b, uses, repeat_budget);
    for (uint32_t i = 0; i < b->placements->count; i++) {
        const wt_placement *p = &b->placements->items[i];
        bool single = p->mesh && p->mesh->desc.triangle_count && uses[mesh_slot(b, i)] < 2;
        uint32_t seating = p->moves ? WT_INSTANCE_LOOSE : single ? WT_INSTANCE_MERGED : 0;
        b->layout->seats.items[i] =
            (wt_seat){.flags = flags_of(b, i) | (p->baked ? WT_INSTANCE_MERGED : seating),
                      .prototype = WT_NONE};
    }
    free(uses);
    return WT_OK;
}

static wt_status start_afresh(builder *b, uint32_t repeat_budget, wt_error *error) {
    wt_layout *layout = b->layout;
    wt_mesh_state *states = layout->meshes.items + 1;
    uint32_t mesh_count = (uint32_t)b->scene->meshes.count;
    begin(b, true);
    wt_style_set_bake(b->styles);
    b->twins = wt_allocate(mesh_count, sizeof *b->twins);
    if (!b->twins) return wt_fail_memory(error);
    for (uint32_t i = 0; i < mesh_count; i++) b->twins[i] = states[i].deforms ? WT_NONE : i;
    WT_TRY(wt_find_twins(b->scene, b->twins, error));
    WT_TRY(seat_all(b, repeat_budget, error));
    WT_TRY(add_merged(b, 0, error));
    layout->opaque_count = layout->size.triangles;
    WT_TRY(add_merged(b, WT_INSTANCE_FILTERED, error));
    layout->filtered_count = layout->size.triangles - layout->opaque_count;
    for (uint32_t i = 0; i < b->placements->count; i++) WT_TRY(list_one(b, i, error));
    find_loose_centers(b);
    for (uint32_t i = 0; i < mesh_count; i++) {
        states[i].prototype = states[b->twins[i]].prototype;
        states[i].place = states[b->twins[i]].place;
        states[i].baked_stamp = states[i].stamp;
    }
    layout->allowance = ((int64_t)layout->size.triangles + b->placements->count) / 2;
    return WT_OK;
}

// A mesh that has been edited once is expected to be edited again.
static bool follow_meshes(wt_layout *layout, const wt_scene *scene) {
    while (layout->meshes.count <= scene->meshes.count)
        if (!wt_array_push(&layout->meshes, (wt_mesh_state){.prototype = WT_NONE})) return false;
    const wt_slots *slots = &scene->slots[WT_PART_MESHES];
    WT_FOR_EDITED (i, slots, layout->mesh_stamp) {
        const wt_mesh *mesh = &scene->meshes.items[i];
        wt_mesh_state *state = &layout->meshes.items[1 + i];
        uint32_t generation = slots->all.items[i].generation;
        bool same = generation && generation == state->generation;
        if (!same) {
            wt_decay_release(&state->decay);
            *state = (wt_mesh_state){.generation = generation, .prototype = WT_NONE};
        }
        state->deforms = same || mesh->desc.deforms;
        state->stamp = mesh->stamp;
    }
    layout->mesh_stamp = scene->stamps[WT_PART_MESHES];
    return true;
}

static wt_status update(builder *b, uint32_t repeat_budget, bool afresh, wt_error *error) {
    wt_layout *layout = b->layout;
    size_t seated = layout->seats.count, count = b->placements->count;
    if (!follow_meshes(layout, b->scene) || !wt_array_reserve(&layout->seats, count))
        return wt_fail_memory(error);
    for (size_t i = seated; i < count; i++) layout->seats.items[i] = (wt_seat){0};
    layout->seats.count = count;
    if (afresh) return start_afresh(b, repeat_budget, error);
    WT_TRY(follow_edits(b, b->styles->rebaked, error));
    if (layout->allowance < 0) return start_afresh(b, repeat_budget, error);
    for (size_t i = 0; i < b->refitted.count; i++) {
        wt_mesh_copy_plan copy = b->refitted.items[i];
        copy.packed = take(&layout->packed, &b->placements->items[copy.placement].mesh->desc);
        if (!wt_array_push(&layout->copies, copy)) return wt_fail_memory(error);
    }
    return WT_OK;
}

wt_status wt_layout_update(wt_layout *layout, const wt_scene *scene,
                           const wt_placements *placements, wt_style_set *styles,
                           uint32_t repeat_budget, bool afresh, wt_error *error) {
    builder b = {.layout = layout, .scene = scene, .placements = placements, .styles = styles};
    wt_status status = update(&b, repeat_budget, afresh, error);
    free(b.twins);
    free(b.refitted.items);
    return status;
}

void wt_layout_release(wt_layout *layout) {
    for (size_t i = 0; i < layout->meshes.count; i++)
        wt_decay_release(&layout->meshes.items[i].decay);
    free(layout->seats.items);
    free(layout->meshes.items);
    free(layout->prototypes.items);
    free(layout->fixed.items);
    free(layout->loose.items);
    free(layout->copies.items);
    free(layout->refits.items);
    free(layout->evicted.items);
    *layout = (wt_layout){0};
}

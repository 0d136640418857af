#include "render/styles.h"

#include "base/error.h"
#include "base/hash.h"
#include "render/light_list.h"
#include "render/material_record.h"

enum { MAX_SOLID_MATERIAL = 0xfffe };

static void count_restyled(wt_style_set *set, uint32_t index, bool add) {
    wt_gpu_style now = set->present.items[index], baked = set->states.items[index].baked;
    if (now.flags == baked.flags && now.coverage == baked.coverage) return;
    set->restyled += add ? 1u : -1u;
    if (!(baked.flags & WT_INSTANCE_FILTERED) &&
        now.flags & ~baked.flags & (WT_INSTANCE_FILTERED | WT_STYLE_ALPHA))
        set->newly_filtered += add ? 1u : -1u;
}

static void note_solid(wt_style_set *set, uint32_t index, bool solid) {
    if (set->states.items[index].solid == solid) return;
    set->states.items[index].solid = solid;
    set->solid_stamp = wt_new_stamp();
    if (!set->solid_count) set->first_solid = WT_NO_SLOT;
    set->solid_count += solid ? 1u : -1u;
    (solid ? wt_list_insert : wt_list_remove)(set->solids.items, &set->first_solid, index);
}

wt_status wt_style_set_resize(wt_style_set *set, const wt_scene *scene, uint32_t count,
                              wt_error *error) {
    while (set->memo.count < scene->images.count)
        if (!wt_array_push(&set->memo, WT_IMAGE_UNSEEN)) return wt_fail_memory(error);
    if (!wt_array_reserve(&set->present, count) || !wt_array_reserve(&set->states, count) ||
        !wt_array_reserve(&set->solids, count))
        return wt_fail_memory(error);
    // Only lights' materials can go, and they are neither solid nor restyled.
    for (size_t i = set->states.count; i < count; i++) {
        set->present.items[i] = (wt_gpu_style){0};
        set->states.items[i] = (wt_material_state){0};
    }
    set->present.count = set->states.count = count;
    set->rebaked = false;
    return WT_OK;
}

static wt_gpu_style style_of(wt_style_set *set, const wt_scene *scene,
                             const wt_material_desc *desc) {
    float coverage = wt_plain_coverage(scene, desc, set->memo.items);
    return (wt_gpu_style){(wt_material_is_culled(desc) ? WT_INSTANCE_CULLED : 0) |
                              (coverage < 1 ? WT_INSTANCE_FILTERED : 0) |
                              (desc->alpha_mode != WT_ALPHA_OPAQUE ? WT_STYLE_ALPHA : 0),
                          coverage};
}

static uint64_t glow_of(const wt_scene *scene, const wt_placements *placements, uint32_t index) {
    const wt_material_desc *desc = wt_placements_material(placements, index);
    if (!wt_material_glows(desc)) return 0;
    if (desc->model == WT_MATERIAL_UNLIT) return 1;
    const wt_texture *texture = &desc->textures[WT_TEXTURE_EMISSIVE];
    uint64_t hash = wt_hash_word(wt_emitter_flags(placements, index), (uint64_t)desc->lamp << 32);
    if (texture->image.generation) {
        uint64_t stamp = scene->slots[WT_PART_IMAGES].all.items[texture->image.index].stamp;
        hash = wt_hash_bytes(wt_hash_word(hash, stamp), texture, sizeof *texture);
    }
    return hash | 2;
}

wt_status wt_style_set_put(wt_style_set *set, const wt_scene *scene,
                           const wt_placements *placements, uint32_t index, bool bake,
                           wt_restyle *change, wt_error *error) {
    const wt_material_desc *desc = wt_placements_material(placements, index);
    if (desc->volume && index > MAX_SOLID_MATERIAL)
        return wt_fail(error, WT_ERROR_LIMIT,
                       "material \"%s\": only the first %u materials may have a volume", desc->name,
                       MAX_SOLID_MATERIAL + 1);
    wt_slot slot = index < scene->materials.count ? scene->slots[WT_PART_MATERIALS].all.items[index]
                                                  : (wt_slot){0};
    wt_material_state *state = &set->states.items[index], before = *state;
    wt_gpu_style style = style_of(set, scene, desc);
    count_restyled(set, index, false);
    wt_patched_put(&set->present, index, &style);
    if (bake || !slot.users || slot.generation != state->generation) state->baked = style;
    count_restyled(set, index, true);
    note_solid(set, index, wt_material_is_solid(desc));
    state->generation = slot.generation;
    state->glow = glow_of(scene, placements, index);
    state->emission = wt_material_emission(desc);
    *change = (wt_restyle){.rebaked = state->baked.flags != before.baked.flags ||
                                      state->baked.coverage != before.baked.coverage,
                           .relit = state->glow != before.glow};
    set->rebaked |= change->rebaked;
    for (int i = 0; i < 3 && !change->relit; i++)
        change->retinted |= state->emission.at[i] != before.emission.at[i];
    return WT_OK;
}

void wt_style_set_bake(wt_style_set *set) {
    for (size_t i = 0; i < set->states.count; i++)
        set->states.items[i].baked = set->present.items[i];
    set->restyled = set->newly_filtered = 0;
}

wt_gpu_style wt_style_set_of(const wt_style_set *set, const wt_placement *placement) {
    wt_gpu_style style = set->states.items[placement->material].baked;
    if (style.flags & WT_STYLE_ALPHA && placement->mesh->desc.colors)
        style = (wt_gpu_style){style.flags | WT_INSTANCE_FILTERED, -1};
    style.flags &= ~WT_STYLE_ALPHA;
    return style;
}

void wt_style_set_release(wt_style_set *set) {
    wt_patched_release(&set->present);
    free(set->states.items);
    free(set->memo.items);
    free(set->solids.items);
    *set = (wt_style_set){0};
}

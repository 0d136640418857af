#include "render/materials.h"

#include "base/error.h"
#include "interop/albedo.h"

extern const uint32_t wt_albedo_tables[WT_ALBEDO_CELLS]; // the build generates it

enum { EMITTERS = WT_ARCHETYPE_COUNT };

static void count_bits(wt_bit_counts *tally, uint32_t bits, bool add) {
    for (; bits; bits &= bits - 1) {
        int bit = __builtin_ctz(bits);
        tally->counts[bit] += add ? 1u : -1u;
        tally->mask = (tally->mask & ~(1u << bit)) | (uint32_t)(tally->counts[bit] > 0) << bit;
    }
}

static void count_needs(wt_material_set *set, uint32_t index, bool add) {
    const wt_gpu_material *hot = &set->records.items[index];
    uint32_t archetype = set->archetypes.items[index];
    uint32_t features = hot->flags & ~(WT_MATERIAL_DOUBLE_SIDED | WT_MATERIAL_MASKED);
    count_bits(&set->archetype_counts, 1u << archetype, add);
    count_bits(&set->feature_counts[archetype], features, add);
    count_bits(&set->slot_counts[archetype], hot->texture_slots, add);
    if (!(features & WT_FEATURE_EMISSION)) return;
    count_bits(&set->feature_counts[EMITTERS],
               features & (WT_FEATURE_EMISSION | WT_FEATURE_CLEARCOAT | WT_FEATURE_ALPHA |
                           WT_FEATURE_UV_SETS | WT_FEATURE_SHAPING),
               add);
    count_bits(&set->slot_counts[EMITTERS],
               hot->texture_slots & (1u << WT_SLOT_EMISSIVE | 1u << WT_SLOT_CLEARCOAT |
                                     (features & WT_FEATURE_ALPHA ? 1u << WT_SLOT_BASE_COLOR : 0)),
               add);
}

static wt_material_needs gather_needs(const wt_material_set *set) {
    wt_material_needs needs = {.emitter_features = set->feature_counts[EMITTERS].mask,
                               .emitter_slots = set->slot_counts[EMITTERS].mask,
                               .archetypes_used = set->archetype_counts.mask};
    for (uint32_t kind = 0; kind < WT_ARCHETYPE_COUNT; kind++) {
        needs.features |= needs.archetype_features[kind] = set->feature_counts[kind].mask;
        needs.texture_slots |= needs.archetype_slots[kind] = set->slot_counts[kind].mask;
    }
    return needs;
}

wt_status wt_material_set_resize(wt_material_set *set, wt_device *device, uint32_t count,
                                 wt_error *error) {
    if (!set->bindings) WT_TRY(wt_bindings_create(device, NULL, 0, NULL, 0, &set->bindings, error));
    if (!wt_array_reserve(&set->records, count) || !wt_array_reserve(&set->extras, count) ||
        !wt_array_reserve(&set->archetypes, count))
        return wt_fail_memory(error);
    for (uint32_t i = count; i < set->records.count; i++) {
        wt_gpu_material *hot = &set->records.items[i];
        count_needs(set, i, false);
        WT_TRY(wt_texture_set_put(&set->textures, NULL, NULL, hot->texture_slots, 0,
                                  &hot->first_texture, error));
    }
    for (uint32_t i = (uint32_t)set->records.count; i < count; i++) {
        set->records.items[i] = (wt_gpu_material){0};
        set->archetypes.items[i] = WT_ARCHETYPE_DIFFUSE;
        count_needs(set, i, true);
    }
    set->records.count = set->extras.count = set->archetypes.count = count;
    return WT_OK;
}

wt_status wt_material_set_put(wt_material_set *set, const wt_scene *scene, uint32_t index,
                              const wt_material_desc *desc, const wt_gpu_shaping *shaping,
                              wt_error *error) {
    const wt_gpu_material *old = &set->records.items[index];
    wt_material_record record = wt_material_record_make(desc, old->first_texture);
    if (shaping) wt_material_record_shape(&record, shaping);
    WT_TRY(wt_texture_set_put(&set->textures, scene, desc, old->texture_slots,
                              record.hot.texture_slots, &record.hot.first_texture, error));
    count_needs(set, index, false);
    wt_patched_put(&set->records, index, &record.hot);
    wt_patched_put(&set->extras, index, &record.extra);
    wt_patched_put(&set->archetypes, index, &record.archetype);
    count_needs(set, index, true);
    return WT_OK;
}

wt_status wt_material_set_upload(wt_material_set *set, wt_device *device, const wt_scene *scene,
                                 wt_error *error) {
    if (!set->albedos.address)
        WT_TRY(wt_buffer_upload(device, wt_albedo_tables, sizeof wt_albedo_tables, "albedo tables",
                                &set->albedos, error));
    WT_TRY(wt_patched_upload(&set->records, device, "materials", error));
    WT_TRY(wt_patched_upload(&set->extras, device, "materials", error));
    WT_TRY(wt_patched_upload(&set->archetypes, device, "materials", error));
    WT_TRY(wt_texture_set_upload(&set->textures, device, set->bindings, scene, error));
    set->gpu = (wt_gpu_materials){.archetypes = set->archetypes.buffer.address,
                                  .records = set->records.buffer.address,
                                  .extras = set->extras.buffer.address,
                                  .textures = set->textures.uses.buffer.address,
                                  .albedos = set->albedos.address};
    set->needs = gather_needs(set);
    return WT_OK;
}

void wt_material_set_release(wt_material_set *set) {
    wt_bindings_destroy(set->bindings);
    wt_texture_set_release(&set->textures);
    wt_patched_release(&set->archetypes);
    wt_patched_release(&set->extras);
    wt_patched_release(&set->records);
    wt_buffer_release(&set->albedos);
    *set = (wt_material_set){0};
}

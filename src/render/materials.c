#include "render/materials.h"

#include "base/error.h"
#include "interop/albedo.h"

#include <string.h>

extern const uint32_t wt_albedo_tables[WT_ALBEDO_CELLS]; // the build generates it

// Where each array starts in the one buffer of records, in bytes. The hot records are at 0.
typedef struct layout {
    size_t extras, textures, archetypes, bytes;
} layout;

static void note_needs(wt_material_set *set, const wt_material_record *records, uint32_t count) {
    set->features = set->texture_slots = set->archetypes_used = 0;
    set->emitter_features = set->emitter_slots = 0;
    memset(set->archetype_features, 0, sizeof set->archetype_features);
    memset(set->archetype_slots, 0, sizeof set->archetype_slots);
    for (const wt_material_record *r = records; r < records + count; r++) {
        uint32_t features = r->hot.flags & ~(WT_MATERIAL_DOUBLE_SIDED | WT_MATERIAL_MASKED);
        set->features |= features;
        set->texture_slots |= r->hot.texture_slots;
        set->archetype_features[r->archetype] |= features;
        set->archetype_slots[r->archetype] |= r->hot.texture_slots;
        set->archetypes_used |= 1u << r->archetype;
        if (!(features & WT_FEATURE_EMISSION)) continue;
        set->emitter_features |=
            features & (WT_FEATURE_EMISSION | WT_FEATURE_CLEARCOAT | WT_FEATURE_ALPHA |
                        WT_FEATURE_UV_SETS | WT_FEATURE_SHAPING);
        set->emitter_slots |=
            r->hot.texture_slots & (1u << WT_SLOT_EMISSIVE | 1u << WT_SLOT_CLEARCOAT |
                                    (features & WT_FEATURE_ALPHA ? 1u << WT_SLOT_BASE_COLOR : 0));
    }
}

static wt_status upload_records(wt_material_set *set, wt_device *device,
                                const wt_material_record *records, uint32_t count,
                                const wt_texture_plan *plan, wt_error *error) {
    layout at = {.extras = count * sizeof(wt_gpu_material)};
    at.textures = at.extras + count * sizeof(wt_gpu_material_extra);
    at.archetypes = at.textures + plan->uses.count * sizeof(wt_gpu_texture);
    at.bytes = at.archetypes + count * sizeof(uint32_t);
    void *data = wt_allocate(at.bytes, 1);
    if (!data) return wt_fail_memory(error);
    char *bytes = data;
    for (size_t i = 0; i < count; i++) {
        const wt_material_record *r = &records[i];
        memcpy(bytes + i * sizeof r->hot, &r->hot, sizeof r->hot);
        memcpy(bytes + at.extras + i * sizeof r->extra, &r->extra, sizeof r->extra);
        memcpy(bytes + at.archetypes + i * sizeof r->archetype, &r->archetype, sizeof r->archetype);
    }
    if (plan->uses.count)
        memcpy(bytes + at.textures, plan->uses.items, at.archetypes - at.textures);
    wt_buffer_release(&set->records);
    wt_status status = wt_buffer_upload(device, data, at.bytes, "materials", &set->records, error);
    free(data);
    uint64_t base = set->records.address;
    set->gpu = (wt_gpu_materials){.archetypes = base + at.archetypes,
                                  .records = base,
                                  .extras = base + at.extras,
                                  .textures = base + at.textures,
                                  .albedos = set->albedos.address};
    return status;
}

// Takes over `plan` if it differs from the one that is bound.
static wt_status bind_textures(wt_material_set *set, wt_device *device, const wt_scene *scene,
                               wt_texture_plan *plan, wt_error *error) {
    uint64_t stamp = scene->stamps[WT_PART_IMAGES];
    if (set->bindings && set->image_stamp == stamp && wt_texture_plans_match(&set->plan, plan))
        return WT_OK;
    wt_bindings_destroy(set->bindings);
    set->bindings = NULL;
    wt_texture_plan_release(&set->plan);
    set->plan = *plan;
    *plan = (wt_texture_plan){0};
    set->image_stamp = stamp;
    return wt_bindings_create(device, set->plan.sources.items, (uint32_t)set->plan.sources.count,
                              set->plan.views.items, (uint32_t)set->plan.views.count,
                              &set->bindings, error);
}

wt_status wt_material_set_update(wt_material_set *set, wt_device *device, const wt_scene *scene,
                                 const wt_material_desc *materials, const wt_gpu_shaping *shapings,
                                 uint32_t count, wt_error *error) {
    if (!set->albedos.address)
        WT_TRY(wt_buffer_upload(device, wt_albedo_tables, sizeof wt_albedo_tables, "albedo tables",
                                &set->albedos, error));
    wt_material_record *records = wt_allocate(count, sizeof *records);
    if (!records) return wt_fail_memory(error);
    wt_texture_plan plan = {0};
    wt_status status = WT_OK;
    for (uint32_t i = 0; i < count && status == WT_OK; i++) {
        records[i] = wt_material_record_make(&materials[i], (uint32_t)plan.uses.count);
        if (shapings) wt_material_record_shape(&records[i], &shapings[i]);
        status =
            wt_texture_plan_add(&plan, scene, &materials[i], records[i].hot.texture_slots, error);
    }
    if (status == WT_OK) status = upload_records(set, device, records, count, &plan, error);
    if (status == WT_OK) status = bind_textures(set, device, scene, &plan, error);
    if (status == WT_OK) note_needs(set, records, count);
    wt_texture_plan_release(&plan);
    free(records);
    return status;
}

void wt_material_set_release(wt_material_set *set) {
    wt_bindings_destroy(set->bindings);
    wt_texture_plan_release(&set->plan);
    wt_buffer_release(&set->records);
    wt_buffer_release(&set->albedos);
    *set = (wt_material_set){0};
}

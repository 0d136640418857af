// Making the scene's materials: one for each way that a USD material is tinted, tiled and sided.
#include "io/usd/stage.h"

// Past this many, as an instancer's colours can ask for, tints are rounded.
enum { MAX_EXACT_LOOKS = 1 << 16, ROUNDED_STEPS = 31 };

static float unit(float value) {
    return value > 0 ? fminf(value, 1) : 0;
}

static const wt_usd_tile *tile_of(const wt_usd_material *material, uint32_t number) {
    for (size_t i = 1; i < material->tiles.count; i++)
        if (material->tiles.items[i].number == number) return &material->tiles.items[i];
    return material->tiles.items;
}

// The specification keeps the highlights of a transparent surface, so one of no opacity is glass.
static void describe_opacity(const wt_usd_material *material, bool uneven, wt_material_desc *desc) {
    float threshold = material->values[WT_USD_THRESHOLD][0];
    bool fades = material->varies || material->layout.tints[1] != WT_USD_NONE;
    if (threshold > 0) {
        desc->alpha_mode = WT_ALPHA_MASK;
        desc->alpha_cutoff = fminf(threshold, 2);
    } else if (desc->base_color[3] == 0 && !uneven && !fades && material->clear_when_transparent &&
               !material->specular_workflow) {
        desc->base_color[0] = desc->base_color[1] = desc->base_color[2] = desc->base_color[3] = 1;
        desc->textures[WT_TEXTURE_BASE_COLOR].image = (wt_image_id){0};
        desc->transmission = 1;
        desc->volume = true;
    } else if (desc->base_color[3] < 1 || uneven) {
        desc->alpha_mode = WT_ALPHA_BLEND;
    }
}

static wt_material_desc describe(const wt_usd_material *material, const wt_usd_look *look) {
    const wt_usd_tile *tile = tile_of(material, look->tile);
    const float *in[WT_USD_INPUT_COUNT];
    for (int i = 0; i < WT_USD_INPUT_COUNT; i++)
        in[i] = tile->images[i] == WT_USD_NONE ? material->values[i] : tile->factors[i];
    if (material->layout.tints[0] != WT_USD_NONE) in[WT_USD_DIFFUSE] = look->tint;
    if (material->layout.tints[1] != WT_USD_NONE) in[WT_USD_OPACITY] = look->tint + 3;
    wt_material_desc desc = wt_material_defaults();
    desc.name = material->prim ? material->prim->path : "displayColor";
    for (int slot = 0; slot < WT_TEXTURE_SLOT_COUNT; slot++)
        if (tile->textures[slot].image.generation) desc.textures[slot] = tile->textures[slot];
    desc.metallic = unit(*in[WT_USD_METALLIC]);
    if (material->lamp) {
        memset(desc.base_color, 0, 3 * sizeof(float));
        memcpy(desc.emission, look->tint, sizeof desc.emission);
        desc.specular = 0;
        desc.lamp = true;
        return desc;
    }
    for (int i = 0; i < 3; i++) {
        desc.base_color[i] = unit(in[WT_USD_DIFFUSE][i]);
        desc.emission[i] = fmaxf(in[WT_USD_EMISSIVE][i], 0);
        if (material->specular_workflow) desc.specular_color[i] = unit(in[WT_USD_SPECULAR][i]);
    }
    if (material->specular_workflow) desc.model = WT_MATERIAL_SPECULAR_GLOSSINESS;
    desc.base_color[3] = unit(*in[WT_USD_OPACITY]);
    desc.roughness = unit(*in[WT_USD_ROUGHNESS]);
    desc.clearcoat = unit(*in[WT_USD_CLEARCOAT]);
    desc.clearcoat_roughness = unit(*in[WT_USD_CLEARCOAT_ROUGHNESS]);
    if (desc.clearcoat > 0)
        desc.textures[WT_TEXTURE_CLEARCOAT_NORMAL] = desc.textures[WT_TEXTURE_NORMAL];
    desc.ior = fmaxf(*in[WT_USD_IOR], 1);
    float brightest = wt_vec3_largest(wt_vec3_load(desc.emission));
    desc.lamp = brightest > 1;
    // USD allows culling but does not ask for it, so only emitters keep to one side.
    desc.double_sided = look->double_sided || brightest == 0;
    describe_opacity(material, look->blends || tile->images[WT_USD_OPACITY] != WT_USD_NONE, &desc);
    return desc;
}

bool wt_usd_same_look(const wt_usd_look *a, const wt_usd_look *b) {
    return memcmp((const char *)a, (const char *)b, sizeof *a) == 0;
}

// A failure changes nothing, so that the next pose tries again.
static wt_status put(wt_usd *usd, wt_usd_made_look *made, wt_usd_look look, wt_error *error) {
    wt_material_desc desc = describe(&usd->materials.items[look.material], &look);
    if (!made->id.generation) WT_TRY(wt_usd_claim(usd, 1, sizeof desc, error));
    WT_TRY(made->id.generation ? wt_scene_set_material(usd->scene, made->id, &desc, error)
                               : wt_scene_add_material(usd->scene, &desc, &made->id, error));
    made->look = look;
    return WT_OK;
}

wt_status wt_usd_find_look(wt_usd *usd, wt_usd_look look, wt_material_id *id, wt_error *error) {
    const wt_usd_material *material = &usd->materials.items[look.material];
    look.tile = tile_of(material, look.tile)->number;
    if (usd->looks.count >= MAX_EXACT_LOOKS && !look.owner && !material->lamp &&
        wt_name_table_find(&usd->look_keys, WT_NAME_OF(look)) == WT_NO_NAME) {
        if (usd->looks.count == MAX_EXACT_LOOKS)
            wt_usd_ignore(usd, "the last bits of instances' colours, past %d colours",
                          MAX_EXACT_LOOKS);
        for (int i = 0; i < 4; i++)
            look.tint[i] =
                powf(roundf(sqrtf(unit(look.tint[i])) * ROUNDED_STEPS) / ROUNDED_STEPS, 2);
    }
    wt_usd_look key = look;
    if (look.owner) memset(key.tint, 0, sizeof key.tint);
    uint32_t index;
    if (!wt_array_reserve(&usd->looks, usd->looks.count + 1)) return wt_fail_memory(error);
    WT_TRY(wt_name_table_add(&usd->look_keys, WT_NAME_OF(key), &index, error));
    if (index == usd->looks.count)
        usd->looks.items[usd->looks.count++] = (wt_usd_made_look){.look = look};
    wt_usd_made_look *made = &usd->looks.items[index];
    if (!made->id.generation || !wt_usd_same_look(&made->look, &look))
        WT_TRY(put(usd, made, look, error));
    *id = made->id;
    return WT_OK;
}

wt_status wt_usd_update_looks(wt_usd *usd, wt_error *error) {
    bool any = false;
    for (size_t i = 0; i < usd->materials.count; i++) {
        wt_usd_material *material = &usd->materials.items[i];
        if (!material->varies) continue;
        float before[WT_USD_INPUT_COUNT][3];
        memcpy(before, material->values, sizeof before);
        wt_usd_read_values(usd, material);
        any |= material->changed |=
            memcmp((const char *)before, (const char *)material->values, sizeof before) != 0;
        WT_TRY(wt_usd_finish(&usd->reader, material->prim, WT_OK, error));
    }
    for (size_t i = 0; any && i < usd->looks.count; i++)
        if (usd->materials.items[usd->looks.items[i].look.material].changed)
            WT_TRY(put(usd, &usd->looks.items[i], usd->looks.items[i].look, error));
    for (size_t i = 0; any && i < usd->materials.count; i++)
        usd->materials.items[i].changed = false;
    return WT_OK;
}

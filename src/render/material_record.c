#include "render/material_record.h"

#include <assert.h>

#define SLOT(name) (1u << WT_TEXTURE_##name)
#define SAME_SLOT(name) static_assert(WT_SLOT_##name == WT_TEXTURE_##name, #name)
SAME_SLOT(BASE_COLOR);
SAME_SLOT(METALLIC_ROUGHNESS);
SAME_SLOT(NORMAL);
SAME_SLOT(EMISSIVE);
SAME_SLOT(SPECULAR);
SAME_SLOT(SPECULAR_COLOR);
SAME_SLOT(TRANSMISSION);
SAME_SLOT(CLEARCOAT);
SAME_SLOT(CLEARCOAT_ROUGHNESS);
SAME_SLOT(CLEARCOAT_NORMAL);
SAME_SLOT(SHEEN_COLOR);
SAME_SLOT(SHEEN_ROUGHNESS);
SAME_SLOT(IRIDESCENCE);
SAME_SLOT(IRIDESCENCE_THICKNESS);
SAME_SLOT(ANISOTROPY);
SAME_SLOT(DIFFUSE_TRANSMISSION);
SAME_SLOT(DIFFUSE_TRANSMISSION_COLOR);
SAME_SLOT(SPECULAR_GLOSSINESS);

// Finite stand-ins for infinity, small enough for the shaders to square twice.
static const float infinite_ior = 1e5f, opaque_absorption = 1e18f;

static bool has_texture(const wt_material_desc *desc, wt_texture_slot slot) {
    return desc->textures[slot].image.generation != 0;
}

static bool is_black(const float color[3]) {
    return wt_vec3_largest(wt_vec3_load(color)) == 0;
}

static bool is_white(const float color[3]) {
    return color[0] == 1 && color[1] == 1 && color[2] == 1;
}

// The same material with every parameter that cannot matter at its neutral value.
static wt_material_desc simplify(const wt_material_desc *desc) {
    wt_material_desc d = *desc;
    if (d.model == WT_MATERIAL_UNLIT) {
        d.metallic = d.specular = d.transmission = d.diffuse_transmission = 0;
        d.clearcoat = d.iridescence = 0;
        for (int i = 0; i < 3; i++) d.emission[i] = d.sheen_color[i] = 0;
    } else if (d.model == WT_MATERIAL_SPECULAR_GLOSSINESS) {
        // KHR_materials_specular's conversion: an infinite index makes the tint the reflectance.
        d.metallic = d.ior = d.transmission = 0;
        d.specular = 1;
    } else if (d.model == WT_MATERIAL_CONDUCTOR) {
        d.metallic = 1;
    }
    bool textured = has_texture(&d, WT_TEXTURE_METALLIC_ROUGHNESS);
    if (d.model == WT_MATERIAL_CONDUCTOR || (d.metallic == 1 && !textured))
        d.specular = d.transmission = d.diffuse_transmission = 0;
    if (d.metallic + d.specular + d.transmission + d.iridescence == 0) d.anisotropy = 0;
    d.ior = d.ior == 0 ? infinite_ior : fminf(d.ior, infinite_ior);
    return d;
}

static uint32_t transmission_features(const wt_material_desc *d) {
    bool textured = has_texture(d, WT_TEXTURE_METALLIC_ROUGHNESS);
    // The margin covers a shader that rounds the other way.
    float alpha = d->roughness * d->roughness;
    bool may_be_rough = alpha > 0.999f * WT_SMOOTH_ALPHA || d->anisotropy > 0;
    uint32_t features = d->diffuse_transmission > 0 ? WT_FEATURE_DIFFUSE_TRANSMISSION : 0;
    if (d->volume && d->transmission + d->diffuse_transmission > 0) features |= WT_FEATURE_VOLUME;
    if (d->transmission == 0) return features;
    if (!d->volume) {
        float blur = fminf((d->ior - 1) / (WT_FULL_BLUR_IOR - 1), 1);
        if (may_be_rough && blur < 1) features |= WT_FEATURE_CLEAR_WALL;
        if (alpha * blur < 1.001f * WT_SMOOTH_ALPHA || textured) features |= WT_FEATURE_THIN_GLASS;
        return features | WT_FEATURE_THIN_WALL;
    }
    if (may_be_rough) features |= WT_FEATURE_ROUGH_GLASS;
    if (d->dispersion > 0) features |= WT_FEATURE_DISPERSION;
    if (d->specular != 1 || !is_white(d->specular_color) || d->iridescence > 0 ||
        d->anisotropy > 0 || has_texture(d, WT_TEXTURE_SPECULAR) ||
        has_texture(d, WT_TEXTURE_SPECULAR_COLOR))
        features |= WT_FEATURE_TINTED_GLASS;
    return features;
}

static uint32_t lobe_features(const wt_material_desc *d) {
    uint32_t features = transmission_features(d);
    if (d->alpha_mode != WT_ALPHA_OPAQUE) features |= WT_FEATURE_ALPHA;
    if (!is_black(d->emission)) features |= WT_FEATURE_EMISSION;
    if (d->model == WT_MATERIAL_UNLIT) features |= WT_FEATURE_EMISSION | WT_FEATURE_UNLIT;
    if (d->model == WT_MATERIAL_CONDUCTOR) features |= WT_FEATURE_CONDUCTOR;
    if (d->clearcoat > 0) features |= WT_FEATURE_CLEARCOAT;
    if (!is_black(d->sheen_color)) features |= WT_FEATURE_SHEEN;
    if (d->iridescence > 0) features |= WT_FEATURE_IRIDESCENCE;
    if (d->anisotropy > 0) features |= WT_FEATURE_ANISOTROPY | WT_FEATURE_TANGENTS;
    if (d->metallic + d->specular + d->transmission + d->iridescence > 0 ||
        features & (WT_FEATURE_CLEARCOAT | WT_FEATURE_SHEEN))
        features |= WT_FEATURE_SPECULAR;
    if (d->specular > 0 &&
        (!is_white(d->specular_color) || has_texture(d, WT_TEXTURE_SPECULAR_COLOR) ||
         d->model == WT_MATERIAL_SPECULAR_GLOSSINESS))
        features |= WT_FEATURE_SPECULAR_COLOR;
    return features;
}

// The filled slots that some lobe reads.
static uint32_t texture_slots(const wt_material_desc *d, uint32_t features) {
    uint32_t read = SLOT(BASE_COLOR), filled = 0;
    if (d->model != WT_MATERIAL_UNLIT) read |= SLOT(NORMAL);
    if (!is_black(d->emission)) read |= SLOT(EMISSIVE);
    if (d->model == WT_MATERIAL_SPECULAR_GLOSSINESS)
        read |= SLOT(SPECULAR_GLOSSINESS);
    else if (features & WT_FEATURE_SPECULAR)
        read |= SLOT(METALLIC_ROUGHNESS);
    if (d->specular > 0) read |= SLOT(SPECULAR) | SLOT(SPECULAR_COLOR);
    if (d->transmission > 0) read |= SLOT(TRANSMISSION);
    if (d->clearcoat > 0)
        read |= SLOT(CLEARCOAT) | SLOT(CLEARCOAT_ROUGHNESS) | SLOT(CLEARCOAT_NORMAL);
    if (features & WT_FEATURE_SHEEN) read |= SLOT(SHEEN_COLOR) | SLOT(SHEEN_ROUGHNESS);
    if (d->iridescence > 0) read |= SLOT(IRIDESCENCE) | SLOT(IRIDESCENCE_THICKNESS);
    if (d->anisotropy > 0) read |= SLOT(ANISOTROPY);
    if (d->diffuse_transmission > 0)
        read |= SLOT(DIFFUSE_TRANSMISSION) | SLOT(DIFFUSE_TRANSMISSION_COLOR);
    for (int slot = 0; slot < WT_TEXTURE_SLOT_COUNT; slot++)
        if (has_texture(d, slot)) filled |= 1u << slot;
    return read & filled;
}

static uint32_t archetype(const wt_gpu_material *hot) {
    const uint32_t layered = WT_FEATURE_CLEARCOAT | WT_FEATURE_SHEEN | WT_FEATURE_IRIDESCENCE |
                             WT_FEATURE_DIFFUSE_TRANSMISSION;
    if (hot->flags & layered) return WT_ARCHETYPE_COMPLEX;
    if (hot->flags & WT_FEATURE_EMISSION) return WT_ARCHETYPE_EMISSIVE;
    if (hot->flags & WT_FEATURE_THIN_GLASS) return WT_ARCHETYPE_PASSTHROUGH;
    if (!(hot->flags & WT_FEATURE_SPECULAR)) return WT_ARCHETYPE_DIFFUSE;
    if (hot->metallic == 0) return WT_ARCHETYPE_DIELECTRIC;
    return hot->specular + hot->transmission == 0 ? WT_ARCHETYPE_CONDUCTOR : WT_ARCHETYPE_COMPLEX;
}

static wt_vec3 absorption_per_metre(const wt_material_desc *d) {
    wt_vec3 absorption = {{0, 0, 0}};
    for (int i = 0; i < 3 && isfinite(d->attenuation_distance); i++)
        absorption.at[i] =
            fminf(-logf(d->attenuation_color[i]) / d->attenuation_distance, opaque_absorption);
    return absorption;
}

static wt_vec3 load_index(const float index[3]) {
    return wt_vec3_min(wt_vec3_load(index), wt_vec3_make(infinite_ior, infinite_ior, infinite_ior));
}

static wt_gpu_material_extra make_extra(const wt_material_desc *d) {
    return (wt_gpu_material_extra){
        .absorption_per_metre = absorption_per_metre(d),
        .dispersion = fminf(d->dispersion, 1e3f),
        .specular_color = wt_vec3_load(d->specular_color),
        .normal_scale = d->normal_scale,
        .sheen_color = wt_vec3_load(d->sheen_color),
        .sheen_roughness = d->sheen_roughness,
        .diffuse_transmission_color = wt_vec3_load(d->diffuse_transmission_color),
        .diffuse_transmission = d->diffuse_transmission,
        .clearcoat = d->clearcoat,
        .clearcoat_roughness = d->clearcoat_roughness,
        .clearcoat_normal_scale = d->clearcoat_normal_scale,
        .anisotropy = d->anisotropy,
        .iridescence = d->iridescence,
        .iridescence_ior = fminf(d->iridescence_ior, infinite_ior),
        .iridescence_thickness_nm = {d->iridescence_thickness_nm[0],
                                     d->iridescence_thickness_nm[1]},
        .conductor_eta = load_index(d->conductor_eta),
        .conductor_k = load_index(d->conductor_k),
        .anisotropy_direction = {cosf(d->anisotropy_rotation_radians),
                                 sinf(d->anisotropy_rotation_radians)},
    };
}

wt_material_record wt_material_record_make(const wt_material_desc *desc, uint32_t first_texture) {
    wt_material_desc d = simplify(desc);
    uint32_t flags = lobe_features(&d), slots = texture_slots(&d, flags);
    if (slots & (SLOT(NORMAL) | SLOT(CLEARCOAT_NORMAL))) flags |= WT_FEATURE_TANGENTS;
    for (int slot = 0; slot < WT_TEXTURE_SLOT_COUNT; slot++)
        if (slots >> slot & 1 && d.textures[slot].uv_set) flags |= WT_FEATURE_UV_SETS;
    if (d.double_sided) flags |= WT_MATERIAL_DOUBLE_SIDED;
    if (d.alpha_mode == WT_ALPHA_MASK) flags |= WT_MATERIAL_MASKED;
    wt_gpu_material hot = {
        .base_color = wt_vec3_load(d.base_color),
        .flags = flags,
        .texture_slots = slots,
        .first_texture = first_texture,
        .metallic = d.metallic,
        .roughness = d.roughness,
        .ior = d.ior,
        .specular = d.specular,
        .transmission = d.transmission,
        .alpha = d.base_color[3],
        .emission = wt_vec3_load(d.emission),
        .alpha_cutoff = d.alpha_cutoff,
    };
    return (wt_material_record){hot, {make_extra(&d)}, archetype(&hot)};
}

bool wt_shaping_is_set(const wt_gpu_shaping *shaping) {
    return wt_vec3_length(shaping->axis) > 0;
}

void wt_material_record_shape(wt_material_record *record, const wt_gpu_shaping *shaping) {
    static_assert(sizeof record->shaping == sizeof record->extra, "they share an array");
    if (!wt_shaping_is_set(shaping)) return;
    record->hot.flags |= WT_FEATURE_SHAPING;
    record->shaping = *shaping;
}

static bool has_features(const wt_material_desc *desc, uint32_t features) {
    wt_material_desc d = simplify(desc);
    return lobe_features(&d) & features;
}

bool wt_material_is_thin_glass(const wt_material_desc *desc) {
    return has_features(desc, WT_FEATURE_THIN_GLASS);
}

bool wt_material_is_solid(const wt_material_desc *desc) {
    return desc->volume && has_features(desc, WT_FEATURE_VOLUME);
}

bool wt_material_is_culled(const wt_material_desc *desc) {
    return !desc->double_sided && !has_features(desc, WT_FEATURE_VOLUME | WT_FEATURE_THIN_WALL |
                                                          WT_FEATURE_DIFFUSE_TRANSMISSION);
}

bool wt_material_glows(const wt_material_desc *desc) {
    return desc->model == WT_MATERIAL_UNLIT || !is_black(desc->emission);
}

wt_vec3 wt_material_emission(const wt_material_desc *desc) {
    return desc->model == WT_MATERIAL_UNLIT ? wt_vec3_make(0, 0, 0) : wt_vec3_load(desc->emission);
}

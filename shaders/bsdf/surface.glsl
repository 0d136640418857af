// A material's parameters at one point: its factors times its textures.
#ifndef WT_BSDF_SURFACE_GLSL
#define WT_BSDF_SURFACE_GLSL

#include "scene/texture.glsl"

// The fields are wt_material_desc's. Each counts only under its feature in `flags`.
struct wt_surface {
    uint flags;
    vec3 base_color;
    float metallic, roughness, ior, specular, transmission;
    vec3 specular_color;
    float clearcoat, clearcoat_roughness;
    vec3 sheen_color;
    float sheen_roughness;
    float iridescence, iridescence_ior, iridescence_nm;
    float anisotropy;
    vec2 anisotropy_direction; // in tangent space, of any length
    float diffuse_transmission;
    vec3 diffuse_transmission_color;
    vec3 conductor_eta, conductor_k;
};

#define wt_record_of(material) wt_root.materials.records.at[material]
#define wt_extra_of(material) wt_root.materials.extras.at[material]
#define wt_material_has(material, features) wt_flags_have(wt_record_of(material).flags, features)

// KHR_materials_dispersion's form of Cauchy's equation. `wavelength` is in nm, or 0 for none.
float wt_material_ior(uint material, wt_gpu_material record, float wavelength) {
    if (!wt_flags_have(record.flags, WT_FEATURE_DISPERSION) || wavelength == 0.0) return record.ior;
    float spread = (record.ior - 1.0) * wt_extra_of(material).dispersion / 20.0;
    return max(record.ior + spread * (523655.0 / (wavelength * wavelength) - 1.5168), 1.0);
}

// Float images may hold anything, and a reflectance above 1 would make light.
#define wt_unit_texel(slot) clamp(wt_texel(record, slot, at), 0.0, 1.0)

void wt_surface_resolve_layers(inout wt_surface s, uint material, wt_gpu_material record,
                               wt_coordinates at) {
    if (wt_flags_have(s.flags, WT_FEATURE_CLEARCOAT)) {
        s.clearcoat = wt_extra_of(material).clearcoat * wt_unit_texel(WT_SLOT_CLEARCOAT).r;
        s.clearcoat_roughness = wt_extra_of(material).clearcoat_roughness *
                                wt_unit_texel(WT_SLOT_CLEARCOAT_ROUGHNESS).g;
    }
    if (wt_flags_have(s.flags, WT_FEATURE_SHEEN)) {
        s.sheen_color = wt_extra_of(material).sheen_color * wt_unit_texel(WT_SLOT_SHEEN_COLOR).rgb;
        s.sheen_roughness =
            wt_extra_of(material).sheen_roughness * wt_unit_texel(WT_SLOT_SHEEN_ROUGHNESS).a;
    }
    if (wt_flags_have(s.flags, WT_FEATURE_IRIDESCENCE)) {
        vec2 range = wt_extra_of(material).iridescence_thickness_nm;
        s.iridescence = wt_extra_of(material).iridescence * wt_unit_texel(WT_SLOT_IRIDESCENCE).r;
        s.iridescence_ior = wt_extra_of(material).iridescence_ior;
        s.iridescence_nm = mix(range.x, range.y, wt_unit_texel(WT_SLOT_IRIDESCENCE_THICKNESS).g);
    }
    if (wt_flags_have(s.flags, WT_FEATURE_ANISOTROPY)) {
        vec3 texel = wt_unit_texel(WT_SLOT_ANISOTROPY).rgb;
        vec2 d = wt_slot_filled(record, WT_SLOT_ANISOTROPY) ? 2.0 * texel.rg - 1.0 : vec2(1.0, 0.0);
        vec2 turn = wt_extra_of(material).anisotropy_direction;
        s.anisotropy = wt_extra_of(material).anisotropy * texel.b;
        s.anisotropy_direction = d.x * turn + d.y * vec2(-turn.y, turn.x);
    }
    if (wt_flags_have(s.flags, WT_FEATURE_DIFFUSE_TRANSMISSION)) {
        s.diffuse_transmission = wt_extra_of(material).diffuse_transmission *
                                 wt_unit_texel(WT_SLOT_DIFFUSE_TRANSMISSION).a;
        s.diffuse_transmission_color = wt_extra_of(material).diffuse_transmission_color *
                                       wt_unit_texel(WT_SLOT_DIFFUSE_TRANSMISSION_COLOR).rgb;
    }
    if (wt_flags_have(s.flags, WT_FEATURE_CONDUCTOR)) {
        s.conductor_eta = wt_extra_of(material).conductor_eta;
        s.conductor_k = wt_extra_of(material).conductor_k;
    }
}

wt_surface wt_surface_resolve(uint material, wt_gpu_material record, wt_coordinates at,
                              float wavelength) {
    const vec3 black = vec3(0.0), white = vec3(1.0);
    vec3 color = record.base_color * at.color.rgb * wt_texel(record, WT_SLOT_BASE_COLOR, at).rgb;
    wt_surface s = wt_surface(record.flags, clamp(color, 0.0, 1.0), record.metallic,
                              record.roughness, wt_material_ior(material, record, wavelength),
                              record.specular, record.transmission, white, 0.0, 0.0, black, 0.0,
                              0.0, 1.0, 0.0, 0.0, vec2(1.0, 0.0), 0.0, black, white, black);
    vec4 texel = wt_unit_texel(WT_SLOT_METALLIC_ROUGHNESS);
    s.roughness *= texel.g;
    s.metallic *= texel.b;
    s.specular *= wt_unit_texel(WT_SLOT_SPECULAR).a;
    s.transmission *= wt_unit_texel(WT_SLOT_TRANSMISSION).r;
    if (wt_flags_have(s.flags, WT_FEATURE_SPECULAR_COLOR)) {
        s.specular_color =
            wt_extra_of(material).specular_color * wt_unit_texel(WT_SLOT_SPECULAR_COLOR).rgb;
        if (wt_slot_filled(record, WT_SLOT_SPECULAR_GLOSSINESS)) {
            texel = wt_unit_texel(WT_SLOT_SPECULAR_GLOSSINESS);
            s.specular_color *= texel.rgb;
            s.roughness = 1.0 - (1.0 - s.roughness) * texel.a;
        }
    }
    wt_surface_resolve_layers(s, material, record, at);
    return s;
}

// GGX's alphas along and across the anisotropy. x is below WT_SMOOTH_ALPHA for a smooth surface.
vec2 wt_surface_alpha(wt_surface s) {
    float alpha = s.roughness * s.roughness;
    if (!wt_flags_have(s.flags, WT_FEATURE_ANISOTROPY)) return vec2(alpha);
    return vec2(mix(alpha, 1.0, s.anisotropy * s.anisotropy), max(alpha, WT_SMOOTH_ALPHA));
}

// The same for what a thin wall transmits. Its facets bend light in proportion to the index less 1.
vec2 wt_surface_wall_alpha(wt_surface s) {
    vec2 alpha = wt_surface_alpha(s);
    if (!wt_flags_have(s.flags, WT_FEATURE_CLEAR_WALL)) return alpha;
    alpha *= clamp((s.ior - 1.0) * (1.0 / (WT_FULL_BLUR_IOR - 1.0)), 0.0, 1.0);
    return vec2(alpha.x, max(alpha.y, WT_SMOOTH_ALPHA));
}

#endif

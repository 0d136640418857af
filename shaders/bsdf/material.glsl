// What the shade stage asks of a material. This file includes the rest of the folder.
#ifndef WT_BSDF_MATERIAL_GLSL
#define WT_BSDF_MATERIAL_GLSL

#include "bsdf/coverage.glsl"
#include "bsdf/draw.glsl"

struct wt_medium {
    float ior;
    vec3 absorption; // per metre
};

bool wt_material_needs_tangents(uint material) {
    return wt_material_has(material, WT_FEATURE_TANGENTS);
}

bool wt_material_is_solid(uint material) {
    return wt_material_has(material, WT_FEATURE_VOLUME);
}

bool wt_material_disperses(uint material) {
    return wt_material_has(material, WT_FEATURE_DISPERSION);
}

// What fills a solid. `wavelength` is in nm, or 0 if the path has none.
wt_medium wt_material_medium(uint material, float wavelength) {
    return wt_medium(wt_material_ior(material, wt_record_of(material), wavelength),
                     wt_extra_of(material).absorption_per_metre);
}

// In nm. The thirds of the range are centred on the wavelengths of Rec. 709's primaries.
float wt_wavelength_sample(float u) {
    return mix(425.0, 660.0, u);
}

// Three overlapping bands that each have a mean of 1, and sum to 3 everywhere.
vec3 wt_wavelength_weight(float u) {
    float red = clamp(4.0 * u - 13.0 / 6.0, 0.0, 1.0), blue = clamp(11.0 / 6.0 - 4.0 * u, 0.0, 1.0);
    return 3.0 * vec3(red, max(1.0 - red - blue, 0.0), blue);
}

// The colour of an unlit material; 0 for any other.
vec3 wt_material_unlit(uint material, wt_coordinates at) {
    wt_gpu_material record = wt_record_of(material);
    if (!wt_flags_have(record.flags, WT_FEATURE_UNLIT)) return vec3(0.0);
    vec3 texel = wt_texel(record, WT_SLOT_BASE_COLOR, at).rgb;
    return max(record.base_color * at.color.rgb * texel, 0.0);
}

// An orthonormal frame about `normal`, of the tangents' handedness.
mat3 wt_tangent_frame(vec3 normal, vec3 tangent, vec3 bitangent) {
    tangent /= max(wt_max3(abs(tangent)), 1e-30);
    vec3 y = wt_normalize_or(cross(normal, tangent), wt_frame_about(normal)[1]);
    return mat3(cross(y, normal), dot(y, bitangent) < 0.0 ? -y : y, normal);
}

// The frame that a texture's directions are in. Tangents that follow the UVs follow its transform.
mat3 wt_texture_frame(wt_point point, vec3 normal, wt_gpu_texture use) {
    if (point.authored_tangents) return wt_tangent_frame(normal, point.tangent, point.bitangent);
    vec2 u = use.u_row.xy, v = use.v_row.xy;
    float side = u.x * v.y < u.y * v.x ? -1.0 : 1.0;
    return wt_tangent_frame(normal, side * (v.y * point.tangent + v.x * point.bitangent),
                            side * (u.y * point.tangent + u.x * point.bitangent));
}

vec3 wt_mapped_normal(wt_point point, vec3 normal, wt_gpu_texture use, float scale) {
    vec3 local = (2.0 * wt_texture_read(use, point.at).xyz - 1.0) * vec3(scale, scale, 1.0);
    vec3 mapped = wt_normalize_or(wt_texture_frame(point, normal, use) * local, normal);
    return wt_above(mapped, point.geometric_normal);
}

wt_normals wt_normals_resolve(wt_point point, wt_gpu_material record, vec2 anisotropy,
                              bool normal_maps) {
    vec3 normal = wt_above(point.normal, point.geometric_normal);
    wt_normals n = wt_normals(point.geometric_normal, normal, normal, normal, vec3(0.0));
    if (normal_maps && wt_slot_filled(record, WT_SLOT_NORMAL))
        n.base = wt_mapped_normal(point, normal, wt_texture_in(record, WT_SLOT_NORMAL),
                                  wt_extra_of(point.material).normal_scale);
    if (normal_maps && wt_slot_filled(record, WT_SLOT_CLEARCOAT_NORMAL))
        n.coat = wt_mapped_normal(point, normal, wt_texture_in(record, WT_SLOT_CLEARCOAT_NORMAL),
                                  wt_extra_of(point.material).clearcoat_normal_scale);
    if (wt_flags_have(record.flags, WT_FEATURE_ANISOTROPY)) {
        bool own = wt_slot_filled(record, WT_SLOT_ANISOTROPY);
        mat3 frame = wt_tangent_frame(normal, point.tangent, point.bitangent);
        if (own || wt_slot_filled(record, WT_SLOT_NORMAL))
            frame = wt_texture_frame(
                point, normal, wt_texture_in(record, own ? WT_SLOT_ANISOTROPY : WT_SLOT_NORMAL));
        n.anisotropy = frame * vec3(anisotropy, 0.0);
    }
    return n;
}

// What wt_bsdf_make takes.
struct wt_bsdf_inputs {
    wt_surface surface;
    wt_normals normals;
    float eta;
};

// For a solid, `outside_ior` is the index on its outer side, whichever side the ray is on.
wt_bsdf_inputs wt_bsdf_resolve(wt_point point, float outside_ior, float wavelength,
                               bool normal_maps) {
    wt_gpu_material record = wt_record_of(point.material);
    wt_surface s = wt_surface_resolve(point.material, record, point.at, wavelength);
    wt_normals n = wt_normals_resolve(point, record, s.anisotropy_direction, normal_maps);
    bool leaving = wt_flags_have(s.flags, WT_FEATURE_VOLUME) && !point.front;
    return wt_bsdf_inputs(s, n, leaving ? outside_ior / s.ior : s.ior / outside_ior);
}

// `wo` points back along the ray.
wt_bsdf wt_bsdf_prepare(wt_point point, vec3 wo, float outside_ior, float wavelength,
                        bool normal_maps) {
    wt_bsdf_inputs inputs = wt_bsdf_resolve(point, outside_ior, wavelength, normal_maps);
    return wt_bsdf_make(inputs.surface, inputs.normals, wo, inputs.eta);
}

#endif

// The solids that a path is inside: up to four material indices plus one, 16 bits each, the last
// entered lowest. Where solids overlap, the last entered fills the overlap.
#ifndef WT_STAGE_MEDIA_GLSL
#define WT_STAGE_MEDIA_GLSL

#include "bsdf/material.glsl"

uvec2 wt_media_enter(uvec2 media, uint material) {
    return uvec2(media.x << 16 | material + 1u, media.y << 16 | media.x >> 16);
}

// Without the latest entry of `material`; unchanged if there is none.
uvec2 wt_media_leave(uvec2 media, uint material) {
    uvec4 ids = uvec4(media.x & 0xffffu, media.x >> 16, media.y & 0xffffu, media.y >> 16);
    bvec4 same = equal(ids, uvec4(material + 1u));
    bvec4 after = bvec4(same.x, any(same.xy), any(same.xyz), any(same));
    ids = mix(ids, uvec4(ids.yzw, 0u), after);
    return ids.xz | ids.yw << 16;
}

// WT_NONE in a vacuum.
uint wt_media_material(uvec2 media) {
    return wt_scene_has(WT_SCENE_MEDIA) ? (media.x & 0xffffu) - 1u : WT_NONE;
}

// The media `beyond` a surface that a ray in `media` meets, and those on its outer side. Returns
// false if another solid fills the place, so that there is no interface.
bool wt_media_cross(uvec2 media, wt_point point, out uvec2 beyond, out uvec2 outside) {
    beyond = outside = media;
    if (!wt_materials_have(WT_FEATURE_VOLUME) || !wt_material_is_solid(point.material)) return true;
    beyond =
        point.front ? wt_media_enter(media, point.material) : wt_media_leave(media, point.material);
    if (!point.front) outside = beyond;
    return outside == media || wt_media_material(media) == point.material;
}

wt_medium wt_media_medium(uvec2 media, float wavelength) {
    uint material = wt_media_material(media);
    return material == WT_NONE ? wt_medium(1.0, vec3(0.0))
                               : wt_material_medium(material, wavelength);
}

// Beer and Lambert's law.
vec3 wt_media_transmittance(uvec2 media, float distance) {
    if (wt_media_material(media) == WT_NONE) return vec3(1.0);
    return exp(-wt_media_medium(media, 0.0).absorption * distance);
}

#endif

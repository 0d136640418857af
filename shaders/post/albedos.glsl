// A pixel's albedos, by which its light is divided before it is filtered.
#ifndef WT_POST_ALBEDOS_GLSL
#define WT_POST_ALBEDOS_GLSL

struct wt_albedos {
    vec3 diffuse, specular;
};

// Scaled, so that the darkest albedo is no denormal half.
const float WT_ALBEDO_SCALE = 4096.0;

uvec4 wt_albedos_pack(wt_albedos a) {
    uvec4 code = uvec4(0u);
    [[unroll]] for (int i = 0; i < 3; i++) code[i] =
        packHalf2x16(vec2(a.diffuse[i], a.specular[i]) * WT_ALBEDO_SCALE);
    return code;
}

wt_albedos wt_albedos_unpack(uvec4 code) {
    mat3x2 pairs = mat3x2(unpackHalf2x16(code.x), unpackHalf2x16(code.y), unpackHalf2x16(code.z));
    mat2x3 colors = transpose(pairs) / WT_ALBEDO_SCALE;
    return wt_albedos(colors[0], colors[1]);
}

// A channel that reflects next to nothing takes the light of the others, so that it does not tint
// its neighbours.
vec3 wt_demodulate(vec3 radiance, vec3 albedo) {
    float sum = albedo.r + albedo.g + albedo.b, least = 0.002 * sum;
    if (sum == 0.0) return vec3(0.0);
    float grey = (radiance.r + radiance.g + radiance.b) / sum;
    // The limit keeps squares finite. A resampled path's light may be negative.
    return clamp((radiance + max(least - albedo, 0.0) * grey) / max(albedo, least), -1e15, 1e15);
}

#endif

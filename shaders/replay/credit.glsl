// Hands derivatives back through a material's textures, and adds them to the sums.
#ifndef WT_REPLAY_CREDIT_GLSL
#define WT_REPLAY_CREDIT_GLSL

#include "replay/slopes.glsl"
#include "replay/sums.glsl"

uvec2 wt_credited_pixel;

void wt_credit(wt_gpu_sums sums, uint sum, float units) {
    uvec2 p = wt_credited_pixel;
    wt_sum_add(sums, sum * sums.shards + WT_SHARD_OF(p.x, p.y, sums.shards), units);
}

void wt_credit_color(wt_gpu_sums sums, uint first, vec3 units) {
    for (uint i = 0u; i < 3u; i++) wt_credit(sums, first + i, units[i]);
}

// `loss` came from the emitter or light of `row`, which may be WT_NONE.
void wt_credit_emission(uint row, vec3 loss) {
    if ((wt_row_parameters(row) & WT_REPLAY_EMISSION) == 0u) return;
    wt_credit_color(wt_replay.row_sums, row * WT_SUMS_PER_ROW + WT_SUM_EMISSION,
                    loss * wt_row_at(row).emission_weight);
}

// Vulkan's wrapping operation, for each wt_wrap.
uint wt_wrap_texel(float at, uint size, uint wrap) {
    float side = float(size);
    if (wrap == 0u) at -= side * floor((at + 0.5) / side);
    if (wrap == 2u) {
        at -= 2.0 * side * floor((at + 0.5) / (2.0 * side));
        at = min(at, 2.0 * side - 1.0 - at);
    }
    return min(uint(max(at, 0.0)), size - 1u);
}

// A coarser level is a mean of these texels, so they take its share too.
void wt_credit_texels(uint row, vec2 uv, vec3 units) {
    uvec2 size = wt_row_at(row).texture_size, wrap = wt_row_at(row).wrap;
    bool nearest = wt_row_at(row).nearest != 0u;
    vec2 at = uv * vec2(size) - (nearest ? 0.0 : 0.5), corner = floor(at);
    vec2 blend = nearest ? vec2(0.0) : at - corner;
    [[dont_unroll]] for (uint i = 0u; i < (nearest ? 1u : 4u); i++) {
        vec2 side = vec2(i & 1u, i >> 1), weights = mix(1.0 - blend, blend, side);
        uint texel = wt_row_at(row).first_texel + wt_wrap_texel(corner.x + side.x, size.x, wrap.x) +
                     wt_wrap_texel(corner.y + side.y, size.y, wrap.y) * size.x;
        wt_credit_color(wt_replay.texel_sums, 3u * texel, weights.x * weights.y * units);
    }
}

void wt_credit_surface(uint row, uint parameters, wt_point point, wt_slopes slopes) {
    // A surface is linear in each factor, so its value at 1 less that at 0 is the derivative.
    wt_gpu_material record = wt_record_of(point.material), ends = record;
    ends.base_color = vec3(1.0);
    ends.metallic = ends.roughness = 1.0;
    wt_surface one = wt_surface_resolve(point.material, ends, point.at, 0.0);
    ends.roughness = 0.0;
    float least_roughness = wt_surface_resolve(point.material, ends, point.at, 0.0).roughness;

    uint first = row * WT_SUMS_PER_ROW;
    if ((parameters & WT_REPLAY_COLOR) != 0u)
        wt_credit_color(wt_replay.row_sums, first + WT_SUM_COLOR, slopes.color * one.base_color);
    wt_credit(wt_replay.row_sums, first + WT_SUM_ROUGHNESS,
              slopes.roughness * (one.roughness - least_roughness));
    wt_credit(wt_replay.row_sums, first + WT_SUM_METALLIC, slopes.metallic * one.metallic);
    if ((parameters & WT_REPLAY_TEXELS) != 0u)
        wt_credit_texels(row, wt_texture_uv(wt_texture_in(record, WT_SLOT_BASE_COLOR), point.at),
                         slopes.color * record.base_color * point.at.color.rgb);
}

#endif

// The cache's network, forwards and backwards. With WT_KEEP_LAYERS a row holds every layer's
// values, as the backward pass needs; without, the layers reuse each other's room.
#ifndef WT_NRC_NETWORK_GLSL
#define WT_NRC_NETWORK_GLSL

#include "nrc/grid.glsl"

#define WT_HIDDEN_CHUNKS (WT_NRC_WIDTH / 8u)
#ifdef WT_KEEP_LAYERS // 15 KiB of shared memory, just under what Vulkan promises
#define WT_ROW_CHUNKS (WT_AT_OUTPUT + WT_NRC_OUTPUTS / 8u + 1u)
const uint WT_AT_INPUT = 0u, WT_AT_FIRST = WT_NRC_INPUTS / 8u;
const uint WT_AT_SECOND = WT_AT_FIRST + WT_HIDDEN_CHUNKS;
const uint WT_AT_OUTPUT = WT_AT_SECOND + WT_HIDDEN_CHUNKS;
#else
#define WT_ROW_CHUNKS (2u * WT_HIDDEN_CHUNKS + 1u)
const uint WT_AT_INPUT = WT_HIDDEN_CHUNKS, WT_AT_FIRST = 0u;
const uint WT_AT_SECOND = WT_AT_INPUT, WT_AT_OUTPUT = WT_AT_FIRST;
#endif

#include "nrc/products.glsl"

#define WT_FIRST wt_layer(WT_NRC_FIRST_LAYER, WT_NRC_INPUTS, WT_NRC_WIDTH, WT_AT_INPUT, WT_AT_FIRST)
#define WT_SECOND                                                                                  \
    wt_layer(WT_NRC_SECOND_LAYER, WT_NRC_WIDTH, WT_NRC_WIDTH, WT_AT_FIRST, WT_AT_SECOND)
#define WT_THIRD                                                                                   \
    wt_layer(WT_NRC_THIRD_LAYER, WT_NRC_WIDTH, WT_NRC_OUTPUTS, WT_AT_SECOND, WT_AT_OUTPUT)

const float WT_MAX_LOGARITHM = 16.0;

void wt_network_encode(wt_gpu_nrc_query query, wt_uvec2s parameters) {
    if (query.slot == WT_NONE) {
        for (uint i = 0u; i < WT_NRC_INPUTS / 8u; i++) wt_own_chunk(WT_AT_INPUT + i) = uvec4(0u);
        return;
    }
    float octave = wt_nrc.scales.at[0].octave;
    [[unroll]] for (uint level = 0u; level < WT_NRC_LEVELS; level += 2u) {
        wt_own_chunk(WT_AT_INPUT + level / 2u) =
            uvec4(wt_grid_features(parameters, wt_grid_corners_of(query, level, octave)),
                  wt_grid_features(parameters, wt_grid_corners_of(query, level + 1u, octave)));
    }
    wt_own_chunk(WT_AT_INPUT + WT_NRC_LEVELS / 2u) = uvec4(
        wt_pack_halves(unpackSnorm4x8(query.surface)), wt_pack_halves(unpackSnorm4x8(query.gloss)));
}

// The logarithm of the radiance over the reflectance, in the scales' unit. It may not be finite.
vec3 wt_network_forward(wt_gpu_nrc_query query, wt_uvec2s parameters) {
    wt_network_encode(query, parameters);
    barrier();
    wt_layer_forward(WT_FIRST, parameters, true);
    wt_layer_forward(WT_SECOND, parameters, true);
    wt_layer_forward(WT_THIRD, parameters, false);
    return wt_unpack_halves(wt_own_chunk(WT_AT_OUTPUT).xy).rgb;
}

vec3 wt_network_radiance(vec3 logarithm) {
    if (!wt_is_finite(logarithm)) return vec3(0.0);
    return exp(clamp(logarithm, -WT_MAX_LOGARITHM, WT_MAX_LOGARITHM));
}

#ifdef WT_KEEP_LAYERS
// After the forward pass. `slope` is the loss's derivative by the logarithm.
void wt_network_backward(wt_gpu_nrc_query query, wt_uvec2s parameters, vec3 slope) {
    wt_own_chunk(WT_AT_OUTPUT) = uvec4(wt_pack_halves(vec4(slope, 0.0)), 0u, 0u);
    wt_own_chunk(WT_AT_OUTPUT + 1u) = uvec4(0u);
    barrier();
    wt_layer_backward(WT_THIRD, parameters, true);
    wt_layer_backward(WT_SECOND, parameters, true);
    wt_layer_backward(WT_FIRST, parameters, false);
    if (query.slot == WT_NONE) return;
    float octave = wt_nrc.scales.at[0].octave;
    for (uint level = 0u; level < WT_NRC_LEVELS; level++) {
        uvec4 pair = wt_own_chunk(WT_AT_INPUT + level / 2u);
        wt_grid_add_gradient(wt_grid_corners_of(query, level, octave),
                             wt_unpack_halves(level % 2u == 0u ? pair.xy : pair.zw));
    }
}
#endif

#endif

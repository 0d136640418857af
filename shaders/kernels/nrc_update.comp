// One step of Adam (Kingma and Ba 2015) on the cache's parameters. A parameter that is not finite,
// or whose gradient is not, starts afresh. That is also how the network is first filled.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"

#include "math/sobol.glsl"
#include "nrc/launch.glsl"

layout(local_size_x = WT_NRC_UPDATE_THREADS) in;

const float WT_WEIGHT_RATE = 0.003;
const float WT_GRID_RATE = 0.02;
const float WT_MEAN_DECAY = 0.9;
const float WT_SQUARE_DECAY = 0.995;
const float WT_MAX_PARAMETER = 32.0;
const uint WT_SLICES = WT_NRC_UPDATE_THREADS / WT_NRC_UPDATE_QUADS;

// Uniform, with the variance that keeps a layer's values their size (He et al. 2015). The last
// layer starts small, so that the first answers are near the unit.
vec4 wt_fresh_values(uint quad) {
    uint first = 4u * quad;
    float range = first < WT_NRC_SECOND_LAYER  ? sqrt(6.0 / float(WT_NRC_INPUTS))
                  : first < WT_NRC_THIRD_LAYER ? sqrt(6.0 / float(WT_NRC_WIDTH))
                  : first < WT_NRC_WEIGHTS     ? 0.1
                                               : 1e-4;
    vec4 values;
    for (uint i = 0u; i < 4u; i++) values[i] = wt_unit_float(wt_hash(first + i + 1u));
    return range * (2.0 * values - 1.0);
}

void wt_update(uint index, vec4 gradient, float rate) {
    wt_gpu_nrc_quad q = wt_nrc.quads.at[index];
    q.mean = mix(gradient, q.mean, WT_MEAN_DECAY);
    q.square = mix(gradient * gradient, q.square, WT_SQUARE_DECAY);
    vec4 change = q.mean * inversesqrt(q.square + 1e-12);
    if (all(wt_are_finite(q.value + q.square + q.average + change))) {
        q.value = clamp(q.value - rate * wt_nrc.rate * clamp(change, -16.0, 16.0),
                        -WT_MAX_PARAMETER, WT_MAX_PARAMETER);
        q.average =
            mix(clamp(q.average, -WT_MAX_PARAMETER, WT_MAX_PARAMETER), q.value, wt_nrc.blend);
    } else {
        q.value = q.average = wt_fresh_values(index);
        q.mean = q.square = vec4(0.0);
    }
    wt_nrc.quads.at[index] = q;
    wt_nrc.trained.at[index] = wt_pack_halves(q.value);
    wt_nrc.averaged.at[index] = wt_pack_halves(q.average);
}

shared vec4 wt_slices[WT_NRC_UPDATE_THREADS];

// The gradient kernel's workgroups are summed in a fixed order.
void wt_update_weights() {
    uint thread = gl_LocalInvocationIndex;
    uint quad = gl_WorkGroupID.x * WT_NRC_UPDATE_QUADS + thread % WT_NRC_UPDATE_QUADS;
    uint groups = wt_nrc.count / wt_nrc.steps / WT_NRC_ROWS;
    vec4 sum = vec4(0.0);
    for (uint group = thread / WT_NRC_UPDATE_QUADS; group < groups; group += WT_SLICES)
        sum += wt_nrc.weight_sums.at[group * WT_NRC_WEIGHT_QUADS + quad];
    wt_slices[thread] = sum;
    barrier();
    if (thread >= WT_NRC_UPDATE_QUADS) return;
    for (uint i = 1u; i < WT_SLICES; i++) sum += wt_slices[thread + i * WT_NRC_UPDATE_QUADS];
    wt_update(quad, sum, WT_WEIGHT_RATE);
}

// Adam leaves alone an entry that no sample has read (Mueller et al. 2022), but its average goes
// on.
void wt_update_entry(uint entry) {
    uint index = WT_NRC_WEIGHT_QUADS + entry;
    uvec4 sums = wt_chunk_at(wt_nrc.grid_sums, entry);
    bool lags = wt_nrc.trained.at[index] != wt_nrc.averaged.at[index];
    if (sums != uvec4(0u) || (wt_nrc.flags & WT_NRC_COLD) != 0u) {
        wt_chunk_at(wt_nrc.grid_sums, entry) = uvec4(0u);
        wt_update(index, vec4(ivec4(sums)) / WT_NRC_FIXED_ONE, WT_GRID_RATE);
    } else if (lags) {
        vec4 average =
            mix(wt_nrc.quads.at[index].average, wt_nrc.quads.at[index].value, wt_nrc.blend);
        wt_nrc.quads.at[index].average = average;
        wt_nrc.averaged.at[index] = wt_pack_halves(average);
    }
}

void main() {
    if (wt_nrc.scales.at[0].jumped != 0u) return;
    const uint weight_groups = WT_NRC_WEIGHT_QUADS / WT_NRC_UPDATE_QUADS;
    if (gl_WorkGroupID.x < weight_groups)
        wt_update_weights();
    else
        wt_update_entry(gl_GlobalInvocationID.x - weight_groups * WT_NRC_UPDATE_THREADS);
}

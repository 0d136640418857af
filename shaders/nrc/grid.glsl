// The multiresolution hash grid that encodes a position (Mueller et al. 2022).
//
// Every level is hashed, so the grid has no bounds. A cell is cut into six tetrahedra, and a point
// reads the four corners of its own: half the memory traffic of trilinear interpolation.
#ifndef WT_NRC_GRID_GLSL
#define WT_NRC_GRID_GLSL

#include "nrc/launch.glsl"

// A point is lifted so many cells along its normal, so that a thin wall's sides keep apart.
const float WT_GRID_LIFT = 0.7;

struct wt_grid_corners {
    uvec4 entries;
    vec4 weights;
};

// A level holds the one octave in use that equals it modulo the number of levels. When the view's
// scale doubles, all levels but one keep what they have learnt.
wt_grid_corners wt_grid_corners_of(wt_gpu_nrc_query query, uint level, float finest_octave) {
    int finest = int(finest_octave);
    int octave = finest + int((level + uint(64 * int(WT_NRC_LEVELS) - finest)) % WT_NRC_LEVELS);
    vec3 point = query.position * uintBitsToFloat(uint(127 - octave) << 23) +
                 WT_GRID_LIFT * unpackSnorm4x8(query.surface).xyz;
    point = clamp(point, -1e9, 1e9);
    vec3 cell = floor(point), f = point - cell;

    const uvec3 primes = uvec3(1u, 2654435761u, 805459861u);
    bool xy = f.x >= f.y, yz = f.y >= f.z, xz = f.x >= f.z;
    bvec3 first = bvec3(xy && xz, !xy && yz, !xz && !yz);
    bvec3 not_last = bvec3(xy || xz, !xy || yz, !xz || !yz);
    uvec3 a = uvec3(ivec3(cell)) * primes, d = a + primes;
    uvec3 b = mix(a, d, first), c = mix(a, d, not_last);
    uvec4 hashes = uvec4(a.x ^ a.y ^ a.z, b.x ^ b.y ^ b.z, c.x ^ c.y ^ c.z, d.x ^ d.y ^ d.z);

    float high = wt_max3(f), low = -wt_max3(-f), middle = f.x + f.y + f.z - high - low;
    return wt_grid_corners(level * WT_NRC_LEVEL_ENTRIES + hashes % WT_NRC_LEVEL_ENTRIES,
                           vec4(1.0 - high, high - middle, middle - low, low));
}

// Four features as halves. A damaged entry reads 0, so that training reaches it and mends it.
uvec2 wt_grid_features(wt_uvec2s parameters, wt_grid_corners corners) {
    vec4 sum = vec4(0.0);
    [[unroll]] for (int i = 0; i < 4; i++) {
        sum += corners.weights[i] *
               wt_unpack_halves(parameters.at[WT_NRC_WEIGHT_QUADS + corners.entries[i]]);
    }
    return all(wt_are_finite(sum)) ? wt_pack_halves(sum) : uvec2(0u);
}

void wt_grid_add_gradient(wt_grid_corners corners, vec4 gradient) {
    if (!all(wt_are_finite(gradient))) return;
    gradient = clamp(gradient, -4096.0, 4096.0) * WT_NRC_FIXED_ONE;
    for (int i = 0; i < 4; i++) {
        uvec4 steps = uvec4(ivec4(round(corners.weights[i] * gradient)));
        [[unroll]] for (uint j = 0u; j < 4u; j++) {
            atomicAdd(wt_nrc.grid_sums.at[4u * corners.entries[i] + j], steps[j]);
        }
    }
}

#endif

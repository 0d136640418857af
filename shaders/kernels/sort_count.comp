// The first pass of a counting sort of this step's paths: gives each a key, and a rank among those
// with the same key. The key's top bits are a hit's bin or a ray's octant.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"

#include "stage/bins.glsl"
#include "stage/queue.glsl"

// A workgroup counts its keys here first, so that a common key costs it one atomic in memory.
const uint TABLE_BITS = 8u, TABLE_SIZE = 1u << TABLE_BITS;
shared uint table_keys[TABLE_SIZE], table_counts[TABLE_SIZE];

// The Morton code of the grid's nearest cell.
uint cell_of(vec3 position) {
    vec3 scaled = (position - wt_root.wavefront.grid_corner) * wt_root.wavefront.cells_per_metre;
    uvec3 bits = min(uvec3(max(scaled, 0.0)), WT_GRID_SIDE - 1u);
    bits = (bits | bits << 4) & 0x0c3u;
    bits = (bits | bits << 2) & 0x249u;
    return bits.x | bits.y << 1 | bits.z << 2;
}

// The middle of the triangle or shape.
vec3 place_of(wt_gpu_hit hit) {
    uint flags = wt_instance_at(hit.instance).flags;
    vec3 middle = vec3(0.0);
    if ((flags & (WT_INSTANCE_SPHERE | WT_INSTANCE_DISK)) == 0u) {
        wt_gpu_triangle corners = wt_root.geometry.triangles.at[hit.triangle];
        middle = (corners.p0 + corners.p1 + corners.p2) / 3.0;
    }
    if ((flags & WT_INSTANCE_MERGED) != 0u) return middle;
    return wt_apply_rows(wt_instance_at(hit.instance).to_world, vec4(middle, 1.0));
}

// WT_NONE leaves the path out.
uint key_of(uint index) {
    if (wt_mode_has(WT_MODE_OCTANTS)) {
        wt_ray ray = wt_pool_load_ray(wt_batch.step & 1u, index);
        return wt_octant_of(ray.direction) * WT_KEYS_PER_BIN + cell_of(ray.origin);
    }
    wt_gpu_hit hit = wt_root.wavefront.hits.at[index];
    uint bin = wt_bin_of_hit(hit), low = 0u;
    if (bin == WT_BIN_DROPPED) return WT_NONE;
    if (hit.instance != WT_NONE)
        low = wt_mode_has(WT_MODE_KEY_CELL) ? cell_of(place_of(hit))
                                            : wt_instance_at(hit.instance).material;
    return bin * WT_KEYS_PER_BIN + low % WT_KEYS_PER_BIN;
}

void main() {
    for (uint i = gl_LocalInvocationIndex; i < TABLE_SIZE; i += WT_GROUP_SIZE) {
        table_keys[i] = WT_NONE;
        table_counts[i] = 0u;
    }
    uint index = wt_thread();
    bool queued = index < wt_queue_at(wt_step_queue(wt_batch.step, WT_QUEUE_PATHS)).count;
    uint key = queued ? key_of(index) : WT_NONE;
    barrier();

    uint entry = key * 0x9e3779b1u >> 32u - TABLE_BITS, rank = 0u;
    bool tabled = false;
    if (key != WT_NONE) {
        uint holder = atomicCompSwap(table_keys[entry], WT_NONE, key);
        tabled = holder == WT_NONE || holder == key;
        if (tabled) rank = atomicAdd(table_counts[entry], 1u);
    }
    barrier();

    // A key that found its entry taken by another is counted on its own.
    if (key != WT_NONE && rank == 0u) {
        uint count = tabled ? table_counts[entry] : 1u;
        uint first = atomicAdd(wt_root.wavefront.tables.at[0].key_counts[key], count);
        if (tabled)
            table_counts[entry] = first;
        else
            rank = first;
    }
    barrier();

    if (tabled) rank += table_counts[entry];
    if (queued) wt_root.wavefront.ranks.at[index] = wt_gpu_rank(key, rank);
}

// A photon map: a hash table of the grid cells that photons have landed in.
//
// A cell keeps the sum of its photons' flux, and one of them, chosen in proportion to its flux,
// that stands for all. So a look-up takes the same time however many there are, as in Hachisuka and
// Jensen's stochastic hashing. Both are kept by integer atomics, whose order cannot matter.
#ifndef WT_PHOTON_MAP_GLSL
#define WT_PHOTON_MAP_GLSL

#include "math/basics.glsl"
#include "math/chunk.glsl"
#include "math/sobol.glsl"
#include "scene/root.glsl"

#define wt_survey wt_root.caustics.survey.at[0]

const uint WT_PHOTON_INDEX_MASK = (1u << WT_PHOTON_INDEX_BITS) - 1u;

// Photons draw their numbers as pixels do, so each is stratified over the samples.
wt_sampler wt_photon_sampler(uint photon, uint sample_index) {
    return wt_sampler(wt_hash(wt_hash(photon + 0x51ed270bu) ^ wt_root.seed), sample_index);
}

wt_gpu_photon wt_photon_load(uint index) {
    uvec4 a = wt_chunk_read(wt_root.caustics.photons, 2u * index);
    uvec4 b = wt_chunk_read(wt_root.caustics.photons, 2u * index + 1u);
    return wt_gpu_photon(wt_chunk_vector(a), a.w, b.x, uintBitsToFloat(b.y), b.z, b.w);
}

void wt_photon_store(uint index, wt_gpu_photon p) {
    wt_chunk_at(wt_root.caustics.photons, 2u * index) = wt_chunk(p.position, p.normal);
    wt_chunk_at(wt_root.caustics.photons, 2u * index + 1u) =
        uvec4(p.source, floatBitsToUint(p.flux), p.red_green, p.blue_path);
}

// A point's place in a grid.
struct wt_cell {
    uint key;
    float size;  // metres
    vec3 inside; // from 0 to 1
};

wt_gpu_photon_grid wt_map_grid(uint map, uint grid) {
    return wt_root.caustics.grids.at[map * WT_GRIDS_PER_MAP + grid];
}

// `grid` tells its keys from those of other grids.
wt_cell wt_grid_cell(wt_gpu_photon_grid g, uint grid, vec3 position) {
    vec3 p = (position - g.center) / g.cell;
    int shell;
    frexp(max(wt_max3(abs(p)) / g.reach, 0.5), shell);
    p = ldexp(p, ivec3(-shell));
    uvec3 corner = uvec3(ivec3(floor(p)));
    uint key =
        wt_hash(wt_hash(wt_hash(wt_hash(WT_GRIDS_PER_MAP * shell + grid) + corner.x) + corner.y) +
                corner.z);
    return wt_cell(max(key, 1u), ldexp(g.cell, shell), fract(p));
}

wt_cell wt_cell_at(uint map, uint grid, vec3 position) {
    return wt_grid_cell(wt_map_grid(map, grid), grid, position);
}

#define wt_crowd_at(g, position)                                                                   \
    wt_survey.crowds[wt_grid_cell(g, 0u, position).key % WT_CROWD_COUNTERS]

// The integral up to `x` of a step that rises linearly from 0 at 0 to 1 at `width`.
float wt_ramp_integral(float x, float width) {
    return x <= 0.0 ? 0.0 : x < width ? 0.5 * x * x / width : x - 0.5 * width;
}

// The share of the unit square on which dot(slopes, point) is below `x`. slopes.x >= slopes.y >= 0.
float wt_share_below(float x, vec2 slopes) {
    if (x >= slopes.x + slopes.y) return 1.0;
    if (x <= 0.0) return 0.0;
    return (wt_ramp_integral(x, slopes.y) - wt_ramp_integral(x - slopes.x, slopes.y)) / slopes.x;
}

// The area that the cell cuts from the plane through its point.
float wt_cell_area(wt_cell cell, vec3 normal) {
    vec3 n = abs(normal), p = mix(cell.inside, 1.0 - cell.inside, lessThan(normal, vec3(0.0)));
    float most = wt_max3(n), least = min(min(n.x, n.y), n.z);
    vec2 slopes = vec2(max(min(n.x, n.y), min(max(n.x, n.y), n.z)), least);
    float level = dot(n, p);
    float share = wt_share_below(level, slopes) - wt_share_below(level - most, slopes);
    if (slopes.x < 1e-5) share = 1.0;
    return cell.size * cell.size * max(share, 1e-3) / most;
}

uint wt_map_size() {
    return WT_CELLS_PER_PHOTON * wt_root.caustics.room;
}

// Where the search for a key starts. It goes on with the following entries, and wraps round.
uint wt_map_home(uint key) {
    uint home, low;
    umulExtended(key, wt_map_size(), home, low);
    return home;
}

// The entry of `key`, as a chunk; 0 if there is none.
uvec4 wt_map_find(uint map, uint key) {
    uint size = wt_map_size(), at = wt_map_home(key);
    for (uint left = size; left != 0u; left--, at = at + 1u == size ? 0u : at + 1u) {
        uvec4 entry = wt_chunk_read(wt_root.caustics.cells, map * size + at);
        if (entry.x == key || entry.x == 0u) return entry;
    }
    return uvec4(0u);
}

float wt_entry_flux(uvec4 entry) {
    return (float(entry.w) * 4294967296.0 + float(entry.z)) * wt_survey.flux_step;
}

// Adds photon number `photon` of the map to a cell. `noise` is random bits.
void wt_map_add(uint map, uint key, uint photon, float flux, uint noise) {
    float steps = min(flux / wt_survey.flux_step, 1e17), high = floor(steps / 4294967296.0);
    uint low = uint(min(steps - high * 4294967296.0 + 0.5, 4294967040.0));
    // Of flux over an exponential variate, the highest belongs to each in proportion to its flux.
    // Ties go by a shuffled index.
    float bid = 32.0 * log2(max(steps, 1.0) / max(-log(wt_unit_float(noise)), 1e-7));
    uint winner = uint(clamp(bid + 128.0, 0.0, 2047.0)) << WT_PHOTON_INDEX_BITS |
                  (photon * 0x13c6efu ^ key) & WT_PHOTON_INDEX_MASK;

    uint size = wt_map_size(), at = wt_map_home(key);
    for (uint left = size; left != 0u; left--, at = at + 1u == size ? 0u : at + 1u) {
        uint held = atomicCompSwap(wt_root.caustics.cells.at[map * size + at].key, 0u, key);
        if (held == 0u || held == key) break;
    }
    at += map * size;
    atomicMax(wt_root.caustics.cells.at[at].winner, winner);
    uint before = atomicAdd(wt_root.caustics.cells.at[at].flux.x, low);
    uint carry = uint(high) + uint(before + low < low);
    if (carry != 0u) atomicAdd(wt_root.caustics.cells.at[at].flux.y, carry);
}

// Undoes that shuffle.
uint wt_entry_photon(uvec4 entry) {
    return (entry.y ^ entry.x) * 0x1e280fu & WT_PHOTON_INDEX_MASK;
}

#endif

// Traces photons: those of the batch's maps, or the trial ones that guide them.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"

#include "photon/flight.glsl"

#include "stage/generate.glsl"
#include "stage/queue.glsl"

const uint TILES = WT_VIEW_SIDE * WT_VIEW_SIDE;

// The first threads have a camera ray for each tile of the picture, and the others a beacon's ray.
wt_ray wt_sounding_ray(uint index) {
    wt_ray ray = wt_ray(vec3(0.0), vec3(0.0), WT_FAR, index < TILES, WT_NONE);
    if (index < TILES) {
        vec2 at = (vec2(index % WT_VIEW_SIDE, index / WT_VIEW_SIDE) + 0.5) / float(WT_VIEW_SIDE);
        wt_camera_ray(at * vec2(wt_root.size), vec2(0.0), ray.origin, ray.direction);
        return ray;
    }
    uint count = wt_root.caustics.beacon_count;
    wt_gpu_beacon beacon = wt_root.caustics.beacons.at[index % count];
    vec2 u = wt_sobol(wt_photon_sampler(~(index % count), index / count), WT_SET_SOURCE).xy;
    ray.origin = beacon.position;
    ray.direction = wt_frame_about(beacon.axis) * wt_sample_cone(u, beacon.versine);
    return ray;
}

void wt_sound(uint index) {
    if (index >= TILES) wt_survey.marks[index - TILES] = WT_NONE;
    if (index >= TILES && wt_root.caustics.beacon_count == 0u) return;
    wt_ray ray = wt_sounding_ray(index);
    wt_gpu_hit hit = wt_trace_closest(ray);
    if (hit.instance == WT_NONE) return;
    wt_contact contact = wt_contact_at(hit, ray.origin, ray.direction, 0.0);
    if (index >= TILES) {
        wt_survey.marks[index - TILES] = wt_aim_place(hit, contact);
        return;
    }
    float distance = clamp(contact.distance + wt_root.camera.near_distance, 1e-18, 1e18);
    atomicAdd(wt_survey.depth_sum, uint(256.0 * (log2(distance) + 128.0)));
    atomicAdd(wt_survey.depth_count, 1u);
}

// It is left to chance near the edges of cells and of the threshold, so that neither shows.
bool wt_lands_sparsely(wt_gpu_photon photon, vec3 u) {
    wt_gpu_photon_grid grid = wt_survey.crowd_grid;
    vec2 aside = 1.5 * wt_grid_cell(grid, 0u, photon.position).size * wt_sample_disk(u.xy);
    vec3 near =
        photon.position + wt_frame_about(wt_octahedral_decode(photon.normal)) * vec3(aside, 0.0);
    return float(wt_crowd_at(grid, near)) < 2.0 * u.z * wt_survey.sparse;
}

void main() {
    if (wt_thread() >= wt_batch.slot_count) return;
    if (wt_batch.step == WT_PHOTONS_SOUND) {
        wt_sound(wt_thread());
        return;
    }
    bool trial = wt_batch.step != WT_PHOTONS_MAP;
    uint count = trial ? wt_batch.slot_count : wt_survey.used;
    uint map = wt_thread() / count, index = wt_thread() % count, rays;
    if (map >= wt_batch.samples) return;
    wt_sampler numbers = trial ? wt_photon_sampler(~index, wt_batch.step)
                               : wt_photon_sampler(index, wt_batch.first_sample + map);
    wt_gpu_photon photon =
        wt_fly(index, count, min(wt_batch.step, wt_root.caustics.levels), trial, numbers, rays);
    if (trial || photon.flux > 0.0) wt_photon_store(map * wt_root.caustics.room + index, photon);
    if (trial) return;
    wt_count_rays(rays);
    if (!(photon.flux > 0.0)) return;
    bool sparse = wt_lands_sparsely(photon, wt_sobol(numbers, WT_SET_SOURCE + 4u));
    for (uint i = 0u; i < 2u; i++) {
        uint grid = i == 0u ? WT_GRID_COARSE : sparse ? WT_GRID_SPARSE : WT_GRID_FINE;
        wt_map_add(map, wt_cell_at(map, grid, photon.position).key, index, photon.flux,
                   wt_random_bits(numbers, WT_SET_SOURCE + 2u + i));
    }
}

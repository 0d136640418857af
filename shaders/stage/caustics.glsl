// Gathering: the light that photons bring to a hit, and what a path must drop in return.
//
// Photons carry light that first meets a casting material, scatters only at deltas and sharp
// surfaces, and then reaches a broad lobe. With no such lobe before the camera, the light of a
// point is gathered at its first sharp surface, since a path has no other way to find it.
// From a focus, they carry it on to the next broad lobe.
#ifndef WT_STAGE_CAUSTICS_GLSL
#define WT_STAGE_CAUSTICS_GLSL

#include "stage/path.glsl"

#include "photon/map.glsl"
#include "photon/specular.glsl"
#include "restir/mode.glsl"

// Whether any light that the path's ray finds has come by photons too.
bool wt_path_is_carried(wt_path path) {
    return WT_CAUSTICS != 0u && (path.state & WT_STATE_CARRIED) != 0u;
}

// Whether the photons of an earlier gather have come through this surface's rough lobes.
bool wt_photons_pass(wt_path path, wt_bsdf bsdf) {
    return WT_CAUSTICS != 0u && (path.state & WT_STATE_GATHERED) != 0u && wt_bsdf_is_sharp(bsdf) &&
           bsdf.base.normal == bsdf.normal;
}

void wt_note_specular(inout wt_path path, uint material) {
    if (WT_CAUSTICS == 0u || (path.state & WT_STATE_GATHERED) == 0u) return;
    path.state &= ~WT_STATE_CARRIED;
    if (wt_material_casts(material)) path.state |= WT_STATE_CARRIED;
}

void wt_note_scattering(inout wt_path path, uint material, wt_bsdf bsdf, wt_bsdf_sample next) {
    if (WT_CAUSTICS == 0u) return;
    bool broad = (next.flags & WT_LOBE_DELTA) == 0u && !wt_bsdf_is_sharp(bsdf);
    if (broad || (bsdf.base.normal != bsdf.normal && !wt_sample_keeps_normal(next)))
        path.state =
            path.state & ~(WT_STATE_GATHERED | WT_STATE_CARRIED) | (broad ? WT_STATE_GATHERED : 0u);
    else
        wt_note_specular(path, material);
}

// Smooth glass reflects a path this often, but at most so many times as often as Fresnel has it.
// Roulette spares it by the same factor.
const float WT_GLINT_CHANCE = 0.15, WT_GLINT_FAVOUR = 8.0;

// A path that no photon can stand in for: it may yet see a lamp in smooth glass.
bool wt_path_seeks_glints(wt_path path) {
    if (!wt_caustics_have(WT_CAUSTICS_ALL)) return false;
    if (WT_RESTIR != 0u) return false;
    return (path.state & (WT_STATE_GATHERED | WT_STATE_DIFFUSED)) == 0u;
}

// A lamp outshines its surroundings even in a faint reflection, so those are favoured.
// Warps the number that chooses the lobe, and returns the weight for that.
float wt_favour_reflection(wt_path path, wt_bsdf bsdf, inout float u) {
    if (!wt_path_seeks_glints(path) || bsdf.has_smooth_part || !wt_bsdf_is_solid(bsdf)) return 1.0;
    float cosine = clamp(dot(bsdf.wo, bsdf.normal), 1e-6, 1.0);
    float refracts =
        bsdf.layers.shares.through * (1.0 - wt_max3(wt_bsdf_glass_reflectance(bsdf, cosine)));
    float own = 1.0 - refracts, wanted = max(own, min(WT_GLINT_CHANCE, WT_GLINT_FAVOUR * own));
    if (!(wanted > own)) return 1.0;
    bool reflects = u < wanted;
    float stretch = reflects ? own / wanted : refracts / (1.0 - wanted);
    u = min(reflects ? u * stretch : own + (u - wanted) * stretch, WT_BELOW_ONE);
    return stretch;
}

// Which of the batch's maps the path gathers from. The cache's training paths all take the first,
// and their batch has its sample's index in `film_samples`.
uint wt_path_map(wt_path path, out uint index) {
    index = WT_NRC == WT_NRC_TRAINS ? wt_batch.film_samples : wt_slot_sampler(path.slot).index;
    return WT_NRC == WT_NRC_TRAINS ? 0u : index - wt_batch.first_sample;
}

// What the photon's wavelength, if it has one, makes of its colour.
vec3 wt_photon_tint(wt_path path, wt_sampler numbers, uint photon, float bands) {
    uint index;
    wt_path_map(path, index);
    float own = wt_sobol_1d(wt_photon_sampler(photon, index), WT_SET_WAVELENGTH);
    if ((path.state & WT_STATE_SPECTRAL) == 0u) return wt_wavelength_weight(own);
    // The path has the weight of a wavelength already, and the two must agree.
    return vec3(floor(own * bands) == floor(wt_sobol_1d(numbers, WT_SET_WAVELENGTH) * bands) ? bands
                                                                                             : 0.0);
}

// A cell's photons, as the one that stands for them.
struct wt_find {
    uint index;
    wt_gpu_photon photon;
    float irradiance; // 0 if there are none that count
};

wt_find wt_find_photons(uint map, uint grid, wt_path path, wt_contact contact, bool two_sided) {
    wt_find find = wt_find(0u, wt_gpu_photon(vec3(0.0), 0u, 0u, 0.0, 0u, 0u), 0.0);
    wt_cell cell = wt_cell_at(map, grid, contact.position);
    uvec4 entry = wt_map_find(map, cell.key);
    if (entry.x == 0u) return find;
    find.index = wt_entry_photon(entry);
    find.photon = wt_photon_load(map * wt_root.caustics.room + find.index);
    if (wt_path_bounce(path) + (find.photon.blue_path >> 16 & 0x3ffu) >= wt_root.bounces)
        return find;

    // It must lie on this surface, however that curves, and not in another cell of the same key.
    vec3 normal = contact.point.geometric_normal, landed = wt_octahedral_decode(find.photon.normal);
    vec3 apart = find.photon.position - contact.position;
    if (two_sided && dot(landed, normal) < 0.0) landed = -landed;
    if (dot(landed, normal) > 0.3 && abs(dot(apart, landed + normal)) < 0.5 * cell.size &&
        wt_max3(abs(apart)) < 1.1 * cell.size)
        find.irradiance = wt_entry_flux(entry) / wt_cell_area(cell, normal);
    return find;
}

// For path replay: the index of the last gather's photon, and whether its diffuse lobe was left
// out.
uint wt_gathered_photon;
bool wt_gathered_relayed;

// The radiance that photons add to the path here. It arrives from `source`.
vec3 wt_photons_gather(wt_path path, wt_contact contact, wt_bsdf bsdf, wt_sampler numbers,
                       out vec3 source) {
    vec3 normal = source = contact.point.geometric_normal;
    if (WT_CAUSTICS == 0u || !bsdf.has_smooth_part || wt_photons_pass(path, bsdf)) return vec3(0.0);
    uint sample_index, map = wt_path_map(path, sample_index);
    bool diffused = (path.state & WT_STATE_DIFFUSED) != 0u;
    wt_find find = wt_find_photons(map, diffused ? WT_GRID_COARSE : WT_GRID_FINE, path, contact,
                                   bsdf.transmits);
    if (!diffused) {
        wt_find other = wt_find_photons(map, WT_GRID_SPARSE, path, contact, bsdf.transmits);
        float both = find.irradiance + other.irradiance;
        uint bits = wt_hash(wt_random_bits(numbers, wt_path_set(path, WT_SET_COVERAGE)) + 1u);
        if (wt_unit_float(bits) * both < other.irradiance) find = other;
        find.irradiance = both;
    }
    if (!(find.irradiance > 0.0)) return vec3(0.0);

    wt_gpu_photon photon = find.photon;
    source = wt_octahedral_decode(photon.source);
    vec3 color = vec3(unpackUnorm2x16(photon.red_green), unpackUnorm2x16(photon.blue_path).x);
    if (wt_caustics_have(WT_CAUSTICS_SPECTRAL) && (photon.blue_path & WT_PHOTON_SPECTRAL) != 0u)
        color *= wt_photon_tint(path, numbers, find.index, wt_map_grid(map, 0u).bands);
    float pdf;
    vec3 value = wt_bsdf_eval(bsdf, source, pdf);
    wt_gathered_photon = find.index;
    wt_gathered_relayed =
        (photon.blue_path & WT_PHOTON_RELAYED) != 0u && (path.state & WT_STATE_GATHERED) != 0u;
    if (wt_gathered_relayed) value = max(value - wt_relayed_lobe(bsdf, source), 0.0);
    // Irradiance has the cosine in it that the BSDF's value has too.
    vec2 cosines = abs(source * mat2x3(normal, wt_octahedral_decode(photon.normal)));
    return path.throughput * color * value *
           (find.irradiance / max(max(cosines.x, cosines.y), 1e-3));
}

#endif

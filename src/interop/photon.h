// Photons: the surfaces that they start from, the maps that hold them, and what guides them.
#ifndef WT_INTEROP_PHOTON_H
#define WT_INTEROP_PHOTON_H

#include "interop/types.h"

#define WT_CONSTANT_CAUSTICS 12 // the bits below; 0 in a kernel that knows of no photons

#define WT_CAUSTICS_PINPOINT 1u // photons carry point lights, spots and narrow suns
#define WT_CAUSTICS_ALL 2u      // and all other lights
#define WT_CAUSTICS_SPECTRAL 4u // some material disperses
#define WT_CAUSTICS_BURIED 8u   // some light may be inside a solid

#define WT_NARROW_SUN_VERSINE 1e-3f // a diameter of 5.1 degrees
// Photons go on through a surface whose lobes all have a squared roughness below this.
#define WT_SHARP_ALPHA_PINPOINT 0.0101f
#define WT_SHARP_ALPHA_ALL 0.0401f

// The surfaces that photons start from are laid end to end on a line of this many steps. A list of
// `starts` divides the whole line into parts, and ends with WT_LINE.
#define WT_LINE 0x80000000u

// A placement whose material is specular.
WT_STRUCT(wt_gpu_caster) {
    wt_u32 instance;
    wt_u32 first_start; // of its triangles, in `triangle_starts`
    wt_u32 triangles;   // 0 for a sphere or disk
    wt_u32 pad0;
};
WT_READ_BUFFER(wt_casters, wt_gpu_caster, 16);

// A light that may shine on so small a part of a surface that trial photons would miss it.
WT_STRUCT(wt_gpu_beacon) {
    wt_vec3 position;
    wt_f32 versine; // of its cone's half-angle
    wt_vec3 axis;
    wt_u32 pad0;
};
WT_READ_BUFFER(wt_beacons, wt_gpu_beacon, 16);

// Where a photon landed, as two chunks.
WT_STRUCT(wt_gpu_photon) {
    wt_vec3 position;
    wt_u32 normal;    // geometric, on the side of its arrival; octahedral
    wt_u32 source;    // the direction that it came from; octahedral
    wt_f32 flux;      // of its strongest channel; 0 if it did not land
    wt_u32 red_green; // two unorm16 shares of that
    wt_u32 blue_path; // a third, below its bounces and these flags
};
WT_BUFFER(wt_photons, wt_gpu_photon, 16);

#define WT_PHOTON_SPECTRAL 0x80000000u
#define WT_PHOTON_RELAYED 0x40000000u // other photons carry what the diffuse lobe makes of it
#define WT_PHOTON_INDEX_BITS 21u      // so a map has at most 2^21

// An entry of a map's hash table. No field depends on the order in which photons arrive.
WT_STRUCT(wt_gpu_photon_cell) {
    wt_u32 key;    // 0 if it is free
    wt_u32 winner; // the highest bid, above the index of the photon that made it
    wt_uvec2 flux; // of all its photons, in 64 bits of `flux_step`
};
WT_BUFFER(wt_photon_cells, wt_gpu_photon_cell, 16);

#define WT_CELLS_PER_PHOTON 3u // each enters two grids, so a table is never full

// Cubic shells about a point. Cells double in size from one shell to the next.
WT_STRUCT(wt_gpu_photon_grid) {
    wt_vec3 center;
    wt_f32 cell;  // metres, in the innermost shell
    wt_f32 reach; // cells from the centre to a shell's outside; even
    wt_f32 bands; // wavelengths meet if they are in the same one of so many
    wt_u32 pad0[2];
};
WT_BUFFER(wt_photon_grids, wt_gpu_photon_grid, 16);

// What the camera sees gathers from the first two grids, and a photon enters one of them.
#define WT_GRID_FINE 0u
#define WT_GRID_SPARSE 1u // for places where few land
#define WT_GRID_COARSE 2u // holds all, for paths that a diffuse lobe has scattered
#define WT_GRIDS_PER_MAP 3u

#define WT_GUIDE_LEVELS 4u  // at most
#define WT_GUIDE_BINS 4096u // likewise
#define WT_PILOTS_PER_BIN 16u
#define WT_MARKS 1024u   // rays from the beacons; no more than a guide has bins
#define WT_VIEW_SIDE 32u // the picture is surveyed in this many tiles across and down

#define WT_CROWD_COUNTERS 65536u

// What trial photons have found out about a scene and a view.
WT_STRUCT(wt_gpu_photon_survey) {
    wt_u32 depth_sum; // of 256 (log2 of the distance + 128) over camera rays that hit
    wt_u32 depth_count;
    wt_u32 used;        // photons a map
    wt_f32 cell_pixels; // a fine cell's size at the first sample
    wt_f32 flux_step;
    wt_f32 crowded; // trials in a cell of `crowd_grid` that make it a focus
    wt_f32 sparse;  // with fewer than this, its photons take larger cells
    wt_u32 pad0;
    wt_gpu_photon_grid crowd_grid;
    wt_u32 crowds[WT_CROWD_COUNTERS];          // trials, by the keys of those cells
    wt_u32 marked[WT_GUIDE_BINS];              // the marks in each bin
    wt_u32 tiles[WT_VIEW_SIDE * WT_VIEW_SIDE]; // the trial photons that landed in each
    wt_vec3 scores[WT_GUIDE_BINS];             // each bin's worth in view and nearby, and its flux
    wt_u32 marks[WT_MARKS]; // places on the line that beacons shine on, or WT_NONE
};
WT_BUFFER(wt_photon_surveys, wt_gpu_photon_survey, 16);

WT_STRUCT(wt_gpu_caustics) {
    wt_read_u32s casting; // for each material, whether photons start from it
    wt_casters casters;
    wt_read_u32s caster_starts;
    wt_read_u32s triangle_starts;
    wt_beacons beacons;
    wt_photon_surveys survey;
    wt_read_u32s guides; // a list of starts for each level
    // These hold one map for each sample of the batch.
    wt_photon_grids grids;
    wt_photons photons;
    wt_photon_cells cells;
    wt_u32 caster_count;
    wt_u32 beacon_count;
    wt_u32 room;   // photons a map
    wt_u32 least;  // that it must use
    wt_u32 levels; // of guides
    wt_u32 bins;   // in each guide; a power of two
    wt_u32 epoch;  // the sample index from which cells shrink
    wt_u32 pad0;
};

// What a launch of the two photon kernels does, as its batch's `step`. A step up to
// `levels` traces trial photons under so many guides, or scores them.
#define WT_PHOTONS_SOUND 5u // tracing: measures the view's depth, and makes the marks
#define WT_PHOTONS_MAP 6u   // fills the batch's maps, or lays out their grids
#define WT_PHOTONS_GUIDE 7u // planning: this plus a level sums up that level's scores

#endif

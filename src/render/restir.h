// ReSTIR's reservoirs, and deciding what of them a new frame may reuse. See docs/restir.md.
#ifndef WT_RENDER_RESTIR_H
#define WT_RENDER_RESTIR_H

#include "render/schedule.h"

typedef enum wt_restir_kernel {
    WT_RESTIR_DIRECT_IN_TIME,
    WT_RESTIR_DIRECT_IN_SPACE,
    WT_RESTIR_DIRECT_RAYS,
    WT_RESTIR_MERGE,
    WT_RESTIR_RESOLVE,
    WT_RESTIR_INDIRECT_IN_TIME,
    WT_RESTIR_INDIRECT_IN_SPACE,
    WT_RESTIR_INDIRECT_RAYS,
    WT_RESTIR_REPLAY,
    WT_RESTIR_KERNELS
} wt_restir_kernel;

// One frame's records, in the order of wt_gpu_reservoirs.
enum { WT_RESTIR_ARRAYS = 5 };

// What a frame's reservoirs stand for.
typedef struct wt_restir_basis {
    uint64_t meaning;  // of the scene and of every setting that gives a sample its meaning
    uint64_t geometry; // these two change with any edit of meshes or instances, and of the rest
    uint64_t light;
    uint64_t lamp_edits; // counts the emitting instances that have come, gone or changed material
    uint64_t layout;     // of the numbers that name triangles; kept only while light may lag
    uint32_t bounces, frame;
    wt_uvec2 size;
    uint32_t light_count, sun_count;
    bool environment;
} wt_restir_basis;

// Starts zeroed.
typedef struct wt_restir_state {
    wt_program_kernel kernels[WT_RESTIR_KERNELS]; // null where the settings have no use for one
    wt_buffer frames[2][WT_RESTIR_ARRAYS];
    wt_buffer remainders, shifts[2], starts, joins, rays[2], ray_seeds, replays;
    wt_buffer lights; // the light records of the frame that is kept

    wt_restir_basis now, kept; // `kept` is zero if no frame is
    uint32_t side;             // of `frames`: the one that the next sample fills
    bool posed;                // since the latest sample began
} wt_restir_state;

wt_status wt_restir_check(const wt_render_settings *settings, wt_error *error);
// Ends a commit, a frame's beginning or a pose: gets the memory and kernels, or frees them.
wt_status wt_restir_follow(wt_renderer *renderer, bool keep_history, wt_error *error);
// Points the root at the next sample's records, and at those that it may reuse.
void wt_restir_begin_sample(wt_renderer *renderer);
// Makes that sample's records the ones to reuse. Nothing recorded earlier may still be running.
void wt_restir_keep_sample(wt_renderer *renderer, wt_commands *commands);
// As wt_program_is_ready, for its own kernels.
bool wt_restir_is_ready(const wt_renderer *renderer, const wt_plan *plan);
void wt_restir_release(wt_restir_state *state);

// Takes the place of wt_schedule_batch for one tile of one sample. The last tile's call also
// records the spatial reuse of every tile, which is when the film gets the sample.
void wt_restir_record(wt_renderer *renderer, const wt_recorder *recorder, wt_gpu_batch batch,
                      uint32_t tile);

// Shifts that a pixel may have in flight for each kind of light.
static inline uint32_t wt_restir_planes(const wt_render_settings *settings) {
    return settings->restir_taps > 2 ? settings->restir_taps : 2;
}

#endif

// The renderer's state, for the files that implement it.
#ifndef WT_RENDER_RENDERER_H
#define WT_RENDER_RENDERER_H

#include "render/adaptive.h"
#include "render/camera_media.h"
#include "render/history.h"
#include "render/live.h"
#include "render/nrc.h"
#include "render/photons.h"
#include "render/picture.h"
#include "render/readback.h"
#include "render/replay.h"
#include "render/restir.h"
#include "render/schedule.h"
#include "render/stack.h"
#include "render/team.h"
#include "render/tiles.h"

// One of the submissions that may be in flight at once.
typedef struct wt_flight {
    wt_commands *commands;
    wt_buffer tallies; // read back
    wt_timeline timeline;
    uint64_t slots; // 0 when nothing is in flight
} wt_flight;

struct wt_renderer {
    wt_device *device;
    wt_commands *commands; // for work outside the render loop
    wt_flight flights[2];
    uint32_t turn;   // the flight that is launched next
    wt_team *team;   // null on a single device
    wt_shelf *shelf; // its team's, or null
    wt_buffer tallies;

    bool committed;
    uint32_t upload_losses;      // the device's, before all that the renderer has uploaded
    wt_render_settings settings; // with the traced size, and the frame's own sample offset
    wt_history history;
    wt_picture picture;
    wt_world world;
    wt_plan plan;
    wt_program program;
    wt_live live;
    wt_stack stack;
    wt_media_memo media;
    wt_readback readback;
    wt_queue_memory queues;
    wt_tiles tiles;
    wt_adaptive adaptive;
    wt_photon_maps photons;
    wt_nrc nrc;
    wt_restir_state restir;
    wt_replay_memory replay;
    wt_gpu_root root;
    wt_buffer film;       // wt_gpu_film_pixel, row by row; then the planes of interop/aov.h
    wt_buffer spreads;    // wt_gpu_spread, likewise; only with the settings' `variance`
    wt_buffer guides;     // wt_gpu_guide, likewise; only with the settings' `guides`
    wt_buffer debug_view; // RGBA8 for each traced pixel; made when first needed
    wt_buffer first_hits; // 16 bytes a pixel for the output being read; made when first needed
    wt_buffer exported;   // the picture on its way to the application's image or buffer

    bool film_is_stale; // it has no samples, and still holds the previous frame's
    uint32_t next_tile; // the tiles before it already have the pass's samples
    uint32_t pass_samples;
    uint32_t guide_samples;
    uint32_t submissions;        // since the commit
    uint64_t submission_slots;   // as many as keep a submission short
    double slots_per_ms;         // in the latest one
    uint32_t skipped;            // sample indices that the film does not hold; modulo 2^32
    bool takes_stints, in_stint; // see render/stint.h
    wt_render_stats stats;
};

// The index of the film's next sample.
static inline uint32_t wt_renderer_next_index(const wt_renderer *r) {
    return r->settings.sample_offset + r->skipped + r->stats.samples;
}

// How many slots may wait to go to the film: a batch's, or with ReSTIR a whole picture's.
static inline uint32_t wt_renderer_open_slots(const wt_renderer *r) {
    return r->plan.restir ? r->tiles.blocks.x * r->tiles.blocks.y * WT_BLOCK_SLOTS
                          : wt_plan_slots(&r->plan);
}

wt_status wt_render_check_settings(const wt_render_settings *settings, wt_error *error);
wt_status wt_renderer_require_commit(const wt_renderer *renderer, wt_error *error);
// Fails if so many more samples would run out of indices.
wt_status wt_renderer_require_indices(const wt_renderer *renderer, uint32_t samples,
                                      wt_error *error);
// For a picture of the renderer's width, and of this height.
wt_gpu_camera wt_renderer_place_camera(wt_renderer *renderer, const wt_scene *scene,
                                       const wt_camera_desc *camera, uint32_t height);
// Takes up the specialised kernels, or makes the lights' tables again. Nothing may be in flight.
wt_status wt_renderer_specialise(wt_renderer *renderer, wt_error *error);
wt_status wt_renderer_refine_lights(wt_renderer *renderer, wt_error *error);
// As a further commit with the same settings, but the film and the figures are kept.
wt_status wt_renderer_pose(wt_renderer *renderer, const wt_scene *scene,
                           const wt_camera_desc *camera, wt_error *error);

// The two halves of wt_renderer_render. The first leaves work in flight. The second waits for it,
// and returns `status` if that is a failure.
wt_status wt_loop_launch(wt_renderer *renderer, uint32_t samples, wt_progress progress,
                         wt_error *error);
wt_status wt_loop_land(wt_renderer *renderer, wt_status status, wt_error *error);
// Adds a finished submission's times to the statistics. It has a timestamp at each end, and
// `timeline` counts all but the last.
wt_status wt_loop_charge(wt_renderer *renderer, wt_commands *commands, const wt_timeline *timeline,
                         double *whole_ms, wt_error *error);

#endif

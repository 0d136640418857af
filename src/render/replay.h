// Path replay: the derivatives of a picture, summed over its pixels.
#ifndef WT_RENDER_REPLAY_H
#define WT_RENDER_REPLAY_H

#include "gpu/buffer.h"
#include "wavetrace/gradient.h"

// Starts zeroed, and only grows.
typedef struct wt_replay_memory {
    wt_buffer staged, work, results;
} wt_replay_memory;

void wt_replay_memory_release(wt_replay_memory *memory);

// The derivatives of each part of the picture apart; WT_SHARD_OF says which part a pixel is in.
typedef struct wt_gradient_parts {
    uint32_t shards; // a power of two
    // `shards` for each of WT_SUMS_PER_ROW sums, for each material and then each light. A light's
    // derivative is the sum of its three for emission.
    float *values;
} wt_gradient_parts;

// Refuses settings whose picture is not what plain path tracing converges to.
wt_status wt_replay_check_settings(const wt_render_settings *settings, wt_error *error);

// wt_renderer_gradient, which also fills `parts` unless that is null.
wt_status wt_replay_run(wt_renderer *renderer, const wt_scene *scene, const wt_gradient_desc *desc,
                        const wt_gradient_parts *parts, wt_error *error);

#endif

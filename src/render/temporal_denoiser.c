#include "render/temporal_denoiser.h"

#include "base/error.h"
#include "interop/filter.h"

_Static_assert(sizeof(wt_gpu_accumulation) <= WT_PUSH_BYTES, "too many push constants");

enum {
    SMOOTHING_PASSES = 5, // odd, so that the last writes the result
    MOVING_FRAMES = 48,
    EDITED_FRAMES = 24,
    MOST_FRAMES = 1024,
};
// It grows from pass to pass, since the taps share samples and their variances understate the
// noise.
static const float TOLERANCE = 2.5f, TOLERANCE_GROWTH = 1.3f;

wt_status wt_temporal_denoiser_compile(wt_temporal_denoiser *d, wt_device *device,
                                       wt_error *error) {
    static const char *const shaders[WT_DENOISE_KERNELS] = {"denoise_compare", "denoise_judge",
                                                            "denoise_accumulate", "denoise_smooth"};
    return wt_post_compile(device, shaders, WT_DENOISE_KERNELS, d->kernels, error);
}

static uint64_t block_count(wt_uvec2 size) {
    wt_uvec2 blocks = wt_post_groups(size);
    return (uint64_t)blocks.x * blocks.y;
}

wt_status wt_temporal_denoiser_prepare(wt_temporal_denoiser *d, wt_device *device,
                                       const wt_post_frame *frame, bool on, wt_error *error) {
    d->remembers = on && d->on && frame->remembers;
    d->on = on;
    d->staleness = 0;
    uint64_t block_bytes =
        block_count(frame->finished) * (2 * sizeof(wt_gpu_evidence) + sizeof(wt_vec2));
    d->carries &= d->remembers && d->blocks.bytes >= block_bytes;
    if (!on) return WT_OK;
    const char *purpose = "the temporal denoiser";
    WT_TRY(wt_post_reserve(device, frame, 2 * sizeof(wt_vec4) + sizeof(wt_uvec2), purpose,
                           &d->histories[frame->turn], error));
    WT_TRY(wt_post_reserve(device, frame, sizeof(wt_vec4), purpose, &d->result, error));
    WT_TRY(wt_post_reserve(device, frame, sizeof(wt_vec4) + sizeof(uint32_t), purpose, &d->scratch,
                           error));
    return wt_post_reserve_bytes(device, block_bytes, purpose, &d->blocks, error);
}

wt_address wt_temporal_denoiser_motions(const wt_temporal_denoiser *d, const wt_post_frame *frame) {
    return d->on ? wt_post_plane(&d->scratch, frame->traced, 1) : 0;
}

static wt_gpu_light_history history_in(const wt_buffer *buffer, wt_uvec2 size) {
    return (wt_gpu_light_history){wt_post_plane(buffer, size, 0), wt_post_plane(buffer, size, 1),
                                  wt_post_plane(buffer, size, 2)};
}

// A still view remembers the later half of its frames, and so converges.
static float frames_to_keep(const wt_post_frame *frame) {
    uint32_t least = frame->since_edit < WT_WATCHFUL_FRAMES ? EDITED_FRAMES : MOVING_FRAMES;
    return (float)WT_MIN(least + frame->still_frames / 2, MOST_FRAMES);
}

static void record_judgement(wt_temporal_denoiser *d, const wt_recorder *recorder,
                             const wt_post_frame *frame, wt_gpu_accumulation *push) {
    uint64_t evidence_bytes = block_count(frame->traced) * sizeof(wt_gpu_evidence);
    push->evidence = d->blocks.address;
    push->carried = push->evidence + evidence_bytes;
    push->staleness = push->carried + evidence_bytes;
    push->carries = d->carries && frame->previous_traced.x == frame->traced.x &&
                    frame->previous_traced.y == frame->traced.y;
    wt_post_launch(recorder, d->kernels[WT_DENOISE_COMPARE], push, sizeof *push, frame->traced);
    wt_post_launch(recorder, d->kernels[WT_DENOISE_JUDGE], push, sizeof *push,
                   wt_post_groups(frame->traced));
}

static void record_smoothing(const wt_temporal_denoiser *d, const wt_recorder *recorder,
                             const wt_post_frame *frame, wt_address ages) {
    const wt_address planes[2] = {d->scratch.address, d->result.address};
    for (uint32_t pass = 0; pass < SMOOTHING_PASSES; pass++) {
        wt_gpu_smoothing push = {.source = planes[pass & 1],
                                 .result = planes[~pass & 1],
                                 .ages = ages,
                                 .step = 1u << pass,
                                 .last = pass + 1 == SMOOTHING_PASSES,
                                 .orthographic = frame->orthographic,
                                 .tolerance = TOLERANCE * powf(TOLERANCE_GROWTH, (float)pass)};
        wt_post_launch(recorder, d->kernels[WT_DENOISE_SMOOTH], &push, sizeof push, frame->traced);
    }
}

void wt_temporal_denoiser_record(wt_temporal_denoiser *d, const wt_recorder *recorder,
                                 const wt_post_frame *frame, const wt_signals *signals) {
    wt_gpu_accumulation push = {
        .previous = history_in(&d->histories[frame->turn ^ 1], frame->previous_traced),
        .next = history_in(&d->histories[frame->turn], frame->traced),
        .previous_places = d->remembers ? wt_signals_previous_places(signals, frame) : 0,
        .result = d->scratch.address,
        .motions = wt_temporal_denoiser_motions(d, frame),
        .samples = (float)frame->samples,
        .most_age = frames_to_keep(frame) * (float)frame->samples,
        .orthographic = frame->orthographic};
    bool watchful = d->remembers && frame->since_edit < WT_WATCHFUL_FRAMES;
    if (watchful) record_judgement(d, recorder, frame, &push);
    d->carries = watchful;
    d->staleness = push.staleness;
    wt_post_launch(recorder, d->kernels[WT_DENOISE_ACCUMULATE], &push, sizeof push, frame->traced);
    record_smoothing(d, recorder, frame, push.next.ages);
    wt_schedule_mark(recorder, WT_STAGE_DENOISE);
}

void wt_temporal_denoiser_release(wt_temporal_denoiser *d) {
    for (size_t i = 0; i < WT_COUNT(d->histories); i++) wt_buffer_release(&d->histories[i]);
    wt_buffer_release(&d->result);
    wt_buffer_release(&d->scratch);
    wt_buffer_release(&d->blocks);
}

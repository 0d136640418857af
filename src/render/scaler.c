#include "render/scaler.h"

#include "base/error.h"
#include "interop/scale.h"

enum { LEAST_FRAMES = 12, MOST_FRAMES = 512 };

wt_scaler wt_scaler_of(const wt_render_settings *s) {
    if (s->scaler == WT_SCALER_TEMPORAL || (s->scaler == WT_SCALER_AUTO && s->temporal_denoiser))
        return WT_SCALER_TEMPORAL;
    return s->render_scale < 1 ? WT_SCALER_SPATIAL : WT_SCALER_AUTO;
}

wt_status wt_scaler_compile(wt_scaler_state *s, wt_device *device, wt_scaler kind,
                            wt_error *error) {
    static const char *const spatial = "scale_spatial";
    static const char *const shaders[WT_SCALE_KERNELS] = {"scale_limit", "scale_temporal",
                                                          "scale_sharpen"};
    if (kind == WT_SCALER_SPATIAL) return wt_post_compile(device, &spatial, 1, &s->spatial, error);
    if (kind != WT_SCALER_TEMPORAL) return WT_OK;
    return wt_post_compile(device, shaders, WT_SCALE_KERNELS, s->kernels, error);
}

static bool sharpens(const wt_scaler_state *s) {
    return s->kind == WT_SCALER_TEMPORAL && s->sharpness > 0;
}

wt_status wt_scaler_prepare(wt_scaler_state *s, wt_device *device, const wt_post_frame *frame,
                            const wt_render_settings *settings, wt_error *error) {
    s->remembers = s->kind == WT_SCALER_TEMPORAL && frame->remembers;
    s->kind = wt_scaler_of(settings);
    s->sharpness = settings->sharpness;
    uint64_t bytes = sizeof(wt_vec4) * frame->finished.x * frame->finished.y;
    if (s->kind == WT_SCALER_SPATIAL || sharpens(s))
        WT_TRY(wt_post_reserve_bytes(device, bytes, "the finished picture", &s->result, error));
    if (s->kind != WT_SCALER_TEMPORAL) return WT_OK;
    const char *purpose = "the temporal scaler";
    WT_TRY(wt_post_reserve_bytes(device, bytes, purpose, &s->histories[frame->turn], error));
    return wt_post_reserve(device, frame, sizeof(wt_uvec4), purpose, &s->limits, error);
}

const wt_buffer *wt_scaler_result(const wt_scaler_state *s, const wt_post_frame *frame) {
    return s->kind == WT_SCALER_SPATIAL || sharpens(s) ? &s->result : &s->histories[frame->turn];
}

static void record_temporal(const wt_scaler_state *s, const wt_recorder *recorder,
                            const wt_post_frame *frame, const wt_scaler_input *in) {
    float first = 1 / (float)frame->samples;
    wt_vec2 jitter = in->jitter->jitter, centre = in->jitter->centre;
    wt_gpu_upsampling push = {
        .traced = in->traced,
        .motions = in->motions,
        .staleness = in->staleness,
        .previous_places = s->remembers ? wt_signals_previous_places(in->signals, frame) : 0,
        .limits = s->limits.address,
        .previous = s->histories[frame->turn ^ 1].address,
        .next = s->histories[frame->turn].address,
        .size = frame->finished,
        .previous_size = frame->previous_finished,
        .point = {centre.x + first * (jitter.x - centre.x),
                  centre.y + first * (jitter.y - centre.y)},
        .samples = (float)frame->samples,
        .most_frames = fminf(LEAST_FRAMES + 0.33f * (float)frame->still_frames, MOST_FRAMES),
        .settled = frame->still_frames > 0 && frame->since_edit >= WT_WATCHFUL_FRAMES};
    wt_post_launch(recorder, s->kernels[WT_SCALE_LIMIT], &push, sizeof push, frame->traced);
    wt_post_launch(recorder, s->kernels[WT_SCALE_TEMPORAL], &push, sizeof push, frame->finished);
    if (!sharpens(s)) return;
    wt_gpu_sharpening sharpening = {.source = push.next,
                                    .result = s->result.address,
                                    .size = frame->finished,
                                    .amount = s->sharpness};
    wt_post_launch(recorder, s->kernels[WT_SCALE_SHARPEN], &sharpening, sizeof sharpening,
                   frame->finished);
}

void wt_scaler_record(const wt_scaler_state *s, const wt_recorder *recorder,
                      const wt_post_frame *frame, const wt_scaler_input *input) {
    if (s->kind == WT_SCALER_TEMPORAL) {
        record_temporal(s, recorder, frame, input);
    } else {
        wt_gpu_scale push = {input->traced, s->result.address, frame->traced, frame->finished};
        wt_post_launch(recorder, s->spatial, &push, sizeof push, frame->finished);
    }
    wt_schedule_mark(recorder, WT_STAGE_SCALE);
}

void wt_scaler_release(wt_scaler_state *s) {
    for (size_t i = 0; i < WT_COUNT(s->histories); i++) wt_buffer_release(&s->histories[i]);
    wt_buffer_release(&s->limits);
    wt_buffer_release(&s->result);
}

#include "job/frame_sharing.h"

#include "base/hash.h"
#include "base/vector.h"
#include "job/fingerprint.h"
#include "job/sample_sharing.h"

wt_status wt_sharing_check_options(const wt_options *options, wt_error *error) {
    if (!options->mpi && !options->cluster) return WT_OK;
    const wt_render_settings settings = wt_options_settings(options);
    if (wt_render_keeps_history(&settings))
        return wt_fail(error, WT_ERROR_INVALID_ARGUMENT,
                       "--mpi cannot share a render that reuses earlier frames, as --restir, "
                       "--nrc, --denoiser temporal, --scaler temporal and --preset realtime do; "
                       "`batch --mpi` shares such jobs whole");
    bool one = options->frames.count <= 1 && options->turntable <= 1 && !options->camera_path;
    if (!one || options->render.noise_threshold == 0) return WT_OK;
    return wt_fail(error, WT_ERROR_INVALID_ARGUMENT,
                   "--mpi cannot share one picture's samples under --noise-threshold");
}

void wt_stats_add(wt_render_stats *total, wt_render_stats frame) {
    frame.rays += total->rays;
    frame.invalid_samples += total->invalid_samples;
    frame.build_ms += total->build_ms;
    frame.baked_triangles += total->baked_triangles;
    frame.top_level_ms += total->top_level_ms;
    frame.refit_ms += total->refit_ms;
    frame.compile_ms += total->compile_ms;
    frame.render_ms += total->render_ms;
    for (int i = 0; i < WT_STAGE_COUNT; i++) frame.stage_ms[i] += total->stage_ms[i];
    frame.queue_bytes = WT_MAX(frame.queue_bytes, total->queue_bytes);
    frame.gpu_bytes = WT_MAX(frame.gpu_bytes, total->gpu_bytes);
    *total = frame;
}

static void add_result(wt_job_result *total, const wt_job_result *more) {
    total->skipped += more->skipped;
    if (!more->frames) return;
    total->width = more->width;
    total->height = more->height;
    total->frames += more->frames;
    total->sample_ms += more->sample_ms;
    total->write_ms += more->write_ms;
    wt_stats_add(&total->render, more->render);
}

static void hear(void *user, const void *note, size_t bytes) {
    (void)bytes;
    add_result(user, note);
}

static wt_status check_alike(const wt_job *job, wt_error *error) {
    const wt_options *options = &job->options;
    if (wt_cluster_size(options->cluster) == 1) return WT_OK;
    uint64_t chosen =
        wt_hash_word(wt_fingerprint_options(options, wt_option_shapes_sums), options->samples);
    bool scene = wt_cluster_agrees(options->cluster, job->scene_hash);
    bool rest = wt_cluster_agrees(options->cluster, wt_fingerprint_text(chosen, wt_version()));
    if (scene && rest && wt_job_shares_samples(job) && options->render.noise_threshold > 0)
        return wt_fail(
            error, WT_ERROR_INVALID_ARGUMENT,
            "%s has one view, and --mpi cannot share its samples under --noise-threshold",
            options->camera_path);
    if (scene && rest) return WT_OK;
    return wt_fail(error, WT_ERROR_INVALID_DATA, "%s: rank %u has other %s than rank 0", job->path,
                   wt_cluster_rank(options->cluster),
                   scene ? "options or another version" : "input files");
}

wt_status wt_frames_begin(wt_frame_sharing *s, const wt_job *job, wt_error *error) {
    WT_TRY(check_alike(job, error));
    const wt_cluster *cluster = wt_job_shares_samples(job) ? NULL : job->options.cluster;
    *s = (wt_frame_sharing){.owes_first = wt_cluster_rank(cluster) == 0};
    return wt_shift_begin(&s->shift, cluster, (wt_range){1, wt_job_frame_count(job) - 1},
                          (wt_listener){hear, &s->others}, error);
}

bool wt_frames_take(wt_frame_sharing *s, uint32_t *step) {
    wt_range range = s->owes_first ? (wt_range){0, 1} : wt_shift_take(&s->shift, 1);
    s->owes_first = false;
    *step = (uint32_t)range.first;
    return range.count;
}

wt_status wt_frames_end(wt_frame_sharing *s, wt_status status, wt_job_result *result,
                        wt_error *error) {
    if (status != WT_OK) wt_shift_close(&s->shift, true);
    if (wt_cluster_rank(s->shift.cluster)) wt_shift_tell(&s->shift, result, sizeof *result);
    bool cancelled = wt_shift_end(&s->shift).cancelled;
    add_result(result, &s->others);
    if (status != WT_OK || !cancelled) return status;
    return wt_fail(error, WT_ERROR_CANCELLED, "interrupted, because another rank has stopped");
}

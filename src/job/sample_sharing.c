#include "job/sample_sharing.h"

#include "base/clock.h"
#include "job/shift.h"
#include "render/guides.h"
#include "render/renderer.h"
#include "render/state.h"

#include <string.h>

// A range is never broken off, so this is also how long a pause or Ctrl-C may take.
static const double PIECE_MS = 200;

// What goes before a rank's sums.
typedef struct tally {
    uint64_t samples, rays, invalid_samples;
} tally;

wt_status wt_work_add_samples(const wt_sample_work *work, uint32_t samples, wt_progress progress,
                              wt_error *error) {
    if (!work->shutter.pose) return wt_renderer_render(work->renderer, samples, progress, error);
    return wt_renderer_expose(work->renderer, wt_asset_scene(work->job->asset), work->shutter,
                              samples, progress, error);
}

bool wt_job_shares_samples(const wt_job *job) {
    return wt_cluster_size(job->options.cluster) > 1 && wt_job_frame_count(job) == 1;
}

static wt_status render_range(wt_sample_work *work, wt_range range, wt_error *error) {
    double start = wt_now_ms();
    WT_TRY(wt_renderer_skip_to(
        work->renderer, work->job->options.render.sample_offset + (uint32_t)range.first, error));
    WT_TRY(wt_work_add_samples(work, (uint32_t)range.count, (wt_progress){0}, error));
    double gain = WT_MIN(PIECE_MS / WT_MAX(wt_now_ms() - start, 1e-3), 8);
    work->piece = (uint32_t)WT_CLAMP((double)range.count * gain, 1, 1 << 30);
    return WT_OK;
}

static wt_status add_child(wt_sample_work *work, uint32_t child, void *sums, wt_error *error) {
    const wt_cluster *cluster = work->job->options.cluster;
    wt_renderer *r = work->renderer;
    tally theirs;
    wt_cluster_receive(cluster, child, WT_TAG_DATA, &theirs, sizeof theirs);
    if (!theirs.samples) return WT_OK;
    wt_cluster_receive(cluster, child, WT_TAG_DATA, sums, wt_renderer_state_bytes(r));
    r->stats.rays += theirs.rays;
    r->stats.invalid_samples += theirs.invalid_samples;
    return wt_renderer_state_add(r, sums, (uint32_t)theirs.samples, error);
}

// Leaves this rank's film empty.
static wt_status hand_up(wt_sample_work *work, void *sums, wt_error *error) {
    const wt_cluster *cluster = work->job->options.cluster;
    wt_renderer *r = work->renderer;
    tally mine = {r->stats.samples, r->stats.rays, r->stats.invalid_samples};
    size_t bytes = mine.samples ? wt_renderer_state_bytes(r) : 0;
    if (bytes) WT_TRY(wt_renderer_state_read(r, sums, error));
    wt_cluster_send(cluster, wt_cluster_parent(cluster), WT_TAG_DATA, &mine, sizeof mine);
    wt_cluster_send(cluster, wt_cluster_parent(cluster), WT_TAG_DATA, sums, bytes);
    if (!bytes) return WT_OK;
    r->stats.rays = r->stats.invalid_samples = 0;
    return wt_renderer_state_write(r, memset(sums, 0, bytes), 0, error);
}

static wt_status gather(wt_sample_work *work, wt_error *error) {
    const wt_cluster *cluster = work->job->options.cluster;
    void *sums = wt_allocate(wt_renderer_state_bytes(work->renderer), 1);
    wt_status status = sums ? WT_OK : wt_fail_memory(error);
    for (uint32_t i = 0, child; status == WT_OK && (child = wt_cluster_child(cluster, i)); i++)
        status = add_child(work, child, sums, error);
    if (status == WT_OK && wt_cluster_rank(cluster)) status = hand_up(work, sums, error);
    free(sums);
    return status;
}

// `own` is a range that this rank renders first, and `rest` those that follow it.
static wt_status run_stretch(wt_sample_work *work, wt_range own, wt_range rest,
                             wt_progress progress, wt_error *error) {
    const wt_options *options = &work->job->options;
    bool leads = wt_cluster_rank(options->cluster) == 0;
    wt_shift shift;
    WT_TRY(wt_shift_begin(&shift, options->cluster, rest, (wt_listener){0}, error));
    wt_status status = WT_OK;
    wt_range range = own.count ? own : wt_shift_take(&shift, WT_MAX(work->piece, 1));
    for (; range.count; range = wt_shift_take(&shift, work->piece)) {
        status = render_range(work, range, error);
        double done = (double)(range.first + range.count - own.first) /
                      (double)(options->samples - own.first);
        if (status != WT_OK || (progress.report && !progress.report(progress.user, done)))
            wt_shift_close(&shift, status != WT_OK || work->cancelled || !leads);
    }
    work->cancelled |= wt_shift_end(&shift).cancelled;
    return status == WT_OK ? gather(work, error) : status;
}

wt_status wt_sharing_lead(wt_sample_work *work, wt_progress progress, wt_error *error) {
    const wt_options *options = &work->job->options;
    wt_cluster_broadcast(options->cluster, &(bool){true}, sizeof(bool));
    uint32_t done = work->renderer->stats.samples, left = options->samples - done;
    // Under motion blur the denoiser's guides are traced beside the first samples, on this rank.
    bool guided = work->shutter.pose && work->renderer->settings.guides && !done;
    wt_range own = {done, WT_MIN(guided ? WT_GUIDE_SAMPLES : 1u, left)};
    return run_stretch(work, own, (wt_range){done + own.count, left - own.count}, progress, error);
}

void wt_sharing_dismiss(const wt_sample_work *work) {
    wt_cluster_broadcast(work->job->options.cluster, &(bool){false}, sizeof(bool));
}

wt_status wt_sharing_follow(wt_sample_work *work, wt_progress progress, wt_error *error) {
    for (bool more;;) {
        wt_cluster_broadcast(work->job->options.cluster, &more, sizeof more);
        if (!more)
            return work->cancelled ? wt_fail(error, WT_ERROR_CANCELLED, "interrupted") : WT_OK;
        WT_TRY(run_stretch(work, (wt_range){0}, (wt_range){0}, progress, error));
    }
}

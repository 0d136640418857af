// Motion blur. Vulkan's rays carry no time, so each sample index has one time, for all pixels.
#include "base/error.h"
#include "base/hash.h"
#include "render/guides.h"
#include "render/renderer.h"

// The van der Corput sequence, Owen-scrambled: any aligned run of 2^k samples has one time in each
// of 2^k equal parts of the interval.
double wt_shutter_fraction(uint32_t seed, uint32_t sample_index) {
    uint32_t bits = 0;
    for (uint32_t digit = 0; digit < 32; digit++) {
        uint64_t earlier = (sample_index & ((1u << digit) - 1)) | 1u << digit;
        uint32_t flip = (uint32_t)(wt_hash_word(earlier << 32, seed) >> 63);
        bits = bits << 1 | ((sample_index >> digit & 1) ^ flip);
    }
    return (bits + 0.5) * 0x1p-32;
}

typedef struct exposure {
    wt_progress progress;
    uint32_t done, samples;
} exposure;

static bool report_sample(void *user, double fraction) {
    exposure *e = user;
    return !e->progress.report ||
           e->progress.report(e->progress.user, (e->done + fraction) / e->samples);
}

static wt_status pose(wt_renderer *r, const wt_scene *scene, wt_shutter shutter, double fraction,
                      wt_error *error) {
    wt_camera_desc camera = wt_camera_defaults();
    WT_TRY(shutter.pose(shutter.user, fraction, &camera, error));
    return wt_renderer_pose(r, scene, &camera, error);
}

wt_status wt_renderer_expose(wt_renderer *r, const wt_scene *scene, wt_shutter shutter,
                             uint32_t samples, wt_progress progress, wt_error *error) {
    WT_TRY(wt_renderer_require_commit(r, error));
    if (!shutter.pose)
        return wt_fail(error, WT_ERROR_INVALID_ARGUMENT,
                       "the shutter has no function to pose the scene");
    if (wt_picture_needs_signals(&r->settings))
        return wt_fail(error, WT_ERROR_INVALID_ARGUMENT,
                       "motion blur cannot go with the temporal denoiser or scaler");
    WT_TRY(wt_renderer_require_indices(r, samples, error));
    uint32_t first = r->stats.samples;
    exposure e = {progress, 0, samples};
    wt_status status = WT_OK;
    // The count of samples goes back if a group loses a device.
    while (r->stats.samples < first + samples && !r->stats.converged && status == WT_OK) {
        uint32_t index = wt_renderer_next_index(r);
        e.done = WT_MAX(r->stats.samples, first) - first;
        WT_TRY(pose(r, scene, shutter, wt_shutter_fraction(r->settings.seed, index), error));
        if (index != wt_renderer_next_index(r)) continue;
        status = wt_renderer_render(r, 1, (wt_progress){report_sample, &e}, error);
        if (status == WT_OK || status == WT_ERROR_CANCELLED)
            WT_TRY(wt_guides_follow_film(r, error));
        bool last = r->stats.samples >= first + samples || r->stats.converged;
        if (status == WT_OK ? last : status == WT_ERROR_CANCELLED) WT_TRY(wt_team_settle(r, error));
    }
    if (status == WT_OK || status == WT_ERROR_CANCELLED)
        WT_TRY(pose(r, scene, shutter, 0.5, error));
    return status;
}

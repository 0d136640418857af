// A renderer's settings: their defaults, their limits, and the names of what they time.
#include "base/error.h"
#include "render/renderer.h"

wt_render_settings wt_render_defaults(void) {
    return (wt_render_settings){.width = 1920,
                                .height = 1080,
                                .render_scale = 1,
                                .sharpness = 0.2f,
                                .bounces = WT_MAX_BOUNCES,
                                .roulette_start = 3,
                                .caustics = WT_CAUSTICS_AUTO,
                                .nrc_footprint = 0.01f,
                                .restir_m_cap = 32,
                                .restir_candidates = 1,
                                .restir_taps = 2,
                                .merge_budget = 1000000};
}

bool wt_render_keeps_history(const wt_render_settings *settings) {
    return wt_picture_needs_signals(settings) || settings->restir || settings->nrc;
}

const char *wt_stage_name(wt_stage stage) {
    static const char *const names[WT_STAGE_COUNT] = {
        "generate",   "intersect",    "classify",    "shade",       "shadow",    "megakernel",
        "accumulate", "denoise",      "scale",       "nrc_paths",   "nrc_train", "nrc_query",
        "photons",    "restir_shift", "restir_rays", "restir_merge"};
    return (unsigned)stage < WT_STAGE_COUNT ? names[stage] : "";
}

const char *wt_work_name(wt_work work) {
    static const char *const names[WT_WORK_COUNT] = {"node", "leaf", "surface", "texture"};
    return (unsigned)work < WT_WORK_COUNT ? names[work] : "";
}

wt_status wt_render_check_settings(const wt_render_settings *s, wt_error *error) {
    WT_TRY(wt_nrc_check(s, error));
    WT_TRY(wt_restir_check(s, error));
    if (!s->width || !s->height || s->width > WT_MAX_PICTURE_SIDE ||
        s->height > WT_MAX_PICTURE_SIDE)
        return wt_fail(error, WT_ERROR_INVALID_ARGUMENT,
                       "the picture is %ux%u, but each side must be from 1 to %d", s->width,
                       s->height, WT_MAX_PICTURE_SIDE);
    if (s->bounces > WT_MAX_BOUNCES)
        return wt_fail(error, WT_ERROR_INVALID_ARGUMENT, "%u bounces, but the most is %d",
                       s->bounces, WT_MAX_BOUNCES);
    if (s->light_candidates > WT_MAX_LIGHT_CANDIDATES)
        return wt_fail(error, WT_ERROR_INVALID_ARGUMENT, "%u light candidates, but the most is %d",
                       s->light_candidates, WT_MAX_LIGHT_CANDIDATES);
    if (!(s->indirect_clamp >= 0))
        return wt_fail(error, WT_ERROR_INVALID_ARGUMENT, "the indirect clamp must not be negative");
    if (!(s->noise_threshold >= 0))
        return wt_fail(error, WT_ERROR_INVALID_ARGUMENT,
                       "the noise threshold must not be negative");
    if (s->shadow_catcher && !(fabs(s->ground_height) <= 1e18))
        return wt_fail(error, WT_ERROR_INVALID_ARGUMENT, "the ground's height is out of range");
#define CHOICE(field, last)                                                                        \
    { #field, s->field, last }
    const struct {
        const char *field;
        unsigned value, last;
    } choices[] = {
        CHOICE(clamp_mode, WT_CLAMP_DISTANCE),    CHOICE(normal_maps, WT_NORMAL_MAPS_PRIMARY),
        CHOICE(caustics, WT_CAUSTICS_ON),         CHOICE(light_tree, WT_SWITCH_ON),
        CHOICE(estimator, WT_ESTIMATOR_BSDF),     CHOICE(traversal, WT_TRAVERSAL_COMPUTE),
        CHOICE(schedule, WT_SCHEDULE_MEGAKERNEL), CHOICE(sort, WT_SORT_ID),
        CHOICE(fuse_primary, WT_SWITCH_ON),       CHOICE(fuse_bounce, WT_SWITCH_ON),
        CHOICE(inline_shadows, WT_SWITCH_ON),     CHOICE(refill, WT_SWITCH_ON),
        CHOICE(persistent, WT_SWITCH_ON),         CHOICE(overlap_tails, WT_SWITCH_ON),
        CHOICE(merge_cheap, WT_SWITCH_ON),        CHOICE(edits, WT_EDITS_EXACT),
    };
    for (size_t i = 0; i < WT_COUNT(choices); i++)
        if (choices[i].value > choices[i].last)
            return wt_fail(error, WT_ERROR_INVALID_ARGUMENT, "%s %d is unknown", choices[i].field,
                           (int)choices[i].value);
    return WT_OK;
}

// Choosing the exposure of a tone-mapped picture.
#include "job/job.h"
#include "scene/scene.h"

bool wt_has_photometric_light(const wt_scene *scene) {
    for (size_t i = 0; i < scene->lights.count; i++) {
        const wt_light_desc *light = &scene->lights.items[i];
        if (light->visible && light->intensity > 0 && light->type <= WT_LIGHT_DIRECTIONAL)
            return true;
    }
    return false;
}

bool wt_is_metered(const wt_options *options, bool photometric) {
    wt_switch metered = options->exposure.metered;
    return wt_output_is_8_bit(options->output) &&
           (metered == WT_SWITCH_AUTO ? photometric : metered == WT_SWITCH_ON);
}

wt_status wt_choose_exposure(const wt_options *options, bool photometric, wt_renderer *renderer,
                             float *exposure, wt_error *error) {
    wt_switch metered = options->exposure.metered;
    if (!wt_output_is_8_bit(options->output)) {
        if (metered != WT_SWITCH_AUTO || options->tonemap != WT_TONEMAP_NEUTRAL)
            wt_log_write(options->load.log, WT_LOG_NOTICE,
                         "EXR and PFM hold radiance: --exposure and --tonemap are not applied");
        return WT_OK;
    }
    *exposure = options->exposure.stops;
    if (!wt_is_metered(options, photometric)) return WT_OK;
    WT_TRY(wt_renderer_meter(renderer, exposure, error));
    // Rounded, so that the figure that is said gives the same picture again.
    *exposure = roundf(*exposure * 100) / 100;
    wt_log_write(options->load.log, WT_LOG_NOTICE, "%smetered the picture (--exposure %.2f)",
                 metered == WT_SWITCH_AUTO ? "lights in candela or lux: " : "", *exposure);
    return WT_OK;
}

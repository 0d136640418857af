// What options ask of a device and of a renderer.
#include "base/vector.h"
#include "wavetrace/options.h"

enum { USUAL_LONG_SIDE = 1920 };

wt_device_desc wt_options_device(const wt_options *options) {
    wt_device_desc desc = wt_device_defaults();
    desc.select = options->device;
    desc.group = options->group;
    desc.traversal = options->render.traversal;
    desc.generated_commands = options->render.dgc_execset;
    desc.cooperative_matrices = options->render.nrc;
    desc.validation = options->validation;
    desc.log = options->load.log;
    return desc;
}

wt_render_settings wt_options_settings(const wt_options *options) {
    wt_render_settings settings = options->render;
    settings.time_stages |= options->stats != NULL;
    settings.variance |= settings.aovs >> WT_AOV_VARIANCE & 1;
    settings.temporal_denoiser |= options->denoiser == WT_DENOISER_TEMPORAL;
    settings.guides |= options->denoiser == WT_DENOISER_OIDN ||
                       settings.aovs & (1u << WT_AOV_GUIDE_ALBEDO | 1u << WT_AOV_GUIDE_NORMAL);
    return settings;
}

static uint32_t side(double share) {
    return (uint32_t)WT_MAX(round(USUAL_LONG_SIDE * share), 1);
}

void wt_options_usual_size(const wt_camera_desc *camera, wt_render_settings *settings) {
    if (settings->width) return;
    double aspect = camera->aspect > 0 ? camera->aspect : 16.0 / 9;
    settings->width = side(fmin(aspect, 1));
    settings->height = side(1 / fmax(aspect, 1));
}

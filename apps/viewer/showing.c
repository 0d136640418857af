// From the film to a sheet for the window.
#include "false_color.h"
#include "stage.h"

#include "wavetrace/vulkan.h"

static const double METER_PERIOD_MS = 300;

// In motion the exposure glides to the meter's reading, as an eye's does.
static wt_status expose(stage *s, wt_error *error) {
    bool by_hand = s->now.state.options.exposure.metered == WT_SWITCH_OFF;
    if (by_hand || clock_ms() >= s->meter_at_ms) {
        LIBRARY(s, wt_job_exposure(s->now.state.document->job, s->renderer, &s->metered, error));
        s->meter_at_ms = clock_ms() + METER_PERIOD_MS;
    }
    float *exposure = &s->report.exposure;
    bool glides = !by_hand && s->report.phase == PHASE_MOVING;
    *exposure = glides ? *exposure + 0.15f * (s->metered - *exposure) : s->metered;
    return WT_OK;
}

static wt_status step_back(void *user, wt_camera_desc *camera, wt_error *error) {
    (void)error;
    *camera = ((const stage *)user)->earlier_camera;
    return WT_OK;
}

// Motion leads to the next frame of an animation, or else back along the camera's last step.
static wt_status read_output(stage *s, wt_aov aov, wt_image *values, wt_error *error) {
    if (aov != WT_AOV_MOTION) return wt_renderer_read(s->renderer, aov, values, error);
    const document *d = s->now.state.document;
    if (!isnan(s->now.state.options.load.time) && wt_asset_duration(d->asset) > 0)
        return wt_job_read_motion(d->job, s->renderer, values, error);
    return wt_renderer_read_motion(s->renderer, wt_asset_scene(d->asset), &s->camera,
                                   (wt_advance){step_back, s}, values, error);
}

static wt_status display_mattes(stage *s, wt_image *codes, wt_error *error) {
    wt_image ids = {0}; // for the traced size
    TRY(wt_renderer_read(s->renderer, WT_AOV_SAMPLES, &ids, error));
    wt_matte *mattes = calloc((size_t)ids.width * ids.height, sizeof *mattes);
    wt_status status = mattes ? wt_renderer_read_mattes(s->renderer, WT_AOV_INSTANCE, mattes, error)
                              : refuse(error, WT_ERROR_OUT_OF_MEMORY, "out of host memory");
    if (status == WT_OK) status = matte_color(mattes, ids.width, ids.height, codes, error);
    free(mattes);
    wt_image_release(&ids);
    return status;
}

static bool is_denoised(const stage *s) {
    return s->denoised.pixels && s->report.phase == PHASE_SETTLED;
}

static wt_status display_color(stage *s, wt_image *codes, wt_error *error) {
    const wt_options *o = &s->now.state.options;
    if (!is_denoised(s))
        return wt_renderer_display(s->renderer, o->tonemap, s->report.exposure, codes, error);
    wt_image alpha = {0};
    if (o->render.transparent || o->render.shadow_catcher)
        TRY(wt_renderer_read(s->renderer, WT_AOV_ALPHA, &alpha, error));
    wt_status status =
        wt_renderer_display_image(s->renderer, &s->denoised, alpha.pixels ? &alpha : NULL,
                                  o->tonemap, s->report.exposure, codes, error);
    wt_image_release(&alpha);
    return status;
}

wt_status stage_display(stage *s, wt_image *codes, wt_error *error) {
    const wt_options *o = &s->now.state.options;
    wt_aov aov = o->view.show;
    if (aov == WT_AOV_COLOR) return display_color(s, codes, error);
    if (aov == WT_AOV_CRYPTOMATTE) return display_mattes(s, codes, error);
    wt_image values = {0};
    TRY(read_output(s, aov, &values, error));
    // A variance shows as the size of the noise, three stops brighter.
    bool noise = aov == WT_AOV_VARIANCE;
    for (size_t i = 0; noise && i < wt_image_bytes(&values) / sizeof(float); i++)
        ((float *)values.pixels)[i] = 8 * sqrtf(((float *)values.pixels)[i]);
    wt_status status =
        noise || aov == WT_AOV_DIFFUSE || aov == WT_AOV_SPECULAR || aov == WT_AOV_EMISSION
            ? wt_renderer_display_image(s->renderer, &values, NULL, o->tonemap, s->report.exposure,
                                        codes, error)
            : false_color(aov, &values, codes, error);
    wt_image_release(&values);
    return status;
}

static wt_status show_by_copy(stage *s, picture_info info, wt_error *error) {
    wt_image codes = {0};
    TRY(stage_display(s, &codes, error));
    info.width = codes.width;
    info.height = codes.height;
    info.format = VK_FORMAT_R8G8B8A8_UNORM;
    sheet *blank;
    wt_status status = exchange_blank(s->pictures, s->device, &info, &blank, error);
    if (status == WT_OK) {
        memcpy(blank->pixels, codes.pixels, wt_image_bytes(&codes));
        exchange_post(s->pictures, blank);
    }
    wt_image_release(&codes);
    return status;
}

wt_status stage_show(stage *s, wt_error *error) {
    const wt_options *o = &s->now.state.options;
    s->stale_picture = false;
    TRY(expose(s, error));
    bool radiance = s->now.radiance && o->render.debug_view == WT_DEBUG_NONE;
    picture_info info = {
        s->width,   s->height, radiance ? VK_FORMAT_R16G16B16A16_SFLOAT : VK_FORMAT_R8G8B8A8_UNORM,
        o->tonemap, s->camera, s->report.version};
    if (o->view.show != WT_AOV_COLOR || is_denoised(s)) return show_by_copy(s, info, error);
    sheet *blank;
    TRY(exchange_blank(s->pictures, s->device, &info, &blank, error));
    if (!blank->on_renderer.handle) return show_by_copy(s, info, error);
    wt_vulkan_target target = {.format = info.format,
                               .tonemap = o->tonemap,
                               .exposure = s->report.exposure,
                               .width = info.width,
                               .height = info.height,
                               .buffer = blank->on_renderer.handle,
                               .finish = true};
    LIBRARY(s, wt_renderer_export(s->renderer, &target, error));
    exchange_post(s->pictures, blank);
    return WT_OK;
}

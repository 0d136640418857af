#include "job/denoising.h"

#include "render/renderer.h"

#include <string.h>

static void drop_frame(wt_denoising *d) {
    wt_outputs_destroy(d->outputs);
    d->outputs = NULL;
    wt_image_release(&d->color);
    wt_image_release(&d->alpha);
    wt_guides_release(&d->guides);
}

static wt_status take_frame(wt_denoising *d, wt_job *job, const char *path, wt_renderer *renderer,
                            wt_error *error) {
    WT_TRY(wt_outputs_gather(job, path, renderer, d->exposure, true, &d->outputs, error));
    WT_TRY(wt_renderer_read(renderer, WT_AOV_COLOR, &d->color, error));
    if (renderer->plan.layers & WT_MODE_TRANSPARENT)
        WT_TRY(wt_renderer_read(renderer, WT_AOV_ALPHA, &d->alpha, error));
    return wt_renderer_read_guides(renderer, &d->guides, error);
}

// The guides have samples of their own, so the denoiser may paint a pixel that all of the picture's
// missed. Premultiplied, that colour would glow over any backdrop.
static void clear_uncovered(wt_image *color, const float *alpha) {
    for (size_t i = 0; i < (size_t)color->width * color->height; i++)
        if (alpha[i] == 0) ((wt_vec3 *)color->pixels)[i] = (wt_vec3){0};
}

static wt_status replace_picture(wt_denoising *d, wt_renderer *renderer, wt_error *error) {
    if (d->alpha.pixels) clear_uncovered(&d->color, d->alpha.pixels);
    wt_image *picture = wt_outputs_picture(d->outputs);
    if (picture->type == WT_PIXEL_U8) {
        wt_image_release(picture);
        return wt_renderer_display_image(renderer, &d->color, d->alpha.pixels ? &d->alpha : NULL,
                                         d->tonemap, d->exposure, picture, error);
    }
    for (size_t i = 0; i < (size_t)picture->width * picture->height; i++)
        memcpy((float *)picture->pixels + i * picture->channels, (float *)d->color.pixels + i * 3,
               3 * sizeof(float));
    return WT_OK;
}

static wt_status finish_frame(wt_denoising *d, wt_renderer *renderer, wt_progress progress,
                              wt_error *error) {
    wt_status status = wt_denoise(&d->color, &d->guides, progress, error);
    if (status == WT_OK) status = replace_picture(d, renderer, error);
    if (status == WT_OK) status = wt_outputs_write(d->outputs, error);
    drop_frame(d);
    return status;
}

static void *finish_aside(void *context) {
    wt_denoising *d = context;
    d->status = finish_frame(d, d->renderer, (wt_progress){0}, &d->error);
    return NULL;
}

wt_status wt_denoising_save(wt_denoising *d, wt_job *job, const char *path, wt_renderer *renderer,
                            float exposure, bool more, wt_progress progress, wt_error *error) {
    d->tonemap = job->options.tonemap;
    d->exposure = exposure;
    WT_TRY(take_frame(d, job, path, renderer, error));
    if (more && !d->device) {
        WT_TRY(wt_device_share(renderer->device, &d->device, error));
        WT_TRY(wt_renderer_create(d->device, &d->renderer, error));
    }
    d->running = more && pthread_create(&d->thread, NULL, finish_aside, d) == 0;
    return d->running ? WT_OK : finish_frame(d, renderer, progress, error);
}

wt_status wt_denoising_await(wt_denoising *d, wt_error *error) {
    if (!d->running) return WT_OK;
    pthread_join(d->thread, NULL);
    d->running = false;
    return d->status == WT_OK ? WT_OK : wt_fail(error, d->status, "%s", d->error.message);
}

void wt_denoising_release(wt_denoising *d) {
    drop_frame(d);
    wt_renderer_destroy(d->renderer);
    wt_device_destroy(d->device);
    *d = (wt_denoising){0};
}

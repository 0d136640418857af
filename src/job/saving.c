#include "job/saving.h"

#include "job/frame_record.h"
#include "render/renderer.h"

#include <string.h>

static void drop_frame(wt_saving *s) {
    wt_outputs_destroy(s->outputs);
    s->outputs = NULL;
    wt_image_release(&s->color);
    wt_image_release(&s->alpha);
    wt_guides_release(&s->guides);
}

static wt_status take_frame(wt_saving *s, wt_job *job, const char *path, wt_renderer *renderer,
                            wt_error *error) {
    WT_TRY(wt_outputs_gather(job, path, renderer, s->exposure, s->denoised, &s->outputs, error));
    if (!s->denoised) return WT_OK;
    WT_TRY(wt_renderer_read(renderer, WT_AOV_COLOR, &s->color, error));
    if (renderer->plan.layers & WT_MODE_TRANSPARENT)
        WT_TRY(wt_renderer_read(renderer, WT_AOV_ALPHA, &s->alpha, error));
    return wt_renderer_read_guides(renderer, &s->guides, error);
}

// The guides have samples of their own, so the denoiser may paint a pixel that all of the picture's
// missed. Premultiplied, that colour would glow over any backdrop.
static void clear_uncovered(wt_image *color, const float *alpha) {
    for (size_t i = 0; i < (size_t)color->width * color->height; i++)
        if (alpha[i] == 0) ((wt_vec3 *)color->pixels)[i] = (wt_vec3){0};
}

static wt_status replace_picture(wt_saving *s, wt_renderer *renderer, wt_error *error) {
    if (s->alpha.pixels) clear_uncovered(&s->color, s->alpha.pixels);
    wt_image *picture = wt_outputs_picture(s->outputs);
    if (picture->type == WT_PIXEL_U8) {
        wt_image_release(picture);
        return wt_renderer_display_image(renderer, &s->color, s->alpha.pixels ? &s->alpha : NULL,
                                         s->tonemap, s->exposure, picture, error);
    }
    for (size_t i = 0; i < (size_t)picture->width * picture->height; i++)
        memcpy((float *)picture->pixels + i * picture->channels, (float *)s->color.pixels + i * 3,
               3 * sizeof(float));
    return WT_OK;
}

static wt_status finish_frame(wt_saving *s, wt_renderer *renderer, wt_progress progress,
                              wt_error *error) {
    wt_status status = s->denoised ? wt_denoise(&s->color, &s->guides, progress, error) : WT_OK;
    if (status == WT_OK && s->denoised) status = replace_picture(s, renderer, error);
    if (status == WT_OK) status = wt_outputs_write(s->outputs, error);
    if (status == WT_OK && s->recorded) wt_frame_record(s->recorded, s->frame);
    drop_frame(s);
    return status;
}

static void *finish_aside(void *context) {
    wt_saving *s = context;
    s->status = finish_frame(s, s->renderer, (wt_progress){0}, &s->error);
    return NULL;
}

wt_status wt_saving_begin(wt_saving *s, wt_job *job, const char *path, wt_renderer *renderer,
                          float exposure, wt_save_kind kind, wt_progress progress,
                          wt_error *error) {
    bool more = kind == WT_SAVE_EARLIER_FRAME;
    s->tonemap = job->options.tonemap;
    s->exposure = exposure;
    s->denoised = job->options.denoiser == WT_DENOISER_OIDN && kind != WT_SAVE_PARTIAL;
    s->recorded = more || kind == WT_SAVE_LAST_FRAME ? job : NULL;
    s->frame = job->frame;
    WT_TRY(take_frame(s, job, path, renderer, error));
    if (more && s->denoised && !s->device) {
        WT_TRY(wt_device_share(renderer->device, &s->device, error));
        WT_TRY(wt_renderer_create(s->device, &s->renderer, error));
    }
    s->running = more && pthread_create(&s->thread, NULL, finish_aside, s) == 0;
    return s->running ? WT_OK : finish_frame(s, renderer, progress, error);
}

wt_status wt_saving_await(wt_saving *s, wt_error *error) {
    if (!s->running) return WT_OK;
    pthread_join(s->thread, NULL);
    s->running = false;
    return s->status == WT_OK ? WT_OK : wt_fail(error, s->status, "%s", s->error.message);
}

void wt_saving_release(wt_saving *s) {
    drop_frame(s);
    wt_renderer_destroy(s->renderer);
    wt_device_destroy(s->device);
    *s = (wt_saving){0};
}

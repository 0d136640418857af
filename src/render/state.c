#include "render/state.h"

#include "base/error.h"
#include "render/aov_layers.h"
#include "render/renderer.h"

// Every buffer that samples are summed into. One that is not in use has no bytes.
static const size_t sums[] = {offsetof(wt_renderer, film), offsetof(wt_renderer, spreads)};

static const wt_buffer *sum_at(const wt_renderer *r, size_t index) {
    return (const void *)((const char *)r + sums[index]);
}

bool wt_renderer_is_level(const wt_renderer *r) {
    return r->next_tile == 0;
}

size_t wt_renderer_state_bytes(const wt_renderer *r) {
    size_t bytes = 0;
    for (size_t i = 0; i < WT_COUNT(sums); i++) bytes += sum_at(r, i)->bytes;
    return bytes;
}

wt_status wt_renderer_state_read(wt_renderer *r, void *state, wt_error *error) {
    char *to = state;
    for (size_t i = 0; i < WT_COUNT(sums); to += sum_at(r, i++)->bytes)
        if (sum_at(r, i)->bytes)
            WT_TRY(wt_buffer_download(sum_at(r, i), to, sum_at(r, i)->bytes, error));
    return WT_OK;
}

wt_status wt_renderer_state_write(wt_renderer *r, const void *state, uint32_t samples,
                                  wt_error *error) {
    const char *from = state;
    for (size_t i = 0; i < WT_COUNT(sums); from += sum_at(r, i++)->bytes)
        if (sum_at(r, i)->bytes)
            WT_TRY(wt_buffer_write(sum_at(r, i), 0, from, sum_at(r, i)->bytes, error));
    r->stats.samples = samples;
    return WT_OK;
}

wt_status wt_renderer_show(wt_renderer *r, const wt_image *picture, bool transparent,
                           wt_error *error) {
    size_t count = (size_t)picture->width * picture->height;
    wt_gpu_film_pixel *planes = wt_allocate_zeroed(count, 2 * sizeof *planes); // colour and cover
    if (!planes) return wt_fail_memory(error);
    const float *rgba = picture->pixels;
    for (size_t i = 0; i < count; i++, rgba += 4) {
        planes[i].mean = wt_vec3_load(rgba);
        planes[count + i].mean.x = rgba[3];
    }
    wt_status status = wt_buffer_upload(r->device, planes, 2 * count * sizeof *planes, "the film",
                                        &r->film, error);
    free(planes);
    r->settings.width = picture->width;
    r->settings.height = picture->height;
    r->plan.layers = transparent ? WT_MODE_COVER | WT_MODE_TRANSPARENT : 0;
    wt_layers_fill_root(r, &r->root);
    return status;
}

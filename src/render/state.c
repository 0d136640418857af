#include "render/state.h"

#include "base/error.h"
#include "gpu/upload.h"
#include "render/aov_layers.h"
#include "render/parcel.h"
#include "render/renderer.h"

// Every buffer that samples are summed into, in the order of render/parcel.c. One that is not in
// use has no bytes.
static const size_t sums[] = {offsetof(wt_renderer, film), offsetof(wt_renderer, spreads)};

static const wt_buffer *sum_at(const wt_renderer *r, size_t index) {
    return (const void *)((const char *)r + sums[index]);
}

// The film's buffer may be larger than the film.
static size_t sum_bytes(const wt_renderer *r, size_t index) {
    if (index > 0) return sum_at(r, index)->bytes;
    return (size_t)r->settings.width * r->settings.height * sizeof(wt_gpu_film_pixel) *
           (1 + wt_layers_planes_before(r->plan.layers, WT_PLANE_COUNT));
}

bool wt_renderer_is_level(const wt_renderer *r) {
    return r->next_tile == 0;
}

size_t wt_renderer_state_bytes(const wt_renderer *r) {
    size_t bytes = 0;
    for (size_t i = 0; i < WT_COUNT(sums); i++) bytes += sum_bytes(r, i);
    return bytes;
}

wt_status wt_renderer_state_read(wt_renderer *r, void *state, wt_error *error) {
    WT_TRY(wt_team_settle(r, error));
    char *to = state;
    for (size_t i = 0; i < WT_COUNT(sums); to += sum_bytes(r, i++))
        if (sum_bytes(r, i)) WT_TRY(wt_buffer_download(sum_at(r, i), to, sum_bytes(r, i), error));
    return WT_OK;
}

wt_status wt_renderer_state_write(wt_renderer *r, const void *state, uint32_t samples,
                                  wt_error *error) {
    WT_TRY(wt_team_settle(r, error));
    wt_upload_order(r->device);
    const char *from = state;
    for (size_t i = 0; i < WT_COUNT(sums); from += sum_bytes(r, i++))
        if (sum_bytes(r, i)) WT_TRY(wt_buffer_write(sum_at(r, i), 0, from, sum_bytes(r, i), error));
    r->stats.samples = samples;
    r->skipped = 0;
    r->film_is_stale = r->picture.current = false;
    wt_team_note_state(r, state);
    return WT_OK;
}

static wt_status blend(wt_renderer *r, const wt_buffer *state, uint32_t samples, wt_error *error) {
    wt_parcel parcel = {.mode = r->stats.samples ? WT_PARCEL_BLEND : WT_PARCEL_UNPACK,
                        .address = state->address,
                        .film_samples = r->stats.samples,
                        .samples = samples};
    WT_TRY(wt_commands_begin(r->commands, error));
    WT_TRY(wt_parcel_record(r, r->commands, parcel, error));
    return wt_commands_run(r->commands, error);
}

wt_status wt_renderer_state_add(wt_renderer *r, const void *state, uint32_t samples,
                                wt_error *error) {
    WT_TRY(wt_renderer_require_commit(r, error));
    WT_TRY(wt_team_settle(r, error));
    if (!samples) return WT_OK;
    wt_buffer buffer;
    WT_TRY(wt_buffer_upload(r->device, state, wt_renderer_state_bytes(r), "further samples",
                            &buffer, error));
    wt_status status = blend(r, &buffer, samples, error);
    wt_buffer_release(&buffer);
    WT_TRY(status);
    r->stats.samples += samples;
    r->skipped -= samples;
    wt_team_note_state(r, NULL);
    return WT_OK;
}

wt_status wt_renderer_skip_to(wt_renderer *r, uint32_t sample_index, wt_error *error) {
    WT_TRY(wt_renderer_require_commit(r, error));
    if (!wt_renderer_is_level(r))
        return wt_fail(error, WT_ERROR_INVALID_ARGUMENT, "some tiles are a pass ahead");
    if (sample_index == wt_renderer_next_index(r)) return WT_OK;
    WT_TRY(wt_team_settle(r, error));
    r->skipped += sample_index - wt_renderer_next_index(r);
    wt_team_note_state(r, NULL);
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

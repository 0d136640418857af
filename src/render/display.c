// The film as an 8-bit picture, and the light meter that exposes it.
#include "wavetrace/display.h"
#include "base/error.h"
#include "interop/display.h"
#include "render/renderer.h"

#include <stdlib.h>
#include <string.h>

_Static_assert(WT_TONEMAP_NEUTRAL == WT_GPU_TONEMAP_NEUTRAL &&
                   WT_TONEMAP_ACES == WT_GPU_TONEMAP_ACES && WT_TONEMAP_AGX == WT_GPU_TONEMAP_AGX,
               "the kernel numbers tone maps as the API does");

static const float MIDDLE_GREY = 0.18f;
// The meter passes over what is this much darker than the highlights, such as an unlit background.
static const float METERED_RANGE = 1.0f / 128;

static wt_status launch(wt_renderer *renderer, const char *shader, const void *push,
                        size_t push_bytes, wt_uvec2 size, wt_error *error) {
    const wt_kernel *kernel;
    WT_TRY(wt_kernels_get(renderer->device, &(wt_kernel_desc){.shader = wt_shader_find(shader)}, 1,
                          &kernel, error));
    wt_commands *commands = renderer->commands;
    WT_TRY(wt_commands_begin(commands, error));
    wt_commands_push(commands, push, push_bytes);
    wt_commands_launch(commands, kernel, (uint32_t)wt_divide_up(size.x, WT_DISPLAY_GROUP_SIDE),
                       (uint32_t)wt_divide_up(size.y, WT_DISPLAY_GROUP_SIDE));
    WT_TRY(wt_commands_submit(commands, error));
    return wt_commands_wait(commands, error);
}

// Runs a kernel that writes four bytes for each point of a grid, and copies them to `values`.
// `result` is the field of `push` that tells it where.
static wt_status gather(wt_renderer *renderer, const char *shader, const void *push,
                        size_t push_bytes, wt_address *result, wt_uvec2 size, void *values,
                        wt_error *error) {
    wt_buffer buffer;
    uint64_t bytes = (uint64_t)size.x * size.y * 4;
    WT_TRY(wt_buffer_create(renderer->device, bytes, WT_MEMORY_READBACK, "the displayed picture",
                            &buffer, error));
    *result = buffer.address;
    wt_status status = launch(renderer, shader, push, push_bytes, size, error);
    if (status == WT_OK) memcpy(values, buffer.mapped, bytes);
    wt_buffer_release(&buffer);
    return status;
}

static wt_status film_size(const wt_renderer *renderer, wt_uvec2 *size, wt_error *error) {
    *size = (wt_uvec2){renderer->settings.width, renderer->settings.height};
    if (renderer->film.address) return WT_OK;
    return wt_fail(error, WT_ERROR_INVALID_ARGUMENT, "there is no picture before a commit");
}

wt_status wt_renderer_display(wt_renderer *renderer, wt_tonemap tonemap, float exposure,
                              wt_image *image, wt_error *error) {
    if ((unsigned)tonemap > WT_TONEMAP_NONE)
        return wt_fail(error, WT_ERROR_INVALID_ARGUMENT, "tone map %u is unknown", tonemap);
    if (!(fabsf(exposure) <= WT_MAX_EXPOSURE))
        return wt_fail(error, WT_ERROR_INVALID_ARGUMENT, "an exposure of %g is beyond %d stops",
                       exposure, WT_MAX_EXPOSURE);
    wt_gpu_display push = {
        .film = renderer->film.address, .scale = exp2f(exposure), .tonemap = tonemap};
    if (renderer->plan.layers & WT_MODE_TRANSPARENT)
        push.cover = renderer->root.planes[WT_PLANE_COVER];
    WT_TRY(film_size(renderer, &push.size, error));
    WT_TRY(wt_image_allocate(image, push.size.x, push.size.y, 4, WT_PIXEL_U8, error));
    wt_status status = gather(renderer, "display", &push, sizeof push, &push.result, push.size,
                              image->pixels, error);
    if (status != WT_OK) wt_image_release(image);
    return status;
}

static int compare_floats(const void *a, const void *b) {
    float x = *(const float *)a, y = *(const float *)b;
    return (x > y) - (x < y);
}

// Brings the geometric mean of the lit cells to middle grey (Reinhard et al. 2002).
static float expose(float *cells, size_t count) {
    size_t lit = 0;
    for (size_t i = 0; i < count; i++)
        if (cells[i] > 0 && isfinite(cells[i])) cells[lit++] = cells[i];
    if (lit == 0) return 0;
    qsort(cells, lit, sizeof *cells, compare_floats);
    // The top tenth may be lamps and sky. They count, but as no brighter than the rest.
    float highlight = cells[lit * 9 / 10];
    size_t first = 0;
    while (cells[first] < highlight * METERED_RANGE) first++;
    double stops = 0;
    for (size_t i = first; i < lit; i++) stops += log2f(fminf(cells[i], highlight));
    float exposure = log2f(MIDDLE_GREY) - (float)(stops / (double)(lit - first));
    return WT_CLAMP(exposure, -WT_MAX_EXPOSURE, WT_MAX_EXPOSURE);
}

wt_status wt_renderer_meter(wt_renderer *renderer, float *exposure, wt_error *error) {
    wt_gpu_meter push = {.film = renderer->film.address};
    WT_TRY(film_size(renderer, &push.size, error));
    push.cells =
        (wt_uvec2){WT_MIN(push.size.x, WT_METER_CELLS), WT_MIN(push.size.y, WT_METER_CELLS)};
    float cells[WT_METER_CELLS * WT_METER_CELLS];
    WT_TRY(gather(renderer, "display_meter", &push, sizeof push, &push.result, push.cells, cells,
                  error));
    *exposure = expose(cells, (size_t)push.cells.x * push.cells.y);
    return WT_OK;
}

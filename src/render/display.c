// The film as a picture to show, and the light meter that exposes it.
#include "wavetrace/display.h"
#include "base/bulk.h"
#include "base/error.h"
#include "gpu/external.h"
#include "interop/display.h"
#include "render/debug_view.h"
#include "render/renderer.h"

#include <stdlib.h>

_Static_assert(WT_TONEMAP_NEUTRAL == WT_GPU_TONEMAP_NEUTRAL &&
                   WT_TONEMAP_ACES == WT_GPU_TONEMAP_ACES && WT_TONEMAP_AGX == WT_GPU_TONEMAP_AGX,
               "the kernel numbers tone maps as the API does");

// Host memory that the device can write is slow to allocate.
enum { MOST_PINNED_BYTES = 16 << 20 };

static const float MIDDLE_GREY = 0.18f;
// The meter passes over what is this much darker than the highlights, such as an unlit background.
static const float METERED_RANGE = 1.0f / 128;

// Begins the renderer's commands with the kernel's launch.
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
    return WT_OK;
}

// Runs a kernel that writes four bytes for each point of a grid, and copies them to `values`.
// `result` is the field of `push` that tells it where.
static wt_status gather(wt_renderer *renderer, const char *shader, const void *push,
                        size_t push_bytes, wt_address *result, wt_uvec2 size, void *values,
                        wt_error *error) {
    wt_buffer buffer;
    uint64_t bytes = (uint64_t)size.x * size.y * 4;
    wt_memory memory = bytes <= MOST_PINNED_BYTES ? WT_MEMORY_READBACK : WT_MEMORY_DEVICE;
    WT_TRY(
        wt_buffer_create(renderer->device, bytes, memory, "the displayed picture", &buffer, error));
    *result = buffer.address;
    wt_status status = launch(renderer, shader, push, push_bytes, size, error);
    if (status == WT_OK) status = wt_commands_run(renderer->commands, error);
    if (status == WT_OK && buffer.mapped) wt_bulk_copy(values, buffer.mapped, bytes);
    if (status == WT_OK && !buffer.mapped)
        status = wt_buffer_download(&buffer, values, bytes, error);
    wt_buffer_release(&buffer);
    return status;
}

// Fills in what the kernel needs to read the renderer's picture.
static wt_status locate_picture(wt_renderer *renderer, bool glance, wt_gpu_display *push,
                                wt_error *error) {
    wt_picture_view view;
    WT_TRY((glance ? wt_picture_glance : wt_picture_finish)(renderer, &view, error));
    *push = (wt_gpu_display){.film = view.buffer->address, .size = view.size};
    if (renderer->plan.layers & WT_MODE_TRANSPARENT)
        push->cover = renderer->root.planes[WT_PLANE_COVER];
    return wt_debug_view_draw(renderer, push, error);
}

static wt_status set_look(wt_gpu_display *push, wt_tonemap tonemap, float exposure,
                          wt_error *error) {
    if ((unsigned)tonemap > WT_TONEMAP_NONE)
        return wt_fail(error, WT_ERROR_INVALID_ARGUMENT, "tone map %u is unknown", tonemap);
    if (!(fabsf(exposure) <= WT_MAX_EXPOSURE))
        return wt_fail(error, WT_ERROR_INVALID_ARGUMENT, "an exposure of %g is beyond %d stops",
                       exposure, WT_MAX_EXPOSURE);
    push->scale = exp2f(exposure);
    push->tonemap = tonemap;
    return WT_OK;
}

static wt_status display(wt_renderer *renderer, wt_gpu_display push, wt_tonemap tonemap,
                         float exposure, wt_image *image, wt_error *error) {
    WT_TRY(set_look(&push, tonemap, exposure, error));
    WT_TRY(wt_image_allocate(image, push.size.x, push.size.y, 4, WT_PIXEL_U8, error));
    wt_status status = gather(renderer, "display", &push, sizeof push, &push.result, push.size,
                              image->pixels, error);
    if (status != WT_OK) wt_image_release(image);
    return status;
}

wt_status wt_renderer_display(wt_renderer *renderer, wt_tonemap tonemap, float exposure,
                              wt_image *image, wt_error *error) {
    wt_gpu_display push;
    WT_TRY(locate_picture(renderer, false, &push, error));
    return display(renderer, push, tonemap, exposure, image, error);
}

static wt_status choose_encoding(VkFormat format, uint32_t *encoding, wt_error *error) {
    switch (format) {
    case VK_FORMAT_R8G8B8A8_UNORM:
    case VK_FORMAT_R8G8B8A8_SRGB: *encoding = WT_ENCODE_RGBA8; return WT_OK;
    case VK_FORMAT_B8G8R8A8_UNORM:
    case VK_FORMAT_B8G8R8A8_SRGB: *encoding = WT_ENCODE_BGRA8; return WT_OK;
    case VK_FORMAT_R16G16B16A16_SFLOAT: *encoding = WT_ENCODE_HALVES; return WT_OK;
    case VK_FORMAT_R32G32B32A32_SFLOAT: *encoding = WT_ENCODE_FLOATS; return WT_OK;
    default:
        return wt_fail(error, WT_ERROR_UNSUPPORTED,
                       "VkFormat %d cannot be written; use RGBA or BGRA of 8 bits, or RGBA of "
                       "halves or floats",
                       format);
    }
}

wt_status wt_renderer_export(wt_renderer *renderer, const wt_vulkan_target *target,
                             wt_error *error) {
    wt_gpu_display push;
    uint32_t encoding;
    WT_TRY(choose_encoding(target->format, &encoding, error));
    uint32_t pixel_bytes = encoding == WT_ENCODE_FLOATS ? 16 : encoding == WT_ENCODE_HALVES ? 8 : 4;
    WT_TRY(locate_picture(renderer, pixel_bytes == 4, &push, error));
    WT_TRY(set_look(&push, target->tonemap, target->exposure, error));
    push.encoding = encoding;
    WT_TRY(wt_external_check(target, push.size.x, push.size.y, pixel_bytes, error));
    WT_TRY(
        wt_commands_wait(renderer->commands, error)); // the last export may still read the buffer
    WT_TRY(wt_buffer_reserve(renderer->device, (uint64_t)push.size.x * push.size.y * pixel_bytes, 0,
                             "the exported picture", &renderer->exported, error));
    push.result = renderer->exported.address;
    WT_TRY(launch(renderer, "display", &push, sizeof push, push.size, error));
    return wt_external_deliver(renderer->commands, &renderer->exported, push.size.x, push.size.y,
                               pixel_bytes, target, error);
}

wt_status wt_renderer_display_image(wt_renderer *renderer, const wt_image *radiance,
                                    const wt_image *alpha, wt_tonemap tonemap, float exposure,
                                    wt_image *image, wt_error *error) {
    if (!radiance->pixels || radiance->type != WT_PIXEL_F32 || radiance->channels != 3)
        return wt_fail(error, WT_ERROR_INVALID_ARGUMENT, "radiance is three channels of floats");
    wt_uvec2 size = {radiance->width, radiance->height};
    if (alpha && (!alpha->pixels || alpha->type != WT_PIXEL_F32 || alpha->channels != 1 ||
                  alpha->width != size.x || alpha->height != size.y))
        return wt_fail(error, WT_ERROR_INVALID_ARGUMENT,
                       "alpha is one float for each pixel of the radiance");
    size_t count = (size_t)size.x * size.y;
    uint64_t bytes = count * sizeof(wt_gpu_film_pixel);
    wt_buffer film;
    WT_TRY(wt_buffer_create(renderer->device, alpha ? 2 * bytes : bytes, WT_MEMORY_UPLOAD,
                            "the picture to display", &film, error));
    const wt_vec3 *from = radiance->pixels;
    wt_gpu_film_pixel *to = film.mapped;
    for (size_t i = 0; i < count; i++) to[i] = (wt_gpu_film_pixel){.mean = from[i]};
    for (size_t i = 0; alpha && i < count; i++)
        to[count + i] = (wt_gpu_film_pixel){.mean.x = ((const float *)alpha->pixels)[i]};
    wt_gpu_display push = {
        .film = film.address, .cover = alpha ? film.address + bytes : 0, .size = size};
    wt_status status = display(renderer, push, tonemap, exposure, image, error);
    wt_buffer_release(&film);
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
    wt_picture_view view;
    WT_TRY(wt_picture_finish(renderer, &view, error));
    wt_gpu_meter push = {.film = view.buffer->address, .size = view.size};
    push.cells =
        (wt_uvec2){WT_MIN(push.size.x, WT_METER_CELLS), WT_MIN(push.size.y, WT_METER_CELLS)};
    float cells[WT_METER_CELLS * WT_METER_CELLS];
    WT_TRY(gather(renderer, "display_meter", &push, sizeof push, &push.result, push.cells, cells,
                  error));
    *exposure = expose(cells, (size_t)push.cells.x * push.cells.y);
    return WT_OK;
}

#include "render/noise.h"

#include "base/bulk.h"
#include "base/error.h"
#include "render/renderer.h"
#include "wavetrace/denoise.h"

// Leaves `buffer` with `pixel_bytes` of zeros for each pixel, or releases it if that is 0.
static wt_status clear(wt_renderer *r, wt_buffer *buffer, size_t pixel_bytes, const char *purpose,
                       wt_error *error) {
    uint64_t bytes = (uint64_t)r->settings.width * r->settings.height * pixel_bytes;
    if (buffer->bytes != bytes) wt_buffer_release(buffer);
    if (!bytes) return WT_OK;
    if (!buffer->handle)
        WT_TRY(wt_buffer_create(r->device, bytes, WT_MEMORY_DEVICE, purpose, buffer, error));
    return wt_buffer_clear(buffer, bytes, error);
}

wt_status wt_noise_reset(wt_renderer *r, wt_error *error) {
    WT_TRY(clear(r, &r->spreads, r->settings.variance ? sizeof(wt_gpu_spread) : 0, "the variance",
                 error));
    WT_TRY(clear(r, &r->guides, r->settings.guides ? sizeof(wt_gpu_guide) : 0,
                 "the denoiser's guides", error));
    r->guide_samples = 0;
    r->root.spreads = r->spreads.address;
    return wt_adaptive_reset(r, error);
}

static void estimate_variance(void *pixels, const void *records, size_t first, size_t count) {
    const wt_gpu_spread *spreads = records;
    for (size_t i = 0; i < count; i++) {
        float n = (float)spreads[i].samples;
        ((wt_vec3 *)pixels)[first + i] =
            wt_vec3_scale(spreads[i].squares, n > 1 ? 1 / (n * (n - 1)) : 0);
    }
}

static wt_status read_variance(const wt_renderer *r, wt_vec3 *pixels, wt_error *error) {
    if (!r->spreads.handle)
        return wt_fail(
            error, WT_ERROR_INVALID_ARGUMENT,
            "the variance was not asked for: name it in the option `aov`, or set `variance`");
    size_t count = r->spreads.bytes / sizeof(wt_gpu_spread);
    wt_bulk_page_in(pixels, count * sizeof *pixels);
    return wt_buffer_visit((wt_buffer_span){&r->spreads, 0, count, sizeof(wt_gpu_spread)},
                           estimate_variance, pixels, error);
}

static wt_status read_guide(wt_renderer *r, wt_aov aov, wt_image *image, wt_error *error) {
    wt_guides guides;
    WT_TRY(wt_renderer_read_guides(r, &guides, error));
    wt_image *wanted = aov == WT_AOV_GUIDE_ALBEDO ? &guides.albedo : &guides.normal;
    *image = *wanted;
    *wanted = (wt_image){0};
    wt_guides_release(&guides);
    return WT_OK;
}

wt_status wt_noise_read(wt_renderer *r, wt_aov aov, wt_image *image, wt_error *error) {
    if (aov >= WT_AOV_GUIDE_ALBEDO) return read_guide(r, aov, image, error);
    WT_TRY(wt_image_allocate(image, r->settings.width, r->settings.height,
                             aov == WT_AOV_SAMPLES ? 1 : 3, WT_PIXEL_F32, error));
    wt_status status = WT_OK;
    if (aov == WT_AOV_SAMPLES)
        wt_adaptive_count(r, image->pixels);
    else
        status = read_variance(r, image->pixels, error);
    if (status != WT_OK) wt_image_release(image);
    return status;
}

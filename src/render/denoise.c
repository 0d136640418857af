// Denoising a picture on the host, with its lamps kept out of the filter's reach.
#include "wavetrace/denoise.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/module.h"
#include "base/vector.h"
#include "render/oidn_module.h"

// In a picture exposed to middle grey. The filter would dim a small lamp far above this, and leave
// a halo round it.
static const float LAMP = 8;

// The filter takes what lies outside its picture for black, and may triple a corner's pixel. So the
// picture is mirrored outwards by this many pixels.
enum { MARGIN = 8 };

static wt_status call_module(const wt_oidn_request *request, wt_error *error) {
    void *symbol;
    wt_error fault;
    if (wt_module_symbol("oidn", "wt_oidn_filter", &symbol, &fault) != WT_OK)
        return wt_fail(
            error, WT_ERROR_UNSUPPORTED,
            "denoising is unavailable: it needs wavetrace built with Open Image Denoise (%s)",
            fault.message);
    wt_status status = ((__typeof__(&wt_oidn_filter))symbol)(request, &fault);
    return status == WT_OK ? WT_OK : wt_fail(error, status, "%s", fault.message);
}

wt_status wt_denoise_check(wt_error *error) {
    return call_module(NULL, error);
}

static bool fits(const wt_image *image, const wt_image *color, uint32_t channels) {
    return image->pixels && image->width && image->height && image->type == WT_PIXEL_F32 &&
           image->channels == channels && image->width == color->width &&
           image->height == color->height;
}

// The factor that brings a pixel down to `limit` if it shows a lamp, and otherwise 1.
static float dimming(wt_vec3 color, float emission, float limit) {
    float peak = fmaxf(fmaxf(color.x, color.y), color.z);
    return emission > limit && peak > limit ? limit / peak : 1;
}

// The column or row that stands at `padded` in the picture with its margin.
static size_t mirror(size_t padded, size_t size) {
    size_t turn = (padded + (2 * size - 1) * MARGIN) % (2 * size);
    return turn < size ? turn : 2 * size - 1 - turn;
}

static void fill_request(const wt_oidn_request *to, const wt_image *color,
                         const wt_guides *guides) {
    const float *emission = guides->emission.pixels;
    for (size_t y = 0, i = 0; y < to->height; y++) {
        size_t row = mirror(y, color->height) * color->width;
        for (size_t x = 0; x < to->width; x++, i++) {
            size_t from = row + mirror(x, color->width);
            wt_vec3 noisy = ((const wt_vec3 *)color->pixels)[from];
            to->color[i] = wt_vec3_scale(noisy, dimming(noisy, emission[from], LAMP / to->scale));
            to->albedo[i] = ((const wt_vec3 *)guides->albedo.pixels)[from];
            to->normal[i] = ((const wt_vec3 *)guides->normal.pixels)[from];
        }
    }
}

static bool is_zero(wt_vec3 v) {
    return v.x == 0 && v.y == 0 && v.z == 0;
}

// Lamps keep their values. So does an empty background, which may be transparent.
static void take_result(const wt_oidn_request *from, wt_image *color, const float *emission) {
    wt_vec3 *pixel = color->pixels;
    for (size_t y = 0; y < color->height; y++)
        for (size_t x = 0; x < color->width; x++, pixel++, emission++) {
            size_t at = (y + MARGIN) * from->width + x + MARGIN;
            bool empty = is_zero(*pixel) && is_zero(from->normal[at]);
            if (!empty && dimming(*pixel, *emission, LAMP / from->scale) == 1)
                *pixel = from->color[at];
        }
}

wt_status wt_denoise(wt_image *color, const wt_guides *guides, wt_progress progress,
                     wt_error *error) {
    if (!fits(color, color, 3) || !fits(&guides->albedo, color, 3) ||
        !fits(&guides->normal, color, 3) || !fits(&guides->emission, color, 1) ||
        !isnormal(exp2f(guides->exposure)))
        return wt_fail(error, WT_ERROR_INVALID_ARGUMENT,
                       "denoising takes three channels of floats, and guides of the same size");
    uint32_t width = color->width + 2 * MARGIN, height = color->height + 2 * MARGIN;
    size_t count = (size_t)width * height;
    wt_vec3 *pixels = wt_allocate(count, 3 * sizeof *pixels);
    if (!pixels) return wt_fail_memory(error);
    wt_oidn_request request = {
        width,   height, pixels, pixels + count, pixels + 2 * count, exp2f(guides->exposure),
        progress};
    fill_request(&request, color, guides);
    wt_status status = call_module(&request, error);
    if (status == WT_OK) take_result(&request, color, guides->emission.pixels);
    free(pixels);
    return status;
}

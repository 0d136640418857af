// A pixel's weight comes from its neighbours and from earlier renders. Its own noise, in the target
// or in this render, would favour dark samples, and the fit would come out too dark.
#include "fit/target.h"

#include "base/error.h"
#include "base/hash.h"
#include "base/parallel.h"
#include "base/texel.h"
#include "interop/develop.h"
#include "render/renderer.h"

enum {
    LEAST_REDUCED_PIXELS = 64 * 64,
    DEVELOPED_AT_ONCE = 1 << 18,
    BANDS = 64,
    LEAST_BAND_PIXELS = 4096
};

static const float DARKEST = 0.05f;   // of the typical value: errors below it count as absolute
static const float ROUNDING = 0.03f;  // a doubt of this share of a value halves its weight
static const float CLIPPED = 0.999f;  // a code above it may stand for any brightness
static const float BRIGHTEST = 1e15f; // its square is finite
static const float QUIET = 0.04f;     // of the typical noise, halves a weight
static const float OWN_NOISE = 4;     // a pixel counts as this many of its neighbours
// A target's samples are unknown. Its noise is set against its rounding as if it had so many.
static const float USUAL_SAMPLES = 1024;

static float alpha_of(const wt_image *image, size_t pixel) {
    return image->channels % 2 ? 1 : wt_image_value(image, (pixel + 1) * image->channels - 1);
}

static float mask_of(const wt_image *mask, size_t pixel) {
    uint32_t colors = mask->channels < 3 ? 1 : 3;
    float sum = 0;
    for (uint32_t c = 0; c < colors; c++) sum += wt_image_value(mask, pixel * mask->channels + c);
    return fminf(fmaxf(sum / (float)colors * alpha_of(mask, pixel), 0), 1);
}

static wt_target_pixel read_pixel(const wt_fit_view *view, size_t pixel) {
    const wt_image *image = view->target;
    wt_target_pixel p = {.mask = view->mask ? mask_of(view->mask, pixel) : 1};
    bool usable = alpha_of(image, pixel) >= 0.999f;
    // These two maps take a strong colour's weak channels below zero.
    bool clips_black = view->tonemap == WT_TONEMAP_ACES || view->tonemap == WT_TONEMAP_AGX;
    int clipped = 0;
    for (int c = 0; c < 3; c++) {
        float value = p.value.at[c] = wt_image_value(image, pixel * image->channels + c);
        usable &= fabsf(value) < BRIGHTEST;
        if (image->type == WT_PIXEL_F32) continue;
        usable &= value > 0 || !clips_black;
        p.value.at[c] = wt_srgb_to_linear(value);
        p.doubt.at[c] = wt_srgb_to_linear(value + 0.5f / 255) - p.value.at[c];
        if (value < CLIPPED) continue;
        p.doubt.at[c] = INFINITY;
        clipped++;
    }
    // A tone map mixes the channels. Without one, the others still show a highlight's shape.
    usable &= clipped < (view->tonemap == WT_TONEMAP_NONE ? 3 : 1);
    return usable && p.mask > 0 ? p : (wt_target_pixel){0};
}

static wt_status develop_some(wt_renderer *r, wt_tonemap tonemap, const wt_buffer *buffer,
                              wt_target_pixel *pixels, uint32_t count, wt_error *error) {
    const wt_kernel *kernel;
    WT_TRY(wt_kernels_get(r->device, &(wt_kernel_desc){.shader = wt_shader_find("develop")}, 1,
                          &kernel, error));
    wt_gpu_developed *developed = buffer->mapped;
    for (uint32_t i = 0; i < count; i++)
        developed[i] = (wt_gpu_developed){pixels[i].value, pixels[i].doubt};
    WT_TRY(wt_commands_begin(r->commands, error));
    wt_gpu_develop push = {buffer->address, count, tonemap};
    wt_commands_push(r->commands, &push, sizeof push);
    wt_commands_launch(r->commands, kernel, (uint32_t)wt_divide_up(count, WT_DEVELOP_GROUP_SIZE),
                       1);
    WT_TRY(wt_commands_run(r->commands, error));
    for (uint32_t i = 0; i < count; i++) {
        bool usable = pixels[i].mask > 0 && wt_vec3_largest(developed[i].doubt) < BRIGHTEST;
        pixels[i] = (wt_target_pixel){.mask = usable ? pixels[i].mask : 0};
        if (!usable) continue;
        pixels[i].value = developed[i].value;
        pixels[i].doubt = developed[i].doubt;
    }
    return WT_OK;
}

static wt_status develop(wt_renderer *renderer, wt_tonemap tonemap, wt_target *t, wt_error *error) {
    size_t count = (size_t)t->width * t->height, most = WT_MIN(count, DEVELOPED_AT_ONCE);
    wt_buffer buffer;
    WT_TRY(wt_buffer_create(renderer->device, most * sizeof(wt_gpu_developed), WT_MEMORY_READBACK,
                            "a target", &buffer, error));
    wt_status status = WT_OK;
    for (size_t first = 0; first < count && status == WT_OK; first += most)
        status = develop_some(renderer, tonemap, &buffer, t->pixels + first,
                              (uint32_t)WT_MIN(most, count - first), error);
    wt_buffer_release(&buffer);
    return status;
}

// The mean of a pixel's neighbours, in the target or in the level. A lone highlight raises it too.
static wt_vec3 level_around(const wt_target *t, uint32_t x, uint32_t y, bool rendered) {
    const wt_target_pixel *own = &t->pixels[(size_t)y * t->width + x];
    wt_vec3 sum = {{0, 0, 0}};
    float weight = 0;
    for (uint32_t j = y ? y - 1 : 0; j < WT_MIN(y + 2, t->height); j++)
        for (uint32_t i = x ? x - 1 : 0; i < WT_MIN(x + 2, t->width); i++) {
            const wt_target_pixel *p = &t->pixels[(size_t)j * t->width + i];
            if (p == own) continue;
            sum = wt_vec3_add(sum, wt_vec3_scale(rendered ? p->level : p->value, p->mask));
            weight += p->mask;
        }
    return wt_vec3_max(wt_vec3_scale(sum, weight > 0 ? 1 / weight : 0),
                       wt_vec3_scale(rendered ? own->level : own->value, 1.0f / 3));
}

static void survey(wt_target *t) {
    double roots = 0; // so that a lamp in view does not set the scale
    for (uint32_t y = 0; y < t->height; y++)
        for (uint32_t x = 0; x < t->width; x++) {
            wt_target_pixel *p = &t->pixels[(size_t)y * t->width + x];
            p->around = wt_vec3_max(level_around(t, x, y, false), wt_vec3_make(0, 0, 0));
            t->counted += p->mask;
            roots += p->mask * sqrtf(fmaxf(wt_vec3_largest(p->value), 0));
        }
    t->typical = roots > 0 ? fmaxf((float)pow(roots / t->counted, 2), 1 / BRIGHTEST) : 1;
}

static wt_status check_view(const wt_fit_view *view, wt_error *error) {
    const wt_image *image = view->target, *mask = view->mask;
    if (!image || !image->pixels || image->channels < 3 || image->channels > 4 || !image->width ||
        !image->height || (unsigned)image->type > WT_PIXEL_F32)
        return wt_fail(error, WT_ERROR_INVALID_ARGUMENT, "a target needs three or four channels");
    if (mask && (!mask->pixels || !mask->channels || mask->channels > 4))
        return wt_fail(error, WT_ERROR_INVALID_ARGUMENT, "its mask has no pixels");
    if (mask && (mask->width != image->width || mask->height != image->height))
        return wt_fail(error, WT_ERROR_INVALID_ARGUMENT, "it is %ux%u, but its mask is %ux%u",
                       image->width, image->height, mask->width, mask->height);
    if ((unsigned)view->tonemap > WT_TONEMAP_NONE || fabsf(view->exposure) > WT_MAX_EXPOSURE)
        return wt_fail(error, WT_ERROR_INVALID_ARGUMENT,
                       "its tone map or exposure is out of range");
    return WT_OK;
}

wt_status wt_target_make(wt_renderer *renderer, const wt_fit_view *view, wt_target *t,
                         wt_error *error) {
    *t = (wt_target){.camera = view->camera, .gain = 1};
    t->camera.name = "";
    WT_TRY(check_view(view, error));
    t->width = view->target->width;
    t->height = view->target->height;
    size_t count = (size_t)t->width * t->height;
    if (!(t->pixels = wt_allocate(count, sizeof *t->pixels))) return wt_fail_memory(error);
    for (size_t i = 0; i < count; i++) t->pixels[i] = read_pixel(view, i);
    if (view->target->type != WT_PIXEL_F32) {
        t->rounded = true;
        t->gain_unknown = isnan(view->exposure);
        t->gain = t->gain_unknown ? 1 : exp2((double)view->exposure);
        if (view->tonemap != WT_TONEMAP_NONE) WT_TRY(develop(renderer, view->tonemap, t, error));
    }
    return WT_OK;
}

// It counts only as much as the least of its pixels.
static wt_target_pixel block_at(const wt_target *t, size_t x, size_t y, uint32_t factor) {
    wt_target_pixel block = {.mask = 1};
    float share = 1 / (float)factor / (float)factor;
    for (size_t j = y * factor; j < (y + 1) * factor; j++)
        for (size_t i = x * factor; i < (x + 1) * factor; i++) {
            const wt_target_pixel *p = &t->pixels[j * t->width + i];
            block.value = wt_vec3_add(block.value, wt_vec3_scale(p->value, share));
            block.doubt = wt_vec3_add(block.doubt, wt_vec3_scale(p->doubt, share));
            block.mask = WT_MIN(block.mask, p->mask);
        }
    return block.mask > 0 ? block : (wt_target_pixel){0};
}

static double counted_in_blocks(const wt_target *t, uint32_t factor) {
    double counted = 0;
    for (size_t y = 0; y < t->height / factor; y++)
        for (size_t x = 0; x < t->width / factor; x++) counted += block_at(t, x, y, factor).mask;
    return counted * factor * factor;
}

uint32_t wt_target_choose_reduction(const wt_target *t, double pixels) {
    double counted = counted_in_blocks(t, 1);
    uint32_t factor = (uint32_t)fmin(ceil(sqrt((double)t->width * t->height / pixels)),
                                     sqrt(counted / LEAST_REDUCED_PIXELS));
    while (factor > 1 && counted_in_blocks(t, factor) < 0.7 * counted) factor = factor * 2 / 3;
    return WT_MAX(factor, 1);
}

// The pixels that fill no block are cut off at the right and the bottom.
static wt_status reduce(wt_target *t, uint32_t factor, wt_error *error) {
    wt_calibration c = wt_camera_calibration(&t->camera, t->width, t->height);
    if (factor > WT_MIN(t->width, t->height))
        return wt_fail(error, WT_ERROR_INVALID_ARGUMENT, "it is smaller than a block of %u pixels",
                       factor);
    c.width /= factor;
    c.height /= factor;
    c.fx /= factor;
    c.fy /= factor;
    c.cx = (c.cx + 0.5) / factor - 0.5;
    c.cy = (c.cy + 0.5) / factor - 0.5;
    WT_TRY(wt_camera_calibrate(&t->camera, &c, error));
    wt_target_pixel *blocks = wt_allocate((size_t)c.width * c.height, sizeof *blocks);
    if (!blocks) return wt_fail_memory(error);
    for (size_t y = 0; y < c.height; y++)
        for (size_t x = 0; x < c.width; x++) blocks[y * c.width + x] = block_at(t, x, y, factor);
    free(t->pixels);
    t->pixels = blocks;
    t->width = c.width;
    t->height = c.height;
    return WT_OK;
}

wt_status wt_target_finish(wt_target *t, uint32_t factor, wt_error *error) {
    if (factor > 1) WT_TRY(reduce(t, factor, error));
    survey(t);
    if (t->counted > 0) return WT_OK;
    return wt_fail(error, WT_ERROR_INVALID_ARGUMENT,
                   "each of its pixels is masked, transparent, clipped or not finite");
}

void wt_target_release(wt_target *target) {
    free(target->pixels);
    *target = (wt_target){0};
}

void wt_target_begin(wt_target *t, const wt_image *render) {
    const wt_vec3 *radiance = render->pixels;
    double wanted = 0, found = 0;
    for (size_t i = 0; i < (size_t)t->width * t->height; i++) {
        wt_target_pixel *p = &t->pixels[i];
        p->level = radiance[i];
        wanted += p->mask * sqrtf(fmaxf(wt_vec3_largest(p->value), 0));
        found += p->mask * sqrtf(wt_vec3_largest(p->level));
    }
    if (t->gain_unknown && wanted > 0 && found > 0) t->gain = pow(wanted / found, 2);
}

typedef struct sums {
    double loss, misfit, by_gain, noise_roots, noisy;
} sums;

typedef struct comparing {
    wt_target *target;
    const wt_comparison *in;
    const wt_vec3 *radiance;
    uint32_t band_rows;
    sums bands[BANDS];
} comparing;

// In units of the noise that halves a weight.
static float noise_around(const wt_target *t, uint32_t x, uint32_t y) {
    if (!(t->noise > 0)) return 0;
    float noise = 0, weight = 0;
    for (uint32_t j = y ? y - 1 : 0; j < WT_MIN(y + 2, t->height); j++)
        for (uint32_t i = x ? x - 1 : 0; i < WT_MIN(x + 2, t->width); i++) {
            const wt_target_pixel *p = &t->pixels[(size_t)j * t->width + i];
            float share = i == x && j == y ? OWN_NOISE : 1;
            noise += share * p->noise;
            weight += share;
        }
    return noise / (weight * QUIET * t->noise);
}

// Near the inverse of the variance, which makes the most of a noisy target, and at most 1. Noise
// that is lost in the target's relative `rounding` costs nothing: in a clean picture the noisiest
// pixels are a highlight's, and only they tell roughness and metallic from colour.
static float quietness(const wt_target *t, float noise, float rounding) {
    if (!(t->noise > 0)) return 1;
    return 1 / (1 + noise / (1 + USUAL_SAMPLES * rounding * rounding / (QUIET * t->noise)));
}

static void compare_pixel(const comparing *c, uint32_t x, uint32_t y, sums *band) {
    const wt_target *t = c->target;
    const wt_comparison *in = c->in;
    size_t i = (size_t)y * t->width + x;
    wt_target_pixel *p = &t->pixels[i];
    in->adjoint[i] = in->probe[i] = in->weighted[i] = wt_vec3_make(0, 0, 0);
    if (p->mask == 0) return;
    float gain = (float)t->gain, noise = noise_around(t, x, y);
    wt_vec3 level = wt_vec3_add(p->around, wt_vec3_scale(level_around(t, x, y, true), gain));
    float grey = (level.x + level.y + level.z) / 3;
    uint32_t signs = wt_hash_finish32((x | y << 16) + in->view * 0x9e3779b9u);
    p->fresh_noise = 0;
    for (int k = 0; k < 3; k++) {
        if (isinf(p->doubt.at[k])) continue;
        float scale = (3 * level.at[k] + grey) / 8 + DARKEST * t->typical;
        float miss = (gain * c->radiance[i].at[k] - p->value.at[k]) / scale;
        float doubt = p->doubt.at[k] / (ROUNDING * scale), counts = (float)in->share * p->mask;
        float quiet = quietness(t, noise, p->doubt.at[k] / scale);
        float weight = 2 * counts * quiet / (1 + quiet * doubt * doubt);
        band->loss += counts * miss * miss;
        band->misfit += weight * miss * miss;
        band->by_gain += weight * miss * p->level.at[k] / scale;
        in->adjoint[i].at[k] = weight * miss * gain / scale;
        in->probe[i].at[k] = (signs >> k & 1 ? gain : -gain) * sqrtf(weight) / scale;
        // A texel that starts black must still have a curvature.
        float level_now = fmaxf(gain * p->level.at[k], 0.5f * scale);
        in->weighted[i].at[k] = weight * (level_now / scale) * gain / scale;
        float moved = gain * (c->radiance[i].at[k] - p->level.at[k]) / scale;
        p->fresh_noise += (float)in->samples * fminf(moved * moved, BRIGHTEST);
    }
}

static void compare_rows(void *context, size_t begin, size_t end) {
    comparing *c = context;
    sums band = {0};
    for (size_t y = begin; y < end; y++)
        for (uint32_t x = 0; x < c->target->width; x++) compare_pixel(c, x, (uint32_t)y, &band);
    c->bands[begin / c->band_rows] = band;
}

static void blend_rows(void *context, size_t begin, size_t end) {
    comparing *c = context;
    sums band = c->bands[begin / c->band_rows];
    float blend = c->in->blend;
    for (size_t i = begin * c->target->width; i < end * c->target->width; i++) {
        wt_target_pixel *p = &c->target->pixels[i];
        p->level =
            wt_vec3_add(p->level, wt_vec3_scale(wt_vec3_sub(c->radiance[i], p->level), blend));
        if (c->in->steady) p->noise += blend * (p->fresh_noise - p->noise);
        band.noise_roots += sqrtf(p->noise);
        band.noisy += p->noise > 1e-8f; // a plain background is not
    }
    c->bands[begin / c->band_rows] = band;
}

void wt_target_compare(wt_target *t, const wt_image *render, wt_comparison *comparison) {
    uint32_t rows =
        (uint32_t)WT_MAX(wt_divide_up(t->height, BANDS), wt_divide_up(LEAST_BAND_PIXELS, t->width));
    comparing c = {.target = t, .in = comparison, .radiance = render->pixels, .band_rows = rows};
    wt_parallel_for(t->height, rows, compare_rows, &c);
    wt_parallel_for(t->height, rows, blend_rows, &c);
    sums all = {0};
    for (const sums *band = c.bands; band < c.bands + BANDS; band++)
        all = (sums){all.loss + band->loss, all.misfit + band->misfit, all.by_gain + band->by_gain,
                     all.noise_roots + band->noise_roots, all.noisy + band->noisy};
    comparison->loss = all.loss;
    comparison->misfit = all.misfit;
    comparison->by_gain = all.by_gain;
    t->noise = all.noisy > 0 ? (float)pow(all.noise_roots / all.noisy, 2) : 0;
}

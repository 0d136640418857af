// A pixel's weight comes from its neighbours and from earlier renders. Its own noise, in the target
// or in this render, would favour dark samples, and the fit would come out too dark.
#include "fit/target.h"

#include "base/error.h"
#include "base/hash.h"
#include "base/parallel.h"
#include "base/texel.h"
#include "interop/develop.h"
#include "render/renderer.h"

enum { DEVELOPED_AT_ONCE = 1 << 18, BANDS = 64, LEAST_BAND_PIXELS = 4096 };

static const float DARKEST = 0.05f;   // of the typical value: errors below it count as absolute
static const float ROUNDING = 0.03f;  // a doubt of this share of a value halves its weight
static const float CLIPPED = 0.99f;   // a code above it may stand for any brightness
static const float BRIGHTEST = 1e15f; // its square is finite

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
    for (int c = 0; c < 3; c++) {
        float value = p.value.at[c] = wt_image_value(image, pixel * image->channels + c);
        usable &= fabsf(value) < BRIGHTEST;
        if (image->type == WT_PIXEL_F32) continue;
        usable &= value < CLIPPED && (value > 0 || !clips_black);
        p.value.at[c] = wt_srgb_to_linear(value);
        p.doubt.at[c] = wt_srgb_to_linear(value + 0.5f / 255) - p.value.at[c];
    }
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
        t->gain_unknown = isnan(view->exposure);
        t->gain = t->gain_unknown ? 1 : exp2((double)view->exposure);
        if (view->tonemap != WT_TONEMAP_NONE) WT_TRY(develop(renderer, view->tonemap, t, error));
    }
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

typedef struct comparing {
    wt_target *target;
    uint32_t view, band_rows;
    const wt_vec3 *radiance;
    float root_share, blend;
    wt_vec3 *adjoint, *probe;
    wt_comparison sums[BANDS];
} comparing;

static void compare_pixel(const comparing *c, uint32_t x, uint32_t y, wt_comparison *sums) {
    const wt_target *t = c->target;
    size_t i = (size_t)y * t->width + x;
    const wt_target_pixel *p = &t->pixels[i];
    c->adjoint[i] = c->probe[i] = wt_vec3_make(0, 0, 0);
    if (p->mask == 0) return;
    float gain = (float)t->gain;
    wt_vec3 level = wt_vec3_add(p->around, wt_vec3_scale(level_around(t, x, y, true), gain));
    float grey = (level.x + level.y + level.z) / 3;
    uint32_t signs = wt_hash_finish32((uint32_t)i + c->view * 0x9e3779b9u);
    for (int k = 0; k < 3; k++) {
        float scale = (3 * level.at[k] + grey) / 8 + DARKEST * t->typical;
        float doubt = p->doubt.at[k] / (ROUNDING * scale);
        float root = c->root_share * sqrtf(p->mask / (1 + doubt * doubt)) / scale;
        float miss = root * (gain * c->radiance[i].at[k] - p->value.at[k]);
        sums->loss += miss * miss;
        sums->by_gain += 2 * miss * root * p->level.at[k];
        c->adjoint[i].at[k] = 2 * miss * root * gain;
        c->probe[i].at[k] = (float)(signs >> k & 1 ? M_SQRT2 : -M_SQRT2) * root * gain;
    }
}

static void compare_rows(void *context, size_t begin, size_t end) {
    comparing *c = context;
    wt_comparison sums = {0, 0};
    for (size_t y = begin; y < end; y++)
        for (uint32_t x = 0; x < c->target->width; x++) compare_pixel(c, x, (uint32_t)y, &sums);
    c->sums[begin / c->band_rows] = sums;
}

static void blend_rows(void *context, size_t begin, size_t end) {
    const comparing *c = context;
    for (size_t i = begin * c->target->width; i < end * c->target->width; i++) {
        wt_vec3 *level = &c->target->pixels[i].level;
        *level = wt_vec3_add(*level, wt_vec3_scale(wt_vec3_sub(c->radiance[i], *level), c->blend));
    }
}

wt_comparison wt_target_compare(wt_target *t, uint32_t view, const wt_image *render, double share,
                                float blend, wt_vec3 *adjoint, wt_vec3 *probe) {
    uint32_t rows =
        (uint32_t)WT_MAX(wt_divide_up(t->height, BANDS), wt_divide_up(LEAST_BAND_PIXELS, t->width));
    comparing c = {t,     view,    rows,  render->pixels, (float)sqrt(share),
                   blend, adjoint, probe, {{0, 0}}};
    wt_parallel_for(t->height, rows, compare_rows, &c);
    wt_parallel_for(t->height, rows, blend_rows, &c);
    wt_comparison total = {0, 0};
    for (int i = 0; i < BANDS; i++) {
        total.loss += c.sums[i].loss;
        total.by_gain += c.sums[i].by_gain;
    }
    return total;
}

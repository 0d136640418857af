// For a given number of samples, the picture's mean squared error is least when each block takes
// them in proportion to its standard deviation (Neyman allocation). Giving every block the same
// error would take them in proportion to the variance, and gain nothing on an even share.
#include "render/adaptive.h"

#include "base/error.h"
#include "interop/noise.h"
#include "render/renderer.h"
#include "wavetrace/display.h"

enum { LEAST_SAMPLES = 16, MOST_LEAST_SAMPLES = 128, FULL_PIECES = 8, LONG_PASS_SAMPLES = 64 };
// In a picture exposed to middle grey.
static const float DARK = 0.1f;

void wt_adaptive_release(wt_adaptive *adaptive) {
    wt_buffer_release(&adaptive->earlier);
    wt_buffer_release(&adaptive->errors);
    wt_buffer_release(&adaptive->list);
    free(adaptive->blocks);
    *adaptive = (wt_adaptive){0};
}

// A power of two, since those runs of samples are the best stratified.
static uint32_t least_samples(const wt_render_settings *s) {
    float wanted = s->min_samples
                       ? (float)s->min_samples
                       : WT_CLAMP(1 / s->noise_threshold, LEAST_SAMPLES, MOST_LEAST_SAMPLES);
    uint32_t least = 2;
    while ((float)least < wanted && least < 1u << 31) least *= 2;
    return least;
}

wt_status wt_adaptive_reset(wt_renderer *r, wt_error *error) {
    wt_adaptive *a = &r->adaptive;
    wt_adaptive_release(a);
    if (r->settings.noise_threshold == 0) return WT_OK;
    uint64_t pixels = (uint64_t)r->settings.width * r->settings.height;
    uint64_t blocks = (uint64_t)r->tiles.blocks.x * r->tiles.blocks.y;
    const char *purpose = "adaptive sampling";
    WT_TRY(wt_buffer_create(r->device, pixels * sizeof(float), WT_MEMORY_DEVICE, purpose,
                            &a->earlier, error));
    WT_TRY(wt_buffer_create(r->device, blocks * sizeof(float), WT_MEMORY_READBACK, purpose,
                            &a->errors, error));
    WT_TRY(wt_buffer_create(r->device, blocks * sizeof(uint32_t), WT_MEMORY_TABLE, purpose,
                            &a->list, error));
    a->blocks = wt_allocate_zeroed(blocks, sizeof *a->blocks);
    if (!a->blocks) return wt_fail_memory(error);
    a->least = least_samples(&r->settings);
    a->next_check = a->least / 2;
    a->dark = DARK;
    r->root.listed_blocks = a->list.address;
    return WT_OK;
}

static wt_status measure(wt_renderer *r, wt_error *error) {
    const wt_adaptive *a = &r->adaptive;
    wt_gpu_noise push = {.film = r->film.address,
                         .earlier = a->earlier.address,
                         .result = a->errors.address,
                         .size = r->root.size,
                         .blocks = r->tiles.blocks,
                         .dark = a->dark};
    const wt_kernel *kernel;
    WT_TRY(wt_kernels_get(r->device, &(wt_kernel_desc){.shader = wt_shader_find("noise")}, 1,
                          &kernel, error));
    WT_TRY(wt_commands_begin(r->commands, error));
    wt_commands_push(r->commands, &push, sizeof push);
    wt_commands_launch(r->commands, kernel,
                       (uint32_t)wt_divide_up(push.blocks.x, WT_NOISE_GROUP_SIZE), push.blocks.y);
    return wt_commands_run(r->commands, error);
}

static double block_pixels(const wt_renderer *r, uint32_t x, uint32_t y) {
    return WT_MIN(r->settings.width - x * WT_BLOCK_WIDTH, WT_BLOCK_WIDTH) *
           WT_MIN(r->settings.height - y * WT_BLOCK_HEIGHT, WT_BLOCK_HEIGHT);
}

// Takes in the measurement. Returns the deviation of the picture's noisy parts: the mean of the
// blocks' deviations, each weighted by itself, which an empty background does not lower.
static double typical_deviation(wt_renderer *r) {
    const float *errors = r->adaptive.errors.mapped;
    wt_block_noise *block = r->adaptive.blocks;
    double variances = 0, deviations = 0, squared_error = 0;
    for (uint32_t y = 0; y < r->tiles.blocks.y; y++)
        for (uint32_t x = 0; x < r->tiles.blocks.x; x++, block++, errors++) {
            if (!block->stopped_at) block->variance = *errors * (float)r->stats.samples;
            double pixels = block_pixels(r, x, y);
            variances += pixels * block->variance;
            deviations += pixels * sqrtf(block->variance);
            squared_error += pixels * block->variance /
                             (block->stopped_at ? block->stopped_at : r->stats.samples);
        }
    r->stats.noise = sqrt(squared_error / r->settings.width / r->settings.height);
    return deviations > 0 ? variances / deviations : 0;
}

// A block that has missed the rare bright paths that its neighbours found only looks quiet, and
// stopping it would darken the picture.
static double guarded_deviation(const wt_renderer *r, uint32_t x, uint32_t y) {
    const wt_block_noise *blocks = r->adaptive.blocks;
    wt_uvec2 size = r->tiles.blocks;
    double sum = 0;
    uint32_t count = 0;
    for (uint32_t j = y - (y > 0); j < WT_MIN(y + 2, size.y); j++)
        for (uint32_t i = x - (x > 0); i < WT_MIN(x + 2, size.x); i++, count++)
            sum += blocks[j * size.x + i].variance;
    return sqrt(fmax(blocks[y * size.x + x].variance, sum / count));
}

static void stop_quiet_blocks(wt_renderer *r) {
    wt_adaptive *a = &r->adaptive;
    double typical = typical_deviation(r), threshold = r->settings.noise_threshold;
    uint32_t *list = a->list.mapped, count = 0, samples = r->stats.samples;
    wt_block_noise *block = a->blocks;
    for (uint32_t y = 0; y < r->tiles.blocks.y; y++)
        for (uint32_t x = 0; x < r->tiles.blocks.x; x++, block++) {
            if (block->stopped_at) continue;
            if (guarded_deviation(r, x, y) * typical > samples * threshold * threshold) {
                list[count++] = x * WT_BLOCK_WIDTH | y * WT_BLOCK_HEIGHT << 16;
                continue;
            }
            block->stopped_at = samples;
            a->stopped_pixels += block_pixels(r, x, y);
            a->stopped_samples += block_pixels(r, x, y) * samples;
        }
    a->listed = a->stopped_pixels > 0 ? count : 0;
    r->stats.converged = count == 0;
}

wt_status wt_adaptive_check(wt_renderer *r, wt_error *error) {
    wt_adaptive *a = &r->adaptive;
    if (r->stats.samples == a->least) {
        float exposure;
        WT_TRY(wt_renderer_meter(r, &exposure, error));
        a->dark = DARK * exp2f(-exposure);
    }
    WT_TRY(measure(r, error));
    if (r->stats.samples >= a->least) stop_quiet_blocks(r); // the first check only notes the film
    a->next_check *= 2; // to 0 after 2^31, which ends the checks
    return WT_OK;
}

uint32_t wt_adaptive_begin_pass(wt_adaptive *a, uint32_t slots, uint32_t most) {
    uint32_t room = WT_MAX(slots / WT_BLOCK_SLOTS, 1);
    uint32_t samples = WT_CLAMP(FULL_PIECES * room / a->listed, 1, WT_MIN(most, room));
    // The more samples a pass has, the less of it is its last, half-empty batch.
    uint64_t passes = wt_divide_up(most, LONG_PASS_SAMPLES);
    uint32_t even = passes ? (uint32_t)wt_divide_up(most, passes) : 0;
    if (a->long_passes) samples = WT_MAX(samples, WT_MIN(even, room / LONG_PASS_SAMPLES));
    a->pieces = (uint32_t)wt_divide_up(a->listed, WT_MAX(room / WT_MAX(samples, 1), 1));
    return samples;
}

wt_gpu_batch wt_adaptive_batch(const wt_adaptive *a, uint32_t piece, uint32_t samples) {
    uint32_t first = (uint32_t)((uint64_t)piece * a->listed / a->pieces);
    uint32_t end = (uint32_t)((uint64_t)(piece + 1) * a->listed / a->pieces);
    wt_gpu_batch batch = wt_tiles_blocks(end - first, samples);
    batch.first_listed = first;
    return batch;
}

double wt_adaptive_mean_samples(const wt_renderer *r) {
    const wt_adaptive *a = &r->adaptive;
    if (a->stopped_pixels == 0) return r->stats.samples;
    double pixels = (double)r->settings.width * r->settings.height;
    return (a->stopped_samples + (pixels - a->stopped_pixels) * r->stats.samples) / pixels;
}

void wt_adaptive_count(const wt_renderer *r, float *pixels) {
    const wt_block_noise *blocks = r->adaptive.blocks;
    for (uint32_t y = 0; y < r->settings.height; y++)
        for (uint32_t x = 0; x < r->settings.width; x++) {
            size_t block = y / WT_BLOCK_HEIGHT * r->tiles.blocks.x + x / WT_BLOCK_WIDTH;
            uint32_t stopped_at = blocks ? blocks[block].stopped_at : 0;
            *pixels++ = (float)(stopped_at ? stopped_at : r->stats.samples);
        }
}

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
    wt_cells_release(&adaptive->cells);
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
    WT_TRY(wt_buffer_create(r->device, blocks * WT_BLOCK_CELLS * sizeof(wt_vec2),
                            WT_MEMORY_READBACK, purpose, &a->errors, error));
    WT_TRY(wt_buffer_create(r->device, blocks * sizeof(wt_listed_block), WT_MEMORY_TABLE, purpose,
                            &a->list, error));
    if (!wt_cells_make(&a->cells, (wt_uvec2){r->settings.width, r->settings.height},
                       r->tiles.blocks))
        return wt_fail_memory(error);
    // The checks use both, and the GPU would idle while they compiled.
    const wt_kernel_desc descs[] = {{.shader = wt_shader_find("noise")},
                                    {.shader = wt_shader_find("display_meter")}};
    const wt_kernel *kernels[WT_COUNT(descs)];
    WT_TRY(wt_kernels_get(r->device, descs, WT_COUNT(descs), kernels, error));
    a->kernel = kernels[0];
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
                         .cells = a->cells.size,
                         .dark = a->dark};
    WT_TRY(wt_commands_begin(r->commands, error));
    wt_commands_push(r->commands, &push, sizeof push);
    wt_commands_launch(r->commands, a->kernel,
                       (uint32_t)wt_divide_up(push.cells.x, WT_NOISE_GROUP_SIZE), push.cells.y);
    return wt_commands_run(r->commands, error);
}

static void stop_quiet_cells(wt_renderer *r) {
    wt_adaptive *a = &r->adaptive;
    const wt_cell_sums *sums = &a->cells.sums;
    wt_cells_judge(&a->cells, a->errors.mapped, r->stats.samples, r->settings.noise_threshold);
    r->stats.noise = sqrt(sums->squared_error / r->settings.width / r->settings.height);
    r->stats.converged = sums->going == 0;
    if (sums->stopped > 0)
        a->listed = wt_cells_list(&a->cells, (wt_uvec2){0, 0}, a->cells.blocks, a->list.mapped);
}

wt_status wt_adaptive_check(wt_renderer *r, wt_error *error) {
    wt_adaptive *a = &r->adaptive;
    if (r->stats.samples == a->least) {
        float exposure;
        WT_TRY(wt_renderer_meter(r, &exposure, error));
        a->dark = DARK * exp2f(-exposure);
    }
    WT_TRY(measure(r, error));
    if (r->stats.samples >= a->least) stop_quiet_cells(r); // the first check only notes the film
    a->next_check *= 2;                                    // to 0 after 2^31, which ends the checks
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
    const wt_cell_sums *sums = &r->adaptive.cells.sums;
    if (sums->stopped == 0) return r->stats.samples;
    double pixels = (double)r->settings.width * r->settings.height;
    return (sums->stopped_samples + (pixels - sums->stopped) * r->stats.samples) / pixels;
}

void wt_adaptive_count(const wt_renderer *r, float *pixels) {
    for (uint32_t y = 0; y < r->settings.height; y++)
        for (uint32_t x = 0; x < r->settings.width; x++) {
            uint32_t stopped_at = wt_cells_stopped_at(&r->adaptive.cells, x, y);
            *pixels++ = (float)(stopped_at ? stopped_at : r->stats.samples);
        }
}

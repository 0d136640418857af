#include "render/guides.h"

#include "base/error.h"
#include "render/renderer.h"
#include "wavetrace/denoise.h"
#include "wavetrace/display.h"

static wt_status trace(wt_renderer *r, wt_gpu_batch batch, wt_error *error) {
    wt_gpu_root root = r->root;
    root.film = r->guides.address;
    wt_recorder recorder = {
        .commands = r->commands, .plan = &r->plan, .program = &r->program, .queues = &r->queues};
    batch.first_sample = r->settings.sample_offset + r->guide_samples;
    WT_TRY(wt_commands_begin(r->commands, error));
    wt_commands_bind(r->commands, r->world.materials.bindings, &root, sizeof root);
    wt_commands_push(r->commands, &batch, sizeof batch);
    wt_schedule_launch(&recorder, WT_ROLE_GUIDES, batch.slot_count / batch.samples);
    return wt_commands_run(r->commands, error);
}

static wt_status trace_up_to(wt_renderer *r, uint32_t goal, wt_error *error) {
    if (r->guide_samples >= goal) return WT_OK;
    WT_TRY(wt_program_compile(&r->program, 1u << WT_ROLE_GUIDES, r->device, &r->plan, &r->world,
                              error));
    uint32_t slots = wt_plan_slots(&r->plan);
    wt_tiles tiles = wt_tiles_make(r->settings.width, r->settings.height, slots, 0);
    uint32_t most = WT_MAX(slots / WT_BLOCK_SLOTS / (tiles.blocks.x * tiles.blocks.y), 1);
    while (r->guide_samples < goal) {
        uint32_t samples = WT_MIN(goal - r->guide_samples, most);
        for (uint32_t tile = 0; tile < wt_tiles_count(&tiles); tile++)
            WT_TRY(trace(r, wt_tiles_batch(&tiles, tile, samples), error));
        r->guide_samples += samples;
    }
    return WT_OK;
}

wt_status wt_guides_follow_film(wt_renderer *r, wt_error *error) {
    return trace_up_to(r, r->settings.guides ? WT_MIN(r->stats.samples, WT_GUIDE_SAMPLES) : 0,
                       error);
}

typedef struct averaging {
    const wt_guides *guides;
    float share;
} averaging;

static void average_range(void *context, const void *records, size_t first, size_t count) {
    const averaging *a = context;
    wt_vec3 *albedo = a->guides->albedo.pixels, *normal = a->guides->normal.pixels;
    float *emission = a->guides->emission.pixels;
    const wt_gpu_guide *sum = records;
    for (size_t i = first; i < first + count; i++, sum++) {
        wt_vec3 mean = wt_vec3_scale(sum->albedo, a->share);
        albedo[i] = wt_vec3_make(WT_MIN(mean.x, 1), WT_MIN(mean.y, 1), WT_MIN(mean.z, 1));
        normal[i] = wt_vec3_scale(sum->normal, a->share);
        emission[i] = sum->emission * a->share;
    }
}

static wt_status average(const wt_renderer *r, wt_guides *guides, wt_error *error) {
    uint32_t width = r->settings.width, height = r->settings.height;
    WT_TRY(wt_image_allocate(&guides->albedo, width, height, 3, WT_PIXEL_F32, error));
    WT_TRY(wt_image_allocate(&guides->normal, width, height, 3, WT_PIXEL_F32, error));
    WT_TRY(wt_image_allocate(&guides->emission, width, height, 1, WT_PIXEL_F32, error));
    wt_buffer_span span = {&r->guides, 0, (size_t)width * height, sizeof(wt_gpu_guide)};
    averaging a = {guides, 1.0f / (float)WT_MAX(r->guide_samples, 1)};
    return wt_buffer_visit(span, average_range, &a, error);
}

wt_status wt_renderer_read_guides(wt_renderer *r, wt_guides *guides, wt_error *error) {
    *guides = (wt_guides){0};
    WT_TRY(wt_renderer_require_commit(r, error));
    if (!r->settings.guides)
        return wt_fail(error, WT_ERROR_INVALID_ARGUMENT,
                       "the denoiser's guides were not asked for in the settings");
    // However few samples the film has: the denoiser would take noise in the guides for detail.
    wt_status status = r->guide_samples ? WT_OK : trace_up_to(r, WT_GUIDE_SAMPLES, error);
    r->committed = status == WT_OK;
    WT_TRY(status);
    WT_TRY(wt_renderer_meter(r, &guides->exposure, error));
    status = average(r, guides, error);
    if (status != WT_OK) wt_guides_release(guides);
    return status;
}

void wt_guides_release(wt_guides *guides) {
    wt_image_release(&guides->albedo);
    wt_image_release(&guides->normal);
    wt_image_release(&guides->emission);
}

// Reading the film and the other outputs back to the host.
#include "base/error.h"
#include "base/parallel.h"
#include "render/noise.h"
#include "render/renderer.h"

static wt_status trace_first_hits(wt_renderer *r, wt_error *error) {
    WT_TRY(wt_program_compile(&r->program, 1u << WT_ROLE_FIRST_HIT, r->device, &r->plan, &r->world,
                              error));
    WT_TRY(wt_buffer_create(r->device, r->film.bytes, WT_MEMORY_DEVICE, "depth and normals",
                            &r->first_hits, error));
    wt_gpu_root root = r->root;
    root.film = r->first_hits.address;
    wt_recorder recorder = {r->commands, &r->plan, &r->program, &r->queues, NULL, false};
    for (uint32_t tile = 0; tile < wt_tiles_count(&r->tiles); tile++) {
        wt_gpu_batch batch = wt_tiles_batch(&r->tiles, tile, 1);
        WT_TRY(wt_commands_begin(r->commands, error));
        wt_commands_bind(r->commands, r->world.materials.bindings, &root, sizeof root);
        wt_commands_push(r->commands, &batch, sizeof batch);
        wt_schedule_launch(&recorder, WT_ROLE_FIRST_HIT, batch.slot_count);
        WT_TRY(wt_commands_submit(r->commands, error));
        WT_TRY(wt_commands_wait(r->commands, error));
    }
    return WT_OK;
}

// Takes some of each pixel's four floats.
typedef struct selection {
    const float *from;
    wt_image *to;
} selection;

static void select_channels(void *context, size_t begin, size_t end) {
    const selection *s = context;
    float *to = s->to->pixels;
    size_t channels = s->to->channels;
    for (size_t i = begin; i < end; i++)
        for (size_t c = 0; c < channels; c++) to[i * channels + c] = s->from[i * 4 + c];
}

static void depth_to_distance(const wt_renderer *r, wt_image *image) {
    if (r->plan.scene_features & WT_SCENE_ORTHOGRAPHIC) return;
    float *pixel = image->pixels;
    double step = r->root.camera.pixel_size;
    for (uint32_t y = 0; y < image->height; y++) {
        double v = (y + 0.5 - image->height / 2.0) * step;
        for (uint32_t x = 0; x < image->width; x++) {
            double u = (x + 0.5 - image->width / 2.0) * step;
            *pixel++ *= (float)sqrt(1 + u * u + v * v);
        }
    }
}

wt_status wt_renderer_read(wt_renderer *r, wt_aov aov, wt_image *image, wt_error *error) {
    *image = (wt_image){0};
    WT_TRY(wt_renderer_require_commit(r, error));
    if ((unsigned)aov >= WT_AOV_COUNT)
        return wt_fail(error, WT_ERROR_INVALID_ARGUMENT, "output %d is unknown", (int)aov);
    if (wt_noise_has_output(aov)) return wt_noise_read(r, aov, image, error);
    if (aov != WT_AOV_COLOR && !r->first_hits.handle) {
        wt_status traced = trace_first_hits(r, error);
        r->committed = traced == WT_OK;
        WT_TRY(traced);
    }
    const wt_buffer *source = aov == WT_AOV_COLOR ? &r->film : &r->first_hits;
    float *pixels = wt_allocate(source->bytes, 1);
    if (!pixels) return wt_fail_memory(error);
    bool depth = aov == WT_AOV_DEPTH || aov == WT_AOV_DISTANCE;
    wt_status status = wt_buffer_download(source, pixels, source->bytes, error);
    if (status == WT_OK)
        status = wt_image_allocate(image, r->settings.width, r->settings.height, depth ? 1 : 3,
                                   WT_PIXEL_F32, error);
    if (status == WT_OK)
        wt_parallel_for((size_t)image->width * image->height, 1 << 17, select_channels,
                        &(selection){pixels + (depth ? 3 : 0), image});
    if (status == WT_OK && aov == WT_AOV_DISTANCE) depth_to_distance(r, image);
    free(pixels);
    return status;
}

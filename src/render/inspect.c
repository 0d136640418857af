// Picking with one ray, and reading the queues' counters.
#include "wavetrace/inspect.h"

#include "base/error.h"
#include "render/read.h"

typedef struct answers {
    wt_gpu_identity identity;
    wt_vec4 position, normal;
} answers;

// The root of a picture of one pixel, whose centre lies at that place in the real one.
static wt_gpu_root aim(const wt_renderer *r, double x, double y) {
    wt_gpu_root root = r->root;
    wt_gpu_camera *camera = &root.camera;
    float right = (float)((x - 0.5) * root.size.x) * camera->pixel_size;
    float up = (float)((0.5 - y) * root.size.y) * camera->pixel_size;
    wt_vec3 *moved =
        r->plan.scene_features & WT_SCENE_ORTHOGRAPHIC ? &camera->position : &camera->forward;
    for (int i = 0; i < 3; i++) moved->at[i] += right * camera->right.at[i] + up * camera->up.at[i];
    root.size = (wt_uvec2){1, 1};
    return root;
}

static wt_status trace(wt_renderer *r, wt_gpu_root root, const wt_buffer *buffer, wt_error *error) {
    static const uint32_t kinds[] = {WT_FIRST_IDENTITY, WT_FIRST_POSITION, WT_FIRST_NORMAL};
    wt_tiles tiles = wt_tiles_make(1, 1, WT_BLOCK_SLOTS, 0);
    for (size_t i = 0; i < WT_COUNT(kinds); i++) {
        root.film = buffer->address + i * sizeof(wt_vec4);
        WT_TRY(wt_trace_first_hits(r, &root, &tiles, kinds[i], error));
    }
    return WT_OK;
}

wt_status wt_renderer_pick(wt_renderer *r, double x, double y, wt_pick *pick, wt_error *error) {
    *pick = (wt_pick){0};
    WT_TRY(wt_renderer_require_commit(r, error));
    if (!(x >= 0 && x <= 1 && y >= 0 && y <= 1))
        return wt_fail(error, WT_ERROR_INVALID_ARGUMENT, "(%g, %g) is outside the picture", x, y);
    wt_buffer buffer;
    WT_TRY(wt_buffer_create(r->device, sizeof(answers), WT_MEMORY_READBACK, "picking", &buffer,
                            error));
    wt_status status = trace(r, aim(r, x, y), &buffer, error);
    r->committed = status == WT_OK;
    const answers *found = buffer.mapped;
    if (status == WT_OK && found->identity.instance) {
        const double *origin = r->world.origin;
        wt_vec4 p = found->position;
        *pick = (wt_pick){found->identity.instance,
                          found->identity.material,
                          found->normal.w,
                          {p.x + origin[0], p.y + origin[1], p.z + origin[2]}};
    }
    wt_buffer_release(&buffer);
    return status;
}

wt_status wt_renderer_queue_fill(wt_renderer *r, wt_queue_fill *fill, wt_error *error) {
    *fill = (wt_queue_fill){0};
    WT_TRY(wt_renderer_require_commit(r, error));
    if (!r->plan.wavefront || r->stats.samples == 0) return WT_OK;
    const wt_buffer *counters = &r->queues.counters;
    wt_gpu_queue *queues = wt_allocate(counters->bytes, 1);
    if (!queues) return wt_fail_memory(error);
    wt_status status = wt_buffer_download(counters, queues, counters->bytes, error);
    if (status == WT_OK) {
        fill->capacity = r->plan.pool_size;
        fill->steps = WT_MIN(wt_plan_steps(&r->plan), WT_MAX_FILL_STEPS);
        fill->parked = queues[wt_queues_parked(&r->plan)].count;
    }
    for (uint32_t step = 0; step < fill->steps; step++) {
        const wt_gpu_queue *own = queues + step * WT_QUEUES_PER_STEP;
        // Unless one kernel takes them through their first segment, new paths join the others.
        fill->paths[step] =
            own[WT_QUEUE_PATHS].count + (r->plan.fused_primary ? own[WT_QUEUE_FRESH].count : 0);
        fill->shadow_rays[step] = own[WT_QUEUE_SHADOWS].count;
    }
    free(queues);
    return status;
}

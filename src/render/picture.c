#include "render/picture.h"

#include "base/error.h"
#include "interop/scale.h"
#include "render/renderer.h"

static uint32_t traced_side(uint32_t side, float scale) {
    return WT_MAX((uint32_t)lround((double)side * scale), 1);
}

wt_status wt_picture_plan(wt_picture *picture, wt_render_settings *s, wt_error *error) {
    if (!(s->render_scale >= WT_MIN_RENDER_SCALE && s->render_scale <= 1))
        return wt_fail(error, WT_ERROR_INVALID_ARGUMENT, "the render scale must be from %g to 1",
                       WT_MIN_RENDER_SCALE);
    picture->size = (wt_uvec2){s->width, s->height};
    picture->processed = s->render_scale < 1;
    if (picture->processed && (s->transparent || s->shadow_catcher))
        return wt_fail(error, WT_ERROR_INVALID_ARGUMENT,
                       "a transparent picture cannot have a render scale");
    s->width = traced_side(s->width, s->render_scale);
    s->height = traced_side(s->height, s->render_scale);
    return WT_OK;
}

wt_status wt_picture_prepare(wt_renderer *r, wt_error *error) {
    wt_picture *p = &r->picture;
    p->current = false;
    if (!p->processed) return WT_OK;
    uint64_t bytes = (uint64_t)p->size.x * p->size.y * sizeof(wt_vec4);
    if (p->finished.bytes < bytes) {
        wt_buffer_release(&p->finished);
        WT_TRY(wt_buffer_create(r->device, bytes, WT_MEMORY_DEVICE, "the finished picture",
                                &p->finished, error));
    }
    return wt_kernels_get(r->device, &(wt_kernel_desc){.shader = wt_shader_find("scale_spatial")},
                          1, &p->scaler, error);
}

void wt_picture_record(wt_renderer *r, wt_commands *commands) {
    wt_picture *p = &r->picture;
    p->current = true;
    wt_gpu_scale push = {r->film.address, p->finished.address, r->root.size, p->size};
    wt_commands_push(commands, &push, sizeof push);
    wt_commands_launch(commands, p->scaler,
                       (uint32_t)wt_divide_up(p->size.x, WT_PICTURE_GROUP_WIDTH),
                       (uint32_t)wt_divide_up(p->size.y, WT_PICTURE_GROUP_HEIGHT));
}

wt_status wt_picture_finish(wt_renderer *r, wt_picture_view *view, wt_error *error) {
    WT_TRY(wt_team_settle(r, error));
    wt_picture *p = &r->picture;
    if (!r->film.address)
        return wt_fail(error, WT_ERROR_INVALID_ARGUMENT, "there is no picture before a commit");
    *view = p->processed ? (wt_picture_view){&p->finished, p->size}
                         : (wt_picture_view){&r->film, {r->settings.width, r->settings.height}};
    if (!r->film_is_stale && (!p->processed || p->current)) return WT_OK;
    WT_TRY(wt_renderer_require_commit(r, error));
    WT_TRY(wt_commands_begin(r->commands, error));
    if (r->film_is_stale) wt_commands_fill(r->commands, &r->film, 0, r->film.bytes, 0);
    r->film_is_stale = false;
    wt_commands_barrier(r->commands);
    if (p->processed) wt_picture_record(r, r->commands);
    return wt_commands_run(r->commands, error);
}

void wt_picture_release(wt_picture *picture) {
    wt_buffer_release(&picture->finished);
    *picture = (wt_picture){0};
}

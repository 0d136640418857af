#include "render/stack.h"

#include "base/error.h"
#include "gpu/upload.h"
#include "render/renderer.h"

enum { MOST_VIEWS = 256, MOST_PIXELS = 1 << 20 };

// Whether a pixel depends on nothing but its own paths.
static bool is_plain(const wt_render_settings *s) {
    return !wt_render_keeps_history(s) && s->noise_threshold == 0 && s->render_scale == 1 &&
           !s->debug_view && !s->aovs && !s->transparent && !s->shadow_catcher && s->width &&
           s->height;
}

// The kernels, and the width of the cones that filter textures, follow the first camera.
static bool are_alike(const wt_camera_desc *a, const wt_camera_desc *b) {
    return a->projection == b->projection && (a->aperture_radius > 0) == (b->aperture_radius > 0) &&
           (a->projection == WT_PROJECTION_ORTHOGRAPHIC ||
            a->vertical_fov_radians == b->vertical_fov_radians);
}

uint32_t wt_stack_size(const wt_renderer *r, const wt_render_settings *s,
                       const wt_camera_desc *cameras, uint32_t count) {
    if (r->team || !is_plain(s)) return 1;
    uint64_t most =
        WT_MIN(MOST_PIXELS / ((uint64_t)s->width * s->height), WT_MAX_PICTURE_SIDE / s->height);
    most = WT_MIN(WT_MIN(most, MOST_VIEWS), count);
    uint32_t size = 1;
    while (size < most && are_alike(&cameras[0], &cameras[size])) size++;
    return size;
}

wt_status wt_stack_place(wt_renderer *r, const wt_scene *scene, wt_error *error) {
    wt_stack *stack = &r->stack;
    wt_gpu_camera cameras[MOST_VIEWS];
    uint32_t height = r->settings.height / stack->count;
    for (uint32_t i = 0; i < stack->count; i++)
        cameras[i] = wt_renderer_place_camera(r, scene, &stack->cameras[i], height);
    WT_TRY(wt_buffer_reserve(r->device, sizeof cameras, 0, "cameras", &stack->buffer, error));
    r->root.camera = cameras[0];
    r->root.stacked_cameras = stack->buffer.address;
    r->root.stacked_height = height;
    wt_upload_order(r->device); // an earlier commit may have written it too
    return wt_buffer_write(&stack->buffer, 0, cameras, stack->count * sizeof *cameras, error);
}

#include "render/debug_view.h"

#include "base/error.h"
#include "interop/debug_view.h"
#include "render/renderer.h"

_Static_assert(WT_DEBUG_ARCHETYPE == WT_VIEW_ARCHETYPE && WT_DEBUG_DIRECT_M == WT_VIEW_DIRECT_M &&
                   WT_DEBUG_COVERAGE == WT_VIEW_COVERAGE,
               "the kernel numbers views as the API does");

wt_status wt_debug_view_check(const wt_render_settings *s, wt_traversal traversal,
                              wt_error *error) {
    wt_debug_view view = s->debug_view;
    if ((unsigned)view >= WT_DEBUG_VIEW_COUNT)
        return wt_fail(error, WT_ERROR_INVALID_ARGUMENT, "debug_view %d is unknown", (int)view);
    bool reservoirs = view >= WT_DEBUG_DIRECT_M && view <= WT_DEBUG_COVERAGE;
    bool indirect = view == WT_DEBUG_INDIRECT_M || view == WT_DEBUG_INDIRECT_WEIGHT;
    const char *lack = NULL;
    if (reservoirs && s->restir == WT_RESTIR_OFF) lack = "--restir";
    if (indirect && s->restir < WT_RESTIR_GI) lack = "--restir=gi or --restir=pt";
    if (view == WT_DEBUG_CACHE && !s->nrc) lack = "--nrc";
    if (view == WT_DEBUG_TRAVERSAL_COST &&
        (traversal == WT_TRAVERSAL_QUERY || traversal == WT_TRAVERSAL_PIPELINE))
        lack = "--traversal compute: a driver does not tell its cost";
    return lack ? wt_fail(error, WT_ERROR_INVALID_ARGUMENT, "this --debug-view needs %s", lack)
                : WT_OK;
}

static wt_status draw(wt_renderer *r, wt_error *error) {
    wt_program_kernel kernel;
    wt_kernel_desc desc = wt_program_describe("debug_view", true, r->settings.debug_view, r->device,
                                              &r->plan, &r->world);
    WT_TRY(wt_program_get(r->device, &desc, 1, &kernel, error));
    wt_gpu_root root = r->root;
    root.film = r->debug_view.address;
    for (uint32_t tile = 0; tile < wt_tiles_count(&r->tiles); tile++) {
        wt_gpu_batch batch = wt_tiles_batch(&r->tiles, tile, 1);
        batch.first_sample = r->settings.sample_offset + WT_MAX(r->stats.samples, 1) - 1;
        WT_TRY(wt_commands_begin(r->commands, error));
        wt_commands_bind(r->commands, r->world.materials.bindings, &root, sizeof root);
        wt_commands_push(r->commands, &batch, sizeof batch);
        wt_program_launch(r->commands, &r->plan, &kernel, batch.slot_count);
        WT_TRY(wt_commands_run(r->commands, error));
    }
    return WT_OK;
}

wt_status wt_debug_view_draw(wt_renderer *r, wt_gpu_display *display, wt_error *error) {
    if (r->settings.debug_view == WT_DEBUG_NONE || r->settings.debug_view == WT_DEBUG_CACHE)
        return WT_OK;
    WT_TRY(wt_renderer_require_commit(r, error));
    WT_TRY(wt_commands_wait(r->commands, error)); // an export may still read the last view
    wt_uvec2 size = r->root.size;
    WT_TRY(wt_buffer_reserve(r->device, sizeof(uint32_t) * size.x * size.y, 0, "the debug view",
                             &r->debug_view, error));
    display->view = r->debug_view.address;
    display->view_size = size;
    return draw(r, error);
}

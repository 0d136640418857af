// Setting up a fit.
#include "fit/fit.h"

#include "base/error.h"
#include "interop/replay.h"
#include "render/renderer.h"

enum {
    CPU_PATHS = 2 << 20, // in a late step, over all views
    GPU_PATHS = 32 << 20,
    // The noise of a render multiplies that of its replay, so few pixels with many samples tell
    // more than the reverse. Large targets are reduced until a late step has about so many.
    WANTED_SAMPLES = 32,
    SHARDS = 1024,
    MOST_PART_CELLS = 1 << 25,
};

wt_fit_desc wt_fit_defaults(void) {
    wt_fit_desc desc = {.tolerance = 0.004f, .settings = wt_render_defaults()};
    desc.settings.edits = WT_EDITS_EXACT; // so that a fit repeats
    return desc;
}

static wt_status check(const wt_fit_desc *desc, wt_error *error) {
    uint64_t objects = (uint64_t)desc->material_count + desc->light_count;
    if (!desc->view_count || !objects)
        return wt_fail(error, WT_ERROR_INVALID_ARGUMENT,
                       "a fit needs a view, and a material or a light");
    if (objects > WT_MAX_FIT_OBJECTS)
        return wt_fail(error, WT_ERROR_LIMIT,
                       "%llu materials and lights, but a fit takes %d at most",
                       (unsigned long long)objects, WT_MAX_FIT_OBJECTS);
    if (!(desc->tolerance >= 0))
        return wt_fail(error, WT_ERROR_INVALID_ARGUMENT, "the tolerance must not be negative");
    return wt_replay_check_settings(&desc->settings, error);
}

double wt_fit_late_paths(const wt_fit *f) {
    return wt_device_get_info(f->renderer->device)->type == WT_DEVICE_CPU ? CPU_PATHS : GPU_PATHS;
}

static wt_status make_target(wt_fit *f, const wt_fit_desc *desc, uint32_t index, wt_error *error) {
    wt_target *t = &f->targets[index];
    WT_TRY(wt_target_make(f->renderer, &desc->views[index], t, error));
    uint32_t factor = desc->reduction;
    for (uint32_t i = 0; !factor && i < desc->material_count; i++)
        if (desc->materials[i].parameters & WT_PARAMETER_BASE_COLOR_TEXTURE) factor = 1;
    if (!factor)
        factor =
            wt_target_choose_reduction(t, wt_fit_late_paths(f) / WANTED_SAMPLES / desc->view_count);
    if (factor > 1 && index == 0)
        wt_log_write(desc->log, WT_LOG_NOTICE, "comparing blocks of %ux%u pixels", factor, factor);
    return wt_target_finish(t, factor, error);
}

static wt_status make_targets(wt_fit *f, const wt_fit_desc *desc, wt_error *error) {
    const wt_fit_view *views = desc->views;
    if (!(f->targets = wt_allocate_zeroed(f->desc.view_count, sizeof *f->targets)))
        return wt_fail_memory(error);
    size_t largest = 0;
    for (uint32_t i = 0; i < f->desc.view_count; i++) {
        wt_target *t = &f->targets[i];
        WT_TRY(wt_error_context(error, make_target(f, desc, i, error), "%s",
                                views[i].name ? views[i].name : "a view"));
        f->pixels += (double)t->width * t->height;
        f->counted += t->counted;
        largest = WT_MAX(largest, (size_t)t->width * t->height);
    }
    f->adjoint = wt_allocate(largest, sizeof *f->adjoint);
    f->probe = wt_allocate(largest, sizeof *f->probe);
    f->weighted = wt_allocate(largest, sizeof *f->weighted);
    return f->adjoint && f->probe && f->weighted ? WT_OK : wt_fail_memory(error);
}

static wt_status create(wt_fit *f, const wt_fit_desc *desc, wt_error *error) {
    WT_TRY(check(desc, error));
    WT_TRY(make_targets(f, desc, error));
    WT_TRY(wt_values_make(f->scene, desc, f->targets, &f->values, error));
    uint32_t count = (uint32_t)f->values.list.count, shards = SHARDS;
    size_t sums = (f->values.materials.count + f->values.lights.count) * WT_SUMS_PER_ROW;
    while (shards < 4 * count && 2 * sums * shards <= MOST_PART_CELLS) shards *= 2;
    while (shards > 1 && sums * shards > MOST_PART_CELLS) shards /= 2;
    f->parts = (wt_gradient_parts){shards, wt_allocate(sums * shards, sizeof(float))};
    if (!f->parts.values) return wt_fail_memory(error);
    WT_TRY(wt_newton_make(count, shards, &f->newton, error));
    for (uint32_t i = 0; i < count; i++)
        f->newton.unknowns[i].estimate = f->values.list.items[i].start;
    f->state.steps = desc->steps                ? desc->steps
                     : f->values.textures.count ? WT_FIT_TEXTURE_STEPS
                                                : WT_FIT_USUAL_STEPS;
    f->state.error = INFINITY;
    return WT_OK;
}

wt_status wt_fit_create(wt_renderer *renderer, wt_scene *scene, const wt_fit_desc *desc,
                        wt_fit **fit, wt_error *error) {
    wt_fit *made = *fit = calloc(1, sizeof *made);
    if (!made) return wt_fail_memory(error);
    *made = (wt_fit){.renderer = renderer, .scene = scene, .desc = *desc};
    wt_status status = create(made, desc, error);
    if (status == WT_OK) return WT_OK;
    wt_fit_destroy(made);
    *fit = NULL;
    return status;
}

void wt_fit_destroy(wt_fit *fit) {
    if (!fit) return;
    wt_newton_release(&fit->newton);
    free(fit->parts.values);
    wt_values_release(&fit->values);
    free(fit->weighted);
    free(fit->probe);
    free(fit->adjoint);
    for (uint32_t i = 0; fit->targets && i < fit->desc.view_count; i++)
        wt_target_release(&fit->targets[i]);
    free(fit->targets);
    free(fit);
}

float wt_fit_exposure(const wt_fit *fit, uint32_t view) {
    return view < fit->desc.view_count ? (float)log2(fit->targets[view].gain) : NAN;
}

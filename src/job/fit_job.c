// Running a fit by names and files, and saving what it finds.
#include "wavetrace/job_fit.h"

#include "base/vector.h"
#include "job/fit_views.h"
#include "job/overrides.h"
#include "scene/names.h"
#include "wavetrace/image_file.h"

#include <stdio.h>
#include <string.h>

static const char ENVIRONMENT[] = "environment";

// What one name stands for. A light with no objects is the environment.
typedef struct subject {
    const char *key;
    wt_object_kind kind;
    wt_index_list objects;
    uint32_t parameters;
    void *ids;
} subject;

typedef struct run {
    wt_job *job;
    wt_scene *scene;
    subject subjects[WT_MAX_FIT_OBJECTS];
    uint32_t subject_count;
    wt_fit_views views;
    wt_fit *fit;
    wt_path partial;
} run;

// Takes over `objects`. A material that is named again gains the parameters.
static wt_status add_subject(run *r, subject added, wt_error *error) {
    for (subject *s = r->subjects; s < r->subjects + r->subject_count; s++) {
        if (s->kind != added.kind || s->objects.count != added.objects.count ||
            (s->objects.count && *s->objects.items != *added.objects.items))
            continue;
        s->parameters |= added.parameters;
        free(added.objects.items);
        return WT_OK;
    }
    if (r->subject_count == WT_MAX_FIT_OBJECTS) {
        free(added.objects.items);
        return wt_fail(error, WT_ERROR_LIMIT, "a fit takes %d materials and lights at most",
                       WT_MAX_FIT_OBJECTS);
    }
    r->subjects[r->subject_count++] = added;
    return WT_OK;
}

static wt_status find_subjects(run *r, wt_object_kind kind, wt_texts keys, uint32_t parameters,
                               wt_error *error) {
    if (keys.count == 0) return WT_OK;
    wt_names names;
    wt_status status = wt_names_gather(r->scene, kind, &names, error);
    for (uint32_t i = 0; i < keys.count && status == WT_OK; i++) {
        subject s = {.key = keys.items[i], .kind = kind, .parameters = parameters};
        bool sky = kind == WT_OBJECT_LIGHT && strcmp(s.key, ENVIRONMENT) == 0;
        status = wt_names_find(&names, s.key, &s.objects, sky ? NULL : error);
        if (status == WT_OK || sky)
            status = add_subject(r, s, error);
        else
            free(s.objects.items);
    }
    wt_names_release(&names);
    return wt_error_context(error, status, "%s", r->job->path);
}

static wt_status check_output(const run *r, const char *path, wt_error *error) {
    WT_TRY(wt_file_check_output(path, error));
    bool read = wt_asset_has_read(r->job->asset, path) ||
                wt_is_same_file(path, r->job->options.environment) ||
                wt_is_same_file(path, r->job->options.camera_path);
    for (uint32_t i = 0; i < r->views.count; i++)
        read |= wt_is_same_file(path, r->views.views[i].name) ||
                wt_is_same_file(path, r->views.files[i].mask_path);
    if (!read) return WT_OK;
    return wt_fail(error, WT_ERROR_INVALID_ARGUMENT,
                   "%s: the fit reads this file, so it is not overwritten; choose another name",
                   path);
}

static wt_status check_outputs(run *r, wt_error *error) {
    const char *output = r->job->options.fit.output;
    WT_TRY(wt_output_path(&(wt_options){.output = output}, 0, true, &r->partial, error));
    size_t textures = r->job->overrides ? r->job->overrides->textures.count : 0;
    for (uint32_t i = 0; i < r->subject_count; i++)
        textures += (r->subjects[i].parameters & WT_PARAMETER_BASE_COLOR_TEXTURE) != 0;
    const char *files[] = {output, r->partial.text};
    for (size_t i = 0; i < WT_COUNT(files); i++) {
        WT_TRY(check_output(r, files[i], error));
        for (size_t number = 0; number < textures; number++) {
            wt_path path;
            WT_TRY(wt_overrides_texture_path(files[i], number, path.text, error));
            WT_TRY(check_output(r, path.text, error));
        }
    }
    return WT_OK;
}

static wt_status create_fit(run *r, wt_renderer *renderer, wt_error *error) {
    const wt_options *options = &r->job->options;
    wt_fit_material materials[WT_MAX_FIT_OBJECTS];
    wt_fit_light lights[WT_MAX_FIT_OBJECTS];
    wt_fit_desc desc = {.views = r->views.views,
                        .materials = materials,
                        .lights = lights,
                        .view_count = r->views.count,
                        .steps = options->fit.steps,
                        .samples = options->fit.samples,
                        .tolerance = options->fit.tolerance,
                        .texture_side = options->fit.texture_side,
                        .reduction = options->fit.reduction,
                        .settings = options->render,
                        .log = options->load.log};
    for (subject *s = r->subjects; s < r->subjects + r->subject_count; s++) {
        uint32_t count = (uint32_t)s->objects.count;
        if (!(s->ids = wt_allocate(count, sizeof(wt_material_id)))) return wt_fail_memory(error);
        for (uint32_t i = 0; i < count; i++) {
            if (s->kind == WT_OBJECT_LIGHT)
                ((wt_light_id *)s->ids)[i] = wt_scene_light_at(r->scene, s->objects.items[i]);
            else
                ((wt_material_id *)s->ids)[i] = wt_scene_material_at(r->scene, s->objects.items[i]);
        }
        if (s->kind == WT_OBJECT_LIGHT)
            lights[desc.light_count++] = (wt_fit_light){s->ids, count};
        else
            materials[desc.material_count++] = (wt_fit_material){s->ids, count, s->parameters};
    }
    return wt_fit_create(renderer, r->scene, &desc, &r->fit, error);
}

static wt_status record(const run *r, const subject *s, const char *name, wt_overrides *overrides,
                        wt_error *error) {
    const wt_property *property = wt_property_find(s->kind, name);
    double values[WT_MAX_PROPERTY_VALUES];
    wt_property_read(property, wt_scene_object(r->scene, s->kind, *s->objects.items), values);
    return wt_overrides_set(overrides, s->key, property, values, WT_MIN(property->count, 3), error);
}

static wt_status record_subject(const run *r, const subject *s, wt_overrides *overrides,
                                wt_error *error) {
    if (s->objects.count == 0)
        return wt_overrides_set_environment(overrides, wt_scene_get_environment(r->scene)->color,
                                            error);
    if (s->kind == WT_OBJECT_LIGHT) return record(r, s, "intensity", overrides, error);
    static const char *const names[] = {"base_color", "roughness", "metallic", "emission"};
    bool textured = s->parameters & WT_PARAMETER_BASE_COLOR_TEXTURE;
    for (size_t bit = 0; bit < WT_COUNT(names); bit++)
        if (s->parameters >> bit & 1 || (bit == 0 && textured))
            WT_TRY(record(r, s, names[bit], overrides, error));
    if (!textured) return WT_OK;
    const wt_material_desc *desc = wt_scene_object(r->scene, s->kind, *s->objects.items);
    wt_image_id image = desc->textures[WT_TEXTURE_BASE_COLOR].image;
    return wt_overrides_set_texture(overrides, s->key, wt_scene_get_image(r->scene, image), error);
}

// The job's own overrides are part of the scene that was fitted, so the file keeps them.
static wt_status save(const run *r, const char *path, wt_error *error) {
    if (!r->job->overrides) WT_TRY(wt_overrides_open(NULL, &r->job->overrides, error));
    for (uint32_t i = 0; i < r->subject_count; i++)
        WT_TRY(record_subject(r, &r->subjects[i], r->job->overrides, error));
    return wt_overrides_save(r->job->overrides, path, error);
}

typedef struct stepping {
    wt_progress progress;
    const wt_fit_state *state;
} stepping;

static bool report_step(void *user, double fraction) {
    const stepping *s = user;
    double whole = (s->state->step + fraction) / s->state->steps;
    return !s->progress.report || s->progress.report(s->progress.user, whole);
}

static wt_status take_steps(run *r, const wt_fit_request *request, wt_progress progress,
                            wt_fit_state *state, wt_error *error) {
    wt_status status = WT_OK;
    while (status == WT_OK && !state->done) {
        status = wt_fit_step(r->fit, (wt_progress){report_step, &(stepping){progress, state}},
                             state, error);
        if (status == WT_OK && request->stepped) request->stepped(request->user, state);
    }
    if (status != WT_ERROR_CANCELLED) return wt_error_context(error, status, "%s", r->job->path);
    if (state->step == 0)
        return wt_fail(error, WT_ERROR_CANCELLED, "interrupted before a step was finished");
    WT_TRY(save(r, r->partial.text, error));
    return wt_fail(error, WT_ERROR_CANCELLED,
                   "interrupted: saved step %u as %s, from which --overrides goes on", state->step,
                   r->partial.text);
}

static wt_status fit(run *r, wt_renderer *renderer, const wt_fit_request *request,
                     wt_progress progress, wt_fit_state *state, wt_error *error) {
    const wt_options *options = &r->job->options;
    if (!options->fit.output)
        return wt_fail(error, WT_ERROR_INVALID_ARGUMENT, "a fit needs an output");
    const wt_object_kind material = WT_OBJECT_MATERIAL;
    WT_TRY(find_subjects(r, material, request->materials, options->fit.parameters, error));
    WT_TRY(find_subjects(r, material, request->emitters, WT_PARAMETER_EMISSION, error));
    WT_TRY(find_subjects(r, material, request->textures, WT_PARAMETER_BASE_COLOR_TEXTURE, error));
    WT_TRY(find_subjects(r, WT_OBJECT_LIGHT, request->lights, 0, error));
    WT_TRY(wt_fit_views_load(r->job, request, &r->views, error));
    WT_TRY(check_outputs(r, error));
    WT_TRY(create_fit(r, renderer, error));
    wt_fit_views_drop_pixels(&r->views);
    WT_TRY(take_steps(r, request, progress, state, error));
    for (uint32_t i = 0; i < r->views.count; i++)
        if (isnan(r->views.views[i].exposure))
            wt_log_write(options->load.log, WT_LOG_NOTICE,
                         "%s: fitted its exposure too (--exposure %.2f)", r->views.views[i].name,
                         wt_fit_exposure(r->fit, i));
    return save(r, options->fit.output, error);
}

wt_status wt_job_fit(wt_job *job, wt_renderer *renderer, const wt_fit_request *request,
                     wt_progress progress, wt_fit_state *state, wt_error *error) {
    *state = (wt_fit_state){0};
    run r = {.job = job, .scene = wt_asset_scene(job->asset)};
    wt_status status = fit(&r, renderer, request, progress, state, error);
    wt_fit_destroy(r.fit);
    wt_fit_views_release(&r.views);
    for (uint32_t i = 0; i < r.subject_count; i++) {
        free(r.subjects[i].objects.items);
        free(r.subjects[i].ids);
    }
    return status;
}

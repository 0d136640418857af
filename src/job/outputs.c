// Naming, checking and saving the files of one frame.
#include "job/job.h"
#include "wavetrace/image_file.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const channel_names[WT_AOV_COUNT] = {[WT_AOV_DEPTH] = "Z",
                                                        [WT_AOV_NORMAL] = "XYZ",
                                                        [WT_AOV_DISTANCE] = "Z",
                                                        [WT_AOV_VARIANCE] = "RGB",
                                                        [WT_AOV_SAMPLES] = "Y"};

static const char *aov_name(int aov) {
    return wt_option_find(WT_COMMAND_RENDER, "aov")->choices[aov];
}

static wt_status check_length(int length, const char *path, wt_error *error) {
    if (length >= 0 && length < PATH_MAX) return WT_OK;
    return wt_fail(error, WT_ERROR_LIMIT, "%.200s...: the path is too long", path);
}

// a.png becomes a.INFIX.png, or a.INFIX.exr if `extension` is ".exr".
static wt_status add_infix(const char *path, const char *infix, const char *extension,
                           wt_path *result, wt_error *error) {
    const char *dot = strrchr(path, '.');
    if (!dot) dot = strchr(path, '\0');
    return check_length(snprintf(result->text, PATH_MAX, "%.*s.%s%s", (int)(dot - path), path,
                                 infix, extension ? extension : dot),
                        path, error);
}

const char *wt_find_frame_marks(const char *path, size_t *count) {
    const char *last = strrchr(path, '#');
    if (!last || strchr(last, '/')) return NULL;
    const char *first = last;
    while (first > path && first[-1] == '#') first--;
    *count = (size_t)(last - first) + 1;
    return first;
}

wt_status wt_output_path(const wt_options *options, uint32_t frame, bool partial, wt_path *path,
                         wt_error *error) {
    const char *pattern = options->output;
    size_t digits = 0;
    const char *marks = options->frames.count ? wt_find_frame_marks(pattern, &digits) : NULL;
    wt_path whole;
    int length = marks ? snprintf(whole.text, PATH_MAX, "%.*s%0*u%s", (int)(marks - pattern),
                                  pattern, (int)digits, frame, marks + digits)
                       : snprintf(whole.text, PATH_MAX, "%s", pattern);
    WT_TRY(check_length(length, pattern, error));
    if (partial) return add_infix(whole.text, "partial", NULL, path, error);
    *path = whole;
    return WT_OK;
}

bool wt_output_is_8_bit(const char *path) {
    wt_image_format format;
    return wt_image_format_of(path, &format, NULL) == WT_OK &&
           (format == WT_IMAGE_PNG || format == WT_IMAGE_JPEG);
}

// Which image goes into which file. The first layer is the colour.
typedef struct plan {
    uint32_t layer_count, file_count;
    wt_aov aovs[WT_AOV_COUNT];
    wt_image images[WT_AOV_COUNT];
    wt_image_layer layers[WT_AOV_COUNT];
    wt_image_output files[WT_AOV_COUNT];
    wt_path paths[WT_AOV_COUNT];
} plan;

static wt_status make_plan(const wt_options *options, const char *path, plan *p, wt_error *error) {
    wt_image_format format;
    WT_TRY(wt_image_format_of(path, &format, error));
    *p = (plan){.layer_count = 1, .file_count = 1, .aovs = {WT_AOV_COLOR}};
    p->layers[0].image = &p->images[0];
    p->files[0] = (wt_image_output){path, p->layers, 1};
    for (int aov = WT_AOV_COLOR + 1; aov < WT_AOV_COUNT; aov++) {
        if (!(options->aovs >> aov & 1)) continue;
        uint32_t i = p->layer_count++;
        p->aovs[i] = aov;
        p->layers[i].image = &p->images[i];
        if (format == WT_IMAGE_EXR) {
            p->layers[i].name = aov_name(aov);
            p->layers[i].channels = channel_names[aov];
            p->files[0].layer_count++;
        } else {
            const char *extension = format == WT_IMAGE_PFM ? NULL : ".exr";
            WT_TRY(add_infix(path, aov_name(aov), extension, &p->paths[i], error));
            p->files[p->file_count++] = (wt_image_output){p->paths[i].text, &p->layers[i], 1};
        }
    }
    return WT_OK;
}

wt_status wt_outputs_check(const wt_options *options, const char *path, wt_error *error) {
    plan p;
    WT_TRY(make_plan(options, path, &p, error));
    for (uint32_t i = 0; i < p.file_count; i++)
        WT_TRY(wt_image_check_output(p.files[i].path, error));
    return WT_OK;
}

static wt_status spare_input(const wt_job *job, const char *path, wt_error *error) {
    char output[PATH_MAX], environment[PATH_MAX];
    bool is_environment = job->options.environment && realpath(path, output) &&
                          realpath(job->options.environment, environment) &&
                          strcmp(output, environment) == 0;
    if (!is_environment && !wt_asset_has_read(job->asset, path)) return WT_OK;
    return wt_fail(error, WT_ERROR_INVALID_ARGUMENT,
                   "%s: %s reads this file, so it is not overwritten; choose another name", path,
                   is_environment ? "--env" : job->path);
}

wt_status wt_outputs_spare_inputs(const wt_job *job, const char *path, wt_error *error) {
    plan p;
    WT_TRY(make_plan(&job->options, path, &p, error));
    for (uint32_t i = 0; i < p.file_count; i++) WT_TRY(spare_input(job, p.files[i].path, error));
    return job->options.stats ? spare_input(job, job->options.stats, error) : WT_OK;
}

wt_status wt_outputs_save(const wt_options *options, const char *path, wt_renderer *renderer,
                          float exposure, wt_error *error) {
    plan p;
    WT_TRY(make_plan(options, path, &p, error));
    wt_status status = WT_OK;
    for (uint32_t i = 0; status == WT_OK && i < p.layer_count; i++)
        status = i == 0 && wt_output_is_8_bit(path)
                     ? wt_renderer_display(renderer, options->tonemap, exposure, p.images, error)
                     : wt_renderer_read(renderer, p.aovs[i], &p.images[i], error);
    if (status == WT_OK) status = wt_image_save_all(p.files, p.file_count, error);
    for (uint32_t i = 0; i < p.layer_count; i++) wt_image_release(&p.images[i]);
    return status;
}

// The files of one frame: which there are, and saving them.
#include "base/parallel.h"
#include "job/cryptomatte.h"
#include "job/job.h"
#include "job/labels.h"
#include "job/look.h"
#include "job/overrides.h"
#include "job/provenance.h"
#include "wavetrace/image_file.h"

#include <stdio.h>
#include <string.h>

// How an output is stored in an EXR.
static const struct {
    const char *channels;
    bool may_be_half;
} forms[WT_AOV_COUNT] = {
    [WT_AOV_COLOR] = {NULL, true},          [WT_AOV_DEPTH] = {"Z", false},
    [WT_AOV_NORMAL] = {"XYZ", false},       [WT_AOV_DISTANCE] = {"Z", false},
    [WT_AOV_POSITION] = {"XYZ", false},     [WT_AOV_GEOMETRIC_NORMAL] = {"XYZ", false},
    [WT_AOV_ALBEDO] = {NULL, true},         [WT_AOV_UV] = {"UV", false},
    [WT_AOV_MOTION] = {"XY", false},        [WT_AOV_ALPHA] = {NULL, true},
    [WT_AOV_DIFFUSE] = {NULL, true},        [WT_AOV_SPECULAR] = {NULL, true},
    [WT_AOV_EMISSION] = {NULL, true},       [WT_AOV_GUIDE_ALBEDO] = {NULL, true},
    [WT_AOV_GUIDE_NORMAL] = {"XYZ", false},
};

static const char *aov_name(int aov) {
    return wt_option_find(WT_COMMAND_RENDER, "aov")->choices[aov];
}

enum { MAX_LAYERS = WT_AOV_COUNT + WT_CRYPTOMATTE_LAYERS, MAX_FILES = WT_AOV_COUNT + 2 };

// Which image goes into which file. The first layer is the colour.
struct wt_outputs {
    wt_image_format format; // of the picture
    uint32_t layer_count, file_count;
    wt_aov aovs[MAX_LAYERS];
    wt_image images[MAX_LAYERS];
    wt_image_layer layers[MAX_LAYERS];
    wt_image_output files[MAX_FILES];
    wt_path paths[MAX_FILES];
    wt_image_output *ids, *camera; // among the files, or null
    wt_cryptomatte cryptomatte;
    char *ids_text, *camera_text;
    wt_file_observer saved;
    char *provenance;
    char look[WT_LOOK_BYTES];
    wt_image_attribute attributes[WT_CRYPTOMATTE_ATTRIBUTES + 1]; // of an EXR picture
};

static bool wants(const wt_options *options, wt_aov aov) {
    return options->render.aovs >> aov & 1;
}

static bool is_transparent(const wt_options *options) {
    return options->render.transparent || options->render.shadow_catcher;
}

static wt_status add_file(wt_outputs *o, const char *infix, const char *extension,
                          wt_image_output **file, wt_error *error) {
    wt_path *path = &o->paths[o->file_count];
    *file = &o->files[o->file_count++];
    **file = (wt_image_output){.path = path->text, .layers = &o->layers[o->layer_count]};
    return wt_path_add_infix(o->paths[0].text, infix, extension, path, error);
}

static void add_layer(wt_outputs *o, wt_image_output *file, wt_aov aov, wt_image_layer layer) {
    uint32_t i = o->layer_count++;
    o->aovs[i] = aov;
    o->layers[i] = layer;
    o->layers[i].image = &o->images[i];
    file->layer_count++;
}

static wt_status add_aov(wt_outputs *o, const wt_options *options, wt_aov aov, wt_error *error) {
    wt_image_output *file = o->files;
    wt_image_layer layer = {.half = options->half && forms[aov].may_be_half};
    if (aov == WT_AOV_COLOR) {
        if (is_transparent(options) && o->format != WT_IMAGE_PFM) layer.channels = "RGBA";
    } else if (o->format == WT_IMAGE_EXR) {
        layer.name = aov_name(aov);
        layer.channels = forms[aov].channels;
    } else {
        WT_TRY(add_file(o, aov_name(aov), o->format == WT_IMAGE_PFM ? NULL : ".exr", &file, error));
    }
    add_layer(o, file, aov, layer);
    return WT_OK;
}

static wt_status add_cryptomatte(wt_outputs *o, wt_error *error) {
    wt_image_output *file = o->files;
    if (o->format != WT_IMAGE_EXR)
        WT_TRY(add_file(o, aov_name(WT_AOV_CRYPTOMATTE), ".exr", &file, error));
    for (uint32_t i = 0; i < WT_CRYPTOMATTE_LAYERS; i++)
        add_layer(o, file, WT_AOV_CRYPTOMATTE, (wt_image_layer){.name = wt_cryptomatte_layer(i)});
    file->attributes = o->cryptomatte.attributes;
    file->attribute_count = WT_CRYPTOMATTE_ATTRIBUTES;
    return WT_OK;
}

static wt_status plan(const wt_options *options, const char *path, wt_outputs **outputs,
                      wt_error *error) {
    wt_outputs *o = *outputs = calloc(1, sizeof *o);
    if (!o) return wt_fail_memory(error);
    o->saved = options->saved;
    WT_TRY(wt_image_format_of(path, &o->format, error));
    WT_TRY(wt_path_set(&o->paths[0], path, error));
    o->files[o->file_count++] = (wt_image_output){.path = o->paths[0].text, .layers = o->layers};
    uint32_t aovs = (options->render.aovs | 1u << WT_AOV_COLOR) & ~(1u << WT_AOV_CRYPTOMATTE);
    if (is_transparent(options) && o->format == WT_IMAGE_PFM) aovs |= 1u << WT_AOV_ALPHA;
    for (wt_aov aov = 0; aov < WT_AOV_COUNT; aov++)
        if (aovs >> aov & 1) WT_TRY(add_aov(o, options, aov, error));
    if (wants(options, WT_AOV_CRYPTOMATTE)) WT_TRY(add_cryptomatte(o, error));
    if (wants(options, WT_AOV_INSTANCE) || wants(options, WT_AOV_MATERIAL))
        WT_TRY(add_file(o, "ids", ".json", &o->ids, error));
    return options->write_camera ? add_file(o, "camera", ".json", &o->camera, error) : WT_OK;
}

wt_status wt_outputs_check(const wt_options *options, const char *path, wt_error *error) {
    wt_outputs *o;
    wt_status status = plan(options, path, &o, error);
    for (uint32_t i = 0; status == WT_OK && i < o->file_count; i++)
        status = o->files[i].layer_count ? wt_image_check_output(o->files[i].path, error)
                                         : wt_file_check_output(o->files[i].path, error);
    wt_outputs_destroy(o);
    return status;
}

wt_status wt_outputs_list(const wt_job *job, wt_file_observer observer, wt_error *error) {
    const wt_options *options = &job->options;
    for (uint32_t step = 0; step < wt_job_frame_count(job); step++) {
        wt_path path;
        WT_TRY(wt_output_path(options, options->frames.first + step, false, &path, error));
        wt_outputs *o;
        wt_status status = plan(options, path.text, &o, error);
        for (uint32_t i = 0; status == WT_OK && i < o->file_count; i++)
            observer.note(observer.user, o->files[i].path);
        wt_outputs_destroy(o);
        WT_TRY(status);
    }
    return WT_OK;
}

static wt_status spare_input(const wt_job *job, const char *path, wt_error *error) {
    const char *reader = wt_is_same_file(path, job->options.environment)   ? "--env"
                         : wt_is_same_file(path, job->options.camera_path) ? "--camera-path"
                         : wt_asset_has_read(job->asset, path)             ? job->path
                                                                           : NULL;
    if (wt_is_same_file(path, job->options.overrides)) reader = "--overrides";
    for (size_t i = 0; wt_overrides_input(job->overrides, i); i++)
        if (wt_is_same_file(path, wt_overrides_input(job->overrides, i))) reader = "--overrides";
    if (!reader) return WT_OK;
    return wt_fail(error, WT_ERROR_INVALID_ARGUMENT,
                   "%s: %s reads this file, so it is not overwritten; choose another name", path,
                   reader);
}

wt_status wt_outputs_spare_inputs(const wt_job *job, const char *path, wt_error *error) {
    wt_outputs *o;
    wt_status status = plan(&job->options, path, &o, error);
    for (uint32_t i = 0; status == WT_OK && i < o->file_count; i++)
        status = spare_input(job, o->files[i].path, error);
    wt_outputs_destroy(o);
    WT_TRY(status);
    return job->options.stats ? spare_input(job, job->options.stats, error) : WT_OK;
}

typedef struct widening {
    const float *from, *more;
    size_t channels;
    float *to;
} widening;

static void widen_range(void *context, size_t begin, size_t end) {
    const widening w = *(const widening *)context;
    float *to = w.to + begin * (w.channels + 1);
    for (size_t i = begin; i < end; i++) {
        for (size_t c = 0; c < w.channels; c++) *to++ = w.from[i * w.channels + c];
        *to++ = w.more ? w.more[i] : 0;
    }
}

// Adds a last channel: that of `more`, or zeros if it is null.
static wt_status widen(wt_image *image, const wt_image *more, wt_error *error) {
    wt_image wide;
    uint32_t n = image->channels;
    WT_TRY(wt_image_allocate(&wide, image->width, image->height, n + 1, WT_PIXEL_F32, error));
    wt_parallel_for((size_t)image->width * image->height, 1 << 18, widen_range,
                    &(widening){image->pixels, more ? more->pixels : NULL, n, wide.pixels});
    wt_image_release(image);
    *image = wide;
    return WT_OK;
}

static wt_status add_alpha(wt_image *color, wt_renderer *renderer, wt_error *error) {
    wt_image alpha;
    WT_TRY(wt_renderer_read(renderer, WT_AOV_ALPHA, &alpha, error));
    wt_status status = widen(color, &alpha, error);
    wt_image_release(&alpha);
    return status;
}

static wt_status read_layer(wt_outputs *o, uint32_t i, wt_job *job, wt_renderer *renderer,
                            float exposure, wt_error *error) {
    wt_image *image = &o->images[i];
    if (i == 0 && wt_output_is_8_bit(o->files[0].path))
        return wt_renderer_display(renderer, job->options.tonemap, exposure, image, error);
    WT_TRY(o->aovs[i] == WT_AOV_MOTION ? wt_job_read_motion(job, renderer, image, error)
                                       : wt_renderer_read(renderer, o->aovs[i], image, error));
    if (i == 0 && o->layers[0].channels) return add_alpha(image, renderer, error);
    // Few programs read a file of two channels.
    return image->channels == 2 && o->format != WT_IMAGE_EXR ? widen(image, NULL, error) : WT_OK;
}

static wt_status add_provenance(wt_outputs *o, const wt_job *job, const wt_renderer *renderer,
                                bool denoised, wt_error *error) {
    if (!(o->provenance = wt_provenance_of_frame(job, renderer, denoised)))
        return wt_fail_memory(error);
    wt_image_output *file = o->files;
    for (uint32_t i = 0; i < file->attribute_count; i++) o->attributes[i] = file->attributes[i];
    o->attributes[file->attribute_count++] = (wt_image_attribute){WT_PROVENANCE, o->provenance};
    file->attributes = o->attributes;
    return WT_OK;
}

wt_status wt_outputs_gather(wt_job *job, const char *path, wt_renderer *renderer, float exposure,
                            bool denoised, wt_outputs **outputs, wt_error *error) {
    WT_TRY(plan(&job->options, path, outputs, error));
    wt_outputs *o = *outputs;
    wt_look_format((wt_look){job->options.tonemap, exposure}, o->look);
    o->files[0].comment = o->look;
    uint32_t i = 0;
    for (; i < o->layer_count && o->aovs[i] != WT_AOV_CRYPTOMATTE; i++)
        WT_TRY(read_layer(o, i, job, renderer, exposure, error));
    if (i < o->layer_count)
        WT_TRY(wt_cryptomatte_read(renderer, wt_asset_scene(job->asset), o->images[0].width,
                                   o->images[0].height, &o->images[i], &o->cryptomatte, error));
    if (o->format == WT_IMAGE_EXR) WT_TRY(add_provenance(o, job, renderer, denoised, error));
    if (o->ids) {
        o->ids->text = o->ids_text = wt_label_table(wt_asset_scene(job->asset));
        if (!o->ids_text) return wt_fail_memory(error);
    }
    if (o->camera) {
        wt_camera_desc camera;
        uint32_t width, height;
        WT_TRY(wt_job_view(job, &job->options, &camera, &width, &height, error));
        wt_calibration calibration = wt_camera_calibration(&camera, width, height);
        o->camera->text = o->camera_text = wt_views_format(&calibration);
        if (!o->camera_text) return wt_fail_memory(error);
    }
    return WT_OK;
}

wt_image *wt_outputs_picture(wt_outputs *outputs) {
    return &outputs->images[0];
}

wt_status wt_outputs_write(const wt_outputs *outputs, wt_error *error) {
    WT_TRY(wt_image_save_all(outputs->files, outputs->file_count, error));
    for (uint32_t i = 0; outputs->saved.note && i < outputs->file_count; i++)
        outputs->saved.note(outputs->saved.user, outputs->files[i].path);
    return WT_OK;
}

void wt_outputs_destroy(wt_outputs *outputs) {
    if (!outputs) return;
    for (uint32_t i = 0; i < outputs->layer_count; i++) wt_image_release(&outputs->images[i]);
    wt_cryptomatte_release(&outputs->cryptomatte);
    free(outputs->provenance);
    free(outputs->ids_text);
    free(outputs->camera_text);
    free(outputs);
}

// Choosing a picture's format from its name, and saving several pictures as one step.
#include "base/error.h"
#include "base/memory.h"
#include "io/image/codecs.h"
#include "io/text.h"

#include <string.h>

static const struct {
    const char *extension, *takes;
    wt_pixel_type type;
    uint32_t channel_counts; // bit n allows n channels
    wt_encoder *encode;
} formats[] = {
    [WT_IMAGE_PNG] = {".png", "3 or 4 channels of bytes", WT_PIXEL_U8, 0x18, wt_png_encode},
    [WT_IMAGE_JPEG] = {".jpg", "3 or 4 channels of bytes", WT_PIXEL_U8, 0x18, wt_jpeg_encode},
    [WT_IMAGE_PFM] = {".pfm", "1 or 3 channels of floats", WT_PIXEL_F32, 0x0A, wt_pfm_encode},
    [WT_IMAGE_EXR] = {".exr", "1 to 4 channels of floats", WT_PIXEL_F32, 0x1E, wt_exr_encode},
};

wt_status wt_image_format_of(const char *path, wt_image_format *format, wt_error *error) {
    const char *dot = strrchr(path, '.'), *end = path + strlen(path);
    wt_text extension = {dot ? dot : end, end};
    for (size_t i = 0; i < WT_COUNT(formats); i++) {
        if (wt_text_is(extension, formats[i].extension) ||
            (i == WT_IMAGE_JPEG && wt_text_is(extension, ".jpeg"))) {
            *format = (wt_image_format)i;
            return WT_OK;
        }
    }
    return wt_fail(error, WT_ERROR_INVALID_ARGUMENT,
                   "%s: a picture's name must end in .png, .jpg, .exr or .pfm", path);
}

wt_status wt_image_check_output(const char *path, wt_error *error) {
    wt_image_format format;
    WT_TRY(wt_image_format_of(path, &format, error));
    wt_output output;
    wt_status status = wt_output_begin(&output, path, error);
    wt_output_release(&output);
    return wt_error_context(error, status, "%s", path);
}

static wt_status check_layers(const wt_image_output *picture, wt_image_format format,
                              wt_error *error) {
    if (!picture->layer_count || (picture->layer_count > 1 && format != WT_IMAGE_EXR))
        return wt_fail(error, WT_ERROR_INVALID_ARGUMENT, "a %s file cannot hold %u layers",
                       formats[format].extension, picture->layer_count);
    const wt_image *first = picture->layers[0].image;
    for (uint32_t i = 0; i < picture->layer_count; i++) {
        const wt_image *image = picture->layers[i].image;
        const char *letters = picture->layers[i].channels;
        if (!image || !image->pixels || !image->width || !image->height)
            return wt_fail(error, WT_ERROR_INVALID_ARGUMENT, "layer %u has no pixels", i);
        if (image->type != formats[format].type || image->channels > 4 ||
            !(formats[format].channel_counts >> image->channels & 1))
            return wt_fail(error, WT_ERROR_INVALID_ARGUMENT, "a %s file takes %s",
                           formats[format].extension, formats[format].takes);
        if (image->width > WT_MAX_IMAGE_SIDE || image->height > WT_MAX_IMAGE_SIDE)
            return wt_fail(error, WT_ERROR_LIMIT, "its size is %ux%u; the limit is %d a side",
                           image->width, image->height, WT_MAX_IMAGE_SIDE);
        if (image->width != first->width || image->height != first->height)
            return wt_fail(error, WT_ERROR_INVALID_ARGUMENT, "its layers differ in size");
        if (letters && strlen(letters) != image->channels)
            return wt_fail(error, WT_ERROR_INVALID_ARGUMENT, "\"%s\" does not name %u channels",
                           letters, image->channels);
    }
    return WT_OK;
}

static wt_status write_text(const wt_image_output *file, const wt_output *output, wt_error *error) {
    return wt_output_write(output, 0, file->text, strlen(file->text), error);
}

static wt_status stage(const wt_image_output *picture, wt_output *output, wt_error *error) {
    wt_image_format format = WT_IMAGE_PNG;
    if (!picture->text) WT_TRY(wt_image_format_of(picture->path, &format, error));
    wt_status status = picture->text ? WT_OK : check_layers(picture, format, error);
    wt_encoder *encode = picture->text ? write_text : formats[format].encode;
    if (status == WT_OK) status = wt_output_begin(output, picture->path, error);
    if (status == WT_OK) status = encode(picture, output, error);
    if (status == WT_OK) status = wt_output_close(output, error);
    return wt_error_context(error, status, "%s", picture->path);
}

wt_status wt_image_save_all(const wt_image_output *outputs, uint32_t count, wt_error *error) {
    wt_output *files = wt_allocate_zeroed(count, sizeof *files);
    if (!files) return wt_fail_memory(error);
    wt_status status = WT_OK;
    for (uint32_t i = 0; i < count && status == WT_OK; i++)
        status = stage(&outputs[i], &files[i], error);
    for (uint32_t i = 0; i < count && status == WT_OK; i++)
        status = wt_error_context(error, wt_output_commit(&files[i], error), "%s", outputs[i].path);
    for (uint32_t i = 0; i < count; i++) wt_output_release(&files[i]);
    free(files);
    return status;
}

wt_status wt_image_save(const char *path, const wt_image *image, wt_error *error) {
    return wt_image_save_all(&(wt_image_output){.path = path,
                                                .layers = &(wt_image_layer){.image = image},
                                                .layer_count = 1},
                             1, error);
}

// Reading the colours of an EXR's first part through OpenEXR Core, on all cores.
#include "base/error.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "base/vector.h"
#include "io/image/codecs.h"
#include "io/image/exr.h"
#include "io/image/primaries.h"

#include <string.h>

typedef struct reading {
    const uint8_t *bytes;
    size_t size;
    exr_context_t context;
    wt_image *rgba;
    exr_attr_box2i_t data, display;
    int sources[4]; // the file's channel for each of ours; -1 for none
    bool tiled;
    int32_t chunk_width, chunk_height;
    size_t columns; // of chunks
} reading;

static int64_t read_bytes(exr_const_context_t context, void *user, void *out, uint64_t count,
                          uint64_t offset, exr_stream_error_func_ptr_t report) {
    (void)context, (void)report;
    const reading *file = user;
    if (offset >= file->size) return 0;
    count = WT_MIN(count, file->size - offset);
    memcpy(out, file->bytes + offset, count);
    return (int64_t)count;
}

static int64_t query_size(exr_const_context_t context, void *user) {
    (void)context;
    return (int64_t)((const reading *)user)->size;
}

// The channel named by the first `length` bytes of `layer` and then `name`, or -1.
static int find_channel(const exr_attr_chlist_t *list, const char *layer, size_t length,
                        const char *name) {
    for (int i = 0; i < list->num_channels; i++) {
        const char *full = list->entries[i].name.str;
        if (!strncmp(full, layer, length) && !strcmp(full + length, name)) return i;
    }
    return -1;
}

// Takes R, G and B; else Y or a lone channel as grey; else the first layer that has colours.
static wt_status choose_channels(reading *file, const exr_attr_chlist_t *list, wt_error *error) {
    int grey = list->num_channels == 1 ? 0 : find_channel(list, "", 0, "Y");
    bool plain = find_channel(list, "", 0, "R") >= 0;
    const char *layer = "";
    for (int i = 0; i < list->num_channels && !plain && grey < 0 && !*layer; i++) {
        const char *name = list->entries[i].name.str, *dot = strrchr(name, '.');
        if (dot && !strcmp(dot, ".R")) layer = name;
    }
    for (int c = 0; c < 4; c++) {
        int source =
            find_channel(list, layer, *layer ? strlen(layer) - 1 : 0, (char[]){"RGBA"[c], 0});
        file->sources[c] =
            c < 3 && grey >= 0 && (!plain || list->num_channels == 1) ? grey : source;
    }
    if (file->sources[0] < 0)
        return wt_fail(error, WT_ERROR_UNSUPPORTED, "it has no R, G and B channels, and no Y");
    for (int i = 0; i < list->num_channels; i++)
        if (list->entries[i].x_sampling != 1 || list->entries[i].y_sampling != 1)
            return wt_fail(error, WT_ERROR_UNSUPPORTED,
                           "channel \"%s\" is subsampled; save it as RGB",
                           list->entries[i].name.str);
    return WT_OK;
}

// Copies a chunk's planes to the part of the display window that it covers.
static void place_chunk(const reading *file, const exr_decode_pipeline_t *pipeline, int64_t left,
                        int64_t top) {
    const wt_image *rgba = file->rgba;
    int64_t width = pipeline->chunk.width, height = pipeline->chunk.height;
    int64_t x_end = WT_MIN(width, rgba->width - left), y_end = WT_MIN(height, rgba->height - top);
    for (int64_t y = WT_MAX(0, -top); y < y_end; y++) {
        for (int c = 0; c < 4; c++) {
            int source = file->sources[c];
            const float *in =
                source < 0 ? NULL
                           : (const float *)pipeline->channels[source].decode_to_ptr + y * width;
            float *out = (float *)rgba->pixels + (top + y) * rgba->width * 4 + c;
            for (int64_t x = WT_MAX(0, -left); x < x_end; x++)
                out[4 * (left + x)] = in ? in[x] : (float)(c == 3);
        }
    }
}

static wt_status read_chunk(void *context, size_t index, wt_error *error) {
    const reading *file = context;
    int column = (int)(index % file->columns), row = (int)(index / file->columns);
    int64_t x = file->data.min.x + (int64_t)column * file->chunk_width;
    int64_t y = file->data.min.y + (int64_t)row * file->chunk_height;
    exr_chunk_info_t chunk;
    WT_TRY(wt_exr_status(file->tiled
                             ? exr_read_tile_chunk_info(file->context, 0, column, row, 0, 0, &chunk)
                             : exr_read_scanline_chunk_info(file->context, 0, (int)y, &chunk),
                         error));
    if (!chunk.packed_size ||
        (chunk.compression == EXR_COMPRESSION_NONE && chunk.packed_size != chunk.unpacked_size))
        return wt_fail(error, WT_ERROR_INVALID_DATA, "chunk %zu is too short", index);
    size_t area = (size_t)chunk.width * (size_t)chunk.height;
    float *planes = wt_allocate_zeroed(area, 4 * sizeof(float));
    if (!planes) return wt_fail_memory(error);
    exr_decode_pipeline_t pipeline = {.pipe_size = sizeof pipeline};
    exr_result_t result = exr_decoding_initialize(file->context, 0, &chunk, &pipeline);
    for (size_t c = 0; c < 4 && !result; c++) {
        if (file->sources[c] < 0) continue;
        exr_coding_channel_info_t *channel = &pipeline.channels[file->sources[c]];
        channel->decode_to_ptr = (uint8_t *)(planes + c * area);
        channel->user_data_type = EXR_PIXEL_FLOAT;
        channel->user_bytes_per_element = sizeof(float);
        channel->user_pixel_stride = sizeof(float);
        channel->user_line_stride = chunk.width * (int32_t)sizeof(float);
    }
    if (!result) result = exr_decoding_choose_default_routines(file->context, 0, &pipeline);
    if (!result) result = exr_decoding_run(file->context, 0, &pipeline);
    if (!result) place_chunk(file, &pipeline, x - file->display.min.x, y - file->display.min.y);
    exr_decoding_destroy(file->context, &pipeline);
    free(planes);
    return wt_exr_status(result, error);
}

static int64_t window_width(exr_attr_box2i_t window) {
    return (int64_t)window.max.x - window.min.x + 1;
}

static int64_t window_height(exr_attr_box2i_t window) {
    return (int64_t)window.max.y - window.min.y + 1;
}

static wt_status read_part(reading *file, wt_error *error) {
    exr_storage_t storage = EXR_STORAGE_SCANLINE;
    const exr_attr_chlist_t *channels = NULL;
    exr_result_t result = exr_get_storage(file->context, 0, &storage);
    if (storage != EXR_STORAGE_SCANLINE && storage != EXR_STORAGE_TILED)
        return wt_fail(error, WT_ERROR_UNSUPPORTED, "it holds deep data");
    file->tiled = storage == EXR_STORAGE_TILED;
    if (!result) result = exr_get_channels(file->context, 0, &channels);
    if (!result) result = exr_get_data_window(file->context, 0, &file->data);
    if (!result) result = exr_get_display_window(file->context, 0, &file->display);
    if (!result)
        result = file->tiled ? exr_get_tile_sizes(file->context, 0, 0, 0, &file->chunk_width,
                                                  &file->chunk_height)
                             : exr_get_scanlines_per_chunk(file->context, 0, &file->chunk_height);
    if (result) return wt_exr_status(result, error);
    WT_TRY(choose_channels(file, channels, error));

    // Every stored channel is decompressed, also outside the display window.
    uint64_t width = (uint64_t)window_width(file->data),
             height = (uint64_t)window_height(file->data);
    WT_TRY(wt_decode_check_expansion(
        width * height * 4 * (uint64_t)WT_MAX(4, channels->num_channels), file->size, error));
    WT_TRY(wt_decode_allocate(file->rgba, window_width(file->display), window_height(file->display),
                              WT_PIXEL_F32, file->size, error));
    if (memcmp(&file->data, &file->display, sizeof file->data) != 0)
        memset(file->rgba->pixels, 0, wt_image_bytes(file->rgba));
    file->columns = file->tiled ? wt_divide_up(width, (uint64_t)file->chunk_width) : 1;
    size_t count = file->columns * wt_divide_up(height, (uint64_t)file->chunk_height);
    if (count > file->size / 8) return wt_decode_fail_truncated(error); // an offset for each
    return wt_parallel_tasks(count, read_chunk, file, error);
}

static void convert_primaries(const reading *file) {
    const exr_attribute_t *attribute;
    if (exr_get_attribute_by_name(file->context, 0, "chromaticities", &attribute) ||
        attribute->type != EXR_ATTR_CHROMATICITIES)
        return;
    const exr_attr_chromaticities_t *c = attribute->chromaticities;
    const double xy[4][2] = {{c->red_x, c->red_y},
                             {c->green_x, c->green_y},
                             {c->blue_x, c->blue_y},
                             {c->white_x, c->white_y}};
    wt_image_convert_primaries(file->rgba, xy);
}

static wt_status start_reading(reading *file, wt_error *error) {
    exr_context_initializer_t settings = wt_exr_settings(file);
    settings.read_fn = read_bytes;
    settings.size_fn = query_size;
    settings.max_image_width = settings.max_tile_width = WT_MAX_IMAGE_SIDE;
    settings.max_image_height = settings.max_tile_height = WT_MAX_IMAGE_SIDE;
    settings.flags = EXR_CONTEXT_FLAG_DISABLE_CHUNK_RECONSTRUCTION;
    return wt_exr_status(exr_start_read(&file->context, "image", &settings), error);
}

wt_status wt_exr_inspect(const uint8_t *bytes, size_t size, const char *name, wt_exr_facts *facts,
                         wt_error *error) {
    *facts = (wt_exr_facts){0};
    reading file = {.bytes = bytes, .size = size};
    const exr_attr_chlist_t *channels;
    const exr_attribute_t *attribute;
    wt_status status = start_reading(&file, error);
    if (status == WT_OK)
        status = wt_exr_status(exr_get_channels(file.context, 0, &channels), error);
    if (status == WT_OK) {
        facts->channels = (uint32_t)channels->num_channels;
        facts->alpha = find_channel(channels, "", 0, "A") >= 0;
        if (!exr_get_attribute_by_name(file.context, 0, name, &attribute) &&
            attribute->type == EXR_ATTR_STRING && attribute->string->str &&
            !(facts->text = strndup(attribute->string->str, (size_t)attribute->string->length)))
            status = wt_fail_memory(error);
    }
    exr_finish(&file.context);
    return status;
}

wt_status wt_exr_decode(const uint8_t *bytes, size_t size, wt_image *rgba, wt_error *error) {
    reading file = {.bytes = bytes, .size = size, .rgba = rgba};
    wt_status status = start_reading(&file, error);
    if (status == WT_OK) status = read_part(&file, error);
    if (status == WT_OK) convert_primaries(&file);
    exr_finish(&file.context);
    return status;
}

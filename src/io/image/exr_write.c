// Writing layers of floats as one ZIP-compressed EXR through OpenEXR Core, on all cores.
#include "base/error.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "base/vector.h"
#include "io/image/codecs.h"
#include "io/image/exr.h"

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

// Higher levels take several times as long, and gain little on the low bits of a float.
enum { ZIP_LEVEL = 1 };

typedef struct channel {
    char name[256];
    const float *first;
    size_t stride; // floats a pixel
    bool half;
} channel;

typedef struct writing {
    const wt_output *output;
    wt_error failure; // of the output
    exr_context_t context;
    WT_ARRAY(channel) channels; // by name, which is the file's order
    uint32_t width, height;
    int32_t chunk_height;
    size_t chunk_count, half_count; // the second of channels
    atomic_size_t taken;            // chunks
    // Chunks must reach the file in order.
    pthread_mutex_t lock;
    pthread_cond_t advanced;
    size_t written;
    bool failed;
} writing;

// One thread's room, which it uses for chunk after chunk.
typedef struct packer {
    writing *file;
    exr_encode_pipeline_t pipeline;
    float *limited; // a chunk of each channel of halves
} packer;

static int64_t write_bytes(exr_const_context_t context, void *user, const void *bytes,
                           uint64_t count, uint64_t offset, exr_stream_error_func_ptr_t report) {
    (void)context, (void)report;
    writing *file = user;
    return wt_output_write(file->output, offset, bytes, count, &file->failure) == WT_OK
               ? (int64_t)count
               : -1;
}

static int compare_names(const void *a, const void *b) {
    return strcmp(((const channel *)a)->name, ((const channel *)b)->name);
}

static wt_status list_channels(writing *file, const wt_image_output *picture, wt_error *error) {
    static const char *const usual[] = {"", "Y", "YA", "RGB", "RGBA"};
    if (!wt_array_reserve(&file->channels, 4)) return wt_fail_memory(error);
    for (uint32_t i = 0; i < picture->layer_count; i++) {
        const wt_image_layer *layer = &picture->layers[i];
        const char *name = layer->name ? layer->name : "";
        const char *letters = layer->channels ? layer->channels : usual[layer->image->channels];
        for (size_t c = 0; letters[c]; c++) {
            channel made = {.first = (const float *)layer->image->pixels + c,
                            .stride = layer->image->channels,
                            .half = layer->half};
            if (snprintf(made.name, sizeof made.name, "%s%s%c", name, *name ? "." : "",
                         letters[c]) >= (int)sizeof made.name)
                return wt_fail(error, WT_ERROR_INVALID_ARGUMENT, "the name of layer %u is too long",
                               i);
            if (!wt_array_push(&file->channels, made)) return wt_fail_memory(error);
            file->half_count += made.half;
        }
    }
    channel *channels = file->channels.items;
    qsort(channels, file->channels.count, sizeof *channels, compare_names);
    for (size_t i = 1; i < file->channels.count; i++)
        if (!compare_names(&channels[i - 1], &channels[i]))
            return wt_fail(error, WT_ERROR_INVALID_ARGUMENT, "two channels are named \"%s\"",
                           channels[i].name);
    return WT_OK;
}

static exr_result_t write_header(writing *file, const wt_image_output *picture) {
    exr_context_initializer_t settings = wt_exr_settings(file);
    settings.write_fn = write_bytes;
    settings.zip_level = ZIP_LEVEL;
    int part;
    exr_result_t result =
        exr_start_write(&file->context, "image", EXR_WRITE_FILE_DIRECTLY, &settings);
    if (!result) result = exr_set_longname_support(file->context, 1);
    if (!result) result = exr_add_part(file->context, NULL, EXR_STORAGE_SCANLINE, &part);
    if (!result)
        result = exr_initialize_required_attr_simple(file->context, 0, (int32_t)file->width,
                                                     (int32_t)file->height, EXR_COMPRESSION_ZIP);
    for (size_t i = 0; i < file->channels.count && !result; i++)
        result = exr_add_channel(file->context, 0, file->channels.items[i].name,
                                 file->channels.items[i].half ? EXR_PIXEL_HALF : EXR_PIXEL_FLOAT,
                                 EXR_PERCEPTUALLY_LOGARITHMIC, 1, 1);
    for (uint32_t i = 0; i < picture->attribute_count && !result; i++)
        result = exr_attr_set_string(file->context, 0, picture->attributes[i].name,
                                     picture->attributes[i].text);
    if (!result) result = exr_write_header(file->context);
    return result ? result : exr_get_scanlines_per_chunk(file->context, 0, &file->chunk_height);
}

static exr_result_t leave_for_later(exr_encode_pipeline_t *pipeline) {
    (void)pipeline;
    return EXR_ERR_SUCCESS;
}

// OpenEXR would round what a half cannot hold to infinity.
static void limit_to_half(const float *from, size_t stride, size_t count, float *restrict to) {
    const float largest = 65504;
    for (size_t i = 0; i < count; i++) to[i] = WT_CLAMP(from[i * stride], -largest, largest);
}

// Leaves the chunk in the pipeline's buffer.
static wt_status compress_chunk(packer *p, size_t index, wt_error *error) {
    const writing *file = p->file;
    exr_encode_pipeline_t *pipeline = &p->pipeline;
    int y = (int)index * file->chunk_height;
    exr_chunk_info_t chunk;
    WT_TRY(wt_exr_status(exr_write_scanline_chunk_info(file->context, 0, y, &chunk), error));
    WT_TRY(wt_exr_status(pipeline->channels
                             ? exr_encoding_update(file->context, 0, &chunk, pipeline)
                             : exr_encoding_initialize(file->context, 0, &chunk, pipeline),
                         error));
    size_t area = (size_t)file->width * (size_t)chunk.height;
    float *limited = p->limited;
    for (size_t c = 0; c < file->channels.count; c++) {
        const channel *from = &file->channels.items[c];
        const float *first = from->first + (size_t)y * file->width * from->stride;
        if (from->half) {
            limit_to_half(first, from->stride, area, limited);
            first = limited;
            limited += area;
        }
        exr_coding_channel_info_t *to = &pipeline->channels[c];
        to->encode_from_ptr = (const uint8_t *)first;
        to->user_data_type = EXR_PIXEL_FLOAT;
        to->user_bytes_per_element = sizeof(float);
        to->user_pixel_stride = (int32_t)((from->half ? 1 : from->stride) * sizeof(float));
        to->user_line_stride = to->user_pixel_stride * (int32_t)file->width;
    }
    WT_TRY(wt_exr_status(exr_encoding_choose_default_routines(file->context, 0, pipeline), error));
    pipeline->yield_until_ready_fn = pipeline->write_fn = leave_for_later;
    return wt_exr_status(exr_encoding_run(file->context, 0, pipeline), error);
}

// False if another chunk has failed. Every earlier chunk is in the hands of a running thread.
static bool await_turn(writing *file, size_t index) {
    pthread_mutex_lock(&file->lock);
    while (file->written < index && !file->failed) pthread_cond_wait(&file->advanced, &file->lock);
    bool come = !file->failed;
    pthread_mutex_unlock(&file->lock);
    return come;
}

static void end_turn(writing *file, wt_status status) {
    pthread_mutex_lock(&file->lock);
    file->written++;
    file->failed |= status != WT_OK;
    pthread_cond_broadcast(&file->advanced);
    pthread_mutex_unlock(&file->lock);
}

static wt_status pack_chunks(void *context, size_t thread, wt_error *error) {
    (void)thread;
    writing *file = context;
    size_t area = (size_t)file->width * (size_t)file->chunk_height;
    packer p = {file,
                {.pipe_size = sizeof p.pipeline},
                wt_allocate(area * file->half_count, sizeof(float))};
    wt_status status = p.limited ? WT_OK : wt_fail_memory(error);
    for (size_t index; status == WT_OK && (index = file->taken++) < file->chunk_count;) {
        status = compress_chunk(&p, index, error);
        if (status == WT_OK && !await_turn(file, index)) break;
        if (status == WT_OK)
            status = wt_exr_status(
                exr_write_scanline_chunk(file->context, 0, p.pipeline.chunk.start_y,
                                         p.pipeline.compressed_buffer, p.pipeline.compressed_bytes),
                error);
        end_turn(file, status);
    }
    if (p.pipeline.channels) exr_encoding_destroy(file->context, &p.pipeline);
    free(p.limited);
    return status;
}

static wt_status write_chunks(writing *file, wt_error *error) {
    file->chunk_count = wt_divide_up(file->height, (uint64_t)file->chunk_height);
    return wt_parallel_tasks(WT_MIN(file->chunk_count, wt_thread_count()), pack_chunks, file,
                             error);
}

wt_status wt_exr_encode(const wt_image_output *picture, const wt_output *output, wt_error *error) {
    const wt_image *first = picture->layers[0].image;
    writing file = {.output = output,
                    .width = first->width,
                    .height = first->height,
                    .lock = PTHREAD_MUTEX_INITIALIZER,
                    .advanced = PTHREAD_COND_INITIALIZER};
    wt_status status = list_channels(&file, picture, error);
    if (status == WT_OK) status = wt_exr_status(write_header(&file, picture), error);
    if (status == WT_OK) status = write_chunks(&file, error);
    wt_status finished = wt_exr_status(exr_finish(&file.context), status == WT_OK ? error : NULL);
    free(file.channels.items);
    if (file.failure.status != WT_OK)
        return wt_fail(error, file.failure.status, "%s", file.failure.message);
    return status == WT_OK ? finished : status;
}

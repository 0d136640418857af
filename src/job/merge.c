// Joining EXR files of different sample ranges.
#include "wavetrace/merge.h"

#include "base/parallel.h"
#include "io/image/exr.h"
#include "io/import.h"
#include "job/fingerprint.h"
#include "job/look.h"
#include "job/provenance.h"
#include "render/state.h"
#include "wavetrace/image_file.h"

enum { GRAIN = 1 << 18 }; // pixels

typedef struct merging {
    const char *const *paths;
    const wt_options *options;
    wt_provenance all;
    bool alpha, more_layers;
    uint64_t samples;
    wt_image mean;
    double *sums;        // with the mean's channels
    const float *addend; // four channels
    double weight;
} merging;

static wt_status admit(merging *m, size_t index, const wt_provenance *p, wt_error *error) {
    const char *flaw = p->adaptive ? "sampled adaptively (--noise-threshold)"
                       : p->denoised
                           ? "denoised (--denoiser, --scaler temporal or --preset realtime)"
                       : p->uneven ? "interrupted with some tiles ahead"
                                   : NULL;
    if (flaw)
        return wt_fail(error, WT_ERROR_INVALID_DATA, "it was %s, so merge cannot add it to others",
                       flaw);
    if (index == 0) m->all = (wt_provenance){p->scene, p->options, .photometric = p->photometric};
    if (p->scene != m->all.scene)
        return wt_fail(error, WT_ERROR_INVALID_DATA, "it shows another scene than %s", m->paths[0]);
    if (p->options != m->all.options)
        return wt_fail(error, WT_ERROR_INVALID_DATA, "it was rendered with other options than %s",
                       m->paths[0]);
    for (const wt_sample_range *r = p->ranges.items; r < p->ranges.items + p->ranges.count; r++) {
        if (!wt_array_push(&m->all.ranges, (wt_sample_range){r->first, r->count, index}))
            return wt_fail_memory(error);
        m->samples += r->count;
    }
    return WT_OK;
}

static wt_status read_header(merging *m, size_t index, wt_error *error) {
    wt_file file;
    WT_TRY(wt_file_open(m->paths[index], &file, error));
    wt_exr_facts facts;
    wt_provenance provenance = {0};
    wt_status status = wt_exr_inspect(file.bytes, file.size, WT_PROVENANCE, &facts, error);
    if (status == WT_OK) status = wt_provenance_parse(facts.text, &provenance, error);
    if (status == WT_OK) status = admit(m, index, &provenance, error);
    m->alpha = facts.alpha && (index == 0 || m->alpha);
    bool more_layers = facts.channels > 3u + facts.alpha;
    m->more_layers |= more_layers;
    if (status == WT_OK && more_layers &&
        wt_fingerprint_place(m->paths[index]) == wt_fingerprint_place(m->options->output))
        status = wt_fail(error, WT_ERROR_INVALID_ARGUMENT,
                         "it has layers that the result would lack, so it is not overwritten; "
                         "choose another name");
    free(provenance.ranges.items);
    free(facts.text);
    wt_file_close(&file);
    return status;
}

static int compare_ranges(const void *a, const void *b) {
    const wt_sample_range *x = a, *y = b;
    if (x->first != y->first) return x->first < y->first ? -1 : 1;
    return (x->source > y->source) - (x->source < y->source);
}

static void add_range(void *context, size_t begin, size_t end) {
    const merging *m = context;
    size_t channels = m->mean.channels;
    for (size_t i = begin; i < end; i++)
        for (size_t c = 0; c < channels; c++)
            m->sums[channels * i + c] += m->weight * m->addend[4 * i + c];
}

static void clear_range(void *context, size_t begin, size_t end) {
    const merging *m = context;
    for (size_t i = begin * m->mean.channels; i < end * m->mean.channels; i++) m->sums[i] = 0;
}

static void divide_range(void *context, size_t begin, size_t end) {
    const merging *m = context;
    for (size_t i = begin * m->mean.channels; i < end * m->mean.channels; i++)
        ((float *)m->mean.pixels)[i] = (float)(m->sums[i] / (double)m->samples);
}

static wt_status add_picture(merging *m, const char *path, const wt_image *picture, double weight,
                             wt_error *error) {
    size_t count = (size_t)picture->width * picture->height;
    if (!m->sums) {
        uint32_t channels = m->alpha || wt_output_is_8_bit(m->options->output) ? 4 : 3;
        WT_TRY(wt_image_allocate(&m->mean, picture->width, picture->height, channels, WT_PIXEL_F32,
                                 error));
        if (!(m->sums = wt_allocate(count, channels * sizeof *m->sums)))
            return wt_fail_memory(error);
        wt_parallel_for(count, GRAIN, clear_range, m);
    }
    if (picture->width != m->mean.width || picture->height != m->mean.height ||
        picture->type != WT_PIXEL_F32)
        return wt_fail(error, WT_ERROR_INVALID_DATA, "%s: it is %ux%u, but another is %ux%u", path,
                       picture->width, picture->height, m->mean.width, m->mean.height);
    m->addend = picture->pixels;
    m->weight = weight;
    wt_parallel_for(count, GRAIN, add_range, m);
    return WT_OK;
}

// In the order of the samples, so that the order of the files cannot matter.
static wt_status average(merging *m, wt_error *error) {
    wt_sample_range *ranges = m->all.ranges.items;
    size_t count = m->all.ranges.count;
    if (!count) return wt_fail(error, WT_ERROR_INVALID_ARGUMENT, "there is nothing to merge");
    qsort(ranges, count, sizeof *ranges, compare_ranges);
    for (size_t i = 1; i < count; i++)
        if (ranges[i].first < ranges[i - 1].first + ranges[i - 1].count)
            return wt_fail(error, WT_ERROR_INVALID_DATA,
                           "%s and %s overlap from sample %u; give each its own --sample-offset",
                           m->paths[ranges[i - 1].source], m->paths[ranges[i].source],
                           (uint32_t)ranges[i].first);
    for (size_t i = 0; i < count; i++) {
        const char *path = m->paths[ranges[i].source];
        wt_image picture = {0};
        WT_TRY(wt_image_load(path, &picture, error));
        wt_status status = add_picture(m, path, &picture, (double)ranges[i].count, error);
        wt_image_release(&picture);
        WT_TRY(status);
    }
    wt_parallel_for((size_t)m->mean.width * m->mean.height, GRAIN, divide_range, m);
    return WT_OK;
}

static void join_ranges(wt_provenance *all) {
    wt_sample_range *last = all->ranges.items;
    for (const wt_sample_range *r = last + 1; r < all->ranges.items + all->ranges.count; r++) {
        if (r->first == last->first + last->count)
            last->count += r->count;
        else
            *++last = *r;
    }
    all->ranges.count = (size_t)(last - all->ranges.items) + 1;
}

static wt_status save_radiance(merging *m, wt_error *error) {
    join_ranges(&m->all);
    char *text = wt_provenance_format(&m->all);
    if (!text) return wt_fail_memory(error);
    wt_image_output file = {.path = m->options->output,
                            .layers = &(wt_image_layer){&m->mean, .half = m->options->half},
                            .layer_count = 1,
                            .attributes = &(wt_image_attribute){WT_PROVENANCE, text},
                            .attribute_count = 1};
    wt_status status = wt_image_save_all(&file, 1, error);
    free(text);
    return status;
}

// On a device, so that the tone map is `render`'s own.
static wt_status save_display(const merging *m, wt_error *error) {
    const wt_options *options = m->options;
    wt_device_desc desc = wt_device_defaults();
    desc.select = options->device;
    desc.traversal = WT_TRAVERSAL_COMPUTE;
    desc.validation = options->validation;
    desc.log = options->load.log;
    wt_device *device;
    WT_TRY(wt_device_create(&desc, &device, error));
    wt_renderer *renderer;
    wt_image picture = {0};
    float exposure = 0;
    wt_status status = wt_renderer_create(device, &renderer, error);
    if (status == WT_OK) status = wt_renderer_show(renderer, &m->mean, m->alpha, error);
    if (status == WT_OK)
        status = wt_choose_exposure(options, m->all.photometric, renderer, &exposure, error);
    if (status == WT_OK)
        status = wt_renderer_display(renderer, options->tonemap, exposure, &picture, error);
    wt_image_layer layer = {&picture, .channels = m->alpha ? "RGBA" : NULL};
    char look[WT_LOOK_BYTES];
    wt_look_format((wt_look){options->tonemap, exposure}, look);
    wt_image_output file = {
        .path = options->output, .layers = &layer, .layer_count = 1, .comment = look};
    if (status == WT_OK) status = wt_image_save_all(&file, 1, error);
    wt_image_release(&picture);
    wt_renderer_destroy(renderer);
    wt_device_destroy(device);
    return status;
}

static wt_status merge(merging *m, size_t count, wt_error *error) {
    const wt_options *options = m->options;
    wt_image_format format;
    WT_TRY(wt_options_check(options, WT_COMMAND_MERGE, error));
    WT_TRY(wt_image_format_of(options->output, &format, error));
    WT_TRY(wt_image_check_output(options->output, error));
    for (size_t i = 0; i < count; i++)
        WT_TRY(wt_error_context(error, read_header(m, i, error), "%s", m->paths[i]));
    bool drops_alpha = m->alpha && format != WT_IMAGE_EXR && format != WT_IMAGE_PNG;
    m->alpha &= !drops_alpha;
    WT_TRY(average(m, error));
    if (m->more_layers)
        wt_log_write(options->load.log, WT_LOG_WARNING,
                     "only colour and alpha are merged; the layers of --aov are left out");
    if (drops_alpha)
        wt_log_write(options->load.log, WT_LOG_WARNING, "%s cannot hold the alpha",
                     options->output);
    if (wt_output_is_8_bit(options->output)) return save_display(m, error);
    return save_radiance(m, error);
}

wt_status wt_merge(const char *const *paths, size_t count, const wt_options *options,
                   uint64_t *samples, wt_error *error) {
    merging m = {.paths = paths, .options = options};
    wt_status status = merge(&m, count, error);
    if (samples) *samples = m.samples;
    wt_image_release(&m.mean);
    free(m.sums);
    free(m.all.ranges.items);
    return status;
}

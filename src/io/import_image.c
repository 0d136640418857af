// Loading a scene's images on all cores.
#include "base/error.h"
#include "base/parallel.h"
#include "io/image/decode.h"
#include "io/import.h"

typedef struct job {
    wt_import_image *source;
    wt_file file;
    const void *bytes; // null if the file is missing
    size_t size;
    wt_image decoded;
} job;

typedef struct batch {
    wt_import *import;
    job *jobs, **largest_first; // so that no core is left with a long decode at the end
    size_t count;
    wt_status (*task)(void *context, size_t index, wt_error *error);
    void *context;
} batch;

static wt_status name_image(const wt_import_image *image, wt_status status, wt_error *error) {
    if (image->name) return wt_error_context(error, status, "%s", image->name);
    return wt_error_context(error, status, "\"%s\"", image->reference ? image->reference : "");
}

static wt_status open_image(wt_import *import, job *image, wt_error *error) {
    const wt_import_image *source = image->source;
    image->bytes = source->bytes;
    image->size = source->size;
    if (!source->bytes) {
        wt_status status = wt_import_open(import, source->from, source->reference, WT_FILE_IMAGE,
                                          &image->file, error);
        wt_error_context(error, status, "%s", source->name ? source->name : "texture");
        WT_TRY(wt_import_excuse_missing(import, status, error));
        image->bytes = image->file.bytes;
        image->size = image->file.size;
    }
    wt_import_expect(import, image->size);
    return WT_OK;
}

static wt_status claim_image(wt_import *import, const job *image, wt_error *error) {
    size_t bytes = 0;
    if (image->bytes) WT_TRY(wt_image_measure(image->bytes, image->size, &bytes, error));
    return wt_import_claim(import, bytes, 1, error);
}

static int by_falling_size(const void *left, const void *right) {
    const job *a = *(job *const *)left, *b = *(job *const *)right;
    return a->size != b->size ? (a->size < b->size ? 1 : -1) : (a > b) - (a < b);
}

static wt_status run(void *context, size_t index, wt_error *error) {
    const batch *all = context;
    error->status = WT_OK;
    if (index >= all->count) return all->task(all->context, index - all->count, error);
    job *image = all->largest_first[index];
    if (!image->bytes) return WT_OK;
    wt_status status = wt_image_decode(image->bytes, image->size, &image->decoded, error);
    wt_file_close(&image->file);
    WT_TRY(name_image(image->source, status, error));
    return wt_import_advance(all->import, image->size, error);
}

static wt_status load(batch *all, wt_import_image *images, size_t task_count, wt_error *error) {
    for (size_t i = 0; i < all->count; i++) {
        images[i].id = (wt_image_id){0};
        all->jobs[i].source = &images[i];
        all->largest_first[i] = &all->jobs[i];
        WT_TRY(open_image(all->import, &all->jobs[i], error));
    }
    for (size_t i = 0; i < all->count; i++)
        WT_TRY(name_image(&images[i], claim_image(all->import, &all->jobs[i], error), error));
    qsort(all->largest_first, all->count, sizeof(job *), by_falling_size);
    WT_TRY(wt_parallel_tasks(all->count + task_count, run, all, error));
    for (job *image = all->jobs; image < all->jobs + all->count; image++)
        if (image->bytes)
            WT_TRY(
                wt_scene_add_image(all->import->scene, &image->decoded, &image->source->id, error));
    return WT_OK;
}

wt_status wt_import_images(wt_import *import, wt_import_image *images, size_t count,
                           wt_status (*task)(void *context, size_t index, wt_error *error),
                           size_t task_count, void *context, wt_error *error) {
    batch all = {import,
                 wt_allocate_zeroed(count, sizeof(job)),
                 wt_allocate(count, sizeof(job *)),
                 count,
                 task,
                 context};
    wt_status status = all.jobs && all.largest_first ? load(&all, images, task_count, error)
                                                     : wt_fail_memory(error);
    for (size_t i = 0; all.jobs && i < count; i++) {
        wt_file_close(&all.jobs[i].file);
        wt_image_release(&all.jobs[i].decoded);
    }
    free(all.jobs);
    free(all.largest_first);
    return status;
}

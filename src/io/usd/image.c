// The image files of a stage. Only those that a material uses as they are reach the scene.
#include "io/image/channels.h"
#include "io/usd/stage.h"

wt_status wt_usd_want_image(wt_usd *usd, const wt_usd_prim *prim, const char *input, uint32_t tile,
                            uint32_t *image, wt_error *error) {
    enum { FIRST_TILE = 1001 };
    wt_usd_reader *reader = &usd->file_reader;
    wt_usd_file file = {0};
    wt_error fault = {0};
    *image = WT_USD_NONE;
    wt_status status =
        reader->module->file(reader, prim, input, tile ? tile : FIRST_TILE, &file, &fault);
    if (reader->error.status != WT_OK) return wt_usd_finish(reader, NULL, WT_OK, error);
    if (status == WT_ERROR_NOT_FOUND && tile) return WT_OK;
    if (status != WT_OK)
        return wt_import_excuse_missing(usd->import, wt_fail(error, status, "%s", fault.message),
                                        error);
    WT_TRY(wt_name_table_add(&usd->image_keys, (wt_text){file.path, file.path + strlen(file.path)},
                             image, error));
    if (*image < usd->images.count) return WT_OK;
    // An identifier starts with the load's number, and the path follows.
    wt_import_image source = {
        .name = strchr(file.path, '/'), .bytes = file.bytes, .size = file.size};
    return wt_array_push(&usd->image_files, source) &&
                   wt_array_push(&usd->images, (wt_usd_image){0})
               ? WT_OK
               : wt_fail_memory(error);
}

// Decoding gives four channels whatever the file had.
static bool is_grey_file(const wt_import_image *file, const wt_image *pixels) {
    enum { PNG_COLOR_TYPE = 25, PNG_HAS_COLOR = 2 };
    if (file->size > PNG_COLOR_TYPE && memcmp(file->bytes, "\x89PNG", 4) == 0)
        return !(((const uint8_t *)file->bytes)[PNG_COLOR_TYPE] & PNG_HAS_COLOR);
    return pixels->type == WT_PIXEL_U8 && wt_image_is_grey(pixels);
}

wt_status wt_usd_decode_images(wt_usd *usd, wt_status (*task)(void *, size_t, wt_error *),
                               size_t task_count, wt_error *error) {
    wt_import aside = *usd->import;
    WT_TRY(wt_scene_create(&aside.scene, error));
    wt_status status = wt_import_images(&aside, usd->image_files.items, usd->image_files.count,
                                        task, task_count, usd, error);
    for (size_t i = 0; i < usd->image_files.count && status == WT_OK; i++) {
        const wt_import_image *file = &usd->image_files.items[i];
        wt_image *pixels = &aside.scene->images.items[file->id.index];
        usd->images.items[i] = (wt_usd_image){*pixels, .grey_file = is_grey_file(file, pixels)};
        *pixels = (wt_image){0};
    }
    wt_scene_destroy(aside.scene);
    return status;
}

wt_status wt_usd_use_image(wt_usd *usd, uint32_t index, wt_image_id *id, wt_error *error) {
    wt_usd_image *image = &usd->images.items[index];
    wt_image given = image->pixels;
    wt_status status =
        image->id.generation ? WT_OK : wt_scene_add_image(usd->scene, &given, &image->id, error);
    if (status != WT_OK) image->pixels = (wt_image){0};
    *id = image->id;
    return status;
}

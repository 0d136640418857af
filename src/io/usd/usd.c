// Loading a USD stage: the module, the files that it asks for, and the order of the work.
#include "io/usd/usd.h"

#include "base/module.h"
#include "io/import_state.h"
#include "io/usd/stage.h"

// With no choice by the user, subdivision stops before the stage has more faces than this.
enum { SUBDIVISION_BUDGET = 1 << 19, MOST_AUTOMATIC_LEVELS = 3 };

static void close_file(void *owner) {
    wt_file_close(owner);
    free(owner);
}

// OpenUSD refuses a text layer that starts with a byte order mark.
static size_t mark_bytes(const wt_file *file) {
    return file->size >= 3 && memcmp(file->bytes, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
}

// With no line feeds, OpenUSD would take a whole text layer for its first line's comment.
static wt_status check_line_ends(const wt_file *file, wt_error *error) {
    size_t start = mark_bytes(file);
    const uint8_t *text = file->bytes;
    if (file->size < start + 5 || memcmp(text + start, "#usda", 5) != 0) return WT_OK;
    for (size_t i = start + 1; i < file->size && text[i] != '\n'; i++)
        if (text[i - 1] == '\r' && text[i] != '\r')
            return wt_fail(error, WT_ERROR_INVALID_DATA,
                           "its lines end in carriage returns alone; save it with line feeds");
    return WT_OK;
}

static wt_status read_file(wt_import *import, const char *from, const char *reference, bool layer,
                           wt_usd_file *out, wt_error *error) {
    wt_file *file = calloc(1, sizeof *file);
    if (!file) return wt_fail_memory(error);
    wt_status status =
        reference ? wt_import_open(import, from ? &(wt_file){.path = (char *)from} : NULL,
                                   reference, layer ? WT_FILE_SCENE : WT_FILE_IMAGE, file, error)
                  : wt_file_open(import->file.path, file, error);
    if (status == WT_OK && layer && reference)
        status = wt_error_context(error, check_line_ends(file, error), "%s", reference);
    size_t mark = layer ? mark_bytes(file) : 0;
    *out =
        (wt_usd_file){mark ? file->bytes + mark : file->bytes, file->size - mark, file->path, file};
    if (status != WT_OK) close_file(file);
    return status;
}

// OpenUSD takes any file that fails for a missing one.
static wt_status open_file(void *user, const char *from, const char *reference, bool layer,
                           wt_usd_file *out, wt_error *error) {
    wt_import *import = ((wt_usd *)user)->import;
    wt_status status = read_file(import, from, reference, layer, out, error);
    if (status == WT_ERROR_OUT_OF_MEMORY) import->state->out_of_memory = true;
    return status;
}

static void take_fault(void *user, wt_status status, const char *message) {
    wt_usd *usd = user;
    if (status == WT_ERROR_UNSUPPORTED)
        wt_import_ignore(usd->import, "%s", message);
    else if (usd->fault_status == WT_OK)
        usd->fault_status = wt_import_excuse_missing(
            usd->import, wt_fail(&usd->fault, status, "%s", message), &usd->fault);
}

static wt_status first_fault(const wt_usd *usd, wt_error *error) {
    return usd->fault_status == WT_OK ? WT_OK
                                      : wt_fail(error, usd->fault_status, "%s", usd->fault.message);
}

// Cuts PRIM:SET=NAME in place.
static wt_status parse_selection(char *text, wt_usd_selection *selection, wt_error *error) {
    char *colon = strchr(text, ':'), *equals = colon ? strchr(colon, '=') : NULL;
    if (!equals)
        return wt_fail(error, WT_ERROR_NOT_FOUND,
                       "there is no variant \"%s\"; a USD variant is written PRIM:SET=NAME", text);
    *colon = *equals = '\0';
    *selection = (wt_usd_selection){text, colon + 1, equals + 1};
    return WT_OK;
}

static wt_status open_stage(wt_usd *usd, wt_error *error) {
    wt_load_options *options = &usd->import->options;
    wt_usd_selection selections[WT_MAX_VARIANTS];
    char *texts[WT_MAX_VARIANTS];
    size_t count = 0;
    wt_status status = WT_OK;
    for (int i = 0; i < WT_MAX_VARIANTS && status == WT_OK; i++) {
        const char *text =
            i + 1 < WT_MAX_VARIANTS ? options->earlier_variants[i] : options->variant;
        if (!text) continue;
        texts[count] = strdup(text);
        status = texts[count] ? parse_selection(texts[count], &selections[count], error)
                              : wt_fail_memory(error);
        count++;
    }
    options->variant = NULL; // it is no choice from a list
    wt_usd_host host = {usd, open_file, close_file, take_fault};
    if (status == WT_OK)
        usd->reader.module->open(&usd->reader, &host, usd->import->path, selections, count,
                                 &usd->metrics);
    while (count) free(texts[--count]);
    WT_TRY(wt_usd_finish(&usd->reader, NULL, status, error));
    WT_TRY(first_fault(usd, error));
    wt_usd_metrics *metrics = &usd->metrics;
    if (metrics->meters_per_unit > 0 && isfinite(metrics->meters_per_unit) &&
        metrics->codes_per_second > 0 && isfinite(metrics->codes_per_second) &&
        isfinite(metrics->start_code))
        return WT_OK;
    return wt_fail(
        error, WT_ERROR_INVALID_DATA,
        "metersPerUnit and timeCodesPerSecond must be positive, and startTimeCode finite");
}

static uint32_t choose_levels(const wt_usd *usd) {
    uint32_t levels = usd->import->options.subdivision;
    if (levels != WT_SUBDIVISION_AUTO) return WT_MIN(levels, WT_MAX_SUBDIVISION);
    // The first level makes a face of each corner, and each further one four of a face.
    levels = usd->cage_corners <= 8 * SUBDIVISION_BUDGET;
    while (levels < MOST_AUTOMATIC_LEVELS && usd->cage_corners << 2 * levels <= SUBDIVISION_BUDGET)
        levels++;
    return levels;
}

// Always at the stage's start, so that nothing depends on the time that is asked for first.
static wt_status load(wt_usd *usd, wt_error *error) {
    WT_TRY(open_stage(usd, error));
    usd->reader.time_code = usd->metrics.start_code;
    usd->file_reader = usd->reader;
    usd->reader.probing = true;
    WT_TRY(wt_usd_walk(usd, error));
    WT_TRY(first_fault(usd, error));
    usd->levels = choose_levels(usd);
    WT_TRY(wt_usd_decode_images(usd, wt_usd_build_geometry, usd->geometries.count, error));
    for (size_t i = 0; i < usd->materials.count; i++)
        WT_TRY(wt_usd_make_textures(usd, &usd->materials.items[i], error));
    for (size_t i = 0; i < usd->geometries.count; i++) {
        wt_usd_geometry *geometry = &usd->geometries.items[i];
        usd->reader.last_code = WT_MAX(usd->reader.last_code, geometry->last_code);
        WT_TRY(wt_usd_commit_geometry(usd, geometry, error));
    }
    usd->reader.probing = false;
    return wt_usd_place(usd, error);
}

static void end_loading(wt_usd *usd) {
    usd->reader.module->release(&usd->file_reader);
    if (usd->reader.stage) usd->reader.module->end_loading(usd->reader.stage);
    for (wt_usd_image *image = usd->images.items; usd->images.count; usd->images.count--, image++)
        if (!image->id.generation) wt_image_release(&image->pixels);
    usd->import = NULL;
}

static void destroy(void *state) {
    wt_usd *usd = state;
    for (size_t i = 0; i < usd->nodes.count; i++) wt_usd_release_node(usd, &usd->nodes.items[i]);
    for (size_t i = 0; i < usd->geometries.count; i++) {
        wt_usd_geometry *geometry = &usd->geometries.items[i];
        for (size_t part = 0; part < geometry->parts.count; part++)
            wt_mesh_release(&geometry->parts.items[part].built);
        free(geometry->parts.items);
        free(geometry->subsets);
        free(geometry->layouts);
    }
    for (size_t i = 0; i < usd->materials.count; i++) free(usd->materials.items[i].tiles.items);
    wt_name_table *tables[] = {&usd->names, &usd->geometry_keys, &usd->material_keys,
                               &usd->image_keys, &usd->look_keys};
    for (size_t i = 0; i < WT_COUNT(tables); i++) wt_name_table_release(tables[i]);
    void *arrays[] = {usd->geometries.items, usd->materials.items,   usd->images.items,
                      usd->looks.items,      usd->image_files.items, usd->nodes.items};
    for (size_t i = 0; i < WT_COUNT(arrays); i++) free(arrays[i]);
    usd->reader.module->release(&usd->reader);
    usd->reader.module->close(usd->reader.stage);
    free(usd);
}

static bool anything_varies(const wt_usd *usd) {
    bool varies = false;
    for (size_t i = 0; i < usd->nodes.count; i++) varies |= usd->nodes.items[i].moves;
    for (size_t i = 0; i < usd->materials.count; i++) varies |= usd->materials.items[i].varies;
    return varies;
}

static wt_animator animator_of(wt_usd *usd) {
    double rate = usd->metrics.codes_per_second, start = usd->metrics.start_code;
    // Velocities need no second sample.
    double last = usd->reader.last_code > 0 ? usd->reader.last_code : fmax(start, 0) + 1;
    return (wt_animator){usd,         wt_usd_set_time, destroy,
                         last / rate, start / rate,    rate == 1 ? 0 : rate};
}

wt_status wt_import_usd(wt_import *import, wt_error *error) {
    WT_TRY(check_line_ends(&import->file, error));
    void *symbol;
    WT_TRY(wt_error_context(error, wt_module_symbol("usd", "wt_usd_module_get", &symbol, error),
                            "USD is not supported by this installation, which needs OpenUSD"));
    wt_usd *usd = calloc(1, sizeof *usd);
    if (!usd) return wt_fail_memory(error);
    usd->import = import;
    usd->scene = import->scene;
    usd->reader.module = ((const wt_usd_module *(*)(void))symbol)();
    wt_status status = load(usd, error);
    end_loading(usd);
    if (status == WT_OK && anything_varies(usd))
        import->animator = animator_of(usd);
    else
        destroy(usd);
    return status;
}

#include "io/obj/mtl.h"

#include "base/error.h"
#include "io/obj/statement.h"

#include <string.h>

enum { MAX_FILES = 10000 };

typedef struct reader {
    wt_mtl *mtl;
    wt_mtl_material *material; // null while in one that no face uses
} reader;

// One number stands for all three.
static wt_status read_value(const reader *r, wt_mtl_value which, wt_text rest, wt_error *error) {
    wt_text after = rest, word = wt_text_take_word(&after);
    if (wt_text_is(word, "spectral") || wt_text_is(word, "xyz") || wt_text_is(word, "-halo")) {
        wt_import_ignore(r->mtl->import, "MTL values given as \"%.*s\"", WT_TEXT_QUOTE(word));
        return WT_OK;
    }
    if (!wt_statement_continues(&rest)) return WT_OK;
    double value = 0;
    for (int i = 0; i < 3; i++) {
        if (wt_statement_continues(&rest)) WT_TRY(wt_model_take_numbers(&rest, &value, 1, error));
        if (!isfinite((float)value))
            return wt_fail(error, WT_ERROR_INVALID_DATA, "a value is not finite");
        r->material->values[which][i] = (float)value;
    }
    r->material->stated |= 1u << which;
    return WT_OK;
}

// Takes up to three numbers, and keeps the first `count`.
static void take_option_numbers(wt_text *rest, float *values, int count) {
    double value;
    for (int i = 0; i < 3 && wt_text_take_number(rest, &value); i++)
        if (i < count && isfinite((float)value)) values[i] = (float)value;
}

// False, taking nothing, where the file's name starts.
static bool take_option(const reader *r, wt_text *rest, wt_mtl_map *map) {
    static const char *const harmless[] = {"-blendu", "-blendv", "-boost",     "-cc",
                                           "-texres", "-type",   "-colorspace"};
    wt_text after = *rest, option = wt_text_take_word(&after);
    if (wt_text_is(option, "-o")) {
        take_option_numbers(&after, map->offset, 2);
    } else if (wt_text_is(option, "-s")) {
        take_option_numbers(&after, map->scale, 2);
    } else if (wt_text_is(option, "-bm")) {
        take_option_numbers(&after, &map->strength, 1);
    } else if (wt_text_is(option, "-clamp")) {
        map->clamp = wt_text_is(wt_text_take_word(&after), "on");
    } else if (wt_text_is(option, "-imfchan")) {
        wt_text letter = wt_text_take_word(&after);
        map->channel = (char)(letter.at < letter.end ? *letter.at | 32 : 0);
    } else if (wt_text_is(option, "-mm") || wt_text_is(option, "-t")) {
        float neutral = wt_text_is(option, "-mm"), values[2] = {0, neutral};
        take_option_numbers(&after, values, 2);
        if (values[0] != 0 || values[1] != neutral)
            wt_import_ignore(r->mtl->import, "the MTL texture option \"%.*s\"",
                             WT_TEXT_QUOTE(option));
    } else {
        size_t i = 0;
        while (i < WT_COUNT(harmless) && !wt_text_is(option, harmless[i])) i++;
        if (i == WT_COUNT(harmless)) return false;
        wt_text_take_word(&after);
    }
    *rest = after;
    return true;
}

static wt_status read_map(const reader *r, wt_mtl_slot slot, wt_text rest, wt_error *error) {
    wt_mtl_map map = {.scale = {1, 1}, .strength = 1};
    while (take_option(r, &rest, &map)) continue;
    rest = wt_statement_unquote(rest);
    // Exporters write a lone full stop for an image that was never saved.
    if (rest.at == rest.end || wt_text_is(rest, ".")) return WT_OK;
    WT_TRY(wt_name_table_add(&r->mtl->references, rest, &map.reference, error));
    map.reference++;
    r->material->maps[slot] = map;
    return WT_OK;
}

static wt_status start_material(reader *r, wt_text name, wt_error *error) {
    wt_mtl *mtl = r->mtl;
    uint32_t number = wt_name_table_find(&mtl->wanted, wt_text_trim(name));
    r->material = NULL;
    if (number == WT_NO_NAME) return WT_OK;
    if (!mtl->materials[number]) mtl->materials[number] = malloc(sizeof *r->material);
    r->material = mtl->materials[number];
    if (!r->material) return wt_fail_memory(error);
    *r->material = (wt_mtl_material){.file = (uint32_t)mtl->files.count - 1};
    return WT_OK;
}

static wt_status read_statement(void *context, wt_text keyword, wt_text rest, wt_error *error) {
    static const char *const values[WT_MTL_VALUE_COUNT] = {
        "Kd",    "Ks", "Ke", "Tf", "Ns", "Ni",  "d",     "Tr",
        "illum", "Pr", "Pm", "Ps", "Pc", "Pcr", "aniso", "anisor"};
    // Blender writes roughness as map_Ns, metalness as map_refl and normal maps as map_Bump.
    static const char *const maps[WT_MTL_MAP_COUNT][4] = {
        {"map_Kd"},           {"map_d", "map_opacity"},
        {"map_Pr", "map_Ns"}, {"map_Pm", "map_refl"},
        {"map_Ks"},           {"map_Ke"},
        {"map_Ps"},           {"norm", "map_Kn", "map_bump", "bump"}};
    // Stand-ins for the light that a path tracer computes.
    static const char *const needless[] = {"Ka", "map_Ka", "map_ao", "sharpness", "map_aat"};
    reader *r = context;
    if (wt_text_is(keyword, "newmtl")) return start_material(r, rest, error);
    if (!r->material) return WT_OK;
    for (wt_mtl_value i = 0; i < WT_MTL_VALUE_COUNT; i++)
        if (wt_text_is(keyword, values[i])) return read_value(r, i, rest, error);
    for (wt_mtl_slot i = 0; i < WT_MTL_MAP_COUNT; i++)
        for (size_t k = 0; k < 4 && maps[i][k]; k++)
            if (wt_text_is(keyword, maps[i][k]))
                return k && r->material->maps[i].reference ? WT_OK : read_map(r, i, rest, error);
    for (size_t i = 0; i < WT_COUNT(needless); i++)
        if (wt_text_is(keyword, needless[i])) return WT_OK;
    wt_import_ignore(r->mtl->import, "the MTL statement \"%.*s\"", WT_TEXT_QUOTE(keyword));
    return WT_OK;
}

// Takes over `file`.
static wt_status read_file(wt_mtl *mtl, wt_file *file, wt_error *error) {
    uint32_t number;
    wt_status status = wt_name_table_add(
        &mtl->paths, (wt_text){file->path, file->path + strlen(file->path)}, &number, error);
    if (status == WT_OK && number >= MAX_FILES)
        status = wt_fail(error, WT_ERROR_LIMIT, "there are more than %d material files", MAX_FILES);
    bool fresh = status == WT_OK && number == mtl->files.count;
    if (fresh && !wt_array_push(&mtl->files, *file)) status = wt_fail_memory(error);
    if (!fresh || status != WT_OK) {
        wt_file_close(file);
        return status;
    }
    wt_text text = wt_text_open(file->bytes, file->size);
    WT_TRY(wt_statement_check_text(text, error));
    return wt_read_statements(file, text, read_statement, &(reader){.mtl = mtl}, error);
}

static wt_status read_reference(wt_mtl *mtl, wt_text name, wt_error *error) {
    name = wt_statement_unquote(name);
    char *reference = strndup(name.at, wt_text_size(name));
    if (!reference) return wt_fail_memory(error);
    wt_file file;
    wt_status status =
        wt_import_open(mtl->import, NULL, reference, WT_FILE_MATERIALS, &file, error);
    if (status == WT_OK)
        status = wt_error_context(error, read_file(mtl, &file, error), "%s", reference);
    free(reference);
    return status;
}

static wt_status excuse(wt_mtl *mtl, wt_status status, wt_error *error) {
    mtl->incomplete |= status == WT_ERROR_NOT_FOUND;
    return wt_import_excuse_missing(mtl->import, wt_error_context(error, status, "material file"),
                                    error);
}

wt_status wt_mtl_read(wt_mtl *mtl, const char *statement, wt_error *error) {
    wt_text rest = {statement, statement + strlen(statement)};
    wt_status status = read_reference(mtl, rest, error);
    if (status != WT_ERROR_NOT_FOUND ||
        (!strcasestr(statement, ".mtl ") && !strcasestr(statement, ".mtl\t")))
        return excuse(mtl, status, error);
    for (const char *start = rest.at; wt_statement_continues(&rest);) {
        wt_text word = wt_text_take_word(&rest);
        bool ends =
            wt_text_size(word) >= 4 && wt_text_is((wt_text){word.end - 4, word.end}, ".mtl");
        if (!ends && rest.at < rest.end) continue;
        WT_TRY(excuse(mtl, read_reference(mtl, (wt_text){start, word.end}, error), error));
        start = word.end;
    }
    return WT_OK;
}

void wt_mtl_release(wt_mtl *mtl) {
    for (size_t i = 0; mtl->materials && i < mtl->wanted.list.count; i++) free(mtl->materials[i]);
    free(mtl->materials);
    for (size_t i = 0; i < mtl->files.count; i++) wt_file_close(&mtl->files.items[i]);
    free(mtl->files.items);
    wt_name_table_release(&mtl->wanted);
    wt_name_table_release(&mtl->paths);
    wt_name_table_release(&mtl->references);
}

// Importing STL, text or binary. Facets are flat, so their stated normals are not needed.
#include "base/error.h"
#include "base/parallel.h"
#include "io/bytes.h"
#include "io/mesh/model.h"

enum { HEADER_BYTES = 84, FACET_BYTES = 50, COLOR_FLAG = 1 << 15 };

static const double no_origin[3];

typedef struct piece {
    wt_text text;
    WT_ARRAY(wt_vec3) corners;
    size_t facets;
    bool closed; // its last word is "endsolid"
    bool blank;
} piece;

typedef struct stl {
    wt_import *import;
    size_t facets;
    float *positions, *colors;
    const uint8_t *magics_color; // the RGBA after "COLOR=" in a header by Materialise Magics
    size_t piece_facets;
    WT_ARRAY(piece) pieces;
} stl;

// The two bytes after a facet hold five bits a channel, in one of two conventions.
static void read_color(const stl *file, unsigned bits, float *rgba) {
    bool flagged = bits & COLOR_FLAG;
    for (int c = 0; c < 3; c++) {
        if (file->magics_color)
            rgba[c] =
                flagged ? (float)file->magics_color[c] / 255 : (float)(bits >> 5 * c & 31) / 31;
        else
            rgba[c] = flagged ? (float)(bits >> (10 - 5 * c) & 31) / 31 : 0.8f;
    }
}

static wt_status read_facets(void *context, size_t index, wt_error *error) {
    const stl *file = context;
    size_t first = index * file->piece_facets,
           end = WT_MIN(first + file->piece_facets, file->facets);
    const char *facets = (const char *)file->import->file.bytes + HEADER_BYTES;
    for (size_t i = first; i < end; i++) {
        memcpy(file->positions + 9 * i, facets + i * FACET_BYTES + 12, 36);
        for (size_t k = 0; k < 3 && file->colors; k++)
            read_color(file, wt_load_u16(facets + i * FACET_BYTES + 48, false),
                       file->colors + 4 * (3 * i + k));
    }
    return wt_model_finish_piece(
        file->import, (wt_text){facets + first * FACET_BYTES, facets + end * FACET_BYTES}, error);
}

static wt_status read_binary(stl *file, wt_error *error) {
    const wt_file *source = &file->import->file;
    size_t room = source->size < HEADER_BYTES ? 0 : (source->size - HEADER_BYTES) / FACET_BYTES;
    if (source->size < HEADER_BYTES)
        return wt_fail(error, WT_ERROR_INVALID_DATA, "it is truncated, or is no STL file");
    file->facets = wt_load_u32(source->bytes + 80, false);
    // Some writers never go back to fill in the count.
    if (!file->facets && source->size == HEADER_BYTES + room * FACET_BYTES) file->facets = room;
    if (file->facets > room)
        return wt_fail(error, WT_ERROR_INVALID_DATA,
                       "it is truncated, or is no STL file: it states %zu facets, but holds %zu",
                       file->facets, room);
    if (file->facets < room)
        wt_import_ignore(file->import, "data after the stated number of facets");
    WT_TRY(wt_model_check_count(3 * file->facets, "vertices", error));

    const uint8_t *label = memmem(source->bytes, 76, "COLOR=", 6);
    file->magics_color = label ? label + 6 : NULL;
    bool colored = label;
    for (size_t i = 1; i <= file->facets && !colored; i++)
        colored =
            wt_load_u16(source->bytes + HEADER_BYTES + i * FACET_BYTES - 2, false) & COLOR_FLAG;
    file->positions = wt_allocate(file->facets, 9 * sizeof(float));
    if (colored) file->colors = wt_allocate_zeroed(file->facets, 12 * sizeof(float));
    if (!file->positions || (colored && !file->colors)) return wt_fail_memory(error);
    file->piece_facets = wt_model_piece_bytes(file->import) / FACET_BYTES;
    WT_TRY(wt_parallel_tasks(wt_divide_up(file->facets, file->piece_facets), read_facets, file,
                             error));
    if (colored) wt_model_convert_colors(file->colors, 3 * file->facets);
    return WT_OK;
}

static wt_status read_line(piece *p, wt_text line, wt_error *error) {
    while (wt_text_skip_space(&line)) {
        wt_text word = wt_text_take_word(&line);
        p->blank = false;
        p->closed = wt_text_is(word, "endsolid") || wt_text_is(word, "end");
        if (p->closed || wt_text_is(word, "solid")) break; // a name follows
        p->facets += wt_text_is(word, "facet");
        if (!wt_text_is(word, "vertex")) continue;
        double values[3];
        wt_vec3 corner;
        WT_TRY(wt_model_take_numbers(&line, values, 3, error));
        WT_TRY(wt_model_store_position(values, no_origin, corner.at, error));
        if (!wt_array_push(&p->corners, corner)) return wt_fail_memory(error);
    }
    return WT_OK;
}

static wt_status read_piece(void *context, size_t index, wt_error *error) {
    const stl *file = context;
    piece *p = &file->pieces.items[index];
    for (wt_text rest = p->text; rest.at < rest.end;) {
        wt_text line = wt_text_take_line(&rest);
        WT_TRY(
            wt_model_line_context(&file->import->file, line.at, read_line(p, line, error), error));
    }
    return wt_model_finish_piece(file->import, p->text, error);
}

static wt_status read_text(stl *file, wt_text text, wt_error *error) {
    while (text.at < text.end)
        if (!wt_array_push(&file->pieces, (piece){.text = wt_model_take_piece(file->import, &text),
                                                  .blank = true}))
            return wt_fail_memory(error);
    WT_TRY(wt_parallel_tasks(file->pieces.count, read_piece, file, error));
    size_t corners = 0;
    bool closed = false;
    for (size_t i = 0; i < file->pieces.count; i++) {
        const piece *p = &file->pieces.items[i];
        corners += p->corners.count;
        file->facets += p->facets;
        if (!p->blank) closed = p->closed;
    }
    if (!closed)
        return wt_fail(error, WT_ERROR_INVALID_DATA,
                       "it is truncated: it does not end with \"endsolid\"");
    if (corners != 3 * file->facets)
        return wt_fail(error, WT_ERROR_INVALID_DATA, "its %zu facets have %zu vertices, not 3 each",
                       file->facets, corners);
    WT_TRY(wt_model_check_count(corners, "vertices", error));
    float *out = file->positions = wt_allocate(corners, sizeof(wt_vec3));
    if (!out) return wt_fail_memory(error);
    for (size_t i = 0; i < file->pieces.count; i++) {
        const piece *p = &file->pieces.items[i];
        if (p->corners.count) memcpy(out, p->corners.items, p->corners.count * sizeof(wt_vec3));
        out += 3 * p->corners.count;
    }
    return WT_OK;
}

// Many binary headers start with "solid" too, but text holds no zero byte.
static bool is_text(wt_text text) {
    return !memchr(text.at, 0, WT_MIN(wt_text_size(text), 1024)) && wt_text_skip_space(&text) &&
           wt_text_is((wt_text){text.at, text.at + WT_MIN(wt_text_size(text), 5)}, "solid");
}

wt_status wt_import_stl(wt_import *import, wt_error *error) {
    stl file = {.import = import};
    wt_text text = wt_text_open(import->file.bytes, import->file.size);
    wt_import_expect(import, import->file.size);
    wt_status status = is_text(text) ? read_text(&file, text, error) : read_binary(&file, error);
    for (size_t i = 0; i < file.pieces.count; i++) free(file.pieces.items[i].corners.items);
    free(file.pieces.items);
    if (status == WT_OK && !file.facets) status = wt_model_fail_empty(0, error);
    uint32_t *indices = status == WT_OK ? wt_allocate(file.facets, 3 * sizeof *indices) : NULL;
    if (!indices) {
        free(file.positions);
        free(file.colors);
        return status == WT_OK ? wt_fail_memory(error) : status;
    }
    for (uint32_t i = 0; i < 3 * file.facets; i++) indices[i] = i;
    wt_mesh_desc mesh = {.name = "solid",
                         .vertex_count = 3 * (uint32_t)file.facets,
                         .triangle_count = (uint32_t)file.facets,
                         .positions = file.positions,
                         .indices = indices,
                         .colors = file.colors};
    return wt_model_add(import, &mesh, (wt_image_id){0}, no_origin, error);
}

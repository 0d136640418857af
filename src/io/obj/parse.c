// A first pass reads the vertex data. The second, which then knows what each index means and where
// each corner lies, reads the faces. What statements such as usemtl change is worked out last.
#include "io/obj/parse.h"

#include "base/error.h"
#include "base/hash.h"
#include "base/parallel.h"
#include "io/mesh/polygon.h"
#include "io/obj/statement.h"

#include <inttypes.h>
#include <string.h>

typedef enum change_kind {
    OBJECT,
    GROUP,
    MATERIAL,
    LIBRARY,
    SMOOTHING,
    CHANGE_KIND_COUNT
} change_kind;

typedef struct change {
    change_kind kind;
    size_t corner_values; // that the piece had by then
    char *text;
} change;

typedef struct wt_obj_piece {
    wt_text text;
    WT_ARRAY(float) streams[WT_OBJ_STREAM_COUNT];
    size_t before[WT_OBJ_STREAM_COUNT]; // items in earlier pieces
    size_t faces;
    bool has_more_than_vertices, has_objects, smooths;
    WT_ARRAY(uint32_t) corners;
    WT_ARRAY(change) changes;
} piece;

// One thread's state while it reads a piece.
typedef struct reader {
    const wt_obj *obj;
    piece *piece;
    size_t seen[WT_OBJ_STREAM_COUNT];
    WT_ARRAY(uint32_t) face;
    wt_polygon polygon;
    char ignored[16]; // the last keyword reported
} reader;

static bool is_letter(wt_text keyword, char letter) {
    return wt_text_size(keyword) == 1 && (*keyword.at | 32) == letter;
}

// WT_OBJ_STREAM_COUNT for a statement that is not v, vt or vn.
static wt_obj_stream stream_of(wt_text keyword) {
    if ((*keyword.at | 32) != 'v') return WT_OBJ_STREAM_COUNT;
    if (++keyword.at == keyword.end) return WT_OBJ_POSITIONS;
    return is_letter(keyword, 't')   ? WT_OBJ_UVS
           : is_letter(keyword, 'n') ? WT_OBJ_NORMALS
                                     : WT_OBJ_STREAM_COUNT;
}

static uint32_t smoothing_group(wt_text text) {
    int64_t group;
    if (wt_text_take_integer(&text, &group)) return (uint32_t)group;
    return wt_text_is(wt_text_take_word(&text), "on");
}

// Vertices without a colour get NaN, which later becomes white.
static wt_status store_color(piece *p, const double *rgb, wt_error *error) {
    size_t end = p->streams[WT_OBJ_POSITIONS].count / 3 * 4;
    if (!wt_array_reserve(&p->streams[WT_OBJ_COLORS], end)) return wt_fail_memory(error);
    float *colors = p->streams[WT_OBJ_COLORS].items;
    for (size_t i = p->streams[WT_OBJ_COLORS].count; i < end; i++) colors[i] = NAN;
    for (size_t c = 0; c < 3; c++) colors[end - 4 + c] = (float)rgb[c];
    p->streams[WT_OBJ_COLORS].count = end;
    return WT_OK;
}

static wt_status read_vertex_data(void *context, wt_text keyword, wt_text rest, wt_error *error) {
    reader *r = context;
    piece *p = r->piece;
    wt_obj_stream stream = stream_of(keyword);
    if (stream == WT_OBJ_STREAM_COUNT) {
        p->has_more_than_vertices = true;
        p->faces += is_letter(keyword, 'f');
        p->has_objects |= is_letter(keyword, 'o');
        p->smooths |= is_letter(keyword, 's') && smoothing_group(rest);
        return WT_OK;
    }
    double values[7] = {0};
    size_t count = stream == WT_OBJ_UVS ? 1 : 3, width = wt_obj_stream_width(stream);
    WT_TRY(wt_model_take_numbers(&rest, values, count, error));
    for (; count < WT_COUNT(values) && wt_statement_continues(&rest); count++)
        WT_TRY(wt_model_take_numbers(&rest, values + count, 1, error));
    if (!wt_array_reserve(&p->streams[stream], p->streams[stream].count + width))
        return wt_fail_memory(error);
    float *out = p->streams[stream].items + p->streams[stream].count;
    p->streams[stream].count += width;
    if (stream == WT_OBJ_POSITIONS) {
        WT_TRY(wt_model_store_position(values, r->obj->origin, out, error));
        return count >= 6 ? store_color(p, values + 3, error) : WT_OK;
    }
    if (stream == WT_OBJ_UVS) values[1] = 1 - values[1]; // V = 0 is the bottom of an image
    for (size_t i = 0; i < width; i++) out[i] = isfinite((float)values[i]) ? (float)values[i] : 0;
    return WT_OK;
}

static wt_status first_pass(void *context, size_t index, wt_error *error) {
    wt_obj *obj = context;
    reader r = {.obj = obj, .piece = &obj->pieces.items[index]};
    WT_TRY(wt_read_statements(&obj->import->file, r.piece->text, read_vertex_data, &r, error));
    return wt_model_finish_piece(obj->import, r.piece->text, error);
}

static void gather_piece(void *context, size_t index, size_t end) {
    (void)end;
    wt_obj *obj = context;
    piece *p = &obj->pieces.items[index];
    for (wt_obj_stream s = 0; s < WT_OBJ_STREAM_COUNT; s++) {
        if (!obj->streams[s].values) continue;
        float *out = obj->streams[s].values + p->before[s] * wt_obj_stream_width(s);
        if (p->streams[s].count)
            memcpy(out, p->streams[s].items, p->streams[s].count * sizeof *out);
        for (size_t i = p->streams[s].count;
             s == WT_OBJ_COLORS && i < p->streams[WT_OBJ_POSITIONS].count / 3 * 4; i++)
            out[i] = NAN;
        wt_discard(p->streams[s].items, p->streams[s].count * sizeof *out);
        free(p->streams[s].items);
        p->streams[s].items = NULL;
    }
}

static wt_status gather_streams(wt_obj *obj, wt_error *error) {
    bool smooths = false;
    for (wt_obj_stream s = 0; s < WT_OBJ_STREAM_COUNT; s++) {
        wt_obj_stream counted = s == WT_OBJ_COLORS ? WT_OBJ_POSITIONS : s;
        bool any = false;
        for (piece *p = obj->pieces.items; p < obj->pieces.items + obj->pieces.count; p++) {
            p->before[s] = obj->streams[s].count;
            obj->streams[s].count += p->streams[counted].count / wt_obj_stream_width(counted);
            any |= p->streams[s].count > 0;
            smooths |= p->smooths;
        }
        WT_TRY(wt_model_check_count(obj->streams[s].count, "vertices", error));
        if (any)
            obj->streams[s].values =
                wt_allocate(obj->streams[s].count, wt_obj_stream_width(s) * sizeof(float));
        if (any && !obj->streams[s].values) return wt_fail_memory(error);
    }
    wt_parallel_for(obj->pieces.count, 1, gather_piece, obj);
    if (obj->streams[WT_OBJ_COLORS].values)
        wt_model_convert_colors(obj->streams[WT_OBJ_COLORS].values,
                                obj->streams[WT_OBJ_COLORS].count);
    obj->stride = 1;
    if (obj->streams[WT_OBJ_UVS].count) obj->slots[WT_OBJ_UVS] = obj->stride++;
    if (obj->streams[WT_OBJ_NORMALS].count || smooths) obj->slots[WT_OBJ_NORMALS] = obj->stride++;
    return WT_OK;
}

// Takes v, v/vt, v//vn or v/vt/vn. Negative indices count back from the latest of their kind.
static wt_status take_corner(const reader *r, wt_text *rest, uint32_t *corner, wt_error *error) {
    static const char *const kinds[] = {"vertices", "texture coordinates", "normals"};
    const wt_obj *obj = r->obj;
    wt_text word = *rest;
    for (wt_obj_stream s = 0; s <= WT_OBJ_NORMALS; s++) {
        int64_t index = 0;
        bool follows = !s || (rest->at < rest->end && *rest->at == '/' && ++rest->at < rest->end &&
                              !wt_is_space(*rest->at));
        if (follows && !wt_text_take_integer(rest, &index) && !s) break;
        // Some exporters write 0 for what a corner lacks.
        int64_t resolved = index < 0 ? (int64_t)r->seen[s] + index : index - 1;
        if ((index || !s) && (uint64_t)resolved >= obj->streams[s].count)
            return wt_fail(error, WT_ERROR_INVALID_DATA, "index %" PRId64 ", but %s %zu %s", index,
                           index ? "only" : "indices start at 1 for the",
                           index < 0 ? r->seen[s] : obj->streams[s].count, kinds[s]);
        if (!s || obj->slots[s]) corner[obj->slots[s]] = (uint32_t)resolved;
    }
    if (rest->at == rest->end || wt_is_space(*rest->at) || *rest->at == '#') return WT_OK;
    word = wt_text_take_word(&word);
    return wt_fail(error, WT_ERROR_INVALID_DATA, "\"%.*s\" is not a face's corner",
                   WT_TEXT_QUOTE(word));
}

static wt_status read_face(reader *r, wt_text rest, wt_error *error) {
    const wt_obj *obj = r->obj;
    const wt_file *file = &obj->import->file;
    size_t stride = obj->stride, count = 0;
    for (; wt_statement_continues(&rest); count++) {
        if (!wt_array_reserve(&r->face, (count + 1) * stride)) return wt_fail_memory(error);
        WT_TRY(take_corner(r, &rest, r->face.items + count * stride, error));
    }
    if (count < 3 && rest.end == (const char *)file->bytes + file->size)
        return wt_fail(error, WT_ERROR_INVALID_DATA, "the file is truncated in a face");
    if (count < 3) {
        wt_import_ignore(obj->import, "faces with fewer than three corners");
        return WT_OK;
    }
    WT_TRY(wt_polygon_triangulate(&r->polygon, obj->streams[WT_OBJ_POSITIONS].values, r->face.items,
                                  stride, count, error));
    piece *p = r->piece;
    if (!wt_array_reserve(&p->corners, p->corners.count + 3 * (count - 2) * stride))
        return wt_fail_memory(error);
    uint32_t *out = p->corners.items + p->corners.count;
    for (size_t i = 0; i < 3 * (count - 2); i++)
        for (size_t k = 0; k < stride; k++)
            *out++ = r->face.items[r->polygon.triangles.items[i] * stride + k];
    p->corners.count = (size_t)(out - p->corners.items);
    return WT_OK;
}

static void ignore_statement(reader *r, wt_text keyword) {
    if (wt_text_is(keyword, r->ignored)) return;
    size_t size = WT_MIN(wt_text_size(keyword), sizeof r->ignored - 1);
    memcpy(r->ignored, keyword.at, size);
    r->ignored[size] = '\0';
    if (is_letter(keyword, 'p') || is_letter(keyword, 'l'))
        wt_import_ignore(r->obj->import, "%s", is_letter(keyword, 'p') ? "points" : "lines");
    else
        wt_import_ignore(r->obj->import, "the statement \"%s\"", r->ignored);
}

static wt_status read_element(void *context, wt_text keyword, wt_text rest, wt_error *error) {
    static const char *const keywords[CHANGE_KIND_COUNT] = {"o", "g", "usemtl", "mtllib", "s"};
    reader *r = context;
    if (is_letter(keyword, 'f')) return read_face(r, rest, error);
    wt_obj_stream stream = stream_of(keyword);
    if (stream != WT_OBJ_STREAM_COUNT) {
        r->seen[stream]++;
        return WT_OK;
    }
    for (change_kind kind = 0; kind < CHANGE_KIND_COUNT; kind++) {
        if (!wt_text_is(keyword, keywords[kind])) continue;
        rest = wt_text_trim(rest);
        change made = {kind, r->piece->corners.count, strndup(rest.at, wt_text_size(rest))};
        if (made.text && wt_array_push(&r->piece->changes, made)) return WT_OK;
        free(made.text);
        return wt_fail_memory(error);
    }
    ignore_statement(r, keyword);
    return WT_OK;
}

static wt_status second_pass(void *context, size_t index, wt_error *error) {
    wt_obj *obj = context;
    piece *p = &obj->pieces.items[index];
    reader r = {.obj = obj, .piece = p};
    memcpy(r.seen, p->before, sizeof r.seen);
    if (!wt_array_reserve(&p->corners, 3 * p->faces * obj->stride)) return wt_fail_memory(error);
    wt_status status = p->has_more_than_vertices ? wt_read_statements(&obj->import->file, p->text,
                                                                      read_element, &r, error)
                                                 : WT_OK;
    free(r.face.items);
    wt_polygon_release(&r.polygon);
    return status == WT_OK ? wt_model_finish_piece(obj->import, p->text, error) : status;
}

// Objects can be as many as faces, so they are told apart by a 64-bit hash and not kept in a table.
// At worst two of them would share a mesh.
static wt_status name_object(wt_obj *obj, change *c, uint32_t *number, wt_error *error) {
    uint64_t hash = wt_hash_bytes(0, c->text, strlen(c->text));
    if (!wt_weld_add(&obj->object_hashes, (uint32_t)hash, (uint32_t)(hash >> 32), 0, number))
        return wt_fail_memory(error);
    if (*number < obj->objects.count) return WT_OK;
    if (!wt_array_push(&obj->objects, c->text)) return wt_fail_memory(error);
    c->text = NULL;
    return WT_OK;
}

// Groups stand for objects only in a file that has no "o".
static wt_status apply(wt_obj *obj, change *c, change_kind naming, wt_obj_run *state,
                       wt_error *error) {
    wt_text text = {c->text, c->text + strlen(c->text)};
    uint32_t library;
    if (c->kind == naming) return name_object(obj, c, &state->object, error);
    if (c->kind == MATERIAL)
        return wt_name_table_add(&obj->materials, text, &state->material, error);
    if (c->kind == LIBRARY && *c->text)
        return wt_name_table_add(&obj->libraries, text, &library, error);
    if (c->kind == SMOOTHING) state->smoothing = smoothing_group(text);
    return WT_OK;
}

static wt_status make_runs(wt_obj *obj, wt_error *error) {
    change_kind naming = GROUP;
    size_t changes = 0;
    for (size_t i = 0; i < obj->pieces.count; i++) {
        if (obj->pieces.items[i].has_objects) naming = OBJECT;
        changes += obj->pieces.items[i].changes.count;
    }
    if (!wt_weld_start(&obj->object_hashes, changes)) return wt_fail_memory(error);
    wt_obj_run state = {.object = WT_NO_NAME, .material = WT_NO_NAME};
    uint64_t triangles = 0;
    for (const piece *p = obj->pieces.items; p < obj->pieces.items + obj->pieces.count; p++) {
        for (size_t i = 0, start = 0; i <= p->changes.count; i++) {
            size_t end =
                i < p->changes.count ? p->changes.items[i].corner_values : p->corners.count;
            if (end > start) {
                state.corners = p->corners.items + start;
                triangles += state.triangles = (end - start) / (3 * obj->stride);
                if (!wt_array_push(&obj->runs, state)) return wt_fail_memory(error);
            }
            start = end;
            if (i < p->changes.count)
                WT_TRY(apply(obj, &p->changes.items[i], naming, &state, error));
        }
    }
    if (!triangles) return wt_model_fail_empty(obj->streams[WT_OBJ_POSITIONS].count, error);
    return wt_model_check_count(triangles, "triangles", error);
}

static void find_origin(wt_obj *obj, wt_text text) {
    while (text.at < text.end) {
        wt_text line = wt_text_take_line(&text);
        double first[3];
        if (!is_letter(wt_text_take_word(&line), 'v')) continue;
        if (wt_model_take_numbers(&line, first, 3, NULL) == WT_OK)
            wt_model_choose_origin(first, obj->origin);
        return;
    }
}

wt_status wt_obj_parse(wt_obj *obj, wt_error *error) {
    wt_import *import = obj->import;
    wt_text text = wt_text_open(import->file.bytes, import->file.size);
    if (text.at == text.end) return wt_model_fail_empty(0, error);
    WT_TRY(wt_statement_check_text(text, error));
    wt_import_expect(import, 2 * wt_text_size(text));
    find_origin(obj, text);
    while (text.at < text.end)
        if (!wt_array_push(&obj->pieces, (piece){.text = wt_model_take_piece(import, &text)}))
            return wt_fail_memory(error);
    WT_TRY(wt_parallel_tasks(obj->pieces.count, first_pass, obj, error));
    WT_TRY(gather_streams(obj, error));
    WT_TRY(wt_parallel_tasks(obj->pieces.count, second_pass, obj, error));
    return make_runs(obj, error);
}

void wt_obj_release_corners(wt_obj *obj) {
    for (size_t i = 0; i < obj->pieces.count; i++) {
        piece *p = &obj->pieces.items[i];
        for (wt_obj_stream s = 0; s < WT_OBJ_STREAM_COUNT; s++) free(p->streams[s].items);
        for (size_t k = 0; k < p->changes.count; k++) free(p->changes.items[k].text);
        free(p->changes.items);
        free(p->corners.items);
    }
    obj->pieces.count = obj->runs.count = 0;
}

void wt_obj_release(wt_obj *obj) {
    wt_obj_release_corners(obj);
    free(obj->pieces.items);
    free(obj->runs.items);
    for (wt_obj_stream s = 0; s < WT_OBJ_STREAM_COUNT; s++) free(obj->streams[s].values);
    for (size_t i = 0; i < obj->objects.count; i++) free(obj->objects.items[i]);
    free(obj->objects.items);
    wt_weld_release(&obj->object_hashes);
    wt_name_table_release(&obj->materials);
    wt_name_table_release(&obj->libraries);
}

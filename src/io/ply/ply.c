// Importing PLY. One quick pass finds where records start; then all cores parse them.
#include "base/error.h"
#include "base/parallel.h"
#include "io/mesh/polygon.h"
#include "io/ply/record.h"

#include <inttypes.h>
#include <string.h>

typedef struct piece {
    wt_text data;
    uint64_t first, count; // records
    uint64_t first_triangle, triangle_end;
} piece;

typedef struct table {
    const wt_ply_element *element;
    WT_ARRAY(piece) pieces;
    uint64_t triangles;
} table;

typedef struct ply {
    wt_import *import;
    wt_ply_header header;
    table vertices, faces;
    double origin[3];
    float *positions, *normals, *colors, *uvs;
    uint32_t *indices;
    // What faces may carry, for each triangle.
    float *face_colors, *corner_uvs;
    uint32_t *texture_numbers;
} ply;

static wt_status record_context(const wt_ply_element *element, uint64_t index, wt_status status,
                                wt_error *error) {
    if (status == WT_OK) return status;
    return wt_error_context(error, status, "%.*s %" PRIu64 " of %" PRIu64,
                            WT_TEXT_QUOTE(element->name), index, element->count);
}

static wt_status scan_element(ply *file, wt_text *data, table *out, wt_error *error) {
    const wt_ply_element *element = out->element;
    size_t piece_bytes = wt_model_piece_bytes(file->import);
    bool degenerate = false;
    for (uint64_t i = 0; i < element->count && element->properties.count;) {
        piece p = {.data.at = data->at, .first = i, .first_triangle = out->triangles};
        for (; i < element->count && (size_t)(data->at - p.data.at) < piece_bytes; i++) {
            size_t corners;
            WT_TRY(record_context(
                element, i,
                wt_ply_skip_record(data, file->header.encoding, element, &corners, error), error));
            out->triangles += corners < 3 ? 0 : corners - 2;
            degenerate |= corners < 3;
        }
        p.data.end = data->at;
        p.count = i - p.first;
        p.triangle_end = out->triangles;
        if (!wt_array_push(&out->pieces, p)) return wt_fail_memory(error);
        WT_TRY(wt_model_finish_piece(file->import, p.data, error));
    }
    if (degenerate && out == &file->faces)
        wt_import_ignore(file->import, "faces with fewer than three corners");
    return WT_OK;
}

static wt_status scan(ply *file, wt_text data, wt_error *error) {
    for (size_t i = 0; i < file->header.elements.count; i++) {
        const wt_ply_element *element = &file->header.elements.items[i];
        table other = {0}, *out = &other;
        if (!file->vertices.element && wt_text_is(element->name, "vertex")) out = &file->vertices;
        if (!file->faces.element && wt_text_is(element->name, "face")) out = &file->faces;
        if (out == &other && element->count)
            wt_import_ignore(file->import, "the element \"%.*s\"", WT_TEXT_QUOTE(element->name));
        out->element = element;
        wt_status status = scan_element(file, &data, out, error);
        free(other.pieces.items);
        WT_TRY(status);
    }
    if (wt_text_skip_space(&data)) wt_import_ignore(file->import, "data after the last element");
    const wt_ply_element *vertex = file->vertices.element;
    if (!vertex || !wt_ply_has(vertex, WT_PLY_POSITION, 3))
        return wt_fail(error, WT_ERROR_INVALID_DATA,
                       "it has no element \"vertex\" with x, y and z");
    if (!file->faces.triangles || !vertex->count) return wt_model_fail_empty(vertex->count, error);
    WT_TRY(wt_model_check_count(vertex->count, "vertices", error));
    return wt_model_check_count(file->faces.triangles, "triangles", error);
}

// Files put V = 0 at the bottom of an image.
static void store_uv(const double *uv, float *out) {
    out[0] = isfinite((float)uv[0]) ? (float)uv[0] : 0;
    out[1] = isfinite((float)uv[1]) ? (float)(1 - uv[1]) : 0;
}

static void store_color(const wt_ply_element *element, const wt_ply_record *record, float *out) {
    for (int c = 0; c < 3; c++)
        out[c] = (float)record->values[WT_PLY_COLOR + c] * element->color_scale;
    out[3] = 1;
}

static wt_status store_vertex(const ply *file, const wt_ply_record *record, size_t i,
                              wt_error *error) {
    for (size_t c = 0; c < 3 && file->normals; c++)
        file->normals[3 * i + c] = (float)record->values[WT_PLY_NORMAL + c];
    if (file->colors) store_color(file->vertices.element, record, file->colors + 4 * i);
    if (file->uvs) store_uv(record->values + WT_PLY_UV, file->uvs + 2 * i);
    return wt_model_store_position(record->values + WT_PLY_POSITION, file->origin,
                                   file->positions + 3 * i, error);
}

static wt_status read_vertices(void *context, size_t index, wt_error *error) {
    const ply *file = context;
    const piece *p = &file->vertices.pieces.items[index];
    wt_text data = p->data;
    wt_ply_record record = {0};
    wt_status status = WT_OK;
    for (uint64_t i = p->first; i < p->first + p->count && status == WT_OK; i++) {
        status = wt_ply_take_record(&data, file->header.encoding, file->vertices.element, &record,
                                    error);
        if (status == WT_OK) status = store_vertex(file, &record, i, error);
        record_context(file->vertices.element, i, status, error);
    }
    wt_ply_record_release(&record);
    return status == WT_OK ? wt_model_finish_piece(file->import, p->data, error) : status;
}

typedef struct face_reader {
    wt_ply_record record;
    wt_polygon polygon;
    WT_ARRAY(uint32_t) indices;
    size_t triangle, triangle_end; // the next to write, and the end of the piece's room
} face_reader;

static wt_status store_face(const ply *file, face_reader *face, wt_error *error) {
    const wt_ply_record *record = &face->record;
    size_t count = record->lists[0].count;
    if (count < 3) return WT_OK;
    if (face->triangle + count - 2 > face->triangle_end)
        return wt_fail(error, WT_ERROR_IO, "the file changed while it was read");
    if (!wt_array_reserve(&face->indices, count)) return wt_fail_memory(error);
    uint64_t vertices = file->vertices.element->count;
    for (size_t i = 0; i < count; i++) {
        double index = record->lists[0].items[i];
        if (!(index >= 0 && index < (double)vertices) || (uint32_t)index != index)
            return wt_fail(error, WT_ERROR_INVALID_DATA,
                           "index %.10g, but only %" PRIu64 " vertices", index, vertices);
        face->indices.items[i] = (uint32_t)index;
    }
    size_t uv_count = record->lists[1].count;
    if (file->corner_uvs && uv_count && uv_count != 2 * count)
        return wt_fail(error, WT_ERROR_INVALID_DATA, "%zu corners, but %zu texcoord values", count,
                       uv_count);
    size_t textures = file->header.textures.count;
    double texture = record->values[WT_PLY_TEXTURE_NUMBER];
    if (file->texture_numbers && !(texture < (double)textures))
        return wt_fail(error, WT_ERROR_INVALID_DATA, "texture %.0f, but only %zu TextureFile lines",
                       texture, textures);

    WT_TRY(wt_polygon_triangulate(&face->polygon, file->positions, face->indices.items, 1, count,
                                  error));
    const uint32_t *corner = face->polygon.triangles.items;
    for (size_t t = face->triangle; t < face->triangle + count - 2; t++) {
        for (size_t i = 3 * t; i < 3 * t + 3; i++, corner++) {
            file->indices[i] = face->indices.items[*corner];
            if (file->corner_uvs && uv_count)
                store_uv(record->lists[1].items + 2 * (size_t)*corner, file->corner_uvs + 2 * i);
        }
        if (file->face_colors) store_color(file->faces.element, record, file->face_colors + 4 * t);
        if (file->texture_numbers)
            file->texture_numbers[t] = (uint32_t)(texture < 0 ? (double)textures : texture);
    }
    face->triangle += count - 2;
    return WT_OK;
}

static wt_status read_faces(void *context, size_t index, wt_error *error) {
    const ply *file = context;
    const piece *p = &file->faces.pieces.items[index];
    wt_text data = p->data;
    face_reader face = {.triangle = p->first_triangle, .triangle_end = p->triangle_end};
    wt_status status = WT_OK;
    for (uint64_t i = p->first; i < p->first + p->count && status == WT_OK; i++) {
        status = wt_ply_take_record(&data, file->header.encoding, file->faces.element, &face.record,
                                    error);
        if (status == WT_OK) status = store_face(file, &face, error);
        record_context(file->faces.element, i, status, error);
    }
    wt_ply_record_release(&face.record);
    wt_polygon_release(&face.polygon);
    free(face.indices.items);
    return status == WT_OK ? wt_model_finish_piece(file->import, p->data, error) : status;
}

// Zeroed room for `count` four-byte values if `wanted`, else null.
static void *allocate_if(bool wanted, size_t count, bool *complete) {
    if (!wanted) return NULL;
    void *values = wt_allocate_zeroed(count, 4);
    if (!values) *complete = false;
    return values;
}

// A texture replaces vertex colours, which replace face colours: each is the same colour, finer.
static wt_status allocate(ply *file, wt_error *error) {
    const wt_ply_element *vertex = file->vertices.element, *face = file->faces.element;
    size_t vertices = vertex->count, triangles = file->faces.triangles;
    bool complete = true, any_image = false, corner_uvs = wt_ply_has(face, WT_PLY_CORNER_UVS, 1);
    for (size_t i = 0; i < file->header.textures.count; i++)
        any_image |= file->header.textures.items[i].id.generation != 0;
    file->corner_uvs = allocate_if(any_image && corner_uvs, 6 * triangles, &complete);
    file->uvs =
        allocate_if(!file->corner_uvs && wt_ply_has(vertex, WT_PLY_UV, 2), 2 * vertices, &complete);
    bool textured = any_image && (file->uvs || file->corner_uvs);
    if (any_image && !textured)
        wt_import_ignore(file->import, "a TextureFile, because there are no texture coordinates");
    file->texture_numbers =
        allocate_if(textured && wt_ply_has(face, WT_PLY_TEXTURE_NUMBER, 1), triangles, &complete);
    file->colors =
        allocate_if(!textured && wt_ply_has(vertex, WT_PLY_COLOR, 3), 4 * vertices, &complete);
    file->face_colors = allocate_if(!textured && !file->colors && wt_ply_has(face, WT_PLY_COLOR, 3),
                                    4 * triangles, &complete);
    file->normals = allocate_if(wt_ply_has(vertex, WT_PLY_NORMAL, 3), 3 * vertices, &complete);
    file->positions = allocate_if(true, 3 * vertices, &complete);
    file->indices = allocate_if(true, 3 * triangles, &complete);
    return complete ? WT_OK : wt_fail_memory(error);
}

static wt_image_id texture_at(const ply *file, size_t number) {
    bool exists = number < file->header.textures.count && (file->uvs || file->corner_uvs);
    return exists ? file->header.textures.items[number].id : (wt_image_id){0};
}

// Adds the `count` triangles of one texture, from `triangle` along `next`, each with its own
// vertices.
static wt_status add_unshared(const ply *file, size_t texture, uint32_t triangle,
                              const uint32_t *next, size_t count, wt_error *error) {
    WT_TRY(wt_model_check_count(3 * count, "corners", error));
    bool complete = true;
    float *positions = allocate_if(true, 9 * count, &complete);
    float *normals = allocate_if(file->normals, 9 * count, &complete);
    float *uvs = allocate_if(file->uvs || file->corner_uvs, 6 * count, &complete);
    float *colors = allocate_if(file->face_colors, 12 * count, &complete);
    uint32_t *indices = allocate_if(true, 3 * count, &complete);
    wt_mesh mesh = {.desc = {.vertex_count = 3 * (uint32_t)count,
                             .triangle_count = (uint32_t)count,
                             .positions = positions,
                             .indices = indices,
                             .normals = normals,
                             .uvs = {uvs},
                             .colors = colors}};
    if (!complete) {
        wt_mesh_release(&mesh);
        return wt_fail_memory(error);
    }
    for (size_t i = 0; i < 3 * count; i++) {
        size_t corner = 3 * (size_t)triangle + i % 3, vertex = file->indices[corner];
        indices[i] = (uint32_t)i;
        memcpy(positions + 3 * i, file->positions + 3 * vertex, 12);
        if (file->normals) memcpy(normals + 3 * i, file->normals + 3 * vertex, 12);
        if (file->uvs) memcpy(uvs + 2 * i, file->uvs + 2 * vertex, 8);
        if (file->corner_uvs) memcpy(uvs + 2 * i, file->corner_uvs + 2 * corner, 8);
        if (file->face_colors) memcpy(colors + 4 * i, file->face_colors + 4 * (size_t)triangle, 16);
        if (i % 3 == 2) triangle = next[triangle];
    }
    mesh.desc.name = "mesh";
    return wt_model_add(file->import, &mesh.desc, texture_at(file, texture), file->origin, error);
}

static wt_status add_by_texture(const ply *file, wt_error *error) {
    size_t groups = file->header.textures.count + 1; // the last has no texture
    struct {
        uint32_t first, count;
    } *lists = wt_allocate_zeroed(groups, sizeof *lists);
    uint32_t *next = wt_allocate(file->faces.triangles, sizeof *next);
    wt_status status = lists && next ? WT_OK : wt_fail_memory(error);
    for (uint32_t t = (uint32_t)file->faces.triangles; status == WT_OK && t--;) {
        uint32_t group = file->texture_numbers ? file->texture_numbers[t] : 0;
        next[t] = lists[group].first;
        lists[group].first = t;
        lists[group].count++;
    }
    for (size_t g = 0; g < groups && status == WT_OK; g++)
        if (lists[g].count)
            status = add_unshared(file, g, lists[g].first, next, lists[g].count, error);
    free(lists);
    free(next);
    return status;
}

static wt_status add_meshes(ply *file, wt_error *error) {
    if (file->colors) wt_model_convert_colors(file->colors, file->vertices.element->count);
    if (file->face_colors) wt_model_convert_colors(file->face_colors, file->faces.triangles);
    if (file->face_colors || file->corner_uvs || file->texture_numbers)
        return add_by_texture(file, error);
    wt_image_id texture = texture_at(file, 0);
    wt_mesh_desc mesh = {.name = "mesh",
                         .vertex_count = (uint32_t)file->vertices.element->count,
                         .triangle_count = (uint32_t)file->faces.triangles,
                         .positions = file->positions,
                         .indices = file->indices,
                         .normals = file->normals,
                         .uvs = {file->uvs},
                         .colors = file->colors};
    file->positions = file->normals = file->uvs = file->colors = NULL;
    file->indices = NULL;
    return wt_model_add(file->import, &mesh, texture, file->origin, error);
}

static wt_status read_file(ply *file, wt_error *error) {
    wt_import *import = file->import;
    wt_text data = wt_text_open(import->file.bytes, import->file.size);
    WT_TRY(wt_ply_take_header(&import->file, &data, &file->header, error));
    wt_import_expect(import, 2 * wt_text_size(data));
    WT_TRY(scan(file, data, error));
    WT_TRY(wt_import_images(import, file->header.textures.items, file->header.textures.count, NULL,
                            0, NULL, error));
    WT_TRY(allocate(file, error));

    wt_ply_record first = {0};
    data = file->vertices.pieces.items[0].data;
    if (wt_ply_take_record(&data, file->header.encoding, file->vertices.element, &first, NULL) ==
        WT_OK)
        wt_model_choose_origin(first.values + WT_PLY_POSITION, file->origin);
    wt_ply_record_release(&first);

    WT_TRY(wt_parallel_tasks(file->vertices.pieces.count, read_vertices, file, error));
    WT_TRY(wt_parallel_tasks(file->faces.pieces.count, read_faces, file, error));
    return add_meshes(file, error);
}

wt_status wt_import_ply(wt_import *import, wt_error *error) {
    ply file = {.import = import};
    wt_status status = read_file(&file, error);
    void *arrays[] = {file.vertices.pieces.items,
                      file.faces.pieces.items,
                      file.positions,
                      file.normals,
                      file.colors,
                      file.uvs,
                      file.indices,
                      file.face_colors,
                      file.corner_uvs,
                      file.texture_numbers};
    for (size_t i = 0; i < WT_COUNT(arrays); i++) free(arrays[i]);
    wt_ply_header_release(&file.header);
    return status;
}

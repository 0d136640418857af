#include "io/mesh/model.h"

#include "base/error.h"
#include "base/parallel.h"

#include <float.h>
#include <inttypes.h>
#include <string.h>

size_t wt_model_piece_bytes(const wt_import *import) {
    return WT_CLAMP(import->file.size / 64, 256, 1 << 20);
}

wt_text wt_model_take_piece(const wt_import *import, wt_text *text) {
    const char *start = text->at;
    text->at += WT_MIN(wt_model_piece_bytes(import), wt_text_size(*text));
    wt_text_take_line(text); // the rest of a line, which may be too short to show a backslash
    for (bool continued = true; continued;) {
        wt_text line = wt_text_trim(wt_text_take_line(text));
        continued = line.at < line.end && line.end[-1] == '\\';
    }
    return (wt_text){start, text->at};
}

wt_status wt_model_finish_piece(wt_import *import, wt_text piece, wt_error *error) {
    wt_file_forget(&import->file, piece.at, wt_text_size(piece));
    return wt_import_advance(import, wt_text_size(piece), error);
}

wt_status wt_model_line_context(const wt_file *file, const char *at, wt_status status,
                                wt_error *error) {
    if (status == WT_OK) return status;
    return wt_error_context(error, status, "line %zu",
                            wt_text_line_number(wt_text_open(file->bytes, file->size), at));
}

wt_status wt_model_take_numbers(wt_text *line, double *values, size_t count, wt_error *error) {
    for (size_t i = 0; i < count; i++) {
        if (wt_text_take_number(line, &values[i])) continue;
        wt_text word = wt_text_take_word(line);
        if (word.at == word.end)
            return wt_fail(error, WT_ERROR_INVALID_DATA, "a number is missing");
        return wt_fail(
            error, WT_ERROR_INVALID_DATA, "\"%.*s\" is not a number%s", WT_TEXT_QUOTE(word),
            memchr(word.at, ',', wt_text_size(word)) ? "; export with decimal points, and no commas"
                                                     : "");
    }
    return WT_OK;
}

wt_status wt_model_check_count(uint64_t count, const char *what, wt_error *error) {
    if (count <= WT_MAX_MESH_ELEMENTS) return WT_OK;
    return wt_fail(error, WT_ERROR_LIMIT, "it has %" PRIu64 " %s; the limit is %d", count, what,
                   WT_MAX_MESH_ELEMENTS);
}

wt_status wt_model_fail_empty(uint64_t vertices, wt_error *error) {
    if (!vertices) return wt_fail(error, WT_ERROR_INVALID_DATA, "it has no vertices and no faces");
    return wt_fail(error, WT_ERROR_UNSUPPORTED,
                   "it has %" PRIu64
                   " vertices but no faces, and points and lines are not rendered",
                   vertices);
}

void wt_model_choose_origin(const double first[3], double origin[3]) {
    for (int i = 0; i < 3; i++)
        origin[i] = fabs(first[i]) >= 32768 && fabs(first[i]) < 1e9 ? round(first[i]) : 0;
}

wt_status wt_model_store_position(const double position[3], const double origin[3], float *stored,
                                  wt_error *error) {
    for (int i = 0; i < 3; i++) {
        if (!(fabs(position[i]) <= FLT_MAX))
            return wt_fail(error, WT_ERROR_INVALID_DATA, "a position is not finite");
        stored[i] = (float)(position[i] - origin[i]);
    }
    return WT_OK;
}

typedef struct coloring {
    float *colors;
    float scale;
} coloring;

static void convert_range(void *context, size_t begin, size_t end) {
    const coloring *job = context;
    for (size_t i = 4 * begin; i < 4 * end; i++) {
        float code = job->colors[i] * job->scale;
        job->colors[i] = i % 4 == 3 || !(code < 1) ? 1 : code > 0 ? wt_srgb_to_linear(code) : 0;
    }
}

void wt_model_convert_colors(float *colors, size_t count) {
    bool bytes = false;
    for (const float *c = colors; c < colors + 4 * count && !bytes; c += 4)
        bytes = wt_vec3_largest(wt_vec3_load(c)) > 2;
    wt_parallel_for(count, 1 << 14, convert_range, &(coloring){colors, bytes ? 1 / 255.0f : 1});
}

wt_material_desc wt_model_material(bool colored) {
    wt_material_desc desc = wt_material_defaults();
    desc.name = "default";
    desc.double_sided = true;
    desc.metallic = 0;
    desc.roughness = 0.5f;
    // A scan's colours already hold its highlights.
    if (colored) desc.specular = 0;
    for (int i = 0; i < 3; i++) desc.base_color[i] = colored ? 1 : 0.6f;
    return desc;
}

wt_status wt_model_place(wt_import *import, wt_mesh *mesh, wt_material_id material,
                         const double origin[3], wt_error *error) {
    wt_instance_desc instance = wt_instance_defaults();
    WT_TRY(wt_scene_take_mesh(import->scene, mesh, &instance.mesh, error));
    instance.name = wt_scene_get_mesh(import->scene, instance.mesh)->name;
    instance.material = material;
    for (int i = 0; i < 3; i++) instance.transform.m[i][3] = origin[i];
    return wt_scene_add_instance(import->scene, &instance, NULL, error);
}

wt_status wt_model_add(wt_import *import, const wt_mesh_desc *desc, wt_image_id texture,
                       const double origin[3], wt_error *error) {
    wt_material_desc material = wt_model_material(desc->colors || texture.generation);
    material.textures[WT_TEXTURE_BASE_COLOR].image = texture;
    wt_mesh mesh;
    wt_material_id id;
    WT_TRY(wt_mesh_adopt(desc, &mesh, error));
    wt_status status = wt_scene_add_material(import->scene, &material, &id, error);
    if (status == WT_OK) status = wt_model_place(import, &mesh, id, origin, error);
    wt_mesh_release(&mesh);
    return status;
}

#include "io/gltf/geometry.h"

#include "io/mesh/tangents.h"

#include <string.h>

const wt_gltf_attribute_kind wt_gltf_attributes[WT_GLTF_ATTRIBUTES] = {
    {"POSITION", 3, 3},   {"NORMAL", 3, 3},     {"TANGENT", 3, 4},    {"COLOR_0", 3, 4},
    {"TEXCOORD_0", 2, 2}, {"TEXCOORD_1", 2, 2}, {"TEXCOORD_2", 2, 2}, {"TEXCOORD_3", 2, 2},
    {"JOINTS_0", 4, 4},   {"JOINTS_1", 4, 4},   {"JOINTS_2", 4, 4},   {"JOINTS_3", 4, 4},
    {"WEIGHTS_0", 4, 4},  {"WEIGHTS_1", 4, 4},  {"WEIGHTS_2", 4, 4},  {"WEIGHTS_3", 4, 4},
};
_Static_assert(WT_GLTF_ATTRIBUTES == 16, "the table lists every attribute");

const float **wt_gltf_mesh_array(wt_mesh_desc *desc, wt_gltf_attribute attribute) {
    const float **named[] = {&desc->positions, &desc->normals, &desc->tangents, &desc->colors};
    return attribute < WT_GLTF_UV ? named[attribute] : &desc->uvs[attribute - WT_GLTF_UV];
}

static const wt_gltf_accessor *attribute_of(const wt_gltf_document *document, const json_t *json,
                                            int attribute, wt_error *error) {
    const wt_gltf_attribute_kind *kind = &wt_gltf_attributes[attribute];
    return wt_gltf_accessor_of(document, json, kind->name, kind->least_width, kind->width, error);
}

static size_t count_triangles(const wt_gltf_source *source) {
    size_t count =
        (source->indices ? source->indices : source->attributes[WT_GLTF_POSITION])->count;
    return source->mode == WT_GLTF_TRIANGLES ? count / 3 : count < 3 ? 0 : count - 2;
}

static void estimate_bytes(wt_gltf_geometry *geometry) {
    const wt_gltf_source *source = &geometry->source;
    uint64_t corners = count_triangles(source) * 3, floats = 0, deltas = 0;
    for (int i = 0; i < WT_GLTF_ATTRIBUTES; i++) {
        if (!source->attributes[i]) continue;
        floats += wt_gltf_attributes[i].width;
        for (size_t t = 0; t < geometry->target_count; t++)
            if (json_object_get(json_array_get(geometry->json_targets, t),
                                wt_gltf_attributes[i].name))
                deltas += wt_gltf_attributes[i].width;
    }
    uint64_t vertices = WT_MIN(corners, source->attributes[WT_GLTF_POSITION]->count);
    // Making tangents may give each corner its own vertex, and needs about as much again for work.
    uint64_t words =
        source->tangent_set == WT_NONE ? corners + vertices * floats : corners * (floats + 16);
    geometry->posed_bytes = words * 4;
    geometry->bytes = (words + vertices * deltas) * 4;
}

wt_status wt_gltf_geometry_plan(const wt_gltf_document *document, const json_t *primitive,
                                uint32_t uv_sets, uint32_t tangent_set, wt_gltf_geometry *geometry,
                                wt_error *error) {
    wt_gltf_source *source = &geometry->source;
    const wt_gltf_accessor **attributes = source->attributes;
    const json_t *json = wt_json_object(primitive, "attributes", error);
    for (int i = 0; i < WT_GLTF_ATTRIBUTES; i++)
        attributes[i] = attribute_of(document, json, i, error);
    source->indices = wt_gltf_accessor_of(document, primitive, "indices", 1, 1, error);
    source->mode = (wt_gltf_mode)wt_json_size(primitive, "mode", WT_GLTF_TRIANGLES, error);
    geometry->json_targets = wt_json_objects(primitive, "targets", error);
    geometry->json_draco = wt_json_extension(primitive, "KHR_draco_mesh_compression", error);
    WT_TRY(error->status);
    if (!attributes[WT_GLTF_POSITION]) return wt_invalid(error, "it has no POSITION");
    if (source->indices && !wt_gltf_is_index_type(source->indices->component))
        return wt_invalid(error, "its indices must be unsigned integers");
    if (source->mode == WT_GLTF_TRIANGLES &&
        (source->indices ? source->indices : attributes[WT_GLTF_POSITION])->count % 3)
        wt_import_ignore(document->import, "an incomplete last triangle in %s",
                         wt_json_label_of("mesh", document->json.meshes, geometry->mesh).text);
    // A file that keeps uncompressed data too needs no decoder.
    if (attributes[WT_GLTF_POSITION]->bytes && (!source->indices || source->indices->bytes))
        geometry->json_draco = NULL;

    for (int set = 1; set < WT_MAX_UV_SETS; set++)
        if (!(uv_sets >> set & 1)) attributes[WT_GLTF_UV + set] = NULL;
    if (!attributes[WT_GLTF_NORMAL]) attributes[WT_GLTF_TANGENT] = NULL; // as glTF requires
    bool can_make = tangent_set != WT_NONE && attributes[WT_GLTF_UV + tangent_set];
    source->tangent_set = can_make && !attributes[WT_GLTF_TANGENT] ? tangent_set : WT_NONE;
    for (int set = 0; set < WT_GLTF_JOINT_SETS; set++)
        if (!attributes[WT_GLTF_JOINTS + set] != !attributes[WT_GLTF_WEIGHTS + set])
            return wt_invalid(error, "it has only one of JOINTS_%d and WEIGHTS_%d", set, set);
    if (attributes[WT_GLTF_JOINTS + 1] && !attributes[WT_GLTF_JOINTS])
        return wt_invalid(error, "it has JOINTS_1, but no JOINTS_0");
    if (json_object_get(json, "JOINTS_4"))
        wt_import_ignore(document->import, "joints past the first 16 of a vertex");

    geometry->target_count = (uint32_t)json_array_size(geometry->json_targets);
    geometry->deforms = geometry->target_count || attributes[WT_GLTF_JOINTS];
    estimate_bytes(geometry);
    return WT_OK;
}

// Three indices a triangle, whatever the mode. Null if memory runs out.
static uint32_t *read_triangles(const wt_gltf_source *source, size_t count) {
    bool is_list = source->mode == WT_GLTF_TRIANGLES || !count;
    size_t length = is_list ? count * 3 : count + 2;
    uint32_t *run = source->indices ? wt_gltf_read_indices(source->indices, length)
                                    : wt_allocate(length, sizeof *run);
    for (uint32_t i = 0; run && !source->indices && i < length; i++) run[i] = i;
    if (!run || is_list) return run;
    uint32_t *corners = wt_allocate(count, 3 * sizeof *corners);
    bool is_fan = source->mode == WT_GLTF_FAN;
    for (size_t i = 0; corners && i < count; i++) {
        corners[i * 3] = run[is_fan ? i + 1 : i];
        corners[i * 3 + 1] = run[is_fan ? i + 2 : i + 1 + i % 2];
        corners[i * 3 + 2] = run[is_fan ? 0 : i + 2 - i % 2];
    }
    free(run);
    return corners;
}

static int compare_indices(const void *left, const void *right) {
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

// The vertices of the file that a mesh keeps.
typedef struct selection {
    uint32_t available, count;
    uint32_t *picks; // null keeps all
} selection;

// Some exporters give many small primitives one large vertex list; each keeps only its own part.
static wt_status select_vertices(uint32_t *corners, size_t count, selection *vertices,
                                 wt_error *error) {
    vertices->count = vertices->available;
    if (count >= vertices->available) return WT_OK;
    uint32_t *picks = vertices->picks = wt_duplicate(corners, count, sizeof *corners), kept = 0;
    if (!picks) return wt_fail_memory(error);
    qsort(picks, count, sizeof *picks, compare_indices);
    for (size_t i = 0; i < count; i++)
        if (!kept || picks[i] != picks[kept - 1]) picks[kept++] = picks[i];
    if (kept && picks[kept - 1] >= vertices->available)
        return wt_invalid(error, "index %u, but only %u vertices", picks[kept - 1],
                          vertices->available);
    for (size_t i = 0; i < count; i++) {
        const uint32_t *found = bsearch(&corners[i], picks, kept, sizeof *picks, compare_indices);
        corners[i] = (uint32_t)(found - picks);
    }
    vertices->count = kept;
    return WT_OK;
}

static wt_status read_attribute(const wt_gltf_accessor *accessor, int attribute,
                                const selection *vertices, float padding, float **values,
                                wt_error *error) {
    if (!accessor) return error->status;
    const wt_gltf_attribute_kind *kind = &wt_gltf_attributes[attribute];
    if (accessor->count < vertices->available)
        return wt_invalid(error, "%s has %u elements, but there are %u vertices", kind->name,
                          accessor->count, vertices->available);
    wt_gltf_accessor from = *accessor;
    // Integer colours are fractions even where an exporter forgets to say so.
    if (attribute == WT_GLTF_COLOR) from.normalized = true;
    *values = wt_gltf_read_floats(&from, vertices->picks, vertices->count, kind->width, padding);
    return *values ? WT_OK : wt_fail_memory(error);
}

// Exporters leave NaN in the UVs of unmapped faces, and colours a little out of range.
static void tidy(wt_import *import, int attribute, float *values, size_t vertex_count) {
    size_t count = vertex_count * wt_gltf_attributes[attribute].width;
    int any = 0;
    for (size_t i = 0; attribute == WT_GLTF_COLOR && i < count; i++)
        values[i] = WT_CLAMP(values[i], 0, 1);
    for (size_t i = 0; attribute >= WT_GLTF_UV && i < count; i++) {
        any |= !isfinite(values[i]);
        values[i] = isfinite(values[i]) ? values[i] : 0;
    }
    if (any) wt_import_ignore(import, "texture coordinates that are not finite, which count as 0");
}

static wt_status read_skinning(const wt_gltf_source *source, const selection *vertices,
                               wt_gltf_geometry *geometry, wt_error *error) {
    for (int set = 0; set < WT_GLTF_JOINT_SETS; set++) {
        int joint = WT_GLTF_JOINTS + set, weight = WT_GLTF_WEIGHTS + set;
        if (!source->attributes[joint]) continue;
        WT_TRY(read_attribute(source->attributes[joint], joint, vertices, 0, &geometry->joints[set],
                              error));
        WT_TRY(read_attribute(source->attributes[weight], weight, vertices, 0,
                              &geometry->weights[set], error));
        const float *joints = geometry->joints[set], *weights = geometry->weights[set];
        for (size_t i = 0; i < (size_t)vertices->count * 4; i++) {
            if (!(weights[i] > 0)) continue;
            if (!(joints[i] >= 0 && joints[i] < 0x1p24f))
                return wt_invalid(error, "JOINTS_%d holds the index %g", set, joints[i]);
            geometry->joints_needed = WT_MAX(geometry->joints_needed, (uint32_t)joints[i] + 1);
        }
    }
    return WT_OK;
}

static wt_status read_targets(const wt_gltf_document *document, const selection *vertices,
                              wt_gltf_geometry *geometry, wt_error *error) {
    geometry->targets = wt_allocate_zeroed(geometry->target_count, sizeof *geometry->targets);
    if (!geometry->targets) return wt_fail_memory(error);
    for (size_t t = 0; t < geometry->target_count; t++)
        for (int i = 0; i < WT_GLTF_MESH_ATTRIBUTES; i++) {
            if (!geometry->source.attributes[i]) continue;
            const json_t *json = json_array_get(geometry->json_targets, t);
            wt_status status = read_attribute(attribute_of(document, json, i, error), i, vertices,
                                              0, &geometry->targets[t].deltas[i], error);
            WT_TRY(wt_error_context(error, status, "target %zu", t));
        }
    return WT_OK;
}

// What this allocates belongs to `geometry` or `vertices`, also when it fails.
static wt_status read_arrays(const wt_gltf_document *document, const wt_gltf_source *source,
                             selection *vertices, wt_gltf_geometry *geometry, wt_error *error) {
    wt_mesh_desc *desc = &geometry->rest.desc;
    desc->triangle_count = (uint32_t)count_triangles(source);
    uint32_t *corners = read_triangles(source, desc->triangle_count);
    if (!corners) return wt_fail_memory(error);
    desc->indices = corners;
    vertices->available = source->attributes[WT_GLTF_POSITION]->count;
    WT_TRY(select_vertices(corners, (size_t)desc->triangle_count * 3, vertices, error));
    desc->vertex_count = vertices->count;
    for (int i = 0; i < WT_GLTF_MESH_ATTRIBUTES; i++) {
        float *values = NULL;
        WT_TRY(read_attribute(source->attributes[i], i, vertices, 1, &values, error));
        *wt_gltf_mesh_array(desc, i) = values;
        if (values) tidy(document->import, i, values, vertices->count);
    }
    WT_TRY(read_skinning(source, vertices, geometry, error));
    return read_targets(document, vertices, geometry, error);
}

wt_status wt_gltf_geometry_build(const wt_gltf_document *document, wt_gltf_geometry *geometry,
                                 wt_error *error) {
    wt_gltf_source source = geometry->source;
    wt_gltf_draco draco = {0};
    selection vertices = {0};
    wt_status status = WT_OK;
    if (geometry->json_draco)
        status = wt_gltf_draco_decode(document, geometry->json_draco, &source, &draco, error);
    if (status == WT_OK) status = read_arrays(document, &source, &vertices, geometry, error);
    free(vertices.picks);
    wt_gltf_draco_release(&draco);
    wt_error_context(error, status, "primitive %u", geometry->primitive);
    WT_TRY(wt_json_blame(error, status, "mesh", document->json.meshes, geometry->mesh));

    char name[256];
    const char *given = wt_json_name(json_array_get(document->json.meshes, geometry->mesh));
    snprintf(name, sizeof name, "#%u", geometry->mesh);
    wt_mesh_desc desc = geometry->rest.desc;
    desc.name = *given && strnlen(given, sizeof name) < sizeof name ? given : name;
    WT_TRY(wt_mesh_adopt(&desc, &geometry->rest, error));
    if (geometry->deforms || source.tangent_set == WT_NONE) return WT_OK;
    return wt_mesh_add_tangents(&geometry->rest, source.tangent_set, error);
}

void wt_gltf_geometry_destroy(wt_gltf_geometry *geometry) {
    wt_mesh_release(&geometry->rest);
    for (size_t t = 0; geometry->targets && t < geometry->target_count; t++)
        for (int i = 0; i < WT_GLTF_MESH_ATTRIBUTES; i++) free(geometry->targets[t].deltas[i]);
    for (int set = 0; set < WT_GLTF_JOINT_SETS; set++) {
        free(geometry->joints[set]);
        free(geometry->weights[set]);
    }
    free(geometry->targets);
    free(geometry);
}

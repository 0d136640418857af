#include "io/usd/triangles.h"

#include "io/mesh/polygon.h"
#include "io/mesh/tangents.h"

enum { NORMAL, COLOR, OPACITY, UV, STREAM_COUNT = UV + WT_MAX_UV_SETS };

typedef struct face {
    uint32_t subset, tile, index, first_corner;
} face;

typedef struct vertex {
    wt_usd_corner at;
    uint32_t older; // the previous vertex at its point, from 1
} vertex;

typedef struct cutter {
    const wt_usd_faces *faces;
    bool
        compare_values; // not where they vary, so that the vertices stay the same from pose to pose
    const wt_usd_value *streams[STREAM_COUNT]; // of the part being cut; null if absent
    uint32_t *newest;                          // for each point, its last vertex, from 1
    WT_ARRAY(vertex) vertices;
    WT_ARRAY(uint32_t) indices, face_vertices;
    wt_polygon polygon;
} cutter;

static const wt_usd_value *find_channel(const wt_usd_faces *faces, uint32_t name) {
    for (int i = 0; i < WT_USD_MAX_CHANNELS && name != WT_USD_NONE; i++)
        if (faces->names[i] == name && faces->mesh.channels[i].count)
            return &faces->mesh.channels[i];
    return NULL;
}

static wt_usd_corner corner_of(const wt_usd_mesh *mesh, const face *f, uint32_t i) {
    uint32_t corner = f->first_corner + i;
    return (wt_usd_corner){corner, (uint32_t)mesh->corner_points[corner],
                           mesh->origins ? (uint32_t)mesh->origins[f->index] : f->index};
}

// The tile that holds the face's centre.
static uint32_t tile_of(const wt_usd_faces *faces, const wt_usd_layout *layout, const face *f,
                        bool *crosses) {
    if (layout->tile_set == WT_USD_NONE) return 0;
    const wt_usd_value *uvs = find_channel(faces, layout->uvs[layout->tile_set]);
    uint32_t size = (uint32_t)faces->mesh.face_sizes[f->index];
    double u = 0, v = 0;
    for (uint32_t i = 0; uvs && i < size; i++) {
        const float *uv = wt_usd_at(uvs, corner_of(&faces->mesh, f, i));
        u += (double)uv[0] / size;
        v += (double)uv[1] / size;
    }
    const double reach = 0.501; // from a tile's centre, with room for rounding
    for (uint32_t i = 0; uvs && i < size; i++) {
        const float *uv = wt_usd_at(uvs, corner_of(&faces->mesh, f, i));
        *crosses |= fmax(fabs(uv[0] - floor(u) - 0.5), fabs(uv[1] - floor(v) - 0.5)) > reach;
    }
    return u >= 0 && u < 10 && v >= 0 && v < 10 ? 1001 + (uint32_t)u + 10 * (uint32_t)v : 0;
}

static int by_part(const void *left, const void *right) {
    const face *a = left, *b = right;
    if (a->subset != b->subset) return a->subset < b->subset ? -1 : 1;
    if (a->tile != b->tile) return a->tile < b->tile ? -1 : 1;
    return (a->index > b->index) - (a->index < b->index);
}

static size_t list_faces(const wt_usd_faces *faces, wt_usd_geometry *geometry, face *list) {
    const wt_usd_mesh *mesh = &faces->mesh;
    size_t count = 0;
    bool sorted = true;
    for (uint32_t i = 0, corner = 0; i < mesh->face_count; corner += mesh->face_sizes[i++]) {
        int origin = mesh->origins ? mesh->origins[i] : (int)i;
        if (origin < 0 || mesh->face_sizes[i] < 3 || faces->subsets[origin] == WT_USD_NONE)
            continue;
        face *f = &list[count++];
        *f = (face){faces->subsets[origin], 0, i, corner};
        f->tile = tile_of(faces, &geometry->layouts[f->subset], f, &geometry->crosses_tiles);
        sorted &= f == list || by_part(f - 1, f) < 0;
    }
    if (!sorted) qsort(list, count, sizeof *list, by_part);
    return count;
}

static bool same_vertex(const cutter *c, wt_usd_corner a, wt_usd_corner b) {
    for (int i = 0; i < STREAM_COUNT; i++) {
        if (!c->streams[i]) continue;
        const float *left = wt_usd_at(c->streams[i], a), *right = wt_usd_at(c->streams[i], b);
        if (left != right &&
            (!c->compare_values || memcmp(left, right, c->streams[i]->width * sizeof(float)) != 0))
            return false;
    }
    return true;
}

// A search gives up early, since a repeated vertex is harmless.
static bool weld(cutter *c, wt_usd_corner at) {
    enum { MAX_STEPS = 16 };
    uint32_t link = c->newest[at.point];
    for (int steps = 0; link && !same_vertex(c, at, c->vertices.items[link - 1].at); steps++)
        link = steps < MAX_STEPS ? c->vertices.items[link - 1].older : 0;
    if (!link) {
        if (!wt_array_push(&c->vertices, (vertex){at, c->newest[at.point]})) return false;
        link = c->newest[at.point] = (uint32_t)c->vertices.count;
    }
    return wt_array_push(&c->face_vertices, link - 1);
}

static wt_status cut_face(cutter *c, const face *f, wt_error *error) {
    const wt_usd_mesh *mesh = &c->faces->mesh;
    uint32_t size = (uint32_t)mesh->face_sizes[f->index];
    c->face_vertices.count = 0;
    for (uint32_t i = 0; i < size; i++)
        if (!weld(c, corner_of(mesh, f, i))) return wt_fail_memory(error);
    // Subdivision's small quads need no search for ears.
    static const uint32_t fan[] = {0, 1, 2, 0, 2, 3};
    bool simple = size == 3 || mesh->origins;
    if (!simple)
        WT_TRY(wt_polygon_triangulate(&c->polygon, mesh->channels[WT_USD_POINTS].floats,
                                      (const uint32_t *)mesh->corner_points + f->first_corner, 1,
                                      size, error));
    const uint32_t *corners = simple ? fan : c->polygon.triangles.items;
    for (size_t i = 0; i < 3 * ((size_t)size - 2); i++) {
        size_t from = c->faces->left_handed && i % 3 ? i + 3 - 2 * (i % 3) : i;
        if (!wt_array_push(&c->indices, c->face_vertices.items[corners[from]]))
            return wt_fail_memory(error);
    }
    return WT_OK;
}

// `width` floats for each vertex, from the stream and then ones. Sets `failed` if memory runs out.
static float *gather(const cutter *c, const wt_usd_value *stream, uint32_t width, bool *failed) {
    float *out = wt_allocate(c->vertices.count, width * sizeof(float));
    *failed |= !out;
    for (size_t i = 0; out && i < c->vertices.count; i++) {
        const float *value = stream ? wt_usd_at(stream, c->vertices.items[i].at) : NULL;
        for (uint32_t k = 0; k < width; k++)
            out[i * width + k] = value && k < 3 ? value[WT_MIN(k, stream->width - 1)] : 1;
    }
    return out;
}

static bool gather_all(const cutter *c, wt_mesh_desc *desc) {
    bool failed = false;
    size_t count = c->vertices.count;
    desc->positions = gather(c, &c->faces->mesh.channels[WT_USD_POINTS], 3, &failed);
    wt_vec3 *normals =
        c->streams[NORMAL] ? (wt_vec3 *)gather(c, c->streams[NORMAL], 3, &failed) : NULL;
    for (size_t i = 0; normals && i < count; i++)
        normals[i] = wt_vec3_scale(wt_vec3_normalize(normals[i]), c->faces->flip_normals ? -1 : 1);
    desc->normals = (const float *)normals;
    float *colors =
        c->streams[COLOR] || c->streams[OPACITY] ? gather(c, c->streams[COLOR], 4, &failed) : NULL;
    for (size_t i = 0; colors && c->streams[OPACITY] && i < count; i++)
        colors[4 * i + 3] = *wt_usd_at(c->streams[OPACITY], c->vertices.items[i].at);
    for (size_t i = 0; colors && i < 4 * count; i++) colors[i] = WT_CLAMP(colors[i], 0, 1);
    desc->colors = colors;
    for (int set = 0; set < WT_MAX_UV_SETS; set++) {
        float *uvs = c->streams[UV + set] ? gather(c, c->streams[UV + set], 2, &failed) : NULL;
        // USD's T runs upwards.
        for (size_t i = 0; uvs && i < count; i++) uvs[2 * i + 1] = 1 - uvs[2 * i + 1];
        desc->uvs[set] = uvs;
    }
    desc->indices = wt_duplicate(c->indices.items, c->indices.count, sizeof(uint32_t));
    desc->vertex_count = (uint32_t)count;
    desc->triangle_count = (uint32_t)(c->indices.count / 3);
    return !failed && desc->indices;
}

static wt_usd_part *find_part(wt_usd_geometry *geometry, size_t earlier_parts, const face *f) {
    for (size_t i = 0; i < earlier_parts; i++)
        if (geometry->parts.items[i].subset == f->subset &&
            geometry->parts.items[i].tile == f->tile)
            return &geometry->parts.items[i];
    if (!wt_array_push(&geometry->parts, (wt_usd_part){.subset = f->subset, .tile = f->tile}))
        return NULL;
    return &geometry->parts.items[geometry->parts.count - 1];
}

static wt_status cut_part(cutter *c, const wt_usd_geometry *geometry, const face *first,
                          const face *end, wt_usd_part *part, wt_error *error) {
    const wt_usd_layout *layout = &geometry->layouts[part->subset];
    const wt_usd_value *normals = &c->faces->mesh.channels[WT_USD_NORMALS];
    c->streams[NORMAL] = normals->count ? normals : NULL;
    for (int i = 0; i < 2; i++) c->streams[COLOR + i] = find_channel(c->faces, layout->tints[i]);
    for (int i = 0; i < WT_MAX_UV_SETS; i++)
        c->streams[UV + i] = find_channel(c->faces, layout->uvs[i]);
    for (size_t i = 0; i < c->vertices.count; i++) c->newest[c->vertices.items[i].at.point] = 0;
    c->vertices.count = c->indices.count = 0;
    for (const face *f = first; f < end; f++) WT_TRY(cut_face(c, f, error));

    wt_mesh gathered = {0};
    if (!gather_all(c, &gathered.desc)) {
        wt_mesh_release(&gathered);
        return wt_fail_memory(error);
    }
    const wt_usd_prim *subset = geometry->subsets[part->subset];
    gathered.desc.name = subset ? subset->path : geometry->prim->path;
    WT_TRY(wt_mesh_adopt(&gathered.desc, &part->built, error));
    part->present = true;
    if (layout->tangent_set == WT_USD_NONE || geometry->varies ||
        !part->built.desc.uvs[layout->tangent_set])
        return WT_OK;
    return wt_mesh_add_tangents(&part->built, layout->tangent_set, error);
}

wt_status wt_usd_triangulate(const wt_usd_faces *faces, wt_usd_geometry *geometry,
                             wt_error *error) {
    cutter c = {
        faces, !geometry->varies,
        .newest = wt_allocate_zeroed(faces->mesh.channels[WT_USD_POINTS].count, sizeof(uint32_t))};
    face *list = wt_allocate(faces->mesh.face_count, sizeof *list);
    wt_status status = c.newest && list ? WT_OK : wt_fail_memory(error);
    size_t count = status == WT_OK ? list_faces(faces, geometry, list) : 0,
           earlier_parts = geometry->parts.count;
    for (size_t first = 0, end = 0; first < count && status == WT_OK; first = end) {
        while (end < count && list[end].subset == list[first].subset &&
               list[end].tile == list[first].tile)
            end++;
        wt_usd_part *part = find_part(geometry, earlier_parts, &list[first]);
        status = part ? cut_part(&c, geometry, list + first, list + end, part, error)
                      : wt_fail_memory(error);
    }
    free(list);
    free(c.newest);
    free(c.vertices.items);
    free(c.indices.items);
    free(c.face_vertices.items);
    wt_polygon_release(&c.polygon);
    return status;
}

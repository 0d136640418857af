// Tangents as MikkTSpace defines them (Mikkelsen 2008, "Simulation of Wrinkled Surfaces
// Revisited").
//
// Corners share a tangent if they are equal in position, normal and UV, are joined across edges,
// and are mirrored alike in UV space. It is the mean, weighted by angle, of their faces' directions
// of rising U, each laid into the normal's plane.
#include "io/mesh/tangents.h"

#include "base/error.h"
#include "interop/types.h"
#include "io/mesh/alike.h"

#include <string.h>

typedef struct face {
    wt_vec3 along_u;
    float sign; // the tangent's W; 0 if the face has no area in space or in UV
} face;

// The side of a face that runs from `corner` to the next corner.
typedef struct edge {
    uint32_t high; // the higher of its two welded vertices
    uint32_t corner;
} edge;

typedef struct work {
    wt_mesh_desc *mesh;
    const float *uvs;
    uint32_t corner_count;
    uint32_t *welded; // for each corner, a vertex that stands for all equal ones
    uint32_t *groups; // for each corner, a union-find parent
    face *faces;
} work;

static uint32_t next_corner(uint32_t corner) {
    return corner % 3 == 2 ? corner - 2 : corner + 1;
}

static wt_vec3 vector_at(const work *w, const float *values, uint32_t corner) {
    return wt_vec3_load(values + (size_t)w->mesh->indices[corner] * 3);
}

static wt_vec3 side(const work *w, uint32_t from, uint32_t to) {
    return wt_vec3_sub(vector_at(w, w->mesh->positions, to),
                       vector_at(w, w->mesh->positions, from));
}

static face measure_face(const work *w, uint32_t first) {
    const float *uv[3];
    for (int i = 0; i < 3; i++) uv[i] = w->uvs + (size_t)w->mesh->indices[first + i] * 2;
    float v1 = uv[1][1] - uv[0][1], v2 = uv[2][1] - uv[0][1];
    double area = ((double)uv[1][0] - uv[0][0]) * v2 - ((double)uv[2][0] - uv[0][0]) * v1;
    wt_vec3 a = side(w, first, first + 1), b = side(w, first, first + 2);
    wt_vec3 along_u = wt_vec3_normalize(wt_vec3_sub(wt_vec3_scale(a, v2), wt_vec3_scale(b, v1)));
    if (!(fabs(area) > 0) || wt_vec3_length(along_u) == 0 || wt_vec3_length(a) == 0 ||
        wt_vec3_length(b) == 0 || wt_vec3_length(side(w, first + 1, first + 2)) == 0)
        return (face){0};
    // V runs down the image and the bitangent up, so an unmirrored face has a negative area.
    return (face){wt_vec3_scale(along_u, area < 0 ? -1 : 1), area < 0 ? 1 : -1};
}

static uint32_t find_group(uint32_t *groups, uint32_t corner) {
    while (groups[corner] != corner) corner = groups[corner] = groups[groups[corner]];
    return corner;
}

static void join_groups(uint32_t *groups, uint32_t a, uint32_t b) {
    a = find_group(groups, a);
    b = find_group(groups, b);
    groups[WT_MAX(a, b)] = WT_MIN(a, b);
}

static int compare_edges(const void *left, const void *right) {
    const edge *a = left, *b = right;
    if (a->high != b->high) return a->high < b->high ? -1 : 1;
    return a->corner < b->corner ? -1 : 1;
}

// `edges` share their lower vertex. Neighbours run along their common edge in opposite directions.
static void join_neighbours(const work *w, edge *edges, size_t count) {
    qsort(edges, count, sizeof *edges, compare_edges);
    for (size_t i = 1; i < count; i++) {
        uint32_t a = edges[i - 1].corner, b = edges[i].corner;
        if (edges[i - 1].high != edges[i].high || w->welded[a] == w->welded[b] ||
            w->faces[a / 3].sign != w->faces[b / 3].sign)
            continue;
        join_groups(w->groups, a, next_corner(b));
        join_groups(w->groups, next_corner(a), b);
        i++;
    }
}

static bool group_corners(const work *w) {
    size_t vertex_count = w->mesh->vertex_count;
    uint32_t *starts = wt_allocate_zeroed(vertex_count + 1, sizeof *starts);
    edge *edges = wt_allocate(w->corner_count, sizeof *edges);
    bool allocated = starts && edges;
    if (allocated) {
        // A counting sort by the lower vertex.
        for (uint32_t c = 0; c < w->corner_count; c++) {
            w->groups[c] = c;
            starts[WT_MIN(w->welded[c], w->welded[next_corner(c)])]++;
        }
        for (size_t v = 0; v < vertex_count; v++) starts[v + 1] += starts[v];
        for (uint32_t c = 0; c < w->corner_count; c++) {
            uint32_t a = w->welded[c], b = w->welded[next_corner(c)];
            edges[--starts[WT_MIN(a, b)]] = (edge){WT_MAX(a, b), c};
        }
        for (size_t v = 0; v < vertex_count; v++)
            join_neighbours(w, edges + starts[v], starts[v + 1] - starts[v]);

        // A face with no direction of its own borrows from a sound corner of the same vertex.
        uint32_t *sound = memset(starts, 0xff, vertex_count * sizeof *starts);
        for (uint32_t c = w->corner_count; c--;)
            if (w->faces[c / 3].sign != 0) sound[w->welded[c]] = c;
        for (uint32_t c = 0; c < w->corner_count; c++)
            if (w->faces[c / 3].sign == 0 && sound[w->welded[c]] != WT_NONE)
                w->groups[c] = sound[w->welded[c]];
    }
    free(starts);
    free(edges);
    return allocated;
}

// The direction of `v` in the plane of a unit normal; zero if only rounding errors are left of it.
static wt_vec3 flatten(wt_vec3 v, wt_vec3 normal) {
    wt_vec3 flat = wt_vec3_sub(v, wt_vec3_scale(normal, wt_vec3_dot(v, normal)));
    return wt_vec3_length(flat) > 1e-5f * wt_vec3_length(v) ? wt_vec3_normalize(flat)
                                                            : (wt_vec3){0};
}

static wt_vec3 weighted_direction(const work *w, uint32_t corner) {
    wt_vec3 normal = wt_vec3_normalize(vector_at(w, w->mesh->normals, corner));
    uint32_t next = next_corner(corner);
    float cosine = wt_vec3_dot(flatten(side(w, corner, next), normal),
                               flatten(side(w, corner, next_corner(next)), normal));
    return wt_vec3_scale(flatten(w->faces[corner / 3].along_u, normal),
                         acosf(WT_CLAMP(cosine, -1, 1)));
}

// Makes vertex i a copy of the present vertex `sources[i]`.
static bool gather_vertices(wt_mesh_desc *mesh, const uint32_t *sources, uint32_t count) {
    wt_attribute list[WT_ATTRIBUTE_COUNT];
    wt_mesh_attributes(mesh, list);
    for (int attribute = 0; attribute < WT_ATTRIBUTE_COUNT; attribute++) {
        const float **values = list[attribute].values;
        if (!*values) continue;
        size_t width = list[attribute].width;
        float *gathered = wt_allocate(count, width * sizeof(float));
        if (!gathered) return false;
        for (size_t i = 0; i < count; i++)
            memcpy(gathered + i * width, *values + sources[i] * width, width * sizeof(float));
        free((void *)*values);
        *values = gathered;
    }
    mesh->vertex_count = count;
    return true;
}

// Gives each group a vertex, or several where its corners' vertices differ (in colour, say).
// `leaders` gets each new vertex's group, and `w->welded` each group's latest vertex.
static uint32_t split_vertices(const work *w, uint32_t *sources, uint32_t *leaders) {
    uint32_t count = 0, *latest = memset(w->welded, 0xff, w->corner_count * sizeof(uint32_t));
    uint32_t *indices = (uint32_t *)w->mesh->indices;
    for (uint32_t c = 0; c < w->corner_count; c++) {
        uint32_t group = find_group(w->groups, c);
        if (latest[group] == WT_NONE || sources[latest[group]] != indices[c]) {
            sources[count] = indices[c];
            leaders[count] = group;
            latest[group] = count++;
        }
        indices[c] = latest[group];
    }
    return count;
}

// Each group's sum is kept at its latest vertex, which split_vertices leaves in `w->welded`.
static bool sum_tangents(const work *w, const uint32_t *leaders) {
    wt_vec3 *sums = wt_allocate_zeroed(w->mesh->vertex_count, sizeof *sums);
    wt_vec4 *tangents = sums ? wt_allocate(w->mesh->vertex_count, sizeof *tangents) : NULL;
    for (uint32_t c = 0; tangents && c < w->corner_count; c++) {
        wt_vec3 *sum = &sums[w->welded[leaders[w->mesh->indices[c]]]];
        *sum = wt_vec3_add(*sum, weighted_direction(w, c));
    }
    for (uint32_t v = 0; tangents && v < w->mesh->vertex_count; v++) {
        wt_vec3 normal = wt_vec3_normalize(wt_vec3_load(w->mesh->normals + (size_t)v * 3));
        wt_vec3 t = flatten(sums[w->welded[leaders[v]]], normal);
        tangents[v] = (wt_vec4){t.x, t.y, t.z, w->faces[leaders[v] / 3].sign < 0 ? -1 : 1};
    }
    free(sums);
    w->mesh->tangents = (const float *)tangents;
    w->mesh->tangents_follow_uvs = true;
    return tangents;
}

static bool make_tangents(work *w, uint32_t uv_set) {
    wt_mesh_desc *mesh = w->mesh;
    w->uvs = mesh->uvs[uv_set];
    const struct meshopt_Stream streams[] = {
        {mesh->positions, 12, 12}, {mesh->normals, 12, 12}, {w->uvs, 8, 8}};
    // The library compares bits, so -0 is made 0 first.
    for (size_t s = 0; s < WT_COUNT(streams); s++)
        for (size_t i = 0; i < mesh->vertex_count * streams[s].size / sizeof(float); i++)
            ((float *)streams[s].data)[i] += 0.0f;
    if (!wt_mesh_join_alike(w->welded, mesh->indices, w->corner_count, mesh->vertex_count, streams,
                            WT_COUNT(streams)))
        return false;
    for (uint32_t f = 0; f < mesh->triangle_count; f++) w->faces[f] = measure_face(w, f * 3);
    if (!group_corners(w)) return false;
    uint32_t *sources = wt_allocate(w->corner_count, sizeof *sources);
    uint32_t *leaders = wt_allocate(w->corner_count, sizeof *leaders);
    bool done = sources && leaders &&
                gather_vertices(mesh, sources, split_vertices(w, sources, leaders)) &&
                sum_tangents(w, leaders);
    free(sources);
    free(leaders);
    return done;
}

// Gives each corner a vertex of its own, with its face's normal.
static bool add_flat_normals(const work *w) {
    wt_mesh_desc *mesh = w->mesh;
    if (!gather_vertices(mesh, mesh->indices, w->corner_count)) return false;
    wt_vec3 *normals = wt_allocate(w->corner_count, sizeof *normals);
    if (!normals) return false;
    mesh->normals = (const float *)normals;
    for (uint32_t c = 0; c < w->corner_count; c++) ((uint32_t *)mesh->indices)[c] = c;
    for (uint32_t c = 0; c < w->corner_count; c += 3)
        normals[c] = normals[c + 1] = normals[c + 2] =
            wt_vec3_normalize(wt_vec3_cross(side(w, c, c + 1), side(w, c, c + 2)));
    return true;
}

wt_status wt_mesh_add_tangents(wt_mesh *mesh, uint32_t uv_set, wt_error *error) {
    uint32_t face_count = mesh->desc.triangle_count;
    if (!face_count) return WT_OK;
    work w = {.mesh = &mesh->desc,
              .corner_count = face_count * 3,
              .welded = wt_allocate(face_count, 3 * sizeof(uint32_t)),
              .groups = wt_allocate(face_count, 3 * sizeof(uint32_t)),
              .faces = wt_allocate(face_count, sizeof(face))};
    bool done = w.welded && w.groups && w.faces && (mesh->desc.normals || add_flat_normals(&w)) &&
                make_tangents(&w, uv_set);
    free(w.welded);
    free(w.groups);
    free(w.faces);
    return done ? WT_OK : wt_fail_memory(error);
}

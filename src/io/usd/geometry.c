// Reading a prim's mesh and taking it through checks, skinning and subdivision.
#include "io/usd/triangles.h"

typedef struct build {
    wt_usd *usd;
    wt_usd_geometry *geometry;
    const wt_usd_prim *prim;
    wt_usd_reader reader;
    wt_usd_faces faces;
    uint32_t *subsets;
    wt_vec3 *normals;
} build;

static wt_usd_value authored_normals(wt_usd_reader *reader, const wt_usd_prim *prim) {
    wt_usd_value normals = wt_usd_get(reader, prim, "primvars:normals");
    return normals.count ? normals : wt_usd_get(reader, prim, "normals");
}

// Catmull-Clark is USD's default, but a file that gives normals and no scheme means polygons.
bool wt_usd_is_subdivided(wt_usd_reader *reader, const wt_usd_prim *prim) {
    wt_usd_value scheme = wt_usd_get(reader, prim, "subdivisionScheme");
    if (!scheme.text || (!scheme.authored && authored_normals(reader, prim).count)) return false;
    return strcmp(scheme.text, "catmullClark") == 0 || strcmp(scheme.text, "loop") == 0;
}

// The first index that is not below `limit`, or `count`.
static size_t find_stray(const int *indices, size_t count, size_t limit) {
    size_t i = 0;
    while (i < count && (size_t)indices[i] < limit) i++;
    return i;
}

static wt_status read_topology(build *b, wt_error *error) {
    wt_usd_mesh *mesh = &b->faces.mesh;
    wt_usd_value sizes = wt_usd_get(&b->reader, b->prim, "faceVertexCounts"),
                 corners = wt_usd_get(&b->reader, b->prim, "faceVertexIndices"),
                 points = wt_usd_get(&b->reader, b->prim, "points");
    if (!sizes.integers || !corners.integers || points.width != 3 || !points.count) {
        if ((sizes.count || corners.count || points.count) && !b->reader.varies)
            wt_usd_ignore(b->usd, "%s: a mesh that lacks points or faces", b->prim->path);
        return WT_OK;
    }
    uint64_t total = 0;
    for (size_t i = 0; i < sizes.count; i++) total += (uint32_t)sizes.integers[i];
    if (total != corners.count)
        return wt_fail(error, WT_ERROR_INVALID_DATA,
                       "faceVertexCounts adds up to %llu, but there are %zu faceVertexIndices",
                       (unsigned long long)total, corners.count);
    size_t stray = find_stray(corners.integers, corners.count, points.count);
    if (stray < corners.count)
        return wt_fail(error, WT_ERROR_INVALID_DATA, "index %d, but only %zu points",
                       corners.integers[stray], points.count);
    points.interpolation = WT_USD_VERTEX;
    *mesh = (wt_usd_mesh){sizes.count, corners.count, sizes.integers, corners.integers,
                          .channels = {points}};
    return WT_OK;
}

// A primvar that does not fit the mesh is left out, as Hydra leaves it out.
static wt_usd_value check_primvar(build *b, const char *name, wt_usd_value value,
                                  uint32_t least_width) {
    const wt_usd_mesh *mesh = &b->faces.mesh;
    if (!value.count) return (wt_usd_value){0};
    if (value.count == 1 && !value.indices) value.interpolation = WT_USD_CONSTANT;
    size_t points = mesh->channels[WT_USD_POINTS].count,
           needed = (size_t[]){1, mesh->face_count, points, points,
                               mesh->corner_count}[value.interpolation];
    bool fits = value.indices ? value.index_count >= needed &&
                                    find_stray(value.indices, needed, value.count) == needed
                              : value.count >= needed;
    if (fits && value.floats && value.width >= least_width) return value;
    wt_usd_ignore(b->usd, "%s: %s, whose type, length or indices do not fit", b->prim->path, name);
    return (wt_usd_value){0};
}

static void read_primvar(build *b, uint32_t name, bool is_uv) {
    wt_usd_faces *faces = &b->faces;
    int channel = WT_USD_NORMALS + 1;
    while (channel < WT_USD_MAX_CHANNELS && faces->names[channel] != name &&
           faces->names[channel] != WT_USD_NONE)
        channel++;
    if (name == WT_USD_NONE) return;
    const char *text = b->usd->names.list.items[name];
    if (channel == WT_USD_MAX_CHANNELS) {
        wt_usd_ignore(b->usd, "%s: %s, one primvar too many", b->prim->path, text);
        return;
    }
    wt_usd_value value = wt_usd_get(&b->reader, b->prim, text);
    if (!is_uv && wt_usd_is_constant(value)) return; // the material has it
    if (is_uv && !value.count) {
        // A corner would be blended with the black outside the image.
        static const float centre[] = {0.5f, 0.5f};
        value = (wt_usd_value){.floats = centre, .count = 1, .width = 2};
        wt_usd_ignore(b->usd, "%s: all but the centre of its textures, since it has no %s",
                      b->prim->path, text);
    }
    faces->names[channel] = name;
    faces->mesh.channels[channel] = check_primvar(b, text, value, is_uv ? 2 : 1);
}

static void mark_faces(build *b, const wt_usd_prim *prim, const char *name, uint32_t subset) {
    wt_usd_value faces = wt_usd_get(&b->reader, prim, name);
    for (size_t i = 0; faces.integers && i < faces.count; i++)
        if ((size_t)faces.integers[i] < b->faces.mesh.face_count)
            b->subsets[faces.integers[i]] = subset;
        else
            wt_usd_ignore(b->usd, "%s: %s of faces that do not exist", prim->path, name);
}

static wt_status read_subsets(build *b, wt_error *error) {
    uint32_t rest = b->geometry->subset_count - 1;
    b->faces.subsets = b->subsets = wt_allocate(b->faces.mesh.face_count, sizeof(uint32_t));
    if (!b->subsets) return wt_fail_memory(error);
    for (size_t i = 0; i < b->faces.mesh.face_count; i++) b->subsets[i] = rest;
    for (uint32_t i = 0; i < rest; i++) mark_faces(b, b->geometry->subsets[i], "indices", i);
    mark_faces(b, b->prim, "holeIndices", WT_USD_NONE);
    return WT_OK;
}

static wt_status give_normals(build *b, size_t count, wt_usd_interpolation interpolation,
                              wt_error *error) {
    if (!(b->normals = wt_allocate_zeroed(count, sizeof(wt_vec3)))) return wt_fail_memory(error);
    b->faces.mesh.channels[WT_USD_NORMALS] = (wt_usd_value){
        .floats = b->normals->at, .count = count, .width = 3, .interpolation = interpolation};
    return WT_OK;
}

static wt_status normals_by_corner(build *b, wt_error *error) {
    const wt_usd_mesh *mesh = &b->faces.mesh;
    wt_usd_value normals = mesh->channels[WT_USD_NORMALS];
    if (!normals.count) return WT_OK;
    WT_TRY(give_normals(b, mesh->corner_count, WT_USD_FACE_VARYING, error));
    for (uint32_t face = 0, corner = 0; face < mesh->face_count; face++)
        for (int i = 0; i < mesh->face_sizes[face]; i++, corner++)
            b->normals[corner] = wt_vec3_load(wt_usd_at(
                &normals, (wt_usd_corner){corner, (uint32_t)mesh->corner_points[corner], face}));
    return WT_OK;
}

// For a subdivision surface that is shown as its cage.
static wt_status smooth_normals(build *b, wt_error *error) {
    const wt_usd_mesh *mesh = &b->faces.mesh;
    const wt_vec3 *points = (const wt_vec3 *)mesh->channels[WT_USD_POINTS].floats;
    WT_TRY(give_normals(b, mesh->channels[WT_USD_POINTS].count, WT_USD_VERTEX, error));
    const int *corners = mesh->corner_points;
    for (size_t face = 0; face < mesh->face_count; corners += mesh->face_sizes[face++])
        for (int size = mesh->face_sizes[face], i = 0; i < size; i++) {
            wt_vec3 here = points[corners[i]], *sum = &b->normals[corners[i]];
            *sum = wt_vec3_add(
                *sum, wt_vec3_cross(wt_vec3_sub(points[corners[(i + 1) % size]], here),
                                    wt_vec3_sub(points[corners[(i + size - 1) % size]], here)));
        }
    return WT_OK;
}

static wt_status subdivide(build *b, wt_error *error) {
    b->faces.flip_normals = b->faces.left_handed;
    uint32_t levels = b->usd->levels;
    if (!levels) return smooth_normals(b, error);
    uint64_t faces = (uint64_t)b->faces.mesh.corner_count << 2 * (levels - 1);
    if (faces > WT_MAX_MESH_ELEMENTS / 4)
        return wt_fail(error, WT_ERROR_LIMIT, "--subdivision %u would make %llu faces of it",
                       levels, (unsigned long long)faces);
    b->reader.module->subdivide(&b->reader, b->prim, levels, &b->faces.mesh);
    if (b->reader.error.status != WT_ERROR_UNSUPPORTED) return WT_OK;
    wt_usd_ignore(b->usd, "%s: subdivision: %s", b->prim->path, b->reader.error.message);
    b->reader.error.status = WT_OK;
    return smooth_normals(b, error);
}

static wt_status run(build *b, wt_error *error) {
    wt_usd_geometry *geometry = b->geometry;
    wt_usd_mesh *mesh = &b->faces.mesh;
    if (wt_usd_is(b->prim, "Sphere")) {
        wt_usd_part part = {.present = true};
        WT_TRY(wt_mesh_adopt(&(wt_mesh_desc){.name = b->prim->path, .shape = WT_SHAPE_SPHERE},
                             &part.built, error));
        if (wt_array_push(&geometry->parts, part)) return WT_OK;
        wt_mesh_release(&part.built);
        return wt_fail_memory(error);
    }
    bool smooth = false;
    if (wt_usd_is(b->prim, "Mesh")) {
        WT_TRY(read_topology(b, error));
        b->faces.left_handed = wt_usd_says(&b->reader, b->prim, "orientation", "leftHanded");
        smooth = wt_usd_is_subdivided(&b->reader, b->prim);
        if (!smooth && mesh->corner_count)
            mesh->channels[WT_USD_NORMALS] =
                check_primvar(b, "normals", authored_normals(&b->reader, b->prim), 3);
    } else {
        b->reader.module->shape(&b->reader, b->prim, mesh);
    }
    if (!mesh->corner_count) return WT_OK;
    WT_TRY(wt_usd_claim(b->usd, mesh->corner_count, 8 * sizeof(float), error));
    memset(b->faces.names, 0xff, sizeof b->faces.names);
    for (const wt_usd_layout *layout = geometry->layouts;
         layout < geometry->layouts + geometry->subset_count; layout++) {
        for (int i = 0; i < WT_MAX_UV_SETS; i++) read_primvar(b, layout->uvs[i], true);
        for (int i = 0; i < 2; i++) read_primvar(b, layout->tints[i], false);
    }
    WT_TRY(read_subsets(b, error));
    if (geometry->skinned) {
        WT_TRY(normals_by_corner(b, error));
        b->reader.module->skin(&b->reader, b->prim, mesh);
    }
    if (smooth && b->reader.error.status == WT_OK) WT_TRY(subdivide(b, error));
    geometry->varies |= b->reader.varies;
    if (b->reader.error.status != WT_OK) return WT_OK;
    WT_TRY(wt_usd_triangulate(&b->faces, geometry, error));
    if (geometry->crosses_tiles)
        wt_usd_ignore(b->usd, "%s: the parts of faces that reach into a second UDIM tile",
                      b->prim->path);
    return WT_OK;
}

wt_status wt_usd_build_geometry(void *context, size_t index, wt_error *error) {
    wt_usd *usd = context;
    wt_usd_geometry *geometry = &usd->geometries.items[index];
    if (usd->posed && !geometry->varies) return WT_OK;
    for (size_t i = 0; i < geometry->parts.count; i++) {
        wt_mesh_release(&geometry->parts.items[i].built);
        geometry->parts.items[i].present = false;
    }
    build b = {usd, geometry, geometry->prim, .reader = usd->reader};
    b.reader.held = NULL;
    b.reader.varies = false;
    wt_status status = wt_usd_finish(&b.reader, b.prim, run(&b, error), error);
    geometry->varies |= b.reader.varies;
    geometry->last_code = b.reader.last_code;
    free(b.subsets);
    free(b.normals);
    if (status == WT_OK && usd->import) return wt_import_advance(usd->import, 0, error);
    return status;
}

static bool same_bytes(const void *a, const void *b, size_t size) {
    return a && b ? memcmp(a, b, size) == 0 : a == b;
}

static bool same_mesh(const wt_mesh_desc *a, const wt_mesh_desc *b) {
    wt_mesh_desc left = *a, right = *b;
    wt_attribute lefts[WT_ATTRIBUTE_COUNT], rights[WT_ATTRIBUTE_COUNT];
    wt_mesh_attributes(&left, lefts);
    wt_mesh_attributes(&right, rights);
    bool same = a->vertex_count == b->vertex_count && a->triangle_count == b->triangle_count &&
                same_bytes(a->indices, b->indices, 3 * sizeof(uint32_t) * a->triangle_count);
    for (int i = 0; same && i < WT_ATTRIBUTE_COUNT; i++)
        same = same_bytes(*lefts[i].values, *rights[i].values,
                          a->vertex_count * lefts[i].width * sizeof(float));
    return same;
}

wt_status wt_usd_commit_geometry(wt_usd *usd, wt_usd_geometry *geometry, wt_error *error) {
    for (size_t i = 0; i < geometry->parts.count; i++) {
        wt_usd_part *part = &geometry->parts.items[i];
        const wt_mesh_desc *before = wt_scene_get_mesh(usd->scene, part->mesh);
        if (!part->built.desc.name) continue;
        part->built.desc.deforms = geometry->varies;
        if (!before)
            WT_TRY(wt_scene_take_mesh(usd->scene, &part->built, &part->mesh, error));
        else if (!same_mesh(before, &part->built.desc))
            WT_TRY(wt_scene_replace_mesh(usd->scene, part->mesh, &part->built, error));
        wt_mesh_release(&part->built);
    }
    return WT_OK;
}

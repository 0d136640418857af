// Walking a stage into nodes, and reading what each node is at a time.
#include "base/transform.h"
#include "io/usd/stage.h"

#include <stdio.h>

enum { MAX_DEPTH = 512, MAX_LISTED_VARIANTS = 1000 };

static wt_transform from_usd(const double matrix[4][4]) {
    wt_transform out;
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++) out.m[row][column] = matrix[column][row];
    return out;
}

static void list_ignored_of_camera(wt_usd *usd, const wt_usd_prim *prim) {
    static const struct {
        const char *name;
        float usual;
    } exposures[] = {{"exposure", 0},
                     {"exposure:iso", 100},
                     {"exposure:time", 1},
                     {"exposure:fStop", 1},
                     {"exposure:responsivity", 1}};
    wt_usd_reader *reader = &usd->reader;
    if (wt_usd_get(reader, prim, "clippingPlanes").count)
        wt_usd_ignore(usd, "%s: clippingPlanes", prim->path);
    for (size_t i = 0; i < WT_COUNT(exposures); i++)
        if (wt_usd_number(reader, prim, exposures[i].name, exposures[i].usual) !=
            exposures[i].usual)
            wt_usd_ignore(usd, "%s: the camera's exposure; --exposure sets it", prim->path);
    if (wt_usd_number(reader, prim, "shutter:close", 0) >
        wt_usd_number(reader, prim, "shutter:open", 0))
        wt_usd_ignore(usd, "%s: the camera's shutter; --shutter sets it", prim->path);
}

// Lens and film are measured in tenths of a stage unit.
static void read_camera(wt_usd *usd, const wt_usd_prim *prim, wt_camera_desc *camera) {
    wt_usd_reader *reader = &usd->reader;
    double unit = usd->metrics.meters_per_unit,
           focal_length = wt_usd_number(reader, prim, "focalLength", 0),
           height = wt_usd_number(reader, prim, "verticalAperture", 0),
           f_stop = wt_usd_number(reader, prim, "fStop", 0),
           focus = wt_usd_number(reader, prim, "focusDistance", 0);
    *camera = wt_camera_defaults();
    camera->name = prim->name;
    if (wt_usd_says(reader, prim, "projection", "orthographic"))
        camera->projection = WT_PROJECTION_ORTHOGRAPHIC;
    camera->vertical_fov_radians = (float)(2 * atan2(height / 2, focal_length));
    camera->half_height = (float)(height / 20 * unit);
    camera->aspect = (float)(wt_usd_number(reader, prim, "horizontalAperture", 0) / height);
    camera->near_distance = (float)fmax(wt_usd_number(reader, prim, "clippingRange", 0) * unit, 0);
    if (focus > 0) camera->focus_distance = (float)(focus * unit);
    if (focus > 0 && f_stop > 0)
        camera->aperture_radius = (float)(focal_length / 10 * unit / (2 * f_stop));
    // An offset moves the film right and up, and so the axis left and down on it.
    camera->shift[0] =
        (float)(0 - wt_usd_number(reader, prim, "horizontalApertureOffset", 0) / height);
    camera->shift[1] = (float)(wt_usd_number(reader, prim, "verticalApertureOffset", 0) / height);
    list_ignored_of_camera(usd, prim);
}

static wt_status read_instancer(wt_usd *usd, wt_usd_node *node, wt_error *error) {
    wt_usd_instancer *instancer = node->instancer;
    wt_usd_value choices = wt_usd_get(&usd->reader, node->prim, "protoIndices");
    wt_usd_placements found = {0};
    if (choices.integers && choices.count)
        found = usd->reader.module->placements(&usd->reader, node->prim);
    free(instancer->placements);
    instancer->count = 0;
    instancer->placements = wt_allocate(found.count, sizeof(wt_usd_placement));
    if (!instancer->placements) return wt_fail_memory(error);
    if (found.count && found.count != choices.count)
        return wt_fail(error, WT_ERROR_INVALID_DATA, "%zu instances, but %zu protoIndices",
                       found.count, choices.count);
    for (size_t i = 0; i < found.count; i++) {
        size_t choice = (size_t)choices.integers[i];
        if (choice >= instancer->prototype_count)
            return wt_fail(error, WT_ERROR_INVALID_DATA, "prototype %d, but only %zu prototypes",
                           choices.integers[i], instancer->prototype_count);
        instancer->placements[i] =
            (wt_usd_placement){from_usd(found.matrices[i]), instancer->prototypes[choice],
                               !found.shown || found.shown[i]};
    }
    instancer->count = found.count;
    return WT_OK;
}

static void read_visibility(wt_usd *usd, wt_usd_node *node) {
    node->shown = !wt_usd_says(&usd->reader, node->prim, "visibility", "invisible");
}

static void read_placement(wt_usd *usd, wt_usd_node *node) {
    wt_usd_reader *reader = &usd->reader;
    double matrix[4][4] = {{0}};
    node->resets = reader->module->transform(reader, node->prim, matrix);
    node->local = from_usd(matrix);
    if (fabs(matrix[0][3]) + fabs(matrix[1][3]) + fabs(matrix[2][3]) + fabs(matrix[3][3] - 1) >
        1e-5)
        wt_usd_ignore(usd, "%s: the projective part of its transform", node->prim->path);
}

static wt_status read_contents(wt_usd *usd, wt_usd_node *node, wt_error *error) {
    switch (node->kind) {
    case WT_USD_SURFACE: return wt_usd_read_surface(usd, node, error);
    case WT_USD_INSTANCER: return read_instancer(usd, node, error);
    case WT_USD_LIGHT: wt_usd_read_light(usd, node->prim, node->light); break;
    case WT_USD_CAMERA: read_camera(usd, node->prim, node->camera); break;
    case WT_USD_GROUP: break;
    }
    return WT_OK;
}

wt_status wt_usd_read_node(wt_usd *usd, wt_usd_node *node, wt_error *error) {
    read_visibility(usd, node);
    read_placement(usd, node);
    return wt_usd_finish(&usd->reader, node->prim, read_contents(usd, node, error), error);
}

void wt_usd_release_node(wt_usd *usd, wt_usd_node *node) {
    if (node->kind == WT_USD_SURFACE)
        for (uint32_t i = 0; i < usd->geometries.items[node->geometry].subset_count; i++) {
            free(node->bindings[i].spreads[0].values);
            free(node->bindings[i].spreads[1].values);
        }
    if (node->kind == WT_USD_INSTANCER) {
        free(node->instancer->prototypes);
        free(node->instancer->placements);
    }
    free(node->bindings);
    free(node->instances.indices.items);
    free(node->others.indices.items);
}

static bool is_one_of(const wt_usd_prim *prim, const char *types) {
    char word[64];
    snprintf(word, sizeof word, " %.60s ", prim->type);
    return strstr(types, word);
}

static wt_status list_variants(wt_usd *usd, const wt_usd_prim *prim, wt_error *error) {
    const char *lines = usd->listed_variants < MAX_LISTED_VARIANTS
                            ? usd->reader.module->variants(&usd->reader, prim)
                            : NULL;
    for (; lines && *lines; lines = strchr(lines, '\n') + 1, usd->listed_variants++) {
        char line[1024];
        snprintf(line, sizeof line, "%s:%.*s", prim->path, (int)strcspn(lines, "\n"), lines);
        WT_TRY(wt_import_list(usd->import, WT_ASSET_VARIANTS, line, error));
    }
    return WT_OK;
}

static wt_status give_kind(wt_usd_node *node, wt_usd_kind kind, size_t size, wt_error *error) {
    if (!(node->bindings = calloc(1, size))) return wt_fail_memory(error);
    node->kind = kind;
    return WT_OK;
}

// Of a `hidden` prim, only a camera counts.
static wt_status classify(wt_usd *usd, wt_usd_node *node, bool hidden, wt_error *error) {
    const wt_usd_prim *prim = node->prim;
    wt_usd_light_kind light;
    if (wt_usd_is(prim, "Camera"))
        return give_kind(node, WT_USD_CAMERA, sizeof *node->camera, error);
    if (hidden || is_one_of(prim, "  Xform Scope SkelRoot Skeleton ")) return WT_OK;
    if (is_one_of(prim, " Mesh Sphere Cube Plane Cone Cylinder Cylinder_1 Capsule Capsule_1 "))
        return wt_usd_add_surface(usd, node, error);
    if (wt_usd_is(prim, "PointInstancer"))
        return give_kind(node, WT_USD_INSTANCER, sizeof *node->instancer, error);
    if (wt_usd_light_kind_of(prim, &light) && !(light == WT_USD_DOME && usd->has_dome)) {
        WT_TRY(give_kind(node, WT_USD_LIGHT, sizeof *node->light, error));
        node->light->kind = light;
        usd->has_dome |= light == WT_USD_DOME;
        return wt_usd_add_light(usd, node, error);
    }
    if (strncmp(prim->type, "DomeLight", 9) == 0)
        wt_usd_ignore(usd, "%s: a second dome light", prim->path);
    else if (strncmp(prim->type, "Physics", 7) != 0)
        wt_usd_ignore(usd, "prims of type %s", prim->type);
    return WT_OK;
}

typedef struct descent {
    uint32_t parent, depth;
    bool hidden;      // by an ancestor's visibility, for good
    bool off_purpose; // the nearest purpose is proxy or guide
} descent;

static wt_status visit(wt_usd *usd, const wt_usd_prim *prim, descent from, wt_error *error);

// The reader's list would not outlast the first visit.
static wt_status visit_all(wt_usd *usd, wt_usd_prims prims, descent from, uint32_t *made,
                           wt_error *error) {
    const wt_usd_prim **items = wt_allocate(prims.count, sizeof *items);
    if (!items) return wt_fail_memory(error);
    for (size_t i = 0; i < prims.count; i++) items[i] = prims.items[i];
    wt_status status = wt_usd_finish(&usd->reader, NULL, WT_OK, error);
    for (size_t i = 0; i < prims.count && status == WT_OK; i++) {
        size_t index = usd->nodes.count;
        if (items[i]) status = visit(usd, items[i], from, error);
        if (made) made[i] = usd->nodes.count > index ? (uint32_t)index : WT_USD_NONE;
    }
    free(items);
    return status;
}

static wt_status visit_prototypes(wt_usd *usd, const wt_usd_node *node, descent from,
                                  wt_error *error) {
    wt_usd_instancer *instancer = node->instancer;
    wt_usd_prims targets = usd->reader.module->targets(&usd->reader, node->prim, "prototypes");
    for (size_t i = 0; i < targets.count; i++)
        if (!targets.items[i])
            wt_usd_ignore(usd, "%s: prototype %zu, which is missing or not active",
                          node->prim->path, i);
    if (!(instancer->prototypes = wt_allocate(targets.count, sizeof(uint32_t))))
        return wt_fail_memory(error);
    instancer->prototype_count = targets.count;
    return visit_all(usd, targets, from, instancer->prototypes, error);
}

// Adds the node, and says in `from` what its children inherit.
static wt_status add_node(wt_usd *usd, const wt_usd_prim *prim, descent *from, wt_error *error) {
    if (from->depth >= MAX_DEPTH)
        return wt_fail(error, WT_ERROR_LIMIT,
                       "prims nest deeper than %d, or an instancer instances itself", MAX_DEPTH);
    WT_TRY(wt_import_claim(usd->import, 2, sizeof(wt_usd_node), error));
    WT_TRY(wt_import_advance(usd->import, 0, error));
    WT_TRY(list_variants(usd, prim, error));
    if (!wt_array_push(&usd->nodes, (wt_usd_node){.prim = prim, .parent = from->parent}))
        return wt_fail_memory(error);
    from->parent = (uint32_t)usd->nodes.count - 1;
    from->depth++;
    wt_usd_node *node = &usd->nodes.items[from->parent];
    wt_usd_reader *reader = &usd->reader;
    wt_usd_value purpose = wt_usd_get(reader, prim, "purpose");
    if (purpose.authored && purpose.text)
        from->off_purpose = !strcmp(purpose.text, "proxy") || !strcmp(purpose.text, "guide");
    reader->varies = false;
    read_visibility(usd, node);
    from->hidden |= !node->shown && !reader->varies;
    read_placement(usd, node);
    node->varies = reader->varies;
    if (!from->hidden && !from->off_purpose) wt_usd_check_binding(usd, prim);
    return classify(usd, node, from->hidden || from->off_purpose, error);
}

static wt_status visit(wt_usd *usd, const wt_usd_prim *prim, descent from, wt_error *error) {
    wt_usd_reader *reader = &usd->reader;
    if (wt_usd_is(prim, "RenderSettings"))
        wt_usd_ignore(usd, "%s: render settings; see --camera and --size", prim->path);
    if (is_one_of(prim, " Material Shader NodeGraph GeomSubset SkelAnimation BlendShape Backdrop "
                        "RenderSettings RenderProduct RenderVar RenderPass "))
        return wt_usd_finish(reader, prim, list_variants(usd, prim, error), error);
    WT_TRY(wt_usd_finish(reader, prim, add_node(usd, prim, &from, error), error));
    wt_usd_node *node = &usd->nodes.items[from.parent];
    WT_TRY(node->kind == WT_USD_INSTANCER
               ? visit_prototypes(usd, node, from, error)
               : visit_all(usd, reader->module->children(reader, prim), from, NULL, error));
    node = &usd->nodes.items[from.parent];
    node->end = (uint32_t)usd->nodes.count;
    reader->varies = false;
    WT_TRY(wt_usd_finish(reader, prim, read_contents(usd, node, error), error));
    node->varies |= reader->varies;
    node->tint_varies = reader->varies;
    return WT_OK;
}

wt_status wt_usd_walk(wt_usd *usd, wt_error *error) {
    return visit_all(usd, usd->reader.module->children(&usd->reader, NULL),
                     (descent){.parent = WT_USD_NONE}, NULL, error);
}

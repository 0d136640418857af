// Placing the nodes in the scene, through any nesting of instancers.
#include "base/parallel.h"
#include "base/transform.h"
#include "io/usd/stage.h"

static wt_status find_material(wt_usd *usd, const wt_usd_node *node, const wt_usd_part *part,
                               wt_material_id *id, wt_error *error) {
    wt_usd_binding *binding = &node->bindings[part->subset];
    wt_usd_look look = binding->look;
    look.tile = part->tile;
    bool spread_out = false;
    for (int which = 0; which < 2; which++) {
        const wt_usd_spread *spread = &binding->spreads[which];
        if (!spread->values) continue;
        size_t instance = usd->nodes.items[spread->instancer].instancer->current;
        if (instance < spread->count)
            memcpy(look.tint + 3 * which, spread->values[instance],
                   (which ? 1 : 3) * sizeof(float));
        spread_out = true;
    }
    if (node->tint_varies) {
        look.owner = (uint32_t)(node - usd->nodes.items) + 1;
        look.ordinal = spread_out ? (uint32_t)node->instances.used : part->subset;
    }
    if (look.owner || !binding->last_id.generation || !wt_usd_same_look(&look, &binding->last_look))
        WT_TRY(wt_usd_find_look(usd, look, &binding->last_id, error));
    binding->last_look = look;
    *id = binding->last_id;
    return WT_OK;
}

static wt_status place_surface(wt_usd *usd, wt_usd_node *node, const wt_transform *world,
                               bool shown, wt_error *error) {
    const wt_usd_geometry *geometry = &usd->geometries.items[node->geometry];
    wt_instance_desc desc = wt_instance_defaults();
    desc.name = node->prim->path;
    desc.transform = *world;
    desc.moves = node->moves;
    for (int i = 0; i < 9; i++) desc.transform.m[i / 3][i % 3] *= node->radius;
    for (size_t i = 0; i < geometry->parts.count; i++) {
        const wt_usd_part *part = &geometry->parts.items[i];
        if (!part->mesh.generation) continue;
        desc.mesh = part->mesh;
        desc.visible = shown && part->present;
        WT_TRY(find_material(usd, node, part, &desc.material, error));
        WT_TRY(wt_usd_put_instance(usd, node, &desc, error));
    }
    return WT_OK;
}

static wt_status place_camera(wt_usd *usd, wt_usd_node *node, const wt_transform *world,
                              wt_error *error) {
    wt_camera_desc desc = *node->camera;
    desc.transform = *world;
    if (usd->import)
        WT_TRY(wt_import_list(usd->import, WT_ASSET_CAMERA_NODES, node->prim->path, error));
    return wt_usd_put_camera(usd, node, &desc, error);
}

// `base` is where a prim that resets its transform starts from: the world, or its instance.
static wt_status place_node(wt_usd *usd, uint32_t index, const wt_transform *parent,
                            const wt_transform *base, bool shown, wt_error *error) {
    wt_usd_node *node = &usd->nodes.items[index];
    if (usd->posed && !node->moves) return WT_OK;
    wt_transform world = wt_transform_multiply(node->resets ? base : parent, &node->local);
    shown &= node->shown;
    if (node->kind == WT_USD_INSTANCER) {
        wt_usd_instancer *instancer = node->instancer;
        for (instancer->current = 0; instancer->current < instancer->count; instancer->current++) {
            const wt_usd_placement *placement = &instancer->placements[instancer->current];
            if (placement->prototype == WT_USD_NONE || !(placement->shown || node->varies))
                continue;
            wt_transform placed = wt_transform_multiply(&world, &placement->transform);
            WT_TRY(place_node(usd, placement->prototype, &placed, &placed,
                              shown && placement->shown, error));
        }
        return WT_OK;
    }
    if (node->kind == WT_USD_SURFACE) WT_TRY(place_surface(usd, node, &world, shown, error));
    if (node->kind == WT_USD_LIGHT) WT_TRY(wt_usd_place_light(usd, node, &world, shown, error));
    if (node->kind == WT_USD_CAMERA) WT_TRY(place_camera(usd, node, &world, error));
    for (uint32_t child = index + 1; child < node->end; child = usd->nodes.items[child].end)
        WT_TRY(place_node(usd, child, &world, base, shown, error));
    return WT_OK;
}

static void find_movers(wt_usd *usd) {
    wt_usd_node *nodes = usd->nodes.items;
    for (size_t i = 0; i < usd->nodes.count; i++)
        nodes[i].moves =
            nodes[i].varies || (nodes[i].parent != WT_USD_NONE && nodes[nodes[i].parent].moves) ||
            (nodes[i].kind == WT_USD_SURFACE && usd->geometries.items[nodes[i].geometry].varies);
    for (size_t i = usd->nodes.count; i-- > 0;)
        if (nodes[i].parent != WT_USD_NONE) nodes[nodes[i].parent].moves |= nodes[i].moves;
}

// Nested instancers multiply, so the total is found before anything is placed.
static wt_status count_copies(wt_usd *usd, wt_error *error) {
    wt_usd_node *nodes = usd->nodes.items;
    double objects = 0, visits = 0;
    for (size_t i = 0; i < usd->nodes.count; i++) {
        wt_usd_node *node = &nodes[i];
        if (node->parent == WT_USD_NONE)
            node->copies = 1;
        else if (nodes[node->parent].kind != WT_USD_INSTANCER)
            node->copies = nodes[node->parent].copies;
        visits += node->copies;
        if (node->kind == WT_USD_SURFACE)
            objects += node->copies * (double)usd->geometries.items[node->geometry].parts.count;
        if (node->kind == WT_USD_LIGHT || node->kind == WT_USD_CAMERA) objects += node->copies;
        if (node->kind != WT_USD_INSTANCER || (usd->posed && !node->moves)) continue;
        for (size_t child = i + 1; child < node->end; child = nodes[child].end)
            nodes[child].copies = 0;
        for (size_t k = 0; k < node->instancer->count; k++) {
            uint32_t prototype = node->instancer->placements[k].prototype;
            if (prototype != WT_USD_NONE) nodes[prototype].copies += node->copies;
        }
    }
    if (objects > WT_MAX_INSTANCES || visits > 16.0 * WT_MAX_INSTANCES)
        return wt_fail(error, WT_ERROR_LIMIT, "%.0f instances are past the limit of %d",
                       objects > WT_MAX_INSTANCES ? objects : visits, WT_MAX_INSTANCES);
    return wt_usd_claim(usd, (uint64_t)objects, sizeof(wt_instance_desc), error);
}

wt_status wt_usd_place(wt_usd *usd, wt_error *error) {
    if (!usd->posed) find_movers(usd);
    WT_TRY(count_copies(usd, error));
    double unit = usd->metrics.meters_per_unit;
    const wt_transform y_up = {{{unit, 0, 0, 0}, {0, unit, 0, 0}, {0, 0, unit, 0}}},
                       z_up = {{{unit, 0, 0, 0}, {0, 0, unit, 0}, {0, -unit, 0, 0}}},
                       *world = usd->metrics.z_up ? &z_up : &y_up;
    wt_usd_node *nodes = usd->nodes.items;
    for (size_t i = 0; i < usd->nodes.count; i++)
        nodes[i].instances.used = nodes[i].others.used = 0;
    for (uint32_t root = 0; root < usd->nodes.count; root = nodes[root].end)
        WT_TRY(place_node(usd, root, world, world, true, error));
    for (size_t i = 0; i < usd->nodes.count; i++) {
        WT_TRY(wt_usd_end_slots(usd, &nodes[i], error));
        if (nodes[i].kind != WT_USD_INSTANCER || nodes[i].moves) continue;
        free(nodes[i].instancer->placements);
        nodes[i].instancer->placements = NULL;
    }
    usd->posed = true;
    return WT_OK;
}

static wt_status pose(wt_usd *usd, wt_error *error) {
    WT_TRY(wt_usd_update_looks(usd, error));
    for (size_t i = 0; i < usd->nodes.count; i++)
        if (usd->nodes.items[i].varies) WT_TRY(wt_usd_read_node(usd, &usd->nodes.items[i], error));
    WT_TRY(wt_parallel_tasks(usd->geometries.count, wt_usd_build_geometry, usd, error));
    for (size_t i = 0; i < usd->geometries.count; i++)
        WT_TRY(wt_usd_commit_geometry(usd, &usd->geometries.items[i], error));
    return wt_usd_place(usd, error);
}

wt_status wt_usd_set_time(void *state, double seconds, wt_error *error) {
    wt_usd *usd = state;
    // A frame's time has been divided by the rate, and must not fall just short of its sample.
    double code = WT_CLAMP(seconds * usd->metrics.codes_per_second, -1e18, 1e18);
    if (fabs(code - round(code)) < 1e-7) code = round(code);
    if (code == usd->reader.time_code) return WT_OK;
    usd->reader.time_code = code;
    wt_status status = pose(usd, error);
    if (status != WT_OK) usd->reader.time_code = NAN;
    return status;
}

// Reading the node tree and computing its transforms. Nothing recurses, so depth costs no stack.
#include "base/transform.h"
#include "io/gltf/rig.h"

wt_gltf_trs wt_gltf_trs_identity(void) {
    return (wt_gltf_trs){{{0, 0, 0}, {0, 0, 0, 1}, {1, 1, 1}}};
}

wt_transform wt_gltf_trs_matrix(const wt_gltf_trs *trs) {
    const double *q = trs->parts[WT_GLTF_ROTATION];
    double square = q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3];
    double two = square > 1e-30 ? 2 / square : 0; // normalises the quaternion
    wt_transform t;
    for (int i = 0; i < 3; i++) {
        int j = (i + 1) % 3, k = (i + 2) % 3;
        double scale = trs->parts[WT_GLTF_SCALE][i];
        t.m[i][i] = scale * (1 - two * (q[j] * q[j] + q[k] * q[k]));
        t.m[j][i] = scale * two * (q[i] * q[j] + q[k] * q[3]);
        t.m[k][i] = scale * two * (q[i] * q[k] - q[j] * q[3]);
        t.m[i][3] = trs->parts[WT_GLTF_TRANSLATION][i];
    }
    return t;
}

wt_transform wt_gltf_matrix(const double columns[16]) {
    wt_transform t;
    for (int i = 0; i < 12; i++) t.m[i % 3][i / 3] = columns[i / 3 * 4 + i % 3];
    return t;
}

static wt_status read_node(const wt_gltf_document *document, wt_gltf_rig *rig, uint32_t index,
                           wt_error *error) {
    const json_t *json = json_array_get(document->json.nodes, index);
    wt_gltf_node *node = &rig->nodes[index];
    node->trs = wt_gltf_trs_identity();
    wt_json_doubles(json, "translation", node->trs.parts[WT_GLTF_TRANSLATION], 3, error);
    wt_json_doubles(json, "rotation", node->trs.parts[WT_GLTF_ROTATION], 4, error);
    wt_json_doubles(json, "scale", node->trs.parts[WT_GLTF_SCALE], 3, error);
    double matrix[16];
    bool has_matrix = wt_json_doubles(json, "matrix", matrix, 16, error);
    if (has_matrix &&
        fabs(matrix[3]) + fabs(matrix[7]) + fabs(matrix[11]) + fabs(matrix[15] - 1) > 1e-3)
        wt_import_ignore(document->import, "%s: its matrix's last row, which is not 0, 0, 0, 1",
                         wt_json_label_of("node", document->json.nodes, index).text);
    node->local = has_matrix ? wt_gltf_matrix(matrix) : wt_gltf_trs_matrix(&node->trs);
    node->visible =
        wt_json_bool(wt_json_extension(json, "KHR_node_visibility", error), "visible", true, error);

    const json_t *children = wt_json_array(json, "children", error);
    for (size_t i = 0; i < json_array_size(children); i++) {
        uint32_t child =
            wt_json_as_index(json_array_get(children, i), "children", rig->node_count, error);
        WT_TRY(error->status);
        uint32_t *parent = &rig->nodes[child].parent;
        if (*parent != WT_NONE && *parent != index)
            return wt_invalid(error,
                              "its child, node %u, is already a child of node %u; nodes must "
                              "form trees, with no sharing and no cycle",
                              child, *parent);
        *parent = index;
    }
    return error->status;
}

// From each node, climbs to the first ancestor that has a place, and lists the way back down.
static wt_status order_nodes(const wt_gltf_document *document, wt_gltf_rig *rig, uint32_t *climbers,
                             wt_error *error) {
    uint32_t placed = 0;
    for (uint32_t start = 0; start < rig->node_count; start++) {
        uint32_t length = 0, top = start;
        for (; top != WT_NONE && !climbers[top]; top = rig->nodes[top].parent, length++)
            climbers[top] = start + 1;
        if (top != WT_NONE && climbers[top] == start + 1)
            return wt_json_blame(error, wt_invalid(error, "it is its own ancestor: a node cycle"),
                                 "node", document->json.nodes, top);
        placed += length;
        for (uint32_t node = start, at = placed; node != top; node = rig->nodes[node].parent)
            rig->order[--at] = node;
    }
    return WT_OK;
}

// A file with no scenes shows all its nodes.
static wt_status mark_scene(const wt_gltf_document *document, wt_gltf_rig *rig, wt_error *error) {
    const json_t *scenes = document->json.scenes;
    size_t chosen = wt_json_index(document->root, "scene", json_array_size(scenes), error);
    WT_TRY(error->status);
    if (chosen == WT_NONE) chosen = 0;
    for (size_t i = 0; i < json_array_size(scenes); i++)
        WT_TRY(wt_import_list(document->import, WT_ASSET_SCENES,
                              wt_json_name(json_array_get(scenes, i)), error));
    WT_TRY(wt_import_choose(document->import, WT_ASSET_SCENES, &chosen, error));
    const json_t *roots = wt_json_array(json_array_get(scenes, chosen), "nodes", error);
    for (size_t i = 0; i < json_array_size(roots); i++) {
        uint32_t root = wt_json_as_index(json_array_get(roots, i), "nodes", rig->node_count, error);
        if (root != WT_NONE) rig->nodes[root].in_scene = true;
    }
    WT_TRY(wt_json_blame(error, error->status, "scene", scenes, chosen));
    for (uint32_t i = 0; i < rig->node_count; i++) {
        wt_gltf_node *node = &rig->nodes[rig->order[i]];
        node->in_scene |= !json_array_size(scenes);
        if (node->parent == WT_NONE) continue;
        node->in_scene |= rig->nodes[node->parent].in_scene;
        node->visible &= rig->nodes[node->parent].visible;
    }
    return WT_OK;
}

wt_status wt_gltf_read_nodes(const wt_gltf_document *document, wt_gltf_rig *rig, wt_error *error) {
    uint32_t count = (uint32_t)json_array_size(document->json.nodes);
    rig->nodes = wt_allocate_zeroed(count, sizeof *rig->nodes);
    rig->order = wt_allocate_zeroed(count, sizeof *rig->order);
    if (!rig->nodes || !rig->order) return wt_fail_memory(error);
    rig->node_count = count;
    for (uint32_t i = 0; i < count; i++) rig->nodes[i].parent = WT_NONE;
    for (uint32_t i = 0; i < count; i++)
        WT_TRY(wt_json_blame(error, read_node(document, rig, i, error), "node",
                             document->json.nodes, i));
    uint32_t *climbers = wt_allocate_zeroed(count, sizeof *climbers);
    wt_status status =
        climbers ? order_nodes(document, rig, climbers, error) : wt_fail_memory(error);
    free(climbers);
    return status == WT_OK ? mark_scene(document, rig, error) : status;
}

void wt_gltf_update_nodes(wt_gltf_rig *rig, bool all) {
    for (uint32_t i = 0; i < rig->node_count; i++) {
        wt_gltf_node *node = &rig->nodes[rig->order[i]];
        const wt_gltf_node *parent = node->parent == WT_NONE ? NULL : &rig->nodes[node->parent];
        bool animated = node->animated_paths & ~(1u << WT_GLTF_MORPH);
        node->moves = animated || (parent && parent->moves);
        if (!all && !node->moves) continue;
        if (!all && animated) node->local = wt_gltf_trs_matrix(&node->trs);
        node->world = parent ? wt_transform_multiply(&parent->world, &node->local) : node->local;
    }
}

// Telling the asset how the file nests its nodes.
#include "io/gltf/plan.h"

wt_status wt_gltf_outline(const wt_gltf_plan *plan, wt_error *error) {
    const wt_gltf_rig *rig = plan->rig;
    wt_asset_node *nodes = wt_allocate_zeroed(rig->node_count, sizeof *nodes);
    if (!nodes) return wt_fail_memory(error);
    for (uint32_t i = 0; i < rig->node_count; i++) {
        nodes[i].name = wt_json_name(json_array_get(plan->document->json.nodes, i));
        nodes[i].parent = rig->nodes[i].parent;
    }
    uint32_t placed = 0;
    for (size_t i = 0; i < plan->placements.count; i++) {
        const wt_gltf_placement *placement = &plan->placements.items[i];
        wt_asset_node *node = &nodes[placement->node];
        node->first_instance = placed;
        node->instance_count = placement->copies * (uint32_t)placement->mesh->primitives.count;
        placed += node->instance_count;
    }
    return wt_import_nodes(plan->document->import, nodes, rig->node_count, error);
}

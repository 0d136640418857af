// Carrying out a glTF file's plan: decoding on all cores, then filling the scene.
#include "io/gltf/gltf.h"

#include "base/transform.h"
#include "io/gltf/plan.h"

static wt_status build_geometry(void *context, size_t index, wt_error *error) {
    const wt_gltf_plan *plan = context;
    wt_gltf_geometry *geometry = plan->rig->geometries.items[index];
    WT_TRY(wt_gltf_geometry_build(plan->document, geometry, error));
    return wt_import_advance(plan->document->import, geometry->bytes, error);
}

// A deformed mesh starts empty, and is filled when the rig settles.
static wt_status choose_mesh(const wt_gltf_plan *plan, const wt_gltf_placement *placement,
                             const wt_gltf_skin *skin, wt_gltf_geometry *geometry, wt_mesh_id *id,
                             wt_error *error) {
    wt_gltf_rig *rig = plan->rig;
    const wt_gltf_node *node = &rig->nodes[placement->node];
    bool own = skin || (geometry->target_count &&
                        (placement->own_weights || node->animated_paths >> WT_GLTF_MORPH & 1));
    *id = geometry->shared;
    if (!own && id->generation) return WT_OK;
    if (skin && geometry->joints_needed > skin->joint_count)
        return wt_invalid(error, "mesh %u uses joint %u, but skin %u has only %u", geometry->mesh,
                          geometry->joints_needed - 1, placement->skin, skin->joint_count);
    WT_TRY(wt_scene_take_mesh(rig->scene, geometry->deforms ? &(wt_mesh){0} : &geometry->rest, id,
                              error));
    if (!own) geometry->shared = *id;
    if (!geometry->deforms) return WT_OK;
    WT_TRY(wt_import_claim(plan->document->import, geometry->posed_bytes, 1, error));
    wt_gltf_deformer deformer = {.geometry = geometry, .node = node, .skin = skin, .id = *id};
    return wt_array_push(&rig->deformers, deformer) ? WT_OK : wt_fail_memory(error);
}

static wt_transform copy_offset(const wt_gltf_placement *placement, float *const *instancing,
                                size_t copy) {
    wt_gltf_trs trs = wt_gltf_trs_identity();
    for (int path = 0; path < WT_GLTF_MORPH; path++) {
        size_t width = instancing[path] ? placement->instancing[path]->width : 0;
        for (size_t i = 0; i < width; i++) trs.parts[path][i] = instancing[path][copy * width + i];
    }
    return wt_gltf_trs_matrix(&trs);
}

static wt_status place_primitive(const wt_gltf_plan *plan, const wt_gltf_placement *placement,
                                 float *const *instancing, wt_gltf_primitive primitive,
                                 wt_error *error) {
    wt_gltf_rig *rig = plan->rig;
    const wt_gltf_node *node = &rig->nodes[placement->node];
    // The joints alone place a skinned mesh; its node's transform has no part.
    bool skinned = placement->skin != WT_NONE && primitive.geometry->joints[0];
    const wt_gltf_skin *skin = skinned ? &rig->skins[placement->skin] : NULL;
    wt_gltf_follower follower = {WT_GLTF_INSTANCE, .leader = skin ? &skin->frame : &node->world};
    wt_instance_desc desc = wt_instance_defaults();
    desc.name = wt_json_name(json_array_get(plan->document->json.nodes, placement->node));
    desc.material = primitive.material->id;
    WT_TRY(choose_mesh(plan, placement, skin, primitive.geometry, &desc.mesh, error));
    for (size_t copy = 0; copy < placement->copies; copy++) {
        follower.offset = copy_offset(placement, instancing, copy);
        desc.transform = wt_transform_multiply(follower.leader, &follower.offset);
        wt_instance_id id;
        WT_TRY(wt_scene_add_instance(rig->scene, &desc, &id, error));
        follower.index = id.index;
        if ((skin ? skin->moves : node->moves) && !wt_array_push(&rig->followers, follower))
            return wt_fail_memory(error);
    }
    return WT_OK;
}

static wt_status place_node(const wt_gltf_plan *plan, const wt_gltf_placement *placement,
                            wt_error *error) {
    if (placement->skin != WT_NONE)
        WT_TRY(wt_gltf_use_skin(plan->document, plan->rig, placement->skin, error));
    float *instancing[WT_GLTF_MORPH] = {0};
    wt_status status = WT_OK;
    for (int path = 0; status == WT_OK && path < WT_GLTF_MORPH; path++)
        if (placement->instancing[path])
            status = wt_gltf_read_all(plan->document, placement->instancing[path],
                                      &instancing[path], error);
    for (size_t i = 0; status == WT_OK && i < placement->mesh->primitives.count; i++)
        status = place_primitive(plan, placement, instancing, placement->mesh->primitives.items[i],
                                 error);
    for (int path = 0; path < WT_GLTF_MORPH; path++) free(instancing[path]);
    return status;
}

static wt_status fill_scene(const wt_gltf_document *document, wt_gltf_rig *rig, wt_gltf_plan *plan,
                            wt_error *error) {
    WT_TRY(wt_gltf_read_nodes(document, rig, error));
    WT_TRY(wt_gltf_plan_scene(document, rig, plan, error));
    WT_TRY(wt_gltf_read_animations(document, rig, error));
    wt_gltf_update_nodes(rig, true);
    WT_TRY(wt_gltf_add_cameras(document, rig, error));
    WT_TRY(wt_gltf_add_lights(document, rig, error));
    WT_TRY(wt_import_images(document->import, plan->materials.requests.items,
                            plan->materials.requests.count, build_geometry, rig->geometries.count,
                            plan, error));
    WT_TRY(wt_gltf_add_materials(&plan->materials, error));
    for (size_t i = 0; i < plan->placements.count; i++) {
        const wt_gltf_placement *placement = &plan->placements.items[i];
        WT_TRY(wt_json_blame(error, place_node(plan, placement, error), "node",
                             document->json.nodes, placement->node));
    }
    WT_TRY(wt_gltf_outline(plan, error));
    return wt_gltf_rig_settle(rig, error);
}

wt_status wt_import_gltf(wt_import *import, wt_error *error) {
    wt_gltf_rig *rig = calloc(1, sizeof *rig);
    if (!rig) return wt_fail_memory(error);
    rig->scene = import->scene;
    wt_error fault = {0};
    wt_gltf_document document;
    wt_gltf_plan plan = {0};
    wt_status status = wt_gltf_document_read(import, &document, &fault);
    if (status == WT_OK) status = fill_scene(&document, rig, &plan, &fault);
    wt_gltf_plan_release(&plan);
    wt_gltf_document_release(&document);
    if (status != WT_OK && error) *error = fault;
    if (status != WT_OK || !rig->channels.count) {
        wt_gltf_rig_destroy(rig);
        return status;
    }
    import->animator.state = rig;
    import->animator.set_time = wt_gltf_rig_set_time;
    import->animator.destroy = wt_gltf_rig_destroy;
    return WT_OK;
}

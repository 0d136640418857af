#include "io/gltf/plan.h"

#include <string.h>

static uint32_t choose_material(const wt_gltf_plan *plan, const json_t *primitive,
                                wt_error *error) {
    size_t material_count = json_array_size(plan->document->json.materials);
    size_t variant_count = json_array_size(plan->document->json.variants);
    const json_t *mappings = wt_json_objects(
        wt_json_extension(primitive, "KHR_materials_variants", error), "mappings", error);
    for (size_t m = 0; plan->variant != SIZE_MAX && m < json_array_size(mappings); m++) {
        const json_t *mapping = json_array_get(mappings, m);
        const json_t *variants = wt_json_array(mapping, "variants", error);
        for (size_t v = 0; v < json_array_size(variants); v++)
            if (wt_json_as_index(json_array_get(variants, v), "variants", variant_count, error) ==
                plan->variant)
                return wt_json_needed_index(mapping, "material", material_count, error);
    }
    return wt_json_index(primitive, "material", material_count, error);
}

// Finds the geometry that has the same accessors as `wanted`, or adds it.
static wt_status share_geometry(wt_gltf_plan *plan, const wt_gltf_geometry *wanted,
                                wt_gltf_geometry **found, wt_error *error) {
    wt_gltf_rig *rig = plan->rig;
    const char *key = (const char *)&wanted->source;
    bool plain = !wanted->deforms && !wanted->json_draco;
    const json_t *known =
        plain ? json_object_getn(plan->geometry_index, key, sizeof wanted->source) : NULL;
    if (known) {
        *found = rig->geometries.items[json_integer_value(known)];
        return WT_OK;
    }
    WT_TRY(wt_import_claim(plan->document->import, wanted->bytes, 1, error));
    wt_import_expect(plan->document->import, wanted->bytes);
    if (plain && json_object_setn_new_nocheck(plan->geometry_index, key, sizeof wanted->source,
                                              json_integer((json_int_t)rig->geometries.count)) != 0)
        return wt_fail_memory(error);
    *found = wt_duplicate(wanted, 1, sizeof *wanted);
    if (*found && wt_array_push(&rig->geometries, *found)) return WT_OK;
    free(*found);
    return wt_fail_memory(error);
}

static wt_status plan_primitive(wt_gltf_plan *plan, const json_t *json, uint32_t mesh_index,
                                uint32_t index, wt_error *error) {
    const wt_gltf_document *document = plan->document;
    wt_gltf_mesh *mesh = &plan->meshes[mesh_index];
    uint64_t mode = wt_json_size(json, "mode", WT_GLTF_TRIANGLES, error);
    uint32_t material = choose_material(plan, json, error);
    bool has_positions = json_object_get(wt_json_object(json, "attributes", error), "POSITION");
    WT_TRY(error->status);
    if (mode > WT_GLTF_FAN)
        return wt_invalid(error, "\"mode\" %llu is unknown", (unsigned long long)mode);
    if (mode < WT_GLTF_TRIANGLES || !has_positions) {
        wt_import_ignore(document->import, "%s in %s",
                         !has_positions ? "a primitive with no POSITION"
                         : mode         ? "lines"
                                        : "points",
                         wt_json_label_of("mesh", document->json.meshes, mesh_index).text);
        return WT_OK;
    }
    wt_gltf_primitive primitive;
    wt_gltf_geometry wanted = {.mesh = mesh_index, .primitive = index};
    WT_TRY(wt_gltf_use_material(&plan->materials, material, &primitive.material, error));
    uint32_t uv_sets = primitive.material->uv_sets;
    WT_TRY(wt_gltf_geometry_plan(document, json, uv_sets, primitive.material->tangent_set, &wanted,
                                 error));
    for (int set = 0; set < WT_MAX_UV_SETS; set++)
        if (uv_sets >> set & 1 && !wanted.source.attributes[WT_GLTF_UV + set])
            wt_import_ignore(document->import,
                             "the mapping of textures on %s, which has no TEXCOORD_%d",
                             wt_json_label_of("mesh", document->json.meshes, mesh_index).text, set);
    mesh->target_count = WT_MAX(mesh->target_count, wanted.target_count);
    WT_TRY(share_geometry(plan, &wanted, &primitive.geometry, error));
    return wt_array_push(&mesh->primitives, primitive) ? WT_OK : wt_fail_memory(error);
}

static wt_status plan_mesh(wt_gltf_plan *plan, uint32_t index, wt_error *error) {
    if (plan->meshes[index].planned) return WT_OK;
    plan->meshes[index].planned = true;
    const json_t *primitives =
        wt_json_objects(json_array_get(plan->document->json.meshes, index), "primitives", error);
    for (uint32_t i = 0; i < json_array_size(primitives); i++) {
        wt_status status = plan_primitive(plan, json_array_get(primitives, i), index, i, error);
        WT_TRY(wt_json_blame(error, status, "primitive", primitives, i));
    }
    return error->status;
}

static wt_status read_weights(wt_gltf_plan *plan, const json_t *node_json, const json_t *mesh_json,
                              wt_gltf_placement *placement, wt_error *error) {
    wt_gltf_node *node = &plan->rig->nodes[placement->node];
    uint32_t count = placement->mesh->target_count;
    if (!count) return WT_OK;
    WT_TRY(wt_import_claim(plan->document->import, count, sizeof(double), error));
    node->weights = wt_allocate_zeroed(count, sizeof(double));
    if (!node->weights) return wt_fail_memory(error);
    node->weight_count = count;
    placement->own_weights = wt_json_doubles(node_json, "weights", node->weights, count, error);
    if (!placement->own_weights) wt_json_doubles(mesh_json, "weights", node->weights, count, error);
    return error->status;
}

static wt_status read_instancing(const wt_gltf_document *document, const json_t *node,
                                 wt_gltf_placement *placement, wt_error *error) {
    static const char *const names[] = {"TRANSLATION", "ROTATION", "SCALE"};
    const json_t *attributes = wt_json_object(
        wt_json_extension(node, "EXT_mesh_gpu_instancing", error), "attributes", error);
    size_t given = 0;
    for (int path = 0; path < WT_GLTF_MORPH; path++) {
        uint32_t width = path == WT_GLTF_ROTATION ? 4 : 3;
        const wt_gltf_accessor *accessor = placement->instancing[path] =
            wt_gltf_accessor_of(document, attributes, names[path], width, width, error);
        if (!accessor) continue;
        if (given++ && accessor->count != placement->copies)
            return wt_invalid(error, "its instancing attributes differ in count");
        placement->copies = accessor->count;
    }
    if (json_object_size(attributes) > given)
        wt_import_ignore(document->import,
                         "instancing attributes other than TRANSLATION, ROTATION and SCALE");
    return error->status;
}

static wt_status plan_node(wt_gltf_plan *plan, uint32_t index, wt_error *error) {
    const wt_gltf_document *document = plan->document;
    const json_t *json = json_array_get(document->json.nodes, index),
                 *meshes = document->json.meshes;
    const wt_gltf_node *node = &plan->rig->nodes[index];
    uint32_t mesh = wt_json_index(json, "mesh", json_array_size(meshes), error);
    uint32_t skin = wt_json_index(json, "skin", plan->rig->skin_count, error);
    WT_TRY(error->status);
    if (mesh == WT_NONE || !node->in_scene || !node->visible) return WT_OK;
    wt_gltf_placement placement = {
        .node = index, .skin = skin, .mesh = &plan->meshes[mesh], .copies = 1};
    WT_TRY(wt_json_blame(error, plan_mesh(plan, mesh, error), "mesh", meshes, mesh));
    WT_TRY(read_weights(plan, json, json_array_get(meshes, mesh), &placement, error));
    WT_TRY(read_instancing(document, json, &placement, error));

    uint64_t instances = (uint64_t)placement.copies * placement.mesh->primitives.count;
    if (!instances) return WT_OK;
    plan->instance_count += instances;
    if (plan->instance_count > WT_MAX_INSTANCES)
        return wt_fail(error, WT_ERROR_LIMIT, "it takes the scene past the limit of %d instances",
                       WT_MAX_INSTANCES);
    size_t each = sizeof(wt_instance_desc) + strlen(wt_json_name(json));
    WT_TRY(wt_import_claim(document->import, instances, each, error));
    return wt_array_push(&plan->placements, placement) ? WT_OK : wt_fail_memory(error);
}

wt_status wt_gltf_plan_scene(const wt_gltf_document *document, wt_gltf_rig *rig, wt_gltf_plan *plan,
                             wt_error *error) {
    *plan = (wt_gltf_plan){.document = document, .rig = rig, .variant = SIZE_MAX};
    plan->meshes = wt_allocate_zeroed(json_array_size(document->json.meshes), sizeof *plan->meshes);
    plan->geometry_index = json_object();
    rig->skins = wt_allocate_zeroed(json_array_size(document->json.skins), sizeof *rig->skins);
    if (!plan->meshes || !plan->geometry_index || !rig->skins) return wt_fail_memory(error);
    rig->skin_count = (uint32_t)json_array_size(document->json.skins);
    WT_TRY(wt_gltf_materials_start(document, &plan->materials, error));

    for (size_t i = 0; i < json_array_size(document->json.variants); i++)
        WT_TRY(wt_import_list(document->import, WT_ASSET_VARIANTS,
                              wt_json_name(json_array_get(document->json.variants, i)), error));
    WT_TRY(wt_import_choose(document->import, WT_ASSET_VARIANTS, &plan->variant, error));
    for (uint32_t i = 0; i < rig->node_count; i++)
        WT_TRY(wt_json_blame(error, plan_node(plan, i, error), "node", document->json.nodes, i));
    if (!rig->node_count && json_array_size(document->json.meshes))
        wt_import_ignore(document->import, "the meshes, since the file has no node to place them");
    return WT_OK;
}

void wt_gltf_plan_release(wt_gltf_plan *plan) {
    for (size_t i = 0; plan->meshes && i < json_array_size(plan->document->json.meshes); i++)
        free(plan->meshes[i].primitives.items);
    wt_gltf_materials_release(&plan->materials);
    json_decref(plan->geometry_index);
    free(plan->placements.items);
    free(plan->meshes);
}

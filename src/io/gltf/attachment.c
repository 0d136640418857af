// Adding the lights and cameras that nodes hold.
#include "io/gltf/rig.h"

#include <string.h>

static wt_status follow(wt_gltf_rig *rig, const wt_gltf_node *node, wt_gltf_object kind,
                        uint32_t index, wt_error *error) {
    wt_gltf_follower follower = {kind, index, &node->world, wt_transform_identity()};
    return !node->moves || wt_array_push(&rig->followers, follower) ? WT_OK : wt_fail_memory(error);
}

// An object's own name, or else its node's. Each node that holds the object copies the name.
static wt_status choose_name(const wt_gltf_document *document, const json_t *object, uint32_t node,
                             const char **name, wt_error *error) {
    *name = wt_json_name(object);
    if (!**name) *name = wt_json_name(json_array_get(document->json.nodes, node));
    return wt_import_claim(document->import, strlen(*name), 1, error);
}

static wt_status add_light(const wt_gltf_document *document, wt_gltf_rig *rig, const json_t *json,
                           uint32_t node, wt_error *error) {
    static const char *const types[] = {"", "point", "spot", "directional", NULL};
    wt_light_desc desc = wt_light_defaults();
    uint32_t type = wt_json_choice(json, "type", types, error);
    wt_json_floats(json, "color", desc.color, 3, error);
    desc.intensity = wt_json_float(json, "intensity", 1, error);
    desc.range = wt_json_float(json, "range", 0, error);
    const json_t *spot = wt_json_object(json, "spot", error);
    desc.outer_cone_radians = wt_json_float(spot, "outerConeAngle", desc.outer_cone_radians, error);
    desc.inner_cone_radians =
        fminf(wt_json_float(spot, "innerConeAngle", 0, error), desc.outer_cone_radians);
    WT_TRY(error->status);
    if (!type) return wt_invalid(error, "\"type\" is missing");
    desc.type = (wt_light_type[]){WT_LIGHT_POINT, WT_LIGHT_SPOT, WT_LIGHT_DIRECTIONAL}[type - 1];
    desc.transform = rig->nodes[node].world;
    WT_TRY(choose_name(document, json, node, &desc.name, error));
    wt_light_id id;
    WT_TRY(wt_scene_add_light(rig->scene, &desc, &id, error));
    return follow(rig, &rig->nodes[node], WT_GLTF_LIGHT, id.index, error);
}

wt_status wt_gltf_add_lights(const wt_gltf_document *document, wt_gltf_rig *rig, wt_error *error) {
    const json_t *nodes = document->json.nodes, *lights = document->json.lights;
    for (uint32_t node = 0; node < rig->node_count; node++) {
        const json_t *holder =
            wt_json_extension(json_array_get(nodes, node), "KHR_lights_punctual", error);
        uint32_t light = wt_json_index(holder, "light", json_array_size(lights), error);
        WT_TRY(wt_json_blame(error, error->status, "node", nodes, node));
        if (light == WT_NONE || !rig->nodes[node].in_scene || !rig->nodes[node].visible) continue;
        wt_status status = add_light(document, rig, json_array_get(lights, light), node, error);
        WT_TRY(wt_json_blame(error, status, "light", lights, light));
    }
    return WT_OK;
}

// There is no far plane: a path tracer has no depth buffer to fit.
static wt_status add_camera(const wt_gltf_document *document, wt_gltf_rig *rig, const json_t *json,
                            uint32_t node, wt_error *error) {
    static const char *const types[] = {"perspective", "orthographic", NULL};
    wt_camera_desc desc = wt_camera_defaults();
    uint32_t type = wt_json_choice(json, "type", types, error);
    const json_t *lens = wt_json_object(json, types[type], error);
    desc.near_distance = wt_json_float(lens, "znear", 0, error);
    if (type == 0) {
        desc.vertical_fov_radians = wt_json_float(lens, "yfov", 0, error);
        desc.aspect = wt_json_float(lens, "aspectRatio", 0, error);
    } else {
        desc.projection = WT_PROJECTION_ORTHOGRAPHIC;
        float xmag = wt_json_float(lens, "xmag", 0, error),
              ymag = wt_json_float(lens, "ymag", 0, error);
        if (xmag < 0 || ymag < 0)
            wt_import_ignore(document->import, "the sign of a camera's negative xmag or ymag");
        desc.half_height = fabsf(ymag);
        desc.aspect = ymag != 0 ? fabsf(xmag / ymag) : 0;
    }
    WT_TRY(error->status);
    if (!lens) return wt_invalid(error, "\"%s\" is missing", types[type]);
    desc.transform = rig->nodes[node].world;
    WT_TRY(choose_name(document, json, node, &desc.name, error));
    wt_camera_id id;
    WT_TRY(wt_scene_add_camera(rig->scene, &desc, &id, error));
    WT_TRY(wt_import_list(document->import, WT_ASSET_CAMERA_NODES,
                          wt_json_name(json_array_get(document->json.nodes, node)), error));
    return follow(rig, &rig->nodes[node], WT_GLTF_CAMERA, id.index, error);
}

typedef struct held_camera {
    uint32_t camera, node;
} held_camera;

static int compare_cameras(const void *left, const void *right) {
    const held_camera *a = left, *b = right;
    if (a->camera != b->camera) return a->camera < b->camera ? -1 : 1;
    return a->node < b->node ? -1 : 1;
}

static wt_status add_cameras(const wt_gltf_document *document, wt_gltf_rig *rig, held_camera *held,
                             wt_error *error) {
    const json_t *nodes = document->json.nodes, *cameras = document->json.cameras;
    size_t count = 0;
    for (uint32_t node = 0; node < rig->node_count; node++) {
        uint32_t camera =
            wt_json_index(json_array_get(nodes, node), "camera", json_array_size(cameras), error);
        WT_TRY(wt_json_blame(error, error->status, "node", nodes, node));
        if (camera != WT_NONE && rig->nodes[node].in_scene)
            held[count++] = (held_camera){camera, node};
    }
    qsort(held, count, sizeof *held, compare_cameras); // so that indices follow the file's cameras
    for (const held_camera *h = held; h < held + count; h++) {
        wt_status status =
            add_camera(document, rig, json_array_get(cameras, h->camera), h->node, error);
        WT_TRY(wt_json_blame(error, status, "camera", cameras, h->camera));
    }
    return WT_OK;
}

wt_status wt_gltf_add_cameras(const wt_gltf_document *document, wt_gltf_rig *rig, wt_error *error) {
    held_camera *held = wt_allocate(rig->node_count, sizeof *held);
    wt_status status = held ? add_cameras(document, rig, held, error) : wt_fail_memory(error);
    free(held);
    return status;
}

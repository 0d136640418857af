// Decoding a primitive's KHR_draco_mesh_compression data through the Draco module.
#include "base/module.h"
#include "io/gltf/draco_module.h"
#include "io/gltf/geometry.h"

wt_status wt_gltf_draco_decode(const wt_gltf_document *document, const json_t *extension,
                               wt_gltf_source *source, wt_gltf_draco *decoded, wt_error *error) {
    uint32_t view =
        wt_json_needed_index(extension, "bufferView", json_array_size(document->json.views), error);
    const json_t *ids = wt_json_object(extension, "attributes", error);
    wt_draco_attribute attributes[WT_GLTF_ATTRIBUTES];
    int slots[WT_GLTF_ATTRIBUTES];
    wt_draco_request request = {.attributes = attributes};
    for (int i = 0; i < WT_GLTF_ATTRIBUTES; i++) {
        uint32_t id = wt_json_index(ids, wt_gltf_attributes[i].name, WT_NONE, error);
        if (id == WT_NONE || !source->attributes[i]) continue;
        slots[request.attribute_count] = i;
        attributes[request.attribute_count++] =
            (wt_draco_attribute){.id = id, .width = source->attributes[i]->width};
    }
    WT_TRY(error->status);
    request.bytes = document->views[view].bytes;
    request.size = document->views[view].size;
    uint32_t vertices = source->attributes[WT_GLTF_POSITION]->count;
    uint32_t indices = source->indices ? source->indices->count : vertices;
    request.most_triangles = source->mode == WT_GLTF_TRIANGLES ? indices / 3 : indices;
    request.most_vertices = WT_MAX(vertices, indices);
    // The decoder's tables, which come on top of the mesh that is already claimed.
    WT_TRY(wt_import_claim(document->import, request.most_vertices, 32, error));

    __typeof__(wt_draco_decode) *decode;
    WT_TRY(wt_error_context(error,
                            wt_module_symbol("draco", "wt_draco_decode", (void **)&decode, error),
                            "KHR_draco_mesh_compression"));
    wt_status status = decode(&request, error);
    for (size_t i = 0; i < request.attribute_count; i++) {
        decoded->accessors[slots[i]] = (wt_gltf_accessor){
            .bytes = attributes[i].values,
            .stride = attributes[i].width * wt_gltf_component_bytes(attributes[i].component),
            .count = request.vertex_count,
            .width = attributes[i].width,
            .component = attributes[i].component,
            .normalized = source->attributes[slots[i]]->normalized};
        source->attributes[slots[i]] = &decoded->accessors[slots[i]];
    }
    decoded->accessors[WT_GLTF_ATTRIBUTES] = (wt_gltf_accessor){.bytes = (uint8_t *)request.indices,
                                                                .stride = sizeof(uint32_t),
                                                                .count = request.triangle_count * 3,
                                                                .width = 1,
                                                                .component = WT_GLTF_U32};
    source->indices = &decoded->accessors[WT_GLTF_ATTRIBUTES];
    source->mode = WT_GLTF_TRIANGLES;
    return wt_error_context(error, status, "its Draco data");
}

void wt_gltf_draco_release(wt_gltf_draco *decoded) {
    for (size_t i = 0; i < WT_COUNT(decoded->accessors); i++)
        free((void *)decoded->accessors[i].bytes);
}

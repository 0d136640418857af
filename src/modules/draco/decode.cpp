// The adapter to the Draco library.
#include "io/gltf/draco_module.h"

#include <draco/compression/decode.h>
#include <draco/compression/point_cloud/point_cloud_decoder.h>
#include <draco/core/varint_decoding.h>
#include <draco/metadata/metadata_decoder.h>

#include <cstdio>
#include <cstdlib>
#include <stdexcept>

namespace {

void require(bool condition, const char *fault) {
    if (!condition) throw std::runtime_error(fault);
}

template <typename T> T *allocate(size_t count) {
    void *memory = std::malloc(count * sizeof(T) + 1);
    if (!memory) throw std::bad_alloc();
    return static_cast<T *>(memory);
}

// The library allocates whatever the header states, so the counts are read ahead of it.
void check_header(draco::DecoderBuffer buffer, const wt_draco_request &request) {
    draco::DracoHeader header{};
    require(draco::PointCloudDecoder::DecodeHeader(&buffer, &header).ok() &&
                header.encoder_type == draco::TRIANGULAR_MESH,
            "it is not a Draco mesh");
    require(header.version_major == 2 && header.version_minor == 2,
            "its bitstream version is not 2.2, which glTF requires");
    buffer.set_bitstream_version(DRACO_BITSTREAM_VERSION(2, 2));
    draco::GeometryMetadata metadata;
    require(!(header.flags & METADATA_FLAG_MASK) ||
                draco::MetadataDecoder().DecodeGeometryMetadata(&buffer, &metadata),
            "its metadata is corrupt");
    uint32_t faces = 0, vertices = 0;
    uint8_t traversal = 0;
    require(header.encoder_method == draco::MESH_EDGEBREAKER_ENCODING
                ? buffer.Decode(&traversal) && draco::DecodeVarint(&vertices, &buffer) &&
                      draco::DecodeVarint(&faces, &buffer)
                : draco::DecodeVarint(&faces, &buffer) && draco::DecodeVarint(&vertices, &buffer),
            "it is truncated");
    require(faces <= request.most_triangles && vertices <= request.most_vertices,
            "it states more triangles or vertices than the accessors do");
}

uint32_t gltf_component(draco::DataType type) {
    switch (type) {
    case draco::DT_INT8: return 5120;
    case draco::DT_UINT8: return 5121;
    case draco::DT_INT16: return 5122;
    case draco::DT_UINT16: return 5123;
    case draco::DT_UINT32: return 5125;
    case draco::DT_FLOAT32: return 5126;
    default: throw std::runtime_error("an attribute has a type that glTF lacks");
    }
}

void copy_attribute(const draco::Mesh &mesh, wt_draco_attribute &wanted) {
    const draco::PointAttribute *found = mesh.GetAttributeByUniqueId(wanted.id);
    require(found && static_cast<uint32_t>(found->num_components()) == wanted.width,
            "an attribute is missing, or is not of its accessor's type");
    wanted.component = gltf_component(found->data_type());
    const size_t size = size_t{wanted.width} * draco::DataTypeLength(found->data_type());
    require(static_cast<size_t>(found->byte_stride()) == size &&
                (found->is_mapping_identity() || found->indices_map_size() >= mesh.num_points()),
            "an attribute is corrupt");
    auto *values = allocate<uint8_t>(size * mesh.num_points());
    wanted.values = values;
    for (draco::PointIndex point(0); point < mesh.num_points(); ++point) {
        require(found->mapped_index(point).value() < found->size(), "an attribute is too short");
        found->GetMappedValue(point, values + size * point.value());
    }
}

void decode(wt_draco_request &request) {
    draco::DecoderBuffer buffer;
    buffer.Init(static_cast<const char *>(request.bytes), request.size);
    check_header(buffer, request);
    draco::Mesh mesh;
    const draco::Status status = draco::Decoder().DecodeBufferToGeometry(&buffer, &mesh);
    require(status.ok(), status.error_msg());
    request.vertex_count = mesh.num_points();
    request.triangle_count = mesh.num_faces();
    uint32_t *out = request.indices = allocate<uint32_t>(size_t{3} * mesh.num_faces());
    for (draco::FaceIndex face(0); face < mesh.num_faces(); ++face)
        for (const draco::PointIndex &point : mesh.face(face)) *out++ = point.value();
    for (size_t i = 0; i < request.attribute_count; i++)
        copy_attribute(mesh, request.attributes[i]);
}

wt_status fail(wt_error *error, wt_status status, const char *message) {
    std::snprintf(error->message, sizeof error->message, "%s", message);
    return error->status = status;
}

} // namespace

wt_status wt_draco_decode(wt_draco_request *request, wt_error *error) {
    try {
        decode(*request);
        return WT_OK;
    } catch (const std::bad_alloc &) {
        return fail(error, WT_ERROR_OUT_OF_MEMORY, "out of host memory");
    } catch (const std::exception &fault) {
        return fail(error, WT_ERROR_INVALID_DATA, fault.what());
    }
}

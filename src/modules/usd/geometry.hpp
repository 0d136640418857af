// What OpenUSD computes of geometry: instancers' placements, implicit shapes and skinning.
#ifndef WT_MODULES_USD_GEOMETRY_HPP
#define WT_MODULES_USD_GEOMETRY_HPP

#include "modules/usd/subdivide.hpp"
#include "modules/usd/values.hpp"

namespace wt_usd {

inline wt_usd_placements placements(wt_usd_reader *reader, const wt_usd_prim *prim) {
    const UsdGeomPointInstancer instancer(usd(prim));
    for (const char *name : {"positions", "orientations", "orientationsf", "scales", "velocities",
                             "angularVelocities", "ids", "invisibleIds"})
        probe(reader, usd(prim).GetAttribute(TfToken(name)));
    // Velocities carry on from even a lone sample.
    reader->varies |= instancer.GetVelocitiesAttr().GetNumTimeSamples() ||
                      instancer.GetAngularVelocitiesAttr().GetNumTimeSamples();
    VtMatrix4dArray &matrices = hold(reader, VtMatrix4dArray());
    require(instancer.ComputeInstanceTransformsAtTime(
                &matrices, reader->time_code, reader->time_code,
                UsdGeomPointInstancer::ExcludeProtoXform, UsdGeomPointInstancer::IgnoreMask),
            "its arrays differ in length, or it has no prototypes");
    const std::vector<bool> mask = instancer.ComputeMaskAtTime(reader->time_code);
    require(mask.empty() || mask.size() == matrices.size(), "it has not one id for each instance");
    return {reinterpret_cast<const double(*)[4][4]>(matrices.cdata()),
            mask.empty() ? nullptr : hold(reader, std::string(mask.begin(), mask.end())).data(),
            matrices.size()};
}

inline wt_usd_value channel_of(wt_usd_reader *reader, const VtVec3fArray &vectors,
                               wt_usd_interpolation interpolation) {
    wt_usd_value out{};
    out.floats = reinterpret_cast<const float *>(hold(reader, vectors).cdata());
    out.count = vectors.size();
    out.width = 3;
    out.interpolation = interpolation;
    return out;
}

inline bool shape(wt_usd_reader *reader, const wt_usd_prim *prim, wt_usd_mesh *mesh) {
    constexpr size_t around = 96, along_cap = 24;
    const auto number = [&](const char *name, const char *otherwise) {
        wt_usd_value found = value(reader, prim, name);
        if (!found.floats) found = value(reader, prim, otherwise);
        return found.floats && found.count ? *found.floats : 0.0F;
    };
    const char *axis = value(reader, prim, "axis").text;
    GfMatrix4d frame(1); // the generators' axis is Z
    if (axis && *axis == 'X') frame.SetRotate(GfMatrix3d(0, 0, -1, 0, 1, 0, 1, 0, 0));
    if (axis && *axis == 'Y') frame.SetRotate(GfMatrix3d(1, 0, 0, 0, 0, -1, 0, 1, 0));
    const float bottom = number("radiusBottom", "radius"), top = number("radiusTop", "radius"),
                height = number("height", "size");
    const std::string type = TfStringReplace(prim->type, "_1", "");
    VtVec3fArray points, normals;
    PxOsdMeshTopology &topology = hold(reader, PxOsdMeshTopology());
    const auto start = [&](const PxOsdMeshTopology &made, size_t count, bool smooth) {
        topology = made;
        points.resize(count);
        normals.resize(smooth ? count : 0);
    };
    if (type == "Cube") {
        using maker = GeomUtilCuboidMeshGenerator;
        start(maker::GenerateTopology(), maker::ComputeNumPoints(), false);
        maker::GeneratePoints(points.begin(), height, height, height);
    } else if (type == "Plane") {
        using maker = GeomUtilPlaneMeshGenerator;
        start(maker::GenerateTopology(), maker::ComputeNumPoints(), false);
        maker::GeneratePoints(points.begin(), number("width", "width"), number("length", "length"),
                              &frame);
    } else if (type == "Cylinder") {
        using maker = GeomUtilCylinderMeshGenerator;
        start(maker::GenerateTopology(around), maker::ComputeNumPoints(around), true);
        maker::GeneratePoints(points.begin(), around, bottom, top, height, &frame);
        maker::GenerateNormals(normals.begin(), around, bottom, top, height, &frame);
    } else if (type == "Cone") {
        using maker = GeomUtilConeMeshGenerator;
        start(maker::GenerateTopology(around), maker::ComputeNumPoints(around), true);
        maker::GeneratePoints(points.begin(), around, bottom, height, &frame);
        maker::GenerateNormals(normals.begin(), around, bottom, height, &frame);
    } else if (type == "Capsule") {
        using maker = GeomUtilCapsuleMeshGenerator;
        start(maker::GenerateTopology(around, along_cap),
              maker::ComputeNumPoints(around, along_cap), true);
        maker::GeneratePoints(points.begin(), around, along_cap, bottom, top, height, &frame);
        maker::GenerateNormals(normals.begin(), around, along_cap, bottom, top, height, &frame);
    } else {
        return false;
    }
    mesh->face_count = topology.GetFaceVertexCounts().size();
    mesh->face_sizes = topology.GetFaceVertexCounts().cdata();
    mesh->corner_count = topology.GetFaceVertexIndices().size();
    mesh->corner_points = topology.GetFaceVertexIndices().cdata();
    mesh->channels[WT_USD_POINTS] = channel_of(reader, points, WT_USD_VERTEX);
    mesh->channels[WT_USD_NORMALS] = channel_of(reader, normals, WT_USD_VERTEX);
    return true;
}

inline UsdSkelSkeleton skeleton_of(const wt_usd_prim *prim) {
    return UsdSkelBindingAPI(usd(prim)).GetInheritedSkeleton();
}

inline bool bind_skin(wt_usd_reader *reader, const wt_usd_prim *prim) {
    wt_usd_stage *stage = reader->stage;
    const UsdSkelRoot root = UsdSkelRoot::Find(usd(prim));
    if (!root || !skeleton_of(prim)) return false;
    if (stage->populated_roots.insert(root.GetPath()).second)
        stage->skeletons.Populate(root, UsdTraverseInstanceProxies(UsdPrimIsActive));
    const UsdSkelSkinningQuery query = stage->skeletons.GetSkinningQuery(usd(prim));
    return (query.HasJointInfluences() || query.HasBlendShapes()) &&
           stage->skeletons.GetSkelQuery(skeleton_of(prim));
}

// The corners' normals take their points' offsets.
inline void blend(wt_usd_reader *reader, const UsdSkelSkinningQuery &query,
                  const UsdSkelAnimQuery &animation, const wt_usd_mesh &mesh, VtVec3fArray &points,
                  VtVec3fArray &normals) {
    VtFloatArray played, weights, parts;
    if (!animation.ComputeBlendShapeWeights(&played, reader->time_code)) return;
    if (!query.GetBlendShapeMapper() || !query.GetBlendShapeMapper()->Remap(played, &weights))
        weights = played;
    const UsdSkelBlendShapeQuery shapes{UsdSkelBindingAPI(query.GetPrim())};
    const std::vector<VtIntArray> moved = shapes.ComputeBlendShapePointIndices();
    VtUIntArray shape_indices, part_indices;
    require(shapes.ComputeSubShapeWeights(weights, &parts, &shape_indices, &part_indices) &&
                shapes.ComputeDeformedPoints(parts, shape_indices, part_indices, moved,
                                             shapes.ComputeSubShapePointOffsets(), points),
            "its blend shapes do not fit its points");
    VtVec3fArray offsets(points.size(), GfVec3f(0));
    if (normals.empty() ||
        !shapes.ComputeDeformedPoints(parts, shape_indices, part_indices, moved,
                                      shapes.ComputeSubShapeNormalOffsets(), offsets))
        return;
    for (size_t i = 0; i < normals.size(); i++) normals[i] += offsets[mesh.corner_points[i]];
}

inline GfMatrix3d for_normals(const GfMatrix4d &matrix) {
    return matrix.ExtractRotationMatrix().GetInverse().GetTranspose();
}

// Skinning ends in the skeleton's space. Returns what leads from there to the prim's own.
inline GfMatrix4d leave_skeleton(wt_usd_reader *reader, const wt_usd_prim *prim) {
    const UsdSkelSkeleton skeleton = skeleton_of(prim);
    const SdfPath shared = skeleton.GetPath().GetCommonPrefix(usd(prim).GetPath());
    for (UsdPrim link : {usd(prim), skeleton.GetPrim()})
        for (; link.GetPath() != shared; link = link.GetParent()) probe_transform(reader, link);
    return skeleton.ComputeLocalToWorldTransform(reader->time_code) *
           UsdGeomImageable(usd(prim)).ComputeLocalToWorldTransform(reader->time_code).GetInverse();
}

inline void bend(wt_usd_reader *reader, const wt_usd_prim *prim, const UsdSkelSkinningQuery &query,
                 const UsdSkelSkeletonQuery &skeleton, const wt_usd_mesh &mesh,
                 VtVec3fArray &points, VtVec3fArray &normals) {
    const UsdTimeCode time = reader->time_code;
    VtMatrix4dArray joints, ordered;
    require(skeleton.ComputeSkinningTransforms(&joints, time),
            "its skeleton's rest or bind transforms do not fit its joints");
    require(query.ComputeSkinnedPoints(joints, &points, time),
            "its joint indices and weights do not fit its points or its skeleton");
    const GfMatrix4d back = leave_skeleton(reader, prim);
    for (GfVec3f &point : points) point = GfVec3f(back.Transform(point));
    if (normals.empty()) return;
    if (!query.GetJointMapper() || !query.GetJointMapper()->RemapTransforms(joints, &ordered))
        ordered = joints;
    VtMatrix3dArray turns;
    for (const GfMatrix4d &joint : ordered) turns.push_back(for_normals(joint));
    VtIntArray indices;
    VtFloatArray weights;
    query.ComputeVaryingJointInfluences(points.size(), &indices, &weights, time);
    UsdSkelSkinFaceVaryingNormals(
        query.GetSkinningMethod(), for_normals(query.GetGeomBindTransform(time)), turns, indices,
        weights, query.GetNumInfluencesPerComponent(),
        TfSpan<const int>(mesh.corner_points, mesh.corner_count), normals);
    const GfMatrix3d turn = for_normals(back);
    for (GfVec3f &normal : normals) normal = GfVec3f(normal * turn);
}

inline VtVec3fArray vectors_of(const wt_usd_value &channel) {
    const auto *first = reinterpret_cast<const GfVec3f *>(channel.floats);
    return {first, first + channel.count};
}

inline void skin(wt_usd_reader *reader, const wt_usd_prim *prim, wt_usd_mesh *mesh) {
    const UsdSkelSkinningQuery query = reader->stage->skeletons.GetSkinningQuery(usd(prim));
    const UsdSkelSkeletonQuery skeleton = reader->stage->skeletons.GetSkelQuery(skeleton_of(prim));
    VtVec3fArray points = vectors_of(mesh->channels[WT_USD_POINTS]),
                 normals = vectors_of(mesh->channels[WT_USD_NORMALS]);
    if (const UsdSkelAnimQuery &animation = skeleton.GetAnimQuery()) {
        for (const char *name : {"translations", "rotations", "scales", "blendShapeWeights"})
            probe(reader, animation.GetPrim().GetAttribute(TfToken(name)));
        if (query.HasBlendShapes()) blend(reader, query, animation, *mesh, points, normals);
    }
    if (query.HasJointInfluences()) bend(reader, prim, query, skeleton, *mesh, points, normals);
    mesh->channels[WT_USD_POINTS] = channel_of(reader, points, WT_USD_VERTEX);
    mesh->channels[WT_USD_NORMALS] = channel_of(reader, normals, WT_USD_FACE_VARYING);
}

template <typename T> T get(wt_usd_reader *reader, const UsdAttribute &attribute) {
    T held;
    probe(reader, attribute);
    attribute.Get(&held, reader->time_code);
    return held;
}

// The winding is taken as it stands, so a left-handed mesh's normals point inwards.
inline void subdivide(wt_usd_reader *reader, const wt_usd_prim *prim, uint32_t levels,
                      wt_usd_mesh *mesh) {
    const UsdGeomMesh cage(usd(prim));
    const PxOsdSubdivTags tags(get<TfToken>(reader, cage.GetInterpolateBoundaryAttr()),
                               get<TfToken>(reader, cage.GetFaceVaryingLinearInterpolationAttr()),
                               TfToken(),
                               get<TfToken>(reader, cage.GetTriangleSubdivisionRuleAttr()),
                               get<VtIntArray>(reader, cage.GetCreaseIndicesAttr()),
                               get<VtIntArray>(reader, cage.GetCreaseLengthsAttr()),
                               get<VtFloatArray>(reader, cage.GetCreaseSharpnessesAttr()),
                               get<VtIntArray>(reader, cage.GetCornerIndicesAttr()),
                               get<VtFloatArray>(reader, cage.GetCornerSharpnessesAttr()));
    const PxOsdMeshTopology topology(
        get<TfToken>(reader, cage.GetSubdivisionSchemeAttr()), PxOsdOpenSubdivTokens->rightHanded,
        VtIntArray(mesh->face_sizes, mesh->face_sizes + mesh->face_count),
        VtIntArray(mesh->corner_points, mesh->corner_points + mesh->corner_count), tags);
    for (const auto &fault : topology.Validate())
        throw failure(WT_ERROR_UNSUPPORTED, fault.message);
    std::vector<VtIntArray> seams;
    for (const wt_usd_value &channel : mesh->channels) {
        if (!channel.count || channel.interpolation != WT_USD_FACE_VARYING) continue;
        int *indices = seams.emplace_back(mesh->corner_count).data();
        for (size_t i = 0; i < mesh->corner_count; i++)
            indices[i] = channel.indices ? channel.indices[i] : static_cast<int>(i);
    }
    const PxOsdTopologyRefinerSharedPtr refiner = PxOsdRefinerFactory::Create(topology, seams);
    if (!refiner) throw failure(WT_ERROR_UNSUPPORTED, "its faces do not suit its scheme");
    hold(reader, refine(*refiner, levels, *mesh));
}

} // namespace wt_usd

#endif

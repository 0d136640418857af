// Apart from the rest of the adapter, because only these templates are worth optimising.
#include "modules/usd/subdivide.hpp"

#include <opensubdiv/far/primvarRefiner.h>

#include <cmath>

namespace wt_usd {
namespace {

using namespace OpenSubdiv;

struct element {
    float at[4];
    void Clear() {
        *this = {};
    }
    void AddWithWeight(const element &other, float weight) {
        for (int i = 0; i < 4; i++) at[i] += weight * other.at[i];
    }
};

using elements = std::vector<element>;

struct refined {
    std::vector<int> face_sizes, corner_points, origins, indices[WT_USD_MAX_CHANNELS];
    std::vector<float> floats[WT_USD_MAX_CHANNELS];
};

float dot(const element &a, const element &b) {
    return a.at[0] * b.at[0] + a.at[1] * b.at[1] + a.at[2] * b.at[2];
}

element unit_cross(const element &a, const element &b) {
    double n[3];
    for (int i = 0; i < 3; i++)
        n[i] = double{a.at[(i + 1) % 3]} * b.at[(i + 2) % 3] -
               double{a.at[(i + 2) % 3]} * b.at[(i + 1) % 3];
    const double length = std::hypot(n[0], n[1], n[2]);
    element out{};
    for (int i = 0; i < 3 && length > 0; i++) out.at[i] = static_cast<float>(n[i] / length);
    return out;
}

element face_normal(const Far::TopologyLevel &level, int face, const elements &points) {
    const Far::ConstIndexArray corners = level.GetFaceVertices(face);
    element first = points[corners[2]], second = points[corners[3 % corners.size()]];
    first.AddWithWeight(points[corners[0]], -1);
    second.AddWithWeight(points[corners[1]], -1);
    return unit_cross(first, second);
}

bool is_on_crease(const Far::TopologyLevel &level, int vertex) {
    if (level.GetVertexRule(vertex) == Sdc::Crease::RULE_SMOOTH) return false;
    for (const int edge : level.GetVertexEdges(vertex))
        if (!level.IsEdgeBoundary(edge) && level.GetEdgeSharpness(edge) > 0) return true;
    return level.GetVertexRule(vertex) == Sdc::Crease::RULE_CORNER;
}

// A point on a crease has no one normal, so each of its corners averages the faces on its side.
void split_creases(const Far::TopologyLevel &level, const elements &points, elements &normals,
                   std::vector<int> &indices) {
    constexpr float same_side = 0.9F;
    constexpr int most_faces = 32;
    for (int face = 0; face < level.GetNumFaces(); face++)
        for (const int vertex : level.GetFaceVertices(face)) {
            const bool split = is_on_crease(level, vertex);
            indices.push_back(split ? static_cast<int>(normals.size()) : vertex);
            if (!split) continue;
            const element own = face_normal(level, face, points);
            const Far::ConstIndexArray around = level.GetVertexFaces(vertex);
            element sum = around.size() > most_faces ? own : element{};
            for (int i = 0; i < around.size() && around.size() <= most_faces; i++) {
                const element other = face_normal(level, around[i], points);
                if (dot(own, other) > same_side) sum.AddWithWeight(other, 1);
            }
            normals.push_back(sum);
        }
}

// `seam` is the refiner's channel, if the values are face-varying.
elements interpolate(const Far::TopologyRefiner &refiner, const wt_usd_value &channel, int seam) {
    const bool by_corner = channel.interpolation == WT_USD_FACE_VARYING;
    const auto count = [&](int level) {
        const Far::TopologyLevel &at = refiner.GetLevel(level);
        return by_corner ? at.GetNumFVarValues(seam) : at.GetNumVertices();
    };
    elements values(count(0));
    for (size_t i = 0; i < values.size(); i++) {
        const size_t index = channel.indices && !by_corner ? channel.indices[i] : i;
        std::copy_n(channel.floats + index * channel.width, channel.width, values[i].at);
    }
    const Far::PrimvarRefiner rules(refiner);
    for (int level = 1; level <= refiner.GetMaxLevel(); level++) {
        elements finer(count(level));
        if (by_corner)
            rules.InterpolateFaceVarying(level, values, finer, seam);
        else if (channel.interpolation == WT_USD_VARYING)
            rules.InterpolateVarying(level, values, finer);
        else
            rules.Interpolate(level, values, finer);
        values.swap(finer);
    }
    return values;
}

void store(const elements &values, int index, refined &out, wt_usd_mesh &mesh) {
    wt_usd_value &channel = mesh.channels[index];
    for (const element &value : values)
        out.floats[index].insert(out.floats[index].end(), value.at, value.at + channel.width);
    channel.floats = out.floats[index].data();
    channel.count = values.size();
    channel.index_count = out.indices[index].size();
    channel.indices = channel.index_count ? out.indices[index].data() : nullptr;
}

void refine_faces(const Far::TopologyRefiner &refiner, refined &out, wt_usd_mesh &mesh) {
    const Far::TopologyLevel &last = refiner.GetLevel(refiner.GetMaxLevel());
    for (int face = 0; face < last.GetNumFaces(); face++) {
        const Far::ConstIndexArray corners = last.GetFaceVertices(face);
        out.face_sizes.push_back(corners.size());
        out.corner_points.insert(out.corner_points.end(), corners.begin(), corners.end());
        int origin = face;
        for (int level = refiner.GetMaxLevel(); level > 0; level--)
            origin = refiner.GetLevel(level).GetFaceParentFace(origin);
        out.origins.push_back(last.IsFaceHole(face) ? -1 : origin);
    }
    mesh.face_count = out.face_sizes.size();
    mesh.corner_count = out.corner_points.size();
    mesh.face_sizes = out.face_sizes.data();
    mesh.corner_points = out.corner_points.data();
    mesh.origins = out.origins.data();
}

} // namespace

std::shared_ptr<void> refine(Far::TopologyRefiner &refiner, uint32_t levels, wt_usd_mesh &mesh) {
    Far::TopologyRefiner::UniformOptions options(static_cast<int>(levels));
    options.fullTopologyInLastLevel = true;
    refiner.RefineUniform(options);
    const Far::TopologyLevel &last = refiner.GetLevel(refiner.GetMaxLevel());
    const Far::PrimvarRefiner rules(refiner);
    const auto out = std::make_shared<refined>();
    for (int index = WT_USD_NORMALS + 1, seam = 0; index < WT_USD_MAX_CHANNELS; index++) {
        const wt_usd_value &channel = mesh.channels[index];
        if (!channel.count || channel.interpolation <= WT_USD_UNIFORM) continue;
        const elements values = interpolate(refiner, channel, seam);
        elements limit = values;
        if (channel.interpolation == WT_USD_VERTEX) rules.Limit(values, limit);
        if (channel.interpolation == WT_USD_FACE_VARYING) {
            rules.LimitFaceVarying(values, limit, seam);
            for (int face = 0; face < last.GetNumFaces(); face++)
                for (const int value : last.GetFaceFVarValues(face, seam))
                    out->indices[index].push_back(value);
            seam++;
        }
        store(limit, index, *out, mesh);
    }
    const elements cage = interpolate(refiner, mesh.channels[WT_USD_POINTS], 0);
    elements points(cage.size()), normals(cage.size()), across(cage.size());
    rules.Limit(cage, points, normals, across);
    for (size_t i = 0; i < cage.size(); i++) normals[i] = unit_cross(normals[i], across[i]);
    split_creases(last, points, normals, out->indices[WT_USD_NORMALS]);
    mesh.channels[WT_USD_NORMALS].width = 3;
    mesh.channels[WT_USD_NORMALS].interpolation = WT_USD_FACE_VARYING;
    store(points, WT_USD_POINTS, *out, mesh);
    store(normals, WT_USD_NORMALS, *out, mesh);
    refine_faces(refiner, *out, mesh);
    return out;
}

} // namespace wt_usd

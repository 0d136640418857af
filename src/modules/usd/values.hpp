// Reading attributes, primvars, shader connections and the files that they name.
#ifndef WT_MODULES_USD_VALUES_HPP
#define WT_MODULES_USD_VALUES_HPP

#include "modules/usd/stage.hpp"

namespace wt_usd {

// Listing the samples also opens every value clip, while files may still be opened.
inline void probe(wt_usd_reader *reader, const UsdAttribute &attribute) {
    if (!reader->probing || !attribute || !attribute.ValueMightBeTimeVarying()) return;
    std::vector<double> times;
    attribute.GetTimeSamples(&times);
    reader->varies = true;
    if (!times.empty()) reader->last_code = std::max(reader->last_code, times.back());
}

inline void probe_transform(wt_usd_reader *reader, const UsdPrim &prim) {
    bool resets = false;
    if (!reader->probing || !prim.IsA<UsdGeomXformable>()) return;
    for (const UsdGeomXformOp &operation : UsdGeomXformable(prim).GetOrderedXformOps(&resets))
        probe(reader, operation.GetAttr());
}

inline bool transform(wt_usd_reader *reader, const wt_usd_prim *prim, double (*matrix)[4]) {
    GfMatrix4d local(1);
    bool resets = false;
    if (const UsdGeomXformable xformable{usd(prim)}) {
        const std::vector<UsdGeomXformOp> operations = xformable.GetOrderedXformOps(&resets);
        for (const UsdGeomXformOp &operation : operations) probe(reader, operation.GetAttr());
        UsdGeomXformable::GetLocalTransformation(&local, operations, reader->time_code);
    }
    std::memcpy(matrix, local.data(), sizeof local);
    return resets;
}

// Vt casts between half, float and double, and from any lone number.
template <typename T> bool take_floats(const VtValue &held, VtValue &cast, wt_usd_value &out) {
    cast = held.IsArrayValued() ? VtValue::Cast<VtArray<T>>(held) : VtValue::Cast<T>(held);
    if (cast.IsEmpty()) return false;
    out.floats = reinterpret_cast<const float *>(
        held.IsArrayValued() ? cast.UncheckedGet<VtArray<T>>().cdata() : &cast.UncheckedGet<T>());
    out.count = held.IsArrayValued() ? held.GetArraySize() : 1;
    out.width = sizeof(T) / sizeof(float);
    return true;
}

// A simulation's points follow their velocities, since its samples may differ in number.
inline void advect(wt_usd_reader *reader, const UsdPrim &prim, VtValue &points) {
    const UsdGeomPointBased shape(prim);
    if (!shape || !shape.GetVelocitiesAttr().GetNumTimeSamples()) return;
    reader->varies = true;
    VtVec3fArray moved;
    if (shape.ComputePointsAtTime(&moved, reader->time_code, reader->time_code)) points = moved;
}

inline void take(wt_usd_reader *reader, const UsdAttribute &attribute, wt_usd_value &out) {
    auto &[held, cast] = hold(reader, std::pair<VtValue, VtValue>());
    out.authored = attribute.HasAuthoredValue();
    if (out.authored) probe(reader, attribute);
    if (!attribute.Get(&held, reader->time_code)) return;
    if (attribute.GetName() == UsdGeomTokens->points && held.IsHolding<VtVec3fArray>())
        advect(reader, attribute.GetPrim(), held);
    if (held.IsHolding<TfToken>()) {
        out.text = held.UncheckedGet<TfToken>().GetText();
    } else if (held.IsHolding<std::string>()) {
        out.text = held.UncheckedGet<std::string>().c_str();
    } else if (held.IsHolding<SdfAssetPath>()) {
        out.text = held.UncheckedGet<SdfAssetPath>().GetAssetPath().c_str();
        out.color_space = hold(reader, attribute.GetColorSpace()).GetText();
    } else if (held.IsHolding<VtIntArray>()) {
        out.integers = held.UncheckedGet<VtIntArray>().cdata();
        out.count = held.GetArraySize();
    } else if (!take_floats<GfVec3f>(held, cast, out) && !take_floats<float>(held, cast, out) &&
               !take_floats<GfVec2f>(held, cast, out)) {
        take_floats<GfVec4f>(held, cast, out);
    }
}

inline wt_usd_interpolation interpolation_of(const TfToken &token) {
    if (token == UsdGeomTokens->uniform) return WT_USD_UNIFORM;
    if (token == UsdGeomTokens->varying) return WT_USD_VARYING;
    if (token == UsdGeomTokens->vertex) return WT_USD_VERTEX;
    return token == UsdGeomTokens->faceVarying ? WT_USD_FACE_VARYING : WT_USD_CONSTANT;
}

// The attribute that gives `name` its value: itself, an interface's input or a shader's output.
inline UsdAttribute producer(const wt_usd_prim *prim, const char *name) {
    UsdAttribute attribute = usd(prim).GetAttribute(TfToken(name));
    if (!attribute || !attribute.HasAuthoredConnections()) return attribute;
    UsdShadeAttributeVector found;
    if (UsdShadeInput::IsInput(attribute))
        found = UsdShadeInput(attribute).GetValueProducingAttributes();
    else if (UsdShadeOutput::IsOutput(attribute))
        found = UsdShadeOutput(attribute).GetValueProducingAttributes();
    return found.empty() ? attribute : found[0];
}

inline wt_usd_value value(wt_usd_reader *reader, const wt_usd_prim *prim, const char *name) {
    wt_usd_value out{};
    const UsdAttribute attribute = producer(prim, name);
    if (!attribute) return out;
    if (attribute.GetPrim() != usd(prim) && UsdShadeOutput::IsOutput(attribute)) {
        out.shader = intern(reader->stage, attribute.GetPrim());
        out.text = hold(reader, attribute.GetBaseName()).GetText();
        return out;
    }
    SdfPathVector lost;
    if (attribute.HasAuthoredConnections())
        UsdShadeConnectableAPI::GetConnectedSources(attribute, &lost);
    out.dangling = !lost.empty();
    take(reader, attribute, out);
    if (!out.authored) return out;
    if (attribute.GetName() == UsdGeomTokens->normals)
        out.interpolation =
            interpolation_of(UsdGeomPointBased(usd(prim)).GetNormalsInterpolation());
    if (!UsdGeomPrimvar::IsPrimvar(attribute)) return out;
    const UsdGeomPrimvar primvar(attribute);
    out.interpolation = interpolation_of(primvar.GetInterpolation());
    wt_usd_value indices{};
    if (primvar.IsIndexed()) take(reader, primvar.GetIndicesAttr(), indices);
    out.indices = indices.integers;
    out.index_count = indices.count;
    return out;
}

// The overload with caches names types of TBB, so it links only with the TBB that OpenUSD had.
inline const wt_usd_prim *material(wt_usd_reader *reader, const wt_usd_prim *prim, bool preview) {
    wt_usd_stage *stage = reader->stage;
    const UsdShadeMaterial bound = UsdShadeMaterialBindingAPI(usd(prim)).ComputeBoundMaterial(
        preview ? UsdShadeTokens->preview : UsdShadeTokens->full);
    return bound ? intern(stage, bound.GetPrim()) : nullptr;
}

inline wt_status file(wt_usd_reader *reader, const wt_usd_prim *prim, const char *name,
                      uint32_t tile, wt_usd_file *out, wt_error *error) {
    const UsdAttribute attribute = producer(prim, name);
    wt_usd_value path{};
    take(reader, attribute, path);
    require(path.text, "a file's name is not text");
    const std::string reference = TfStringReplace(path.text, "<UDIM>", std::to_string(tile));
    std::string &identifier = hold(reader, std::string());
    for (const SdfPropertySpecHandle &spec : attribute.GetPropertyStack(reader->time_code))
        if (identifier.empty() && (spec->HasDefaultValue() ||
                                   spec->GetLayer()->GetNumTimeSamplesForPath(spec->GetPath())))
            identifier = SdfComputeAssetPathRelativeToLayer(spec->GetLayer(), reference);
    const ArResolvedPath resolved = ArGetResolver().Resolve(identifier);
    if (const auto asset = resolved ? ArGetResolver().OpenAsset(resolved) : nullptr) {
        *out = {hold(reader, asset->GetBuffer()).get(), asset->GetSize(), identifier.c_str(),
                nullptr};
        return WT_OK;
    }
    *error = reader->stage->files->find(identifier).error;
    note(error, WT_ERROR_NOT_FOUND, ("\"" + reference + "\": no such file").c_str());
    return error->status;
}

inline void blackbody(float kelvin, float *color) {
    const GfVec3f rgb = UsdLuxBlackbodyTemperatureAsRgb(kelvin);
    std::copy_n(rgb.data(), 3, color);
}

} // namespace wt_usd

#endif

// Opening a stage and walking its prims, with every fault turned into a status.
#ifndef WT_MODULES_USD_STAGE_HPP
#define WT_MODULES_USD_STAGE_HPP

#include "modules/usd/resolver.hpp"

#include <opensubdiv/far/error.h>

#include <dlfcn.h>

namespace wt_usd {

struct record : wt_usd_prim {
    UsdPrim prim;
};

} // namespace wt_usd

struct wt_usd_stage {
    std::shared_ptr<wt_usd::file_set> files;
    pxr::UsdStageRefPtr usd;
    std::mutex mutex; // guards `records`
    std::unordered_map<pxr::SdfPath, wt_usd::record, pxr::SdfPath::Hash> records;
    pxr::UsdSkelCache skeletons;
    std::set<pxr::SdfLayerRefPtr> clips;
    pxr::SdfPathSet populated_roots;
};

namespace wt_usd {

inline void require(bool condition, const std::string &fault) {
    if (!condition) throw failure(WT_ERROR_INVALID_DATA, fault);
}

inline const UsdPrim &usd(const wt_usd_prim *prim) {
    return static_cast<const record *>(prim)->prim;
}

// Keeps `value` until the reader is released.
template <typename T> T &hold(wt_usd_reader *reader, T value) {
    using held = std::vector<std::shared_ptr<void>>;
    if (!reader->held) reader->held = new held;
    auto *kept = new T(std::move(value));
    void (*destroy)(void *) = [](void *pointer) { delete static_cast<T *>(pointer); };
    std::shared_ptr<void> owner(static_cast<void *>(kept), destroy); // before the list can throw
    static_cast<held *>(reader->held)->push_back(std::move(owner));
    return *kept;
}

inline void release(wt_usd_reader *reader) {
    delete static_cast<std::vector<std::shared_ptr<void>> *>(reader->held);
    reader->held = nullptr;
}

inline void note(wt_error *error, wt_status status, const char *message) {
    if (error->status != WT_OK) return;
    error->status = status;
    std::snprintf(error->message, sizeof error->message, "%s", message);
}

inline void check(wt_usd_reader *reader, const TfErrorMark &mark) {
    if (mark.IsClean()) return;
    const std::string text = mark.GetBegin()->GetCommentary();
    throw failure(WT_ERROR_INVALID_DATA, reader->stage ? reader->stage->files->plain(text) : text);
}

// Wraps a function so that its exceptions and OpenUSD's errors land in the reader.
template <auto function> struct guarded;
template <typename Result, typename... Arguments, Result (*function)(wt_usd_reader *, Arguments...)>
struct guarded<function> {
    static Result call(wt_usd_reader *reader, Arguments... arguments) {
        const TfErrorMark mark;
        try {
            if constexpr (std::is_void_v<Result>) {
                function(reader, arguments...);
                return check(reader, mark);
            } else {
                const Result result = function(reader, arguments...);
                check(reader, mark);
                return result;
            }
        } catch (const failure &fault) {
            note(&reader->error, fault.status, fault.what());
        } catch (const std::bad_alloc &) {
            note(&reader->error, WT_ERROR_OUT_OF_MEMORY, "out of host memory");
        } catch (const std::exception &fault) {
            note(&reader->error, WT_ERROR_INVALID_DATA, fault.what());
        }
        mark.Clear();
        return Result();
    }
};

// The library never prints. Whatever matters in a warning is also found out by asking.
struct silencer : TfDiagnosticMgr::Delegate {
    void IssueError(const TfError &) override {}
    void IssueFatalError(const TfCallContext &, const std::string &) override {}
    void IssueStatus(const TfStatus &) override {}
    void IssueWarning(const TfWarning &) override {}
};

inline bool install() {
    static silencer quiet;
    TfDiagnosticMgr::GetInstance().AddDelegate(&quiet);
    OpenSubdiv::Far::SetErrorCallback([](OpenSubdiv::Far::ErrorType, const char *) {});
    OpenSubdiv::Far::SetWarningCallback([](const char *) {});
    Ar_DefineResolver<resolver, ArResolver>();
    Dl_info module{};
    dladdr(&quiet, &module);
    PlugRegistry::GetInstance().RegisterPlugins(TfStringGetBeforeSuffix(module.dli_fname) +
                                                ".json");
    const std::vector<std::string> &schemes = ArGetRegisteredURISchemes();
    return std::count(schemes.begin(), schemes.end(), "wavetrace") != 0;
}

inline std::string listed(const std::vector<std::string> &names) {
    return names.empty() ? "none" : TfStringJoin(names, ", ");
}

inline void select_variant(const UsdStageRefPtr &stage, const wt_usd_selection &selection) {
    const auto expect = [&](bool condition, const std::string &fault) {
        if (condition) return;
        throw failure(WT_ERROR_NOT_FOUND,
                      TfStringPrintf("--variant %s:%s=%s: %s", selection.prim, selection.set,
                                     selection.name, fault.c_str()));
    };
    const std::string path = (*selection.prim == '/' ? "" : "/") + std::string(selection.prim);
    const UsdPrim prim =
        SdfPath::IsValidPathString(path) ? stage->GetPrimAtPath(SdfPath(path)) : UsdPrim();
    expect(prim.IsValid(), "there is no such prim");
    expect(!prim.IsInstanceProxy(), "the prim lies inside an instance");
    expect(prim.GetVariantSets().HasVariantSet(selection.set),
           "there is no such set; the prim has " + listed(prim.GetVariantSets().GetNames()));
    UsdVariantSet set = prim.GetVariantSet(selection.set);
    expect(set.HasAuthoredVariant(selection.name),
           "there is no such variant; the set has " + listed(set.GetVariantNames()));
    set.SetVariantSelection(selection.name);
}

// Why a layer is not there. `messages` are its parser's.
inline failure explain_layer(file_set &files, const SdfLayerHandle &from,
                             const std::string &reference, const std::string &messages) {
    const std::string quoted = "\"" + reference + "\": ";
    if (!is_layer(reference) && !ArIsPackageRelativePath(reference))
        return {WT_ERROR_UNSUPPORTED, quoted + "a layer that is not in a USD format"};
    const std::string identifier = SdfComputeAssetPathRelativeToLayer(from, reference);
    const wt_error refusal = files.find(ArSplitPackageRelativePathOuter(identifier).first).error;
    if (refusal.status != WT_OK) return {refusal.status, refusal.message};
    if (!ArGetResolver().Resolve(identifier)) return {WT_ERROR_NOT_FOUND, quoted + "no such file"};
    return {WT_ERROR_INVALID_DATA, quoted + "not a valid layer: " + files.plain(messages)};
}

inline failure explain(file_set &files, const PcpErrorBase &error) {
    switch (error.errorType) {
    case PcpErrorType_InvalidAssetPath: {
        const auto &arc = static_cast<const PcpErrorInvalidAssetPath &>(error);
        return explain_layer(files, arc.sourceLayer, arc.assetPath, arc.messages);
    }
    case PcpErrorType_InvalidSublayerPath: {
        const auto &arc = static_cast<const PcpErrorInvalidSublayerPath &>(error);
        return explain_layer(files, arc.layer, arc.sublayerPath, arc.messages);
    }
    case PcpErrorType_UnresolvedPrimPath:
        return {WT_ERROR_NOT_FOUND, files.plain(error.ToString())};
    case PcpErrorType_ArcCycle:
    case PcpErrorType_SublayerCycle:
    case PcpErrorType_IndexCapacityExceeded:
    case PcpErrorType_ArcCapacityExceeded:
    case PcpErrorType_ArcNamespaceDepthCapacityExceeded:
        return {WT_ERROR_INVALID_DATA, files.plain(error.ToString())};
    default: return {WT_ERROR_UNSUPPORTED, files.plain(error.ToString())};
    }
}

// A fault that many prims share is reported for the first of them.
inline void report_composition(wt_usd_stage *stage) {
    std::map<std::string, std::pair<SdfPath, wt_status>> faults;
    for (const PcpErrorBasePtr &error : stage->usd->GetCompositionErrors()) {
        const failure fault = explain(*stage->files, *error);
        SdfPath &site = faults.try_emplace(fault.what(), error->rootSite.path, fault.status)
                            .first->second.first;
        site = std::min(site, error->rootSite.path);
    }
    for (const auto &[text, found] : faults)
        stage->files->report(
            found.second, found.first.IsPrimPath() ? found.first.GetString() + ": " + text : text);
}

inline void open(wt_usd_reader *reader, const wt_usd_host *host, const char *path,
                 const wt_usd_selection *selections, size_t count, wt_usd_metrics *metrics) {
    static const bool installed = install();
    if (!installed)
        throw failure(WT_ERROR_UNSUPPORTED,
                      "the USD module's resolver cannot be installed: libwavetrace-usd.json is "
                      "missing, or this process used OpenUSD before");
    const std::shared_ptr<file_set> files = file_set::make(*host);
    wt_usd_stage *stage = reader->stage = new wt_usd_stage;
    stage->files = files;
    const TfErrorMark mark;
    const SdfLayerRefPtr root = SdfLayer::FindOrOpen(files->identify(path, ""));
    check(reader, mark);
    require(root, "it is not a USD layer");
    stage->usd = UsdStage::Open(root);
    check(reader, mark);
    require(stage->usd, "its stage cannot be composed");
    stage->usd->SetEditTarget(stage->usd->GetSessionLayer());
    for (size_t i = 0; i < count; i++) select_variant(stage->usd, selections[i]);
    report_composition(stage);
    const TfToken up = UsdGeomGetStageUpAxis(stage->usd);
    if (up != UsdGeomTokens->y && up != UsdGeomTokens->z)
        files->report(WT_ERROR_UNSUPPORTED, "the upAxis \"" + up.GetString() + "\"; Y is up");
    *metrics = {UsdGeomGetStageMetersPerUnit(stage->usd), stage->usd->GetTimeCodesPerSecond(),
                stage->usd->GetStartTimeCode(), up == UsdGeomTokens->z};
}

inline void end_loading(wt_usd_stage *stage) {
    stage->files->retire();
}

inline void close(wt_usd_stage *stage) {
    if (stage) end_loading(stage);
    delete stage;
}

inline const wt_usd_prim *intern(wt_usd_stage *stage, const UsdPrim &prim) {
    if (!prim) return nullptr;
    const wt_usd_prim *source =
        prim.IsInstanceProxy() ? intern(stage, prim.GetPrimInPrototype()) : nullptr;
    const std::lock_guard<std::mutex> lock(stage->mutex);
    const auto [place, added] = stage->records.try_emplace(prim.GetPath());
    record &made = place->second;
    if (added)
        made = {{place->first.GetText(), prim.GetName().GetText(), prim.GetTypeName().GetText(),
                 source ? source : &made},
                prim};
    return &made;
}

// OpenUSD would open a value clip only when its time comes, and pass over one that is missing.
inline void open_clips(wt_usd_stage *stage, const UsdPrim &prim) {
    VtDictionary sets;
    if (!prim.HasAuthoredMetadata(UsdTokens->clips) || !UsdClipsAPI(prim).GetClips(&sets)) return;
    for (const auto &set : sets)
        for (const SdfAssetPath &clip : UsdClipsAPI(prim).ComputeClipAssetPaths(set.first)) {
            const std::string &found = clip.GetResolvedPath();
            if (const SdfLayerRefPtr layer = found.empty() ? nullptr : SdfLayer::FindOrOpen(found))
                stage->clips.insert(layer);
            else
                stage->files->report(found.empty() ? WT_ERROR_NOT_FOUND : WT_ERROR_INVALID_DATA,
                                     prim.GetPath().GetString() + ": the value clip \"" +
                                         clip.GetAssetPath() + "\" cannot be read");
        }
}

using prim_list = std::vector<const wt_usd_prim *>;

// Asks for `def` on each prim alone, since an instancer's prototypes often lie under an `over`.
inline wt_usd_prims children(wt_usd_reader *reader, const wt_usd_prim *prim) {
    prim_list &list = hold(reader, prim_list());
    const UsdPrim parent = prim ? usd(prim) : reader->stage->usd->GetPseudoRoot();
    for (const UsdPrim &child :
         parent.GetFilteredChildren(UsdTraverseInstanceProxies(UsdPrimIsActive))) {
        if (child.GetSpecifier() != SdfSpecifierDef) continue;
        open_clips(reader->stage, child);
        list.push_back(intern(reader->stage, child));
    }
    return {list.data(), list.size()};
}

inline wt_usd_prims targets(wt_usd_reader *reader, const wt_usd_prim *prim, const char *name) {
    prim_list &list = hold(reader, prim_list());
    SdfPathVector paths;
    const UsdRelationship relationship = usd(prim).GetRelationship(TfToken(name));
    const bool lost = relationship && !relationship.GetForwardedTargets(&paths) &&
                      relationship.HasAuthoredTargets();
    for (const SdfPath &path : paths) {
        const UsdPrim target = reader->stage->usd->GetPrimAtPath(path);
        list.push_back(target && target.IsActive() ? intern(reader->stage, target) : nullptr);
    }
    if (lost) list.push_back(nullptr);
    return {list.data(), list.size()};
}

inline bool applies(wt_usd_reader *, const wt_usd_prim *prim, const char *schema) {
    const TfTokenVector &applied = usd(prim).GetPrimDefinition().GetAppliedAPISchemas();
    return std::count(applied.begin(), applied.end(), TfToken(schema)) != 0;
}

inline const char *variants(wt_usd_reader *reader, const wt_usd_prim *prim) {
    if (usd(prim).IsInstanceProxy() || !usd(prim).HasVariantSets()) return nullptr;
    std::string &lines = hold(reader, std::string());
    for (const std::string &set : usd(prim).GetVariantSets().GetNames())
        for (const std::string &name : usd(prim).GetVariantSet(set).GetVariantNames())
            lines.append(set).append("=").append(name).append("\n");
    return lines.c_str();
}

} // namespace wt_usd

#endif

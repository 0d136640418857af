// The asset resolver that hands every file request of a stage to the importer.
//
// An identifier is "wavetrace:", a number for the load, and a path. OpenUSD gives a reference to
// the resolver of the layer that holds it, so nothing reaches the default resolver, and two loads
// never share a layer.
#ifndef WT_MODULES_USD_RESOLVER_HPP
#define WT_MODULES_USD_RESOLVER_HPP

#include "io/usd/module.h"
#include "modules/usd/openusd.hpp"

#include <random>

namespace wt_usd {

using namespace pxr;

struct failure : std::runtime_error {
    wt_status status;
    failure(wt_status code, const std::string &text) : std::runtime_error(text), status(code) {}
};

inline std::string extension_of(const std::string &path) {
    return TfStringToLowerAscii(TfGetExtension(path));
}

inline bool is_layer(const std::string &path) {
    const std::string extension = extension_of(path);
    return extension == "usd" || extension == "usda" || extension == "usdc" || extension == "usdz";
}

// The files that one load has asked for.
class file_set {
  public:
    struct entry {
        std::shared_ptr<ArAsset> asset; // null if it was refused
        std::string path;
        wt_error error;
    };
    static constexpr size_t prefix_size = 26;

    static std::shared_ptr<file_set> make(const wt_usd_host &host) {
        auto made = std::make_shared<file_set>();
        std::random_device random;
        made->host = host;
        made->prefix = TfStringPrintf("wavetrace:%08x%08x", random(), random());
        const std::lock_guard<std::mutex> lock(all_mutex());
        all()[made->prefix] = made;
        return made;
    }

    static std::shared_ptr<file_set> of(const std::string &identifier) {
        const std::lock_guard<std::mutex> lock(all_mutex());
        const auto found = all().find(identifier.substr(0, prefix_size));
        return found == all().end() ? nullptr : found->second;
    }

    // From here on nothing resolves. Open layers keep the bytes that they need.
    void retire() {
        const std::lock_guard<std::mutex> all_lock(all_mutex()), lock(mutex);
        all().erase(prefix);
        entries.clear();
        host.open = nullptr;
    }

    std::string identify(const std::string &reference, const std::string &anchor) {
        if (TfStringStartsWith(reference, prefix)) return reference;
        const std::lock_guard<std::mutex> lock(mutex);
        std::string &identifier = identifiers[anchor + '\n' + reference];
        if (!identifier.empty() || !host.open) return identifier;
        const std::string from = anchor.empty() || anchor == root ? "" : entries[anchor].path;
        entry made{};
        wt_usd_file file{};
        if (host.open(host.user, from.empty() ? nullptr : from.c_str(),
                      anchor.empty() ? nullptr : reference.c_str(), is_layer(reference), &file,
                      &made.error) == WT_OK) {
            const std::shared_ptr<void> owner(file.owner, host.close);
            made.asset = ArInMemoryAsset::FromBuffer(
                std::shared_ptr<const char>(owner, static_cast<const char *>(file.bytes)),
                file.size);
            made.path = file.path;
        } else {
            made.path = "/missing-" + std::to_string(entries.size());
        }
        // Brackets would mark a package, and the extension chooses the format.
        identifier = prefix + TfStringReplace(TfStringReplace(made.path, "[", "%5B"), "]", "%5D");
        if (TfGetExtension(identifier) != extension_of(reference))
            identifier += "." + extension_of(reference);
        if (anchor.empty()) root = identifier;
        entries.emplace(identifier, made);
        return identifier;
    }

    entry find(const std::string &identifier) {
        const std::lock_guard<std::mutex> lock(mutex);
        const auto found = entries.find(identifier);
        return found == entries.end() ? entry{} : found->second;
    }

    void report(wt_status status, const std::string &fault) const {
        host.fault(host.user, status, fault.c_str());
    }

    // One of OpenUSD's messages, as one line with plain paths.
    std::string plain(const std::string &message) const {
        return TfStringTrim(TfStringReplace(TfStringReplace(message, prefix, ""), "\n", " "));
    }

  private:
    static std::map<std::string, std::shared_ptr<file_set>> &all() {
        static std::map<std::string, std::shared_ptr<file_set>> sets;
        return sets;
    }
    static std::mutex &all_mutex() {
        static std::mutex guard;
        return guard;
    }

    wt_usd_host host{};
    std::string prefix, root;
    std::mutex mutex;
    std::map<std::string, std::string> identifiers; // by anchor and reference
    std::map<std::string, entry> entries;           // by identifier
};

class resolver : public ArResolver {
    std::string _CreateIdentifier(const std::string &path,
                                  const ArResolvedPath &anchor) const override {
        if (anchor.empty()) return path;
        const auto files = file_set::of(anchor);
        return files ? files->identify(path, anchor) : "";
    }
    ArResolvedPath _Resolve(const std::string &identifier) const override {
        const ArResolvedPath path(identifier);
        return _OpenAsset(path) ? path : ArResolvedPath();
    }
    std::shared_ptr<ArAsset> _OpenAsset(const ArResolvedPath &path) const override {
        const auto files = file_set::of(path);
        return files ? files->find(path).asset : nullptr;
    }
    std::string _CreateIdentifierForNewAsset(const std::string &,
                                             const ArResolvedPath &) const override {
        return {};
    }
    ArResolvedPath _ResolveForNewAsset(const std::string &) const override {
        return {};
    }
    std::shared_ptr<ArWritableAsset> _OpenAssetForWrite(const ArResolvedPath &,
                                                        WriteMode) const override {
        return nullptr;
    }
};

} // namespace wt_usd

#endif

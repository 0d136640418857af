// The adapter to OpenUSD. Its parts are headers, so that OpenUSD's are compiled only once.
#include "modules/usd/geometry.hpp"

const wt_usd_module *wt_usd_module_get(void) {
    using namespace wt_usd;
    static const wt_usd_module module = {
        guarded<wt_usd::open>::call,
        end_loading,
        wt_usd::close,
        release,
        guarded<children>::call,
        guarded<targets>::call,
        guarded<applies>::call,
        guarded<variants>::call,
        guarded<wt_usd::transform>::call,
        guarded<value>::call,
        guarded<material>::call,
        guarded<file>::call,
        blackbody,
        guarded<placements>::call,
        guarded<shape>::call,
        guarded<bind_skin>::call,
        guarded<skin>::call,
        guarded<subdivide>::call,
    };
    return &module;
}

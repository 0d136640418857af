// What the Open Image Denoise module exports. It is loaded when a picture first needs it.
#ifndef WT_RENDER_OIDN_MODULE_H
#define WT_RENDER_OIDN_MODULE_H

#include "base/vector.h"
#include "wavetrace/status.h"

typedef struct wt_oidn_request {
    uint32_t width, height;
    wt_vec3 *color; // filtered in place
    wt_vec3 *albedo, *normal;
    float scale; // exposes the colour
    wt_progress progress;
} wt_oidn_request;

// A null `request` only opens the library's device. `error` is not null. Thread-safe.
WT_API wt_status wt_oidn_filter(const wt_oidn_request *request, wt_error *error);

#endif

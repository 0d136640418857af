// What OpenEXR's readers and writer share, and reading a header alone.
#ifndef WT_IO_IMAGE_EXR_H
#define WT_IO_IMAGE_EXR_H

#include "wavetrace/status.h"

#include <openexr.h>

// Settings under which the library prints nothing, and keeps its message for wt_exr_status.
exr_context_initializer_t wt_exr_settings(void *user);
// Call it on the thread that got `result`.
wt_status wt_exr_status(exr_result_t result, wt_error *error);

typedef struct wt_exr_facts {
    uint32_t channels;
    bool alpha;
    char *text; // from malloc; null if there is no such attribute
} wt_exr_facts;

// Reads only the header, with the string attribute `name`.
wt_status wt_exr_inspect(const uint8_t *bytes, size_t size, const char *name, wt_exr_facts *facts,
                         wt_error *error);

#endif

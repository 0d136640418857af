// Turning OpenEXR's results and messages into a status.
#ifndef WT_IO_IMAGE_EXR_H
#define WT_IO_IMAGE_EXR_H

#include "wavetrace/status.h"

#include <openexr.h>

// Settings under which the library prints nothing, and keeps its message for wt_exr_status.
exr_context_initializer_t wt_exr_settings(void *user);
// Call it on the thread that got `result`.
wt_status wt_exr_status(exr_result_t result, wt_error *error);

#endif

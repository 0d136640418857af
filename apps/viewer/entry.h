// The one function that the viewer's module exports.
#ifndef WT_VIEWER_ENTRY_H
#define WT_VIEWER_ENTRY_H

#include "wavetrace/options.h"

// Returns when the window closes. `scene` may be null. Call it on the main thread, before others
// start. Ctrl-C closes the window, and gives WT_ERROR_CANCELLED. The process must then end with
// _exit, except under validation, where everything is released.
typedef wt_status viewer_entry(const char *scene, const wt_options *options, wt_log log,
                               wt_error *error);

WT_API viewer_entry wavetrace_view;

#endif

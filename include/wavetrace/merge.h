// Joining renders of one picture that took different samples, as `wavetrace merge` does.
#ifndef WAVETRACE_MERGE_H
#define WAVETRACE_MERGE_H

#include "wavetrace/options.h"

// Writes the mean of the EXR files' colours and alpha, each weighted by its samples, to
// `options->output`. `options` are those of WT_COMMAND_MERGE. Refuses ranges that overlap, other
// scenes or options, and adaptive or denoised pictures. A PNG or JPEG needs a device, which this
// opens. `samples` gets the total, and may be null.
WT_API wt_status wt_merge(const char *const *paths, size_t count, const wt_options *options,
                          uint64_t *samples, wt_error *error);

#endif

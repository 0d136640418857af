// Replacing a file atomically: write a temporary file beside it, then rename that. Where the file
// system allows, it has no name until it is whole, so that a killed process leaves nothing.
#ifndef WT_IO_OUTPUT_H
#define WT_IO_OUTPUT_H

#include "wavetrace/status.h"

// No message from these calls names the file.
typedef struct wt_output {
    char *destination; // with symbolic links followed
    char *temporary;   // room for its name, so that a commit needs no memory
    bool open, named;
    int descriptor;
} wt_output;

// Call wt_output_release afterwards, also when this fails.
wt_status wt_output_begin(wt_output *output, const char *path, wt_error *error);
// Thread-safe.
wt_status wt_output_write(const wt_output *output, uint64_t offset, const void *bytes, size_t size,
                          wt_error *error);
// Some file systems report a full disk only here.
wt_status wt_output_close(wt_output *output, wt_error *error);
// Puts the closed file in the destination's place.
wt_status wt_output_commit(wt_output *output, wt_error *error);
// Removes the temporary file unless it was committed. Accepts a zeroed output.
void wt_output_release(wt_output *output);

#endif

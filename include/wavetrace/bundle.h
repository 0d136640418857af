// The files that come with the library: the CPU driver, the validation layer and the fonts.
#ifndef WAVETRACE_BUNDLE_H
#define WAVETRACE_BUNDLE_H

#include "wavetrace/status.h"

// Gives the absolute path of `name` in the folder `wavetrace` beside the library. False, with an
// empty path, if there is no such file or its path does not fit. Thread-safe. The names are:
//   libvulkan_lvp.so, lvp_icd.json            lavapipe, and its manifest for VK_ADD_DRIVER_FILES
//   layers                                    a folder for VK_ADD_LAYER_PATH
//   fonts/Ubuntu-R.ttf, fonts/DejaVuSans.ttf  the viewer's
WT_API bool wt_bundled_path(const char *name, char *path, size_t capacity);

#endif

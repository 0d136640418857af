// Loading the optional modules that lie beside the library.
#ifndef WT_BASE_MODULE_H
#define WT_BASE_MODULE_H

#include "wavetrace/status.h"

// Finds a symbol in libwavetrace-MODULE.so, which stays loaded. Thread-safe.
wt_status wt_module_symbol(const char *module, const char *name, void **symbol, wt_error *error);

#endif

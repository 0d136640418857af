// Asking the USD module for single values.
#ifndef WT_IO_USD_READ_H
#define WT_IO_USD_READ_H

#include "base/error.h"
#include "io/usd/module.h"

#include <string.h>

static inline wt_usd_value wt_usd_get(wt_usd_reader *reader, const wt_usd_prim *prim,
                                      const char *name) {
    return reader->module->value(reader, prim, name);
}

// Leaves `out` if the value has no numbers. A lone number fills all of it.
static inline void wt_usd_copy_floats(wt_usd_value value, float *out, uint32_t width) {
    for (uint32_t i = 0; value.floats && value.count && i < width; i++)
        if (i < value.width || value.width == 1) out[i] = value.floats[i % value.width];
}

static inline float wt_usd_number(wt_usd_reader *reader, const wt_usd_prim *prim, const char *name,
                                  float otherwise) {
    wt_usd_copy_floats(wt_usd_get(reader, prim, name), &otherwise, 1);
    return otherwise;
}

// "" if there is none.
static inline const char *wt_usd_text(wt_usd_reader *reader, const wt_usd_prim *prim,
                                      const char *name) {
    wt_usd_value value = wt_usd_get(reader, prim, name);
    return value.text && !value.shader ? value.text : "";
}

static inline bool wt_usd_says(wt_usd_reader *reader, const wt_usd_prim *prim, const char *name,
                               const char *text) {
    return strcmp(wt_usd_text(reader, prim, name), text) == 0;
}

static inline bool wt_usd_is(const wt_usd_prim *prim, const char *type) {
    return strcmp(prim->type, type) == 0;
}

// Whether a primvar has one value for all of its prim.
static inline bool wt_usd_is_constant(wt_usd_value value) {
    return value.interpolation == WT_USD_CONSTANT || value.count == 1;
}

// Ends the work on one prim: frees what was read, and names the prim in the first failure.
static inline wt_status wt_usd_finish(wt_usd_reader *reader, const wt_usd_prim *prim,
                                      wt_status status, wt_error *error) {
    reader->module->release(reader);
    if (reader->error.status != WT_OK)
        status = wt_fail(error, reader->error.status, "%s", reader->error.message);
    reader->error.status = WT_OK;
    return prim ? wt_error_context(error, status, "%s", prim->path) : status;
}

#endif

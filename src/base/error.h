// Filling a wt_error and writing to a wt_log.
#ifndef WT_BASE_ERROR_H
#define WT_BASE_ERROR_H

#include "wavetrace/status.h"

// Returns from the calling function if `call` fails.
#define WT_TRY(call)                                                                               \
    do {                                                                                           \
        wt_status wt_try_status = (call);                                                          \
        if (wt_try_status != WT_OK) return wt_try_status;                                          \
    } while (0)

__attribute__((format(printf, 3, 4))) void wt_error_set(wt_error *error, wt_status status,
                                                        const char *format, ...);

// Fills `error` and evaluates to `status`. A macro, so that analysers see the value.
#define wt_fail(error, status, ...) (wt_error_set(error, status, __VA_ARGS__), (wt_status)(status))
#define wt_invalid(error, ...) wt_fail(error, WT_ERROR_INVALID_DATA, __VA_ARGS__)
#define wt_fail_memory(error) wt_fail(error, WT_ERROR_OUT_OF_MEMORY, "out of host memory")

// For a call that has set errno: "ACTION: CAUSE" as WT_ERROR_IO, unless memory has run out.
wt_status wt_fail_system(wt_error *error, const char *action);

// If `status` is a failure, puts "CONTEXT: " before the message. Returns `status`.
__attribute__((format(printf, 3, 4))) wt_status wt_error_context(wt_error *error, wt_status status,
                                                                 const char *format, ...);

__attribute__((format(printf, 3, 4))) void wt_log_write(wt_log log, wt_log_level level,
                                                        const char *format, ...);

#endif

// How calls report failure, messages and progress. The library never prints and never exits.
#ifndef WAVETRACE_STATUS_H
#define WAVETRACE_STATUS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define WT_API extern "C" __attribute__((visibility("default")))
#else
#define WT_API __attribute__((visibility("default")))
#endif

typedef enum wt_status {
    WT_OK = 0,
    WT_ERROR_INVALID_ARGUMENT, // the caller's values are wrong, or an id is stale
    WT_ERROR_INVALID_DATA,     // a file's contents are wrong
    WT_ERROR_NOT_FOUND,
    WT_ERROR_IO,
    WT_ERROR_UNSUPPORTED,
    WT_ERROR_LIMIT, // past a documented limit
    WT_ERROR_OUT_OF_MEMORY,
    WT_ERROR_DEVICE, // no usable device, a lost device or a failed Vulkan call
    WT_ERROR_CANCELLED,
} wt_status;

// Filled by a call that fails, untouched otherwise. Every `wt_error *` may be null.
typedef struct wt_error {
    wt_status status;
    char message[1024]; // UTF-8; names the file, the object and the cause
} wt_error;

typedef enum wt_log_level { WT_LOG_NOTICE, WT_LOG_WARNING, WT_LOG_ERROR } wt_log_level;

// Receives one line at a time, possibly from another thread. `write` may be null.
typedef struct wt_log {
    void (*write)(void *user, wt_log_level level, const char *message);
    void *user;
} wt_log;

// Receives the finished share of a long call, 0 to 1, from one thread at a time. Returning false
// cancels the call, which then fails with WT_ERROR_CANCELLED. `report` may be null.
typedef struct wt_progress {
    bool (*report)(void *user, double fraction);
    void *user;
} wt_progress;

// The library's version, as MAJOR.MINOR.PATCH.
WT_API const char *wt_version(void);

#endif

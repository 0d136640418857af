#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

const char *wt_version(void) {
    return WT_VERSION;
}

void wt_error_set(wt_error *error, wt_status status, const char *format, ...) {
    if (!error) return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    error->status = status;
}

wt_status wt_fail_system(wt_error *error, const char *action) {
    return errno == ENOMEM ? wt_fail_memory(error) : wt_fail(error, WT_ERROR_IO, "%s: %m", action);
}

wt_status wt_error_context(wt_error *error, wt_status status, const char *format, ...) {
    if (!error || status == WT_OK) return status;
    char context[sizeof error->message / 2], cause[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(context, sizeof context, format, arguments);
    va_end(arguments);
    memcpy(cause, error->message, sizeof cause);
    return wt_fail(error, status, "%s: %s", context, cause);
}

void wt_log_write(wt_log log, wt_log_level level, const char *format, ...) {
    if (!log.write) return;
    char line[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    log.write(log.user, level, line);
}

#include "io/image/exr.h"

#include "base/error.h"

#include <stdio.h>
#include <stdlib.h>

static _Thread_local char first_message[256];

static _Thread_local bool starved;

// OpenEXR skips a part of a header for which it gets no memory, and goes on.
static void *allocate(size_t size) {
    void *block = malloc(size);
    starved |= !block && size;
    return block;
}

static void keep_message(exr_const_context_t context, exr_result_t code, const char *message) {
    (void)context, (void)code;
    if (!first_message[0]) snprintf(first_message, sizeof first_message, "%s", message);
}

exr_context_initializer_t wt_exr_settings(void *user) {
    exr_context_initializer_t settings = EXR_DEFAULT_CONTEXT_INITIALIZER;
    settings.error_handler_fn = keep_message;
    settings.alloc_fn = allocate;
    settings.free_fn = free;
    settings.user_data = user;
    return settings;
}

wt_status wt_exr_status(exr_result_t result, wt_error *error) {
    wt_status status = WT_OK;
    if (result == EXR_ERR_OUT_OF_MEMORY || starved)
        status = wt_fail_memory(error);
    else if (result != EXR_ERR_SUCCESS)
        status = wt_fail(error, WT_ERROR_INVALID_DATA, "%s",
                         first_message[0] ? first_message : exr_get_default_error_message(result));
    first_message[0] = '\0';
    starved = false;
    return status;
}

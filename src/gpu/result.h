// Turning a VkResult into a status and a message.
#ifndef WT_GPU_RESULT_H
#define WT_GPU_RESULT_H

#include "base/error.h"

#include <vulkan/vulkan.h>

// `action` completes "cannot ...", as in "create a fence". `result` is not VK_SUCCESS.
wt_status wt_vk_failure(VkResult result, const char *action, wt_error *error);

static inline wt_status wt_vk_check(VkResult result, const char *action, wt_error *error) {
    if (result == VK_SUCCESS) return WT_OK;
    return wt_vk_failure(result, action, error) == WT_ERROR_OUT_OF_MEMORY ? WT_ERROR_OUT_OF_MEMORY
                                                                          : WT_ERROR_DEVICE;
}

// Returns from the calling function, through its `error`, if `call` fails.
#define WT_VK_TRY(call, action) WT_TRY(wt_vk_check(call, action, error))

// The same for a call that creates the object `*handle`. A driver that fails may leave anything
// there, so this makes it null.
#define WT_VK_CREATE(handle, call, action)                                                         \
    do {                                                                                           \
        VkResult wt_vk_result = (call);                                                            \
        if (wt_vk_result != VK_SUCCESS) *(handle) = VK_NULL_HANDLE;                                \
        WT_VK_TRY(wt_vk_result, action);                                                           \
    } while (0)

#endif

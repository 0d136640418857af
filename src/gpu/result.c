// Turning a VkResult into a status and a message.
#include "gpu/result.h"

static const char *describe(VkResult result) {
    switch (result) {
    case VK_ERROR_OUT_OF_HOST_MEMORY: return "out of host memory";
    case VK_ERROR_OUT_OF_DEVICE_MEMORY: return "out of device memory";
    case VK_ERROR_OUT_OF_POOL_MEMORY: return "out of descriptor memory";
    case VK_ERROR_DEVICE_LOST: return "the device was lost";
    case VK_ERROR_INITIALIZATION_FAILED: return "the driver failed to initialise";
    case VK_ERROR_INCOMPATIBLE_DRIVER: return "there is no compatible driver";
    case VK_ERROR_LAYER_NOT_PRESENT: return "a layer is missing";
    case VK_ERROR_EXTENSION_NOT_PRESENT: return "an extension is missing";
    case VK_ERROR_FEATURE_NOT_PRESENT: return "a feature is missing";
    case VK_ERROR_TOO_MANY_OBJECTS: return "the driver has too many objects";
    default: return "the driver reports a failure";
    }
}

wt_status wt_vk_failure(VkResult result, const char *action, wt_error *error) {
    bool memory = result == VK_ERROR_OUT_OF_HOST_MEMORY ||
                  result == VK_ERROR_OUT_OF_DEVICE_MEMORY || result == VK_ERROR_OUT_OF_POOL_MEMORY;
    return wt_fail(error, memory ? WT_ERROR_OUT_OF_MEMORY : WT_ERROR_DEVICE,
                   "cannot %s: %s (VkResult %d)", action, describe(result), result);
}

// Vulkan instances: one over the system's drivers, or one over the bundled CPU driver alone.
#ifndef WT_GPU_INSTANCE_H
#define WT_GPU_INSTANCE_H

#include "gpu/result.h"

typedef struct wt_instance {
    VkInstance handle;
    VkDebugUtilsMessengerEXT messenger;
} wt_instance;

typedef enum wt_drivers { WT_DRIVERS_SYSTEM, WT_DRIVERS_BUNDLED } wt_drivers;

// Validation is on if `validation` is not null, and that log must outlive the instance. Fails with
// WT_ERROR_NOT_FOUND if there is no such driver.
wt_status wt_instance_create(wt_drivers drivers, wt_log *validation, wt_instance *instance,
                             wt_error *error);
void wt_instance_release(wt_instance *instance);

#endif

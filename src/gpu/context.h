// The inside of a wt_device, for the code that calls Vulkan directly.
#ifndef WT_GPU_CONTEXT_H
#define WT_GPU_CONTEXT_H

#include "base/memory.h"
#include "gpu/adapter.h"
#include "gpu/allocator.h"
#include "gpu/instance.h"
#include "gpu/upload.h"

#include <pthread.h>
#include <stdatomic.h>

// Functions of extensions. Those of one that is not enabled are null.
#define WT_EXTENSION_FUNCTIONS(X)                                                                  \
    X(vkCreateAccelerationStructureKHR)                                                            \
    X(vkDestroyAccelerationStructureKHR)                                                           \
    X(vkGetAccelerationStructureBuildSizesKHR)                                                     \
    X(vkGetAccelerationStructureDeviceAddressKHR)                                                  \
    X(vkCmdBuildAccelerationStructuresKHR)                                                         \
    X(vkCmdCopyAccelerationStructureKHR)                                                           \
    X(vkCmdWriteAccelerationStructuresPropertiesKHR)                                               \
    X(vkCreateRayTracingPipelinesKHR)                                                              \
    X(vkGetRayTracingShaderGroupHandlesKHR)                                                        \
    X(vkCmdTraceRaysKHR)                                                                           \
    X(vkCmdTraceRaysIndirectKHR)                                                                   \
    X(vkCreateIndirectExecutionSetEXT)                                                             \
    X(vkUpdateIndirectExecutionSetPipelineEXT)                                                     \
    X(vkDestroyIndirectExecutionSetEXT)                                                            \
    X(vkCreateIndirectCommandsLayoutEXT)                                                           \
    X(vkDestroyIndirectCommandsLayoutEXT)                                                          \
    X(vkGetGeneratedCommandsMemoryRequirementsEXT)                                                 \
    X(vkCmdExecuteGeneratedCommandsEXT)                                                            \
    X(vkGetPipelineExecutablePropertiesKHR)                                                        \
    X(vkGetPipelineExecutableStatisticsKHR)

struct wt_device {
    wt_device *owner; // of the Vulkan objects, the locks and the kernels: itself, unless shared
    wt_log log;
    wt_instance instance;
    wt_adapter adapter;
    wt_device_traits traits;
    VkDevice handle;
    bool borrowed;          // it, its queue and its instance are the application's
    struct wt_group *group; // null unless it is the primary of several
    VkQueue queue;
    pthread_mutex_t queue_lock;
#define WT_DECLARE_FUNCTION(name) PFN_##name name;
    WT_EXTENSION_FUNCTIONS(WT_DECLARE_FUNCTION)
#undef WT_DECLARE_FUNCTION
    VmaAllocator allocator;
    wt_uploader uploader;
    uint64_t submissions; // through this handle

    VkShaderStageFlags shader_stages; // every stage that a kernel may have here
    VkDescriptorSetLayout set_layout;
    VkPipelineLayout pipeline_layout;

    char *cache_directory;       // null for none
    pthread_mutex_t kernel_lock; // guards `kernels` and `compiling`
    WT_ARRAY(wt_kernel *) kernels;
    struct wt_compilation *compiling;
    pthread_cond_t compiled;
    WT_ARRAY(wt_kernel_desc) requested; // of gpu/background.h

    double timeout_seconds;
    // A wait has timed out. Whatever the work may still be using is leaked rather than destroyed.
    atomic_bool stalled;
};

// An integrated GPU may call only a small part of the memory its own, and the rest serves as well.
static inline VmaAllocationCreateInfo wt_device_placement(const wt_device *device) {
    const VkMemoryPropertyFlags own = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
    return (VmaAllocationCreateInfo){.requiredFlags = device->traits.unified_memory ? 0 : own,
                                     .preferredFlags = own};
}

#endif

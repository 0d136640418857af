// Stand-ins for the Vulkan functions that can fail, and for those that destroy what they make.
//
// Every argument of these is a pointer or an integer, so one signature passes them all on.
#include "base/memory.h"
#include "failures/faults.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <string.h>
#include <vulkan/vulkan.h>

// X(function, kind of object or null, the position of the argument that receives it)
// clang-format off
#define FALLIBLE(X) \
    X(vkCreateInstance, "VkInstance", 2) \
    X(vkCreateDebugUtilsMessengerEXT, "VkDebugUtilsMessengerEXT", 3) \
    X(vkCreateDevice, "VkDevice", 3) \
    X(vkAllocateMemory, "VkDeviceMemory", 3) \
    X(vkCreateBuffer, "VkBuffer", 3) \
    X(vkCreateImage, "VkImage", 3) \
    X(vkCreateImageView, "VkImageView", 3) \
    X(vkCreateSampler, "VkSampler", 3) \
    X(vkCreateCommandPool, "VkCommandPool", 3) \
    X(vkCreateFence, "VkFence", 3) \
    X(vkCreateSemaphore, "VkSemaphore", 3) \
    X(vkCreateQueryPool, "VkQueryPool", 3) \
    X(vkCreateDescriptorPool, "VkDescriptorPool", 3) \
    X(vkCreateDescriptorSetLayout, "VkDescriptorSetLayout", 3) \
    X(vkCreatePipelineLayout, "VkPipelineLayout", 3) \
    X(vkCreatePipelineCache, "VkPipelineCache", 3) \
    X(vkCreateShaderModule, "VkShaderModule", 3) \
    X(vkCreateComputePipelines, "VkPipeline", 5) \
    X(vkCreateRayTracingPipelinesKHR, "VkPipeline", 6) \
    X(vkCreateAccelerationStructureKHR, "VkAccelerationStructureKHR", 3) \
    X(vkCreateIndirectExecutionSetEXT, "VkIndirectExecutionSetEXT", 3) \
    X(vkCreateIndirectCommandsLayoutEXT, "VkIndirectCommandsLayoutEXT", 3) \
    X(vkEnumeratePhysicalDevices, NULL, 0) \
    X(vkEnumerateDeviceExtensionProperties, NULL, 0) \
    X(vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR, NULL, 0) \
    X(vkAllocateCommandBuffers, NULL, 0) \
    X(vkAllocateDescriptorSets, NULL, 0) \
    X(vkBindBufferMemory, NULL, 0) \
    X(vkBindBufferMemory2, NULL, 0) \
    X(vkBindImageMemory, NULL, 0) \
    X(vkBindImageMemory2, NULL, 0) \
    X(vkMapMemory, NULL, 0) \
    X(vkFlushMappedMemoryRanges, NULL, 0) \
    X(vkInvalidateMappedMemoryRanges, NULL, 0) \
    X(vkGetMemoryFdKHR, NULL, 0) \
    X(vkGetMemoryFdPropertiesKHR, NULL, 0) \
    X(vkGetMemoryHostPointerPropertiesEXT, NULL, 0) \
    X(vkResetCommandPool, NULL, 0) \
    X(vkBeginCommandBuffer, NULL, 0) \
    X(vkEndCommandBuffer, NULL, 0) \
    X(vkResetFences, NULL, 0) \
    X(vkQueueSubmit2, NULL, 0) \
    X(vkWaitForFences, NULL, 0) \
    X(vkGetFenceStatus, NULL, 0) \
    X(vkGetQueryPoolResults, NULL, 0) \
    X(vkGetPipelineCacheData, NULL, 0) \
    X(vkGetRayTracingShaderGroupHandlesKHR, NULL, 0) \
    X(vkGetPipelineExecutablePropertiesKHR, NULL, 0) \
    X(vkGetPipelineExecutableStatisticsKHR, NULL, 0)

// The position is that of the object itself.
#define DESTRUCTIVE(X) \
    X(vkDestroyInstance, "VkInstance", 0) \
    X(vkDestroyDebugUtilsMessengerEXT, "VkDebugUtilsMessengerEXT", 1) \
    X(vkDestroyDevice, "VkDevice", 0) \
    X(vkFreeMemory, "VkDeviceMemory", 1) \
    X(vkDestroyBuffer, "VkBuffer", 1) \
    X(vkDestroyImage, "VkImage", 1) \
    X(vkDestroyImageView, "VkImageView", 1) \
    X(vkDestroySampler, "VkSampler", 1) \
    X(vkDestroyCommandPool, "VkCommandPool", 1) \
    X(vkDestroyFence, "VkFence", 1) \
    X(vkDestroySemaphore, "VkSemaphore", 1) \
    X(vkDestroyQueryPool, "VkQueryPool", 1) \
    X(vkDestroyDescriptorPool, "VkDescriptorPool", 1) \
    X(vkDestroyDescriptorSetLayout, "VkDescriptorSetLayout", 1) \
    X(vkDestroyPipelineLayout, "VkPipelineLayout", 1) \
    X(vkDestroyPipelineCache, "VkPipelineCache", 1) \
    X(vkDestroyShaderModule, "VkShaderModule", 1) \
    X(vkDestroyPipeline, "VkPipeline", 1) \
    X(vkDestroyAccelerationStructureKHR, "VkAccelerationStructureKHR", 1) \
    X(vkDestroyIndirectExecutionSetEXT, "VkIndirectExecutionSetEXT", 1) \
    X(vkDestroyIndirectCommandsLayoutEXT, "VkIndirectCommandsLayoutEXT", 1)
// clang-format on

typedef uintptr_t word;
#define PARAMETERS word a, word b, word c, word d, word e, word f, word g, word h
typedef VkResult any_function(PARAMETERS);

typedef struct entry {
    const char *name, *kind;
    int position;
    any_function *stand_in;
    any_function *_Atomic real;
} entry;

// What the specification lets a failed call leave in its output. Only pipelines are made null.
static const word UNDEFINED = 0xdeadd00d;

static word *output_of(const entry *e, const word *arguments) {
    word *output;
    memcpy(&output, &arguments[e->position], sizeof output);
    return output;
}

static VkResult pass_on(const entry *e, const word *w) {
    return e->real(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7]);
}

// A lasting failure is a lost device where the function can report one. Its work has then ended.
static VkResult fail(const entry *e, fault_mode mode, const word *arguments) {
    if (e->kind) *output_of(e, arguments) = strcmp(e->kind, "VkPipeline") ? UNDEFINED : 0;
    if (mode != FAULT_LASTING) return VK_ERROR_OUT_OF_HOST_MEMORY;
    bool waits = strstr(e->name, "WaitFor") || strstr(e->name, "Results");
    if (waits) pass_on(e, arguments);
    if (waits || strstr(e->name, "Submit") || strstr(e->name, "Status"))
        return VK_ERROR_DEVICE_LOST;
    return VK_ERROR_OUT_OF_DEVICE_MEMORY;
}

static VkResult succeed(const entry *e, const word *arguments, const void *caller) {
    VkResult result = pass_on(e, arguments);
    if (e->kind && result == VK_SUCCESS) fault_taken(e->kind, *output_of(e, arguments), caller);
    return result;
}

static VkResult destroy(const entry *e, const word *arguments) {
    if (arguments[e->position] == UNDEFINED) {
        fault_complain("%s got the output of a failed call", e->name);
        return VK_SUCCESS;
    }
    fault_given_back(e->kind, arguments[e->position]);
    return pass_on(e, arguments);
}

#define DECLARE(name, kind, position)                                                              \
    static any_function our_##name;                                                                \
    static entry entry_##name = {#name, kind, position, .stand_in = our_##name};
FALLIBLE(DECLARE)
DESTRUCTIVE(DECLARE)

#define DEFINE_FALLIBLE(name, kind, position)                                                      \
    static VkResult our_##name(PARAMETERS) {                                                       \
        const word arguments[] = {a, b, c, d, e, f, g, h};                                         \
        fault_mode mode = fault_due(FAULT_VULKAN, #name);                                          \
        return mode ? fail(&entry_##name, mode, arguments)                                         \
                    : succeed(&entry_##name, arguments, __builtin_return_address(0));              \
    }
FALLIBLE(DEFINE_FALLIBLE)

#define DEFINE_DESTRUCTIVE(name, kind, position)                                                   \
    static VkResult our_##name(PARAMETERS) {                                                       \
        return destroy(&entry_##name, (const word[]){a, b, c, d, e, f, g, h});                     \
    }
DESTRUCTIVE(DEFINE_DESTRUCTIVE)

#define LIST(name, kind, position) &entry_##name,
static entry *const entries[] = {FALLIBLE(LIST) DESTRUCTIVE(LIST)};

// Of those that wavetrace calls; so a new function that can fail has to be listed above.
static bool cannot_fail(const char *name) {
    static const char *const parts[] = {
        "vkCmd",      "vkUpdate",         "vkGetPhysicalDevice", "Requirements", "Address",
        "BuildSizes", "vkGetDeviceQueue", "vkResetQueryPool",    "vkUnmapMemory"};
    for (size_t i = 0; i < WT_COUNT(parts); i++)
        if (strstr(name, parts[i])) return true;
    return false;
}

// Every device of a test has the same driver and layers, so one real function serves them all.
static void *replace(const char *name, void *real) {
    for (size_t i = 0; real && i < WT_COUNT(entries); i++) {
        if (strcmp(entries[i]->name, name) != 0) continue;
        entries[i]->real = real;
        return entries[i]->stand_in;
    }
    if (real && !cannot_fail(name)) fault_complain("%s has no stand-in", name);
    return real;
}

static PFN_vkGetInstanceProcAddr real_instance_function;
static PFN_vkGetDeviceProcAddr real_device_function;

static void *our_instance_function(VkInstance instance, const char *name) {
    return replace(name, real_instance_function(instance, name));
}

static void *our_device_function(VkDevice device, const char *name) {
    return replace(name, real_device_function(device, name));
}

void *fault_vulkan_stand_in(const char *name) {
    if (strncmp(name, "vk", 2) != 0) return NULL;
    void *real = dlsym(RTLD_NEXT, name);
    if (!strcmp(name, "vkGetInstanceProcAddr")) {
        real_instance_function = real;
        return our_instance_function;
    }
    if (!strcmp(name, "vkGetDeviceProcAddr")) {
        real_device_function = real;
        return our_device_function;
    }
    return replace(name, real);
}

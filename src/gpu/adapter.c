// What one physical device offers, and whether wavetrace can use it.
#include "gpu/adapter.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "base/vector.h"
#include "gpu/promises.h"

#include <stdio.h>
#include <string.h>

enum { MAX_FAMILIES = 32 };

// The optional extensions, by what they are for.
typedef struct extension_set {
    bool query, pipeline, statistics, generated, matrices, reconvergence, nvidia_cores, amd_cores;
} extension_set;

typedef struct feature_chain {
    VkPhysicalDeviceFeatures2 core;
    VkPhysicalDeviceVulkan11Features v11;
    VkPhysicalDeviceVulkan12Features v12;
    VkPhysicalDeviceVulkan13Features v13;
    VkPhysicalDeviceAccelerationStructureFeaturesKHR accel;
    VkPhysicalDeviceRayQueryFeaturesKHR query;
    VkPhysicalDeviceRayTracingPipelineFeaturesKHR pipeline;
    VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR statistics;
    VkPhysicalDeviceMaintenance5FeaturesKHR maintenance5;
    VkPhysicalDeviceDeviceGeneratedCommandsFeaturesEXT generated;
    VkPhysicalDeviceCooperativeMatrixFeaturesKHR matrices;
    VkPhysicalDeviceShaderMaximalReconvergenceFeaturesKHR reconvergence;
} feature_chain;

#define REQUIRED(version, name)                                                                    \
    { #name, offsetof(feature_chain, version.name) }
static const struct {
    const char *name;
    size_t offset;
} required_features[] = {
    REQUIRED(v12, bufferDeviceAddress),
    REQUIRED(v12, scalarBlockLayout),
    REQUIRED(v12, runtimeDescriptorArray),
    REQUIRED(v12, shaderSampledImageArrayNonUniformIndexing),
    REQUIRED(v12, descriptorBindingPartiallyBound),
    REQUIRED(v12, descriptorBindingVariableDescriptorCount),
    REQUIRED(v12, descriptorBindingSampledImageUpdateAfterBind),
    REQUIRED(v12, hostQueryReset),
    REQUIRED(v12, shaderSubgroupExtendedTypes),
    REQUIRED(v12, subgroupBroadcastDynamicId),
    REQUIRED(v13, synchronization2),
    REQUIRED(v13, maintenance4),
    {"shaderSampledImageArrayDynamicIndexing",
     offsetof(feature_chain, core.features.shaderSampledImageArrayDynamicIndexing)},
};

static VkBool32 *required_feature(feature_chain *chain, size_t index) {
    return (VkBool32 *)((char *)chain + required_features[index].offset);
}

// Puts `item` into the pNext chain that starts at `head`.
static void link_struct(void *head, void *item, VkStructureType type) {
    VkBaseOutStructure first, added;
    memcpy(&first, head, sizeof first);
    added = (VkBaseOutStructure){type, first.pNext};
    first.pNext = item;
    memcpy(item, &added, sizeof added);
    memcpy(head, &first, sizeof first);
}
#define LINK(head, item, type) link_struct(head, item, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##type)

static void start_features(feature_chain *chain, extension_set with) {
    *chain = (feature_chain){.core.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
    LINK(chain, &chain->v11, VULKAN_1_1_FEATURES);
    LINK(chain, &chain->v12, VULKAN_1_2_FEATURES);
    LINK(chain, &chain->v13, VULKAN_1_3_FEATURES);
    if (with.query || with.pipeline)
        LINK(chain, &chain->accel, ACCELERATION_STRUCTURE_FEATURES_KHR);
    if (with.query) LINK(chain, &chain->query, RAY_QUERY_FEATURES_KHR);
    if (with.pipeline) LINK(chain, &chain->pipeline, RAY_TRACING_PIPELINE_FEATURES_KHR);
    if (with.statistics)
        LINK(chain, &chain->statistics, PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR);
    if (with.matrices) LINK(chain, &chain->matrices, COOPERATIVE_MATRIX_FEATURES_KHR);
    if (with.reconvergence)
        LINK(chain, &chain->reconvergence, SHADER_MAXIMAL_RECONVERGENCE_FEATURES_KHR);
    if (with.generated) {
        LINK(chain, &chain->maintenance5, MAINTENANCE_5_FEATURES_KHR);
        LINK(chain, &chain->generated, DEVICE_GENERATED_COMMANDS_FEATURES_EXT);
    }
}

static wt_status find_extensions(VkPhysicalDevice handle, extension_set *has, wt_error *error) {
    uint32_t count = 0;
    WT_VK_TRY(vkEnumerateDeviceExtensionProperties(handle, NULL, &count, NULL), "list extensions");
    VkExtensionProperties *list = wt_allocate(count, sizeof *list);
    if (!list) return wt_fail_memory(error);
    VkResult result = vkEnumerateDeviceExtensionProperties(handle, NULL, &count, list);
    bool maintenance5 = false;
    for (uint32_t i = 0; result == VK_SUCCESS && i < count; i++) {
        const char *name = list[i].extensionName;
        has->query |= !strcmp(name, VK_KHR_RAY_QUERY_EXTENSION_NAME);
        has->pipeline |= !strcmp(name, VK_KHR_RAY_TRACING_PIPELINE_EXTENSION_NAME);
        has->statistics |= !strcmp(name, VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME);
        has->generated |= !strcmp(name, VK_EXT_DEVICE_GENERATED_COMMANDS_EXTENSION_NAME);
        has->matrices |= !strcmp(name, VK_KHR_COOPERATIVE_MATRIX_EXTENSION_NAME);
        has->reconvergence |= !strcmp(name, VK_KHR_SHADER_MAXIMAL_RECONVERGENCE_EXTENSION_NAME);
        maintenance5 |= !strcmp(name, VK_KHR_MAINTENANCE_5_EXTENSION_NAME);
        has->nvidia_cores |= !strcmp(name, VK_NV_SHADER_SM_BUILTINS_EXTENSION_NAME);
        has->amd_cores |= !strcmp(name, VK_AMD_SHADER_CORE_PROPERTIES_EXTENSION_NAME);
    }
    has->generated &= maintenance5; // for its 64-bit flags
    free(list);
    return wt_vk_check(result, "list extensions", error);
}

static void lack(wt_adapter *adapter, const char *what) {
    if (!*adapter->info.lacks)
        snprintf(adapter->info.lacks, sizeof adapter->info.lacks, "%s", what);
}

static void read_identity(wt_adapter *adapter) {
    wt_device_info *info = &adapter->info;
    vkGetPhysicalDeviceProperties(adapter->handle, &adapter->properties);
    snprintf(info->name, sizeof info->name, "%s", adapter->properties.deviceName);
    info->vulkan_major = VK_API_VERSION_MAJOR(adapter->properties.apiVersion);
    info->vulkan_minor = VK_API_VERSION_MINOR(adapter->properties.apiVersion);
    info->auto_traversal = WT_TRAVERSAL_COMPUTE;
    switch (adapter->properties.deviceType) {
    case VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU: info->type = WT_DEVICE_DISCRETE; break;
    case VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU: info->type = WT_DEVICE_INTEGRATED; break;
    case VK_PHYSICAL_DEVICE_TYPE_CPU: info->type = WT_DEVICE_CPU; break;
    default: info->type = WT_DEVICE_OTHER;
    }
    VkPhysicalDeviceMemoryProperties memory;
    vkGetPhysicalDeviceMemoryProperties(adapter->handle, &memory);
    for (uint32_t i = 0; i < memory.memoryHeapCount; i++)
        if (memory.memoryHeaps[i].flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT)
            info->memory_bytes = WT_MAX(info->memory_bytes, memory.memoryHeaps[i].size);
}

static void read_features(wt_adapter *adapter, extension_set has) {
    feature_chain chain;
    start_features(&chain, has);
    vkGetPhysicalDeviceFeatures2(adapter->handle, &chain.core);
    for (size_t i = 0; i < WT_COUNT(required_features); i++)
        if (!*required_feature(&chain, i)) lack(adapter, required_features[i].name);
    adapter->has_float16 = chain.v12.shaderFloat16;
    adapter->has_int16 = chain.core.features.shaderInt16;
    adapter->has_storage16 = chain.v11.storageBuffer16BitAccess;
    adapter->has_statistics = chain.statistics.pipelineExecutableInfo;
    if (chain.reconvergence.shaderMaximalReconvergence)
        adapter->promises |= WT_PROMISE_RECONVERGENCE;
    adapter->has_generated =
        chain.generated.deviceGeneratedCommands && chain.maintenance5.maintenance5;
    adapter->has_matrices = chain.matrices.cooperativeMatrix && chain.v12.shaderFloat16 &&
                            chain.v12.vulkanMemoryModel && chain.v12.vulkanMemoryModelDeviceScope;
    adapter->info.has_query = chain.accel.accelerationStructure && chain.query.rayQuery;
    adapter->info.has_pipeline = chain.accel.accelerationStructure &&
                                 chain.pipeline.rayTracingPipeline &&
                                 chain.pipeline.rayTracingPipelineTraceRaysIndirect;
    // Drivers that emulate ray tracing on a GPU offer the pipeline alone.
    if (adapter->info.has_query && adapter->info.type != WT_DEVICE_CPU)
        adapter->info.auto_traversal = WT_TRAVERSAL_QUERY;
}

static uint32_t texture_limit(const VkPhysicalDeviceVulkan12Properties *v12, wt_device_type type) {
    const uint32_t limits[] = {v12->maxPerStageDescriptorUpdateAfterBindSamplers,
                               v12->maxPerStageDescriptorUpdateAfterBindSampledImages,
                               v12->maxDescriptorSetUpdateAfterBindSamplers,
                               v12->maxDescriptorSetUpdateAfterBindSampledImages,
                               v12->maxPerStageUpdateAfterBindResources - 1}; // less the root
    // A CPU driver may size every set for the layout's bound.
    uint32_t least = type == WT_DEVICE_CPU ? 1u << 14 : 1u << 19;
    for (size_t i = 0; i < WT_COUNT(limits); i++) least = WT_MIN(least, limits[i]);
    return least;
}

static void read_promises(wt_adapter *adapter, const VkPhysicalDeviceVulkan12Properties *v12) {
    if (v12->shaderSignedZeroInfNanPreserveFloat32) adapter->promises |= WT_PROMISE_SPECIAL_FLOATS;
    if (v12->shaderSignedZeroInfNanPreserveFloat16) adapter->promises |= WT_PROMISE_SPECIAL_HALVES;
    adapter->nearest_halves = v12->driverID == VK_DRIVER_ID_NVIDIA_PROPRIETARY;
    adapter->keeps_promises = v12->driverID == VK_DRIVER_ID_NVIDIA_PROPRIETARY ||
                              v12->driverID == VK_DRIVER_ID_MESA_LLVMPIPE;
    // Only the CPU device enables the extension without need, so that tests can use it.
    if (adapter->keeps_promises && adapter->info.type != WT_DEVICE_CPU)
        adapter->promises &= ~(uint32_t)WT_PROMISE_RECONVERGENCE;
}

static void read_properties(wt_adapter *adapter, extension_set has) {
    VkPhysicalDeviceProperties2 all = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2};
    VkPhysicalDeviceVulkan11Properties v11 = {0};
    VkPhysicalDeviceVulkan12Properties v12 = {0};
    VkPhysicalDeviceVulkan13Properties v13 = {0};
    VkPhysicalDeviceShaderSMBuiltinsPropertiesNV nvidia = {0};
    VkPhysicalDeviceShaderCorePropertiesAMD amd = {0};
    VkPhysicalDeviceDeviceGeneratedCommandsPropertiesEXT generated = {0};
    LINK(&all, &v11, VULKAN_1_1_PROPERTIES);
    LINK(&all, &v12, VULKAN_1_2_PROPERTIES);
    LINK(&all, &v13, VULKAN_1_3_PROPERTIES);
    if (has.query || has.pipeline)
        LINK(&all, &adapter->accel, ACCELERATION_STRUCTURE_PROPERTIES_KHR);
    if (has.pipeline) LINK(&all, &adapter->ray_pipeline, RAY_TRACING_PIPELINE_PROPERTIES_KHR);
    if (has.generated) LINK(&all, &generated, DEVICE_GENERATED_COMMANDS_PROPERTIES_EXT);
    if (has.nvidia_cores) LINK(&all, &nvidia, SHADER_SM_BUILTINS_PROPERTIES_NV);
    if (has.amd_cores) LINK(&all, &amd, SHADER_CORE_PROPERTIES_AMD);
    vkGetPhysicalDeviceProperties2(adapter->handle, &all);
    adapter->accel.pNext = adapter->ray_pipeline.pNext = NULL;
    if (!(generated.supportedIndirectCommandsShaderStages &
          generated.supportedIndirectCommandsShaderStagesPipelineBinding &
          VK_SHADER_STAGE_COMPUTE_BIT))
        adapter->has_generated = false;

    wt_device_info *info = &adapter->info;
    snprintf(info->driver, sizeof info->driver, "%.100s %.150s", v12.driverName, v12.driverInfo);
    info->subgroup_size = v11.subgroupSize;
    VkSubgroupFeatureFlags operations =
        VK_SUBGROUP_FEATURE_BALLOT_BIT | VK_SUBGROUP_FEATURE_VOTE_BIT |
        VK_SUBGROUP_FEATURE_SHUFFLE_BIT | VK_SUBGROUP_FEATURE_ARITHMETIC_BIT;
    if (operations & ~v11.subgroupSupportedOperations)
        lack(adapter, "subgroup ballot, vote, shuffle and arithmetic");
    if (v13.maxSubgroupSize > WT_MAX_MATRIX_SUBGROUP) adapter->has_matrices = false;
    // lavapipe offers sides of 8 to wider subgroups too, but its compiler takes a side to be as
    // long as the subgroup, and crashes.
    if (v12.driverID == VK_DRIVER_ID_MESA_LLVMPIPE && v11.subgroupSize != 8)
        adapter->has_matrices = false;
    adapter->largest_buffer_bytes = WT_MIN(v11.maxMemoryAllocationSize, v13.maxBufferSize);
    read_promises(adapter, &v12);
    adapter->max_textures = texture_limit(&v12, info->type);

    uint32_t threads = nvidia.shaderSMCount * nvidia.shaderWarpsPerSM * v11.subgroupSize +
                       amd.shaderEngineCount * amd.shaderArraysPerEngineCount *
                           amd.computeUnitsPerShaderArray * amd.simdPerComputeUnit *
                           amd.wavefrontsPerSimd * amd.wavefrontSize;
    if (info->type == WT_DEVICE_CPU) threads = wt_thread_count() * 1024;
    adapter->resident_threads = threads ? threads : 1u << 17;
}

// Mipmaps are made by blits, which need a graphics queue.
bool wt_adapter_use_family(wt_adapter *adapter, uint32_t family) {
    VkQueueFamilyProperties families[MAX_FAMILIES];
    uint32_t count = MAX_FAMILIES;
    vkGetPhysicalDeviceQueueFamilyProperties(adapter->handle, &count, families);
    if (family >= count || !families[family].timestampValidBits ||
        (VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT) & ~families[family].queueFlags)
        return false;
    adapter->queue_family = family;
    adapter->timestamp_bits = families[family].timestampValidBits;
    return true;
}

static void find_queue(wt_adapter *adapter) {
    for (uint32_t family = 0; family < MAX_FAMILIES; family++)
        if (wt_adapter_use_family(adapter, family)) return;
    lack(adapter, "a queue with graphics, compute and timestamps");
}

wt_status wt_adapter_describe(VkInstance instance, VkPhysicalDevice handle, wt_adapter *adapter,
                              wt_error *error) {
    *adapter = (wt_adapter){.instance = instance, .handle = handle};
    read_identity(adapter);
    if (adapter->properties.apiVersion < VK_API_VERSION_1_3) {
        lack(adapter, "Vulkan 1.3");
        return WT_OK;
    }
    extension_set has = {0};
    WT_TRY(find_extensions(handle, &has, error));
    read_features(adapter, has);
    read_properties(adapter, has);
    find_queue(adapter);
    return WT_OK;
}

typedef struct request {
    wt_vulkan_needs needs;
    feature_chain chain;
    const char *extensions[17 + WT_SHARING_EXTENSIONS];
} request;

static void fill_request(request *r, const wt_adapter *adapter, wt_device_traits traits) {
    bool query = traits.query, pipeline = traits.pipeline;
    bool reconvergence = adapter->promises & WT_PROMISE_RECONVERGENCE;
    feature_chain *chain = &r->chain;
    start_features(chain, (extension_set){.query = query,
                                          .pipeline = pipeline,
                                          .statistics = adapter->has_statistics,
                                          .matrices = traits.matrix.m > 0,
                                          .reconvergence = reconvergence,
                                          .generated = traits.generated});
    for (size_t i = 0; i < WT_COUNT(required_features); i++) *required_feature(chain, i) = VK_TRUE;
    chain->core.features.shaderInt16 = adapter->has_int16;
    chain->v11.storageBuffer16BitAccess = adapter->has_storage16;
    chain->v12.shaderFloat16 = adapter->has_float16;
    chain->v12.vulkanMemoryModel = chain->v12.vulkanMemoryModelDeviceScope = traits.matrix.m > 0;
    // These count only where they are linked.
    chain->accel.accelerationStructure = chain->query.rayQuery = VK_TRUE;
    chain->pipeline.rayTracingPipeline = chain->pipeline.rayTracingPipelineTraceRaysIndirect =
        VK_TRUE;
    chain->matrices.cooperativeMatrix = chain->reconvergence.shaderMaximalReconvergence = VK_TRUE;
    chain->statistics.pipelineExecutableInfo = VK_TRUE;
    chain->maintenance5.maintenance5 = chain->generated.deviceGeneratedCommands = VK_TRUE;

    const char **extensions = r->extensions;
    uint32_t count = 0;
    if (query || pipeline) {
        extensions[count++] = VK_KHR_ACCELERATION_STRUCTURE_EXTENSION_NAME;
        extensions[count++] = VK_KHR_DEFERRED_HOST_OPERATIONS_EXTENSION_NAME;
    }
    if (query) extensions[count++] = VK_KHR_RAY_QUERY_EXTENSION_NAME;
    if (pipeline) extensions[count++] = VK_KHR_RAY_TRACING_PIPELINE_EXTENSION_NAME;
    if (adapter->has_statistics)
        extensions[count++] = VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME;
    if (traits.matrix.m) extensions[count++] = VK_KHR_COOPERATIVE_MATRIX_EXTENSION_NAME;
    if (reconvergence) extensions[count++] = VK_KHR_SHADER_MAXIMAL_RECONVERGENCE_EXTENSION_NAME;
    if (traits.generated) {
        extensions[count++] = VK_KHR_MAINTENANCE_5_EXTENSION_NAME;
        extensions[count++] = VK_EXT_DEVICE_GENERATED_COMMANDS_EXTENSION_NAME;
    }
    count += wt_sharing_extensions(&adapter->sharing, extensions + count);
    r->needs = (wt_vulkan_needs){adapter->queue_family, count,       extensions, &chain->core,
                                 &chain->v11,           &chain->v12, &chain->v13};
}

wt_status wt_adapter_needs(const wt_adapter *adapter, wt_device_traits traits,
                           wt_vulkan_needs **needs, wt_error *error) {
    request *r = malloc(sizeof *r);
    if (!r) return wt_fail_memory(error);
    fill_request(r, adapter, traits);
    *needs = &r->needs;
    return WT_OK;
}

void wt_vulkan_needs_destroy(wt_vulkan_needs *needs) {
    free(needs);
}

wt_status wt_adapter_open(const wt_adapter *adapter, wt_device_traits traits, VkDevice *device,
                          wt_error *error) {
    request r;
    fill_request(&r, adapter, traits);
    float priority = 1;
    VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                     .queueFamilyIndex = adapter->queue_family,
                                     .queueCount = 1,
                                     .pQueuePriorities = &priority};
    VkDeviceQueueCreateInfo queues[] = {queue, queue};
    queues[1].queueFamilyIndex = adapter->sharing.copy_family;
    VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                               .pNext = r.needs.features,
                               .queueCreateInfoCount = 1 + adapter->sharing.has_copy_queue,
                               .pQueueCreateInfos = queues,
                               .enabledExtensionCount = r.needs.extension_count,
                               .ppEnabledExtensionNames = r.extensions};
    VkDevice opened;
    WT_VK_TRY(vkCreateDevice(adapter->handle, &info, NULL, &opened), "open the device");
    *device = opened;
    return WT_OK;
}

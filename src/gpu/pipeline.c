// Compiling one kernel's Vulkan pipeline.
#include "gpu/pipeline.h"

#include "base/hash.h"
#include "base/vector.h"
#include "gpu/cache.h"
#include "gpu/context.h"
#include "gpu/promises.h"
#include "gpu/prune.h"

#include <string.h>

enum { RAYGEN, MISS, CLOSEST_HIT, ANY_HIT, INTERSECTION }; // as in wt_kernel_shader
enum { RAYGEN_GROUP, MISS_GROUP, TRIANGLE_GROUP, SHAPE_GROUP, GROUP_COUNT };

typedef struct stage_list {
    VkSpecializationMapEntry entries[WT_MAX_CONSTANTS];
    VkSpecializationInfo constants;
    VkPipelineShaderStageCreateInfo stages[WT_KERNEL_SHADERS];
    uint32_t count;
    uint32_t index_of[WT_KERNEL_SHADERS]; // in `stages`, or VK_SHADER_UNUSED_KHR
} stage_list;

static uint32_t promises_to_ask(const wt_device *device) {
    return device->adapter.keeps_promises ? 0 : device->adapter.promises;
}

static wt_status load_module(const wt_kernel *kernel, const wt_shader *shader,
                             VkShaderModule *module, wt_error *error) {
    VkShaderModuleCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO};
    const wt_device *device = kernel->device;
    wt_shader code = *shader;
    uint32_t *pruned = wt_prune(device, shader, kernel->desc.constants, &code.bytes);
    if (pruned) code.words = pruned;
    uint32_t *words = wt_promises_declare(&code, promises_to_ask(device), &info.codeSize);
    free(pruned);
    if (!words) return wt_fail_memory(error);
    info.pCode = words;
    VkResult result = vkCreateShaderModule(device->handle, &info, NULL, module);
    free(words);
    return wt_vk_check(result, "load a shader", error);
}

static wt_status load_stages(const wt_kernel *kernel, stage_list *list, wt_error *error) {
    static const VkShaderStageFlagBits ray_stages[] = {
        VK_SHADER_STAGE_RAYGEN_BIT_KHR, VK_SHADER_STAGE_MISS_BIT_KHR,
        VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR, VK_SHADER_STAGE_ANY_HIT_BIT_KHR,
        VK_SHADER_STAGE_INTERSECTION_BIT_KHR};
    for (uint32_t id = 0; id < WT_MAX_CONSTANTS; id++)
        list->entries[id] = (VkSpecializationMapEntry){id, id * 4, 4};
    list->constants = (VkSpecializationInfo){WT_MAX_CONSTANTS, list->entries,
                                             sizeof kernel->desc.constants, kernel->desc.constants};
    for (int i = 0; i < WT_KERNEL_SHADERS; i++) {
        const wt_shader *shader = wt_kernel_shader(&kernel->desc, i);
        list->index_of[i] = shader ? list->count : VK_SHADER_UNUSED_KHR;
        if (!shader) continue;
        VkShaderModule module;
        WT_TRY(load_module(kernel, shader, &module, error));
        list->stages[list->count++] = (VkPipelineShaderStageCreateInfo){
            .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
            .stage = kernel->traces_rays ? ray_stages[i] : VK_SHADER_STAGE_COMPUTE_BIT,
            .module = module,
            .pName = "main",
            .pSpecializationInfo = &list->constants};
    }
    return WT_OK;
}

static VkResult link_compute(const wt_kernel *kernel, const stage_list *list, VkPipelineCache cache,
                             VkPipelineCreateFlags flags, VkPipeline *pipeline) {
    const wt_device *device = kernel->device;
    VkPipelineCreateFlags2CreateInfoKHR selectable = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO_KHR,
        .flags = flags | VK_PIPELINE_CREATE_2_INDIRECT_BINDABLE_BIT_EXT};
    VkComputePipelineCreateInfo info = {.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                        .pNext = kernel->desc.selectable ? &selectable : NULL,
                                        .flags = flags,
                                        .stage = list->stages[0],
                                        .layout = device->pipeline_layout};
    return vkCreateComputePipelines(device->handle, cache, 1, &info, NULL, pipeline);
}

static VkResult link_rays(const wt_kernel *kernel, const stage_list *list, VkPipelineCache cache,
                          VkPipelineCreateFlags flags, VkPipeline *pipeline) {
    const wt_device *device = kernel->device;
    const uint32_t unused = VK_SHADER_UNUSED_KHR, *index_of = list->index_of;
    VkRayTracingShaderGroupCreateInfoKHR groups[GROUP_COUNT];
    for (int i = 0; i < GROUP_COUNT; i++) {
        bool hit = i >= TRIANGLE_GROUP;
        bool procedural = i == SHAPE_GROUP && index_of[INTERSECTION] != unused;
        groups[i] = (VkRayTracingShaderGroupCreateInfoKHR){
            .sType = VK_STRUCTURE_TYPE_RAY_TRACING_SHADER_GROUP_CREATE_INFO_KHR,
            .type = procedural ? VK_RAY_TRACING_SHADER_GROUP_TYPE_PROCEDURAL_HIT_GROUP_KHR
                    : hit      ? VK_RAY_TRACING_SHADER_GROUP_TYPE_TRIANGLES_HIT_GROUP_KHR
                               : VK_RAY_TRACING_SHADER_GROUP_TYPE_GENERAL_KHR,
            .generalShader = hit ? unused : index_of[i == RAYGEN_GROUP ? RAYGEN : MISS],
            .closestHitShader = hit ? index_of[CLOSEST_HIT] : unused,
            .anyHitShader = hit ? index_of[ANY_HIT] : unused,
            .intersectionShader = procedural ? index_of[INTERSECTION] : unused};
    }
    VkRayTracingPipelineCreateInfoKHR info = {
        .sType = VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR,
        .flags = flags,
        .stageCount = list->count,
        .pStages = list->stages,
        .groupCount = GROUP_COUNT,
        .pGroups = groups,
        .maxPipelineRayRecursionDepth = 1,
        .layout = device->pipeline_layout};
    return device->vkCreateRayTracingPipelinesKHR(device->handle, VK_NULL_HANDLE, cache, 1, &info,
                                                  NULL, pipeline);
}

static wt_status compile(const wt_kernel *kernel, VkPipelineCache cache,
                         VkPipelineCreateFlags flags, VkPipeline *pipeline, wt_error *error) {
    stage_list list = {0};
    wt_status status = load_stages(kernel, &list, error);
    if (status == WT_OK)
        status = wt_vk_check(
            (kernel->traces_rays ? link_rays : link_compute)(kernel, &list, cache, flags, pipeline),
            "compile it", error);
    for (uint32_t i = 0; i < list.count; i++)
        vkDestroyShaderModule(kernel->device->handle, list.stages[i].module, NULL);
    return status;
}

// A collision costs only time: the driver checks for itself what an entry holds.
static uint64_t cache_key(const wt_kernel *kernel) {
    const wt_device *device = kernel->device;
    const VkPhysicalDeviceProperties *properties = &device->adapter.properties;
    const uint32_t setting[] = {properties->vendorID,      properties->deviceID,
                                properties->driverVersion, device->traits.query,
                                device->traits.pipeline,   device->traits.generated,
                                kernel->desc.selectable,   promises_to_ask(device)};
    uint64_t key = wt_hash_bytes(0, properties->pipelineCacheUUID, VK_UUID_SIZE);
    key = wt_hash_bytes(key, setting, sizeof setting);
    for (int i = 0; i < WT_KERNEL_SHADERS; i++) {
        const wt_shader *shader = wt_kernel_shader(&kernel->desc, i);
        if (shader) key = wt_hash_bytes(key, shader->words, shader->bytes);
    }
    return wt_hash_bytes(key, kernel->desc.constants, sizeof kernel->desc.constants);
}

// Writes the cache's contents unless they are the size of what was loaded.
static bool store_if_changed(const wt_device *device, VkPipelineCache cache, uint64_t key,
                             size_t loaded_bytes) {
    size_t bytes = 0;
    if (vkGetPipelineCacheData(device->handle, cache, &bytes, NULL) != VK_SUCCESS ||
        bytes == loaded_bytes)
        return false;
    void *data = wt_allocate(bytes, 1);
    bool got = data && vkGetPipelineCacheData(device->handle, cache, &bytes, data) == VK_SUCCESS;
    if (got) wt_cache_store(device->cache_directory, key, data, bytes);
    free(data);
    return got;
}

static wt_status compile_cached(wt_kernel *kernel, wt_error *error) {
    const wt_device *device = kernel->device;
    if (!device->cache_directory)
        return compile(kernel, VK_NULL_HANDLE, 0, &kernel->pipeline, error);
    uint64_t key = cache_key(kernel);
    VkPipelineCacheCreateInfo info = {.sType = VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO};
    void *loaded = wt_cache_load(device->cache_directory, key, &info.initialDataSize);
    info.pInitialData = loaded;
    VkPipelineCache cache;
    if (vkCreatePipelineCache(device->handle, &info, NULL, &cache) != VK_SUCCESS)
        cache = VK_NULL_HANDLE;
    free(loaded);
    wt_status status = compile(kernel, cache, 0, &kernel->pipeline, error);
    if (status == WT_OK && cache)
        kernel->stored = store_if_changed(device, cache, key, info.initialDataSize);
    vkDestroyPipelineCache(device->handle, cache, NULL);
    return status;
}

// One record a group, each aligned so that it can start a region.
static wt_status create_table(wt_kernel *kernel, wt_error *error) {
    wt_device *device = kernel->device;
    const VkPhysicalDeviceRayTracingPipelinePropertiesKHR *rules = &device->adapter.ray_pipeline;
    uint64_t alignment = WT_MAX(rules->shaderGroupBaseAlignment, rules->shaderGroupHandleAlignment);
    uint64_t stride = wt_divide_up(rules->shaderGroupHandleSize, alignment) * alignment;
    WT_TRY(wt_buffer_create(device, GROUP_COUNT * stride, WT_MEMORY_TABLE, "a shader binding table",
                            &kernel->table, error));
    for (uint32_t i = 0; i < GROUP_COUNT; i++)
        WT_VK_TRY(device->vkGetRayTracingShaderGroupHandlesKHR(
                      device->handle, kernel->pipeline, i, 1, rules->shaderGroupHandleSize,
                      (char *)kernel->table.mapped + i * stride),
                  "read a shader group's handle");
    uint64_t base = kernel->table.address;
    kernel->raygen = (VkStridedDeviceAddressRegionKHR){base, stride, stride};
    kernel->miss = (VkStridedDeviceAddressRegionKHR){base + MISS_GROUP * stride, stride, stride};
    kernel->hit =
        (VkStridedDeviceAddressRegionKHR){base + TRIANGLE_GROUP * stride, stride, 2 * stride};
    return WT_OK;
}

wt_status wt_kernel_create(wt_device *device, const wt_kernel_desc *desc, wt_kernel **kernel,
                           wt_error *error) {
    wt_kernel *created = wt_allocate(1, sizeof *created);
    if (!created) return wt_fail_memory(error);
    *created = (wt_kernel){.device = device, .desc = *desc, .traces_rays = desc->miss != NULL};
    wt_status status = compile_cached(created, error);
    if (status == WT_OK && created->traces_rays) status = create_table(created, error);
    if (status == WT_OK)
        *kernel = created;
    else
        wt_kernel_destroy(created);
    return wt_error_context(error, status, "kernel %s", desc->shader->name);
}

void wt_kernel_destroy(wt_kernel *kernel) {
    if (!kernel) return;
    wt_buffer_release(&kernel->table);
    vkDestroyPipeline(kernel->device->handle, kernel->pipeline, NULL);
    free(kernel);
}

static uint32_t read_registers(const wt_device *device, VkPipeline pipeline) {
    VkPipelineExecutableInfoKHR executable = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR, .pipeline = pipeline};
    VkPipelineInfoKHR whole = {.sType = VK_STRUCTURE_TYPE_PIPELINE_INFO_KHR, .pipeline = pipeline};
    uint32_t count = 0;
    if (device->vkGetPipelineExecutablePropertiesKHR(device->handle, &whole, &count, NULL) < 0 ||
        !count)
        return 0;
    VkPipelineExecutableStatisticKHR statistics[64];
    count = WT_COUNT(statistics);
    for (uint32_t i = 0; i < count; i++)
        statistics[i] = (VkPipelineExecutableStatisticKHR){
            .sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR};
    if (device->vkGetPipelineExecutableStatisticsKHR(device->handle, &executable, &count,
                                                     statistics) < 0)
        return 0;
    // The names are the drivers' own: NVIDIA's, then Mesa's for AMD.
    for (uint32_t i = 0; i < count; i++)
        if (!strcmp(statistics[i].name, "Register Count") || !strcmp(statistics[i].name, "VGPRs"))
            return (uint32_t)statistics[i].value.u64;
    return 0;
}

// Compiles a second pipeline, because asking for statistics can make a driver bypass its caches.
uint32_t wt_kernel_registers(const wt_kernel *kernel) {
    const wt_device *device = kernel->device;
    VkPipeline pipeline = VK_NULL_HANDLE;
    if (!device->adapter.has_statistics || device->adapter.info.type == WT_DEVICE_CPU ||
        compile(kernel, VK_NULL_HANDLE, VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR, &pipeline,
                NULL) != WT_OK)
        return 0;
    uint32_t registers = read_registers(device, pipeline);
    vkDestroyPipeline(device->handle, pipeline, NULL);
    return registers;
}

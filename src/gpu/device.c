// Opening and closing a device.
#include "gpu/background.h"
#include "gpu/cache.h"
#include "gpu/context.h"
#include "gpu/group.h"
#include "gpu/matrix.h"
#include "gpu/pipeline.h"
#include "gpu/select.h"
#include "gpu/spare.h"
#include "interop/types.h"

// Small, so that little is allocated and not used. Whatever is over half of it stands alone.
enum { BLOCK_BYTES = 32 << 20 };

wt_device_desc wt_device_defaults(void) {
    return (wt_device_desc){.traversal = WT_TRAVERSAL_AUTO};
}

static wt_status choose_traits(const wt_adapter *adapter, const wt_device_desc *desc,
                               wt_device_traits *traits, wt_error *error) {
    const wt_device_info *info = &adapter->info;
    wt_traversal wanted =
        desc->traversal == WT_TRAVERSAL_AUTO ? info->auto_traversal : desc->traversal;
    bool query = wanted == WT_TRAVERSAL_QUERY, pipeline = wanted == WT_TRAVERSAL_PIPELINE;
    if ((query && !info->has_query) || (pipeline && !info->has_pipeline))
        return wt_fail(error, WT_ERROR_UNSUPPORTED,
                       "the %s traversal needs %s, which this device lacks; use compute",
                       query ? "query" : "pipeline",
                       query ? VK_KHR_RAY_QUERY_EXTENSION_NAME
                             : VK_KHR_RAY_TRACING_PIPELINE_EXTENSION_NAME);
    *traits = (wt_device_traits){
        .float16 = adapter->has_float16,
        .nearest_halves = adapter->nearest_halves,
        .query = query || (desc->all_traversals && info->has_query),
        .pipeline = pipeline || (desc->all_traversals && info->has_pipeline),
        .generated = desc->generated_commands && adapter->has_generated,
        .unified_memory = info->type == WT_DEVICE_INTEGRATED || info->type == WT_DEVICE_CPU,
        .resident_threads = adapter->resident_threads,
        .largest_buffer_bytes = adapter->largest_buffer_bytes};
    return desc->cooperative_matrices ? wt_matrix_choose(adapter, &traits->matrix, error) : WT_OK;
}

static wt_status create_allocator(wt_device *device, wt_error *error) {
    VmaAllocatorCreateInfo info = {.flags = VMA_ALLOCATOR_CREATE_BUFFER_DEVICE_ADDRESS_BIT |
                                            VMA_ALLOCATOR_CREATE_KHR_MAINTENANCE4_BIT,
                                   .physicalDevice = device->adapter.handle,
                                   .device = device->handle,
                                   .preferredLargeHeapBlockSize = BLOCK_BYTES,
                                   .instance = device->instance.handle,
                                   .vulkanApiVersion = VK_API_VERSION_1_3};
    return wt_vk_check(WT_WITH_SPARE(NULL, vmaCreateAllocator(&info, &device->allocator)),
                       "create the allocator", error);
}

static wt_status create_layout(wt_device *device, wt_error *error) {
    VkShaderStageFlags stages = VK_SHADER_STAGE_COMPUTE_BIT;
    if (device->traits.pipeline)
        stages |= VK_SHADER_STAGE_RAYGEN_BIT_KHR | VK_SHADER_STAGE_MISS_BIT_KHR |
                  VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR | VK_SHADER_STAGE_ANY_HIT_BIT_KHR |
                  VK_SHADER_STAGE_INTERSECTION_BIT_KHR;
    device->shader_stages = stages;
    VkDescriptorSetLayoutBinding bindings[] = {
        {WT_BINDING_ROOT, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 1, stages, NULL},
        {WT_BINDING_TEXTURES, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
         device->adapter.max_textures, stages, NULL}};
    // Nothing is updated after binding, but such arrays have far higher limits.
    VkDescriptorBindingFlags flags[] = {0, VK_DESCRIPTOR_BINDING_UPDATE_AFTER_BIND_BIT |
                                               VK_DESCRIPTOR_BINDING_PARTIALLY_BOUND_BIT |
                                               VK_DESCRIPTOR_BINDING_VARIABLE_DESCRIPTOR_COUNT_BIT};
    VkDescriptorSetLayoutBindingFlagsCreateInfo binding_flags = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO,
        .bindingCount = WT_COUNT(flags),
        .pBindingFlags = flags};
    VkDescriptorSetLayoutCreateInfo set = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
        .pNext = &binding_flags,
        .flags = VK_DESCRIPTOR_SET_LAYOUT_CREATE_UPDATE_AFTER_BIND_POOL_BIT,
        .bindingCount = WT_COUNT(bindings),
        .pBindings = bindings};
    WT_VK_CREATE(&device->set_layout,
                 vkCreateDescriptorSetLayout(device->handle, &set, NULL, &device->set_layout),
                 "create the descriptor set layout");
    VkPushConstantRange push = {stages, 0, WT_PUSH_BYTES};
    VkPipelineLayoutCreateInfo info = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                       .setLayoutCount = 1,
                                       .pSetLayouts = &device->set_layout,
                                       .pushConstantRangeCount = 1,
                                       .pPushConstantRanges = &push};
    WT_VK_CREATE(&device->pipeline_layout,
                 vkCreatePipelineLayout(device->handle, &info, NULL, &device->pipeline_layout),
                 "create the pipeline layout");
    return WT_OK;
}

static wt_status describe_sharing(wt_adapter *adapter, const wt_device_desc *desc,
                                  wt_error *error) {
    return desc->group.devices || desc->host_imports
               ? wt_sharing_describe(adapter->handle, &adapter->sharing, error)
               : WT_OK;
}

static wt_status open_device(wt_device *device, const wt_device_desc *desc, wt_error *error) {
    WT_TRY(choose_traits(&device->adapter, desc, &device->traits, error));
    device->traits.borrowed = device->borrowed;
    WT_TRY(describe_sharing(&device->adapter, desc, error));
    device->adapter.sharing.has_copy_queue &= !device->borrowed;
    if (!device->borrowed) {
        WT_TRY(wt_adapter_open(&device->adapter, device->traits, &device->handle, error));
        vkGetDeviceQueue(device->handle, device->adapter.queue_family, 0, &device->queue);
    }
#define LOAD_FUNCTION(name) device->name = (PFN_##name)vkGetDeviceProcAddr(device->handle, #name);
    WT_EXTENSION_FUNCTIONS(LOAD_FUNCTION)
    // A CPU driver compiles a kernel when it first runs, and that counts towards the wait.
    device->timeout_seconds = device->adapter.info.type == WT_DEVICE_CPU ? 1800 : 60;
    device->cache_directory = wt_cache_directory(desc->cache_directory);
    WT_TRY(create_allocator(device, error));
    return create_layout(device, error);
}

static wt_status describe(VkInstance instance, VkPhysicalDevice handle, wt_adapter *adapter,
                          wt_error *error) {
    if (!instance || !handle)
        return wt_fail(error, WT_ERROR_INVALID_ARGUMENT, "the instance or physical device is null");
    WT_TRY(wt_adapter_describe(instance, handle, adapter, error));
    if (!*adapter->info.lacks) return WT_OK;
    return wt_fail(error, WT_ERROR_UNSUPPORTED, "%s lacks %s", adapter->info.name,
                   adapter->info.lacks);
}

wt_status wt_vulkan_needs_create(VkInstance instance, VkPhysicalDevice physical_device,
                                 const wt_device_desc *desc, wt_vulkan_needs **needs,
                                 wt_error *error) {
    wt_adapter adapter;
    wt_device_traits traits;
    *needs = NULL;
    WT_TRY(describe(instance, physical_device, &adapter, error));
    WT_TRY(choose_traits(&adapter, desc, &traits, error));
    WT_TRY(describe_sharing(&adapter, desc, error));
    return wt_adapter_needs(&adapter, traits, needs, error);
}

static wt_status borrow(wt_device *device, const wt_vulkan_handles *handles, wt_error *error) {
    device->borrowed = true;
    if (!handles->device || !handles->queue)
        return wt_fail(error, WT_ERROR_INVALID_ARGUMENT, "the Vulkan device or queue is null");
    WT_TRY(describe(handles->instance, handles->physical_device, &device->adapter, error));
    if (!wt_adapter_use_family(&device->adapter, handles->queue_family))
        return wt_fail(error, WT_ERROR_UNSUPPORTED,
                       "%s: queue family %u lacks graphics, compute or timestamps",
                       device->adapter.info.name, handles->queue_family);
    device->instance.handle = handles->instance;
    device->handle = handles->device;
    device->queue = handles->queue;
    return WT_OK;
}

// Opens its own Vulkan device if `handles` is null.
static wt_status create(const wt_vulkan_handles *handles, const wt_device_desc *desc,
                        wt_device **device, wt_error *error) {
    if (!desc || !device)
        return wt_fail(error, WT_ERROR_INVALID_ARGUMENT, "wt_device_create: a null argument");
    *device = NULL;
    if ((unsigned)desc->traversal > WT_TRAVERSAL_COMPUTE)
        return wt_fail(error, WT_ERROR_INVALID_ARGUMENT, "unknown traversal %d", desc->traversal);
    wt_device *created = wt_allocate_zeroed(1, sizeof *created);
    if (!created) return wt_fail_memory(error);
    created->log = desc->log;
    created->owner = created;
    created->kernel_lock = created->queue_lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    created->compiled = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    wt_status status =
        handles ? borrow(created, handles, error)
                : wt_select_adapter(desc->select, desc->validation ? &created->log : NULL,
                                    desc->log, &created->instance, &created->adapter, error);
    if (status == WT_OK)
        status = wt_error_context(error, open_device(created, desc, error), "%s",
                                  created->adapter.info.name);
    if (status == WT_OK)
        *device = created;
    else
        wt_device_destroy(created);
    return status;
}

wt_status wt_device_create_member(const wt_device_desc *desc, wt_device **device, wt_error *error) {
    return create(NULL, desc, device, error);
}

static wt_status create_primary(const wt_vulkan_handles *handles, const wt_device_desc *desc,
                                wt_device **device, wt_error *error) {
    if (!desc || !device || !desc->group.devices) return create(handles, desc, device, error);
    *device = NULL;
    wt_selects selects;
    WT_TRY(wt_group_check(desc, &selects, error));
    wt_device_desc first = *desc;
    first.select = selects.count ? selects.items[0] : NULL;
    WT_TRY(create(handles, &first, device, error));
    wt_status status = wt_group_create(*device, desc, &selects, &(*device)->group, error);
    if (status == WT_OK) return WT_OK;
    wt_device_destroy(*device);
    *device = NULL;
    return status;
}

wt_status wt_device_create(const wt_device_desc *desc, wt_device **device, wt_error *error) {
    return create_primary(NULL, desc, device, error);
}

wt_status wt_device_create_on(const wt_vulkan_handles *handles, const wt_device_desc *desc,
                              wt_device **device, wt_error *error) {
    return create_primary(handles ? handles : &(wt_vulkan_handles){0}, desc, device, error);
}

wt_vulkan_handles wt_device_get_vulkan(const wt_device *device) {
    return (wt_vulkan_handles){device->instance.handle, device->adapter.handle, device->handle,
                               device->queue, device->adapter.queue_family};
}

void wt_device_lock_queue(wt_device *device) {
    pthread_mutex_lock(&device->owner->queue_lock);
}

void wt_device_unlock_queue(wt_device *device) {
    pthread_mutex_unlock(&device->owner->queue_lock);
}

wt_status wt_device_share(wt_device *device, wt_device **shared, wt_error *error) {
    wt_device *made = *shared = malloc(sizeof *made);
    if (!made) return wt_fail_memory(error);
    *made = (wt_device){.owner = device->owner,
                        .log = device->log,
                        .instance = device->instance,
                        .adapter = device->adapter,
                        .traits = device->traits,
                        .handle = device->handle,
                        .queue = device->queue,
                        .allocator = device->allocator,
                        .shader_stages = device->shader_stages,
                        .set_layout = device->set_layout,
                        .pipeline_layout = device->pipeline_layout,
                        .timeout_seconds = device->timeout_seconds};
    made->traits.shared = true;
#define COPY_FUNCTION(name) made->name = device->name;
    WT_EXTENSION_FUNCTIONS(COPY_FUNCTION)
    return WT_OK;
}

void wt_device_destroy(wt_device *device) {
    if (!device) return;
    wt_group_destroy(device->group);
    wt_uploader_release(&device->uploader);
    if (device->owner != device) {
        free(device);
        return;
    }
    wt_kernels_settle(device);
    if (device->stalled) return; // closing the device would wait for ever
    for (size_t i = 0; i < device->kernels.count; i++) wt_kernel_destroy(device->kernels.items[i]);
    if (device->handle) {
        vkDestroyPipelineLayout(device->handle, device->pipeline_layout, NULL);
        vkDestroyDescriptorSetLayout(device->handle, device->set_layout, NULL);
        vmaDestroyAllocator(device->allocator);
        if (!device->borrowed) vkDestroyDevice(device->handle, NULL);
    }
    if (!device->borrowed) wt_instance_release(&device->instance);
    pthread_cond_destroy(&device->compiled);
    pthread_mutex_destroy(&device->kernel_lock);
    pthread_mutex_destroy(&device->queue_lock);
    free(device->kernels.items);
    free(device->requested.items);
    free(device->cache_directory);
    free(device);
}

const wt_device_info *wt_device_get_info(const wt_device *device) {
    return &device->adapter.info;
}

wt_device_traits wt_device_get_traits(const wt_device *device) {
    return device->traits;
}

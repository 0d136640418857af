// The descriptor set through which kernels reach the root struct and the textures.
#include "gpu/bindings.h"

#include "base/vector.h"
#include "gpu/context.h"
#include "interop/types.h"

static wt_status check_views(const wt_texture_view *views, uint32_t view_count,
                             uint32_t source_count, wt_error *error) {
    for (uint32_t i = 0; i < view_count; i++)
        if (views[i].source >= source_count || (unsigned)views[i].wrap_u > WT_WRAP_MIRROR ||
            (unsigned)views[i].wrap_v > WT_WRAP_MIRROR ||
            (unsigned)views[i].filter > WT_FILTER_NEAREST)
            return wt_fail(error, WT_ERROR_INVALID_ARGUMENT,
                           "texture %u: its image, wrap mode or filter does not exist", i);
    return WT_OK;
}

static wt_status get_sampler(wt_bindings *bindings, const wt_texture_view *view, VkSampler *sampler,
                             wt_error *error) {
    static const VkSamplerAddressMode modes[] = {
        [WT_WRAP_REPEAT] = VK_SAMPLER_ADDRESS_MODE_REPEAT,
        [WT_WRAP_CLAMP] = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE,
        [WT_WRAP_MIRROR] = VK_SAMPLER_ADDRESS_MODE_MIRRORED_REPEAT};
    VkSampler *kept = &bindings->samplers[(view->wrap_u * 3 + view->wrap_v) * 2 + view->filter];
    if (!*kept) {
        bool linear = view->filter == WT_FILTER_LINEAR;
        VkSamplerCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                                    .magFilter = linear ? VK_FILTER_LINEAR : VK_FILTER_NEAREST,
                                    .minFilter = linear ? VK_FILTER_LINEAR : VK_FILTER_NEAREST,
                                    .mipmapMode = linear ? VK_SAMPLER_MIPMAP_MODE_LINEAR
                                                         : VK_SAMPLER_MIPMAP_MODE_NEAREST,
                                    .addressModeU = modes[view->wrap_u],
                                    .addressModeV = modes[view->wrap_v],
                                    .maxLod = VK_LOD_CLAMP_NONE};
        WT_VK_CREATE(kept, vkCreateSampler(bindings->device->handle, &info, NULL, kept),
                     "create a sampler");
    }
    *sampler = *kept;
    return WT_OK;
}

static wt_status allocate_set(wt_bindings *bindings, uint32_t texture_count, wt_error *error) {
    const wt_device *device = bindings->device;
    VkDescriptorPoolSize sizes[] = {{VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 1},
                                    {VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, texture_count}};
    VkDescriptorPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                       .flags = VK_DESCRIPTOR_POOL_CREATE_UPDATE_AFTER_BIND_BIT,
                                       .maxSets = 1,
                                       .poolSizeCount = WT_COUNT(sizes),
                                       .pPoolSizes = sizes};
    WT_VK_CREATE(&bindings->pool,
                 vkCreateDescriptorPool(device->handle, &pool, NULL, &bindings->pool),
                 "create a descriptor pool");
    VkDescriptorSetVariableDescriptorCountAllocateInfo count = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_VARIABLE_DESCRIPTOR_COUNT_ALLOCATE_INFO,
        .descriptorSetCount = 1,
        .pDescriptorCounts = &texture_count};
    VkDescriptorSetAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                        .pNext = &count,
                                        .descriptorPool = bindings->pool,
                                        .descriptorSetCount = 1,
                                        .pSetLayouts = &device->set_layout};
    return wt_vk_check(vkAllocateDescriptorSets(device->handle, &info, &bindings->set),
                       "allocate a descriptor set", error);
}

static void write_descriptor(const wt_bindings *bindings, VkWriteDescriptorSet write) {
    write.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET;
    write.dstSet = bindings->set;
    write.descriptorCount = 1;
    vkUpdateDescriptorSets(bindings->device->handle, 1, &write, 0, NULL);
}

wt_status wt_bindings_set_view(wt_bindings *bindings, uint32_t index, wt_texture_view view,
                               wt_error *error) {
    const wt_sampled_image *source = &bindings->images.items[view.source];
    VkDescriptorImageInfo image = {.imageView = source->view,
                                   .imageLayout = VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL};
    WT_TRY(get_sampler(bindings, &view, &image.sampler, error));
    write_descriptor(bindings, (VkWriteDescriptorSet){.dstBinding = WT_BINDING_TEXTURES,
                                                      .dstArrayElement = index,
                                                      .descriptorType =
                                                          VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
                                                      .pImageInfo = &image});
    bindings->views.items[index] = (wt_bound_view){view, source->serial};
    return WT_OK;
}

wt_status wt_bindings_reserve(wt_bindings *bindings, uint32_t view_count, wt_error *error) {
    const wt_adapter *adapter = &bindings->device->adapter;
    if (view_count > adapter->max_textures)
        return wt_fail(error, WT_ERROR_LIMIT, "%u textures, but %s allows at most %u", view_count,
                       adapter->info.name, adapter->max_textures);
    uint32_t old_count = (uint32_t)bindings->views.count;
    if (bindings->set && view_count <= old_count) return WT_OK;
    uint32_t count = WT_MIN(WT_MAX(view_count, 2 * old_count + 1), adapter->max_textures);
    while (bindings->views.count < count)
        if (!wt_array_push(&bindings->views, (wt_bound_view){0})) return wt_fail_memory(error);
    vkDestroyDescriptorPool(bindings->device->handle, bindings->pool, NULL);
    bindings->pool = VK_NULL_HANDLE;
    WT_TRY(allocate_set(bindings, count, error));
    VkDescriptorBufferInfo root = {bindings->root.handle, 0, WT_ROOT_BYTES};
    write_descriptor(bindings,
                     (VkWriteDescriptorSet){.dstBinding = WT_BINDING_ROOT,
                                            .descriptorType = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER,
                                            .pBufferInfo = &root});
    for (uint32_t i = 0; i < old_count; i++) {
        wt_bound_view bound = bindings->views.items[i];
        if (bound.serial && bound.serial == bindings->images.items[bound.view.source].serial)
            WT_TRY(wt_bindings_set_view(bindings, i, bound.view, error));
    }
    return WT_OK;
}

wt_status wt_bindings_set_image(wt_bindings *bindings, uint32_t index,
                                const wt_texture_source *source, wt_error *error) {
    while (bindings->images.count <= index)
        if (!wt_array_push(&bindings->images, (wt_sampled_image){0})) return wt_fail_memory(error);
    wt_sampled_image *image = &bindings->images.items[index];
    WT_TRY(wt_sampled_image_upload(bindings->device, source, image, error));
    image->serial = ++bindings->last_serial;
    return WT_OK;
}

void wt_bindings_drop_image(wt_bindings *bindings, uint32_t index) {
    if (index < bindings->images.count)
        wt_sampled_image_release(bindings->device, &bindings->images.items[index]);
}

static wt_status fill(wt_bindings *bindings, const wt_texture_source *sources,
                      uint32_t source_count, const wt_texture_view *views, uint32_t view_count,
                      wt_error *error) {
    WT_TRY(wt_buffer_create(bindings->device, WT_ROOT_BYTES, WT_MEMORY_DEVICE, "the root struct",
                            &bindings->root, error));
    WT_TRY(wt_bindings_reserve(bindings, view_count, error));
    WT_TRY(check_views(views, view_count, source_count, error));
    for (uint32_t i = 0; i < source_count; i++)
        WT_TRY(wt_error_context(error, wt_bindings_set_image(bindings, i, &sources[i], error),
                                "texture image %u", i));
    for (uint32_t i = 0; i < view_count; i++)
        WT_TRY(wt_bindings_set_view(bindings, i, views[i], error));
    return WT_OK;
}

wt_status wt_bindings_create(wt_device *device, const wt_texture_source *sources,
                             uint32_t source_count, const wt_texture_view *views,
                             uint32_t view_count, wt_bindings **bindings, wt_error *error) {
    *bindings = NULL;
    wt_bindings *created = wt_allocate_zeroed(1, sizeof *created);
    if (!created) return wt_fail_memory(error);
    created->device = device;
    wt_status status = fill(created, sources, source_count, views, view_count, error);
    if (status == WT_OK)
        *bindings = created;
    else
        wt_bindings_destroy(created);
    return status;
}

void wt_bindings_destroy(wt_bindings *bindings) {
    if (!bindings) return;
    wt_device *device = bindings->device;
    if (!device->stalled) {
        vkDestroyDescriptorPool(device->handle, bindings->pool, NULL);
        for (size_t i = 0; i < WT_COUNT(bindings->samplers); i++)
            vkDestroySampler(device->handle, bindings->samplers[i], NULL);
    }
    for (uint32_t i = 0; i < bindings->images.count; i++) wt_bindings_drop_image(bindings, i);
    wt_buffer_release(&bindings->root);
    free(bindings->images.items);
    free(bindings->views.items);
    free(bindings);
}

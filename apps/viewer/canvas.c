#include "canvas.h"

#include "canvas_frag.h"
#include "canvas_vert.h"

static wt_status create_bindings(canvas *c, VkDevice device, wt_error *error) {
    VkSamplerCreateInfo sampler = {.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                                   .magFilter = VK_FILTER_LINEAR,
                                   .minFilter = VK_FILTER_LINEAR,
                                   .addressModeU = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE,
                                   .addressModeV = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE};
    VK_TRY(vkCreateSampler(device, &sampler, NULL, &c->sampler), "create a sampler");
    const VkDescriptorType type = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
    VkDescriptorSetLayoutBinding binding = {0, type, 1, VK_SHADER_STAGE_FRAGMENT_BIT, &c->sampler};
    VkDescriptorSetLayoutCreateInfo set_layout = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
        .bindingCount = 1,
        .pBindings = &binding};
    VK_TRY(vkCreateDescriptorSetLayout(device, &set_layout, NULL, &c->set_layout),
           "bind a picture");
    VkDescriptorPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                       .maxSets = 1,
                                       .poolSizeCount = 1,
                                       .pPoolSizes = &(VkDescriptorPoolSize){type, 1}};
    VK_TRY(vkCreateDescriptorPool(device, &pool, NULL, &c->pool), "bind a picture");
    VkDescriptorSetAllocateInfo set = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                       .descriptorPool = c->pool,
                                       .descriptorSetCount = 1,
                                       .pSetLayouts = &c->set_layout};
    VK_TRY(vkAllocateDescriptorSets(device, &set, &c->set), "bind a picture");
    VkPushConstantRange push = {VK_SHADER_STAGE_FRAGMENT_BIT, 0, sizeof(struct canvas_push)};
    VkPipelineLayoutCreateInfo layout = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                         .setLayoutCount = 1,
                                         .pSetLayouts = &c->set_layout,
                                         .pushConstantRangeCount = 1,
                                         .pPushConstantRanges = &push};
    return vulkan_check(vkCreatePipelineLayout(device, &layout, NULL, &c->layout), "bind a picture",
                        error);
}

// Its module is null after a failure.
static VkPipelineShaderStageCreateInfo make_stage(VkDevice device, VkShaderStageFlagBits kind,
                                                  const uint32_t *code, size_t bytes) {
    VkPipelineShaderStageCreateInfo stage = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
        .stage = kind,
        .pName = "main"};
    VkShaderModuleCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = bytes, .pCode = code};
    if (vkCreateShaderModule(device, &info, NULL, &stage.module) != VK_SUCCESS)
        stage.module = VK_NULL_HANDLE;
    return stage;
}

wt_status canvas_prepare(canvas *c, const screen *s, VkFormat format, wt_error *error) {
    if (!c->layout) TRY(create_bindings(c, s->device, error));
    vkDestroyPipeline(s->device, c->pipeline, NULL);
    c->pipeline = VK_NULL_HANDLE;
    VkPipelineShaderStageCreateInfo stages[] = {
        make_stage(s->device, VK_SHADER_STAGE_VERTEX_BIT, canvas_vert, sizeof canvas_vert),
        make_stage(s->device, VK_SHADER_STAGE_FRAGMENT_BIT, canvas_frag, sizeof canvas_frag)};
    const VkDynamicState dynamic[] = {VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR};
    // clang-format off
#define STATE(Name, NAME, ...) \
    &(VkPipeline##Name##CreateInfo){VK_STRUCTURE_TYPE_PIPELINE_##NAME##_CREATE_INFO, __VA_ARGS__}
    VkGraphicsPipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
        .pNext = STATE(Rendering, RENDERING, .colorAttachmentCount = 1,
                       .pColorAttachmentFormats = &format),
        .stageCount = COUNT(stages),
        .pStages = stages,
        .pVertexInputState = STATE(VertexInputState, VERTEX_INPUT_STATE, .flags = 0),
        .pInputAssemblyState = STATE(InputAssemblyState, INPUT_ASSEMBLY_STATE,
                                     .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST),
        .pViewportState = STATE(ViewportState, VIEWPORT_STATE, .viewportCount = 1,
                                .scissorCount = 1),
        .pRasterizationState = STATE(RasterizationState, RASTERIZATION_STATE, .lineWidth = 1),
        .pMultisampleState = STATE(MultisampleState, MULTISAMPLE_STATE,
                                   .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT),
        .pColorBlendState = STATE(ColorBlendState, COLOR_BLEND_STATE, .attachmentCount = 1,
            .pAttachments = &(VkPipelineColorBlendAttachmentState){.colorWriteMask = 15}),
        .pDynamicState = STATE(DynamicState, DYNAMIC_STATE, .dynamicStateCount = COUNT(dynamic),
                               .pDynamicStates = dynamic),
        .layout = c->layout};
    // clang-format on
    VkResult result =
        stages[0].module && stages[1].module
            ? vkCreateGraphicsPipelines(s->device, VK_NULL_HANDLE, 1, &info, NULL, &c->pipeline)
            : VK_ERROR_OUT_OF_HOST_MEMORY;
    for (size_t i = 0; i < COUNT(stages); i++)
        vkDestroyShaderModule(s->device, stages[i].module, NULL);
    return vulkan_check(result, "compile its shaders", error);
}

static wt_status replace_image(canvas *c, const screen *s, const picture_info *picture,
                               wt_error *error) {
    screen_release_image(s, &c->image);
    c->info.width = 0;
    TRY(screen_create_image(s, (VkExtent2D){picture->width, picture->height}, picture->format,
                            VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT, &c->image,
                            error));
    VkDescriptorImageInfo image = {.imageView = c->image.view,
                                   .imageLayout = VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL};
    VkWriteDescriptorSet write = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                  .dstSet = c->set,
                                  .descriptorCount = 1,
                                  .descriptorType = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
                                  .pImageInfo = &image};
    vkUpdateDescriptorSets(s->device, 1, &write, 0, NULL);
    return WT_OK;
}

wt_status canvas_load(canvas *c, const screen *s, const sheet *picture, wt_error *error) {
    const picture_info *info = &picture->info;
    if (info->width != c->info.width || info->height != c->info.height ||
        info->format != c->info.format)
        TRY(replace_image(c, s, info, error));
    c->info = *info;
    const VkImageLayout filling = VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL;
    VkBufferImageCopy region = {.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                .imageExtent = {info->width, info->height, 1}};
    screen_transition(s, c->image.handle, VK_IMAGE_LAYOUT_UNDEFINED, filling);
    vkCmdCopyBufferToImage(s->commands, picture->on_screen.handle, c->image.handle, filling, 1,
                           &region);
    screen_transition(s, c->image.handle, filling, VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL);
    return WT_OK;
}

void canvas_draw(const canvas *c, const screen *s, VkViewport place, VkExtent2D target,
                 struct canvas_push push) {
    if (!c->info.width) return;
    push.tonemap = c->info.format == VK_FORMAT_R8G8B8A8_UNORM ? TONEMAP_DONE : (int)c->info.tonemap;
    const VkPipelineBindPoint graphics = VK_PIPELINE_BIND_POINT_GRAPHICS;
    vkCmdBindPipeline(s->commands, graphics, c->pipeline);
    vkCmdBindDescriptorSets(s->commands, graphics, c->layout, 0, 1, &c->set, 0, NULL);
    vkCmdPushConstants(s->commands, c->layout, VK_SHADER_STAGE_FRAGMENT_BIT, 0, sizeof push, &push);
    vkCmdSetViewport(s->commands, 0, 1, &place);
    vkCmdSetScissor(s->commands, 0, 1, &(VkRect2D){.extent = target});
    vkCmdDraw(s->commands, 3, 1, 0, 0);
}

void canvas_release(canvas *c, const screen *s) {
    screen_release_image(s, &c->image);
    vkDestroyPipeline(s->device, c->pipeline, NULL);
    vkDestroyPipelineLayout(s->device, c->layout, NULL);
    vkDestroyDescriptorPool(s->device, c->pool, NULL);
    vkDestroyDescriptorSetLayout(s->device, c->set_layout, NULL);
    vkDestroySampler(s->device, c->sampler, NULL);
    *c = (canvas){0};
}

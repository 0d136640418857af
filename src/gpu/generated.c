#include "gpu/generated.h"

#include "gpu/context.h"
#include "gpu/pipeline.h"
#include "interop/command.h"

struct wt_generated {
    wt_device *device;
    const wt_kernel *initial; // in slot 0, and bound when the commands start
    uint32_t count;
    VkIndirectExecutionSetEXT set;
    VkIndirectCommandsLayoutEXT layout;
    wt_buffer scratch; // the preprocess buffer; zeroed if the driver needs none
};

// NVIDIA's driver 580 crashes on an empty slot, and launches wrongly if a kernel fills two.
static wt_status create_set(wt_generated *g, const wt_kernel *const *kernels, wt_error *error) {
    const wt_device *device = g->device;
    if (!g->count)
        return wt_fail(error, WT_ERROR_INVALID_ARGUMENT, "an execution set has no kernel");
    g->initial = kernels[0];
    VkIndirectExecutionSetPipelineInfoEXT pipelines = {
        .sType = VK_STRUCTURE_TYPE_INDIRECT_EXECUTION_SET_PIPELINE_INFO_EXT,
        .initialPipeline = g->initial->pipeline,
        .maxPipelineCount = g->count};
    VkIndirectExecutionSetCreateInfoEXT info = {
        .sType = VK_STRUCTURE_TYPE_INDIRECT_EXECUTION_SET_CREATE_INFO_EXT,
        .type = VK_INDIRECT_EXECUTION_SET_INFO_TYPE_PIPELINES_EXT,
        .info.pPipelineInfo = &pipelines};
    WT_VK_CREATE(&g->set,
                 device->vkCreateIndirectExecutionSetEXT(device->handle, &info, NULL, &g->set),
                 "create an execution set");
    for (uint32_t i = 1; i < g->count; i++) {
        VkWriteIndirectExecutionSetPipelineEXT write = {
            .sType = VK_STRUCTURE_TYPE_WRITE_INDIRECT_EXECUTION_SET_PIPELINE_EXT,
            .index = i,
            .pipeline = kernels[i]->pipeline};
        device->vkUpdateIndirectExecutionSetPipelineEXT(device->handle, g->set, 1, &write);
    }
    return WT_OK;
}

static wt_status create_layout(wt_generated *g, wt_error *error) {
    const wt_device *device = g->device;
    const VkIndirectCommandsExecutionSetTokenEXT choice = {
        VK_INDIRECT_EXECUTION_SET_INFO_TYPE_PIPELINES_EXT, VK_SHADER_STAGE_COMPUTE_BIT};
    const VkIndirectCommandsLayoutTokenEXT tokens[] = {
        {.sType = VK_STRUCTURE_TYPE_INDIRECT_COMMANDS_LAYOUT_TOKEN_EXT,
         .type = VK_INDIRECT_COMMANDS_TOKEN_TYPE_EXECUTION_SET_EXT,
         .data.pExecutionSet = &choice,
         .offset = offsetof(wt_gpu_command, kernel)},
        {.sType = VK_STRUCTURE_TYPE_INDIRECT_COMMANDS_LAYOUT_TOKEN_EXT,
         .type = VK_INDIRECT_COMMANDS_TOKEN_TYPE_DISPATCH_EXT,
         .offset = offsetof(wt_gpu_command, groups)}};
    VkIndirectCommandsLayoutCreateInfoEXT info = {
        .sType = VK_STRUCTURE_TYPE_INDIRECT_COMMANDS_LAYOUT_CREATE_INFO_EXT,
        .flags = VK_INDIRECT_COMMANDS_LAYOUT_USAGE_UNORDERED_SEQUENCES_BIT_EXT,
        .shaderStages = VK_SHADER_STAGE_COMPUTE_BIT,
        .indirectStride = sizeof(wt_gpu_command),
        .pipelineLayout = device->pipeline_layout,
        .tokenCount = WT_COUNT(tokens),
        .pTokens = tokens};
    WT_VK_CREATE(&g->layout,
                 device->vkCreateIndirectCommandsLayoutEXT(device->handle, &info, NULL, &g->layout),
                 "create a layout of generated commands");
    return WT_OK;
}

// What the driver needs depends on the set's contents, so this comes last.
static wt_status create_scratch(wt_generated *g, wt_error *error) {
    VkGeneratedCommandsMemoryRequirementsInfoEXT info = {
        .sType = VK_STRUCTURE_TYPE_GENERATED_COMMANDS_MEMORY_REQUIREMENTS_INFO_EXT,
        .indirectExecutionSet = g->set,
        .indirectCommandsLayout = g->layout,
        .maxSequenceCount = g->count};
    VkMemoryRequirements2 needs = {.sType = VK_STRUCTURE_TYPE_MEMORY_REQUIREMENTS_2};
    g->device->vkGetGeneratedCommandsMemoryRequirementsEXT(g->device->handle, &info, &needs);
    if (!needs.memoryRequirements.size) return WT_OK;
    return wt_buffer_create_preprocess(g->device, needs.memoryRequirements, &g->scratch, error);
}

wt_status wt_generated_create(wt_device *device, const wt_kernel *const *kernels, uint32_t count,
                              wt_generated **generated, wt_error *error) {
    *generated = NULL;
    wt_generated *created = wt_allocate(1, sizeof *created);
    if (!created) return wt_fail_memory(error);
    *created = (wt_generated){.device = device, .count = count};
    wt_status status = create_set(created, kernels, error);
    if (status == WT_OK) status = create_layout(created, error);
    if (status == WT_OK) status = create_scratch(created, error);
    if (status == WT_OK)
        *generated = created;
    else
        wt_generated_destroy(created);
    return status;
}

void wt_generated_destroy(wt_generated *generated) {
    if (!generated) return;
    const wt_device *device = generated->device;
    wt_buffer_release(&generated->scratch);
    if (generated->layout && !device->stalled)
        device->vkDestroyIndirectCommandsLayoutEXT(device->handle, generated->layout, NULL);
    if (generated->set && !device->stalled)
        device->vkDestroyIndirectExecutionSetEXT(device->handle, generated->set, NULL);
    free(generated);
}

void wt_generated_launch(const wt_generated *g, wt_commands *commands, uint64_t list,
                         uint64_t count) {
    // Recycling the scratch memory takes a barrier that covers the preprocessing stage.
    wt_commands_full_barrier(commands);
    wt_commands_bind_kernel(commands, g->initial);
    VkGeneratedCommandsInfoEXT info = {.sType = VK_STRUCTURE_TYPE_GENERATED_COMMANDS_INFO_EXT,
                                       .shaderStages = VK_SHADER_STAGE_COMPUTE_BIT,
                                       .indirectExecutionSet = g->set,
                                       .indirectCommandsLayout = g->layout,
                                       .indirectAddress = list,
                                       .indirectAddressSize = g->count * sizeof(wt_gpu_command),
                                       .preprocessAddress = g->scratch.address,
                                       .preprocessSize = g->scratch.bytes,
                                       .maxSequenceCount = g->count,
                                       .sequenceCountAddress = count};
    g->device->vkCmdExecuteGeneratedCommandsEXT(wt_commands_handle(commands), VK_FALSE, &info);
    wt_commands_bind_kernel(commands, NULL);
}

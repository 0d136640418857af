// The SPIR-V module: specialises a shader ahead of the driver, with SPIRV-Tools.
#include "gpu/spirv_module.h"

#include <spirv-tools/libspirv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

__attribute__((visibility("default"))) wt_spirv_pruner wt_spirv_prune;

uint32_t *wt_spirv_prune(const wt_shader *shader, const uint32_t *constants, size_t *bytes) {
    char values[64 + 16 * WT_MAX_CONSTANTS] = "--set-spec-const-default-value=";
    for (uint32_t id = 0; id < WT_MAX_CONSTANTS; id++)
        if (shader->constant_mask >> id & 1)
            snprintf(values + strlen(values), 16, "%u:%u ", id, constants[id]);
    const char *passes[] = {values,  "--freeze-spec-const",       "--fold-spec-const-op-composite",
                            "--ccp", "--eliminate-dead-branches", "--eliminate-dead-functions"};
    spv_optimizer_t *optimizer = spvOptimizerCreate(SPV_ENV_VULKAN_1_3);
    spv_optimizer_options options = spvOptimizerOptionsCreate();
    spvOptimizerOptionsSetRunValidator(options, false);
    spv_binary result = NULL;
    uint32_t *words = NULL;
    if (spvOptimizerRegisterPassesFromFlags(optimizer, passes, sizeof passes / sizeof *passes) &&
        spvOptimizerRun(optimizer, shader->words, shader->bytes / sizeof *words, &result,
                        options) == SPV_SUCCESS) {
        size_t size = result->wordCount * sizeof *words;
        words = malloc(size);
        if (words) memcpy(words, result->code, *bytes = size);
    }
    spvBinaryDestroy(result);
    spvOptimizerOptionsDestroy(options);
    spvOptimizerDestroy(optimizer);
    return words;
}

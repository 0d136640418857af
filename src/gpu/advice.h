// Explaining why a GPU that the machine has is not among Vulkan's devices.
#ifndef WT_GPU_ADVICE_H
#define WT_GPU_ADVICE_H

// For when Vulkan lists no GPU. `nodes` is the folder of device nodes, normally /dev. Null if
// there is no sign of one.
const char *wt_missing_gpu_advice(const char *nodes);

#endif

// The neural radiance cache's network on the GPU: its parameters, and the launches that use them.
#ifndef WT_RENDER_NRC_NETWORK_H
#define WT_RENDER_NRC_NETWORK_H

#include "gpu/commands.h"
#include "interop/nrc.h"

typedef enum wt_nrc_kernel {
    WT_NRC_QUERY,
    WT_NRC_TARGETS,
    WT_NRC_SCALES,
    WT_NRC_GRADIENT,
    WT_NRC_UPDATE,
    WT_NRC_KERNELS
} wt_nrc_kernel;

// Starts zeroed. The buffers are those of wt_gpu_nrc_launch.
typedef struct wt_nrc_network {
    wt_buffer scales, quads, trained, averaged, weight_sums, grid_sums;
    const wt_kernel *kernels[WT_NRC_KERNELS];
    bool cooperative; // its kernels use cooperative matrices
    uint32_t share;   // queries to a workgroup
    uint32_t steps;   // of training, since the reset
} wt_nrc_network;

// Keeps the parameters that it has. A step may then take up to `step_samples`, a multiple of
// WT_NRC_ROWS. Cooperative matrices are used if the device has them enabled, unless `plain`.
wt_status wt_nrc_network_prepare(wt_nrc_network *network, wt_device *device, bool plain,
                                 uint32_t share, uint32_t step_samples, wt_error *error);
void wt_nrc_network_release(wt_nrc_network *network);

// The rest record commands, and replace the push constants. In `launch` the network's own buffers
// need not be filled in.

// Gives it fresh parameters. Ends with a barrier.
void wt_nrc_network_reset(wt_nrc_network *network, wt_commands *commands);
// Launches one kernel over `launch.count` queries, paths or samples.
void wt_nrc_network_launch(const wt_nrc_network *network, wt_commands *commands,
                           wt_nrc_kernel kernel, wt_gpu_nrc_launch launch);
// Answers the queue whose wt_gpu_queue lies at `offset` in `counters`.
void wt_nrc_network_drain(const wt_nrc_network *network, wt_commands *commands,
                          wt_gpu_nrc_launch launch, const wt_buffer *counters, uint64_t offset);
// Takes `launch.steps` steps, which share the samples. Ends with a barrier.
void wt_nrc_network_train(wt_nrc_network *network, wt_commands *commands, wt_gpu_nrc_launch launch);

#endif

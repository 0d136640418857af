// Copying to an application's image or buffer.
#ifndef WT_GPU_EXTERNAL_H
#define WT_GPU_EXTERNAL_H

#include "gpu/commands.h"
#include "wavetrace/vulkan.h"

wt_status wt_external_check(const wt_vulkan_target *target, uint32_t width, uint32_t height,
                            uint32_t pixel_bytes, wt_error *error);
// Records the copy of a picture whose rows follow each other in `from`, and submits the commands
// between the target's semaphores.
wt_status wt_external_deliver(wt_commands *commands, const wt_buffer *from, uint32_t width,
                              uint32_t height, uint32_t pixel_bytes, const wt_vulkan_target *target,
                              wt_error *error);

#endif

// Buffers, reached by device address.
#ifndef WT_GPU_BUFFER_H
#define WT_GPU_BUFFER_H

#include "wavetrace/device.h"

#include <vulkan/vulkan.h>

typedef enum wt_memory {
    WT_MEMORY_DEVICE,
    WT_MEMORY_UPLOAD,   // mapped, for the host to write
    WT_MEMORY_READBACK, // mapped, coherent and cached, for the host to read
    WT_MEMORY_TABLE,    // mapped, and on the device where it can be: for small, much-read data
} wt_memory;

typedef struct wt_buffer {
    wt_device *device;
    VkBuffer handle;
    void *allocation;
    uint64_t address; // a multiple of 256
    uint64_t bytes;
    void *mapped;
} wt_buffer;

// A buffer serves every use: storage, indirect, transfer and acceleration-structure input. `bytes`
// may be 0. A failure says what (`purpose`, such as "triangles") needed how much.
wt_status wt_buffer_create(wt_device *device, uint64_t bytes, wt_memory memory, const char *purpose,
                           wt_buffer *buffer, wt_error *error);
// The driver's scratch memory for device-generated commands, which serves no other use.
wt_status wt_buffer_create_preprocess(wt_device *device, VkMemoryRequirements needs,
                                      wt_buffer *buffer, wt_error *error);
// A device buffer that holds a copy of `data`, which may be freed on return. Commands submitted
// later see it.
wt_status wt_buffer_upload(wt_device *device, const void *data, uint64_t bytes, const char *purpose,
                           wt_buffer *buffer, wt_error *error);
// Overwrites a part, in the same way. No submitted work may still use it, and two writes with no
// submission between them must not overlap.
wt_status wt_buffer_write(const wt_buffer *buffer, uint64_t offset, const void *data,
                          uint64_t bytes, wt_error *error);
// Fills the first `bytes` with zeros, after earlier writes and before later ones.
wt_status wt_buffer_clear(const wt_buffer *buffer, uint64_t bytes, wt_error *error);
// Makes a device buffer, which may be zeroed, hold at least `bytes`. If it must move, it keeps its
// first `kept_bytes` and gets room to grow further.
wt_status wt_buffer_reserve(wt_device *device, uint64_t bytes, uint64_t kept_bytes,
                            const char *purpose, wt_buffer *buffer, wt_error *error);
// Waits for all submitted work, then copies the first `bytes` to the host.
wt_status wt_buffer_download(const wt_buffer *buffer, void *data, uint64_t bytes, wt_error *error);

typedef struct wt_buffer_span {
    const wt_buffer *buffer;
    uint64_t offset; // bytes
    size_t count, item_bytes;
} wt_buffer_span;

// `items` holds those from number `first` on, during the call.
typedef void wt_buffer_visitor(void *context, const void *items, size_t first, size_t count);
// Waits in the same way, then shows each item once, on all cores, with no whole copy on the host.
wt_status wt_buffer_visit(wt_buffer_span span, wt_buffer_visitor *visit, void *context,
                          wt_error *error);

// No submitted work may still use it. Zeroes the struct, and accepts a zeroed one.
void wt_buffer_release(wt_buffer *buffer);

// All that the driver has handed out, staging memory and the unused parts of blocks included.
uint64_t wt_device_allocated_bytes(const wt_device *device);
// If `status` is a failure to allocate, says what needed how much. Returns `status`.
wt_status wt_allocation_context(const wt_device *device, wt_status status, const char *purpose,
                                uint64_t bytes, wt_error *error);

#endif

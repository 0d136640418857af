// Recording and submitting work. Submissions run in order, with a full barrier between them.
#ifndef WT_GPU_COMMANDS_H
#define WT_GPU_COMMANDS_H

#include "gpu/kernel.h"
#include "gpu/texture.h"

// One reusable command buffer with its fence and timestamps.
typedef struct wt_commands wt_commands;

wt_status wt_commands_create(wt_device *device, wt_commands **commands, wt_error *error);
// The same for copies alone, on a queue that runs beside the kernels' if the device has one.
wt_status wt_commands_create_copier(wt_device *device, wt_commands **commands, wt_error *error);
// Waits for its work first.
void wt_commands_destroy(wt_commands *commands);

// Starts afresh. An earlier submission must have been waited for.
wt_status wt_commands_begin(wt_commands *commands, wt_error *error);
wt_status wt_commands_submit(wt_commands *commands, wt_error *error);
// The same after one semaphore and before another. Either may be null.
wt_status wt_commands_submit_between(wt_commands *commands, const VkSemaphoreSubmitInfo *wait,
                                     const VkSemaphoreSubmitInfo *signal, wt_error *error);
// The same in one submission with the pending uploads, which is quicker. Only the thread that
// uploads may wait for it.
wt_status wt_commands_submit_with_uploads(wt_commands *commands, wt_error *error);
// Spins until the work is done, or for so long. A thread that sleeps wakes late, and with cold
// caches.
void wt_commands_poll(const wt_commands *commands, double most_ms);
// Returns at once if nothing is in flight. Fails on a lost device or after a time-out. The host
// then sees what was written to mapped buffers.
wt_status wt_commands_wait(wt_commands *commands, wt_error *error);
// Submits and waits.
wt_status wt_commands_run(wt_commands *commands, wt_error *error);
VkCommandBuffer wt_commands_handle(const wt_commands *commands);
uint32_t wt_commands_family(const wt_commands *commands);

// Copies the root struct into the bindings' uniform buffer, and binds them for what follows.
void wt_commands_bind(wt_commands *commands, const wt_bindings *bindings, const void *root,
                      size_t bytes);
void wt_commands_push(wt_commands *commands, const void *constants, size_t bytes);
// Launches do this themselves. Null notes that something else has changed what is bound.
void wt_commands_bind_kernel(wt_commands *commands, const wt_kernel *kernel);
// The size is in workgroups for a compute kernel and in rays for a ray-tracing one.
void wt_commands_launch(wt_commands *commands, const wt_kernel *kernel, uint32_t x, uint32_t y);
// The same, with x, y and z as three uint32_t in `buffer`.
void wt_commands_launch_indirect(wt_commands *commands, const wt_kernel *kernel,
                                 const wt_buffer *buffer, uint64_t offset);
// Orders all earlier kernels and transfers before all later ones, indirect arguments included.
// Launches with no barrier between them may overlap.
void wt_commands_barrier(wt_commands *commands);
// Orders everything, acceleration-structure builds too. Slower.
void wt_commands_full_barrier(wt_commands *commands);
void wt_commands_fill(wt_commands *commands, const wt_buffer *buffer, uint64_t offset,
                      uint64_t bytes, uint32_t value);
// At most 65536 bytes.
void wt_commands_write(wt_commands *commands, const wt_buffer *buffer, uint64_t offset,
                       const void *data, size_t bytes);
void wt_commands_copy(wt_commands *commands, const wt_buffer *from, uint64_t from_offset,
                      const wt_buffer *to, uint64_t to_offset, uint64_t bytes);

enum { WT_MAX_TIMESTAMPS = 4096 };

// Notes when all earlier work is done. Timestamps are numbered from 0 in each recording.
void wt_commands_timestamp(wt_commands *commands);
// After the wait: the first `count` timestamps, in milliseconds since timestamp 0.
wt_status wt_commands_times(wt_commands *commands, uint32_t count, double *ms, wt_error *error);

// A cooperative product is m x k times k x n. A device with wider subgroups than this gets none.
enum { WT_MAX_MATRIX_SUBGROUP = 64 };
typedef struct wt_matrix_shape {
    uint32_t m, n, k;
} wt_matrix_shape;

// What a schedule needs to know of the device.
typedef struct wt_device_traits {
    bool float16;         // shaderFloat16 is enabled
    bool nearest_halves;  // it rounds halves to nearest, fuses their fma and keeps subnormal ones
    bool query, pipeline; // these traversals are enabled
    bool generated;       // so are device-generated commands, with execution sets
    bool unified_memory;
    bool shared;               // the handle comes from wt_device_share
    bool borrowed;             // from the application
    uint32_t resident_threads; // how many the device runs at once, or a generous guess
    wt_matrix_shape matrix;    // all zero unless cooperative matrices are enabled
    uint64_t largest_buffer_bytes;
} wt_device_traits;

wt_device_traits wt_device_get_traits(const wt_device *device);

#endif

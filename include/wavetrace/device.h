// Finding and opening a Vulkan device. No display and no surface extension is needed.
#ifndef WAVETRACE_DEVICE_H
#define WAVETRACE_DEVICE_H

#include "wavetrace/group.h"

typedef enum wt_traversal {
    WT_TRAVERSAL_AUTO,     // the hardware where there are RT cores, else `compute`
    WT_TRAVERSAL_QUERY,    // VK_KHR_ray_query
    WT_TRAVERSAL_PIPELINE, // VK_KHR_ray_tracing_pipeline
    WT_TRAVERSAL_COMPUTE,  // wavetrace's own BVH
} wt_traversal;

typedef enum wt_device_type {
    WT_DEVICE_DISCRETE,
    WT_DEVICE_INTEGRATED,
    WT_DEVICE_OTHER,
    WT_DEVICE_CPU,
} wt_device_type;

typedef struct wt_device_info {
    char name[256];
    char driver[256];
    wt_device_type type;
    uint32_t vulkan_major, vulkan_minor;
    uint64_t memory_bytes;
    uint32_t subgroup_size;
    bool has_query, has_pipeline;
    wt_traversal auto_traversal; // what WT_TRAVERSAL_AUTO means here
    char lacks[128];             // why wavetrace cannot use the device; empty if it can
} wt_device_info;

// Lists up to `capacity` devices, best first; the position is the index that selects one.
WT_API wt_status wt_device_list(wt_device_info *devices, uint32_t capacity, uint32_t *count,
                                wt_error *error);

typedef struct wt_device_desc {
    // An index, part of a name in any letter case, "cpu", or null for the best device.
    const char *select;
    wt_group_desc group; // several devices instead
    // What renderers on this device may use. The ray-tracing extensions make a device slow to
    // open, so they are enabled only for the traversal named here, or if `all_traversals` is set.
    wt_traversal traversal;
    bool all_traversals;
    bool generated_commands;   // for `dgc_execset`; ignored where the device lacks them
    bool cooperative_matrices; // they make `nrc` faster; likewise
    bool host_imports;         // VK_EXT_external_memory_host, for the application; likewise
    bool validation; // Vulkan's validation layer; its messages go to `log` as WT_LOG_ERROR
    // Where compiled pipelines are kept. Null means $XDG_CACHE_HOME/wavetrace, else
    // ~/.cache/wavetrace; "" keeps none.
    const char *cache_directory;
    wt_log log; // says so in one line when there is no GPU and the CPU is used
} wt_device_desc;

WT_API wt_device_desc wt_device_defaults(void);

// A device and its renderers are used from one thread at a time. Destroy the renderers first.
WT_API wt_status wt_device_create(const wt_device_desc *desc, wt_device **device, wt_error *error);
// A further handle to an open device, for another thread. They share memory and compiled kernels,
// and their work takes turns. Of a group it has only the primary. Thread-safe. Destroy it before
// `device`.
WT_API wt_status wt_device_share(wt_device *device, wt_device **shared, wt_error *error);
WT_API void wt_device_destroy(wt_device *device);
WT_API const wt_device_info *wt_device_get_info(const wt_device *device);

#endif

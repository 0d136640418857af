// Kernels: the pipelines of the built-in shaders, compiled on demand and cached on disk.
#ifndef WT_GPU_KERNEL_H
#define WT_GPU_KERNEL_H

#include "wavetrace/device.h"

typedef struct wt_kernel wt_kernel;

typedef struct wt_shader {
    const char *name; // "shade", or "intersect.query" for a variant
    const uint32_t *words;
    size_t bytes;
    uint32_t constant_mask; // a bit for each constant_id that it uses
} wt_shader;

// Null for an unknown name.
const wt_shader *wt_shader_find(const char *name);
// The same, in a null-terminated table that the build made.
const wt_shader *wt_shader_search(const wt_shader *const *table, const char *name);

enum { WT_MAX_CONSTANTS = 32 };

// A ray-generation shader becomes a ray-tracing pipeline with one miss shader and two hit groups:
// 0 for triangles and 1 for procedural shapes. `any_hit` and `intersection` may be null.
// Devices need not offer subgroup operations in these stages, and lavapipe does not.
typedef struct wt_kernel_desc {
    const wt_shader *shader;
    const wt_shader *miss, *closest_hit, *any_hit, *intersection; // null for a compute shader
    uint32_t constants[WT_MAX_CONSTANTS];                         // by constant_id
    bool selectable; // a compute kernel for gpu/generated.h
} wt_kernel_desc;

// Compiles, on all cores, the kernels that the device does not have yet. The device owns them.
// May run beside the device's other calls.
wt_status wt_kernels_get(wt_device *device, const wt_kernel_desc *descs, uint32_t count,
                         const wt_kernel **kernels, wt_error *error);

// Registers a thread, as the driver reports them; 0 if it does not. Slow: it compiles again.
uint32_t wt_kernel_registers(const wt_kernel *kernel);

#endif

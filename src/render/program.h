// The kernels that a plan runs, specialised to its scene.
#ifndef WT_RENDER_PROGRAM_H
#define WT_RENDER_PROGRAM_H

#include "render/plan.h"

enum { WT_PASS_COUNT_KEYS, WT_PASS_SCAN, WT_PASS_SCATTER, WT_SORT_PASSES };

typedef enum wt_role {
    WT_ROLE_GENERATE,
    WT_ROLE_REFILL,
    WT_ROLE_PRIMARY,
    WT_ROLE_INTERSECT,
    WT_ROLE_CLASSIFY,
    WT_ROLE_SORT_HITS, // the first of WT_SORT_PASSES
    WT_ROLE_SORT_RAYS = WT_ROLE_SORT_HITS + WT_SORT_PASSES,
    WT_ROLE_COMMANDS = WT_ROLE_SORT_RAYS + WT_SORT_PASSES,
    WT_ROLE_SHADOW,
    WT_ROLE_MEGAKERNEL,
    WT_ROLE_LAYERS,
    WT_ROLE_ACCUMULATE,
    WT_ROLE_FIRST_HIT,
    WT_ROLE_GUIDES,
    WT_ROLE_NRC_PATHS,
    WT_ROLE_PHOTONS,
    WT_ROLE_PHOTON_PLAN,
    WT_ROLE_SHADE, // the only one, or the first of one for each bin
    WT_ROLE_COUNT = WT_ROLE_SHADE + WT_BIN_COUNT
} wt_role;

static inline bool wt_role_sorts(wt_role role) {
    return role >= WT_ROLE_SORT_HITS && role < WT_ROLE_SORT_RAYS + WT_SORT_PASSES;
}

// Whether it adds to the film, and not to other outputs.
static inline bool wt_role_renders(wt_role role) {
    return role != WT_ROLE_FIRST_HIT && role != WT_ROLE_GUIDES;
}

wt_stage wt_role_stage(wt_role role);

typedef struct wt_program_kernel {
    const wt_kernel *kernel; // null if the plan has no use for it
    bool by_ray;             // launched by rays, not by workgroups
    bool persistent;
} wt_program_kernel;

typedef struct wt_program {
    wt_program_kernel roles[WT_ROLE_COUNT];
} wt_program;

// A bit for each role that rendering needs.
uint32_t wt_program_roles(const wt_plan *plan);
// Compiles those `roles`, and leaves the others as they are.
wt_status wt_program_compile(wt_program *program, uint32_t roles, wt_device *device,
                             const wt_plan *plan, const wt_world *world, wt_error *error);
// Whether that would return at once. If not, it starts to compile them in the background.
bool wt_program_is_ready(uint32_t roles, wt_device *device, const wt_plan *plan,
                         const wt_world *world);

// For kernels that have no role. One that `traces` is in shaders/kernels/trace/.
wt_kernel_desc wt_program_describe(const char *shader, bool traces, uint32_t mode,
                                   const wt_device *device, const wt_plan *plan,
                                   const wt_world *world);
// Compiles at most 32 of them. None is marked as persistent.
wt_status wt_program_get(wt_device *device, const wt_kernel_desc *descs, uint32_t count,
                         wt_program_kernel *kernels, wt_error *error);
void wt_program_launch(wt_commands *commands, const wt_plan *plan, const wt_program_kernel *kernel,
                       uint32_t threads);

#endif

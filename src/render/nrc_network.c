#include "render/nrc_network.h"

#include "base/error.h"
#include "base/memory.h"
#include "interop/path.h"

_Static_assert(sizeof(wt_gpu_nrc_launch) <= WT_PUSH_BYTES, "the launch outgrew the push constants");
_Static_assert(WT_NRC_INPUTS == 4 * WT_NRC_LEVELS + 8, "the inputs fill their row");

static const uint32_t NOT_A_NUMBER = 0xffffffffu;
// Queries are answered by the parameters' average over about so many steps.
static const float AVERAGED_STEPS = 32;

static wt_status keep_buffer(wt_device *device, uint64_t bytes, wt_buffer *buffer,
                             wt_error *error) {
    if (buffer->bytes >= bytes) return WT_OK;
    wt_buffer_release(buffer);
    return wt_buffer_create(device, bytes, WT_MEMORY_DEVICE, "the radiance cache", buffer, error);
}

static wt_status compile(wt_nrc_network *n, wt_device *device, wt_error *error) {
    const char *const names[WT_NRC_KERNELS] = {
        n->cooperative ? "nrc_query.cooperative" : "nrc_query.plain", "nrc_targets", "nrc_scales",
        n->cooperative ? "nrc_gradient.cooperative" : "nrc_gradient.plain", "nrc_update"};
    wt_matrix_shape shape = wt_device_get_traits(device).matrix;
    wt_kernel_desc descs[WT_NRC_KERNELS];
    for (int i = 0; i < WT_NRC_KERNELS; i++)
        descs[i] = (wt_kernel_desc){.shader = wt_shader_find(names[i]),
                                    .constants = {[WT_CONSTANT_MATRIX_M] = shape.m,
                                                  [WT_CONSTANT_MATRIX_N] = shape.n,
                                                  [WT_CONSTANT_MATRIX_K] = shape.k,
                                                  [WT_CONSTANT_NRC_SHARE] = n->share}};
    return wt_kernels_get(device, descs, WT_NRC_KERNELS, n->kernels, error);
}

wt_status wt_nrc_network_prepare(wt_nrc_network *n, wt_device *device, bool plain, uint32_t share,
                                 uint32_t step_samples, wt_error *error) {
    wt_device_traits traits = wt_device_get_traits(device);
    n->cooperative = !plain && traits.matrix.m;
    n->share = share;
    const uint64_t quads = WT_NRC_QUADS, groups = step_samples / WT_NRC_ROWS;
    WT_TRY(keep_buffer(device, sizeof(wt_gpu_nrc_scales), &n->scales, error));
    WT_TRY(keep_buffer(device, quads * sizeof(wt_gpu_nrc_quad), &n->quads, error));
    WT_TRY(keep_buffer(device, quads * sizeof(wt_uvec2), &n->trained, error));
    WT_TRY(keep_buffer(device, quads * sizeof(wt_uvec2), &n->averaged, error));
    WT_TRY(keep_buffer(device, groups * WT_NRC_WEIGHTS * sizeof(float), &n->weight_sums, error));
    WT_TRY(keep_buffer(device, sizeof(wt_uvec4) * WT_NRC_LEVELS * WT_NRC_LEVEL_ENTRIES,
                       &n->grid_sums, error));
    return compile(n, device, error);
}

void wt_nrc_network_release(wt_nrc_network *n) {
    wt_buffer *buffers[] = {&n->scales,   &n->quads,       &n->trained,
                            &n->averaged, &n->weight_sums, &n->grid_sums};
    for (size_t i = 0; i < WT_COUNT(buffers); i++) wt_buffer_release(buffers[i]);
}

static void push(const wt_nrc_network *n, wt_commands *commands, wt_gpu_nrc_launch launch) {
    launch.scales = n->scales.address;
    launch.quads = n->quads.address;
    launch.trained = n->trained.address;
    launch.averaged = n->averaged.address;
    launch.weight_sums = n->weight_sums.address;
    launch.grid_sums = n->grid_sums.address;
    // lavapipe reads this even where the branch is not taken.
    if (!launch.queue_length) launch.queue_length = n->scales.address;
    wt_commands_push(commands, &launch, sizeof launch);
}

static uint32_t groups_of(const wt_nrc_network *n, wt_nrc_kernel kernel,
                          const wt_gpu_nrc_launch *launch) {
    switch (kernel) {
    case WT_NRC_QUERY: return (uint32_t)wt_divide_up(launch->count, n->share);
    case WT_NRC_TARGETS: return launch->count / WT_NRC_ROWS;
    case WT_NRC_GRADIENT: return launch->count / launch->steps / WT_NRC_ROWS;
    case WT_NRC_UPDATE:
        return WT_NRC_WEIGHT_QUADS / WT_NRC_UPDATE_QUADS +
               WT_NRC_GRID_QUADS / WT_NRC_UPDATE_THREADS;
    default: return 1;
    }
}

void wt_nrc_network_launch(const wt_nrc_network *n, wt_commands *commands, wt_nrc_kernel kernel,
                           wt_gpu_nrc_launch launch) {
    push(n, commands, launch);
    wt_commands_launch(commands, n->kernels[kernel], groups_of(n, kernel, &launch), 1);
}

void wt_nrc_network_drain(const wt_nrc_network *n, wt_commands *commands, wt_gpu_nrc_launch launch,
                          const wt_buffer *counters, uint64_t offset) {
    launch.flags |= WT_NRC_QUEUED;
    launch.queue_length = counters->address + offset + offsetof(wt_gpu_queue, count);
    push(n, commands, launch);
    wt_commands_launch_indirect(commands, n->kernels[WT_NRC_QUERY], counters,
                                offset + offsetof(wt_gpu_queue, groups));
}

void wt_nrc_network_reset(wt_nrc_network *n, wt_commands *commands) {
    const wt_gpu_nrc_scales scales = {.unit = 1, .level = 1};
    wt_commands_write(commands, &n->scales, 0, &scales, sizeof scales);
    wt_commands_fill(commands, &n->quads, 0, n->quads.bytes, NOT_A_NUMBER);
    wt_commands_barrier(commands);
    wt_nrc_network_launch(n, commands, WT_NRC_UPDATE,
                          (wt_gpu_nrc_launch){.flags = WT_NRC_COLD, .steps = 1});
    wt_commands_barrier(commands);
    n->steps = 0;
}

void wt_nrc_network_train(wt_nrc_network *n, wt_commands *commands, wt_gpu_nrc_launch launch) {
    for (launch.step = 0; launch.step < launch.steps; launch.step++) {
        // The averages lengthen as the network settles.
        n->steps += n->steps < UINT32_MAX;
        launch.blend = 1 / WT_MIN(1 + (float)n->steps / 8, AVERAGED_STEPS);
        wt_nrc_network_launch(n, commands, WT_NRC_GRADIENT, launch);
        wt_commands_barrier(commands);
        wt_nrc_network_launch(n, commands, WT_NRC_UPDATE, launch);
        wt_commands_barrier(commands);
    }
}

#include "accel/launch.h"

enum { ROW_GROUPS = 32768 };

wt_status wt_tree_kernel(wt_device *device, const char *name, const wt_kernel **kernel,
                         wt_error *error) {
    return wt_kernels_get(device, &(wt_kernel_desc){.shader = wt_shader_find(name)}, 1, kernel,
                          error);
}

void wt_tree_launch(wt_commands *commands, const wt_kernel *kernel, const void *push,
                    size_t push_bytes, uint32_t threads) {
    if (!threads) return;
    uint32_t groups = (uint32_t)wt_divide_up(threads, WT_TREE_GROUP_SIZE);
    wt_commands_push(commands, push, push_bytes);
    wt_commands_launch(commands, kernel, WT_MIN(groups, ROW_GROUPS),
                       (uint32_t)wt_divide_up(groups, ROW_GROUPS));
    wt_commands_barrier(commands);
}

wt_status wt_accel_submit_timed(wt_commands *commands, wt_error *error) {
    wt_commands_timestamp(commands);
    return wt_commands_submit(commands, error);
}

wt_accel_times wt_accel_read_times(wt_commands *commands) {
    double ms[3];
    if (wt_commands_wait(commands, NULL) != WT_OK ||
        wt_commands_times(commands, 3, ms, NULL) != WT_OK)
        return (wt_accel_times){0};
    return (wt_accel_times){ms[1], ms[2] - ms[1]};
}

#include "render/post.h"

#include "interop/scale.h"

enum { MAX_KERNELS = 4 };

wt_status wt_post_reserve_bytes(wt_device *device, uint64_t bytes, const char *purpose,
                                wt_buffer *buffer, wt_error *error) {
    if (buffer->bytes >= bytes) return WT_OK;
    wt_buffer_release(buffer);
    return wt_buffer_create(device, bytes, WT_MEMORY_DEVICE, purpose, buffer, error);
}

wt_status wt_post_reserve(wt_device *device, const wt_post_frame *f, uint32_t pixel_bytes,
                          const char *purpose, wt_buffer *buffer, wt_error *error) {
    uint64_t pixels = (uint64_t)f->traced.x * f->traced.y;
    if (buffer->bytes >= pixels * pixel_bytes) return WT_OK;
    if (buffer->bytes) pixels = WT_MIN(2 * pixels, (uint64_t)f->finished.x * f->finished.y);
    return wt_post_reserve_bytes(device, pixels * pixel_bytes, purpose, buffer, error);
}

wt_address wt_post_plane(const wt_buffer *buffer, wt_uvec2 size, uint32_t index) {
    return buffer->address + sizeof(wt_vec4) * index * size.x * size.y;
}

wt_uvec2 wt_post_groups(wt_uvec2 size) {
    return (wt_uvec2){(uint32_t)wt_divide_up(size.x, WT_PICTURE_GROUP_WIDTH),
                      (uint32_t)wt_divide_up(size.y, WT_PICTURE_GROUP_HEIGHT)};
}

void wt_post_launch(const wt_recorder *recorder, const wt_kernel *kernel, const void *push,
                    size_t push_bytes, wt_uvec2 size) {
    wt_uvec2 groups = wt_post_groups(size);
    wt_commands_push(recorder->commands, push, push_bytes);
    wt_commands_launch(recorder->commands, kernel, groups.x, groups.y);
    wt_commands_barrier(recorder->commands);
}

wt_status wt_post_compile(wt_device *device, const char *const *shaders, uint32_t count,
                          const wt_kernel **kernels, wt_error *error) {
    if (kernels[0]) return WT_OK;
    wt_kernel_desc descs[MAX_KERNELS];
    for (uint32_t i = 0; i < count; i++)
        descs[i] = (wt_kernel_desc){.shader = wt_shader_find(shaders[i])};
    wt_status status = wt_kernels_get(device, descs, count, kernels, error);
    if (status != WT_OK) kernels[0] = NULL;
    return status;
}

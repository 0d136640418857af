#include "failures/rig.h"

#include "gpu/context.h"
#include "render/renderer.h"

#include <string.h>

enum { MOST_SPOILT_BYTES = 64 << 10 };

static wt_device *shared;
bool rig_lends_device;

#define WRAPPED(name)                                                                              \
    __typeof__(name) real_##name __asm__("__real_" #name), our_##name __asm__("__wrap_" #name)
WRAPPED(wt_device_create);
WRAPPED(wt_kernels_get);
WRAPPED(vmaCreateBufferWithAlignment);

wt_status our_wt_device_create(const wt_device_desc *desc, wt_device **device, wt_error *error) {
    return rig_lends_device ? wt_device_share(shared, device, error)
                            : real_wt_device_create(desc, device, error);
}

// After a first run every kernel exists, so this stands for a compilation that fails.
wt_status our_wt_kernels_get(wt_device *device, const wt_kernel_desc *descs, uint32_t count,
                             const wt_kernel **kernels, wt_error *error) {
    if (count && fault_due(FAULT_VULKAN, "a compilation"))
        return wt_vk_check(VK_ERROR_OUT_OF_HOST_MEMORY, "compile it", error);
    return real_wt_kernels_get(device, descs, count, kernels, error);
}

// Or a new buffer would hold the right contents, from the run before, though its upload was lost.
VkResult our_vmaCreateBufferWithAlignment(VmaAllocator allocator, const VkBufferCreateInfo *info,
                                          const VmaAllocationCreateInfo *where,
                                          VkDeviceSize alignment, VkBuffer *buffer,
                                          VmaAllocation *allocation, VmaAllocationInfo *placed) {
    VkResult result = real_vmaCreateBufferWithAlignment(allocator, info, where, alignment, buffer,
                                                        allocation, placed);
    if (result != VK_SUCCESS) return result;
    VkMemoryPropertyFlags flags;
    vmaGetAllocationMemoryProperties(allocator, *allocation, &flags);
    void *mapped;
    fault_spare(true);
    if (flags & VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT &&
        vmaMapMemory(allocator, *allocation, &mapped) == VK_SUCCESS) {
        memset(mapped, 0x4d, WT_MIN(info->size, MOST_SPOILT_BYTES));
        vmaUnmapMemory(allocator, *allocation);
    }
    fault_spare(false);
    return result;
}

static void hear(void *user, wt_log_level level, const char *message) {
    (void)user;
    if (level == WT_LOG_ERROR) fault_complain("%.400s", message);
}

wt_device_desc rig_device_desc(void) {
    wt_device_desc desc = test_device_desc();
    desc.log.write = hear;
    return desc;
}

wt_device *rig_device(void) {
    wt_device_desc desc = rig_device_desc();
    if (!shared) assert_ok(real_wt_device_create(&desc, &shared, &test_error));
    return shared;
}

void rig_close_device(void) {
    wt_device_destroy(shared);
    shared = NULL;
}

test_stage rig_plain_stage(void) {
    test_stage stage = test_stage_begin(RIG_SIDE);
    stage.settings.bounces = 2;
    stage.settings.pool_size = 1024;
    stage.settings.traversal = WT_TRAVERSAL_COMPUTE;
    stage.settings.schedule = WT_SCHEDULE_MEGAKERNEL;
    test_environment(&stage, 0.5f);
    test_add(&stage, test_square(&stage), test_lambert(0.7f), scenery_at(0, 0, -1, 1.5));
    test_add(&stage, test_ball(&stage, 6, false), test_lambert(0.3f), scenery_at(0.5, 0, 0, 0.7));
    return stage;
}

rig rig_open(test_stage (*build)(void), wt_device *device) {
    fault_spare(true);
    rig r = {.stage = build()};
    fault_spare(false);
    if (!device) ATTEMPT(wt_device_share(rig_device(), &r.device, error));
    ATTEMPT(wt_renderer_create(device ? device : r.device, &r.renderer, error));
    return r;
}

void rig_close(rig *r) {
    QUIETLY(wt_renderer_destroy(r->renderer));
    QUIETLY(wt_device_destroy(r->device));
    test_stage_end(&r->stage);
}

wt_status rig_commit(rig *r, wt_error *error) {
    const test_stage *s = &r->stage;
    STEP(wt_renderer_commit(r->renderer, s->scene, &s->camera, &s->settings, error));
    return WT_OK;
}

static wt_status sample(rig *r, wt_error *error) {
    STEP(wt_renderer_render(r->renderer, RIG_SAMPLES, (wt_progress){0}, error));
    return WT_OK;
}

wt_status rig_render(rig *r, wt_error *error) {
    WT_TRY(rig_commit(r, error));
    return sample(r, error);
}

wt_status rig_recover(rig *r, wt_error *error) {
    return wt_renderer_require_commit(r->renderer, NULL) == WT_OK ? WT_OK : rig_render(r, error);
}

static wt_status read_output(rig *r, wt_aov aov, wt_image *image, wt_error *error) {
    WT_TRY(rig_recover(r, error));
    STEP(wt_renderer_read(r->renderer, aov, image, error));
    return WT_OK;
}

void rig_expect(rig *r, wt_aov aov, float tolerance) {
    wt_image image = {0};
    ATTEMPT(read_output(r, aov, &image, error));
    sweep_expect_image(&image, tolerance);
}

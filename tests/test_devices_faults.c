// Groups whose devices are lost, late or slow, and routes that fail. This program stands in for
// some of Vulkan's functions, and passes their calls on unless a fault is due.
#include "gpu/context.h"
#include "render/state.h"
#include "render/team_state.h"
#include "support/group.h"

#include <dlfcn.h>
#include <string.h>
#include <unistd.h>

#define REAL(name) ((PFN_##name)dlsym(RTLD_NEXT, #name))

enum { DEVICES = 3, PATIENCE = 2000 };

static struct {
    _Atomic(VkQueue) queue;
    atomic_int submits_left; // before it is lost; negative for no limit
    atomic_int delay_ms;
    atomic_bool stuck;
} mocks[DEVICES];
static atomic_bool opening_sticks, export_fails, import_is_private, host_import_fails;
static atomic_int dma_buf_imports;

VKAPI_ATTR VkResult VKAPI_CALL vkQueueSubmit2(VkQueue queue, uint32_t submitCount,
                                              const VkSubmitInfo2 *pSubmits, VkFence fence) {
    for (int i = 0; i < DEVICES; i++) {
        if (mocks[i].queue != queue) continue;
        if (mocks[i].submits_left == 0) return VK_ERROR_DEVICE_LOST;
        if (mocks[i].submits_left > 0) mocks[i].submits_left--;
        if (mocks[i].delay_ms) usleep(1000 * (useconds_t)mocks[i].delay_ms);
        while (mocks[i].stuck) usleep(1000);
    }
    return REAL(vkQueueSubmit2)(queue, submitCount, pSubmits, fence);
}

VKAPI_ATTR VkResult VKAPI_CALL vkCreateDevice(VkPhysicalDevice physicalDevice,
                                              const VkDeviceCreateInfo *pCreateInfo,
                                              const VkAllocationCallbacks *pAllocator,
                                              VkDevice *pDevice) {
    while (opening_sticks && gettid() != getpid()) usleep(1000);
    return REAL(vkCreateDevice)(physicalDevice, pCreateInfo, pAllocator, pDevice);
}

// Neither lavapipe nor NVIDIA's driver has dma-bufs here, so opaque descriptors stand in for them.
#define DISGUISE(type)                                                                             \
    if ((type) == VK_EXTERNAL_MEMORY_HANDLE_TYPE_DMA_BUF_BIT_EXT)                                  \
    (type) = VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT

VKAPI_ATTR void VKAPI_CALL vkGetPhysicalDeviceExternalBufferProperties(
    VkPhysicalDevice physicalDevice, const VkPhysicalDeviceExternalBufferInfo *pExternalBufferInfo,
    VkExternalBufferProperties *pExternalBufferProperties) {
    VkPhysicalDeviceExternalBufferInfo info = *pExternalBufferInfo;
    DISGUISE(info.handleType);
    REAL(vkGetPhysicalDeviceExternalBufferProperties)
    (physicalDevice, &info, pExternalBufferProperties);
}

VKAPI_ATTR VkResult VKAPI_CALL vkCreateBuffer(VkDevice device,
                                              const VkBufferCreateInfo *pCreateInfo,
                                              const VkAllocationCallbacks *pAllocator,
                                              VkBuffer *pBuffer) {
    VkExternalMemoryBufferCreateInfo *external = (void *)pCreateInfo->pNext;
    if (external && external->sType == VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_BUFFER_CREATE_INFO)
        DISGUISE(external->handleTypes);
    return REAL(vkCreateBuffer)(device, pCreateInfo, pAllocator, pBuffer);
}

static atomic_uint exported_type;

VKAPI_ATTR VkResult VKAPI_CALL vkAllocateMemory(VkDevice device,
                                                const VkMemoryAllocateInfo *pAllocateInfo,
                                                const VkAllocationCallbacks *pAllocator,
                                                VkDeviceMemory *pMemory) {
    for (VkBaseOutStructure *at = (void *)pAllocateInfo; at && at->pNext; at = at->pNext) {
        VkExportMemoryAllocateInfo *export = (void *)at->pNext;
        VkImportMemoryFdInfoKHR *import = (void *)at->pNext;
        VkStructureType type = at->pNext->sType;
        if (type == VK_STRUCTURE_TYPE_IMPORT_MEMORY_HOST_POINTER_INFO_EXT && host_import_fails)
            return VK_ERROR_INVALID_EXTERNAL_HANDLE;
        if (type == VK_STRUCTURE_TYPE_EXPORT_MEMORY_ALLOCATE_INFO) {
            exported_type = pAllocateInfo->memoryTypeIndex;
            DISGUISE(export->handleTypes);
        }
        if (type != VK_STRUCTURE_TYPE_IMPORT_MEMORY_FD_INFO_KHR) continue;
        dma_buf_imports += import->handleType == VK_EXTERNAL_MEMORY_HANDLE_TYPE_DMA_BUF_BIT_EXT;
        DISGUISE(import->handleType);
        if (!import_is_private) continue;
        close(import->fd);
        at->pNext = NULL;
    }
    return REAL(vkAllocateMemory)(device, pAllocateInfo, pAllocator, pMemory);
}

static VKAPI_ATTR VkResult VKAPI_CALL get_fd(VkDevice device, const VkMemoryGetFdInfoKHR *request,
                                             int *fd) {
    VkMemoryGetFdInfoKHR info = *request;
    DISGUISE(info.handleType);
    if (export_fails) return VK_ERROR_TOO_MANY_OBJECTS;
    return ((PFN_vkGetMemoryFdKHR)REAL(vkGetDeviceProcAddr)(device, "vkGetMemoryFdKHR"))(device,
                                                                                         &info, fd);
}

static VKAPI_ATTR VkResult VKAPI_CALL describe_fd(VkDevice device,
                                                  VkExternalMemoryHandleTypeFlagBits type, int fd,
                                                  VkMemoryFdPropertiesKHR *properties) {
    (void)device, (void)type, (void)fd;
    properties->memoryTypeBits = 1u << exported_type;
    return VK_SUCCESS;
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL vkGetDeviceProcAddr(VkDevice device, const char *pName) {
    if (!strcmp(pName, "vkGetMemoryFdKHR")) return (PFN_vkVoidFunction)get_fd;
    if (!strcmp(pName, "vkGetMemoryFdPropertiesKHR")) return (PFN_vkVoidFunction)describe_fd;
    return REAL(vkGetDeviceProcAddr)(device, pName);
}

static test_stage stage;
static wt_renderer *one; // has SAMPLES of the stage
enum { SAMPLES = 4 };

static int set_up(void **state) {
    (void)state;
    stage = test_group_stage();
    one = test_group_alone(&stage);
    test_group_render(one, SAMPLES);
    return 0;
}

static int tear_down(void **state) {
    (void)state;
    wt_renderer_destroy(one);
    test_stage_end(&stage);
    test_group_close();
    return 0;
}

// The devices are never really lost, so each test finds them whole.
static wt_renderer *begin(uint32_t count, wt_group_desc desc) {
    for (uint32_t i = 0; i < DEVICES; i++) {
        mocks[i].submits_left = -1;
        mocks[i].delay_ms = 0;
        mocks[i].queue = test_group_device(i)->queue;
    }
    return test_group_renderer(count, desc);
}

static void assert_logged(const char *text) {
    if (!strstr(test_group_log(), text)) fail_msg("\"%s\" is not in:\n%s", text, test_group_log());
}

static void check_route(wt_transfer wanted, wt_transfer taken, const char *name,
                        const char *cause) {
    wt_renderer *r = begin(2, (wt_group_desc){.split = WT_SPLIT_TILE, .transfer = wanted});
    test_group_commit(r, &stage);
    test_group_render(r, SAMPLES);
    test_group_compare(one, r, WT_AOV_COLOR, 0);
    assert_int_equal(test_group_share(r, 1).route, taken);
    assert_true(test_group_share(r, 1).work > 0);
    assert_logged(name);
    assert_logged(cause);
    assert_string_equal(strchr(test_group_log(), '\n'), "\n");
    wt_renderer_destroy(r);
    test_check_validation();
}

static void a_route_that_fails_gives_way(void **state) {
    (void)state;
    export_fails = true;
    check_route(WT_TRANSFER_P2P, WT_TRANSFER_HOST, "by host memory", "cannot export memory");
    export_fails = false;
    import_is_private = true;
    check_route(WT_TRANSFER_AUTO, WT_TRANSFER_HOST, "by host memory", "pattern arrived damaged");
    host_import_fails = true;
    check_route(WT_TRANSFER_AUTO, WT_TRANSFER_STAGED, "by a staged copy", "cannot share memory");
    import_is_private = host_import_fails = false;
}

static void different_gpus_need_a_dma_buf_and_a_large_bar(void **state) {
    (void)state;
    wt_sharing *first = &test_group_device(0)->adapter.sharing, before = *first;
    wt_sharing *second = &test_group_device(1)->adapter.sharing;
    if (!first->foreign) skip();
    first->device_id[0] ^= 1;
    first->dma_buf = first->small_bar = false;
    check_route(WT_TRANSFER_AUTO, WT_TRANSFER_HOST, "by host memory", "drivers differ");
    first->dma_buf = second->dma_buf = true;
    check_route(WT_TRANSFER_AUTO, WT_TRANSFER_P2P, "by p2p (dma-buf)", "");
    assert_int_equal(dma_buf_imports, 1);
    first->small_bar = true;
    check_route(WT_TRANSFER_P2P, WT_TRANSFER_HOST, "by host memory", "small BAR");
    first->foreign = false;
    check_route(WT_TRANSFER_HOST, WT_TRANSFER_STAGED, "staged", "queue_family_foreign");
    *first = *second = before;
}

static void the_bar_is_the_largest_window(void **state) {
    (void)state;
    const VkMemoryPropertyFlags local = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
    const VkMemoryPropertyFlags visible = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT;
    VkPhysicalDeviceMemoryProperties memory = {
        .memoryTypeCount = 3,
        .memoryTypes = {{local, 0}, {visible, 1}, {local | visible, 2}},
        .memoryHeaps = {{.size = 8ull << 30}, {.size = 32ull << 30}, {.size = 256 << 20}}};
    assert_true(wt_has_small_bar(&memory));
    memory.memoryTypes[2].heapIndex = 0;
    assert_false(wt_has_small_bar(&memory));
}

// Loses the device at each of its submissions in turn, until the picture is done before that.
static void lose_at_every_step(uint32_t victim, wt_group_desc desc, int stride) {
    int losses = 0;
    for (int submits = 0;; submits += stride, losses++) {
        wt_renderer *r = begin(DEVICES, desc);
        mocks[victim].submits_left = submits;
        test_group_commit(r, &stage);
        uint32_t calls = desc.split == WT_SPLIT_TILE ? SAMPLES : 2; // the later ones' results stay
        for (uint32_t i = 0; i < calls; i++) {
            if (i < 2 && submits % 3 == 1) assert_ok(wt_team_glance(r, &test_error));
            test_group_render(r, SAMPLES / calls);
        }
        assert_ok(wt_team_settle(r, &test_error));
        bool survived = mocks[victim].submits_left > 0;
        mocks[victim].submits_left = -1;
        test_group_compare(one, r, WT_AOV_COLOR, desc.split == WT_SPLIT_TILE ? 0 : 1e-5);
        assert_int_equal(wt_renderer_stats(r).samples, SAMPLES);
        if (submits == 0) assert_logged(victim ? "the others take its work" : "takes over");
        if (submits == 0) assert_logged("the device was lost");
        wt_renderer_destroy(r);
        test_check_validation();
        if (survived) break;
    }
    assert_true(losses * stride > 5);
}

static void a_lost_member_hands_its_work_over(void **state) {
    (void)state;
    lose_at_every_step(1, (wt_group_desc){.split = WT_SPLIT_TILE}, 1);
    lose_at_every_step(2, (wt_group_desc){.split = WT_SPLIT_SAMPLE}, 2);
}

static void a_lost_primary_has_an_heir(void **state) {
    (void)state;
    lose_at_every_step(0, (wt_group_desc){.split = WT_SPLIT_TILE, .transfer = WT_TRANSFER_HOST}, 2);
}

static void an_heir_goes_on_from_the_backup(void **state) {
    (void)state;
    wt_renderer *r = begin(DEVICES, (wt_group_desc){.split = WT_SPLIT_TILE});
    test_group_commit(r, &stage);
    r->team->backup.due_ms = 0;
    test_group_render(r, 1);
    test_group_render(r, 1);
    for (uint32_t lost = 0; lost < 2; lost++) {
        for (uint32_t i = 0; i < DEVICES; i++)
            if (mocks[i].queue == r->device->queue) mocks[i].submits_left = 0;
        test_group_render(r, 1);
    }
    assert_logged("takes over from sample 1");
    mocks[0].submits_left = -1; // `one` is on that device
    test_group_compare(one, r, WT_AOV_COLOR, 0);
    test_group_commit(r, &stage);
    for (uint32_t i = 0; i < DEVICES; i++) mocks[i].submits_left = 0;
    assert_fails(wt_renderer_render(r, 1, (wt_progress){0}, &test_error), WT_ERROR_DEVICE, "lost");
    wt_renderer_destroy(r);
    for (uint32_t i = 0; i < DEVICES; i++) mocks[i].submits_left = -1;
}

static double loss_due;

static bool lose_on_the_way(void *victim, double fraction) {
    if (fraction > loss_due) *(atomic_int *)victim = 0;
    return true;
}

static void the_shutter_survives_a_loss(void **state) {
    (void)state;
    test_stage moving = test_group_stage();
    wt_shutter shutter = test_group_shutter(&moving);
    wt_renderer *alone = test_group_alone(&moving);
    assert_ok(wt_renderer_expose(alone, moving.scene, shutter, 5, (wt_progress){0}, &test_error));
    for (uint32_t victim = 0; victim < 2; victim++)
        for (int step = 0; step < 3; step++) {
            loss_due = 0.3 + 0.25 * step;
            wt_renderer *r = begin(2, (wt_group_desc){0});
            test_group_commit(r, &moving);
            wt_progress progress = {lose_on_the_way, &mocks[victim].submits_left};
            assert_ok(wt_renderer_expose(r, moving.scene, shutter, 5, progress, &test_error));
            if (loss_due < 0.7) assert_logged("the device was lost");
            assert_int_equal(wt_renderer_stats(r).samples, 5);
            mocks[victim].submits_left = -1;
            wt_image expected = test_group_read(alone, WT_AOV_COLOR);
            assert_true(scenery_agreement(&expected, test_group_read(r, WT_AOV_COLOR), 1e-4) >
                        0.999);
            wt_image_release(&expected);
            wt_renderer_destroy(r);
        }
    wt_renderer_destroy(alone);
    test_stage_end(&moving);
}

static void tiles_go_to_the_faster_device(void **state) {
    (void)state;
    wt_renderer *r = begin(2, (wt_group_desc){.split = WT_SPLIT_TILE});
    test_group_commit(r, &stage);
    const wt_member *m = r->team->members;
    for (int slow = 0; slow < 2; slow++) {
        mocks[slow].delay_ms = 40;
        mocks[!slow].delay_ms = 0;
        double share = 0.5;
        for (int i = 0; i < 100 && (slow ? share > 0.3 : share < 0.7); i++) {
            test_group_render(r, 1);
            share = (double)m->held.blocks / (double)r->team->list.count;
        }
        assert_true(slow ? share <= 0.3 : share >= 0.7);
    }
    wt_renderer *alone = test_group_alone(&stage);
    test_group_render(alone, wt_renderer_stats(r).samples);
    test_group_compare(alone, r, WT_AOV_COLOR, 0);
    wt_renderer_destroy(alone);
    wt_renderer_destroy(r);
}

// Each call would never return if it waited for the further device.
static void nothing_waits_for_a_straggler(void **state) {
    (void)state;
    memset(mocks, 0, sizeof mocks);
    opening_sticks = true;
    wt_device *device =
        test_group_open(2, (wt_group_desc){.split = WT_SPLIT_TILE, .wait = WT_WAIT_NONE});
    wt_renderer *r;
    assert_ok(wt_renderer_create(device, &r, &test_error));
    test_stage brief = test_group_stage();
    brief.settings.width = 1031; // so that a GPU has enough to share
    test_group_commit(r, &brief);
    wt_renderer *alone = test_group_alone(&brief);
    test_stage_end(&brief);
    r->team->wake_ms = 1;
    test_group_render(r, 2);
    assert_true(test_group_share(r, 1).work == 0);

    opening_sticks = false;
    uint32_t step = wt_device_get_info(device)->type == WT_DEVICE_CPU ? 1 : 256;
    for (int i = 0; i < PATIENCE && test_group_share(r, 1).transfers == 0; i++) {
        test_group_render(r, step);
        usleep(20000); // for the compilers
        for (int wait = 0; wait < 200 && test_group_share(r, 1).speed == 0; wait++) usleep(10000);
    }
    assert_true(test_group_share(r, 1).work > 0);

    mocks[1].submits_left = -1;
    mocks[1].stuck = true;
    mocks[1].queue = wt_device_group(device)->members[0].device->queue;
    for (int i = 0; i < 3; i++) test_group_render(r, step);
    test_group_render(alone, wt_renderer_stats(r).samples);
    test_group_compare(alone, r, WT_AOV_COLOR, 0);
    mocks[1].stuck = false;
    wt_renderer_destroy(alone);
    wt_renderer_destroy(r);
    mocks[1].queue = NULL;
    wt_device_destroy(device);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_route_that_fails_gives_way),
        cmocka_unit_test(different_gpus_need_a_dma_buf_and_a_large_bar),
        cmocka_unit_test(the_bar_is_the_largest_window),
        cmocka_unit_test(a_lost_member_hands_its_work_over),
        cmocka_unit_test(a_lost_primary_has_an_heir),
        cmocka_unit_test(an_heir_goes_on_from_the_backup),
        cmocka_unit_test(the_shutter_survives_a_loss),
        cmocka_unit_test(tiles_go_to_the_faster_device),
        cmocka_unit_test(nothing_waits_for_a_straggler)};
    return cmocka_run_group_tests(tests, set_up, tear_down);
}

// Data goes from one side's `local` buffer to its `post`, and from the other side's `post` to its
// `local`. The routes differ in what the posts are:
//   p2p     the member's is the primary's `local`, imported, and the primary has none. On one GPU
//           there are no posts, and both have the same `local`;
//   host    both are the same host memory;
//   staged  each device has its own in host memory, and the host copies between them.
#include "gpu/bridge.h"

#include "base/hash.h"
#include "base/parallel.h"
#include "base/vector.h"
#include "gpu/bridge_memory.h"
#include "gpu/context.h"

#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

enum { HUGE_PAGE = 2 << 20, CHUNK_BYTES = 16 << 20, PATTERN_BYTES = 64 << 10 };

typedef struct end {
    wt_device *device; // a handle of the bridge's own
    wt_bridge_memory local, post;
    wt_commands *copies;
    uint32_t outside; // the queue family that stands for the other device
} end;

struct wt_bridge {
    end ends[2]; // by wt_side
    void *host;
    pthread_mutex_t lock;
    wt_bridge_info info;
};

static const wt_sharing *sharing_of(const wt_bridge *bridge, wt_side side) {
    return &bridge->ends[side].device->adapter.sharing;
}

static bool is_one_gpu(const wt_bridge *bridge) {
    return wt_sharing_is_same_gpu(sharing_of(bridge, 0), sharing_of(bridge, 1));
}

#define REQUIRE(bridge, flag, extension)                                                           \
    for (wt_side side = 0; side < 2; side++)                                                       \
        if (!sharing_of(bridge, side)->flag)                                                       \
    return wt_fail(error, WT_ERROR_UNSUPPORTED, "%s lacks %s",                                     \
                   (bridge)->ends[side].device->adapter.info.name, extension)

// VK_QUEUE_FAMILY_EXTERNAL stands only for the same GPU under the same driver.
static wt_status choose_outside(wt_bridge *bridge, wt_error *error) {
    bridge->ends[0].outside = bridge->ends[1].outside =
        is_one_gpu(bridge) ? VK_QUEUE_FAMILY_EXTERNAL : VK_QUEUE_FAMILY_FOREIGN_EXT;
    if (is_one_gpu(bridge)) return WT_OK;
    REQUIRE(bridge, foreign, VK_EXT_QUEUE_FAMILY_FOREIGN_EXTENSION_NAME);
    return WT_OK;
}

static wt_status create_local(wt_bridge *bridge, wt_side side, wt_error *error) {
    end *e = &bridge->ends[side];
    return wt_bridge_memory_create_local(e->device, bridge->info.bytes, &e->local, error);
}

static wt_status build_p2p(wt_bridge *bridge, VkExternalMemoryHandleTypeFlagBits type,
                           wt_error *error) {
    bool direct = type == VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT;
    end *primary = &bridge->ends[WT_SIDE_PRIMARY], *member = &bridge->ends[WT_SIDE_MEMBER];
    REQUIRE(bridge, fd, VK_KHR_EXTERNAL_MEMORY_FD_EXTENSION_NAME);
    WT_TRY(choose_outside(bridge, error));
    WT_TRY(wt_bridge_memory_create_pair(primary->device, member->device, bridge->info.bytes, type,
                                        &primary->local, direct ? &member->local : &member->post,
                                        error));
    return direct ? WT_OK : create_local(bridge, WT_SIDE_MEMBER, error);
}

static wt_status build_dma_buf(wt_bridge *bridge, wt_error *error) {
    REQUIRE(bridge, dma_buf, VK_EXT_EXTERNAL_MEMORY_DMA_BUF_EXTENSION_NAME);
    // The kernel would move the buffer to host memory, where the other GPU can reach it.
    if (!is_one_gpu(bridge) && sharing_of(bridge, WT_SIDE_PRIMARY)->small_bar)
        return wt_fail(error, WT_ERROR_UNSUPPORTED, "the primary has a small BAR");
    return build_p2p(bridge, VK_EXTERNAL_MEMORY_HANDLE_TYPE_DMA_BUF_BIT_EXT, error);
}

static wt_status build_opaque_fd(wt_bridge *bridge, wt_error *error) {
    if (!is_one_gpu(bridge))
        return wt_fail(error, WT_ERROR_UNSUPPORTED, "the GPUs or their drivers differ");
    return build_p2p(bridge, VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT, error);
}

static uint64_t granule(const wt_bridge *bridge) {
    uint64_t alignment =
        WT_MAX(sharing_of(bridge, 0)->host_alignment, sharing_of(bridge, 1)->host_alignment);
    return WT_MAX(alignment, HUGE_PAGE);
}

static wt_status build_host(wt_bridge *bridge, wt_error *error) {
    REQUIRE(bridge, host, VK_EXT_EXTERNAL_MEMORY_HOST_EXTENSION_NAME);
    WT_TRY(choose_outside(bridge, error));
    bridge->host = aligned_alloc(granule(bridge), bridge->info.bytes);
    if (!bridge->host) return wt_fail_memory(error);
    madvise(bridge->host, bridge->info.bytes, MADV_HUGEPAGE); // fewer pages to pin
    for (wt_side side = 0; side < 2; side++) {
        end *e = &bridge->ends[side];
        WT_TRY(wt_bridge_memory_import_host(e->device, bridge->host, bridge->info.bytes, &e->post,
                                            error));
        WT_TRY(create_local(bridge, side, error));
    }
    return WT_OK;
}

static wt_status build_staged(wt_bridge *bridge, wt_error *error) {
    for (wt_side side = 0; side < 2; side++) {
        end *e = &bridge->ends[side];
        WT_TRY(wt_bridge_memory_create_mapped(e->device, bridge->info.bytes, &e->post, error));
        WT_TRY(create_local(bridge, side, error));
    }
    return WT_OK;
}

static const struct route {
    wt_transfer kind;
    const char *name;
    wt_status (*build)(wt_bridge *bridge, wt_error *error);
} routes[] = {{WT_TRANSFER_P2P, "p2p (dma-buf)", build_dma_buf},
              {WT_TRANSFER_P2P, "p2p (opaque fd)", build_opaque_fd},
              {WT_TRANSFER_HOST, "host memory", build_host},
              {WT_TRANSFER_STAGED, "a staged copy", build_staged}};

static void dismantle(wt_bridge *bridge) {
    bool stalled = false;
    for (wt_side side = 2; side-- > 0;) {
        end *e = &bridge->ends[side];
        wt_bridge_memory_release(&e->post);
        wt_bridge_memory_release(&e->local);
        stalled |= e->device && e->device->owner->stalled;
    }
    if (!stalled) free(bridge->host);
    bridge->host = NULL;
}

static wt_status start_copy(end *e, bool outward, uint64_t offset, uint64_t bytes,
                            wt_error *error) {
    if (!e->post.memory) return WT_OK;
    uint32_t family = wt_commands_family(e->copies);
    VkCommandBuffer handle = wt_commands_handle(e->copies);
    WT_TRY(wt_commands_begin(e->copies, error));
    wt_bridge_memory_hand_over(handle, &e->post, e->outside, family, offset, bytes);
    wt_commands_copy(e->copies, outward ? &e->local.buffer : &e->post.buffer, offset,
                     outward ? &e->post.buffer : &e->local.buffer, offset, bytes);
    wt_bridge_memory_hand_over(handle, &e->post, family, e->outside, offset, bytes);
    return wt_commands_submit(e->copies, error);
}

// While one chunk goes in at one end, the next comes out at the other.
static wt_status relay(end *source, end *target, uint64_t offset, uint64_t bytes, end **busy,
                       wt_error *error) {
    uint64_t stop = offset + bytes,
             chunk = source->post.memory && target->post.memory ? CHUNK_BYTES : bytes;
    *busy = source;
    WT_TRY(start_copy(source, true, offset, WT_MIN(chunk, bytes), error));
    for (; offset < stop; offset += chunk) {
        uint64_t size = WT_MIN(chunk, stop - offset), next = offset + size;
        *busy = source;
        WT_TRY(wt_commands_wait(source->copies, error));
        if (next < stop) WT_TRY(start_copy(source, true, next, WT_MIN(chunk, stop - next), error));
        if (target->post.buffer.mapped)
            wt_staging_copy(
                &(wt_staging){.bytes = size, .mapped = (char *)target->post.buffer.mapped + offset},
                (const char *)source->post.buffer.mapped + offset);
        *busy = target;
        WT_TRY(start_copy(target, false, offset, size, error));
    }
    return wt_commands_wait(target->copies, error);
}

static wt_status carry(wt_bridge *bridge, wt_side from, uint64_t offset, uint64_t bytes,
                       wt_side *culprit, wt_error *error) {
    end *busy;
    wt_status status =
        relay(&bridge->ends[from], &bridge->ends[!from], offset, bytes, &busy, error);
    *culprit = (wt_side)(busy - bridge->ends);
    for (wt_side side = 0; status != WT_OK && side < 2; side++)
        (void)wt_commands_wait(bridge->ends[side].copies, NULL);
    return status;
}

wt_status wt_bridge_carry(wt_bridge *bridge, wt_side from, uint64_t offset, uint64_t bytes,
                          wt_side *culprit, wt_error *error) {
    pthread_mutex_lock(&bridge->lock);
    wt_status status = carry(bridge, from, offset, bytes, culprit, error);
    pthread_mutex_unlock(&bridge->lock);
    return status;
}

uint64_t wt_bridge_acquire(const wt_bridge *bridge, wt_side side, wt_commands *commands,
                           uint64_t offset, uint64_t bytes) {
    const end *e = &bridge->ends[side];
    wt_bridge_memory_hand_over(wt_commands_handle(commands), &e->local, e->outside,
                               wt_commands_family(commands), offset, bytes);
    return e->local.buffer.address + offset;
}

void wt_bridge_release(const wt_bridge *bridge, wt_side side, wt_commands *commands,
                       uint64_t offset, uint64_t bytes) {
    const end *e = &bridge->ends[side];
    wt_bridge_memory_hand_over(wt_commands_handle(commands), &e->local,
                               wt_commands_family(commands), e->outside, offset, bytes);
}

// Moves `words` into or out of a side's buffer, on the queue that its kernels use.
static wt_status touch(const wt_bridge *bridge, wt_side side, uint64_t offset, bool write,
                       uint32_t *words, wt_error *error) {
    const end *e = &bridge->ends[side];
    wt_buffer window;
    WT_TRY(wt_buffer_create(e->device, PATTERN_BYTES, WT_MEMORY_READBACK, "a test pattern", &window,
                            error));
    memcpy(window.mapped, words, PATTERN_BYTES);
    wt_commands *commands;
    wt_status status = wt_commands_create(e->device, &commands, error);
    if (status == WT_OK) status = wt_commands_begin(commands, error);
    if (status == WT_OK) {
        wt_bridge_acquire(bridge, side, commands, offset, PATTERN_BYTES);
        if (write)
            wt_commands_copy(commands, &window, 0, &e->local.buffer, offset, PATTERN_BYTES);
        else
            wt_commands_copy(commands, &e->local.buffer, offset, &window, 0, PATTERN_BYTES);
        wt_bridge_release(bridge, side, commands, offset, PATTERN_BYTES);
        status = wt_commands_run(commands, error);
    }
    if (status == WT_OK) memcpy(words, window.mapped, PATTERN_BYTES);
    wt_commands_destroy(commands);
    wt_buffer_release(&window);
    return status;
}

static wt_status send_pattern(wt_bridge *bridge, wt_side from, uint64_t offset, wt_error *error) {
    // A new one each time, so that what an earlier test left in memory cannot pass.
    static atomic_uint patterns;
    uint32_t words[PATTERN_BYTES / 4], first = atomic_fetch_add(&patterns, WT_COUNT(words));
    for (uint32_t i = 0; i < WT_COUNT(words); i++) words[i] = wt_hash_finish32(first + i);
    WT_TRY(touch(bridge, from, offset, true, words, error));
    WT_TRY(carry(bridge, from, offset, PATTERN_BYTES, &(wt_side){0}, error));
    memset(words, 0, sizeof words);
    WT_TRY(touch(bridge, !from, offset, false, words, error));
    for (uint32_t i = 0; i < WT_COUNT(words); i++)
        if (words[i] != wt_hash_finish32(first + i))
            return wt_fail(error, WT_ERROR_UNSUPPORTED, "the test pattern arrived damaged");
    return WT_OK;
}

static wt_status try_route(wt_bridge *bridge, const struct route *route, wt_error *error) {
    WT_TRY(route->build(bridge, error));
    WT_TRY(send_pattern(bridge, WT_SIDE_MEMBER, 0, error));
    WT_TRY(send_pattern(bridge, WT_SIDE_PRIMARY, 0, error));
    WT_TRY(send_pattern(bridge, WT_SIDE_MEMBER, bridge->info.bytes - PATTERN_BYTES, error));
    bridge->info.route = route->kind;
    bridge->info.name = route->name;
    bridge->info.direct = !bridge->ends[WT_SIDE_MEMBER].post.memory;
    return WT_OK;
}

static wt_status connect_ends(wt_bridge *bridge, wt_device *const devices[2], uint64_t bytes,
                              wt_transfer wanted, wt_error *error) {
    for (wt_side side = 0; side < 2; side++) {
        end *e = &bridge->ends[side];
        WT_TRY(wt_device_share(devices[side], &e->device, error));
        WT_TRY(wt_commands_create_copier(e->device, &e->copies, error));
    }
    bridge->info.bytes = wt_divide_up(bytes, granule(bridge)) * granule(bridge);
    wt_error fault = {0};
    for (const struct route *route = routes; route < routes + WT_COUNT(routes); route++) {
        if (route->kind < wanted) continue;
        fault.status = try_route(bridge, route, &fault);
        if (fault.status == WT_OK) return WT_OK;
        dismantle(bridge);
        char *text = bridge->info.refusals;
        size_t used = strlen(text);
        snprintf(text + used, sizeof bridge->info.refusals - used, "%snot %s: %.200s",
                 used ? "; " : "", route->name, fault.message);
    }
    return wt_fail(error, fault.status, "%s", fault.message);
}

wt_status wt_bridge_create(wt_device *primary, wt_device *member, uint64_t bytes,
                           wt_transfer wanted, wt_bridge **bridge, wt_error *error) {
    wt_bridge *made = *bridge = wt_allocate_zeroed(1, sizeof *made);
    if (!made) return wt_fail_memory(error);
    made->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    wt_status status = connect_ends(made, (wt_device *[]){primary, member}, bytes, wanted, error);
    if (status == WT_OK) return WT_OK;
    wt_bridge_destroy(made);
    *bridge = NULL;
    return status;
}

void wt_bridge_destroy(wt_bridge *bridge) {
    if (!bridge) return;
    for (wt_side side = 0; side < 2; side++) wt_commands_destroy(bridge->ends[side].copies);
    dismantle(bridge);
    for (wt_side side = 0; side < 2; side++) wt_device_destroy(bridge->ends[side].device);
    pthread_mutex_destroy(&bridge->lock);
    free(bridge);
}

const wt_bridge_info *wt_bridge_get_info(const wt_bridge *bridge) {
    return &bridge->info;
}

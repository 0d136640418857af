// A buffer on each of two devices, and the route that carries data between them.
#ifndef WT_GPU_BRIDGE_H
#define WT_GPU_BRIDGE_H

#include "gpu/commands.h"
#include "wavetrace/group.h"

typedef struct wt_bridge wt_bridge;

typedef enum wt_side { WT_SIDE_PRIMARY, WT_SIDE_MEMBER } wt_side;

// Takes the first route, from `wanted` on, that carries a test pattern both ways. May run beside
// the devices' other calls.
wt_status wt_bridge_create(wt_device *primary, wt_device *member, uint64_t bytes,
                           wt_transfer wanted, wt_bridge **bridge, wt_error *error);
void wt_bridge_destroy(wt_bridge *bridge);

typedef struct wt_bridge_info {
    wt_transfer route;
    const char *name;   // such as "p2p (dma-buf)"
    char refusals[512]; // why better routes were not taken
    uint64_t bytes;
    bool direct; // both sides have the same memory, so carrying takes no time
} wt_bridge_info;

const wt_bridge_info *wt_bridge_get_info(const wt_bridge *bridge);

// Kernels use a range of a side's buffer between these two. The first gives the range's address.
uint64_t wt_bridge_acquire(const wt_bridge *bridge, wt_side side, wt_commands *commands,
                           uint64_t offset, uint64_t bytes);
void wt_bridge_release(const wt_bridge *bridge, wt_side side, wt_commands *commands,
                       uint64_t offset, uint64_t bytes);

// Copies a range to the other side, and waits. What wrote it must have been waited for. It uses the
// copy queues, so kernels run meanwhile. Thread-safe. After a failure `culprit` is the side at
// fault.
wt_status wt_bridge_carry(wt_bridge *bridge, wt_side from, uint64_t offset, uint64_t bytes,
                          wt_side *culprit, wt_error *error);

#endif

// The further devices behind a wt_device. Each opens on a thread of its own: at once if pictures
// wait for it, and else when it is first asked for.
#ifndef WT_GPU_GROUP_H
#define WT_GPU_GROUP_H

#include "wavetrace/device.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct wt_selects {
    uint32_t count;
    char items[WT_MAX_DEVICES][4]; // for wt_device_desc, the primary's first
} wt_selects;

// Checks all that concerns the group, and lists its devices: none for "all" or null.
wt_status wt_group_check(const wt_device_desc *desc, wt_selects *selects, wt_error *error);

// Lists them for a caller that opens each by itself: "all" is resolved, and an index that does not
// exist is an error. With no GPU, "all" is none.
wt_status wt_group_list(const char *devices, wt_selects *selects, wt_error *error);

#define WT_NO_GPU UINT32_MAX

typedef struct wt_group_member {
    struct wt_group *group;
    char select[4];
    bool awaited; // see wt_wait
    uint32_t
        gpu; // its index, if it takes turns with the other devices that have it; else WT_NO_GPU
    bool in_background; // it shares the host's cores, and yields them
    pthread_t opener;
    bool has_opener;
    atomic_bool settled; // `device` or `fault` is filled
    wt_device *device;
    wt_error fault;
    atomic_bool lost;
    atomic_uint told; // what the log has heard of it, in bits that the renderers choose
} wt_group_member;

typedef struct wt_group {
    wt_device_desc desc;
    pthread_mutex_t lock;
    pthread_cond_t opened;
    uint32_t gpu; // the primary's
    uint32_t count;
    wt_group_member members[];
} wt_group;

// Starts to open the devices that `selects` lists beside `primary`. Null if there are none.
wt_status wt_group_create(wt_device *primary, const wt_device_desc *desc, wt_selects *selects,
                          wt_group **group, wt_error *error);
void wt_group_destroy(wt_group *group);
// Thread-safe. Waits until the member is open, or has failed to open.
wt_status wt_group_await(wt_group_member *member, wt_error *error);

// Null for one device, and for a handle from wt_device_share.
wt_group *wt_device_group(const wt_device *device);
// As wt_device_create for a member of a group, which has no group of its own.
wt_status wt_device_create_member(const wt_device_desc *desc, wt_device **device, wt_error *error);

#endif

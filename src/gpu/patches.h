// Keeping a device buffer equal to an array on the host, by uploading only the items that change.
#ifndef WT_GPU_PATCHES_H
#define WT_GPU_PATCHES_H

#include "base/memory.h"
#include "gpu/buffer.h"

typedef struct wt_item_range {
    uint32_t begin, end;
} wt_item_range;

// Starts zeroed.
typedef struct wt_patches {
    WT_ARRAY(wt_item_range) stale;
    size_t known; // items on the device; the later ones are uploaded without being noted
} wt_patches;

void wt_patches_note(wt_patches *patches, wt_item_range range);
// Copies `item` over item `index` of `items`, and notes it if that is a change.
void wt_patches_put(wt_patches *patches, void *items, uint32_t index, const void *item,
                    size_t size);
wt_status wt_patches_upload(wt_patches *patches, wt_device *device, const void *items, size_t count,
                            size_t size, const char *purpose, wt_buffer *buffer, wt_error *error);

// An array with its buffer. Starts zeroed, and grows as a WT_ARRAY does.
#define WT_PATCHED(type)                                                                           \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
        wt_patches patches;                                                                        \
        wt_buffer buffer;                                                                          \
    }
#define wt_patched_put(array, index, item)                                                         \
    wt_patches_put(&(array)->patches, (array)->items, index, item, sizeof *(array)->items)
#define wt_patched_upload(array, device, purpose, error)                                           \
    wt_patches_upload(&(array)->patches, device, (array)->items, (array)->count,                   \
                      sizeof *(array)->items, purpose, &(array)->buffer, error)
#define wt_patched_release(array)                                                                  \
    (wt_buffer_release(&(array)->buffer), free((array)->patches.stale.items), free((array)->items))

#endif

#include "gpu/patches.h"

#include "base/error.h"
#include "base/vector.h"

#include <string.h>

enum { BRIDGED_BYTES = 512 }; // a gap this short costs less than another copy

void wt_patches_note(wt_patches *patches, wt_item_range range) {
    if (range.begin >= WT_MIN(range.end, patches->known)) return;
    if (!wt_array_reserve(&patches->stale, patches->stale.count + 1)) {
        patches->known = 0;
        return;
    }
    wt_item_range *next = patches->stale.items + patches->stale.count;
    if (patches->stale.count && next[-1].end == range.begin)
        next[-1].end = range.end;
    else
        patches->stale.items[patches->stale.count++] = range;
}

void wt_patches_put(wt_patches *patches, void *items, uint32_t index, const void *item,
                    size_t size) {
    char *kept = (char *)items + index * size;
    if (index < patches->known && memcmp(kept, item, size) == 0) return;
    memcpy(kept, item, size);
    wt_patches_note(patches, (wt_item_range){index, index + 1});
}

static int compare_ranges(const void *a, const void *b) {
    const wt_item_range *x = a, *y = b;
    return (x->begin > y->begin) - (x->begin < y->begin);
}

wt_status wt_patches_upload(wt_patches *patches, wt_device *device, const void *items, size_t count,
                            size_t size, const char *purpose, wt_buffer *buffer, wt_error *error) {
    size_t known = WT_MIN(patches->known, count), left = patches->stale.count;
    const wt_item_range *next = patches->stale.items;
    const char *bytes = items;
    if (left > 1) qsort(patches->stale.items, left, sizeof *next, compare_ranges);
    patches->known = patches->stale.count = 0;
    WT_TRY(wt_buffer_reserve(device, count * size, known * size, purpose, buffer, error));
    while (left && next->begin < known) {
        size_t begin = next->begin, end = begin;
        for (; left && next->begin * size <= end * size + BRIDGED_BYTES; next++, left--)
            end = WT_MIN(WT_MAX(end, next->end), known);
        WT_TRY(wt_buffer_write(buffer, begin * size, bytes + begin * size, (end - begin) * size,
                               error));
    }
    if (count > known)
        WT_TRY(wt_buffer_write(buffer, known * size, bytes + known * size, (count - known) * size,
                               error));
    patches->known = count;
    return WT_OK;
}

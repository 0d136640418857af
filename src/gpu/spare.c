#include "gpu/spare.h"

#include <assert.h>
#include <stdatomic.h>
#include <stddef.h>
#include <stdlib.h>

// A call may make the tables of a block of memory, up to 260 KiB, and grow two pools by half.
enum { LEAST_BYTES = 768 << 10, BYTES_AN_ALLOCATION = 256 };

typedef struct spare {
    atomic_size_t users; // its thread's call, and the blocks cut from it
    size_t used, size;   // in headers
} spare;

// Stands before each block.
typedef union header {
    spare *source; // null for a block from malloc
    max_align_t alignment;
} header;

_Static_assert(sizeof(spare) <= 2 * sizeof(header), "a spare starts with two headers' room");

static _Thread_local spare *current;

static void leave(spare *source) {
    if (atomic_fetch_sub(&source->users, 1) == 1) free(source);
}

bool wt_spare_begin(VmaAllocator allocator) {
    VmaBudget budgets[VK_MAX_MEMORY_HEAPS] = {0};
    if (allocator) vmaGetHeapBudgets(allocator, budgets);
    size_t bytes = LEAST_BYTES;
    for (size_t i = 0; i < VK_MAX_MEMORY_HEAPS; i++)
        bytes += (size_t)budgets[i].statistics.allocationCount * BYTES_AN_ALLOCATION;
    current = malloc(bytes);
    if (current) *current = (spare){.users = 1, .used = 2, .size = bytes / sizeof(header)};
    return current;
}

VkResult wt_spare_end(VkResult result) {
    leave(current);
    current = NULL;
    return result;
}

void *wt_spare_allocate(size_t size, size_t alignment) {
    assert(current && alignment <= _Alignof(header));
    (void)alignment;
    size_t count = 2 + size / sizeof(header);
    header *block = malloc(count * sizeof *block);
    if (block) {
        block->source = NULL;
        return block + 1;
    }
    if (count > current->size - current->used) return NULL;
    block = (header *)current + current->used;
    block->source = current;
    current->used += count;
    current->users++;
    return block + 1;
}

void wt_spare_free(void *block) {
    header *before = block ? (header *)block - 1 : NULL;
    if (before && before->source)
        leave(before->source);
    else
        free(before);
}

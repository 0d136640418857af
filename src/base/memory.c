#include "base/memory.h"

#include "base/bulk.h"

#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { HUGE_PAGE = 2 << 20 };

// Page faults dominate the first pass over a large array; huge pages take 512 times fewer.
static void *prefer_huge_pages(void *memory, size_t bytes) {
    if (memory && bytes >= 2 * (size_t)HUGE_PAGE) {
        size_t skip = -(uintptr_t)memory % HUGE_PAGE;
        madvise((char *)memory + skip, (bytes - skip) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
    }
    return memory;
}

void *wt_allocate(size_t count, size_t size) {
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes)) return NULL;
    return prefer_huge_pages(malloc(bytes ? bytes : 1), bytes);
}

void *wt_allocate_zeroed(size_t count, size_t size) {
    return prefer_huge_pages(calloc(count ? count : 1, size), count * size);
}

void *wt_allocate_paged(size_t count, size_t size) {
    void *memory = wt_allocate(count, size);
    if (memory) wt_bulk_page_in(memory, count * size);
    return memory;
}

void *wt_duplicate(const void *items, size_t count, size_t size) {
    void *copy = wt_allocate(count, size);
    if (copy) wt_bulk_copy(copy, items, count * size);
    return copy;
}

void wt_discard(void *bytes, size_t size) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE), skipped = -(uintptr_t)bytes % page;
    if (size >= skipped + page)
        madvise((char *)bytes + skipped, (size - skipped) / page * page, MADV_DONTNEED);
}

bool wt_array_grow(void *items, size_t *capacity, size_t needed, size_t size) {
    size_t grown = *capacity + *capacity / 2 + 8, bytes;
    if (grown < needed) grown = needed;
    if (__builtin_mul_overflow(grown, size, &bytes)) return false;
    void *old;
    memcpy(&old, items, sizeof old);
    void *moved = realloc(old, bytes);
    if (!moved) return false;
    memcpy(items, &moved, sizeof moved);
    *capacity = grown;
    return true;
}

static int compare_indices(const void *a, const void *b) {
    uint32_t x = *(const uint32_t *)a, y = *(const uint32_t *)b;
    return (x > y) - (x < y);
}

void wt_sort_indices(uint32_t *indices, size_t count) {
    if (count > 1) qsort(indices, count, sizeof *indices, compare_indices);
}

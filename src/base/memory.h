// Allocation with checked sizes, and growable arrays.
#ifndef WT_BASE_MEMORY_H
#define WT_BASE_MEMORY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#define WT_COUNT(array) (sizeof(array) / sizeof((array)[0]))

// Uninitialised room for `count` items. Null only on overflow or failure, never for a count of 0.
void *wt_allocate(size_t count, size_t size);
// The same, zeroed.
void *wt_allocate_zeroed(size_t count, size_t size);
// Uninitialised, and paged in if it is large: for an array that all cores are about to fill.
void *wt_allocate_paged(size_t count, size_t size);
// A copy of `count` items, or null on failure.
void *wt_duplicate(const void *items, size_t count, size_t size);
// Gives the whole pages of a range back to the system, which free does not do for small blocks. The
// range stays allocated, and its contents are lost.
void wt_discard(void *bytes, size_t size);

// Sorts into rising order.
void wt_sort_indices(uint32_t *indices, size_t count);

// A growable array. Start it zeroed and end it with free(array.items).
#define WT_ARRAY(type)                                                                             \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

// `items` is the address of the array's pointer. On failure the array is unchanged.
bool wt_array_grow(void *items, size_t *capacity, size_t needed, size_t size);

// Both are false when memory runs out.
#define wt_array_reserve(array, needed)                                                            \
    ((needed) <= (array)->capacity ||                                                              \
     wt_array_grow(&(array)->items, &(array)->capacity, needed, sizeof *(array)->items))
#define wt_array_push(array, ...)                                                                  \
    (wt_array_reserve(array, (array)->count + 1) &&                                                \
     ((array)->items[(array)->count++] = (__VA_ARGS__), true))

#endif

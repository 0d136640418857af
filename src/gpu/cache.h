// The disk cache of compiled kernels: one checksummed file each, so that loading one costs the
// same however many there are. Processes may share it. A failure only makes the cache miss.
#ifndef WT_GPU_CACHE_H
#define WT_GPU_CACHE_H

#include <stddef.h>
#include <stdint.h>

enum { WT_CACHE_BYTES = 256 << 20 };

// The folder that wt_device_desc's `cache_directory` means, to be freed; null for none.
char *wt_cache_directory(const char *requested);

// The entry's contents, to be freed; null if it is absent or damaged.
void *wt_cache_load(const char *directory, uint64_t key, size_t *bytes);
void wt_cache_store(const char *directory, uint64_t key, const void *data, size_t bytes);
// Removes the entries that were used longest ago, until the rest take at most `limit_bytes`.
void wt_cache_trim(const char *directory, uint64_t limit_bytes);

#endif

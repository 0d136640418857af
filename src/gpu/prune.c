#include "gpu/prune.h"

#include "base/hash.h"
#include "base/module.h"
#include "gpu/cache.h"
#include "gpu/context.h"
#include "gpu/spirv_module.h"

static uint64_t cache_key(const wt_shader *shader, const uint32_t *constants) {
    uint32_t used[WT_MAX_CONSTANTS];
    for (uint32_t id = 0; id < WT_MAX_CONSTANTS; id++)
        used[id] = shader->constant_mask >> id & 1 ? constants[id] : 0;
    return wt_hash_bytes(wt_hash_bytes(0, shader->words, shader->bytes), used, sizeof used);
}

uint32_t *wt_prune(const wt_device *device, const wt_shader *shader, const uint32_t *constants,
                   size_t *bytes) {
    if (device->adapter.info.type != WT_DEVICE_CPU || !shader->constant_mask) return NULL;
    const char *cache = device->cache_directory;
    uint64_t key = cache_key(shader, constants);
    size_t size = 0;
    uint32_t *words = cache ? wt_cache_load(cache, key, &size) : NULL;
    void *pruner;
    if (!words && wt_module_symbol("spirv", "wt_spirv_prune", &pruner, NULL) == WT_OK) {
        words = ((wt_spirv_pruner *)pruner)(shader, constants, &size);
        if (words && cache) wt_cache_store(cache, key, words, size);
    }
    if (words) *bytes = size;
    return words;
}

// The device's collection of kernels, each compiled once.
#include "base/parallel.h"
#include "gpu/cache.h"
#include "gpu/context.h"
#include "gpu/pipeline.h"

#include <string.h>

extern const wt_shader *const wt_builtin_shaders[]; // from cmake/shaders.cmake

const wt_shader *wt_shader_search(const wt_shader *const *table, const char *name) {
    while (*table && strcmp((*table)->name, name) != 0) table++;
    return *table;
}

const wt_shader *wt_shader_find(const char *name) {
    return wt_shader_search(wt_builtin_shaders, name);
}

// Zeroes the constants that no shader uses, so that they cannot cause a compilation.
static wt_kernel_desc canonical(const wt_kernel_desc *desc) {
    wt_kernel_desc result = *desc;
    uint32_t used = 0;
    for (int i = 0; i < WT_KERNEL_SHADERS; i++)
        if (wt_kernel_shader(desc, i)) used |= wt_kernel_shader(desc, i)->constant_mask;
    for (int id = 0; id < WT_MAX_CONSTANTS; id++)
        if (!(used >> id & 1)) result.constants[id] = 0;
    return result;
}

bool wt_kernel_descs_match(const wt_kernel_desc *a, const wt_kernel_desc *b) {
    for (int i = 0; i < WT_KERNEL_SHADERS; i++)
        if (wt_kernel_shader(a, i) != wt_kernel_shader(b, i)) return false;
    return a->selectable == b->selectable &&
           memcmp(a->constants, b->constants, sizeof a->constants) == 0;
}

// The caller holds the lock.
static const wt_kernel *search_kernels(const wt_device *device, const wt_kernel_desc *desc) {
    for (size_t i = 0; i < device->kernels.count; i++)
        if (wt_kernel_descs_match(&device->kernels.items[i]->desc, desc))
            return device->kernels.items[i];
    return NULL;
}

static const wt_kernel *find_kernel(wt_device *device, const wt_kernel_desc *desc) {
    pthread_mutex_lock(&device->kernel_lock);
    const wt_kernel *found = search_kernels(device, desc);
    pthread_mutex_unlock(&device->kernel_lock);
    return found;
}

const wt_kernel *wt_kernel_find(wt_device *device, const wt_kernel_desc *desc) {
    wt_kernel_desc wanted = canonical(desc);
    return find_kernel(device->owner, &wanted);
}

// Lives on the stack of the thread that compiles.
typedef struct wt_compilation {
    const wt_kernel_desc *desc;
    struct wt_compilation *next;
} wt_compilation;

// The link to the kernel's compilation, or the list's end. The caller holds the lock.
static wt_compilation **find_compilation(wt_device *device, const wt_kernel_desc *desc) {
    wt_compilation **link = &device->compiling;
    while (*link && !wt_kernel_descs_match((*link)->desc, desc)) link = &(*link)->next;
    return link;
}

typedef struct compile_job {
    wt_device *device;
    WT_ARRAY(wt_kernel_desc) missing;
    bool stored; // guarded by the device's lock
} compile_job;

// Compiles outside the lock, so that a caller waits only for a kernel that it needs itself.
static wt_status compile_missing(void *context, size_t index, wt_error *error) {
    compile_job *job = context;
    wt_device *device = job->device;
    wt_compilation own = {&job->missing.items[index], NULL};
    pthread_mutex_lock(&device->kernel_lock);
    while (*find_compilation(device, own.desc))
        pthread_cond_wait(&device->compiled, &device->kernel_lock);
    bool missing = !search_kernels(device, own.desc);
    if (missing) *find_compilation(device, own.desc) = &own;
    pthread_mutex_unlock(&device->kernel_lock);
    if (!missing) return WT_OK;

    wt_kernel *kernel = NULL;
    wt_status status = wt_kernel_create(device, own.desc, &kernel, error);
    pthread_mutex_lock(&device->kernel_lock);
    *find_compilation(device, own.desc) = own.next;
    if (status == WT_OK) job->stored |= kernel->stored;
    if (status == WT_OK && !wt_array_push(&device->kernels, kernel)) {
        wt_kernel_destroy(kernel);
        status = wt_fail_memory(error);
    }
    pthread_cond_broadcast(&device->compiled);
    pthread_mutex_unlock(&device->kernel_lock);
    return status;
}

static wt_status note_if_missing(compile_job *job, const wt_kernel_desc *desc, wt_error *error) {
    if (!desc->shader) return wt_fail(error, WT_ERROR_INVALID_ARGUMENT, "a kernel has no shader");
    if (desc->miss && !job->device->traits.pipeline)
        return wt_fail(error, WT_ERROR_UNSUPPORTED,
                       "kernel %s: the device was not opened for the pipeline traversal",
                       desc->shader->name);
    wt_kernel_desc wanted = canonical(desc);
    if (find_kernel(job->device, &wanted)) return WT_OK;
    for (size_t i = 0; i < job->missing.count; i++)
        if (wt_kernel_descs_match(&job->missing.items[i], &wanted)) return WT_OK;
    return wt_array_push(&job->missing, wanted) ? WT_OK : wt_fail_memory(error);
}

wt_status wt_kernels_get(wt_device *device, const wt_kernel_desc *descs, uint32_t count,
                         const wt_kernel **kernels, wt_error *error) {
    device = device->owner;
    compile_job job = {.device = device};
    wt_status status = WT_OK;
    for (uint32_t i = 0; i < count && status == WT_OK; i++)
        status = note_if_missing(&job, &descs[i], error);
    if (status == WT_OK && job.missing.count)
        status = wt_parallel_tasks(job.missing.count, compile_missing, &job, error);
    free(job.missing.items);
    if (job.stored) wt_cache_trim(device->cache_directory, WT_CACHE_BYTES);
    for (uint32_t i = 0; i < count && status == WT_OK; i++)
        kernels[i] = wt_kernel_find(device, &descs[i]);
    return status;
}

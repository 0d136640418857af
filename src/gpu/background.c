#include "gpu/background.h"

#include "base/parallel.h"
#include "gpu/context.h"
#include "gpu/pipeline.h"

enum { MOST_ERRANDS = 8 };

typedef struct errand {
    wt_device *device;
    WT_ARRAY(wt_kernel_desc) descs;
    struct errand *next;
} errand;

static struct {
    pthread_mutex_t lock; // also guards each device's `requested`
    pthread_cond_t ended;
    errand *running;
    uint32_t count;
    bool exit_waits;
} errands = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, NULL, 0, false};

static void *run(void *argument) {
    errand *own = argument;
    const wt_kernel **kernels = wt_allocate(own->descs.count, sizeof(void *));
    // Whoever needs a kernel that fails here meets the failure when asking for it.
    if (kernels)
        (void)wt_kernels_get(own->device, own->descs.items, (uint32_t)own->descs.count, kernels,
                             NULL);
    free(kernels);
    pthread_mutex_lock(&errands.lock);
    errand **link = &errands.running;
    while (*link != own) link = &(*link)->next;
    *link = own->next;
    errands.count--;
    free(own->descs.items);
    free(own);
    pthread_cond_broadcast(&errands.ended);
    pthread_mutex_unlock(&errands.lock);
    return NULL;
}

void wt_kernels_settle(const wt_device *device) {
    pthread_mutex_lock(&errands.lock);
    for (const errand *e = errands.running; e;) {
        if (device && e->device != device->owner) {
            e = e->next;
            continue;
        }
        pthread_cond_wait(&errands.ended, &errands.lock);
        e = errands.running;
    }
    pthread_mutex_unlock(&errands.lock);
}

// A driver must not be torn down under its compiler.
static void settle_all(void) {
    wt_kernels_settle(NULL);
}

static bool was_requested(const wt_device *device, const wt_kernel_desc *desc) {
    for (size_t i = 0; i < device->requested.count; i++)
        if (wt_kernel_descs_match(&device->requested.items[i], desc)) return true;
    return false;
}

// The caller holds the lock.
static void start(wt_device *device, const wt_kernel_desc *descs, uint32_t count) {
    if (!errands.exit_waits) errands.exit_waits = atexit(settle_all) == 0;
    errand *e = errands.count < MOST_ERRANDS ? calloc(1, sizeof *e) : NULL;
    if (!e) return;
    size_t known = device->requested.count;
    bool listed = true;
    for (uint32_t i = 0; i < count && listed; i++)
        if (!was_requested(device, &descs[i]))
            listed =
                wt_array_push(&e->descs, descs[i]) && wt_array_push(&device->requested, descs[i]);
    e->device = device;
    e->next = errands.running;
    pthread_t thread;
    if (listed && e->descs.count && wt_thread_start(&thread, run, e)) {
        pthread_detach(thread);
        errands.running = e;
        errands.count++;
        return;
    }
    device->requested.count = known;
    free(e->descs.items);
    free(e);
}

bool wt_kernels_ready(wt_device *device, const wt_kernel_desc *descs, uint32_t count) {
    device = device->owner;
    uint32_t found = 0;
    while (found < count && wt_kernel_find(device, &descs[found])) found++;
    if (found == count) return true;
    pthread_mutex_lock(&errands.lock);
    start(device, descs + found, count - found);
    pthread_mutex_unlock(&errands.lock);
    return false;
}

// What is retired goes to the scene's latest lease, and each lease holds the one after it. So an
// object lasts exactly until all the leases that were taken before its retirement have ended.
#include "scene/lease.h"

#include <pthread.h>

struct wt_lease {
    uint32_t holders;
    wt_lease *next;
    WT_ARRAY(wt_mesh) meshes;
    WT_ARRAY(wt_image) images;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void drop(wt_lease *lease) {
    while (lease && --lease->holders == 0) {
        wt_lease *next = lease->next;
        for (size_t i = 0; i < lease->meshes.count; i++) wt_mesh_release(&lease->meshes.items[i]);
        for (size_t i = 0; i < lease->images.count; i++) wt_image_release(&lease->images.items[i]);
        free(lease->meshes.items);
        free(lease->images.items);
        free(lease);
        lease = next;
    }
}

wt_lease *wt_lease_take(const wt_scene *scene) {
    pthread_mutex_lock(&lock);
    wt_lease **latest = &((wt_scene *)scene)->lease, *old = *latest, *lease = old;
    if (!old || old->meshes.count || old->images.count) lease = calloc(1, sizeof *lease);
    if (lease && lease != old) {
        lease->holders = old ? 2 : 1; // the scene, and the lease before it
        if (old) old->next = lease;
        drop(old);
        *latest = lease;
    }
    if (lease) lease->holders++;
    pthread_mutex_unlock(&lock);
    return lease;
}

void wt_lease_end(wt_lease *lease) {
    if (!lease) return;
    pthread_mutex_lock(&lock);
    drop(lease);
    pthread_mutex_unlock(&lock);
}

// If memory runs out the object is never freed, which is safe.
#define DEFINE_RETIRE(kind, array)                                                                 \
    void wt_lease_retire_##kind(wt_scene *scene, wt_##kind *kind) {                                \
        bool needed = false;                                                                       \
        if (scene->lease) {                                                                        \
            pthread_mutex_lock(&lock);                                                             \
            needed = scene->lease->holders > 1;                                                    \
            if (needed) (void)wt_array_push(&scene->lease->array, *(kind));                        \
            pthread_mutex_unlock(&lock);                                                           \
        }                                                                                          \
        if (!needed) wt_##kind##_release(kind);                                                    \
        *(kind) = (wt_##kind){0};                                                                  \
    }

DEFINE_RETIRE(mesh, meshes)
DEFINE_RETIRE(image, images)

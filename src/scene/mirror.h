// A copy of a scene that another thread renders from while the scene itself is edited.
#ifndef WT_SCENE_MIRROR_H
#define WT_SCENE_MIRROR_H

#include "scene/lease.h"

// Starts zeroed. It has its own lists of objects, with no names and no cameras, but borrows the
// vertices and pixels; those may be read only while it has a lease.
typedef struct wt_mirror {
    wt_scene scene;
    wt_lease *lease;
} wt_mirror;

// Copies the parts of `scene` that have changed, and renews the lease. False if memory runs out;
// the mirror may then only be updated again, or released.
bool wt_mirror_follow(wt_mirror *mirror, const wt_scene *scene);
// The same from another mirror, whose lease it takes over.
bool wt_mirror_take(wt_mirror *mirror, wt_mirror *from);
void wt_mirror_end_lease(wt_mirror *mirror);
void wt_mirror_release(wt_mirror *mirror);

#endif

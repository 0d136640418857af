// The device that the scenarios share, and a renderer on it with a scene.
#ifndef WT_TESTS_RIG_H
#define WT_TESTS_RIG_H

#include "failures/sweep.h"
#include "support/scenery.h"

enum { RIG_SIDE = 8, RIG_SAMPLES = 2 };

// As test_device_desc, but a validation message is a problem of the sweep.
wt_device_desc rig_device_desc(void);
wt_device *rig_device(void);
void rig_close_device(void);
// While this is set, wt_device_create gives handles to that device, which has its kernels already.
extern bool rig_lends_device;

typedef struct rig {
    wt_device *device;
    wt_renderer *renderer;
    test_stage stage;
} rig;

// Grey squares and a ball under a plain sky: the scene with the cheapest kernels.
test_stage rig_plain_stage(void);
// Nothing fails while `build` runs. A null `device` stands for a new handle to the shared one.
rig rig_open(test_stage (*build)(void), wt_device *device);
void rig_close(rig *r);

wt_status rig_commit(rig *r, wt_error *error);
// Commits and renders.
wt_status rig_render(rig *r, wt_error *error);
// The same, but only if a failure has left the renderer in need of a commit.
wt_status rig_recover(rig *r, wt_error *error);
void rig_expect(rig *r, wt_aov aov, float tolerance);

#endif

// A scene's lights on the test device, and statistical checks of how they are sampled.
#ifndef WT_TESTS_LIGHT_RIG_H
#define WT_TESTS_LIGHT_RIG_H

#include "kernels/light_probe.h"
#include "render/lights.h"
#include "support/gpu.h"

typedef struct light_rig {
    wt_scene *scene;
    wt_placements placements;
    wt_light_set set;
    wt_emitters emitters;
    uint32_t features;        // the kernel's; all of them unless the test says otherwise
    wt_vec3 position, normal; // of the receiver, in the world
    uint64_t random;
} light_rig;

// cmocka's set-up and tear-down: the state is a light_rig with an empty scene.
int light_rig_create(void **state);
int light_rig_destroy(void **state);
#define light_rig_test(test)                                                                       \
    cmocka_unit_test_setup_teardown(test, light_rig_create, light_rig_destroy)

void light_rig_update(light_rig *rig, wt_switch light_tree);
// Answers `count` probes for the rig's receiver. Targets are in the world, as the receiver is.
void light_rig_ask(light_rig *rig, light_probe *probes, uint32_t count, bool draw);
// Draws samples with independent numbers, checks that each is finite and that a ray in its
// direction is told the same density, and returns them. Free the result.
light_probe *light_rig_draw(light_rig *rig, uint32_t count);

typedef struct light_estimate {
    double mean, variance; // of one sample
} light_estimate;

// The green irradiance at the receiver from light sampling alone, with nothing in the way.
light_estimate light_rig_irradiance(light_rig *rig, uint32_t count);

// How many standard deviations the samples' chi-square is above its mean. `points` are spread at
// random over all that can be drawn, with `pdf` set to the solid angle that each stands for.
// Targets are binned on a grid, and the points' own noise is allowed for. Their densities are
// multiplied by 1 +- `fault` on the two sides of the grid.
double light_rig_chi_square(light_rig *rig, light_probe *points, uint32_t count, double fault);

wt_vec3 light_rig_direction(light_rig *rig);

#endif

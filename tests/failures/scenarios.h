// The scenarios, in groups that each run as cmocka's do and return the number that failed.
#ifndef WT_TESTS_SCENARIOS_H
#define WT_TESTS_SCENARIOS_H

#include "failures/sweep.h"
#include "support/scratch.h"
#include "wavetrace/scene.h"

int run_editing(void);
int run_importing(void);
int run_opening(void);
int run_rendering(void);
int run_jobs(void);

// As sweep_expect, for all that the scene holds.
void expect_scene(const wt_scene *scene);

#endif

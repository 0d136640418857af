// Groups of logical devices on the tests' device, and a scene for them.
#ifndef WT_TESTS_GROUP_H
#define WT_TESTS_GROUP_H

#include "support/scenery.h"

// Opens the tests' device `count` times; `group.devices` is ignored.
wt_device *test_group_open(uint32_t count, wt_group_desc group);
// A renderer on the first `count` of three devices, which stay open so that kernels compile once.
wt_renderer *test_group_renderer(uint32_t count, wt_group_desc desc);
// A committed renderer on the first alone, which has the same kernels. Destroy it as any other.
wt_renderer *test_group_alone(const test_stage *stage);
// One of those three; 0 is the primary.
wt_device *test_group_device(uint32_t index);
void test_group_close(void);
// All notices and warnings since the latest renderer was made.
const char *test_group_log(void);
wt_share test_group_share(const wt_renderer *renderer, uint32_t index);

// Balls in a lit corner, at a size that is no multiple of a tile or a block.
test_stage test_group_stage(void);
void test_group_commit(wt_renderer *renderer, const test_stage *stage);
void test_group_render(wt_renderer *renderer, uint32_t samples);
wt_image test_group_read(wt_renderer *renderer, wt_aov aov);
// Fails the test unless the two have the same bits, if `tolerance` is 0, or are that close.
void test_group_compare(wt_renderer *expected, wt_renderer *found, wt_aov aov, double tolerance);
// A shutter over which the stage's last instance moves.
wt_shutter test_group_shutter(test_stage *stage);

#endif

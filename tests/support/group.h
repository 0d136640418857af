// Groups of logical devices on the tests' device, and a scene for them.
#ifndef WT_TESTS_GROUP_H
#define WT_TESTS_GROUP_H

#include "support/scenery.h"

typedef struct test_group {
    wt_device *device;
    wt_renderer *renderer;
} test_group;

// `desc.devices` is ignored: the tests' device is opened `count` times.
test_group test_group_open(uint32_t count, wt_group_desc desc);
// Fails the test on a validation message.
void test_group_close(test_group *group);
// All notices and warnings since the latest group was opened.
const char *test_group_log(void);
wt_share test_group_share(const test_group *group, uint32_t index);

// Balls in a lit corner, at a size that is no multiple of a tile or a block.
test_stage test_group_stage(void);
void test_group_commit(wt_renderer *renderer, const test_stage *stage);
wt_image test_group_read(wt_renderer *renderer, wt_aov aov);
// Fails the test unless the two have the same bits, if `tolerance` is 0, or are that close.
void test_group_compare(wt_renderer *expected, wt_renderer *found, wt_aov aov, double tolerance);
// A shutter over which the stage's last instance moves.
wt_shutter test_group_shutter(test_stage *stage);

#endif

// More parts for the scenes of support/render.h, and comparisons of their pictures.
#ifndef WT_TESTS_SCENERY_H
#define WT_TESTS_SCENERY_H

#include "support/render.h"

#define XYZ(x, y, z) wt_vec3_make((float)(x), (float)(y), (float)(z))

// Three cmocka tests, whose state is for scenery_traversal.
extern const wt_traversal scenery_traversals[];
#define scenery_test_on(test, suffix, index)                                                       \
    { #test suffix, test, NULL, NULL, (void *)&scenery_traversals[index] }
#define scenery_test_on_each_traversal(test)                                                       \
    scenery_test_on(test, " (compute)", 0), scenery_test_on(test, " (query)", 1),                  \
        scenery_test_on(test, " (pipeline)", 2)
// Skips the test if the device lacks it.
wt_traversal scenery_traversal(void **state);

// Scales all axes alike, then moves.
wt_transform scenery_at(double x, double y, double z, double scale);
// Turns about the object's own origin, around the world's `axis`.
wt_transform scenery_turn(wt_transform transform, int axis, double degrees);

// Black and double-sided.
wt_material_desc scenery_emitter(float radiance);
wt_material_desc scenery_mirror(void);
wt_material_desc scenery_window(float ior); // smooth, clear and thin

// A light of the default size that shines from `from` at the origin.
wt_light_desc scenery_light(wt_light_type type, float intensity, wt_vec3 from);
wt_light_id scenery_add_light(test_stage *stage, wt_light_desc light);
// A square float image whose texels alternate between two colours.
wt_image_id scenery_checks(test_stage *stage, uint32_t side, wt_vec4 even, wt_vec4 odd);

// A lit scene with a little of all that traversal and the schedules tell apart.
test_stage scenery_gallery(uint32_t width, uint32_t height);

wt_renderer *scenery_commit(const test_stage *stage);
// Adds samples, and reads the colour.
wt_image scenery_continue(wt_renderer *renderer, uint32_t samples);

// These three release `image`.
// The share of pixels whose channels are within `tolerance`, relative where they exceed 1.
double scenery_agreement(const wt_image *expected, wt_image image, double tolerance);
bool scenery_identical(const wt_image *expected, wt_image image);
// The least and the greatest channel of any pixel.
wt_vec2 scenery_range(wt_image image);

// `share` is relative.
#define assert_within(value, expected, share) assert_near(value, expected, (share) * (expected))

#endif

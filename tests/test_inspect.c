// Picking, and the queues' fill.
#include "support/scenery.h"
#include "wavetrace/inspect.h"

enum { WIDTH = 24, HEIGHT = 16 };

static test_stage two_squares(void) {
    test_stage stage = test_stage_begin(WIDTH);
    stage.settings.height = HEIGHT;
    wt_mesh_id square = test_square(&stage);
    test_add(&stage, square, test_lambert(0.5f), scenery_at(-0.9, 0.3, 1, 0.7));
    test_add(&stage, square, test_lambert(0.8f), scenery_turn(scenery_at(1, -0.4, 0, 1), 1, 30));
    test_environment(&stage, 1);
    return stage;
}

static void assert_picks_are_the_outputs(test_stage *stage) {
    wt_renderer *renderer = scenery_commit(stage);
    wt_image ids, depths, positions;
    assert_ok(wt_renderer_read(renderer, WT_AOV_INSTANCE, &ids, &test_error));
    assert_ok(wt_renderer_read(renderer, WT_AOV_DEPTH, &depths, &test_error));
    assert_ok(wt_renderer_read(renderer, WT_AOV_POSITION, &positions, &test_error));
    uint32_t seen = 0;
    wt_pick pick;
    for (uint32_t i = 0; i < WIDTH * HEIGHT; i += 7) {
        uint32_t x = i % WIDTH, y = i / WIDTH;
        assert_ok(
            wt_renderer_pick(renderer, (x + 0.5) / WIDTH, (y + 0.5) / HEIGHT, &pick, &test_error));
        assert_int_equal(pick.instance, *test_pixel(&ids, x, y));
        assert_int_equal(pick.material, pick.instance);
        assert_near(pick.depth, *test_pixel(&depths, x, y), 1e-4);
        for (int k = 0; k < 3; k++)
            assert_near(pick.position[k], test_pixel(&positions, x, y)[k], 1e-4);
        seen |= 1u << pick.instance;
    }
    assert_int_equal(seen, 7);
    assert_fails(wt_renderer_pick(renderer, 1.5, NAN, &pick, &test_error),
                 WT_ERROR_INVALID_ARGUMENT, "outside the picture");
    wt_image_release(&ids);
    wt_image_release(&depths);
    wt_image_release(&positions);
    wt_renderer_destroy(renderer);
}

static void test_pick(void **state) {
    (void)state;
    test_stage stage = two_squares();
    assert_picks_are_the_outputs(&stage);
    stage.camera.projection = WT_PROJECTION_ORTHOGRAPHIC;
    stage.camera.half_height = 1.5f;
    assert_picks_are_the_outputs(&stage);
    test_stage_end(&stage);
}

// Every camera ray is in the first step, and only those that hit can be in the second.
static void test_queue_fill(void **state) {
    (void)state;
    test_stage stage = two_squares();
    stage.settings.width = 32;
    stage.settings.schedule = WT_SCHEDULE_WAVEFRONT;
    stage.settings.wavefront_depth = 3;
    wt_renderer *renderer = scenery_commit(&stage);
    wt_image color = scenery_continue(renderer, 1), ids;
    assert_ok(wt_renderer_read(renderer, WT_AOV_INSTANCE, &ids, &test_error));
    double hits = 0;
    for (uint32_t i = 0; i < 32 * HEIGHT; i++) hits += ((const float *)ids.pixels)[i] > 0;
    wt_queue_fill fill;
    assert_ok(wt_renderer_queue_fill(renderer, &fill, &test_error));
    assert_true(fill.steps >= 3 && fill.capacity >= 32 * HEIGHT);
    assert_int_equal(fill.paths[0], 32 * HEIGHT);
    assert_within(fill.paths[1], hits, 0.2);
    assert_true(fill.paths[2] < fill.paths[1]);
    wt_image_release(&color);
    wt_image_release(&ids);
    wt_renderer_destroy(renderer);
    test_stage_end(&stage);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_pick),
                                       cmocka_unit_test(test_queue_fill)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

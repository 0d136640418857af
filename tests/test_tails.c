// The ends of launches and of batches: lanes that share a ray, and a tail that runs beside the next
// batch. Both depend on timing, so neither may change a bit.
#include "base/memory.h"
#include "render/renderer.h"
#include "support/render.h"

enum { SIZE = 20, SAMPLES = 8, SLATS = 300 };

// A pale room, in which paths are long, full of slats that cross. Some dim a shadow ray, and some
// are instances.
static test_stage begin_thicket(void) {
    test_stage stage = test_stage_begin(SIZE);
    stage.settings.schedule = WT_SCHEDULE_WAVEFRONT;
    stage.settings.traversal = WT_TRAVERSAL_COMPUTE;
    stage.settings.sort = WT_SORT_NONE;
    stage.settings.inline_shadows = stage.settings.fuse_bounce = WT_SWITCH_OFF;
    stage.settings.wavefront_depth = 2;
    stage.settings.merge_budget = 0;
    stage.settings.variance = true;

    wt_material_desc lamp = test_lambert(0.5f), veil = test_lambert(0.9f);
    lamp.emission[0] = lamp.emission[1] = lamp.emission[2] = 5;
    veil.alpha_mode = WT_ALPHA_BLEND;
    test_add(&stage, test_cube(&stage), test_lambert(0.95f),
             test_place(wt_vec3_make(0, 0, 0), wt_vec3_make(6, 6, 6)));
    test_add(&stage, test_square(&stage), lamp,
             test_place(wt_vec3_make(0, 0, -5), wt_vec3_make(1, 1, 1)));
    wt_mesh_id shared = test_square(&stage);
    for (int i = 0; i < SLATS; i++) {
        float turn = (float)i * 2.4f, along = (float)i / SLATS;
        wt_transform place =
            test_place(wt_vec3_make(2 * sinf(turn), 2 * cosf(3 * turn), 6 * along - 4),
                       wt_vec3_make(3, 0.06f, 1));
        place.m[1][0] = 3 * sinf(5 * turn);
        place.m[2][0] = cosf(7 * turn);
        veil.base_color[3] = 0.1f + 0.07f * (float)(i % 7);
        test_add(&stage, i % 4 ? test_square(&stage) : shared, i % 3 ? veil : test_lambert(0.9f),
                 place);
    }
    return stage;
}

// Compares with a render whose tails run alone, and ends the stage.
static void check_overlap(test_stage *stage) {
    stage->settings.overlap_tails = WT_SWITCH_OFF;
    wt_image alone = test_render(stage, SAMPLES);
    uint64_t rays = stage->stats.rays;
    assert_true(test_mean(&alone, -1) > 0.01);
    stage->settings.overlap_tails = WT_SWITCH_ON;
    for (stage->settings.pool_size = 128; stage->settings.pool_size <= 2048;
         stage->settings.pool_size *= 4) {
        wt_image overlapped = test_render(stage, SAMPLES);
        assert_memory_equal(overlapped.pixels, alone.pixels, sizeof(float[SIZE][SIZE][3]));
        assert_int_equal(stage->stats.rays, rays);
        wt_image_release(&overlapped);
    }
    wt_image_release(&alone);
    test_stage_end(stage);
}

static void no_bit_depends_on_where_legs_end(void **state) {
    (void)state;
    test_stage stage = begin_thicket();
    check_overlap(&stage);
}

// Here a lane traces each ray alone. The same kernels shade, so only the traversal could differ.
static void shared_rays_find_what_one_lane_finds(void **state) {
    (void)state;
    test_stage stage = begin_thicket();
    stage.settings.bounces = 1;
    stage.settings.pool_size = 128; // so that every ray is among its launch's last
    wt_image shared = test_render(&stage, SAMPLES);
    stage.settings.persistent = WT_SWITCH_OFF;
    wt_image alone = test_render(&stage, SAMPLES);
    const float *values = shared.pixels, *wanted = alone.pixels;
    for (uint32_t i = 0; i < SIZE * SIZE * 3; i++)
        assert_near(values[i], wanted[i], 1e-5 * wanted[i]);
    wt_image_release(&shared);
    wt_image_release(&alone);
    test_stage_end(&stage);
}

// With no queue of rays to run beside, legs are short. The last batch's counters show that paths
// did pass from leg to leg.
static void paths_outlast_a_leg(void **state) {
    (void)state;
    test_stage stage = begin_thicket();

    stage.settings.inline_shadows = stage.settings.fuse_bounce = WT_SWITCH_ON;
    stage.settings.pool_size = 384;
    wt_renderer *r;
    assert_ok(wt_renderer_create(test_device(), &r, &test_error));
    assert_ok(wt_renderer_commit(r, stage.scene, &stage.camera, &stage.settings, &test_error));
    assert_true(r->plan.overlap_tails);
    r->submission_slots = 1 << 20; // all in one
    assert_ok(wt_renderer_render(r, 2, (wt_progress){0}, &test_error));
    wt_gpu_queue *queues = malloc(r->queues.counters.bytes);
    assert_ok(
        wt_buffer_download(&r->queues.counters, queues, r->queues.counters.bytes, &test_error));
    assert_true(queues[wt_queues_first_legs(&r->plan)].count > 0);
    assert_true(queues[wt_queues_later_legs(&r->plan)].count > 0);
    free(queues);
    wt_renderer_destroy(r);
    check_overlap(&stage);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(no_bit_depends_on_where_legs_end),
                                       cmocka_unit_test(shared_rays_find_what_one_lane_finds),
                                       cmocka_unit_test(paths_outlast_a_leg)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

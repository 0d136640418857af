// What may change only the speed: traversals, schedules, their levers, tiles and interruptions.
#include "support/scenery.h"

#include "base/memory.h"

// Kernels round differently, so a few paths may part at an edge.
static void assert_same_paths(const wt_image *expected, test_stage *stage) {
    assert_near(scenery_agreement(expected, test_render(stage, 1), 1e-3), 1, 0.01);
}

static void both_schedules_trace_the_same_paths(void **state) {
    wt_traversal traversal = scenery_traversal(state);
    test_stage stage = scenery_gallery(64, 64);
    wt_image expected = test_render(&stage, 1);
    double rays = (double)stage.stats.rays;
    assert_true(test_mean(&expected, -1) > 0.1);
    stage.settings.traversal = traversal;
    for (wt_schedule s = WT_SCHEDULE_WAVEFRONT; s <= WT_SCHEDULE_MEGAKERNEL; s++) {
        stage.settings.schedule = s;
        stage.settings.sort = WT_SORT_NONE;
        assert_same_paths(&expected, &stage);
        assert_int_equal(stage.stats.traversal, traversal);
        assert_int_equal(stage.stats.schedule, s);
        assert_within((double)stage.stats.rays, rays, 0.005);
    }
    wt_image_release(&expected);
    test_stage_end(&stage);
}

static void no_lever_changes_the_picture(void **state) {
    (void)state;
    const wt_switch off = WT_SWITCH_OFF, on = WT_SWITCH_ON;
    const wt_render_settings levers[] = {
        {.sort = WT_SORT_MATERIAL},
        {.sort = WT_SORT_MORTON},
        {.sort = WT_SORT_NONE, .fuse_primary = off},
        {.sort = WT_SORT_NONE, .fuse_primary = on, .fuse_bounce = on, .inline_shadows = on},
        {.sort = WT_SORT_NONE, .fuse_bounce = on, .inline_shadows = off},
        {.sort = WT_SORT_NONE, .fuse_bounce = off, .inline_shadows = on},
        {.sort = WT_SORT_NONE, .persistent = off},
        {.sort = WT_SORT_NONE, .persistent = on, .refill = on, .pool_size = 1024},
        {.sort = WT_SORT_NONE, .wavefront_depth = 1},
        {.sort = WT_SORT_NONE, .wavefront_depth = 1000},
        {.sort = WT_SORT_MATERIAL, .profile = true},
        {.sort = WT_SORT_MATERIAL, .time_stages = true},
    };
    test_stage stage = scenery_gallery(64, 64);
    wt_image expected = test_render(&stage, 1);
    const wt_render_settings plain = stage.settings;
    for (const wt_render_settings *lever = levers; lever < levers + WT_COUNT(levers); lever++) {
        wt_render_settings *s = &stage.settings;
        *s = *lever;
        s->render_scale = plain.render_scale;
        s->width = s->height = plain.width;
        s->bounces = plain.bounces;
        s->roulette_start = plain.roulette_start;
        s->traversal = plain.traversal;
        s->schedule = WT_SCHEDULE_WAVEFRONT;
        double share = scenery_agreement(&expected, test_render(&stage, 1), 1e-3);
        if (share < 0.99) fail_msg("with levers %td, %g agree", lever - levers, share);
        assert_int_equal(stage.stats.stage_ms[WT_STAGE_SHADE] > 0,
                         lever->profile || lever->time_stages);
    }
    stage.settings = plain;
    stage.settings.merge_budget = 1000000;
    assert_same_paths(&expected, &stage);
    stage.settings = plain;
    stage.settings.persistent = off;
    assert_same_paths(&expected, &stage);
    wt_image_release(&expected);
    test_stage_end(&stage);
}

// With few bounces, paths that pass through glass outlast the wavefront's steps.
static void the_schedules_agree_on_the_last_bounce(void **state) {
    (void)state;
    test_stage stage = scenery_gallery(48, 48);
    stage.settings.sort = WT_SORT_MATERIAL;
    stage.settings.persistent = WT_SWITCH_ON;
    for (stage.settings.bounces = 0; stage.settings.bounces < 4; stage.settings.bounces++) {
        stage.settings.schedule = WT_SCHEDULE_MEGAKERNEL;
        wt_image expected = test_render(&stage, 1);
        stage.settings.schedule = WT_SCHEDULE_WAVEFRONT;
        assert_same_paths(&expected, &stage);
        wt_image_release(&expected);
    }
    test_stage_end(&stage);
}

static void tiles_and_pools_change_no_bit(void **state) {
    (void)state;
    const uint32_t sizes[][2] = {{45, 27}, {1, 1}, {3, 70}};
    const struct {
        uint32_t tiles, pool;
        wt_switch refill;
    } cuts[] = {{0, 0, WT_SWITCH_OFF},    {5, 0, WT_SWITCH_OFF}, {100000, 0, WT_SWITCH_OFF},
                {0, 1, WT_SWITCH_OFF},    {0, 1, WT_SWITCH_ON},  {0, 1000, WT_SWITCH_ON},
                {2, 3333, WT_SWITCH_OFF}, {3, 300, WT_SWITCH_ON}};
    for (size_t run = 0; run < 2 * WT_COUNT(sizes); run++) {
        test_stage stage = scenery_gallery(sizes[run / 2][0], sizes[run / 2][1]);
        stage.settings.schedule = run % 2 ? WT_SCHEDULE_WAVEFRONT : WT_SCHEDULE_MEGAKERNEL;
        stage.settings.sort = WT_SORT_NONE;
        stage.settings.wavefront_depth = 3;
        wt_image expected = test_render(&stage, 3);
        uint64_t rays = stage.stats.rays;
        for (size_t i = 0; i < WT_COUNT(cuts); i++) {
            stage.settings.macro_tiles = cuts[i].tiles;
            stage.settings.pool_size = cuts[i].pool;
            stage.settings.refill = cuts[i].refill;
            if (!scenery_identical(&expected, test_render(&stage, 3)))
                fail_msg("run %zu differs with cut %zu", run, i);
            assert_int_equal(stage.stats.rays, rays);
        }
        wt_image_release(&expected);
        test_stage_end(&stage);
    }
}

static void runs_repeat_and_sample_ranges_add_up(void **state) {
    (void)state;
    test_stage stage = scenery_gallery(24, 16);
    wt_image whole = test_render(&stage, 8);
    wt_renderer *renderer = scenery_commit(&stage);
    wt_image head = scenery_continue(renderer, 3);
    assert_ok(wt_renderer_render(renderer, 1, (wt_progress){0}, &test_error));
    assert_true(scenery_identical(&whole, scenery_continue(renderer, 4)));
    wt_renderer_destroy(renderer);

    stage.settings.sample_offset = 3;
    wt_image tail = test_render(&stage, 5);
    float *sum = head.pixels;
    for (size_t i = 0; i < wt_image_bytes(&head) / sizeof *sum; i++)
        sum[i] = (3 * sum[i] + 5 * ((float *)tail.pixels)[i]) / 8;
    assert_near(scenery_agreement(&whole, head, 1e-6), 1, 0);

    stage.settings.sample_offset = 0;
    stage.settings.seed = 1;
    assert_near(scenery_agreement(&whole, test_render(&stage, 8), 1e-4), 0, 0.3);

    stage.settings.sample_offset = UINT32_MAX - 1;
    renderer = scenery_commit(&stage);
    assert_fails(wt_renderer_render(renderer, 2, (wt_progress){0}, &test_error), WT_ERROR_LIMIT,
                 "2^32");
    wt_renderer_destroy(renderer);
    wt_image_release(&tail);
    wt_image_release(&whole);
    test_stage_end(&stage);
}

static bool refuse(void *user, double done) {
    *(double *)user = done;
    return false;
}

static void a_cancelled_render_resumes(void **state) {
    (void)state;
    enum { SAMPLES = 12 };
    test_stage stage = scenery_gallery(48, 24);
    wt_image whole = test_render(&stage, SAMPLES);
    stage.settings.pool_size = 128; // nine tiles a sample, so it stops between two of them
    wt_renderer *renderer = scenery_commit(&stage);
    double done = -1;
    assert_fails(wt_renderer_render(renderer, SAMPLES,
                                    (wt_progress){.report = refuse, .user = &done}, &test_error),
                 WT_ERROR_CANCELLED, "cancelled");
    uint32_t finished = wt_renderer_stats(renderer).samples;
    assert_true(done >= 0 && done < 1 && finished < SAMPLES);
    assert_true(scenery_identical(&whole, scenery_continue(renderer, SAMPLES - finished)));
    assert_int_equal(wt_renderer_stats(renderer).rays, stage.stats.rays);
    wt_renderer_destroy(renderer);
    wt_image_release(&whole);
    test_stage_end(&stage);
}

static void queues_do_not_grow_with_the_picture(void **state) {
    (void)state;
    test_stage stage = scenery_gallery(1, 1);
    stage.settings.schedule = WT_SCHEDULE_WAVEFRONT;
    stage.settings.sort = WT_SORT_MATERIAL;
    uint64_t bytes[2];
    for (int i = 0; i < 2; i++) {
        stage.settings.width = 3840 << i;
        stage.settings.height = 2160;
        wt_renderer *renderer = scenery_commit(&stage);
        wt_render_stats stats = wt_renderer_stats(renderer);
        bytes[i] = stats.queue_bytes;
        assert_true(bytes[i] > 0 && bytes[i] <= 350000000 && bytes[i] < stats.gpu_bytes);
        wt_renderer_destroy(renderer);
    }
    assert_int_equal(bytes[0], bytes[1]);
    test_stage_end(&stage);
}

// Each sample is a camera ray, a shadow ray and a bounce that escapes.
static void rays_are_counted_exactly(void **state) {
    (void)state;
    test_stage stage = test_stage_begin(21);
    test_add(&stage, test_square(&stage), test_lambert(0.5f), scenery_at(0, 0, 0, 10));
    scenery_add_light(&stage, scenery_light(WT_LIGHT_POINT, 1, XYZ(0, 0, 1)));
    for (int run = 0; run < 3; run++) {
        stage.settings.schedule = run ? WT_SCHEDULE_WAVEFRONT : WT_SCHEDULE_MEGAKERNEL;
        stage.settings.fuse_bounce = stage.settings.inline_shadows =
            run == 2 ? WT_SWITCH_ON : WT_SWITCH_OFF;
        assert_true(test_render_mean(&stage, 5) > 0);
        assert_int_equal(stage.stats.rays, 21 * 21 * 5 * 3);
        assert_int_equal(stage.stats.samples, 5);
    }
    test_stage_end(&stage);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scenery_test_on_each_traversal(both_schedules_trace_the_same_paths),
        cmocka_unit_test(no_lever_changes_the_picture),
        cmocka_unit_test(the_schedules_agree_on_the_last_bounce),
        cmocka_unit_test(tiles_and_pools_change_no_bit),
        cmocka_unit_test(runs_repeat_and_sample_ranges_add_up),
        cmocka_unit_test(a_cancelled_render_resumes),
        cmocka_unit_test(queues_do_not_grow_with_the_picture),
        cmocka_unit_test(rays_are_counted_exactly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

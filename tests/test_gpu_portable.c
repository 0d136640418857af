// What other makers' drivers do differently, as far as lavapipe can be made to do it too.
#include "gpu/context.h"
#include "gpu/promises.h"
#include "support/scenery.h"

#include <stdlib.h>

static void asking_for_nothing_changes_no_shader(void **state) {
    (void)state;
    const wt_shader *shader = wt_shader_find("generate");
    size_t bytes;
    uint32_t *words = wt_promises_declare(shader, 0, &bytes);
    assert_int_equal(bytes, shader->bytes);
    assert_memory_equal(words, shader->words, bytes);
    free(words);
}

static wt_image render_on(wt_device *device, const test_stage *stage) {
    wt_renderer *renderer;
    wt_image image;
    assert_ok(wt_renderer_create(device, &renderer, &test_error));
    assert_ok(
        wt_renderer_commit(renderer, stage->scene, &stage->camera, &stage->settings, &test_error));
    assert_ok(wt_renderer_render(renderer, 1, (wt_progress){0}, &test_error));
    assert_ok(wt_renderer_read(renderer, WT_AOV_COLOR, &image, &test_error));
    wt_renderer_destroy(renderer);
    test_check_validation();
    return image;
}

// Its settings use no queue.
static test_stage cube_on_wall(void) {
    test_stage stage = test_stage_begin(36);
    test_add(&stage, test_cube(&stage), test_lambert(0.5f), scenery_at(0, 0, 0, 1));
    test_add(&stage, test_square(&stage), test_lambert(0.8f), scenery_at(0, 0, -1, 2));
    scenery_add_light(&stage, scenery_light(WT_LIGHT_POINT, 20, XYZ(2, 2, 3)));
    test_environment(&stage, 1);
    stage.settings.traversal = WT_TRAVERSAL_COMPUTE;
    stage.settings.schedule = WT_SCHEDULE_MEGAKERNEL;
    stage.settings.persistent = WT_SWITCH_OFF;
    return stage;
}

// Every way in which a subgroup fills or drains a queue.
static void use_queues(wt_render_settings *s) {
    s->schedule = WT_SCHEDULE_WAVEFRONT;
    s->fuse_primary = s->fuse_bounce = s->inline_shadows = WT_SWITCH_OFF;
    s->persistent = WT_SWITCH_ON;
    s->octant_queues = true;
    s->wavefront_depth = 2;
}

// CTest runs this with several widths of subgroup.
static void queues_neither_lose_nor_repeat_a_path(void **state) {
    (void)state;
    const char *bits = getenv("LP_NATIVE_VECTOR_WIDTH");
    const wt_device_info *info = wt_device_get_info(test_device());
    if (bits && info->type == WT_DEVICE_CPU)
        assert_int_equal(info->subgroup_size, strtol(bits, NULL, 10) / 32);
    test_stage stage = cube_on_wall();
    wt_image expected = test_render(&stage, 1);
    double rays = (double)stage.stats.rays;
    assert_true(test_mean(&expected, -1) > 0.1);
    use_queues(&stage.settings);
    assert_near(scenery_agreement(&expected, test_render(&stage, 1), 1e-3), 1, 0.003);
    assert_within((double)stage.stats.rays, rays, 0.003);
    wt_image_release(&expected);
    test_stage_end(&stage);
}

static void kernels_that_ask_for_promises_trace_the_same_paths(void **state) {
    (void)state;
    test_stage stage = cube_on_wall();
    wt_image expected = test_render(&stage, 1);
    use_queues(&stage.settings);

    wt_device_desc desc = test_device_desc();
    wt_device *device;
    assert_ok(wt_device_create(&desc, &device, &test_error));
    if (device->adapter.info.type == WT_DEVICE_CPU)
        assert_int_equal(device->adapter.promises, WT_PROMISE_RECONVERGENCE |
                                                       WT_PROMISE_SPECIAL_FLOATS |
                                                       WT_PROMISE_SPECIAL_HALVES);
    device->adapter.keeps_promises = false;
    assert_near(scenery_agreement(&expected, render_on(device, &stage), 1e-3), 1, 0.01);
    if (device->traits.pipeline) {
        stage.settings.traversal = WT_TRAVERSAL_PIPELINE;
        stage.settings.schedule = WT_SCHEDULE_MEGAKERNEL;
        assert_near(scenery_agreement(&expected, render_on(device, &stage), 1e-3), 1, 0.01);
    }
    wt_device_destroy(device);
    wt_image_release(&expected);
    test_stage_end(&stage);
}

// An argument is a pattern of the tests to run.
int main(int argc, char **argv) {
    if (argc > 1) cmocka_set_test_filter(argv[1]);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(asking_for_nothing_changes_no_shader),
        cmocka_unit_test(queues_neither_lose_nor_repeat_a_path),
        cmocka_unit_test(kernels_that_ask_for_promises_trace_the_same_paths),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

// Several devices give one device's picture: the same bits by tiles, and within 1e-5 by samples.
#include "gpu/group.h"
#include "gpu/upload.h"
#include "render/renderer.h"
#include "render/state.h"
#include "render/team_state.h"
#include "support/group.h"
#include "wavetrace/gradient.h"

#include <string.h>

static const double CLOSE = 1e-5;

static void every_mode_and_route_gives_the_picture(void **state) {
    (void)state;
    static const char *const names[] = {"p2p", "p2p", "host memory", "a staged copy"};
    test_stage stage = test_group_stage();
    wt_renderer *one = scenery_commit(&stage);
    test_group_render(one, 7);
    for (wt_split split = WT_SPLIT_TILE; split <= WT_SPLIT_SAMPLE; split++)
        for (wt_transfer route = WT_TRANSFER_AUTO; route <= WT_TRANSFER_STAGED; route++) {
            uint32_t count = route == WT_TRANSFER_AUTO ? 3 : 2;
            wt_renderer *group =
                test_group_renderer(count, (wt_group_desc){.split = split, .transfer = route});
            test_group_commit(group, &stage);
            test_group_render(group, 3);
            test_group_render(group, 4);
            test_group_compare(one, group, WT_AOV_COLOR, split == WT_SPLIT_TILE ? 0 : CLOSE);
            assert_int_equal(wt_renderer_stats(group).rays, wt_renderer_stats(one).rays);
            assert_int_equal(wt_renderer_stats(group).samples, 7);
            for (uint32_t i = 1; i < count; i++) {
                wt_share share = test_group_share(group, i);
                assert_true(share.work > 0 && share.work < 1 && share.transfers > 0);
                assert_int_equal(share.route, route ? route : WT_TRANSFER_P2P);
            }
            assert_non_null(strstr(test_group_log(), names[route]));
            wt_renderer_destroy(group);
        }
    wt_renderer_destroy(one);
    test_stage_end(&stage);
}

// A small pool cuts each share into pieces.
static void tiles_take_their_sums_along(void **state) {
    (void)state;
    test_stage stage = test_group_stage();
    stage.settings.pool_size = 4096;
    stage.settings.schedule = WT_SCHEDULE_WAVEFRONT;
    wt_renderer *one = scenery_commit(&stage);
    test_group_render(one, 6);
    size_t bytes = wt_renderer_state_bytes(one);
    void *sums = malloc(bytes);
    assert_ok(wt_renderer_state_read(one, sums, &test_error));
    test_group_render(one, 6);
    for (wt_transfer route = WT_TRANSFER_P2P; route <= WT_TRANSFER_STAGED; route++) {
        wt_renderer *group =
            test_group_renderer(2, (wt_group_desc){.split = WT_SPLIT_TILE, .transfer = route});
        test_group_commit(group, &stage);
        test_group_render(group, 1); // as a checkpoint does, the state replaces it
        assert_ok(wt_renderer_state_write(group, sums, 6, &test_error));
        uint32_t transfers = test_group_share(group, 1).transfers;
        for (int i = 0; i < 6; i++) {
            test_group_render(group, 1);
            group->team->debt_ms = -INFINITY; // no clock may move the tiles again
            if (i < 2) assert_ok(wt_team_settle(group, &test_error));
        }
        test_group_compare(one, group, WT_AOV_COLOR, 0);
        // The last three samples stayed with the member until they were read.
        assert_int_equal(test_group_share(group, 1).transfers, transfers + 4);
        wt_renderer_destroy(group);
    }
    free(sums);
    wt_renderer_destroy(one);
    test_stage_end(&stage);
}

static wt_vec4 *film_of(const wt_renderer *r) {
    wt_vec4 *pixels = malloc(r->film.bytes);
    assert_ok(wt_buffer_download(&r->film, pixels, r->film.bytes, &test_error));
    return pixels;
}

static void a_glance_takes_a_sketch_and_loses_nothing(void **state) {
    (void)state;
    test_stage stage = test_group_stage();
    wt_renderer *one = scenery_commit(&stage);
    wt_renderer *group = test_group_renderer(2, (wt_group_desc){.transfer = WT_TRANSFER_HOST});
    test_group_commit(group, &stage);
    assert_ok(wt_team_glance(group, &test_error));
    for (int frame = 0; frame < 2; frame++) {
        test_group_render(one, 1);
        test_group_render(group, 1);
        group->team->debt_ms = -INFINITY;
        assert_ok(wt_team_glance(group, &test_error));
        wt_vec4 *exact = film_of(one), *rough = film_of(group);
        size_t rounded = 0;
        for (size_t i = 0; i < (size_t)stage.settings.width * stage.settings.height; i++) {
            double tolerance = 0.006 * fmaxf(fmaxf(exact[i].x, exact[i].y), exact[i].z);
            assert_near(rough[i].x, exact[i].x, tolerance);
            assert_near(rough[i].y, exact[i].y, tolerance);
            assert_near(rough[i].z, exact[i].z, tolerance);
            rounded += rough[i].x != exact[i].x;
        }
        assert_true(rounded > 0);
        free(exact);
        free(rough);
    }
    test_group_compare(one, group, WT_AOV_COLOR, 0);
    wt_renderer_destroy(group);
    wt_renderer_destroy(one);
    test_stage_end(&stage);
}

static void compare_mattes(wt_renderer *one, wt_renderer *group, size_t pixels) {
    wt_matte *a = calloc(pixels, sizeof *a), *b = calloc(pixels, sizeof *b);
    assert_ok(wt_renderer_read_mattes(one, WT_AOV_INSTANCE, a, &test_error));
    assert_ok(wt_renderer_read_mattes(group, WT_AOV_INSTANCE, b, &test_error));
    size_t mixed = 0;
    for (size_t p = 0; p < pixels; p++) {
        float shares[4] = {0};
        for (int i = 0; i < WT_MATTE_IDS; i++) {
            shares[a[p].ids[i]] += a[p].shares[i];
            shares[b[p].ids[i]] -= b[p].shares[i];
        }
        for (int id = 0; id < 4; id++) assert_near(shares[id], 0, 1e-7);
        mixed += a[p].ids[1] != 0;
    }
    assert_true(mixed > 0);
    free(a);
    free(b);
}

static test_stage stage_with_outputs(void) {
    test_stage stage = test_group_stage();
    stage.settings.aovs = 1u << WT_AOV_DIFFUSE | 1u << WT_AOV_CRYPTOMATTE;
    stage.settings.variance = stage.settings.guides = stage.settings.transparent = true;
    return stage;
}

static void compare_outputs(wt_renderer *one, wt_renderer *found, double tolerance) {
    const wt_aov aovs[] = {WT_AOV_DIFFUSE, WT_AOV_COLOR,   WT_AOV_ALPHA,       WT_AOV_VARIANCE,
                           WT_AOV_DEPTH,   WT_AOV_SAMPLES, WT_AOV_GUIDE_ALBEDO};
    for (size_t i = 0; i < WT_COUNT(aovs); i++) test_group_compare(one, found, aovs[i], tolerance);
    compare_mattes(one, found, (size_t)one->settings.width * one->settings.height);
}

static void every_output_is_merged(void **state) {
    (void)state;
    test_stage stage = stage_with_outputs();
    wt_renderer *one = test_group_alone(&stage);
    test_group_render(one, 6);
    for (wt_split split = WT_SPLIT_TILE; split <= WT_SPLIT_SAMPLE; split++) {
        wt_renderer *group = test_group_renderer(2, (wt_group_desc){.split = split});
        test_group_commit(group, &stage);
        test_group_render(group, 6);
        compare_outputs(one, group, split == WT_SPLIT_TILE ? 0 : CLOSE);
        assert_true(test_group_share(group, 1).work > 0);
        wt_renderer_destroy(group);
    }
    wt_renderer_destroy(one);
    test_stage_end(&stage);
}

static void a_state_adds_to_a_film(void **state) {
    (void)state;
    test_stage stage = stage_with_outputs();
    wt_renderer *one = test_group_alone(&stage), *a = test_group_alone(&stage);
    wt_renderer *b = test_group_alone(&stage);
    test_group_render(one, 6);
    test_group_render(a, 1);
    assert_ok(wt_renderer_skip_to(a, 4, &test_error));
    test_group_render(a, 2);
    assert_ok(wt_renderer_skip_to(b, 1, &test_error));
    test_group_render(b, 3);
    void *sums = malloc(wt_renderer_state_bytes(b));
    assert_ok(wt_renderer_state_read(b, sums, &test_error));
    assert_ok(wt_renderer_state_add(a, sums, 3, &test_error));
    compare_outputs(one, a, CLOSE);
    free(sums);
    wt_renderer_destroy(one);
    wt_renderer_destroy(a);
    wt_renderer_destroy(b);
    test_stage_end(&stage);
}

static void adaptive_sampling_stops_the_same_blocks(void **state) {
    (void)state;
    test_stage stage = test_group_stage();
    stage.settings.noise_threshold = 0.03f;
    stage.settings.min_samples = 4;
    wt_renderer *one = test_group_alone(&stage);
    wt_renderer *group = test_group_renderer(2, (wt_group_desc){.split = WT_SPLIT_TILE});
    test_group_commit(group, &stage);
    test_group_render(one, 20);
    test_group_render(group, 20);
    wt_render_stats stats = wt_renderer_stats(one);
    assert_true(stats.samples > 8 && stats.mean_samples < stats.samples);
    test_group_compare(one, group, WT_AOV_SAMPLES, 0);
    test_group_compare(one, group, WT_AOV_COLOR, 0);
    wt_renderer_destroy(group);
    wt_renderer_destroy(one);
    test_stage_end(&stage);
}

static void the_shutter_poses_every_device(void **state) {
    (void)state;
    test_stage stage = test_group_stage();
    wt_renderer *group = test_group_renderer(2, (wt_group_desc){.split = WT_SPLIT_SAMPLE});
    wt_renderer *one = test_group_alone(&stage), *both[] = {one, group};
    test_group_commit(group, &stage);
    for (int i = 0; i < 2; i++)
        assert_ok(wt_renderer_expose(both[i], stage.scene, test_group_shutter(&stage), 5,
                                     (wt_progress){0}, &test_error));
    test_group_compare(one, group, WT_AOV_COLOR, 0);
    // It took an order for each pose. The clock decides how many results were sent together.
    assert_true(group->team->members[0].posted >= 5 && test_group_share(group, 1).transfers > 0);
    wt_renderer_destroy(group);
    wt_renderer_destroy(one);
    test_stage_end(&stage);
}

static void edit_at_random(test_stage *stage, uint64_t *seed) {
    wt_scene *scene = stage->scene;
    uint32_t kind = (uint32_t)(test_random(seed) * 6), count = wt_scene_count(scene).instances;
    double x = test_random(seed), y = test_random(seed);
    wt_instance_id id = wt_scene_instance_at(scene, count - 1);
    wt_instance_desc instance = *wt_scene_get_instance(scene, id);
    wt_material_desc material = test_lambert((float)x);
    instance.transform = scenery_at(x, y, 0, 0.4);
    if (kind == 0) assert_ok(wt_scene_set_instance(scene, id, &instance, &test_error));
    if (kind == 1)
        assert_ok(wt_scene_set_material(scene, instance.material, &material, &test_error));
    if (kind == 2) test_add(stage, test_cube(stage), material, scenery_at(-x, -y, 0, 0.2));
    if (kind == 3 && count > 3) assert_ok(wt_scene_remove_instance(scene, id, &test_error));
    if (kind == 4) {
        const wt_mesh_desc *other =
            wt_scene_get_mesh(scene, test_ball(stage, 4 + 2 * count, false));
        assert_ok(wt_scene_set_mesh(scene, instance.mesh, other, &test_error));
    }
    if (kind == 5) {
        stage->settings.width = 70 + (uint32_t)(x * 400);
        test_look(stage, XYZ(x, y, 5), XYZ(0, 0, 0), 40);
    }
}

// The scene is edited as soon as a commit returns, while the further device may still read it.
static void edits_reach_every_device(void **state) {
    (void)state;
    test_stage stage = test_group_stage();
    wt_renderer *group = test_group_renderer(2, (wt_group_desc){.split = WT_SPLIT_TILE});
    wt_renderer *one = test_group_alone(&stage), *both[] = {one, group};
    test_group_commit(group, &stage);
    uint64_t seed = 11;
    for (int step = 0; step < 24; step++) {
        for (int i = 0; i < 2; i++)
            assert_ok((step % 3 ? wt_renderer_next_frame : wt_renderer_commit)(
                both[i], stage.scene, &stage.camera, &stage.settings, &test_error));
        edit_at_random(&stage, &seed);
        for (int i = 0; i < 2 && step % 4; i++) test_group_render(both[i], 1);
        if (step % 4 < 2) continue; // some frames have no samples, and some are not read
        test_group_compare(one, group, WT_AOV_COLOR, CLOSE);
        assert_true(test_group_share(group, 1).work > 0);
    }
    test_stage_end(&stage);
    wt_renderer_destroy(group);
    wt_renderer_destroy(one);
}

// The filters run on the primary, over what all devices have recorded of the first surfaces.
static void temporal_filters_see_no_seams(void **state) {
    (void)state;
    test_stage stage = test_group_stage();
    stage.settings.temporal_denoiser = stage.settings.time_stages = true;
    stage.settings.ray_budget = 1;
    wt_shutter motion = test_group_shutter(&stage);
    for (wt_split split = WT_SPLIT_TILE; split <= WT_SPLIT_SAMPLE; split++) {
        wt_renderer *group = test_group_renderer(2, (wt_group_desc){.split = split});
        wt_renderer *one = test_group_alone(&stage), *both[] = {one, group};
        test_group_commit(group, &stage);
        for (int frame = 0; frame < 4; frame++) {
            test_look(&stage, XYZ(0.1 * frame, 0, 5), XYZ(0, 0, 0), 40);
            assert_ok(motion.pose(motion.user, 0.1 * frame, &(wt_camera_desc){0}, &test_error));
            for (int i = 0; i < 2; i++) {
                assert_ok(wt_renderer_next_frame(both[i], stage.scene, &stage.camera,
                                                 &stage.settings, &test_error));
                test_group_render(both[i], split == WT_SPLIT_TILE ? 1 : 2);
            }
            // The albedos' means are halves, and are rounded once more when ranges are merged.
            test_group_compare(one, group, WT_AOV_COLOR, split == WT_SPLIT_TILE ? 0 : 5e-3);
            assert_true(test_group_share(group, 1).work > 0);
            assert_true(wt_renderer_stats(group).stage_ms[WT_STAGE_DENOISE] > 0);
        }
        wt_renderer_destroy(group);
        wt_renderer_destroy(one);
    }
    test_stage_end(&stage);
}

// A sun through a glass ball. The frame is the second, whose photons' cells shrink from its start.
static void photons_are_the_same_on_every_device(void **state) {
    (void)state;
    test_stage stage = test_group_stage();
    stage.settings.bounces = 4;
    test_add(&stage, test_ball(&stage, 8, false), test_glass(1.5f), scenery_at(0, -0.8, 0, 0.4));
    scenery_add_light(&stage, scenery_light(WT_LIGHT_DIRECTIONAL, 3, XYZ(1, 1, 3)));
    for (wt_split split = WT_SPLIT_AUTO; split <= WT_SPLIT_TILE; split++) {
        wt_renderer *group = test_group_renderer(2, (wt_group_desc){.split = split});
        wt_renderer *one = test_group_alone(&stage), *both[] = {one, group};
        for (int i = 0; i < 4; i++) {
            assert_ok(wt_renderer_next_frame(both[i / 2], stage.scene, &stage.camera,
                                             &stage.settings, &test_error));
            test_group_render(both[i / 2], 2);
        }
        assert_true(wt_renderer_stats(group).photons > 0 && test_group_share(group, 1).work > 0);
        test_group_compare(one, group, WT_AOV_COLOR, split == WT_SPLIT_TILE ? 0 : CLOSE);
        wt_renderer_destroy(group);
        wt_renderer_destroy(one);
    }
    test_stage_end(&stage);
}

// Each device has its own reservoirs and its own cache, so only the means can agree.
static void reuse_takes_whole_pictures(void **state) {
    (void)state;
    for (int cached = 0; cached < 2; cached++) {
        test_stage stage = test_group_stage();
        stage.settings.width = 131;
        stage.settings.height = 67;
        wt_renderer *one = test_group_alone(&stage);
        test_group_render(one, 32);
        wt_image plain = test_group_read(one, WT_AOV_COLOR);
        wt_renderer_destroy(one);
        stage.settings.restir = cached ? WT_RESTIR_OFF : WT_RESTIR_DI;
        stage.settings.nrc = cached;
        stage.settings.nrc_warm_up = 16;
        stage.settings.nrc_paths = 256;
        wt_renderer *group = test_group_renderer(2, (wt_group_desc){.split = WT_SPLIT_TILE});
        test_group_commit(group, &stage);
        test_group_render(group, 1);
        assert_true(test_group_share(group, 1).work == 0);
        assert_non_null(strstr(test_group_log(), "share samples and not tiles"));
        test_group_render(group, 2);
        assert_near(test_group_share(group, 1).work, 1 / 3.0, 1e-9);
        wt_image found = test_group_read(group, WT_AOV_COLOR);
        assert_within(test_mean(&found, -1), test_mean(&plain, -1), 0.02);
        wt_image_release(&found);
        wt_image_release(&plain);
        wt_renderer_destroy(group);
        test_stage_end(&stage);
    }
}

// It is taken while the further device's results are still on their way.
static void a_gradient_leaves_the_merge_alone(void **state) {
    (void)state;
    test_stage stage = test_group_stage();
    wt_renderer *both[] = {test_group_alone(&stage),
                           test_group_renderer(2, (wt_group_desc){.split = WT_SPLIT_TILE})};
    test_group_commit(both[1], &stage);
    test_group_render(both[0], 2);
    test_group_render(both[1], 2);
    wt_image adjoint = test_group_read(both[0], WT_AOV_COLOR);
    wt_light_gradient sky[2] = {0};
    for (int i = 0; i < 2; i++) {
        wt_gradient_desc desc = {
            .adjoint = &adjoint, .samples = 1, .lights = &sky[i], .light_count = 1};
        assert_ok(wt_renderer_gradient(both[i], stage.scene, &desc, &test_error));
    }
    assert_true(sky[0].intensity > 0 && sky[1].intensity == sky[0].intensity);
    test_group_compare(both[0], both[1], WT_AOV_COLOR, 0);
    wt_image_release(&adjoint);
    for (int i = 0; i < 2; i++) wt_renderer_destroy(both[i]);
    test_stage_end(&stage);
}

static bool stop_at_once(void *user, double fraction) {
    (void)user, (void)fraction;
    return false;
}

static void a_cancelled_render_goes_on(void **state) {
    (void)state;
    test_stage stage = test_group_stage();
    wt_renderer *one = test_group_alone(&stage);
    wt_renderer *group = test_group_renderer(2, (wt_group_desc){.split = WT_SPLIT_TILE});
    test_group_commit(group, &stage);
    assert_fails(wt_renderer_render(group, 9, (wt_progress){stop_at_once, NULL}, &test_error),
                 WT_ERROR_CANCELLED, "cancelled");
    assert_int_equal(wt_renderer_stats(group).samples, 1);
    for (uint32_t samples = 1; samples < 3; samples++) {
        test_group_render(one, samples);
        test_group_compare(one, group, WT_AOV_COLOR, 0);
        test_group_render(group, 2);
    }
    wt_renderer_destroy(group);
    wt_renderer_destroy(one);
    test_stage_end(&stage);
}

static void more_devices_than_tiles_or_samples(void **state) {
    (void)state;
    test_stage stage = test_group_stage();
    for (wt_split split = WT_SPLIT_AUTO; split <= WT_SPLIT_SAMPLE; split++) {
        wt_renderer *group = test_group_renderer(3, (wt_group_desc){.split = split});
        for (uint32_t side = 1; side < 100; side += 64) {
            stage.settings.width = side;
            stage.settings.height = 1;
            wt_renderer *one = test_group_alone(&stage);
            test_group_commit(group, &stage);
            for (uint32_t samples = 1; samples < 4; samples++) test_group_render(group, samples);
            test_group_render(one, 6);
            test_group_compare(one, group, WT_AOV_COLOR, CLOSE);
            wt_renderer_destroy(one);
        }
        wt_renderer_destroy(group);
    }
    test_stage_end(&stage);
}

static void the_first_half_of_the_tiles_is_a_checkerboard(void **state) {
    (void)state;
    wt_renderer r = {.tiles = wt_tiles_make(6 * WT_TILE_SIDE, 4 * WT_TILE_SIDE, UINT32_MAX, 0)};
    wt_tile_list list = {0};
    assert_true(wt_tile_list_make(&list, &r));
    assert_int_equal(list.count, 24 * WT_TILE_BLOCKS);
    for (uint32_t i = 0; i < list.count; i++) {
        uint32_t x = (list.items[i].cells[0] & 0xffff) / WT_TILE_SIDE,
                 y = (list.items[i].cells[0] >> 16) / WT_TILE_SIDE;
        assert_int_equal((x + y) % 2, i >= list.count / 2);
        assert_int_equal(wt_tile_list_cut(&list, i),
                         wt_divide_up(i, WT_TILE_BLOCKS) * WT_TILE_BLOCKS);
    }
    free(list.items);
}

static void lists_of_devices_are_checked(void **state) {
    (void)state;
    wt_selects selects;
    wt_device_desc desc = {.group.devices = "CPU, 2 ,0,02"};
    assert_ok(wt_group_check(&desc, &selects, &test_error));
    const char *const sorted[] = {"0", "2", "2", "cpu"};
    assert_int_equal(selects.count, WT_COUNT(sorted));
    for (size_t i = 0; i < WT_COUNT(sorted); i++) assert_string_equal(selects.items[i], sorted[i]);
    const char *const wrong[] = {"", "0,", ",0", "0;1", "0 1", "-1", "100", "all,0", "nvidia"};
    wt_device *device;
    for (size_t i = 0; i < WT_COUNT(wrong); i++) {
        desc.group.devices = wrong[i];
        assert_fails(wt_device_create(&desc, &device, &test_error), WT_ERROR_INVALID_ARGUMENT,
                     "no list of devices");
    }
    desc.group.devices = "0,98";
    assert_fails(wt_device_create(&desc, &device, &test_error), WT_ERROR_NOT_FOUND, "\"98\"");
    assert_null(device);
    desc.select = "0";
    assert_fails(wt_device_create(&desc, &device, &test_error), WT_ERROR_INVALID_ARGUMENT,
                 "not both");
}

static int tear_down(void **state) {
    (void)state;
    test_group_close();
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_mode_and_route_gives_the_picture),
        cmocka_unit_test(tiles_take_their_sums_along),
        cmocka_unit_test(a_glance_takes_a_sketch_and_loses_nothing),
        cmocka_unit_test(every_output_is_merged),
        cmocka_unit_test(a_state_adds_to_a_film),
        cmocka_unit_test(adaptive_sampling_stops_the_same_blocks),
        cmocka_unit_test(the_shutter_poses_every_device),
        cmocka_unit_test(edits_reach_every_device),
        cmocka_unit_test(temporal_filters_see_no_seams),
        cmocka_unit_test(photons_are_the_same_on_every_device),
        cmocka_unit_test(reuse_takes_whole_pictures),
        cmocka_unit_test(a_gradient_leaves_the_merge_alone),
        cmocka_unit_test(a_cancelled_render_goes_on),
        cmocka_unit_test(more_devices_than_tiles_or_samples),
        cmocka_unit_test(the_first_half_of_the_tiles_is_a_checkerboard),
        cmocka_unit_test(lists_of_devices_are_checked)};
    return cmocka_run_group_tests(tests, NULL, tear_down);
}

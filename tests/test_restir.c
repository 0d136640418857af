// ReSTIR: its frames average to plain path tracing's picture, and each has less noise.
#include "base/memory.h"
#include "support/scenery.h"
#include "wavetrace/display.h"

#include <string.h>

enum { SIZE = 32, PIXELS = SIZE * SIZE, GRID = 2, FRAMES = 768, SETTLED = 40 };
enum { LIT_EDGE = GRID * GRID, DARK_EDGE, REGIONS };

// A corner of a room, open to the sky, with a shadow on its floor and a little of everything that
// a shift tells apart. All tests share it, and so its kernels.
typedef struct room {
    test_stage stage;
    wt_instance_id blocker, lamps[3];
    wt_light_id bulb;
} room;

static wt_material_desc tinted(wt_material_desc material, float red, float green, float blue) {
    float *color = material.emission[0] > 0 ? material.emission : material.base_color;
    color[0] *= red, color[1] *= green, color[2] *= blue;
    return material;
}

static wt_transform level(double x, double y, double z, double scale) {
    return scenery_turn(scenery_at(x, y, z, scale), 0, -90);
}

static room begin_room(void) {
    room r = {.stage = test_stage_begin(SIZE)};
    test_stage *s = &r.stage;
    s->settings.bounces = 4;
    s->settings.roulette_start = 2;
    s->settings.caustics = WT_CAUSTICS_OFF;
    s->settings.traversal = WT_TRAVERSAL_COMPUTE;
    s->settings.schedule = WT_SCHEDULE_MEGAKERNEL;
    s->settings.restir_m_cap = 8;
    test_look(s, XYZ(0.2, 3.4, 3.4), XYZ(0, 0.3, -0.2), 40);
    wt_material_desc varnished = test_lambert(0.6f), brushed = scenery_mirror();
    wt_material_desc veil = test_lambert(0.7f);
    varnished.specular = 1;
    varnished.roughness = 0.45f;
    brushed.roughness = 0.3f;
    veil.alpha_mode = WT_ALPHA_BLEND;
    veil.base_color[3] = 0.5f;
    test_add(s, test_square(s), varnished, level(0, 0, 0, 3));
    test_add(s, test_square(s), tinted(test_lambert(0.8f), 1, 0.3f, 0), scenery_at(0, 1, -1.6, 3));
    test_add(s, test_square(s), tinted(test_lambert(0.8f), 0, 0.8f, 1),
             scenery_turn(scenery_at(-1.7, 1, 0, 2), 1, 90));
    test_add(s, test_square(s), brushed, scenery_turn(scenery_at(1.3, 0.4, -0.9, 0.5), 1, -40));
    test_add(s, test_square(s), veil, level(-1, 0.3, 0.9, 0.4));
    test_add(s, test_square(s), scenery_window(1.5f), level(-0.9, 0.5, -0.8, 0.5));
    test_add(s, test_cube(s), test_glass(1.3f), test_place(XYZ(1, 0.3, 1), XYZ(0.4, 0.05, 0.4)));
    r.blocker = test_add(s, test_square(s), test_lambert(0.5f), level(0.3, 0.9, 0.3, 0.4));
    wt_instance_desc blocker = *wt_scene_get_instance(s->scene, r.blocker);
    blocker.moves = true;
    assert_ok(wt_scene_set_instance(s->scene, r.blocker, &blocker, &test_error));
    for (int i = 0; i < 3; i++)
        r.lamps[i] = test_add(
            s, test_square(s),
            tinted(scenery_emitter(3), i == 0 ? 1 : 0.3f, i == 1 ? 1 : 0.3f, i == 2 ? 1 : 0.3f),
            level(1.6 * i - 1.2, 4, 0.5, 0.75));
    r.bulb = scenery_add_light(s, scenery_light(WT_LIGHT_POINT, 12, XYZ(1.5, 3, 0)));
    test_environment(s, 0.3f);
    return r;
}

static void move_by(room *r, wt_instance_id id, double x) {
    wt_instance_desc desc = *wt_scene_get_instance(r->stage.scene, id);
    desc.transform.m[0][3] += x;
    assert_ok(wt_scene_set_instance(r->stage.scene, id, &desc, &test_error));
}

static void next_frame(wt_renderer *renderer, const test_stage *s) {
    assert_ok(wt_renderer_next_frame(renderer, s->scene, &s->camera, &s->settings, &test_error));
    assert_ok(wt_renderer_render(renderer, 1, (wt_progress){0}, &test_error));
}

static double grey(const wt_image *image, uint32_t pixel) {
    const float *rgb = (const float *)image->pixels + 3 * pixel;
    return (rgb[0] + rgb[1] + rgb[2]) / 3.0;
}

static wt_image reference;
static bool in_region[REGIONS][PIXELS];

// A grid, and the pixels on each side of an edge in the bulb's light.
static int make_reference(void **state) {
    (void)state;
    room r = begin_room();
    reference = test_render(&r.stage, 2 * FRAMES);
    r.stage.settings.bounces = r.stage.settings.seed = 1;
    wt_image direct = test_render(&r.stage, 64);
    uint32_t edges[2] = {0};
    for (uint32_t i = 0; i < PIXELS; i++) {
        uint32_t x = i % SIZE, y = i / SIZE;
        in_region[y * GRID / SIZE * GRID + x * GRID / SIZE][i] = true;
        if (x % (SIZE - 1) == 0 || y % (SIZE - 1) == 0) continue;
        const uint32_t beside[] = {i - 1, i + 1, i - SIZE, i + SIZE};
        for (int k = 0; k < 4; k++) {
            in_region[LIT_EDGE][i] |= grey(&direct, i) > 1.3 * grey(&direct, beside[k]);
            in_region[DARK_EDGE][i] |= 1.3 * grey(&direct, i) < grey(&direct, beside[k]);
        }
        for (int side = 0; side < 2; side++) edges[side] += in_region[LIT_EDGE + side][i];
    }
    assert_true(edges[0] > 60 && edges[1] > 60);
    wt_image_release(&direct);
    test_stage_end(&r.stage);
    return 0;
}

static int drop_reference(void **state) {
    (void)state;
    wt_image_release(&reference);
    return 0;
}

static void check_regions(const wt_image *picture) {
    for (uint32_t region = 0; region < REGIONS; region++) {
        double sum = 0, expected = 0;
        for (uint32_t i = 0; i < PIXELS; i++) {
            sum += in_region[region][i] * grey(picture, i);
            expected += in_region[region][i] * grey(&reference, i);
        }
        assert_within(sum, expected, 0.01);
    }
    for (int channel = 0; channel < 3; channel++)
        assert_within(test_mean(picture, channel), test_mean(&reference, channel), 0.005);
}

// Changes the room before each frame: one way if `sign` is 1, and back if it is -1.
typedef void disturbance(room *r, int sign, uint32_t frame);

static disturbance move_camera;

// Every frame that counts follows one of another view or scene, and reuses it.
static void check_sequence(wt_restir mode, disturbance *disturb) {
    room r = begin_room();
    r.stage.settings.restir = mode;
    if (mode == WT_RESTIR_DI) r.stage.settings.restir_candidates = r.stage.settings.restir_taps = 3;
    wt_renderer *renderer = scenery_commit(&r.stage);
    wt_image mean;
    assert_ok(wt_image_allocate(&mean, SIZE, SIZE, 3, WT_PIXEL_F32, &test_error));
    memset(mean.pixels, 0, wt_image_bytes(&mean));
    // Under a moving camera, neighbours come to share indirect samples, so the mean settles later.
    uint32_t frames = mode != WT_RESTIR_DI && disturb == move_camera ? 2 * FRAMES : FRAMES;
    for (uint32_t frame = 0; frame < frames; frame++) {
        if (frame % 4 == 0) {
            disturb(&r, 1, frame / 4);
            next_frame(renderer, &r.stage);
            disturb(&r, -1, frame / 4);
        }
        next_frame(renderer, &r.stage);
        wt_image picture = scenery_continue(renderer, 0);
        for (uint32_t i = 0; i < 3 * PIXELS; i++)
            ((float *)mean.pixels)[i] += ((const float *)picture.pixels)[i] / (float)frames;
        wt_image_release(&picture);
    }
    check_regions(&mean);
    wt_image_release(&mean);
    wt_renderer_destroy(renderer);
    test_stage_end(&r.stage);
}

// A step aside, and now and then another size or a cut to the far side of the room.
static void move_camera(room *r, int sign, uint32_t frame) {
    wt_render_settings *s = &r->stage.settings;
    r->stage.camera.transform.m[0][3] += sign * (frame % 16 == 7 ? -2.5 : 0.25);
    if (frame % 4 == 1) s->width += (uint32_t)(sign * 9), s->height -= (uint32_t)(sign * 7);
}

// The blocker and the lights move, and now and then a lamp is out.
static void move_things(room *r, int sign, uint32_t frame) {
    move_by(r, r->blocker, sign * 0.5);
    if (frame % 2 == 0) return;
    wt_light_desc bulb = *wt_scene_get_light(r->stage.scene, r->bulb);
    bulb.transform.m[0][3] -= sign * 2;
    assert_ok(wt_scene_set_light(r->stage.scene, r->bulb, &bulb, &test_error));
    move_by(r, r->lamps[1], sign);
    wt_instance_desc lamp = *wt_scene_get_instance(r->stage.scene, r->lamps[0]);
    lamp.visible = sign < 0 || frame % 4 == 1;
    assert_ok(wt_scene_set_instance(r->stage.scene, r->lamps[0], &lamp, &test_error));
}

static void direct_reuse_is_unbiased(void **state) {
    (void)state;
    check_sequence(WT_RESTIR_DI, move_camera);
}

static void reconnection_is_unbiased(void **state) {
    (void)state;
    check_sequence(WT_RESTIR_GI, move_camera);
}

static void whole_path_reuse_is_unbiased(void **state) {
    (void)state;
    check_sequence(WT_RESTIR_PT, move_camera);
}

static void edits_add_no_bias(void **state) {
    (void)state;
    check_sequence(WT_RESTIR_PT, move_things);
}

// The last of some frames of a still view.
static wt_image render_frames(const test_stage *stage, uint32_t frames) {
    wt_renderer *renderer = scenery_commit(stage);
    for (uint32_t frame = 0; frame < frames; frame++) next_frame(renderer, stage);
    wt_image picture = scenery_continue(renderer, 0);
    wt_renderer_destroy(renderer);
    return picture;
}

static int compare_doubles(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

// The median of the pixels' squared errors, which edges and fireflies leave alone.
static double typical_error(const wt_image *expected, wt_image picture) {
    double errors[3 * PIXELS];
    for (uint32_t i = 0; i < 3 * PIXELS; i++)
        errors[i] = pow(((float *)picture.pixels)[i] - ((float *)expected->pixels)[i], 2);
    wt_image_release(&picture);
    qsort(errors, WT_COUNT(errors), sizeof *errors, compare_doubles);
    return errors[WT_COUNT(errors) / 2];
}

static void each_mode_has_less_noise(void **state) {
    (void)state;
    room r = begin_room();
    r.stage.settings.restir_m_cap = 32;
    // A pixel is then as small as in a picture of a usual size.
    test_look(&r.stage, XYZ(0.2, 3.4, 3.4), XYZ(-0.2, 0, -0.3), 2);
    wt_image converged = test_render(&r.stage, 256);
    r.stage.settings.seed = 1;
    double errors[WT_RESTIR_PT + 1];
    for (wt_restir mode = WT_RESTIR_OFF; mode <= WT_RESTIR_PT; mode++) {
        r.stage.settings.restir = mode;
        errors[mode] = typical_error(&converged, render_frames(&r.stage, SETTLED));
    }
    assert_true(errors[WT_RESTIR_DI] < errors[WT_RESTIR_OFF] / 1.25);
    assert_true(errors[WT_RESTIR_GI] < errors[WT_RESTIR_OFF] / 10);
    assert_true(errors[WT_RESTIR_PT] < errors[WT_RESTIR_OFF] / 10);
    wt_image_release(&converged);
    test_stage_end(&r.stage);
}

static void replay_reuses_what_glass_shows(void **state) {
    (void)state;
    room r = begin_room();
    r.stage.settings.restir_m_cap = 32;
    r.stage.settings.bounces = 5;
    test_look(&r.stage, XYZ(1, 1.5, 1.1), XYZ(1, 0, 1), 10);
    wt_image converged = test_render(&r.stage, 256);
    r.stage.settings.seed = 1;
    r.stage.settings.restir = WT_RESTIR_GI;
    double reconnected = typical_error(&converged, render_frames(&r.stage, SETTLED));
    r.stage.settings.restir = WT_RESTIR_PT;
    double replayed = typical_error(&converged, render_frames(&r.stage, SETTLED));
    assert_true(replayed < reconnected / 4);
    wt_image_release(&converged);
    test_stage_end(&r.stage);
}

static void tiles_change_no_bit(void **state) {
    (void)state;
    room r = begin_room();
    r.stage.settings.restir = WT_RESTIR_PT;
    r.stage.settings.width = 45;
    wt_image whole = render_frames(&r.stage, 5);
    r.stage.settings.macro_tiles = 5;
    assert_true(scenery_identical(&whole, render_frames(&r.stage, 5)));
    r.stage.settings.pool_size = 256;
    assert_true(scenery_identical(&whole, render_frames(&r.stage, 5)));
    wt_image_release(&whole);
    test_stage_end(&r.stage);
}

static wt_status pose_blocker(void *user, double fraction, wt_camera_desc *camera,
                              wt_error *error) {
    room *r = user;
    wt_instance_desc desc = *wt_scene_get_instance(r->stage.scene, r->blocker);
    desc.transform.m[0][3] = fraction;
    *camera = r->stage.camera;
    return wt_scene_set_instance(r->stage.scene, r->blocker, &desc, error);
}

static bool cancel(void *user, double fraction) {
    (void)user, (void)fraction;
    return false;
}

// Goes on with three samples, blurred or sharp, after an exposure that has finished none.
static wt_image render_after_exposure(room *r, bool cancelled, bool blurred) {
    wt_shutter shutter = {pose_blocker, r};
    wt_scene *scene = r->stage.scene;
    wt_renderer *renderer = scenery_commit(&r->stage);
    assert_int_equal(wt_renderer_expose(renderer, scene, shutter, cancelled,
                                        (wt_progress){cancel, NULL}, &test_error),
                     cancelled ? WT_ERROR_CANCELLED : WT_OK);
    assert_int_equal(wt_renderer_stats(renderer).samples, 0);
    assert_ok(blurred
                  ? wt_renderer_expose(renderer, scene, shutter, 3, (wt_progress){0}, &test_error)
                  : wt_renderer_render(renderer, 3, (wt_progress){0}, &test_error));
    wt_image picture;
    assert_ok(wt_renderer_read(renderer, WT_AOV_COLOR, &picture, &test_error));
    wt_renderer_destroy(renderer);
    return picture;
}

static void a_pose_between_tiles_changes_no_bit(void **state) {
    (void)state;
    room r = begin_room();
    r.stage.settings.restir = WT_RESTIR_PT;
    r.stage.settings.pool_size = 256;
    for (int blurred = 0; blurred < 2; blurred++) {
        wt_image whole = render_after_exposure(&r, false, blurred);
        assert_true(scenery_identical(&whole, render_after_exposure(&r, true, blurred)));
        wt_image_release(&whole);
    }
    test_stage_end(&r.stage);
}

// Kernels round differently, which now and then changes a pixel's choice of sample.
static void the_wavefront_agrees(void **state) {
    room r = begin_room();
    r.stage.settings.restir = WT_RESTIR_PT;
    wt_image expected = render_frames(&r.stage, 3);
    r.stage.settings.traversal = scenery_traversal(state);
    r.stage.settings.schedule = WT_SCHEDULE_WAVEFRONT;
    r.stage.settings.wavefront_depth = 3;
    assert_true(scenery_agreement(&expected, render_frames(&r.stage, 3), 0.02) > 0.95);
    wt_image_release(&expected);
    test_stage_end(&r.stage);
}

static void lights_that_go_out_leave_nothing(void **state) {
    (void)state;
    room r = begin_room();
    r.stage.settings.restir = WT_RESTIR_PT;
    r.stage.settings.restir_lag = 8;
    wt_renderer *renderer = scenery_commit(&r.stage);
    for (int frame = 0; frame < 12; frame++) next_frame(renderer, &r.stage);
    // Dimmed and not removed, so that the kernels stay the same.
    const float dim = 1e-6f;
    test_environment(&r.stage, dim);
    wt_light_desc bulb = *wt_scene_get_light(r.stage.scene, r.bulb);
    bulb.intensity = dim;
    assert_ok(wt_scene_set_light(r.stage.scene, r.bulb, &bulb, &test_error));
    for (int i = 0; i < 3; i++) move_by(&r, r.lamps[i], 64);
    next_frame(renderer, &r.stage);
    wt_vec2 range = scenery_range(scenery_continue(renderer, 0));
    assert_true(range.x > -0.01f && range.y < 0.01f);
    wt_renderer_destroy(renderer);
    test_stage_end(&r.stage);
}

// The share of a view's pixels that have this colour.
static double view_share(wt_renderer *renderer, uint8_t red, uint8_t green, uint8_t blue) {
    wt_image image;
    assert_ok(wt_renderer_display(renderer, WT_TONEMAP_AGX, 3, &image, &test_error));
    size_t count = (size_t)image.width * image.height, found = 0;
    for (const uint8_t *p = image.pixels; p < (uint8_t *)image.pixels + 4 * count; p += 4)
        found += abs(p[0] - red) <= 1 && abs(p[1] - green) <= 1 && abs(p[2] - blue) <= 1;
    wt_image_release(&image);
    return (double)found / (double)count;
}

// The view shows an M of 1 as blue, of 4 as cyan and of 16 as green.
static void history_follows_the_surfaces(void **state) {
    (void)state;
    room r = begin_room();
    test_stage *s = &r.stage;
    s->settings.restir = WT_RESTIR_PT;
    s->settings.restir_m_cap = 15;
    s->settings.debug_view = WT_DEBUG_INDIRECT_M;
    wt_renderer *renderer = scenery_commit(s);
    assert_near(view_share(renderer, 0, 0, 0), 1, 0);
    next_frame(renderer, s);
    assert_true(view_share(renderer, 0, 0, 255) > 0.99);
    for (int frame = 0; frame < 20; frame++) {
        s->camera.transform.m[0][3] -= 0.02;
        s->settings.width = s->settings.height = frame == 10 ? 2 * SIZE : SIZE;
        next_frame(renderer, s);
    }
    assert_true(view_share(renderer, 0, 255, 0) > 0.8);

    s->settings.restir_lag = 3;
    next_frame(renderer, s);
    move_by(&r, r.blocker, 0.3);
    next_frame(renderer, s);
    assert_true(view_share(renderer, 0, 255, 255) > 0.8);
    s->settings.restir_lag = 0;
    s->settings.debug_view = WT_DEBUG_DIRECT_M;
    move_by(&r, r.blocker, 0.3);
    next_frame(renderer, s);
    assert_true(view_share(renderer, 0, 255, 0) > 0.65);

    test_look(s, XYZ(0, -2, 0.1), XYZ(0, 0, 0), 40); // a cut to the floor's underside
    next_frame(renderer, s);
    assert_near(view_share(renderer, 0, 0, 255), 1, 0);
    wt_renderer_destroy(renderer);
    test_stage_end(s);
}

static void moving_objects_keep_their_history(void **state) {
    (void)state;
    room r = begin_room();
    test_stage *s = &r.stage;
    s->settings.restir = WT_RESTIR_PT;
    s->settings.debug_view = WT_DEBUG_DIRECT_M;
    test_look(s, XYZ(0.3, 1.5, 0.35), XYZ(0.3, 0.9, 0.3), 30);
    wt_renderer *renderer = scenery_commit(s);
    for (int frame = 0; frame < 4; frame++) {
        move_by(&r, r.blocker, 0.25);
        s->camera.transform.m[0][3] += 0.25;
        next_frame(renderer, s);
    }
    assert_true(view_share(renderer, 0, 255, 255) > 0.95);
    wt_renderer_destroy(renderer);
    test_stage_end(s);
}

static void views_show_the_reservoirs(void **state) {
    (void)state;
    room r = begin_room();
    test_stage *s = &r.stage;
    s->settings.restir = WT_RESTIR_PT;
    test_look(s, XYZ(0, 3, 2.1), XYZ(0, 0, 2), 10);
    wt_renderer *renderer = scenery_commit(s);
    for (int frame = 0; frame < 16; frame++) next_frame(renderer, s);
    // Light 0 is the first of the four, and shows as red.
    const struct {
        wt_debug_view view;
        uint8_t red, green, blue;
        double least, most;
    } views[] = {{WT_DEBUG_COVERAGE, 255, 255, 255, 0.95, 1},
                 {WT_DEBUG_LIGHT, 255, 0, 0, 0.02, 0.5},
                 {WT_DEBUG_DIRECT_WEIGHT, 0, 0, 0, 0, 0.02},
                 {WT_DEBUG_INDIRECT_WEIGHT, 0, 0, 0, 0, 0.05}};
    for (size_t i = 0; i < WT_COUNT(views); i++) {
        s->settings.debug_view = views[i].view;
        next_frame(renderer, s);
        double share = view_share(renderer, views[i].red, views[i].green, views[i].blue);
        assert_true(share >= views[i].least && share <= views[i].most);
    }
    wt_renderer_destroy(renderer);
    test_stage_end(s);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(direct_reuse_is_unbiased),
        cmocka_unit_test(reconnection_is_unbiased),
        cmocka_unit_test(whole_path_reuse_is_unbiased),
        cmocka_unit_test(edits_add_no_bias),
        cmocka_unit_test(each_mode_has_less_noise),
        cmocka_unit_test(replay_reuses_what_glass_shows),
        cmocka_unit_test(tiles_change_no_bit),
        cmocka_unit_test(a_pose_between_tiles_changes_no_bit),
        cmocka_unit_test(lights_that_go_out_leave_nothing),
        cmocka_unit_test(history_follows_the_surfaces),
        cmocka_unit_test(moving_objects_keep_their_history),
        cmocka_unit_test(views_show_the_reservoirs),
        scenery_test_on_each_traversal(the_wavefront_agrees),
    };
    return cmocka_run_group_tests(tests, make_reference, drop_reference);
}

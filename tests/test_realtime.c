// Sequences of frames: their history, the temporal denoiser and the scalers.
#include "render/renderer.h"
#include "support/scenery.h"

#include <string.h>

enum { SIZE = 64, SETTLED = 24 };

// A checked wall 5 m from the camera, which fills the picture, a card before it, a mirror behind
// the camera, and two lamps to the sides. Every test has these, and so the same kernels.
typedef struct set {
    test_stage stage;
    wt_renderer *renderer;
    wt_mesh_id card_mesh;
    wt_instance_id card, mirror;
    wt_light_id lamps[2];
} set;

static const double FOV_DEGREES = 40;

static wt_transform card_at(double x, double z) {
    return scenery_at(x, 0, z, 0.5);
}

static void place(set *s, wt_instance_id id, wt_transform transform) {
    wt_instance_desc desc = *wt_scene_get_instance(s->stage.scene, id);
    desc.transform = transform;
    desc.moves = true;
    assert_ok(wt_scene_set_instance(s->stage.scene, id, &desc, &test_error));
}

static void dim(set *s, int lamp, float factor) {
    wt_light_desc desc = *wt_scene_get_light(s->stage.scene, s->lamps[lamp]);
    desc.intensity *= factor;
    assert_ok(wt_scene_set_light(s->stage.scene, s->lamps[lamp], &desc, &test_error));
}

static void look(set *s, double x) {
    test_look(&s->stage, XYZ(x, 0, 5), XYZ(x, 0, 0), FOV_DEGREES);
}

static set begin(uint32_t checks) {
    set s = {.stage = test_stage_begin(SIZE)};
    test_stage *stage = &s.stage;
    wt_material_desc checked = test_lambert(1);
    wt_texture *texture = &checked.textures[WT_TEXTURE_BASE_COLOR];
    texture->image = scenery_checks(stage, checks, (wt_vec4){0.8f, 0.6f, 0.2f, 1},
                                    (wt_vec4){0.1f, 0.2f, 0.4f, 1});
    test_add(stage, test_square(stage), checked, scenery_at(0, 0, 0, 3));
    s.card_mesh = test_square(stage);
    s.card = test_add(stage, s.card_mesh, test_lambert(0.5f), card_at(0, 1));
    place(&s, s.card, card_at(0, 1));
    s.mirror = test_add(stage, test_square(stage), scenery_mirror(), scenery_at(0, 0, 6, 2));
    for (int i = 0; i < 2; i++) {
        wt_light_desc lamp = scenery_light(WT_LIGHT_RECTANGLE, 8, XYZ(i ? -3 : 3, 1, 3));
        lamp.width = lamp.height = 1.5f;
        s.lamps[i] = scenery_add_light(stage, lamp);
    }
    look(&s, 0);
    stage->settings.bounces = 3;
    stage->settings.temporal_denoiser = true;
    assert_ok(wt_renderer_create(test_device(), &s.renderer, &test_error));
    return s;
}

static void end(set *s) {
    wt_renderer_destroy(s->renderer);
    test_stage_end(&s->stage);
}

static void advance(set *s, int frames) {
    for (int i = 0; i < frames; i++) {
        assert_ok(wt_renderer_next_frame(s->renderer, s->stage.scene, &s->stage.camera,
                                         &s->stage.settings, &test_error));
        assert_ok(wt_renderer_render(s->renderer, 1, (wt_progress){0}, &test_error));
    }
}

static wt_image after(set *s, int frames) {
    advance(s, frames);
    return scenery_continue(s->renderer, 0);
}

static wt_image plain(const set *s, uint32_t samples) {
    test_stage stage = s->stage;
    stage.settings.temporal_denoiser = false;
    stage.settings.scaler = WT_SCALER_AUTO;
    stage.settings.render_scale = 1;
    stage.settings.seed = samples;
    return test_render(&stage, samples);
}

// The mean absolute difference, as a share of the mean. Releases `image`.
static double error_of(const wt_image *truth, wt_image image) {
    assert_int_equal(wt_image_bytes(truth), wt_image_bytes(&image));
    const float *a = truth->pixels, *b = image.pixels;
    size_t count = wt_image_bytes(truth) / sizeof *a;
    double sum = 0;
    for (size_t i = 0; i < count; i++) sum += fabsf(a[i] - b[i]);
    wt_image_release(&image);
    return sum / (double)count / test_mean(truth, -1);
}

static double error_now(set *s, int frames) {
    wt_image truth = plain(s, 256);
    double error = error_of(&truth, after(s, frames));
    wt_image_release(&truth);
    return error;
}

static double mean_of(wt_image image) {
    double mean = test_mean(&image, -1);
    wt_image_release(&image);
    return mean;
}

static float from_half(uint32_t bits) {
    float size = ldexpf((float)(bits & 0x3ff) + 1024, (int)(bits >> 10 & 31) - 25);
    return (bits & 0x7fff) == 0 ? 0 : bits & 0x8000 ? -size : size;
}

// Takes a frame, and checks what its centre has recorded. `right` is in metres at that depth.
static void check_centre(set *s, double depth, double previous_depth, double right) {
    advance(s, 1);
    const wt_picture *p = &s->renderer->picture;
    wt_uvec2 size = p->frame.traced;
    static wt_gpu_place places[SIZE * SIZE];
    assert_ok(wt_buffer_download(&p->signals.places[p->frame.turn], places,
                                 sizeof *places * size.x * size.y, &test_error));
    wt_gpu_place centre = places[size.y / 2 * size.x + size.x / 2];
    double pixel = s->stage.camera.projection == WT_PROJECTION_ORTHOGRAPHIC
                       ? 2 * s->stage.camera.half_height / (float)size.y
                       : 2 * tan(FOV_DEGREES * M_PI / 360) * previous_depth / size.y;
    assert_near(centre.depth, depth, 1e-4);
    assert_near(centre.previous_depth, previous_depth, 1e-4);
    // Coming closer also moves what is within a pixel of the centre.
    double tolerance = 0.01 + fabs(depth / previous_depth - 1);
    assert_near(from_half(centre.motion & 0xffff), right / pixel, tolerance);
    assert_near(from_half(centre.motion >> 16), 0, tolerance);
}

static void shift_card_vertices(set *s, float x) {
    wt_mesh_desc mesh = *wt_scene_get_mesh(s->stage.scene, s->card_mesh);
    float positions[12];
    memcpy(positions, mesh.positions, sizeof positions);
    for (size_t i = 0; i < 4; i++) positions[3 * i] += x;
    mesh.positions = positions;
    mesh.deforms = true;
    assert_ok(wt_scene_set_mesh(s->stage.scene, s->card_mesh, &mesh, &test_error));
}

static void points_are_followed_to_the_previous_frame(void **state) {
    (void)state;
    set s = begin(8);
    shift_card_vertices(&s, 0);
    advance(&s, 1);
    check_centre(&s, 4, 4, 0);
    look(&s, 0.1);
    check_centre(&s, 4, 4, 0.1);
    place(&s, s.card, card_at(0.2, 1));
    check_centre(&s, 4, 4, -0.2);
    check_centre(&s, 4, 4, 0);
    place(&s, s.card, card_at(0.2, 1.25));
    check_centre(&s, 3.75, 4, 0);
    shift_card_vertices(&s, -0.5f);
    check_centre(&s, 3.75, 3.75, 0.25);
    s.stage.settings.render_scale = 0.5f;
    look(&s, 0);
    check_centre(&s, 3.75, 3.75, -0.1);

    // In the mirror, the card's back is as far behind the glass as it is before it.
    test_look(&s.stage, XYZ(0, 0, 5), XYZ(0, 0, 6), FOV_DEGREES);
    advance(&s, 1);
    test_look(&s.stage, XYZ(0.1, 0, 5), XYZ(0.1, 0, 6), FOV_DEGREES);
    check_centre(&s, 5.75, 5.75, -0.1);

    for (int i = 0; i < 2; i++) {
        look(&s, 0.125 * i);
        s.stage.camera.projection = WT_PROJECTION_ORTHOGRAPHIC;
        s.stage.camera.half_height = 2;
        if (i == 0) advance(&s, 1);
    }
    check_centre(&s, 3.75, 3.75, 0.125);
    end(&s);
}

static void frames_take_the_samples_that_follow_and_a_commit_forgets(void **state) {
    (void)state;
    set s = begin(8);
    test_stage *stage = &s.stage;
    wt_image first = after(&s, 1);
    assert_false(scenery_identical(&first, after(&s, 3)));
    assert_ok(wt_renderer_commit(s.renderer, stage->scene, &stage->camera, &stage->settings,
                                 &test_error));
    assert_true(scenery_identical(&first, scenery_continue(s.renderer, 1)));
    wt_image_release(&first);

    stage->settings.temporal_denoiser = false;
    wt_image third = after(&s, 2);
    assert_ok(wt_renderer_next_frame(s.renderer, stage->scene, &stage->camera, &stage->settings,
                                     &test_error));
    assert_true(scenery_range(scenery_continue(s.renderer, 0)).y == 0);
    stage->settings.sample_offset = 2;
    assert_true(scenery_identical(&third, test_render(stage, 1)));
    wt_image_release(&third);
    end(&s);
}

static void a_still_view_keeps_its_light_and_beats_as_many_plain_samples(void **state) {
    (void)state;
    set s = begin(8);
    wt_image truth = plain(&s, 1024), first = after(&s, 1);
    assert_within(test_mean(&first, -1), test_mean(&truth, -1), 0.03);
    assert_true(error_of(&truth, first) < 0.4 * error_of(&truth, plain(&s, 1)));
    wt_image settled = after(&s, SETTLED - 1);
    assert_within(test_mean(&settled, -1), test_mean(&truth, -1), 0.01);
    assert_true(error_of(&settled, after(&s, 1)) < 0.005);
    assert_true(error_of(&truth, settled) < error_of(&truth, plain(&s, SETTLED)));
    wt_image_release(&truth);
    end(&s);
}

static void schedules_tiles_and_calls_give_one_picture(void **state) {
    (void)state;
    set s = begin(8);
    test_stage *stage = &s.stage;
    wt_image expected = test_render(stage, 4);
    stage->settings.macro_tiles = 5;
    wt_renderer *renderer = scenery_commit(stage);
    assert_ok(wt_renderer_render(renderer, 1, (wt_progress){0}, &test_error));
    assert_true(error_of(&expected, scenery_continue(renderer, 3)) < 1e-3);
    wt_renderer_destroy(renderer);
    stage->settings.schedule = WT_SCHEDULE_WAVEFRONT;
    stage->settings.wavefront_depth = 2;
    assert_true(error_of(&expected, test_render(stage, 4)) < 1e-3);
    wt_image_release(&expected);
    end(&s);
}

static void a_lamp_that_goes_out_is_gone_in_eight_frames(void **state) {
    (void)state;
    set s = begin(8);
    advance(&s, 60);
    const float factors[] = {0.5f, 0, 0};
    for (int i = 0; i < 3; i++) {
        double before = mean_of(after(&s, SETTLED));
        dim(&s, i / 2, factors[i]);
        if (i == 2) {
            assert_true(scenery_range(after(&s, 8)).y < 1e-3 * before);
            break;
        }
        double truth = mean_of(plain(&s, 256));
        assert_near(mean_of(after(&s, 8)), truth, 0.05 * (before - truth));
        assert_true(error_now(&s, 0) < 0.05);
    }
    end(&s);
}

// The mean count of samples behind the pixels' diffuse light.
static double mean_age(const set *s) {
    const wt_picture *p = &s->renderer->picture;
    static struct {
        wt_vec4 light[2 * SIZE * SIZE];
        wt_uvec2 ages[SIZE * SIZE];
    } history;
    assert_ok(wt_buffer_download(&p->denoiser.histories[p->frame.turn], &history, sizeof history,
                                 &test_error));
    double sum = 0;
    for (size_t i = 0; i < WT_COUNT(history.ages); i++)
        sum += from_half(history.ages[i].x & 0xffff);
    return sum / (SIZE * SIZE);
}

static void history_survives_motion_and_changes_of_size(void **state) {
    (void)state;
    set s = begin(8);
    double fresh = error_now(&s, 1);
    for (int frame = SETTLED; frame-- > 0;) {
        look(&s, 0.02 * frame);
        s.stage.settings.render_scale = frame % 3 ? 0.75f : 1;
        s.stage.settings.width = s.stage.settings.height = frame > 12 ? 48 : SIZE;
        advance(&s, 1);
    }
    assert_true(mean_age(&s) > 0.8 * SETTLED);
    assert_true(error_now(&s, 0) < 0.8 * fresh);
    // After a cut, nothing of the old view is left.
    test_look(&s.stage, XYZ(2, 1, 2), XYZ(0, 0, 0), FOV_DEGREES);
    double cut = error_now(&s, 1);
    assert_ok(wt_renderer_commit(s.renderer, s.stage.scene, &s.stage.camera, &s.stage.settings,
                                 &test_error));
    assert_ok(wt_renderer_render(s.renderer, 1, (wt_progress){0}, &test_error));
    assert_true(cut < 1.2 * error_now(&s, 0));
    end(&s);
}

static void a_mirror_is_as_clean_as_what_it_shows(void **state) {
    (void)state;
    double errors[2];
    for (int mirrored = 0; mirrored < 2; mirrored++) {
        set s = begin(16);
        test_look(&s.stage, XYZ(0, 0, 5.99), XYZ(0, 0, mirrored ? 6 : 0), FOV_DEGREES);
        s.stage.settings.bounces = 1 + mirrored;
        errors[mirrored] = error_now(&s, 8);
        end(&s);
    }
    assert_true(errors[1] < 1.2 * errors[0]);
}

static void the_temporal_scaler_finds_detail_that_one_frame_lacks(void **state) {
    (void)state;
    set s = begin(48); // a check is about as wide as a traced pixel
    wt_image truth = plain(&s, 256);
    s.stage.settings.render_scale = 0.5f;
    double temporal = error_of(&truth, after(&s, 64));
    s.stage.settings.temporal_denoiser = false;
    wt_image spatial = test_render(&s.stage, 256);
    assert_within(test_mean(&spatial, -1), test_mean(&truth, -1), 0.02);
    assert_true(temporal < 0.4 * error_of(&truth, spatial));
    wt_image_release(&truth);
    end(&s);
}

static void the_scale_follows_the_ray_budget(void **state) {
    (void)state;
    set s = begin(8);
    const float budgets[] = {1, 0.25f, 100};
    for (size_t i = 0; i < WT_COUNT(budgets); i++) {
        s.stage.settings.ray_budget = budgets[i];
        advance(&s, 3);
        wt_render_stats stats = wt_renderer_stats(s.renderer);
        if (budgets[i] <= 1)
            assert_within((double)stats.rays / (SIZE * SIZE), budgets[i], 0.15);
        else
            assert_true(stats.render_scale == 1);
    }
    end(&s);
}

static void many_photons_do_not_take_the_whole_budget(void **state) {
    (void)state;
    set s = begin(8);
    scenery_add_light(&s.stage, scenery_light(WT_LIGHT_POINT, 8, XYZ(1, 1, 3)));
    s.stage.settings.ray_budget = 2;
    s.stage.settings.photons = 4 * SIZE * SIZE;
    advance(&s, 4);
    wt_render_stats stats = wt_renderer_stats(s.renderer);
    assert_true(stats.rays > 2 * SIZE * SIZE);
    assert_true(stats.render_scale > 0.5);
    end(&s);
}

static void what_cannot_be_filtered_is_refused(void **state) {
    (void)state;
    set s = begin(2);
    const char *const causes[] = {"render scale", "sharpness", "scaler 9", "transparent",
                                  "adaptive"};
    wt_render_settings bad[WT_COUNT(causes)];
    for (size_t i = 0; i < WT_COUNT(bad); i++) bad[i] = s.stage.settings;
    bad[0].render_scale = NAN;
    bad[1].sharpness = -1;
    bad[2].scaler = (wt_scaler)9;
    bad[3].transparent = true;
    bad[4].noise_threshold = 0.1f;
    for (size_t i = 0; i < WT_COUNT(bad); i++)
        assert_fails(wt_renderer_next_frame(s.renderer, s.stage.scene, &s.stage.camera, &bad[i],
                                            &test_error),
                     WT_ERROR_INVALID_ARGUMENT, causes[i]);
    s.stage.settings.width = s.stage.settings.height = 1;
    s.stage.settings.render_scale = WT_MIN_RENDER_SCALE;
    assert_true(mean_of(after(&s, 2)) >= 0);
    end(&s);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(points_are_followed_to_the_previous_frame),
        cmocka_unit_test(frames_take_the_samples_that_follow_and_a_commit_forgets),
        cmocka_unit_test(a_still_view_keeps_its_light_and_beats_as_many_plain_samples),
        cmocka_unit_test(schedules_tiles_and_calls_give_one_picture),
        cmocka_unit_test(a_lamp_that_goes_out_is_gone_in_eight_frames),
        cmocka_unit_test(history_survives_motion_and_changes_of_size),
        cmocka_unit_test(a_mirror_is_as_clean_as_what_it_shows),
        cmocka_unit_test(the_temporal_scaler_finds_detail_that_one_frame_lacks),
        cmocka_unit_test(the_scale_follows_the_ray_budget),
        cmocka_unit_test(many_photons_do_not_take_the_whole_budget),
        cmocka_unit_test(what_cannot_be_filtered_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

// Recovering materials and lights through the library.
#include "scene/scene.h"
#include "support/scenery.h"
#include "wavetrace/display.h"
#include "wavetrace/fit.h"

#include <stdio.h>
#include <string.h>

enum { VIEWS = 3, MATERIALS = 5, SIZE = 32 };

// Base colour, roughness and metallic.
static const float TRUE_VALUES[MATERIALS][5] = {{0.6f, 0.55f, 0.45f, 0.45f, 0},
                                                {0.7f, 0.15f, 0.1f, 0.3f, 0},
                                                {0.95f, 0.7f, 0.3f, 0.35f, 1},
                                                {0.2f, 0.45f, 0.75f, 0.5f, 0.5f},
                                                {0, 0.6f, 0.25f, 0.65f, 0.2f}};
static const float WRONG_VALUES[MATERIALS][5] = {{0.1f, 0.9f, 0.1f, 0.9f, 0.6f},
                                                 {1, 1, 1, 1, 1},
                                                 {0, 0, 0, 0, 0},
                                                 {0.8f, 0.1f, 0.2f, 0.1f, 0},
                                                 {0.9f, 0.1f, 0.9f, 0.2f, 0.9f}};

typedef struct rig {
    test_stage stage;
    wt_renderer *renderer;
    wt_material_id materials[MATERIALS], hidden;
    wt_light_id light;
    wt_image targets[VIEWS];
    wt_fit_view views[VIEWS];
    wt_fit_desc desc;
    char warning[256];
} rig;

static wt_material_id add(rig *r, wt_mesh_id mesh, wt_transform at, bool visible) {
    wt_material_desc material = wt_material_defaults();
    material.name = visible ? "seen" : "hidden";
    material.roughness = 0.125f;
    wt_instance_id id = test_add(&r->stage, mesh, material, at);
    wt_instance_desc instance = *wt_scene_get_instance(r->stage.scene, id);
    instance.visible = visible;
    assert_ok(wt_scene_set_instance(r->stage.scene, id, &instance, &test_error));
    return instance.material;
}

static void set_values(rig *r, const float values[MATERIALS][5]) {
    for (int i = 0; i < MATERIALS; i++) {
        wt_material_desc desc = *wt_scene_get_material(r->stage.scene, r->materials[i]);
        memcpy(desc.base_color, values[i], 3 * sizeof(float));
        desc.roughness = values[i][3];
        desc.metallic = values[i][4];
        assert_ok(wt_scene_set_material(r->stage.scene, r->materials[i], &desc, &test_error));
    }
}

static void keep_warning(void *user, wt_log_level level, const char *message) {
    rig *r = user;
    if (level == WT_LOG_WARNING) snprintf(r->warning, sizeof r->warning, "%s", message);
}

// Four balls on a floor under three lights. A hidden ball lies among them, and among their ids.
static void open_rig(rig *r) {
    *r = (rig){.stage = test_stage_begin(SIZE), .desc = wt_fit_defaults()};
    wt_mesh_id ball = test_shape(&r->stage, WT_SHAPE_SPHERE);
    r->materials[0] =
        add(r, test_square(&r->stage), scenery_turn(scenery_at(0, 0, 0, 3), 0, -90), true);
    r->hidden = add(r, ball, scenery_at(0, 1, 0, 2), false);
    for (int i = 1; i < MATERIALS; i++)
        r->materials[i] = add(r, ball, scenery_at(i & 1 ? 1 : -1, 0.8, i & 2 ? 1 : -1, 0.8), true);
    const wt_vec3 places[] = {XYZ(2, 4, 3), XYZ(-3, 4, 1), XYZ(0, 4, -4)};
    for (int i = 0; i < 3; i++)
        r->light = scenery_add_light(&r->stage, scenery_light(WT_LIGHT_POINT, 30, places[i]));
    set_values(r, TRUE_VALUES);
    assert_ok(wt_renderer_create(test_device(), &r->renderer, &test_error));
    r->desc.views = r->views;
    r->desc.view_count = VIEWS;
    r->desc.log = (wt_log){keep_warning, r};
}

static void take_targets(rig *r, uint32_t samples) {
    const wt_vec3 eyes[VIEWS] = {XYZ(0, 5, 4), XYZ(4.5, 4, -2), XYZ(-4.5, 3.5, -2.5)};
    for (int i = 0; i < VIEWS; i++) {
        test_look(&r->stage, eyes[i], XYZ(0, 0.6, 0), 35);
        r->targets[i] = test_render(&r->stage, samples);
        r->views[i] = (wt_fit_view){.camera = r->stage.camera, .target = &r->targets[i]};
    }
}

static void run_and_close(rig *r) {
    wt_fit *fit;
    wt_fit_state state = {0};
    assert_ok(wt_fit_create(r->renderer, r->stage.scene, &r->desc, &fit, &test_error));
    while (!state.done) assert_ok(wt_fit_step(fit, (wt_progress){0}, &state, &test_error));
    printf("%u steps, the last at %u spp\n", state.step, state.samples);
    test_check_validation();
    wt_fit_destroy(fit);
    wt_renderer_destroy(r->renderer);
    for (int i = 0; i < VIEWS; i++) wt_image_release(&r->targets[i]);
}

static void five_materials_come_back_beside_a_hidden_object(void **state) {
    (void)state;
    rig r;
    open_rig(&r);
    take_targets(&r, 1024);
    set_values(&r, WRONG_VALUES);
    wt_fit_material materials[MATERIALS + 1];
    for (int i = 0; i <= MATERIALS; i++)
        materials[i] = (wt_fit_material){i < MATERIALS ? &r.materials[i] : &r.hidden, 1,
                                         WT_PARAMETERS_SURFACE};
    r.desc.materials = materials;
    r.desc.material_count = MATERIALS + 1;
    run_and_close(&r);
    double worst = 0;
    for (int i = 0; i < MATERIALS; i++) {
        const wt_material_desc *d = wt_scene_get_material(r.stage.scene, r.materials[i]);
        const float found[] = {d->base_color[0], d->base_color[1], d->base_color[2], d->roughness,
                               d->metallic};
        for (int j = 0; j < 5; j++) worst = fmax(worst, fabsf(found[j] - TRUE_VALUES[i][j]));
    }
    printf("the worst value is off by %.4f\n", worst);
    assert_near(worst, 0, 0.02);
    assert_near(wt_scene_get_material(r.stage.scene, r.hidden)->roughness, 0.125, 0);
    assert_non_null(strstr(r.warning, "no view shows the metallic of material \"hidden\""));
    test_stage_end(&r.stage);
}

static void set_sources(rig *r, wt_vec3 emission, float intensity, float sky) {
    wt_scene *scene = r->stage.scene;
    wt_material_desc material = *wt_scene_get_material(scene, r->materials[1]);
    memcpy(material.emission, emission.at, sizeof material.emission);
    assert_ok(wt_scene_set_material(scene, r->materials[1], &material, &test_error));
    wt_light_desc light = *wt_scene_get_light(scene, r->light);
    light.intensity = intensity;
    assert_ok(wt_scene_set_light(scene, r->light, &light, &test_error));
    test_environment(&r->stage, sky);
}

// Fits the three that set_sources sets.
static void fit_sources_and_close(rig *r) {
    r->desc.materials = &(wt_fit_material){&r->materials[1], 1, WT_PARAMETER_EMISSION};
    r->desc.material_count = 1;
    r->desc.lights = (wt_fit_light[]){{&r->light, 1}, {NULL, 0}};
    r->desc.light_count = 2;
    run_and_close(r);
}

// The blocks do not fill the targets, so the cameras must follow the cut.
static void sources_of_light_come_back_from_blocks_of_pixels(void **state) {
    (void)state;
    rig r;
    open_rig(&r);
    set_sources(&r, XYZ(3, 1, 0), 50, 0.3f);
    take_targets(&r, 64);
    set_sources(&r, XYZ(0, 0, 0), 0, 5);
    r.desc.reduction = 3;
    r.desc.samples = 64;
    fit_sources_and_close(&r);
    const float *emission = wt_scene_get_material(r.stage.scene, r.materials[1])->emission;
    for (int c = 0; c < 3; c++) assert_near(emission[c], ((double[]){3, 1, 0})[c], 0.03);
    assert_within(wt_scene_get_light(r.stage.scene, r.light)->intensity, 50, 0.02);
    assert_within(wt_scene_get_environment(r.stage.scene)->color[1], 0.3, 0.02);
    test_stage_end(&r.stage);
}

// Only the product of the lights and the exposure shows, and few samples make much noise.
static void all_light_and_the_exposure_stay_near_their_start(void **state) {
    (void)state;
    rig r;
    open_rig(&r);
    wt_scene *scene = r.stage.scene;
    for (uint32_t i = 0; i < scene->lights.count; i++) {
        wt_light_desc light = scene->lights.items[i];
        light.visible = i == r.light.index;
        assert_ok(wt_scene_set_light(scene, wt_scene_light_at(scene, i), &light, &test_error));
    }
    set_sources(&r, XYZ(3, 3, 3), 40, 0.4f);
    take_targets(&r, 64);
    set_sources(&r, XYZ(2, 2, 2), 50, 0.3f);
    wt_image shown;
    assert_ok(wt_renderer_display_image(r.renderer, &r.targets[0], NULL, WT_TONEMAP_NONE, -1,
                                        &shown, &test_error));
    r.views[0] = (wt_fit_view){
        .camera = r.views[0].camera, .target = &shown, .tonemap = WT_TONEMAP_NONE, .exposure = NAN};
    r.desc.view_count = 1;
    r.desc.samples = 2;
    r.desc.tolerance = 0;
    r.desc.steps = 100;
    fit_sources_and_close(&r);
    wt_image_release(&shown);
    double scale = wt_scene_get_environment(scene)->color[1] / 0.4;
    assert_within(scale, 0.85, 0.2);
    assert_within(wt_scene_get_light(scene, r.light)->intensity, 40 * scale, 0.05);
    assert_within(wt_scene_get_material(scene, r.materials[1])->emission[0], 3 * scale, 0.05);
    assert_non_null(strstr(r.warning, "do not settle the exposure of view 0"));
    test_stage_end(&r.stage);
}

int main(void) {
    test_optimise_kernels();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(five_materials_come_back_beside_a_hidden_object),
        cmocka_unit_test(sources_of_light_come_back_from_blocks_of_pixels),
        cmocka_unit_test(all_light_and_the_exposure_stay_near_their_start),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

// Gradients by path replay, against differences of rendered pictures and against closed forms.
#include "base/memory.h"
#include "support/scenery.h"
#include "wavetrace/gradient.h"
#include "wavetrace/property.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SIZE = 16, VALUES = 3 * SIZE * SIZE, SAMPLES = 512, TEXTURE_SIDE = 4 };
enum { FLOOR, PLASTIC, BLEND, CHROME, BLACK, MIRROR, GLASS, WINDOW, LAMP, UNLIT, MATERIALS };
enum { AS_AIMED = -1 }; // in the place of a material to look at
enum { LEAST_ROUNDS = 16, MOST_ROUNDS = 256 };
enum { POINT, SUN, PANEL, SKY, LIGHTS };

// One scene with every kind of parameter, so that the tests share their kernels.
typedef struct rig {
    test_stage stage;
    wt_renderer *renderer;
    wt_image_id texture;
    wt_material_gradient materials[MATERIALS];
    wt_light_gradient lights[LIGHTS];
} rig;

static wt_material_desc surface(wt_vec3 color, float roughness, float metallic) {
    wt_material_desc desc = wt_material_defaults();
    memcpy(desc.base_color, color.at, sizeof color.at);
    desc.roughness = roughness;
    desc.metallic = metallic;
    desc.double_sided = true;
    return desc;
}

static wt_vec3 place_of(int material) {
    int column = material % 3, row = (material - 1) / 3;
    return XYZ(3 * column - 3, 1, 3 * row - 3);
}

static void add_objects(rig *r) {
    test_stage *s = &r->stage;
    wt_mesh_id ball = test_shape(s, WT_SHAPE_SPHERE), square = test_square(s);
    wt_material_desc all[MATERIALS] = {
        [FLOOR] = surface(XYZ(0.9, 0.8, 0.7), 0.6f, 0),
        [PLASTIC] = surface(XYZ(0.7, 0.3, 0.2), 0.35f, 0),
        [BLEND] = surface(XYZ(0.8, 0.6, 0.3), 0.5f, 0.5f),
        [CHROME] = surface(XYZ(0.9, 0.8, 0.7), 0.12f, 1),
        [BLACK] = test_lambert(0),
        [MIRROR] = surface(XYZ(0.6, 0.7, 0.8), 0, 0.7f),
        [GLASS] = test_glass(1.5f),
        [WINDOW] = scenery_window(1.5f),
        [LAMP] = scenery_emitter(4),
        [UNLIT] = surface(XYZ(0.3, 0.6, 0.4), 1, 0),
    };
    r->texture = scenery_checks(s, TEXTURE_SIDE, (wt_vec4){0.8f, 0.5f, 0.4f, 1},
                                (wt_vec4){0.3f, 0.4f, 0.7f, 1});
    wt_texture *texture = &all[FLOOR].textures[WT_TEXTURE_BASE_COLOR];
    texture->image = r->texture;
    texture->wrap_v = WT_WRAP_MIRROR;
    texture->transform[0][0] = 3;
    texture->transform[1][1] = -2.5f;
    all[BLEND].clearcoat = 0.5f;
    all[GLASS].roughness = 0.3f;
    all[GLASS].base_color[1] = all[WINDOW].base_color[1] = 0.6f;
    all[LAMP].emission[2] = 0;
    all[UNLIT].model = WT_MATERIAL_UNLIT;
    // A hidden object comes first, so that it would shift any count that left it out.
    wt_instance_id id = test_add(s, ball, test_lambert(1), scenery_at(0, 1, 0, 9));
    wt_instance_desc hidden = *wt_scene_get_instance(s->scene, id);
    hidden.visible = false;
    assert_ok(wt_scene_set_instance(s->scene, id, &hidden, &test_error));
    for (int i = 0; i < MATERIALS; i++) {
        wt_vec3 p = place_of(i);
        bool flat = i == FLOOR || i == WINDOW;
        wt_transform at = i == FLOOR ? scenery_at(0, 0, 0, 6) : scenery_at(p.x, p.y, p.z, 0.95);
        id = test_add(s, flat ? square : ball, all[i], flat ? scenery_turn(at, 0, -90) : at);
        uint32_t more = i == FLOOR  ? WT_PARAMETER_BASE_COLOR_TEXTURE
                        : i == LAMP ? WT_PARAMETER_EMISSION
                                    : 0;
        r->materials[i] = (wt_material_gradient){
            .material = wt_scene_get_instance(s->scene, id)->material,
            .parameters = i == WINDOW || i == MIRROR
                              ? WT_PARAMETER_BASE_COLOR | WT_PARAMETER_METALLIC
                          : i == BLACK ? WT_PARAMETER_BASE_COLOR
                                       : WT_PARAMETERS_SURFACE | more};
    }
}

static int open_rig(void **state) {
    rig *r = *state = calloc(1, sizeof *r);
    r->stage = test_stage_begin(SIZE);
    r->stage.settings.bounces = 3;
    r->stage.settings.caustics = WT_CAUSTICS_OFF;
    add_objects(r);
    wt_light_desc lights[] = {scenery_light(WT_LIGHT_POINT, 30, XYZ(-3, 6, 4)),
                              scenery_light(WT_LIGHT_DIRECTIONAL, 1.5f, XYZ(1, 4, 0.5)),
                              scenery_light(WT_LIGHT_RECTANGLE, 4, XYZ(2, 7, 7))};
    lights[SUN].angular_diameter_radians = 0.5f;
    lights[PANEL].width = lights[PANEL].height = 4;
    wt_light_desc off = lights[SUN];
    off.visible = false;
    scenery_add_light(&r->stage, off);
    for (int i = 0; i < SKY; i++) r->lights[i].light = scenery_add_light(&r->stage, lights[i]);
    test_environment(&r->stage, 0.2f);
    assert_ok(wt_renderer_create(test_device(), &r->renderer, &test_error));
    return 0;
}

static int close_rig(void **state) {
    rig *r = *state;
    wt_image_release(&r->materials[FLOOR].texture);
    wt_renderer_destroy(r->renderer);
    test_stage_end(&r->stage);
    free(r);
    return 0;
}

static void look(rig *r, int material) {
    wt_vec3 at = material == FLOOR ? XYZ(0, 0, 0) : place_of(material);
    test_look(&r->stage, wt_vec3_add(at, XYZ(0.5, 4, 2.5)), at, material == FLOOR ? 70 : 28);
}

static void commit(rig *r, uint32_t seed) {
    r->stage.settings.seed = seed;
    assert_ok(wt_renderer_commit(r->renderer, r->stage.scene, &r->stage.camera, &r->stage.settings,
                                 &test_error));
}

static wt_gradient_desc describe(rig *r, const wt_image *adjoint, uint32_t samples) {
    wt_image_release(&r->materials[FLOOR].texture);
    return (wt_gradient_desc){adjoint, samples, 0, r->materials, MATERIALS, r->lights, LIGHTS, {0}};
}

static void differentiate(rig *r, float *adjoint, uint32_t seed, uint32_t samples) {
    wt_image image = {SIZE, SIZE, 3, WT_PIXEL_F32, adjoint};
    wt_gradient_desc desc = describe(r, &image, samples);
    commit(r, seed);
    assert_ok(wt_renderer_gradient(r->renderer, r->stage.scene, &desc, &test_error));
    test_check_validation();
}

// One number of the scene. `name` is a property, "texel" or "sky".
typedef struct probe {
    int object;
    const char *name;
    uint32_t component;
    double step;
    int looked_at;
} probe;

static bool is_light(const probe *p) {
    return !strcmp(p->name, "intensity") || !strcmp(p->name, "sky");
}

// Returns the value before.
static double add_to(rig *r, const probe *p, double change) {
    wt_scene *scene = r->stage.scene;
    if (!strcmp(p->name, "sky")) {
        double before = wt_scene_get_environment(scene)->color[0] / 0.2;
        test_environment(&r->stage, (float)(0.2 * (before + change)));
        return before;
    }
    if (!strcmp(p->name, "texel")) {
        wt_image image = *wt_scene_get_image(scene, r->texture);
        float *texels = image.pixels = wt_duplicate(image.pixels, wt_image_bytes(&image), 1);
        float *value = &texels[p->component / 3 * 4 + p->component % 3], before = *value;
        *value += (float)change;
        assert_ok(wt_scene_set_image(scene, r->texture, &image, &test_error));
        return before;
    }
    const wt_property *property =
        wt_property_find(is_light(p) ? WT_OBJECT_LIGHT : WT_OBJECT_MATERIAL, p->name);
    uint32_t index =
        is_light(p) ? r->lights[p->object].light.index : r->materials[p->object].material.index;
    double values[WT_MAX_PROPERTY_VALUES];
    wt_property_read(property, wt_scene_object(scene, property->kind, index), values);
    double before = values[p->component];
    values[p->component] = fmax(before + change, 0);
    assert_ok(wt_scene_set_property(scene, property, index, values, &test_error));
    return before;
}

static double result_of(const rig *r, const probe *p) {
    if (is_light(p)) return r->lights[p->object].intensity;
    const wt_material_gradient *g = &r->materials[p->object];
    return !strcmp(p->name, "texel")        ? ((const float *)g->texture.pixels)[p->component]
           : !strcmp(p->name, "base_color") ? g->base_color[p->component]
           : !strcmp(p->name, "emission")   ? g->emission[p->component]
           : !strcmp(p->name, "roughness")  ? g->roughness
                                            : g->metallic;
}

// The change of the picture for each unit of the value, across it if its range allows.
static void difference(rig *r, const probe *p, uint32_t seed, uint32_t samples, float *slopes) {
    double start = add_to(r, p, 0);
    double ends[2] = {start == 0 ? 0 : start - p->step,
                      start == 1 && !is_light(p) ? 1 : start + p->step};
    memset(slopes, 0, VALUES * sizeof *slopes);
    for (int side = 0; side < 2; side++) {
        add_to(r, p, ends[side] - add_to(r, p, 0));
        commit(r, seed);
        wt_image picture = scenery_continue(r->renderer, samples);
        for (size_t i = 0; i < VALUES; i++)
            slopes[i] += (float)(((float *)picture.pixels)[i] / (ends[side] - ends[!side]));
        wt_image_release(&picture);
    }
    add_to(r, p, start - add_to(r, p, 0));
}

typedef struct tally {
    double count, sum, squares;
} tally;

static void tally_add(tally *t, double value) {
    *t = (tally){t->count + 1, t->sum + value, t->squares + value * value};
}

// Of the mean, as a share of it.
static double standard_error(tally t) {
    return sqrt(fmax(t.count * t.squares / (t.sum * t.sum) - 1, 0) / (t.count - 1));
}

// The adjoint is the sign of a rough estimate of that change, so that no term cancels another.
// A GPU takes independent rounds, until their noise is a quarter of the tolerance.
static void compare(rig *r, const probe *p, uint32_t samples) {
    float adjoint[VALUES], slopes[VALUES];
    if (p->looked_at != AS_AIMED) look(r, p->looked_at);
    bool repeats = wt_device_get_info(test_device())->type != WT_DEVICE_CPU;
    difference(r, p, 1, repeats ? 2 * samples : samples / 8, slopes);
    double mean = 0;
    for (size_t i = 0; i < VALUES; i++) mean += fabsf(slopes[i]) / VALUES;
    for (size_t i = 0; i < VALUES; i++)
        adjoint[i] = fabsf(slopes[i]) > mean ? copysignf(1, slopes[i]) : 0;
    tally differences = {0}, replays = {0};
    for (uint32_t round = 0; round < (repeats ? MOST_ROUNDS : 1); round++) {
        difference(r, p, 2 + round, samples, slopes);
        double sum = 0;
        for (size_t i = 0; i < VALUES; i++) sum += adjoint[i] * slopes[i];
        tally_add(&differences, sum);
        differentiate(r, adjoint, round, 2 * samples);
        tally_add(&replays, result_of(r, p));
        if (round + 1 >= LEAST_ROUNDS &&
            hypot(standard_error(differences), standard_error(replays)) < 0.005)
            break;
    }
    double expected = differences.sum / differences.count, found = replays.sum / replays.count;
    printf("%-10s %d[%2u]  differences %10.5f  replay %10.5f  %+.2f %%", p->name, p->object,
           p->component, expected, found, 100 * (found / expected - 1));
    if (repeats)
        printf("  (standard errors %.2f %% and %.2f %%, %.0f rounds)",
               100 * standard_error(differences), 100 * standard_error(replays), replays.count);
    printf("\n");
    assert_true(expected > 0);
    assert_within(found, expected, 0.02);
}

#define COMPARE_ALL(state, samples, ...)                                                           \
    const probe probes[] = {__VA_ARGS__};                                                          \
    for (size_t i = 0; i < WT_COUNT(probes); i++) compare(*(state), &probes[i], samples)

static void colours_match_differences(void **state) {
    COMPARE_ALL(state, SAMPLES, {FLOOR, "base_color", 0, 0.09, FLOOR},
                {PLASTIC, "base_color", 1, 0.1, PLASTIC}, {BLEND, "base_color", 2, 0.1, BLEND},
                {MIRROR, "base_color", 0, 0.1, MIRROR}, {GLASS, "base_color", 1, 0.1, GLASS},
                {WINDOW, "base_color", 1, 0.1, WINDOW}, {UNLIT, "base_color", 2, 0.1, UNLIT},
                {FLOOR, "base_color", 1, 0.1, MIRROR});
}

// Seen from a bright point light, a ball shows a highlight that has next to no noise.
static void roughness_matches_differences_in_a_highlight(void **state) {
    rig *r = *state;
    const probe lamp = {POINT, "intensity", 0, 0, 0};
    const probe probes[] = {{PLASTIC, "roughness", 0, 0.008, AS_AIMED},
                            {CHROME, "roughness", 0, 0.003, AS_AIMED},
                            {GLASS, "roughness", 0, 0.008, AS_AIMED}};
    const double fields[] = {8, 0.5, 4};
    uint32_t bounces = r->stage.settings.bounces;
    r->stage.settings.bounces = 1;
    add_to(r, &lamp, 3000);
    for (size_t i = 0; i < WT_COUNT(probes); i++) {
        test_look(&r->stage, XYZ(-3, 6, 4), place_of(probes[i].object), fields[i]);
        compare(r, &probes[i], SAMPLES / 2);
    }
    add_to(r, &lamp, -3000);
    r->stage.settings.bounces = bounces;
}

static void roughness_and_metallic_match_differences(void **state) {
    compare(*state, &(probe){BLEND, "roughness", 0, 0.03, BLEND}, 8 * SAMPLES);
    COMPARE_ALL(state, SAMPLES, {BLEND, "metallic", 0, 0.2, BLEND},
                {MIRROR, "metallic", 0, 0.2, MIRROR});
}

// The derivative of a sharp lobe's blur is a small sum of large terms, and takes a GPU's samples.
// The point light is dimmed: here its highlight, which has its own test, is a speck of noise.
static void the_blur_of_sharp_lobes_matches_differences(void **state) {
    if (wt_device_get_info(test_device())->type == WT_DEVICE_CPU) skip();
    const probe lamp = {POINT, "intensity", 0, 0, 0};
    add_to(*state, &lamp, -29.96875);
    COMPARE_ALL(state, 64 * SAMPLES, {PLASTIC, "roughness", 0, 0.02, PLASTIC},
                {CHROME, "roughness", 0, 0.008, CHROME}, {GLASS, "roughness", 0, 0.02, GLASS});
    add_to(*state, &lamp, 29.96875);
}

static void the_ends_of_a_range_have_gradients(void **state) {
    COMPARE_ALL(state, 2 * SAMPLES, {BLACK, "base_color", 0, 0.05, BLACK},
                {CHROME, "metallic", 0, 0.1, CHROME}, {PLASTIC, "metallic", 0, 0.05, PLASTIC},
                {LAMP, "emission", 2, 1, LAMP});
}

static void emission_and_lights_match_differences(void **state) {
    COMPARE_ALL(state, 2 * SAMPLES, {LAMP, "emission", 0, 2, FLOOR},
                {SUN, "intensity", 0, 1, CHROME}, {SKY, "sky", 0, 0.5, FLOOR});
    // The caustics of these two would be mostly noise.
    rig *r = *state;
    uint32_t bounces = r->stage.settings.bounces;
    r->stage.settings.bounces = 1;
    compare(r, &(probe){POINT, "intensity", 0, 25, BLEND}, 2 * SAMPLES);
    compare(r, &(probe){PANEL, "intensity", 0, 3, BLEND}, 2 * SAMPLES);
    r->stage.settings.bounces = bounces;
}

static void texels_match_differences(void **state) {
    COMPARE_ALL(state, SAMPLES, {FLOOR, "texel", 0, 0.15, FLOOR},
                {FLOOR, "texel", 3 * 6 + 1, 0.25, FLOOR},
                {FLOOR, "texel", 3 * 15 + 2, 0.25, FLOOR});
}

static void fill_adjoint(float *adjoint) {
    uint64_t seed = 5;
    for (size_t i = 0; i < VALUES; i++) adjoint[i] = 0.5f + (float)test_random(&seed);
}

static wt_material_gradient gradient_of(const test_stage *stage, wt_material_id id) {
    float adjoint[VALUES];
    fill_adjoint(adjoint);
    wt_material_gradient g = {.material = id, .parameters = WT_PARAMETERS_SURFACE};
    wt_gradient_desc desc = {.adjoint = &(wt_image){SIZE, SIZE, 3, WT_PIXEL_F32, adjoint},
                             .samples = 64,
                             .materials = &g,
                             .material_count = 1};
    wt_renderer *renderer = scenery_commit(stage);
    assert_ok(wt_renderer_gradient(renderer, stage->scene, &desc, &test_error));
    wt_renderer_destroy(renderer);
    test_check_validation();
    return g;
}

// They take the same paths, so they agree far more closely than their noise.
static void schedules_and_traversals_agree(void **state) {
    (void)state;
    test_stage stage = test_stage_begin(SIZE);
    wt_instance_id box = test_add(&stage, test_cube(&stage),
                                  surface(XYZ(0.8, 0.7, 0.6), 0.4f, 0.3f), scenery_at(0, 0, 0, 6));
    wt_material_id id = wt_scene_get_instance(stage.scene, box)->material;
    scenery_add_light(&stage, scenery_light(WT_LIGHT_POINT, 30, XYZ(1, 2, 0)));
    stage.settings.traversal = WT_TRAVERSAL_COMPUTE;
    stage.settings.schedule = WT_SCHEDULE_MEGAKERNEL;
    stage.settings.wavefront_depth = 2;
    stage.settings.fuse_bounce = WT_SWITCH_OFF;
    const wt_render_settings usual = stage.settings;
    const wt_material_gradient expected = gradient_of(&stage, id);
    assert_true(expected.base_color[0] > 0);
    const wt_device_info *info = wt_device_get_info(test_device());
    const double tolerances[] = {0, 1e-5, 2e-3, 2e-3, 2e-3};
    for (size_t i = 0; i < WT_COUNT(tolerances); i++) {
        stage.settings = usual;
        if (i == 1) stage.settings.pool_size = 1024;
        if (i == 2) stage.settings.schedule = WT_SCHEDULE_WAVEFRONT;
        if (i == 3 && info->has_query) stage.settings.traversal = WT_TRAVERSAL_QUERY;
        if (i == 4 && info->has_pipeline) stage.settings.traversal = WT_TRAVERSAL_PIPELINE;
        wt_material_gradient found = gradient_of(&stage, id);
        double tolerance = tolerances[i] * expected.base_color[0];
        assert_near(found.base_color[0], expected.base_color[0], tolerance);
        assert_near(found.roughness, expected.roughness, tolerance);
        assert_near(found.metallic, expected.metallic, tolerance);
    }
    test_stage_end(&stage);
}

// With the adjoint of one film, a replay of that film's own paths would find its noise again.
static void the_film_is_kept_and_shares_no_noise(void **state) {
    rig *r = *state;
    look(r, PLASTIC);
    commit(r, 0);
    wt_image mean = scenery_continue(r->renderer, SAMPLES);
    double squares = 0, found = 0;
    for (uint32_t seed = 0; seed < 32; seed++) {
        commit(r, seed);
        wt_image film = scenery_continue(r->renderer, 1), noise = film;
        float values[VALUES];
        for (size_t i = 0; i < VALUES; i++) {
            values[i] = ((float *)film.pixels)[i] - ((float *)mean.pixels)[i];
            squares += values[i] * values[i];
        }
        noise.pixels = values;
        wt_gradient_desc desc = describe(r, &noise, 1);
        desc.seed = seed;
        assert_ok(wt_renderer_gradient(r->renderer, r->stage.scene, &desc, &test_error));
        // The picture is the sum of each source of light times its derivative.
        found += r->lights[SKY].intensity + 30 * r->lights[POINT].intensity +
                 1.5 * r->lights[SUN].intensity + 4 * r->lights[PANEL].intensity;
        assert_true(scenery_identical(&film, scenery_continue(r->renderer, 0)));
        wt_image_release(&film);
    }
    assert_near(found, 0, 0.1 * squares);
    wt_image_release(&mean);
}

// Inside a closed surface of albedo a that emits e, the radiance is e / (1 - a).
static void a_glowing_cavity_has_its_closed_form_at_any_scale(void **state) {
    (void)state;
    test_stage stage = test_stage_begin(SIZE);
    wt_material_desc wall = test_lambert(0.9f);
    wt_material_gradient g = {.parameters = WT_PARAMETER_BASE_COLOR | WT_PARAMETER_EMISSION};
    wt_instance_id id = test_add(&stage, test_cube(&stage), wall, scenery_at(0, 0, 0, 9));
    g.material = wt_scene_get_instance(stage.scene, id)->material;
    const double emissions[] = {1e-9, 1e9}, weights[] = {-1e-12, 1e12};
    for (size_t i = 0; i < 2; i++) {
        float adjoint[VALUES];
        for (size_t j = 0; j < VALUES; j++) adjoint[j] = (float)(weights[i] / (SIZE * SIZE));
        wall.emission[0] = wall.emission[1] = wall.emission[2] = (float)emissions[i];
        assert_ok(wt_scene_set_material(stage.scene, g.material, &wall, &test_error));
        wt_renderer *renderer = scenery_commit(&stage);
        wt_gradient_desc desc = {.adjoint = &(wt_image){SIZE, SIZE, 3, WT_PIXEL_F32, adjoint},
                                 .samples = 256,
                                 .materials = &g,
                                 .material_count = 1};
        assert_ok(wt_renderer_gradient(renderer, stage.scene, &desc, &test_error));
        assert_within(g.emission[0] / weights[i], 10, 0.01);
        assert_within(g.base_color[1] / weights[i] / emissions[i], 100, 0.02);
        wt_renderer_destroy(renderer);
    }
    test_stage_end(&stage);
}

static bool cancel(void *user, double fraction) {
    (void)user, (void)fraction;
    return false;
}

static void wrong_requests_are_refused(void **state) {
    rig *r = *state;
    float values[VALUES];
    fill_adjoint(values);
    wt_image adjoint = {SIZE, SIZE / 2, 3, WT_PIXEL_F32, values};
    wt_gradient_desc desc = describe(r, &adjoint, 1);
#define REFUSED(status, text)                                                                      \
    assert_fails(wt_renderer_gradient(r->renderer, r->stage.scene, &desc, &test_error), status,    \
                 text)
    commit(r, 0);
    REFUSED(WT_ERROR_INVALID_ARGUMENT, "the adjoint is 16x8, but the picture is 16x16");
    adjoint.height = SIZE;
    values[7] = NAN;
    REFUSED(WT_ERROR_INVALID_ARGUMENT, "not finite");
    values[7] = 0;
    desc.progress.report = cancel;
    REFUSED(WT_ERROR_CANCELLED, "cancelled");
    add_to(r, &(probe){BLEND, "metallic", 0, 0, 0}, 0);
    REFUSED(WT_ERROR_INVALID_ARGUMENT, "commit it");
    commit(r, 0);
    wt_material_gradient two[] = {r->materials[BLEND], r->materials[BLEND]};
    desc.materials = two;
    desc.material_count = 2;
    REFUSED(WT_ERROR_INVALID_ARGUMENT, "given twice");
    two->parameters = WT_PARAMETER_EMISSION;
    REFUSED(WT_ERROR_INVALID_ARGUMENT, "emits nothing");
    two->parameters = WT_PARAMETER_BASE_COLOR_TEXTURE;
    REFUSED(WT_ERROR_INVALID_ARGUMENT, "no base-colour texture");
    two->material.generation++;
    REFUSED(WT_ERROR_INVALID_ARGUMENT, "stale");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(colours_match_differences),
        cmocka_unit_test(roughness_matches_differences_in_a_highlight),
        cmocka_unit_test(roughness_and_metallic_match_differences),
        cmocka_unit_test(the_ends_of_a_range_have_gradients),
        cmocka_unit_test(emission_and_lights_match_differences),
        cmocka_unit_test(texels_match_differences),
        cmocka_unit_test(the_blur_of_sharp_lobes_matches_differences),
        cmocka_unit_test(schedules_and_traversals_agree),
        cmocka_unit_test(the_film_is_kept_and_shares_no_noise),
        cmocka_unit_test(a_glowing_cavity_has_its_closed_form_at_any_scale),
        cmocka_unit_test(wrong_requests_are_refused),
    };
    return cmocka_run_group_tests(tests, open_rig, close_rig);
}

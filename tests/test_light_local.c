// Sampling of emissive shapes and punctual lights, and the choice among them.
#include "support/light_rig.h"

#include "base/transform.h"

#include <string.h>

enum { POINTS = 60000 };
static const double Z_LIMIT = 4.5; // about 1 in 3,000 for all the cases together

static const wt_transform IDENTITY = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};
static const wt_transform SHEARED = {
    {{1.3, 0.4, 0.1, 0.2}, {0, 0.6, -0.2, 0.1}, {0.2, 0.1, 0.9, 0}}};
static const wt_transform MIRRORED = {{{-1, 0.2, 0, 0}, {0, 1.5, 0, 0.1}, {0, 0.1, 0.7, 0}}};

// Two metres square, in the XY plane, facing +Z.
static const wt_mesh_desc SQUARE = {.vertex_count = 4,
                                    .triangle_count = 2,
                                    .positions =
                                        (const float[]){-1, -1, 0, 1, -1, 0, 1, 1, 0, -1, 1, 0},
                                    .indices = (const uint32_t[]){0, 1, 2, 0, 2, 3},
                                    .uvs = {(const float[]){0, 0, 1, 0, 1, 1, 0, 1}}};

static wt_material_desc glow(float radiance, bool two_sided) {
    wt_material_desc material = wt_material_defaults();
    material.emission[0] = material.emission[1] = material.emission[2] = radiance;
    material.double_sided = two_sided;
    return material;
}

static wt_instance_id place(light_rig *rig, const wt_mesh_desc *mesh, wt_material_desc material,
                            wt_transform transform) {
    wt_instance_desc instance = wt_instance_defaults();
    wt_instance_id id;
    instance.transform = transform;
    assert_ok(wt_scene_add_mesh(rig->scene, mesh, &instance.mesh, &test_error));
    assert_ok(wt_scene_add_material(rig->scene, &material, &instance.material, &test_error));
    assert_ok(wt_scene_add_instance(rig->scene, &instance, &id, &test_error));
    return id;
}

static void hide(light_rig *rig, wt_instance_id id) {
    wt_instance_desc instance = *wt_scene_get_instance(rig->scene, id);
    instance.visible = false;
    assert_ok(wt_scene_set_instance(rig->scene, id, &instance, &test_error));
}

// `count` unconnected triangles of about `size`, turned every way, in a cube of side 4.
static void scatter(light_rig *rig, uint32_t count, float size, wt_material_desc material) {
    wt_vec3 *positions = wt_allocate(3 * count, sizeof *positions), center;
    uint32_t *indices = wt_allocate(3 * count, sizeof *indices);
    for (uint32_t i = 0; i < 3 * count; i++) {
        for (int k = 0; i % 3 == 0 && k < 3; k++)
            center.at[k] = (float)(4 * test_random(&rig->random) - 2);
        positions[i] = wt_vec3_add(center, wt_vec3_scale(light_rig_direction(rig), size));
        indices[i] = i;
    }
    place(rig,
          &(wt_mesh_desc){.vertex_count = 3 * count,
                          .triangle_count = count,
                          .positions = positions->at,
                          .indices = indices},
          material, IDENTITY);
    free(positions);
    free(indices);
}

static wt_vec3 point_of(const wt_mesh_desc *mesh, uint32_t triangle, double b1, double b2) {
    const uint32_t *corners = mesh->indices + 3 * triangle;
    wt_vec3 point;
    for (int i = 0; i < 3; i++)
        point.at[i] = (float)((1 - b1 - b2) * mesh->positions[3 * corners[0] + i] +
                              b1 * mesh->positions[3 * corners[1] + i] +
                              b2 * mesh->positions[3 * corners[2] + i]);
    return point;
}

// A uniform point of a shape in its own space. `area` is the outward normal times the area.
static wt_vec3 random_point(light_rig *rig, const wt_mesh_desc *mesh, uint32_t triangle,
                            wt_vec3 *area) {
    double u = sqrt(test_random(&rig->random)), v = test_random(&rig->random);
    if (mesh->shape == WT_SHAPE_SPHERE) {
        wt_vec3 point = light_rig_direction(rig);
        *area = wt_vec3_scale(point, (float)(4 * WT_PI));
        return point;
    }
    if (mesh->shape == WT_SHAPE_DISK) {
        *area = wt_vec3_make(0, 0, (float)-WT_PI);
        return wt_vec3_make((float)(u * cos(2 * WT_PI * v)), (float)(u * sin(2 * WT_PI * v)), 0);
    }
    wt_vec3 a = point_of(mesh, triangle, 0, 0);
    *area = wt_vec3_scale(wt_vec3_cross(wt_vec3_sub(point_of(mesh, triangle, 1, 0), a),
                                        wt_vec3_sub(point_of(mesh, triangle, 0, 1), a)),
                          0.5f);
    return point_of(mesh, triangle, u * v, u * (1 - v));
}

// Points on every emitter, from the scene alone. `radiance` is what each sends to the receiver,
// leaving out the far side of a sphere.
static light_probe *spread_points(light_rig *rig, uint32_t *count) {
    uint32_t emitters = 0, made = 0;
    for (uint32_t i = 0; i < rig->placements.count; i++)
        emitters += rig->placements.items[i].first_light != WT_NONE;
    uint32_t share = *count / WT_MAX(emitters, 1);
    light_probe *points = wt_allocate_zeroed(*count, sizeof *points);
    for (uint32_t i = 0; i < rig->placements.count; i++) {
        if (rig->placements.items[i].first_light == WT_NONE) continue;
        const wt_mesh_desc *mesh = &rig->placements.items[i].mesh->desc;
        const wt_instance_desc *instance = &rig->scene->instances.items[i];
        const wt_material_desc *material = wt_scene_get_material(rig->scene, instance->material);
        wt_transform inverse;
        assert_true(wt_transform_invert(&instance->transform, &inverse));
        double volume = fabs(wt_transform_determinant(&instance->transform));
        wt_vec3 from = wt_transform_apply(&inverse, rig->position, 1), area;
        bool back_counts =
            material->double_sided && (mesh->shape != WT_SHAPE_SPHERE || wt_vec3_length(from) < 1);
        uint32_t lights = WT_MAX(mesh->triangle_count, 1), each = share / lights;
        assert_true(each > 0);
        for (uint32_t k = 0; k < each * lights; k++) {
            light_probe *p = &points[made++];
            wt_vec3 point = random_point(rig, mesh, k / each, &area);
            p->light = rig->placements.items[i].first_light + k / each;
            p->target = wt_transform_apply(&instance->transform, point, 1);
            wt_vec3 to = wt_vec3_sub(p->target, rig->position);
            p->direction = wt_vec3_normalize(to);
            // The cone from the receiver to a patch has a volume that the transform just scales.
            double cone = wt_vec3_dot(area, wt_vec3_sub(from, point)) * volume / each;
            p->pdf = (float)(fabs(cone) / pow(wt_vec3_length(to), 3));
            p->radiance.y = cone > 0 || back_counts ? material->emission[1] : 0;
        }
    }
    *count = made;
    return points;
}

// Samples follow the density, and the density leaves out no point that lights the receiver.
static void check_receiver(light_rig *rig, wt_vec3 position, wt_vec3 normal) {
    rig->position = position;
    rig->normal = wt_vec3_normalize(normal);
    uint32_t count = POINTS;
    light_probe *points = spread_points(rig, &count);
    double z = light_rig_chi_square(rig, points, count, 0), all = 0, missed = 0;
    for (const light_probe *p = points; p < points + count; p++) {
        all += p->pdf * p->radiance.y;
        if (p->hit_pdf == 0) missed += p->pdf * p->radiance.y;
    }
    free(points);
    if (!(z < Z_LIMIT))
        fail_msg("chi-square z = %g at (%g, %g, %g)", z, position.x, position.y, position.z);
    assert_near(missed, 0, 1e-6 * all);
}

static void check_receivers(light_rig *rig, wt_switch light_tree) {
    light_rig_update(rig, light_tree);
    check_receiver(rig, wt_vec3_make(0.3f, -0.2f, 0.45f), wt_vec3_make(0, 0, -1));
    check_receiver(rig, wt_vec3_make(-0.6f, 1.2f, -1.3f), wt_vec3_make(0, 0, 0));
    check_receiver(rig, wt_vec3_make(9, 4, 12), wt_vec3_make(-1, 0.2f, 0));
}

static void every_shape_follows_its_density(void **state) {
    light_rig *rig = *state;
    wt_mesh_desc triangle = SQUARE, kite = SQUARE;
    triangle.triangle_count = 1;
    kite.positions = (const float[]){-1, -1, 0, 1, -1, 0, 0.4f, 0.7f, 0, -1, 1, 0};
    const wt_mesh_desc meshes[] = {
        triangle, SQUARE, kite, {.shape = WT_SHAPE_DISK}, {.shape = WT_SHAPE_SPHERE}};
    const wt_transform transforms[] = {IDENTITY, SHEARED, MIRRORED};
    for (size_t m = 0; m < WT_COUNT(meshes); m++)
        for (size_t t = 0; t < WT_COUNT(transforms); t++) {
            wt_instance_id id = place(rig, &meshes[m], glow(2, t == 1), transforms[t]);
            check_receivers(rig, WT_SWITCH_AUTO);
            hide(rig, id);
        }
}

static void a_wrong_density_is_noticed(void **state) {
    light_rig *rig = *state;
    place(rig, &SQUARE, glow(1, false), IDENTITY);
    light_rig_update(rig, WT_SWITCH_AUTO);
    rig->position = wt_vec3_make(0, 0, 1);
    uint32_t count = POINTS;
    light_probe *points = spread_points(rig, &count);
    assert_true(light_rig_chi_square(rig, points, count, 0.15) > Z_LIMIT);
    free(points);
}

static void add_light(light_rig *rig, wt_light_desc light, wt_vec3 from, wt_vec3 at) {
    light.transform =
        wt_transform_look_at((double[]){from.x, from.y, from.z}, (double[]){at.x, at.y, at.z});
    assert_ok(wt_scene_add_light(rig->scene, &light, NULL, &test_error));
}

static void add_mixture(light_rig *rig) {
    place(rig, &SQUARE, glow(1, false), SHEARED);
    place(rig, &(wt_mesh_desc){.shape = WT_SHAPE_DISK}, glow(3, true), MIRRORED);
    place(rig, &(wt_mesh_desc){.shape = WT_SHAPE_SPHERE}, glow(9, false),
          (wt_transform){{{0.3, 0, 0, 1.5}, {0, 0.2, 0, 1}, {0, 0, 0.3, 1}}});
    add_light(rig, wt_light_defaults(), wt_vec3_make(1, 2, 0), wt_vec3_make(0, 0, 0));
}

static void the_choice_follows_its_probabilities(void **state) {
    light_rig *rig = *state;
    add_mixture(rig);
    for (int round = 0; round < 3; round++) {
        check_receivers(rig, WT_SWITCH_ON);
        assert_int_equal(!!(rig->set.features & WT_LIGHTS_NODES), round == 2);
        check_receivers(rig, WT_SWITCH_OFF);
        assert_true(rig->set.features & WT_LIGHTS_POWER);
        scatter(rig, round ? 400 : 3, 0.2f, glow(round ? 1 : 20, !round));
    }
    wt_light_desc sun = wt_light_defaults();
    sun.type = WT_LIGHT_DIRECTIONAL;
    add_light(rig, sun, wt_vec3_make(0, 1, 1), wt_vec3_make(0, 0, 0));
    check_receivers(rig, WT_SWITCH_ON);
}

static void a_specialised_kernel_draws_the_same(void **state) {
    light_rig *rig = *state;
    rig->position = wt_vec3_make(0.2f, 0.3f, 2);
    place(rig, &SQUARE, glow(1, false), IDENTITY);
    for (int round = 0; round < 3; round++) {
        light_rig_update(rig, round == 2 ? WT_SWITCH_OFF : WT_SWITCH_AUTO);
        if (round == 0) assert_int_equal(rig->set.features, WT_LIGHTS_POLYGONS);
        light_probe *drawn[2];
        for (int i = 0; i < 2; i++) {
            rig->features = i ? rig->set.features : ~0u;
            rig->random = 5;
            drawn[i] = light_rig_draw(rig, 256);
        }
        for (int i = 0; i < 256; i++) {
            assert_int_equal(drawn[0][i].light, drawn[1][i].light);
            assert_near(drawn[0][i].pdf, drawn[1][i].pdf, 1e-4 * drawn[0][i].pdf);
        }
        free(drawn[0]);
        free(drawn[1]);
        add_mixture(rig);
    }
}

static void irradiance_matches_closed_forms_at_any_scale(void **state) {
    light_rig *rig = *state;
    for (int case_ = 0; case_ < 6; case_++) {
        double s = (double[]){1, 1e-3, 1e3}[case_ % 3], h = case_ < 3 ? 1.05 : 30;
        double a = 1 / sqrt(1 + h * h);
        const struct {
            wt_mesh_desc mesh;
            double expected;
        } shapes[] = {{SQUARE, 4 * a * atan(a)},
                      {{.shape = WT_SHAPE_DISK}, WT_PI * a * a},
                      {{.shape = WT_SHAPE_SPHERE}, WT_PI / (h * h)}};
        for (size_t i = 0; i < WT_COUNT(shapes); i++) {
            wt_instance_id id = place(rig, &shapes[i].mesh, glow(1, true),
                                      (wt_transform){{{s, 0, 0, 0}, {0, s, 0, 0}, {0, 0, s, 0}}});
            light_rig_update(rig, WT_SWITCH_AUTO);
            rig->position = wt_vec3_make(0, 0, (float)(h * s));
            rig->normal = wt_vec3_make(0, 0, -1);
            assert_near(light_rig_irradiance(rig, 20000).mean, shapes[i].expected,
                        0.01 * shapes[i].expected);
            hide(rig, id);
        }
    }
}

static void the_tree_finds_every_spot(void **state) {
    light_rig *rig = *state;
    rig->normal = wt_vec3_make(0, 1, 0);
    double expected = 0;
    for (int i = 0; i < 300; i++) {
        wt_light_desc light = wt_light_defaults();
        light.type = i % 50 ? WT_LIGHT_SPOT : WT_LIGHT_POINT;
        light.outer_cone_radians = (float)(0.1 + 2.5 * pow(test_random(&rig->random), 3));
        light.inner_cone_radians = 0.8f * light.outer_cone_radians;
        light.range = i % 3 ? 0 : 4;
        double distance = 1 + 4 * test_random(&rig->random);
        wt_vec3 to = light_rig_direction(rig), axis = light_rig_direction(rig);
        wt_vec3 from = wt_vec3_scale(to, (float)distance);
        add_light(rig, light, from, wt_vec3_add(from, axis));
        double inner = cosf(light.inner_cone_radians), outer = cosf(light.outer_cone_radians);
        double cone =
            i % 50 ? WT_CLAMP((-wt_vec3_dot(to, axis) - outer) / (inner - outer), 0, 1) : 1;
        double fade = i % 3 ? 1 : fmax(1 - pow(distance / 4, 4), 0);
        expected += cone * cone * fade * fmax(to.y, 0) / (distance * distance);
    }
    for (wt_switch tree = WT_SWITCH_OFF; tree <= WT_SWITCH_ON; tree++) {
        light_rig_update(rig, tree);
        light_estimate found = light_rig_irradiance(rig, 100000);
        assert_near(found.mean, expected, Z_LIMIT * sqrt(found.variance / 100000));
    }
}

static void the_tree_has_far_less_variance_than_power(void **state) {
    light_rig *rig = *state;
    scatter(rig, 20000, 0.01f, glow(1, false));
    rig->position = wt_vec3_make(0.3f, 2.2f, 0.1f);
    rig->normal = wt_vec3_make(0, -1, 0);
    light_rig_update(rig, WT_SWITCH_ON);
    light_estimate tree = light_rig_irradiance(rig, 50000);
    light_rig_update(rig, WT_SWITCH_OFF);
    light_estimate power = light_rig_irradiance(rig, 200000);
    assert_near(tree.mean, power.mean,
                Z_LIMIT * sqrt(tree.variance / 50000 + power.variance / 200000));
    assert_true(tree.variance * 10 < power.variance);
}

// The weak triangles have a chance of 1e-8 each, less than one step of a 24-bit number.
static void weak_lights_are_drawn_at_their_rate(void **state) {
    light_rig *rig = *state;
    enum { WEAK = 200000, DRAWS = 200000 };
    place(rig, &SQUARE, glow(1, true), IDENTITY);
    scatter(rig, WEAK, 1e-3f, glow(0.04f, true));
    rig->position = wt_vec3_make(0, 0, 9);
    for (wt_switch tree = WT_SWITCH_OFF; tree <= WT_SWITCH_ON; tree++) {
        light_rig_update(rig, tree);
        uint32_t count = 2 * WEAK;
        light_probe *points = spread_points(rig, &count), *drawn = light_rig_draw(rig, DRAWS);
        light_rig_ask(rig, points, count, false);
        double expected = 0, found = 0;
        for (uint32_t i = 0; i < count; i++)
            if (points[i].light >= 2) expected += (double)DRAWS * points[i].hit_pdf * points[i].pdf;
        for (uint32_t i = 8; i < DRAWS; i++) found += drawn[i].pdf > 0 && drawn[i].light >= 2;
        assert_true(expected > 100);
        assert_near(found, expected, Z_LIMIT * sqrt(expected));
        free(points);
        free(drawn);
    }
}

static void a_textured_emitter_names_its_point(void **state) {
    light_rig *rig = *state;
    wt_image image;
    assert_ok(wt_image_allocate(&image, 32, 32, 4, WT_PIXEL_U8, &test_error));
    for (int i = 0; i < 32 * 32; i++)
        memset((uint8_t *)image.pixels + 4 * i, i % 32 > i / 32 + 2 ? 255 : 0, 4);
    wt_material_desc material = glow(1, false);
    assert_ok(wt_scene_add_image(rig->scene, &image, &material.textures[WT_TEXTURE_EMISSIVE].image,
                                 &test_error));
    place(rig, &SQUARE, wt_material_defaults(), IDENTITY);
    place(rig, &SQUARE, material, MIRRORED);
    check_receivers(rig, WT_SWITCH_ON);
    assert_int_equal(rig->placements.items[0].first_light, WT_NONE);
    for (int far = 0; far < 2; far++) {
        rig->position = wt_vec3_make(0, 0, far ? 8 : 1);
        light_probe *drawn = light_rig_draw(rig, 2000);
        uint32_t black = 0;
        for (const light_probe *p = drawn; p < drawn + 2000; p++) {
            assert_int_equal(p->instance, 1);
            wt_vec3 point = point_of(&SQUARE, p->triangle, p->barycentrics.x, p->barycentrics.y);
            assert_near(
                wt_vec3_length(wt_vec3_sub(wt_transform_apply(&MIRRORED, point, 1), p->target)), 0,
                1e-4);
            black += p->triangle;
        }
        assert_true(black > 0 && black < 100);
        free(drawn);
    }
}

static void degenerate_lights_and_receivers_stay_finite(void **state) {
    light_rig *rig = *state;
    wt_mesh_desc broken = SQUARE;
    broken.indices = (const uint32_t[]){0, 0, 0, 0, 1, 1};
    place(rig, &broken, glow(1, true), IDENTITY);
    light_rig_update(rig, WT_SWITCH_AUTO);
    assert_int_equal(rig->set.features, 0);
    assert_near(light_rig_irradiance(rig, 64).mean, 0, 0);
    place(rig, &(wt_mesh_desc){.shape = WT_SHAPE_SPHERE}, glow(1e-30f, true), IDENTITY);
    place(rig, &(wt_mesh_desc){.shape = WT_SHAPE_SPHERE}, glow(1e30f, true),
          (wt_transform){{{1e-4, 0, 0, 5}, {0, 1e-4, 0, 0}, {0, 0, 1e-4, 0}}});
    for (int i = 0; i < 40; i++) {
        place(rig, &SQUARE, glow(1, true), IDENTITY);
        add_light(rig, wt_light_defaults(), wt_vec3_make(0, 0, 0), wt_vec3_make(1, 0, 0));
    }
    const wt_vec3 positions[] = {
        {{0, 0, 0}}, {{1, 1, 0}}, {{1, 0, 0}}, {{0, 0, 1e-4f}}, {{1e9f, 0, 1}}};
    for (wt_switch tree = WT_SWITCH_OFF; tree <= WT_SWITCH_ON; tree++) {
        light_rig_update(rig, tree);
        for (size_t i = 0; i < WT_COUNT(positions); i++) {
            rig->position = positions[i];
            free(light_rig_draw(rig, 2000));
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        light_rig_test(every_shape_follows_its_density),
        light_rig_test(a_wrong_density_is_noticed),
        light_rig_test(the_choice_follows_its_probabilities),
        light_rig_test(a_specialised_kernel_draws_the_same),
        light_rig_test(irradiance_matches_closed_forms_at_any_scale),
        light_rig_test(the_tree_finds_every_spot),
        light_rig_test(the_tree_has_far_less_variance_than_power),
        light_rig_test(weak_lights_are_drawn_at_their_rate),
        light_rig_test(a_textured_emitter_names_its_point),
        light_rig_test(degenerate_lights_and_receivers_stay_finite),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

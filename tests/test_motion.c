// A frame reached by edits equals that frame committed afresh, and costs only what changed.
#include "base/memory.h"
#include "render/renderer.h"
#include "support/render.h"

#include <string.h>

enum { SIZE = 48, ACTORS = 24, MESHES = 5, MATERIALS = 4, SOFT = 1, LAMP = 2, SEGMENTS = 16 };

// Every scene here has the same features, so that each traversal compiles one set of kernels.
typedef struct play {
    test_stage stage;
    wt_renderer *renderer;
    wt_mesh_id meshes[MESHES]; // a cube, two balls, a sphere and a disk
    wt_material_id materials[MATERIALS];
    uint32_t first_actor;
    bool announced; // what will change says so
    uint64_t random;
} play;

static const wt_traversal traversals[] = {WT_TRAVERSAL_COMPUTE, WT_TRAVERSAL_QUERY,
                                          WT_TRAVERSAL_PIPELINE};

static bool has_traversal(wt_traversal traversal) {
    wt_device_traits traits = wt_device_get_traits(test_device());
    bool has = traversal == WT_TRAVERSAL_COMPUTE ||
               (traversal == WT_TRAVERSAL_QUERY ? traits.query : traits.pipeline);
    if (!has) print_message("skipped: the device lacks traversal %d\n", traversal);
    return has;
}

static float between(play *p, float low, float high) {
    return low + (high - low) * (float)test_random(&p->random);
}

static uint32_t pick(play *p, uint32_t count) {
    return (uint32_t)(test_random(&p->random) * count);
}

static wt_transform random_pose(play *p, float size) {
    double from[3] = {between(p, -2, 2), between(p, -2, 2), between(p, -1, 1)};
    wt_transform t =
        wt_transform_look_at(from, (double[3]){between(p, -9, 9), between(p, -9, 9), 9});
    for (int column = 0; column < 3; column++) {
        float scale = size * between(p, 0.5f, 1.5f) * (pick(p, 6) ? 1.f : -1.f);
        for (int row = 0; row < 3; row++) t.m[row][column] *= scale;
    }
    return t;
}

static void add_actor(play *p, wt_mesh_id mesh, uint32_t material, wt_transform transform) {
    wt_instance_desc desc = wt_instance_defaults();
    desc.mesh = mesh;
    desc.material = p->materials[material];
    desc.transform = transform;
    desc.moves = p->announced;
    assert_ok(wt_scene_add_instance(p->stage.scene, &desc, NULL, &test_error));
}

// Scales each vertex by a wave, and colours it. A large `height` tangles the mesh.
static void deform(play *p, wt_mesh_id id, float height, uint32_t lost_triangles) {
    wt_mesh_desc desc = *wt_scene_get_mesh(p->stage.scene, id);
    wt_vec3 *points = wt_duplicate(desc.normals, desc.vertex_count, sizeof *points);
    wt_vec4 *colors = wt_allocate(desc.vertex_count, sizeof *colors);
    assert_true(points && colors);
    float phase = between(p, 0, 6);
    for (uint32_t i = 0; i < desc.vertex_count; i++)
        points[i] = wt_vec3_scale(points[i], 1 + height * sinf(phase + 2.4f * (float)i));
    for (uint32_t i = 0; i < desc.vertex_count; i++)
        colors[i] = (wt_vec4){between(p, 0, 1), 1, 1, 1};
    desc.positions = points->at;
    desc.colors = &colors->x;
    desc.triangle_count -= lost_triangles;
    desc.deforms = p->announced;
    assert_ok(wt_scene_set_mesh(p->stage.scene, id, &desc, &test_error));
    free(points);
    free(colors);
}

static play begin(wt_traversal traversal, bool announced, uint64_t seed) {
    play p = {.stage = test_stage_begin(SIZE), .random = seed};
    test_stage *s = &p.stage;
    s->settings.traversal = traversal;
    s->settings.schedule = WT_SCHEDULE_MEGAKERNEL;
    s->settings.bounces = 1;
    // With another origin the light tree may be cut differently, which changes the noise.
    s->settings.light_tree = announced ? WT_SWITCH_ON : WT_SWITCH_OFF;
    s->settings.merge_budget = 1500; // so that some repeats are merged and some are fixed
    test_look(s, wt_vec3_make(0, 0, 6), wt_vec3_make(0, 0, 0), 50);
    test_environment(s, 0.5f);
    const wt_mesh_id meshes[MESHES] = {test_cube(s), test_ball(s, SEGMENTS, true),
                                       test_ball(s, SEGMENTS, true), test_shape(s, WT_SHAPE_SPHERE),
                                       test_shape(s, WT_SHAPE_DISK)};
    memcpy(p.meshes, meshes, sizeof meshes);
    wt_material_desc materials[MATERIALS] = {test_lambert(0.8f), test_lambert(0.3f),
                                             test_lambert(0.1f), test_lambert(0.5f)};
    materials[SOFT].alpha_mode = WT_ALPHA_BLEND;
    materials[SOFT].base_color[3] = 0.5f;
    materials[LAMP].emission[0] = 4;
    materials[3].double_sided = false;
    wt_mesh_id still = test_cube(s);
    for (uint32_t i = 0; i < MATERIALS; i++) {
        assert_ok(wt_scene_add_material(s->scene, &materials[i], &p.materials[i], &test_error));
        add_actor(&p, i ? still : meshes[3], i, random_pose(&p, 0.2f));
    }
    test_add(s, test_ball(s, 96, true), test_lambert(0.6f),
             test_place(wt_vec3_make(0, 0, -4), wt_vec3_make(3, 3, 2)));

    p.announced = announced;
    deform(&p, meshes[1], 0, 0);
    p.first_actor = wt_scene_count(s->scene).instances;
    for (uint32_t i = 0; i < ACTORS; i++)
        add_actor(&p, meshes[i % MESHES], i % MESHES ? pick(&p, 2) : LAMP, random_pose(&p, 0.3f));
    for (int i = 0; i < 2; i++) {
        wt_light_desc light = wt_light_defaults();
        light.type = i ? WT_LIGHT_RECTANGLE : WT_LIGHT_POINT;
        light.transform = random_pose(&p, 0.5f);
        light.moves = announced;
        assert_ok(wt_scene_add_light(s->scene, &light, NULL, &test_error));
    }
    assert_ok(wt_renderer_create(test_device(), &p.renderer, &test_error));
    return p;
}

static void end(play *p) {
    wt_renderer_destroy(p->renderer);
    test_stage_end(&p->stage);
    test_check_validation();
}

static wt_render_stats commit(play *p) {
    assert_ok(wt_renderer_commit(p->renderer, p->stage.scene, &p->stage.camera, &p->stage.settings,
                                 &test_error));
    return wt_renderer_stats(p->renderer);
}

static wt_image picture(play *p, wt_aov aov) {
    wt_image image;
    assert_ok(wt_renderer_read(p->renderer, aov, &image, &test_error));
    return image;
}

// Releases both.
static uint32_t count_differing(wt_image a, wt_image b, float tolerance) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < a.width * a.height; i++) {
        float x = *test_pixel(&a, i, 0), y = *test_pixel(&b, i, 0);
        count += !(fabsf(x - y) <= tolerance * y);
    }
    wt_image_release(&a);
    wt_image_release(&b);
    return count;
}

// Unannounced, a fresh renderer merges what has moved, which rounds differently.
static void check_against_fresh(play *p) {
    assert_ok(wt_renderer_render(p->renderer, 2, (wt_progress){0}, &test_error));
    uint32_t differing = count_differing(picture(p, WT_AOV_COLOR), test_render(&p->stage, 2),
                                         p->announced ? 0 : 0.01f);
    assert_uint_in_range(differing, 0, p->announced ? 0 : 4);
}

#define EDIT(p, kind, index, change)                                                               \
    do {                                                                                           \
        wt_##kind##_id id = wt_scene_##kind##_at((p)->stage.scene, index);                         \
        wt_##kind##_desc desc = *wt_scene_get_##kind((p)->stage.scene, id);                        \
        change;                                                                                    \
        assert_ok(wt_scene_set_##kind((p)->stage.scene, id, &desc, &test_error));                  \
    } while (0)

static void edit_at_random(play *p) {
    uint32_t actor = p->first_actor + pick(p, ACTORS), kind = pick(p, 12);
    if (kind < 3) EDIT(p, instance, actor, desc.transform = random_pose(p, 0.3f));
    if (kind == 3) EDIT(p, instance, actor, desc.visible = !desc.visible);
    if (kind == 4)
        EDIT(p, instance, actor, desc.mesh = p->meshes[pick(p, 3)];
             desc.material = p->materials[pick(p, MATERIALS)]);
    if (kind == 5) EDIT(p, light, pick(p, 2), desc.transform = random_pose(p, 0.5f));
    if (kind == 6) deform(p, p->meshes[1], 0.1f, 0);
    if (kind == 7) deform(p, p->meshes[1], 0.9f, pick(p, 2));
    if (kind == 8) add_actor(p, p->meshes[pick(p, MESHES)], pick(p, 2), random_pose(p, 0.3f));
    if (kind == 9) EDIT(p, material, SOFT, desc.base_color[3] = between(p, 0.2f, 0.8f));
    if (kind == 10) EDIT(p, material, 0, desc.double_sided = !desc.double_sided);
    if (kind == 11)
        EDIT(p, material, 0, desc.alpha_mode = WT_ALPHA_BLEND;
             desc.base_color[3] = pick(p, 2) ? 1 : 0.7f);
}

static void random_edits_give_the_fresh_frame(void **state) {
    (void)state;
    for (uint32_t i = 0; i < 2 * WT_COUNT(traversals); i++) {
        if (!has_traversal(traversals[i / 2])) continue;
        play p = begin(traversals[i / 2], i % 2, 11 + i);
        commit(&p);
        uint32_t incremental = 0;
        for (int frame = 0; frame < 8; frame++) {
            for (int edit = 0; edit < 4; edit++) edit_at_random(&p);
            incremental += commit(&p).baked_triangles < 1000;
            check_against_fresh(&p);
        }
        assert_uint_in_range(incremental, 7, 8);
        end(&p);
    }
}

// An actor that is no lamp.
static uint32_t dark_actor(play *p) {
    return p->first_actor + pick(p, ACTORS / MESHES) * MESHES + 1 + pick(p, MESHES - 1);
}

static void commit_and_check(play *p, bool sparse) {
    commit(p);
    assert_int_equal(p->renderer->world.sparse, sparse);
    check_against_fresh(p);
}

static void moving_loose_instances_skips_the_still_ones(void **state) {
    (void)state;
    for (uint32_t i = 0; i < 2; i++) {
        if (!has_traversal(traversals[i])) continue;
        play p = begin(traversals[i], true, 21 + i);
        commit(&p);
        for (int frame = 0; frame < 7; frame++) {
            uint32_t actor = dark_actor(&p), other = dark_actor(&p);
            EDIT(&p, instance, actor, desc.transform = random_pose(&p, 0.6f));
            // No other kind of edit needs a full update either.
            if (frame == 1) EDIT(&p, instance, p.first_actor, desc.transform.m[0][3] += 0.5);
            if (frame == 2) EDIT(&p, instance, 1, (void)desc);
            if (frame == 3) EDIT(&p, instance, other, desc.visible = false);
            if (frame == 4) EDIT(&p, instance, other, desc.material = p.materials[3]);
            if (frame == 5) add_actor(&p, p.meshes[0], 0, random_pose(&p, 0.3f));
            if (frame == 6) EDIT(&p, mesh, p.meshes[0].index, (void)desc);
            commit_and_check(&p, true);
            for (int edit = 0; edit < 6; edit++) {
                actor = dark_actor(&p);
                EDIT(&p, instance, actor, desc.transform = random_pose(&p, 0.4f));
            }
            commit_and_check(&p, true);
        }
        uint32_t last = wt_scene_count(p.stage.scene).instances - 1;
        EDIT(&p, instance, last, desc.transform.m[0][3] = 1e14);
        assert_int_equal(wt_renderer_commit(p.renderer, p.stage.scene, &p.stage.camera,
                                            &p.stage.settings, &test_error),
                         WT_ERROR_LIMIT);
        EDIT(&p, instance, last, desc.transform.m[0][3] = 0);
        commit_and_check(&p, false);
        // So small a thing outweighs the rest, and draws the origin to itself.
        EDIT(&p, instance, last, desc.transform = random_pose(&p, 1e-7f));
        commit(&p);
        assert_true(p.renderer->world.placements.origin_moved);
        end(&p);
    }
}

static void an_edit_bakes_only_what_it_must(void **state) {
    (void)state;
    const uint32_t ball = SEGMENTS * (SEGMENTS - 2);
    for (uint32_t i = 0; i < 2; i++) {
        if (!has_traversal(traversals[i])) continue;
        play p = begin(traversals[i], false, 1);
        const wt_layout *layout = &p.renderer->world.layout;
        assert_true(commit(&p).baked_triangles > 9000);
        // A merged cube gets its prototype once.
        for (int step = 0; step < 3; step++) {
            EDIT(&p, instance, p.first_actor, desc.transform = random_pose(&p, 0.3f));
            assert_int_equal(commit(&p).baked_triangles, step ? 0 : 12);
        }
        for (int step = 0; step < 2; step++) {
            EDIT(&p, instance, p.first_actor + MESHES, desc.visible = step);
            EDIT(&p, light, 0, desc.transform = random_pose(&p, 1));
            assert_int_equal(commit(&p).baked_triangles, 0);
        }
        EDIT(&p, material, 0, desc.base_color[0] = 0.2f);
        wt_render_stats stats = commit(&p);
        assert_true(stats.baked_triangles == 0 && stats.top_level_ms == 0);

        // Built to deform, refitted twice, rebuilt when it tangles, and when it loses a triangle.
        const float heights[] = {0.01f, 0.03f, 0.05f, 3, 3};
        for (uint32_t step = 0; step < WT_COUNT(heights); step++) {
            deform(&p, p.meshes[1], heights[step], step == 4);
            assert_int_equal(commit(&p).baked_triangles, ball - (step == 4));
            assert_int_equal(layout->refits.count, step == 1 || step == 2);
            check_against_fresh(&p);
        }
        // A flat instance cannot be placed, and the origin follows a scene that has gone far away.
        EDIT(&p, instance, p.first_actor, for (int r = 0; r < 3; r++) desc.transform.m[r][1] = 0);
        assert_true(commit(&p).baked_triangles > 9000);
        check_against_fresh(&p);
        for (uint32_t k = 0; k < wt_scene_count(p.stage.scene).instances; k++)
            EDIT(&p, instance, k, desc.transform.m[0][3] += 1e7);
        for (uint32_t k = 0; k < 2; k++) EDIT(&p, light, k, desc.transform.m[0][3] += 1e7);
        p.stage.camera.transform.m[0][3] += 1e7;
        commit(&p);
        check_against_fresh(&p);
        end(&p);
    }
}

// The crowds are scattered, all in one place, and packed ever closer, which no depth could follow.
static void the_gpu_builds_the_top_level_of_any_crowd(void **state) {
    (void)state;
    const uint32_t counts[] = {1, 2, 8, 9, 65, 3001, 700, 700};
    for (uint32_t crowd = 0; crowd < WT_COUNT(counts); crowd++) {
        play p = begin(WT_TRAVERSAL_COMPUTE, false, 40 + crowd);
        uint32_t first = wt_scene_count(p.stage.scene).instances;
        for (uint32_t i = 0; i < counts[crowd]; i++) {
            wt_transform pose = random_pose(&p, 0.5f / cbrtf((float)counts[crowd]));
            for (int axis = 0; crowd >= 6 && axis < 3; axis++)
                pose.m[axis][3] =
                    crowd == 7 && i % 3 == (uint32_t)axis ? 2 * exp2(-(double)(i % 63) / 3) : 0;
            add_actor(&p, p.meshes[i % MESHES], 0, pose);
        }
        // The host's tree over the same instances, about the same origin, is the reference.
        p.stage.settings.merge_budget = 0;
        commit(&p);
        wt_image still = picture(&p, WT_AOV_DEPTH);
        for (uint32_t i = 0; i < counts[crowd]; i++)
            EDIT(&p, instance, first + i, desc.moves = true);
        commit(&p);
        assert_int_equal(p.renderer->world.layout.loose.count, counts[crowd]);
        assert_int_equal(count_differing(picture(&p, WT_AOV_DEPTH), still, 0), 0);
        end(&p);
    }
}

static uint64_t scene_bytes(const wt_world *world) {
    uint64_t bytes = world->instances.buffer.bytes + world->forest.nodes.bytes +
                     world->forest.leaves.bytes + world->forest.scratch.bytes;
    for (int i = 0; i < WT_GEOMETRY_BUFFERS; i++) bytes += world->geometry[i].bytes;
    return bytes;
}

static void memory_grows_with_prototypes(void **state) {
    (void)state;
    enum { COPIES = 500, BALL = 24 * 22 };
    uint64_t bytes[2], triangles[2];
    for (uint32_t run = 0; run < 2; run++) {
        play p = begin(WT_TRAVERSAL_COMPUTE, false, 2);
        // Each copy is a mesh of its own.
        for (uint32_t i = 0; i < (1 + run) * COPIES; i++)
            add_actor(&p, test_ball(&p.stage, 24, true), 0, random_pose(&p, 0.05f));
        // This one differs from them only in lacking normals.
        if (run) add_actor(&p, test_ball(&p.stage, 24, false), 0, random_pose(&p, 1));
        triangles[run] = commit(&p).baked_triangles;
        bytes[run] = scene_bytes(&p.renderer->world);
        check_against_fresh(&p);
        end(&p);
    }
    assert_uint_in_range(triangles[0], BALL, 11000);
    assert_int_equal(triangles[1] - triangles[0], BALL);
    assert_uint_in_range(bytes[1] - bytes[0], 0, 300 * (COPIES + BALL));
}

static wt_status pose_play(void *user, double fraction, wt_camera_desc *camera, wt_error *error) {
    (void)error;
    play *p = user;
    p->random = 5;
    EDIT(p, instance, p->first_actor, desc.transform.m[0][3] = 4 * fraction - 2);
    EDIT(p, light, 1, desc.transform.m[1][3] = fraction);
    deform(p, p->meshes[1], (float)fraction, 0);
    *camera = p->stage.camera;
    camera->transform.m[1][3] += fraction;
    return WT_OK;
}

static wt_image expose(uint32_t first, uint32_t samples) {
    play p = begin(WT_TRAVERSAL_COMPUTE, true, 3);
    p.stage.settings.sample_offset = first;
    commit(&p);
    assert_ok(wt_renderer_expose(p.renderer, p.stage.scene, (wt_shutter){pose_play, &p}, samples,
                                 (wt_progress){0}, &test_error));
    assert_int_equal(wt_renderer_stats(p.renderer).samples, samples);
    wt_image image = picture(&p, WT_AOV_COLOR);
    end(&p);
    return image;
}

static void blurred_ranges_of_samples_add_up(void **state) {
    (void)state;
    wt_image head = expose(0, 3), tail = expose(3, 5);
    float *sum = head.pixels;
    for (size_t i = 0; i < 3 * (size_t)SIZE * SIZE; i++)
        sum[i] = (3 * sum[i] + 5 * ((float *)tail.pixels)[i]) / 8;
    wt_image_release(&tail);
    assert_int_equal(count_differing(head, expose(0, 8), 1e-6f), 0);

    uint64_t parts = 0;
    for (uint32_t i = 0; i < 64; i++)
        parts |= (uint64_t)1 << (int)(64 * wt_shutter_fraction(7, 192 + i));
    assert_true(parts == UINT64_MAX);
    assert_true(wt_shutter_fraction(7, 0) != wt_shutter_fraction(8, 0));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_gpu_builds_the_top_level_of_any_crowd),
        cmocka_unit_test(an_edit_bakes_only_what_it_must),
        cmocka_unit_test(random_edits_give_the_fresh_frame),
        cmocka_unit_test(moving_loose_instances_skips_the_still_ones),
        cmocka_unit_test(memory_grows_with_prototypes),
        cmocka_unit_test(blurred_ranges_of_samples_add_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

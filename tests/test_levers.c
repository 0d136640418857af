// The scheduling levers: each does its job, and none changes the picture.
#include "base/memory.h"
#include "render/renderer.h"
#include "support/render.h"

enum { SIZE = 36, SAMPLES = 3 };

static wt_material_desc textured_lamp(test_stage *stage) {
    wt_material_desc lamp = test_lambert(0);
    lamp.emission[0] = lamp.emission[1] = lamp.emission[2] = 8;
    wt_image image;
    assert_ok(wt_image_allocate(&image, 2, 1, 4, WT_PIXEL_F32, &test_error));
    ((wt_vec4 *)image.pixels)[0] = (wt_vec4){1, 0.5f, 0.1f, 1};
    ((wt_vec4 *)image.pixels)[1] = (wt_vec4){0.1f, 0.2f, 1, 1};
    wt_image_id *id = &lamp.textures[WT_TEXTURE_EMISSIVE].image;
    assert_ok(wt_scene_add_image(stage->scene, &image, id, &test_error));
    return lamp;
}

// Balls of several archetypes before a wall, under a textured lamp. Many rays miss.
static test_stage begin_still_life(void) {
    test_stage stage = test_stage_begin(SIZE);
    stage.settings.schedule = WT_SCHEDULE_WAVEFRONT;
    stage.settings.traversal = WT_TRAVERSAL_COMPUTE;
    stage.settings.sort = WT_SORT_MATERIAL;
    stage.settings.bounces = 3;
    wt_material_desc metal = test_lambert(0.9f), plastic = test_lambert(0.5f);
    metal.metallic = plastic.specular = 1;
    metal.roughness = plastic.roughness = 0.4f;
    const wt_material_desc materials[] = {test_lambert(0.3f), metal, plastic, test_lambert(0.8f)};
    wt_mesh_id ball = test_ball(&stage, 8, false), square = test_square(&stage);
    wt_vec3 unit = wt_vec3_make(1, 1, 1);
    for (int i = 0; i < 4; i++)
        test_add(&stage, ball, materials[i],
                 test_place(wt_vec3_make(i & 1 ? 1 : -1, i & 2 ? 1 : -1, 0), unit));
    test_add(&stage, square, test_lambert(0.7f),
             test_place(wt_vec3_make(0, 0, -1.2f), wt_vec3_make(3, 3, 1)));
    test_add(&stage, square, textured_lamp(&stage), test_place(wt_vec3_make(2.5f, 0, 2), unit));
    return stage;
}

// Kernels that differ may round differently, and so send the odd path another way.
static void check_picture(test_stage *stage, const wt_image *expected, uint64_t rays) {
    wt_image image = test_render(stage, SAMPLES);
    const float *values = image.pixels, *wanted = expected->pixels;
    uint32_t strays = 0;
    for (uint32_t i = 0; i < SIZE * SIZE * 3; i++)
        strays += fabsf(values[i] - wanted[i]) > 1e-3f * wanted[i];
    assert_near(strays, 0, 9);
    assert_near((double)stage->stats.rays, (double)rays, 9);
    wt_image_release(&image);
}

typedef struct lever {
    wt_sort sort;
    bool merge, octants, origins, generated;
} lever;

static void pull(wt_render_settings *settings, lever l) {
    settings->sort = l.sort;
    settings->merge_cheap = l.merge ? WT_SWITCH_ON : WT_SWITCH_OFF;
    settings->octant_queues = l.octants;
    settings->sort_origins = l.origins;
    settings->dgc_execset = l.generated;
}

// Compares each with the wavefront that uses none, and ends the stage.
static void check_levers(test_stage *stage, const lever *levers, size_t count) {
    pull(&stage->settings, (lever){.sort = WT_SORT_NONE});
    wt_image plain = test_render(stage, SAMPLES);
    uint64_t rays = stage->stats.rays;
    assert_true(test_mean(&plain, -1) > 0.01);
    for (size_t i = 0; i < count; i++) {
        pull(&stage->settings, levers[i]);
        check_picture(stage, &plain, rays);
        assert_int_equal(stage->stats.generated_commands,
                         levers[i].generated && wt_device_get_traits(test_device()).generated);
    }
    wt_image_release(&plain);
    test_stage_end(stage);
}

static void each_lever_keeps_the_picture(void **state) {
    (void)state;
    const lever levers[] = {{.sort = WT_SORT_MATERIAL},
                            {.sort = WT_SORT_MORTON},
                            {.sort = WT_SORT_ID},
                            {.sort = WT_SORT_MATERIAL, .merge = true},
                            {.sort = WT_SORT_NONE, .octants = true},
                            {.sort = WT_SORT_NONE, .origins = true},
                            {.sort = WT_SORT_AUTO, .generated = true},
                            {WT_SORT_MORTON, true, false, true, true}};
    test_stage stage = begin_still_life();
    check_levers(&stage, levers, WT_COUNT(levers));
}

// Here misses have work to do, the pool is small and refilled, and a tail takes the last paths.
static void levers_keep_it_in_other_schedules(void **state) {
    (void)state;
    const lever levers[] = {{WT_SORT_ID, true, true, false, true},
                            {.sort = WT_SORT_MORTON, .origins = true}};
    test_stage stage = begin_still_life();
    test_environment(&stage, 0.5f);
    stage.settings.fuse_primary = WT_SWITCH_OFF;
    stage.settings.refill = WT_SWITCH_ON;
    stage.settings.pool_size = 512;
    stage.settings.wavefront_depth = 2;
    stage.settings.profile = true;
    check_levers(&stage, levers, WT_COUNT(levers));
}

// Ray-generation shaders have no subgroups, so they fill the octant queues another way.
static void levers_keep_it_in_the_pipeline(void **state) {
    (void)state;
    if (!wt_device_get_traits(test_device()).pipeline) skip();
    test_stage stage = begin_still_life();
    stage.settings.traversal = WT_TRAVERSAL_PIPELINE;
    check_levers(&stage, &(lever){WT_SORT_MORTON, true, true, false, true}, 1);
}

static wt_renderer *render_on(wt_device *device, const test_stage *stage) {
    wt_renderer *r;
    assert_ok(wt_renderer_create(device, &r, &test_error));
    assert_ok(wt_renderer_commit(r, stage->scene, &stage->camera, &stage->settings, &test_error));
    assert_ok(wt_renderer_render(r, 1, (wt_progress){0}, &test_error));
    return r;
}

static void indirect_dispatch_stands_in(void **state) {
    (void)state;
    wt_device_desc desc = test_device_desc();
    desc.generated_commands = false;
    wt_device *device;
    assert_ok(wt_device_create(&desc, &device, &test_error));
    test_stage stage = begin_still_life();
    stage.settings.dgc_execset = true;
    wt_renderer *r = render_on(device, &stage);
    wt_render_stats stats = wt_renderer_stats(r);
    wt_renderer_destroy(r);
    wt_device_destroy(device);
    assert_false(stats.generated_commands);
    test_render_mean(&stage, 1);
    assert_int_equal(stats.rays, stage.stats.rays);
    test_stage_end(&stage);
}

// The queues as the last of two steps left them.
typedef struct snapshot {
    wt_renderer *renderer;
    char *arrays;
    wt_gpu_queue counters[2][WT_QUEUES_PER_STEP];
} snapshot;

static snapshot take_snapshot(lever l) {
    test_stage stage = begin_still_life();
    pull(&stage.settings, l);
    stage.settings.wavefront_depth = 2;
    stage.settings.bounces = 1;
    test_environment(&stage, 0.5f);
    snapshot s = {.renderer = render_on(test_device(), &stage)};
    const wt_queue_memory *queues = &s.renderer->queues;
    s.arrays = malloc(queues->arrays.bytes);
    assert_ok(wt_buffer_download(&queues->arrays, s.arrays, queues->arrays.bytes, &test_error));
    assert_ok(wt_buffer_download(&queues->counters, s.counters, sizeof s.counters, &test_error));
    test_stage_end(&stage);
    return s;
}

#define ARRAY(s, name)                                                                             \
    (const void *)((s).arrays +                                                                    \
                   ((s).renderer->root.wavefront.name - (s).renderer->queues.arrays.address))

static void end_snapshot(snapshot *s) {
    free(s->arrays);
    wt_renderer_destroy(s->renderer);
    test_check_validation();
}

static void hits_are_listed_in_the_order_of_their_keys(void **state) {
    (void)state;
    snapshot s = take_snapshot((lever){.sort = WT_SORT_MORTON});
    const wt_gpu_rank *ranks = ARRAY(s, ranks);
    uint32_t listed = 0, keys = 0, last = 0;
    for (uint32_t bin = 0; bin < WT_BIN_COUNT; bin++)
        for (uint32_t i = 0; i < s.counters[1][WT_QUEUE_ARCHETYPES + bin].count; i++, listed++) {
            const uint32_t *indices = ARRAY(s, bins[bin]);
            uint32_t key = ranks[indices[i]].key;
            assert_int_equal(key / WT_KEYS_PER_BIN, bin);
            assert_true(key >= last);
            keys += key != last;
            last = key;
        }
    assert_int_equal(listed, s.counters[1][WT_QUEUE_PATHS].count);
    assert_true(keys > 50);
    end_snapshot(&s);
}

static uint32_t cell_of(const wt_gpu_wavefront *w, wt_vec3 position) {
    uint32_t code = 0;
    for (int bit = 0; bit < 12; bit++) {
        int axis = bit % 3;
        float scaled = (position.at[axis] - w->grid_corner.at[axis]) * w->cells_per_metre.at[axis];
        code |= ((uint32_t)WT_CLAMP(scaled, 0, WT_GRID_SIDE - 1) >> bit / 3 & 1) << bit;
    }
    return code;
}

static void check_octants(lever l) {
    snapshot s = take_snapshot(l);
    const wt_gpu_wavefront *w = &s.renderer->root.wavefront;
    const wt_gpu_queue *paths = &s.counters[1][WT_QUEUE_PATHS];
    const wt_gpu_path_origin *origins = ARRAY(s, pools[1].origins);
    const wt_gpu_path_direction *directions = ARRAY(s, pools[1].directions);
    const uint32_t *entries = ARRAY(s, octants);
    uint32_t listed = 0;
    for (uint32_t octant = 0; octant < WT_OCTANT_COUNT; octant++) {
        assert_true(paths->octant_counts[octant] > 0);
        for (uint32_t i = 0, last = 0; i < paths->octant_counts[octant]; i++, listed++) {
            uint32_t index =
                entries[octant / 2 * w->pool_size + (octant & 1 ? w->pool_size - 1 - i : i)];
            for (int axis = 0; axis < 3; axis++)
                assert_int_equal(directions[index].direction.at[axis] < 0, octant >> axis & 1);
            uint32_t cell = cell_of(w, origins[index].origin);
            assert_true(!l.origins || cell >= last);
            last = cell;
        }
    }
    assert_int_equal(listed, paths->count);
    end_snapshot(&s);
}

static void rays_are_listed_by_octant_and_origin(void **state) {
    (void)state;
    check_octants((lever){.sort = WT_SORT_NONE, .octants = true});
    check_octants((lever){.sort = WT_SORT_NONE, .origins = true});
}

static void bins_and_kernels_hold_only_what_they_need(void **state) {
    (void)state;
    const uint32_t diffuse = 1u << WT_ARCHETYPE_DIFFUSE, costly = 1u << WT_ARCHETYPE_DIELECTRIC;
    test_stage stage = begin_still_life();
    wt_renderer *r = render_on(test_device(), &stage);
    assert_int_equal(r->plan.levers.bins,
                     diffuse | costly | 1u << WT_ARCHETYPE_CONDUCTOR | 1u << WT_ARCHETYPE_EMISSIVE);
    assert_null(r->program.roles[WT_ROLE_SHADE + WT_BIN_MISS].kernel);
    uint32_t features, slots;
    wt_levers_narrow(&r->plan.levers, &r->world, WT_ARCHETYPE_DIFFUSE, &features, &slots);
    assert_int_equal(features, WT_FEATURE_EMISSION);
    assert_int_equal(slots, 1u << WT_SLOT_EMISSIVE);
    wt_renderer_destroy(r);

    stage.settings.merge_cheap = WT_SWITCH_ON;
    r = render_on(test_device(), &stage);
    assert_int_equal(r->plan.levers.bins, diffuse | costly);
    wt_renderer_destroy(r);
    test_stage_end(&stage);
}

// A wall fills the left half of rows of eight pixels, and so half of what each subgroup sees.
static void lanes_are_counted(void **state) {
    (void)state;
    test_stage stage = test_stage_begin(8);
    stage.settings.schedule = WT_SCHEDULE_MEGAKERNEL;
    stage.settings.traversal = WT_TRAVERSAL_COMPUTE;
    stage.settings.bounces = 0;
    test_add(&stage, test_square(&stage), textured_lamp(&stage),
             test_place(wt_vec3_make(-9, 0, 0), wt_vec3_make(9, 9, 1)));
    const wt_lane_count *lanes = stage.stats.lanes[WT_STAGE_MEGAKERNEL];
    double mean = test_render_mean(&stage, 1);
    assert_int_equal(lanes[WT_WORK_NODE].all, 0);

    stage.settings.count_lanes = true;
    assert_near(test_render_mean(&stage, 1), mean, 1e-5);
    assert_int_equal(lanes[WT_WORK_NODE].active, 64); // the tree is one node
    assert_true(lanes[WT_WORK_LEAF].active >= 32);
    assert_int_equal(lanes[WT_WORK_SURFACE].active, 32);
    assert_int_equal(lanes[WT_WORK_TEXTURE].active, 32);
    if (wt_device_get_info(test_device())->subgroup_size >= 8)
        assert_int_equal(lanes[WT_WORK_SURFACE].all, lanes[WT_WORK_NODE].all);
    assert_int_equal(stage.stats.lanes[WT_STAGE_SHADE][WT_WORK_SURFACE].all, 0);
    test_stage_end(&stage);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_lever_keeps_the_picture),
        cmocka_unit_test(levers_keep_it_in_other_schedules),
        cmocka_unit_test(levers_keep_it_in_the_pipeline),
        cmocka_unit_test(indirect_dispatch_stands_in),
        cmocka_unit_test(hits_are_listed_in_the_order_of_their_keys),
        cmocka_unit_test(rays_are_listed_by_octant_and_origin),
        cmocka_unit_test(bins_and_kernels_hold_only_what_they_need),
        cmocka_unit_test(lanes_are_counted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

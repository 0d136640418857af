// What the driver's acceleration structure reports, through ray queries and through the pipeline.
#include "accel/driver.h"
#include "support/gpu.h"

// As in kernels/gpu_probe.glsl.
typedef struct probe {
    wt_vec3 origin, direction;
    float distance;
    uint32_t custom_index, geometry, primitive, front, filter_calls;
} probe;

// Every object lies about (x, 0, 0). A probe comes at it from z = 2 * side.
static probe aim(float x, float side, probe expected) {
    expected.origin = wt_vec3_make(x, 0, 2 * side);
    expected.direction = wt_vec3_make(0, 0, -side);
    return expected;
}

static probe hit(uint32_t custom_index, uint32_t geometry, uint32_t primitive, bool front,
                 uint32_t filter_calls) {
    return (probe){.distance = 2,
                   .custom_index = custom_index,
                   .geometry = geometry,
                   .primitive = primitive,
                   .front = front,
                   .filter_calls = filter_calls};
}

// Counter-clockwise seen from +Z.
static wt_gpu_triangle triangle_at(float x) {
    return (wt_gpu_triangle){.p0 = {{x - 1, -1, 0}}, .p1 = {{x + 1, -1, 0}}, .p2 = {{x, 1, 0}}};
}

static wt_gpu_instance instance_at(float x, float scale_x, uint32_t flags) {
    return (wt_gpu_instance){.flags = flags,
                             .to_world = {{scale_x, 0, 0, x}, {0, 1, 0, 0}, {0, 0, 1, 0}}};
}

// The state is true for the pipeline and false for ray queries.
static wt_device *device_for(void **state) {
    wt_device_traits traits = wt_device_get_traits(test_device());
    if (!(*(bool *)*state ? traits.pipeline : traits.query)) skip();
    return test_device();
}

static void trace(bool pipeline, const wt_driver_accel *accel, const wt_buffer *probes,
                  uint32_t count) {
    const uint64_t push[] = {accel->address, probes->address};
    test_launch launch = {
        .shader = "gpu_probe.query", .push = push, .push_bytes = sizeof push, .groups = count};
    if (pipeline) {
        launch.shader = "gpu_probe.pipeline";
        launch.miss = "gpu_probe_miss";
        launch.closest_hit = "gpu_probe_hit";
        launch.any_hit = "gpu_probe_filter";
        launch.intersection = "gpu_probe_shape";
    }
    test_run(&launch);
}

static wt_status build(wt_device *device, const wt_accel_input *input, const wt_buffer *triangles,
                       wt_driver_accel *accel) {
    wt_commands *commands;
    assert_ok(wt_commands_create(device, &commands, &test_error));
    wt_status status =
        wt_driver_accel_update(accel, device, commands, input, triangles, &test_error);
    wt_commands_destroy(commands);
    return status;
}

static void check(void **state, const wt_accel_input *input, size_t triangle_count,
                  const probe *expected, uint32_t count) {
    wt_device *device = device_for(state);
    wt_buffer triangles;
    assert_ok(wt_buffer_upload(device, input->triangles, triangle_count * sizeof(wt_gpu_triangle),
                               "triangles", &triangles, &test_error));
    wt_driver_accel accel = {0};
    assert_ok(build(device, input, &triangles, &accel));
    wt_buffer_release(&triangles);

    wt_buffer buffer = test_buffer(NULL, count * sizeof(probe));
    probe *got = buffer.mapped;
    for (uint32_t i = 0; i < count; i++)
        got[i] = (probe){expected[i].origin, expected[i].direction, .distance = -1};
    trace(*(bool *)*state, &accel, &buffer, count);
    for (uint32_t i = 0; i < count; i++) {
        assert_near(got[i].distance, expected[i].distance, 1e-5);
        assert_int_equal(got[i].custom_index, expected[i].custom_index);
        assert_int_equal(got[i].geometry, expected[i].geometry);
        assert_int_equal(got[i].primitive, expected[i].primitive);
        assert_int_equal(got[i].front, expected[i].front);
        assert_int_equal(got[i].filter_calls, expected[i].filter_calls);
    }
    wt_buffer_release(&buffer);
    wt_driver_accel_release(&accel);
}

static void hits_report_ids_facing_and_opacity(void **state) {
    const wt_gpu_triangle triangles[] = {triangle_at(0),  triangle_at(4),
                                         {.instance = 0}, // opaque, the last degenerate
                                         triangle_at(8),  triangle_at(12), // filtered
                                         {.instance = 0}, triangle_at(0)}; // prototype 1
    const wt_prototype prototypes[] = {{5, 0, false, NULL}, {5, 2, true, NULL}};
    const wt_gpu_instance instances[] = {
        instance_at(0, 1, WT_INSTANCE_MERGED),
        instance_at(16, 1, 0),
        instance_at(20, 1, WT_INSTANCE_FILTERED),
        instance_at(24, -1, WT_INSTANCE_MIRRORED),
        instance_at(28, 1, WT_INSTANCE_SPHERE),
        instance_at(32, 1, WT_INSTANCE_DISK | WT_INSTANCE_FILTERED),
        instance_at(36, 1, 0)};
    const wt_accel_instance placed[] = {{6, 0}, {1, 1}, {2, 1}, {3, 1}, {4, WT_NONE}, {5, WT_NONE}};
    const wt_accel_input input = {triangles, 3, 2, prototypes, 2, instances, placed, 6, {0}, false};
    const uint32_t world = WT_MERGED_CUSTOM_INDEX;
    const probe expected[] = {
        aim(0, 1, hit(world, 0, 0, true, 0)),
        aim(4, -1, hit(world, 0, 1, false, 0)),
        aim(8, -1, hit(world, 1, 0, false, 1)),
        aim(12, 1, hit(world, 1, 1, true, 1)),
        aim(16, 1, hit(1, 0, 1, true, 0)),
        aim(16, -1, hit(1, 0, 1, false, 0)),
        aim(20, 1, hit(2, 0, 1, true, 1)),
        aim(24, 1, hit(3, 0, 1, true, 0)), // clockwise in the world, but not in object space
        aim(28, 1, (probe){.distance = 1, .custom_index = 4}),
        aim(32, 1, (probe){.distance = 1, .custom_index = 5, .filter_calls = 1}),
        aim(36, 1, (probe){.distance = 0})};
    check(state, &input, WT_COUNT(triangles), expected, WT_COUNT(expected));
}

static void filtered_triangles_alone_are_still_geometry_one(void **state) {
    const wt_gpu_triangle triangle = triangle_at(0);
    const probe expected = aim(0, 1, hit(WT_MERGED_CUSTOM_INDEX, 1, 0, true, 1));
    check(state, &(wt_accel_input){.triangles = &triangle, .filtered_count = 1}, 1, &expected, 1);
}

static void an_empty_scene_is_missed(void **state) {
    const probe expected = aim(0, 1, (probe){.distance = 0});
    check(state, &(wt_accel_input){0}, 0, &expected, 1);
}

// Prototype i holds its triangle at x = 4 * i, so a mix-up between two is a miss.
static void prototypes_survive_being_built_in_batches(void **state) {
    enum { COUNT = 1100 };
    static wt_gpu_triangle triangles[COUNT];
    static wt_prototype prototypes[COUNT];
    static wt_gpu_instance instances[COUNT];
    static wt_accel_instance placed[COUNT];
    static probe expected[COUNT];
    for (uint32_t i = 0; i < COUNT; i++) {
        triangles[i] = triangle_at(4.0f * (float)i);
        prototypes[i] = (wt_prototype){i, 1, false, NULL};
        instances[i] = instance_at(0, 1, 0);
        placed[i] = (wt_accel_instance){i, i};
        expected[i] = aim(4.0f * (float)i, 1, hit(i, 0, 0, true, 0));
    }
    const wt_accel_input input = {triangles, 0,      0,     prototypes, COUNT,
                                  instances, placed, COUNT, {0},        false};
    check(state, &input, COUNT, expected, COUNT);
}

static void scenes_past_the_limits_are_refused(void **state) {
    wt_device *device = device_for(state);
    wt_driver_accel accel = {0};
    const wt_buffer none = {0};
    wt_accel_input input = {.opaque_count = UINT32_MAX, .filtered_count = 1};
    assert_fails(build(device, &input, &none, &accel), WT_ERROR_LIMIT, "4294967296 triangles");
    const wt_accel_instance placed = {WT_MERGED_CUSTOM_INDEX, WT_NONE};
    input = (wt_accel_input){.placed = &placed, .placed_count = 1};
    assert_fails(build(device, &input, &none, &accel), WT_ERROR_LIMIT, "16777216 instances");
    wt_driver_accel_release(&accel);
}

int main(void) {
    static bool query = false, pipeline = true;
#define BOTH_WAYS(test)                                                                            \
    {#test " (query)", test, NULL, NULL, &query}, {                                                \
#test " (pipeline)", test, NULL, NULL, &pipeline                                           \
    }
    const struct CMUnitTest tests[] = {
        BOTH_WAYS(hits_report_ids_facing_and_opacity),
        BOTH_WAYS(filtered_triangles_alone_are_still_geometry_one),
        BOTH_WAYS(an_empty_scene_is_missed),
        cmocka_unit_test_prestate(prototypes_survive_being_built_in_batches, &pipeline),
        cmocka_unit_test_prestate(scenes_past_the_limits_are_refused, &pipeline)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

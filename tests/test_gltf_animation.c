// Node animation, skins and morph targets.
#include "base/transform.h"
#include "scene/scene.h"
#include "support/gltf.h"

#define CHANNEL(node, path, output, interpolation)                                                 \
    "'channels':[{'sampler':0,'target':{'node':" #node ",'path':'" path "'}}],"                    \
    "'samplers':[{'input':1,'output':" #output ",'interpolation':'" interpolation "'}]"
#define ANIMATED(...) "'materials':[{}]," TRIANGLE ",'animations':[{" CHANNEL(0, __VA_ARGS__) "}]"

// Accessor 1 puts keys at 1 and 3 seconds.
static void add_triangle_and_times(void) {
    gltf_triangle();
    FLOATS(1, 1, 3);
}

static void go_to(double seconds) {
    assert_ok(wt_asset_set_time(gltf_asset, seconds, &test_error));
}

static void each_interpolation_meets_its_closed_form(void **state) {
    (void)state;
    add_triangle_and_times();
    FLOATS(3, 2, 0, 0, 6, 0, 0);
    FLOATS(3, 99, 0, 0, 1, 0, 0, 3, 0, 0, 27, 0, 0, 27, 0, 0, 99, 0, 0); // t^3 and its slope
    assert_ok(gltf_load(ANIMATED("translation", 2, "LINEAR")));
    assert_near(wt_asset_duration(gltf_asset), 3, 0);
    assert_corner(0, 0, 0, 0, 0);
    const double linear[][2] = {{1.5, 3}, {-INFINITY, 2}, {3, 6}, {1e300, 6}, {1, 2}};
    for (int i = 0; i < 5; i++) {
        go_to(linear[i][0]);
        assert_corner(0, 0, linear[i][1], 0, 0);
    }
    gltf_options.time = 2.999;
    assert_ok(gltf_load(ANIMATED("translation", 2, "STEP")));
    assert_corner(0, 0, 2, 0, 0);
    go_to(3);
    assert_corner(0, 0, 6, 0, 0);
    assert_ok(gltf_load(ANIMATED("translation", 3, "CUBICSPLINE")));
    for (int i = 4; i <= 12; i++) {
        go_to(i / 4.0);
        assert_corner(0, 0, pow(i / 4.0, 3), 0, 0);
    }
    assert_fails(gltf_load(ANIMATED("translation", 2, "CUBICSPLINE")), WT_ERROR_INVALID_DATA,
                 "animation 0: channel 0: its 2 keys need 6 outputs");
}

static void rotations_turn_evenly_the_short_way(void **state) {
    (void)state;
    add_triangle_and_times();
    FLOATS(4, 0, 0, 0, 1, 0, 0, -sinf(1), -cosf(1));
    gltf_options.time = 1.5;
    assert_ok(gltf_load(ANIMATED("rotation", 2, "LINEAR")));
    assert_corner(0, 1, cos(0.5), sin(0.5), 0);
}

static void rival_animations_are_alternatives(void **state) {
    (void)state;
    add_triangle_and_times();
    FLOATS(3, 2, 2, 2, 2, 2, 2);
    FLOATS(3, 5, 5, 5, 5, 5, 5);
    gltf_options.time = 2;
    assert_ok(gltf_load(
        "'materials':[{}]," TRIANGLE
        ",'animations':[{" CHANNEL(0, "translation", 2, "STEP") "},{'name':'Run'," CHANNEL(
            0, "translation", 3, "STEP") "},{" CHANNEL(0, "scale", 2, "STEP") "}]"));
    assert_corner(0, 1, 4, 2, 2);
    gltf_options.animation = "Run";
    assert_ok(gltf_open("scene.glb"));
    assert_corner(0, 1, 6, 5, 5);
}

static void only_what_moves_is_edited(void **state) {
    (void)state;
    add_triangle_and_times();
    FLOATS(3, 0, 0, 0, 0, 8, 0);
    assert_ok(gltf_load("'materials':[{}]," TRIANGLE_MESH ",'cameras':[{'perspective':{'yfov':1}}],"
                        "'extensions':{'KHR_lights_punctual':{'lights':[{'type':'point'}]}},"
                        "'nodes':[{'mesh':0},{'children':[2]},{'camera':0,'extensions':{'KHR_"
                        "lights_punctual':{'light':0}}}],"
                        "'animations':[{" CHANNEL(1, "translation", 2, "LINEAR") "}]"));
    wt_scene before = *gltf_scene;
    go_to(2);
    for (int part = 0; part < WT_PART_COUNT; part++)
        assert_int_equal(gltf_scene->stamps[part] != before.stamps[part], part == WT_PART_LIGHTS);
    assert_near(gltf_scene->cameras.items[0].transform.m[1][3], 4, 1e-9);
    assert_near(gltf_scene->lights.items[0].transform.m[1][3], 4, 1e-9);
}

static void weights_come_from_animation_then_node_then_mesh(void **state) {
    (void)state;
    add_triangle_and_times();
    FLOATS(3, 0, 0, 1, 0, 0, 0, 0, 0, 0);
    FLOATS(3, 0, 10, 0, 0, 0, 0, 0, 0, 0);
    FLOATS(1, 0, 0, 1, -1);
    gltf_options.time = 2;
    assert_ok(gltf_load("'meshes':[{'weights':[0.25,0],'primitives':[{'attributes':{'POSITION':0},"
                        "'targets':[{'POSITION':2},{'POSITION':3}]}]}],"
                        "'nodes':[{'mesh':0},{'mesh':0,'weights':[2,1]},{'mesh':0},{'mesh':0}],"
                        "'animations':[{" CHANNEL(2, "weights", 4, "LINEAR") "}]"));
    assert_corner(0, 0, 0, 0, 0.25);
    assert_corner(1, 0, 0, 10, 2);
    assert_corner(2, 0, 0, -5, 0.5);
    assert_ptr_equal(gltf_mesh(0), gltf_mesh(3));
    assert_near(wt_scene_measure(gltf_scene).lower[1], -5, 1e-5);
}

static void a_skin_follows_its_joints_and_not_its_node(void **state) {
    (void)state;
    add_triangle_and_times();
    FLOATS(4, 0, 0, 0, 1, 0, 0, 1, 1);
    FLOATS(4, 0, 9, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0); // joint 9 has no weight
    FLOATS(4, 1, 0, 0, 0, 1, 0, 0, 0, 0.25f, 0.25f, 0, 0);
    FLOATS(16, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0,
           2, 0, 0, 1);
    FLOATS(3, 1, 0, 0, 1, 0, 0, 1, 0, 0);
#define SKINNED                                                                                    \
    "'meshes':[{'primitives':[{'attributes':{'POSITION':0,'NORMAL':6,'JOINTS_0':3,'WEIGHTS_0':4}}" \
    "]}],"                                                                                         \
    "'skins':[{'joints':[%s],'inverseBindMatrices':5}],'nodes':[{'mesh':0,'skin':0,'translation':" \
    "[0,50,0]},"                                                                                   \
    "{'children':[2],'translation':[0,0,1e4],'scale':[%d,1,1]},{'translation':[-2,0,0]}],"         \
    "'animations':[{" CHANNEL(2, "rotation", 2, "LINEAR") "}]"
    for (int side = -1; side <= 1; side += 2) {
        assert_ok(gltf_load(SKINNED, "1,2", side));
        assert_corner(0, 1, side, 0, 1e4);
        go_to(3); // a quarter turn about (-2, 0)
        assert_corner(0, 0, 0, 0, 1e4);
        assert_corner(0, 1, -2 * side, 3, 1e4);
        assert_corner(0, 2, -1.5 * side, 1.5, 1e4);
        assert_floats(gltf_mesh(0)->normals + 3, 0, 1, 0);
        assert_near(wt_transform_determinant(&gltf_instance(0)->transform), side, 0);
    }
    assert_fails(gltf_load(SKINNED, "1", 1), WT_ERROR_INVALID_DATA,
                 "mesh 0 uses joint 1, but skin 0 has only 1");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        gltf_test(each_interpolation_meets_its_closed_form),
        gltf_test(rotations_turn_evenly_the_short_way),
        gltf_test(rival_animations_are_alternatives),
        gltf_test(only_what_moves_is_edited),
        gltf_test(weights_come_from_animation_then_node_then_mesh),
        gltf_test(a_skin_follows_its_joints_and_not_its_node),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

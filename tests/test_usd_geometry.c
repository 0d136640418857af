// USD meshes, shapes, instancing and time, checked in the scene that they make.
#include "base/transform.h"
#include "job/job.h"
#include "scene/scene.h"
#include "support/usd.h"

#define CUBE_POINTS                                                                                \
    "point3f[] points = [(-1,-1,-1), (1,-1,-1), (-1,1,-1), (1,1,-1), (-1,-1,1), (1,-1,1), "        \
    "(-1,1,1), (1,1,1)]\n int[] faceVertexCounts = [4,4,4,4,4,4]\n"                                \
    "int[] faceVertexIndices = [0,4,6,2, 0,1,5,4, 4,5,7,6, 3,7,5,1, 6,7,3,2, 2,3,1,0]\n"

static void assert_bounds(wt_vec3 lower, wt_vec3 upper) {
    wt_scene_extent extent = wt_scene_measure(model_scene);
    for (int i = 0; i < 3; i++) {
        assert_near(extent.lower[i], lower.at[i], 2e-3);
        assert_near(extent.upper[i], upper.at[i], 2e-3);
    }
}

static wt_vec3 world_point(uint32_t instance, uint32_t vertex) {
    return wt_transform_apply(&usd_instance(instance)->transform,
                              wt_vec3_load(model_mesh(instance)->positions + 3 * vertex), 1);
}

static void a_tall_cone_is_upright_by_the_root_layers_axis(void **state) {
    (void)state;
    usd_write("y.usda", "upAxis = 'Y'", "def Cone 'C' { double height = 10\n token axis = 'Y'\n}");
    usd_write("z.usda", "upAxis = 'Z'\n metersPerUnit = 0.5",
              "def Cone 'C' { double height = 20\n double radius = 2\n}");
    usd_write("mixed.usda", "upAxis = 'Z'\n metersPerUnit = 0.5\n subLayers = [@z.usda@, @y.usda@]",
              "over 'C' { token axis = 'Z'\n}");
    for (const char **path = (const char *[]){"y.usda", "z.usda", "mixed.usda", NULL}; *path;
         path++) {
        assert_ok(model_open(*path, NULL));
        assert_bounds(wt_vec3_make(-1, -5, -1), wt_vec3_make(1, 5, 1));
        for (uint32_t i = 0; i < model_mesh(0)->vertex_count; i++) {
            wt_vec3 p = world_point(0, i);
            if (p.y > 0) assert_near(hypotf(p.x, p.z), 0, 1e-5);
        }
    }
}

static void shapes_have_their_sizes(void **state) {
    (void)state;
    static const struct {
        const char *prim;
        wt_vec3 half;
    } cases[] = {
        {"def Cube 'A' { double size = 3\n}", {{1.5f, 1.5f, 1.5f}}},
        {"def Sphere 'A' { double radius = 3\n}", {{3, 3, 3}}},
        {"def Cylinder 'A' { double height = 6\n token axis = 'X'\n}", {{3, 1, 1}}},
        {"def Capsule 'A' { double height = 6\n token axis = 'Y'\n}", {{0.5f, 3.5f, 0.5f}}},
        {"def Cylinder_1 'A' { double radiusTop = 2\n}", {{2, 2, 1}}},
        {"def Plane 'A' { double width = 4\n double length = 6\n token axis = 'Y'\n}", {{2, 0, 3}}},
        {"def Plane 'A' { double width = 4\n double length = 6\n token axis = 'X'\n}", {{0, 3, 2}}},
    };
    for (size_t i = 0; i < WT_COUNT(cases); i++) {
        assert_ok(usd_load("", cases[i].prim));
        assert_bounds(wt_vec3_scale(cases[i].half, -1), cases[i].half);
    }
}

static void concave_faces_holes_and_subsets(void **state) {
    (void)state;
    assert_ok(usd_load(
        "", USD_MATERIAL("float inputs:roughness = 0.25",
                         "") "def Mesh 'A' { token subdivisionScheme = 'none'\n"
                             "point3f[] points = [(2,1,0), (1,1,0), (1,2,0), (0,2,0), (0,0,0), "
                             "(2,0,0), (3,0,0), (3,1,0)]\n"
                             "int[] faceVertexCounts = [6, 4, 3, 2]\n int[] holeIndices = [2]\n"
                             "int[] faceVertexIndices = [0,1,2,3,4,5, 5,6,7,0, 0,7,2, 1,2]\n"
                             "def GeomSubset 'S' { token familyName = 'materialBind'\n int[] "
                             "indices = [1]\n" USD_BOUND "}\n}"));
    assert_near(model_area(false), 4, 1e-6);
    assert_near(model_area(true), 0, 0);
    assert_int_equal(model_mesh(0)->triangle_count, 2);
    assert_near(model_material(0)->roughness, 0.25, 0);
    assert_int_equal(model_mesh(1)->triangle_count, 4);
    assert_near(model_material(1)->roughness, 0.5, 0);
}

// Two triangles share an edge. Red names the element that each corner must get.
static void every_interpolation_reaches_its_corners(void **state) {
    (void)state;
    static const struct {
        const char *interpolation, *indices;
        int expected[6];
    } cases[] = {
        {"uniform", "None", {0, 0, 0, 1, 1, 1}},
        {"vertex", "None", {0, 1, 2, 0, 2, 3}},
        {"varying", "[3,2,1,0]", {3, 2, 1, 3, 1, 0}},
        {"faceVarying", "None", {0, 1, 2, 3, 4, 5}},
        {"faceVarying", "[5,5,1,0,2,2]", {5, 5, 1, 0, 2, 2}},
        {"uniform", "[4,2]", {4, 4, 4, 2, 2, 2}},
    };
    for (size_t i = 0; i < WT_COUNT(cases); i++) {
        char text[1024];
        snprintf(
            text, sizeof text,
            "def Mesh 'A' { token subdivisionScheme = 'none'\n"
            "point3f[] points = [(0,0,0), (1,0,0), (1,1,0), (0,1,0)]\n"
            "int[] faceVertexCounts = [3,3]\n int[] faceVertexIndices = [0,1,2,0,2,3]\n"
            "color3f[] primvars:displayColor = [(0,0,0), (.1,0,0), (.2,0,0), (.3,0,0), (.4,0,0), "
            "(.5,0,0)] (interpolation = '%s')\n int[] primvars:displayColor:indices = %s\n}",
            cases[i].interpolation, cases[i].indices);
        assert_ok(usd_load("", text));
        assert_floats(model_material(0)->base_color, 1, 1, 1, 1);
        for (int corner = 0; corner < 6; corner++)
            assert_near(*model_at(model_mesh(0), colors, 4, corner),
                        cases[i].expected[corner] / 10.0, 1e-6);
    }
    assert_ok(usd_load("",
                       "def Mesh 'A' {" USD_SQUARE "color3f[] primvars:displayColor = [(0,0,0), "
                       "(1,1,1)] (interpolation = 'vertex')\n}"));
    assert_non_null(strstr(model_ignored(), "/A: primvars:displayColor"));
}

static void subdivision_reaches_the_limit_surface(void **state) {
    (void)state;
    usd_write("a.usda", "", "def Mesh 'A' {" CUBE_POINTS "}");
    wt_load_options options = wt_load_defaults();
    for (options.subdivision = 0; options.subdivision < 4; options.subdivision++) {
        assert_ok(model_open("a.usda", &options));
        const wt_mesh_desc *mesh = model_mesh(0);
        assert_int_equal(mesh->triangle_count, 12 << 2 * options.subdivision);
        // A corner of valence 3 goes to (9 v + 4 edges + diagonals) / 24, which is v / 2.
        float diagonal = 0;
        for (uint32_t i = 0; i < mesh->vertex_count; i++) {
            wt_vec3 p = world_point(0, i);
            diagonal = WT_MAX(diagonal, p.x + p.y + p.z);
            assert_true(wt_vec3_dot(wt_vec3_normalize(p), wt_vec3_load(mesh->normals + 3 * i)) >
                        0.98f);
        }
        assert_near(diagonal, options.subdivision ? 1.5 : 3, 1e-5);
    }
    assert_ok(usd_load("", "def Mesh 'A' {" CUBE_POINTS "int[] creaseLengths = [5,5,2,2,2,2]\n"
                           "int[] creaseIndices = [0,1,3,2,0, 4,5,7,6,4, 0,4, 1,5, 2,6, 3,7]\n"
                           "float[] creaseSharpnesses = [10,10,10,10,10,10]\n}"));
    assert_bounds(wt_vec3_make(-1, -1, -1), wt_vec3_make(1, 1, 1));
    for (uint32_t i = 0; i < 3 * model_mesh(0)->vertex_count; i++)
        assert_near(model_mesh(0)->normals[i], roundf(model_mesh(0)->normals[i]), 1e-5);

    assert_ok(usd_load("", "def Mesh 'A' {" CUBE_POINTS "token subdivisionScheme = 'loop'\n}"));
    assert_non_null(strstr(model_ignored(), "/A: subdivision"));
    assert_int_equal(model_mesh(0)->triangle_count, 12);
}

static void purpose_visibility_and_resets(void **state) {
    (void)state;
    assert_ok(usd_load(
        "",
        "def Xform 'P' { token purpose = 'proxy'\n def Cube 'A' {}\n}\n"
        "def Xform 'H' { token visibility = 'invisible'\n def Cube 'A' {}\n def Camera 'C' {}\n}\n"
        "def Cube 'Off' (active = false) {}\n class Cube 'Class' {}\n over 'O' { def Cube 'A' "
        "{}\n}\n"
        "def BasisCurves 'Hair' {}\n"
        "def Xform 'X' {" USD_MOVE(
            " = (5,0,0)") "def Cube 'A' { token purpose = 'render'\n"
                          "token[] xformOpOrder = ['!resetXformStack!']\n}\n}"));
    assert_int_equal(wt_scene_count(model_scene).instances, 1);
    assert_int_equal(wt_scene_count(model_scene).cameras, 1);
    assert_bounds(wt_vec3_make(-1, -1, -1), wt_vec3_make(1, 1, 1));
    assert_string_equal(model_ignored(), "prims of type BasisCurves; ");
}

static void instances_in_a_prototype_keep_their_colours(void **state) {
    (void)state;
    for (int shared = 0; shared < 2; shared++) {
        char text[1024];
        snprintf(
            text, sizeof text,
            "class Xform 'Thing' { def Cube 'Shape' {}\n}\n"
            "def PointInstancer 'I' { rel prototypes = </I/Protos/P>\n int[] protoIndices = [0,0]\n"
            "point3f[] positions = [(0,0,0), (0,9,0)]\n over 'Protos' { def Xform 'P' {\n"
            "def 'Red' (references = </Thing>\n instanceable = %d) {\n"
            "color3f[] primvars:displayColor = [(1,0,0)]\n}\n"
            "def 'Blue' (references = </Thing>\n instanceable = %d) {\n"
            "color3f[] primvars:displayColor = [(0,0,1)]\n}\n}\n}\n}",
            shared, shared);
        assert_ok(usd_load("", text));
        assert_int_equal(wt_scene_count(model_scene).instances, 4);
        assert_int_equal(wt_scene_count(model_scene).meshes, 2 - shared);
        for (uint32_t i = 0; i < 4; i++)
            assert_floats(model_material(i)->base_color, 1 - i % 2, 0, i % 2);
    }
}

static void instancers_nest_hide_and_tint(void **state) {
    (void)state;
    assert_ok(usd_load(
        "",
        "def PointInstancer 'Outer' { rel prototypes = </Outer/Inner>\n"
        "int[] protoIndices = [0,0,0]\n point3f[] positions = [(0,0,0), (0,10,0), (0,20,0)]\n"
        "int64[] ids = [7,8,9]\n int64[] invisibleIds = [7]\n float3[] scales = [(1,1,1), (1,1,1), "
        "(2,2,2)]\n"
        "color3f[] primvars:displayColor = [(1,0,0), (0,1,0), (0,0,1)] (interpolation = 'vertex')\n"
        "def PointInstancer 'Inner' { rel prototypes = </Outer/Inner/A>\n int[] protoIndices = "
        "[0,0]\n"
        "point3f[] positions = [(1,0,0), (2,0,0)]\n quath[] orientations = [(1,0,0,0), (0,1,0,0)]\n"
        "def Cube 'A' {" USD_MOVE(" = (0,0,3)") "}\n}\n}"));
    assert_int_equal(wt_scene_count(model_scene).instances, 4);
    assert_int_equal(wt_scene_count(model_scene).meshes, 1);
    assert_floats(wt_transform_column(&usd_instance(0)->transform, 3).at, 1, 10, 3);
    assert_floats(wt_transform_column(&usd_instance(3)->transform, 3).at, 4, 20, -6);
    assert_floats(model_material(1)->base_color, 0, 1, 0);
    assert_floats(model_material(2)->base_color, 0, 0, 1);
}

static void instancing_past_the_limit_is_refused_before_it_is_placed(void **state) {
    (void)state;
    char text[8192] = "def Cube 'P0' {}\n";
    for (int i = 1; i <= 16; i++)
        snprintf(
            text + strlen(text), sizeof text - strlen(text),
            "def PointInstancer 'P%d' { rel prototypes = </P%d>\n int[] protoIndices = [0,0,0,0]\n"
            "point3f[] positions = [(0,0,0), (1,0,0), (2,0,0), (3,0,0)]\n}\n",
            i, i - 1);
    assert_fails(usd_load("", text), WT_ERROR_LIMIT, "instances are past the limit");
    assert_fails(usd_load("", "def PointInstancer 'I' { rel prototypes = </I>\n}"), WT_ERROR_LIMIT,
                 "instances itself");
}

#define RIG                                                                                        \
    "def SkelRoot 'R' { def Skeleton 'S' (apiSchemas = ['SkelBindingAPI']) {\n"                    \
    "token[] joints = ['a']\n rel skel:animationSource = </R/Play>\n"                              \
    "matrix4d[] bindTransforms = [((1,0,0,0), (0,1,0,0), (0,0,1,0), (0,0,0,1))]\n"                 \
    "matrix4d[] restTransforms = [((1,0,0,0), (0,1,0,0), (0,0,1,0), (0,0,0,1))]\n}\n"              \
    "def SkelAnimation 'Play' { token[] joints = ['a']\n half3[] scales = [(1,1,1)]\n"             \
    "float3[] translations = [(0,0,0)]\n token[] blendShapes = ['wide']\n"                         \
    "quatf[] rotations.timeSamples = {0: [(1,0,0,0)], 2: [(0.70710678,0,0.70710678,0)]}\n"         \
    "float[] blendShapeWeights.timeSamples = {0: [0], 2: [1]}\n}\n"                                \
    "def Mesh 'Skin' (apiSchemas = ['SkelBindingAPI']) {" USD_SQUARE USD_MOVE(                     \
        " = (0,7,0)") "normal3f[] normals = [(0,0,1)] (interpolation = 'uniform')\n rel "          \
                      "skel:skeleton = </R/S>\n"                                                   \
                      "int[] primvars:skel:jointIndices = [0,0,0,0] (interpolation = 'vertex')\n"  \
                      "float[] primvars:skel:jointWeights = [1,1,1,1] (interpolation = "           \
                      "'vertex')\n"                                                                \
                      "token[] skel:blendShapes = ['wide']\n rel skel:blendShapeTargets = "        \
                      "</R/Skin/W>\n"                                                              \
                      "def BlendShape 'W' { vector3f[] offsets = [(-2,0,0)]\n int[] pointIndices " \
                      "= [0]\n}\n}\n}\n"

static void blend_shapes_come_before_skinning(void **state) {
    (void)state;
    assert_ok(usd_load("", RIG));
    assert_near(wt_asset_duration(model_asset), 2, 0);
    assert_floats(world_point(0, 0).at, -1, -1, 0);
    assert_ok(wt_asset_set_time(model_asset, 2, &test_error));
    assert_floats(world_point(0, 0).at, 0, -1, 3);
    assert_floats(world_point(0, 2).at, 0, 1, -1);
    assert_floats(model_mesh(0)->normals, 1, 0, 0);
}

static void an_inactive_prototype_is_not_shown(void **state) {
    (void)state;
    assert_ok(usd_load("", "def PointInstancer 'I' { rel prototypes = [</I/A>, </I/B>]\n"
                           "int[] protoIndices = [0,1]\n point3f[] positions = [(9,0,0), (0,0,0)]\n"
                           "def Cube 'A' (active = false) {}\n def Cube 'B' {}\n}"));
    assert_bounds(wt_vec3_make(-1, -1, -1), wt_vec3_make(1, 1, 1));
}

static void points_follow_their_velocities(void **state) {
    (void)state;
    assert_ok(
        usd_load("timeCodesPerSecond = 10",
                 "def Mesh 'A' { int[] faceVertexCounts = [3]\n int[] faceVertexIndices = [0,1,2]\n"
                 "token subdivisionScheme = 'none'\n"
                 "point3f[] points.timeSamples = {0: [(0,0,0), (1,0,0), (0,1,0)]}\n"
                 "vector3f[] velocities.timeSamples = {0: [(0,0,8), (0,0,8), (0,0,8)]}\n}"));
    assert_true(wt_asset_duration(model_asset) > 0); // or --shutter would pass it over
    assert_ok(wt_asset_set_time(model_asset, 0.25, &test_error));
    assert_floats(world_point(0, 0).at, 0, 0, 2);
}

static void count_fps_warnings(void *user, wt_log_level level, const char *message) {
    *(int *)user += level == WT_LOG_WARNING && strstr(message, "--fps 30");
}

static void a_job_keeps_to_the_stages_clock(void **state) {
    (void)state;
    usd_write("a.usda", "startTimeCode = 1001\n timeCodesPerSecond = 30",
              "def Cube 'A' { double size.timeSamples = {0: 2, 1001: 6}\n}");
    static const char *const cases[][2] = {{"shutter", "0.01"}, {"frames", "1001:1002"}};
    for (int i = 0; i < 2; i++) {
        int warnings = 0;
        wt_options options = wt_options_defaults(WT_COMMAND_RENDER);
        assert_ok(
            wt_options_set(&options, WT_COMMAND_RENDER, cases[i][0], cases[i][1], &test_error));
        options.load.log = (wt_log){.write = count_fps_warnings, .user = &warnings};
        wt_job *job;
        assert_ok(wt_job_open("a.usda", &options, &job, &test_error));
        assert_near(job->extent.upper[0], 3, 0);
        assert_int_equal(warnings, i);
        wt_job_destroy(job);
    }
}

static void aperture_offsets_move_the_principal_point(void **state) {
    (void)state;
    assert_ok(usd_load("", "def Camera 'C' { float verticalAperture = 20\n"
                           "float horizontalApertureOffset = 5\n"
                           "float verticalApertureOffset.timeSamples = {0: 0, 1: 2}\n}"));
    assert_ok(wt_asset_set_time(model_asset, 1, &test_error));
    assert_floats(model_scene->cameras.items[0].shift, -0.25f, 0.1f);
    assert_string_equal(model_ignored(), "");
}

static void a_cone_of_no_size_keeps_its_power(void **state) {
    (void)state;
    assert_ok(usd_load(
        "",
        "def DiskLight 'A' { bool inputs:normalize = 1\n float inputs:shaping:cone:angle = 60\n"
        "float inputs:radius = 0\n}\n"
        "def SphereLight 'B' { bool inputs:normalize = 1\n float inputs:shaping:cone:angle = 120\n"
        "float inputs:shaping:cone:softness = 0.5\n float inputs:radius = 0\n}"));
    // The sphere's fade is symmetric about 90 degrees, so it gives half of its pi.
    const double powers[] = {WT_PI * 0.75, WT_PI / 2};
    for (int i = 0; i < 2; i++) {
        const wt_light_desc *spot = &model_scene->lights.items[i];
        double inner = cosf(spot->inner_cone_radians), outer = cosf(spot->outer_cone_radians);
        assert_near(spot->intensity * 2 * WT_PI * (1 - inner + (inner - outer) / 3), powers[i],
                    1e-3);
    }
}

static void shaping_follows_time(void **state) {
    (void)state;
    assert_ok(usd_load("", "def DiskLight 'A' { float inputs:shaping:focus = 2\n color3f "
                           "inputs:shaping:focusTint.timeSamples = {0: (0,0,0), 1: (0,0,1)}\n}"));
    assert_ok(wt_asset_set_time(model_asset, 1, &test_error));
    assert_floats(model_scene->lights.items[0].shaping.focus_tint, 0, 0, 1);
}

// A sum over all that is visible, whatever its order.
static double fingerprint(void) {
    double sum = 0;
    for (uint32_t i = 0; i < model_scene->instances.count; i++) {
        const wt_material_desc *material = model_material(i);
        double shade =
            1 + material->base_color[0] + 3 * material->roughness + material->emission[0];
        for (uint32_t v = 0; usd_instance(i)->visible && v < model_mesh(i)->vertex_count; v++)
            sum += shade * sinf(wt_vec3_dot(world_point(i, v), wt_vec3_make(1, 1.7f, 2.3f)));
    }
    for (size_t i = 0; i < model_scene->lights.count; i++)
        sum += model_scene->lights.items[i].visible * model_scene->lights.items[i].color[0];
    return sum + model_scene->cameras.items[0].vertical_fov_radians +
           model_scene->environment.color[0];
}

static void a_time_reached_by_updates_equals_that_time_loaded_afresh(void **state) {
    (void)state;
    usd_write(
        "a.usda", "",
        RIG USD_MATERIAL(
            "float inputs:roughness.timeSamples = {0: 0, 4: 1}",
            "") "def Cube 'Still' {" USD_BOUND "}\n"
                "def Xform 'X' {" USD_MOVE(
                    ".timeSamples = {0: (0,0,0), 4: (4,0,0)}") "def Cube 'A' {\n"
                                                               "token visibility.timeSamples = {0: "
                                                               "'invisible', 1: 'inherited', 3: "
                                                               "'invisible'}\n"
                                                               "color3f[] "
                                                               "primvars:displayColor.timeSamples "
                                                               "= {0: [(0,0,0)], 4: "
                                                               "[(1,0,0)]}\n}\n}\n"
                                                               "def Cube 'Growing' { double "
                                                               "size.timeSamples = {0: 1, 4: "
                                                               "3}\n}\n"
                                                               "def PointInstancer 'I' { rel "
                                                               "prototypes = [</I/A>, </I/B>]\n "
                                                               "def Cube 'A' {}\n def Plane 'B' "
                                                               "{}\n"
                                                               "int[] protoIndices.timeSamples = "
                                                               "{0: [0], 1: [1,0,1], 2: [1,1]}\n"
                                                               "point3f[] positions.timeSamples = "
                                                               "{0: [(1,0,0)], 1: [(2,0,0), "
                                                               "(3,0,0), (4,0,0)], 2: [(5,0,0), "
                                                               "(6,0,0)]}\n"
                                                               "int64[] invisibleIds.timeSamples = "
                                                               "{0: [], 3: [1]}\n}\n"
                                                               "def Camera 'C' { float "
                                                               "focalLength.timeSamples = {0: 20, "
                                                               "4: 80}\n}\n"
                                                               "def DomeLight 'D' { float "
                                                               "inputs:intensity.timeSamples = {0: "
                                                               "1, 4: 2}\n}\n"
                                                               "def CylinderLight 'T' { float "
                                                               "inputs:intensity.timeSamples = {0: "
                                                               "1, 4: 2}\n}\n"
                                                               "def SphereLight 'L' { float "
                                                               "inputs:exposure.timeSamples = {0: "
                                                               "1, 4: 2}\n}");
    const double times[] = {1, 3.5, 0, 2, 0.5, 9, 1.5};
    double fresh[WT_COUNT(times)];
    wt_load_options options = wt_load_defaults();
    for (size_t i = 0; i < WT_COUNT(times); i++) {
        options.time = times[i];
        assert_ok(model_open("a.usda", &options));
        fresh[i] = fingerprint();
        assert_true(i == 0 || fabs(fresh[i] - fresh[i - 1]) > 0.01);
    }
    wt_scene_counts counts = {0};
    for (size_t i = 0; i < 2 * WT_COUNT(times); i++) {
        assert_ok(wt_asset_set_time(model_asset, times[i % WT_COUNT(times)], &test_error));
        assert_near(fingerprint(), fresh[i % WT_COUNT(times)], 1e-9);
        if (i < WT_COUNT(times)) counts = wt_scene_count(model_scene);
    }
    assert_int_equal(wt_scene_count(model_scene).instances, counts.instances);
    assert_int_equal(wt_scene_count(model_scene).materials, counts.materials);

    // Past the last sample nothing changes, so nothing is edited.
    assert_ok(wt_asset_set_time(model_asset, 5, &test_error));
    wt_scene before = *model_scene;
    assert_ok(wt_asset_set_time(model_asset, 6, &test_error));
    assert_memory_equal(before.stamps, model_scene->stamps, sizeof before.stamps);
}

static void seconds_follow_the_stages_rate(void **state) {
    (void)state;
    assert_ok(usd_load("timeCodesPerSecond = 30\n startTimeCode = 15",
                       "def Cube 'A' {" USD_MOVE(".timeSamples = {0: (0,0,0), 60: (60,0,0)}") "}"));
    assert_near(usd_instance(0)->transform.m[0][3], 15, 0);
    assert_near(wt_asset_duration(model_asset), 2, 0);
    uint64_t meshes = model_scene->stamps[WT_PART_MESHES];
    assert_ok(wt_asset_set_time(model_asset, 1.5, &test_error));
    assert_near(usd_instance(0)->transform.m[0][3], 45, 0);
    assert_int_equal(model_scene->stamps[WT_PART_MESHES], meshes);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(a_tall_cone_is_upright_by_the_root_layers_axis),
        scratch_test(shapes_have_their_sizes),
        scratch_test(concave_faces_holes_and_subsets),
        scratch_test(every_interpolation_reaches_its_corners),
        scratch_test(subdivision_reaches_the_limit_surface),
        scratch_test(purpose_visibility_and_resets),
        scratch_test(instances_in_a_prototype_keep_their_colours),
        scratch_test(instancers_nest_hide_and_tint),
        scratch_test(instancing_past_the_limit_is_refused_before_it_is_placed),
        scratch_test(blend_shapes_come_before_skinning),
        scratch_test(an_inactive_prototype_is_not_shown),
        scratch_test(points_follow_their_velocities),
        scratch_test(a_job_keeps_to_the_stages_clock),
        scratch_test(aperture_offsets_move_the_principal_point),
        scratch_test(a_cone_of_no_size_keeps_its_power),
        scratch_test(shaping_follows_time),
        scratch_test(a_time_reached_by_updates_equals_that_time_loaded_afresh),
        scratch_test(seconds_follow_the_stages_rate),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

// What only a picture can show of a USD stage: lights' units, lenses, textures and the dome's axes.
#include "base/memory.h"
#include "support/render.h"
#include "support/usd.h"

enum { SIZE = 16 };

#define MATTE(albedo)                                                                              \
    USD_MATERIAL("color3f inputs:diffuseColor = (" albedo "," albedo "," albedo                    \
                 ")\n float inputs:ior = 1",                                                       \
                 "")
#define GLOWING(output, shaders)                                                                   \
    USD_MATERIAL("color3f inputs:emissiveColor.connect = </M/T.outputs:" output ">", shaders)
#define CARD "def Mesh 'A' {" USD_SQUARE USD_SQUARE_UVS USD_BOUND "}\n"

// Sees the square [-1, 1]^2 of the loaded scene from +Z.
static test_stage stage_of_model(uint32_t bounces) {
    test_stage stage = test_stage_begin(SIZE);
    test_stage_end(&stage);
    stage.scene = model_scene;
    stage.camera.projection = WT_PROJECTION_ORTHOGRAPHIC;
    stage.settings.bounces = bounces;
    return stage;
}

// Releases both.
static void assert_same_picture(wt_image a, wt_image b, double tolerance) {
    const float *left = a.pixels, *right = b.pixels;
    float lowest = INFINITY, highest = -INFINITY;
    for (size_t i = 0; i < wt_image_bytes(&a) / sizeof(float); i++) {
        assert_near(left[i], right[i], tolerance);
        if (i % a.channels) continue;
        lowest = WT_MIN(lowest, left[i]);
        highest = WT_MAX(highest, left[i]);
    }
    assert_true(highest - lowest > 20 * tolerance);
    wt_image_release(&a);
    wt_image_release(&b);
}

static void one_scene_as_gltf_and_as_usd_gives_one_picture(void **state) {
    (void)state;
    usd_write_image("c.tga", 2, 2, (uint32_t[]){0xff2040f0, 0xff20f040, 0xfff04020, 0xff808080});
    usd_write_image("n.tga", 2, 1, (uint32_t[]){0xffe0c080, 0xffe080c0});
    usd_write_image("mr.tga", 2, 1, (uint32_t[]){0xff106000, 0xfff0c000});
    usd_write_image("swapped.tga", 2, 1, (uint32_t[]){0x10000060, 0xf00000c0});
    const float data[] = {-1, -1, 0, 1, -1, 0, 1, 1, 0, -1, -1, 0, 1, 1, 0,
                          -1, 1,  0, 0, 1,  1, 1, 1, 0, 0,  1,  1, 0, 0, 0};
    scratch_write("a.bin", data, sizeof data);
    char json[] =
        "{'asset':{'version':'2.0'},'buffers':[{'uri':'a.bin','byteLength':120}],"
        "'bufferViews':[{'buffer':0,'byteLength':72},{'buffer':0,'byteOffset':72,'byteLength':48}],"
        "'accessors':[{'bufferView':0,'componentType':5126,'count':6,'type':'VEC3'},"
        "{'bufferView':1,'componentType':5126,'count':6,'type':'VEC2'}],"
        "'images':[{'uri':'c.tga'},{'uri':'n.tga'},{'uri':'mr.tga'}],"
        "'textures':[{'source':0},{'source':1},{'source':2}],"
        "'materials':[{'doubleSided':true,'normalTexture':{'index':1},'pbrMetallicRoughness':{"
        "'baseColorFactor':[1,0.5,1,1],'baseColorTexture':{'index':0},'metallicRoughnessTexture':{'"
        "index':2}}}],"
        "'meshes':[{'primitives':[{'attributes':{'POSITION':0,'TEXCOORD_0':1},'material':0}]}],"
        "'cameras':[{'type':'perspective','perspective':{'yfov':0.927295218,'znear':0.01}}],"
        "'extensions':{'KHR_lights_punctual':{'lights':[{'type':'directional','intensity':3}]}},"
        "'nodes':[{'mesh':0},{'mesh':0,'translation':[0.5,0.25,0.5],'scale':[0.25,0.25,0.25]},"
        "{'camera':0,'translation':[0,0,2.5]},"
        "{'rotation':[0,0.38268343,0,0.92387953],'extensions':{'KHR_lights_punctual':{'light':0}}}]"
        "}";
    for (char *c = json; *c; c++)
        if (*c == '\'') *c = '"';
    scratch_write_text("a.gltf", json);
    // In centimetres with Z up, and with the channels packed another way.
    usd_write(
        "a.usda", "upAxis = 'Z'\n metersPerUnit = 0.01",
        USD_MATERIAL(
            "color3f inputs:diffuseColor.connect = </M/C.outputs:rgb>\n"
            "normal3f inputs:normal.connect = </M/N.outputs:rgb>\n"
            "float inputs:roughness.connect = </M/R.outputs:r>\n"
            "float inputs:metallic.connect = </M/R.outputs:a>",
            USD_TEXTURE("C", "c.tga", USD_REPEAT "float4 inputs:scale = (1,0.5,1,1)") USD_TEXTURE(
                "N", "n.tga",
                USD_REPEAT "float4 inputs:scale = (2,2,2,1)\n float4 inputs:bias = (-1,-1,-1,0)")
                USD_TEXTURE(
                    "R", "swapped.tga",
                    USD_REPEAT
                    "token inputs:sourceColorSpace = 'raw'")) "def Xform 'W' { float "
                                                              "xformOp:rotateX = 90\n float3 "
                                                              "xformOp:scale = (100,100,100)\n"
                                                              "token[] xformOpOrder = "
                                                              "['xformOp:rotateX', "
                                                              "'xformOp:scale']\n"
                                                              "def PointInstancer 'I' { rel "
                                                              "prototypes = </W/I/A>\n int[] "
                                                              "protoIndices = [0,0]\n"
                                                              "point3f[] positions = [(0,0,0), "
                                                              "(0.5,0.25,0.5)]\n float3[] scales = "
                                                              "[(1,1,1), (.25,.25,.25)]\n" CARD
                                                              "}\n"
                                                              "def Camera 'C' { float focalLength "
                                                              "= 20\n float verticalAperture = "
                                                              "20\n" USD_MOVE(
                                                                  " = (0,0,2.5)") "}\n"
                                                                                  "def "
                                                                                  "DistantLight "
                                                                                  "'L' { float "
                                                                                  "inputs:"
                                                                                  "intensity = "
                                                                                  "1.5\n float "
                                                                                  "inputs:exposure "
                                                                                  "= 1\n float "
                                                                                  "inputs:angle = "
                                                                                  "0\n"
                                                                                  "float "
                                                                                  "xformOp:rotateY "
                                                                                  "= 45\n token[] "
                                                                                  "xformOpOrder = "
                                                                                  "['xformOp:"
                                                                                  "rotateY']\n}"
                                                                                  "\n}");
    wt_image pictures[2];
    for (int i = 0; i < 2; i++) {
        assert_ok(model_open(i ? "a.usda" : "a.gltf", NULL));
        assert_string_equal(model_ignored(), "");
        test_stage stage = stage_of_model(3);
        stage.camera = *wt_scene_get_camera(model_scene, wt_scene_camera_at(model_scene, 0));
        pictures[i] = test_render(&stage, 16);
    }
    assert_same_picture(pictures[0], pictures[1], 2e-3);
}

static void a_lens_is_the_same_in_any_unit(void **state) {
    (void)state;
    wt_image pictures[2];
    for (int i = 0; i < 2; i++) {
        double units = i ? 100 : 1; // in a metre
        char text[1024];
        snprintf(text, sizeof text,
                 USD_MATERIAL(
                     "color3f inputs:emissiveColor = (1,1,1)",
                     "") "def Cube 'A' {" USD_BOUND
                         "double size = %g\n}\n def Camera 'C' { float fStop = 2\n"
                         "float focalLength = %g\n float horizontalAperture = %g\n float "
                         "verticalAperture = %g\n"
                         "float focusDistance = %g\n float2 clippingRange = (%g, 1e6)\n" USD_MOVE(
                             " = (0,0,%g)") "}",
                 0.25 * units, 0.5 * units, 0.36 * units, 0.36 * units, 0.1 * units, 0.01 * units,
                 units);
        assert_ok(usd_load(i ? "metersPerUnit = 0.01" : "", text));
        test_stage stage = stage_of_model(0);
        stage.camera = *wt_scene_get_camera(model_scene, wt_scene_camera_at(model_scene, 0));
        assert_near(stage.camera.vertical_fov_radians * 180 / WT_PI, 39.6, 0.01);
        assert_near(stage.camera.aperture_radius, 0.0125, 1e-7);
        pictures[i] = test_render(&stage, 128);
    }
    // The sharp edge would end at pixel 11.2.
    assert_true(*test_pixel(&pictures[0], 12, 8) > 0.1);
    assert_same_picture(pictures[0], pictures[1], 0.01);
}

static void a_cube_looks_the_same_in_either_hand(void **state) {
    (void)state;
    usd_write_image("t.tga", 2, 2, (uint32_t[]){0xff0000ff, 0xff00ff00, 0xffff0000, 0xffffffff});
    static const char *const hands[][3] = {
        {"rightHanded", "0,4,6,2, 0,1,5,4, 4,5,7,6, 3,7,5,1, 6,7,3,2, 2,3,1,0", "0,1,2,3"},
        {"leftHanded", "0,2,6,4, 0,4,5,1, 4,6,7,5, 3,1,5,7, 6,2,3,7, 2,0,1,3", "0,3,2,1"}};
    for (int smooth = 0; smooth < 2; smooth++) {
        wt_image pictures[2];
        for (int i = 0; i < 2; i++) {
            char text[2048];
            const char *uv = hands[i][2];
            snprintf(
                text, sizeof text,
                GLOWING(
                    "rgb",
                    USD_TEXTURE(
                        "T", "t.tga",
                        USD_REPEAT)) "def Mesh 'A' {" USD_BOUND
                                     "token orientation = '%s'\n token subdivisionScheme = '%s'\n"
                                     "point3f[] points = [(-1,-1,-1), (1,-1,-1), (-1,1,-1), "
                                     "(1,1,-1), (-1,-1,1), (1,-1,1), "
                                     "(-1,1,1), (1,1,1)]\n int[] faceVertexCounts = "
                                     "[4,4,4,4,4,4]\n int[] faceVertexIndices = [%s]\n"
                                     "texCoord2f[] primvars:st = [(0,0), (1,0), (1,1), (0,1)] "
                                     "(interpolation = 'faceVarying')\n"
                                     "int[] primvars:st:indices = [%s, %s, %s, %s, %s, %s]\n}",
                hands[i][0], smooth ? "catmullClark" : "none", hands[i][1], uv, uv, uv, uv, uv, uv);
            assert_ok(usd_load("", text));
            const wt_mesh_desc *mesh = model_mesh(0);
            for (size_t v = 0; smooth && v < mesh->vertex_count; v++)
                assert_true(wt_vec3_dot(wt_vec3_load(mesh->positions + 3 * v),
                                        wt_vec3_load(mesh->normals + 3 * v)) > 0.5f);
            // An emitter is seen only from its front.
            test_stage stage = stage_of_model(0);
            test_look(&stage, wt_vec3_make(2, 3, 5), wt_vec3_make(0, 0, 0), 40);
            pictures[i] = test_render(&stage, 64);
        }
        assert_same_picture(pictures[0], pictures[1], 0.02);
    }
}

// 1, 2 and 4 are red, green and blue, for +X, +Y and +Z. The opposite side has the other two.
static int mark_of(wt_vec3 d) {
    int axis = fabsf(d.x) > fabsf(d.y) && fabsf(d.x) > fabsf(d.z) ? 0
               : fabsf(d.y) > fabsf(d.z)                          ? 1
                                                                  : 2;
    return d.at[axis] > 0 ? 1 << axis : 7 - (1 << axis);
}

static void a_domes_pole_is_where_usdlux_puts_it(void **state) {
    (void)state;
    // As in OpenEXR: longitude falls from left to right, and is 0 at +Z and a quarter turn at +X.
    uint32_t pixels[8][16];
    for (int y = 0; y < 8; y++)
        for (int x = 0; x < 16; x++) {
            float latitude = (3.5f - y) * (float)WT_PI / 8,
                  longitude = (7.5f - x) * (float)WT_PI / 8;
            int mark = mark_of(wt_vec3_make(cosf(latitude) * sinf(longitude), sinf(latitude),
                                            cosf(latitude) * cosf(longitude)));
            pixels[y][x] = 0xff000000 | (mark & 1) * 0xff | (mark & 2) / 2 * 0xff00 |
                           (mark & 4) / 4 * 0xff0000;
        }
    usd_write_image("sky.tga", 16, 8, *pixels);
    static const struct {
        const char *up, *type, *pole;
        int turns; // of the image about the world's X, by quarters
    } cases[] = {
        {"upAxis = 'Y'", "DomeLight", "", 0},
        {"upAxis = 'Z'", "DomeLight", "", -1},
        {"upAxis = 'Y'", "DomeLight_1", "", 0},
        {"upAxis = 'Z'", "DomeLight_1", "", 0},
        {"upAxis = 'Z'", "DomeLight_1", "token poleAxis = 'Y'", -1},
        {"upAxis = 'Y'", "DomeLight_1", "token poleAxis = 'Z'", 1},
    };
    for (size_t i = 0; i < WT_COUNT(cases); i++) {
        char text[1024];
        snprintf(text, sizeof text,
                 MATTE("1") "def Sphere 'A' {" USD_BOUND "double radius = 0.5\n}\n"
                            "def %s 'D' { asset inputs:texture:file = @sky.tga@\n%s\n}",
                 cases[i].type, cases[i].pole);
        assert_ok(usd_load(cases[i].up, text));
        for (int axis = 0; axis < 3; axis++) {
            wt_vec3 from = {{0.01f, 0.01f, 0.01f}};
            from.at[axis] = 5;
            float turns = (float)cases[i].turns;
            int mark =
                mark_of(turns ? wt_vec3_make(from.x, turns * from.z, -turns * from.y) : from);
            test_stage stage = stage_of_model(1);
            test_look(&stage, from, wt_vec3_make(0, 0, 0), 40);
            wt_image picture = test_render(&stage, 64);
            // The sphere's middle is lit from behind the camera; the corner shows the far side.
            for (int c = 0; c < 3; c++) {
                assert_near(test_pixel(&picture, 0, 0)[c], !(mark >> c & 1), 0.01);
                assert_int_equal(test_pixel(&picture, 8, 8)[c] > 0.5f, mark >> c & 1);
            }
            wt_image_release(&picture);
        }
    }
}

// Each light is 2 m above a floor of albedo 0.5, in a stage of centimetres.
static void lights_have_their_documented_units(void **state) {
    (void)state;
    const double sun = sin(0.53 / 2 * WT_PI / 180), slope = 0.5 / sqrt(4.25);
    const struct {
        const char *type, *inputs;
        double irradiance;
    } cases[] = {
        {"DistantLight", "", 50000 * WT_PI * sun * sun},
        {"DistantLight",
         "float inputs:intensity = 3\n bool inputs:normalize = 1\n float inputs:angle = 60", 3},
        {"DomeLight", "float inputs:exposure = 1", 2 * WT_PI},
        {"SphereLight", "float inputs:radius = 50", WT_PI / 16},
        {"SphereLight",
         "float inputs:radius = 50\n bool inputs:normalize = 1\n float inputs:intensity = 1e5",
         10.0 / 16},
        {"SphereLight",
         "float inputs:radius = 0\n bool inputs:normalize = 1\n float inputs:intensity = 1e5",
         10.0 / 16},
        {"DiskLight", "float inputs:radius = 50", WT_PI * 0.25 / 4.25},
        {"RectLight", "float inputs:width = 100\n float inputs:height = 100",
         4 * slope * atan(slope)},
        {"RectLight",
         "float inputs:width = 100\n float inputs:height = 100\n asset inputs:texture:file = "
         "@t.tga@",
         0.2159 * 4 * slope * atan(slope)},
        {"RectLight",
         "bool inputs:normalize = 1\n float inputs:width = 2\n float inputs:intensity = 4e4", 1},
        // A long tube of radius r at a distance d gives pi r / d.
        {"CylinderLight", "float inputs:radius = 50\n float inputs:length = 2000", WT_PI / 4},
    };
    usd_write_image("t.tga", 1, 1, (uint32_t[]){0xff808080});
    for (size_t i = 0; i < WT_COUNT(cases); i++) {
        char text[1024];
        snprintf(text, sizeof text,
                 MATTE("0.5") CARD "def %s 'L' {" USD_MOVE(" = (0,0,200)") "%s\n}", cases[i].type,
                 cases[i].inputs);
        assert_ok(usd_load("metersPerUnit = 0.01", text));
        test_stage stage = stage_of_model(1);
        stage.camera.half_height = 0.005f;
        stage.camera.transform.m[2][3] = 0.1;
        assert_near(test_render_mean(&stage, 64) * WT_PI / 0.5 / cases[i].irradiance, 1, 0.015);
    }
    assert_ok(usd_load("", "def DomeLight 'D' { bool inputs:enableColorTemperature = 1\n float "
                           "inputs:colorTemperature = 3000\n}"));
    wt_vec3 color = wt_vec3_load(wt_scene_get_environment(model_scene)->color);
    assert_near(wt_luminance(color), 1, 1e-3);
    assert_true(color.x > color.y && color.y > 2 * color.z);
    assert_ok(usd_load("", "def DomeLight 'D' { bool inputs:enableColorTemperature = 1\n}"));
    assert_floats(wt_scene_get_environment(model_scene)->color, 1, 1, 1);
}

#define SHAPING(input) "float inputs:shaping:" input "\n"

// Each light fills 30 degrees about the normal of a floor, or more, so it gives 2 pi times the
// integral of its shaping times cos sin.
static void shaping_follows_usdlux_for_every_estimator(void **state) {
    (void)state;
    const double cone = 20 * WT_PI / 180, hard = WT_PI * sin(cone) * sin(cone), k = 2 * cone,
                 soft = WT_PI * (0.5 - 3 * (2 * sin(k) - k * (1 + cos(k))) / (k * k * k)),
                 focused = 2 * WT_PI * (1 - pow(cos(WT_PI / 6), 10)) / 10;
    const struct {
        const char *type, *inputs;
        double irradiance;
    } cases[] = {
        {"SphereLight", SHAPING("cone:angle = 20"), hard},
        {"RectLight",
         "float inputs:width = 1.6\n float inputs:height = 1.6\n" SHAPING("cone:angle = 20"), hard},
        {"DiskLight", SHAPING("cone:angle = 20") SHAPING("cone:softness = 1"), soft},
        {"SphereLight", SHAPING("focus = 8"), focused},
        {"SphereLight", SHAPING("focus = 8") "color3f inputs:shaping:focusTint = (0.5,0.5,0.5)",
         (focused + WT_PI / 4) / 2},
        // Tilted by 10 degrees, the cone still lies within the sphere.
        {"SphereLight", SHAPING("cone:angle = 19") "float xformOp:rotateX = 10",
         WT_PI * pow(sin(19 * WT_PI / 180), 2) * cos(WT_PI / 18)},
    };
    const wt_estimator estimators[] = {WT_ESTIMATOR_MIS, WT_ESTIMATOR_LIGHT, WT_ESTIMATOR_BSDF};
    for (size_t i = 0; i < WT_COUNT(cases); i++) {
        char text[1024];
        snprintf(text, sizeof text,
                 MATTE("0.5") CARD "def %s 'L' { float inputs:radius = 1\n"
                                   "double3 xformOp:translate = (0,0,2)\n"
                                   "uniform token[] xformOpOrder = ['xformOp:translate'%s]\n%s\n}",
                 cases[i].type, strstr(cases[i].inputs, "rotateX") ? ", 'xformOp:rotateX'" : "",
                 cases[i].inputs);
        assert_ok(usd_load("metersPerUnit = 1", text));
        assert_string_equal(model_ignored(), "");
        for (size_t e = 0; e < WT_COUNT(estimators); e++) {
            test_stage stage = stage_of_model(1);
            stage.camera.half_height = 0.005f;
            stage.camera.transform.m[2][3] = 0.1;
            stage.settings.estimator = estimators[e];
            assert_near(test_render_mean(&stage, 512) * WT_PI / 0.5 / cases[i].irradiance, 1, 0.02);
        }
    }
}

#define PLACED(inputs)                                                                             \
    "float2 inputs:st.connect = </M/X.outputs:result>\n}\n def Shader 'X' {\n"                     \
    "token info:id = 'UsdTransform2d'\n float2 outputs:result\n" inputs
#define WIDE                                                                                       \
    "def Mesh 'A' {" USD_BOUND "token subdivisionScheme = 'none'\n"                                \
    "point3f[] points = [(-1,-1,0), (0,-1,0), (1,-1,0), (-1,1,0), (0,1,0), (1,1,0)]\n"             \
    "int[] faceVertexCounts = [4,4]\n int[] faceVertexIndices = [0,1,4,3, 1,2,5,4]\n"              \
    "texCoord2f[] primvars:st = [(0,1), (1,1), (2,1), (0,2), (1,2), (2,2)] (interpolation = "      \
    "'vertex')\n}"
#define RAW "token inputs:sourceColorSpace = 'raw'\n"

static void textures_give_their_values(void **state) {
    (void)state;
    // Red is 0 and 51 in the top half, and 102 and 255 below. Green is 128 and alpha 51.
    uint32_t pixels[8][8];
    for (int i = 0; i < 64; i++)
        pixels[i / 8][i % 8] = 0x33008000 | (uint32_t[]){0, 51, 102, 255}[i / 32 * 2 + i % 8 / 4];
    usd_write_image("t.tga", 8, 8, *pixels);
    usd_write_image("u.1011.tga", 8, 8, *pixels);
    usd_write_image("u.1012.tga", 1, 1, (uint32_t[]){0xff000099});
    static const struct {
        const char *prims;
        float red[4]; // left and right at the top, then below
    } cases[] = {
        {GLOWING("rgb", USD_TEXTURE("T", "t.tga", RAW)) CARD, {0, 0.2f, 0.4f, 1}},
        {GLOWING("rgb", USD_TEXTURE("T", "t.tga", USD_REPEAT)) CARD, {0, 0.0331f, 0.1329f, 1}},
        {GLOWING("g", USD_TEXTURE("T", "t.tga", "")) CARD, {0.2159f, 0.2159f, 0.2159f, 0.2159f}},
        {GLOWING("a", USD_TEXTURE("T", "t.tga", "")) CARD, {0.2f, 0.2f, 0.2f, 0.2f}},
        {GLOWING("rgb",
                 USD_TEXTURE(
                     "T", "t.tga",
                     RAW "float4 inputs:scale = (-2,1,1,1)\n float4 inputs:bias = (3,0,0,0)")) CARD,
         {3, 2.6f, 2.2f, 1}},
        {GLOWING("rgb", "def Shader 'T' { token info:id = 'UsdUVTexture'\n float3 outputs:rgb\n"
                        "asset inputs:file = @t.tga@ (colorSpace = 'lin_rec709')\n}") CARD,
         {0, 0.2f, 0.4f, 1}},
        // Outside, the default is black.
        {GLOWING("rgb",
                 USD_TEXTURE("T", "t.tga", RAW PLACED("float2 inputs:translation = (0.5,0)"))) CARD,
         {0.2f, 0, 1, 0}},
        {GLOWING("rgb", USD_TEXTURE(
                            "T", "t.tga",
                            RAW USD_REPEAT PLACED(
                                "float inputs:rotation = 90\n float2 inputs:scale = (1,-1)"))) CARD,
         {1, 0.2f, 0.4f, 0}},
        {GLOWING("rgb", USD_TEXTURE("T", "u.<UDIM>.tga", RAW)) WIDE, {0, 0.6f, 0.4f, 0.6f}},
    };
    for (size_t i = 0; i < WT_COUNT(cases); i++) {
        assert_ok(usd_load("", cases[i].prims));
        test_stage stage = stage_of_model(0);
        wt_image picture = test_render(&stage, 1);
        for (int k = 0; k < 4; k++)
            assert_near(*test_pixel(&picture, k % 2 ? 13 : 2, k / 2 ? 13 : 2), cases[i].red[k],
                        2e-3);
        wt_image_release(&picture);
    }
}

static void opacity_chooses_how_a_surface_is_seen_through(void **state) {
    (void)state;
    assert_ok(usd_load("", USD_MATERIAL("float inputs:opacity = 0.25", "") CARD));
    assert_int_equal(model_material(0)->alpha_mode, WT_ALPHA_BLEND);
    assert_floats(model_material(0)->base_color, 0.18, 0.18, 0.18, 0.25);
    assert_ok(usd_load("", USD_MATERIAL("float inputs:opacityThreshold = 0.75", "") CARD));
    assert_int_equal(model_material(0)->alpha_mode, WT_ALPHA_MASK);
    assert_near(model_material(0)->alpha_cutoff, 0.75, 0);
    assert_ok(usd_load("", USD_MATERIAL("float inputs:opacity = 0", "") CARD));
    assert_near(model_material(0)->transmission, 1, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(one_scene_as_gltf_and_as_usd_gives_one_picture),
        scratch_test(a_lens_is_the_same_in_any_unit),
        scratch_test(a_cube_looks_the_same_in_either_hand),
        scratch_test(a_domes_pole_is_where_usdlux_puts_it),
        scratch_test(lights_have_their_documented_units),
        scratch_test(shaping_follows_usdlux_for_every_estimator),
        scratch_test(textures_give_their_values),
        scratch_test(opacity_chooses_how_a_surface_is_seen_through),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

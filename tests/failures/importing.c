// Scenarios for each importer, on small files that use as much of their format as they can.
#include "base/hash.h"
#include "base/memory.h"
#include "failures/scenarios.h"
#include "support/gltf.h"

#include <meshoptimizer.h>
#include <stdio.h>

static void expect_lists(const wt_asset *asset) {
    uint64_t hash = 0;
    for (wt_asset_list list = 0; list < WT_ASSET_LIST_COUNT; list++) {
        const char *item;
        for (uint32_t i = 0; (item = wt_asset_item(asset, list, i)); i++) {
            hash += wt_hash_bytes(list, item, strlen(item)); // threads list files in any order
            hash += list == WT_ASSET_FILES && wt_asset_has_read(asset, item);
        }
    }
    const wt_asset_node *node;
    for (uint32_t i = 0; (node = wt_asset_node_at(asset, i)); i++)
        hash = wt_hash_bytes(hash, node->name, strlen(node->name));
    sweep_expect(&hash, sizeof hash);
}

static void load_and_pose(void *path) {
    wt_load_options options = gltf_options;
    options.allow_missing = true;
    options.asset_root = ".";
    wt_asset *asset;
    ATTEMPT(wt_asset_open(path, &options, &asset, error));
    fault_spare(true);
    expect_lists(asset);
    fault_spare(false);
    expect_scene(wt_asset_scene(asset));
    for (int seconds = 1; seconds <= 2 && wt_asset_duration(asset) > 0; seconds++) {
        ATTEMPT(wt_asset_set_time(asset, seconds, error));
        expect_scene(wt_asset_scene(asset));
    }
    wt_asset_destroy(asset);
}

static void write_accessors(void) {
    gltf_triangle();                                            // 0
    FLOATS(2, 0, 0, 1, 0, 0, 1);                                // 1: UVs
    FLOATS(3, 0, 0, 1, 0, 0, 1, 0, 0, 1);                       // 2: normals, offsets
    FLOATS(4, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0);              // 3: weights, turns
    INDICES(0, 1, 2);                                           // 4
    FLOATS(1, 0, 1, 2);                                         // 5: times
    FLOATS(16, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1); // 6
    gltf_view((uint8_t[12]){0}, 12, NULL);
    gltf_accessor("'bufferView':7,'componentType':5121,'type':'VEC4','count':3"); // 7: joints
    gltf_accessor(
        "'componentType':5126,'type':'VEC3','count':3,'sparse':{'count':2,"
        "'indices':{'bufferView':4,'componentType':5125},'values':{'bufferView':0}}"); // 8
    uint8_t packed[2048];
    size_t size =
        meshopt_encodeVertexBuffer(packed, sizeof packed, (float[9]){[3] = 1, [7] = 1}, 3, 12);
    char members[256];
    snprintf(members, sizeof members,
             "'extensions':{'EXT_meshopt_compression':{'buffer':0,'byteLength':%zu,'count':3,"
             "'byteOffset':244,'byteStride':12,'mode':'ATTRIBUTES'}}",
             size);
    gltf_view(packed, size, NULL);
    gltf_view("", 0, members);
    gltf_accessor("'bufferView':9,'componentType':5126,'type':'VEC3','count':3"); // 9
    FLOATS(3, 0, 0, 0, 1, 0, 0, 0, 1, 0, 9, 9, 9); // 10: with a vertex to drop
}

static void gltf(void **state) {
    (void)state;
    write_accessors();
    gltf_write_pixel("Pixel.png", 128);
    gltf_options.variant = "V";
    gltf_write(
        "a.gltf",
        "'extensionsUsed':['EXT_unknown'],'scenes':[{'name':'S','nodes':[0,3,4,5,6]}],"
        "'extensions':{'KHR_lights_punctual':{'lights':[{'type':'point','name':'L'}]},"
        "'KHR_materials_variants':{'variants':[{'name':'V'}]}},"
        "'images':[{'uri':'pi%%78el.png'},{'uri':'gone.png'},"
        "{'uri':'data:image/png;base64,UGYgMSAxIC0xCgAAgD8='}],"
        "'textures':[{'source':0},{'source':1},{'source':2}],"
        "'materials':[{'name':'A','normalTexture':{'index':0},'emissiveTexture':{'index':1}},"
        "{'pbrMetallicRoughness':{'baseColorTexture':{'index':2}}},{'extensions':{"
        "'KHR_materials_pbrSpecularGlossiness':{'specularGlossinessTexture':{'index':0}}}}],"
        "'cameras':[{'name':'C','type':'perspective','perspective':{'yfov':0.71234567890123456,"
        "'znear':0.1}}],"
        "'meshes':[{'name':'M','weights':[0.5],'primitives':[{'attributes':{'POSITION':0,"
        "'TEXCOORD_0':1,'NORMAL':2,'COLOR_0':3,'JOINTS_0':7,'WEIGHTS_0':3},'indices':4,"
        "'material':0,'targets':[{'POSITION':8,'NORMAL':2}]}]},"
        "{'primitives':[{'attributes':{'POSITION':0,'TEXCOORD_0':1,'NORMAL':2},'material':0},"
        "{'attributes':{'POSITION':9,'TEXCOORD_0':1},'mode':5,'material':0,'extensions':"
        "{'KHR_materials_variants':{'mappings':[{'material':1,'variants':[0]}]}}},"
        "{'attributes':{'POSITION':0,'TEXCOORD_0':1},'material':2},"
        "{'attributes':{'POSITION':10},'indices':4},{'attributes':{'POSITION':0},'mode':1}]}],"
        "'skins':[{'joints':[1],'inverseBindMatrices':6}],"
        "'nodes':[{'name':'root','children':[1,2]},{'name':'joint','mesh':1},{'mesh':0,'skin':0},"
        "{'camera':0},{'extensions':{'KHR_lights_punctual':{'light':0}}},"
        "{'mesh':1,'extensions':{'EXT_mesh_gpu_instancing':{'attributes':{'TRANSLATION':0,"
        "'ROTATION':3}}}},{'mesh':0}],"
        "'animations':[{'name':'Play','samplers':[{'input':5,'output':0},{'input':5,'output':5}],"
        "'channels':[{'sampler':0,'target':{'node':1,'path':'translation'}},"
        "{'sampler':0,'target':{'node':3,'path':'translation'}},"
        "{'sampler':0,'target':{'node':4,'path':'translation'}},"
        "{'sampler':0,'target':{'node':5,'path':'translation'}},"
        "{'sampler':1,'target':{'node':2,'path':'weights'}}]}]");
    sweep_briefly(load_and_pose, "a.gltf");
}

static void draco(void **state) {
    (void)state;
    const struct __attribute__((packed)) {
        uint8_t start[25];
        float positions[9];
    } stream = {"DRACO\2\2\1\0\0\0\1\3\1\2\0\1\1\1\0\11\3\0\7", {[3] = 2, [7] = 3}};
    gltf_view(&stream, sizeof stream, NULL);
    gltf_accessor("'componentType':5126,'type':'VEC3','count':3");
    gltf_accessor("'componentType':5123,'type':'SCALAR','count':3");
    wt_status status =
        gltf_load("'nodes':[{'mesh':0}],'meshes':[{'primitives':[{'attributes':{'POSITION':0},"
                  "'indices':1,'extensions':{'KHR_draco_mesh_compression':{'bufferView':0,"
                  "'attributes':{'POSITION':7}}}}]}]");
    if (status == WT_ERROR_UNSUPPORTED) skip();
    sweep(load_and_pose, "scene.glb");
}

static void meshes(void **state) {
    (void)state;
    gltf_write_pixel("t.png", 128);
    gltf_write_pixel("u.png", 64);
    scratch_write_text("a.mtl",
                       "newmtl A\nKd 1 0 0\nmap_Kd -s 2 2 t.png\nmap_d u.png\nnorm t.png\n"
                       "newmtl B\nmap_Ns t.png\nmap_Pm u.png\nbump u.png\nmap_Ke gone.png\n"
                       "newmtl C\nmap_Pr t.png\nmap_Ks u.png\nmap_d t.png\nodd 1\n");
    scratch_write_text("a.obj",
                       "mtllib a.mtl gone.mtl\nv 0 0 0 1 0 0\nv 2 0 0 0 1 0\n"
                       "v 0.5 0.5 0 0 0 1\nv 0 2 0 1 1 1\nv 0 0 1.0000000000000000000001e0\n"
                       "vt 0 0\nvt 1 0\nvt 0 1\nvn 0 0 1\no first\nusemtl A\ns 1\n"
                       "f 1/1 2/2 3/3 4/1\nf 1/1 2/2 \\\n5/3\ng second\nusemtl B\n"
                       "f 1/1/1 2/2/1 4/3/1\nusemtl C\nf 1/1 2/2 5/3\nusemtl D\nf 1 2 4\n"
                       "l 1 2\n");
    sweep(load_and_pose, "a.obj");
    scratch_write_text("a.ply", "ply\nformat ascii 1.0\ncomment TextureFile t.png\n"
                                "element vertex 4\nproperty float x\nproperty float y\n"
                                "property float z\nproperty float nx\nproperty float ny\n"
                                "property float nz\nproperty uchar red\nproperty uchar green\n"
                                "property uchar blue\nelement face 1\n"
                                "property list uchar int vertex_indices\n"
                                "property list uchar float texcoord\nend_header\n"
                                "0 0 0 0 0 1 1 2 3\n2 0 0 0 0 1 1 2 3\n.5 .5 0 0 0 1 1 2 3\n"
                                "0 2 0 0 0 1 1 2 3\n4 0 1 2 3 8 0 0 1 0 1 1 0 1\n");
    sweep(load_and_pose, "a.ply");
    scratch_write_text("a.stl", "solid a\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\n"
                                "vertex 1 0 0\nvertex 0 1 0\nendloop\nendfacet\nendsolid\n");
    sweep(load_and_pose, "a.stl");
    const struct __attribute__((packed)) {
        char header[80];
        uint32_t count;
        float numbers[12];
        uint16_t color;
    } binary = {"", 1, {[6] = 1, [10] = 1}, 0x801f};
    scratch_write("b.stl", &binary, sizeof binary);
    sweep(load_and_pose, "b.stl");
}

#ifdef WT_HAS_USD
#define SQUARE                                                                                     \
    "point3f[] points = [(-1,-1,0), (1,-1,0), (1,1,0), (-1,1,0)]\n int[] faceVertexCounts = [4]\n" \
    "int[] faceVertexIndices = [0,1,2,3]\n texCoord2f[] primvars:st = [(0,0), (1,0), (1,1), "      \
    "(0,1)] (interpolation = 'faceVarying')\n"
#define TEXTURE(name, file)                                                                        \
    "def Shader '" name "' { token info:id = 'UsdUVTexture'\n asset inputs:file = @" file "@\n"    \
    "float3 outputs:rgb\n float outputs:r\n float4 inputs:bias = (0.1,0,0,0)\n}\n"
#define BOUND "rel material:binding = </M>\n"
#define IDENTITY "[((1,0,0,0), (0,1,0,0), (0,0,1,0), (0,0,0,1))]\n"

// Several small stages, since each failure loads one again.
// clang-format off
static const char *const stages[] = {
    "def Material 'M' { token outputs:surface.connect = </M/S.outputs:surface>\n"
    "def Shader 'S' { token info:id = 'UsdPreviewSurface'\n token outputs:surface\n"
    "color3f inputs:diffuseColor.connect = </M/A.outputs:rgb>\n"
    "normal3f inputs:normal.connect = </M/A.outputs:rgb>\n"
    "float inputs:opacity.connect = </M/B.outputs:r>\n"
    "float inputs:roughness.connect = </M/B.outputs:r>\n}\n"
    TEXTURE("A", "t.png") TEXTURE("B", "u.<UDIM>.png") "}\n"
    "def Mesh 'A' {" SQUARE "token subdivisionScheme = 'none'\n"
    "def GeomSubset 'S' { token familyName = 'materialBind'\n int[] indices = [0]\n" BOUND "}\n}",

    "def Mesh 'Smooth' {" SQUARE "color3f[] primvars:displayColor = [(1,0,0), (0,1,0), (0,0,1), "
    "(1,1,1)] (interpolation = 'vertex')\n}",

    "def Mesh 'Cage' {" SQUARE "}",

    "def 'V' (references = @b.usda@</T>\n instanceable = true\n variantSets = 'v') {\n"
    "variantSet 'v' = { 'x' {}\n}\n}\n def BasisCurves 'H' {}",

    "def PointInstancer 'I' { rel prototypes = </I/A>\n def Cube 'A' {}\n"
    "int[] protoIndices.timeSamples = {0: [0], 1: [0,0]}\n"
    "point3f[] positions.timeSamples = {0: [(1,0,0)], 1: [(2,0,0), (3,0,0)]}\n"
    "color3f[] primvars:displayColor = [(1,0,0), (0,1,0)] (interpolation = 'vertex')\n}",

    "def Material 'M' { token outputs:surface.connect = </M/S.outputs:surface>\n"
    "def Shader 'S' { token info:id = 'UsdPreviewSurface'\n token outputs:surface\n"
    "float inputs:roughness.timeSamples = {0: 0, 1: 1}\n}\n}\n def Cube 'A' {" BOUND "}",

    "def SkelRoot 'R' { def Skeleton 'S' (apiSchemas = ['SkelBindingAPI']) {\n"
    "token[] joints = ['a']\n rel skel:animationSource = </R/Play>\n"
    "matrix4d[] bindTransforms = " IDENTITY "matrix4d[] restTransforms = " IDENTITY "}\n"
    "def SkelAnimation 'Play' { token[] joints = ['a']\n half3[] scales = [(1,1,1)]\n"
    "float3[] translations.timeSamples = {0: [(0,0,0)], 2: [(1,0,0)]}\n"
    "quatf[] rotations = [(1,0,0,0)]\n}\n"
    "def Mesh 'Skin' (apiSchemas = ['SkelBindingAPI']) {" SQUARE
    "token subdivisionScheme = 'none'\n rel skel:skeleton = </R/S>\n"
    "int[] primvars:skel:jointIndices = [0,0,0,0] (interpolation = 'vertex')\n"
    "float[] primvars:skel:jointWeights = [1,1,1,1] (interpolation = 'vertex')\n}\n}",

    "def Camera 'C' { float focalLength.timeSamples = {0: 20, 2: 80}\n}\n"
    "def DomeLight 'D' { asset inputs:texture:file = @t.png@\n}\n"
    "def RectLight 'E' { asset inputs:texture:file = @t.png@\n}\n"
    "def CylinderLight 'F' { float inputs:intensity.timeSamples = {0: 1, 2: 2}\n}\n"
    "def SphereLight 'G' { float inputs:exposure.timeSamples = {0: 1, 2: 2}\n}"};
// clang-format on

static void usd(void **state) {
    (void)state;
    gltf_write_pixel("t.png", 128);
    gltf_write_pixel("u.1001.png", 64);
    gltf_write_json("b.usda", "#usda 1.0\ndef Xform 'T' { def Sphere 'S' {}\n}");
    for (size_t i = WT_COUNT(stages); i-- > 0;) {
        char text[2048];
        snprintf(text, sizeof text, "#usda 1.0\n(\ntimeCodesPerSecond = 1\n)\n%s\n", stages[i]);
        gltf_write_json("a.usda", text);
        gltf_options.subdivision = strstr(text, "Smooth") != NULL;
        gltf_options.variant = strstr(text, "variantSet") ? "/V:v=x" : NULL;
        sweep_briefly(load_and_pose, "a.usda");
    }
}
#else
static void usd(void **state) {
    (void)state;
    skip();
}
#endif

int run_importing(void) {
    const struct CMUnitTest tests[] = {gltf_test(gltf), gltf_test(draco), gltf_test(meshes),
                                       gltf_test(usd)};
    return cmocka_run_group_tests_name("importing", tests, NULL, NULL);
}

// Broken glTF files are refused with the object and the cause; what is left out is listed.
#include "base/memory.h"
#include "support/gltf.h"

#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#define ASSET "{'asset':{'version':'2.0'},"
#define ONE(primitive) "'nodes':[{'mesh':0}],'meshes':[{'name':'M','primitives':[{" primitive "}]}]"

static void broken_objects_are_named(void **state) {
    (void)state;
    gltf_triangle();
    INDICES(0, 1, 3);
    FLOATS(3, 0, 0, 1);
    FLOATS(3, 0, 0, 0, 1, NAN, 0, 0, 1, 0);
    static const char *const cases[][2] = {
        {"'nodes':[{'children':[1]},{'name':'B','children':[0]}]",
         "node 0: it is its own ancestor"},
        {"'nodes':[{'children':[0]}]", "node 0: it is its own ancestor"},
        {"'nodes':[{'children':[2]},{'children':[2]},{}]", "node 1: its child, node 2, is already"},
        {"'nodes':[{'name':'N','mesh':4}]", "node 0 \"N\": \"mesh\": index 4 is out of range"},
        {"'nodes':[{'children':[-1]}]", "node 0: \"children\" must be a whole number"},
        {"'nodes':[{'scale':[1,1]}]", "\"scale\" has 2 numbers, but needs 3"},
        {"'nodes':[{'scale':[1,1,1e60]}]", "fit a 32-bit float"},
        {"'nodes':[7]", "item 0 of \"nodes\" must be an object"},
        {"'scenes':[{'nodes':[0]}]", "scene 0: \"nodes\": index 0 is out of range"},
        {"'scene':1,'scenes':[{}]", "\"scene\": index 1"},
        {"'nodes':[{'camera':0}],'cameras':[{'perspective':{'yfov':0}}]", "camera 0: "},
        {ONE("'attributes':{'POSITION':0},'indices':1"),
         "mesh \"M\": index 3, but only 3 vertices"},
        {ONE("'attributes':{'POSITION':0},'indices':0"), "accessor 0 has 3 components"},
        {ONE("'attributes':{'POSITION':0,'NORMAL':2}"), "primitive 0: NORMAL has 1 elements"},
        {ONE("'attributes':{'POSITION':3}"), "the position of vertex 1 is not finite"},
        {ONE("'attributes':{'POSITION':0},'material':0"), "primitive 0: \"material\": index 0"},
        {ONE("'attributes':{'POSITION':0},'mode':7"), "\"mode\" 7 is unknown"},
        {TRIANGLE ",'materials':[{'alphaMode':'GHOST'}]",
         "material 0: \"alphaMode\" has the unknown"},
        {TRIANGLE ",'materials':[{'normalTexture':{'index':2}}]",
         "normalTexture: \"index\": index 2"},
        {TRIANGLE
         ",'materials':[{'normalTexture':{'index':0}}],'textures':[{'source':0,'sampler':1}],"
         "'images':[{'uri':'a.png'}]",
         "texture 0: \"sampler\": index 1"},
    };
    for (size_t i = 0; i < WT_COUNT(cases); i++)
        assert_fails(gltf_load("%s", cases[i][0]), WT_ERROR_INVALID_DATA, cases[i][1]);
}

static void broken_documents_are_refused(void **state) {
    (void)state;
#define FOUR_BYTES ASSET "'buffers':[{'uri':'data:;base64,AAAAAA==','byteLength':4}],"
    static const struct {
        const char *json, *message;
        wt_status status;
    } cases[] = {
        {"", "the file is empty", WT_ERROR_INVALID_DATA},
        {"{'asset':{'vers", "truncated JSON at line 1", WT_ERROR_INVALID_DATA},
        {"[]", "not a glTF file", WT_ERROR_INVALID_DATA},
        {"\xff\xfe{", "UTF-16", WT_ERROR_INVALID_DATA},
        {"{'asset':{'version':'1.0'}}", "glTF version 1.0", WT_ERROR_UNSUPPORTED},
        {ASSET "'extensionsRequired':['X_new']}", "requires the unsupported extension X_new",
         WT_ERROR_UNSUPPORTED},
        {ASSET "'buffers':[{'uri':'gone.bin'}]}", "buffer 0: \"gone.bin\": no such file",
         WT_ERROR_NOT_FOUND},
        {ASSET "'buffers':[{'uri':'a%00b'}]}", "%00", WT_ERROR_INVALID_DATA},
        {ASSET "'buffers':[{'uri':'data:;base64,A*'}]}", "not valid base64", WT_ERROR_INVALID_DATA},
        {ASSET "'buffers':[{'uri':'data:,abc','byteLength':4}]}", "buffer 0: truncated",
         WT_ERROR_INVALID_DATA},
        {ASSET "'buffers':[{}],'bufferViews':[{'buffer':0}]}", "buffer 0 is missing",
         WT_ERROR_INVALID_DATA},
        {FOUR_BYTES "'bufferViews':[{'buffer':0,'byteOffset':1,'byteLength':4}]}",
         "bufferView 0: it ends at byte 5", WT_ERROR_INVALID_DATA},
        {FOUR_BYTES "'bufferViews':[{'buffer':0,'byteLength':4}],'accessors':[{'bufferView':0,"
                    "'componentType':5126,'type':'VEC2','count':1}]}",
         "accessor 0: it ends at byte 8", WT_ERROR_INVALID_DATA},
    };
    gltf_options.allow_missing = true;
    for (size_t i = 0; i < WT_COUNT(cases); i++) {
        gltf_write_json("a.gltf", cases[i].json);
        assert_fails(gltf_open("a.gltf"), cases[i].status, cases[i].message);
    }
}

static void every_truncation_of_a_glb_is_refused(void **state) {
    (void)state;
    gltf_triangle();
    gltf_write("a.glb", "'materials':[{}]," TRIANGLE);
    assert_ok(gltf_open("a.glb"));
    size_t size;
    free(scratch_read("a.glb", &size));
    while (size-- > 4) {
        assert_int_equal(truncate("a.glb", (off_t)size), 0);
        assert_fails(gltf_open("a.glb"), WT_ERROR_INVALID_DATA, "truncated");
    }
}

static void count_line(void *user, wt_log_level level, const char *message) {
    assert_int_equal(level, WT_LOG_WARNING);
    assert_null(strchr(message, '\n'));
    ++*(int *)user;
}

static void what_is_left_out_is_said_once_and_fails_under_strict(void **state) {
    (void)state;
    gltf_triangle();
    int lines = 0;
    gltf_options.log = (wt_log){count_line, &lines};
    assert_ok(
        gltf_load("'extensionsUsed':['X_a','KHR_xmp'],'extras':{'extensions':{'X_no':{}}},"
                  "'nodes':[{'mesh':0,'extensions':{'X_a':{},'X_%%s\\n':{}}},{'mesh':0}],'meshes':["
                  "{'primitives':["
                  "{'attributes':{'POSITION':0},'mode':0},{'attributes':{'POSITION':0},'mode':1},"
                  "{'attributes':{'POSITION':0},'mode':3},{'attributes':{'POSITION':0}}]}]"));
    assert_int_equal(lines, 4);
    assert_ignored(4, "points in mesh 0");
    assert_ignored(4, "lines in mesh 0");
    assert_ignored(4, "extension X_a");
    assert_ignored(4, "extension X_%s?");
    assert_int_equal(wt_scene_count(gltf_scene).instances, 2);
    gltf_options.strict = true;
    assert_fails(gltf_open("scene.glb"), WT_ERROR_UNSUPPORTED, "--strict forbids ignoring lines");
}

// Each of these claims gigabytes. The process's peak memory shows that none was decoded.
static void small_files_that_claim_much_are_refused_unread(void **state) {
    (void)state;
    struct rusage before, after;
    getrusage(RUSAGE_SELF, &before);
    gltf_triangle();
    gltf_accessor("'componentType':5126,'type':'VEC3','count':1000000000");
    gltf_accessor("'componentType':5126,'type':'VEC3','count':16000000");
    gltf_accessor("'componentType':5126,'type':'SCALAR','count':1000000000");
#define COPIES(accessor)                                                                           \
    "'materials':[{}]," TRIANGLE_MESH ",'nodes':[{'mesh':0,'extensions':"                          \
    "{'EXT_mesh_gpu_instancing':{'attributes':{'SCALE':" #accessor "}}}}]"
    assert_fails(gltf_load(ONE("'attributes':{'POSITION':1}")), WT_ERROR_LIMIT, "would expand");
    assert_fails(gltf_load(COPIES(1)), WT_ERROR_LIMIT, "16777216 instances");
    assert_fails(gltf_load(COPIES(2)), WT_ERROR_LIMIT, "would expand");
    assert_fails(
        gltf_load("'nodes':[{}],'animations':[{'samplers':[{'input':3,'output':1}],'channels':"
                  "[{'sampler':0,'target':{'node':0,'path':'scale'}}]}]"),
        WT_ERROR_LIMIT, "would expand");

    // The header of a lossless WebP of 8192 x 8192, which alone is allowed, three times over.
    scratch_write("a.webp", "RIFF\x16\0\0\0WEBPVP8L\x0a\0\0\0\x2f\xff\xdf\xff\x07\0\0\0\0\0", 30);
    assert_fails(
        gltf_load(
            TRIANGLE
            ",'images':[{'uri':'a.webp'},{'uri':'a.webp'},{'uri':'a.webp'}],"
            "'textures':[{'source':0},{'source':1},{'source':2}],'materials':[{'normalTexture':"
            "{'index':0},'emissiveTexture':{'index':1},'pbrMetallicRoughness':{'baseColorTexture':{"
            "'index':2}}}]"),
        WT_ERROR_LIMIT, "would expand");

    char deep[5001] = "";
    assert_fails(gltf_load("'extras':%s", (char *)memset(deep, '[', sizeof deep - 1)),
                 WT_ERROR_LIMIT, "nests deeper");
    FILE *many = fopen("many.gltf", "w");
    assert_non_null(many);
    for (int i = 0; i <= 1 << 23; i++) fputs("{}", many);
    fclose(many);
    assert_fails(gltf_open("many.gltf"), WT_ERROR_LIMIT, "8388608 objects");
    assert_int_equal(truncate("scene.glb", (off_t)33 << 30), 0);
    assert_fails(gltf_open("scene.glb"), WT_ERROR_LIMIT, "32 GiB");
    gltf_view("", 0,
              "'extensions':{'EXT_meshopt_compression':{'buffer':0,'byteLength':4,'byteStride':256,"
              "'count':1e9}}");
    assert_fails(gltf_load("'nodes':[]"), WT_ERROR_LIMIT, "bufferView 1");
    getrusage(RUSAGE_SELF, &after);
    long kilobytes = after.ru_maxrss - before.ru_maxrss;
#ifdef __SANITIZE_THREAD__
    kilobytes /= 5; // each byte has four of shadow
#endif
    assert_true(kilobytes < 50 * 1024);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        gltf_test(broken_objects_are_named),
        gltf_test(broken_documents_are_refused),
        gltf_test(every_truncation_of_a_glb_is_refused),
        gltf_test(what_is_left_out_is_said_once_and_fails_under_strict),
        gltf_test(small_files_that_claim_much_are_refused_unread),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

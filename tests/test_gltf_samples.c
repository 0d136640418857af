// Khronos's sample models, where they are at hand.
#include "io/gltf/geometry.h"
#include "io/mesh/tangents.h"
#include "support/gltf.h"

#include <glob.h>
#include <string.h>
#include <unistd.h>

#define SAMPLES WT_SHARED_DIRECTORY "/gltf/"

static void need_samples(void) {
    if (access(SAMPLES, R_OK) != 0) skip();
}

// A model's encodings lie side by side, so each is compared with the one before it.
static void every_sample_loads_whole_and_its_encodings_agree(void **state) {
    (void)state;
    need_samples();
    glob_t found;
    assert_int_equal(glob(SAMPLES "*/*/*.gl*", 0, NULL, &found), 0);
    wt_scene_extent last = {0};
    gltf_options.time = 0.4;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *path = found.gl_pathv[i];
        gltf_options.strict = !strstr(path, "PrimitiveMode"); // these hold points and lines
        wt_status status = gltf_open(path);
        if (status == WT_ERROR_UNSUPPORTED && strstr(test_error.message, "draco module")) continue;
        assert_ok(status);
        wt_scene_extent extent = wt_scene_measure(gltf_scene);
        assert_true(extent.triangles > 0);
        bool same = i && !strncmp(path, found.gl_pathv[i - 1],
                                  strlen(SAMPLES) + strcspn(path + strlen(SAMPLES), "/") + 1);
        for (int axis = 0; same && last.triangles && axis < 3; axis++) {
            double tolerance = 0.005 * (last.upper[0] - last.lower[0]);
            assert_int_equal(extent.triangles, last.triangles);
            assert_near(extent.lower[axis], last.lower[axis], tolerance);
            assert_near(extent.upper[axis], last.upper[axis], tolerance);
        }
        last = extent;
    }
    globfree(&found);
}

// This model's tangents are Blender's, which come from MikkTSpace.
static void generated_tangents_match_an_exporters(void **state) {
    (void)state;
    need_samples();
    assert_ok(gltf_open(SAMPLES "NormalTangentMirrorTest/glTF-Binary/NormalTangentMirrorTest.glb"));
    const wt_mesh_desc *given = gltf_mesh(0);
    wt_mesh_desc bare = *given;
    bare.tangents = NULL;
    wt_mesh made;
    assert_ok(wt_mesh_copy(&bare, &made, &test_error));
    assert_ok(wt_mesh_add_tangents(&made, 0, &test_error));
    for (size_t c = 0; c < (size_t)given->triangle_count * 3; c++)
        for (size_t i = 0; i < 4; i++)
            assert_near(made.desc.tangents[made.desc.indices[c] * 4 + i],
                        given->tangents[given->indices[c] * 4 + i], 1e-3);
    wt_mesh_release(&made);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        gltf_test(every_sample_loads_whole_and_its_encodings_agree),
        gltf_test(generated_tangents_match_an_exporters),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

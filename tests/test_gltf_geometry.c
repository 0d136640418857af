// Accessors, primitive modes, compression and generated tangents.
#include "base/vector.h"
#include "support/gltf.h"

#include <meshoptimizer.h>
#include <stdio.h>

#define ONE(primitive) "'nodes':[{'mesh':0}],'meshes':[{'primitives':[{" primitive "}]}]"
#define NORMAL_MAPPED                                                                              \
    "'images':[{'uri':'a.png'}],'textures':[{'source':0}],"                                        \
    "'materials':[{'normalTexture':{'index':0,'texCoord':%d}},{}],"

static void interleaved_and_normalised_data_is_converted(void **state) {
    (void)state;
    const struct {
        int16_t position[4];
        int8_t normal[4];
        uint8_t color[4];
        uint16_t uv[2];
    } vertices[3] = {{{-300, 2, 3}, {-128, 0, 127}, {255, 51, 0}, {65535, 13107}}};
    gltf_view(vertices, sizeof vertices, "'byteStride':20");
    gltf_accessor("'bufferView':0,'componentType':5122,'type':'VEC3','count':3");
    gltf_accessor("'bufferView':0,'byteOffset':8,'componentType':5120,'type':'VEC3','count':3,"
                  "'normalized':true");
    gltf_accessor("'bufferView':0,'byteOffset':12,'componentType':5121,'type':'VEC3','count':3,"
                  "'normalized':true");
    gltf_accessor("'bufferView':0,'byteOffset':16,'componentType':5123,'type':'VEC2','count':3,"
                  "'normalized':true");
    gltf_view((uint8_t[]){2, 0, 1}, 3, NULL);
    gltf_accessor("'bufferView':1,'componentType':5121,'type':'SCALAR','count':3");
    assert_ok(gltf_load(
        ONE("'attributes':{'POSITION':0,'NORMAL':1,'COLOR_0':2,'TEXCOORD_0':3},'indices':4")));
    assert_corner(0, 1, -300, 2, 3);
    assert_floats(gltf_mesh(0)->normals, -1, 0, 1);
    assert_floats(gltf_mesh(0)->colors, 1, 0.2, 0, 1);
    assert_floats(gltf_mesh(0)->uvs[0], 1, 0.2);
}

static void sparse_values_replace_data_or_zeros(void **state) {
    (void)state;
    gltf_triangle();
    gltf_view((uint16_t[]){0, 2, 1}, 6, NULL);
    gltf_view((float[]){7, 8, 9, 4, 5, 6}, 24, NULL);
#define SPARSE(offset)                                                                             \
    "'componentType':5126,'type':'VEC3','count':3,'sparse':{'count':2,'values':{'bufferView':2},"  \
    "'indices':{'bufferView':1,'componentType':5123,'byteOffset':" #offset "}}"
    gltf_accessor("'bufferView':0," SPARSE(0));
    gltf_accessor(SPARSE(0));
    assert_ok(gltf_load(ONE("'attributes':{'POSITION':1,'NORMAL':2}")));
    assert_floats(gltf_mesh(0)->positions, 7, 8, 9, 1, 0, 0, 4, 5, 6);
    assert_floats(gltf_mesh(0)->normals, 7, 8, 9, 0, 0, 0, 4, 5, 6);
    gltf_accessor(SPARSE(2));
    assert_fails(gltf_load("'nodes':[]"), WT_ERROR_INVALID_DATA,
                 "accessor 3: sparse: its indices do not rise");
}

static void strips_and_fans_keep_their_winding(void **state) {
    (void)state;
    FLOATS(3, 0, 0, 0, 1, 0, 0, 2, 0, 0, 3, 0, 0, 4, 0, 0);
    assert_ok(gltf_load(ONE("'attributes':{'POSITION':0},'mode':5")));
    assert_int_equal(gltf_mesh(0)->triangle_count, 3);
    assert_floats(gltf_mesh(0)->indices, 0, 1, 2, 1, 3, 2, 2, 3, 4);
    INDICES(4, 3, 2, 1, 0);
    assert_ok(gltf_load(ONE("'attributes':{'POSITION':0},'mode':6,'indices':1")));
    assert_floats(gltf_mesh(0)->indices, 3, 2, 4, 2, 1, 4, 1, 0, 4);
}

static void equal_primitives_share_a_mesh(void **state) {
    (void)state;
    gltf_triangle();
    assert_ok(gltf_load("'materials':[{},{}],'nodes':[{'mesh':0},{'mesh':0},{'mesh':1}],'meshes':["
                        "{'primitives':[{'attributes':{'POSITION':0},'material':0}]},"
                        "{'primitives':[{'attributes':{'POSITION':0},'material':1}]}]"));
    assert_int_equal(wt_scene_count(gltf_scene).meshes, 1);
    assert_ptr_equal(gltf_material(0), gltf_material(1));
    assert_ptr_not_equal(gltf_material(0), gltf_material(2));
}

static void a_primitive_keeps_only_its_part_of_a_shared_vertex_list(void **state) {
    (void)state;
    static float positions[1000][3];
    for (int i = 0; i < 1000; i++) positions[i][0] = (float)i;
    gltf_floats(3, 1000, positions[0]);
    INDICES(900, 5, 70, 70, 5, 999);
    INDICES(900, 5, 1000);
    assert_ok(gltf_load(ONE("'attributes':{'POSITION':0},'indices':1")));
    assert_int_equal(gltf_mesh(0)->vertex_count, 4);
    assert_corner(0, 0, 900, 0, 0);
    assert_corner(0, 5, 999, 0, 0);
    assert_fails(gltf_load(ONE("'attributes':{'POSITION':0},'indices':2")), WT_ERROR_INVALID_DATA,
                 "mesh 0: primitive 0: index 1000, but only 1000 vertices");
}

static void meshopt_views_are_decoded(void **state) {
    (void)state;
    uint8_t packed[2048];
    const uint32_t exponential[9] = {[3] = 0xff000003, [7] = 0x02000001}; // 3 / 2 and 1 * 4
    size_t size = meshopt_encodeVertexBuffer(packed, sizeof packed, exponential, 3, 12);
    size_t more =
        meshopt_encodeIndexSequence(packed + size, sizeof packed - size, (uint32_t[]){2, 1, 0}, 3);
    gltf_view(packed, size + more, NULL);
    char members[256];
    const char *format = "'extensions':{'EXT_meshopt_compression':{'buffer':0,'byteOffset':%zu,"
                         "'byteLength':%zu,'count':3,%s}}";
    snprintf(members, sizeof members, format, (size_t)0, size,
             "'byteStride':12,'mode':'ATTRIBUTES','filter':'EXPONENTIAL'");
    gltf_view("", 0, members);
    snprintf(members, sizeof members, format, size, more, "'byteStride':2,'mode':'INDICES'");
    gltf_view("", 0, members);
    gltf_accessor("'bufferView':1,'componentType':5126,'type':'VEC3','count':3");
    gltf_accessor("'bufferView':2,'componentType':5123,'type':'SCALAR','count':3");
    assert_ok(gltf_load(ONE("'attributes':{'POSITION':0},'indices':1")));
    assert_corner(0, 0, 0, 4, 0);
    assert_corner(0, 1, 1.5, 0, 0);
    snprintf(members, sizeof members, format, size, more, "'byteStride':3,'mode':'INDICES'");
    gltf_view("", 0, members);
    assert_fails(gltf_load("'nodes':[]"), WT_ERROR_INVALID_DATA, "bufferView 3: meshopt's mode");
}

// A sequential, unquantised Draco mesh of one triangle.
static void draco_is_decoded_and_its_claims_are_checked(void **state) {
    (void)state;
    struct {
        uint8_t header[11], connectivity[6], attributes[8];
        float positions[9];
    } __attribute__((packed)) stream = {{'D', 'R', 'A', 'C', 'O', 2, 2, 1, 0, 0, 0},
                                        {1, 3, 1, 2, 0, 1},
                                        {1, 1, 0, 9, 3, 0, 7, 0},
                                        {0, 0, 0, 2, 0, 0, 0, 3, 0}};
    gltf_view(&stream, sizeof stream, NULL);
    stream.connectivity[0] = 100;
    gltf_view(&stream, sizeof stream, NULL);
    gltf_accessor("'componentType':5126,'type':'VEC3','count':3");
    gltf_accessor("'componentType':5123,'type':'SCALAR','count':3");
#define DRACO                                                                                      \
    ONE("'attributes':{'POSITION':0},'indices':1,'extensions':{'KHR_draco_mesh_compression':"      \
        "{'bufferView':%d,'attributes':{'POSITION':%d}}}")
    wt_status status = gltf_load(DRACO, 0, 7);
    if (status == WT_ERROR_UNSUPPORTED) skip();
    assert_ok(status);
    assert_corner(0, 0, 0, 3, 0);
    assert_corner(0, 2, 2, 0, 0);
    assert_fails(gltf_load(DRACO, 0, 6), WT_ERROR_INVALID_DATA, "an attribute is missing");
    assert_fails(gltf_load(DRACO, 1, 7), WT_ERROR_INVALID_DATA, "states more triangles");
}

static const float *tangent_at(uint32_t corner) {
    return gltf_mesh(0)->tangents + (size_t)gltf_mesh(0)->indices[corner] * 4;
}

// Two triangles share the edge on the Y axis. UV set 0 is mirrored there, and set 1 bends there.
static void tangents_split_at_mirrors_and_are_weighted_by_angle(void **state) {
    (void)state;
    gltf_write_pixel("a.png", 128);
    FLOATS(3, 0, 0, 0, 1, 0, 0, 0, 1, 0, -1, 1, 0);
    FLOATS(3, 0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1);
    FLOATS(2, 0, 1, 1, 1, 0, 0, 1, 0);
    FLOATS(2, 0, 1, 1, 1, 0, 0, -1, 1);
    INDICES(0, 1, 2, 0, 2, 3);
#define QUAD                                                                                       \
    ONE("'attributes':{'POSITION':0,%s'TEXCOORD_0':2,'TEXCOORD_1':3},'indices':4,'material':%d")
    for (int flat = 0; flat < 2; flat++) {
        const char *normals = flat ? "" : "'NORMAL':1,";
        assert_ok(gltf_load(NORMAL_MAPPED QUAD, 0, normals, 0));
        for (uint32_t c = 0; c < 6; c++)
            assert_floats(tangent_at(c), c < 3 ? 1 : -1, 0, 0, c < 3 ? 1 : -1);

        // At the origin (1, 0) counts for 90 degrees, and (1, -1) / sqrt 2 for 45.
        assert_ok(gltf_load(NORMAL_MAPPED QUAD, 1, normals, 0));
        double x = 2 + M_SQRT1_2, y = -M_SQRT1_2;
        assert_floats(tangent_at(0), x / hypot(x, y), y / hypot(x, y), 0, 1);
        assert_floats(tangent_at(3), x / hypot(x, y), y / hypot(x, y), 0, 1);
        assert_floats(tangent_at(1), 1, 0, 0, 1);
        assert_corner(0, 5, -1, 1, 0);
    }
    assert_ok(gltf_load(NORMAL_MAPPED QUAD, 0, "'NORMAL':1,", 1));
    assert_null(gltf_mesh(0)->tangents);
}

static void tangents_of_random_and_degenerate_faces_are_sound(void **state) {
    (void)state;
    enum { VERTICES = 40, CORNERS = 900 };
    uint64_t seed = 1;
    float values[3][VERTICES * 3];
    uint32_t indices[CORNERS];
    for (int a = 0; a < 3; a++) {
        for (int i = 0; i < VERTICES * 3; i++)
            values[a][i] = floorf((float)test_random(&seed) * 3) - 1;
        gltf_floats(a == 2 ? 2 : 3, VERTICES, values[a]);
    }
    for (int i = 0; i < CORNERS; i++) indices[i] = (uint32_t)(test_random(&seed) * VERTICES);
    gltf_indices(CORNERS, indices);
    gltf_write_pixel("a.png", 128);
    assert_ok(gltf_load(
        NORMAL_MAPPED ONE(
            "'attributes':{'POSITION':0,'NORMAL':1,'TEXCOORD_0':2},'indices':3,'material':0"),
        0));
    for (uint32_t c = 0; c < CORNERS; c++) {
        const float *p = values[0] + indices[c] * 3;
        assert_corner(0, c, p[0], p[1], p[2]);
        wt_vec3 tangent = wt_vec3_load(tangent_at(c));
        float length = wt_vec3_length(tangent);
        assert_near(length, length < 0.5f ? 0 : 1, 1e-5);
        assert_near(wt_vec3_dot(tangent, wt_vec3_load(values[1] + indices[c] * 3)), 0, 1e-4);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        gltf_test(interleaved_and_normalised_data_is_converted),
        gltf_test(sparse_values_replace_data_or_zeros),
        gltf_test(strips_and_fans_keep_their_winding),
        gltf_test(equal_primitives_share_a_mesh),
        gltf_test(a_primitive_keeps_only_its_part_of_a_shared_vertex_list),
        gltf_test(meshopt_views_are_decoded),
        gltf_test(draco_is_decoded_and_its_claims_are_checked),
        gltf_test(tangents_split_at_mirrors_and_are_weighted_by_angle),
        gltf_test(tangents_of_random_and_degenerate_faces_are_sound),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

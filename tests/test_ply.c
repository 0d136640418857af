// PLY in each encoding, with what scanners add to it.
#include "base/memory.h"
#include "support/model.h"

#include <stdio.h>
#include <string.h>

#define XYZ "property float x\nproperty float y\nproperty float z\n"
#define INDICES "property list uchar int vertex_indices\n"
#define HEAD "ply\nformat ascii 1.0\nelement vertex 3\n" XYZ
#define POINTS "end_header\n0 0 0\n1 0 0\n0 1 0\n"

enum { TEXT, LITTLE, BIG, QUADS = 40 };

static void put(FILE *out, int encoding, const void *value, size_t size, double number) {
    if (encoding == TEXT) fprintf(out, "%g ", number);
    for (size_t i = 0; i < size && encoding != TEXT; i++)
        fputc(((const char *)value)[encoding == BIG ? size - 1 - i : i], out);
}

#define PUT(type, number) put(out, encoding, &(type){(type)(number)}, sizeof(type), number)

// A row of unit squares, with its faces before its vertices and properties that mean nothing.
static char *make_strip(int encoding, const char *newline, size_t *size) {
    char *bytes;
    FILE *out = open_memstream(&bytes, size);
    const char *formats[] = {"format ascii 1.0", "format binary_little_endian 1.0",
                             "format binary_big_endian 1.0"};
    const char *lines[] = {"ply",
                           formats[encoding],
                           "comment a strip",
                           "obj_info none",
                           "element face 40",
                           "property short flags",
                           "property list ushort uint vertex_index",
                           "element vertex 82",
                           "property double x",
                           "property int8 y",
                           "property float z",
                           "property list uchar float extra",
                           "property uchar red",
                           "property uchar green",
                           "property uchar blue",
                           "property float nx",
                           "property float ny",
                           "property float nz",
                           "property float s",
                           "property float t",
                           "element edge 0",
                           "end_header"};
    for (size_t i = 0; i < WT_COUNT(lines); i++) fprintf(out, "%s%s", lines[i], newline);
    for (int i = 0; i < QUADS; i++) {
        PUT(int16_t, -1), PUT(uint16_t, 4);
        for (int k = 0; k < 4; k++) PUT(uint32_t, 2 * i + ((int[]){0, 2, 3, 1})[k]);
        if (encoding == TEXT) fputs(newline, out);
    }
    for (int i = 0; i < 2 * QUADS + 2; i++) {
        PUT(double, i >> 1), PUT(int8_t, i % 2 - 1), PUT(float, 0.5), PUT(uint8_t, i % 2);
        if (i % 2) PUT(float, 9);
        PUT(uint8_t, 128), PUT(uint8_t, 0), PUT(uint8_t, 255);
        for (int k = 0; k < 5; k++) PUT(float, ((float[]){0, 0, 1, 0.5f, 0.25f})[k]);
        if (encoding == TEXT) fputs(newline, out);
    }
    fclose(out);
    return bytes;
}

static void encodings_give_one_mesh(void **state) {
    (void)state;
    for (int i = 0; i < 6; i++) {
        size_t size;
        char *bytes = make_strip(i / 2, i % 2 ? "\r\n" : "\n", &size);
        scratch_write("a.PLY", bytes, size);
        assert_ok(model_open("a.PLY", NULL));
        const wt_mesh_desc *mesh = model_mesh(0);
        assert_near(model_area(false), QUADS, 0);
        assert_floats(model_at(mesh, positions, 3, 6 * QUADS - 5), QUADS, -1, 0.5);
        assert_floats(model_at(mesh, colors, 4, 100), 0.2159, 0, 1, 1);
        assert_floats(model_at(mesh, normals, 3, 100), 0, 0, 1);
        assert_floats(model_at(mesh, uvs[0], 2, 100), 0.5, 0.75);
        assert_string_equal(model_ignored(), "");
        for (size_t cut = 0; cut < size - 8; cut += 197) {
            scratch_write("cut.ply", bytes, cut);
            assert_fails(model_open("cut.ply", NULL), WT_ERROR_INVALID_DATA, "cut.ply: ");
        }
        free(bytes);
    }
}

static void faces_may_have_colours(void **state) {
    (void)state;
    assert_ok(model_load("a.ply",
                         HEAD "element face 3\n" INDICES
                              "property float red\nproperty float green\nproperty float blue\n"
                              "element edge 1\nproperty int a\n" POINTS
                              "3 0 1 2 1 0 0\n\n2 0 1 0 0 0\n3 2 1 0 0 .50196 0\n7"));
    assert_floats(model_at(model_mesh(0), colors, 4, 2), 1, 0, 0);
    assert_floats(model_at(model_mesh(0), colors, 4, 3), 0, 0.2159, 0);
    assert_string_equal(model_ignored(),
                        "faces with fewer than three corners; the element \"edge\"; ");
}

static void faces_may_choose_among_textures(void **state) {
    (void)state;
    const char *text =
        HEAD "comment TextureFile a.pfm\ncomment TextureFile b c.pfm\nelement face 3\n" INDICES
             "property list uchar float texcoord\nproperty int texnumber\n" POINTS
             "3 0 1 2 6 0 0 1 0 0 1 1\n3 0 1 2 6 0 0 1 0 .5 .25 0\n3 0 1 2 0 -1\n";
    scratch_write_text("a.pfm", "Pf 1 1 -1\naaaa");
    assert_fails(model_load("a.ply", text), WT_ERROR_NOT_FOUND, "b c.pfm");
    scratch_write_text("b c.pfm", "Pf 2 1 -1\naaaabbbb");
    assert_ok(model_load("a.ply", text));
    assert_floats(model_at(model_mesh(0), uvs[0], 2, 2), 0.5, 0.75);
    assert_int_equal(wt_scene_get_image(model_scene, model_material(1)->textures[0].image)->width,
                     2);
    assert_int_equal(model_material(2)->textures[0].image.generation, 0);
}

static void faults_name_the_record(void **state) {
    (void)state;
    const char *cases[][2] = {
        {HEAD "element face 1\n" INDICES POINTS "3 0 1 3\n",
         "a.ply: face 0 of 1: index 3, but only 3 vertices"},
        {HEAD "element face 1\n" INDICES POINTS "3 0 1 -1\n", "index -1"},
        {HEAD "element face 1\n" INDICES POINTS "3 0 1 2 1\n", "more values"},
        {HEAD "element face 1\n" INDICES POINTS "4000000000 0 1 2\n", "a list of 4000000000"},
        {HEAD "element face 4000000000\n" INDICES POINTS "3 0 1 2\n",
         "face 1 of 4000000000: the file is truncated"},
        {HEAD "element face 1\n" INDICES "end_header\n0 0 0\nnan 0 0\n0 1 0\n3 0 1 2\n",
         "vertex 1 of 3: a position is not finite"},
        {"ply\nformat binary_big_endian 1.0\nelement vertex 999999999999\n" XYZ "end_header\n",
         "truncated"},
        {"ply\nelement a 999999999999\nend_header\n", "no element \"vertex\""},
        {HEAD "property half w\n", "line 7: \"half\" is not a type"},
        {HEAD "element face -1\n", "no valid count"},
        {HEAD "element\u00A0face 1\n", "line 7: \"element\u00A0face\" is no keyword"},
        {"solid\n", "no PLY file"},
    };
    for (size_t i = 0; i < WT_COUNT(cases); i++)
        assert_fails(model_load("a.ply", cases[i][0]), WT_ERROR_INVALID_DATA, cases[i][1]);
    assert_fails(model_load("a.ply", HEAD POINTS), WT_ERROR_UNSUPPORTED, "3 vertices but no faces");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(encodings_give_one_mesh), scratch_test(faces_may_have_colours),
        scratch_test(faces_may_choose_among_textures), scratch_test(faults_name_the_record)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

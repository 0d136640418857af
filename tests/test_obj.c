// OBJ geometry, as exporters write it and as it breaks.
#include "base/vector.h"
#include "io/mesh/polygon.h"
#include "support/model.h"

#include <stdio.h>
#include <string.h>

#define SQUARE "v 0 0 0\nv 2 0 0\nv 2 2 0\nv 0 2 0\n"

static void spellings_give_one_mesh(void **state) {
    (void)state;
    const char *spellings[] = {
        SQUARE "vt 0 0\nvt 1 .25\nvn 0 0 1\nf 1/1/1 2/2/1 3/1/1 4/1/1\n",
        "\xEF\xBB\xBFv 0 0 0\r\n# C:\\models\\\r\nv 2. 0 0 1\r\nv\t2e0  +2 0 # here\r\n\r\n  v 0 "
        "\\\r\n2 0\r\n"
        "vt 0\r\nvt 1 0.25 0\r\nvn 0 0 1\r\nf -4/-2/-1 -3/-1/-1 \\ \r\n -2/-2/-1 -1/-2/-1 # "
        "quad\r\n\x1A",
        "F 1/1/1 2/2/1 3/1/1 4/1/1\rV 0 0 0\rV 2 0 0\rV 2 2 0\rV 0 2 0\rVT 0 0\rVT 1 .25\rVN 0 0 1",
    };
    for (size_t i = 0; i < WT_COUNT(spellings); i++) {
        assert_ok(model_load(i ? "My Model.OBJ" : "a.obj", spellings[i]));
        const wt_mesh_desc *mesh = model_mesh(0);
        assert_int_equal(mesh->vertex_count, 4);
        assert_near(model_area(false), 4, 0);
        assert_floats(model_at(mesh, positions, 3, 1), 2, 0, 0);
        assert_floats(model_at(mesh, uvs[0], 2, 1), 1, 0.75);
        assert_floats(model_at(mesh, normals, 3, 5), 0, 0, 1);
        assert_true(model_material(0)->double_sided);
        assert_string_equal(model_ignored(), "");
    }
}

static void corners_may_lack_parts(void **state) {
    (void)state;
    assert_ok(
        model_load("a.obj", SQUARE "vt nan 1\nvn 0 1 0\nf 1//1 2/0/1 3//1\nf 1/1 3/1/ 4//\n"));
    assert_floats(model_at(model_mesh(0), normals, 3, 0), 0, 1, 0);
    assert_floats(model_at(model_mesh(0), normals, 3, 3), 0, 0, 0);
    assert_floats(model_at(model_mesh(0), uvs[0], 2, 3), 0, 0);
}

// Enough text for many pieces, so that state and negative indices cross their borders.
static void pieces_join_up(void **state) {
    (void)state;
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    for (int i = 0; i < 300; i++) {
        if (i % 50 == 0) fprintf(out, "o part %d\n", i / 50 % 3);
        fprintf(out, "v %d 0 0\nv %d \\\n0 \\\n0\nv %d 1 0%s\nf -3 \\\n-2 -1\n", i, i + 1, i,
                i == 299 ? " 1 0 0" : "");
    }
    fclose(out);
    assert_ok(model_load("a.obj", text));
    free(text);
    assert_int_equal(wt_scene_count(model_scene).instances, 3);
    assert_string_equal(model_mesh(2)->name, "part 2");
    assert_int_equal(model_mesh(2)->triangle_count, 100);
    assert_near(model_area(false), 150, 0);
    assert_floats(model_at(model_mesh(2), positions, 3, 299), 299, 1, 0);
    assert_floats(model_at(model_mesh(2), colors, 4, 299), 1, 0, 0, 1);
    assert_floats(model_at(model_mesh(0), colors, 4, 0), 1, 1, 1, 1);
}

static wt_status load_polygon(const double (*points)[2], size_t count) {
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    for (size_t i = 0; i < count; i++) fprintf(out, "v %.9g %.9g 0\n", points[i][0], points[i][1]);
    fputc('f', out);
    for (size_t i = 0; i < count; i++) fprintf(out, " %zu", i + 1);
    fclose(out);
    wt_status status = model_load("a.obj", text);
    free(text);
    return status;
}

// Tries every starting corner and both windings.
static void assert_covers(const double (*points)[2], size_t count) {
    double area = 0, turned[64][2];
    for (size_t i = 0; i < count; i++)
        area += (points[i][0] * points[(i + 1) % count][1] -
                 points[i][1] * points[(i + 1) % count][0]) /
                2;
    for (size_t start = 0; start < 2 * count; start++) {
        bool backwards = start >= count;
        for (size_t i = 0; i < count; i++)
            memcpy(turned[i], points[(backwards ? start - i : start + i) % count], sizeof *turned);
        assert_ok(load_polygon(turned, count));
        assert_near(model_area(backwards), area, 1e-4);
        assert_near(model_area(!backwards), 0, 1e-4);
    }
}

static void concave_faces_are_covered_exactly(void **state) {
    (void)state;
    const double dart[][2] = {{0, 0}, {2, 1}, {4, 0}, {2, 4}};
    const double comb[][2] = {{0, 0}, {1, 0}, {3, 0}, {5, 0}, {5, 3}, {4, 3}, {4, 1}, {3, 1},
                              {3, 3}, {3, 3}, {2, 3}, {2, 1}, {1, 1}, {1, 3}, {0, 3}};
    const double holes[][2] = {{0, 0}, {1, 1}, {1, 2}, {2, 2}, {2, 1}, {1, 1}, {0, 0}, {5, 0},
                               {4, 1}, {3, 1}, {3, 2}, {4, 2}, {4, 1}, {5, 0}, {5, 3}, {0, 3}};
    assert_covers(dart, WT_COUNT(dart));
    assert_covers(comb, WT_COUNT(comb));
    assert_covers(holes, WT_COUNT(holes));
    uint64_t seed = 7;
    for (size_t count = 5; count < 25; count += 3) {
        double star[24][2];
        for (size_t i = 0; i < count; i++) {
            double radius = 0.2 + test_random(&seed), angle = 2 * WT_PI * (double)i / (double)count;
            star[i][0] = radius * cos(angle), star[i][1] = radius * sin(angle);
        }
        assert_covers(star, count);
    }
}

static void only_concave_faces_have_a_limit(void **state) {
    (void)state;
    enum { COUNT = WT_MAX_CONCAVE_CORNERS + 2 };
    static double points[COUNT][2];
    for (int i = 0; i < COUNT; i++)
        points[i][0] = cos(2 * WT_PI * i / COUNT), points[i][1] = sin(2 * WT_PI * i / COUNT);
    assert_ok(load_polygon(points, COUNT));
    assert_near(model_area(false), WT_PI, 1e-3);
    points[5][0] = 0;
    assert_fails(load_polygon(points, COUNT), WT_ERROR_LIMIT, "a concave face has 10002 corners");
}

static void smoothing_groups_share_normals(void **state) {
    (void)state;
#define ROOF "v 0 1 0\nv 0 1 1\nv 1 0 1\nv 1 0 0\nv -1 0 0\nv -1 0 1\n"
    assert_ok(model_load("a.obj", ROOF "s 1\ng a\nf 1 2 3 4\ng b\nf 1 5 6 2\n"));
    assert_floats(model_at(model_mesh(0), normals, 3, 0), 0, 1, 0);
    assert_floats(model_at(model_mesh(0), normals, 3, 1), 0, 1, 0);
    assert_floats(model_at(model_mesh(1), normals, 3, 1), -sqrt(0.5), sqrt(0.5), 0);
    assert_ok(model_load("a.obj", ROOF "s 1\nf 1 2 3 4\ns 2\nf 1 5 6 2\n"));
    assert_floats(model_at(model_mesh(0), normals, 3, 0), sqrt(0.5), sqrt(0.5), 0);
    assert_ok(model_load("a.obj", ROOF "s off\nf 1 2 3 4\nf 1 5 6 2\n"));
    assert_null(model_mesh(0)->normals);
}

static void vertex_colours_are_srgb(void **state) {
    (void)state;
    assert_ok(model_load("a.obj", "v 0 0 0 0.50196 0 1\nv 1 0 0 1 1 1\nv 0 1 0 1 1 1\nf 1 2 3\n"));
    assert_floats(model_mesh(0)->colors, 0.2159, 0, 1, 1);
    assert_floats(model_material(0)->base_color, 1, 1, 1, 1);
    assert_ok(model_load("a.obj", "v 0 0 0 128 0 255\nv 1 0 0 1 1 1\nv 0 1 0 1 1 1\nf 1 2 3\n"));
    assert_floats(model_mesh(0)->colors, 0.2159, 0, 1, 1);
}

static void map_coordinates_keep_millimetres(void **state) {
    (void)state;
    assert_ok(model_load(
        "a.obj",
        "v 500000.001 4000000 9\nv 500000.003 4000000 9\nv 500000.001 4000000.002 9\nf 1 2 3\n"));
    assert_near(model_area(false), 2e-6, 1e-10);
    assert_near(wt_scene_measure(model_scene).lower[1], 4000000, 0.5);
}

static void what_is_not_drawn_is_listed(void **state) {
    (void)state;
    assert_ok(model_load("a.obj", SQUARE "l 1 2\nl 2 3\np 1\ncstype bezier\nf 1 2\nf 1 2 3\nusemtl "
                                         "None\nf 1 3 4\nusemtl x\nf 1 1 1\n"));
    assert_string_equal(
        model_ignored(),
        "faces with fewer than three corners; lines; material \"x\", which no material "
        "file defines; points; the statement \"cstype\"; ");
}

static void faults_name_the_line(void **state) {
    (void)state;
    const char *cases[][2] = {
        {SQUARE "f 1 2 5\n", "a.obj: line 5: index 5, but only 4 vertices"},
        {SQUARE "f 1 2 -5\nv 1 1 1\n", "line 5: index -5, but only 4 vertices"},
        {SQUARE "f 0 1 2\n", "indices start at 1"},
        {SQUARE "f 1/1 2/1 3/1\n", "only 0 texture coordinates"},
        {SQUARE "f 1 2 3.5\n", "\"3.5\" is not a face's corner"},
        {SQUARE "f 1 2 x\n", "\"x\" is not a face's corner"},
        {SQUARE "f 1 2 3\nf 1 3", "line 6: the file is truncated"},
        {"\r\n\r\nv 1,5 0 0\r\n", "line 3: \"1,5\" is not a number; export with decimal points"},
        {"v 1 2", "line 1: a number is missing"},
        {"v nan 0 1e39\n", "not finite"},
        {"", "no vertices"},
        {"<html>\n", "no vertices"},
    };
    for (size_t i = 0; i < WT_COUNT(cases); i++)
        assert_fails(model_load("a.obj", cases[i][0]), WT_ERROR_INVALID_DATA, cases[i][1]);
    assert_fails(model_load("a.obj", SQUARE), WT_ERROR_UNSUPPORTED, "4 vertices but no faces");
    scratch_write("a.obj", "\xFF\xFEv\0 \0", 6);
    assert_fails(model_open("a.obj", NULL), WT_ERROR_INVALID_DATA, "UTF-16");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(spellings_give_one_mesh),
        scratch_test(corners_may_lack_parts),
        scratch_test(pieces_join_up),
        scratch_test(concave_faces_are_covered_exactly),
        scratch_test(only_concave_faces_have_a_limit),
        scratch_test(smoothing_groups_share_normals),
        scratch_test(vertex_colours_are_srgb),
        scratch_test(map_coordinates_keep_millimetres),
        scratch_test(what_is_not_drawn_is_listed),
        scratch_test(faults_name_the_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

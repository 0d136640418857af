// STL as text and as binary, which its first word does not tell apart.
#include "support/model.h"

#include <string.h>

#define FACET                                                                                      \
    "facet normal 0 0 1\n outer loop\n  vertex 0 0 0\n  vertex 2 0 0\n  vertex 0 1 0\n "           \
    "endloop\nendfacet\n"

static wt_status load_binary(const char *header, uint32_t stated, size_t held, uint16_t color) {
    char bytes[84 + 20 * 50] = {0};
    memset(bytes, ' ', 80);
    memcpy(bytes, header, strnlen(header, 80));
    memcpy(bytes + 80, &stated, 4);
    for (size_t i = 0; i < held; i++) {
        memcpy(bytes + 84 + 50 * i, (float[]){NAN, 0, 0, 0, 0, 0, 2, 0, 0, 0, 1, 0}, 48);
        memcpy(bytes + 84 + 50 * i + 48, &color, 2);
    }
    scratch_write("a.stl", bytes, 84 + 50 * held);
    return model_open("a.stl", NULL);
}

static void text_may_hold_several_solids(void **state) {
    (void)state;
    assert_ok(model_load("A.STL",
                         "\xEF\xBB\xBF solid vertex facet\n" FACET FACET FACET FACET
                         "endsolid vertex\nSOLID\r\n"
                         "FACET NORMAL 1.#QNAN 0 0 OUTER LOOP VERTEX 0 0 0 VERTEX 2.0E+000 0 0 "
                         "VERTEX 0 1 0 ENDLOOP ENDFACET\r\nENDSOLID\r\n\r\n"));
    assert_near(model_area(false), 5, 0);
    assert_null(model_mesh(0)->normals);
    assert_true(model_material(0)->double_sided);
}

static void binary_may_start_with_solid(void **state) {
    (void)state;
    assert_ok(load_binary("solid part", 20, 20, 0));
    assert_near(model_area(false), 20, 0);
    assert_null(model_mesh(0)->colors);
    assert_ok(load_binary("", 0, 3, 0));
    assert_near(model_area(false), 3, 0);
    assert_ok(load_binary("", 2, 3, 0));
    assert_string_equal(model_ignored(), "data after the stated number of facets; ");
}

static void both_colour_conventions_are_read(void **state) {
    (void)state;
    assert_ok(load_binary("", 1, 1, 0x801F));
    assert_floats(model_mesh(0)->colors, 0, 0, 1, 1);
    assert_ok(load_binary("COLOR=\x80\xFF\xFF\xFF", 1, 1, 0x001F));
    assert_floats(model_mesh(0)->colors, 1, 0, 0, 1);
    assert_ok(load_binary("COLOR=\x80\xFF\xFF\xFF", 1, 1, 0x8000));
    assert_floats(model_mesh(0)->colors, 0.2159, 1, 1, 1);
}

static void broken_files_are_refused(void **state) {
    (void)state;
    assert_fails(load_binary("solid", 4000000000, 2, 0), WT_ERROR_INVALID_DATA,
                 "states 4000000000 facets, but holds 2");
    assert_fails(model_load("a.stl", "solid\n" FACET), WT_ERROR_INVALID_DATA, "truncated");
    assert_fails(model_load("a.stl", "solid\n" FACET "vertex 1 1 1\nendsolid"),
                 WT_ERROR_INVALID_DATA, "not 3 each");
    assert_fails(model_load("a.stl", "solid\nvertex 1 x 1\n"), WT_ERROR_INVALID_DATA,
                 "line 2: \"x\"");
    assert_fails(model_load("a.stl", "solid\nendsolid\n"), WT_ERROR_INVALID_DATA, "no faces");
    assert_fails(model_load("a.stl", ""), WT_ERROR_INVALID_DATA, "truncated");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(text_may_hold_several_solids), scratch_test(binary_may_start_with_solid),
        scratch_test(both_colour_conventions_are_read), scratch_test(broken_files_are_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

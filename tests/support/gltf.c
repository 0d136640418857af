#include "support/gltf.h"

#include "base/memory.h"
#include "wavetrace/image_file.h"

#include <stdio.h>
#include <string.h>

wt_asset *gltf_asset;
wt_scene *gltf_scene;
wt_load_options gltf_options;

typedef WT_ARRAY(char) buffer;

static struct {
    buffer data, views, accessors;
    int view_count, accessor_count;
} file;

static void append(buffer *to, const void *bytes, size_t size) {
    assert_true(wt_array_reserve(to, to->count + size + 1));
    if (size) memcpy(to->items + to->count, bytes, size);
    to->count += size;
    to->items[to->count] = '\0';
}

static void append_list(buffer *to, const char *format, va_list arguments) {
    char *text;
    assert_true(vasprintf(&text, format, arguments) >= 0);
    for (char *c = text; (c = strchr(c, '\''));) *c = '"';
    append(to, text, strlen(text));
    free(text);
}

__attribute__((format(printf, 2, 3))) static void print(buffer *to, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    append_list(to, format, arguments);
    va_end(arguments);
}

int gltf_enter(void **state) {
    gltf_options = wt_load_defaults();
    append(&file.data, "", 0);
    append(&file.views, "", 0);
    append(&file.accessors, "", 0);
    return scratch_enter(state);
}

int gltf_leave(void **state) {
    wt_asset_destroy(gltf_asset);
    gltf_asset = NULL;
    free(file.data.items);
    free(file.views.items);
    free(file.accessors.items);
    memset(&file, 0, sizeof file);
    return scratch_leave(state);
}

int gltf_view(const void *bytes, size_t size, const char *members) {
    print(&file.views, "%s{'buffer':0,'byteOffset':%zu,'byteLength':%zu%s%s}",
          file.view_count ? "," : "", file.data.count, size, members ? "," : "",
          members ? members : "");
    append(&file.data, bytes, size);
    append(&file.data, "\0\0\0", -size % 4);
    return file.view_count++;
}

int gltf_accessor(const char *members) {
    print(&file.accessors, "%s{%s}", file.accessor_count ? "," : "", members);
    return file.accessor_count++;
}

static int add_words(int component, int width, size_t count, const void *values) {
    static const char *const types[] = {"", "SCALAR", "VEC2", "VEC3", "VEC4", [16] = "MAT4"};
    char members[128];
    snprintf(members, sizeof members, "'bufferView':%d,'componentType':%d,'type':'%s','count':%zu",
             gltf_view(values, count * width * 4, NULL), component, types[width], count);
    return gltf_accessor(members);
}

int gltf_floats(int width, size_t count, const float *values) {
    return add_words(5126, width, count, values);
}

int gltf_indices(size_t count, const uint32_t *values) {
    return add_words(5125, 1, count, values);
}

void gltf_triangle(void) {
    FLOATS(3, 0, 0, 0, 1, 0, 0, 0, 1, 0);
}

void gltf_write(const char *path, const char *members) {
    bool binary = strcasestr(path, ".glb");
    buffer json = {0}, glb = {0};
    print(&json,
          "{'asset':{'version':'2.0'},\n'buffers':[{%s'byteLength':%zu}],\n'bufferViews':[%s],\n"
          "'accessors':[%s],\n%s}",
          binary ? "" : "'uri':'data.bin',", file.data.count, file.views.items,
          file.accessors.items, members);
    append(&json, "   ", -json.count % 4);
    append(&glb,
           (uint32_t[]){0x46546c67, 2, 28 + json.count + file.data.count, json.count, 0x4e4f534a},
           20);
    append(&glb, json.items, json.count);
    append(&glb, (uint32_t[]){file.data.count, 0x4e4942}, 8);
    append(&glb, file.data.items, file.data.count);
    scratch_write(path, binary ? glb.items : json.items, binary ? glb.count : json.count);
    if (!binary) scratch_write("data.bin", file.data.items, file.data.count);
    free(json.items);
    free(glb.items);
}

void gltf_write_json(const char *path, const char *json) {
    buffer text = {0};
    print(&text, "%s", json);
    scratch_write_text(path, text.items);
    free(text.items);
}

void gltf_write_pixel(const char *path, uint8_t code) {
    wt_image image = {1, 1, 3, WT_PIXEL_U8, (uint8_t[]){code, code, code}};
    assert_ok(wt_image_save("pixel.png", &image, &test_error));
    size_t size;
    char *bytes = scratch_read("pixel.png", &size);
    remove("pixel.png");
    scratch_write(path, bytes, size);
    free(bytes);
}

wt_status gltf_open(const char *path) {
    wt_asset_destroy(gltf_asset);
    wt_status status = wt_asset_open(path, &gltf_options, &gltf_asset, &test_error);
    gltf_scene = gltf_asset ? wt_asset_scene(gltf_asset) : NULL;
    assert_true((status == WT_OK) == (gltf_asset != NULL));
    if (status != WT_OK) assert_memory_equal(test_error.message, path, strlen(path));
    return status;
}

wt_status gltf_load(const char *format, ...) {
    buffer members = {0};
    va_list arguments;
    va_start(arguments, format);
    append_list(&members, format, arguments);
    va_end(arguments);
    gltf_write("scene.glb", members.items);
    free(members.items);
    return gltf_open("scene.glb");
}

const wt_instance_desc *gltf_instance(uint32_t index) {
    assert_true(index < wt_scene_count(gltf_scene).instances);
    return wt_scene_get_instance(gltf_scene, wt_scene_instance_at(gltf_scene, index));
}

const wt_mesh_desc *gltf_mesh(uint32_t instance) {
    return wt_scene_get_mesh(gltf_scene, gltf_instance(instance)->mesh);
}

const wt_material_desc *gltf_material(uint32_t instance) {
    return wt_scene_get_material(gltf_scene, gltf_instance(instance)->material);
}

void assert_ignored(uint32_t count, const char *text) {
    assert_int_equal(wt_asset_count(gltf_asset, WT_ASSET_IGNORED), count);
    for (uint32_t i = 0; i < count; i++)
        if (strstr(wt_asset_item(gltf_asset, WT_ASSET_IGNORED, i), text)) return;
    if (count) fail_msg("no ignored line holds \"%s\"", text);
}

void gltf_corner(uint32_t instance, uint32_t corner, double world[3]) {
    const wt_mesh_desc *mesh = gltf_mesh(instance);
    const float *p = mesh->positions + (size_t)mesh->indices[corner] * 3;
    for (int i = 0; i < 3; i++) {
        const double *row = gltf_instance(instance)->transform.m[i];
        world[i] = row[0] * p[0] + row[1] * p[1] + row[2] * p[2] + row[3];
    }
}

// Scenarios that need no device: scenes, options, overrides and picture files.
#include "base/hash.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "failures/scenarios.h"
#include "wavetrace/wavetrace.h"

#include <stdatomic.h>
#include <unistd.h>
#include <webp/encode.h>

static void mix(uint64_t *hash, const void *bytes, size_t size) {
    if (bytes) *hash = wt_hash_bytes(*hash, bytes, size);
}

static void mix_name(uint64_t *hash, const char *name) {
    if (name) mix(hash, name, strlen(name));
}

static void mix_image(uint64_t *hash, const wt_image *image) {
    if (image) mix(hash, image->pixels, wt_image_bytes(image));
}

static void mix_mesh(uint64_t *hash, const wt_mesh_desc *mesh) {
    const float *streams[] = {mesh->positions, mesh->normals, mesh->tangents,
                              mesh->colors,    mesh->uvs[0],  mesh->uvs[1]};
    const size_t widths[] = {3, 3, 4, 4, 2, 2};
    for (size_t i = 0; i < WT_COUNT(streams); i++)
        mix(hash, streams[i], widths[i] * sizeof(float) * mesh->vertex_count);
    mix(hash, mesh->indices, 3 * sizeof(uint32_t) * mesh->triangle_count);
    mix_name(hash, mesh->name);
}

static void mix_properties(uint64_t *hash, const wt_scene *scene) {
    const wt_property *p;
    for (uint32_t i = 0; (p = wt_property_at(i)); i++) {
        const void *object;
        for (uint32_t k = 0; (object = wt_scene_object(scene, p->kind, k)); k++) {
            double values[WT_MAX_PROPERTY_VALUES];
            wt_property_read(p, object, values);
            mix(hash, values, p->count * sizeof *values);
            mix_name(hash, wt_scene_object_name(scene, p->kind, k));
        }
    }
}

static uint64_t hash_scene(const wt_scene *scene) {
    wt_scene_counts counts = wt_scene_count(scene);
    uint64_t hash = wt_hash_bytes(0, &counts, sizeof counts);
    mix_properties(&hash, scene);
    for (uint32_t i = 0; i < counts.instances; i++) {
        const wt_instance_desc *instance =
            wt_scene_get_instance(scene, wt_scene_instance_at(scene, i));
        const wt_material_desc *material = wt_scene_get_material(scene, instance->material);
        mix_mesh(&hash, wt_scene_get_mesh(scene, instance->mesh));
        for (int slot = 0; material && slot < WT_TEXTURE_SLOT_COUNT; slot++)
            mix_image(&hash, wt_scene_get_image(scene, material->textures[slot].image));
    }
    for (uint32_t i = 0; i < counts.cameras; i++) {
        const wt_camera_desc *camera = wt_scene_get_camera(scene, wt_scene_camera_at(scene, i));
        mix(&hash, &camera->transform, sizeof camera->transform);
        mix_name(&hash, camera->name);
    }
    const wt_environment_desc *environment = wt_scene_get_environment(scene);
    mix(&hash, environment->color, sizeof environment->color);
    mix_image(&hash, wt_scene_get_image(scene, environment->image));
    return hash;
}

void expect_scene(const wt_scene *scene) {
    uint64_t hash = hash_scene(scene);
    sweep_expect(&hash, sizeof hash);
}

static wt_status keeps(const wt_scene *scene, uint64_t before, wt_status status) {
    if (status != WT_OK && hash_scene(scene) != before)
        fault_complain("a failed edit has an effect");
    return status;
}

#define EDIT(call)                                                                                 \
    do {                                                                                           \
        uint64_t before = hash_scene(scene);                                                       \
        ATTEMPT(keeps(scene, before, call));                                                       \
        expect_scene(scene);                                                                       \
    } while (0)

// The scene takes over the pixels, also when it fails.
static wt_status put_image(wt_scene *scene, wt_image_id *id, wt_error *error) {
    wt_image image;
    STEP(wt_image_allocate(&image, 2, 2, 4, WT_PIXEL_U8, error));
    memset(image.pixels, id->generation ? 90 : 200, wt_image_bytes(&image));
    return id->generation ? wt_scene_set_image(scene, *id, &image, error)
                          : wt_scene_add_image(scene, &image, id, error);
}

static wt_scene *build_scene(void) {
    static const float numbers[12] = {0, 0, 1, 1, 0, 1, 0, 1, 1, 1, 0, 0};
    static const uint32_t indices[] = {0, 1, 2};
    wt_scene *scene;
    ATTEMPT(wt_scene_create(&scene, error));
    wt_mesh_desc mesh = {"m",     WT_SHAPE_TRIANGLES, 3,       1,     numbers, indices, numbers,
                         numbers, {numbers},          numbers, false, false};
    wt_material_desc material = wt_material_defaults();
    wt_instance_desc instance = wt_instance_defaults();
    wt_light_desc light = wt_light_defaults();
    wt_camera_desc camera = wt_camera_defaults();
    wt_environment_desc environment = wt_environment_defaults();
    material.name = instance.name = light.name = camera.name = "old";
    wt_instance_id placed;
    wt_light_id lit;
    wt_camera_id viewed;
    EDIT(put_image(scene, &environment.image, error));
    material.textures[0].image = environment.image;
    EDIT(wt_scene_add_mesh(scene, &mesh, &instance.mesh, error));
    EDIT(wt_scene_add_material(scene, &material, &instance.material, error));
    EDIT(wt_scene_add_instance(scene, &instance, &placed, error));
    EDIT(wt_scene_add_light(scene, &light, &lit, error));
    EDIT(wt_scene_add_camera(scene, &camera, &viewed, error));
    mesh.name = material.name = instance.name = light.name = camera.name = "new";
    mesh.positions = numbers + 3;
    EDIT(put_image(scene, &environment.image, error));
    EDIT(wt_scene_set_mesh(scene, instance.mesh, &mesh, error));
    EDIT(wt_scene_set_material(scene, instance.material, &material, error));
    EDIT(wt_scene_set_instance(scene, placed, &instance, error));
    EDIT(wt_scene_set_light(scene, lit, &light, error));
    EDIT(wt_scene_set_camera(scene, viewed, &camera, error));
    EDIT(wt_scene_set_environment(scene, &environment, error));
    return scene;
}

static void edit_a_scene(void *context) {
    (void)context;
    wt_scene *scene = build_scene();
    const wt_property *roughness = wt_property_find(WT_OBJECT_MATERIAL, "roughness");
    const wt_environment_desc black = wt_environment_defaults();
    EDIT(wt_scene_set_property(scene, roughness, 0, &(double){0.25}, error));
#define REMOVE(kind)                                                                               \
    wt_##kind##_id kind;                                                                           \
    ATTEMPT(wt_scene_find_##kind(scene, "new", &kind, error));                                     \
    EDIT(wt_scene_remove_##kind(scene, kind, error))
    REMOVE(instance);
    REMOVE(mesh);
    REMOVE(material);
    REMOVE(light);
    REMOVE(camera);
    EDIT(wt_scene_set_environment(scene, &black, error));
    EDIT(wt_scene_remove_image(scene, wt_scene_image_at(scene, 0), error));
    wt_scene_destroy(scene);
}

static void scenes(void **state) {
    (void)state;
    sweep(edit_a_scene, NULL);
}

static void add_up(void *sum, size_t begin, size_t end) {
    *(atomic_size_t *)sum += end - begin;
}

// What happens once in a process would be over after a sweep's first run.
static void first_uses(void **state) {
    (void)state;
    fault_begin_trial("first uses", FAULT_LASTING, 0);
    atomic_size_t sum = 0;
    QUIETLY(wt_parallel_for(100, 1, add_up, &sum));
    fault_begin_trial("first uses", FAULT_LASTING, 0);
    wt_options options = wt_options_defaults(WT_COMMAND_RENDER);
    ATTEMPT(wt_options_set(&options, WT_COMMAND_RENDER, "fov", "12.5", error));
    fault_begin_trial("first uses", FAULT_LASTING, 0);
    wt_cluster *cluster;
    fault_enter();
    wt_status joined = wt_cluster_join(&cluster, &test_error);
    fault_end_trial();
    assert_fails(joined, WT_ERROR_OUT_OF_MEMORY, "out of host memory");
    assert_int_equal(sum, 100);
    assert_near(options.fov_degrees, 12.5, 0);
}

static void record_overrides(void *context) {
    (void)context;
    const wt_image texture = {1, 1, 4, WT_PIXEL_U8, (uint8_t[]){9, 8, 7, 255}};
    const double values[12] = {0.123456789012345678, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0};
    const wt_property *mode = wt_property_find(WT_OBJECT_MATERIAL, "alpha_mode");
    const wt_property *place = wt_property_find(WT_OBJECT_INSTANCE, "transform");
    const wt_property *intensity = wt_property_find(WT_OBJECT_LIGHT, "intensity");
    wt_overrides *overrides;
    ATTEMPT(wt_overrides_open(NULL, &overrides, error));
    ATTEMPT(wt_overrides_set(overrides, "new", mode, &(double){1}, 1, error));
    ATTEMPT(wt_overrides_set(overrides, "0", place, values, 12, error));
    ATTEMPT(wt_overrides_set(overrides, "new", intensity, values, 1, error));
    ATTEMPT(wt_overrides_set(overrides, "0", mode, &(double){2}, 1, error));
    ATTEMPT(wt_overrides_set_texture(overrides, "new", &texture, error));
    ATTEMPT(wt_overrides_set_environment(overrides, (float[]){1, 2, 3}, error));
    ATTEMPT(wt_overrides_save(overrides, "out/values.json", error));
    wt_overrides_destroy(overrides);
    fault_spare(true);
    wt_scene *scene = build_scene();
    fault_spare(false);
    ATTEMPT(wt_overrides_open("out/values.json", &overrides, error));
    ATTEMPT(wt_overrides_apply(overrides, scene, error));
    expect_scene(scene);
    wt_overrides_destroy(overrides);
    wt_scene_destroy(scene);
}

static void overrides(void **state) {
    (void)state;
    sweep(record_overrides, NULL);
}

static void expect_file(const char *path) {
    wt_image image;
    ATTEMPT(wt_image_load(path, &image, error));
    sweep_expect_image(&image, 0);
}

static void write_and_read(void *path) {
    enum { SIDE = 8, VALUES = 3 * SIDE * SIDE };
    uint8_t codes[VALUES];
    float values[VALUES];
    for (int i = 0; i < VALUES; i++) values[i] = codes[i] = (uint8_t)(i / 6);
    wt_image_format format;
    assert_ok(wt_image_format_of(path, &format, &test_error));
    bool floats = format >= WT_IMAGE_PFM;
    const wt_image image = {SIDE, SIDE, 3, floats ? WT_PIXEL_F32 : WT_PIXEL_U8,
                            floats ? (void *)values : codes};
    const wt_image_layer layers[] = {{.image = &image}, {&image, "normal", "XYZ", true}};
    const wt_image_output outputs[] = {
        {path, layers, 1 + (format == WT_IMAGE_EXR), &(wt_image_attribute){"a", "b"}, 1, "c", NULL},
        {.path = "link.txt", .text = "text"}};
    ATTEMPT(wt_image_check_output(path, error));
    ATTEMPT(wt_image_save_all(outputs, WT_COUNT(outputs), error));
    expect_file(path);
    ATTEMPT(wt_file_check_output("out/report", error));
    ATTEMPT(wt_file_save("out/report", "text", 4, error));
    ATTEMPT(wt_file_save("/dev/null", "text", 4, error));
}

// Files that are saved together are replaced together.
static wt_status replace_pair(const char *text, wt_error *error) {
    const wt_image_output outputs[] = {{.path = "one", .text = text},
                                       {.path = "two", .text = text}};
    fault_enter();
    wt_status status = wt_image_save_all(outputs, WT_COUNT(outputs), error);
    fault_spare(true);
    char *one = scratch_read("one", NULL), *two = scratch_read("two", NULL);
    fault_spare(false);
    if (strcmp(one, two) != 0 || (strcmp(one, text) == 0) != (status == WT_OK))
        fault_complain("the files hold \"%s\" and \"%s\"", one, two);
    free(one);
    free(two);
    return status;
}

static void replace_files(void *context) {
    (void)context;
    ATTEMPT(replace_pair("new", error));
    ATTEMPT(replace_pair("old", error));
}

static void read_only(void *path) {
    expect_file(path);
}

static void pictures(void **state) {
    (void)state;
    assert_int_equal(symlink("out/linked.txt", "link.txt"), 0);
    scratch_write_text("one", "old");
    scratch_write_text("two", "old");
    sweep(replace_files, NULL);
    sweep(write_and_read, "out/a.png");
    sweep(write_and_read, "out/a.jpg");
    sweep(write_and_read, "out/a.pfm");
    sweep(write_and_read, "out/a.exr");
#define WRITE(path, text) scratch_write(path, text, sizeof(text) - 1)
    WRITE("a.tga", "\1\1\1\4\0\2\0\20\0\0\0\0\2\0\1\0\10\0i\37\0\0\174\5\4");
    WRITE("a.hdr", "#?RGBE\n\n-Y 1 +X 8\n\2\2\0\10\210\200\210\100\210\0\210\201");
    const struct __attribute__((packed)) {
        char mark[2];
        int32_t fields[14];
    } bmp = {"BM", {0, 0, 54, 40, 1, 1, 24 << 16 | 1, [13] = 0x010203}};
    scratch_write("a.bmp", &bmp, sizeof bmp);
    uint8_t *webp;
    size_t size = WebPEncodeLosslessRGBA((uint8_t[]){1, 2, 3, 255, 9, 8, 7, 128}, 2, 1, 8, &webp);
    scratch_write("a.webp", webp, size);
    WebPFree(webp);
    const wt_image mapped = {512, 512, 1, WT_PIXEL_F32, calloc(512, 512 * sizeof(float))};
    assert_ok(wt_image_save("mapped.pfm", &mapped, &test_error));
    free(mapped.pixels);
    char *const paths[] = {"a.tga", "a.hdr", "a.bmp", "a.webp", "mapped.pfm"};
    for (size_t i = 0; i < WT_COUNT(paths); i++) sweep(read_only, paths[i]);
}

int run_editing(void) {
    const struct CMUnitTest tests[] = {scratch_test(first_uses), scratch_test(scenes),
                                       scratch_test(overrides), scratch_test(pictures)};
    return cmocka_run_group_tests_name("editing", tests, NULL, NULL);
}

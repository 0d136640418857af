#include "support/render.h"

#include "base/memory.h"

test_stage test_stage_begin(uint32_t size) {
    test_stage stage = {.camera = wt_camera_defaults(), .settings = wt_render_defaults()};
    stage.settings.width = stage.settings.height = size;
    stage.settings.edits = WT_EDITS_EXACT;
    stage.camera.transform.m[2][3] = 5;
    assert_ok(wt_scene_create(&stage.scene, &test_error));
    return stage;
}

void test_stage_end(test_stage *stage) {
    wt_scene_destroy(stage->scene);
    stage->scene = NULL;
}

void test_look(test_stage *stage, wt_vec3 from, wt_vec3 at, double fov_degrees) {
    stage->camera.transform =
        wt_transform_look_at((double[3]){from.x, from.y, from.z}, (double[3]){at.x, at.y, at.z});
    stage->camera.vertical_fov_radians = (float)(fov_degrees * WT_PI / 180);
}

wt_transform test_place(wt_vec3 position, wt_vec3 scale) {
    wt_transform transform = {0};
    for (int i = 0; i < 3; i++) {
        transform.m[i][i] = scale.at[i];
        transform.m[i][3] = position.at[i];
    }
    return transform;
}

wt_material_desc test_lambert(float albedo) {
    wt_material_desc material = wt_material_defaults();
    material.base_color[0] = material.base_color[1] = material.base_color[2] = albedo;
    material.metallic = material.specular = 0;
    material.double_sided = true;
    return material;
}

wt_material_desc test_glass(float ior) {
    wt_material_desc material = test_lambert(1);
    material.specular = material.transmission = 1;
    material.roughness = 0;
    material.ior = ior;
    material.volume = true;
    return material;
}

static wt_mesh_id add_mesh(test_stage *stage, wt_mesh_desc desc) {
    wt_mesh_id id;
    assert_ok(wt_scene_add_mesh(stage->scene, &desc, &id, &test_error));
    return id;
}

wt_mesh_id test_square(test_stage *stage) {
    static const float positions[] = {-1, -1, 0, 1, -1, 0, 1, 1, 0, -1, 1, 0};
    static const float uvs[] = {0, 1, 1, 1, 1, 0, 0, 0};
    static const uint32_t indices[] = {0, 1, 2, 0, 2, 3};
    return add_mesh(stage, (wt_mesh_desc){.vertex_count = 4,
                                          .triangle_count = 2,
                                          .positions = positions,
                                          .indices = indices,
                                          .uvs = {uvs}});
}

wt_mesh_id test_cube(test_stage *stage) {
    static const uint32_t indices[] = {0, 2, 3, 0, 3, 1, 4, 5, 7, 4, 7, 6, 0, 1, 5, 0, 5, 4,
                                       2, 6, 7, 2, 7, 3, 0, 4, 6, 0, 6, 2, 1, 3, 7, 1, 7, 5};
    float positions[24];
    for (int i = 0; i < 24; i++) positions[i] = (i / 3) >> (i % 3) & 1 ? 1 : -1;
    return add_mesh(stage, (wt_mesh_desc){.vertex_count = 8,
                                          .triangle_count = 12,
                                          .positions = positions,
                                          .indices = indices});
}

wt_mesh_id test_ball(test_stage *stage, uint32_t segments, bool smooth) {
    uint32_t rings = segments / 2, vertices = (rings + 1) * segments, triangles = 0;
    wt_vec3 *points = wt_allocate(vertices, sizeof *points);
    uint32_t(*indices)[3] = wt_allocate(2 * (size_t)vertices, sizeof *indices);
    assert_true(points && indices);
    for (uint32_t i = 0; i < vertices; i++) {
        uint32_t ring = i / segments, next = ring * segments + (i + 1) % segments;
        double polar = WT_PI * ring / rings, around = 2 * WT_PI * (i % segments) / segments;
        double radius = ring == rings ? 0 : sin(polar);
        points[i] = wt_vec3_make((float)(radius * sin(around)), (float)cos(polar),
                                 (float)(radius * cos(around)));
        const uint32_t pair[2][3] = {{i, i + segments, next + segments},
                                     {i, next + segments, next}};
        for (int half = 0; half < 2 && ring < rings; half++) {
            if (ring == (half ? 0 : rings - 1)) continue; // it would have no area
            for (int corner = 0; corner < 3; corner++)
                indices[triangles][corner] = pair[half][corner];
            triangles++;
        }
    }
    wt_mesh_id id = add_mesh(stage, (wt_mesh_desc){.vertex_count = vertices,
                                                   .triangle_count = triangles,
                                                   .positions = points->at,
                                                   .indices = indices[0],
                                                   .normals = smooth ? points->at : NULL});
    free(points);
    free(indices);
    return id;
}

wt_mesh_id test_shape(test_stage *stage, wt_shape shape) {
    return add_mesh(stage, (wt_mesh_desc){.shape = shape});
}

wt_instance_id test_add(test_stage *stage, wt_mesh_id mesh, wt_material_desc material,
                        wt_transform transform) {
    wt_instance_desc instance = wt_instance_defaults();
    instance.mesh = mesh;
    instance.transform = transform;
    assert_ok(wt_scene_add_material(stage->scene, &material, &instance.material, &test_error));
    wt_instance_id id;
    assert_ok(wt_scene_add_instance(stage->scene, &instance, &id, &test_error));
    return id;
}

void test_environment(test_stage *stage, float radiance) {
    wt_environment_desc environment = wt_environment_defaults();
    environment.color[0] = environment.color[1] = environment.color[2] = radiance;
    assert_ok(wt_scene_set_environment(stage->scene, &environment, &test_error));
}

static wt_image render(test_stage *stage, uint32_t samples, wt_aov aov) {
    wt_renderer *renderer;
    wt_image image;
    assert_ok(wt_renderer_create(test_device(), &renderer, &test_error));
    assert_ok(
        wt_renderer_commit(renderer, stage->scene, &stage->camera, &stage->settings, &test_error));
    assert_ok(wt_renderer_render(renderer, samples, (wt_progress){0}, &test_error));
    assert_ok(wt_renderer_read(renderer, aov, &image, &test_error));
    stage->stats = wt_renderer_stats(renderer);
    wt_renderer_destroy(renderer);
    test_check_validation();
    assert_int_equal(stage->stats.invalid_samples, 0);
    return image;
}

wt_image test_render(test_stage *stage, uint32_t samples) {
    return render(stage, samples, WT_AOV_COLOR);
}

wt_image test_render_aov(test_stage *stage, wt_aov aov) {
    return render(stage, 0, aov);
}

double test_mean(const wt_image *image, int channel) {
    size_t step = channel < 0 ? 1 : image->channels, count = 0;
    double sum = 0;
    for (size_t i = channel < 0 ? 0 : channel; i < wt_image_bytes(image) / sizeof(float);
         i += step, count++)
        sum += ((const float *)image->pixels)[i];
    return sum / (double)count;
}

double test_render_mean(test_stage *stage, uint32_t samples) {
    wt_image image = test_render(stage, samples);
    double mean = test_mean(&image, -1);
    wt_image_release(&image);
    return mean;
}

const float *test_pixel(const wt_image *image, uint32_t x, uint32_t y) {
    return (const float *)image->pixels + ((size_t)y * image->width + x) * image->channels;
}

#include "render/area_light.h"

#include "base/transform.h"

static const float square_positions[] = {-1, -1, 0, -1, 1, 0, 1, 1, 0, 1, -1, 0};
static const uint32_t square_indices[] = {0, 1, 2, 0, 2, 3};
static const wt_mesh square = {{.name = "",
                                .vertex_count = 4,
                                .triangle_count = 2,
                                .positions = square_positions,
                                .indices = square_indices},
                               {{{-1, -1, 0}}, {{1, 1, 0}}},
                               0};
static const wt_mesh sphere = {
    {.name = "", .shape = WT_SHAPE_SPHERE}, {{{-1, -1, -1}}, {{1, 1, 1}}}, 0};
static const wt_mesh disk = {{.name = "", .shape = WT_SHAPE_DISK}, {{{-1, -1, 0}}, {{1, 1, 0}}}, 0};

static wt_gpu_shaping shaping_of(const wt_light_desc *light) {
    const wt_light_shaping *s = &light->shaping;
    bool flat = light->type != WT_LIGHT_SPHERE;
    float fade = s->cone_radians * s->cone_softness;
    if (s->focus == 0 && s->cone_radians - fade >= (float)(flat ? WT_PI / 2 : WT_PI))
        return (wt_gpu_shaping){0};
    // A flat light's axis is its normal, which a shear or a Z scale of 0 parts from its Z.
    wt_transform frame = flat ? wt_transform_cofactors(&light->transform) : light->transform;
    frame = wt_transform_rigid(&frame);
    bool mirrored = flat && wt_transform_determinant(&light->transform) < 0;
    return (wt_gpu_shaping){.axis =
                                wt_vec3_scale(wt_transform_column(&frame, 2), mirrored ? 1 : -1),
                            .focus = s->focus,
                            .focus_tint = wt_vec3_load(s->focus_tint),
                            .cone_radians = s->cone_radians,
                            .fade_radians = fade};
}

wt_area_light wt_area_light_make(const wt_scene *scene, uint32_t index) {
    const wt_light_desc *light = &scene->lights.items[index];
    wt_material_desc material = wt_material_defaults();
    material.name = light->name;
    material.metallic = material.specular = 0;
    for (int i = 0; i < 3; i++) {
        material.base_color[i] = 0;
        material.emission[i] = light->color[i] * light->intensity;
    }
    bool rectangle = light->type == WT_LIGHT_RECTANGLE;
    wt_transform size = wt_transform_identity();
    size.m[0][0] = rectangle ? light->width / 2 : light->radius;
    size.m[1][1] = rectangle ? light->height / 2 : light->radius;
    size.m[2][2] = rectangle ? 1 : light->radius;
    const wt_mesh *mesh = rectangle ? &square : light->type == WT_LIGHT_SPHERE ? &sphere : &disk;
    return (wt_area_light){index, light->visible ? mesh : NULL,
                           wt_transform_multiply(&light->transform, &size), material,
                           shaping_of(light)};
}

// Texels are too many for a Hessian, so each takes a diagonal that stands for its whole row. A
// pixel is about proportional to the texels that it sees, which makes that row, times the texels,
// the gradient of the weighted picture. A texel then changes by the mean relative error of its
// pixels. That is slow for fine detail, and slowest for a dark texel among bright ones, so a texel
// gathers momentum while its gradient keeps its sign.
#include "fit/texture.h"

#include "base/error.h"
#include "base/texel.h"
#include "scene/scene.h"

enum { NEW_SIDE = 64 };

static const float DARKEST = 0.03f;     // a darker texel moves as fast as one of this value
static const float HARDLY_SEEN = 0.02f; // of the usual coverage: a texel with less moves slowly
static const float MOST_INERTIA = 0.9f;
static const float INERTIA_PER_BLEND = 2; // so that it fades as the steps are averaged

// The mean of the texels of `from` that texel (x, y) of `to` touches.
static void resample(const wt_image *from, const wt_image *to, uint64_t x, uint64_t y,
                     float *rgba) {
    size_t left = x * from->width / to->width,
           right = wt_divide_up((x + 1) * from->width, to->width);
    size_t top = y * from->height / to->height,
           bottom = wt_divide_up((y + 1) * from->height, to->height);
    for (size_t c = 0; c < 4; c++) {
        double sum = 0;
        for (size_t j = top; j < bottom; j++)
            for (size_t i = left; i < right; i++)
                sum +=
                    (c < 3 ? wt_image_linear : wt_image_value)(from, 4 * (j * from->width + i) + c);
        rgba[c] = (float)(sum / (double)((right - left) * (bottom - top)));
    }
}

static wt_status make_image(const wt_scene *scene, const wt_material_desc *desc, uint32_t side,
                            wt_image *image, wt_error *error) {
    const wt_image *own = wt_scene_get_image(scene, desc->textures[WT_TEXTURE_BASE_COLOR].image);
    uint32_t width = side ? side : own ? own->width : NEW_SIDE;
    uint32_t height = side ? side : own ? own->height : NEW_SIDE;
    if (WT_MAX(width, height) > WT_MAX_FIT_TEXTURE_SIDE)
        return wt_fail(error, WT_ERROR_LIMIT,
                       "a fitted texture may have %d texels a side, not %ux%u",
                       WT_MAX_FIT_TEXTURE_SIDE, width, height);
    WT_TRY(wt_image_allocate(image, width, height, 4, WT_PIXEL_F32, error));
    float *rgba = image->pixels;
    for (size_t i = 0; i < (size_t)width * height; i++, rgba += 4) {
        rgba[0] = rgba[1] = rgba[2] = rgba[3] = 1;
        if (own) resample(own, image, i % width, i / width, rgba);
        for (int c = 0; c < 3; c++) rgba[c] = fminf(fmaxf(rgba[c] * desc->base_color[c], 0), 1);
    }
    return WT_OK;
}

static bool is_mapped(const wt_scene *scene, wt_material_id id) {
    WT_FOR_USERS (user, scene, WT_PART_MATERIALS, material_users, id.index) {
        const wt_mesh_desc *mesh =
            &scene->meshes.items[scene->instances.items[user].mesh.index].desc;
        if (mesh->shape != WT_SHAPE_TRIANGLES || mesh->uvs[0]) return true;
    }
    return false;
}

wt_status wt_fitted_texture_make(wt_scene *scene, const wt_fit_material *material, uint32_t side,
                                 wt_fitted_texture *t, wt_error *error) {
    bool mapped = false;
    for (uint32_t i = 0; i < material->id_count; i++) mapped |= is_mapped(scene, material->ids[i]);
    if (!mapped)
        return wt_fail(error, WT_ERROR_INVALID_ARGUMENT,
                       "none of its meshes has texture coordinates, so it cannot take a texture");
    wt_image image;
    WT_TRY(make_image(scene, wt_scene_get_material(scene, material->ids[0]), side, &image, error));
    t->count = 3 * (size_t)image.width * image.height;
    WT_TRY(wt_scene_add_image(scene, &image, &t->id, error));
    if (!(t->gradient = wt_allocate_zeroed(5 * t->count, sizeof(float))))
        return wt_fail_memory(error);
    t->response = t->gradient + t->count;
    t->curvature = t->response + t->count;
    t->moment = t->curvature + t->count;
    t->momentum = t->moment + t->count;
    for (uint32_t i = 0; i < material->id_count; i++) {
        wt_material_desc desc = *wt_scene_get_material(scene, material->ids[i]);
        desc.textures[WT_TEXTURE_BASE_COLOR].image = t->id;
        desc.base_color[0] = desc.base_color[1] = desc.base_color[2] = 1;
        WT_TRY(wt_scene_set_material(scene, material->ids[i], &desc, error));
    }
    return WT_OK;
}

void wt_fitted_texture_release(wt_fitted_texture *texture) {
    free(texture->gradient);
    *texture = (wt_fitted_texture){0};
}

wt_status wt_fitted_texture_step(wt_fitted_texture *t, wt_scene *scene, float blend,
                                 wt_error *error) {
    const wt_image *present = wt_scene_get_image(scene, t->id);
    if (!present || present->type != WT_PIXEL_F32 ||
        3 * (size_t)present->width * present->height != t->count)
        return wt_fail(error, WT_ERROR_INVALID_ARGUMENT,
                       "a texture was replaced while it was fitted");
    wt_image image = *present;
    float *texels = image.pixels = wt_duplicate(present->pixels, wt_image_bytes(present), 1);
    if (!texels) return wt_fail_memory(error);
    float inertia = fminf(INERTIA_PER_BLEND * blend, MOST_INERTIA);
    double coverage = 0, squares = 0;
    for (size_t i = 0; i < t->count; i++) {
        float value = texels[i + i / 3], size = fmaxf(value, DARKEST);
        float curvature = fmaxf(t->response[i], 0) / size;
        t->curvature[i] += blend * (curvature - t->curvature[i]);
        float carried = t->momentum[i] * t->gradient[i] < 0 ? inertia * t->momentum[i] : 0;
        float pull = curvature * carried - t->gradient[i];
        t->momentum[i] = curvature > 0 ? WT_CLAMP(pull / curvature, -size, size) : 0;
        t->moment[i] += blend * (curvature * value + pull - t->moment[i]);
        double seen = (double)t->curvature[i] * size * size;
        coverage += seen;
        squares += seen * seen;
    }
    for (size_t i = 0; i < t->count && squares > 0; i++) {
        float *value = &texels[i + i / 3], size = fmaxf(*value, DARKEST);
        double damping = HARDLY_SEEN * squares / coverage / (size * size);
        double change = (t->moment[i] - t->curvature[i] * *value) / (t->curvature[i] + damping);
        *value = (float)WT_CLAMP(*value + WT_CLAMP(change, -0.7 * size, size), 0, 1);
    }
    return wt_scene_set_image(scene, t->id, &image, error);
}

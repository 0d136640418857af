#include "render/coverage.h"

#include "render/material_record.h"

static bool is_opaque(const wt_image *image) {
    for (size_t i = 3; i < (size_t)image->width * image->height * 4; i += 4)
        if (image->type == WT_PIXEL_U8    ? ((const uint8_t *)image->pixels)[i] != UINT8_MAX
            : image->type == WT_PIXEL_U16 ? ((const uint16_t *)image->pixels)[i] != UINT16_MAX
                                          : ((const float *)image->pixels)[i] != 1)
            return false;
    return true;
}

float wt_plain_coverage(const wt_scene *scene, const wt_material_desc *desc, wt_alpha_memo *memo) {
    if (wt_material_is_thin_glass(desc)) return -1;
    if (desc->alpha_mode == WT_ALPHA_OPAQUE) return 1;
    wt_image_id id = desc->textures[WT_TEXTURE_BASE_COLOR].image;
    if (id.generation) {
        if (memo[id.index] == WT_IMAGE_UNSEEN)
            memo[id.index] =
                is_opaque(&scene->images.items[id.index]) ? WT_IMAGE_OPAQUE : WT_IMAGE_CLEAR;
        if (memo[id.index] == WT_IMAGE_CLEAR) return -1;
    }
    float alpha = desc->base_color[3];
    return desc->alpha_mode == WT_ALPHA_BLEND ? alpha : (float)(alpha >= desc->alpha_cutoff);
}

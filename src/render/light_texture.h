// Reading images on the host, to learn where their light is.
#ifndef WT_RENDER_LIGHT_TEXTURE_H
#define WT_RENDER_LIGHT_TEXTURE_H

#include "scene/scene.h"

// The linear colour of texel `index` of a four-channel image: finite, and not negative.
wt_vec3 wt_emissive_texel(const wt_image *image, size_t index);

// An estimate of the mean of `texture`'s channels over a triangle of `mesh`. It reads four
// texels at least.
float wt_emissive_mean(const wt_image *image, const wt_texture *texture, const wt_mesh_desc *mesh,
                       uint32_t triangle, uint32_t most_points);

// What stands for a colour's strength when lights are compared. Unlike luminance, it does not
// starve a blue light.
static inline float wt_strength(wt_vec3 color) {
    return color.x / 3 + color.y / 3 + color.z / 3;
}

#endif

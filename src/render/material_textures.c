#include "render/material_textures.h"

#include "base/error.h"

enum { WRAPS = WT_WRAP_MIRROR + 1, FILTERS = WT_FILTER_NEAREST + 1 };

// Indices plus 1, or 0 where there is none yet. The first subscript is 1 for sRGB.
struct wt_planned_image {
    uint32_t sources[2];
    uint32_t views[2][WRAPS][WRAPS][FILTERS];
};

static const float level_zero = -1e30f;

static bool is_tint(wt_texture_slot slot) {
    return slot == WT_TEXTURE_BASE_COLOR || slot == WT_TEXTURE_SPECULAR_COLOR ||
           slot == WT_TEXTURE_SHEEN_COLOR || slot == WT_TEXTURE_DIFFUSE_TRANSMISSION_COLOR;
}

static bool is_srgb(wt_texture_slot slot) {
    return is_tint(slot) || slot == WT_TEXTURE_EMISSIVE || slot == WT_TEXTURE_SPECULAR_GLOSSINESS;
}

// Only a tint may be averaged before shading, and not one whose hidden texels would bleed in. The
// ray cone is measured in UV set 0.
static bool may_average(const wt_material_desc *desc, wt_texture_slot slot) {
    const wt_texture *texture = &desc->textures[slot];
    return is_tint(slot) && desc->alpha_mode == WT_ALPHA_OPAQUE && texture->uv_set == 0 &&
           texture->filter == WT_FILTER_LINEAR;
}

// log2 of the texels in one UV unit, in the direction that has fewest, so that none is blurred.
static float level_offset(const wt_texture *texture, const wt_image *image) {
    const float(*t)[3] = texture->transform;
    double a = (double)t[0][0] * image->width, b = (double)t[0][1] * image->width;
    double c = (double)t[1][0] * image->height, d = (double)t[1][1] * image->height;
    double smallest_singular_value = fabs(hypot(a + d, b - c) - hypot(a - d, b + c)) / 2;
    return fmaxf((float)log2(smallest_singular_value), level_zero);
}

static bool add_use(wt_texture_plan *plan, const wt_scene *scene, const wt_material_desc *desc,
                    wt_texture_slot slot) {
    const wt_texture *t = &desc->textures[slot];
    const wt_image *image = &scene->images.items[t->image.index];
    bool srgb = is_srgb(slot) && image->type != WT_PIXEL_F32, mipmaps = may_average(desc, slot);
    struct wt_planned_image *planned = &plan->images[t->image.index];
    uint32_t *source = &planned->sources[srgb];
    if (!*source) {
        if (!wt_array_push(&plan->sources, (wt_texture_source){image, srgb, false})) return false;
        *source = (uint32_t)plan->sources.count;
    }
    plan->sources.items[*source - 1].mipmaps |= mipmaps;
    uint32_t *view = &planned->views[srgb][t->wrap_u][t->wrap_v][t->filter];
    if (!*view) {
        wt_texture_view added = {*source - 1, t->wrap_u, t->wrap_v, t->filter};
        if (!wt_array_push(&plan->views, added)) return false;
        *view = (uint32_t)plan->views.count;
    }
    wt_gpu_texture use = {.u_row = wt_vec3_load(t->transform[0]),
                          .view = *view - 1,
                          .v_row = wt_vec3_load(t->transform[1]),
                          .level_offset = mipmaps ? level_offset(t, image) : level_zero,
                          .uv_set = t->uv_set};
    return wt_array_push(&plan->uses, use);
}

wt_status wt_texture_plan_add(wt_texture_plan *plan, const wt_scene *scene,
                              const wt_material_desc *desc, uint32_t slots, wt_error *error) {
    if (!plan->images) plan->images = wt_allocate_zeroed(scene->images.count, sizeof *plan->images);
    if (!plan->images) return wt_fail_memory(error);
    for (int slot = 0; slot < WT_TEXTURE_SLOT_COUNT; slot++)
        if (slots >> slot & 1 && !add_use(plan, scene, desc, slot)) return wt_fail_memory(error);
    return WT_OK;
}

bool wt_texture_plans_match(const wt_texture_plan *a, const wt_texture_plan *b) {
    if (a->sources.count != b->sources.count || a->views.count != b->views.count) return false;
    for (size_t i = 0; i < a->sources.count; i++) {
        wt_texture_source x = a->sources.items[i], y = b->sources.items[i];
        if (x.image != y.image || x.srgb != y.srgb || x.mipmaps != y.mipmaps) return false;
    }
    for (size_t i = 0; i < a->views.count; i++) {
        wt_texture_view x = a->views.items[i], y = b->views.items[i];
        if (x.source != y.source || x.wrap_u != y.wrap_u || x.wrap_v != y.wrap_v ||
            x.filter != y.filter)
            return false;
    }
    return true;
}

void wt_texture_plan_release(wt_texture_plan *plan) {
    free(plan->sources.items);
    free(plan->views.items);
    free(plan->uses.items);
    free(plan->images);
    *plan = (wt_texture_plan){0};
}

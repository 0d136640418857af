#include "render/material_textures.h"

#include "base/error.h"

enum { WRAPS = WT_WRAP_MIRROR + 1, FILTERS = WT_FILTER_NEAREST + 1 };

// A scene's image on the device, as the bindings' image 2 * index, or the next one for sRGB.
typedef struct held_copy {
    bool wanted, mipmaps;
    bool uploaded;                           // it is there as it is wanted, with its views
    uint32_t views[WRAPS * WRAPS * FILTERS]; // indices plus 1, or 0 where there is none yet
} held_copy;

struct wt_held_image {
    uint32_t generation;
    wt_pixel_type type;
    bool stale; // it is in `stale_images`
    held_copy copies[2];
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
    double turn = pow(a + d, 2) + pow(b - c, 2), mirror = pow(a - d, 2) + pow(b + c, 2);
    double smallest_singular_value = fabs(sqrt(turn) - sqrt(mirror)) / 2;
    return fmaxf((float)log2(smallest_singular_value), level_zero);
}

static bool note_stale(wt_texture_set *set, uint32_t image) {
    struct wt_held_image *held = &set->images.items[image];
    if (!held->stale) held->stale = wt_array_push(&set->stale_images, image);
    return held->stale;
}

static bool drop(wt_texture_set *set, wt_bindings *bindings, uint32_t image) {
    struct wt_held_image *held = &set->images.items[image];
    for (uint32_t srgb = 0; srgb < 2; srgb++) {
        held_copy *copy = &held->copies[srgb];
        for (size_t i = 0; i < WT_COUNT(copy->views); i++)
            if (copy->views[i] && !wt_array_push(&set->spare_views, copy->views[i] - 1))
                return false;
        wt_bindings_drop_image(bindings, 2 * image + srgb);
        *copy = (held_copy){0};
    }
    return true;
}

wt_status wt_texture_set_follow(wt_texture_set *set, wt_bindings *bindings, const wt_scene *scene,
                                uint32_t image, wt_error *error) {
    if (image >= set->images.count) return WT_OK;
    struct wt_held_image *held = &set->images.items[image];
    const wt_slot *slot = &scene->slots[WT_PART_IMAGES].all.items[image];
    bool kept = slot->users && slot->generation == held->generation &&
                scene->images.items[image].type == held->type;
    held->copies[0].uploaded = held->copies[1].uploaded = false;
    return (kept ? note_stale(set, image) : drop(set, bindings, image)) ? WT_OK
                                                                        : wt_fail_memory(error);
}

static bool make_use(wt_texture_set *set, const wt_scene *scene, const wt_material_desc *desc,
                     wt_texture_slot slot, wt_gpu_texture *use) {
    const wt_texture *t = &desc->textures[slot];
    const wt_image *image = &scene->images.items[t->image.index];
    while (set->images.count <= t->image.index)
        if (!wt_array_push(&set->images, (struct wt_held_image){0})) return false;
    struct wt_held_image *held = &set->images.items[t->image.index];
    held->generation = t->image.generation;
    held->type = image->type;
    held_copy *copy = &held->copies[is_srgb(slot) && image->type != WT_PIXEL_F32];
    bool mipmaps = may_average(desc, slot);
    if (mipmaps && !copy->mipmaps) copy->uploaded = false;
    copy->mipmaps |= mipmaps;
    copy->wanted = true;
    uint32_t *view = &copy->views[(t->wrap_u * WRAPS + t->wrap_v) * FILTERS + t->filter];
    if ((!*view || !copy->uploaded) && !note_stale(set, t->image.index)) return false;
    if (!*view)
        *view = 1 + (set->spare_views.count ? set->spare_views.items[--set->spare_views.count]
                                            : set->view_count++);
    *use = (wt_gpu_texture){.u_row = wt_vec3_load(t->transform[0]),
                            .view = *view - 1,
                            .v_row = wt_vec3_load(t->transform[1]),
                            .level_offset = mipmaps ? level_offset(t, image) : level_zero,
                            .uv_set = t->uv_set};
    return true;
}

static bool move_run(wt_texture_set *set, int old_length, int length, uint32_t *first) {
    if (old_length && !wt_array_push(&set->spare_uses[old_length], *first)) return false;
    *first = 0;
    if (!length) return true;
    if (set->spare_uses[length].count) {
        *first = set->spare_uses[length].items[--set->spare_uses[length].count];
        return true;
    }
    if (!wt_array_reserve(&set->uses, set->uses.count + length)) return false;
    *first = (uint32_t)set->uses.count;
    set->uses.count += length;
    return true;
}

wt_status wt_texture_set_put(wt_texture_set *set, const wt_scene *scene,
                             const wt_material_desc *desc, uint32_t old_slots, uint32_t slots,
                             uint32_t *first, wt_error *error) {
    int old_length = __builtin_popcount(old_slots), length = __builtin_popcount(slots);
    if (length != old_length && !move_run(set, old_length, length, first))
        return wt_fail_memory(error);
    for (uint32_t next = *first; slots; slots &= slots - 1) {
        wt_gpu_texture use;
        if (!make_use(set, scene, desc, __builtin_ctz(slots), &use)) return wt_fail_memory(error);
        wt_patched_put(&set->uses, next++, &use);
    }
    return WT_OK;
}

static wt_status upload_copy(held_copy *copy, wt_bindings *bindings, const wt_scene *scene,
                             uint32_t image, bool srgb, wt_error *error) {
    if (!copy->wanted) return WT_OK;
    wt_texture_source source = {&scene->images.items[image], srgb, copy->mipmaps};
    if (!copy->uploaded)
        WT_TRY(wt_error_context(error,
                                wt_bindings_set_image(bindings, 2 * image + srgb, &source, error),
                                "texture image %u", image));
    copy->uploaded = true;
    for (uint32_t i = 0; i < WT_COUNT(copy->views); i++) {
        wt_texture_view view = {2 * image + srgb, i / FILTERS / WRAPS, i / FILTERS % WRAPS,
                                i % FILTERS};
        if (copy->views[i]) WT_TRY(wt_bindings_set_view(bindings, copy->views[i] - 1, view, error));
    }
    return WT_OK;
}

wt_status wt_texture_set_upload(wt_texture_set *set, wt_device *device, wt_bindings *bindings,
                                const wt_scene *scene, wt_error *error) {
    WT_TRY(wt_bindings_reserve(bindings, set->view_count, error));
    for (size_t i = 0; i < set->stale_images.count; i++) {
        uint32_t image = set->stale_images.items[i];
        struct wt_held_image *held = &set->images.items[image];
        held->stale = false;
        for (int srgb = 0; srgb < 2; srgb++)
            WT_TRY(upload_copy(&held->copies[srgb], bindings, scene, image, srgb, error));
    }
    set->stale_images.count = 0;
    return wt_patched_upload(&set->uses, device, "materials", error);
}

void wt_texture_set_release(wt_texture_set *set) {
    wt_patched_release(&set->uses);
    for (size_t i = 0; i < WT_COUNT(set->spare_uses); i++) free(set->spare_uses[i].items);
    free(set->images.items);
    free(set->stale_images.items);
    free(set->spare_views.items);
    *set = (wt_texture_set){0};
}

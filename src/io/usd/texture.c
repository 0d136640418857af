// Fitting a material's textures into the scene's slots, by baking new images where they differ.
//
// USD may take any channel of any image for an input, scale it and bias it; a slot has fixed
// channels of one image, and a factor.
#include "base/parallel.h"
#include "io/usd/stage.h"

// One channel of a slot. With no image it is 1.
typedef struct lane {
    uint32_t image, channel, srgb;
    float scale, bias;
} lane;

// Also the key of a baked image, so it has no padding.
typedef struct recipe {
    lane lanes[4];
    uint32_t srgb;      // the slot's colours are
    uint32_t unbounded; // values may pass 1
    uint32_t border[2]; // a black texel goes on each side, along U and V
} recipe;

// clang-format off
static const struct route {
    wt_usd_input input;
    wt_texture_slot slot;
    uint32_t first_lane, lane_count;
} routes[] = {
    {WT_USD_DIFFUSE, WT_TEXTURE_BASE_COLOR, 0, 3},
    {WT_USD_OPACITY, WT_TEXTURE_BASE_COLOR, 3, 1},
    {WT_USD_EMISSIVE, WT_TEXTURE_EMISSIVE, 0, 3},
    {WT_USD_SPECULAR, WT_TEXTURE_SPECULAR_GLOSSINESS, 0, 3},
    {WT_USD_ROUGHNESS, WT_TEXTURE_SPECULAR_GLOSSINESS, 3, 1},
    {WT_USD_ROUGHNESS, WT_TEXTURE_METALLIC_ROUGHNESS, 1, 1},
    {WT_USD_METALLIC, WT_TEXTURE_METALLIC_ROUGHNESS, 2, 1},
    {WT_USD_CLEARCOAT, WT_TEXTURE_CLEARCOAT, 0, 1},
    {WT_USD_CLEARCOAT_ROUGHNESS, WT_TEXTURE_CLEARCOAT_ROUGHNESS, 1, 1},
    {WT_USD_NORMAL, WT_TEXTURE_NORMAL, 0, 3},
};
// clang-format on

typedef struct oven {
    const recipe *recipe;
    const wt_image *sources[4];
    float *tables[4]; // the result for each code of an integer source
    wt_image image;
} oven;

// What is stored for the source's value `x`.
static float convert(const oven *o, int index, float x) {
    const lane *l = &o->recipe->lanes[index];
    x = (l->srgb ? wt_srgb_to_linear(x) : x) * l->scale + l->bias;
    x = x > 0 ? fminf(x, o->recipe->unbounded ? 1e30f : 1) : 0;
    if (o->image.type == WT_PIXEL_F32) return x;
    if (o->recipe->srgb && index < 3)
        x = x <= 0.0031308f ? x * 12.92f : 1.055f * powf(x, 1 / 2.4f) - 0.055f;
    return roundf(x * (o->image.type == WT_PIXEL_U8 ? 255 : 65535));
}

// Smaller sources are stretched, by their nearest pixels.
static void bake_lane(const oven *o, int index, size_t y) {
    const wt_image *from = o->sources[index];
    const uint32_t *border = o->recipe->border;
    size_t width = o->image.width - 2 * border[0], height = o->image.height - 2 * border[1];
    float outside = convert(o, index, from ? 0 : 1);
    bool in_rows = from && y - border[1] < height;
    size_t row =
        in_rows ? (2 * (y - border[1]) + 1) * from->height / (2 * height) * from->width : 0;
    for (size_t x = 0, to = 4 * y * o->image.width + index; x < o->image.width; x++, to += 4) {
        float value = outside;
        size_t column = x - border[0];
        if (in_rows && column < width) {
            if (from->width != width) column = (2 * column + 1) * from->width / (2 * width);
            size_t at = 4 * (row + column) + o->recipe->lanes[index].channel;
            value = from->type == WT_PIXEL_U8    ? o->tables[index][((uint8_t *)from->pixels)[at]]
                    : from->type == WT_PIXEL_U16 ? o->tables[index][((uint16_t *)from->pixels)[at]]
                                                 : convert(o, index, ((float *)from->pixels)[at]);
        }
        if (o->image.type == WT_PIXEL_U8)
            ((uint8_t *)o->image.pixels)[to] = (uint8_t)value;
        else if (o->image.type == WT_PIXEL_U16)
            ((uint16_t *)o->image.pixels)[to] = (uint16_t)value;
        else
            ((float *)o->image.pixels)[to] = value;
    }
}

static void bake_rows(void *context, size_t begin, size_t end) {
    for (size_t y = begin; y < end; y++)
        for (int index = 0; index < 4; index++) bake_lane(context, index, y);
}

// Whether the lane's codes mean in the slot what they mean in the file.
static bool keeps_codes(const recipe *r, int index, const wt_image *source) {
    const lane *l = &r->lanes[index];
    return l->scale == 1 && l->bias == 0 &&
           l->srgb == (r->srgb && index < 3 && source->type != WT_PIXEL_F32);
}

static wt_status bake(wt_usd *usd, const recipe *r, wt_image *baked, wt_error *error) {
    enum { CODES = 1 << 16 };
    oven o = {r, .image = {.channels = 4}};
    wt_image *image = &o.image;
    for (int i = 0; i < 4; i++) {
        if (r->lanes[i].image == WT_USD_NONE) continue;
        const wt_image *source = o.sources[i] = &usd->images.items[r->lanes[i].image].pixels;
        image->width = WT_MAX(image->width, source->width + 2 * r->border[0]);
        image->height = WT_MAX(image->height, source->height + 2 * r->border[1]);
        image->type = WT_MAX(image->type, source->type);
        if (!keeps_codes(r, i, source)) image->type = WT_MAX(image->type, WT_PIXEL_U16);
        if (r->unbounded && (r->lanes[i].scale > 1 || r->lanes[i].bias != 0))
            image->type = WT_PIXEL_F32;
    }
    WT_TRY(wt_usd_claim(usd, 1, wt_image_bytes(image), error));
    float *tables = wt_allocate(4 * CODES, sizeof(float));
    wt_status status =
        tables ? wt_image_allocate(image, image->width, image->height, 4, image->type, error)
               : wt_fail_memory(error);
    for (int i = 0; i < 4 && status == WT_OK; i++) {
        o.tables[i] = tables + i * CODES;
        int last = !o.sources[i] || o.sources[i]->type != WT_PIXEL_U16 ? 255 : CODES - 1;
        for (int code = 0; code <= last; code++)
            o.tables[i][code] = convert(&o, i, (float)code / (float)last);
    }
    if (status == WT_OK) {
        wt_parallel_for(image->height, 16, bake_rows, &o);
        *baked = *image;
    }
    free(tables);
    return status;
}

// The image that serves as it is, if there is one. `matters` has a bit for each lane that is read.
static uint32_t ready_image(const wt_usd *usd, const recipe *r, uint32_t matters) {
    uint32_t image = WT_USD_NONE;
    for (int i = 0; i < 4; i++) {
        const lane *l = &r->lanes[i];
        if (l->image == WT_USD_NONE && !(matters >> i & 1)) continue;
        if (l->image == WT_USD_NONE || l->channel != (uint32_t)i ||
            (image != WT_USD_NONE && l->image != image) ||
            !keeps_codes(r, i, &usd->images.items[l->image].pixels))
            return WT_USD_NONE;
        image = l->image;
    }
    return r->border[0] || r->border[1] ? WT_USD_NONE : image;
}

static wt_status find_image(wt_usd *usd, const recipe *r, uint32_t matters, wt_texture *texture,
                            wt_error *error) {
    uint32_t image = ready_image(usd, r, matters);
    if (image == WT_USD_NONE)
        WT_TRY(wt_name_table_add(&usd->image_keys, WT_NAME_OF(*r), &image, error));
    if (image == usd->images.count) {
        if (!wt_array_push(&usd->images, (wt_usd_image){0})) return wt_fail_memory(error);
        WT_TRY(bake(usd, r, &usd->images.items[image].pixels, error));
    }
    const wt_image *pixels = &usd->images.items[image].pixels;
    for (int axis = 0; axis < 2; axis++) {
        float size = (float)(axis ? pixels->height : pixels->width),
              *row = texture->transform[axis];
        if (!r->border[axis]) continue;
        for (int i = 0; i < 3; i++) row[i] *= (size - 2) / size;
        row[2] += 1 / size;
    }
    return wt_usd_use_image(usd, image, &texture->image, error);
}

// With no colour space stated, colours are sRGB, normals are not, and other data is sRGB in 8-bit
// colour files.
static bool is_srgb(const wt_usd_sampler *sampler, const struct route *route,
                    const wt_usd_image *image) {
    if (image->pixels.type == WT_PIXEL_F32) return false;
    if (sampler->encoding != WT_USD_AUTO) return sampler->encoding == WT_USD_SRGB;
    if (route->lane_count == 3) return route->input != WT_USD_NORMAL;
    return image->pixels.type == WT_PIXEL_U8 && !image->grey_file;
}

static void add_lanes(const wt_usd *usd, const wt_usd_sampler *sampler, const struct route *route,
                      wt_usd_tile *tile, recipe *r) {
    uint32_t index = tile->images[route->input];
    const wt_usd_image *image = &usd->images.items[index];
    for (uint32_t i = 0; i < route->lane_count; i++) {
        lane *l = &r->lanes[route->first_lane + i];
        *l = (lane){index, sampler->channels[i],
                    sampler->channels[i] < 3 && is_srgb(sampler, route, image), sampler->scale[i],
                    sampler->bias[i]};
        float *factor = &tile->factors[route->input][i];
        *factor = 1;
        if (route->input == WT_USD_NORMAL) {
            // An integer image holds no negative value, so with no scale or bias it needs the
            // usual.
            if (l->scale == 1 && l->bias == 0 && image->pixels.type != WT_PIXEL_F32) continue;
            l->scale /= 2;
            l->bias = (l->bias + 1) / 2;
        } else if (route->slot == WT_TEXTURE_SPECULAR_GLOSSINESS && route->lane_count == 1) {
            *factor = 0; // the slot holds 1 - roughness
            l->scale = -l->scale;
            l->bias = 1 - l->bias;
        } else if (l->bias == 0 && l->scale >= 0 && (l->scale <= 1 || r->unbounded)) {
            *factor = l->scale;
            l->scale = 1;
        }
    }
    if (route->lane_count == 3) r->srgb = route->input != WT_USD_NORMAL;
}

static bool same_placement(const wt_texture *a, const wt_texture *b) {
    bool same = a->uv_set == b->uv_set;
    for (int i = 0; i < 6; i++) same &= a->transform[i / 3][i % 3] == b->transform[i / 3][i % 3];
    return same;
}

// Whether a slot's channel would change an input that has no texture.
static bool is_read(const wt_usd_material *material, wt_usd_input input) {
    float value = material->values[input][0];
    if (material->varies) return true;
    if (input == WT_USD_OPACITY)
        return value < 1 || material->layout.tints[1] != WT_USD_NONE ||
               material->values[WT_USD_THRESHOLD][0] > 0;
    return input != WT_USD_METALLIC || value != 0;
}

static wt_status fill_slot(wt_usd *usd, const wt_usd_material *material, wt_usd_tile *tile,
                           wt_texture_slot slot, wt_error *error) {
    recipe r = {.unbounded = slot == WT_TEXTURE_EMISSIVE,
                .srgb = slot == WT_TEXTURE_BASE_COLOR || slot == WT_TEXTURE_SPECULAR_GLOSSINESS};
    for (int i = 0; i < 4; i++) r.lanes[i] = (lane){.image = WT_USD_NONE, .scale = 1};
    const wt_usd_sampler *first = NULL;
    uint32_t matters = 0;
    for (const struct route *route = routes; route < routes + WT_COUNT(routes); route++) {
        const wt_usd_sampler *sampler = &material->samplers[route->input];
        if (route->slot != slot) continue;
        if (is_read(material, route->input))
            matters |= ((1u << route->lane_count) - 1) << route->first_lane;
        if (tile->images[route->input] == WT_USD_NONE) continue;
        add_lanes(usd, sampler, route, tile, &r);
        if (first &&
            (first->tiled != sampler->tiled || !same_placement(&first->texture, &sampler->texture)))
            wt_usd_ignore(usd,
                          "%s: separate coordinates for opacity, or for roughness and metallic",
                          material->prim->path);
        if (!first) first = sampler;
    }
    if (!first) return WT_OK;
    wt_texture *texture = &tile->textures[slot];
    *texture = first->texture;
    if (first->tiled) {
        uint32_t column = (tile->number - 1001) % 10, row = (tile->number - 1001) / 10;
        texture->transform[0][2] -= (float)column;
        texture->transform[1][2] += (float)row;
    }
    // Black is no normal, so a normal map's edge carries on.
    for (int axis = 0; axis < 2; axis++)
        r.border[axis] = first->black[axis] && slot != WT_TEXTURE_NORMAL;
    return find_image(usd, &r, matters, texture, error);
}

wt_status wt_usd_make_textures(wt_usd *usd, wt_usd_material *material, wt_error *error) {
    wt_texture_slot unused = material->specular_workflow ? WT_TEXTURE_METALLIC_ROUGHNESS
                                                         : WT_TEXTURE_SPECULAR_GLOSSINESS;
    for (size_t i = 0; i < material->tiles.count; i++)
        for (wt_texture_slot slot = 0; slot < WT_TEXTURE_SLOT_COUNT; slot++)
            if (slot != unused)
                WT_TRY(fill_slot(usd, material, &material->tiles.items[i], slot, error));
    return WT_OK;
}

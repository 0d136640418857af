#include "job/cryptomatte.h"

#include "base/error.h"
#include "base/hash.h"
#include "base/json.h"
#include "base/parallel.h"
#include "job/labels.h"

#include <stdio.h>
#include <string.h>

enum {
    KINDS = 2,
    LAYERS = WT_CRYPTOMATTE_LAYERS / KINDS,
    KEYS = WT_CRYPTOMATTE_ATTRIBUTES / KINDS
};

const char *wt_cryptomatte_layer(uint32_t index) {
    static const char *const names[WT_CRYPTOMATTE_LAYERS] = {
        "CryptoObject00",   "CryptoObject01",   "CryptoObject02",
        "CryptoMaterial00", "CryptoMaterial01", "CryptoMaterial02"};
    return names[index];
}

static uint32_t rotate(uint32_t x, int bits) {
    return x << bits | x >> (32 - bits);
}

// Austin Appleby's 32-bit MurmurHash3 with seed 0, kept from the exponents 0 and 255.
uint32_t wt_cryptomatte_id(const char *name) {
    size_t length = strlen(name);
    uint32_t hash = 0;
    for (size_t at = 0; at < length; at += 4) {
        uint32_t word = 0;
        for (size_t i = 0; i < 4 && at + i < length; i++)
            word |= (uint32_t)(unsigned char)name[at + i] << 8 * i;
        hash ^= rotate(word * 0xcc9e2d51u, 15) * 0x1b873593u;
        if (at + 4 <= length) hash = rotate(hash, 13) * 5 + 0xe6546b64u;
    }
    hash = wt_hash_finish32(hash ^ (uint32_t)length);
    uint32_t exponent = hash >> 23 & 255;
    return exponent == 0 || exponent == 255 ? hash ^ 1u << 23 : hash;
}

// One kind of matte on its way to the layers.
typedef struct ranking {
    WT_ARRAY(uint32_t) hashes; // by id, less 1
    json_t *manifest;
    wt_matte *mattes;
    wt_image *layers;
} ranking;

static bool add_name(ranking *r, const char *name, const char *kind) {
    char unnamed[40], digits[9];
    snprintf(unnamed, sizeof unnamed, "%s_%zu", kind, r->hashes.count + 1);
    json_t *text = wt_label_text(name && *name ? name : unnamed);
    if (!text) return false;
    uint32_t hash = wt_cryptomatte_id(json_string_value(text));
    snprintf(digits, sizeof digits, "%08x", hash);
    bool added = !json_object_set_new(r->manifest, json_string_value(text), json_string(digits)) &&
                 wt_array_push(&r->hashes, hash);
    json_decref(text);
    return added;
}

static bool add_names(ranking *r, const wt_scene *scene, bool materials) {
    size_t count;
    wt_object *objects = wt_scene_objects(scene, &count);
    bool good = objects != NULL;
    for (size_t i = 0; good && materials && i < scene->materials.count; i++)
        good = add_name(r, scene->materials.items[i].name, "material");
    for (size_t i = 0; good && i < count; i++)
        if (!materials || !objects[i].mesh)
            good = add_name(r, objects[i].name, materials ? "material" : "instance");
    free(objects);
    return good;
}

typedef struct rank {
    uint32_t hash;
    float share;
} rank;

// Ids of one name become one rank, and the largest comes first.
static void rank_pixels(void *context, size_t begin, size_t end) {
    const ranking *r = context;
    for (size_t pixel = begin; pixel < end; pixel++) {
        const wt_matte *matte = &r->mattes[pixel];
        rank ranks[WT_MATTE_IDS] = {0};
        for (size_t i = 0; i < WT_MATTE_IDS && matte->ids[i] - 1 < r->hashes.count; i++) {
            rank made = {r->hashes.items[matte->ids[i] - 1], matte->shares[i]};
            size_t at = 0;
            while (at < i && ranks[at].hash && ranks[at].hash != made.hash) at++;
            made.share += ranks[at].share;
            for (; at > 0 && ranks[at - 1].share < made.share; at--) ranks[at] = ranks[at - 1];
            ranks[at] = made;
        }
        for (size_t i = 0; i < LAYERS; i++)
            memcpy((float *)r->layers[i].pixels + 4 * pixel, &ranks[2 * i], 2 * sizeof *ranks);
    }
}

static wt_status describe(wt_cryptomatte *header, size_t kind, const json_t *manifest,
                          wt_error *error) {
    const char *name = kind ? "CryptoMaterial" : "CryptoObject";
    header->manifests[kind] = wt_json_print(manifest, JSON_COMPACT | JSON_ENSURE_ASCII);
    if (!header->manifests[kind]) return wt_fail_memory(error);
    const wt_image_attribute entries[KEYS] = {{"name", name},
                                              {"hash", "MurmurHash3_32"},
                                              {"conversion", "uint32_to_float32"},
                                              {"manifest", header->manifests[kind]}};
    for (size_t i = 0; i < KEYS; i++) {
        char *key = header->keys[kind * KEYS + i];
        snprintf(key, sizeof *header->keys, "cryptomatte/%07x/%s", wt_cryptomatte_id(name) >> 4,
                 entries[i].name);
        header->attributes[kind * KEYS + i] = (wt_image_attribute){key, entries[i].text};
    }
    return WT_OK;
}

wt_status wt_cryptomatte_read(wt_renderer *renderer, const wt_scene *scene, uint32_t width,
                              uint32_t height, wt_image layers[WT_CRYPTOMATTE_LAYERS],
                              wt_cryptomatte *header, wt_error *error) {
    size_t pixels = (size_t)width * height;
    for (size_t i = 0; i < WT_CRYPTOMATTE_LAYERS; i++)
        WT_TRY(wt_image_allocate(&layers[i], width, height, 4, WT_PIXEL_F32, error));
    wt_matte *mattes = wt_allocate(pixels, sizeof *mattes);
    wt_status status = mattes ? WT_OK : wt_fail_memory(error);
    for (size_t kind = 0; status == WT_OK && kind < KINDS; kind++) {
        ranking r = {.manifest = json_object(), .mattes = mattes, .layers = layers + kind * LAYERS};
        status = add_names(&r, scene, kind) ? describe(header, kind, r.manifest, error)
                                            : wt_fail_memory(error);
        if (status == WT_OK)
            status = wt_renderer_read_mattes(renderer, kind ? WT_AOV_MATERIAL : WT_AOV_INSTANCE,
                                             mattes, error);
        if (status == WT_OK) wt_parallel_for(pixels, 1 << 17, rank_pixels, &r);
        json_decref(r.manifest);
        free(r.hashes.items);
    }
    free(mattes);
    return status;
}

void wt_cryptomatte_release(wt_cryptomatte *header) {
    for (size_t kind = 0; kind < KINDS; kind++) free(header->manifests[kind]);
    *header = (wt_cryptomatte){0};
}

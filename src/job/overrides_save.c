// Recording overrides, and writing them with their textures.
#include "job/overrides.h"

#include "base/json.h"
#include "base/texel.h"
#include "wavetrace/image_file.h"

#include <stdio.h>
#include <string.h>

// Makes it if it is missing. Null if `parent` is, if `key` is no UTF-8, or if memory runs out.
static json_t *child(json_t *parent, const char *key) {
    if (!json_is_object(json_object_get(parent, key)))
        json_object_set_new(parent, key, json_object());
    return json_object_get(parent, key);
}

// Null if memory runs out. Moving the key within `section` could lose it.
static json_t *with_last(json_t *section, const char *key) {
    void *place = json_object_iter_at(section, key);
    if (!place || !json_object_iter_next(section, place)) return json_incref(section);
    json_t *copy = json_copy(section);
    json_object_del(copy, key);
    if (json_object_set(copy, key, json_object_iter_value(place)) == 0) return copy;
    json_decref(copy);
    return NULL;
}

// Two keys may stand for one object and the later wins, so this one moves to the end. Needs a
// watch.
static wt_status put(wt_overrides *o, wt_object_kind kind, const char *key, const char *name,
                     json_t *value, wt_error *error) {
    json_t *section = with_last(child(o->root, wt_override_sections[kind]), key);
    bool recorded = json_object_set_new(child(section, key), name, value) == 0;
    if (recorded) json_object_set(o->root, wt_override_sections[kind], section);
    json_decref(section);
    if (recorded) return WT_OK;
    return wt_fail(error, WT_ERROR_INVALID_ARGUMENT,
                   "cannot record %s of \"%s\": it is not finite, or the name is not UTF-8", name,
                   key);
}

// The double with the fewest digits that reads back as the float `value`.
static double shorten(double value) {
    for (int digits = 1; digits < 10 && isnormal(value); digits++) {
        double power = digits - 1 - floor(log10(fabs(value))), scale = pow(10, fabs(power));
        double brief = power < 0 ? round(value / scale) * scale : round(value * scale) / scale;
        if ((float)brief == (float)value) return brief;
    }
    return value;
}

static json_t *numbers_of(const double *values, uint32_t count, bool single) {
    if (count == 1) return *values == INFINITY ? json_null() : json_real(shorten(*values));
    json_t *array = json_array();
    for (uint32_t i = 0; i < count; i++) {
        if (json_array_append_new(array, json_real(single ? shorten(values[i]) : values[i])) == 0)
            continue;
        json_decref(array);
        return NULL;
    }
    return array;
}

static json_t *word_of(const wt_property *property, double value) {
    for (uint32_t i = 0; property->choices[i]; i++)
        if (value == i) return json_string(property->choices[i]);
    return NULL;
}

wt_status wt_overrides_set(wt_overrides *overrides, const char *key, const wt_property *property,
                           const double *values, uint32_t count, wt_error *error) {
    if (count != property->count && !(count == 3 && property->type == WT_PROPERTY_COLOR))
        return wt_fail(error, WT_ERROR_INVALID_ARGUMENT, "%s has %u values, not %u", property->name,
                       property->count, count);
    wt_json_watch();
    json_t *value = property->type == WT_PROPERTY_FLAG ? json_boolean(*values != 0)
                    : property->type == WT_PROPERTY_CHOICE
                        ? word_of(property, *values)
                        : numbers_of(values, count, property->type != WT_PROPERTY_TRANSFORM);
    return wt_json_unwatch(put(overrides, property->kind, key, property->name, value, error),
                           error);
}

wt_status wt_overrides_set_texture(wt_overrides *overrides, const char *key, const wt_image *image,
                                   wt_error *error) {
    if (!image->pixels || image->channels != 4)
        return wt_fail(error, WT_ERROR_INVALID_ARGUMENT, "a texture needs four channels");
    wt_override_texture texture = {.image = *image};
    texture.image.pixels = wt_duplicate(image->pixels, wt_image_bytes(image), 1);
    if (!texture.image.pixels || !wt_array_push(&overrides->textures, texture)) {
        free(texture.image.pixels);
        return wt_fail_memory(error);
    }
    wt_json_watch();
    json_t *index = json_integer((json_int_t)overrides->textures.count - 1);
    wt_status status = put(overrides, WT_OBJECT_MATERIAL, key, WT_OVERRIDE_TEXTURE, index, error);
    if (status != WT_OK)
        wt_image_release(&overrides->textures.items[--overrides->textures.count].image);
    return wt_json_unwatch(status, error);
}

wt_status wt_overrides_set_environment(wt_overrides *overrides, const float color[3],
                                       wt_error *error) {
    wt_json_watch();
    json_t *value = numbers_of((double[]){color[0], color[1], color[2]}, 3, true);
    bool recorded = json_object_set_new(child(overrides->root, "environment"), "color", value) == 0;
    WT_TRY(wt_json_unwatch(WT_OK, error));
    if (recorded) return WT_OK;
    return wt_fail(error, WT_ERROR_INVALID_ARGUMENT, "the environment's colour is not finite");
}

wt_status wt_overrides_texture_path(const char *path, size_t number, char result[PATH_MAX],
                                    wt_error *error) {
    const char *dot = strrchr(path, '.');
    if (!dot || strchr(dot, '/')) dot = strchr(path, '\0');
    int length = snprintf(result, PATH_MAX, "%.*s.texture%zu.png", (int)(dot - path), path, number);
    if (length < PATH_MAX) return WT_OK;
    return wt_fail(error, WT_ERROR_LIMIT, "%.200s...: the path is too long", path);
}

typedef struct texture_file {
    char path[PATH_MAX];
    wt_image codes;
    wt_image_layer layer;
} texture_file;

static wt_status encode_texture(const wt_image *image, texture_file *file, wt_error *error) {
    WT_TRY(wt_image_allocate(&file->codes, image->width, image->height, 4, WT_PIXEL_U8, error));
    uint8_t *codes = file->codes.pixels;
    for (size_t i = 0; i < 4 * (size_t)image->width * image->height; i++) {
        float value = fminf(fmaxf(wt_image_value(image, i), 0), 1);
        if (image->type == WT_PIXEL_F32 && i % 4 != 3) value = wt_linear_to_srgb(value);
        codes[i] = (uint8_t)lroundf(255 * value);
    }
    file->layer = (wt_image_layer){.image = &file->codes, .channels = "RGBA"};
    return WT_OK;
}

// Names each texture in `root`, and fills an output for it.
static wt_status stage_textures(const wt_overrides *o, json_t *root, const char *path,
                                texture_file *files, wt_image_output *outputs, uint32_t *count,
                                wt_error *error) {
    const char *key;
    json_t *entry, *materials = json_object_get(root, wt_override_sections[WT_OBJECT_MATERIAL]);
    json_object_foreach(materials, key, entry) {
        json_t *index = json_object_get(entry, WT_OVERRIDE_TEXTURE);
        if (!json_is_integer(index)) continue;
        texture_file *file = &files[*count];
        WT_TRY(wt_overrides_texture_path(path, *count, file->path, error));
        WT_TRY(encode_texture(&o->textures.items[json_integer_value(index)].image, file, error));
        const char *slash = strrchr(file->path, '/');
        if (json_object_set_new(entry, WT_OVERRIDE_TEXTURE,
                                json_string(slash ? slash + 1 : file->path)))
            return wt_fail(error, WT_ERROR_INVALID_ARGUMENT, "%s: the name is not UTF-8", path);
        outputs[(*count)++] =
            (wt_image_output){.path = file->path, .layers = &file->layer, .layer_count = 1};
    }
    return WT_OK;
}

static wt_status write_all(json_t *root, const char *path, wt_image_output *outputs, uint32_t count,
                           wt_error *error) {
    // Only a transform needs more digits, and they would show every float's rounding.
    bool doubles = false;
    for (int kind = 0; kind < WT_OBJECT_KIND_COUNT; kind++) {
        const char *key;
        json_t *entry, *section = json_object_get(root, wt_override_sections[kind]);
        json_object_foreach(section, key, entry) doubles |= !!json_object_get(entry, "transform");
    }
    char *json = wt_json_print(root, JSON_INDENT(2) | JSON_REAL_PRECISION(doubles ? 17 : 15)),
         *text;
    bool made = json && asprintf(&text, "%s\n", json) >= 0;
    free(json);
    if (!made) return wt_fail_memory(error);
    outputs[count] = (wt_image_output){.path = path, .text = text};
    wt_status status = wt_image_save_all(outputs, count + 1, error);
    free(text);
    return status;
}

wt_status wt_overrides_save(const wt_overrides *overrides, const char *path, wt_error *error) {
    size_t most = overrides->textures.count;
    texture_file *files = wt_allocate_zeroed(most, sizeof *files);
    wt_image_output *outputs = wt_allocate(most + 1, sizeof *outputs);
    wt_json_watch();
    json_t *root = json_deep_copy(overrides->root);
    uint32_t count = 0;
    wt_status status = files && outputs && root
                           ? stage_textures(overrides, root, path, files, outputs, &count, error)
                           : wt_fail_memory(error);
    status = wt_json_unwatch(status, error);
    if (status == WT_OK) status = write_all(root, path, outputs, count, error);
    for (size_t i = 0; files && i < most; i++) wt_image_release(&files[i].codes);
    json_decref(root);
    free(outputs);
    free(files);
    return status;
}

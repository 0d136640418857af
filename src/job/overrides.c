// Reading overrides, and applying them to a scene.
#include "job/overrides.h"

#include "base/json.h"
#include "io/import.h"
#include "io/text.h"
#include "scene/names.h"
#include "wavetrace/image_file.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

const char *const wt_override_sections[WT_OBJECT_KIND_COUNT] = {[WT_OBJECT_MATERIAL] = "materials",
                                                                [WT_OBJECT_INSTANCE] = "instances",
                                                                [WT_OBJECT_LIGHT] = "lights"};

// `name` is relative to the file's folder.
static wt_status read_texture(wt_overrides *o, const char *name, wt_error *error) {
    const char *slash = *name == '/' ? NULL : strrchr(o->path, '/');
    if (!wt_array_push(&o->textures, (wt_override_texture){0})) return wt_fail_memory(error);
    wt_override_texture *texture = &o->textures.items[o->textures.count - 1];
    char *path;
    if (asprintf(&path, "%.*s%s", slash ? (int)(slash + 1 - o->path) : 0, o->path, name) < 0)
        return wt_fail_memory(error);
    texture->path = path;
    return wt_image_load(path, &texture->image, error);
}

static wt_status read_textures(wt_overrides *o, wt_error *error) {
    const char *key;
    json_t *entry, *materials = json_object_get(o->root, wt_override_sections[WT_OBJECT_MATERIAL]);
    json_object_foreach(materials, key, entry) {
        json_t *name = json_object_get(entry, WT_OVERRIDE_TEXTURE);
        if (!name || json_is_null(name)) continue;
        wt_status status = json_is_string(name)
                               ? read_texture(o, json_string_value(name), error)
                               : wt_invalid(error, WT_OVERRIDE_TEXTURE " takes a path, or null");
        WT_TRY(wt_error_context(error, status, "material \"%s\"", key));
        if (json_object_set_new(entry, WT_OVERRIDE_TEXTURE,
                                json_integer((json_int_t)o->textures.count - 1)))
            return wt_fail_memory(error);
    }
    return WT_OK;
}

static wt_status check_sections(json_t *root, wt_error *error) {
    if (!json_is_object(root)) return wt_invalid(error, "it must hold a JSON object");
    const char *key;
    json_t *section;
    json_object_foreach(root, key, section) {
        bool known = strcmp(key, "environment") == 0;
        for (int kind = 0; kind < WT_OBJECT_KIND_COUNT; kind++)
            known |= strcmp(key, wt_override_sections[kind]) == 0;
        if (!known)
            return wt_invalid(
                error, "\"%s\" is none of materials, instances, lights and environment", key);
        if (!json_is_object(section)) return wt_invalid(error, "\"%s\" must be an object", key);
    }
    return WT_OK;
}

static wt_status parse(wt_overrides *o, const wt_file *file, wt_error *error) {
    if (file->size > WT_MAX_OVERRIDES_BYTES)
        return wt_fail(error, WT_ERROR_LIMIT, "overrides may have %d bytes",
                       WT_MAX_OVERRIDES_BYTES);
    wt_text text = wt_text_open(file->bytes, file->size);
    json_error_t fault;
    WT_TRY(wt_json_parse(text.at, wt_text_size(text), JSON_REJECT_DUPLICATES, &o->root, &fault,
                         error));
    if (!o->root) return wt_invalid(error, "line %d: %s", fault.line, fault.text);
    WT_TRY(check_sections(o->root, error));
    return read_textures(o, error);
}

static wt_status open_overrides(wt_overrides *o, const char *path, wt_error *error) {
    if (!path) return (o->root = json_object()) ? WT_OK : wt_fail_memory(error);
    if (!(o->path = strdup(path))) return wt_fail_memory(error);
    wt_file file = {0};
    wt_status status = wt_file_open(path, &file, error);
    if (status == WT_OK) status = parse(o, &file, error);
    wt_file_close(&file);
    return wt_error_context(error, status, "%s", path);
}

wt_status wt_overrides_open(const char *path, wt_overrides **overrides, wt_error *error) {
    wt_overrides *made = *overrides = calloc(1, sizeof *made);
    if (!made) return wt_fail_memory(error);
    wt_status status = open_overrides(made, path, error);
    if (status == WT_OK) return WT_OK;
    wt_overrides_destroy(made);
    *overrides = NULL;
    return status;
}

void wt_overrides_destroy(wt_overrides *overrides) {
    if (!overrides) return;
    for (size_t i = 0; i < overrides->textures.count; i++) {
        free(overrides->textures.items[i].path);
        wt_image_release(&overrides->textures.items[i].image);
    }
    free(overrides->textures.items);
    json_decref(overrides->root);
    free(overrides->path);
    free(overrides);
}

const char *wt_overrides_input(const wt_overrides *overrides, size_t index) {
    return overrides && index < overrides->textures.count ? overrides->textures.items[index].path
                                                          : NULL;
}

// Takes from `fewest` to `most` numbers; a single one need not be in an array.
static bool read_numbers(json_t *value, size_t fewest, size_t most, double *numbers) {
    size_t count = json_is_array(value) ? json_array_size(value) : 1;
    if (count < fewest || count > most) return false;
    for (size_t i = 0; i < count; i++) {
        json_t *item = json_is_array(value) ? json_array_get(value, i) : value;
        if (!json_is_number(item)) return false;
        numbers[i] = json_number_value(item);
    }
    return true;
}

// Leaves the values that `value` does not state.
static wt_status read_values(const wt_property *p, json_t *value, double *values, wt_error *error) {
    if (p->type == WT_PROPERTY_FLAG) {
        *values = json_is_true(value);
        return json_is_boolean(value) ? WT_OK
                                      : wt_invalid(error, "%s takes true or false", p->name);
    }
    if (p->type == WT_PROPERTY_CHOICE) {
        for (uint32_t i = 0; json_is_string(value) && p->choices[i]; i++) {
            *values = i;
            if (strcasecmp(p->choices[i], json_string_value(value)) == 0) return WT_OK;
        }
        return wt_invalid(error, "%s takes a word such as \"%s\"", p->name, p->choices[0]);
    }
    if (json_is_null(value) && p->count == 1) {
        *values = INFINITY; // JSON has no number for it
        return WT_OK;
    }
    uint32_t fewest = p->type == WT_PROPERTY_COLOR ? 3 : p->count;
    if (!read_numbers(value, fewest, p->count, values))
        return wt_invalid(error, "%s takes %u number%s", p->name, fewest, fewest > 1 ? "s" : "");
    for (uint32_t i = 0; p->type != WT_PROPERTY_TRANSFORM && i < p->count; i++)
        values[i] = (float)values[i];
    return WT_OK;
}

static wt_status fail_property(wt_object_kind kind, const char *name, wt_error *error) {
    char list[800];
    size_t length = 0;
    const wt_property *p;
    for (uint32_t i = 0; (p = wt_property_at(i)) && length < sizeof list; i++)
        if (p->kind == kind)
            length += snprintf(list + length, sizeof list - length, " %s", p->name);
    return wt_invalid(error, "\"%.60s\" is none of:%s", name, length ? list : "");
}

static wt_status apply_property(wt_scene *scene, wt_object_kind kind, uint32_t index,
                                const char *name, json_t *value, wt_error *error) {
    const wt_property *property = wt_property_find(kind, name);
    if (!property) return fail_property(kind, name, error);
    double before[WT_MAX_PROPERTY_VALUES], values[WT_MAX_PROPERTY_VALUES];
    wt_property_read(property, wt_scene_object(scene, kind, index), before);
    memcpy(values, before, property->count * sizeof *values);
    WT_TRY(read_values(property, value, values, error));
    for (uint32_t i = 0; i < property->count; i++)
        if (values[i] != before[i])
            return wt_scene_set_property(scene, property, index, values, error);
    return WT_OK;
}

// The material's UV set, wrapping and transform stay as they are.
static wt_status apply_texture(wt_overrides *o, wt_scene *scene, uint32_t index, json_t *value,
                               wt_error *error) {
    wt_override_texture none = {0};
    wt_override_texture *t =
        json_is_null(value) ? &none : &o->textures.items[json_integer_value(value)];
    if (t != &none && !wt_scene_get_image(scene, t->id)) {
        wt_image copy = t->image;
        copy.pixels = wt_duplicate(t->image.pixels, wt_image_bytes(&t->image), 1);
        if (!copy.pixels) return wt_fail_memory(error);
        WT_TRY(wt_scene_add_image(scene, &copy, &t->id, error));
    }
    wt_material_id id = wt_scene_material_at(scene, index);
    wt_material_desc desc = *wt_scene_get_material(scene, id);
    wt_image_id *image = &desc.textures[WT_TEXTURE_BASE_COLOR].image;
    if (memcmp(image, &t->id, sizeof *image) == 0) return WT_OK;
    *image = t->id;
    return wt_scene_set_material(scene, id, &desc, error);
}

static wt_status apply_entry(wt_overrides *o, wt_scene *scene, wt_object_kind kind, uint32_t index,
                             json_t *entry, wt_error *error) {
    if (!json_is_object(entry)) return wt_invalid(error, "it must be an object");
    const char *name;
    json_t *value;
    json_object_foreach(entry, name, value) {
        WT_TRY(kind == WT_OBJECT_MATERIAL && strcmp(name, WT_OVERRIDE_TEXTURE) == 0
                   ? apply_texture(o, scene, index, value, error)
                   : apply_property(scene, kind, index, name, value, error));
    }
    return WT_OK;
}

// Lists the objects of each key, and ends each key's with UINT32_MAX. Edits would spoil the names.
static wt_status find_objects(const wt_scene *scene, wt_object_kind kind, json_t *section,
                              wt_index_list *indices, wt_error *error) {
    wt_names names;
    wt_status status = wt_names_gather(scene, kind, &names, error);
    for (void *at = json_object_iter(section); at && status == WT_OK;
         at = json_object_iter_next(section, at)) {
        status = wt_names_find(&names, json_object_iter_key(at), indices, error);
        if (status == WT_OK && !wt_array_push(indices, UINT32_MAX)) status = wt_fail_memory(error);
    }
    wt_names_release(&names);
    return status;
}

static wt_status apply_section(wt_overrides *o, wt_scene *scene, wt_object_kind kind,
                               wt_error *error) {
    json_t *section = json_object_get(o->root, wt_override_sections[kind]);
    if (json_object_size(section) == 0) return WT_OK;
    wt_index_list indices = {0};
    wt_status status = find_objects(scene, kind, section, &indices, error);
    void *at = json_object_iter(section);
    for (size_t i = 0; i < indices.count && status == WT_OK; i++) {
        if (indices.items[i] == UINT32_MAX) {
            at = json_object_iter_next(section, at);
            continue;
        }
        status = apply_entry(o, scene, kind, indices.items[i], json_object_iter_value(at), error);
        // The scene's own refusals name the object.
        if (status == WT_ERROR_INVALID_DATA)
            wt_error_context(error, status, "%s \"%s\"", wt_override_sections[kind],
                             json_object_iter_key(at));
    }
    free(indices.items);
    return status;
}

static wt_status apply_environment(json_t *entry, wt_scene *scene, wt_error *error) {
    if (json_object_size(entry) == 0) return WT_OK;
    double color[3];
    if (json_object_size(entry) > 1 || !read_numbers(json_object_get(entry, "color"), 3, 3, color))
        return wt_invalid(error, "the environment takes only a \"color\" of 3 numbers");
    wt_environment_desc desc = *wt_scene_get_environment(scene);
    bool same = true;
    for (int i = 0; i < 3; i++) {
        same &= desc.color[i] == (float)color[i];
        desc.color[i] = (float)color[i];
    }
    return same ? WT_OK : wt_scene_set_environment(scene, &desc, error);
}

wt_status wt_overrides_apply(wt_overrides *overrides, wt_scene *scene, wt_error *error) {
    wt_status status =
        apply_environment(json_object_get(overrides->root, "environment"), scene, error);
    for (wt_object_kind kind = 0; kind < WT_OBJECT_KIND_COUNT && status == WT_OK; kind++)
        status = apply_section(overrides, scene, kind, error);
    return wt_error_context(error, status, "%s", overrides->path ? overrides->path : "overrides");
}

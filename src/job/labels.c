#include "job/labels.h"

#include "base/json.h"

#include <string.h>

json_t *wt_label_text(const char *name) {
    if (!name) name = "";
    wt_json_watch();
    json_t *text = json_string(name);
    bool settled = wt_json_unwatch(WT_OK, NULL) != WT_OK || text;
    char *wide = settled ? NULL : wt_allocate(strlen(name) + 1, 2);
    if (!wide) return text;
    size_t length = 0;
    for (const unsigned char *c = (const unsigned char *)name; *c; c++) {
        if (*c >= 0x80) wide[length++] = (char)(0xc0 | *c >> 6);
        wide[length++] = (char)(*c >= 0x80 ? *c & 0xbf : *c);
    }
    text = json_stringn(wide, length);
    free(wide);
    return text;
}

static bool add_material(json_t *materials, const char *name) {
    json_int_t id = (json_int_t)json_array_size(materials) + 1;
    return !json_array_append_new(materials,
                                  json_pack("{sIso}", "id", id, "name", wt_label_text(name)));
}

char *wt_label_table(const wt_scene *scene) {
    size_t count;
    wt_object *objects = wt_scene_objects(scene, &count);
    json_t *instances = json_array(), *materials = json_array();
    bool good = objects != NULL;
    for (size_t i = 0; good && i < scene->materials.count; i++)
        good = add_material(materials, scene->materials.items[i].name);
    for (size_t i = 0; good && i < count; i++) {
        const wt_object *o = &objects[i];
        json_t *row = json_pack(
            "{sIsososI}", "id", (json_int_t)i + 1, "name", wt_label_text(o->name), "mesh",
            wt_label_text(o->mesh ? o->mesh->name : NULL), "material", (json_int_t)o->material + 1);
        good =
            !json_array_append_new(instances, row) && (o->mesh || add_material(materials, o->name));
    }
    json_t *root = json_pack("{soso}", "instances", instances, "materials", materials);
    char *text = good ? wt_json_print(root, JSON_INDENT(1)) : NULL;
    json_decref(root);
    free(objects);
    return text;
}

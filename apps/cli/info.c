// `wavetrace info`. The description is built as JSON, and printed from that.
#include "cli.h"

#include <math.h>
#include <stdio.h>

static json_t *describe_camera(wt_asset *asset, uint32_t index) {
    const wt_scene *scene = wt_asset_scene(asset);
    const wt_camera_desc *camera = wt_scene_get_camera(scene, wt_scene_camera_at(scene, index));
    const char *node = wt_asset_item(asset, WT_ASSET_CAMERA_NODES, index);
    bool perspective = camera->projection == WT_PROJECTION_PERSPECTIVE;
    json_t *object = json_pack(
        "{so ss sf}", "name", json_text(camera->name), "projection",
        perspective ? "perspective" : "orthographic", perspective ? "fov" : "view_height",
        perspective ? camera->vertical_fov_radians * 180 / M_PI : 2.0 * camera->half_height);
    if (camera->aspect > 0) json_object_set_new(object, "aspect", json_real(camera->aspect));
    if (node && *node) json_object_set_new(object, "node", json_text(node));
    return object;
}

static json_t *point(const double p[3]) {
    json_t *value = json_pack("[fff]", p[0], p[1], p[2]);
    return value ? value : json_null(); // JSON has no infinity
}

static json_t *describe(const char *path, wt_asset *asset) {
    const wt_scene *scene = wt_asset_scene(asset);
    wt_scene_counts counts = wt_scene_count(scene);
    wt_scene_extent extent = wt_scene_measure(scene);
    json_t *cameras = json_array();
    for (uint32_t i = 0; i < counts.cameras; i++)
        json_array_append_new(cameras, describe_camera(asset, i));
    const json_field fields[] = {
        {"file", json_text(path)},
        {"triangles", json_integer((json_int_t)extent.triangles)},
        {"instances", json_integer(extent.instances)},
        {"meshes", json_integer(counts.meshes)},
        {"materials", json_integer(counts.materials)},
        {"images", json_integer(counts.images)},
        {"lights", json_integer(counts.lights)},
        {"lit", json_boolean(wt_scene_is_lit(scene))},
        {"bounds", json_pack("{so so}", "min", point(extent.lower), "max", point(extent.upper))},
        {"cameras", cameras},
        {"scenes", json_asset_list(asset, WT_ASSET_SCENES)},
        {"variants", json_asset_list(asset, WT_ASSET_VARIANTS)},
        {"animations", json_asset_list(asset, WT_ASSET_ANIMATIONS)},
        {"duration", json_real(wt_asset_duration(asset))},
        {"ignored", json_asset_list(asset, WT_ASSET_IGNORED)},
    };
    return json_fields(fields, COUNT(fields));
}

static json_t *list_names(wt_asset *asset, wt_object_kind kind) {
    json_t *names = json_array();
    const char *name;
    for (uint32_t i = 0; (name = wt_scene_object_name(wt_asset_scene(asset), kind, i)); i++)
        json_array_append_new(names, json_text(name));
    return names;
}

static void print_value(json_t *value) {
    const char *key, *separator = "";
    size_t index;
    json_t *item;
    switch (json_typeof(value)) {
    case JSON_OBJECT:
        json_object_foreach(value, key, item) {
            printf("%s%s ", separator, key);
            print_value(item);
            separator = "  ";
        }
        break;
    case JSON_ARRAY:
        json_array_foreach(value, index, item) {
            if (index) putchar(',');
            print_value(item);
        }
        break;
    case JSON_STRING:
        print_text(json_string_length(value) ? json_string_value(value) : "(unnamed)");
        break;
    case JSON_INTEGER: printf("%lld", (long long)json_integer_value(value)); break;
    case JSON_REAL: printf("%g", json_real_value(value)); break;
    default: fputs(json_is_true(value) ? "yes" : "no", stdout);
    }
}

// A line for each field, and for each item of a list.
static void print_description(json_t *description) {
    const char *key;
    json_t *value, *item;
    json_object_foreach(description, key, value) {
        if (!json_is_array(value)) {
            printf("%-11s ", key);
            print_value(value);
            putchar('\n');
        } else if (json_array_size(value) == 0) {
            printf("%-11s none\n", key);
        }
        size_t index;
        json_array_foreach(value, index, item) {
            printf("%-11s %zu: ", index ? "" : key, index);
            print_value(item);
            putchar('\n');
        }
    }
}

int run_info(session *s) {
    wt_load_options options = s->options.load;
    options.progress = console_progress("Loading", false, false);
    wt_asset *asset;
    wt_error error;
    wt_status status = wt_asset_open(s->scenes[0], &options, &asset, &error);
    console_end_progress();
    if (status != WT_OK) return console_fail(&error);

    json_t *description = describe(s->scenes[0], asset);
    if (s->options.json) {
        json_object_set_new(description, "material_names", list_names(asset, WT_OBJECT_MATERIAL));
        json_object_set_new(description, "light_names", list_names(asset, WT_OBJECT_LIGHT));
        return json_write(description, NULL, &error) == WT_OK ? EXIT_DONE : console_fail(&error);
    }
    print_description(description);
    json_decref(description);
    return EXIT_DONE;
}

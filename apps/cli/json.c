// The pieces of JSON that several commands write.
#include "cli.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

json_t *json_text(const char *text) {
    json_t *value = json_string(text ? text : "");
    char *copy = value || !text ? NULL : strdup(text);
    if (!copy) return value;
    for (char *c = copy; *c; c++)
        if (*c & 0x80) *c = '?';
    value = json_string(copy);
    free(copy);
    return value;
}

json_t *json_asset_list(const wt_asset *asset, wt_asset_list list) {
    json_t *items = json_array();
    for (uint32_t i = 0; i < wt_asset_count(asset, list); i++)
        json_array_append_new(items, json_text(wt_asset_item(asset, list, i)));
    return items;
}

json_t *json_fields(const json_field *fields, size_t count) {
    json_t *object = json_object();
    for (size_t i = 0; i < count; i++) json_object_set_new(object, fields[i].key, fields[i].value);
    return object;
}

json_t *json_render_stats(const wt_render_stats *stats) {
    json_t *stages = json_object();
    for (wt_stage stage = 0; stage < WT_STAGE_COUNT; stage++)
        json_object_set_new(stages, wt_stage_name(stage), json_real(stats->stage_ms[stage]));
    const json_field fields[] = {
        {"traversal", json_text(choice_name("traversal", stats->traversal))},
        {"schedule", json_text(choice_name("schedule", stats->schedule))},
        {"cooperative_matrices", json_boolean(stats->cooperative_matrices)},
        {"generated_commands", json_boolean(stats->generated_commands)},
        {"spp", json_integer(stats->samples)},
        {"mean_spp", json_real(stats->mean_samples)},
        {"noise", stats->noise > 0 || stats->converged ? json_real(stats->noise) : json_null()},
        {"photons", json_integer(stats->photons)},
        {"rays", json_integer((json_int_t)stats->rays)},
        {"build_ms", json_real(stats->build_ms)},
        {"baked_triangles", json_integer((json_int_t)stats->baked_triangles)},
        {"top_level_ms", json_real(stats->top_level_ms)},
        {"refit_ms", json_real(stats->refit_ms)},
        {"compile_ms", json_real(stats->compile_ms)},
        {"render_ms", json_real(stats->render_ms)},
        {"stage_ms", stages},
        {"queue_bytes", json_integer((json_int_t)stats->queue_bytes)},
        {"gpu_bytes", json_integer((json_int_t)stats->gpu_bytes)},
    };
    return json_fields(fields, COUNT(fields));
}

wt_status json_write(json_t *value, const char *path, wt_error *error) {
    char *text = json_dumps(value, JSON_INDENT(2) | JSON_REAL_PRECISION(7));
    json_decref(value);
    if (!text) {
        *error = out_of_memory;
        return error->status;
    }
    size_t length = strlen(text);
    text[length++] = '\n';
    wt_status status = WT_OK;
    if (path)
        status = wt_file_save(path, text, length, error);
    else
        fwrite(text, 1, length, stdout);
    free(text);
    return status;
}

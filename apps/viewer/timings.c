#include "timings.h"

#include <jansson.h>

void timings_add(timings *t, double interface_ms, double drawing_ms) {
    if (!t->interface_ms) *t = (timings){json_array(), json_array()};
    json_array_append_new(t->interface_ms, json_real(interface_ms));
    json_array_append_new(t->drawing_ms, json_real(drawing_ms));
}

wt_status timings_save(timings *t, const engine *e, const report *last, const char *path,
                       wt_error *error) {
    size_t count;
    const frame_record *records = engine_records(e, &count);
    json_t *frames = json_array();
    for (const frame_record *r = records; r < records + count; r++)
        json_array_append_new(
            frames, json_pack("{sbsfsfsfsisi}", "moving", r->moving, "frame_ms", r->frame_ms,
                              "cpu_ms", r->cpu_ms, "scale", r->quality.scale, "bounces",
                              (int)r->quality.bounces, "samples", (int)r->quality.samples));
    json_t *root = json_pack("{ss?so?so?so}", "device", last->device, "interface_cpu_ms",
                             t->interface_ms, "drawing_cpu_ms", t->drawing_ms, "frames", frames);
    *t = (timings){0};
    char *text = must(json_dumps(root, JSON_REAL_PRECISION(5)));
    wt_status status = wt_file_save(path, text, strlen(text), error);
    free(text);
    json_decref(root);
    return status;
}

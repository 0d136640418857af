// `wavetrace devices`.
#include "cli.h"

#include <stdio.h>

enum { MOST_DEVICES = 64 };

static const char *const type_names[] = {"discrete", "integrated", "other", "cpu"};

static json_t *describe(const wt_device_info *info, uint32_t index) {
    json_t *traversals = json_array();
    if (info->has_query) json_array_append_new(traversals, json_string("query"));
    if (info->has_pipeline) json_array_append_new(traversals, json_string("pipeline"));
    json_array_append_new(traversals, json_string("compute"));
    return json_pack(
        "{si so so ss so sI si so ss so}", "index", (int)index, "name", json_text(info->name),
        "driver", json_text(info->driver), "type", type_names[info->type], "vulkan",
        json_sprintf("%u.%u", info->vulkan_major, info->vulkan_minor), "memory_bytes",
        (json_int_t)info->memory_bytes, "subgroup_size", (int)info->subgroup_size, "traversals",
        traversals, "auto_traversal", choice_name("traversal", info->auto_traversal), "lacks",
        json_text(info->lacks));
}

static void print_device(const wt_device_info *info, uint32_t index) {
    printf("%u: %s\n   %s, %.1f GiB, Vulkan %u.%u, %s\n", index, info->name, type_names[info->type],
           (double)info->memory_bytes / (1 << 30), info->vulkan_major, info->vulkan_minor,
           info->driver);
    if (*info->lacks)
        printf("   unusable: %s\n", info->lacks);
    else
        printf("   traversals: %s%scompute; auto is %s\n", info->has_query ? "query, " : "",
               info->has_pipeline ? "pipeline, " : "",
               choice_name("traversal", info->auto_traversal));
}

int run_devices(session *s) {
    static wt_device_info devices[MOST_DEVICES];
    uint32_t count;
    wt_error error;
    if (wt_device_list(devices, MOST_DEVICES, &count, &error) != WT_OK) return console_fail(&error);
    if (count > MOST_DEVICES) count = MOST_DEVICES;
    if (!s->options.json) {
        for (uint32_t i = 0; i < count; i++) print_device(&devices[i], i);
        return EXIT_DONE;
    }
    json_t *list = json_array();
    for (uint32_t i = 0; i < count; i++) json_array_append_new(list, describe(&devices[i], i));
    return json_write(list, NULL, &error) == WT_OK ? EXIT_DONE : console_fail(&error);
}

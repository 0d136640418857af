#include "scene/names.h"

#include "base/error.h"

#include <stdio.h>
#include <string.h>

static const char *const nouns[WT_OBJECT_KIND_COUNT] = {[WT_OBJECT_MATERIAL] = "material",
                                                        [WT_OBJECT_INSTANCE] = "instance",
                                                        [WT_OBJECT_LIGHT] = "light"};

static uint32_t index_limit(const wt_scene *scene, wt_object_kind kind) {
    wt_scene_counts counts = wt_scene_count(scene);
    return kind == WT_OBJECT_MATERIAL ? counts.materials
           : kind == WT_OBJECT_LIGHT  ? counts.lights
                                      : counts.instances;
}

static int compare_named(const void *a, const void *b) {
    const wt_named *x = a, *y = b;
    int order = strcmp(x->name, y->name);
    return order ? order : (x->index > y->index) - (x->index < y->index);
}

wt_status wt_names_gather(const wt_scene *scene, wt_object_kind kind, wt_names *names,
                          wt_error *error) {
    uint32_t limit = index_limit(scene, kind);
    *names = (wt_names){scene, kind, 0, wt_allocate(limit, sizeof(wt_named)),
                        wt_allocate(limit, sizeof(wt_named))};
    if (!names->whole || !names->tails) return wt_fail_memory(error);
    for (uint32_t i = 0; i < limit; i++) {
        const char *name = wt_scene_object_name(scene, kind, i);
        if (!name || !*name) continue;
        names->whole[names->count] = (wt_named){name, i};
        names->tails[names->count++] = (wt_named){*name == '/' ? strrchr(name, '/') + 1 : name, i};
    }
    qsort(names->whole, names->count, sizeof(wt_named), compare_named);
    qsort(names->tails, names->count, sizeof(wt_named), compare_named);
    return WT_OK;
}

void wt_names_release(wt_names *names) {
    free(names->whole);
    free(names->tails);
    *names = (wt_names){0};
}

// The first of `count` that is called `key`, or null.
static const wt_named *search(const wt_named *sorted, uint32_t count, const char *key) {
    uint32_t low = 0;
    for (uint32_t high = count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (strcmp(sorted[middle].name, key) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low < count && strcmp(sorted[low].name, key) == 0 ? &sorted[low] : NULL;
}

static const char *object_name(const void *context, uint32_t index) {
    const wt_names *names = context;
    return wt_scene_object_name(names->scene, names->kind, index);
}

wt_status wt_names_find(const wt_names *names, const char *key, wt_index_list *indices,
                        wt_error *error) {
    const wt_named *sorted = search(names->whole, names->count, key) ? names->whole : names->tails;
    const wt_named *first = search(sorted, names->count, key);
    for (const wt_named *n = first; n && n < sorted + names->count && !strcmp(n->name, key); n++) {
        const char *one = object_name(names, first->index), *other = object_name(names, n->index);
        if (strcmp(one, other) != 0)
            return wt_fail(error, WT_ERROR_INVALID_ARGUMENT,
                           "the %s \"%s\" may be \"%s\" or \"%s\"", nouns[names->kind], key, one,
                           other);
        if (!wt_array_push(indices, n->index)) return wt_fail_memory(error);
    }
    if (first) return WT_OK;
    uint32_t limit = index_limit(names->scene, names->kind);
    unsigned long long index = strtoull(key, NULL, 10);
    if (!*key || key[strspn(key, "0123456789")] || index >= limit ||
        !object_name(names, (uint32_t)index))
        return wt_fail_unknown_name(nouns[names->kind], key, limit, object_name, names, error);
    return wt_array_push(indices, (uint32_t)index) ? WT_OK : wt_fail_memory(error);
}

wt_status wt_fail_unknown_name(const char *noun, const char *key, uint32_t count,
                               const char *(*name_at)(const void *context, uint32_t index),
                               const void *context, wt_error *error) {
    enum { LISTED_BYTES = 560 };
    char list[LISTED_BYTES + 256] = "none";
    int length = 0;
    for (uint32_t i = 0; i < count; i++) {
        const char *name = name_at(context, i);
        if (!name) continue;
        if (length > LISTED_BYTES) {
            snprintf(list + length, sizeof list - length,
                     " and %u more, which `wavetrace info --json` lists", count - i);
            break;
        }
        length += snprintf(list + length, sizeof list - length, "%s %u \"%.160s\"",
                           length ? "," : noun, i, name);
    }
    return wt_fail(error, WT_ERROR_NOT_FOUND, "no %s \"%.100s\": it has %s", noun, key, list);
}

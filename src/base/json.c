#include "base/json.h"

#include "base/error.h"
#include "base/memory.h"

#include <pthread.h>
#include <string.h>

static json_malloc_t earlier_allocate;
static _Thread_local uint32_t watchers;
static _Thread_local bool starved;

static void *allocate(size_t size) {
    void *block = starved ? NULL : earlier_allocate(size);
    starved = !block && watchers;
    return block;
}

// The hook is the whole process's, so it passes each call on to whatever was there.
static void set_hook(void) {
    json_free_t earlier_free;
    json_get_alloc_funcs(&earlier_allocate, &earlier_free);
    json_set_alloc_funcs(allocate, earlier_free);
}

void wt_json_watch(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, set_hook);
    watchers++;
}

wt_status wt_json_unwatch(wt_status status, wt_error *error) {
    if (starved) status = wt_fail_memory(error);
    if (--watchers == 0) starved = false;
    return status;
}

wt_status wt_json_parse(const char *text, size_t size, size_t flags, json_t **root,
                        json_error_t *fault, wt_error *error) {
    wt_json_watch();
    *root = json_loadb(text ? text : "", size, flags, fault);
    if (wt_json_unwatch(WT_OK, error) == WT_OK) return WT_OK;
    json_decref(*root);
    *root = NULL;
    return WT_ERROR_OUT_OF_MEMORY;
}

typedef struct printout {
    WT_ARRAY(char) text;
    bool cut; // Jansson overlooks some failures of its callback
} printout;

static int append(const char *part, size_t size, void *context) {
    printout *out = context;
    out->cut |= !wt_array_reserve(&out->text, out->text.count + size + 1);
    if (out->cut) return -1;
    memcpy(out->text.items + out->text.count, part, size);
    out->text.count += size;
    out->text.items[out->text.count] = '\0';
    return 0;
}

char *wt_json_print(const json_t *root, size_t flags) {
    printout out = {0};
    if (root && json_dump_callback(root, append, &out, flags) == 0 && !out.cut)
        return out.text.items;
    free(out.text.items);
    return NULL;
}

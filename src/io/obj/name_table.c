#include "io/obj/name_table.h"

#include "base/error.h"

#include <jansson.h>
#include <string.h>

// A JSON object serves as the hash table: its seed is random, so no file can make it slow.
uint32_t wt_name_table_find(const wt_name_table *names, wt_text name) {
    const json_t *found = json_object_getn(names->table, name.at, wt_text_size(name));
    return found ? (uint32_t)json_integer_value(found) : WT_NO_NAME;
}

wt_status wt_name_table_add(wt_name_table *names, wt_text name, uint32_t *number, wt_error *error) {
    *number = wt_name_table_find(names, name);
    if (*number != WT_NO_NAME) return WT_OK;
    *number = (uint32_t)names->list.count;
    if (!names->table) names->table = json_object();
    char *copy = strndup(name.at, wt_text_size(name));
    if (!copy || !wt_array_reserve(&names->list, names->list.count + 1) ||
        json_object_setn_new_nocheck(names->table, name.at, wt_text_size(name),
                                     json_integer(*number))) {
        free(copy);
        return wt_fail_memory(error);
    }
    names->list.items[names->list.count++] = copy;
    return WT_OK;
}

void wt_name_table_release(wt_name_table *names) {
    json_decref(names->table);
    for (size_t i = 0; i < names->list.count; i++) free(names->list.items[i]);
    free(names->list.items);
    *names = (wt_name_table){0};
}

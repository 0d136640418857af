// Numbering names in the order in which they are first seen.
#ifndef WT_IO_OBJ_NAME_TABLE_H
#define WT_IO_OBJ_NAME_TABLE_H

#include "base/memory.h"
#include "io/text.h"
#include "wavetrace/status.h"

#define WT_NO_NAME UINT32_MAX

// Start it zeroed. A name may hold any bytes.
typedef struct wt_name_table {
    struct json_t *table;
    WT_ARRAY(char *) list; // by number, each with a terminator
} wt_name_table;

// A new name gets the number `list.count` - 1.
wt_status wt_name_table_add(wt_name_table *names, wt_text name, uint32_t *number, wt_error *error);
// WT_NO_NAME if it was never added.
uint32_t wt_name_table_find(const wt_name_table *names, wt_text name);
void wt_name_table_release(wt_name_table *names);

// The bytes of `value` as a name.
#define WT_NAME_OF(value)                                                                          \
    ((wt_text){(const char *)&(value), (const char *)&(value) + sizeof(value)})

#endif

// Jansson, made to tell when memory runs out. By itself it then blames the text, or drops a
// character of it and goes on.
#ifndef WT_BASE_JSON_H
#define WT_BASE_JSON_H

#include "wavetrace/status.h"

#include <jansson.h>

// Between these, once an allocation of Jansson's has failed on this thread, all do. They nest.
void wt_json_watch(void);
// Returns `status`, unless one has failed.
wt_status wt_json_unwatch(wt_status status, wt_error *error);

// Fails only for memory. Text that is no JSON gives a null `root`, and fills `fault` if there is
// one.
wt_status wt_json_parse(const char *text, size_t size, size_t flags, json_t **root,
                        json_error_t *fault, wt_error *error);
// Text from malloc. Null if `root` is, or if memory runs out.
char *wt_json_print(const json_t *root, size_t flags);

#endif

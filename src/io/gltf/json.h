// Typed reading of JSON members.
//
// A reader that meets a wrong value returns its fallback and records the fault in `error`, unless
// that holds one already. So a caller reads all of an object's members and then checks
// `error->status` once. A null `object` has no members, and a member that is JSON's null is absent.
#ifndef WT_IO_GLTF_JSON_H
#define WT_IO_GLTF_JSON_H

#include "base/error.h"

#include <jansson.h>

#define WT_NONE UINT32_MAX // an absent index

// Each of these is null if the member is absent.
json_t *wt_json_object(const json_t *object, const char *key, wt_error *error);
json_t *wt_json_array(const json_t *object, const char *key, wt_error *error);
json_t *wt_json_objects(const json_t *object, const char *key, wt_error *error); // an array of them
json_t *wt_json_extension(const json_t *object, const char *name, wt_error *error);

const char *wt_json_string(const json_t *object, const char *key, const char *fallback,
                           wt_error *error);
// The position of a string among `names`, which end in a null. Absent is 0.
uint32_t wt_json_choice(const json_t *object, const char *key, const char *const *names,
                        wt_error *error);
bool wt_json_bool(const json_t *object, const char *key, bool fallback, wt_error *error);
// A whole number from 0 to 2^53.
uint64_t wt_json_size(const json_t *object, const char *key, uint64_t fallback, wt_error *error);
// An index below `count`, or WT_NONE.
uint32_t wt_json_index(const json_t *object, const char *key, size_t count, wt_error *error);
// The same for a value that must be there, such as an array's item. `key` is for the message.
uint32_t wt_json_as_index(const json_t *value, const char *key, size_t count, wt_error *error);
// The same for a member that must be there.
uint32_t wt_json_needed_index(const json_t *object, const char *key, size_t count, wt_error *error);

// Numbers must fit a float. The two that read an array of `count` leave `values` if it is absent.
float wt_json_float(const json_t *object, const char *key, float fallback, wt_error *error);
bool wt_json_floats(const json_t *object, const char *key, float *values, size_t count,
                    wt_error *error);
bool wt_json_doubles(const json_t *object, const char *key, double *values, size_t count,
                     wt_error *error);

// The object's name, or "".
const char *wt_json_name(const json_t *object);

// How messages name an item of `array`: mesh 3 "Wheel".
typedef struct wt_json_label {
    char text[160];
} wt_json_label;

wt_json_label wt_json_label_of(const char *kind, const json_t *array, size_t index);
// If `status` is a failure, puts the item's label before the message. Returns `status`.
wt_status wt_json_blame(wt_error *error, wt_status status, const char *kind, const json_t *array,
                        size_t index);

#endif

#include "mutation.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// A member of an object, or an item of an array.
typedef struct place {
    json_t *parent, *value;
    const char *key;
    size_t index;
} place;

// Chooses evenly among all the places under `parent`.
static void choose(json_t *parent, place *chosen, unsigned *seen, unsigned *seed) {
    place here = {.parent = parent};
    json_object_foreach(parent, here.key, here.value) {
        if (rand_r(seed) % ++*seen == 0) *chosen = here;
        choose(here.value, chosen, seen, seed);
    }
    json_array_foreach(parent, here.index, here.value) {
        if (rand_r(seed) % ++*seen == 0) *chosen = here;
        choose(here.value, chosen, seen, seed);
    }
}

static void set_number(json_t *value, double number) {
    if (json_is_real(value))
        json_real_set(value, number);
    else
        json_integer_set(value, fabs(number) < 0x1p63 ? (json_int_t)number : INT64_MAX);
}

void fuzz_mutate_value(json_t *root, unsigned *seed) {
    static const double numbers[] = {0,   1,     2,      3,          4,      5,      6,    12,
                                     255, 5120,  5121,   5122,       5123,   5125,   5126, -1,
                                     0.5, 1e-40, 0x1p30, 0x1p32 - 1, 0x1p32, 0x1p53, 3e38, 1e300};
    // Other inputs' members are kept, so that features can meet in one file.
    static json_t *donors[64];
    place at = {0}, from = {0};
    json_t **donor = &donors[rand_r(seed) % 64];
    choose(root, &at, &(unsigned){0}, seed);
    choose(*donor ? *donor : root, &from, &(unsigned){0}, seed);
    if (!at.parent || !from.parent) return;
    int action = rand_r(seed) % 8;
    json_t *value = json_deep_copy(from.value);
    if (action == 0 && at.key)
        json_object_del(at.parent, at.key);
    else if (action == 0)
        json_array_remove(at.parent, at.index);
    else if (action == 1 && !at.key)
        json_array_append_new(at.parent, json_deep_copy(at.value));
    else if (action <= 3 && at.key && from.key)
        json_object_set(at.parent, from.key, value);
    else if (action >= 5 && json_is_number(at.value))
        set_number(at.value, action == 5
                                 ? json_number_value(at.value) + rand_r(seed) % 9 - 4
                                 : numbers[rand_r(seed) % (sizeof numbers / sizeof *numbers)]);
    else if (at.key)
        json_object_set(at.parent, at.key, value);
    else
        json_array_set(at.parent, at.index, value);
    json_decref(value);
    json_decref(*donor);
    *donor = json_deep_copy(root);
}

size_t fuzz_mutate_json(uint8_t *bytes, size_t size, size_t most, unsigned seed) {
    json_t *root = rand_r(&seed) % 4 ? json_loadb((char *)bytes, size, 0, NULL) : NULL;
    if (!root) return LLVMFuzzerMutate(bytes, size, most);
    fuzz_mutate_value(root, &seed);
    char *text = json_dumps(root, JSON_COMPACT);
    size_t length = text ? strlen(text) : 0;
    if (text && length <= most) memcpy(bytes, text, size = length);
    free(text);
    json_decref(root);
    return size;
}

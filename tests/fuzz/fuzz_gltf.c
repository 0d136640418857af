// Fuzzes the glTF importer. Most mutations keep the container and the JSON well-formed, so that
// they reach the code behind the parser.
#include "io/bytes.h"
#include "support.h"

#include <jansson.h>
#include <stdlib.h>

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t most);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t most, unsigned seed);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    static bool ready;
    if (!ready) fuzz_write("a.png", "PF 1 1 -1\naaa>aaa>aaa?", 22);
    ready = true;
    fuzz_write("a.glb", bytes, size);
    fuzz_load("a.glb");
    return 0;
}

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

static void mutate_json(json_t *root, unsigned *seed) {
    static const double numbers[] = {0,   1,     2,      3,          4,      5,      6,    12,
                                     255, 5120,  5121,   5122,       5123,   5125,   5126, -1,
                                     0.5, 1e-40, 0x1p30, 0x1p32 - 1, 0x1p32, 0x1p53, 3e38};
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
    else if (action >= 5 && json_is_real(at.value))
        json_real_set(at.value, action == 5
                                    ? json_real_value(at.value) + rand_r(seed) % 9 - 4
                                    : numbers[rand_r(seed) % (sizeof numbers / sizeof *numbers)]);
    else if (at.key)
        json_object_set(at.parent, at.key, value);
    else
        json_array_set(at.parent, at.index, value);
    json_decref(value);
    json_decref(*donor);
    *donor = json_deep_copy(root);
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t most, unsigned seed) {
    enum { JSON_START = 20 };
    size_t length = size > JSON_START ? wt_load_u32(bytes + 12, false) : size;
    int action = rand_r(&seed) % 8;
    if (action == 0 || JSON_START + length + 8 >= size) return LLVMFuzzerMutate(bytes, size, most);
    uint8_t *binary = bytes + JSON_START + length;
    size_t binary_size = size - JSON_START - length;
    if (action == 1) {
        LLVMFuzzerMutate(binary + 8, binary_size - 8, binary_size - 8);
        return size;
    }
    json_t *root = json_loadb((char *)bytes + JSON_START, length, JSON_DECODE_INT_AS_REAL, NULL);
    if (!root) return LLVMFuzzerMutate(bytes, size, most);
    mutate_json(root, &seed);
    char *text = json_dumps(root, JSON_COMPACT);
    length = text ? strlen(text) : most;
    if (text && JSON_START + length + binary_size <= most) {
        size = JSON_START + length + binary_size;
        memmove(bytes + JSON_START + length, binary, binary_size);
        memcpy(bytes + 8, (uint32_t[]){size, length}, 8);
        for (size_t i = 0; i < length; i++) bytes[JSON_START + i] = (uint8_t)text[i];
    }
    free(text);
    json_decref(root);
    return size;
}

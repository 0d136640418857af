// Fuzzes the glTF importer. Most mutations keep the container and the JSON well-formed, so that
// they reach the code behind the parser.
#include "io/bytes.h"
#include "mutation.h"
#include "support.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    static bool ready;
    if (!ready) fuzz_write("a.png", "PF 1 1 -1\naaa>aaa>aaa?", 22);
    ready = true;
    fuzz_write("a.glb", bytes, size);
    fuzz_load("a.glb");
    return 0;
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
    fuzz_mutate_value(root, &seed);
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

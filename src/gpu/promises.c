#include "gpu/promises.h"

#include "base/memory.h"

#include <string.h>

// The numbers of the SPIR-V specification.
enum { OP_EXTENSION = 10, OP_ENTRY_POINT = 15, OP_EXECUTION_MODE = 16, OP_CAPABILITY = 17 };
enum { HEADER_WORDS = 5, MODEL_COMPUTE = 5, CAPABILITY_PRESERVE = 4466 };
enum { MODE_PRESERVE = 4461, MODE_RECONVERGES = 6023 };

enum { MOST_ADDED_WORDS = 32 };

static uint32_t *put(uint32_t *to, uint32_t opcode, const void *operands, size_t bytes) {
    *to = (uint32_t)(1 + bytes / sizeof *to) << 16 | opcode;
    memcpy(to + 1, operands, bytes);
    return to + (*to >> 16);
}

#define PUT(to, opcode, ...)                                                                       \
    put(to, opcode, (uint32_t[]){__VA_ARGS__}, sizeof((uint32_t[]){__VA_ARGS__}))

static uint32_t *copy(uint32_t *to, const uint32_t *begin, const uint32_t *end) {
    memcpy(to, begin, (size_t)(end - begin) * sizeof *to);
    return to + (end - begin);
}

// A module lists its capabilities, then its extensions, and later its one entry point and its
// modes.
uint32_t *wt_promises_declare(const wt_shader *shader, uint32_t promises, size_t *bytes) {
    size_t count = shader->bytes / sizeof *shader->words;
    uint32_t *words = wt_allocate(count + MOST_ADDED_WORDS, sizeof *words);
    if (!words) return NULL;
    const uint32_t *extensions = shader->words + HEADER_WORDS;
    while ((*extensions & 0xffff) == OP_CAPABILITY) extensions += *extensions >> 16;
    const uint32_t *entry = extensions;
    while ((*entry & 0xffff) != OP_ENTRY_POINT) entry += *entry >> 16;
    const uint32_t *modes = entry + (*entry >> 16), function = entry[2];
    // A shader that calls traceRayEXT may not ask for this, and none uses subgroups.
    bool reconverges = promises & WT_PROMISE_RECONVERGENCE && entry[1] == MODEL_COMPUTE;
    static const char extension[32] = "SPV_KHR_maximal_reconvergence";

    uint32_t *to = copy(words, shader->words, extensions);
    if (promises & (WT_PROMISE_SPECIAL_FLOATS | WT_PROMISE_SPECIAL_HALVES))
        to = PUT(to, OP_CAPABILITY, CAPABILITY_PRESERVE);
    if (reconverges) to = put(to, OP_EXTENSION, extension, sizeof extension);
    to = copy(to, extensions, modes);
    if (reconverges) to = PUT(to, OP_EXECUTION_MODE, function, MODE_RECONVERGES);
    if (promises & WT_PROMISE_SPECIAL_FLOATS)
        to = PUT(to, OP_EXECUTION_MODE, function, MODE_PRESERVE, 32);
    if (promises & WT_PROMISE_SPECIAL_HALVES)
        to = PUT(to, OP_EXECUTION_MODE, function, MODE_PRESERVE, 16);
    to = copy(to, modes, shader->words + count);
    *bytes = (size_t)(to - words) * sizeof *words;
    return words;
}

// Reading a SPIR-V file, for the tools of the build.
#ifndef WT_TOOLS_SPIRV_FILE_H
#define WT_TOOLS_SPIRV_FILE_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

// Numbers from the SPIR-V specification, section 3.
enum { MAGIC = 0x07230203, HEADER_WORDS = 5, BOUND_WORD = 3 };
enum {
    OP_NAME = 5,
    OP_MEMBER_NAME = 6,
    OP_CAPABILITY = 17,
    OP_TYPE_INT = 21,
    OP_TYPE_FLOAT = 22,
    OP_TYPE_VECTOR = 23,
    OP_TYPE_MATRIX = 24,
    OP_TYPE_ARRAY = 28,
    OP_TYPE_RUNTIME_ARRAY = 29,
    OP_TYPE_STRUCT = 30,
    OP_TYPE_POINTER = 32,
    OP_CONSTANT = 43,
    OP_FUNCTION = 54,
    OP_FUNCTION_CALL = 57,
    OP_DECORATE = 71,
    OP_MEMBER_DECORATE = 72,
};
enum { SPEC_ID = 1, ARRAY_STRIDE = 6, OFFSET = 35 };
enum { DONT_INLINE = 2, SIGNED_ZERO_INF_NAN_PRESERVE = 4466 };

typedef const uint32_t *instruction;

typedef struct module {
    uint32_t *words;
    size_t count;
} module;

static inline _Noreturn void die(const char *subject, const char *problem) {
    fprintf(stderr, "%s: %s\n", subject, problem);
    exit(EXIT_FAILURE);
}

static inline uint32_t opcode(instruction at) {
    return *at & 0xffff;
}

static inline uint32_t length(instruction at) {
    return *at >> 16;
}

#define FOR_INSTRUCTIONS(at, code)                                                                 \
    for (instruction at = (code)->words + HEADER_WORDS; at < (code)->words + (code)->count;        \
         at += length(at))

static inline module read_module(const char *path) {
    FILE *file = fopen(path, "rb");
    long bytes = file && fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
    if (bytes < 0 || fseek(file, 0, SEEK_SET) != 0) die(path, "cannot read it");
    module code = {malloc((size_t)bytes + 1), (size_t)bytes / 4};
    if (!code.words || fread(code.words, 4, code.count, file) != code.count)
        die(path, "cannot read it");
    fclose(file);
    if (code.count < HEADER_WORDS || code.words[0] != MAGIC) die(path, "not SPIR-V");
    FOR_INSTRUCTIONS(at, &code) {
        if (!length(at) || at + length(at) > code.words + code.count) die(path, "cut short");
    }
    return code;
}

#endif

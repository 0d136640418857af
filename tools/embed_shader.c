// Turns a compiled shader into C: its words, and static asserts that every wt_gpu_* struct in it
// has the same layout in C.
//
//     embed_shader NAMED.spv SHIPPED.spv NAME SYMBOL OUTPUT.c
//
// NAMED.spv still has its debug names; SHIPPED.spv is what is embedded. OUTPUT.c includes
// "interop_headers.h", which has to declare the structs.
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Numbers from the SPIR-V specification, section 3.
enum { MAGIC = 0x07230203, HEADER_WORDS = 5, BOUND_WORD = 3 };
enum {
    OP_NAME = 5,
    OP_MEMBER_NAME = 6,
    OP_TYPE_INT = 21,
    OP_TYPE_FLOAT = 22,
    OP_TYPE_VECTOR = 23,
    OP_TYPE_MATRIX = 24,
    OP_TYPE_ARRAY = 28,
    OP_TYPE_RUNTIME_ARRAY = 29,
    OP_TYPE_STRUCT = 30,
    OP_TYPE_POINTER = 32,
    OP_CONSTANT = 43,
    OP_DECORATE = 71,
    OP_MEMBER_DECORATE = 72,
};
enum { SPEC_ID = 1, ARRAY_STRIDE = 6, OFFSET = 35 };
enum { MAX_CONSTANTS = 32 };

typedef const uint32_t *instruction;

typedef struct module {
    uint32_t *words;
    size_t count;
} module;

// What is known of one id.
typedef struct fact {
    instruction definition;
    const char *name;
    uint32_t array_stride;
} fact;

static _Noreturn void die(const char *subject, const char *problem) {
    fprintf(stderr, "embed_shader: %s: %s\n", subject, problem);
    exit(EXIT_FAILURE);
}

static uint32_t opcode(instruction at) {
    return *at & 0xffff;
}

static uint32_t length(instruction at) {
    return *at >> 16;
}

#define FOR_INSTRUCTIONS(at, code)                                                                 \
    for (instruction at = (code)->words + HEADER_WORDS; at < (code)->words + (code)->count;        \
         at += length(at))

static module read_module(const char *path) {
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

static fact *gather_facts(const module *code) {
    fact *facts = calloc(code->words[BOUND_WORD], sizeof *facts);
    if (!facts) die("facts", "out of memory");
    FOR_INSTRUCTIONS(at, code) {
        uint32_t op = opcode(at);
        if (op == OP_NAME) facts[at[1]].name = (const char *)&at[2];
        if (op == OP_DECORATE && at[2] == ARRAY_STRIDE) facts[at[1]].array_stride = at[3];
        if (op >= OP_TYPE_INT && op <= OP_TYPE_POINTER) facts[at[1]].definition = at;
        if (op == OP_CONSTANT) facts[at[2]].definition = at;
    }
    return facts;
}

// The OpMemberName, or the OpMemberDecorate of the offset. Null if there is none.
static instruction find_member(const module *code, uint32_t op, uint32_t type, uint32_t member) {
    FOR_INSTRUCTIONS(at, code) {
        if (opcode(at) == op && at[1] == type && at[2] == member &&
            (op == OP_MEMBER_NAME || at[3] == OFFSET))
            return at;
    }
    return NULL;
}

// In scalar block layout. A struct ends where its last member does.
static uint32_t size_of(const module *code, const fact *facts, uint32_t type) {
    instruction at = facts[type].definition;
    switch (at ? opcode(at) : 0) {
    case OP_TYPE_INT:
    case OP_TYPE_FLOAT: return at[2] / 8;
    case OP_TYPE_VECTOR:
    case OP_TYPE_MATRIX: return size_of(code, facts, at[2]) * at[3];
    case OP_TYPE_POINTER: return 8;
    case OP_TYPE_ARRAY:
        if (!facts[at[3]].definition) break;
        return facts[type].array_stride * facts[at[3]].definition[3];
    case OP_TYPE_STRUCT: {
        instruction last = find_member(code, OP_MEMBER_DECORATE, type, length(at) - 3);
        if (last) return last[4] + size_of(code, facts, at[length(at) - 1]);
        break;
    }
    default: break;
    }
    die("a wt_gpu_* struct", "a member has no fixed size");
}

// glslang also makes a copy of a struct with no offsets, for local variables.
static bool is_shared(const module *code, const fact *facts, uint32_t type) {
    return facts[type].name && strncmp(facts[type].name, "wt_gpu_", strlen("wt_gpu_")) == 0 &&
           find_member(code, OP_MEMBER_DECORATE, type, 0);
}

static void assert_struct(FILE *out, const module *code, const fact *facts, instruction at) {
    const char *name = facts[at[1]].name;
    for (uint32_t i = 0; i + 2 < length(at); i++) {
        instruction named = find_member(code, OP_MEMBER_NAME, at[1], i);
        instruction placed = find_member(code, OP_MEMBER_DECORATE, at[1], i);
        if (!named || !placed) die(name, "a member has no name or no offset");
        const char *field = (const char *)&named[3];
        uint32_t type = at[2 + i];
        fprintf(out, "SAME_OFFSET(%s, %s, %u);\n", name, field, placed[4]);
        fprintf(out, "SAME_SIZE(%s, %s, %u);\n", name, field, size_of(code, facts, type));
        if (facts[type].array_stride && opcode(facts[type].definition) == OP_TYPE_ARRAY)
            fprintf(out, "SAME_SIZE(%s, %s[0], %u);\n", name, field, facts[type].array_stride);
    }
    fprintf(out, "SAME_TOTAL(%s, %u);\n", name, size_of(code, facts, at[1]));
}

static void write_asserts(FILE *out, const module *code) {
    fputs("#define SAME_OFFSET(type, field, n) _Static_assert(offsetof(type, field) == n, \\\n"
          "    #type \".\" #field \" is at offset \" #n \" in GLSL, but not in C\")\n"
          "#define SAME_SIZE(type, field, n) _Static_assert(sizeof(((type *)0)->field) == n, \\\n"
          "    #type \".\" #field \" has \" #n \" bytes in GLSL, but not in C\")\n"
          "#define SAME_TOTAL(type, n) _Static_assert(sizeof(type) == n, \\\n"
          "    #type \" has \" #n \" bytes in GLSL, but not in C (tail padding?)\")\n",
          out);
    fact *facts = gather_facts(code);
    FOR_INSTRUCTIONS(at, code) {
        uint32_t op = opcode(at);
        if (op == OP_TYPE_STRUCT && is_shared(code, facts, at[1]))
            assert_struct(out, code, facts, at);
        if ((op == OP_TYPE_ARRAY || op == OP_TYPE_RUNTIME_ARRAY) && facts[at[1]].array_stride &&
            is_shared(code, facts, at[2]))
            fprintf(out, "SAME_TOTAL(%s, %u);\n", facts[at[2]].name, facts[at[1]].array_stride);
    }
    free(facts);
}

static void write_shader(FILE *out, const module *code, const char *name, const char *symbol) {
    uint32_t constant_mask = 0;
    FOR_INSTRUCTIONS(at, code) {
        if (opcode(at) != OP_DECORATE || at[2] != SPEC_ID) continue;
        if (at[3] >= MAX_CONSTANTS) die(name, "a constant_id is not below WT_MAX_CONSTANTS");
        constant_mask |= 1u << at[3];
    }
    fputs("static const uint32_t words[] = {", out);
    for (size_t i = 0; i < code->count; i++)
        fprintf(out, "%s%uu,", i % 16 ? "" : "\n", code->words[i]);
    fprintf(out, "};\nconst wt_shader %s = {\"%s\", words, sizeof words, %uu};\n", symbol, name,
            constant_mask);
}

int main(int count, char **arguments) {
    if (count != 6) die("usage", "embed_shader NAMED.spv SHIPPED.spv NAME SYMBOL OUTPUT.c");
    module named = read_module(arguments[1]), shipped = read_module(arguments[2]);
    FILE *out = fopen(arguments[5], "w");
    if (!out) die(arguments[5], "cannot write it");
    fputs("// Generated by embed_shader.\n"
          "#include \"gpu/kernel.h\"\n#include \"interop_headers.h\"\n",
          out);
    write_asserts(out, &named);
    write_shader(out, &shipped, arguments[3], arguments[4]);
    if (ferror(out) || fclose(out) != 0) die(arguments[5], "cannot write it");
    free(named.words);
    free(shipped.words);
    return EXIT_SUCCESS;
}

// Turns a compiled shader into C: its words, and static asserts that every wt_gpu_* struct in it
// has the same layout in C.
//
//     embed_shader NAMED.spv SHIPPED.spv NAME SYMBOL OUTPUT.c
//
// NAMED.spv still has its debug names; SHIPPED.spv is what is embedded. OUTPUT.c includes
// "interop_headers.h", which has to declare the structs.
#include "spirv_file.h"

#include <stdbool.h>
#include <string.h>

enum { MAX_CONSTANTS = 32 };

// What is known of one id.
typedef struct fact {
    instruction definition;
    const char *name;
    uint32_t array_stride;
} fact;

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
    size_t skipped = 0; // mark_shader's capability, which was meant only for spirv-opt
    FOR_INSTRUCTIONS(at, code) {
        if (opcode(at) == OP_CAPABILITY && at[1] == SIGNED_ZERO_INF_NAN_PRESERVE)
            skipped = (size_t)(at - code->words);
    }
    for (size_t i = 0; i < code->count; i++)
        if (!skipped || i < skipped || i > skipped + 1)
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

// Tells spirv-opt what to leave alone in a compiled shader.
//
//     mark_shader INPUT.spv OUTPUT.spv
//
// Large functions that have several callers are marked not to be inlined, which keeps the module
// small. A capability of float controls is declared, under which spirv-opt rewrites no arithmetic.
#include "spirv_file.h"

enum { LARGE_FUNCTION = 150 }; // instructions, with those of all that is inlined into it

typedef struct function {
    instruction first, end;
    uint32_t calls;
    uint32_t size; // that a call of it adds; 0 until that is known
} function;

static function *list_functions(const module *code) {
    function *functions = calloc(code->words[BOUND_WORD], sizeof *functions), *open = NULL;
    if (!functions) die("functions", "out of memory");
    FOR_INSTRUCTIONS(at, code) {
        if (opcode(at) == OP_FUNCTION) (open = &functions[at[2]])->first = at;
        if (opcode(at) == OP_FUNCTION_CALL) functions[at[3]].calls++;
        if (open) open->end = at + length(at);
    }
    return functions;
}

// Marks the function if it is to stay one. GLSL has no recursion.
static uint32_t measure(module *code, function *functions, uint32_t id) {
    function *f = &functions[id];
    if (f->size) return f->size;
    for (instruction at = f->first; at < f->end; at += length(at))
        f->size += 1 + (opcode(at) == OP_FUNCTION_CALL ? measure(code, functions, at[3]) : 0);
    if (f->size <= LARGE_FUNCTION || f->calls < 2) return f->size;
    code->words[f->first - code->words + 3] |= DONT_INLINE;
    return f->size = 1;
}

int main(int count, char **arguments) {
    if (count != 3) die("usage", "mark_shader INPUT.spv OUTPUT.spv");
    module code = read_module(arguments[1]);
    function *functions = list_functions(&code);
    FOR_INSTRUCTIONS(at, &code) {
        if (opcode(at) == OP_FUNCTION) measure(&code, functions, at[2]);
    }
    const uint32_t capability[] = {2 << 16 | OP_CAPABILITY, SIGNED_ZERO_INF_NAN_PRESERVE};
    FILE *out = fopen(arguments[2], "wb");
    if (!out) die(arguments[2], "cannot write it");
    fwrite(code.words, 4, HEADER_WORDS, out);
    fwrite(capability, sizeof capability, 1, out);
    fwrite(code.words + HEADER_WORDS, 4, code.count - HEADER_WORDS, out);
    if (ferror(out) || fclose(out) != 0) die(arguments[2], "cannot write it");
    free(functions);
    free(code.words);
    return EXIT_SUCCESS;
}

// Mutations that keep JSON well-formed, so that they reach the code behind its parser.
#ifndef WT_TESTS_FUZZ_MUTATION_H
#define WT_TESTS_FUZZ_MUTATION_H

#include <jansson.h>
#include <stdint.h>

// libFuzzer's own mutation, and the one that a fuzzer may put in its place.
size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t most);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t most, unsigned seed);

// Changes, adds or removes one value under `root`.
void fuzz_mutate_value(json_t *root, unsigned *seed);
// A mutator for inputs that are JSON texts.
size_t fuzz_mutate_json(uint8_t *bytes, size_t size, size_t most, unsigned seed);

#endif

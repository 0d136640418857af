// What the fuzzers share: a temporary folder, which is also the asset root of every load.
#ifndef WT_TESTS_FUZZ_SUPPORT_H
#define WT_TESTS_FUZZ_SUPPORT_H

#include "wavetrace/asset.h"

// Each fuzzer defines this.
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

// Writes the file `name` in the folder.
void fuzz_write(const char *name, const void *bytes, size_t size);
// Loads the scene `name`, with missing files allowed, poses it and frees it. Aborts if it fails
// without a message.
void fuzz_load(const char *name);

#endif

// Fuzzes the STL parser.
#include "support.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    fuzz_write("a.stl", bytes, size);
    fuzz_load("a.stl");
    return 0;
}

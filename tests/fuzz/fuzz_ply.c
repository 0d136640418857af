// Fuzzes the PLY parser.
#include "support.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    fuzz_write("a.pfm", "Pf 1 1 -1\naaaa", 14);
    fuzz_write("a.ply", bytes, size);
    fuzz_load("a.ply");
    return 0;
}

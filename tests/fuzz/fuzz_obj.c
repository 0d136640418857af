// Fuzzes the OBJ parser.
#include "support.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    static const char materials[] = "newmtl red\nKd 1 0 0\nnewmtl blue\nmap_Kd a.pfm\nnorm a.pfm\n";
    fuzz_write("a.mtl", materials, sizeof materials - 1);
    fuzz_write("a.pfm", "PF 1 1 -1\naaa>aaa>aaa?", 22);
    fuzz_write("a.obj", bytes, size);
    fuzz_load("a.obj");
    return 0;
}

// Fuzzes the MTL parser, with the names of materials and images that its seeds use.
#include "support.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    static const char model[] = "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\n"
                                "usemtl Material #2\nf 1/1 2/2 3/3\nusemtl red\nf 1 2 3\n";
    fuzz_write("color.tga", (uint8_t[26]){[2] = 2, [12] = 2, [14] = 1, [16] = 32, 8, 1, 2, 3, 4},
               26);
    fuzz_write("grey.tga", (uint8_t[21]){[2] = 3, [12] = 1, [14] = 3, [16] = 8, 0, 1, 2, 3}, 21);
    fuzz_write("normal.tga", "PF 1 1 -1\naaa>aaa>aaa?", 22);
    fuzz_write("a.obj", model, sizeof model - 1);
    fuzz_write("a.mtl", bytes, size);
    fuzz_load("a.obj");
    return 0;
}

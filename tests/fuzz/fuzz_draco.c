// Fuzzes the Draco adapter: an input is the data of a glTF file's one primitive.
#include "support.h"

#include <jansson.h>
#include <stdlib.h>

// The accessors' counts are only upper bounds.
static void load(size_t size, bool textured) {
    json_t *attributes = textured ? json_pack("{si si}", "POSITION", 0, "TEXCOORD_0", 1)
                                  : json_pack("{si}", "POSITION", 0);
    json_t *file = json_pack(
        "{s{ss} s[{ss sI}] s[{si sI}] s[{si si ss} {si si ss}] s[{s[{sO s{s{si so}}}]}] s[{si}]}",
        "asset", "version", "2.0", "buffers", "uri", "a.drc", "byteLength", (json_int_t)size,
        "bufferViews", "buffer", 0, "byteLength", (json_int_t)size, "accessors", "componentType",
        5126, "count", 999, "type", "VEC3", "componentType", 5126, "count", 999, "type", "VEC2",
        "meshes", "primitives", "attributes", attributes, "extensions",
        "KHR_draco_mesh_compression", "bufferView", 0, "attributes", attributes, "nodes", "mesh",
        0);
    char text[1024];
    fuzz_write("a.gltf", text, json_dumpb(file, text, sizeof text, 0));
    json_decref(file);
    fuzz_load("a.gltf");
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    fuzz_write("a.drc", bytes, size);
    load(size, false);
    load(size, true);
    return 0;
}

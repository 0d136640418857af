// Writing small USD stages. Their text takes ' for ".
#ifndef WT_TESTS_USD_H
#define WT_TESTS_USD_H

#include "support/model.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// The square [-1, 1]^2 in the XY plane, facing +Z.
#define USD_SQUARE                                                                                 \
    "point3f[] points = [(-1,-1,0), (1,-1,0), (1,1,0), (-1,1,0)]\n"                                \
    "int[] faceVertexCounts = [4]\n int[] faceVertexIndices = [0,1,2,3]\n"                         \
    "token subdivisionScheme = 'none'\n"
#define USD_SQUARE_UVS                                                                             \
    "texCoord2f[] primvars:st = [(0,0), (1,0), (1,1), (0,1)] (interpolation = 'vertex')\n"
#define USD_MOVE(to)                                                                               \
    "double3 xformOp:translate" to "\n token[] xformOpOrder = ['xformOp:translate']\n"
// The material /M, whose surface has `inputs`, beside the shaders `more`.
#define USD_MATERIAL(inputs, more)                                                                 \
    "def Material 'M' { token outputs:surface.connect = </M/S.outputs:surface>\n"                  \
    "def Shader 'S' { token info:id = 'UsdPreviewSurface'\n token outputs:surface\n" inputs        \
    "\n}\n" more "\n}\n"
#define USD_TEXTURE(name, file, more)                                                              \
    "def Shader '" name "' { token info:id = 'UsdUVTexture'\n asset inputs:file = @" file "@\n"    \
    "float3 outputs:rgb\n float outputs:r\n float outputs:g\n float outputs:a\n" more "\n}\n"
#define USD_REPEAT "token inputs:wrapS = 'repeat'\n token inputs:wrapT = 'repeat'\n"
#define USD_BOUND "rel material:binding = </M>\n"

// Skips the test if the module was not built. The stage is in metres, at one time code a second,
// unless `metadata` says otherwise.
static inline void usd_write(const char *path, const char *metadata, const char *prims) {
#ifndef WT_HAS_USD
    skip();
#endif
    char *text;
    assert_true(asprintf(&text, "#usda 1.0\n(\n%s\n%s\n%s\n)\n%s\n",
                         strstr(metadata, "metersPerUnit") ? "" : "metersPerUnit = 1",
                         strstr(metadata, "timeCodesPerSecond") ? "" : "timeCodesPerSecond = 1",
                         metadata, prims) > 0);
    for (char *c = text; *c; c++)
        if (*c == '\'') *c = '"';
    scratch_write_text(path, text);
    free(text);
}

static inline wt_status usd_load(const char *metadata, const char *prims) {
    usd_write("a.usda", metadata, prims);
    return model_open("a.usda", NULL);
}

static inline const wt_instance_desc *usd_instance(uint32_t index) {
    const wt_instance_desc *found =
        wt_scene_get_instance(model_scene, wt_scene_instance_at(model_scene, index));
    assert_non_null(found);
    return found;
}

// Pixels are 0xAABBGGRR, from the top left. Written as a TGA file.
static inline void usd_write_image(const char *path, uint8_t width, uint8_t height,
                                   const uint32_t *pixels) {
    uint8_t bytes[18 + 4 * 128] = {[2] = 2, [12] = width, [14] = height, [16] = 32, [17] = 0x28};
    for (int i = 0; i < 4 * width * height; i++)
        bytes[18 + i] = (uint8_t)(pixels[i / 4] >> (int[]){16, 8, 0, 24}[i % 4]);
    scratch_write(path, bytes, 18 + 4 * (size_t)width * height);
}

#endif

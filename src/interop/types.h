// The vocabulary of the headers that C and GLSL share. GLSL uses scalar block layout.
//
// A shared struct is named wt_gpu_*, and the build compares its C layout with the SPIR-V's. It has
// no implicit padding: a gap is a field named pad0, pad1 and so on, which carries nothing.
#ifndef WT_INTEROP_TYPES_H
#define WT_INTEROP_TYPES_H

#ifdef WT_GLSL

#define wt_u32 uint
#define wt_f32 float
#define wt_vec2 vec2
#define wt_vec3 vec3
#define wt_vec4 vec4
#define wt_uvec2 uvec2
#define wt_uvec4 uvec4
#define wt_address uvec2
#define WT_STRUCT(name) struct name
#define WT_BUFFER(name, type, alignment)                                                           \
    layout(buffer_reference, scalar, buffer_reference_align = alignment) buffer name {             \
        type at[];                                                                                 \
    }
#define WT_READ_BUFFER(name, type, alignment)                                                      \
    layout(buffer_reference, scalar, buffer_reference_align = alignment)                           \
        readonly restrict buffer name {                                                            \
        type at[];                                                                                 \
    }

#else

#include "base/vector.h"

typedef uint32_t wt_u32;
typedef float wt_f32;
typedef struct wt_uvec2 {
    uint32_t x, y;
} wt_uvec2;
typedef struct wt_uvec4 {
    uint32_t x, y, z, w;
} wt_uvec4;
typedef uint64_t wt_address;
#define WT_STRUCT(name)                                                                            \
    typedef struct name name;                                                                      \
    struct name
// Declares `name` as the address of an array of `type`. GLSL reads it as `address.at[index]`.
// WT_BUFFER promises nothing, since kernels reach one array through several types. WT_READ_BUFFER
// lets the compiler move and repeat loads: the kernel must not write that array through any type.
#define WT_BUFFER(name, type, alignment) typedef wt_address name
#define WT_READ_BUFFER(name, type, alignment) typedef wt_address name

#endif

#define WT_NONE 0xffffffffu // no index

// The one descriptor set, and the one range of push constants.
#define WT_BINDING_ROOT 0     // a uniform buffer that holds the kernel's root struct
#define WT_BINDING_TEXTURES 1 // every texture, as combined image samplers
#define WT_ROOT_BYTES 4096
#define WT_PUSH_BYTES 128

WT_READ_BUFFER(wt_read_u32s, wt_u32, 4);
WT_READ_BUFFER(wt_read_f32s, wt_f32, 4);
WT_READ_BUFFER(wt_read_vec2s, wt_vec2, 8);
WT_READ_BUFFER(wt_read_vec4s, wt_vec4, 16);
WT_READ_BUFFER(wt_read_uvec4s, wt_uvec4, 16);
WT_BUFFER(wt_u32s, wt_u32, 4);
WT_BUFFER(wt_f32s, wt_f32, 4);
WT_BUFFER(wt_vec4s, wt_vec4, 16);
WT_BUFFER(wt_uvec2s, wt_uvec2, 8);
WT_BUFFER(wt_uvec4s, wt_uvec4, 16);

#endif

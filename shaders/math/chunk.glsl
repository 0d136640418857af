// Moving records in whole 16-byte chunks. NVIDIA's compiler turns a vec3 and the word after it
// into two or three memory operations, and delays some of them; a uvec4 stays one.
#ifndef WT_MATH_CHUNK_GLSL
#define WT_MATH_CHUNK_GLSL

// The first is only for an array that the kernel does not write.
#define wt_chunk_read(array, index) wt_read_uvec4s(array).at[index]
#define wt_chunk_at(array, index) wt_uvec4s(array).at[index]

vec3 wt_chunk_vector(uvec4 chunk) {
    return uintBitsToFloat(chunk.xyz);
}

float wt_chunk_float(uvec4 chunk) {
    return uintBitsToFloat(chunk.w);
}

uvec4 wt_chunk(vec3 vector, uint word) {
    return uvec4(floatBitsToUint(vector), word);
}

uvec4 wt_chunk(vec3 vector, float number) {
    return floatBitsToUint(vec4(vector, number));
}

#endif

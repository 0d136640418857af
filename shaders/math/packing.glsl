// Colours in few bits.
#ifndef WT_MATH_PACKING_GLSL
#define WT_MATH_PACKING_GLSL

const float WT_LARGEST_HALF = 65504.0;

// Three 10-bit square roots of numbers from 0 to 1.
uint wt_pack_root(vec3 color) {
    uvec3 steps = uvec3(sqrt(clamp(color, 0.0, 1.0)) * 1023.0 + 0.5) & 1023u;
    return steps.x | steps.y << 10 | steps.z << 20;
}

vec3 wt_unpack_root(uint code) {
    vec3 roots = vec3(uvec3(code, code >> 10, code >> 20) & 1023u) * (1.0 / 1023.0);
    return roots * roots;
}

// The upper halves of two floats in each word, rounded: they keep a float's whole range.
uvec4 wt_pack_pairs(vec4 first, vec4 second) {
    return floatBitsToUint(first) + 0x8000u & 0xffff0000u | floatBitsToUint(second) + 0x8000u >> 16;
}

vec4 wt_pairs_first(uvec4 pairs) {
    return uintBitsToFloat(pairs & 0xffff0000u);
}

vec4 wt_pairs_second(uvec4 pairs) {
    return uintBitsToFloat(pairs << 16);
}

#endif

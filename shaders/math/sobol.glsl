// Random numbers as a function of (pixel, sample, dimension): shuffled, Owen-scrambled Sobol
// points in independent sets of three dimensions (Burley 2020).
#ifndef WT_MATH_SOBOL_GLSL
#define WT_MATH_SOBOL_GLSL

// A bijection that mixes well (Wellons's lowbias32 constants).
uint wt_hash(uint x) {
    x = (x ^ x >> 16) * 0x7feb352du;
    x = (x ^ x >> 15) * 0x846ca68bu;
    return x ^ x >> 16;
}

// The top 23 bits, as the centre of their interval in (0, 1).
float wt_unit_float(uint bits) {
    return uintBitsToFloat(bits >> 9 | 0x3f800000u) - 0.99999994;
}

// Flips each bit by a hash of the bits below it: an Owen scramble of the reversed number (Laine
// and Karras 2011, with Vegdahl's constants). Steps `seed` on for the next call.
uint wt_scramble(uint x, inout uint seed) {
    x ^= x * 0x3d20adeau;
    x = (x + seed) * (seed >> 16 | 1u);
    x ^= x * 0x05526c56u;
    x ^= x * 0x53a22864u;
    seed *= 0x9e3779b1u;
    seed ^= seed >> 15;
    return x;
}

// Sobol's dimensions are the index's digits, as a polynomial over GF(2), in the bases x, x + 1
// and x^2 + x + 1 (Tezuka 1993). Each base is converted by halving, with no table.
uint wt_digits_linear(uint x) {
    x ^= x >> 16;
    x ^= (x & 0xff00ff00u) >> 8;
    x ^= (x & 0xf0f0f0f0u) >> 4;
    x ^= (x & 0xccccccccu) >> 2;
    return x ^ (x & 0xaaaaaaaau) >> 1;
}

// Divides each block of four quarters by x^(2 quarter) + x^quarter + 1. `top` masks the highest.
uint wt_divide_blocks(uint x, uint top, int quarter) {
    uint a = x & top;
    x ^= a >> quarter ^ a >> 2 * quarter;
    uint b = x & top >> quarter;
    return x ^ b >> quarter ^ b >> 2 * quarter;
}

uint wt_digits_quadratic(uint x) {
    x = wt_divide_blocks(x, 0xff000000u, 8);
    x = wt_divide_blocks(x, 0xf000f000u, 4);
    x = wt_divide_blocks(x, 0xc0c0c0c0u, 2);
    return wt_divide_blocks(x, 0x88888888u, 1);
}

struct wt_sampler {
    uint pixel_seed;
    uint index;
};

wt_sampler wt_sampler_make(uvec2 pixel, uint index, uint seed) {
    return wt_sampler(wt_hash((pixel.x | pixel.y << 16) ^ seed), index);
}

vec3 wt_sobol(wt_sampler s, uint set) {
    uint seed = wt_hash(s.pixel_seed + set * 0x9e3779b9u);
    uint index = bitfieldReverse(wt_scramble(bitfieldReverse(s.index), seed));
    uint x = wt_scramble(index, seed);
    uint y = wt_scramble(wt_digits_linear(index), seed);
    uint z = wt_scramble(wt_digits_quadratic(index), seed);
    return vec3(wt_unit_float(bitfieldReverse(x)), wt_unit_float(bitfieldReverse(y)),
                wt_unit_float(bitfieldReverse(z)));
}

// One stratified number, cheaper than a set.
float wt_sobol_1d(wt_sampler s, uint set) {
    uint seed = wt_hash(s.pixel_seed + set * 0x9e3779b9u);
    uint index = bitfieldReverse(wt_scramble(bitfieldReverse(s.index), seed));
    return wt_unit_float(bitfieldReverse(wt_scramble(index, seed)));
}

// Unstratified bits.
uint wt_random_bits(wt_sampler s, uint set) {
    return wt_hash(wt_hash(s.pixel_seed + set * 0x9e3779b9u) ^ s.index);
}

#endif

// Constants, frames and encodings that every shader library uses.
#ifndef WT_MATH_BASICS_GLSL
#define WT_MATH_BASICS_GLSL

const float WT_PI = 3.14159265358979;
const float WT_FAR = 1e30;                // the length of a ray that has no end
const float WT_BELOW_ONE = 0.99999994;    // 1 - 2^-24
const float WT_EPSILON = 5.9604644775e-8; // 2^-24, the relative error of one rounding

float wt_square(float x) {
    return x * x;
}

float wt_max3(vec3 v) {
    return max(max(v.x, v.y), v.z);
}

// Of linear Rec. 709.
float wt_luminance(vec3 color) {
    return dot(color, vec3(0.2126, 0.7152, 0.0722));
}

// `v` at unit length, or `fallback` if `v` has no direction.
vec3 wt_normalize_or(vec3 v, vec3 fallback) {
    float squared = dot(v, v);
    return squared > 1e-36 && squared < 1e38 ? v * inversesqrt(squared) : fallback;
}

// Columns x, y and the unit vector `z`, right-handed (Duff et al. 2017).
mat3 wt_frame_about(vec3 z) {
    float side = z.z < 0.0 ? -1.0 : 1.0;
    float a = -1.0 / (side + z.z), b = z.x * z.y * a;
    return mat3(1.0 + side * z.x * z.x * a, side * b, -side * z.x, b, side + z.y * z.y * a, -z.y,
                z);
}

// The inverse of wt_octahedral_encode, before it is normalised.
vec3 wt_octahedral_unfold(uint code) {
    vec2 e = unpackSnorm2x16(code);
    float z = 1.0 - abs(e.x) - abs(e.y), fold = max(-z, 0.0);
    return vec3(e.x + (e.x < 0.0 ? fold : -fold), e.y + (e.y < 0.0 ? fold : -fold), z);
}

vec3 wt_octahedral_decode(uint code) {
    return normalize(wt_octahedral_unfold(code));
}

// A direction as two snorm16 on the octahedron (Cigolle et al. 2014).
uint wt_octahedral_encode(vec3 v) {
    vec2 e = v.xy / (abs(v.x) + abs(v.y) + abs(v.z));
    if (v.z < 0.0) e = (1.0 - abs(e.yx)) * vec2(e.x < 0.0 ? -1.0 : 1.0, e.y < 0.0 ? -1.0 : 1.0);
    return packSnorm2x16(e);
}

// Uniform on the unit disk. The polar map keeps the strata of a Sobol pair and has no branch.
vec2 wt_sample_disk(vec2 u) {
    float angle = 2.0 * WT_PI * u.y - WT_PI;
    return sqrt(u.x) * vec2(cos(angle), sin(angle));
}

// About +Z, with density z / pi.
vec3 wt_sample_cosine(vec2 u) {
    return vec3(wt_sample_disk(u), sqrt(1.0 - u.x));
}

// MIS weight of strategy a: the power heuristic (Veach and Guibas 1995). pdf_a > 0.
float wt_mis_weight(float pdf_a, float pdf_b) {
    float ratio = pdf_b / pdf_a;
    return 1.0 / (1.0 + ratio * ratio);
}

#endif

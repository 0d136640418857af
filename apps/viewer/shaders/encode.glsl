// From linear Rec. 709, where 1 is the white of paper, to what the screen takes.
#include "interface.h"
#include "post/tonemap.glsl"

vec3 srgb_decode(vec3 code) {
    return mix(code / 12.92, pow((code + 0.055) / 1.055, vec3(2.4)), step(0.04045, code));
}

vec3 encode(vec3 color, int encoding) {
    if (encoding == ENCODING_SRGB) return wt_srgb_encode(color);
    if (encoding == ENCODING_SCRGB) return color * (WHITE_NITS / 80.0);
    const mat3 rows = mat3(0.627404, 0.329283, 0.043313, // to Rec. 2020
                           0.069097, 0.919540, 0.011362, //
                           0.016391, 0.088013, 0.895595);
    vec3 y = pow(clamp(color * rows * (WHITE_NITS / 10000.0), 1e-20, 1.0), vec3(2610.0 / 16384.0));
    return pow((3424.0 + 2413.0 * 32.0 * y) / (4096.0 + 2392.0 * 32.0 * y), vec3(2523.0 / 32.0));
}

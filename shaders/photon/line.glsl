// The line on which all the surfaces that photons start from are laid out.
//
// It is folded so that a short stretch of it is a compact patch. Even steps along the line then
// cover the surfaces evenly, and a guide is no more than a histogram.
#ifndef WT_PHOTON_LINE_GLSL
#define WT_PHOTON_LINE_GLSL

#include "math/basics.glsl"
#include "math/sobol.glsl"
#include "scene/root.glsl"

// (`offset` + `fraction` / WT_LINE) / `width`, as a place on the line. offset < width <= WT_LINE.
// Long division, since rounding would print patterns on a large surface.
uint wt_line_stretch(uint offset, uint width, uint fraction) {
    for (uint i = 0u; i < 31u; i++) {
        offset = offset << 1 | fraction >> 30 & 1u;
        bool fits = offset >= width;
        offset -= fits ? width : 0u;
        fraction = fraction << 1 | uint(fits);
    }
    return fraction & WT_LINE - 1u;
}

// The part that holds `place`, which becomes the place within it. `share` is multiplied by the
// part's share of the line.
uint wt_line_choose(wt_read_u32s starts, uint first, uint count, inout uint place,
                    inout float share, inout uint noise) {
    if (count == 1u) return 0u;
    uint low = 0u, high = count - 1u;
    while (low < high) {
        uint middle = (low + high + 1u) >> 1;
        if (starts.at[first + middle] <= place)
            low = middle;
        else
            high = middle - 1u;
    }
    uint start = starts.at[first + low], width = starts.at[first + low + 1u] - start;
    place = wt_line_stretch(place - start, width, noise = wt_hash(noise + 1u));
    share *= float(width) / float(WT_LINE);
    return low;
}

// The inverse: `place` within a part, as a place on the whole line. The planner calls it while it
// writes later guides, so `starts` is not read-only.
uint wt_line_within(wt_u32s starts, uint part, uint place) {
    uint high, low;
    umulExtended(place << 1, starts.at[part + 1u] - starts.at[part], high, low);
    return starts.at[part] + high;
}

// The place that a guide takes to `place`.
uint wt_guide_back(uint level, uint place) {
    uint bins = wt_root.caustics.bins, width = WT_LINE / bins;
    return wt_line_within(wt_u32s(wt_root.caustics.guides), level * (bins + 1u) + place / width,
                          place % width * bins);
}

// Turns the corners so that the longest side is between the first two, and `weights` with them.
void wt_longest_side_first(inout mat3 corners, inout vec3 weights) {
    mat3 sides = corners - mat3(corners[1], corners[2], corners[0]);
    vec3 squares = vec3(dot(sides[0], sides[0]), dot(sides[1], sides[1]), dot(sides[2], sides[2]));
    squares *= vec3(1.0, 1.01, 1.02); // so that rounding decides no tie
    if (squares.x >= max(squares.y, squares.z)) return;
    bool second = squares.y >= squares.z;
    corners = second ? mat3(corners[1], corners[2], corners[0])
                     : mat3(corners[2], corners[0], corners[1]);
    weights = second ? weights.yzx : weights.zxy;
}

// Each bit of `place` takes one half of the triangle, cut across its longest side.
vec3 wt_line_on_triangle(vec3 e1, vec3 e2, uint place, vec2 u) {
    mat3 corners = mat3(vec3(0.0), e1, e2);
    vec3 unused = vec3(0.0);
    for (uint bit = WT_LINE >> 1; bit != 0u; bit >>= 1) {
        wt_longest_side_first(corners, unused);
        corners = mat3((place & bit) != 0u ? corners[1] : corners[0],
                       0.5 * (corners[0] + corners[1]), corners[2]);
    }
    return mix(corners[0], mix(corners[1], corners[2], u.y), sqrt(u.x));
}

// The inverse, from the corners' weights.
uint wt_triangle_on_line(vec3 e1, vec3 e2, vec3 weights) {
    mat3 corners = mat3(vec3(0.0), e1, e2);
    uint place = 0u;
    for (uint bit = WT_LINE >> 1; bit != 0u; bit >>= 1) {
        wt_longest_side_first(corners, weights);
        bool second = weights.y > weights.x;
        place |= second ? bit : 0u;
        corners =
            mat3(second ? corners[1] : corners[0], 0.5 * (corners[0] + corners[1]), corners[2]);
        weights = vec3(abs(weights.x - weights.y), 2.0 * min(weights.x, weights.y), weights.z);
    }
    return place;
}

// Each pair of bits takes a quarter of the unit square.
vec2 wt_line_on_square(uint place, vec2 u) {
    uvec2 x = uvec2(place, place >> 1) & 0x55555555u;
    x = (x | x >> 1) & 0x33333333u;
    x = (x | x >> 2) & 0x0f0f0f0fu;
    x = (x | x >> 4) & 0x00ff00ffu;
    x = (x | x >> 8) & 0xffffu;
    return min((vec2(x) + u) / vec2(65536.0, 32768.0), WT_BELOW_ONE);
}

uint wt_square_on_line(vec2 point) {
    uvec2 x = uvec2(clamp(point, 0.0, WT_BELOW_ONE) * vec2(65536.0, 32768.0));
    x = (x | x << 8) & 0x00ff00ffu;
    x = (x | x << 4) & 0x0f0f0f0fu;
    x = (x | x << 2) & 0x33333333u;
    x = (x | x << 1) & 0x55555555u;
    return x.x | x.y << 1;
}

#endif

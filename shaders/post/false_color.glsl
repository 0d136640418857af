// Colours that stand for numbers. All are encoded for display already.
#ifndef WT_POST_FALSE_COLOR_GLSL
#define WT_POST_FALSE_COLOR_GLSL

// Blue, cyan, green, yellow and red, evenly from 0 to 1.
vec3 wt_heat(float x) {
    x = 4.0 * clamp(x, 0.0, 1.0);
    return clamp(vec3(x - 2.0, min(x, 4.0 - x), 2.0 - x), 0.0, 1.0);
}

// The same on a logarithmic scale, and black for a value that is not positive.
vec3 wt_heat_between(float value, float blue, float red) {
    return value > 0.0 ? wt_heat(log2(value / blue) / log2(red / blue)) : vec3(0.0);
}

// Hues a golden angle apart, so that neighbouring indices differ most.
vec3 wt_index_color(uint index) {
    float hue = float(index * 0x9e3779b9u >> 8) / 16777216.0;
    return clamp(abs(6.0 * fract(hue + vec3(0.0, 2.0, 1.0) / 3.0) - 3.0) - 1.0, 0.0, 1.0);
}

#endif

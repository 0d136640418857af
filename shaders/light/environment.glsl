// The environment map: looking it up, and drawing directions with a density that is bilinear as
// the map is.
#ifndef WT_LIGHT_ENVIRONMENT_GLSL
#define WT_LIGHT_ENVIRONMENT_GLSL

#include "light/sample.glsl"

#define wt_environment wt_root.lights.environment

mat3 wt_environment_to_world() {
    return mat3(wt_environment.x, wt_environment.y, wt_environment.z);
}

// The texels at a cell's corners: top left, top right, bottom left, bottom right.
mat4 wt_environment_corners(uint column, uint row) {
    uint width = wt_environment.width, right = column + 1u == width ? 0u : column + 1u;
    uint top = (max(row, 1u) - 1u) * width, bottom = min(row, wt_environment.height - 1u) * width;
    wt_read_vec4s texels = wt_environment.texels;
    return mat4(texels.at[top + column], texels.at[top + right], texels.at[bottom + column],
                texels.at[bottom + right]);
}

// Radiance, and the density per solid angle. `sine` is of the angle from the pole.
vec4 wt_environment_blend(mat4 corners, vec2 at, float sine) {
    vec4 value = mix(mix(corners[0], corners[1], at.x), mix(corners[2], corners[3], at.x), at.y);
    return max(value, 0.0) *
           vec4(wt_environment.color, 1.0 / (2.0 * WT_PI * WT_PI * max(sine, 1e-7)));
}

// Radiance, and the density of wt_environment_draw.
vec4 wt_environment_look(vec3 direction) {
    vec3 d = direction * wt_environment_to_world();
    float sine = length(d.xz);
    vec2 size = vec2(wt_environment.width, wt_environment.height);
    vec2 uv =
        vec2(sine > 0.0 ? atan(d.x, -d.z) / (2.0 * WT_PI) + 0.5 : 0.5, atan(sine, d.y) / WT_PI);
    vec2 at = uv * size + vec2(-0.5, 0.5), cell = floor(at);
    uint column = min(uint(cell.x < 0.0 ? size.x : cell.x), wt_environment.width - 1u);
    uint row = min(uint(max(cell.y, 0.0)), wt_environment.height);
    return wt_environment_blend(wt_environment_corners(column, row), at - cell, sine);
}

// The cell of list `list` that holds `u`, which becomes the position in that cell.
uint wt_environment_find(uint list, inout float u) {
    uint guide =
        list * (wt_environment.guide_size + 1u) + uint(u * float(wt_environment.guide_size));
    uint low = wt_environment.guides.at[guide], high = wt_environment.guides.at[guide + 1u];
    uint first = list * (wt_environment.width + 1u);
    while (low < high) {
        uint middle = (low + high + 1u) >> 1;
        if (wt_environment.sums.at[first + middle] <= u)
            low = middle;
        else
            high = middle - 1u;
    }
    float start = wt_environment.sums.at[first + low],
          end = wt_environment.sums.at[first + low + 1u];
    u = min((u - start) / (end - start), WT_BELOW_ONE);
    return low;
}

// On [0, 1), with a density that runs linearly from `a` to `b`.
float wt_sample_linear(float u, float a, float b) {
    float start = a + b > 0.0 ? a / (a + b) : 0.5;
    return min(u / max(start + sqrt(mix(start * start, wt_square(1.0 - start), u)), 1e-12), 1.0);
}

wt_light_sample wt_environment_draw(vec2 u) {
    u = min(u, WT_BELOW_ONE);
    uint row = wt_environment_find(wt_environment.height + 1u, u.y);
    uint column = wt_environment_find(row, u.x);
    mat4 corners = wt_environment_corners(column, row);
    vec2 at, size = vec2(wt_environment.width, wt_environment.height);
    at.y = wt_sample_linear(u.y, corners[0].w + corners[1].w, corners[2].w + corners[3].w);
    at.x = wt_sample_linear(u.x, mix(corners[0].w, corners[2].w, at.y),
                            mix(corners[1].w, corners[3].w, at.y));
    float y = mix(max(float(row) - 0.5, 0.0), min(float(row) + 0.5, size.y), at.y);
    float polar = WT_PI * y / size.y, sine = sin(polar);
    float around = 2.0 * WT_PI * ((float(column) + 0.5 + at.x) / size.x - 0.5);
    vec4 value = wt_environment_blend(corners, at, sine);

    wt_light_sample drawn = wt_light_sample_none();
    drawn.direction =
        wt_environment_to_world() * vec3(sine * sin(around), cos(polar), -sine * cos(around));
    drawn.distant = true;
    drawn.radiance = value.rgb;
    drawn.pdf = value.w;
    return drawn;
}

#endif

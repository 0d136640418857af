// Finds, for each traced pixel, where the scaler's history lies and which colours it may have.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"

#include "post/frame.glsl"

layout(push_constant, scalar) uniform wt_push_block {
    wt_gpu_upsampling push;
};

const uint NO_HISTORY = 0x7c007c00u;

// Whether all that the previous frame saw around `pixel` lay in front of `depth`, or behind it.
bool was_hidden(ivec2 pixel, vec2 motion, float depth) {
    vec2 point = (vec2(pixel) + 0.5 + motion) * vec2(wt_root.history.size) / vec2(wt_root.size);
    float farthest = 0.0;
    [[unroll]] for (int i = 0; i < 9; i++) {
        uint tap = wt_index_of(ivec2(point) + ivec2(i % 3, i / 3) - 1, wt_root.history.size);
        farthest = max(farthest, wt_facing_at(wt_places(push.previous_places), tap).depth);
    }
    return !(depth > 0.0) || farthest < 0.97 * depth;
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy), nearest = pixel;
    if (!wt_is_within(pixel, wt_root.size)) return;
    vec3 least = vec3(WT_FAR), most = vec3(0.0);
    float depth = WT_FAR, farthest = 0.0;
    [[unroll]] for (int i = 0; i < 9; i++) {
        ivec2 at = pixel + ivec2(i % 3, i / 3) - 1;
        uint tap = wt_index_of(at, wt_root.size);
        vec3 color = max(push.traced.at[tap].rgb, 0.0);
        least = min(least, color);
        most = max(most, color);
        float other = wt_facing_at(wt_root.signals.places, tap).depth;
        if (other < depth) nearest = at;
        depth = min(depth, other);
        farthest = max(farthest, other);
    }
    uint index = wt_index_of(nearest, wt_root.size);
    uvec4 place = wt_chunk_read(wt_root.signals.places, index);
    // A mirror's outline goes with the mirror, and not with what it shows.
    bool inside = uvec2(push.motions) != uvec2(0u) && farthest - depth < 0.01 * depth;
    uint motion = inside ? push.motions.at[index] : place.z;
    if (push.previous_places == uvec2(0u) ||
        (push.settled == 0u && was_hidden(nearest, unpackHalf2x16(place.z), wt_chunk_float(place))))
        motion = NO_HISTORY;
    uvec4 limits = wt_pack_pairs(vec4(least * 0.995, 0.0), vec4(most * 1.005, 0.0));
    push.limits.at[wt_index_of(pixel, wt_root.size)] = uvec4(limits.xyz, motion);
}

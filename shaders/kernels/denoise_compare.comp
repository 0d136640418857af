// Sums, over each block, how far this frame's light is from its history.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"

#include "post/reproject.glsl"

const uint THREADS = WT_PICTURE_GROUP_WIDTH * WT_PICTURE_GROUP_HEIGHT;
shared mat2x3 sums[THREADS];

// The three fields of wt_gpu_evidence. Either estimate of the noise alone may have missed the rare
// bright samples.
vec3 evidence_of(wt_track t) {
    if (t.age == 0.0) return vec3(0.0);
    float before = wt_luminance(t.mean), change = wt_luminance(t.fresh) - before;
    return vec3(before, change, 0.5 * (t.variance / push.samples + change * change));
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    uint lane = gl_LocalInvocationIndex;
    sums[lane] = mat2x3(0.0);
    if (wt_is_within(pixel, wt_root.size)) {
        wt_tracks t = wt_tracks_at(pixel);
        sums[lane] = mat2x3(evidence_of(t.diffuse), evidence_of(t.specular));
    }
    for (uint span = THREADS / 2u; span > 0u; span /= 2u) {
        barrier();
        if (lane < span) sums[lane] += sums[lane + span];
    }
    if (lane != 0u) return;
    uint block = gl_WorkGroupID.y * wt_blocks().x + gl_WorkGroupID.x;
    mat3x2 sum = transpose(sums[0]);
    if (push.carries != 0u) {
        wt_gpu_evidence old = push.carried.at[block];
        sum += mat3x2(old.before, old.change, old.variance);
    }
    push.evidence.at[block] = wt_gpu_evidence(sum[0], sum[1], sum[2]);
}

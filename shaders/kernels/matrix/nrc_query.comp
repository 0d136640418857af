// Answers the cache's queries: a queue's into their paths' slots, else each into its own place.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"

#include "nrc/network.glsl"

// A queue's launch has a workgroup for this many entries.
layout(constant_id = WT_CONSTANT_NRC_SHARE) const uint WT_SHARE = 128u;

void main() {
    bool queued = (wt_nrc.flags & WT_NRC_QUEUED) != 0u;
    uint count = queued ? wt_nrc.queue_length.at[0] : wt_nrc.count;
    // The averages are smoother, but training would feed on their lag.
    wt_uvec2s parameters = queued ? wt_nrc.averaged : wt_nrc.trained;
    uint end = min(count, (gl_WorkGroupID.x + 1u) * WT_SHARE);
    for (uint first = gl_WorkGroupID.x * WT_SHARE; first < end; first += WT_NRC_ROWS) {
        uint index = first + gl_LocalInvocationIndex;
        wt_gpu_nrc_query query = wt_nrc_query_at(min(index, end - 1u));
        vec3 radiance =
            wt_network_radiance(wt_network_forward(query, parameters)) * wt_nrc.scales.at[0].unit;
        if (index < end && queued) {
            radiance *= wt_unpack_halves(query.weight).rgb;
            radiance *= min(1.0, wt_nrc.clamp / max(wt_max3(radiance), 1e-30));
            wt_nrc.radiance.at[query.slot] += vec4(radiance, 0.0);
        } else if (index < end) {
            wt_nrc.radiance.at[index] = vec4(radiance, 0.0);
        }
    }
}

// The gradient of the cache's loss over one step's samples.
//
// For an answer p and a target t, the loss is (p - t ln p) / (p + dark), with the denominator held
// constant. Its minimum is the targets' mean, however noisy they are. Like the relative squared
// error of Mueller et al. 2021 it evens out bright and dark places, but its gradient does not
// vanish where p is far too dark.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"

#define WT_KEEP_LAYERS
#include "nrc/network.glsl"

// The most that one sample may pull, so that none can undo the cache.
const float WT_MOST_SURPRISE = 512.0;

vec3 wt_loss_slope(vec3 logarithm, vec3 target) {
    if (!wt_is_finite(logarithm) || !wt_is_finite(target)) return vec3(0.0);
    wt_gpu_nrc_scales scales = wt_nrc.scales.at[0];
    vec3 answer = wt_network_radiance(logarithm);
    // The brightest answers weigh more. They feed many targets, so one that is too high would
    // otherwise pull the network up harder than its own error pulls it down.
    float dark = WT_NRC_DARK * scales.level, brightness = wt_nrc_brightness(answer);
    float scale = dark + min(brightness, 4.0 * dark + brightness / 32.0);
    target = clamp(target / scales.unit, 0.0, 1e30);
    target *= min(1.0, WT_MOST_SURPRISE * scale / max(wt_max3(target), 1e-30));
    // Beyond its range the answer is constant, and only this leads it back.
    vec3 excess = logarithm - clamp(logarithm, -WT_MAX_LOGARITHM, WT_MAX_LOGARITHM);
    return (answer - target) / scale + clamp(excess, -4.0, 4.0);
}

void main() {
    if (wt_nrc.scales.at[0].jumped != 0u) return;
    uint index = gl_GlobalInvocationID.x * wt_nrc.steps + wt_nrc.step;
    wt_gpu_nrc_query query = wt_nrc_query_at(index);
    vec3 slope =
        wt_loss_slope(wt_network_forward(query, wt_nrc.trained), wt_nrc.radiance.at[index].rgb);
    wt_network_backward(query, wt_nrc.trained, query.slot == WT_NONE ? vec3(0.0) : slope);
}

// Copies each emitter's emission from its material to its lights.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"

#include "interop/light_tint.h"
#include "tree/node.glsl"

layout(push_constant, scalar) uniform wt_push_block {
    wt_gpu_light_tint job;
};

void main() {
    uint light = wt_tree_thread();
    if (light >= job.count) return;
    uint material = job.instances.at[job.lights.at[light].instance].material;
    job.lights.at[light].emission = job.materials.at[material].emission;
}

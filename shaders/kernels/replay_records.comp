// Copies the materials' records, and gives those that are differentiated their rows' values.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"

#include "interop/replay.h"

WT_BUFFER(wt_record_copies, wt_gpu_material, 16);

layout(local_size_x = WT_REPLAY_GROUP_SIZE) in;
layout(push_constant, scalar) uniform wt_push_block {
    wt_gpu_replay_records push;
};

void main() {
    uint stride = gl_NumWorkGroups.x * WT_REPLAY_GROUP_SIZE;
    for (uint i = gl_GlobalInvocationID.x; i < push.count; i += stride) {
        wt_gpu_material record = push.from.at[i];
        if (push.row_of.at[i] != WT_NONE) {
            wt_gpu_replay_row row = push.rows.at[push.row_of.at[i]];
            record.base_color = row.base_color;
            record.metallic = row.metallic;
            record.roughness = row.roughness;
            record.specular = row.specular;
            record.emission = row.emission;
            record.flags |= row.flags;
        }
        wt_record_copies(push.to).at[i] = record;
    }
}

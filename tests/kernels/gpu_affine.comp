// values = values * SCALE + offset, with one operand from each way of passing data to a kernel.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"

layout(local_size_x = 64) in;
layout(constant_id = 5) const uint SCALE = 1u;
layout(constant_id = 6) const uint UNUSED = 1u;
layout(binding = WT_BINDING_ROOT, scalar) uniform root_block {
    uint offset;
};
layout(push_constant, scalar) uniform push_block {
    wt_u32s values;
};

void main() {
    uint i = gl_GlobalInvocationID.x;
    values.at[i] = values.at[i] * SCALE + offset;
}

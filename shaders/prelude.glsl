// The extensions that every kernel may use. Include it first, after `#version 460` and
// `#extension GL_GOOGLE_include_directive : require`.
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_buffer_reference_uvec2 : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_scalar_block_layout : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_vote : require

#ifdef WT_FLOAT16
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#endif
#ifdef WT_COOPERATIVE
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#endif
#ifdef WT_TRAVERSAL_QUERY
#extension GL_EXT_ray_query : require
#endif
#ifdef WT_TRAVERSAL_PIPELINE
#extension GL_EXT_ray_tracing : require
#endif

#define WT_GLSL
#include "interop/types.h"

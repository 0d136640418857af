// The matrix products of a layer, with cooperative matrices (WT_COOPERATIVE) or without.
//
// A workgroup keeps a row of halves in shared memory for each of its samples. Places in a row count
// chunks of eight halves. The includer defines WT_ROW_CHUNKS, an odd number so that rows start in
// different banks. Sums are in single precision. The whole workgroup calls these functions.
#ifndef WT_NRC_PRODUCTS_GLSL
#define WT_NRC_PRODUCTS_GLSL

#include "nrc/launch.glsl"

layout(local_size_x = WT_NRC_ROWS) in;

shared uvec4 wt_rows[WT_NRC_ROWS * WT_ROW_CHUNKS];
#define wt_own_chunk(place) wt_rows[gl_LocalInvocationIndex * WT_ROW_CHUNKS + (place)]

// The activation is a leaky ReLU, so that no neuron can die.
const float WT_LEAK = 1.0 / 32.0;

struct wt_layer {
    uint first_weight;
    uint inputs, outputs;
    uint from, to; // places in a row
};

// Weights lie in blocks of 16 outputs by 16 inputs, so that a matrix is read from few cache lines.
uint wt_weight_index(wt_layer layer, uint to, uint from) {
    return layer.first_weight + (to & ~15u) * layer.inputs + (from & ~15u) * 16u +
           (to & 15u) * 16u + (from & 15u);
}

#ifdef WT_COOPERATIVE

// Each is 8 or 16.
layout(constant_id = WT_CONSTANT_MATRIX_M) const uint WT_M = 16u;
layout(constant_id = WT_CONSTANT_MATRIX_N) const uint WT_N = 16u;
layout(constant_id = WT_CONSTANT_MATRIX_K) const uint WT_K = 16u;

#define wt_left coopmat<float16_t, gl_ScopeSubgroup, WT_M, WT_K, gl_MatrixUseA>
#define wt_right coopmat<float16_t, gl_ScopeSubgroup, WT_K, WT_N, gl_MatrixUseB>
#define wt_sums coopmat<float, gl_ScopeSubgroup, WT_M, WT_N, gl_MatrixUseAccumulator>
#define wt_halves coopmat<float16_t, gl_ScopeSubgroup, WT_M, WT_N, gl_MatrixUseAccumulator>
#define WT_BY_ROW gl_CooperativeMatrixLayoutRowMajor
#define WT_BY_COLUMN gl_CooperativeMatrixLayoutColumnMajor

uint wt_tile_at(uint row, uint place, uint column) {
    return row * WT_ROW_CHUNKS + place + column / 8u;
}

// A subgroup holds the weights of a strip of columns, and takes the rows past them.
void wt_layer_apply(wt_layer layer, wt_uvec2s parameters, bool backward, bool activated) {
    uint depth = backward ? layer.outputs : layer.inputs, from = backward ? layer.to : layer.from;
    uint width = backward ? layer.inputs : layer.outputs, to = backward ? layer.from : layer.to;
    uint parts = width > 16u ? 1u : 2u, rows = WT_NRC_ROWS / parts;
    wt_uvec4s chunks = wt_uvec4s(parameters);
    for (uint strip = gl_SubgroupID; strip < parts * width / WT_N; strip += gl_NumSubgroups) {
        uint column = strip / parts * WT_N;
        wt_right weights[WT_NRC_WIDTH / WT_K];
        [[unroll]] for (uint k = 0u; k < depth / WT_K; k++) {
            if (backward)
                coopMatLoad(weights[k], chunks.at, wt_weight_index(layer, k * WT_K, column) / 8u,
                            2u, WT_BY_ROW);
            else
                coopMatLoad(weights[k], chunks.at, wt_weight_index(layer, column, k * WT_K) / 8u,
                            2u, WT_BY_COLUMN);
        }
        for (uint tile = 0u; tile < rows / WT_M; tile++) {
            uint row = strip % parts * rows + tile * WT_M;
            wt_sums sums = wt_sums(0.0);
            [[unroll]] for (uint k = 0u; k < depth / WT_K; k++) {
                wt_left values;
                coopMatLoad(values, wt_rows, wt_tile_at(row, from, k * WT_K), WT_ROW_CHUNKS,
                            WT_BY_ROW);
                sums = coopMatMulAdd(values, weights[k], sums);
            }
            wt_halves result = wt_halves(sums), signs = result;
            if (backward && activated)
                coopMatLoad(signs, wt_rows, wt_tile_at(row, to, column), WT_ROW_CHUNKS, WT_BY_ROW);
            for (int i = 0; activated && i < result.length(); i++) {
                float16_t leaked = result[i] * float16_t(WT_LEAK);
                result[i] = !backward                   ? max(result[i], leaked)
                            : signs[i] > float16_t(0.0) ? result[i]
                                                        : leaked;
            }
            coopMatStore(result, wt_rows, wt_tile_at(row, to, column), WT_ROW_CHUNKS, WT_BY_ROW);
        }
    }
    barrier();
}

void wt_layer_sum_gradient(wt_layer layer, uint first_quad) {
    uint across = layer.inputs / WT_N;
    wt_vec4s quads = wt_nrc.weight_sums;
    for (uint tile = gl_SubgroupID; tile < layer.outputs / WT_M * across; tile += gl_NumSubgroups) {
        uint to = tile / across * WT_M, from = tile % across * WT_N;
        wt_sums sums = wt_sums(0.0);
        for (uint row = 0u; row < WT_NRC_ROWS; row += WT_K) {
            wt_left errors;
            wt_right values;
            coopMatLoad(errors, wt_rows, wt_tile_at(row, layer.to, to), WT_ROW_CHUNKS,
                        WT_BY_COLUMN);
            coopMatLoad(values, wt_rows, wt_tile_at(row, layer.from, from), WT_ROW_CHUNKS,
                        WT_BY_ROW);
            sums = coopMatMulAdd(errors, values, sums);
        }
        coopMatStore(sums, quads.at, first_quad + wt_weight_index(layer, to, from) / 4u, 4u,
                     WT_BY_ROW);
    }
    barrier();
}

#else

// Eight numbers, as two columns.
mat2x4 wt_unpack_chunk(uvec4 chunk) {
    return mat2x4(wt_unpack_halves(chunk.xy), wt_unpack_halves(chunk.zw));
}

vec4 wt_leak(vec4 values, vec4 signs) {
    return mix(WT_LEAK * values, values, greaterThan(signs, vec4(0.0)));
}

// A thread takes its own row, in blocks of eight by eight weights.
void wt_layer_apply(wt_layer layer, wt_uvec2s parameters, bool backward, bool activated) {
    uint depth = backward ? layer.outputs : layer.inputs, from = backward ? layer.to : layer.from;
    uint width = backward ? layer.inputs : layer.outputs, to = backward ? layer.from : layer.to;
    [[dont_unroll]] for (uint column = 0u; column < width; column += 8u) {
        mat2x4 sums = mat2x4(0.0);
        [[dont_unroll]] for (uint k = 0u; k < depth; k += 8u) {
            mat2x4 values = wt_unpack_chunk(wt_own_chunk(from + k / 8u));
            uint block = wt_weight_index(layer, backward ? k : column, backward ? column : k) / 8u;
            [[unroll]] for (uint i = 0u; i < 8u; i++) {
                mat2x4 weights = wt_unpack_chunk(wt_chunk_read(parameters, block + 2u * i));
                if (backward)
                    sums += values[i / 4u][i % 4u] * weights;
                else
                    sums[i / 4u][i % 4u] += dot(values[0], weights[0]) + dot(values[1], weights[1]);
            }
        }
        mat2x4 signs = backward ? wt_unpack_chunk(wt_own_chunk(to + column / 8u)) : sums;
        if (activated) sums = mat2x4(wt_leak(sums[0], signs[0]), wt_leak(sums[1], signs[1]));
        wt_own_chunk(to + column / 8u) = uvec4(wt_pack_halves(sums[0]), wt_pack_halves(sums[1]));
    }
    barrier();
}

// A thread takes two outputs by eight inputs, over all the rows.
void wt_layer_sum_gradient(wt_layer layer, uint first_quad) {
    uint across = layer.inputs / 8u;
    for (uint i = gl_LocalInvocationIndex; i < layer.outputs / 2u * across; i += WT_NRC_ROWS) {
        uint to = i / across * 2u, from = i % across * 8u;
        mat2x4 even = mat2x4(0.0), odd = mat2x4(0.0);
        [[dont_unroll]] for (uint row = 0u; row < WT_NRC_ROWS * WT_ROW_CHUNKS;
                             row += WT_ROW_CHUNKS) {
            vec2 errors = unpackHalf2x16(wt_rows[row + layer.to + to / 8u][to / 2u % 4u]);
            mat2x4 values = wt_unpack_chunk(wt_rows[row + layer.from + from / 8u]);
            even += errors.x * values;
            odd += errors.y * values;
        }
        [[unroll]] for (uint j = 0u; j < 2u; j++) {
            wt_nrc.weight_sums.at[first_quad + wt_weight_index(layer, to, from) / 4u + j] = even[j];
            wt_nrc.weight_sums.at[first_quad + wt_weight_index(layer, to + 1u, from) / 4u + j] =
                odd[j];
        }
    }
    barrier();
}

#endif

// Fills the layer's outputs from its inputs.
void wt_layer_forward(wt_layer layer, wt_uvec2s parameters, bool activated) {
    wt_layer_apply(layer, parameters, false, activated);
}

// The loss's derivatives stand in place of the layer's outputs. Writes the workgroup's share of its
// weights' gradient, and puts derivatives in place of its inputs, which may have been `activated`.
void wt_layer_backward(wt_layer layer, wt_uvec2s parameters, bool activated) {
    wt_layer_sum_gradient(layer, gl_WorkGroupID.x * WT_NRC_WEIGHT_QUADS);
    wt_layer_apply(layer, parameters, true, activated);
}

#endif

// Finding the vertices of a mesh that have the same bits.
#ifndef WT_IO_MESH_ALIKE_H
#define WT_IO_MESH_ALIKE_H

#include <meshoptimizer.h>
#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// Copies `indices` so that all vertices that are alike in `streams` have one index. False if memory
// runs out.
bool wt_mesh_join_alike(uint32_t *joined, const uint32_t *indices, size_t index_count,
                        size_t vertex_count, const struct meshopt_Stream *streams,
                        size_t stream_count);

#ifdef __cplusplus
}
#endif

#endif

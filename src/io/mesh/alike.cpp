// The adapter to meshoptimizer, whose C functions throw when memory runs out.
#include "io/mesh/alike.h"

#include <new>

bool wt_mesh_join_alike(uint32_t *joined, const uint32_t *indices, size_t index_count,
                        size_t vertex_count, const meshopt_Stream *streams, size_t stream_count) {
    try {
        meshopt_generateShadowIndexBufferMulti(joined, indices, index_count, vertex_count, streams,
                                               stream_count);
        return true;
    } catch (const std::bad_alloc &) {
        return false;
    }
}

// Refining a mesh with OpenSubdiv.
#ifndef WT_MODULES_USD_SUBDIVIDE_HPP
#define WT_MODULES_USD_SUBDIVIDE_HPP

#include "io/usd/module.h"

#include <opensubdiv/far/topologyRefiner.h>

#include <memory>

namespace wt_usd {

// The refiner has a channel for each face-varying one of the mesh, which has no normals. The mesh
// then points into the result.
std::shared_ptr<void> refine(OpenSubdiv::Far::TopologyRefiner &refiner, uint32_t levels,
                             wt_usd_mesh &mesh);

} // namespace wt_usd

#endif

// Choosing among a device's cooperative matrices.
#ifndef WT_GPU_MATRIX_H
#define WT_GPU_MATRIX_H

#include "gpu/adapter.h"

// The largest product of halves, with sides of 8 or 16, that a subgroup can sum both in halves and
// in floats. All zero if there is none.
wt_status wt_matrix_choose(const wt_adapter *adapter, wt_matrix_shape *shape, wt_error *error);

#endif

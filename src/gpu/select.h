// Ranking the machine's devices and choosing one.
#ifndef WT_GPU_SELECT_H
#define WT_GPU_SELECT_H

#include "gpu/adapter.h"
#include "gpu/instance.h"

// Finds the usable device that `select` names (see wt_device_desc), and the instance that it
// belongs to, which the caller then owns. `validation` is as for wt_instance_create.
wt_status wt_select_adapter(const char *select, wt_log *validation, wt_log log,
                            wt_instance *instance, wt_adapter *adapter, wt_error *error);
// The devices of one instance, best first. Free them.
wt_status wt_select_rank(VkInstance instance, wt_adapter **adapters, size_t *count,
                         wt_error *error);

#endif

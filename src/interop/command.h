// A device-generated command, as gpu/generated.h reads it.
#ifndef WT_INTEROP_COMMAND_H
#define WT_INTEROP_COMMAND_H

#include "interop/types.h"

WT_STRUCT(wt_gpu_command) {
    wt_u32 kernel; // indexes the execution set
    wt_u32 groups[3];
};

#endif

#include "gpu/advice.h"

#include <limits.h>
#include <stdio.h>
#include <unistd.h>

// The loader drops a driver whose own libraries are missing, and does not say so.
const char *wt_missing_gpu_advice(const char *nodes) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/nvidiactl", nodes);
    if (access(path, F_OK) != 0) return NULL;
    return "this machine has an NVIDIA GPU, but its Vulkan driver did not load. Even with no "
           "display it needs the glvnd packages (libegl1 and libglvnd0 on Debian and Ubuntu), and "
           "in a container NVIDIA_DRIVER_CAPABILITIES must include graphics; "
           "VK_LOADER_DEBUG=error shows the cause";
}

// Open Image Denoise's filter for ray-traced pictures, on the host's cores.
#include "render/oidn_module.h"

#include <OpenImageDenoise/oidn.h>
#include <pthread.h>
#include <stdio.h>

// Above this, the library works in tiles.
enum { MEMORY_MB = 2048 };

// A filter is slow to make, and one call fills every core, so all callers share one.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static OIDNDevice device;
static OIDNFilter filter;

static wt_status take_error(wt_error *error) {
    const char *message = NULL;
    OIDNError code = oidnGetDeviceError(device, &message);
    if (code == OIDN_ERROR_NONE) return WT_OK;
    error->status = code == OIDN_ERROR_CANCELLED       ? WT_ERROR_CANCELLED
                    : code == OIDN_ERROR_OUT_OF_MEMORY ? WT_ERROR_OUT_OF_MEMORY
                                                       : WT_ERROR_UNSUPPORTED;
    snprintf(error->message, sizeof error->message, "Open Image Denoise: %s",
             message ? message : "failed");
    return error->status;
}

static wt_status open_filter(wt_error *error) {
    device = oidnNewDevice(OIDN_DEVICE_TYPE_CPU);
    if (!device) return take_error(error);
    oidnSetDeviceBool(device, "setAffinity", false); // the renderer's threads need the cores too
    oidnCommitDevice(device);
    filter = oidnNewFilter(device, "RT");
    if (!filter) return take_error(error);
    oidnSetFilterBool(filter, "hdr", true);
    oidnSetFilterInt(filter, "maxMemoryMB", MEMORY_MB);
    return take_error(error);
}

static void set_image(const char *name, wt_vec3 *pixels, const wt_oidn_request *request) {
    oidnSetSharedFilterImage(filter, name, pixels, OIDN_FORMAT_FLOAT3, request->width,
                             request->height, 0, 0, 0);
}

static wt_status run_filter(const wt_oidn_request *request, wt_error *error) {
    set_image("color", request->color, request);
    set_image("albedo", request->albedo, request);
    set_image("normal", request->normal, request);
    set_image("output", request->color, request);
    oidnSetFilterFloat(filter, "inputScale", request->scale);
    oidnSetFilterProgressMonitorFunction(filter, request->progress.report, request->progress.user);
    oidnCommitFilter(filter);
    oidnExecuteFilter(filter);
    return take_error(error);
}

wt_status wt_oidn_filter(const wt_oidn_request *request, wt_error *error) {
    pthread_mutex_lock(&lock);
    wt_status status = filter ? WT_OK : open_filter(error);
    if (status == WT_OK && request) status = run_filter(request, error);
    if (status != WT_OK) {
        if (filter) oidnReleaseFilter(filter);
        if (device) oidnReleaseDevice(device);
        filter = NULL;
        device = NULL;
    }
    pthread_mutex_unlock(&lock);
    return status;
}

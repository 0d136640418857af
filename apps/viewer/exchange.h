// Handing pictures from the rendering thread to the window's. Neither ever waits for the other.
//
// A sheet is host memory that both devices import, so the CPU touches no pixel. Where one of them
// cannot import it, the picture is copied in.
#ifndef WT_VIEWER_EXCHANGE_H
#define WT_VIEWER_EXCHANGE_H

#include "screen.h"

#include <pthread.h>

typedef struct sheet_buffer {
    VkDevice device;
    VkBuffer handle;
    VkDeviceMemory memory;
} sheet_buffer;

typedef struct picture_info {
    uint32_t width, height;
    VkFormat format; // R8G8B8A8_UNORM for sRGB codes, or R16G16B16A16_SFLOAT for radiance
    wt_tonemap tonemap;
    wt_camera_desc camera;
    uint64_t version; // of the request that it shows
} picture_info;

typedef struct sheet {
    picture_info info;
    size_t bytes;
    void *pixels;
    bool imported;
    sheet_buffer on_screen, on_renderer; // the second may be null
} sheet;

// Start it zeroed, with a screen and its lock.
typedef struct exchange {
    const screen *screen;
    pthread_mutex_t lock;
    sheet sheets[3];
    sheet *ready, *shown;
} exchange;

// For the rendering thread: a sheet with room for `info`, and then the news that it is filled.
wt_status exchange_blank(exchange *e, const wt_device *renderer, const picture_info *info,
                         sheet **blank, wt_error *error);
void exchange_post(exchange *e, sheet *filled);
// For the window's: the newest picture, or null. The GPU must be done with the one before it.
const sheet *exchange_take(exchange *e);
// Before either device closes, and with both idle.
void exchange_release(exchange *e);

#endif

// Bringing a small picture to the host with as little waiting as can be.
#ifndef WT_RENDER_READBACK_H
#define WT_RENDER_READBACK_H

#include "gpu/commands.h"
#include "wavetrace/render.h"

// Starts zeroed.
typedef struct wt_readback {
    wt_buffer buffer;
    bool expected; // the last picture was read, so the next is copied as its last samples are taken
    bool current;  // it holds the picture, as long as that is current
} wt_readback;

// Whether the picture is small enough to be read this way.
bool wt_readback_suits(const wt_renderer *renderer);
// Follows the commands that finish a picture, and a barrier.
void wt_readback_anticipate(wt_renderer *renderer, wt_commands *commands);
// Brings the picture into `buffer`, four floats a pixel.
wt_status wt_readback_fetch(wt_renderer *renderer, wt_error *error);
// Allocates three channels of floats.
wt_status wt_readback_read(wt_renderer *renderer, wt_image *image, wt_error *error);
// Copies three floats from each four.
void wt_readback_unpack(const void *records, size_t pixels, float *colors);

#endif

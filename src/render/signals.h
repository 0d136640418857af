// The memory in which paths record their first surfaces, and the jitter of their camera rays.
#ifndef WT_RENDER_SIGNALS_H
#define WT_RENDER_SIGNALS_H

#include "render/post.h"

// Starts zeroed.
typedef struct wt_signals {
    wt_buffer slots, means;
    wt_buffer places[2]; // this frame's and the previous one's
} wt_signals;

// Fills `root->signals`. Without `jittered`, a pixel's first sample is at its centre.
wt_status wt_signals_prepare(wt_signals *signals, wt_device *device, const wt_post_frame *frame,
                             uint32_t slots, bool jittered, wt_gpu_root *root, wt_error *error);
// 0 if the frame remembers none.
wt_address wt_signals_previous_places(const wt_signals *signals, const wt_post_frame *frame);
void wt_signals_release(wt_signals *signals);

#endif

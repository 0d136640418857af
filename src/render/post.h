// What the passes that finish a picture share.
#ifndef WT_RENDER_POST_H
#define WT_RENDER_POST_H

#include "render/schedule.h"

// For so many frames after an edit, history is tested against the new light.
enum { WT_WATCHFUL_FRAMES = 16 };

typedef struct wt_post_frame {
    uint32_t turn;         // which of two buffers this frame writes its history to
    bool remembers;        // the other holds the previous frame's
    uint32_t still_frames; // since the camera, the scene, the size or the bounces changed
    uint32_t since_edit;   // frames since the scene did
    bool orthographic;
    wt_uvec2 traced, finished; // sizes
    wt_uvec2 previous_traced, previous_finished;
    uint32_t samples; // in the film
} wt_post_frame;

// Makes a buffer hold `pixel_bytes` for each traced pixel, and loses what it held if it must grow.
// It then takes room to spare, so that a changing render scale seldom allocates.
wt_status wt_post_reserve(wt_device *device, const wt_post_frame *frame, uint32_t pixel_bytes,
                          const char *purpose, wt_buffer *buffer, wt_error *error);
// The same for just `bytes`.
wt_status wt_post_reserve_bytes(wt_device *device, uint64_t bytes, const char *purpose,
                                wt_buffer *buffer, wt_error *error);
// Where plane number `index` starts, of those of sixteen bytes for each of `size`'s pixels.
wt_address wt_post_plane(const wt_buffer *buffer, wt_uvec2 size, uint32_t index);

wt_uvec2 wt_post_groups(wt_uvec2 size);
// Launches a thread for each of `size`'s pixels, and then a barrier.
void wt_post_launch(const wt_recorder *recorder, const wt_kernel *kernel, const void *push,
                    size_t push_bytes, wt_uvec2 size);
wt_status wt_post_compile(wt_device *device, const char *const *shaders, uint32_t count,
                          const wt_kernel **kernels, wt_error *error);

#endif

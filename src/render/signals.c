#include "render/signals.h"

#include "base/error.h"
#include "render/history.h"

// Halton's sequence, moved so that it starts at the centre: any run of frames covers a pixel
// evenly.
static float halton(uint32_t index, uint32_t base) {
    double sum = 0.5, unit = 1;
    for (; index; index /= base) sum += (unit /= base) * (index % base);
    return (float)(sum - floor(sum));
}

wt_status wt_signals_prepare(wt_signals *s, wt_device *device, const wt_post_frame *frame,
                             uint32_t slots, bool jittered, wt_gpu_root *root, wt_error *error) {
    const char *purpose = "the first surfaces";
    WT_TRY(wt_post_reserve_bytes(device, 4 * sizeof(wt_vec4) * slots, purpose, &s->slots, error));
    WT_TRY(wt_post_reserve(device, frame, 3 * sizeof(wt_vec4), purpose, &s->means, error));
    wt_buffer *places = &s->places[frame->turn];
    WT_TRY(wt_post_reserve(device, frame, sizeof(wt_gpu_place), purpose, places, error));

    uint32_t index = jittered ? root->history.frame : 0;
    wt_vec2 jitter = {halton(index, 2), halton(index, 3)};
    // Further samples fill one finished pixel's width, as near the first as the traced pixel
    // allows.
    float spread = jittered ? (float)frame->traced.y / (float)frame->finished.y : 1;
    wt_uvec2 row = {slots, 1};
    root->signals = (wt_gpu_signals){.slot_places = wt_post_plane(&s->slots, row, 0),
                                     .slot_lobes = wt_post_plane(&s->slots, row, 1),
                                     .slot_emissions = wt_post_plane(&s->slots, row, 2),
                                     .slot_directs = wt_post_plane(&s->slots, row, 3),
                                     .places = places->address,
                                     .albedos = wt_post_plane(&s->means, frame->traced, 0),
                                     .emissions = wt_post_plane(&s->means, frame->traced, 1),
                                     .speculars = wt_post_plane(&s->means, frame->traced, 2),
                                     .jitter = jitter,
                                     .centre = {0.5f + (jitter.x - 0.5f) * (1 - spread),
                                                0.5f + (jitter.y - 0.5f) * (1 - spread)},
                                     .spread = spread};
    wt_camera_projection(&root->camera, frame->orthographic, frame->traced,
                         root->signals.to_picture);
    return WT_OK;
}

wt_address wt_signals_previous_places(const wt_signals *s, const wt_post_frame *frame) {
    return frame->remembers ? s->places[frame->turn ^ 1].address : 0;
}

void wt_signals_release(wt_signals *s) {
    wt_buffer_release(&s->slots);
    wt_buffer_release(&s->means);
    for (size_t i = 0; i < WT_COUNT(s->places); i++) wt_buffer_release(&s->places[i]);
}

#include "render/readback.h"

#include "base/error.h"
#include "render/renderer.h"

#include <string.h>

enum { MOST_BYTES = 16 << 20 };

static uint64_t picture_bytes(const wt_renderer *r) {
    return (uint64_t)r->picture.size.x * r->picture.size.y * sizeof(wt_vec4);
}

bool wt_readback_suits(const wt_renderer *r) {
    return picture_bytes(r) <= MOST_BYTES;
}

void wt_readback_anticipate(wt_renderer *r, wt_commands *commands) {
    wt_readback *back = &r->readback;
    if (!back->expected || back->buffer.bytes < picture_bytes(r)) return;
    if (r->picture.processed) wt_commands_barrier(commands);
    wt_commands_copy(commands, wt_picture_buffer(r), 0, &back->buffer, 0, picture_bytes(r));
    back->current = r->picture.current = true;
    back->expected = false;
}

void wt_readback_unpack(const void *records, size_t pixels, float *colors) {
    const wt_vec4 *from = records;
    // Each copy's fourth float is overwritten by the next.
    for (size_t i = 0; i + 1 < pixels; i++) memcpy(colors + 3 * i, from + i, sizeof *from);
    memcpy(colors + 3 * (pixels - 1), from + pixels - 1, sizeof(wt_vec3));
}

static wt_status copy(wt_renderer *r, wt_error *error) {
    wt_buffer *buffer = &r->readback.buffer;
    wt_picture_view view;
    WT_TRY(wt_picture_finish(r, &view, error));
    if (buffer->bytes < picture_bytes(r)) {
        wt_buffer_release(buffer);
        WT_TRY(wt_buffer_create(r->device, picture_bytes(r), WT_MEMORY_READBACK, "readback", buffer,
                                error));
    }
    WT_TRY(wt_commands_begin(r->commands, error));
    wt_commands_copy(r->commands, view.buffer, 0, buffer, 0, picture_bytes(r));
    return wt_commands_run(r->commands, error);
}

wt_status wt_readback_fetch(wt_renderer *r, wt_error *error) {
    wt_readback *back = &r->readback;
    if (!back->current || !r->picture.current) WT_TRY(copy(r, error));
    back->current = false; // so that a later change of the film need not think of this
    back->expected = true;
    return WT_OK;
}

wt_status wt_readback_read(wt_renderer *r, wt_image *image, wt_error *error) {
    WT_TRY(wt_readback_fetch(r, error));
    wt_uvec2 size = r->picture.size;
    WT_TRY(wt_image_allocate(image, size.x, size.y, 3, WT_PIXEL_F32, error));
    wt_readback_unpack(r->readback.buffer.mapped, (size_t)size.x * size.y, image->pixels);
    return WT_OK;
}

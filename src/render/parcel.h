// Parcels: a part of the film's sums, packed to travel between renderers with the same settings.
#ifndef WT_RENDER_PARCEL_H
#define WT_RENDER_PARCEL_H

#include "gpu/commands.h"
#include "interop/parcel.h"
#include "wavetrace/render.h"

typedef struct wt_parcel {
    uint32_t mode; // WT_PARCEL_*
    uint64_t address;
    uint64_t list; // the address of its blocks' corners; 0 for the layout of wt_renderer_state_read
    uint32_t blocks;
    uint32_t film_samples, samples; // for blending
} wt_parcel;

uint64_t wt_parcel_block_bytes(const wt_renderer *renderer);
// Whether the film is of colour alone, which a sketch can stand for.
bool wt_parcel_can_sketch(const wt_renderer *renderer);
enum { WT_SKETCH_BLOCK_BYTES = WT_BLOCK_SLOTS * sizeof(uint32_t) };
// Compiles the kernels, so that recording need not wait. May run beside the device's other calls.
wt_status wt_parcel_compile(wt_device *device, wt_error *error);
wt_status wt_parcel_record(wt_renderer *renderer, wt_commands *commands, wt_parcel parcel,
                           wt_error *error);
// Zeroes the sums that a pixel's first sample would add to.
wt_status wt_parcel_clear_film(wt_renderer *renderer, wt_error *error);

#endif

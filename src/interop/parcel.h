// The push constants of the kernel that moves a film's sums to and from a packed parcel.
#ifndef WT_INTEROP_PARCEL_H
#define WT_INTEROP_PARCEL_H

#include "interop/aov.h"
#include "interop/path.h"

#define WT_PARCEL_GROUP_BLOCKS 4u // a workgroup takes this many blocks, a pixel of each a thread
#define WT_PARCEL_ROW_GROUPS 32768u

// The kernel's constant 0.
#define WT_PARCEL_PACK 0u
#define WT_PARCEL_UNPACK 1u
#define WT_PARCEL_BLEND 2u // the parcel has other samples of the same pixels
// A sketch is the colour alone, in one word a pixel: good to show in 8 bits, and not to add to.
#define WT_PARCEL_PACK_SKETCH 3u
#define WT_PARCEL_UNPACK_SKETCH 4u

#define WT_SUM_MEANS 0u   // wt_gpu_film_pixel
#define WT_SUM_MATTES 1u  // see WT_PLANE_MATTES
#define WT_SUM_SPREADS 2u // wt_gpu_spread, of the first sum's first plane
#define WT_SUM_SIGNALS 3u // the albedos, emissions and speculars of wt_gpu_signals
#define WT_SUM_FIRSTS 4u  // records of the first sample alone
#define WT_MAX_SUMS 5u

// Planes of 16 bytes a pixel, each row by row.
WT_STRUCT(wt_gpu_sum) {
    wt_uvec4s records;
    wt_u32 planes; // 0 if it is not in use
    wt_u32 kind;
};

// With a list, the parcel holds block after block, and a block plane after plane. With none it
// holds whole planes, and a block is any WT_BLOCK_SLOTS pixels in a row.
WT_STRUCT(wt_gpu_parcel) {
    wt_gpu_sum sums[WT_MAX_SUMS];
    wt_uvec4s parcel;
    wt_read_u32s list; // as the root's `listed_blocks`
    wt_uvec2 size;     // pixels
    wt_u32 blocks;
    wt_u32 planes; // of all the sums
    wt_u32 film_samples, parcel_samples;
};

#endif

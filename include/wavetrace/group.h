// Several GPUs behind one wt_device. docs/devices.md says how they share the work.
#ifndef WAVETRACE_GROUP_H
#define WAVETRACE_GROUP_H

#include "wavetrace/status.h"

typedef struct wt_device wt_device;
typedef struct wt_renderer wt_renderer;

enum { WT_MAX_DEVICES = 64 };

typedef enum wt_split {
    WT_SPLIT_AUTO,
    WT_SPLIT_TILE,   // each device takes tiles of 64x64 pixels
    WT_SPLIT_SAMPLE, // each takes a range of samples
} wt_split;

// How results reach the primary device. A route that fails gives way to the next.
typedef enum wt_transfer {
    WT_TRANSFER_AUTO,
    WT_TRANSFER_P2P,    // straight into its memory
    WT_TRANSFER_HOST,   // through host memory that both devices import
    WT_TRANSFER_STAGED, // through a copy between two buffers in host memory
} wt_transfer;

// The devices that a picture waits for. Any other joins when it is ready, if it is fast enough to
// help, and loses work that it is late with.
typedef enum wt_wait {
    WT_WAIT_ALIKE, // those of the primary's model
    WT_WAIT_NONE,
    WT_WAIT_ALL,
} wt_wait;

typedef struct wt_group_desc {
    // Indices or "cpu", with commas between them, or "all" for every GPU. The lowest index is the
    // primary, and one that is repeated opens its GPU again. Null for one device.
    const char *devices;
    wt_split split;
    wt_transfer transfer;
    wt_wait wait;
} wt_group_desc;

// One device's part in a renderer's work.
typedef struct wt_share {
    char name[256];    // empty until the device is open
    wt_transfer route; // auto for the primary, and until one is needed
    bool lost;
    double speed; // as a multiple of the primary's; 0 until it is known
    // Since the last commit.
    double work;        // its share of the film's samples
    uint32_t transfers; // of its results
    double transfer_ms; // host time for those
    double merge_ms;    // the primary's GPU time for them
} wt_share;

// Fills up to `capacity`, the primary's first, and returns the number of devices.
WT_API uint32_t wt_renderer_shares(const wt_renderer *renderer, wt_share *shares,
                                   uint32_t capacity);

#endif

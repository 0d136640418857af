// The ring of staging buffers through which data reaches the device, many uploads to a submission.
#ifndef WT_GPU_UPLOAD_H
#define WT_GPU_UPLOAD_H

#include "gpu/commands.h"

// The host fills one slot while the device copies from the other. Each is made on first use.
typedef struct wt_uploader {
    struct wt_upload_slot {
        wt_buffer buffer;
        wt_commands *commands;
        bool open; // they are being recorded
    } slots[2];
    uint32_t current;
    uint64_t used_bytes; // of the current slot
    uint64_t total_bytes;
    uint32_t losses;
    wt_error loss; // of uploads that wt_upload_settle could not submit; the next flush reports it
} wt_uploader;

// Room to write to, and the commands in which to record its copy. Valid until the next upload.
typedef struct wt_staging {
    wt_commands *commands;
    const wt_buffer *buffer;
    uint64_t offset, bytes;
    void *mapped; // at `offset`
} wt_staging;

// Reserves room for at least one and at most `count` items. An item is at most 1 MiB.
wt_status wt_upload_reserve(wt_device *device, uint64_t item_bytes, uint64_t count,
                            wt_staging *staging, wt_error *error);
// The commands of the uploads, to record other work among them. Valid until the next upload.
wt_status wt_upload_commands(wt_device *device, wt_commands **commands, wt_error *error);
// Lets later uploads overlap those that have not been submitted yet.
void wt_upload_order(wt_device *device);
// All that has been staged through this handle.
uint64_t wt_upload_total_bytes(const wt_device *device);
// Fills the room from `data`, on all cores.
void wt_staging_copy(const wt_staging *staging, const void *data);
// Gets the next slot ready, for a caller that has time on its hands.
wt_status wt_upload_anticipate(wt_device *device, wt_error *error);
// Hands over what has been recorded, or null, which the caller must submit.
wt_status wt_upload_take(wt_device *device, wt_commands **commands, wt_error *error);
// Submits what has been recorded. Every other submission does this first.
wt_status wt_upload_flush(wt_device *device, wt_error *error);
// How often uploads could not be submitted. They may have been any user's of this handle.
uint32_t wt_upload_losses(const wt_device *device);
// Waits for all uploads, so that their targets can be destroyed.
void wt_upload_settle(wt_device *device);
void wt_uploader_release(wt_uploader *uploader);

#endif

// The ring of staging buffers through which data reaches the device, many uploads to a submission.
#include "base/bulk.h"
#include "base/vector.h"
#include "gpu/context.h"

// The alignment suits the largest texel.
enum { SLOT_BYTES = 4 << 20, ALIGNMENT = 16 };
// Other work takes up this much, so that a slot's commands cannot grow for ever.
enum { LEAST_ROOM = 4096 };

static wt_status open_slot(wt_device *device, struct wt_upload_slot *slot, wt_error *error) {
    if (slot->open) return WT_OK;
    if (!slot->buffer.handle)
        WT_TRY(wt_buffer_create(device, SLOT_BYTES, WT_MEMORY_UPLOAD, "staging", &slot->buffer,
                                error));
    if (!slot->commands) WT_TRY(wt_commands_create(device, &slot->commands, error));
    WT_TRY(wt_commands_begin(slot->commands, error));
    slot->open = true;
    return WT_OK;
}

wt_status wt_upload_anticipate(wt_device *device, wt_error *error) {
    struct wt_upload_slot *slot = &device->uploader.slots[device->uploader.current];
    return slot->commands ? open_slot(device, slot, error) : WT_OK;
}

wt_status wt_upload_reserve(wt_device *device, uint64_t item_bytes, uint64_t count,
                            wt_staging *staging, wt_error *error) {
    wt_uploader *ring = &device->uploader;
    if (ring->used_bytes + item_bytes > SLOT_BYTES) WT_TRY(wt_upload_flush(device, error));
    struct wt_upload_slot *slot = &ring->slots[ring->current];
    if (!ring->used_bytes) WT_TRY(open_slot(device, slot, error));
    uint64_t fitting = (SLOT_BYTES - ring->used_bytes) / item_bytes;
    *staging = (wt_staging){.commands = slot->commands,
                            .buffer = &slot->buffer,
                            .offset = ring->used_bytes,
                            .bytes = WT_MIN(count, fitting) * item_bytes,
                            .mapped = (char *)slot->buffer.mapped + ring->used_bytes};
    ring->used_bytes += wt_divide_up(staging->bytes, ALIGNMENT) * ALIGNMENT;
    ring->total_bytes += staging->bytes;
    return WT_OK;
}

wt_status wt_upload_commands(wt_device *device, wt_commands **commands, wt_error *error) {
    wt_staging staging;
    WT_TRY(wt_upload_reserve(device, LEAST_ROOM, 1, &staging, error));
    device->uploader.total_bytes -= staging.bytes;
    *commands = staging.commands;
    return WT_OK;
}

void wt_upload_order(wt_device *device) {
    wt_uploader *ring = &device->uploader;
    if (ring->used_bytes) wt_commands_barrier(ring->slots[ring->current].commands);
}

uint64_t wt_upload_total_bytes(const wt_device *device) {
    return device->uploader.total_bytes;
}

void wt_staging_copy(const wt_staging *staging, const void *data) {
    wt_bulk_copy(staging->mapped, data, staging->bytes);
}

wt_status wt_upload_take(wt_device *device, wt_commands **commands, wt_error *error) {
    *commands = NULL;
    wt_uploader *ring = &device->uploader;
    wt_status lost = ring->loss.status;
    ring->loss.status = WT_OK;
    if (lost != WT_OK) return wt_fail(error, lost, "%s", ring->loss.message);
    if (!ring->used_bytes) return WT_OK;
    *commands = ring->slots[ring->current].commands;
    ring->slots[ring->current].open = false;
    ring->used_bytes = 0;
    ring->current = (ring->current + 1) % WT_COUNT(ring->slots);
    return WT_OK;
}

wt_status wt_upload_flush(wt_device *device, wt_error *error) {
    wt_commands *commands;
    WT_TRY(wt_upload_take(device, &commands, error));
    wt_status status = commands ? wt_commands_submit(commands, error) : WT_OK;
    if (status != WT_OK) device->uploader.losses++;
    return status;
}

uint32_t wt_upload_losses(const wt_device *device) {
    return device->uploader.losses;
}

// A wait fails on a lost or stalled device, which the next submission reports.
void wt_upload_settle(wt_device *device) {
    wt_error loss = device->uploader.loss;
    device->uploader.loss.status = WT_OK;
    (void)wt_upload_flush(device, &loss);
    device->uploader.loss = loss;
    for (size_t i = 0; i < WT_COUNT(device->uploader.slots); i++)
        if (device->uploader.slots[i].commands)
            (void)wt_commands_wait(device->uploader.slots[i].commands, NULL);
}

void wt_uploader_release(wt_uploader *uploader) {
    for (size_t i = 0; i < WT_COUNT(uploader->slots); i++) {
        wt_commands_destroy(uploader->slots[i].commands);
        wt_buffer_release(&uploader->slots[i].buffer);
    }
    *uploader = (wt_uploader){0};
}

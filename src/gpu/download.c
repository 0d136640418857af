// Bringing a buffer to the host in parts: the device copies one while all cores take the last.
#include "base/bulk.h"
#include "base/parallel.h"
#include "base/vector.h"
#include "gpu/context.h"

#include <string.h>

enum { PART_BYTES = 8 << 20, GRAIN_BYTES = 256 << 10 };

typedef struct download {
    wt_buffer_span span;
    wt_buffer_visitor *visit;
    void *context;
    size_t part_items;
    wt_buffer readback; // two parts, which take turns
    wt_commands *commands;
    const char *arrived;
    size_t arrived_first;
} download;

static size_t half_of(const download *d, size_t first) {
    return first / d->part_items % 2 * d->part_items * d->span.item_bytes;
}

static wt_status request(const download *d, size_t first, wt_error *error) {
    const wt_buffer_span *span = &d->span;
    WT_TRY(wt_commands_begin(d->commands, error));
    wt_commands_copy(d->commands, span->buffer, span->offset + first * span->item_bytes,
                     &d->readback, half_of(d, first),
                     WT_MIN(span->count - first, d->part_items) * span->item_bytes);
    return wt_commands_submit(d->commands, error);
}

static void visit_range(void *context, size_t begin, size_t end) {
    const download *d = context;
    d->visit(d->context, d->arrived + begin * d->span.item_bytes, d->arrived_first + begin,
             end - begin);
}

static wt_status run(download *d, wt_error *error) {
    size_t count = d->span.count, first = 0;
    WT_TRY(request(d, 0, error));
    do {
        WT_TRY(wt_commands_wait(d->commands, error));
        if (first + d->part_items < count) WT_TRY(request(d, first + d->part_items, error));
        d->arrived = (const char *)d->readback.mapped + half_of(d, first);
        d->arrived_first = first;
        wt_parallel_for(WT_MIN(count - first, d->part_items), GRAIN_BYTES / d->span.item_bytes,
                        visit_range, d);
    } while ((first += d->part_items) < count);
    return WT_OK;
}

wt_status wt_buffer_visit(wt_buffer_span span, wt_buffer_visitor *visit, void *context,
                          wt_error *error) {
    wt_device *device = span.buffer->device;
    if (span.offset + span.count * span.item_bytes > span.buffer->bytes)
        return wt_fail(error, WT_ERROR_INVALID_ARGUMENT, "a download is larger than its buffer");
    download d = {.span = span,
                  .visit = visit,
                  .context = context,
                  .part_items = PART_BYTES / span.item_bytes};
    WT_TRY(wt_buffer_create(device, WT_MIN(span.count, 2 * d.part_items) * span.item_bytes,
                            WT_MEMORY_READBACK, "readback", &d.readback, error));
    wt_status status = wt_commands_create(device, &d.commands, error);
    if (status == WT_OK) status = run(&d, error);
    wt_commands_destroy(d.commands);
    wt_buffer_release(&d.readback);
    return status;
}

static void keep(void *data, const void *bytes, size_t first, size_t count) {
    memcpy((char *)data + first, bytes, count);
}

wt_status wt_buffer_download(const wt_buffer *buffer, void *data, uint64_t bytes, wt_error *error) {
    if (bytes <= buffer->bytes) wt_bulk_page_in(data, bytes);
    return wt_buffer_visit((wt_buffer_span){buffer, 0, bytes, 1}, keep, data, error);
}

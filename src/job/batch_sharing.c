// One batch on several ranks. Rank 0 chooses the jobs and keeps the journal; every rank takes the
// next job when a lane is free.
#include "job/batch.h"

#include <string.h>

// A note is this, alone or followed by a line of the journal.
typedef struct note {
    uint64_t rank;
    wt_batch_counts counts;
} note;

typedef struct heading {
    uint64_t lines, bytes;
    bool recorded, all_traversals, generated_commands, cooperative_matrices;
} heading;

static wt_status unpack_lines(wt_batch_lines *lines, size_t count, const char *packed,
                              wt_error *error) {
    if (!wt_array_reserve(lines, count)) return wt_fail_memory(error);
    while (lines->count < count) {
        wt_batch_line line;
        memcpy(&line, packed, sizeof line);
        line.text = wt_duplicate(packed + sizeof line, line.length, 1);
        if (!line.text) return wt_fail_memory(error);
        lines->items[lines->count++] = line;
        packed += sizeof line + line.length;
    }
    return WT_OK;
}

static wt_status share_lines(wt_batch *batch, wt_error *error) {
    const wt_cluster *cluster = batch->options->cluster;
    const wt_batch_lines *lines = &batch->lines;
    heading h = {lines->count,
                 0,
                 batch->recorded,
                 batch->device.all_traversals,
                 batch->device.generated_commands,
                 batch->device.cooperative_matrices};
    for (size_t i = 0; i < lines->count; i++)
        h.bytes += sizeof *lines->items + lines->items[i].length;
    wt_cluster_broadcast(cluster, &h, sizeof h);
    batch->recorded = h.recorded;
    batch->device.all_traversals = h.all_traversals;
    batch->device.generated_commands = h.generated_commands;
    batch->device.cooperative_matrices = h.cooperative_matrices;
    char *packed = wt_allocate(h.bytes, 1), *end = packed;
    if (!packed) return wt_fail_memory(error);
    for (const wt_batch_line *line = lines->items; line < lines->items + lines->count; line++)
        end = mempcpy(mempcpy(end, line, sizeof *line), line->text, line->length);
    wt_cluster_broadcast(cluster, packed, h.bytes);
    wt_status status =
        wt_cluster_rank(cluster) ? unpack_lines(&batch->lines, h.lines, packed, error) : WT_OK;
    free(packed);
    return status;
}

static void add_counts(wt_batch_counts *sum, const wt_batch_counts *more) {
    sum->rendered += more->rendered;
    sum->failed += more->failed;
    sum->pictures += more->pictures;
    sum->load_ms += more->load_ms;
    sum->build_ms += more->build_ms;
    sum->compile_ms += more->compile_ms;
    sum->render_ms += more->render_ms;
    sum->write_ms += more->write_ms;
}

static void warn_of_journal(wt_batch *batch, const char *cause) {
    if (!atomic_exchange(&batch->journal_failed, true))
        wt_log_write(batch->options->load.log, WT_LOG_WARNING,
                     "the journal: %s; the next run will repeat some jobs", cause);
}

static void hear(void *user, const void *bytes, size_t size) {
    wt_batch *batch = user;
    const note *heard = bytes;
    if (size > sizeof *heard) {
        wt_error fault;
        if (wt_journal_append(batch->journal, (const char *)(heard + 1), &fault) != WT_OK)
            warn_of_journal(batch, fault.message);
        return;
    }
    pthread_mutex_lock(&batch->lock);
    batch->ranks[heard->rank] = heard->counts;
    pthread_mutex_unlock(&batch->lock);
}

wt_status wt_batch_begin_shift(wt_batch *batch, wt_error *error) {
    const wt_cluster *cluster = batch->options->cluster;
    batch->recorded = batch->journal;
    if (wt_cluster_size(cluster) > 1) WT_TRY(share_lines(batch, error));
    batch->ranks = wt_allocate_zeroed(wt_cluster_size(cluster), sizeof *batch->ranks);
    if (!batch->ranks) return wt_fail_memory(error);
    return wt_shift_begin(&batch->shift, cluster, (wt_range){0, batch->lines.count},
                          (wt_listener){hear, batch}, error);
}

void wt_batch_record(wt_batch *batch, uint64_t key, const wt_job *job, wt_journal_entry *entry) {
    char *line;
    wt_error fault;
    if (wt_journal_format(key, job, entry, &line, &fault) != WT_OK)
        warn_of_journal(batch, fault.message);
    if (!line) return;
    size_t bytes = strlen(line) + 1;
    note *made = wt_allocate_zeroed(sizeof *made + bytes, 1);
    if (made) {
        memcpy(made + 1, line, bytes);
        wt_shift_tell(&batch->shift, made, sizeof *made + bytes);
    } else {
        warn_of_journal(batch, "out of memory");
    }
    free(made);
    free(line);
}

wt_batch_counts wt_batch_count(wt_batch *batch) {
    const wt_cluster *cluster = batch->options->cluster;
    uint32_t rank = wt_cluster_rank(cluster);
    pthread_mutex_lock(&batch->lock);
    wt_batch_counts counts = batch->counts;
    for (uint32_t i = 1; batch->ranks && !rank && i < wt_cluster_size(cluster); i++)
        add_counts(&counts, &batch->ranks[i]);
    pthread_mutex_unlock(&batch->lock);
    if (!rank || !batch->ranks) return counts;
    wt_batch_counts *told = &batch->ranks[rank];
    if (told->rendered != counts.rendered || told->failed != counts.failed)
        wt_shift_tell(&batch->shift, &(note){rank, counts}, sizeof(note));
    return *told = counts;
}

wt_status wt_batch_end_shift(wt_batch *batch, wt_status status, wt_error *error) {
    (void)wt_batch_count(batch);
    if (status != WT_OK) wt_shift_close(&batch->shift, true);
    bool cancelled = wt_shift_end(&batch->shift).cancelled;
    batch->counts = wt_batch_count(batch);
    if (!cancelled || status != WT_OK) return status;
    return wt_fail(error, WT_ERROR_CANCELLED, "interrupted");
}

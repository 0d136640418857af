// Giving a batch's jobs, each whole, to its devices. Each takes the next when it has room. At the
// end, the jobs that one device had to give up get one more try on another.
#include "base/parallel.h"
#include "base/vector.h"
#include "gpu/group.h"
#include "job/batch_crew.h"

#include <string.h>

enum { REPORT_NANOSECONDS = 100000000 };

void wt_crew_give_up(wt_crew *crew, const wt_batch_line *line, const char *cause) {
    wt_fleet *fleet = crew->fleet;
    wt_orphan orphan = {*line, crew, crew->last_resort ? NULL : strdup(cause)};
    pthread_mutex_lock(&fleet->batch->lock);
    bool kept = orphan.cause && wt_array_push(&fleet->orphans, orphan);
    pthread_mutex_unlock(&fleet->batch->lock);
    if (kept) return;
    free(orphan.cause);
    wt_batch_fail_job(fleet->batch, line->number, cause);
}

static void *run_crew(void *argument) {
    wt_crew *crew = argument;
    wt_fleet *fleet = crew->fleet;
    crew->fault.status = wt_crew_run(crew, &crew->fault);
    if (crew->fault.status != WT_OK && !fleet->cancelled && !crew->last_resort)
        wt_log_write(crew->desc.log, WT_LOG_WARNING,
                     "device %s is left out, and the others take its jobs: %s", crew->desc.select,
                     crew->fault.message);
    // The batch is not to wait for an integrated GPU's last job, or the CPU's.
    for (uint32_t i = 0; crew->fault.status == WT_OK && i < fleet->size; i++)
        if (fleet->crews[i].type > crew->type) fleet->crews[i].yields = true;
    pthread_mutex_lock(&fleet->batch->lock);
    fleet->running--;
    pthread_cond_signal(&fleet->idle);
    pthread_mutex_unlock(&fleet->batch->lock);
    return NULL;
}

static void watch(wt_fleet *fleet) {
    for (bool running = true; running;) {
        if (!wt_batch_report(fleet->batch)) fleet->cancelled = true;
        struct timespec until;
        clock_gettime(CLOCK_REALTIME, &until);
        until.tv_nsec += REPORT_NANOSECONDS;
        until.tv_sec += until.tv_nsec / 1000000000;
        until.tv_nsec %= 1000000000;
        pthread_mutex_lock(&fleet->batch->lock);
        if (fleet->running) pthread_cond_timedwait(&fleet->idle, &fleet->batch->lock, &until);
        running = fleet->running > 0;
        pthread_mutex_unlock(&fleet->batch->lock);
    }
}

// Fails only if all of the crews do.
static wt_status run_crews(wt_fleet *fleet, wt_crew *crews, uint32_t count, wt_error *error) {
    uint32_t started = 0;
    pthread_mutex_lock(&fleet->batch->lock);
    while (started < count && wt_thread_start(&crews[started].thread, run_crew, &crews[started]))
        started++;
    fleet->running = started;
    pthread_mutex_unlock(&fleet->batch->lock);
    watch(fleet);
    bool any = false;
    for (uint32_t i = 0; i < started; i++) {
        pthread_join(crews[i].thread, NULL);
        any |= crews[i].fault.status == WT_OK;
    }
    if (fleet->cancelled) return wt_fail(error, WT_ERROR_CANCELLED, "interrupted");
    if (!started) return wt_fail(error, WT_ERROR_OUT_OF_MEMORY, "cannot start a thread");
    return any ? WT_OK : wt_fail(error, crews->fault.status, "%s", crews->fault.message);
}

// The crew takes those of the other crews' orphans that no earlier one has.
static wt_status adopt(wt_fleet *fleet, wt_crew *crew, wt_batch_line *lines, wt_error *error) {
    size_t left = 0;
    crew->adopted = lines;
    for (size_t i = 0; i < fleet->orphans.count; i++) {
        wt_orphan orphan = fleet->orphans.items[i];
        if (orphan.from == crew) {
            fleet->orphans.items[left++] = orphan;
            continue;
        }
        lines[crew->adopted_count++] = orphan.line;
        free(orphan.cause);
    }
    fleet->orphans.count = left;
    crew->last_resort = true;
    crew->yields = false;
    return crew->adopted_count ? run_crews(fleet, crew, 1, error) : WT_OK;
}

static wt_status run_fleet(wt_fleet *fleet, wt_error *error) {
    WT_TRY(run_crews(fleet, fleet->crews, fleet->size, error));
    wt_batch_line *lines = wt_allocate(fleet->orphans.count, sizeof *lines);
    wt_status status = lines ? WT_OK : wt_fail_memory(error);
    for (uint32_t i = 0; status == WT_OK && i < fleet->size; i++)
        if (fleet->crews[i].fault.status == WT_OK)
            status = adopt(fleet, &fleet->crews[i], lines, error);
    free(lines);
    return status;
}

wt_status wt_batch_render(wt_batch *batch, wt_error *error) {
    if (!batch->lines.count) return WT_OK;
    wt_selects selects = {0};
    if (batch->options->group.devices)
        WT_TRY(wt_group_list(batch->options->group.devices, &selects, error));
    wt_fleet fleet = {
        .batch = batch, .size = WT_MAX(selects.count, 1), .idle = PTHREAD_COND_INITIALIZER};
    fleet.crews = wt_allocate_zeroed(fleet.size, sizeof *fleet.crews);
    if (!fleet.crews) return wt_fail_memory(error);
    for (uint32_t i = 0; i < fleet.size; i++) {
        fleet.crews[i] =
            (wt_crew){.fleet = &fleet, .desc = batch->device, .last_resort = fleet.size == 1};
        if (selects.count) fleet.crews[i].desc.select = selects.items[i];
    }
    wt_status status = run_fleet(&fleet, error);
    for (size_t i = 0; i < fleet.orphans.count; i++) {
        wt_orphan *orphan = &fleet.orphans.items[i];
        if (!fleet.cancelled) wt_batch_fail_job(batch, orphan->line.number, orphan->cause);
        free(orphan->cause);
    }
    free(fleet.orphans.items);
    free(fleet.crews);
    return status;
}

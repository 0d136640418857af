// Running a batch's jobs side by side on one device.
//
// A lane is a thread with its own renderer, and takes each job the whole way, exactly as `render`
// does. While one lane loads, builds trees, compiles or encodes, the others keep the device busy.
// A round lasts as long as its device: when that is lost or its memory runs out, the lanes stop,
// and each job that was hit runs again alone on a new one, where only a guilty job fails.
#include "base/parallel.h"
#include "base/vector.h"
#include "job/batch_crew.h"

#include <stdatomic.h>

enum { MAX_LANES = 64, USUAL_LANES = 16 };
// A device that is lost with so many jobs in a row, each alone, is at fault itself.
enum { MAX_STRIKES = 3 };
static const uint64_t LANE_BYTES = 3ull << 30;

typedef struct crew {
    wt_batch *batch;
    wt_crew *seat;
    wt_device *device;
    atomic_bool drained;
    atomic_uint strikes;
    uint32_t lane_count; // 0 until the first device is open

    // The batch's lock guards these.
    size_t adopted; // taken of the seat's
    bool retrying;
    wt_error trouble; // what ends the round early, if its status is not WT_OK
    wt_batch_line hit[MAX_LANES];
    uint32_t hit_count, repeated, failed_alone;
} crew;

typedef struct lane {
    crew *crew;
    pthread_t thread;
    wt_device *device;
    wt_renderer *renderer;
    size_t line;
} lane;

static bool goes_on(void *user, double fraction) {
    (void)fraction;
    const wt_crew *seat = ((const crew *)user)->seat;
    return !seat->fleet->cancelled && !seat->yields;
}

// The choices made for each of thousands of jobs would bury the warnings.
static void log_with_line(void *user, wt_log_level level, const char *message) {
    const lane *l = user;
    const wt_batch *batch = l->crew->batch;
    if (level != WT_LOG_NOTICE)
        wt_log_write(batch->options->load.log, level, "%s:%zu: %s", batch->path, l->line, message);
}

static void count_job(wt_batch *batch, const wt_job_result *result) {
    wt_batch_counts *counts = &batch->counts;
    pthread_mutex_lock(&batch->lock);
    counts->rendered++;
    counts->pictures += result->frames;
    counts->load_ms += result->load_ms;
    counts->build_ms += result->render.build_ms;
    counts->compile_ms += result->render.compile_ms;
    counts->render_ms += result->render.render_ms;
    counts->write_ms += result->write_ms;
    pthread_mutex_unlock(&batch->lock);
}

static wt_status render_job(lane *l, wt_job *job, wt_error *error) {
    wt_batch *batch = l->crew->batch;
    if (!l->device) WT_TRY(wt_device_share(l->crew->device, &l->device, error));
    if (!l->renderer) WT_TRY(wt_renderer_create(l->device, &l->renderer, error));
    job->drop_unfinished = true;
    wt_job_result result;
    WT_TRY(wt_job_render(job, l->renderer, (wt_progress){goes_on, l->crew}, &result, error));
    wt_batch_job finished = {l->line, job, &job->options, &result, l->device};
    if (batch->observer.finish)
        WT_TRY(batch->observer.finish(batch->observer.user, &finished, error));
    count_job(batch, &result);
    return WT_OK;
}

static wt_status run_job(lane *l, const wt_batch_line *line, wt_error *error) {
    wt_batch *batch = l->crew->batch;
    wt_journal_entry entry = wt_journal_entry_begin();
    wt_batch_request request;
    wt_job *job = NULL;
    l->line = line->number;
    wt_status status = wt_batch_request_parse(line, batch->options, &request, error);
    request.options.load.log = (wt_log){log_with_line, l};
    request.options.load.progress = (wt_progress){goes_on, l->crew};
    if (batch->recorded) request.options.saved = (wt_file_observer){wt_journal_note_output, &entry};
    if (status == WT_OK) status = wt_job_open(request.scene, &request.options, &job, error);
    if (status == WT_OK) status = render_job(l, job, error);
    if (status == WT_OK && batch->recorded) {
        if (request.options.stats) wt_journal_note_output(&entry, request.options.stats);
        wt_batch_record(batch, wt_batch_request_key(&request), job, &entry);
    }
    wt_job_destroy(job);
    wt_batch_request_release(&request);
    wt_journal_entry_release(&entry);
    return status;
}

static void handle_failure(crew *c, const wt_batch_line *line, const wt_error *fault) {
    if (c->seat->fleet->cancelled) return;
    bool shared = fault->status == WT_ERROR_DEVICE || fault->status == WT_ERROR_OUT_OF_MEMORY;
    pthread_mutex_lock(&c->batch->lock);
    if (shared && c->trouble.status == WT_OK) c->trouble = *fault;
    if (shared && !c->retrying) c->hit[c->hit_count++] = *line;
    c->failed_alone += c->retrying;
    c->strikes += c->retrying && fault->status == WT_ERROR_DEVICE;
    pthread_mutex_unlock(&c->batch->lock);
    if (shared ? c->retrying : fault->status == WT_ERROR_CANCELLED)
        wt_crew_give_up(c->seat, line, fault->message);
    else if (!shared)
        wt_batch_fail_job(c->batch, line->number, fault->message);
}

static const wt_batch_line *take_job(crew *c) {
    const wt_crew *seat = c->seat;
    const wt_batch_line *line = NULL;
    pthread_mutex_lock(&c->batch->lock);
    bool open = c->trouble.status == WT_OK && !seat->fleet->cancelled;
    if (open && c->retrying && c->repeated < c->hit_count) line = &c->hit[c->repeated++];
    open &= !c->retrying;
    if (open && c->adopted < seat->adopted_count) line = &seat->adopted[c->adopted++];
    if (seat->adopted && c->adopted == seat->adopted_count) c->drained = true;
    pthread_mutex_unlock(&c->batch->lock);
    if (!open || seat->adopted) return line;
    wt_range taken = wt_shift_take(&c->batch->shift, 1);
    if (taken.first + taken.count == c->batch->lines.count || !taken.count) c->drained = true;
    return taken.count ? &c->batch->lines.items[taken.first] : NULL;
}

static void *run_lane(void *argument) {
    lane *l = argument;
    crew *c = l->crew;
    for (const wt_batch_line *line; (line = take_job(c));) {
        wt_error fault = {0};
        fault.status = run_job(l, line, &fault);
        if (fault.status == WT_OK)
            c->strikes = 0;
        else
            handle_failure(c, line, &fault);
    }
    wt_renderer_destroy(l->renderer);
    wt_device_destroy(l->device);
    return NULL;
}

// The devices share the cores, and the number of jobs that the options allow.
static uint32_t count_lanes(const crew *c) {
    uint32_t wanted = c->batch->options->parallel_jobs, devices = c->seat->fleet->size;
    if (wanted) return WT_CLAMP(wanted / devices, 1, MAX_LANES);
    const wt_device_info *info = wt_device_get_info(c->device);
    if (info->type == WT_DEVICE_CPU) return 2;
    uint64_t most = WT_MIN(wt_thread_count() / devices, info->memory_bytes / LANE_BYTES);
    return (uint32_t)WT_CLAMP(most, 2, USUAL_LANES);
}

static wt_status run_round(crew *c, wt_error *error) {
    WT_TRY(wt_device_create(&c->seat->desc, &c->device, error));
    c->seat->type = wt_device_get_info(c->device)->type;
    if (!c->lane_count) c->lane_count = count_lanes(c);
    size_t devices = (size_t)wt_cluster_size(c->batch->options->cluster) * c->seat->fleet->size;
    size_t share = wt_divide_up(c->batch->lines.count, devices);
    size_t wanted = c->retrying ? 1 : WT_MIN(c->lane_count, share), count = 0;
    lane lanes[MAX_LANES];
    c->trouble.status = WT_OK;
    for (; count < wanted; count++) {
        lanes[count] = (lane){.crew = c};
        if (pthread_create(&lanes[count].thread, NULL, run_lane, &lanes[count]) != 0) break;
    }
    for (size_t i = 0; i < count; i++) pthread_join(lanes[i].thread, NULL);
    wt_device_destroy(c->device);
    if (c->seat->fleet->cancelled) return wt_fail(error, WT_ERROR_CANCELLED, "interrupted");
    if (c->strikes >= MAX_STRIKES && !c->seat->last_resort)
        return wt_fail(error, WT_ERROR_DEVICE, "%s", c->trouble.message);
    return count ? WT_OK : wt_fail(error, WT_ERROR_OUT_OF_MEMORY, "cannot start a thread");
}

static wt_status retry_hit_jobs(crew *c, wt_error *error) {
    wt_log_write(c->batch->options->load.log, WT_LOG_WARNING,
                 "%s; opening the device again, to repeat %u job%s alone", c->trouble.message,
                 c->hit_count, c->hit_count == 1 ? "" : "s");
    bool crowded = c->trouble.status == WT_ERROR_OUT_OF_MEMORY;
    uint32_t failed = c->failed_alone;
    c->retrying = true;
    while (c->repeated < c->hit_count) WT_TRY(run_round(c, error));
    if (crowded && c->failed_alone == failed) c->lane_count = WT_MAX(c->lane_count / 2, 1);
    c->retrying = false;
    c->hit_count = c->repeated = 0;
    return WT_OK;
}

wt_status wt_crew_run(wt_crew *seat, wt_error *error) {
    crew c = {.batch = seat->fleet->batch, .seat = seat};
    wt_status status = WT_OK;
    while (status == WT_OK && !c.drained) {
        status = run_round(&c, error);
        if (status == WT_OK && c.hit_count) status = retry_hit_jobs(&c, error);
    }
    while (!seat->last_resort && c.repeated < c.hit_count)
        wt_crew_give_up(seat, &c.hit[c.repeated++], c.trouble.message);
    return status;
}

// Choosing which of a batch's jobs to render.
#include "job/batch.h"

#include "base/parallel.h"
#include "base/vector.h"
#include "job/fingerprint.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

// The observer is asked after this many lines.
enum { SURVEY_LINES = 1024 };

void wt_batch_fail_job(wt_batch *batch, size_t line, const char *cause) {
    wt_log_write(batch->options->load.log, WT_LOG_ERROR, "%s:%zu: %s", batch->path, line, cause);
    pthread_mutex_lock(&batch->lock);
    batch->counts.failed++;
    pthread_mutex_unlock(&batch->lock);
}

bool wt_batch_report(wt_batch *batch) {
    wt_batch_counts counts = wt_batch_count(batch);
    return !batch->observer.report || batch->observer.report(batch->observer.user, &counts);
}

static wt_status open_journal(wt_batch *batch, wt_error *error) {
    const char *named = batch->options->journal;
    if (named)
        return strcmp(named, "none") == 0 ? WT_OK : wt_journal_open(named, &batch->journal, error);
    struct stat facts;
    if (stat(batch->path, &facts) != 0 || !S_ISREG(facts.st_mode) ||
        strncmp(batch->path, "/dev/", 5) == 0)
        return WT_OK;
    char path[PATH_MAX + 8];
    snprintf(path, sizeof path, "%s.done", batch->path);
    wt_error fault;
    wt_status status = wt_journal_open(path, &batch->journal, &fault);
    if (status == WT_OK) return WT_OK;
    if (status != WT_ERROR_IO) return wt_fail(error, status, "%s", fault.message);
    wt_log_write(batch->options->load.log, WT_LOG_WARNING,
                 "%s; no job is skipped or recorded (--journal names another file)", fault.message);
    return WT_OK;
}

// What is learnt of one line before anything renders.
typedef struct finding {
    bool valid, done, own_traversal, generated_commands, nrc;
    WT_ARRAY(uint64_t) files; // the places of all that it writes
    bool files_lost;          // memory ran out
    size_t rival;             // the number of an earlier line that writes one of them, or 0
    uint64_t contested;       // that one
} finding;

typedef struct survey {
    wt_batch *batch;
    finding *findings;
    size_t first;
} survey;

// False if memory runs out. Any other fault ends the list early, and is reported when the job runs.
static bool list_files(const wt_options *options, wt_file_observer observer) {
    wt_job job = {.options = *options};
    wt_error fault;
    wt_status status = wt_views_load(&job, &fault);
    if (status == WT_OK) status = wt_outputs_list(&job, observer, &fault);
    free(job.views.items);
    if (options->checkpoint) observer.note(observer.user, options->checkpoint);
    if (options->stats && strncmp(options->stats, "/dev/", 5) != 0)
        observer.note(observer.user, options->stats);
    return status != WT_ERROR_OUT_OF_MEMORY;
}

static void note_file(void *user, const char *path) {
    finding *found = user;
    found->files_lost |= !wt_array_push(&found->files, wt_fingerprint_place(path));
}

static void examine(const wt_batch *batch, const wt_batch_request *request, finding *found) {
    const wt_options *options = &request->options;
    found->valid = true;
    if (!list_files(options, (wt_file_observer){note_file, found})) found->files_lost = true;
    found->own_traversal = options->render.traversal != batch->options->render.traversal;
    found->nrc = options->render.nrc;
    found->generated_commands = options->render.dgc_execset;
    found->done = batch->journal && !batch->options->redo &&
                  wt_journal_is_done(batch->journal, wt_batch_request_key(request));
}

static void survey_lines(void *context, size_t begin, size_t end) {
    const survey *s = context;
    for (size_t i = s->first + begin; i < s->first + end; i++) {
        wt_batch_request request;
        wt_status status =
            wt_batch_request_parse(&s->batch->lines.items[i], s->batch->options, &request, NULL);
        s->findings[i].files_lost = status == WT_ERROR_OUT_OF_MEMORY;
        if (status == WT_OK) examine(s->batch, &request, &s->findings[i]);
        wt_batch_request_release(&request);
    }
}

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

typedef struct claim {
    uint64_t file;
    size_t index; // of the line
} claim;

static int by_file(const void *a, const void *b) {
    const claim *x = a, *y = b;
    return x->file != y->file ? ORDER(x->file, y->file) : ORDER(x->index, y->index);
}

// Jobs finish in any order, so of two that write one file, either might have the last word.
static wt_status find_rivals(const wt_batch *batch, finding *findings, wt_error *error) {
    size_t count = 0;
    for (size_t i = 0; i < batch->lines.count; i++) {
        if (findings[i].files_lost) return wt_fail_memory(error);
        count += findings[i].files.count;
    }
    if (!count) return WT_OK;
    claim *claims = wt_allocate(count, sizeof *claims), *end = claims;
    if (!claims) return wt_fail_memory(error);
    for (size_t i = 0; i < batch->lines.count; i++)
        for (size_t k = 0; k < findings[i].files.count; k++)
            *end++ = (claim){findings[i].files.items[k], i};
    qsort(claims, count, sizeof *claims, by_file);
    for (const claim *c = claims, *holder = claims; c < end; c++) {
        if (c->file != holder->file) holder = c;
        if (c->index == holder->index) continue;
        findings[c->index].rival = batch->lines.items[holder->index].number;
        findings[c->index].contested = c->file;
    }
    free(claims);
    return WT_OK;
}

typedef struct refusal {
    const finding *found;
    wt_error fault;
} refusal;

static void name_contested(void *user, const char *path) {
    refusal *r = user;
    if (wt_fingerprint_place(path) == r->found->contested)
        wt_error_set(&r->fault, WT_ERROR_INVALID_DATA, "%s: line %zu writes it too", path,
                     r->found->rival);
}

static void refuse(wt_batch *batch, const wt_batch_line *line, const finding *found) {
    wt_batch_request request;
    refusal r = {found, {.message = "another line writes one of its files"}};
    if (wt_batch_request_parse(line, batch->options, &request, &r.fault) == WT_OK)
        list_files(&request.options, (wt_file_observer){name_contested, &r});
    wt_batch_fail_job(batch, line->number, r.fault.message);
    wt_batch_request_release(&request);
}

static void keep_pending(wt_batch *batch, const finding *findings) {
    size_t kept = 0;
    for (const finding *f = findings; f < findings + batch->lines.count; f++) {
        wt_batch_line line = batch->lines.items[f - findings];
        bool bad = !f->valid || f->rival;
        if (bad) refuse(batch, &line, f);
        if (bad || f->done) {
            batch->counts.skipped += !bad;
            free(line.text);
            continue;
        }
        batch->lines.items[kept++] = line;
        batch->device.all_traversals |= f->own_traversal;
        batch->device.cooperative_matrices |= f->nrc;
        batch->device.generated_commands |= f->generated_commands;
    }
    batch->lines.count = kept;
}

static wt_status choose_jobs(wt_batch *batch, wt_error *error) {
    size_t count = batch->counts.total = batch->lines.count;
    survey s = {batch, wt_allocate_zeroed(count, sizeof(finding)), 0};
    if (!s.findings) return wt_fail_memory(error);
    for (; s.first < count && (!s.first || wt_batch_report(batch)); s.first += SURVEY_LINES)
        wt_parallel_for(WT_MIN(count - s.first, SURVEY_LINES), 16, survey_lines, &s);
    wt_status status = s.first >= count ? find_rivals(batch, s.findings, error)
                                        : wt_fail(error, WT_ERROR_CANCELLED, "interrupted");
    if (status == WT_OK) keep_pending(batch, s.findings);
    for (size_t i = 0; i < count; i++) free(s.findings[i].files.items);
    free(s.findings);
    return status;
}

static wt_status read_jobs(wt_batch *batch, wt_error *error) {
    WT_TRY(wt_batch_lines_read(batch->path, &batch->lines, error));
    WT_TRY(open_journal(batch, error));
    return choose_jobs(batch, error);
}

wt_status wt_batch_run(const char *path, const wt_options *options, wt_batch_observer observer,
                       wt_batch_counts *counts, wt_error *error) {
    wt_batch batch = {.path = path,
                      .options = options,
                      .observer = observer,
                      .device = wt_options_device(options),
                      .lock = PTHREAD_MUTEX_INITIALIZER};
    batch.device.group = (wt_group_desc){0}; // each device takes whole jobs
    wt_status status = wt_cluster_rank(options->cluster) ? WT_OK : read_jobs(&batch, error);
    // The other ranks wait for the shift, which an interrupted survey leaves empty.
    bool interrupted = status == WT_ERROR_CANCELLED;
    if (interrupted) wt_batch_lines_release(&batch.lines);
    if (status == WT_OK || interrupted) status = wt_batch_begin_shift(&batch, error);
    if (status == WT_OK)
        status = wt_batch_end_shift(
            &batch, interrupted ? WT_ERROR_CANCELLED : wt_batch_render(&batch, error), error);
    free(batch.ranks);
    *counts = batch.counts;
    wt_journal_close(batch.journal);
    wt_batch_lines_release(&batch.lines);
    return status;
}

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
    pthread_mutex_lock(&batch->lock);
    wt_batch_counts counts = batch->counts;
    pthread_mutex_unlock(&batch->lock);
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
    size_t index;
    bool valid, done, own_traversal, generated_commands;
    uint64_t output;  // a hash of its path
    wt_frames frames; // that its path holds; all if it has no number
    size_t rival;     // the number of another line that writes the same file, or 0
} finding;

typedef struct survey {
    wt_batch *batch;
    finding *findings;
    size_t first;
} survey;

// Two spellings of one folder give the same hash.
static uint64_t hash_output(const char *path) {
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%.*s.", (int)(name - path), path);
    struct stat facts;
    if (stat(folder, &facts) != 0) return wt_fingerprint_text(1, path);
    const uint64_t place[] = {facts.st_dev, facts.st_ino};
    return wt_fingerprint_text(wt_fingerprint_bytes(place, sizeof place), name);
}

static void examine(const wt_batch *batch, const wt_batch_request *request, finding *found) {
    const wt_options *options = &request->options;
    size_t marks;
    bool numbered = options->frames.count && wt_find_frame_marks(options->output, &marks);
    found->valid = true;
    found->output = hash_output(options->output);
    found->frames = numbered ? options->frames : (wt_frames){0, UINT32_MAX};
    found->own_traversal = options->render.traversal != batch->options->render.traversal;
    found->generated_commands = options->render.dgc_execset;
    found->done = batch->journal && !batch->options->redo &&
                  wt_journal_is_done(batch->journal, wt_batch_request_key(request));
}

static void survey_lines(void *context, size_t begin, size_t end) {
    const survey *s = context;
    for (size_t i = s->first + begin; i < s->first + end; i++) {
        wt_batch_request request;
        s->findings[i].index = i;
        if (wt_batch_request_parse(&s->batch->lines.items[i], s->batch->options, &request, NULL) ==
            WT_OK)
            examine(s->batch, &request, &s->findings[i]);
        wt_batch_request_release(&request);
    }
}

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static int by_line(const void *a, const void *b) {
    return ORDER(((const finding *)a)->index, ((const finding *)b)->index);
}

static int by_output(const void *a, const void *b) {
    const finding *x = a, *y = b;
    if (x->output != y->output) return ORDER(x->output, y->output);
    return x->frames.first != y->frames.first ? ORDER(x->frames.first, y->frames.first)
                                              : by_line(a, b);
}

// Jobs finish in any order, so of two that write one file, either might have the last word.
static void find_rivals(const wt_batch *batch, finding *findings) {
    size_t count = batch->lines.count;
    qsort(findings, count, sizeof *findings, by_output);
    const finding *holder = NULL;
    for (finding *f = findings; f < findings + count; f++) {
        if (!f->valid) continue;
        if (holder && holder->output == f->output &&
            f->frames.first - holder->frames.first < holder->frames.count)
            f->rival = batch->lines.items[holder->index].number;
        else
            holder = f;
    }
    qsort(findings, count, sizeof *findings, by_line);
}

static void refuse(wt_batch *batch, const wt_batch_line *line, size_t rival) {
    wt_batch_request request;
    wt_error fault;
    if (wt_batch_request_parse(line, batch->options, &request, &fault) == WT_OK)
        wt_error_set(&fault, WT_ERROR_INVALID_DATA, "%s: line %zu writes it too",
                     request.options.output, rival);
    wt_batch_fail_job(batch, line->number, fault.message);
    wt_batch_request_release(&request);
}

static void keep_pending(wt_batch *batch, const finding *findings) {
    size_t kept = 0;
    for (const finding *f = findings; f < findings + batch->lines.count; f++) {
        wt_batch_line line = batch->lines.items[f->index];
        bool bad = !f->valid || f->rival;
        if (bad) refuse(batch, &line, f->rival);
        if (bad || f->done) {
            batch->counts.skipped += !bad;
            free(line.text);
            continue;
        }
        batch->lines.items[kept++] = line;
        batch->device.all_traversals |= f->own_traversal;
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
    if (s.first >= count) {
        find_rivals(batch, s.findings);
        keep_pending(batch, s.findings);
    }
    free(s.findings);
    return s.first >= count ? WT_OK : wt_fail(error, WT_ERROR_CANCELLED, "interrupted");
}

wt_status wt_batch_run(const char *path, const wt_options *options, wt_batch_observer observer,
                       wt_batch_counts *counts, wt_error *error) {
    wt_batch batch = {.path = path,
                      .options = options,
                      .observer = observer,
                      .device = wt_device_defaults(),
                      .lock = PTHREAD_MUTEX_INITIALIZER};
    batch.device.select = options->device;
    batch.device.traversal = options->render.traversal;
    batch.device.validation = options->validation;
    batch.device.log = options->load.log;
    wt_status status = wt_batch_lines_read(path, &batch.lines, error);
    if (status == WT_OK) status = open_journal(&batch, error);
    if (status == WT_OK) status = choose_jobs(&batch, error);
    if (status == WT_OK) status = wt_batch_render(&batch, error);
    *counts = batch.counts;
    wt_journal_close(batch.journal);
    wt_batch_lines_release(&batch.lines);
    return status;
}

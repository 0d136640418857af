#include "job/frame_record.h"

#include "base/hash.h"
#include "job/checkpoint.h"
#include "job/fingerprint.h"
#include "job/journal.h"
#include "job/sample_sharing.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

static const char ENDING[] = ".done";

wt_status wt_frame_records_open(const wt_job *job, wt_error *error) {
    const char *path = job->options.checkpoint;
    if (!wt_checkpoint_is_folder(&job->options)) return WT_OK;
    struct stat facts;
    bool there = (mkdir(path, 0777) == 0 || errno == EEXIST) && stat(path, &facts) == 0;
    if (there && !S_ISDIR(facts.st_mode))
        return wt_fail(error, WT_ERROR_INVALID_ARGUMENT,
                       "%s: it is a file, but a sequence's --checkpoint is a folder", path);
    if (there && access(path, W_OK) == 0) return WT_OK;
    return wt_fail(error, WT_ERROR_IO, "%s: cannot write: %m", path);
}

static uint64_t key_of(const wt_job *job) {
    return wt_hash_word(wt_fingerprint_options(&job->options, wt_option_shapes_frames),
                        job->scene_hash);
}

static wt_status list_files(const wt_job *job, uint32_t frame, wt_file_observer observer,
                            wt_error *error) {
    wt_job one = {.options = job->options};
    one.options.frames.first = frame;
    one.options.frames.count = 1;
    return wt_outputs_list(&one, observer, error);
}

bool wt_frame_is_recorded(const wt_job *job, uint32_t frame) {
    // Ranks that share one view's samples must all render it.
    if (!wt_checkpoint_is_folder(&job->options) || wt_job_shares_samples(job)) return false;
    wt_path path;
    wt_journal *journal = NULL;
    wt_error fault;
    bool done = wt_checkpoint_path(job, frame, ENDING, &path, &fault) == WT_OK &&
                access(path.text, F_OK) == 0 &&
                wt_journal_open(path.text, &journal, &fault) == WT_OK &&
                wt_journal_is_done(journal, key_of(job));
    wt_journal_close(journal);
    return done;
}

wt_status wt_frame_tell_files(const wt_job *job, uint32_t frame, wt_error *error) {
    return job->options.saved.note ? list_files(job, frame, job->options.saved, error) : WT_OK;
}

static wt_status append(const char *path, const char *line, wt_error *error) {
    wt_journal *journal;
    WT_TRY(wt_journal_open(path, &journal, error));
    wt_status status = wt_journal_append(journal, line, error);
    wt_journal_close(journal);
    return wt_error_context(error, status, "%s", path);
}

void wt_frame_record(const wt_job *job, uint32_t frame) {
    if (!wt_checkpoint_is_folder(&job->options)) return;
    wt_journal_entry entry = wt_journal_entry_begin();
    char *line = NULL;
    wt_path path;
    wt_error fault;
    wt_status status =
        list_files(job, frame, (wt_file_observer){wt_journal_note_output, &entry}, &fault);
    if (status == WT_OK) status = wt_journal_format(key_of(job), NULL, &entry, &line, &fault);
    if (status == WT_OK && !line) status = wt_fail_memory(&fault);
    if (status == WT_OK) status = wt_checkpoint_path(job, frame, ENDING, &path, &fault);
    if (status == WT_OK) status = append(path.text, line, &fault);
    if (status == WT_OK) status = wt_checkpoint_path(job, frame, "", &path, &fault);
    if (status == WT_OK)
        unlink(path.text); // its sums
    else
        wt_log_write(job->options.load.log, WT_LOG_WARNING,
                     "%s; another run would render frame %u again", fault.message, frame);
    free(line);
    wt_journal_entry_release(&entry);
}

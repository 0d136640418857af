// The journal is a heading and then a line for each finished job, appended in one write:
//     KEY [[PATH, BYTES, CHANGED, CONTENTS], ...]
// A line that a crash or a full disk has cut short is no JSON, and counts for nothing.
#include "job/journal.h"

#include "base/json.h"
#include "job/fingerprint.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static const char HEADING[] = "wavetrace journal 1";
enum { KEY_DIGITS = 16 };

typedef struct record {
    uint64_t key;
    size_t offset, length; // of its JSON in the file
} record;

struct wt_journal {
    FILE *file;
    WT_ARRAY(record) records; // of earlier runs: the last for each key, by key
};

static int compare_keys(const void *a, const void *b) {
    uint64_t first = ((const record *)a)->key, second = ((const record *)b)->key;
    return (first > second) - (first < second);
}

static int compare_records(const void *a, const void *b) {
    int order = compare_keys(a, b);
    return order ? order : ((const record *)a)->offset < ((const record *)b)->offset ? -1 : 1;
}

wt_status wt_journal_append(const wt_journal *journal, const char *line, wt_error *error) {
    size_t length = strlen(line);
    errno = ENOSPC; // what a short write means
    if (write(fileno(journal->file), line, length) == (ssize_t)length) return WT_OK;
    return wt_fail_system(error, "cannot write");
}

static wt_status index_records(wt_journal *journal, size_t offset, wt_error *error) {
    char *line = NULL;
    size_t capacity = 0;
    bool kept = true;
    for (ssize_t length; kept && (length = getline(&line, &capacity, journal->file)) > 0;
         offset += (size_t)length)
        if (length > KEY_DIGITS)
            kept = wt_array_push(&journal->records,
                                 (record){strtoull(line, NULL, 16), offset + KEY_DIGITS,
                                          (size_t)length - KEY_DIGITS});
    free(line);
    if (!kept) return wt_fail_memory(error);
    if (!feof(journal->file)) return wt_fail_system(error, "cannot read");
    record *items = journal->records.items;
    size_t all = journal->records.count, count = 0;
    if (all) qsort(items, all, sizeof *items, compare_records);
    for (size_t i = 0; i < all; i++)
        if (i + 1 == all || items[i + 1].key != items[i].key) items[count++] = items[i];
    journal->records.count = count;
    return WT_OK;
}

static wt_status open_file(wt_journal *journal, const char *path, wt_error *error) {
    struct stat facts;
    if (stat(path, &facts) == 0 && !S_ISREG(facts.st_mode))
        return wt_fail(error, WT_ERROR_INVALID_DATA, "a journal must be a regular file");
    journal->file = fopen(path, "a+e");
    if (!journal->file) return wt_fail_system(error, "cannot write");
    if (flock(fileno(journal->file), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return wt_fail(error, WT_ERROR_INVALID_ARGUMENT, "another batch is using this journal");
    char start[sizeof HEADING] = "";
    size_t length = fread(start, 1, sizeof HEADING - 1, journal->file);
    if (memcmp(start, HEADING, length) != 0)
        return wt_fail(error, WT_ERROR_INVALID_DATA,
                       "it is no journal of this version; remove it, or give --journal");
    if (length < sizeof HEADING - 1) return wt_journal_append(journal, &HEADING[length], error);
    return index_records(journal, length, error);
}

wt_status wt_journal_open(const char *path, wt_journal **journal, wt_error *error) {
    *journal = calloc(1, sizeof **journal);
    if (!*journal) return wt_fail_memory(error);
    wt_status status = open_file(*journal, path, error);
    if (status == WT_OK) return WT_OK;
    wt_journal_close(*journal);
    *journal = NULL;
    return wt_error_context(error, status, "%s", path);
}

void wt_journal_close(wt_journal *journal) {
    if (!journal) return;
    if (journal->file) fclose(journal->file);
    free(journal->records.items);
    free(journal);
}

// `changed` is the inode's time in nanoseconds, which no copy or tool sets back.
typedef struct stamp {
    json_int_t bytes, changed; // -1 and 0 for a missing file
} stamp;

static json_int_t nanoseconds(struct timespec time) {
    return (json_int_t)time.tv_sec * 1000000000 + time.tv_nsec;
}

static stamp stamp_of(const char *path) {
    struct stat facts;
    if (stat(path, &facts) != 0) return (stamp){-1, 0};
    return (stamp){facts.st_size, nanoseconds(facts.st_ctim)};
}

// The contents are read only if the stamp leaves a doubt, as after a copy to another disk.
static bool is_unchanged(json_t *file) {
    const char *path;
    stamp then;
    json_int_t contents;
    if (json_unpack(file, "[sIII]", &path, &then.bytes, &then.changed, &contents)) return false;
    stamp now = stamp_of(path);
    uint64_t hash;
    return now.bytes == then.bytes &&
           (now.changed == then.changed ||
            (wt_fingerprint_file(path, &hash, NULL) == WT_OK && hash == (uint64_t)contents));
}

bool wt_journal_is_done(const wt_journal *journal, uint64_t key) {
    if (!journal->records.count) return false;
    const record *found = bsearch(&(record){.key = key}, journal->records.items,
                                  journal->records.count, sizeof *found, compare_keys);
    char *text = found ? malloc(found->length) : NULL;
    if (!text) return false;
    ssize_t length = pread(fileno(journal->file), text, found->length, (off_t)found->offset);
    json_t *files = NULL;
    if (length > 0) (void)wt_json_parse(text, (size_t)length, 0, &files, NULL, NULL);
    free(text);
    bool done = json_array_size(files) > 0;
    for (size_t i = 0; done && i < json_array_size(files); i++)
        done = is_unchanged(json_array_get(files, i));
    json_decref(files);
    return done;
}

wt_journal_entry wt_journal_entry_begin(void) {
    wt_journal_entry entry = {.files = json_array()};
    clock_gettime(CLOCK_REALTIME, &entry.start);
    return entry;
}

void wt_journal_entry_release(wt_journal_entry *entry) {
    json_decref(entry->files);
    entry->files = NULL;
}

static stamp note_file(wt_journal_entry *entry, const char *path) {
    uint64_t contents;
    bool known = wt_fingerprint_file(path, &contents, NULL) == WT_OK;
    stamp now = stamp_of(path);
    if (!known ||
        json_array_append_new(entry->files, json_pack("[sIII]", path, now.bytes, now.changed,
                                                      (json_int_t)contents)) != 0)
        wt_journal_entry_release(entry);
    return now;
}

void wt_journal_note_output(void *entry, const char *path) {
    note_file(entry, path);
}

wt_status wt_journal_format(uint64_t key, const wt_job *job, wt_journal_entry *entry, char **line,
                            wt_error *error) {
    *line = NULL;
    wt_path_list inputs = {0};
    wt_status status = job ? wt_job_inputs(job, &inputs, error) : WT_OK;
    for (size_t i = 0; i < inputs.count; i++)
        if (note_file(entry, inputs.items[i]).changed > nanoseconds(entry->start))
            wt_journal_entry_release(entry);
    free(inputs.items);
    if (status != WT_OK || !entry->files) return status;
    char *files = wt_json_print(entry->files, JSON_COMPACT);
    int length = files ? asprintf(line, "\n%016" PRIx64 " %s", key, files) : -1;
    free(files);
    if (length >= 0) return WT_OK;
    *line = NULL;
    return wt_fail_memory(error);
}

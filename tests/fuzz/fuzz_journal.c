// Fuzzes the reader of a batch's journal.
#include "job/journal.h"
#include "support.h"

enum { KEYS = 4 };

int LLVMFuzzerInitialize(int *argc, char ***argv) {
    (void)argc, (void)argv;
    fuzz_enter();
    wt_options options = wt_options_defaults(WT_COMMAND_RENDER);
    wt_job *job;
    wt_journal *journal;
    fuzz_require(fuzz_open_job(&options, &job));
    wt_job_destroy(job);
    // Again by a relative name, which the records will hold.
    fuzz_require(wt_job_open("job.gltf", &options, &job, &fuzz_error));
    fuzz_require(wt_journal_open("journal", &journal, &fuzz_error));
    fuzz_write("a.png", "picture", 7);
    for (uint64_t key = 0; key < KEYS; key++) {
        wt_journal_entry entry = wt_journal_entry_begin();
        char *line;
        wt_journal_note_output(&entry, "a.png");
        fuzz_require(wt_journal_format(key % 3, job, &entry, &line, &fuzz_error));
        fuzz_require(wt_journal_append(journal, line, &fuzz_error));
        fuzz_seed_file("journal");
        wt_journal_entry_release(&entry);
        free(line);
    }
    wt_journal_close(journal);
    wt_job_destroy(job);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    if (!fuzz_stays_inside(bytes, size)) return 0;
    fuzz_write("journal", bytes, size);
    wt_journal *journal;
    if (!fuzz_works(wt_journal_open("journal", &journal, &fuzz_error))) return 0;
    for (uint64_t key = 0; key < KEYS; key++) wt_journal_is_done(journal, key);
    wt_journal_close(journal);
    return 0;
}

// What the fuzzers share: a temporary folder, which is also the asset root of every load.
#ifndef WT_TESTS_FUZZ_SUPPORT_H
#define WT_TESTS_FUZZ_SUPPORT_H

#include "wavetrace/job.h"

// Each fuzzer defines this.
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

// Writes the file `name` in the folder.
void fuzz_write(const char *name, const void *bytes, size_t size);
// Loads the scene `name`, with missing files allowed, poses it and frees it. Aborts if it fails
// without a message.
void fuzz_load(const char *name);

// Makes the folder the working directory.
void fuzz_enter(void);
// Whether no path in the text can lead out of the folder.
bool fuzz_stays_inside(const uint8_t *bytes, size_t size);
// Opens a job on a small scene that has a camera, a light and a material, each named "a".
wt_status fuzz_open_job(const wt_options *options, wt_job **job);

// Aborts if the call has failed without a message, and clears that. Returns whether it worked.
extern wt_error fuzz_error;
bool fuzz_works(wt_status status);
// Aborts if the call has failed.
void fuzz_require(wt_status status);

// A fuzzer may define this, and make first inputs there with the library's own writers.
int LLVMFuzzerInitialize(int *argc, char ***argv);
// Each adds an input to the folder that WT_SEED_DIRECTORY names.
void fuzz_seed(const void *bytes, size_t size);
void fuzz_seed_file(const char *name);

#endif

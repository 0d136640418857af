// Hashes of what a job's pictures depend on. They notice accidents, not forgery.
#ifndef WT_JOB_FINGERPRINT_H
#define WT_JOB_FINGERPRINT_H

#include "base/memory.h"
#include "job/job.h"

// Of `bytes`, on all cores; never 0.
uint64_t wt_fingerprint_bytes(const void *bytes, size_t size);
// Of a file's contents; 0 if it cannot be read. Fails only if memory runs out.
wt_status wt_fingerprint_file(const char *path, uint64_t *hash, wt_error *error);
// Continues `hash` with `text` and its end.
uint64_t wt_fingerprint_text(uint64_t hash, const char *text);
// Of where a file is or will be. Two spellings of one folder give the same hash.
uint64_t wt_fingerprint_place(const char *path);

typedef bool wt_option_filter(const wt_option *option);

// Of those of `render`'s options that `counts` accepts. One at its default adds nothing, so that a
// version with further options gives the same hash. An input file's path is left out.
uint64_t wt_fingerprint_options(const wt_options *options, wt_option_filter *counts);

// What a pixel's sums depend on, other than the number of samples.
bool wt_option_shapes_sums(const wt_option *option);
// What the converged colours and the sequence of samples depend on.
bool wt_option_shapes_picture(const wt_option *option);
// Those that a sequence's files depend on.
bool wt_option_shapes_frames(const wt_option *option);

// The file that the option tells the job to read, or null.
const char *wt_option_input(const wt_options *options, const wt_option *option);

typedef WT_ARRAY(const char *) wt_path_list;

// The scene, then each file that it or an option refers to, once. The job owns the paths.
wt_status wt_job_inputs(const wt_job *job, wt_path_list *paths, wt_error *error);
// Of those files' contents, wherever they lie.
wt_status wt_fingerprint_inputs(const wt_job *job, uint64_t *hash, wt_error *error);

#endif

// What an EXR's header says of the render in it, so that it can be merged with others.
#ifndef WT_JOB_PROVENANCE_H
#define WT_JOB_PROVENANCE_H

#include "base/memory.h"
#include "job/job.h"

// The attribute's name. Its text is a JSON object.
#define WT_PROVENANCE "wavetrace"

typedef struct wt_sample_range {
    uint64_t first, count;
    size_t source; // for the reader's own use
} wt_sample_range;

// Starts zeroed, and ends with free(ranges.items).
typedef struct wt_provenance {
    uint64_t scene, options;
    WT_ARRAY(wt_sample_range) ranges;
    bool photometric;
    bool adaptive, denoised, uneven; // each makes the picture no plain mean of its ranges
} wt_provenance;

// Both return text from malloc, or null if memory runs out.
char *wt_provenance_format(const wt_provenance *provenance);
char *wt_provenance_of_frame(const wt_job *job, const wt_renderer *renderer, bool denoised);
wt_status wt_provenance_parse(const char *text, wt_provenance *provenance, wt_error *error);

#endif

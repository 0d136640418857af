// Reading a file of jobs: one JSON object a line.
#ifndef WT_JOB_BATCH_LIST_H
#define WT_JOB_BATCH_LIST_H

#include "base/memory.h"
#include "job/job.h"

#include <jansson.h>

typedef struct wt_batch_line {
    char *text;
    size_t length, number;
} wt_batch_line;

typedef WT_ARRAY(wt_batch_line) wt_batch_lines;

// Keeps the lines that are not blank. `path` may be a pipe. Release `lines` after a failure too.
wt_status wt_batch_lines_read(const char *path, wt_batch_lines *lines, wt_error *error);
void wt_batch_lines_release(wt_batch_lines *lines);

// What one line asks for.
typedef struct wt_batch_request {
    const char *scene;
    wt_options options;
    json_t *texts; // owns what the other two point to
} wt_batch_request;

// Release `request` after a failure too.
wt_status wt_batch_request_parse(const wt_batch_line *line, const wt_options *defaults,
                                 wt_batch_request *request, wt_error *error);
void wt_batch_request_release(wt_batch_request *request);
// Differs between requests that may write different files.
uint64_t wt_batch_request_key(const wt_batch_request *request);

#endif

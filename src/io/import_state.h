// The bookkeeping of one load, shared by asset.c and the import*.c files.
#ifndef WT_IO_IMPORT_STATE_H
#define WT_IO_IMPORT_STATE_H

#include "io/import.h"

#include <pthread.h>
#include <stdatomic.h>

typedef WT_ARRAY(char *) wt_names;

typedef struct wt_nodes {
    wt_asset_node *items; // each owns its name
    uint32_t count;
} wt_nodes;

struct wt_import_state {
    wt_nodes *nodes;
    pthread_mutex_t mutex; // guards all that is not atomic or fixed at the start
    wt_names *lists;       // WT_ASSET_LIST_COUNT of them; the ignored list is kept sorted
    bool more_ignored;
    atomic_bool out_of_memory; // in a call that cannot say so; the load then fails
    char *folder;              // the scene's, links resolved
    char *root;                // the asset root, links resolved; null if there is none
    void *files_read;          // a tsearch tree of paths, so that a file raises the limit only once
    atomic_uint_fast64_t read_bytes, claimed_bytes;
    uint64_t expected_work, done_work;
    double reported;
    bool cancelled;
};

// The order of `files_read`.
int wt_compare_paths(const void *a, const void *b);

// Sets `folder`, `root` and `import->file`.
wt_status wt_import_open_scene(wt_import *import, wt_error *error);

// Whether `path` ends in one of `extensions`, such as ".jpg .jpeg", in any letter case.
bool wt_has_extension(const char *path, const char *extensions);

// Replaces control characters, so that a file's text cannot break a line or steer a terminal.
void wt_make_printable(char *text);

#endif

#include "support.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static char folder[PATH_MAX / 2];

static void remove_folder(void) {
    DIR *entries = opendir(folder);
    if (!entries) return;
    for (struct dirent *entry; (entry = readdir(entries));)
        unlinkat(dirfd(entries), entry->d_name, 0);
    closedir(entries);
    rmdir(folder);
}

static const char *path_of(const char *name) {
    static char path[PATH_MAX];
    if (!folder[0]) {
        const char *parent = getenv("TMPDIR");
        snprintf(folder, sizeof folder, "%s/wavetrace-fuzz-XXXXXX", parent ? parent : "/tmp");
        if (!mkdtemp(folder) || atexit(remove_folder) != 0) abort();
    }
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return path;
}

// Cutting the file to its new size afterwards is much faster than emptying it first.
void fuzz_write(const char *name, const void *bytes, size_t size) {
    int file = open(path_of(name), O_WRONLY | O_CREAT, 0600);
    if (file < 0 || write(file, bytes, size) != (ssize_t)size || ftruncate(file, (off_t)size) != 0)
        abort();
    close(file);
}

void fuzz_load(const char *name) {
    wt_load_options options = wt_load_defaults();
    options.asset_root = folder;
    options.allow_missing = true;
    wt_asset *asset;
    wt_error error = {0};
    wt_status status = wt_asset_open(path_of(name), &options, &asset, &error);
    if (status == WT_OK) status = wt_asset_set_time(asset, 0.5, &error);
    if (status == WT_OK) wt_scene_measure(wt_asset_scene(asset));
    if (status != WT_OK && (error.status != status || !error.message[0])) abort();
    wt_asset_destroy(asset);
}

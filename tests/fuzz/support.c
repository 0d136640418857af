#include "support.h"

#include "io/import.h"
#include "wavetrace/image_file.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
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
    if (fuzz_works(wt_asset_open(path_of(name), &options, &asset, &fuzz_error)) &&
        fuzz_works(wt_asset_set_time(asset, 0.5, &fuzz_error)))
        wt_scene_measure(wt_asset_scene(asset));
    wt_asset_destroy(asset);
}

void fuzz_enter(void) {
    if (chdir(path_of("")) != 0) abort();
}

bool fuzz_stays_inside(const uint8_t *bytes, size_t size) {
    return !memchr(bytes, '/', size) && !memchr(bytes, '\\', size);
}

wt_status fuzz_open_job(const wt_options *options, wt_job **job) {
    static const char scene[] =
        "{'asset': {'version': '2.0'}, 'buffers': [{'uri': 'job.bin', 'byteLength': 36}],"
        "'bufferViews': [{'buffer': 0, 'byteLength': 36}],"
        "'accessors': [{'bufferView': 0, 'componentType': 5126, 'count': 3, 'type': 'VEC3'}],"
        "'meshes': [{'primitives': [{'attributes': {'POSITION': 0}, 'material': 0}]}],"
        "'materials': [{'name': 'a'}],"
        "'cameras': [{'type': 'perspective', 'perspective': {'yfov': 1, 'znear': 0.1}}],"
        "'extensions': {'KHR_lights_punctual': {'lights': [{'name': 'a', 'type': 'point'}]}},"
        "'nodes': [{'name': 'a', 'mesh': 0}, {'name': 'a', 'camera': 0, 'translation': [0, 0, 2],"
        "'extensions': {'KHR_lights_punctual': {'light': 0}}}], 'scenes': [{'nodes': [0, 1]}]}";
    static bool written;
    if (!written) {
        char text[sizeof scene];
        for (size_t i = 0; i < sizeof scene; i++)
            text[i] = (char)(scene[i] == '\'' ? '"' : scene[i]);
        fuzz_write("job.gltf", text, sizeof scene - 1);
        fuzz_write("job.bin", (float[]){0, 0, 0, 1, 0, 0, 0, 1, 0}, 36);
    }
    written = true;
    return wt_job_open(path_of("job.gltf"), options, job, &fuzz_error);
}

wt_error fuzz_error;

bool fuzz_works(wt_status status) {
    if (status != WT_OK && (fuzz_error.status != status || !fuzz_error.message[0])) abort();
    fuzz_error.status = WT_OK;
    fuzz_error.message[0] = '\0';
    return status == WT_OK;
}

void fuzz_require(wt_status status) {
    if (status == WT_OK) return;
    fprintf(stderr, "%s\n", fuzz_error.message);
    abort();
}

void fuzz_seed(const void *bytes, size_t size) {
    static unsigned serial;
    const char *seeds = getenv("WT_SEED_DIRECTORY");
    if (!seeds) return;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/seed-%u", seeds, serial++);
    fuzz_require(wt_file_save(path, bytes, size, &fuzz_error));
}

void fuzz_seed_file(const char *name) {
    wt_file file;
    fuzz_require(wt_file_open(path_of(name), &file, &fuzz_error));
    fuzz_seed(file.bytes, file.size);
    wt_file_close(&file);
}

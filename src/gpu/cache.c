// The disk cache of compiled kernels.
#include "gpu/cache.h"

#include "base/hash.h"
#include "base/memory.h"
#include "base/vector.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// A file is named KEY.wtkernel, and holds the data and then its hash, seeded with the key.
#define SUFFIX ".wtkernel"
// Every file counts as at least this much, which also bounds their number.
enum { KEY_DIGITS = 16, LEAST_FILE_BYTES = 64 << 10 };

char *wt_cache_directory(const char *requested) {
    if (requested) return *requested ? strdup(requested) : NULL;
    const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    char *path;
    if (cache && *cache == '/') return asprintf(&path, "%s/wavetrace", cache) < 0 ? NULL : path;
    return !home || !*home || asprintf(&path, "%s/.cache/wavetrace", home) < 0 ? NULL : path;
}

static bool entry_path(char path[PATH_MAX], const char *directory, uint64_t key, const char *tail) {
    return snprintf(path, PATH_MAX, "%s/%016" PRIx64 SUFFIX "%s", directory, key, tail) < PATH_MAX;
}

static void *read_entry(FILE *file, uint64_t key, size_t *bytes) {
    struct stat facts;
    uint64_t checksum;
    if (fstat(fileno(file), &facts) != 0 || facts.st_size <= (off_t)sizeof checksum ||
        facts.st_size > WT_CACHE_BYTES)
        return NULL;
    size_t size = (size_t)facts.st_size - sizeof checksum;
    void *data = malloc(size);
    if (!data || fread(data, size, 1, file) != 1 ||
        fread(&checksum, sizeof checksum, 1, file) != 1 ||
        checksum != wt_hash_bytes(key, data, size)) {
        free(data);
        return NULL;
    }
    futimens(fileno(file), NULL); // marks it as used
    *bytes = size;
    return data;
}

void *wt_cache_load(const char *directory, uint64_t key, size_t *bytes) {
    char path[PATH_MAX];
    *bytes = 0;
    FILE *file = entry_path(path, directory, key, "") ? fopen(path, "rbe") : NULL;
    if (!file) return NULL;
    void *data = read_entry(file, key, bytes);
    fclose(file);
    return data;
}

static void make_parents(char *path) {
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
}

void wt_cache_store(const char *directory, uint64_t key, const void *data, size_t bytes) {
    char path[PATH_MAX], temporary[PATH_MAX];
    if (!entry_path(path, directory, key, "") || !entry_path(temporary, directory, key, ".XXXXXX"))
        return;
    make_parents(path);
    int file = mkostemp(temporary, O_CLOEXEC);
    if (file < 0) return;
    uint64_t checksum = wt_hash_bytes(key, data, bytes);
    bool written = write(file, data, bytes) == (ssize_t)bytes &&
                   write(file, &checksum, sizeof checksum) == (ssize_t)sizeof checksum;
    if (close(file) != 0 || !written || rename(temporary, path) != 0) unlink(temporary);
}

typedef struct entry {
    char name[KEY_DIGITS + sizeof SUFFIX ".XXXXXX"];
    double used_seconds;
    uint64_t bytes;
} entry;

// True for this cache's files only, with the temporaries that a killed process left.
static bool describe_entry(DIR *folder, const char *name, entry *found) {
    struct stat facts;
    size_t length = strlen(name);
    if (strspn(name, "0123456789abcdef") != KEY_DIGITS || length >= sizeof found->name ||
        strncmp(name + KEY_DIGITS, SUFFIX, strlen(SUFFIX)) != 0 ||
        fstatat(dirfd(folder), name, &facts, AT_SYMLINK_NOFOLLOW) != 0)
        return false;
    memcpy(found->name, name, length + 1);
    found->used_seconds = (double)facts.st_mtim.tv_sec + (double)facts.st_mtim.tv_nsec * 1e-9;
    found->bytes = (uint64_t)WT_MAX(facts.st_size, LEAST_FILE_BYTES);
    return true;
}

static int newest_first(const void *a, const void *b) {
    double first = ((const entry *)a)->used_seconds, second = ((const entry *)b)->used_seconds;
    return (first < second) - (first > second);
}

void wt_cache_trim(const char *directory, uint64_t limit_bytes) {
    DIR *folder = opendir(directory);
    if (!folder) return;
    WT_ARRAY(entry) entries = {0};
    for (const struct dirent *file; (file = readdir(folder));) {
        entry found;
        if (describe_entry(folder, file->d_name, &found) && !wt_array_push(&entries, found)) break;
    }
    if (entries.count) qsort(entries.items, entries.count, sizeof(entry), newest_first);
    uint64_t total = 0;
    for (size_t i = 0; i < entries.count; i++) {
        total += entries.items[i].bytes;
        if (total > limit_bytes) unlinkat(dirfd(folder), entries.items[i].name, 0);
    }
    free(entries.items);
    closedir(folder);
}

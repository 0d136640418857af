#include "support/scratch.h"

#include "support/test.h"

#include <dirent.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static char home[PATH_MAX], folder[PATH_MAX];

int scratch_enter(void **state) {
    (void)state;
    const char *parent = getenv("TMPDIR");
    snprintf(folder, sizeof folder, "%s/wavetrace-test-XXXXXX", parent ? parent : "/tmp");
    return getcwd(home, sizeof home) && mkdtemp(folder) ? chdir(folder) : -1;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
    (void)status, (void)type, (void)walk;
    return remove(path);
}

int scratch_leave(void **state) {
    (void)state;
    return chdir(home) == 0 ? nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS) : -1;
}

static void write_file(const char *path, const void *bytes, size_t size) {
    for (const char *slash = path; (slash = strchr(slash, '/')); slash++) {
        char parent[PATH_MAX];
        snprintf(parent, sizeof parent, "%.*s", (int)(slash - path), path);
        mkdir(parent, 0777);
    }
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    size_t written = fwrite(bytes, 1, size, file);
    assert_int_equal(fclose(file), 0);
    assert_int_equal(written, size);
}

void scratch_write(const char *path, const void *bytes, size_t size) {
    write_file(path, bytes, size);
    const char *seeds = getenv("WT_SEED_DIRECTORY"), *extension = strrchr(path, '.');
    if (!seeds || !extension) return;
    static unsigned serial;
    char copy[PATH_MAX];
    snprintf(copy, sizeof copy, "%s/%d-%u%s", seeds, getpid(), serial++, extension);
    write_file(copy, bytes, size);
}

void scratch_write_text(const char *path, const char *text) {
    scratch_write(path, text, strlen(text));
}

char *scratch_read(const char *path, size_t *size) {
    struct stat status;
    assert_int_equal(stat(path, &status), 0);
    char *bytes = calloc((size_t)status.st_size + 1, 1);
    FILE *file = fopen(path, "rb");
    assert_non_null(bytes);
    assert_non_null(file);
    size_t count = fread(bytes, 1, (size_t)status.st_size, file);
    fclose(file);
    if (size) *size = count;
    return bytes;
}

size_t scratch_count(void) {
    DIR *entries = opendir(".");
    assert_non_null(entries);
    size_t count = 0;
    while (readdir(entries)) count++;
    closedir(entries);
    return count - 2;
}

// The disk cache of compiled kernels.
#include "base/parallel.h"
#include "gpu/cache.h"
#include "support/gpu.h"

#include <fcntl.h>
#include <ftw.h>
#include <glob.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static char folder[64];

static int make_folder(void **state) {
    (void)state;
    snprintf(folder, sizeof folder, "kernel-cache-XXXXXX");
    return mkdtemp(folder) ? 0 : -1;
}

static int remove_one(const char *path, const struct stat *facts, int type, struct FTW *walk) {
    (void)facts, (void)type, (void)walk;
    return remove(path);
}

static int remove_folder(void **state) {
    (void)state;
    return nftw(folder, remove_one, 8, FTW_DEPTH | FTW_PHYS);
}

// Valid until the next call.
static const char *in_folder(const char *name) {
    static char path[256];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return path;
}

static size_t count_files(void) {
    glob_t found;
    size_t count = glob(in_folder("*"), 0, NULL, &found) == 0 ? found.gl_pathc : 0;
    globfree(&found);
    return count;
}

static bool holds(const char *directory, uint64_t key, const char *text) {
    size_t bytes;
    void *data = wt_cache_load(directory, key, &bytes);
    bool same = data && bytes == strlen(text) && memcmp(data, text, bytes) == 0;
    free(data);
    return same;
}

static void overwrite(const char *path, const char *text) {
    int file = open(path, O_WRONLY | O_CREAT, 0600);
    assert_int_equal(write(file, text, strlen(text)), strlen(text));
    assert_int_equal(close(file), 0);
}

static void only_a_whole_entry_loads(void **state) {
    (void)state;
    size_t bytes;
    wt_cache_store(in_folder("new/sub földer"), 1, "kernel", 6);
    assert_true(holds(in_folder("new/sub földer"), 1, "kernel"));
    assert_null(wt_cache_load(folder, 1, &bytes));

    const char *path = in_folder("0000000000000001.wtkernel");
    for (off_t length = 0; length <= 20; length++) {
        wt_cache_store(folder, 1, "kernel", 6);
        assert_int_equal(truncate(path, length), 0);
        if (length == 6 + sizeof(uint64_t)) overwrite(path, "K");
        assert_null(wt_cache_load(folder, 1, &bytes));
    }
}

enum { RACE_BYTES = 1 << 16 };

static void store_and_load(void *failures, size_t begin, size_t end) {
    (void)end;
    char mine[RACE_BYTES];
    memset(mine, (int)begin, sizeof mine);
    wt_cache_store(folder, 7, mine, sizeof mine);
    size_t bytes;
    char *seen = wt_cache_load(folder, 7, &bytes);
    if (!seen || bytes != RACE_BYTES || memcmp(seen, seen + 1, bytes - 1) != 0)
        ++*(atomic_int *)failures;
    free(seen);
}

static void racing_writers_never_tear_an_entry(void **state) {
    (void)state;
    atomic_int failures = 0;
    wt_parallel_for(200, 1, store_and_load, &failures);
    assert_int_equal(failures, 0);
    assert_int_equal(count_files(), 1);
}

static void trimming_keeps_what_was_used_last(void **state) {
    (void)state;
    for (int key = 1; key <= 4; key++) {
        char name[32];
        snprintf(name, sizeof name, "%016x.wtkernel", key);
        wt_cache_store(folder, (uint64_t)key, "kernel", 6);
        const struct timespec times[] = {{key, 0}, {key, 0}};
        assert_int_equal(utimensat(AT_FDCWD, in_folder(name), times, 0), 0);
    }
    overwrite(in_folder("notes.txt"), "not the cache's");
    assert_true(holds(folder, 1, "kernel"));
    wt_cache_trim(folder, 128 << 10);
    assert_int_equal(count_files(), 3);
    assert_true(holds(folder, 1, "kernel") && holds(folder, 4, "kernel"));
    wt_cache_trim(folder, 0);
    assert_int_equal(count_files(), 1);
}

static void compile_with_cache(const char *directory) {
    wt_device_desc desc = test_device_desc();
    desc.cache_directory = directory;
    wt_device *device;
    assert_ok(wt_device_create(&desc, &device, &test_error));
    const wt_kernel *kernel;
    assert_ok(wt_kernels_get(device, &(wt_kernel_desc){.shader = test_shader_find("gpu_affine")}, 1,
                             &kernel, &test_error));
    wt_device_destroy(device);
    test_check_validation();
}

static ino_t inode_of(const char *path) {
    struct stat facts;
    assert_int_equal(stat(path, &facts), 0);
    return facts.st_ino;
}

static void a_device_reuses_its_entry_and_replaces_a_damaged_one(void **state) {
    (void)state;
    compile_with_cache(folder);
    glob_t found;
    assert_int_equal(glob(in_folder("*.wtkernel"), 0, NULL, &found), 0);
    assert_uint_in_range(found.gl_pathc, 1,
                         2); // the pipeline, and for a CPU driver the pruned shader
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *path = found.gl_pathv[i];
        ino_t first = inode_of(path);
        compile_with_cache(folder);
        assert_int_equal(inode_of(path), first);
        overwrite(path, "damaged");
        compile_with_cache(folder);
        assert_int_not_equal(inode_of(path), first);
        assert_int_equal(count_files(), found.gl_pathc);
    }
    compile_with_cache(found.gl_pathv[0]); // a file, so no cache can be kept there
    globfree(&found);
}

int main(void) {
#define IN_FOLDER(test) cmocka_unit_test_setup_teardown(test, make_folder, remove_folder)
    const struct CMUnitTest tests[] = {
        IN_FOLDER(only_a_whole_entry_loads), IN_FOLDER(racing_writers_never_tear_an_entry),
        IN_FOLDER(trimming_keeps_what_was_used_last),
        IN_FOLDER(a_device_reuses_its_entry_and_replaces_a_damaged_one)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

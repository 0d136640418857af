#include "failures/sweep.h"

#include "base/hash.h"
#include "base/memory.h"
#include "support/scratch.h"

#include <dirent.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

// A failure on another thread, or in a call that reports nothing, may show in a later call.
enum { MOST_ERRORS = 3 };

typedef struct result {
    void *bytes;
    size_t size;
} result;

static WT_ARRAY(result) results;
static WT_ARRAY(uint64_t) files; // hashes of name and contents
static bool first_run;
static size_t next_result;
static uint32_t errors;
static wt_error last_error;

wt_error *sweep_clear_error(void) {
    last_error = (wt_error){0};
    return &last_error;
}

static size_t count_open_files(void) {
    DIR *folder = opendir("/proc/self/fd");
    size_t count = 0;
    while (folder && readdir(folder)) count++;
    if (folder) closedir(folder);
    return count;
}

static void check_file(const char *path) {
    size_t size, i = 0;
    char *bytes = scratch_read(path, &size);
    uint64_t hash = wt_hash_bytes(wt_hash_bytes(0, path, strlen(path)), bytes, size);
    free(bytes);
    if (first_run) assert_true(wt_array_push(&files, hash));
    while (i < files.count && files.items[i] != hash) i++;
    if (i == files.count) fault_complain("%s is partial or wrong", path);
}

static size_t check_files(bool then_remove) {
    DIR *folder = opendir("out");
    assert_non_null(folder);
    size_t count = 0;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        if (!strcmp(entry->d_name, ".") || !strcmp(entry->d_name, "..")) continue;
        char path[sizeof entry->d_name + 4];
        snprintf(path, sizeof path, "out/%s", entry->d_name);
        check_file(path);
        if (then_remove) unlink(path);
        count++;
    }
    closedir(folder);
    return count;
}

bool sweep_judge(wt_status status, const char *call) {
    fault_relent();
    if (status == WT_OK) return false;
    if (!fault_is_pending() || ++errors > MOST_ERRORS) {
        fault_end_trial();
        fault_complain("%s keeps failing: %s", call, last_error.message);
        fault_forget_holdings();
        fail();
    }
    if ((status != WT_ERROR_OUT_OF_MEMORY && status != WT_ERROR_DEVICE) ||
        last_error.status != status || !*last_error.message)
        fault_complain("%s gave status %d, with %d \"%s\"", call, status, last_error.status,
                       last_error.message);
    check_files(false);
    sweep_clear_error();
    return true;
}

static bool agree(const result *right, const void *bytes, size_t size, float tolerance) {
    if (right->size != size) return false;
    if (tolerance == 0) return !size || memcmp(right->bytes, bytes, size) == 0;
    const float *a = right->bytes, *b = bytes;
    for (size_t i = 0; i < size / sizeof *a; i++)
        if (!(fabsf(a[i] - b[i]) <= tolerance * fmaxf(fabsf(a[i]), 1))) return false;
    return true;
}

static void expect(const void *bytes, size_t size, float tolerance) {
    fault_spare(true);
    if (first_run)
        assert_true(wt_array_push(&results, (result){wt_duplicate(bytes, size, 1), size}));
    fault_spare(false);
    if (next_result >= results.count || !agree(&results.items[next_result], bytes, size, tolerance))
        fault_complain("result %zu is wrong", next_result);
    next_result++;
    errors = 0;
    fault_rearm();
}

void sweep_expect(const void *bytes, size_t size) {
    expect(bytes, size, 0);
}

void sweep_expect_floats(const float *values, size_t count, float tolerance) {
    expect(values, count * sizeof *values, tolerance);
}

void sweep_expect_image(wt_image *image, float tolerance) {
    expect(image->pixels, wt_image_bytes(image), tolerance);
    wt_image_release(image);
}

static void forget(void) {
    for (size_t i = 0; i < results.count; i++) free(results.items[i].bytes);
    free(results.items);
    free(files.items);
    memset(&results, 0, sizeof results);
    memset(&files, 0, sizeof files);
}

// False if nothing was left to fail.
static bool run(const char *name, void (*scenario)(void *), void *context, fault_mode mode,
                uint32_t trial) {
    first_run = mode == FAULT_NONE;
    next_result = errors = 0;
    fault_begin_trial(name, mode, trial);
    scenario(context);
    bool failed = fault_end_trial();
    if (check_files(true) != files.count) fault_complain("a file is missing");
    return failed;
}

static double cpu_ms(void) {
    return (double)clock() * 1e3 / CLOCKS_PER_SEC;
}

void sweep_named(const char *name, void (*scenario)(void *context), void *context,
                 fault_mode last) {
    if (getenv("WT_FAULT_DEPTH")) last = FAULT_LASTING;
    uint32_t problems = fault_problems(), trials = 0;
    double start = cpu_ms();
    forget();
    mkdir("out", 0777);
    run(name, scenario, context, FAULT_NONE, 0);
    double middle = cpu_ms();
    size_t open_files = count_open_files();
    for (fault_mode mode = FAULT_ONCE; mode <= last; mode++)
        for (uint32_t trial = 0; run(name, scenario, context, mode, trial); trial++) trials++;
    forget();
    // A driver may still be writing to its cache.
    for (int ms = 0; ms < 5000 && count_open_files() > open_files; ms += 10) usleep(10000);
    if (count_open_files() > open_files) fault_complain("%s leaves a file open", name);
    printf("%s: a first run of %.0f ms, then %u with failures in %.0f ms\n", name, middle - start,
           trials, cpu_ms() - middle);
    assert_int_equal(fault_problems(), problems);
}

// Batches on a device or disk that fails, and what many jobs do to memory. This program stands in
// for four of the system's functions, and passes their calls on unless a fault is due.
#include "gpu/context.h"
#include "support/gpu.h"
#include "support/program.h"
#include "wavetrace/batch.h"

#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static atomic_int submits_to_fail, waits_to_fail, writes_to_fail;
static VkResult submit_failure;
static const char *devices;

// While this is set, every device of the first thread that opens one is lost from the start.
static atomic_bool one_is_doomed;
static atomic_int doomed_thread, doomed_submits;
static _Atomic(VkQueue) doomed_queue;

VKAPI_ATTR void VKAPI_CALL vkGetDeviceQueue(VkDevice device, uint32_t queueFamilyIndex,
                                            uint32_t queueIndex, VkQueue *pQueue) {
    ((PFN_vkGetDeviceQueue)dlsym(RTLD_NEXT, "vkGetDeviceQueue"))(device, queueFamilyIndex,
                                                                 queueIndex, pQueue);
    if (one_is_doomed) atomic_compare_exchange_strong(&doomed_thread, &(int){0}, gettid());
    if (doomed_thread == gettid())
        doomed_queue = *pQueue;
    else
        atomic_compare_exchange_strong(&doomed_queue, &(VkQueue){*pQueue}, NULL);
}

VKAPI_ATTR VkResult VKAPI_CALL vkQueueSubmit2(VkQueue queue, uint32_t submitCount,
                                              const VkSubmitInfo2 *pSubmits, VkFence fence) {
    if (queue == doomed_queue && ++doomed_submits) return VK_ERROR_DEVICE_LOST;
    if (submits_to_fail > 0 && submits_to_fail-- > 0) return submit_failure;
    return ((PFN_vkQueueSubmit2)dlsym(RTLD_NEXT, "vkQueueSubmit2"))(queue, submitCount, pSubmits,
                                                                    fence);
}

VKAPI_ATTR VkResult VKAPI_CALL vkWaitForFences(VkDevice device, uint32_t fenceCount,
                                               const VkFence *pFences, VkBool32 waitAll,
                                               uint64_t timeout) {
    if (waits_to_fail > 0 && waits_to_fail-- > 0) return VK_TIMEOUT;
    return ((PFN_vkWaitForFences)dlsym(RTLD_NEXT, "vkWaitForFences"))(device, fenceCount, pFences,
                                                                      waitAll, timeout);
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
ssize_t pwrite(int file, const void *bytes, size_t size, off_t offset) {
    if (writes_to_fail <= 0 || writes_to_fail-- <= 0)
        return ((typeof(pwrite) *)dlsym(RTLD_NEXT, "pwrite"))(file, bytes, size, offset);
    errno = ENOSPC;
    return -1;
}

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char said[4096];

static void note(void *user, wt_log_level level, const char *message) {
    if (level == WT_LOG_NOTICE) return;
    if (strstr(message, "validation: ")) test_device_desc().log.write(user, level, message);
    pthread_mutex_lock(&lock);
    snprintf(said + strlen(said), sizeof said - strlen(said), "%s\n", message);
    pthread_mutex_unlock(&lock);
}

static wt_options batch_options(uint32_t lanes) {
    wt_options options = wt_options_defaults(WT_COMMAND_BATCH);
    options.device = devices ? NULL : test_device_desc().select;
    options.group.devices = devices;
    options.validation = test_device_desc().validation;
    options.samples = 1;
    options.parallel_jobs = lanes;
    options.journal = "none";
    options.load.log.write = note;
    said[0] = '\0';
    return options;
}

// Each job has its own camera and size.
static wt_batch_counts run_batch(int jobs, uint32_t lanes, wt_batch_observer observer) {
    program_write_scene("a.gltf", "{}", "");
    FILE *file = fopen("jobs.jsonl", "w");
    assert_non_null(file);
    for (int i = 0; i < jobs; i++)
        fprintf(file,
                "{\"scene\": \"a.gltf\", \"output\": \"%d.pfm\", \"size\": [%d, %d], "
                "\"look-from\": [%d, 1, 50]}\n",
                i, 8 + i % 13, 8 + i % 17, i);
    fclose(file);
    wt_options options = batch_options(lanes);
    wt_batch_counts counts;
    assert_ok(wt_batch_run("jobs.jsonl", &options, observer, &counts, &test_error));
    return counts;
}

typedef struct fault {
    atomic_int *trigger;
    int count;
} fault;

static wt_status fail_after_line_2(void *user, const wt_batch_job *job, wt_error *error) {
    (void)error;
    fault *f = user;
    if (job->line == 2) *f->trigger = f->count;
    return WT_OK;
}

static wt_batch_counts run_with_fault(uint32_t lanes, atomic_int *trigger, int count) {
    return run_batch(8, lanes,
                     (wt_batch_observer){fail_after_line_2, NULL, &(fault){trigger, count}});
}

// In a process of its own, since a stalled device is never freed.
static void a_job_that_times_out_runs_again(void **state) {
    (void)state;
    pid_t child = fork();
    if (child == 0)
        _exit(run_with_fault(1, &waits_to_fail, 1).rendered != 8 || !strstr(said, "timed out"));
    int result = -1;
    assert_int_equal(waitpid(child, &result, 0), child);
    assert_int_equal(result, 0);
}

static void a_lost_device_is_told_once_and_replaced(void **state) {
    (void)state;
    run_batch(8, 1, (wt_batch_observer){0});
    assert_int_equal(rename("2.pfm", "whole.pfm"), 0);
    const VkResult failures[] = {VK_ERROR_DEVICE_LOST, VK_ERROR_OUT_OF_DEVICE_MEMORY};
    for (uint32_t i = 0; i < WT_COUNT(failures); i++) {
        submit_failure = failures[i];
        assert_int_equal(run_with_fault(i + 1, &submits_to_fail, 1).rendered, 8);
        assert_non_null(strstr(said, i ? "out of device memory" : "the device was lost"));
        assert_string_equal(strchr(said, '\n'), "\n");
        assert_true(program_files_match("2.pfm", "whole.pfm"));
    }
}

static void a_job_that_loses_two_devices_fails(void **state) {
    (void)state;
    submit_failure = VK_ERROR_DEVICE_LOST;
    wt_batch_counts counts = run_with_fault(1, &submits_to_fail, 1000);
    submits_to_fail = 0;
    assert_int_equal(counts.rendered, 2);
    assert_int_equal(counts.failed, 6);
    assert_non_null(strstr(said, "jobs.jsonl:3: "));
    assert_int_equal(program_picture("1.pfm")->width, 9);
}

// Holds each lane until two devices have finished a job.
static wt_status meet(void *user, const wt_batch_job *job, wt_error *error) {
    (void)error;
    _Atomic(wt_device *) *seen = user;
    atomic_compare_exchange_strong(&seen[0], &(wt_device *){NULL}, job->device->owner);
    if (seen[0] != job->device->owner) seen[1] = job->device->owner;
    for (int i = 0; i < 6000 && !seen[1]; i++) usleep(10000);
    return WT_OK;
}

static wt_status outlast(void *user, const wt_batch_job *job, wt_error *error) {
    (void)user, (void)job, (void)error;
    for (bool left = false; !left; usleep(10000)) {
        pthread_mutex_lock(&lock);
        left = strstr(said, "is left out") != NULL;
        pthread_mutex_unlock(&lock);
    }
    return WT_OK;
}

static void several_devices_take_whole_jobs(void **state) {
    (void)state;
    run_batch(8, 1, (wt_batch_observer){0});
    assert_int_equal(rename("2.pfm", "whole.pfm"), 0);
    devices = "0,0";
    _Atomic(wt_device *) seen[2] = {NULL, NULL};
    assert_int_equal(run_batch(8, 2, (wt_batch_observer){meet, NULL, seen}).rendered, 8);
    assert_non_null(seen[1]);
    assert_true(program_files_match("2.pfm", "whole.pfm"));

    one_is_doomed = true;
    wt_batch_counts counts = run_batch(8, 2, (wt_batch_observer){.finish = outlast});
    one_is_doomed = false;
    doomed_queue = NULL;
    doomed_thread = 0;
    devices = NULL;
    assert_int_equal(counts.rendered, 8);
    assert_int_equal(counts.failed, 0);
    assert_true(doomed_submits >= 6);
    assert_non_null(strstr(said, "the others take its jobs"));
}

static void a_full_disk_leaves_no_part_of_a_picture(void **state) {
    (void)state;
    assert_int_equal(run_with_fault(1, &writes_to_fail, 3).failed, 3);
    assert_non_null(strstr(said, "jobs.jsonl:5: 4.pfm: cannot write: No space left"));
    assert_int_equal(scratch_count(), 3 + 5); // the inputs, and the other pictures
}

static void a_full_disk_spares_the_checkpoint_and_the_render(void **state) {
    (void)state;
    program_write_scene("a.gltf", "{}", "");
    scratch_write_text("jobs.jsonl",
                       "{\"scene\": \"a.gltf\", \"output\": \"a.pfm\", \"checkpoint\": \"saved\"}");
    wt_options options = batch_options(1);
    options.render.width = options.render.height = 8;
    wt_batch_counts counts;
    for (int full = 0; full < 3; full++, options.samples++) {
        writes_to_fail = full > 0;
        assert_ok(
            wt_batch_run("jobs.jsonl", &options, (wt_batch_observer){0}, &counts, &test_error));
        assert_int_equal(counts.rendered, 1);
    }
    assert_non_null(strstr(said, "saved: cannot write: No space left"));
    assert_null(strstr(said, "stays at 2"));
    assert_non_null(strstr(said, "stays at 1"));
}

enum { CYCLES = 300, SETTLED = 50 };

typedef struct usage {
    size_t host_bytes, kernels;
    uint64_t device_bytes;
} usage;

static wt_status measure(void *user, const wt_batch_job *job, wt_error *error) {
    (void)error;
    struct mallinfo2 heap = mallinfo2();
    ((usage *)user)[job->line - 1] =
        (usage){heap.uordblks + heap.hblkhd, job->device->owner->kernels.count,
                wt_device_allocated_bytes(job->device)};
    return WT_OK;
}

static void many_jobs_compile_nothing_and_do_not_grow(void **state) {
    (void)state;
    static usage used[CYCLES];
    assert_int_equal(run_batch(CYCLES, 1, (wt_batch_observer){measure, NULL, used}).rendered,
                     CYCLES);
    for (int i = SETTLED; i < CYCLES; i++) {
        assert_int_equal(used[i].kernels, used[0].kernels);
        assert_int_equal(used[i].device_bytes, used[SETTLED].device_bytes);
        assert_near((double)used[i].host_bytes, (double)used[SETTLED].host_bytes, 256 << 10);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(a_job_that_times_out_runs_again),
        scratch_test(a_lost_device_is_told_once_and_replaced),
        scratch_test(a_job_that_loses_two_devices_fails),
        scratch_test(several_devices_take_whole_jobs),
        scratch_test(a_full_disk_leaves_no_part_of_a_picture),
        scratch_test(a_full_disk_spares_the_checkpoint_and_the_render),
        scratch_test(many_jobs_compile_nothing_and_do_not_grow)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

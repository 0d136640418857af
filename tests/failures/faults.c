#include "failures/faults.h"

#include "base/hash.h"
#include "base/memory.h"
#include "base/vector.h"

#include <execinfo.h>
#include <pthread.h>
#include <search.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { MOST_FRAMES = 64, OWN_FRAMES = 2, USUAL_DEPTH = 2, MOST_TOLD = 200, HANG_SECONDS = 600 };

typedef struct failure {
    const char *scenario, *name;
    fault_mode mode;
    int count;
    void *frames[MOST_FRAMES];
} failure;

typedef struct holding {
    const char *kind;
    uintptr_t thing;
    const void *caller;
    size_t failures_before;
} holding;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local int spared, outer_frames;
static _Thread_local bool keeping_books; // which allocates too

static struct {
    const char *scenario;
    fault_mode mode;
    int depth; // 0 for every call
    uint32_t calls_to_pass;
    size_t first_failure;
    atomic_bool armed, pending, lasting[FAULT_FAMILIES];
} trial;

static WT_ARRAY(failure) failures;
static void *holdings, *known; // trees of tsearch
static atomic_uint problems;
static struct { uint32_t calls, places, stacks; } totals[FAULT_FAMILIES];

static void open_books(void) {
    pthread_mutex_lock(&lock);
    keeping_books = true;
}

static void close_books(void) {
    keeping_books = false;
    pthread_mutex_unlock(&lock);
}

static int compare_keys(const void *a, const void *b) {
    return memcmp(a, b, sizeof(uint64_t));
}

// True the first time.
static bool learn(uint64_t seed, void *const *frames, int count) {
    uint64_t key = wt_hash_bytes(seed, frames, (size_t)count * sizeof *frames);
    if (tfind(&key, &known, compare_keys)) return false;
    if (!tsearch(wt_duplicate(&key, 1, sizeof key), &known, compare_keys)) abort();
    return true;
}

static bool is_turn_of(const failure *f) {
    if (!trial.depth) return trial.calls_to_pass-- == 0;
    bool fresh = false;
    for (int i = 0; i == 0 || i + trial.depth <= f->count; i++)
        fresh |= learn(f->mode, f->frames + i, WT_MIN(trial.depth, f->count));
    return fresh;
}

static void record(fault_family family, const failure *f) {
    const uint64_t as_place = FAULT_LASTING + 1, as_stack = FAULT_LASTING + 2;
    if (!wt_array_push(&failures, *f)) abort();
    totals[family].calls++;
    totals[family].places += learn(as_place, f->frames, 1);
    totals[family].stacks += learn(as_stack, f->frames, f->count);
    trial.armed = false;
    trial.pending = true;
    trial.lasting[family] = f->mode == FAULT_LASTING;
}

fault_mode fault_due(fault_family family, const char *name) {
    if (spared || keeping_books) return FAULT_NONE;
    if (trial.lasting[family]) return FAULT_LASTING;
    if (!trial.armed) return FAULT_NONE;
    void *frames[OWN_FRAMES + MOST_FRAMES];
    int count = backtrace(frames, WT_COUNT(frames)) - OWN_FRAMES;
    open_books();
    failure f = {trial.scenario, name, trial.mode, WT_MAX(count - outer_frames, 1), {0}};
    memcpy(f.frames, frames + OWN_FRAMES, (size_t)f.count * sizeof *frames);
    bool due = trial.armed && is_turn_of(&f);
    if (due) record(family, &f);
    close_books();
    return due ? f.mode : FAULT_NONE;
}

static int compare_holdings(const void *a, const void *b) {
    const holding *x = a, *y = b;
    return x->thing != y->thing ? x->thing < y->thing ? -1 : 1 : strcmp(x->kind, y->kind);
}

void fault_taken(const char *kind, uintptr_t thing, const void *caller) {
    if (!thing || keeping_books) return;
    open_books();
    holding *made = wt_duplicate(&(holding){kind, thing, caller, failures.count}, 1, sizeof *made);
    holding **node = made ? tsearch(made, &holdings, compare_holdings) : NULL;
    if (!node) abort();
    if (*node != made) free(made);
    close_books();
}

void fault_given_back(const char *kind, uintptr_t thing) {
    if (!thing || keeping_books) return;
    open_books();
    holding **node = tfind(&(holding){.kind = kind, .thing = thing}, &holdings, compare_holdings);
    holding *found = node ? *node : NULL;
    if (found) tdelete(found, &holdings, compare_holdings);
    free(found);
    close_books();
}

void fault_spare(bool spare) {
    spared += spare ? 1 : -1;
}

// `addr2line -fe PROGRAM OFFSET...` names the frames.
static void describe(size_t index) {
    if (index >= failures.count) return;
    const failure *f = &failures.items[index];
    dprintf(STDERR_FILENO, "  in %s, after %s failed%s at\n", f->scenario, f->name,
            f->mode == FAULT_LASTING ? ", and all that followed it," : "");
    backtrace_symbols_fd(f->frames, f->count, STDERR_FILENO);
}

void fault_complain(const char *format, ...) {
    if (problems++ >= MOST_TOLD) return;
    open_books();
    va_list arguments;
    va_start(arguments, format);
    fputs("PROBLEM: ", stderr);
    vfprintf(stderr, format, arguments);
    fputs("\n", stderr);
    va_end(arguments);
    if (failures.count > trial.first_failure) describe(failures.count - 1);
    close_books();
}

// NOLINTBEGIN(bugprone-signal-handler,cert-sig30-c): the test has failed, and ends here.
static void report_end(int number) {
    void *frames[MOST_FRAMES];
    dprintf(STDERR_FILENO, "PROBLEM: %s at\n", number == SIGALRM ? "a hang" : "a crash");
    backtrace_symbols_fd(frames, backtrace(frames, MOST_FRAMES), STDERR_FILENO);
    describe(failures.count - 1);
    _exit(EXIT_FAILURE);
}
// NOLINTEND(bugprone-signal-handler,cert-sig30-c)

void fault_begin_trial(const char *scenario, fault_mode mode, uint32_t number) {
    const char *depth = getenv("WT_FAULT_DEPTH");
    const int ends[] = {SIGALRM, SIGABRT, SIGSEGV, SIGBUS, SIGILL, SIGFPE};
    for (size_t i = 0; i < WT_COUNT(ends); i++) signal(ends[i], report_end);
    alarm(HANG_SECONDS);
    open_books();
    trial.scenario = scenario;
    trial.mode = mode;
    trial.depth = depth ? (int)strtol(depth, NULL, 10) : USUAL_DEPTH;
    trial.calls_to_pass = number;
    trial.first_failure = failures.count;
    trial.pending = false;
    trial.armed = mode != FAULT_NONE;
    close_books();
}

bool fault_end_trial(void) {
    open_books();
    trial.armed = false;
    bool failed = failures.count > trial.first_failure;
    close_books();
    fault_relent();
    alarm(0);
    return failed;
}

void fault_enter(void) {
    void *frames[MOST_FRAMES];
    outer_frames = backtrace(frames, MOST_FRAMES) - 1;
}

void fault_relent(void) {
    for (int i = 0; i < FAULT_FAMILIES; i++) trial.lasting[i] = false;
}

bool fault_is_pending(void) {
    return trial.pending;
}

void fault_rearm(void) {
    open_books();
    fault_relent();
    if (trial.depth) {
        trial.pending = false;
        trial.armed = trial.mode != FAULT_NONE;
    }
    close_books();
}

uint32_t fault_problems(void) {
    return problems;
}

void fault_forget_holdings(void) {
    open_books();
    tdestroy(holdings, free);
    holdings = NULL;
    close_books();
}

static void report_leak(void *node) {
    holding *left = node;
    if (problems++ < MOST_TOLD) {
        dprintf(STDERR_FILENO, "PROBLEM: a %s is left, from\n", left->kind);
        backtrace_symbols_fd((void *const *)&left->caller, 1, STDERR_FILENO);
        describe(left->failures_before);
    }
    free(left);
}

void fault_close_accounts(void) {
    open_books();
    tdestroy(holdings, report_leak);
    holdings = NULL;
    for (int i = 0; i < FAULT_FAMILIES; i++)
        printf("%s: failed %u calls, at %u places with %u different stacks\n",
               i == FAULT_HOST ? "Host" : "Vulkan", totals[i].calls, totals[i].places,
               totals[i].stacks);
    close_books();
}

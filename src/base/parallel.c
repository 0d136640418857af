#include "base/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>

enum { MAX_THREADS = 64 };

// A loop lives on its caller's stack. It is listed while ranges may remain.
typedef struct loop {
    void (*body)(void *context, size_t begin, size_t end);
    void *context;
    size_t count, grain;
    atomic_size_t next;
    uint32_t helpers;
    struct loop *older;
} loop;

static struct {
    pthread_mutex_t mutex;
    pthread_cond_t work, left;
    loop *newest;
    uint32_t threads;
} pool = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, PTHREAD_COND_INITIALIZER, NULL, 0};

uint32_t wt_thread_count(void) {
    cpu_set_t set;
    int count = sched_getaffinity(0, sizeof set, &set) == 0 ? CPU_COUNT(&set) : 1;
    return count > MAX_THREADS ? MAX_THREADS : (uint32_t)count;
}

static void drain(loop *job) {
    for (size_t begin; (begin = atomic_fetch_add(&job->next, job->grain)) < job->count;)
        job->body(job->context, begin,
                  job->count - begin < job->grain ? job->count : begin + job->grain);
}

static void *work(void *unused) {
    pthread_mutex_lock(&pool.mutex);
    for (;;) {
        loop *job = pool.newest;
        while (job && atomic_load(&job->next) >= job->count) job = job->older;
        if (!job) {
            pthread_cond_wait(&pool.work, &pool.mutex);
            continue;
        }
        job->helpers++;
        pthread_mutex_unlock(&pool.mutex);
        drain(job);
        pthread_mutex_lock(&pool.mutex);
        if (--job->helpers == 0) pthread_cond_broadcast(&pool.left);
    }
    return unused;
}

bool wt_thread_start(pthread_t *thread, void *(*run)(void *argument), void *argument) {
    sigset_t all, before;
    sigfillset(&all);
    // A fault that is blocked ends the process before any crash handler can report it.
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP};
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) sigdelset(&all, faults[i]);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    bool started = pthread_create(thread, NULL, run, argument) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return started;
}

// If a thread cannot start, the others do its share.
static void start_workers(size_t wanted) {
    if (pool.threads >= wanted) return;
    size_t most = wt_thread_count() - 1;
    for (pthread_t thread; pool.threads < wanted && pool.threads < most; pool.threads++) {
        if (!wt_thread_start(&thread, work, NULL)) break;
        pthread_detach(thread);
    }
}

void wt_parallel_for(size_t count, size_t grain,
                     void (*body)(void *context, size_t begin, size_t end), void *context) {
    loop job = {.body = body, .context = context, .count = count, .grain = grain ? grain : 1};
    if (count <= job.grain) {
        drain(&job);
        return;
    }
    pthread_mutex_lock(&pool.mutex);
    start_workers((count - 1) / job.grain + (pool.newest ? pool.threads : 0));
    job.older = pool.newest;
    pool.newest = &job;
    pthread_cond_broadcast(&pool.work);
    pthread_mutex_unlock(&pool.mutex);

    drain(&job);

    pthread_mutex_lock(&pool.mutex);
    loop **link = &pool.newest;
    while (*link != &job) link = &(*link)->older;
    *link = job.older;
    while (job.helpers) pthread_cond_wait(&pool.left, &pool.mutex);
    pthread_mutex_unlock(&pool.mutex);
}

typedef struct tasks {
    wt_status (*task)(void *context, size_t index, wt_error *error);
    void *context;
    pthread_mutex_t mutex;
    atomic_size_t failed;
    wt_error error;
} tasks;

static void run_task(void *context, size_t index, size_t end) {
    (void)end;
    tasks *all = context;
    if (index > atomic_load(&all->failed)) return;
    wt_error error;
    error.message[0] = '\0';
    error.status = all->task(all->context, index, &error);
    if (error.status == WT_OK) return;
    pthread_mutex_lock(&all->mutex);
    if (index < atomic_load(&all->failed)) {
        atomic_store(&all->failed, index);
        all->error = error;
    }
    pthread_mutex_unlock(&all->mutex);
}

wt_status wt_parallel_tasks(size_t count,
                            wt_status (*task)(void *context, size_t index, wt_error *error),
                            void *context, wt_error *error) {
    tasks all = {task, context, PTHREAD_MUTEX_INITIALIZER, SIZE_MAX, {WT_OK, ""}};
    wt_parallel_for(count, 1, run_task, &all);
    if (all.error.status != WT_OK && error) *error = all.error;
    return all.error.status;
}

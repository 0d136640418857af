#include "loader.h"

#include "notices.h"

#include <SDL3/SDL.h>
#include <sys/stat.h>

enum { WATCH_MS = 250 };

typedef struct watched {
    const char *path;
    uint64_t stamp;
} watched;

struct loader {
    SDL_Thread *thread;
    SDL_Mutex *lock;
    SDL_Condition *asked;
    atomic_bool cancel;

    // Under the lock.
    bool quit, reload;
    const char *wanted, *environment;
    wt_options options;
    loader_news news;

    // The thread's own.
    watched *files, environment_file;
    size_t file_count;
    bool stirred; // something changed at the last look
};

// Changes when the file does, also if it is replaced, appears or goes.
static uint64_t stamp_of(const char *path) {
    struct stat s;
    if (!path || stat(path, &s) != 0) return 0;
    return ((uint64_t)s.st_ino * 1000003 + (uint64_t)s.st_size) * 1000003 +
           (uint64_t)s.st_ctim.tv_sec * 1000000000 + (uint64_t)s.st_ctim.tv_nsec;
}

static void watch_document(loader *l, const document *d, uint64_t scene_stamp) {
    uint32_t count = wt_asset_count(d->asset, WT_ASSET_FILES);
    free(l->files);
    l->files = allocate(watched, count + 2);
    l->file_count = count + 2;
    for (uint32_t i = 0; i <= count; i++) {
        const char *path =
            i < count ? intern(wt_asset_item(d->asset, WT_ASSET_FILES, i)) : d->options.overrides;
        l->files[i] = (watched){path, stamp_of(path)};
    }
    l->files[count + 1] = (watched){d->path, scene_stamp};
}

static bool restamp(watched *file) {
    uint64_t before = file->stamp;
    file->stamp = stamp_of(file->path);
    return file->stamp != before;
}

// A file that is still being written is left alone until it has been quiet for one look.
static bool look_for_changes(loader *l, const char *environment) {
    bool moved = restamp(&l->environment_file) && l->environment_file.path == environment;
    if (l->environment_file.path != environment)
        l->environment_file = (watched){environment, stamp_of(environment)};
    for (size_t i = 0; i < l->file_count; i++) moved |= restamp(&l->files[i]);
    bool settled = l->stirred && !moved;
    l->stirred = moved;
    return settled;
}

static bool report(void *user, double fraction) {
    loader *l = user;
    SDL_LockMutex(l->lock);
    l->news.fraction = fraction;
    SDL_UnlockMutex(l->lock);
    return !l->cancel;
}

// Holds the lock when it starts and when it ends.
static void load(loader *l) {
    const char *path = l->wanted;
    wt_options options = l->options;
    bool reload = l->reload;
    l->wanted = NULL;
    l->cancel = false;
    SDL_UnlockMutex(l->lock);

    options.load.log = notices_log();
    options.load.progress = (wt_progress){report, l};
    uint64_t stamp = stamp_of(path);
    document *d;
    wt_error error = {0};
    if (document_open(path, &options, &d, &error) == WT_OK && !l->cancel)
        watch_document(l, d, stamp);

    SDL_LockMutex(l->lock);
    document *unwanted = l->cancel ? d : l->news.loaded;
    if (!l->cancel) l->news = (loader_news){.loaded = d, .error = error, .reloaded = reload};
    SDL_UnlockMutex(l->lock);
    wake_window();
    document_release(unwanted);
    SDL_LockMutex(l->lock);
}

static int run(void *user) {
    loader *l = user;
    SDL_LockMutex(l->lock);
    while (!l->quit) {
        if (l->wanted) {
            load(l);
        } else if (!SDL_WaitConditionTimeout(l->asked, l->lock, WATCH_MS)) {
            const char *environment = l->environment;
            SDL_UnlockMutex(l->lock);
            bool changed = look_for_changes(l, environment);
            SDL_LockMutex(l->lock);
            l->news.changed |= changed;
            if (changed) wake_window();
        }
    }
    SDL_UnlockMutex(l->lock);
    return 0;
}

loader *loader_start(void) {
    loader *l = allocate(loader, 1);
    l->lock = must(SDL_CreateMutex());
    l->asked = must(SDL_CreateCondition());
    l->thread = must(SDL_CreateThread(run, "loader", l));
    return l;
}

void loader_stop(loader *l) {
    if (!l) return;
    SDL_LockMutex(l->lock);
    l->quit = true;
    l->cancel = true;
    SDL_SignalCondition(l->asked);
    SDL_UnlockMutex(l->lock);
    SDL_WaitThread(l->thread, NULL);
    document_release(l->news.loaded);
    SDL_DestroyCondition(l->asked);
    SDL_DestroyMutex(l->lock);
    free(l->files);
    free(l);
}

void loader_open(loader *l, const char *path, const wt_options *options, bool reload) {
    SDL_LockMutex(l->lock);
    l->cancel = true;
    l->wanted = l->news.loading = path;
    l->news.fraction = 0;
    l->options = *options;
    l->reload = reload;
    SDL_SignalCondition(l->asked);
    SDL_UnlockMutex(l->lock);
}

void loader_watch_environment(loader *l, const char *path) {
    SDL_LockMutex(l->lock);
    l->environment = path;
    SDL_UnlockMutex(l->lock);
}

loader_news loader_poll(loader *l) {
    SDL_LockMutex(l->lock);
    loader_news news = l->news;
    l->news.loaded = NULL;
    l->news.error.status = WT_OK;
    news.changed &= !news.loading; // it waits for its turn
    l->news.changed &= !news.changed;
    SDL_UnlockMutex(l->lock);
    return news;
}

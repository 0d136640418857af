// The rendering thread's loop, and the mailbox between it and the window's.
#include "engine.h"

#include "notices.h"
#include "stage.h"

enum { MOST_SAVES = 8 };

struct engine {
    SDL_Thread *thread;
    SDL_Mutex *lock;
    SDL_Condition *asked;
    wt_options options;
    wt_log log;
    _Atomic uint64_t version;

    // Under the lock.
    bool quit;
    request wanted;
    picking pick;
    const char *saves[MOST_SAVES], *screenshot;
    size_t save_count;
    engine_news news;

    // The thread's own.
    stage stage;
    view_state good; // the latest that gave a picture
    double frame_cpu_ms;
    frame_record *records;
    size_t record_count, record_capacity;
    wt_error last_error;
};

static bool is_current(void *user, double fraction) {
    (void)fraction;
    const engine *e = user;
    return e->version == e->stage.report.version;
}

static void publish(engine *e) {
    SDL_LockMutex(e->lock);
    e->news.report = e->stage.report;
    SDL_UnlockMutex(e->lock);
    wake_window();
}

// Offers the window the last state that worked, unless that is what has just failed.
static void give_up(engine *e, const wt_error *error) {
    stage *s = &e->stage;
    s->report.phase = PHASE_FAILED;
    s->report.closed |= !e->good.document;
    s->has_film = false;
    SDL_LockMutex(e->lock);
    e->news.error = *error;
    if (state_differs(&e->good, &s->now.state)) state_assign(&e->news.retreat, &e->good);
    SDL_UnlockMutex(e->lock);
}

static wt_status follow(engine *e, wt_error *error) {
    SDL_LockMutex(e->lock);
    request r = e->wanted;
    r.state = (view_state){0};
    state_assign(&r.state, &e->wanted.state);
    e->stage.report.version = e->version;
    SDL_UnlockMutex(e->lock);
    e->stage.report.closed &= e->options.view.quit_after != 0;
    wt_status status = stage_follow(&e->stage, &r, error);
    state_release(&r.state);
    TRY(status);
    const request *now = &e->stage.now;
    inspection *found =
        now->selection == NONE ? NULL : inspect_row(now->state.document, now->selection);
    if (found) found->version = e->stage.report.version;
    SDL_LockMutex(e->lock);
    free(e->news.inspection);
    e->news.inspection = found;
    if (e->news.document != now->state.document) e->news.picked.purpose = PICK_NOTHING;
    e->news.document = now->state.document;
    SDL_UnlockMutex(e->lock);
    if (e->stage.report.phase == PHASE_PREPARING) publish(e);
    return WT_OK;
}

static wt_status step(engine *e, wt_error *error) {
    stage *s = &e->stage;
    uint32_t frames = s->report.frames, limit = e->options.view.quit_after;
    TRY(stage_step(s, error));
    if (s->report.frames == frames) return WT_OK;
    state_assign(&e->good, &s->now.state);
    bool ends = s->report.phase == PHASE_SETTLED && s->now.state.options.view.spin_degrees == 0;
    s->report.closed = limit && (s->report.frames >= limit || ends);

    double cpu_ms = thread_cpu_ms();
    s->report.frame.cpu_ms = cpu_ms - e->frame_cpu_ms - s->library_cpu_ms;
    e->frame_cpu_ms = cpu_ms;
    s->library_cpu_ms = 0;
    if (!e->options.stats) return WT_OK;
    if (e->record_count == e->record_capacity) {
        e->record_capacity = 2 * e->record_capacity + 256;
        e->records = must(realloc(e->records, e->record_capacity * sizeof *e->records));
    }
    e->records[e->record_count++] = s->report.frame;
    return WT_OK;
}

// With the lock held.
static bool has_errands(const engine *e) {
    return (e->pick.purpose && e->stage.has_film) || (e->save_count && stage_can_save(&e->stage));
}

static wt_status run_errand(engine *e, wt_error *error) {
    SDL_LockMutex(e->lock);
    picking pick = e->stage.has_film ? e->pick : (picking){0};
    if (pick.purpose) e->pick.purpose = PICK_NOTHING;
    const char *path =
        e->save_count && stage_can_save(&e->stage) ? e->saves[--e->save_count] : NULL;
    SDL_UnlockMutex(e->lock);
    if (path && stage_save(&e->stage, path, error) != WT_OK)
        notify(WT_LOG_ERROR, "%s", error->message);
    else if (path)
        notify(WT_LOG_NOTICE, "Saved %s", path);
    if (!pick.purpose) return WT_OK;
    TRY(pick_row(&e->stage, &pick, error));
    SDL_LockMutex(e->lock);
    e->news.picked = pick;
    SDL_UnlockMutex(e->lock);
    return WT_OK;
}

// Sleeps until there is work. False if it is to quit.
static bool await_work(engine *e) {
    SDL_LockMutex(e->lock);
    while (!e->quit && is_current(e, 0) && !has_errands(e)) {
        double wait_ms = stage_due_ms(&e->stage) - clock_ms();
        if (wait_ms <= 0) break;
        SDL_WaitConditionTimeout(e->asked, e->lock, isinf(wait_ms) ? -1 : (int)ceil(wait_ms));
    }
    bool quit = e->quit;
    SDL_UnlockMutex(e->lock);
    return !quit;
}

static wt_status work(engine *e, wt_error *error) {
    if (!is_current(e, 0)) TRY(follow(e, error));
    if (stage_due_ms(&e->stage) <= clock_ms()) TRY(step(e, error));
    LIBRARY(&e->stage, run_errand(e, error));
    return WT_OK;
}

// The window's thread is waiting, and changes nothing more.
static wt_status save_last(engine *e, wt_error *error) {
    if (!e->save_count && !e->screenshot) return WT_OK;
    if (!e->stage.report.closed) TRY(follow(e, error));
    while (e->save_count) TRY(stage_save(&e->stage, e->saves[--e->save_count], error));
    return e->screenshot ? stage_save(&e->stage, e->screenshot, error) : WT_OK;
}

static int run(void *user) {
    engine *e = user;
    wt_error error;
    if (stage_open(&e->stage, &e->options, e->log, &e->last_error) != WT_OK) {
        give_up(e, &e->last_error);
        publish(e);
        return 0;
    }
    e->frame_cpu_ms = thread_cpu_ms();
    while (await_work(e)) {
        if (work(e, &error) != WT_OK) give_up(e, &error);
        publish(e);
    }
    e->last_error.status = save_last(e, &e->last_error);
    return 0;
}

engine *engine_start(const wt_options *options, exchange *pictures, wt_log log) {
    engine *e = allocate(engine, 1);
    e->options = *options;
    e->log = log;
    e->wanted.selection = NONE;
    e->stage = (stage){.pictures = pictures, .interruption = {is_current, e}};
    e->lock = must(SDL_CreateMutex());
    e->asked = must(SDL_CreateCondition());
    e->thread = must(SDL_CreateThread(run, "engine", e));
    return e;
}

static void unlock_and_wake(engine *e) {
    SDL_SignalCondition(e->asked);
    SDL_UnlockMutex(e->lock);
}

uint64_t engine_request(engine *e, const request *r) {
    request next = *r;
    next.state = (view_state){0};
    state_assign(&next.state, &r->state);
    SDL_LockMutex(e->lock);
    view_state old = e->wanted.state;
    e->wanted = next;
    uint64_t version = ++e->version;
    unlock_and_wake(e);
    state_release(&old);
    return version;
}

void engine_pick(engine *e, picking wanted) {
    SDL_LockMutex(e->lock);
    e->pick = wanted;
    unlock_and_wake(e);
}

void engine_save(engine *e, const char *path) {
    SDL_LockMutex(e->lock);
    bool room = e->save_count < MOST_SAVES;
    if (room) e->saves[e->save_count++] = path;
    unlock_and_wake(e);
    if (!room) notify(WT_LOG_ERROR, "%s: %d pictures are waiting to be saved", path, MOST_SAVES);
}

engine_news engine_poll(engine *e) {
    SDL_LockMutex(e->lock);
    engine_news news = e->news;
    e->news = (engine_news){.report = news.report, .document = news.document};
    SDL_UnlockMutex(e->lock);
    return news;
}

wt_status engine_finish(engine *e, const char *screenshot, wt_error *error) {
    SDL_LockMutex(e->lock);
    e->quit = true;
    e->screenshot = screenshot;
    e->version++; // cuts a long frame short
    unlock_and_wake(e);
    SDL_WaitThread(e->thread, NULL);
    if (e->last_error.status != WT_OK) *error = e->last_error;
    return e->last_error.status;
}

const frame_record *engine_records(const engine *e, size_t *count) {
    *count = e->record_count;
    return e->records;
}

void engine_destroy(engine *e) {
    if (!e) return;
    exchange_release(e->stage.pictures);
    stage_close(&e->stage);
    state_release(&e->wanted.state);
    state_release(&e->good);
    state_release(&e->news.retreat);
    free(e->news.inspection);
    free(e->records);
    SDL_DestroyCondition(e->asked);
    SDL_DestroyMutex(e->lock);
    free(e);
}

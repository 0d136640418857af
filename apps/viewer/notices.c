#include "notices.h"

#include <SDL3/SDL.h>
#include <pthread.h>
#include <stdarg.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static notice ring[MOST_NOTICES];
static size_t written;
static wt_log outer_log;

void notices_start(wt_log log) {
    outer_log = log;
}

void wake_window(void) {
    SDL_PushEvent(&(SDL_Event){.type = SDL_EVENT_USER});
}

void notify(wt_log_level level, const char *format, ...) {
    static const double shown_ms[] = {
        [WT_LOG_NOTICE] = 4000, [WT_LOG_WARNING] = 7000, [WT_LOG_ERROR] = 15000};
    notice made = {.level = level, .until_ms = clock_ms() + shown_ms[level]};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(made.text, sizeof made.text, format, arguments);
    va_end(arguments);
    pthread_mutex_lock(&lock);
    const notice *last = &ring[(written + MOST_NOTICES - 1) % MOST_NOTICES];
    written -= written && strcmp(last->text, made.text) == 0;
    ring[written++ % MOST_NOTICES] = made;
    pthread_mutex_unlock(&lock);
    outer_log.write(outer_log.user, level == WT_LOG_NOTICE ? level : WT_LOG_WARNING, made.text);
    wake_window();
}

static void hear_library(void *user, wt_log_level level, const char *message) {
    (void)user;
    if (level == WT_LOG_WARNING && !strstr(message, ": ignored: ")) // a panel lists those
        notify(level, "%s", message);
    else
        outer_log.write(outer_log.user, level, message);
}

wt_log notices_log(void) {
    return (wt_log){hear_library, NULL};
}

size_t notices_current(notice shown[MOST_NOTICES]) {
    size_t count = 0;
    double now = clock_ms();
    pthread_mutex_lock(&lock);
    for (size_t i = written; i < written + MOST_NOTICES; i++)
        if (ring[i % MOST_NOTICES].until_ms > now) shown[count++] = ring[i % MOST_NOTICES];
    pthread_mutex_unlock(&lock);
    return count;
}

void notices_clear(wt_log_level least) {
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < MOST_NOTICES; i++)
        if (ring[i].level >= least) ring[i].until_ms = 0;
    pthread_mutex_unlock(&lock);
}

// The terminal: messages, the progress bar and Ctrl-C.
#include "cli.h"

#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

static const double BAR_DELAY_SECONDS = 0.3, BAR_PERIOD_SECONDS = 0.1;
static const char CLEAR_LINE[] = "\r\033[K";

const wt_error out_of_memory = {WT_ERROR_OUT_OF_MEMORY, "out of host memory"};

static atomic_bool cancellable_now, interrupted, saw_error, bar_shown;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; // over the standard error

static struct bar {
    const char *label;
    bool visible, cancellable;
    double start, next_draw; // seconds; 0 before the first report
} bar;

double now_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

// NOLINTBEGIN(bugprone-signal-handler,cert-sig30-c): lock-free atomics are safe in a handler.
static void on_interrupt(int signal_number) {
    (void)signal_number;
    interrupted = true;
    if (cancellable_now) return;
    if (bar_shown) (void)!write(STDERR_FILENO, CLEAR_LINE, sizeof CLEAR_LINE - 1);
    _exit(EXIT_INTERRUPTED);
}
// NOLINTEND(bugprone-signal-handler,cert-sig30-c)

static const struct sigaction interruption = {.sa_handler = on_interrupt, .sa_flags = SA_RESTART};

void console_catch_termination(void) {
    sigaction(SIGTERM, &interruption, NULL);
}

void console_start(void) {
    // A closed stream must not lend its number to a picture, which would then get the messages.
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0) (void)!open("/dev/null", O_RDONLY);
    sigaction(SIGINT, &interruption, NULL);
    signal(SIGXFSZ, SIG_IGN); // a write past the file size limit then fails, and is cleaned up
    setvbuf(stderr, NULL, _IOLBF, BUFSIZ);
}

static void put_text(const char *text, FILE *stream) {
    for (; *text; text++) putc((unsigned char)*text < ' ' || *text == '\x7f' ? '?' : *text, stream);
}

void print_text(const char *text) {
    put_text(text ? text : "", stdout);
}

static void write_line(void *user, wt_log_level level, const char *message) {
    static const char *const prefixes[] = {
        "wavetrace: ", "wavetrace: warning: ", "wavetrace: error: "};
    if (level == WT_LOG_ERROR) saw_error = true;
    if (level == WT_LOG_NOTICE && user) return;
    pthread_mutex_lock(&lock);
    if (atomic_exchange(&bar_shown, false)) fputs(CLEAR_LINE, stderr);
    fputs(prefixes[level], stderr);
    put_text(message, stderr);
    putc('\n', stderr);
    pthread_mutex_unlock(&lock);
}

wt_log console_log(bool quiet) {
    static char hush;
    return (wt_log){write_line, quiet ? &hush : NULL};
}

void console_say(wt_log_level level, const char *format, ...) {
    char message[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    write_line(NULL, level, message);
}

int console_fail(const wt_error *error) {
    bool cancelled = error->status == WT_ERROR_CANCELLED;
    write_line(NULL, cancelled ? WT_LOG_NOTICE : WT_LOG_ERROR, error->message);
    return cancelled ? EXIT_INTERRUPTED : EXIT_FAILED;
}

int console_usage(const char *command_name, const char *format, ...) {
    char message[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    write_line(NULL, WT_LOG_ERROR, message);
    fprintf(stderr, "See `wavetrace %s%s--help`.\n", command_name ? command_name : "",
            command_name ? " " : "");
    return EXIT_USAGE;
}

bool console_saw_error(void) {
    return saw_error;
}

static void draw_bar(double fraction, double elapsed) {
    struct winsize window = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    int room = (window.ws_col ? window.ws_col : 80) - 27 - (int)strlen(bar.label),
        width = room < 40 ? room : 40;
    pthread_mutex_lock(&lock);
    fprintf(stderr, "\r%s [", bar.label);
    for (int i = 0; i < width; i++) putc(i + 1 <= fraction * width ? '#' : '.', stderr);
    fprintf(stderr, "] %3d%%", (int)(fraction * 100));
    if (fraction > 0) {
        long left = (long)(elapsed * (1 - fraction) / fraction + 0.999);
        if (left >= 3600)
            fprintf(stderr, "  %ld:%02ld:%02ld left", left / 3600, left / 60 % 60, left % 60);
        else
            fprintf(stderr, "  %ld:%02ld left", left / 60, left % 60);
    }
    fputs("\033[K", stderr);
    fflush(stderr);
    bar_shown = true;
    pthread_mutex_unlock(&lock);
}

static bool report(void *user, double fraction) {
    (void)user;
    double now = now_seconds();
    if (bar.start == 0) {
        bar.start = now;
        bar.next_draw = now + BAR_DELAY_SECONDS;
        cancellable_now = bar.cancellable;
    }
    if (bar.visible && now >= bar.next_draw) {
        bar.next_draw = now + BAR_PERIOD_SECONDS;
        draw_bar(fraction, now - bar.start);
    }
    return !interrupted;
}

wt_progress console_progress(const char *label, bool quiet, bool cancellable) {
    bar = (struct bar){label, !quiet && isatty(STDERR_FILENO), cancellable, 0, 0};
    return (wt_progress){report, NULL};
}

void console_end_progress(void) {
    pthread_mutex_lock(&lock);
    if (atomic_exchange(&bar_shown, false)) fputs(CLEAR_LINE, stderr);
    fflush(stderr);
    pthread_mutex_unlock(&lock);
}

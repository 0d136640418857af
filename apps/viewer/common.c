#include "common.h"

#include <ctype.h>
#include <pthread.h>
#include <search.h>
#include <stdarg.h>
#include <time.h>
#include <unistd.h>

void set_error(wt_error *error, wt_status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    error->status = status;
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
}

void *must(void *memory) {
    if (memory) return memory;
    fputs("wavetrace: error: out of host memory\n", stderr);
    _exit(1);
}

static int compare_texts(const void *a, const void *b) {
    return strcmp(a, b);
}

const char *intern(const char *text) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static void *texts;
    if (!text) return NULL;
    pthread_mutex_lock(&lock);
    char **node = tfind(text, &texts, compare_texts);
    if (!node) node = must(tsearch(must(strdup(text)), &texts, compare_texts));
    const char *kept = *node;
    pthread_mutex_unlock(&lock);
    return kept;
}

const char *intern_path(const char *path) {
    char folder[PATH_MAX], whole[2 * PATH_MAX];
    if (!path || *path == '/' || !getcwd(folder, sizeof folder)) return intern(path);
    snprintf(whole, sizeof whole, "%s/%s", folder[1] ? folder : "", path);
    return intern(whole);
}

const char *file_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool has_extension(const char *path, const char *extensions) {
    char wanted[16];
    const char *dot = strrchr(file_name(path), '.');
    return dot && snprintf(wanted, sizeof wanted, "%s ", dot) < (int)sizeof wanted &&
           strcasestr(extensions, wanted);
}

static const char *spell_out(const char *word, size_t length) {
    static const char *const words[][2] = {
        {"aov", "AOVs"},      {"dgc", "DGC"},     {"env", "environment"}, {"fov", "field of view"},
        {"fps", "FPS"},       {"hdr", "HDR"},     {"ior", "IOR"},         {"m", "M"},
        {"mgpu", "GPUs'"},    {"nm", "(nm)"},     {"nrc", "NRC"},         {"radians", "(rad)"},
        {"restir", "ReSTIR"}, {"spp", "samples"}, {"tonemap", "tone map"}};
    for (size_t i = 0; i < COUNT(words); i++)
        if (strlen(words[i][0]) == length && memcmp(words[i][0], word, length) == 0)
            return words[i][1];
    return NULL;
}

void make_title(const char *name, char *title, size_t capacity) {
    size_t used = 0;
    for (*title = '\0'; *name && used < capacity; name += strspn(name, "_- ")) {
        size_t length = strcspn(name, "_- ");
        const char *word = spell_out(name, length);
        used += (size_t)snprintf(title + used, capacity - used, "%s%.*s", used ? " " : "",
                                 (int)(word ? strlen(word) : length), word ? word : name);
        name += length;
    }
    *title = (char)toupper((unsigned char)*title);
}

static double read_clock(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec * 1e-6;
}

double clock_ms(void) {
    return read_clock(CLOCK_MONOTONIC);
}

double thread_cpu_ms(void) {
    return read_clock(CLOCK_THREAD_CPUTIME_ID);
}

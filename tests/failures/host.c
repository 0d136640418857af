// Stand-ins for the functions of the C and C++ libraries that take memory or threads.
#include "base/memory.h"
#include "failures/faults.h"
#include "failures/redirect.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <locale.h>
#include <pthread.h>
#include <search.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

// Beside the program: the modules, and the libraries whose failures our code has to pass on.
static const char *const libraries[] = {
    "libwavetrace-", "libjansson",     "libpng",           "libz.",    "libjpeg", "libwebp",
    "libdeflate",    "libOpenEXRCore", "libmeshoptimizer", "libdraco", NULL};

void *operator_new(size_t size) __asm__("_Znwm");
void *operator_new_array(size_t size) __asm__("_Znam");
_Noreturn void throw_bad_alloc(void) __asm__("_ZSt17__throw_bad_allocv");

// clang-format off
#define FUNCTIONS(X) \
    X(malloc) X(calloc) X(realloc) X(reallocarray) X(aligned_alloc) X(free) X(strdup) X(strndup) \
    X(asprintf) X(realpath) X(getdelim) X(tsearch) X(mmap) X(munmap) X(fopen) X(open_memstream) \
    X(opendir) X(newlocale) X(pthread_create) X(pthread_join) X(pthread_detach) X(dlopen)
// clang-format on

static struct {
#define DECLARE(name) __typeof__(name) *name;
    FUNCTIONS(DECLARE)
    DECLARE(operator_new) DECLARE(operator_new_array)
} real;

#define FAILS(name) (fault_due(FAULT_HOST, #name) && (errno = ENOMEM))
#define CALLER __builtin_return_address(0)
#define BLOCK(pointer) taken_block(pointer, CALLER)

static void *taken_block(void *block, const void *caller) {
    fault_taken("block", (uintptr_t)block, caller);
    return block;
}

static void *our_malloc(size_t size) {
    return FAILS(malloc) ? NULL : BLOCK(real.malloc(size));
}

static void *our_calloc(size_t count, size_t size) {
    return FAILS(calloc) ? NULL : BLOCK(real.calloc(count, size));
}

static void *our_realloc(void *old, size_t size) {
    if (FAILS(realloc)) return NULL;
    fault_given_back("block", (uintptr_t)old);
    return BLOCK(real.realloc(old, size));
}

static void *our_reallocarray(void *old, size_t count, size_t size) {
    if (FAILS(reallocarray)) return NULL;
    fault_given_back("block", (uintptr_t)old);
    return BLOCK(real.reallocarray(old, count, size));
}

static void *our_aligned_alloc(size_t alignment, size_t size) {
    return FAILS(aligned_alloc) ? NULL : BLOCK(real.aligned_alloc(alignment, size));
}

static void our_free(void *block) {
    fault_given_back("block", (uintptr_t)block);
    real.free(block);
}

static char *our_strdup(const char *text) {
    return FAILS(strdup) ? NULL : BLOCK(real.strdup(text));
}

static char *our_strndup(const char *text, size_t most) {
    return FAILS(strndup) ? NULL : BLOCK(real.strndup(text, most));
}

// A failure leaves `*text` undefined.
static int our_asprintf(char **text, const char *format, ...) {
    static char undefined[1];
    *text = undefined;
    if (FAILS(asprintf)) return -1;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(text, format, arguments);
    va_end(arguments);
    if (length >= 0) BLOCK(*text);
    return length;
}

static char *our_realpath(const char *path, char *resolved) {
    if (resolved) return real.realpath(path, resolved);
    return FAILS(realpath) ? NULL : BLOCK(real.realpath(path, NULL));
}

static ssize_t our_getdelim(char **line, size_t *capacity, int end, FILE *file) {
    if (FAILS(getdelim)) return -1;
    fault_given_back("block", (uintptr_t)*line);
    ssize_t length = real.getdelim(line, capacity, end, file);
    BLOCK(*line);
    return length;
}

static void *our_tsearch(const void *key, void **root, int (*compare)(const void *, const void *)) {
    return FAILS(tsearch) ? NULL : real.tsearch(key, root, compare);
}

static void *our_mmap(void *hint, size_t size, int access, int flags, int file, off_t offset) {
    void *mapped = FAILS(mmap) ? MAP_FAILED : real.mmap(hint, size, access, flags, file, offset);
    if (mapped != MAP_FAILED) fault_taken("mapping", (uintptr_t)mapped, CALLER);
    return mapped;
}

static int our_munmap(void *mapped, size_t size) {
    fault_given_back("mapping", (uintptr_t)mapped);
    return real.munmap(mapped, size);
}

// The sweep counts the open files.
static FILE *our_fopen(const char *path, const char *mode) {
    return FAILS(fopen) ? NULL : real.fopen(path, mode);
}

static FILE *our_open_memstream(char **text, size_t *length) {
    return FAILS(open_memstream) ? NULL : real.open_memstream(text, length);
}

static DIR *our_opendir(const char *path) {
    return FAILS(opendir) ? NULL : real.opendir(path);
}

static locale_t our_newlocale(int mask, const char *name, locale_t base) {
    return FAILS(newlocale) ? NULL : real.newlocale(mask, name, base);
}

static int our_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                              void *(*run)(void *), void *argument) {
    memset(thread, 0xcd, sizeof *thread); // undefined after a failure
    if (FAILS(pthread_create)) return EAGAIN;
    int result = real.pthread_create(thread, attributes, run, argument);
    if (result == 0) fault_taken("thread", *thread, CALLER);
    return result;
}

static int our_pthread_join(pthread_t thread, void **result) {
    fault_given_back("thread", thread);
    return real.pthread_join(thread, result);
}

static int our_pthread_detach(pthread_t thread) {
    fault_given_back("thread", thread);
    return real.pthread_detach(thread);
}

// Other libraries delete what these make, so they are not in the accounts.
static void *our_operator_new(size_t size) {
    if (FAILS(new)) throw_bad_alloc();
    return real.operator_new(size);
}

static void *our_operator_new_array(size_t size) {
    if (FAILS(new[])) throw_bad_alloc();
    return real.operator_new_array(size);
}

static void *choose(const char *name);

static void *our_dlopen(const char *path, int flags) {
    void *library = real.dlopen(path, flags);
    if (library) redirect_imports(libraries, choose);
    return library;
}

static void *choose(const char *name) {
#define CHOOSE(function)                                                                           \
    if (!strcmp(name, #function)) return our_##function;
    FUNCTIONS(CHOOSE)
    if (!strcmp(name, "__getdelim")) return our_getdelim; // what getline compiles to
    if (!strcmp(name, "_Znwm")) return our_operator_new;
    if (!strcmp(name, "_Znam")) return our_operator_new_array;
    return fault_vulkan_stand_in(name);
}

void fault_install(void) {
#define KEEP(name) real.name = name;
    FUNCTIONS(KEEP)
    KEEP(operator_new)
    KEEP(operator_new_array)
    redirect_imports(libraries, choose);
}

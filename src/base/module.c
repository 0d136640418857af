#include "base/module.h"

#include "base/error.h"
#include "wavetrace/bundle.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// Modules lie beside the shared library, or in ../lib from a program that has this code linked in.
static char folder[PATH_MAX];

// At load time, since the library's name may be relative to a working directory that will change.
__attribute__((constructor)) static void find_folder(void) {
    Dl_info info;
    struct link_map *map = NULL;
    if (!dladdr1(folder, &info, (void **)&map, RTLD_DL_LINKMAP)) return;
    bool is_program = !map->l_name[0];
    char file[PATH_MAX];
    if (!realpath(is_program ? "/proc/self/exe" : map->l_name, file)) return;
    snprintf(folder, sizeof folder, "%.*s%s", (int)(strrchr(file, '/') - file), file,
             is_program ? "/../lib" : "");
}

// Links are resolved, so that a library among these files finds its own neighbours.
bool wt_bundled_path(const char *name, char *path, size_t capacity) {
    char link[2 * PATH_MAX], file[PATH_MAX];
    snprintf(link, sizeof link, "%s/wavetrace/%s", folder, name);
    bool found = realpath(link, file) && strlen(file) < capacity;
    if (capacity) snprintf(path, capacity, "%s", found ? file : "");
    return found;
}

wt_status wt_module_symbol(const char *module, const char *name, void **symbol, wt_error *error) {
    char path[PATH_MAX + 64];
    snprintf(path, sizeof path, "%s/libwavetrace-%s.so", folder, module);
    *symbol = NULL;
    if (access(path, F_OK) != 0)
        return wt_fail(error, WT_ERROR_UNSUPPORTED,
                       "the optional %s module is missing (`make` builds it, `make demo` may not): "
                       "there is no %s",
                       module, path);
    void *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    *symbol = handle ? dlsym(handle, name) : NULL;
    if (*symbol) return WT_OK;
    return wt_fail(error, WT_ERROR_UNSUPPORTED, "the optional %s module cannot be loaded: %s",
                   module, dlerror());
}

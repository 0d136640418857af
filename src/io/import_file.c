// Finding the files that a scene refers to, and deciding whether they may be read.
#include "base/error.h"
#include "io/import_state.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <search.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

// Smaller files are read, since a process may hold only so many mappings.
enum { MAP_FROM_BYTES = 1 << 20 };

static const char *const kind_extensions[] = {
    [WT_FILE_BUFFER] = "",
    [WT_FILE_IMAGE] = ".png .jpg .jpeg .webp .tga .bmp .hdr .exr .pfm",
    [WT_FILE_MATERIALS] = ".mtl",
    [WT_FILE_SCENE] = ".usd .usda .usdc .usdz",
};

bool wt_has_extension(const char *path, const char *extensions) {
    const char *dot = strrchr(path, '.');
    while (dot && *extensions) {
        size_t length = strcspn(extensions, " ");
        if (strlen(dot) == length && strncasecmp(dot, extensions, length) == 0) return true;
        extensions += length + (extensions[length] == ' ');
    }
    return false;
}

void wt_file_close(wt_file *file) {
    if (file->size >= MAP_FROM_BYTES)
        munmap((void *)file->bytes, file->size);
    else
        free((void *)file->bytes);
    free(file->path);
    *file = (wt_file){0};
}

void wt_file_forget(const wt_file *file, const void *part, size_t size) {
    if (file->size < MAP_FROM_BYTES) return;
    size_t into_page = (uintptr_t)part % (size_t)sysconf(_SC_PAGESIZE);
    madvise((char *)part - into_page, size + into_page, MADV_DONTNEED);
}

static bool errno_is_missing(void) {
    return errno == ENOENT || errno == ENOTDIR || errno == ENAMETOOLONG;
}

static wt_status fail_errno(wt_error *error) {
    if (errno_is_missing()) return wt_fail(error, WT_ERROR_NOT_FOUND, "no such file");
    if (errno == ENOMEM) return wt_fail_memory(error);
    return wt_fail(error, WT_ERROR_IO, "%s", strerror(errno));
}

static wt_status check_regular(const struct stat *info, wt_error *error) {
    if (!S_ISREG(info->st_mode)) return wt_fail(error, WT_ERROR_IO, "not a regular file");
    if ((uint64_t)info->st_size <= WT_MAX_FILE_BYTES) return WT_OK;
    return wt_fail(error, WT_ERROR_LIMIT, "larger than the limit of %d GiB",
                   (int)(WT_MAX_FILE_BYTES >> 30));
}

static wt_status read_whole(int descriptor, wt_file *file, wt_error *error) {
    struct stat info;
    if (fstat(descriptor, &info) != 0) return fail_errno(error);
    WT_TRY(check_regular(&info, error));
    size_t size = (size_t)info.st_size;
    if (size >= MAP_FROM_BYTES) {
        void *mapped = mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
        if (mapped == MAP_FAILED) return fail_errno(error);
        file->bytes = mapped;
        file->size = size;
        return WT_OK;
    }
    uint8_t *bytes = wt_allocate(size, 1);
    if (!bytes) return wt_fail_memory(error);
    file->bytes = bytes;
    while (file->size < size) {
        ssize_t got = read(descriptor, bytes + file->size, size - file->size);
        if (got == 0) break;
        if (got < 0 && errno != EINTR) return fail_errno(error);
        if (got > 0) file->size += (size_t)got;
    }
    static const char pointer[] = "version https://git-lfs.";
    if (file->size < sizeof pointer || memcmp(bytes, pointer, sizeof pointer - 1) != 0)
        return WT_OK;
    return wt_fail(error, WT_ERROR_INVALID_DATA,
                   "it is only a Git LFS pointer; `git lfs pull` fetches the file");
}

int wt_compare_paths(const void *a, const void *b) {
    return strcmp(a, b);
}

static void count_once(struct wt_import_state *state, const wt_file *file) {
    char *key = strdup(file->path);
    pthread_mutex_lock(&state->mutex);
    char **node = key ? tsearch(key, &state->files_read, wt_compare_paths) : NULL;
    if (node && *node == key)
        atomic_fetch_add(&state->read_bytes, file->size);
    else
        free(key);
    if (!node) state->out_of_memory = true;
    pthread_mutex_unlock(&state->mutex);
}

// The check comes before the open as well as after it, since merely opening a device can act.
static wt_status open_regular(const char *path, wt_file *file, wt_error *error) {
    struct stat info;
    if (stat(path, &info) != 0) return fail_errno(error);
    WT_TRY(check_regular(&info, error));
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW | O_NOCTTY);
    if (descriptor < 0) return fail_errno(error);
    file->path = strdup(path);
    wt_status status = file->path ? read_whole(descriptor, file, error) : wt_fail_memory(error);
    close(descriptor);
    if (status != WT_OK) wt_file_close(file);
    return status;
}

wt_status wt_file_open(const char *path, wt_file *file, wt_error *error) {
    *file = (wt_file){0};
    char resolved[PATH_MAX];
    return realpath(path, resolved) ? open_regular(resolved, file, error) : fail_errno(error);
}

static wt_status open_resolved(wt_import *import, const char *path, wt_file *file,
                               wt_error *error) {
    WT_TRY(open_regular(path, file, error));
    count_once(import->state, file);
    return WT_OK;
}

static bool is_inside(const char *path, const char *folder) {
    size_t length = strlen(folder);
    return length == 1 ||
           (strncmp(path, folder, length) == 0 && (path[length] == '/' || !path[length]));
}

static wt_status check_root(const struct wt_import_state *state, const char *path,
                            wt_error *error) {
    if (!state->root || is_inside(path, state->root)) return WT_OK;
    return wt_fail(error, WT_ERROR_INVALID_DATA, "it lies outside the --asset-root folder");
}

wt_status wt_import_open_scene(wt_import *import, wt_error *error) {
    struct wt_import_state *state = import->state;
    const char *root = import->options.asset_root, *slash = strrchr(import->path, '/');
    if (root && !(state->root = realpath(root, NULL)))
        return wt_error_context(error, fail_errno(error), "the asset root \"%s\"", root);
    char path[PATH_MAX];
    if (!realpath(import->path, path)) return fail_errno(error);
    WT_TRY(check_root(state, path, error));
    WT_TRY(open_resolved(import, path, &import->file, error));
    // The folder that the user named, not a link's target: caches keep a folder of links.
    snprintf(path, sizeof path, "%.*s.", slash ? (int)(slash + 1 - import->path) : 0, import->path);
    state->folder = realpath(path, NULL);
    return state->folder ? WT_OK : fail_errno(error);
}

// Respells `name`, the end of `path`, as the entry of its folder that differs only in letter case.
static bool match_case(char *path, char *name) {
    name[-1] = '\0';
    DIR *folder = opendir(*path ? path : "/");
    name[-1] = '/';
    if (!folder) return false;
    bool found = false;
    for (struct dirent *entry; (entry = readdir(folder));) {
        if (strcasecmp(entry->d_name, name) != 0) continue;
        if (!found || strcmp(entry->d_name, name) < 0) memcpy(name, entry->d_name, strlen(name));
        found = true;
    }
    closedir(folder);
    return found;
}

// Reads the absolute `path` as Windows would. On failure `path` ends at its last folder that
// exists.
static bool respell(char *path, size_t reference_start) {
    for (char *c = path + reference_start; *c; c++)
        if (*c == '\\') *c = '/';
    for (char *name = path + 1;;) {
        char *end = strchrnul(name, '/'), separator = *end;
        *end = '\0';
        if (access(path, F_OK) != 0 && !match_case(path, name)) {
            *name = '\0';
            return false;
        }
        *end = separator;
        if (!separator) return true;
        name = end + 1;
    }
}

// On WT_ERROR_NOT_FOUND, `resolved` is the nearest folder that exists.
static wt_status locate(const char *folder, const char *reference, char resolved[PATH_MAX],
                        wt_error *error) {
    char path[PATH_MAX];
    if (*reference == '/') folder = "";
    if (snprintf(path, sizeof path, "%s/%s", folder, reference) >= (int)sizeof path)
        return wt_fail(error, WT_ERROR_INVALID_DATA, "the path is too long");
    if (realpath(path, resolved)) return WT_OK;
    if (!errno_is_missing()) return fail_errno(error);
    bool found = respell(path, strlen(folder));
    if (!found && errno == ENOMEM) return wt_fail_memory(error);
    if (!realpath(path, resolved)) return fail_errno(error);
    return found ? WT_OK : wt_fail(error, WT_ERROR_NOT_FOUND, "no such file");
}

static bool is_network_address(const char *reference) {
    size_t scheme = 0;
    while (isalnum((unsigned char)reference[scheme])) scheme++;
    return scheme > 1 && strncmp(reference + scheme, "://", 3) == 0;
}

// Exporters write the paths of the machine that they ran on; the file is then often beside the
// scene.
static const char *last_part_if_absolute(const char *reference) {
    bool drive = isalpha((unsigned char)reference[0]) && reference[1] == ':';
    if (!drive && reference[0] != '/' && reference[0] != '\\') return NULL;
    const char *last = reference + strlen(reference);
    while (last > reference && !strchr("/\\", last[-1])) last--;
    return *last ? last : NULL;
}

static wt_status open_reference(wt_import *import, const char *folder, const char *reference,
                                wt_file_kind kind, wt_file *file, wt_error *error) {
    const struct wt_import_state *state = import->state;
    if (strncasecmp(reference, "file://", 7) == 0) reference += 7;
    if (is_network_address(reference))
        return wt_fail(error, WT_ERROR_NOT_FOUND, "network addresses are never opened");

    char path[PATH_MAX] = "/";
    wt_status status = locate(folder, reference, path, error);
    // Outside the root, the answer must not tell whether a file exists.
    if (check_root(state, path, error) != WT_OK) status = WT_ERROR_INVALID_DATA;
    const char *last = last_part_if_absolute(reference);
    if (status != WT_OK && last && locate(folder, last, path, NULL) == WT_OK)
        status = check_root(state, path, error);
    WT_TRY(status);
    if (!state->root && !is_inside(path, state->folder) &&
        !wt_has_extension(path, kind_extensions[kind]))
        return wt_fail(error, WT_ERROR_INVALID_DATA,
                       "it lies outside the scene's folder, where %s; --asset-root DIR allows it",
                       kind == WT_FILE_BUFFER ? "no raw buffer is read"
                                              : "a file needs its format's extension");
    return open_resolved(import, path, file, error);
}

// Lists the reference's own spelling where that leads to the file, so that its reader notices when
// a link is changed or a missing file appears.
static wt_status list_reference(wt_import *import, const char *folder, const char *reference,
                                const wt_file *file, wt_error *error) {
    char named[2 * PATH_MAX], resolved[PATH_MAX];
    snprintf(named, sizeof named, "%s/%s", *reference == '/' ? "" : folder, reference);
    bool respelled =
        file->path && (!realpath(named, resolved) || strcmp(resolved, file->path) != 0);
    return wt_import_list(import, WT_ASSET_FILES, respelled ? file->path : named, error);
}

wt_status wt_import_open(wt_import *import, const wt_file *from, const char *reference,
                         wt_file_kind kind, wt_file *file, wt_error *error) {
    *file = (wt_file){0};
    char folder[PATH_MAX];
    if (from && from != &import->file)
        snprintf(folder, sizeof folder, "%.*s", (int)(strrchr(from->path, '/') - from->path),
                 from->path);
    else
        snprintf(folder, sizeof folder, "%s", import->state->folder);
    wt_error fault;
    wt_status status = open_reference(import, folder, reference, kind, file, &fault);
    if ((status == WT_OK || status == WT_ERROR_NOT_FOUND) &&
        list_reference(import, folder, reference, file, NULL) != WT_OK) {
        wt_file_close(file);
        return wt_fail_memory(error);
    }
    return status == WT_OK ? WT_OK
                           : wt_fail(error, status, "\"%.300s\": %s", reference, fault.message);
}

wt_status wt_import_excuse_missing(wt_import *import, wt_status status, wt_error *error) {
    if (status != WT_ERROR_NOT_FOUND) return status;
    wt_error cause = error ? *error : (wt_error){status, "a missing file"};
    if (!import->options.allow_missing)
        return wt_fail(error, status, "%s (--allow-missing goes on without it)", cause.message);
    wt_import_ignore(import, "%s", cause.message);
    if (error) error->status = WT_OK;
    return WT_OK;
}

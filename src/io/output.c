#include "io/output.h"

#include "base/error.h"
#include "wavetrace/image_file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_LINKS = 40, MAX_NAME_ATTEMPTS = 1000, NAME_BYTES = 64 };

static wt_status fail_system(wt_error *error) {
    return wt_fail_system(error, "cannot write");
}

// `name` in the folder of `path`, from malloc.
static char *beside(const char *path, const char *name) {
    const char *slash = strrchr(path, '/');
    int folder = slash && name[0] != '/' ? (int)(slash - path) + 1 : 0;
    char *joined;
    return asprintf(&joined, "%.*s%s", folder, path, name) < 0 ? NULL : joined;
}

// Unlike realpath, this follows a link to a file that does not exist yet.
static char *follow_links(const char *path) {
    char *current = strdup(path), target[PATH_MAX];
    for (int links = 0; current && links < MAX_LINKS; links++) {
        ssize_t length = readlink(current, target, sizeof target - 1);
        if (length < 0) break;
        target[length] = '\0';
        char *next = beside(current, target);
        free(current);
        current = next;
    }
    return current;
}

typedef struct descriptor_path {
    char text[32];
} descriptor_path;

static descriptor_path path_of(int descriptor) {
    descriptor_path path;
    snprintf(path.text, sizeof path.text, "/proc/self/fd/%d", descriptor);
    return path;
}

// Gives the path of `name` in the destination's folder.
static const char *spell_temporary(wt_output *output, const char *name) {
    const char *slash = strrchr(output->destination, '/');
    size_t folder = slash ? (size_t)(slash + 1 - output->destination) : 0;
    snprintf(mempcpy(output->temporary, output->destination, folder), NAME_BYTES, "%s", name);
    return output->temporary;
}

static bool create_nameless(wt_output *output) {
    output->descriptor = open(spell_temporary(output, "."), O_WRONLY | O_TMPFILE | O_CLOEXEC, 0666);
    if (output->descriptor < 0) return false;
    output->open = access(path_of(output->descriptor).text, F_OK) == 0;
    if (!output->open) close(output->descriptor);
    return output->open;
}

// Gives the open file a name that is free, or creates the file under it.
static bool take_name(wt_output *output, const char *path) {
    if (output->open)
        // NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): one that has begun has a path.
        return !linkat(AT_FDCWD, path_of(output->descriptor).text, AT_FDCWD, path,
                       AT_SYMLINK_FOLLOW);
    // mkstemp would ignore the umask and the folder's default permissions.
    output->descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    return output->open = output->descriptor >= 0;
}

static wt_status name_temporary(wt_output *output, wt_error *error) {
    static atomic_uint serial;
    for (int attempt = 0;; attempt++) {
        char name[NAME_BYTES];
        snprintf(name, sizeof name, ".wavetrace-%d-%u.tmp", getpid(), atomic_fetch_add(&serial, 1));
        output->named = take_name(output, spell_temporary(output, name));
        if (output->named) return WT_OK;
        if (errno == ENOENT)
            return wt_fail(error, WT_ERROR_IO, "cannot write: its folder does not exist");
        if (errno != EEXIST || attempt == MAX_NAME_ATTEMPTS) return fail_system(error);
    }
}

wt_status wt_output_begin(wt_output *output, const char *path, wt_error *error) {
    *output = (wt_output){0};
    if (!path[0]) return wt_fail(error, WT_ERROR_IO, "cannot write: the name is empty");
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (!exists && errno != ENOENT) return fail_system(error);
    if (exists && !S_ISREG(old.st_mode))
        return wt_fail(error, WT_ERROR_IO, "cannot write: it is %s",
                       S_ISDIR(old.st_mode) ? "a folder" : "not a regular file");
    // A rename would replace a write-protected file without asking.
    if (exists && faccessat(AT_FDCWD, path, W_OK, AT_EACCESS) != 0) return fail_system(error);
    output->destination = follow_links(path);
    if (output->destination) output->temporary = malloc(strlen(output->destination) + NAME_BYTES);
    if (!output->temporary) return wt_fail_memory(error);
    if (!create_nameless(output)) WT_TRY(name_temporary(output, error));
    // Not every file system keeps owners and modes, and not every user may set them.
    if (exists) {
        if (fchown(output->descriptor, old.st_uid, old.st_gid) != 0)
            (void)!fchown(output->descriptor, (uid_t)-1, old.st_gid);
        fchmod(output->descriptor, old.st_mode & 0777);
    }
    return WT_OK;
}

wt_status wt_output_write(const wt_output *output, uint64_t offset, const void *bytes, size_t size,
                          wt_error *error) {
    for (size_t done = 0; done < size;) {
        ssize_t count = pwrite(output->descriptor, (const char *)bytes + done, size - done,
                               (off_t)(offset + done));
        if (count < 0 && errno != EINTR) return fail_system(error);
        if (count > 0) done += (size_t)count;
    }
    return WT_OK;
}

wt_status wt_output_close(wt_output *output, wt_error *error) {
    int closed = output->descriptor;
    output->open = !output->named; // a file with no name needs a descriptor to last
    if (output->open && (closed = fcntl(closed, F_DUPFD_CLOEXEC, 0)) < 0) return fail_system(error);
    return close(closed) == 0 ? WT_OK : fail_system(error);
}

wt_status wt_output_commit(wt_output *output, wt_error *error) {
    if (!output->named) {
        if (take_name(output, output->destination)) return WT_OK;
        WT_TRY(name_temporary(output, error));
    }
    if (rename(output->temporary, output->destination) != 0) return fail_system(error);
    output->named = false;
    return WT_OK;
}

void wt_output_release(wt_output *output) {
    if (output->open) close(output->descriptor);
    if (output->named) unlink(output->temporary);
    free(output->temporary);
    free(output->destination);
    *output = (wt_output){0};
}

// A pipe or a terminal, such as /dev/stdout, is written to and not replaced.
static bool is_stream(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && (S_ISFIFO(status.st_mode) || S_ISCHR(status.st_mode));
}

static wt_status write_stream(const char *path, const void *bytes, size_t size, wt_error *error) {
    FILE *stream = fopen(path, "we");
    if (!stream) return fail_system(error);
    bool written = fwrite(bytes, 1, size, stream) == size;
    return fclose(stream) == 0 && written ? WT_OK : fail_system(error);
}

wt_status wt_file_check_output(const char *path, wt_error *error) {
    if (is_stream(path)) return WT_OK;
    wt_output output;
    wt_status status = wt_output_begin(&output, path, error);
    wt_output_release(&output);
    return wt_error_context(error, status, "%s", path);
}

wt_status wt_file_save(const char *path, const void *bytes, size_t size, wt_error *error) {
    if (is_stream(path))
        return wt_error_context(error, write_stream(path, bytes, size, error), "%s", path);
    wt_output output;
    wt_status status = wt_output_begin(&output, path, error);
    if (status == WT_OK) status = wt_output_write(&output, 0, bytes, size, error);
    if (status == WT_OK) status = wt_output_close(&output, error);
    if (status == WT_OK) status = wt_output_commit(&output, error);
    wt_output_release(&output);
    return wt_error_context(error, status, "%s", path);
}

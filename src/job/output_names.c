// The names of the files that a job writes.
#include "job/job.h"
#include "wavetrace/image_file.h"

#include <stdio.h>
#include <string.h>

static wt_status check_length(int length, const char *path, wt_error *error) {
    if (length >= 0 && length < PATH_MAX) return WT_OK;
    return wt_fail(error, WT_ERROR_LIMIT, "%.200s...: the path is too long", path);
}

wt_status wt_path_set(wt_path *path, const char *text, wt_error *error) {
    return check_length(snprintf(path->text, PATH_MAX, "%s", text), text, error);
}

wt_status wt_path_add_infix(const char *path, const char *infix, const char *extension,
                            wt_path *result, wt_error *error) {
    const char *dot = strrchr(path, '.');
    if (!dot) dot = strchr(path, '\0');
    return check_length(snprintf(result->text, PATH_MAX, "%.*s.%s%s", (int)(dot - path), path,
                                 infix, extension ? extension : dot),
                        path, error);
}

const char *wt_find_frame_marks(const char *path, size_t *count) {
    const char *last = strrchr(path, '#');
    if (!last || strchr(last, '/')) return NULL;
    const char *first = last;
    while (first > path && first[-1] == '#') first--;
    *count = (size_t)(last - first) + 1;
    return first;
}

wt_status wt_output_path(const wt_options *options, uint32_t frame, bool partial, wt_path *path,
                         wt_error *error) {
    const char *pattern = options->output;
    size_t digits = 0;
    bool numbered = options->frames.count || options->turntable || options->camera_path;
    const char *marks = numbered ? wt_find_frame_marks(pattern, &digits) : NULL;
    wt_path whole;
    int length = marks ? snprintf(whole.text, PATH_MAX, "%.*s%0*u%s", (int)(marks - pattern),
                                  pattern, (int)digits, frame, marks + digits)
                       : snprintf(whole.text, PATH_MAX, "%s", pattern);
    WT_TRY(check_length(length, pattern, error));
    if (partial) return wt_path_add_infix(whole.text, "partial", NULL, path, error);
    *path = whole;
    return WT_OK;
}

bool wt_output_is_8_bit(const char *path) {
    wt_image_format format;
    return wt_image_format_of(path, &format, NULL) == WT_OK &&
           (format == WT_IMAGE_PNG || format == WT_IMAGE_JPEG);
}

bool wt_is_same_file(const char *a, const char *b) {
    char real_a[PATH_MAX], real_b[PATH_MAX];
    return b && realpath(a, real_a) && realpath(b, real_b) && strcmp(real_a, real_b) == 0;
}

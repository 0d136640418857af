#include "job/fingerprint.h"

#include "base/hash.h"
#include "base/parallel.h"
#include "io/import.h"
#include "job/overrides.h"

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

enum { CHUNK_BYTES = 1 << 20 };

typedef struct hashing {
    const uint8_t *bytes;
    atomic_uint_fast64_t sum;
} hashing;

static void hash_chunk(void *context, size_t begin, size_t end) {
    hashing *h = context;
    h->sum += wt_hash_bytes(begin + 1, h->bytes + begin, end - begin);
}

uint64_t wt_fingerprint_bytes(const void *bytes, size_t size) {
    hashing h = {bytes, 0};
    wt_parallel_for(size, CHUNK_BYTES, hash_chunk, &h);
    return h.sum ? h.sum : 1;
}

wt_status wt_fingerprint_file(const char *path, uint64_t *hash, wt_error *error) {
    wt_file file;
    wt_status status = wt_file_open(path, &file, NULL);
    *hash = status == WT_OK ? wt_fingerprint_bytes(file.bytes, file.size) : 0;
    wt_file_close(&file);
    return status == WT_ERROR_OUT_OF_MEMORY ? wt_fail_memory(error) : WT_OK;
}

uint64_t wt_fingerprint_text(uint64_t hash, const char *text) {
    return wt_hash_bytes(hash, text, strlen(text) + 1);
}

uint64_t wt_fingerprint_place(const char *path) {
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%.*s.", (int)(name - path), path);
    struct stat facts;
    if (stat(folder, &facts) != 0) return wt_fingerprint_text(1, path);
    return wt_fingerprint_text(wt_hash_word(wt_hash_word(1, facts.st_dev), facts.st_ino), name);
}

uint64_t wt_fingerprint_options(const wt_options *options, wt_option_filter *counts) {
    wt_options defaults = wt_options_defaults(WT_COMMAND_RENDER);
    uint64_t sum = 0;
    const wt_option *option;
    for (uint32_t i = 0; (option = wt_option_at(i)); i++) {
        if (!(option->commands & WT_COMMAND_RENDER) || !counts(option)) continue;
        char value[PATH_MAX], usual[PATH_MAX];
        wt_options_format(options, option, value, sizeof value);
        wt_options_format(&defaults, option, usual, sizeof usual);
        if (wt_option_input(options, option)) snprintf(value, sizeof value, "a file");
        if (strcmp(value, usual) != 0)
            sum += wt_fingerprint_text(wt_fingerprint_text(1, option->name), value);
    }
    for (int i = 0; i < WT_MAX_VARIANTS - 1 && options->load.earlier_variants[i]; i++)
        sum = wt_fingerprint_text(sum, options->load.earlier_variants[i]);
    return sum;
}

// `names` has a space before and after each.
static bool is_among(const wt_option *option, const char *names) {
    char word[64];
    snprintf(word, sizeof word, " %s ", option->name);
    return strstr(names, word) != NULL;
}

bool wt_option_shapes_sums(const wt_option *option) {
    return option->group != WT_GROUP_DEVICE &&
           !is_among(option, " output stats quiet half write-camera tonemap exposure denoiser spp "
                             "time-limit checkpoint checkpoint-interval asset-root strict "
                             "macro-tiles pool-size profile ");
}

bool wt_option_shapes_frames(const wt_option *option) {
    return option->group != WT_GROUP_DEVICE &&
           !is_among(option,
                     " stats quiet checkpoint checkpoint-interval macro-tiles pool-size profile ");
}

bool wt_option_shapes_picture(const wt_option *option) {
    return wt_option_shapes_sums(option) && option->group != WT_GROUP_SPEED &&
           !is_among(option, " aov sample-offset ");
}

const char *wt_option_input(const wt_options *options, const wt_option *option) {
    if (option->type != WT_OPTION_TEXT || strncmp(option->value_name, "FILE", 4) != 0 ||
        (option->group != WT_GROUP_SCENE && option->group != WT_GROUP_LIGHTING &&
         option->group != WT_GROUP_CAMERA))
        return NULL;
    const char *text = *(const char *const *)((const char *)options + option->offset);
    return text && (text != options->environment || wt_environment_is_file(text)) ? text : NULL;
}

static int compare_paths(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

wt_status wt_job_inputs(const wt_job *job, wt_path_list *paths, wt_error *error) {
    uint32_t references = wt_asset_count(job->asset, WT_ASSET_FILES);
    if (!wt_array_reserve(paths, (size_t)references + 1)) return wt_fail_memory(error);
    const char **items = paths->items;
    items[0] = job->path;
    for (uint32_t i = 0; i < references; i++)
        items[i + 1] = wt_asset_item(job->asset, WT_ASSET_FILES, i);
    qsort(items + 1, references, sizeof *items, compare_paths);
    paths->count = 1;
    for (uint32_t i = 1; i <= references; i++)
        if (i == 1 || strcmp(items[i], items[paths->count - 1]) != 0)
            items[paths->count++] = items[i];
    const wt_option *option;
    for (uint32_t i = 0; (option = wt_option_at(i)); i++) {
        const char *path = wt_option_input(&job->options, option);
        if (path && !wt_array_push(paths, path)) return wt_fail_memory(error);
    }
    const char *texture;
    for (size_t i = 0; (texture = wt_overrides_input(job->overrides, i)); i++)
        if (!wt_array_push(paths, texture)) return wt_fail_memory(error);
    return WT_OK;
}

wt_status wt_fingerprint_inputs(const wt_job *job, uint64_t *hash, wt_error *error) {
    wt_path_list paths = {0};
    wt_status status = wt_job_inputs(job, &paths, error);
    *hash = 0;
    for (size_t i = 0; i < paths.count && status == WT_OK; i++) {
        // Names tell apart two textures that have changed places. The scene's own means nothing.
        const char *slash = strrchr(paths.items[i], '/'),
                   *name = slash ? slash + 1 : paths.items[i];
        uint64_t contents;
        status = wt_fingerprint_file(paths.items[i], &contents, error);
        *hash += wt_fingerprint_text(contents, i ? name : "");
    }
    free(paths.items);
    return status;
}

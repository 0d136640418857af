// The accounts of a load: its lists, the expansion limit and progress.
#include "base/error.h"
#include "io/import_state.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void wt_make_printable(char *text) {
    for (; *text; text++)
        if ((unsigned char)*text < ' ' || *text == 0x7f) *text = '?';
}

// Drops the last character of a text that was cut short, since part of it may be missing.
static void drop_last_character(char *text, size_t length) {
    while (length && (text[length - 1] & 0xc0) == 0x80) length--;
    text[length ? length - 1 : 0] = '\0';
}

// The list keeps the lines that sort first, so the order of threads cannot change it.
static void insert_ignored(struct wt_import_state *state, const char *line) {
    wt_names *lines = &state->lists[WT_ASSET_IGNORED];
    size_t at = 0;
    for (size_t end = lines->count; at < end;) {
        size_t middle = (at + end) / 2;
        int order = strverscmp(lines->items[middle], line);
        if (order == 0) return;
        if (order < 0)
            at = middle + 1;
        else
            end = middle;
    }
    char *copy = strdup(line);
    if (!copy || !wt_array_push(lines, NULL)) {
        free(copy);
        state->out_of_memory = true;
        return;
    }
    memmove(lines->items + at + 1, lines->items + at, (lines->count - 1 - at) * sizeof(char *));
    lines->items[at] = copy;
    if (lines->count <= WT_MAX_IGNORED) return;
    free(lines->items[--lines->count]);
    state->more_ignored = true;
}

void wt_import_ignore(wt_import *import, const char *format, ...) {
    char line[768];
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    if (length >= (int)sizeof line) drop_last_character(line, sizeof line - 1);
    wt_make_printable(line);
    pthread_mutex_lock(&import->state->mutex);
    insert_ignored(import->state, line);
    pthread_mutex_unlock(&import->state->mutex);
}

wt_status wt_import_list(wt_import *import, wt_asset_list list, const char *name, wt_error *error) {
    char *copy = strdup(name ? name : "");
    pthread_mutex_lock(&import->state->mutex);
    bool added = copy && wt_array_push(&import->state->lists[list], copy);
    pthread_mutex_unlock(&import->state->mutex);
    if (added) return WT_OK;
    free(copy);
    return wt_fail_memory(error);
}

wt_status wt_import_nodes(wt_import *import, wt_asset_node *nodes, uint32_t count,
                          wt_error *error) {
    wt_nodes *kept = import->state->nodes;
    for (kept->items = nodes; kept->count < count; kept->count++) {
        const char **name = &nodes[kept->count].name;
        *name = strdup(*name ? *name : "");
        if (!*name) return wt_fail_memory(error);
    }
    return WT_OK;
}

wt_status wt_import_choose(wt_import *import, wt_asset_list list, size_t *index, wt_error *error) {
    const struct {
        const char *kind, *choice;
    } wanted[WT_ASSET_LIST_COUNT] = {
        [WT_ASSET_SCENES] = {"scene", import->options.scene},
        [WT_ASSET_VARIANTS] = {"variant", import->options.variant},
        [WT_ASSET_ANIMATIONS] = {"animation", import->options.animation},
    };
    const char *choice = wanted[list].choice;
    if (!choice) return WT_OK;
    const wt_names *names = &import->state->lists[list];
    size_t found = 0;
    while (found < names->count && strcmp(names->items[found], choice) != 0) found++;
    if (found == names->count && *choice && !choice[strspn(choice, "0123456789")])
        found = strtoull(choice, NULL, 10);
    if (found < names->count) {
        *index = found;
        return WT_OK;
    }
    char known[600] = "none";
    for (size_t i = 0, used = 0; i < names->count && used < sizeof known; i++)
        used += (size_t)snprintf(known + used, sizeof known - used, "%s %zu \"%s\"",
                                 i ? "," : wanted[list].kind, i, names->items[i]);
    return wt_fail(error, WT_ERROR_NOT_FOUND, "there is no %s \"%s\"; the file has %s",
                   wanted[list].kind, choice, known);
}

wt_status wt_import_claim(wt_import *import, uint64_t count, uint64_t size, wt_error *error) {
    uint64_t read = atomic_load(&import->state->read_bytes);
    uint64_t limit = WT_EXPANSION_ALLOWANCE + WT_MAX_EXPANSION_RATIO * read;
    if ((!size || count <= limit / size) &&
        atomic_fetch_add(&import->state->claimed_bytes, count * size) + count * size <= limit)
        return WT_OK;
    return wt_fail(error, WT_ERROR_LIMIT,
                   "%llu bytes of files would expand past the limit of %llu MiB (%llu MiB plus %d "
                   "times their size)",
                   (unsigned long long)read, (unsigned long long)(limit >> 20),
                   (unsigned long long)(WT_EXPANSION_ALLOWANCE >> 20), WT_MAX_EXPANSION_RATIO);
}

void wt_import_expect(wt_import *import, uint64_t work) {
    pthread_mutex_lock(&import->state->mutex);
    import->state->expected_work += work;
    pthread_mutex_unlock(&import->state->mutex);
}

wt_status wt_import_advance(wt_import *import, uint64_t work, wt_error *error) {
    struct wt_import_state *state = import->state;
    wt_progress progress = import->options.progress;
    if (!progress.report) return WT_OK;
    pthread_mutex_lock(&state->mutex);
    state->done_work += work;
    double fraction = (double)state->done_work / (double)WT_MAX(state->expected_work, 1);
    state->reported = WT_CLAMP(fraction, state->reported, 1);
    bool cancelled = state->cancelled || !progress.report(progress.user, state->reported);
    state->cancelled = cancelled;
    pthread_mutex_unlock(&state->mutex);
    return cancelled ? wt_fail(error, WT_ERROR_CANCELLED, "loading was cancelled") : WT_OK;
}

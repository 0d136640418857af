#include "job/batch_list.h"

#include "base/json.h"
#include "job/fingerprint.h"

#include <stdio.h>
#include <string.h>

enum { MAX_LINE_BYTES = 1 << 16, MAX_JOBS = 10000000 };

static wt_status keep_line(wt_batch_lines *lines, const char *text, size_t length, size_t number,
                           wt_error *error) {
    size_t mark = length >= 3 && !memcmp(text, "\xef\xbb\xbf", 3) ? 3 : 0;
    if (mark + strspn(text + mark, " \t") == length) return WT_OK;
    if (!lines->count && text[mark + strspn(text + mark, " \t")] == '[')
        return wt_fail(error, WT_ERROR_INVALID_DATA,
                       "it is a JSON array; write one object a line, as `jq -c '.[]'` does");
    if (lines->count == MAX_JOBS)
        return wt_fail(error, WT_ERROR_LIMIT, "it has more than %d jobs", MAX_JOBS);
    if (!wt_array_reserve(lines, lines->count + 1)) return wt_fail_memory(error);
    char *copy = wt_duplicate(text + mark, length - mark, 1);
    if (!copy) return wt_fail_memory(error);
    lines->items[lines->count++] = (wt_batch_line){copy, length - mark, number};
    return WT_OK;
}

static wt_status read_lines(FILE *file, wt_batch_lines *lines, wt_error *error) {
    char text[MAX_LINE_BYTES + 1];
    int c = 0;
    for (size_t number = 1; c != EOF; number++) {
        size_t length = 0;
        while ((c = getc_unlocked(file)) != EOF && c != '\n' && c != '\r') {
            if (length == MAX_LINE_BYTES)
                return wt_fail(error, WT_ERROR_LIMIT, "line %zu is longer than %d bytes", number,
                               MAX_LINE_BYTES);
            text[length++] = (char)c;
        }
        if (c == '\r' && (c = getc_unlocked(file)) != '\n' && c != EOF) ungetc(c, file);
        if (ferror(file)) return wt_fail_system(error, "cannot read");
        text[length] = '\0';
        if (number == 1 && !strncmp(text, "\xff\xfe", 2))
            return wt_fail(error, WT_ERROR_INVALID_DATA, "it is UTF-16; save it as UTF-8");
        WT_TRY(keep_line(lines, text, length, number, error));
    }
    return WT_OK;
}

wt_status wt_batch_lines_read(const char *path, wt_batch_lines *lines, wt_error *error) {
    FILE *file = fopen(path, "re");
    if (!file) return wt_error_context(error, wt_fail_system(error, "cannot read"), "%s", path);
    wt_status status = read_lines(file, lines, error);
    fclose(file);
    return wt_error_context(error, status, "%s", path);
}

void wt_batch_lines_release(wt_batch_lines *lines) {
    for (size_t i = 0; i < lines->count; i++) free(lines->items[i].text);
    free(lines->items);
    *lines = (wt_batch_lines){0};
}

static bool print_scalar(const json_t *value, FILE *text) {
    if (json_is_string(value)) return fputs(json_string_value(value), text) >= 0;
    return (json_is_number(value) || json_is_boolean(value)) &&
           json_dumpf(value, text, JSON_ENCODE_ANY) == 0;
}

// The value as the command line would give it: [1, 2, 3] becomes 1,2,3.
static wt_status spell(wt_batch_request *request, const char *key, const json_t *value,
                       char separator, const char **spelling, wt_error *error) {
    char *text = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&text, &length);
    if (!stream) return wt_fail_memory(error);
    wt_json_watch();
    bool good = json_is_array(value) || print_scalar(value, stream);
    for (size_t i = 0; good && i < json_array_size(value); i++)
        good = (!i || putc(separator, stream) != EOF) &&
               print_scalar(json_array_get(value, i), stream);
    bool whole = wt_json_unwatch(WT_OK, NULL) == WT_OK && !ferror(stream);
    json_t *kept = fclose(stream) == 0 && whole ? json_string(text) : NULL;
    free(text);
    if (json_array_append_new(request->texts, kept) != 0) return wt_fail_memory(error);
    *spelling = json_string_value(kept);
    if (good) return WT_OK;
    return wt_fail(error, WT_ERROR_INVALID_DATA,
                   "\"%s\" takes text, a number, true, false or a list of those", key);
}

static wt_status set_option(wt_batch_request *request, const wt_option *option, const json_t *value,
                            wt_error *error) {
    char separator = option->type == WT_OPTION_SIZE     ? 'x'
                     : option->type == WT_OPTION_FRAMES ? ':'
                                                        : ',';
    const char *text;
    WT_TRY(spell(request, option->name, value, separator, &text, error));
    return wt_options_set(&request->options, WT_COMMAND_RENDER, option->name, text, error);
}

static wt_status set_key(wt_batch_request *request, const char *key, const json_t *value,
                         wt_error *error) {
    // "scene" is the file here, so the choice among the file's scenes needs another key.
    char name[64];
    snprintf(name, sizeof name, "%s", strcmp(key, "subscene") == 0 ? "scene" : key);
    for (char *c = name; (c = strchr(c, '_'));) *c = '-';
    const wt_option *option = wt_option_find(WT_COMMAND_RENDER, name);
    if (!option) return wt_fail(error, WT_ERROR_INVALID_DATA, "unknown key \"%.200s\"", key);
    if (json_is_null(value)) return WT_OK;
    if (option->group == WT_GROUP_DEVICE)
        return wt_fail(error, WT_ERROR_INVALID_DATA,
                       "one device serves all jobs: give --%s on the command line", name);
    if (strcmp(name, "variant") != 0 || !json_is_array(value))
        return set_option(request, option, value, error);
    for (size_t i = 0; i < json_array_size(value); i++)
        WT_TRY(set_option(request, option, json_array_get(value, i), error));
    return WT_OK;
}

wt_status wt_batch_request_parse(const wt_batch_line *line, const wt_options *defaults,
                                 wt_batch_request *request, wt_error *error) {
    *request = (wt_batch_request){.options = *defaults, .texts = json_array()};
    request->options.mpi = false; // a job is one rank's
    request->options.cluster = NULL;
    json_error_t fault;
    json_t *object;
    WT_TRY(wt_json_parse(line->text, line->length, JSON_REJECT_DUPLICATES, &object, &fault, error));
    if (!object)
        return wt_fail(error, WT_ERROR_INVALID_DATA, "not JSON, at column %d: %s", fault.column,
                       fault.text);
    if (json_array_append_new(request->texts, object) != 0) return wt_fail_memory(error);
    request->scene = json_string_value(json_object_get(object, "scene"));
    const char *key;
    json_t *value;
    json_object_foreach(object, key, value) {
        if (strcmp(key, "scene") != 0) WT_TRY(set_key(request, key, value, error));
    }
    if (!request->scene || !request->options.output)
        return wt_fail(error, WT_ERROR_INVALID_DATA,
                       "a job is an object with at least the paths \"scene\" and \"output\"");
    return wt_options_check(&request->options, WT_COMMAND_RENDER, error);
}

void wt_batch_request_release(wt_batch_request *request) {
    json_decref(request->texts);
    *request = (wt_batch_request){0};
}

static bool shapes_files(const wt_option *option) {
    return option->group != WT_GROUP_DEVICE && strcmp(option->name, "quiet") != 0;
}

uint64_t wt_batch_request_key(const wt_batch_request *request) {
    uint64_t key = wt_fingerprint_options(&request->options, shapes_files);
    const wt_option *option;
    for (uint32_t i = 0; (option = wt_option_at(i)); i++) {
        const char *path = wt_option_input(&request->options, option);
        if (path) key = wt_fingerprint_text(key, path);
    }
    return wt_fingerprint_text(key, request->scene);
}

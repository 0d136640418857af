#include "io/obj/statement.h"

#include "base/error.h"

#include <string.h>

typedef WT_ARRAY(char) buffer;

static bool is_continued(wt_text line) {
    return line.at < line.end && line.end[-1] == '\\';
}

static wt_status join_lines(wt_text *text, wt_text *line, buffer *joined, wt_error *error) {
    joined->count = 0;
    for (bool more = true; more; *line = more ? wt_text_trim(wt_text_take_line(text)) : *line) {
        more = is_continued(*line);
        size_t size = wt_text_size(*line) - more;
        if (!wt_array_reserve(joined, joined->count + size + 1)) return wt_fail_memory(error);
        memcpy(joined->items + joined->count, line->at, size);
        joined->count += size;
        joined->items[joined->count++] = ' ';
    }
    *line = wt_text_trim((wt_text){joined->items, joined->items + joined->count});
    return WT_OK;
}

wt_status wt_read_statements(const wt_file *file, wt_text text, wt_statement_reader *read,
                             void *context, wt_error *error) {
    buffer joined = {0};
    wt_status status = WT_OK;
    const char *start = text.at;
    while (status == WT_OK && wt_text_skip_space(&text)) {
        start = text.at;
        wt_text line = wt_text_trim(wt_text_take_line(&text));
        if (*start == '#') continue; // even one that ends in a backslash, as Windows paths do
        if (is_continued(line)) status = join_lines(&text, &line, &joined, error);
        wt_text keyword = wt_text_take_word(&line);
        if (status == WT_OK && keyword.at < keyword.end)
            status = read(context, keyword, line, error);
    }
    free(joined.items);
    return wt_model_line_context(file, start, status, error);
}

wt_text wt_statement_unquote(wt_text text) {
    text = wt_text_trim(text);
    bool quoted = wt_text_size(text) >= 2 && *text.at == '"' && text.end[-1] == '"';
    return quoted ? (wt_text){text.at + 1, text.end - 1} : text;
}

wt_status wt_statement_check_text(wt_text text, wt_error *error) {
    if (!memchr(text.at, 0, WT_MIN(wt_text_size(text), 8))) return WT_OK;
    return wt_fail(error, WT_ERROR_INVALID_DATA,
                   "it is binary or UTF-16; it must be ASCII or UTF-8 text");
}

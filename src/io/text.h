// Scanning text that is not null-terminated, whatever the locale.
#ifndef WT_IO_TEXT_H
#define WT_IO_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// What is left to read. The `take` calls advance `at`.
typedef struct wt_text {
    const char *at, *end;
} wt_text;

// The arguments of a "%.*s" that quotes the start of `text` in a message.
#define WT_TEXT_QUOTE(text) (int)(wt_text_size(text) < 60 ? wt_text_size(text) : 60), (text).at

static inline size_t wt_text_size(wt_text text) {
    return (size_t)(text.end - text.at);
}

// Control characters count too, so a stray CR, NUL or end-of-file mark does no harm.
static inline bool wt_is_space(char c) {
    return (unsigned char)c <= ' ';
}

// False if nothing else is left.
static inline bool wt_text_skip_space(wt_text *text) {
    while (text->at < text->end && wt_is_space(*text->at)) text->at++;
    return text->at < text->end;
}

// Empty if nothing is left.
static inline wt_text wt_text_take_word(wt_text *text) {
    wt_text_skip_space(text);
    const char *start = text->at;
    while (text->at < text->end && !wt_is_space(*text->at)) text->at++;
    return (wt_text){start, text->at};
}

// A file's contents without a UTF-8 byte order mark.
wt_text wt_text_open(const void *bytes, size_t size);
// Takes a line and its LF, CRLF or CR, and returns it without that.
wt_text wt_text_take_line(wt_text *text);
wt_text wt_text_trim(wt_text text);
// Whether `text` is `word`, in any letter case.
bool wt_text_is(wt_text text, const char *word);
// The line of `text` that holds `at`, from 1.
size_t wt_text_line_number(wt_text text, const char *at);

// Both skip spaces first, and then take nothing if they fail. A number is a whole word, and may be
// infinite or NaN. An integer ends at its last digit.
bool wt_text_take_number(wt_text *text, double *value);
bool wt_text_take_integer(wt_text *text, int64_t *value);

#endif

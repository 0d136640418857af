#include "io/text.h"

#include <locale.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

wt_text wt_text_open(const void *bytes, size_t size) {
    const char *at = size ? bytes : "";
    return (wt_text){size >= 3 && !memcmp(at, "\xEF\xBB\xBF", 3) ? at + 3 : at, at + size};
}

wt_text wt_text_take_line(wt_text *text) {
    // A search bounded by a window stays linear in a file that has only one kind of line end.
    enum { WINDOW = 256 };
    const char *start = text->at, *stop = NULL, *at = start;
    while (!stop && at < text->end) {
        size_t size = text->end - at < WINDOW ? (size_t)(text->end - at) : WINDOW;
        const char *feed = memchr(at, '\n', size);
        stop = memchr(at, '\r', feed ? (size_t)(feed - at) : size);
        if (!stop) stop = feed;
        at += size;
    }
    if (!stop) return (wt_text){start, text->at = text->end};
    text->at = stop + (*stop == '\r' && stop + 1 < text->end && stop[1] == '\n' ? 2 : 1);
    return (wt_text){start, stop};
}

wt_text wt_text_trim(wt_text text) {
    wt_text_skip_space(&text);
    while (text.at < text.end && wt_is_space(text.end[-1])) text.end--;
    return text;
}

static int lower(char c) {
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

bool wt_text_is(wt_text text, const char *word) {
    while (text.at < text.end && *word && lower(*text.at) == lower(*word)) text.at++, word++;
    return text.at == text.end && !*word;
}

size_t wt_text_line_number(wt_text text, const char *at) {
    size_t number = 1;
    while (wt_text_take_line(&text).end < at && text.at <= at && text.at < text.end) number++;
    return number;
}

static const char *take_sign(const char *at, const char *end, bool *negative) {
    *negative = at < end && *at == '-';
    return at < end && (*at == '-' || *at == '+') ? at + 1 : at;
}

// `value` wraps after 19 digits.
static const char *take_digits(const char *at, const char *end, uint64_t *value) {
    uint64_t sum = *value;
    for (; at < end && (unsigned char)(*at - '0') < 10; at++)
        sum = sum * 10 + (uint64_t)(*at - '0');
    *value = sum;
    return at;
}

bool wt_text_take_integer(wt_text *text, int64_t *value) {
    wt_text_skip_space(text);
    bool negative;
    uint64_t digits = 0;
    const char *first = take_sign(text->at, text->end, &negative);
    const char *stop = take_digits(first, text->end, &digits);
    if (stop == first || stop - first > 18) return false;
    *value = negative ? -(int64_t)digits : (int64_t)digits;
    text->at = stop;
    return true;
}

static locale_t c_locale;

static void make_c_locale(void) {
    c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

static bool take_unusual_number(wt_text *text, double *value) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_c_locale);
    wt_text rest = *text, word = wt_text_take_word(&rest);
    char copy[400], *stop;
    size_t size = wt_text_size(word);
    if (!c_locale || !size || size >= sizeof copy) return false;
    memcpy(copy, word.at, size);
    copy[size] = '\0';
    double parsed = strtod_l(copy, &stop, c_locale);
    // Microsoft's C library used to print 1.#QNAN, -1.#IND and 1.#INF.
    if (stop > copy && stop[-1] == '.' && *stop == '#')
        parsed = NAN;
    else if (*stop)
        return false;
    *value = parsed;
    *text = rest;
    return true;
}

// strtod would take most of the time to load a mesh. Up to 19 digits and one exact power of ten
// give a double within two roundings, which is far finer than the float that it becomes.
bool wt_text_take_number(wt_text *text, double *value) {
    static const double powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                    1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                    1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    if (!wt_text_skip_space(text)) return false;
    bool negative;
    uint64_t digits = 0;
    const char *end = text->end, *first = take_sign(text->at, end, &negative);
    const char *at = take_digits(first, end, &digits);
    int64_t count = at - first, exponent = 0;
    if (at < end && *at == '.') {
        first = at + 1;
        at = take_digits(first, end, &digits);
        count += at - first;
        exponent = first - at;
    }
    if (end - at > 1 && (*at == 'e' || *at == 'E') && !wt_is_space(at[1])) {
        wt_text rest = {at + 1, end};
        int64_t power;
        if (!wt_text_take_integer(&rest, &power)) return false;
        exponent += power;
        at = rest.at;
    }
    if (!count || count > 19 || exponent < -22 || exponent > 22 || (at < end && !wt_is_space(*at)))
        return take_unusual_number(text, value);
    double size =
        exponent < 0 ? (double)digits / powers[-exponent] : (double)digits * powers[exponent];
    *value = negative ? -size : size;
    text->at = at;
    return true;
}

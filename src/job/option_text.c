// Options to and from text.
#include "job/job.h"
#include "job/preset.h"

#include <locale.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

_Static_assert(offsetof(wt_render_settings, height) ==
                   offsetof(wt_render_settings, width) + sizeof(uint32_t),
               "a size is two neighbouring fields");
_Static_assert(sizeof(wt_tonemap) == sizeof(uint32_t), "a choice is stored as a uint32_t");

static locale_t c_locale;

static void make_c_locale(void) {
    c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

// The host program may have set a locale with a decimal comma. Returns what to go back to.
static locale_t use_c_locale(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_c_locale);
    return uselocale(c_locale);
}

bool wt_parse_numbers(const char *text, const char *separators, double *numbers, int count) {
    locale_t before = use_c_locale();
    bool good = true;
    for (int i = 0; good && i < count; i++) {
        char *end;
        numbers[i] = strtod(text, &end);
        good = end != text && isfinite(numbers[i]);
        end += strspn(end, " ");
        good = good && (i + 1 == count ? !*end : *end && strchr(separators, *end));
        text = end + 1;
    }
    uselocale(before);
    return good;
}

static bool parse_in_range(const wt_option *option, const char *text, const char *separators,
                           bool whole, double *numbers, int count) {
    if (!wt_parse_numbers(text, separators, numbers, count)) return false;
    for (int i = 0; i < count; i++)
        if (numbers[i] < option->lowest || numbers[i] > option->highest ||
            (whole && numbers[i] != floor(numbers[i])))
            return false;
    return true;
}

static bool parse_choice(const wt_option *option, const char *text, size_t length,
                         uint32_t *index) {
    for (uint32_t i = 0; option->choices[i]; i++)
        if (strlen(option->choices[i]) == length &&
            !strncasecmp(option->choices[i], text, length)) {
            *index = i;
            return true;
        }
    return false;
}

static bool parse_choices(const wt_option *option, const char *text, uint32_t *field) {
    uint32_t bits = 0, index;
    do {
        text += strspn(text, " ");
        size_t length = strcspn(text, ",");
        if (!parse_choice(option, text, length, &index)) return false;
        bits |= 1u << index;
        text += length;
    } while (*text++);
    *field = bits;
    return true;
}

static bool parse(const wt_option *option, const char *text, void *field) {
    double n[3];
    switch (option->type) {
    case WT_OPTION_FLAG:
        if (strcmp(text, "true") != 0 && strcmp(text, "false") != 0) return false;
        *(bool *)field = *text == 't';
        return true;
    case WT_OPTION_INTEGER:
        if (!parse_in_range(option, text, "", true, n, 1)) return false;
        *(uint32_t *)field = (uint32_t)n[0];
        return true;
    case WT_OPTION_FLOAT:
        if (!parse_in_range(option, text, "", false, n, 1)) return false;
        *(float *)field = (float)n[0];
        return true;
    case WT_OPTION_DOUBLE:
    case WT_OPTION_POINT: {
        int count = option->type == WT_OPTION_POINT ? 3 : 1;
        if (!parse_in_range(option, text, ",", false, n, count)) return false;
        memcpy(field, n, count * sizeof *n);
        return true;
    }
    case WT_OPTION_TEXT:
        if (!*text) return false;
        *(const char **)field = text;
        return true;
    case WT_OPTION_CHOICE: return parse_choice(option, text, strlen(text), field);
    case WT_OPTION_CHOICES: return parse_choices(option, text, field);
    case WT_OPTION_SIZE:
        if (!parse_in_range(option, text, "xX", true, n, 2)) return false;
        memcpy(field, (uint32_t[]){(uint32_t)n[0], (uint32_t)n[1]}, 2 * sizeof(uint32_t));
        return true;
    case WT_OPTION_EXPOSURE:
        if (strcasecmp(text, "auto") == 0)
            *(wt_exposure *)field = (wt_exposure){WT_SWITCH_ON, 0};
        else if (parse_in_range(option, text, "", false, n, 1))
            *(wt_exposure *)field = (wt_exposure){WT_SWITCH_OFF, (float)n[0]};
        else
            return false;
        return true;
    case WT_OPTION_FRAMES:
        if (!parse_in_range(option, text, ":", true, n, 2) || n[1] < n[0]) return false;
        *(wt_frames *)field = (wt_frames){(uint32_t)n[0], (uint32_t)(n[1] - n[0]) + 1};
        return true;
    }
    return false;
}

static void join_choices(const wt_option *option, uint32_t bits, const char *separator, char *text,
                         size_t capacity) {
    size_t length = 0;
    for (uint32_t i = 0; option->choices[i] && length < capacity; i++)
        if (bits >> i & 1)
            length += snprintf(text + length, capacity - length, "%s%s", length ? separator : "",
                               option->choices[i]);
}

static wt_status refuse(const wt_option *option, const char *text, wt_error *error) {
    static const char *const forms[] = {
        [WT_OPTION_FLAG] = "true or false",
        [WT_OPTION_INTEGER] = "a whole number",
        [WT_OPTION_FLOAT] = "a number",
        [WT_OPTION_DOUBLE] = "a number",
        [WT_OPTION_TEXT] = "a value",
        [WT_OPTION_CHOICE] = "one of",
        [WT_OPTION_CHOICES] = "a list from",
        [WT_OPTION_SIZE] = "WIDTHxHEIGHT, each",
        [WT_OPTION_POINT] = "X,Y,Z, each",
        [WT_OPTION_EXPOSURE] = "auto, or a number",
        [WT_OPTION_FRAMES] = "FIRST:LAST in rising order, each",
    };
    char detail[512] = "";
    if (option->choices)
        join_choices(option, UINT32_MAX, ", ", detail, sizeof detail);
    else if (option->lowest < option->highest)
        snprintf(detail, sizeof detail, "from %.10g to %.10g", option->lowest, option->highest);
    return wt_fail(error, WT_ERROR_INVALID_ARGUMENT, "--%s takes %s%s%s, not \"%.200s\"",
                   option->name, forms[option->type], *detail ? " " : "", detail, text);
}

// A USD stage takes several variants, so a new one does not replace the last.
static wt_status keep_variant(wt_load_options *load, wt_error *error) {
    for (int i = 0; i < WT_MAX_VARIANTS - 1; i++) {
        if (load->earlier_variants[i]) continue;
        load->earlier_variants[i] = load->variant;
        return WT_OK;
    }
    return wt_fail(error, WT_ERROR_INVALID_ARGUMENT, "--variant may be given only %d times",
                   WT_MAX_VARIANTS);
}

wt_status wt_options_set(wt_options *options, wt_command command, const char *name,
                         const char *text, wt_error *error) {
    const wt_option *option = wt_option_find(command, name);
    if (!option) return wt_fail(error, WT_ERROR_INVALID_ARGUMENT, "unknown option --%s", name);
    if (!text) text = option->type == WT_OPTION_FLAG || option->implied ? "true" : "";
    if (option->implied && strcmp(text, "true") == 0) text = option->implied;
    if (option->implied && strcmp(text, "false") == 0) text = option->choices[0];
    if (*text && option->offset == offsetof(wt_options, load.variant))
        WT_TRY(keep_variant(&options->load, error));
    if (!parse(option, text, (char *)options + option->offset)) return refuse(option, text, error);
    wt_preset_note(options, command, option);
    return WT_OK;
}

// With the fewest digits that read back as the same numbers. Writes nothing for NaN.
static void format_numbers(const double *numbers, int count, bool single, char *text,
                           size_t capacity) {
    size_t length = 0;
    for (int i = 0; i < count && length < capacity && !isnan(numbers[i]); i++) {
        char digits[32];
        for (int precision = 6; precision <= 17; precision++) {
            snprintf(digits, sizeof digits, "%.*g", precision, numbers[i]);
            double back = strtod(digits, NULL);
            if ((single ? (float)back : back) == numbers[i]) break;
        }
        length += snprintf(text + length, capacity - length, "%s%s", i ? "," : "", digits);
    }
}

static void format(const wt_option *option, const void *field, char *text, size_t capacity) {
    const uint32_t *whole = field;
    switch (option->type) {
    case WT_OPTION_FLAG:
        if (*(const bool *)field) snprintf(text, capacity, "true");
        break;
    case WT_OPTION_INTEGER:
        if (*whole <= option->highest) snprintf(text, capacity, "%u", *whole);
        break;
    case WT_OPTION_FLOAT:
        format_numbers(&(double){*(const float *)field}, 1, true, text, capacity);
        break;
    case WT_OPTION_DOUBLE: format_numbers(field, 1, false, text, capacity); break;
    case WT_OPTION_POINT: format_numbers(field, 3, false, text, capacity); break;
    case WT_OPTION_TEXT: {
        const char *value = *(const char *const *)field;
        if (value) snprintf(text, capacity, "%s", value);
        break;
    }
    case WT_OPTION_CHOICE:
        join_choices(option, *whole < 32 ? 1u << *whole : 0, "", text, capacity);
        break;
    case WT_OPTION_CHOICES: join_choices(option, *whole, ",", text, capacity); break;
    case WT_OPTION_SIZE:
        if (whole[0]) snprintf(text, capacity, "%ux%u", whole[0], whole[1]);
        break;
    case WT_OPTION_EXPOSURE: {
        const wt_exposure *exposure = field;
        if (exposure->metered == WT_SWITCH_ON) snprintf(text, capacity, "auto");
        if (exposure->metered == WT_SWITCH_OFF)
            format_numbers(&(double){exposure->stops}, 1, true, text, capacity);
        break;
    }
    case WT_OPTION_FRAMES: {
        const wt_frames *frames = field;
        if (frames->count)
            snprintf(text, capacity, "%u:%u", frames->first, frames->first + frames->count - 1);
        break;
    }
    }
}

bool wt_options_format(const wt_options *options, const wt_option *option, char *text,
                       size_t capacity) {
    if (capacity == 0) return false;
    *text = '\0';
    locale_t before = use_c_locale();
    format(option, (const char *)options + option->offset, text, capacity);
    uselocale(before);
    return *text != '\0';
}

// Reads the variants of --sweep: "name=value,name=value;name=value".
#include "bench.h"

#include <stdlib.h>
#include <string.h>

// The variants point into these until the process ends.
static variant *list;
static char *labels, *settings;

// Ends the first setting of `text` and returns the next, or null. A value may hold commas too, so
// only one before another option's name counts.
static char *cut_setting(char *text) {
    for (char *comma = text; (comma = strchr(comma, ',')); comma++) {
        char *name = comma + 1 + strspn(comma + 1, " "), *end = name + strcspn(name, ",=");
        char after = *end;
        *end = '\0';
        bool starts_setting = after == '=' || wt_option_find(WT_COMMAND_BENCH, name);
        *end = after;
        if (!starts_setting) continue;
        *comma = '\0';
        return name;
    }
    return NULL;
}

static int apply(char *text, wt_options *options) {
    wt_error error;
    for (char *next; text; text = next) {
        next = cut_setting(text);
        const char *name = strsep(&text, "=");
        const wt_option *option = wt_option_find(WT_COMMAND_BENCH, name);
        if (option && option->group != WT_GROUP_CAMERA && option->group != WT_GROUP_SAMPLING &&
            option->group != WT_GROUP_SPEED)
            return console_usage("bench", "--sweep: --%s cannot change within one run", name);
        if (wt_options_set(options, WT_COMMAND_BENCH, name, text, &error) != WT_OK)
            return console_usage("bench", "--sweep: %s", error.message);
    }
    if (wt_options_check(options, WT_COMMAND_BENCH, &error) != WT_OK)
        return console_usage("bench", "--sweep: %s", error.message);
    return EXIT_DONE;
}

int parse_sweep(const wt_options *base, const variant **variants, size_t *count) {
    const char *sweep = base->sweep ? base->sweep : "";
    size_t most = 2;
    for (const char *c = sweep; *c; c++) most += *c == ';';
    *variants = list = calloc(most, sizeof *list);
    labels = strdup(sweep);
    settings = strdup(sweep);
    if (!list || !labels || !settings) return console_fail(&out_of_memory);

    list[0] = (variant){"", *base};
    *count = 1;
    for (char *rest = labels, *label; (label = strsep(&rest, ";"));) {
        label += strspn(label, " \n");
        if (!*label) continue;
        char *text = settings + (label - labels);
        text[strlen(label)] = '\0';
        list[*count] = (variant){label, *base};
        int status = apply(text, &list[(*count)++].options);
        if (status != EXIT_DONE) return status;
    }
    return EXIT_DONE;
}

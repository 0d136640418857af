// Parses a command's arguments with popt, from the library's option table.
#include "cli.h"

#include <popt.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

// popt returns the `val` of each option that it meets: this, or 1 + the index in the table.
enum { HELP = 0x10000 };

// The options point into these until the process ends.
static struct poptOption *rows;
static poptContext context;
static char **values;
static const char **names, **grouped; // each value's option, and the lists that all_values gives
static size_t grouped_count;
static const char **words;

static bool make_rows(wt_command id) {
    uint32_t count = 0;
    while (wt_option_at(count)) count++;
    struct poptOption *row = rows = calloc(count + 2, sizeof *rows);
    if (!rows) return false;
    for (uint32_t i = 0; i < count; i++) {
        const wt_option *option = wt_option_at(i);
        if (!(option->commands & id)) continue;
        *row++ = (struct poptOption){.longName = option->name,
                                     .shortName = short_name(option),
                                     .argInfo = option->type == WT_OPTION_FLAG ? POPT_ARG_NONE
                                                                               : POPT_ARG_STRING,
                                     .val = (int)i + 1};
    }
    *row = (struct poptOption){.longName = "help", .shortName = 'h', .val = HELP};
    return true;
}

static bool is_choice(const wt_option *option, const char *word) {
    for (int i = 0; option->choices[i]; i++)
        if (strcasecmp(word, option->choices[i]) == 0) return true;
    return false;
}

// popt would take whatever follows an option whose value may be left out, the scene too. This
// puts the implied value after each such option that no choice follows, and returns the new count.
static int imply_values(wt_command id, int argc, const char **argv) {
    int count = 0;
    bool is_value = false, ended = false;
    for (int i = 0; i < argc; i++) {
        const char *word = words[count++] = argv[i];
        bool named = !is_value && !ended && strncmp(word, "--", 2) == 0;
        const wt_option *option = named ? wt_option_find(id, word + 2) : NULL;
        ended |= named && !word[2];
        is_value = option && option->type != WT_OPTION_FLAG;
        if (!option || !option->implied || (i + 1 < argc && is_choice(option, argv[i + 1])))
            continue;
        words[count++] = option->implied;
        is_value = false;
    }
    return count;
}

static int check_scenes(const command *c, session *s) {
    s->scenes = poptGetArgs(context);
    while (s->scenes && s->scenes[s->scene_count]) s->scene_count++;
    if (s->scene_count < c->fewest_scenes)
        return console_usage(c->name, "name %s",
                             c->id == WT_COMMAND_BATCH   ? "a file of jobs"
                             : c->id == WT_COMMAND_MERGE ? "the EXR files"
                                                         : "a scene file");
    if (s->scenes && s->scene_count > c->most_scenes)
        return console_usage(c->name, "unexpected argument \"%s\"", s->scenes[c->most_scenes]);
    return EXIT_DONE;
}

bool parse_arguments(const command *c, int argc, const char **argv, session *s, int *status) {
    char **value = values = calloc((size_t)argc, sizeof *values);
    words = calloc(2 * (size_t)argc + 1, sizeof *words);
    names = calloc((size_t)argc, sizeof *names);
    grouped = calloc((size_t)argc, sizeof *grouped);
    if (values && words && names && grouped && make_rows(c->id))
        context = poptGetContext(NULL, imply_values(c->id, argc, argv), words, rows,
                                 POPT_CONTEXT_NO_EXEC);
    if (!value || !context) {
        *status = console_fail(&out_of_memory);
        return false;
    }
    s->options = wt_options_defaults(c->id);
    wt_error error = {0};
    int code;
    while ((code = poptGetNextOpt(context)) > 0 && code != HELP) {
        *value = poptGetOptArg(context);
        const char *name = names[value - values] = wt_option_at((uint32_t)code - 1)->name;
        if (wt_options_set(&s->options, c->id, name, *value++, &error) != WT_OK) break;
    }
    *status = EXIT_DONE;
    if (code == HELP) {
        print_help(c);
        return false;
    }
    if (code == POPT_ERROR_BADOPT)
        *status = console_usage(c->name, "%s: unknown option for %s",
                                poptBadOption(context, POPT_BADOPTION_NOALIAS), c->name);
    else if (code < -1)
        *status = console_usage(c->name, "%s: %s", poptBadOption(context, POPT_BADOPTION_NOALIAS),
                                poptStrerror(code));
    else if (error.status == WT_OK)
        *status = check_scenes(c, s);
    if (*status == EXIT_DONE &&
        (error.status != WT_OK || wt_options_check(&s->options, c->id, &error) != WT_OK))
        *status = console_usage(c->name, "%s", error.message);
    return *status == EXIT_DONE;
}

wt_texts all_values(const char *name) {
    size_t first = grouped_count;
    for (size_t i = 0; names[i]; i++)
        if (strcmp(names[i], name) == 0) grouped[grouped_count++] = values[i];
    return (wt_texts){grouped + first, (uint32_t)(grouped_count - first)};
}

const char *choice_name(const char *name, uint32_t value) {
    return wt_option_find(WT_COMMAND_RENDER, name)->choices[value];
}

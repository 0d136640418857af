#include "command.h"

#include "settings.h"

static void put_word(FILE *line, const char *word) {
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,:/@";
    fputc(' ', line);
    if (*word && !word[strspn(word, plain)]) {
        fputs(word, line);
        return;
    }
    fputc('\'', line);
    for (; *word; word++)
        if (*word == '\'')
            fputs("'\\''", line);
        else
            fputc(*word, line);
    fputc('\'', line);
}

static void put_option(FILE *line, const wt_option *option, const char *value) {
    fprintf(line, " --%s", option->name);
    if (option->type != WT_OPTION_FLAG) put_word(line, value);
}

char *render_command(const char *scene, const wt_options *options) {
    char *text = NULL, value[PATH_MAX];
    size_t length;
    FILE *line = must(open_memstream(&text, &length));
    fputs("wavetrace render", line);
    put_word(line, scene);
    fputs(" -o", line);
    put_word(line, options->output);
    const wt_options defaults = wt_options_defaults(WT_COMMAND_RENDER);
    const wt_option *option;
    for (uint32_t i = 0; (option = wt_option_at(i)); i++) {
        if (!(option->commands & WT_COMMAND_RENDER) ||
            option->offset == offsetof(wt_options, output) ||
            option->offset == offsetof(wt_options, render.edits) ||
            option->offset == offsetof(wt_options, preset) || // what it has set is stated
            !option_differs(options, &defaults, option) ||
            !wt_options_format(options, option, value, sizeof value))
            continue;
        if (option->offset == offsetof(wt_options, load.variant))
            for (int k = 0; k < WT_MAX_VARIANTS - 1; k++)
                if (options->load.earlier_variants[k])
                    put_option(line, option, options->load.earlier_variants[k]);
        put_option(line, option, value);
    }
    fclose(line);
    return must(text);
}

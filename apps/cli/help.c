// The --help of the program and of each command, from the tables of commands and options.
#include "cli.h"

#include <stdio.h>
#include <string.h>

enum { HELP_COLUMN = 30, LINE_WIDTH = 100 };

const char program_usage[] =
    "wavetrace COMMAND [ARGUMENT...]\n"
    "wavetrace --help | --version | --manual | --completion bash|zsh|fish\n";

char short_name(const wt_option *option) {
    return strcmp(option->name, "output") == 0 ? 'o' : '\0';
}

char choice_separator(const wt_option *option) {
    return option->type == WT_OPTION_CHOICES ? ',' : '|';
}

void print_commands(FILE *stream, command_table table) {
    int first_line = (int)strcspn(program_usage, "\n") + 1;
    fprintf(stream, "Usage: %.*s       %s\nA Vulkan path tracer.\n\n", first_line, program_usage,
            program_usage + first_line);
    for (const command *c = table.first; c < table.end; c++)
        fprintf(stream, "  %-9s %s\n", c->name, c->summary);
    fprintf(stream, "\nExamples:\n%s\n`wavetrace COMMAND --help` lists a command's options.\n",
            table.first->examples);
}

// Continues a line that is `column` wide, and wraps at spaces.
static void print_wrapped(const char *text, int column) {
    while (*text) {
        int length = (int)strcspn(text, " ");
        if (column + 1 + length > LINE_WIDTH) column = printf("\n%*s", HELP_COLUMN, "") - 1;
        column += printf(" %.*s", length, text);
        text += length + (text[length] == ' ');
    }
    putchar('\n');
}

static void print_option(const wt_option *option, const wt_options *defaults) {
    int column = printf("  ");
    if (short_name(option)) column += printf("-%c, ", short_name(option));
    column += printf("--%s", option->name);
    if (option->value_name) column += printf(" %s", option->value_name);
    for (int i = 0; option->choices && option->choices[i]; i++) {
        column += printf("%c", i ? choice_separator(option) : ' ');
        if (column + (int)strlen(option->choices[i]) >= LINE_WIDTH)
            column = printf("\n        ") - 1;
        column += printf("%s", option->choices[i]);
    }
    if (column >= HELP_COLUMN) column = printf("\n") - 1;
    printf("%*s", HELP_COLUMN - column, "");

    char value[64], text[512];
    if (wt_options_format(defaults, option, value, sizeof value))
        snprintf(text, sizeof text, "%s [%s]", option->help, value);
    else
        snprintf(text, sizeof text, "%s", option->help);
    print_wrapped(text, HELP_COLUMN);
}

void print_help(const command *c) {
    printf("Usage: wavetrace %s %s\n\n%s. Defaults are in brackets.\n", c->name, c->usage,
           c->summary);
    wt_options defaults = wt_options_defaults(c->id);
    for (wt_option_group group = 0; group < WT_GROUP_COUNT; group++) {
        bool opened = false;
        const wt_option *option;
        for (uint32_t i = 0; (option = wt_option_at(i)); i++) {
            if (option->group != group || !(option->commands & c->id)) continue;
            if (!opened) printf("\n%s:\n", wt_option_group_name(group));
            opened = true;
            print_option(option, &defaults);
        }
    }
    printf("\nExamples:\n%s", c->examples);
}

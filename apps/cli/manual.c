// The man page, from the tables of commands and options.
#include "cli.h"

#include <stdio.h>
#include <string.h>

// Writes `text` so that no part of it is a request or an escape to roff.
static void print_roff(const char *text) {
    for (bool starts_line = true; *text; starts_line = *text++ == '\n') {
        if (starts_line) fputs("\\&", stdout);
        const char *escape = *text == '\\'   ? "\\e"
                             : *text == '-'  ? "\\-"
                             : *text == '\'' ? "\\(aq"
                             : *text == '`'  ? "\\(ga"
                                             : NULL;
        if (escape)
            fputs(escape, stdout);
        else
            putchar(*text);
    }
}

static void print_command(const command *c) {
    printf(".SS %s\n.B wavetrace %s\n", c->name, c->name);
    print_roff(c->usage);
    printf("\n.PP\n");
    print_roff(c->summary);
    printf(".\n.PP\n.EX\n");
    print_roff(c->examples);
    printf(".EE\n");
}

// Names the commands that take the option, each run of them followed by its default.
static void print_takers(const wt_option *option, command_table table) {
    char last[64] = "", value[64];
    const char *separator = "For ";
    for (const command *c = table.first; c < table.end; c++) {
        if (!(option->commands & c->id)) continue;
        wt_options defaults = wt_options_defaults(c->id);
        wt_options_format(&defaults, option, value, sizeof value);
        if (*separator != 'F' && strcmp(value, last) != 0) {
            if (*last) printf(" [%s]", last);
            separator = "; ";
        }
        printf("%s%s", separator, c->name);
        separator = ", ";
        memcpy(last, value, sizeof last);
    }
    if (*last) printf(" [%s]", last);
    printf(".\n");
}

static void print_option(const wt_option *option, command_table table) {
    printf(".TP\n\\fB");
    if (short_name(option)) printf("\\-%c, ", short_name(option));
    printf("\\-\\-");
    print_roff(option->name);
    printf("\\fR ");
    if (option->value_name) print_roff(option->value_name);
    for (int i = 0; option->choices && option->choices[i]; i++) {
        if (i) printf("%c\\:", choice_separator(option));
        print_roff(option->choices[i]);
    }
    putchar('\n');
    print_roff(option->help);
    printf(".\n");
    print_takers(option, table);
}

void print_manual(command_table table) {
    printf(".TH WAVETRACE 1 \"\" \"wavetrace %s\"\n.nr HY 0\n.nh\n.ad l\n"
           ".SH NAME\nwavetrace \\- a Vulkan path tracer\n.SH SYNOPSIS\n.nf\n",
           wt_version());
    print_roff(program_usage);
    printf(".fi\n.SH COMMANDS\n");
    for (const command *c = table.first; c < table.end; c++) print_command(c);
    printf(".SH OPTIONS\nDefaults are in brackets.\n");
    for (wt_option_group group = 0; group < WT_GROUP_COUNT; group++) {
        printf(".SS %s\n", wt_option_group_name(group));
        const wt_option *option;
        for (uint32_t i = 0; (option = wt_option_at(i)); i++)
            if (option->group == group) print_option(option, table);
    }
    printf(".SH EXIT STATUS\n.TP\n%d\nDone.\n"
           ".TP\n%d\nFailed. The message names the file, the object and the cause.\n"
           ".TP\n%d\nWrong usage.\n.TP\n%d\nInterrupted.\n",
           EXIT_DONE, EXIT_FAILED, EXIT_USAGE, EXIT_INTERRUPTED);
    printf(".SH FILES\n.TP\n.IR $XDG_CACHE_HOME/wavetrace \", else \" ~/.cache/wavetrace\n"
           "Compiled kernels. It is safe to remove.\n");
}

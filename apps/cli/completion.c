// Completion scripts for bash, zsh and fish, from the tables of commands and options.
#include "cli.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

static const char program_options[] = "--help --version --manual --completion";
static const char shells[] = "bash zsh fish";

// What may follow an option.
typedef struct values {
    char words[1024]; // with spaces between
    bool is_list, files, folders;
} values;

static void add_word(values *v, const char *word, size_t length) {
    size_t used = strlen(v->words);
    snprintf(v->words + used, sizeof v->words - used, "%s%.*s", used ? " " : "", (int)length, word);
}

// In a value's name, such as "FILE|R,G,B|none", the parts in lower case stand for themselves.
static values values_of(const wt_option *option) {
    values v = {.is_list = option->type == WT_OPTION_CHOICES};
    for (int i = 0; option->choices && option->choices[i]; i++)
        add_word(&v, option->choices[i], strlen(option->choices[i]));
    for (const char *part = option->value_name; part && *part;) {
        size_t length = strcspn(part, "|");
        v.files |= strncmp(part, "FILE", 4) == 0;
        v.folders |= strncmp(part, "DIR", 3) == 0;
        if (islower((unsigned char)*part)) add_word(&v, part, length);
        part += length + (part[length] == '|');
    }
    return v;
}

// The next option of `c` from `*index` on, or null.
static const wt_option *next_option(const command *c, uint32_t *index) {
    const wt_option *option;
    while ((option = wt_option_at((*index)++)))
        if (option->commands & c->id) break;
    return option;
}

// For use inside single quotes. The characters of `special` get a backslash.
static void print_quoted(const char *text, const char *special) {
    for (; *text; text++) {
        if (*text == '\'')
            fputs("'\\''", stdout);
        else
            printf("%s%c", strchr(special, *text) ? "\\" : "", *text);
    }
}

static void print_bash_command(const command *c) {
    const wt_option *option;
    for (uint32_t i = 0; (option = next_option(c, &i));) {
        if (option->type == WT_OPTION_FLAG) continue;
        values v = values_of(option);
        // A value that may be left out gives way to options and scenes.
        printf("    %s:--%s:%s", c->name, option->name, option->implied ? "" : "*");
        if (short_name(option)) printf(" | %s:-%c:*", c->name, short_name(option));
        printf(") words='%s'%s%s ;;\n", v.words,
               v.files || option->implied ? " paths=-f" : (v.folders ? " paths=-d" : ""),
               v.is_list ? " head=${word%\"${word##*,}\"}" : "");
    }
    printf("    %s:*:-) words='--help", c->name);
    for (uint32_t i = 0; (option = next_option(c, &i));) printf(" --%s", option->name);
    printf("' ;;\n");
    if (c->most_scenes) printf("    %s:*) paths=-f ;;\n", c->name);
}

static void print_bash(command_table table) {
    printf("_wavetrace() {\n"
           "    local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]}\n"
           "    local command=${COMP_WORDS[1]} words= paths= head= dash=\n"
           "    # Bash splits --name=value into three words.\n"
           "    [[ $word == = ]] && word=\n"
           "    [[ $before == = ]] && before=${COMP_WORDS[COMP_CWORD - 2]}\n"
           "    [[ $word == -* ]] && dash=-\n"
           "    ((COMP_CWORD == 1)) && command=\n"
           "    case $command:$before:$dash in\n"
           "    :*:-) words='%s' ;;\n"
           "    --completion:--completion:) words='%s' ;;\n"
           "    :* | help:help:) words='",
           program_options, shells);
    for (const command *c = table.first; c < table.end; c++) printf("%s ", c->name);
    printf("' ;;\n");
    for (const command *c = table.first; c < table.end; c++) print_bash_command(c);
    printf(
        "    esac\n"
        "    mapfile -t COMPREPLY < <(compgen -P \"$head\" -W \"$words\" -- \"${word#\"$head\"}\"\n"
        "        [[ $paths ]] && compgen \"$paths\" -- \"$word\")\n"
        "    [[ $paths ]] && compopt -o filenames 2>/dev/null\n"
        "    return 0\n"
        "}\n"
        "complete -F _wavetrace wavetrace\n");
}

static void print_zsh_option(const wt_option *option) {
    // Texts may be given several times.
    const char *repeats = option->type == WT_OPTION_TEXT ? "*" : "";
    bool has_value = option->type != WT_OPTION_FLAG;
    if (short_name(option))
        printf("        {-%c+,--%s=}'[", short_name(option), option->name);
    else
        printf("        '%s--%s%s[", repeats, option->name, has_value ? "=" : "");
    print_quoted(option->help, "[]:\\");
    putchar(']');
    if (has_value) {
        values v = values_of(option);
        printf("%s", option->implied ? "::" : ":");
        print_quoted(option->value_name ? option->value_name : option->name, ":\\");
        if (v.is_list)
            printf(":_values -s , %s %s", option->name, v.words);
        else if (v.files && *v.words)
            printf(":{compadd %s; _files}", v.words);
        else if (*v.words)
            printf(":(%s)", v.words);
        else
            printf(":%s", v.files ? "_files" : (v.folders ? "_files -/" : " "));
    }
    printf("' \\\n");
}

static void print_zsh(command_table table) {
    printf("#compdef wavetrace\n_wavetrace() {\n    local -a names=(\n");
    for (const command *c = table.first; c < table.end; c++) {
        printf("        '%s:", c->name);
        print_quoted(c->summary, "\\");
        printf("'\n");
    }
    printf("    )\n"
           "    if ((CURRENT == 2)); then\n"
           "        [[ $PREFIX == -* ]] && compadd -- %s || _describe command names\n"
           "        return\n"
           "    fi\n"
           "    shift words\n"
           "    ((CURRENT--))\n"
           "    case $words[1] in\n"
           "    help) _describe command names ;;\n"
           "    --completion) compadd %s ;;\n",
           program_options, shells);
    for (const command *c = table.first; c < table.end; c++) {
        printf("    %s) _arguments -S \\\n", c->name);
        const wt_option *option;
        for (uint32_t i = 0; (option = next_option(c, &i));) print_zsh_option(option);
        printf("        '--help[List the options]'%s ;;\n",
               c->most_scenes ? " '*:file:_files'" : "");
    }
    printf("    esac\n}\n"
           "# Either compinit loads this file, or it is sourced.\n"
           "if [[ $funcstack[1] == _wavetrace ]]; then\n"
           "    _wavetrace \"$@\"\nelse\n    compdef _wavetrace wavetrace\nfi\n");
}

static void print_fish_option(const command *c, const wt_option *option) {
    printf("complete -c wavetrace -n '__wavetrace_runs %s' -l %s", c->name, option->name);
    if (short_name(option)) printf(" -s %c", short_name(option));
    values v = values_of(option);
    if (option->type != WT_OPTION_FLAG) printf(v.files ? " -r -F" : " -x");
    if (v.folders)
        printf(" -a '(__fish_complete_directories)'");
    else if (v.is_list)
        printf(" -a '(__wavetrace_list %s)'", v.words);
    else if (*v.words)
        printf(" -a '%s'", v.words);
    printf(" -d '");
    print_quoted(option->help, "\\");
    printf("'\n");
}

static void print_fish(command_table table) {
    printf("function __wavetrace_runs\n"
           "    set -l words (commandline -opc)\n"
           "    test \"$words[2]\" = \"$argv\"\n"
           "end\n"
           "function __wavetrace_list\n"
           "    set -l head (commandline -ct | string replace -r -- '^--[^=]*=' '' |\n"
           "        string replace -r -- '[^,]*$' '')\n"
           "    printf '%%s\\n' \"$head\"$argv\n"
           "end\n"
           "complete -c wavetrace -f\n"
           "complete -c wavetrace -n __wavetrace_runs -a '%s'\n"
           "complete -c wavetrace -n '__wavetrace_runs --completion' -a '%s'\n",
           program_options, shells);
    for (const command *c = table.first; c < table.end; c++) {
        printf("complete -c wavetrace -n '__wavetrace_runs; or __wavetrace_runs help' -a %s -d '",
               c->name);
        print_quoted(c->summary, "\\");
        printf("'\ncomplete -c wavetrace -n '__wavetrace_runs %s' -l help -d 'List the options'\n",
               c->name);
        if (c->most_scenes) printf("complete -c wavetrace -n '__wavetrace_runs %s' -F\n", c->name);
        const wt_option *option;
        for (uint32_t i = 0; (option = next_option(c, &i));) print_fish_option(c, option);
    }
}

int print_completion(const char *shell, command_table table) {
    if (strcmp(shell, "bash") == 0)
        print_bash(table);
    else if (strcmp(shell, "zsh") == 0)
        print_zsh(table);
    else if (strcmp(shell, "fish") == 0)
        print_fish(table);
    else
        return console_usage(NULL, "--completion takes one of: %s", shells);
    return EXIT_DONE;
}

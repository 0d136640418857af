// Fuzzes options' text and the checks of their combinations. An input is lines of NAME=VALUE.
#include "job/batch_list.h"
#include "mutation.h"
#include "support.h"

#include <stdio.h>
#include <string.h>

enum { MOST_TEXT = 1024 };

static void describe(const wt_option *option, unsigned *seed, char line[MOST_TEXT]) {
    static const char *const samples[] = {[WT_OPTION_FLAG] = "true",
                                          [WT_OPTION_TEXT] = "a#.exr",
                                          [WT_OPTION_SIZE] = "4x3",
                                          [WT_OPTION_POINT] = "1,2,3",
                                          [WT_OPTION_FRAMES] = "1:2"};
    int length = snprintf(line, MOST_TEXT, "\n%s=", option->name), choices = 0;
    while (option->choices && option->choices[choices]) choices++;
    const char *text = choices ? option->choices[rand_r(seed) % choices] : samples[option->type];
    const double numbers[] = {option->lowest, option->highest, 1, 2};
    if (text)
        snprintf(line + length, MOST_TEXT - length, "%s", text);
    else
        snprintf(line + length, MOST_TEXT - length, "%.17g", numbers[rand_r(seed) % 4]);
}

int LLVMFuzzerInitialize(int *argc, char ***argv) {
    (void)argc, (void)argv;
    fuzz_enter();
    char line[MOST_TEXT];
    unsigned seed = 0;
    for (uint32_t i = 0; wt_option_at(i); i++) {
        describe(wt_option_at(i), &seed, line);
        fuzz_seed(line, strlen(line));
    }
    return 0;
}

// Half of the mutations add a row of the table, so that options meet.
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t most, unsigned seed) {
    const wt_option *option = wt_option_at(rand_r(&seed) % WT_MAX_OPTIONS);
    if (!option || size + MOST_TEXT > most) return LLVMFuzzerMutate(bytes, size, most);
    describe(option, &seed, (char *)bytes + size);
    return size + strlen((char *)bytes + size);
}

// What an option is written as must be read back as the same.
static void check_round_trip(const wt_options *options, wt_command command, const char *name) {
    const wt_option *option = wt_option_find(command, name);
    char first[MOST_TEXT], second[MOST_TEXT];
    if (!wt_options_format(options, option, first, sizeof first)) return;
    wt_options copy = wt_options_defaults(command);
    fuzz_require(wt_options_set(&copy, command, name, first, &fuzz_error));
    wt_options_format(&copy, option, second, sizeof second);
    if (strcmp(first, second) != 0) abort();
}

static void try_command(wt_command command, char *text) {
    wt_options options = wt_options_defaults(command);
    options.output = options.fit.output = "a#.exr";
    for (char *value; (value = strsep(&text, "\n"));) {
        const char *name = strsep(&value, "=");
        if (fuzz_works(wt_options_set(&options, command, name, value, &fuzz_error)))
            check_round_trip(&options, command, name);
    }
    if (!fuzz_works(wt_options_check(&options, command, &fuzz_error))) return;
    wt_render_settings settings = wt_options_settings(&options);
    wt_options_usual_size(&(wt_camera_desc){0}, &settings);
    if (command == WT_COMMAND_RENDER) wt_batch_request_key(&(wt_batch_request){"a", options, NULL});
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    if (!fuzz_stays_inside(bytes, size)) return 0;
    for (wt_command command = WT_COMMAND_RENDER; command <= WT_COMMAND_FIT; command <<= 1) {
        char *text = strndup((const char *)bytes, size);
        if (text) try_command(command, text);
        free(text);
    }
    return 0;
}

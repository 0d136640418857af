// What the program's commands share.
#ifndef WT_CLI_CLI_H
#define WT_CLI_CLI_H

#include "wavetrace/wavetrace.h"

#include <jansson.h>
#include <pthread.h>
#include <stdio.h>

enum { EXIT_DONE = 0, EXIT_FAILED = 1, EXIT_USAGE = 2, EXIT_INTERRUPTED = 130 };

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

// One run of the program. What it holds lives until the process ends.
typedef struct session {
    wt_options options;
    const char *const *scenes;
    size_t scene_count;

    wt_job *job;
    wt_device_desc device_desc;
    pthread_t opener;
    bool opening;
    wt_error open_error;
    wt_device *device;
    wt_renderer *renderer;
    bool ranks_agree; // though the command has failed, no other rank waits for this one
} session;

typedef struct command {
    const char *name;
    wt_command id;
    size_t fewest_scenes, most_scenes;
    const char *usage, *summary, *examples;
    int (*run)(session *s); // returns the exit status
} command;

typedef struct command_table {
    const command *first, *end;
} command_table;

int run_render(session *s);
int run_info(session *s);
int run_devices(session *s);
int run_bench(session *s);
int run_batch(session *s);
int run_merge(session *s);
int run_fit(session *s);
int run_view(session *s);

// render.c. Writes what --stats asks for.
// `renderer` may be null; it tells how several devices shared the last picture.
wt_status write_job_stats(wt_job *job, const wt_device *device, const wt_renderer *renderer,
                          const wt_job_result *result, const char *path, wt_error *error);

// arguments.c. Fills the options and scenes. False if the program should end with `*status`.
bool parse_arguments(const command *c, int argc, const char **argv, session *s, int *status);
// Each value that the command line gives an option, in order. Ask once for each option.
wt_texts all_values(const char *name);
// The word by which `render`'s option `name` calls `value`.
const char *choice_name(const char *name, uint32_t value);

// ranks.c. Runs the command, as one rank of a cluster if --mpi asks for that.
int run_on_ranks(const command *c, session *s);

// help.c
extern const char program_usage[];
void print_commands(FILE *stream, command_table table);
void print_help(const command *c);
// The option's one-letter name, or 0.
char short_name(const wt_option *option);
// What stands between the option's choices: a comma if it takes several.
char choice_separator(const wt_option *option);

// manual.c
void print_manual(command_table table);

// completion.c. Returns the exit status.
int print_completion(const char *shell, command_table table);

// session.c. Opens the device and a renderer on another thread.
void session_open_device(session *s, wt_device_desc desc);
wt_status session_await_device(session *s, wt_error *error);
// Replaces the job with that of `path`.
wt_status session_load(session *s, const char *path, wt_error *error);
void session_close(session *s);

// console.c. Everything here writes to the standard error, from any thread.
extern const wt_error out_of_memory;
void console_start(void);
// From now on SIGTERM acts as Ctrl-C does.
void console_catch_termination(void);
wt_log console_log(bool quiet);
__attribute__((format(printf, 2, 3))) void console_say(wt_log_level level, const char *format, ...);
// Each says what is wrong, and returns the exit status.
int console_fail(const wt_error *error);
__attribute__((format(printf, 2, 3))) int console_usage(const char *command_name,
                                                        const char *format, ...);
bool console_saw_error(void);
// A bar with the time left, on a terminal, once the work has taken a moment. With `cancellable`,
// Ctrl-C cancels the work from its first report on; at other times it ends the process.
wt_progress console_progress(const char *label, bool quiet, bool cancellable);
void console_end_progress(void);
// Prints a file's or user's text to the standard output, without its control characters.
void print_text(const char *text);
double now_seconds(void);

typedef struct json_field {
    const char *key;
    json_t *value;
} json_field;

// json.c
json_t *json_text(const char *text); // takes null and invalid UTF-8
json_t *json_asset_list(const wt_asset *asset, wt_asset_list list);
json_t *json_render_stats(const wt_render_stats *stats);
json_t *json_fields(const json_field *fields, size_t count); // takes over the values
// Writes to the standard output if `path` is null. Takes over `value`.
wt_status json_write(json_t *value, const char *path, wt_error *error);

#endif

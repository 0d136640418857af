// Runs the built `wavetrace`, and makes and reads its files.
#include "support/program.h"
#include "support/gpu.h"
#include "wavetrace/image_file.h"

#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_ARGUMENTS = 64, MOST_OUTPUT = 1 << 16, TIME_LIMIT_SECONDS = 600 };

static char out_text[MOST_OUTPUT], err_text[MOST_OUTPUT];
const char *program_launcher = "";
char *program_out = out_text, *program_err = err_text;
bool program_validates = true;

static bool opens_a_device(const char *command) {
    static const char *const commands[] = {"render", "view", "bench", "batch", "merge", "fit"};
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++)
        if (strcmp(command, commands[i]) == 0) return true;
    return false;
}

// The exit status would not show it where the program is meant to fail.
static void check_validation(void) {
    if (strstr(err_text, "validation: ")) fail_msg("the validation layer spoke:\n%s", err_text);
}

// Runs in the child. The program lies in bin/ beside the tests' folder.
static void become_program(const char *arguments) {
    char folder[PATH_MAX] = "", path[PATH_MAX + 32], words[1024], launcher[PATH_MAX + 256];
    char *argv[MOST_ARGUMENTS] = {0};
    if (readlink("/proc/self/exe", folder, sizeof folder - 1) < 0) _exit(127);
    *strrchr(folder, '/') = '\0';
    snprintf(path, sizeof path, "%s/../bin/wavetrace", folder);
    snprintf(words, sizeof words, "%s", arguments);
    snprintf(launcher, sizeof launcher, "%s", program_launcher);
    int count = 0;
    for (char *word = strtok(launcher, "|"); word; word = strtok(NULL, "|")) argv[count++] = word;
    argv[count++] = path;
    char *command = argv[count++] = strtok(words, " ");
    if (command && opens_a_device(command) && program_validates && test_device_desc().validation)
        argv[count++] = "--validation";
    while (count + 1 < MOST_ARGUMENTS) argv[count++] = strtok(NULL, " ");
    alarm(TIME_LIMIT_SECONDS);
    execv(argv[0], argv);
    _exit(127);
}

// The program's standard error is `ends[1]`, and is read from `ends[0]`.
static void run(int status, const char *arguments, const int ends[2], const char *cue) {
    FILE *out = tmpfile();
    assert_non_null(out);
    pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0) {
        dup2(fileno(out), STDOUT_FILENO);
        dup2(ends[1], STDERR_FILENO);
        become_program(arguments);
    }
    close(ends[1]);
    size_t length = 0;
    err_text[0] = '\0';
    for (ssize_t got; (got = read(ends[0], err_text + length, MOST_OUTPUT - 1 - length)) > 0;) {
        err_text[length += (size_t)got] = '\0';
        if (!cue || !strstr(err_text, cue)) continue;
        kill(child, SIGINT);
        cue = NULL;
    }
    close(ends[0]);
    int result;
    assert_int_equal(waitpid(child, &result, 0), child);
    rewind(out);
    out_text[fread(out_text, 1, MOST_OUTPUT - 1, out)] = '\0';
    fclose(out);
    check_validation();
    if (!WIFEXITED(result) || WEXITSTATUS(result) != status)
        fail_msg("`wavetrace %s` gave status %d and signal %d, not status %d:\n%s", arguments,
                 WEXITSTATUS(result), WTERMSIG(result), status, err_text);
}

void program_run(int status, const char *arguments) {
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    run(status, arguments, ends, NULL);
}

void program_run_unheard(int status, const char *arguments) {
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    close(ends[0]);
    ends[0] = open("/dev/null", O_RDONLY);
    run(status, arguments, ends, NULL);
}

void program_interrupt(int status, const char *arguments, const char *cue) {
    int terminal = posix_openpt(O_RDWR | O_NOCTTY);
    assert_true(terminal >= 0 && grantpt(terminal) == 0 && unlockpt(terminal) == 0);
    int ends[2] = {terminal, open(ptsname(terminal), O_RDWR | O_NOCTTY)};
    assert_true(ends[1] >= 0);
    run(status, arguments, ends, cue);
}

static FILE *started_messages; // of every program that program_start has started

int program_start(const char *arguments) {
    if (!started_messages) started_messages = tmpfile();
    assert_non_null(started_messages);
    pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0) {
        if (dup2(fileno(started_messages), STDERR_FILENO) < 0) _exit(127);
        become_program(arguments);
    }
    return child;
}

int program_stop(int process, int signal_number) {
    int result;
    assert_int_equal(kill(process, signal_number), 0);
    assert_int_equal(waitpid(process, &result, 0), process);
    ssize_t length = pread(fileno(started_messages), err_text, MOST_OUTPUT - 1, 0);
    assert_true(length >= 0);
    err_text[length] = '\0';
    check_validation();
    return WIFEXITED(result) ? WEXITSTATUS(result) : -1;
}

void program_await(int process, const char *path) {
    for (siginfo_t end = {0}; access(path, F_OK) != 0; usleep(1000)) {
        if (end.si_pid) fail_msg("the program ended, and %s never appeared", path);
        assert_int_equal(waitid(P_PID, (id_t)process, &end, WEXITED | WNOHANG | WNOWAIT), 0);
    }
}

bool program_files_match(const char *first, const char *second) {
    size_t sizes[2];
    char *a = scratch_read(first, &sizes[0]), *b = scratch_read(second, &sizes[1]);
    bool same = sizes[0] == sizes[1] && memcmp(a, b, sizes[0]) == 0;
    free(a);
    free(b);
    return same;
}

void program_said(const char *text) {
    if (!strstr(err_text, text)) fail_msg("expected \"%s\" in:\n%s", text, err_text);
}

static json_t *parse_quoted(const char *before, const char *middle, const char *after) {
    char text[4096];
    snprintf(text, sizeof text, "%s%s%s", before, middle, after);
    for (char *quote = text; (quote = strchr(quote, '\''));) *quote = '"';
    json_error_t error;
    json_t *value = json_loads(text, 0, &error);
    if (!value) fail_msg("%s in %s", error.text, text);
    return value;
}

void program_write_scene(const char *path, const char *material, const char *more) {
    static const struct {
        float positions[12];
        uint32_t indices[6];
        float times[2], places[6];
    } data = {
        {-1, -1, 0, 1, -1, 0, 1, 1, 0, -1, 1, 0}, {0, 1, 2, 0, 2, 3}, {0, 1}, {0, 0, 0, 4, 0, 0}};
    scratch_write("square.bin", &data, sizeof data);
    json_t *gltf = parse_quoted(
        "{'asset': {'version': '2.0'}, 'buffers': [{'uri': 'square.bin', 'byteLength': 104}],"
        "'bufferViews': [{'buffer': 0, 'byteLength': 104}], 'accessors': ["
        "{'bufferView': 0, 'componentType': 5126, 'count': 4, 'type': 'VEC3',"
        " 'min': [-1, -1, 0], 'max': [1, 1, 0]},"
        "{'bufferView': 0, 'byteOffset': 48, 'componentType': 5125, 'count': 6, 'type': 'SCALAR'},"
        "{'bufferView': 0, 'byteOffset': 72, 'componentType': 5126, 'count': 2, 'type': 'SCALAR',"
        " 'min': [0], 'max': [1]},"
        "{'bufferView': 0, 'byteOffset': 80, 'componentType': 5126, 'count': 2, 'type': 'VEC3'}],"
        "'meshes': [{'primitives': [{'attributes': {'POSITION': 0}, 'indices': 1, 'material': "
        "0}]}],"
        "'nodes': [{'mesh': 0}], 'scene': 0, 'materials': [",
        material, "]}");
    json_object_update_new(gltf, parse_quoted("{", more, "}"));
    json_t *roots = json_array();
    for (size_t i = 0; i < json_array_size(json_object_get(gltf, "nodes")); i++)
        json_array_append_new(roots, json_integer((json_int_t)i));
    json_object_set_new(gltf, "scenes", json_pack("[{so}]", "nodes", roots));
    assert_int_equal(json_dump_file(gltf, path, 0), 0);
    json_decref(gltf);
}

const wt_image *program_picture(const char *path) {
    static wt_image picture;
    wt_image_release(&picture);
    assert_ok(wt_image_load(path, &picture, &test_error));
    return &picture;
}

double program_pixel(const wt_image *picture, uint32_t x, uint32_t y, uint32_t channel) {
    assert_true(x < picture->width && y < picture->height);
    size_t index = ((size_t)y * picture->width + x) * 4 + channel;
    if (picture->type == WT_PIXEL_U8) return ((const uint8_t *)picture->pixels)[index];
    return ((const float *)picture->pixels)[index];
}

json_t *program_json(const char *path) {
    static json_t *value;
    json_decref(value);
    json_error_t error;
    value = path ? json_load_file(path, 0, &error) : json_loads(out_text, 0, &error);
    if (!value) fail_msg("%s", error.text);
    return value;
}

double program_number(const json_t *object, const char *key) {
    if (!json_is_number(json_object_get(object, key))) fail_msg("no number \"%s\"", key);
    return json_number_value(json_object_get(object, key));
}

// Runs the built `wavetrace` as a user would, on small scenes in the working directory.
#ifndef WT_TESTS_PROGRAM_H
#define WT_TESTS_PROGRAM_H

#include "support/scratch.h"
#include "support/test.h"
#include "wavetrace/image.h"

#include <jansson.h>

// What the last run printed. Each lasts until the next run.
extern char *program_out, *program_err;

// The command that starts the program, with | between its words; empty for none.
extern const char *program_launcher;
// While this is set, as at first, a command that opens a device gets --validation, and a message of
// the layer fails the test.
extern bool program_validates;

// Splits `arguments` at spaces, and fails the test unless the program exits with `status`.
void program_run(int status, const char *arguments);
// The same with a pipe that nobody reads as the standard error.
void program_run_unheard(int status, const char *arguments);
// The same with a terminal as the standard error, on which Ctrl-C is typed once it shows `cue`.
void program_interrupt(int status, const char *arguments, const char *cue);
// Starts the program and does not wait. The second call sends it a signal, and returns
// its exit status, or -1 if the signal killed it.
int program_start(const char *arguments);
int program_stop(int process, int signal_number);
// Waits until a file exists.
void program_await(int process, const char *path);
// Whether two files hold the same bytes.
bool program_files_match(const char *first, const char *second);
// Fails the test unless the last run's standard error holds `text`.
void program_said(const char *text);

// Writes a glTF file whose node 0 is a square of side 2 about the origin, facing +Z. `material` is
// a JSON object, and `more` holds top-level properties that replace or add to those of the file.
// Both take ' for ". Accessors 2 and 3 are keys that move from x = 0 at 0 s to x = 4 at 1 s.
void program_write_scene(const char *path, const char *material, const char *more);

// For program_write_scene: node 1 is a camera 2 m from the square, which fills half of its height.
#define PROGRAM_CAMERA                                                                             \
    "'cameras': [{'name': 'wide', 'type': 'perspective', 'perspective': {'yfov': 1.5707963, "      \
    "'aspectRatio': 8, 'znear': 0.1}}], 'nodes': [{'mesh': 0}, {'name': 'rig', 'camera': 0, "      \
    "'translation': "                                                                              \
    "[0, 0, 2]}]"
// A black material that emits (2, 1, 0.5), as a lamp.
#define PROGRAM_LAMP                                                                               \
    "{'pbrMetallicRoughness': {'baseColorFactor': [0, 0, 0, 1]}, 'emissiveFactor': [1, 0.5, "      \
    "0.25], 'extensions': {'KHR_materials_emissive_strength': {'emissiveStrength': 2}}}"

// Loads a picture, which lasts until the next call.
const wt_image *program_picture(const char *path);
// An 8-bit picture gives its code.
double program_pixel(const wt_image *picture, uint32_t x, uint32_t y, uint32_t channel);
// Parses a file, or the last run's standard output if `path` is null. Lasts until the next call.
json_t *program_json(const char *path);
// Fails the test unless `object` has a number under `key`.
double program_number(const json_t *object, const char *key);

#endif

// Every option of every command, and the one table that names, parses and describes them.
#ifndef WAVETRACE_OPTIONS_H
#define WAVETRACE_OPTIONS_H

#include "wavetrace/asset.h"
#include "wavetrace/cluster.h"
#include "wavetrace/denoise.h"
#include "wavetrace/display.h"

typedef enum wt_command {
    WT_COMMAND_RENDER = 1 << 0,
    WT_COMMAND_INFO = 1 << 1,
    WT_COMMAND_DEVICES = 1 << 2,
    WT_COMMAND_BENCH = 1 << 3,
    WT_COMMAND_BATCH = 1 << 4,
    WT_COMMAND_MERGE = 1 << 5,
    WT_COMMAND_VIEW = 1 << 6,
    WT_COMMAND_FIT = 1 << 7,
} wt_command;

typedef struct wt_exposure {
    wt_switch metered; // auto meters if the scene has lights in candela or lux
    float stops;       // when it is not metered
} wt_exposure;

typedef struct wt_frames {
    uint32_t first, count;
} wt_frames;

typedef enum wt_preset { WT_PRESET_NONE, WT_PRESET_REALTIME } wt_preset;

enum { WT_MAX_OPTIONS = 256 };

// Hears the path of each file that a job has written: one at a time, but maybe on another thread.
// `note` may be null.
typedef struct wt_file_observer {
    void (*note)(void *user, const char *path);
    void *user;
} wt_file_observer;

// How the viewer finishes a picture while something moves.
typedef enum wt_motion_look {
    WT_MOTION_AUTO,     // filtered on a GPU
    WT_MOTION_PLAIN,    // the samples as they are, stretched
    WT_MOTION_FILTERED, // denoised over time, and upscaled
} wt_motion_look;

typedef struct wt_view_options {
    double target_fps; // 0 turns the governor off
    wt_motion_look motion;
    wt_aov show;
    wt_switch hdr;
    double spin_degrees; // a second
    uint32_t quit_after; // pictures; 0 is never
    const char *screenshot;
} wt_view_options;

typedef struct wt_fit_options {
    const char *output;
    // The last value of each option that may be repeated; wt_fit_request takes them all.
    const char *view, *mask, *material, *emitter, *texture, *light;
    uint32_t parameters; // wt_parameter bits, for each `material`
    uint32_t steps, samples, texture_side, reduction;
    float tolerance;
    uint32_t tonemap; // a wt_tonemap plus 1; 0 leaves it to each target
    bool any_size;
} wt_fit_options;

// Text is borrowed. Null, NaN, or 0 in a size or count, leaves the choice to the scene.
typedef struct wt_options {
    const char *output, *stats;
    wt_file_observer saved;
    bool half, write_camera;
    wt_denoiser denoiser;
    wt_tonemap tonemap;
    wt_exposure exposure;
    wt_frames frames;
    double fps;
    double shutter_seconds;

    wt_load_options load;
    const char *overrides;

    const char *camera;
    double look_from[3], look_at[3];
    double fov_degrees;
    bool orthographic;
    double view_height, aperture_radius, focus_distance; // metres
    const char *intrinsics, *extrinsics, *camera_path;
    uint32_t turntable;

    const char *environment;
    double environment_rotation_degrees, environment_intensity;

    wt_preset preset; // wt_options_set applies it to the options that it has not set
    uint32_t given[WT_MAX_OPTIONS / 32]; // a bit for each of those that it has

    uint32_t samples;
    uint32_t warm_up_frames;
    double time_limit; // seconds of sampling for each picture
    const char *checkpoint;
    double checkpoint_seconds;
    wt_render_settings render;

    const char *device;
    wt_group_desc group;
    bool validation;
    bool mpi;            // the command line joins a cluster
    wt_cluster *cluster; // borrowed; its ranks share the job or the batch

    bool quiet, json;

    wt_view_options view;
    wt_fit_options fit;

    uint32_t parallel_jobs; // for `batch`
    const char *journal;
    bool redo;

    uint32_t traversals, schedules; // for `bench`: a bit for each wt_traversal and wt_schedule
    bool registers, lanes;
    uint32_t runs;
    double warm_up_seconds;
    const char *sweep, *report;
} wt_options;

WT_API wt_options wt_options_defaults(wt_command command);

// What the field at an option's offset holds.
typedef enum wt_option_type {
    WT_OPTION_FLAG,     // bool
    WT_OPTION_INTEGER,  // uint32_t
    WT_OPTION_FLOAT,    // float
    WT_OPTION_DOUBLE,   // double
    WT_OPTION_TEXT,     // const char *
    WT_OPTION_CHOICE,   // an enum: the index of one of `choices`
    WT_OPTION_CHOICES,  // uint32_t: a bit for each of `choices`
    WT_OPTION_SIZE,     // uint32_t width, then height
    WT_OPTION_POINT,    // double[3]
    WT_OPTION_EXPOSURE, // wt_exposure
    WT_OPTION_FRAMES,   // wt_frames
} wt_option_type;

typedef enum wt_option_group {
    WT_GROUP_OUTPUT,
    WT_GROUP_SCENE,
    WT_GROUP_LIGHTING,
    WT_GROUP_CAMERA,
    WT_GROUP_SAMPLING,
    WT_GROUP_SPEED,
    WT_GROUP_DEVICE,
    WT_GROUP_BENCH,
    WT_GROUP_BATCH,
    WT_GROUP_VIEW,
    WT_GROUP_FIT,
    WT_GROUP_COUNT
} wt_option_group;

typedef struct wt_option {
    const char *name;
    wt_option_group group;
    uint32_t commands; // the wt_command bits of those that take it
    const char *help;
    wt_option_type type;
    size_t offset;              // in wt_options
    const char *value_name;     // such as "WxH"; null for a flag or choices
    const char *const *choices; // ends with null
    const char
        *implied; // if not null, the choice of the bare name and "true"; "false" is the first
    double lowest, highest; // of each number in the value
} wt_option;

// Null past the end.
WT_API const wt_option *wt_option_at(uint32_t index);
// Null if `command` has no such option.
WT_API const wt_option *wt_option_find(wt_command command, const char *name);
WT_API const char *wt_option_group_name(wt_option_group group);

// Sets one option from text, which must outlive `options`. A flag takes null, "true" or "false".
// Numbers are written as in C, whatever the locale. A failure changes nothing.
WT_API wt_status wt_options_set(wt_options *options, wt_command command, const char *name,
                                const char *text, wt_error *error);

// Writes text that wt_options_set takes for the option's value, cut to `capacity`. False, with
// empty text, if the option is unset.
WT_API bool wt_options_format(const wt_options *options, const wt_option *option, char *text,
                              size_t capacity);

// The device that the options ask for. It borrows their text.
WT_API wt_device_desc wt_options_device(const wt_options *options);
// The settings that they ask for. What they leave to the scene stays open: the size, and the
// ground.
WT_API wt_render_settings wt_options_settings(const wt_options *options);
// Makes a size of 0 the usual one: 1920 pixels on the long side, in the camera's aspect or 16:9.
WT_API void wt_options_usual_size(const wt_camera_desc *camera, wt_render_settings *settings);

// Refuses options that are missing or contradict each other. Touches no file.
WT_API wt_status wt_options_check(const wt_options *options, wt_command command, wt_error *error);

#endif

// What the parts of a job share.
#ifndef WT_JOB_JOB_H
#define WT_JOB_JOB_H

#include "base/error.h"
#include "base/memory.h"
#include "wavetrace/job_live.h"
#include "wavetrace/overrides.h"

#include <limits.h>

// One view of a camera path. What it does not state is left as the options have it.
typedef struct wt_view {
    wt_calibration calibration; // with a `width` or `fx` of 0 if it has no size or no intrinsics
    bool placed;                // it has extrinsics
    double look_from[3], look_at[3], fov_degrees; // or NaN
} wt_view;

struct wt_job {
    char *path;
    wt_options options;
    wt_asset *asset;
    wt_overrides *overrides; // null without the option
    wt_scene_extent extent;  // over all the frames
    // Before the options turn and scale it: as the file has it, and as --env has it.
    wt_environment_desc file_environment, environment;
    wt_pose_observer observer;
    bool lit_once, file_is_lit;
    bool view_told;       // the log has heard which camera is used
    bool drop_unfinished; // an interrupted frame is not saved
    uint64_t scene_hash;  // of its input files; only for an EXR or a checkpoint
    double load_ms;
    WT_ARRAY(wt_view) views; // of the camera path
    uint32_t frame;          // the number of the one being rendered
};

// Reads exactly `count` finite numbers with one of `separators` between them.
bool wt_parse_numbers(const char *text, const char *separators, double *numbers, int count);

// Whether the scene has a light in candela or lux.
bool wt_has_photometric_light(const wt_scene *scene);
// Whether the exposure is taken from the film. `photometric` is as above.
bool wt_is_metered(const wt_options *options, bool photometric);
// The stops that the options ask for, metered from the film if need be. Leaves `exposure` as it is
// for a picture that holds radiance.
wt_status wt_choose_exposure(const wt_options *options, bool photometric, wt_renderer *renderer,
                             float *exposure, wt_error *error);

// Whether the text of --env is a path.
bool wt_environment_is_file(const char *text);
// Sets the environment that the options ask for, or the studio for a model.
wt_status wt_job_light(wt_job *job, wt_error *error);
// The same where only the rotation or the intensity has changed.
wt_status wt_job_turn_environment(wt_job *job, wt_error *error);

// By its name, its node's name or its index.
wt_status wt_find_camera(wt_asset *asset, const char *text, size_t *index, wt_error *error);
// Whether the scene moves while the shutter is open.
bool wt_job_is_blurred(const wt_job *job);
// In seconds, of the frame that is `step` after the job's first.
double wt_job_frame_time(const wt_job *job, int64_t step);
// Poses the scene, and overrides it again.
wt_status wt_job_set_time(wt_job *job, double seconds, wt_error *error);

// Whether the view is one of the file's cameras, and so moves with it.
bool wt_job_has_file_camera(const wt_job *job, const wt_options *options);

// Places `camera` to see the whole scene while it looks at `target`. With `centred`, the target is
// moved to bring the scene to the middle of the picture.
void wt_frame_whole(const wt_job *job, double aspect, bool centred, double target[3],
                    wt_camera_desc *camera);
// What an orthographic camera needs to see the whole scene from where it stands.
float wt_frame_half_height(const wt_job *job, const wt_camera_desc *camera, double aspect);

// The Y of the scene's lowest point; in a sequence, of its bounds.
double wt_frame_lowest(const wt_job *job);
// Moves `camera` along its axis until it sees the whole scene from every side of `target`.
void wt_frame_all_round(const wt_job *job, double aspect, const double target[3],
                        wt_camera_desc *camera);

// Refuses --intrinsics, --extrinsics, --camera-path or --turntable if it is wrong or contradicted.
wt_status wt_views_check_options(const wt_options *options, wt_error *error);
// Reads the camera path, if there is one.
wt_status wt_views_load(wt_job *job, wt_error *error);
// What the options and the camera path say of the job's frame.
wt_status wt_views_current(const wt_job *job, const wt_options *options, wt_view *view,
                           wt_error *error);
// Poses the scene for the frame that is `step` after the job's first, and gives its view.
wt_status wt_job_prepare_step(wt_job *job, int64_t step, wt_camera_desc *camera,
                              wt_render_settings *settings, wt_error *error);
// How many pictures the job makes.
uint32_t wt_job_frame_count(const wt_job *job);
// The text of a camera file, from malloc; null if memory runs out.
char *wt_views_format(const wt_calibration *calibration);

typedef struct wt_path {
    char text[PATH_MAX];
} wt_path;

wt_status wt_path_set(wt_path *path, const char *text, wt_error *error);
// a.png becomes a.INFIX.png, or a.INFIX.exr if `extension` is ".exr".
wt_status wt_path_add_infix(const char *path, const char *infix, const char *extension,
                            wt_path *result, wt_error *error);
// The last run of '#' in the file's own name, or null.
const char *wt_find_frame_marks(const char *path, size_t *count);
// The picture's path for one frame, or that of its unfinished form.
wt_status wt_output_path(const wt_options *options, uint32_t frame, bool partial, wt_path *path,
                         wt_error *error);
// Links are followed, and `b` may be null.
bool wt_is_same_file(const char *a, const char *b);
// Whether the picture is tone-mapped.
bool wt_output_is_8_bit(const char *path);
// Tells `observer` of every file of the job's frames. The job need only have options and views.
wt_status wt_outputs_list(const wt_job *job, wt_file_observer observer, wt_error *error);
// Fails as wt_outputs_write would for any of its files.
wt_status wt_outputs_check(const wt_options *options, const char *path, wt_error *error);
// Fails if one of those files, or the statistics, would replace a file that the job has read.
wt_status wt_outputs_spare_inputs(const wt_job *job, const char *path, wt_error *error);

// The files of one frame, in memory.
typedef struct wt_outputs wt_outputs;
// Takes all that the files need from the renderer and the scene. Destroy the result either way.
wt_status wt_outputs_gather(wt_job *job, const char *path, wt_renderer *renderer, float exposure,
                            bool denoised, wt_outputs **outputs, wt_error *error);
// The colour, which may be changed before it is written.
wt_image *wt_outputs_picture(wt_outputs *outputs);
// Writes all of them or none, on any thread.
wt_status wt_outputs_write(const wt_outputs *outputs, wt_error *error);
void wt_outputs_destroy(wt_outputs *outputs);

#endif

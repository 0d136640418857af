// What the parts of a job share.
#ifndef WT_JOB_JOB_H
#define WT_JOB_JOB_H

#include "base/error.h"
#include "wavetrace/job.h"

#include <limits.h>

struct wt_job {
    char *path;
    wt_options options;
    wt_asset *asset;
    wt_scene_extent extent; // over all the frames
    bool view_told;         // the log has heard which camera is used
    double load_ms;
};

// Reads exactly `count` finite numbers with one of `separators` between them.
bool wt_parse_numbers(const char *text, const char *separators, double *numbers, int count);

// Sets the environment that the options ask for, or the studio for a model.
wt_status wt_job_light(wt_job *job, wt_error *error);

// Whether the view is one of the file's cameras, and so moves with it.
bool wt_job_has_file_camera(const wt_job *job, const wt_options *options);

// Places `camera` to see the whole scene while it looks at `target`. With `centred`, the target is
// moved to bring the scene to the middle of the picture.
void wt_frame_whole(const wt_job *job, double aspect, bool centred, double target[3],
                    wt_camera_desc *camera);
// What an orthographic camera needs to see the whole scene from where it stands.
float wt_frame_half_height(const wt_job *job, const wt_camera_desc *camera, double aspect);

typedef struct wt_path {
    char text[PATH_MAX];
} wt_path;

// The last run of '#' in the file's own name, or null.
const char *wt_find_frame_marks(const char *path, size_t *count);
// The picture's path for one frame, or that of its unfinished form.
wt_status wt_output_path(const wt_options *options, uint32_t frame, bool partial, wt_path *path,
                         wt_error *error);
// Whether the picture is tone-mapped.
bool wt_output_is_8_bit(const char *path);
// Fails as wt_outputs_save would for any of its files.
wt_status wt_outputs_check(const wt_options *options, const char *path, wt_error *error);
// Fails if one of those files, or the statistics, would replace a file that the job has read.
wt_status wt_outputs_spare_inputs(const wt_job *job, const char *path, wt_error *error);
// Saves the picture and its AOVs: all of them or none.
wt_status wt_outputs_save(const wt_options *options, const char *path, wt_renderer *renderer,
                          float exposure, wt_error *error);

#endif

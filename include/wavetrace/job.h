// A job takes a scene file and options to finished picture files, as `wavetrace render` does.
#ifndef WAVETRACE_JOB_H
#define WAVETRACE_JOB_H

#include "wavetrace/options.h"

typedef struct wt_job wt_job;

// Fails if an output cannot be written, then loads the scene and its environment. Needs no device,
// so it may run while one opens. `options->load` gives the job's log, which is told each choice
// that is made for the user. The options are copied; their text must outlive the job.
WT_API wt_status wt_job_open(const char *path, const wt_options *options, wt_job **job,
                             wt_error *error);
WT_API void wt_job_destroy(wt_job *job);

// Lasts as long as the job.
WT_API wt_asset *wt_job_asset(wt_job *job);

// The camera and picture size that `options` choose for the scene as it is posed now.
WT_API wt_status wt_job_view(wt_job *job, const wt_options *options, wt_camera_desc *camera,
                             uint32_t *width, uint32_t *height, wt_error *error);

typedef struct wt_job_result {
    uint32_t width, height;
    uint32_t frames;                     // written whole
    uint32_t skipped;                    // frames that the checkpoint had as finished
    float exposure;                      // stops applied to 8-bit pictures
    double load_ms, sample_ms, write_ms; // by the host's clock
    wt_render_stats render;              // rays and times are summed over the frames
} wt_job_result;

// Renders and writes every frame; `progress` runs over all of them, and is first called when
// sampling starts. When it cancels, the frame's samples so far are saved as OUT.partial.EXT.
WT_API wt_status wt_job_render(wt_job *job, wt_renderer *renderer, wt_progress progress,
                               wt_job_result *result, wt_error *error);

// Whether a scene brings its own light: a light, an environment, or both a camera and a lamp. A
// job gives any other the studio environment.
WT_API bool wt_scene_is_lit(const wt_scene *scene);

// Allocates the neutral studio environment: grey walls and three soft boxes.
WT_API wt_status wt_image_studio(wt_image *image, wt_error *error);

#endif

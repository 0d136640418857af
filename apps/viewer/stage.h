// The rendering thread's own work: following requests, and making pictures of them.
#ifndef WT_VIEWER_STAGE_H
#define WT_VIEWER_STAGE_H

#include "engine.h"

// Start it zeroed, with `pictures` and `interruption`.
typedef struct stage {
    exchange *pictures;
    wt_progress interruption; // false once a newer request waits
    wt_device *device;
    wt_renderer *renderer;

    request now;
    report report;
    bool stale_film, stale_picture;
    bool has_film;   // the renderer has this scene, and can pick
    bool edited;     // since the renderer first saw the scene
    bool must_renew; // the renderer, before the next picture at rest
    double first_build_ms;
    bool level;          // no pass was cut short
    bool filter_refused; // the options allow no temporal denoiser
    wt_camera_desc camera, earlier_camera;
    uint32_t width, height; // of the finished picture

    governor governor;
    bool governing;
    uint32_t warm_up_left; // frames, before the one that settles
    double sample_ms;      // the latest time for one sample at full quality
    double sampling_ms;    // since the film was cleared
    double rest_at_ms, meter_at_ms, fill_at_ms;
    double library_cpu_ms; // in this frame
    float metered;
    wt_image denoised;
} stage;

wt_status stage_open(stage *s, const wt_options *options, wt_log log, wt_error *error);
void stage_close(stage *s);

wt_status stage_follow(stage *s, const request *r, wt_error *error);
// When stage_step has work to do, by clock_ms: 0 for now, and infinity for never.
double stage_due_ms(const stage *s);
// Makes at most one picture, and then counts it in the report.
wt_status stage_step(stage *s, wt_error *error);
// Whether the film is at full quality, though it may lack samples.
bool stage_can_save(const stage *s);
// Brings it there first if need be.
wt_status stage_save(stage *s, const char *path, wt_error *error);

// showing.c. Hands the picture to the window.
wt_status stage_show(stage *s, wt_error *error);
// What that would show, as sRGB codes.
wt_status stage_display(stage *s, wt_image *codes, wt_error *error);

// inspection.c
inspection *inspect_row(const document *d, uint32_t selected);
wt_status pick_row(const stage *s, picking *p, wt_error *error);

// Runs a call that is the library's own work for a frame, and so no cost of the viewer's.
#define LIBRARY(s, call)                                                                           \
    do {                                                                                           \
        double library_start = thread_cpu_ms();                                                    \
        wt_status library_status = (call);                                                         \
        (s)->library_cpu_ms += thread_cpu_ms() - library_start;                                    \
        TRY(library_status);                                                                       \
    } while (0)

#endif

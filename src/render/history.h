// What one frame hands on to the next: its camera, its instances' places and its count of samples.
#ifndef WT_RENDER_HISTORY_H
#define WT_RENDER_HISTORY_H

#include "render/deformation.h"
#include "render/world.h"

// Starts zeroed.
typedef struct wt_history {
    uint32_t frame;   // counts from 0, which has no previous frame
    uint32_t samples; // that the frames before this one have taken

    // The latest frame, as wt_history_follow saw it.
    bool known;
    wt_gpu_camera camera;
    bool orthographic;
    wt_uvec2 size;
    double origin[3];
    uint32_t generation;
    uint64_t stamps[WT_PART_COUNT];
    uint32_t instance_count;
    WT_ARRAY(wt_transform) places; // of the placements, in the scene's own coordinates

    wt_buffer motions; // wt_gpu_motion
    wt_deformation deformation;
    bool deformed; // its shifts are this frame's
} wt_history;

// Begins a frame: the next, after one that took `samples`, or else the first.
void wt_history_advance(wt_history *history, const wt_scene *scene, bool keep, uint32_t samples);
// Fills `root->history`, once the world and the root's camera and size are the new frame's. Its
// work is in proportion to the placements that the world's update has visited.
wt_status wt_history_follow(wt_history *history, wt_device *device, const wt_scene *scene,
                            const wt_world *world, bool orthographic, wt_gpu_root *root,
                            wt_error *error);
// The rows of wt_gpu_history's `to_picture`, for any camera.
void wt_camera_projection(const wt_gpu_camera *camera, bool orthographic, wt_uvec2 size,
                          wt_vec4 rows[3]);
void wt_history_release(wt_history *history);

#endif

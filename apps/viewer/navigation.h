// Moving the camera. The view is nothing but the options --look-from, --look-at and --fov or
// --view-height, so the command line can always state it exactly. +Y stays up.
#ifndef WT_VIEWER_NAVIGATION_H
#define WT_VIEWER_NAVIGATION_H

#include "common.h"
#include "vector.h"

// Whether the options state the whole view, as all calls after the next two need.
bool navigation_is_free(const wt_options *o);
// Makes them state it, starting from what `camera` sees.
void navigation_take_over(wt_options *o, const wt_camera_desc *camera,
                          const wt_scene_extent *scene);

wt_camera_desc navigation_camera(const wt_options *o);
// From the camera to what it orbits, in metres.
double navigation_distance(const wt_options *o);

// Positive angles turn the view to the left and upwards.
void navigation_orbit(wt_options *o, double yaw_radians, double pitch_radians);
void navigation_turn(wt_options *o, double yaw_radians, double pitch_radians);
// Looks along these angles, where 0 and 0 is down -Z.
void navigation_face(wt_options *o, double yaw_radians, double pitch_radians);
// Moves the camera right and up, in picture heights at the pivot.
void navigation_pan(wt_options *o, double right, double up);
// Above 1 is further away.
void navigation_zoom(wt_options *o, double factor);
// Right, up the world's +Y and forward, in metres.
void navigation_fly(wt_options *o, vec step);
// Orbits this point from now on, and turns to it.
void navigation_centre(wt_options *o, vec pivot);
// Keeps the direction, and fits the box into a picture of this width over height.
void navigation_frame(wt_options *o, const wt_scene_extent *box, double aspect);
// Keeps the size of things at the pivot.
void navigation_toggle_projection(wt_options *o);

#endif

// A renderer on a group of devices. It is the primary's own renderer, whose film all outputs are
// read from, and it leads a team: a further renderer and two threads for each further device.
#ifndef WT_RENDER_TEAM_H
#define WT_RENDER_TEAM_H

#include "wavetrace/render.h"

typedef struct wt_team wt_team;

// Does nothing on a single device.
wt_status wt_team_create(wt_renderer *renderer, wt_error *error);
// Returns a device handle that the renderer's own objects still need, or null. Destroy it last.
wt_device *wt_team_destroy(wt_team *team);

// Whether a call on the renderer must go to its team. The team's own calls need not.
bool wt_team_leads(const wt_renderer *renderer);

// Each forgets less than the one before it.
typedef enum wt_change_kind {
    WT_CHANGE_COMMIT,
    WT_CHANGE_NEXT_FRAME,
    WT_CHANGE_POSE
} wt_change_kind;

// `settings` is null for a pose.
wt_status wt_team_change(wt_renderer *renderer, wt_change_kind kind, const wt_scene *scene,
                         const wt_camera_desc *camera, const wt_render_settings *settings,
                         wt_error *error);
// The last results may still be on their way when it returns.
wt_status wt_team_render(wt_renderer *renderer, uint32_t samples, wt_progress progress,
                         wt_error *error);
// Merges those. Whoever reads or writes the film calls it first, with a team or without.
wt_status wt_team_settle(wt_renderer *renderer, wt_error *error);
// The same for a reader that shows 8 bits. It may leave the members' pixels rounded, until the film
// is settled.
wt_status wt_team_glance(wt_renderer *renderer, wt_error *error);
// The film has been replaced by `state`; or, if that is null, it is no plain run of samples any
// more.
void wt_team_note_state(wt_renderer *renderer, const void *state);

uint64_t wt_team_gpu_bytes(wt_team *team);

#endif

// What a renderer has summed so far, as bytes from which another can go on.
#ifndef WT_RENDER_STATE_H
#define WT_RENDER_STATE_H

#include "wavetrace/render.h"

// Whether every tile has the same samples. After a cancelled call some may be a pass ahead.
bool wt_renderer_is_level(const wt_renderer *renderer);

// The size follows from the committed settings.
size_t wt_renderer_state_bytes(const wt_renderer *renderer);
// Only for a level film that is not sampled adaptively.
wt_status wt_renderer_state_read(wt_renderer *renderer, void *state, wt_error *error);
// Call it straight after a commit like the one that the state was read under.
wt_status wt_renderer_state_write(wt_renderer *renderer, const void *state, uint32_t samples,
                                  wt_error *error);
// Adds the `samples` of another renderer's state, which must have other indices than the film's.
wt_status wt_renderer_state_add(wt_renderer *renderer, const void *state, uint32_t samples,
                                wt_error *error);
// The samples that a level film takes next have their indices from `sample_index` on.
wt_status wt_renderer_skip_to(wt_renderer *renderer, uint32_t sample_index, wt_error *error);

// Makes four channels of floats the film of a new renderer, to be metered and displayed.
wt_status wt_renderer_show(wt_renderer *renderer, const wt_image *picture, bool transparent,
                           wt_error *error);

#endif

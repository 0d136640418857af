// Mattes by name, as the Cryptomatte specification lays them out in an EXR.
#ifndef WT_JOB_CRYPTOMATTE_H
#define WT_JOB_CRYPTOMATTE_H

#include "wavetrace/image_file.h"
#include "wavetrace/render.h"

// For objects, then for materials. A layer holds two ranks.
enum { WT_CRYPTOMATTE_LAYERS = 6, WT_CRYPTOMATTE_ATTRIBUTES = 8 };

// Starts zeroed, and must not move.
typedef struct wt_cryptomatte {
    wt_image_attribute attributes[WT_CRYPTOMATTE_ATTRIBUTES];
    char keys[WT_CRYPTOMATTE_ATTRIBUTES][40];
    char *manifests[2];
} wt_cryptomatte;

const char *wt_cryptomatte_layer(uint32_t index);
// The bits of the float that stands for a UTF-8 name.
uint32_t wt_cryptomatte_id(const char *name);

// Allocates the layers. Release them and the header also after a failure.
wt_status wt_cryptomatte_read(wt_renderer *renderer, const wt_scene *scene, uint32_t width,
                              uint32_t height, wt_image layers[WT_CRYPTOMATTE_LAYERS],
                              wt_cryptomatte *header, wt_error *error);
void wt_cryptomatte_release(wt_cryptomatte *header);

#endif

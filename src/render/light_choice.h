// The tables that choose among the local lights: a tree, or an alias table of their powers.
#ifndef WT_RENDER_LIGHT_CHOICE_H
#define WT_RENDER_LIGHT_CHOICE_H

#include "render/lights.h"

// Makes them from the set's list.
wt_status wt_light_choice_make(wt_light_set *set, wt_device *device, wt_error *error);
// Keeps the tree right, though less sharp, for a drawn light that has moved or turned.
void wt_light_choice_loosen(wt_light_set *set, uint32_t light);
// Uploads what has changed of them and of the records.
wt_status wt_light_choice_upload(wt_light_set *set, wt_device *device, wt_error *error);

#endif

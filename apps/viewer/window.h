// Opening the window, and drawing one frame of it.
#ifndef WT_VIEWER_WINDOW_H
#define WT_VIEWER_WINDOW_H

#include "app.h"

// Close it also after a failure. The engine must be destroyed between the last two.
wt_status window_open(app *a, wt_log log, wt_error *error);
void window_finish(app *a);
void window_close(app *a);

bool window_is_hidden(const app *a);
// Follows the window's size, scale and colours, and takes the newest picture. `*ready` is false if
// nothing can be drawn now.
wt_status window_begin(app *a, bool *ready, wt_error *error);
// After the interface has been made.
wt_status window_draw(app *a, wt_error *error);

#endif

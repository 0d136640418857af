// Messages for the user, from any thread. They show in the window for a while, and go to the log.
#ifndef WT_VIEWER_NOTICES_H
#define WT_VIEWER_NOTICES_H

#include "common.h"

enum { MOST_NOTICES = 4 };

typedef struct notice {
    wt_log_level level;
    double until_ms;
    char text[1024];
} notice;

void notices_start(wt_log log);
// The user can go on after an error here, so the log hears it as a warning.
__attribute__((format(printf, 2, 3))) void notify(wt_log_level level, const char *format, ...);
// For the library, whose remarks go only to the log.
wt_log notices_log(void);
// Those that are still to be shown, the oldest first.
size_t notices_current(notice shown[MOST_NOTICES]);
// Those of that level and above.
void notices_clear(wt_log_level least);

// Makes the window's thread draw a frame.
void wake_window(void);

#endif

// A thread that loads scene files, and between loads watches them for changes.
#ifndef WT_VIEWER_LOADER_H
#define WT_VIEWER_LOADER_H

#include "document.h"

typedef struct loader loader;

typedef struct loader_news {
    const char *loading; // the path, while there is one
    double fraction;
    document *loaded; // once; the caller takes it over
    wt_error error;   // once
    bool reloaded;    // what the load behind either of those was given
    bool changed;     // once: a file of the latest scene has changed, and is now quiet
} loader_news;

loader *loader_start(void);
void loader_stop(loader *l);
// Cancels a load that is under way. A null path does only that.
void loader_open(loader *l, const char *path, const wt_options *options, bool reload);
// One more file to watch, in place of the last such. Takes null.
void loader_watch_environment(loader *l, const char *path);
loader_news loader_poll(loader *l);

#endif

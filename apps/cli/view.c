// `wavetrace view`, which alone loads the viewer's module and with it the window system.
#include "../viewer/entry.h"
#include "cli.h"

#include <dlfcn.h>

int run_view(session *s) {
    void *module = dlopen("libwavetrace-viewer.so", RTLD_NOW | RTLD_LOCAL);
    viewer_entry *entry = module ? (viewer_entry *)dlsym(module, "wavetrace_view") : NULL;
    if (!entry) {
        console_say(WT_LOG_ERROR,
                    "the viewer cannot be loaded (`make` builds it, with SDL3 and Dear ImGui): %s",
                    dlerror());
        return EXIT_FAILED;
    }
    wt_error error;
    const char *scene = s->scene_count ? s->scenes[0] : NULL;
    if (entry(scene, &s->options, console_log(s->options.quiet), &error) != WT_OK)
        return console_fail(&error);
    return EXIT_DONE;
}

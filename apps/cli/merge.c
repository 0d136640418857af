// `wavetrace merge`.
#include "cli.h"

int run_merge(session *s) {
    s->options.load.log = console_log(s->options.quiet);
    uint64_t samples;
    wt_error error;
    if (wt_merge(s->scenes, s->scene_count, &s->options, &samples, &error) != WT_OK)
        return console_fail(&error);
    if (!s->options.quiet)
        console_say(WT_LOG_NOTICE, "wrote %s: %llu spp", s->options.output,
                    (unsigned long long)samples);
    return EXIT_DONE;
}

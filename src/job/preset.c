#include "job/preset.h"

#include <string.h>

static void use_realtime(wt_options *options) {
    wt_render_use_realtime_preset(&options->render);
    options->render.temporal_denoiser = false; // a job's follows from the next
    options->denoiser = WT_DENOISER_TEMPORAL;
    options->samples = 1;
    options->traversals = 1u << WT_TRAVERSAL_AUTO;
    options->schedules = 1u << WT_SCHEDULE_AUTO;
}

// 0 for the types that no preset has.
static size_t value_bytes(wt_option_type type) {
    switch (type) {
    case WT_OPTION_FLAG: return sizeof(bool);
    case WT_OPTION_INTEGER:
    case WT_OPTION_FLOAT:
    case WT_OPTION_CHOICE:
    case WT_OPTION_CHOICES: return sizeof(uint32_t);
    default: return 0;
    }
}

bool wt_option_is_given(const wt_options *options, const wt_option *option) {
    size_t index = (size_t)(option - wt_option_at(0));
    return options->given[index / 32] >> index % 32 & 1;
}

static void apply(wt_options *options, wt_command command) {
    wt_options usual = wt_options_defaults(command), realtime = usual;
    use_realtime(&realtime);
    const char *chosen = (const char *)(options->preset == WT_PRESET_REALTIME ? &realtime : &usual);
    const wt_option *option;
    for (uint32_t i = 0; (option = wt_option_at(i)); i++) {
        size_t at = option->offset, bytes = value_bytes(option->type);
        if (option->commands & command && !wt_option_is_given(options, option) &&
            memcmp((const char *)&usual + at, (const char *)&realtime + at, bytes) != 0)
            memcpy((char *)options + at, chosen + at, bytes);
    }
}

void wt_preset_note(wt_options *options, wt_command command, const wt_option *option) {
    size_t index = (size_t)(option - wt_option_at(0));
    options->given[index / 32] |= 1u << index % 32;
    if (option->offset == offsetof(wt_options, preset)) apply(options, command);
    // A scale that is asked for is kept to.
    const wt_option *scale = wt_option_find(command, "render-scale");
    if (options->preset && scale && wt_option_is_given(options, scale) &&
        !wt_option_is_given(options, wt_option_find(command, "ray-budget")))
        options->render.ray_budget = 0;
}

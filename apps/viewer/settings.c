#include "settings.h"

#include <strings.h>
#include <unistd.h>

enum { WARM_SAMPLES = 32 };

const wt_option *option_after(const wt_option *option) {
    uint32_t index = option ? (uint32_t)(option - wt_option_at(0)) + 1 : 0;
    while ((option = wt_option_at(index)) && !(option->commands & WT_COMMAND_VIEW)) index++;
    return option;
}

const wt_option *option_named(const char *name) {
    return wt_option_find(WT_COMMAND_VIEW, name);
}

#define IS(field) (option->offset == offsetof(wt_options, field))

bool option_shapes_film(const wt_option *option) {
    return option->group != WT_GROUP_VIEW &&
           !(IS(tonemap) || IS(exposure) || IS(half) || IS(write_camera) || IS(quiet) || IS(fps) ||
             IS(samples) || IS(time_limit));
}

bool option_needs_load(const wt_option *option) {
    return option->group == WT_GROUP_SCENE && !IS(load.time);
}

bool option_is_fixed(const wt_option *option) {
    return option->group == WT_GROUP_DEVICE || IS(quiet) || IS(stats) || IS(view.quit_after) ||
           IS(view.screenshot);
}

bool option_is_undoable(const wt_option *option) {
    return option->group != WT_GROUP_SCENE && option->group != WT_GROUP_CAMERA &&
           option->group != WT_GROUP_VIEW;
}

bool option_belongs_to_scene(const wt_option *option) {
    return (option->group == WT_GROUP_CAMERA && !IS(render.width)) || IS(load.scene) ||
           IS(load.variant) || IS(load.animation) || IS(load.time) || IS(overrides) ||
           IS(render.ground_height);
}

static size_t bytes_of(const wt_option *option) {
    switch (option->type) {
    case WT_OPTION_FLAG: return sizeof(bool);
    case WT_OPTION_DOUBLE: return sizeof(double);
    case WT_OPTION_TEXT: return sizeof(const char *);
    case WT_OPTION_SIZE: return 2 * sizeof(uint32_t);
    case WT_OPTION_POINT: return 3 * sizeof(double);
    case WT_OPTION_EXPOSURE: return sizeof(wt_exposure);
    case WT_OPTION_FRAMES: return sizeof(wt_frames);
    default: return sizeof(uint32_t);
    }
}

bool option_differs(const wt_options *a, const wt_options *b, const wt_option *option) {
    return memcmp((const char *)a + option->offset, (const char *)b + option->offset,
                  bytes_of(option)) != 0;
}

bool options_differ(const wt_options *a, const wt_options *b, option_test *among) {
    FOR_EACH_OPTION(option) {
        if (among(option) && option_differs(a, b, option)) return true;
    }
    return false;
}

void option_copy(wt_options *to, const wt_options *from, const wt_option *option) {
    memcpy((char *)to + option->offset, (const char *)from + option->offset, bytes_of(option));
    for (int i = 0; IS(load.variant) && i < WT_MAX_VARIANTS - 1; i++)
        to->load.earlier_variants[i] = from->load.earlier_variants[i];
}

void options_copy(wt_options *to, const wt_options *from, option_test *among) {
    FOR_EACH_OPTION(option) {
        if (among(option)) option_copy(to, from, option);
    }
}

static bool names_input(const wt_option *option, const char *text) {
    if (IS(environment) && (!strcasecmp(text, "studio") || !strcasecmp(text, "none"))) return false;
    return option->group != WT_GROUP_VIEW &&
           (strstr(option->value_name, "FILE") || strstr(option->value_name, "DIR")) &&
           access(text, F_OK) == 0;
}

void options_intern(wt_options *options) {
    FOR_EACH_OPTION(option) {
        if (option->type != WT_OPTION_TEXT) continue;
        const char **text = (const char **)((char *)options + option->offset);
        if (*text) *text = names_input(option, *text) ? intern_path(*text) : intern(*text);
    }
    for (int i = 0; i < WT_MAX_VARIANTS - 1; i++)
        options->load.earlier_variants[i] = intern(options->load.earlier_variants[i]);
}

// Keeps only USD's choices in other variant sets than that of `text`.
static void make_way_for_variant(wt_load_options *load, const char *text) {
    const char *kept[WT_MAX_VARIANTS] = {0}, *equals = strchr(text, '=');
    int count = 0;
    for (int i = 0; equals && i < WT_MAX_VARIANTS; i++) {
        const char *old = i < WT_MAX_VARIANTS - 1 ? load->earlier_variants[i] : load->variant;
        if (old && strncmp(old, text, (size_t)(equals + 1 - text)) != 0) kept[count++] = old;
    }
    load->variant = count ? kept[count - 1] : NULL;
    for (int i = 0; i < WT_MAX_VARIANTS - 1; i++)
        load->earlier_variants[i] = i < count - 1 ? kept[i] : NULL;
}

static bool places_camera(const wt_option *option) {
    return option_belongs_to_scene(option) && option->group == WT_GROUP_CAMERA &&
           !IS(shutter_seconds);
}

wt_status option_set(wt_options *options, const wt_option *option, const char *text,
                     wt_error *error) {
    wt_options next = *options;
    const wt_options defaults = wt_options_defaults(WT_COMMAND_VIEW);
    if (text && IS(load.variant)) make_way_for_variant(&next.load, text);
    if (text && IS(camera)) options_copy(&next, &defaults, places_camera);
    if (IS(orthographic) || (text && IS(view_height))) next.fov_degrees = NAN;
    if (IS(orthographic) || (text && IS(fov_degrees))) {
        next.orthographic = false;
        next.view_height = NAN;
    }
    if (!text && IS(preset)) text = option->choices[WT_PRESET_NONE];
    if (text) {
        TRY(wt_options_set(&next, WT_COMMAND_VIEW, option->name, text, error));
    } else {
        option_copy(&next, &defaults, option);
        size_t index = (size_t)(option - wt_option_at(0));
        next.given[index / 32] &= ~(1u << index % 32); // a preset may set it again
    }
    if (!next.render.shadow_catcher && IS(render.shadow_catcher)) next.render.ground_height = NAN;
    TRY(wt_options_check(&next, WT_COMMAND_VIEW, error));
    if (option->type == WT_OPTION_TEXT) options_intern(&next);
    *options = next;
    return WT_OK;
}

wt_options options_for_job(const wt_options *options) {
    wt_options own = *options;
    own.stats = NULL;
    if (own.view.show != WT_AOV_COLOR) own.render.aovs |= 1u << own.view.show;
    // Options that build on earlier frames are meant for few samples, and would settle on noise.
    const wt_render_settings settings = wt_options_settings(&own);
    bool builds = wt_render_keeps_history(&settings);
    own.warm_up_frames = builds && own.samples <= WARM_SAMPLES ? WARM_SAMPLES / own.samples - 1 : 0;
    return own;
}

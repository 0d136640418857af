#include "job/option_idle.h"

#include "io/import.h"
#include "io/import_state.h"
#include "job/preset.h"
#include "scene/scene.h"

#include <stdio.h>
#include <string.h>

// A term is an option that differs from its default, or one with a value. Commas part them.
#define SORTED "sort material,sort morton,sort id"
#define TEMPORAL "denoiser temporal,scaler temporal"

enum { NAMES_BYTES = 128 };

typedef enum relation { BESIDE, WITHOUT } relation;

// Each of the first terms has no effect beside any of the last, or without all of them.
static const struct {
    const char *idle;
    relation relation;
    const char *others;
} rules[] = {
    {SORTED ",merge-cheap on,dgc-execset,octant-queues,sort-origins,fuse-primary on,fuse-bounce on,"
            "inline-shadows on,refill on,overlap-tails on,wavefront-depth",
     BESIDE, "schedule megakernel"},
    {"fuse-bounce on", BESIDE, SORTED ",dgc-execset"},
    {"octant-queues,sort-origins", BESIDE, "fuse-bounce on"},
    {"dgc-execset,merge-cheap on", BESIDE, "sort none"},
    {"persistent on", BESIDE, "traversal pipeline"},
    {"overlap-tails on", BESIDE,
     "persistent off,traversal query,traversal pipeline,refill on,restir,nrc,"
     "caustics on," TEMPORAL},
    {"light-candidates", BESIDE, "estimator bsdf"},
    {"photons", BESIDE, "caustics off"},
    {"sharpness", BESIDE, "scaler spatial"},
    {"sharpness,ray-budget", WITHOUT, TEMPORAL},
    {"scaler spatial", WITHOUT, "render-scale,denoiser temporal"},
    {"restir-m-cap,restir-candidates,restir-taps", WITHOUT, "restir"},
    {"restir-lag", WITHOUT, "restir gi,restir pt"},
    {"nrc-footprint,nrc-paths,nrc-warm-up,nrc-plain", WITHOUT, "nrc"},
    {"min-spp", WITHOUT, "noise-threshold"},
    {"clamp-mode", WITHOUT, "indirect-clamp"},
    {"checkpoint-interval", WITHOUT, "checkpoint"},
    {"mgpu-mode,mgpu-transfer,mgpu-wait", WITHOUT, "devices"},
    {"fps", WITHOUT, "frames,aov"},
};

typedef struct term {
    char text[32]; // as on a command line
    const wt_option *option;
    const char *value; // in `text`, or null
} term;

// Takes the first term off `list`. False if it has none.
static bool take_term(const char **list, term *t) {
    size_t length = strcspn(*list, ",");
    if (!length) return false;
    snprintf(t->text, sizeof t->text, "%.*s", (int)strcspn(*list, ", "), *list);
    t->option = wt_option_find(WT_COMMAND_RENDER, t->text);
    snprintf(t->text, sizeof t->text, "--%.*s", (int)length, *list);
    const char *space = strchr(t->text, ' ');
    t->value = space ? space + 1 : NULL;
    *list += length + ((*list)[length] == ',');
    return true;
}

static bool holds(const wt_options *options, const term *t) {
    wt_options defaults = wt_options_defaults(WT_COMMAND_RENDER);
    char value[32], usual[32];
    wt_options_format(options, t->option, value, sizeof value);
    wt_options_format(&defaults, t->option, usual, sizeof usual);
    return t->value ? strcmp(value, t->value) == 0 : strcmp(value, usual) != 0;
}

// Names the first of `list` that holds, or else as many of them as fit.
static bool any_holds(const wt_options *options, const char *list, char names[static NAMES_BYTES]) {
    names[0] = '\0';
    for (term t; take_term(&list, &t);) {
        bool found = holds(options, &t);
        size_t length = found ? 0 : strlen(names);
        bool implied = found && options->preset && !wt_option_is_given(options, t.option);
        snprintf(names + length, NAMES_BYTES - length, "%s%s%s", length ? " or " : "", t.text,
                 implied ? ", which --preset realtime sets" : "");
        if (found) return true;
    }
    return false;
}

static void warn_of_pairs(const wt_options *options) {
    for (size_t i = 0; i < WT_COUNT(rules); i++) {
        const char *list = rules[i].idle;
        char others[NAMES_BYTES];
        for (term idle; take_term(&list, &idle);)
            if (wt_option_is_given(options, idle.option) && holds(options, &idle) &&
                any_holds(options, rules[i].others, others) == (rules[i].relation == BESIDE))
                wt_log_write(options->load.log, WT_LOG_WARNING, "%s has no effect %s %s", idle.text,
                             rules[i].relation == BESIDE ? "with" : "without", others);
    }
    if (options->half && wt_output_is_8_bit(options->output) && !options->render.aovs)
        wt_log_write(options->load.log, WT_LOG_WARNING, "--half has no effect without an EXR file");
}

static bool has_light_of_no_size(const wt_scene *scene) {
    for (size_t i = 0; i < scene->lights.count; i++) {
        const wt_light_desc *light = &scene->lights.items[i];
        bool disk = light->type == WT_LIGHT_DIRECTIONAL && light->angular_diameter_radians > 0;
        if (light->visible && !disk && !wt_light_has_area(light)) return true;
    }
    return false;
}

static bool is_usd(const char *path) {
    return wt_has_extension(path, ".usd") || wt_has_extension(path, ".usda") ||
           wt_has_extension(path, ".usdc") || wt_has_extension(path, ".usdz");
}

void wt_job_warn_of_idle_options(const wt_job *job) {
    const wt_options *options = &job->options;
    // The viewer and a sweep may yet switch on what an option needs.
    if (options->output) warn_of_pairs(options);
    if (options->load.subdivision != wt_load_defaults().subdivision && !is_usd(job->path))
        wt_log_write(options->load.log, WT_LOG_WARNING,
                     "%s: --subdivision has no effect, since only USD has such surfaces",
                     job->path);
    if (options->render.estimator == WT_ESTIMATOR_BSDF &&
        has_light_of_no_size(wt_asset_scene(job->asset)))
        wt_log_write(options->load.log, WT_LOG_WARNING,
                     "%s: --estimator bsdf cannot find its point, spot or sun lights of no size",
                     job->path);
}

// The rules that hold between options.
#include "gpu/group.h"
#include "io/import.h"
#include "io/import_state.h"
#include "job/checkpoint.h"
#include "job/frame_sharing.h"
#include "job/sequence.h"
#include "render/debug_view.h"
#include "render/restir.h"
#include "wavetrace/image_file.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

static wt_status refuse_if(bool wrong, const char *message, wt_error *error) {
    return wrong ? wt_fail(error, WT_ERROR_INVALID_ARGUMENT, "%s", message) : WT_OK;
}

static wt_status check_output(const wt_options *options, wt_error *error) {
    WT_TRY(refuse_if(!options->output, "name the picture to write with -o FILE", error));
    wt_image_format format;
    WT_TRY(wt_image_format_of(options->output, &format, error));
    size_t marks;
    WT_TRY(refuse_if(options->frames.count > 1 && !wt_find_frame_marks(options->output, &marks),
                     "--frames needs #### in the output's name, as in frame_####.png", error));
    WT_TRY(refuse_if(options->turntable > 1 && !wt_find_frame_marks(options->output, &marks),
                     "--turntable needs #### in the output's name, as in view_####.png", error));
    WT_TRY(
        refuse_if(options->half && format == WT_IMAGE_PFM, "a PFM file cannot be --half", error));
    const wt_render_settings *render = &options->render;
    WT_TRY(refuse_if(
        (render->transparent || render->shadow_catcher) && format == WT_IMAGE_JPEG,
        "a JPEG file has no alpha for --transparent or --shadow-catcher: write .png or .exr",
        error));
    bool viewed = render->debug_view != WT_DEBUG_NONE && render->debug_view != WT_DEBUG_CACHE;
    WT_TRY(refuse_if(
        viewed && format != WT_IMAGE_PNG && format != WT_IMAGE_JPEG,
        "--debug-view is drawn after tone mapping, which EXR and PFM lack: write .png or .jpg",
        error));
    WT_TRY(refuse_if(viewed && options->denoiser == WT_DENOISER_OIDN,
                     "--debug-view cannot go with --denoiser oidn", error));
    WT_TRY(refuse_if(!isnan(render->ground_height) && !render->shadow_catcher,
                     "--ground-height needs --shadow-catcher", error));
    return refuse_if(options->frames.count && !isnan(options->load.time),
                     "give --time or --frames, not both", error);
}

// With its own name forgotten, a report's option takes the next argument, and would overwrite it.
static wt_status check_report(const char *option, const char *path, wt_error *error) {
    if (!path) return WT_OK;
    wt_image_format format;
    if (strcmp(path, "-") != 0 && !wt_is_scene_name(path) &&
        wt_image_format_of(path, &format, NULL) != WT_OK)
        return WT_OK;
    return wt_fail(error, WT_ERROR_INVALID_ARGUMENT,
                   "%s takes a JSON file to write, or /dev/stdout, not \"%s\"", option, path);
}

static wt_status check_environment(const char *text, wt_error *error) {
    double rgb[3];
    if (wt_parse_numbers(text, ",", rgb, 3))
        return refuse_if(rgb[0] < 0 || rgb[1] < 0 || rgb[2] < 0, "--env takes no negative colour",
                         error);
    return refuse_if(!text[strspn(text, "0123456789.,- ")] && access(text, F_OK) != 0,
                     "--env takes a colour as three numbers, R,G,B", error);
}

static wt_status check_fit(const wt_fit_options *fit, wt_error *error) {
    WT_TRY(refuse_if(!fit->output || !wt_has_extension(fit->output, ".json"),
                     "name the file to write with -o FILE.json", error));
    WT_TRY(refuse_if(!fit->view, "give a target with --view CAMERA=IMAGE", error));
    WT_TRY(refuse_if(!strchr(fit->view, '=') || (fit->mask && !strchr(fit->mask, '=')),
                     "--view and --mask take CAMERA=IMAGE", error));
    return refuse_if(!fit->material && !fit->emitter && !fit->texture && !fit->light,
                     "say what to fit with --material, --emission, --texture or --light", error);
}

wt_status wt_options_check(const wt_options *options, wt_command command, wt_error *error) {
    if (command & (WT_COMMAND_RENDER | WT_COMMAND_MERGE)) WT_TRY(check_output(options, error));
    if (command == WT_COMMAND_FIT) WT_TRY(check_fit(&options->fit, error));
    WT_TRY(wt_checkpoint_check_options(options, error));
    if (command == WT_COMMAND_RENDER) WT_TRY(wt_sharing_check_options(options, error));
    WT_TRY(wt_sequence_check_options(options, command, error));
    WT_TRY(wt_restir_check(&options->render, error));
    WT_TRY(wt_debug_view_check(&options->render, options->render.traversal, error));
    WT_TRY(refuse_if(options->device && options->group.devices,
                     "give --device or --devices, not both", error));
    WT_TRY(wt_error_context(
        error, wt_group_check(&(wt_device_desc){.group = options->group}, &(wt_selects){0}, error),
        "--devices"));
    WT_TRY(check_report("--stats", options->stats, error));
    WT_TRY(check_report("--json", options->report, error));

    const double *from = options->look_from, *at = options->look_at;
    WT_TRY(refuse_if(from[0] == at[0] && from[1] == at[1] && from[2] == at[2],
                     "--look-from and --look-at are the same point", error));
    WT_TRY(refuse_if(!isnan(options->fov_degrees) &&
                         (options->orthographic || !isnan(options->view_height)),
                     "an --orthographic camera takes --view-height, not --fov", error));
    WT_TRY(wt_views_check_options(options, error));

    if (options->environment) WT_TRY(check_environment(options->environment, error));
    return refuse_if((uint64_t)options->render.sample_offset + options->samples > UINT32_MAX,
                     "--sample-offset and --spp may add up to 4294967295 at most", error);
}

// A checkpoint is a header and then the renderer's state, in the host's byte order.
#include "job/checkpoint.h"

#include "base/hash.h"
#include "io/import.h"
#include "io/output.h"
#include "job/fingerprint.h"
#include "render/renderer.h"
#include "render/state.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

// Raise it when the header or the layout of any of the renderer's sums changes.
enum { FORMAT_VERSION = 1 };
static const char MAGIC[] = "wavetrace checkpoint";

typedef struct header {
    char magic[sizeof MAGIC - 1];
    uint32_t version;
    uint64_t scene, options;
    uint64_t maker; // the device, its driver and wavetrace's version
    uint64_t samples;
    uint64_t checksum; // of the state and the samples
} header;

typedef struct clash {
    uint64_t place;
    bool found;
} clash;

static void compare_place(void *user, const char *path) {
    clash *c = user;
    c->found |= wt_fingerprint_place(path) == c->place;
}

static wt_status check_name(const wt_options *options, wt_error *error) {
    clash c = {wt_fingerprint_place(options->checkpoint), false};
    WT_TRY(wt_outputs_list(&(wt_job){.options = *options}, (wt_file_observer){compare_place, &c},
                           error));
    if (options->stats) compare_place(&c, options->stats);
    if (!c.found) return WT_OK;
    return wt_fail(error, WT_ERROR_INVALID_ARGUMENT,
                   "--checkpoint %s: an output would replace it; name another file",
                   options->checkpoint);
}

bool wt_checkpoint_is_folder(const wt_options *options) {
    return options->checkpoint &&
           (options->frames.count > 1 || options->turntable > 1 || options->camera_path);
}

// Without motion blur the guides are traced when they are read, and so are no state.
static bool sums_guides(const wt_options *options) {
    return options->shutter_seconds > 0 && wt_options_settings(options).guides;
}

bool wt_checkpoint_holds_sums(const wt_options *options) {
    return options->checkpoint && options->render.noise_threshold == 0 && !sums_guides(options);
}

wt_status wt_checkpoint_path(const wt_job *job, uint32_t frame, const char *ending, wt_path *path,
                             wt_error *error) {
    const char *name = job->options.checkpoint;
    if (!wt_checkpoint_is_folder(&job->options)) return wt_path_set(path, name, error);
    char text[PATH_MAX + 32];
    snprintf(text, sizeof text, "%s/frame%u%s", name, frame, ending);
    return wt_path_set(path, text, error);
}

wt_status wt_checkpoint_check_options(const wt_options *options, wt_error *error) {
    if (!options->checkpoint) return WT_OK;
    if (options->render.noise_threshold > 0 && !wt_checkpoint_is_folder(options))
        return wt_fail(
            error, WT_ERROR_INVALID_ARGUMENT,
            "--checkpoint cannot resume --noise-threshold in one picture: it holds even samples");
    if (sums_guides(options) && !wt_checkpoint_is_folder(options))
        return wt_fail(
            error, WT_ERROR_INVALID_ARGUMENT,
            "--checkpoint cannot resume the guides of --denoiser or --aov under --shutter");
    return options->output ? check_name(options, error) : WT_OK;
}

static header describe(const wt_job *job, const wt_renderer *renderer, const void *state,
                       uint64_t samples) {
    const wt_device_info *info = wt_device_get_info(renderer->device);
    uint64_t maker = wt_fingerprint_text(wt_fingerprint_text(1, info->name), info->driver);
    header made = {.version = FORMAT_VERSION,
                   .scene = job->scene_hash,
                   .options = wt_fingerprint_options(&job->options, wt_option_shapes_sums),
                   .maker = wt_fingerprint_text(maker, wt_version()),
                   .samples = samples};
    memcpy(made.magic, MAGIC, sizeof made.magic);
    if (state)
        made.checksum =
            wt_hash_word(wt_fingerprint_bytes(state, wt_renderer_state_bytes(renderer)), samples);
    return made;
}

static wt_status refuse(const char *cause, wt_error *error) {
    return wt_fail(error, WT_ERROR_INVALID_DATA, "%s; remove it, or name another file", cause);
}

static wt_status restore(const wt_job *job, wt_renderer *renderer, const char *path,
                         const wt_file *file, wt_error *error) {
    const wt_options *options = &job->options;
    header found;
    if (file->size < sizeof found || memcmp(file->bytes, MAGIC, sizeof found.magic) != 0)
        return wt_fail(error, WT_ERROR_INVALID_DATA, "it is no checkpoint; name another file");
    memcpy(&found, file->bytes, sizeof found);
    if (found.version != FORMAT_VERSION)
        return wt_fail(error, WT_ERROR_UNSUPPORTED,
                       "the checkpoint has format %u, but this wavetrace reads format %d",
                       found.version, FORMAT_VERSION);
    bool whole = file->size - sizeof found == wt_renderer_state_bytes(renderer);
    const void *state = whole ? file->bytes + sizeof found : NULL;
    header wanted = describe(job, renderer, state, found.samples);
    if (found.scene != wanted.scene) return refuse("the checkpoint is of another scene", error);
    if (found.options != wanted.options)
        return refuse("the checkpoint was made with other options", error);
    if (!whole || found.checksum != wanted.checksum)
        return refuse("the checkpoint is damaged", error);
    if (found.samples > options->samples)
        return wt_fail(error, WT_ERROR_INVALID_DATA,
                       "the checkpoint already has %u samples, more than --spp",
                       (uint32_t)found.samples);
    if (found.maker != wanted.maker)
        wt_log_write(options->load.log, WT_LOG_WARNING,
                     "%s: another device, driver or version made it, so the picture's last bits "
                     "may differ from an unbroken run's",
                     path);
    wt_log_write(options->load.log, WT_LOG_NOTICE, "resuming %s at %u of %u samples", path,
                 (uint32_t)found.samples, options->samples);
    return wt_renderer_state_write(renderer, state, (uint32_t)found.samples, error);
}

wt_status wt_checkpoint_resume(const wt_job *job, wt_renderer *renderer, wt_error *error) {
    wt_path path;
    WT_TRY(wt_checkpoint_path(job, job->frame, "", &path, error));
    wt_file file;
    wt_error fault;
    wt_status status = wt_file_open(path.text, &file, &fault);
    if (status == WT_ERROR_NOT_FOUND) return WT_OK;
    if (status == WT_OK) status = restore(job, renderer, path.text, &file, &fault);
    wt_file_close(&file);
    if (status == WT_OK) return WT_OK;
    return wt_fail(error, status, "%s: %s", path.text, fault.message);
}

static wt_status store(const wt_job *job, wt_renderer *renderer, const char *path, void *state,
                       wt_output *output, wt_error *error) {
    WT_TRY(wt_renderer_state_read(renderer, state, error));
    header made = describe(job, renderer, state, renderer->stats.samples);
    WT_TRY(wt_output_begin(output, path, error));
    WT_TRY(wt_output_write(output, 0, &made, sizeof made, error));
    WT_TRY(wt_output_write(output, sizeof made, state, wt_renderer_state_bytes(renderer), error));
    // It must be on the disk before it replaces the last one, in case the power fails.
    if (fdatasync(output->descriptor) != 0) return wt_fail_system(error, "cannot write");
    WT_TRY(wt_output_close(output, error));
    return wt_output_commit(output, error);
}

wt_status wt_checkpoint_save(const wt_job *job, wt_renderer *renderer, wt_error *error) {
    wt_path path;
    WT_TRY(wt_checkpoint_path(job, job->frame, "", &path, error));
    void *state = wt_allocate(wt_renderer_state_bytes(renderer), 1);
    if (!state) return wt_fail_memory(error);
    wt_output output = {0};
    wt_status status = store(job, renderer, path.text, state, &output, error);
    wt_output_release(&output);
    free(state);
    return wt_error_context(error, status, "%s", path.text);
}

// Fuzzes resuming from a checkpoint, on the CPU device. Each input is tried as it is, and then with
// a checksum that fits.
#include "base/hash.h"
#include "job/checkpoint.h"
#include "job/fingerprint.h"
#include "support.h"

#include <string.h>

// Where the header ends, with these two words.
enum { SAMPLES_AT = 48, CHECKSUM_AT = 56, HEADER_BYTES = 64 };

static wt_job *job;
static wt_device *device;
static wt_renderer *renderer;

int LLVMFuzzerInitialize(int *argc, char ***argv) {
    (void)argc, (void)argv;
    fuzz_enter();
    wt_options options = wt_options_defaults(WT_COMMAND_RENDER);
    options.checkpoint = "saved";
    options.device = "cpu";
    options.render.width = options.render.height = 2;
    options.render.aovs = 1u << WT_AOV_VARIANCE;
    wt_device_desc desc = wt_options_device(&options);
    wt_camera_desc camera;
    wt_render_settings settings;
    fuzz_require(fuzz_open_job(&options, &job));
    fuzz_require(wt_job_prepare(job, &camera, &settings, &fuzz_error));
    fuzz_require(wt_device_create(&desc, &device, &fuzz_error));
    fuzz_require(wt_renderer_create(device, &renderer, &fuzz_error));
    fuzz_require(
        wt_renderer_commit(renderer, wt_asset_scene(job->asset), &camera, &settings, &fuzz_error));
    fuzz_require(wt_renderer_render(renderer, 2, (wt_progress){0}, &fuzz_error));
    fuzz_require(wt_checkpoint_save(job, renderer, &fuzz_error));
    fuzz_seed_file("saved");
    return 0;
}

static void resume(const uint8_t *bytes, size_t size) {
    fuzz_write("saved", bytes, size);
    if (!fuzz_works(wt_checkpoint_resume(job, renderer, &fuzz_error))) return;
    wt_image picture = {0};
    fuzz_works(wt_renderer_render(renderer, 1, (wt_progress){0}, &fuzz_error));
    fuzz_works(wt_renderer_display(renderer, WT_TONEMAP_AGX, 0, &picture, &fuzz_error));
    wt_image_release(&picture);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    resume(bytes, size);
    uint8_t *mended = size > HEADER_BYTES ? wt_duplicate(bytes, size, 1) : NULL;
    if (!mended) return 0;
    uint64_t samples;
    memcpy(&samples, bytes + SAMPLES_AT, sizeof samples);
    uint64_t checksum =
        wt_hash_word(wt_fingerprint_bytes(bytes + HEADER_BYTES, size - HEADER_BYTES), samples);
    memcpy(mended + CHECKSUM_AT, &checksum, sizeof checksum);
    resume(mended, size);
    free(mended);
    return 0;
}

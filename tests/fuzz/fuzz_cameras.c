// Fuzzes camera paths and OpenCV's camera files, as far as each frame's camera.
#include "job/job.h"
#include "mutation.h"
#include "support.h"

#include <string.h>

int LLVMFuzzerInitialize(int *argc, char ***argv) {
    (void)argc, (void)argv;
    fuzz_enter();
    wt_camera_desc camera = wt_camera_defaults();
    for (int i = 0; i < 2; i++, camera.projection = WT_PROJECTION_ORTHOGRAPHIC) {
        wt_calibration calibration = wt_camera_calibration(&camera, 4, 3);
        char *text = wt_views_format(&calibration);
        fuzz_seed(text, strlen(text));
        free(text);
    }
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t most, unsigned seed) {
    return fuzz_mutate_json(bytes, size, most, seed);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    fuzz_write("path.json", bytes, size);
    wt_options options = wt_options_defaults(WT_COMMAND_RENDER);
    options.camera_path = "path.json";
    wt_job *job;
    if (!fuzz_works(fuzz_open_job(&options, &job))) return 0;
    for (uint32_t step = 0; step < wt_job_frame_count(job); step++) {
        wt_camera_desc camera;
        wt_render_settings settings;
        if (!fuzz_works(wt_job_prepare_step(job, step, &camera, &settings, &fuzz_error))) continue;
        wt_calibration calibration =
            wt_camera_calibration(&camera, settings.width, settings.height);
        free(wt_views_format(&calibration));
    }
    wt_job_destroy(job);
    return 0;
}

// Fuzzes reading overrides and applying them to a scene.
#include "mutation.h"
#include "support.h"
#include "wavetrace/overrides.h"

// The seed has every property of the scene's objects, and a texture.
int LLVMFuzzerInitialize(int *argc, char ***argv) {
    (void)argc, (void)argv;
    fuzz_enter();
    wt_options options = wt_options_defaults(WT_COMMAND_RENDER);
    wt_job *job;
    wt_overrides *overrides;
    fuzz_require(fuzz_open_job(&options, &job));
    fuzz_require(wt_overrides_open(NULL, &overrides, &fuzz_error));
    const wt_property *p;
    for (uint32_t i = 0; (p = wt_property_at(i)); i++) {
        double values[WT_MAX_PROPERTY_VALUES];
        wt_property_read(p, wt_scene_object(wt_asset_scene(wt_job_asset(job)), p->kind, 0), values);
        fuzz_require(wt_overrides_set(overrides, "a", p, values, p->count, &fuzz_error));
    }
    wt_image texel = {1, 1, 4, WT_PIXEL_U8, (uint8_t[]){1, 2, 3, 4}};
    fuzz_require(wt_overrides_set_texture(overrides, "a", &texel, &fuzz_error));
    fuzz_require(wt_overrides_set_environment(overrides, (float[]){1, 2, 3}, &fuzz_error));
    fuzz_require(wt_overrides_save(overrides, "a.json", &fuzz_error));
    options.overrides = "a.json";
    wt_job_destroy(job);
    fuzz_require(fuzz_open_job(&options, &job));
    fuzz_seed_file("a.json");
    wt_overrides_destroy(overrides);
    wt_job_destroy(job);
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t most, unsigned seed) {
    return fuzz_mutate_json(bytes, size, most, seed);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    if (!fuzz_stays_inside(bytes, size)) return 0;
    fuzz_write("a.json", bytes, size);
    wt_options options = wt_options_defaults(WT_COMMAND_RENDER);
    options.overrides = "a.json";
    wt_job *job;
    fuzz_works(fuzz_open_job(&options, &job));
    wt_job_destroy(job);
    return 0;
}

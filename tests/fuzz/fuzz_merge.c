// Fuzzes what merging reads: an input that starts with a brace is the note in a picture's header,
// and any other is a whole file. It is merged with a sound picture.
#include "io/image/decode.h"
#include "job/look.h"
#include "job/provenance.h"
#include "mutation.h"
#include "support.h"
#include "wavetrace/image_file.h"
#include "wavetrace/merge.h"

#include <string.h>

static void save(const char *path, const char *note, uint32_t channels) {
    wt_image picture = {2, 1, channels, WT_PIXEL_F32, (float[8]){1, 2, 3, 1}};
    wt_image_output file = {.path = path,
                            .layers = &(wt_image_layer){.image = &picture},
                            .layer_count = 1,
                            .attributes = &(wt_image_attribute){WT_PROVENANCE, note},
                            .attribute_count = 1};
    fuzz_require(wt_image_save_all(&file, 1, &fuzz_error));
}

int LLVMFuzzerInitialize(int *argc, char ***argv) {
    (void)argc, (void)argv;
    fuzz_enter();
    wt_sample_range ranges[] = {{4, 4, 0}, {16, 2, 0}, {0, 4, 0}};
    char *note = wt_provenance_format(&(wt_provenance){.ranges = {ranges, 2, 2}});
    fuzz_seed(note, strlen(note));
    for (uint32_t channels = 3; channels <= 4; channels++) {
        save("b.exr", note, channels);
        fuzz_seed_file("b.exr");
    }
    free(note);
    note = wt_provenance_format(&(wt_provenance){.ranges = {ranges + 2, 1, 1}});
    save("a.exr", note, 4);
    free(note);
    char look[WT_LOOK_BYTES];
    wt_look_format((wt_look){WT_TONEMAP_AGX, 1}, look);
    fuzz_seed(look, strlen(look));
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t most, unsigned seed) {
    return fuzz_mutate_json(bytes, size, most, seed);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    size_t decoded_bytes;
    if (wt_image_measure(bytes, size, &decoded_bytes, NULL) == WT_OK && decoded_bytes > 1 << 20)
        return 0;
    char *note = size && *bytes == '{' ? strndup((const char *)bytes, size) : NULL;
    if (note)
        save("b.exr", note, 3);
    else
        fuzz_write("b.exr", bytes, size);
    free(note);
    wt_look_read("b.exr", &(wt_look){0}); // the other note that we read in a picture
    wt_options options = wt_options_defaults(WT_COMMAND_MERGE);
    options.output = "c.exr";
    fuzz_works(wt_merge((const char *[]){"b.exr", "a.exr"}, 2, &options, NULL, &fuzz_error));
    return 0;
}

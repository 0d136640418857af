// Fuzzes the reader of a batch's list. No job is run.
#include "job/batch_list.h"
#include "mutation.h"
#include "support.h"

#include <string.h>

int LLVMFuzzerInitialize(int *argc, char ***argv) {
    (void)argc, (void)argv;
    fuzz_enter();
    wt_options defaults = wt_options_defaults(WT_COMMAND_RENDER);
    const wt_option *option;
    for (uint32_t i = 0; (option = wt_option_at(i)); i++) {
        char value[64], line[256];
        if (!wt_options_format(&defaults, option, value, sizeof value)) strcpy(value, "1");
        json_t *job =
            json_pack("{ss ss ss}", "scene", "a.glb", "output", "a.exr", option->name, value);
        fuzz_seed(line, json_dumpb(job, line, sizeof line, 0));
        json_decref(job);
    }
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t most, unsigned seed) {
    return fuzz_mutate_json(bytes, size, most, seed);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    if (!fuzz_stays_inside(bytes, size)) return 0;
    fuzz_write("jobs.jsonl", bytes, size);
    wt_options defaults = wt_options_defaults(WT_COMMAND_BATCH);
    wt_batch_lines lines = {0};
    fuzz_works(wt_batch_lines_read("jobs.jsonl", &lines, &fuzz_error));
    for (size_t i = 0; i < lines.count; i++) {
        wt_batch_request request;
        if (fuzz_works(wt_batch_request_parse(&lines.items[i], &defaults, &request, &fuzz_error)))
            wt_batch_request_key(&request);
        wt_batch_request_release(&request);
    }
    wt_batch_lines_release(&lines);
    return 0;
}

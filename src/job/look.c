#include "job/look.h"

#include "io/import.h"
#include "job/job.h"

#include <stdio.h>
#include <string.h>

#define OPENING "wavetrace --tonemap "
#define MIDDLE " --exposure "

enum { SEARCHED_BYTES = 1 << 16 }; // the note stands before the pixels

void wt_look_format(wt_look look, char text[WT_LOOK_BYTES]) {
    wt_options options = {.tonemap = look.tonemap, .exposure = {WT_SWITCH_OFF, look.exposure}};
    char tonemap[16], exposure[24];
    wt_options_format(&options, wt_option_find(WT_COMMAND_RENDER, "tonemap"), tonemap,
                      sizeof tonemap);
    wt_options_format(&options, wt_option_find(WT_COMMAND_RENDER, "exposure"), exposure,
                      sizeof exposure);
    snprintf(text, WT_LOOK_BYTES, OPENING "%s" MIDDLE "%s;", tonemap, exposure);
}

void wt_look_read(const char *path, wt_look *look) {
    wt_file file = {0};
    char text[WT_LOOK_BYTES] = "", tonemap[16], exposure[24];
    if (wt_file_open(path, &file, NULL) == WT_OK && file.size > 0) {
        const uint8_t *at =
            memmem(file.bytes, WT_MIN(file.size, SEARCHED_BYTES), OPENING, strlen(OPENING));
        if (at) memcpy(text, at, WT_MIN(sizeof text - 1, (size_t)(file.bytes + file.size - at)));
    }
    wt_file_close(&file);
    wt_options options = {0};
    if (sscanf(text, OPENING "%15s" MIDDLE "%23[^;]", tonemap, exposure) == 2 &&
        wt_options_set(&options, WT_COMMAND_RENDER, "tonemap", tonemap, NULL) == WT_OK &&
        wt_options_set(&options, WT_COMMAND_RENDER, "exposure", exposure, NULL) == WT_OK)
        *look = (wt_look){options.tonemap, options.exposure.stops};
}

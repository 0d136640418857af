// --preset: values for the options that are not given.
#ifndef WT_JOB_PRESET_H
#define WT_JOB_PRESET_H

#include "wavetrace/options.h"

// Notes that `option` has just been set, and applies the preset if it is that.
void wt_preset_note(wt_options *options, wt_command command, const wt_option *option);

#endif

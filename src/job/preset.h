// --preset: values for the options that are not given.
#ifndef WT_JOB_PRESET_H
#define WT_JOB_PRESET_H

#include "wavetrace/options.h"

// Notes that `option` has just been set, and applies the preset if it is that.
void wt_preset_note(wt_options *options, wt_command command, const wt_option *option);

// Whether wt_options_set has set it.
bool wt_option_is_given(const wt_options *options, const wt_option *option);

#endif

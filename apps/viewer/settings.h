// Comparing, copying and setting options by their rows in the library's table.
#ifndef WT_VIEWER_SETTINGS_H
#define WT_VIEWER_SETTINGS_H

#include "common.h"

// Runs `option` over those that `view` takes.
#define FOR_EACH_OPTION(option)                                                                    \
    for (const wt_option *option = option_after(NULL); option; option = option_after(option))
const wt_option *option_after(const wt_option *option);
const wt_option *option_named(const char *name);

typedef bool option_test(const wt_option *option);
option_test option_shapes_film; // a change makes the samples so far useless
option_test option_needs_load;  // the file must be read again
option_test option_is_fixed;    // only the command line sets it
option_test option_is_undoable;
option_test option_belongs_to_scene; // it makes no sense for another file

// Texts are compared by address, so all must have been interned.
bool option_differs(const wt_options *a, const wt_options *b, const wt_option *option);
bool options_differ(const wt_options *a, const wt_options *b, option_test *among);
void option_copy(wt_options *to, const wt_options *from, const wt_option *option);
void options_copy(wt_options *to, const wt_options *from, option_test *among);
// Interns every text, and makes the paths of existing inputs absolute.
void options_intern(wt_options *options);

// As wt_options_set, and gives up what the new value would contradict. Null text is the default.
wt_status option_set(wt_options *options, const wt_option *option, const char *text,
                     wt_error *error);

// The options as the job must have them to show what `view.show` names.
wt_options options_for_job(const wt_options *options);

#endif

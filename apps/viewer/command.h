// The `render` command that makes the view's picture.
#ifndef WT_VIEWER_COMMAND_H
#define WT_VIEWER_COMMAND_H

#include "common.h"

// One line for a POSIX shell, from malloc. It states each option that is not at its default.
char *render_command(const char *scene, const wt_options *options);

#endif

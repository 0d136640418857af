// Undo and redo, over the edits and those options that are neither the view nor the file.
#ifndef WT_VIEWER_HISTORY_H
#define WT_VIEWER_HISTORY_H

#include "document.h"

enum { MOST_STEPS = 256 };

// Start it zeroed. The steps have no document.
typedef struct history {
    view_state steps[MOST_STEPS];
    int count, present;
} history;

// Adds a step if `state` differs from the present one, and forgets what could be redone.
void history_note(history *h, const view_state *state);
// `direction` is -1 or 1. False if there is no such step.
bool history_move(history *h, int direction, view_state *state);
// Forgets the latest steps, back to `good` if that is one of them.
void history_retract(history *h, const view_state *good);
// Keeps the steps for another load of the same file.
void history_carry(history *h, const document *from, const view_state *to);
void history_clear(history *h);

#endif

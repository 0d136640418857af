#include "history.h"

#include "settings.h"

static bool is_like(const view_state *a, const view_state *b) {
    return a->edits == b->edits && !options_differ(&a->options, &b->options, option_is_undoable);
}

void history_retract(history *h, const view_state *good) {
    int step = h->present;
    while (step >= 0 && h->count && !is_like(&h->steps[step], good)) step--;
    if (step < 0 || step == h->present) return;
    h->present = step;
    while (h->count > step + 1) state_release(&h->steps[--h->count]);
}

void history_note(history *h, const view_state *state) {
    if (h->count && is_like(&h->steps[h->present], state)) return;
    while (h->count > h->present + 1) state_release(&h->steps[--h->count]);
    if (h->count == MOST_STEPS) {
        state_release(&h->steps[0]);
        memmove(h->steps, h->steps + 1, (size_t)--h->count * sizeof *h->steps);
    }
    h->present = h->count++;
    h->steps[h->present] = (view_state){NULL, edits_keep(state->edits), state->options};
}

bool history_move(history *h, int direction, view_state *state) {
    history_note(h, state);
    if (h->present + direction < 0 || h->present + direction >= h->count) return false;
    const view_state *step = &h->steps[h->present += direction];
    edits_release(state->edits);
    state->edits = edits_keep(step->edits);
    options_copy(&state->options, &step->options, option_is_undoable);
    return true;
}

void history_carry(history *h, const document *from, const view_state *to) {
    for (int i = 0; i < h->count; i++) document_carry(from, to->document, &h->steps[i].edits);
    edits_release(h->steps[h->present].edits);
    h->steps[h->present].edits = edits_keep(to->edits);
}

void history_clear(history *h) {
    while (h->count) state_release(&h->steps[--h->count]);
    h->present = 0;
}

// The page of bindings.
#include "app.h"

typedef struct binding {
    const char *keys, *effect; // with no keys it is a heading
} binding;

static const binding pointing[] = {
    {NULL, "Mouse"},
    {"Drag, middle or left", "Orbit"},
    {"Shift+drag", "Pan"},
    {"Wheel, Ctrl+drag", "Zoom"},
    {"Hold right, W A S D Q E", "Look and fly"},
    {"Click", "Select"},
    {"Ctrl+click", "Focus there"},
    {"Alt+click", "Orbit that point"},
    {"Right-click a name", "Reset its value"},
    {"Ctrl+click a slider", "Type a value"},
    {NULL, "Gamepad"},
    {"Left stick, pad", "Fly"},
    {"Right stick", "Orbit; with LB, look"},
    {"Triggers", "Zoom"},
    {"A, B", "Select, deselect"},
    {"X, Y", "Focus, frame"},
    {"Start", "Play or pause"},
};

static void draw_binding(const char *keys, const char *effect, float keys_width) {
    if (!keys) {
        gui_space((point){0, gui_em() / 4});
        gui_text(COLOR_ACCENT, "%s", effect);
        return;
    }
    point at = gui_cursor();
    gui_text(COLOR_DIM, "%s", keys);
    gui_print((point){floorf(at.x + keys_width * gui_em()), at.y}, COLOR_TEXT, effect,
              at.x + gui_room().x);
}

static void draw_menu(const char *menu) {
    draw_binding(NULL, menu, 0);
    const action *act;
    for (size_t i = 0; (act = action_at(i)); i++) {
        if (!act->menu || !act->key || strcmp(act->menu, menu) != 0) continue;
        char keys[64];
        format_shortcut(act, keys, sizeof keys);
        draw_binding(keys, act->label, 6.5f);
    }
}

void draw_help(app *a) {
    point size = {fminf(66 * gui_em(), a->size.x), fminf(33 * gui_em(), a->size.y)};
    if (!a->show_help || !gui_dialog_begin("Controls", size)) return;
    if (gui_columns_begin(size.x > 60 * gui_em() ? 3 : 1)) {
        gui_next_column();
        for (size_t i = 0; i < COUNT(pointing); i++)
            draw_binding(pointing[i].keys, pointing[i].effect, 11.5f);
        gui_next_column();
        draw_menu("View");
        draw_binding("2 4 6 8", "Orbit by a step", 6.5f);
        draw_binding("Ctrl+1 3 7", "Back, left, bottom", 6.5f);
        draw_menu("Window");
        gui_next_column();
        draw_menu("File");
        draw_menu("Edit");
        gui_columns_end();
    }
    if (a->was_modal && (a->input.pressed[MOUSE_LEFT] || gui_key_pressed(SDLK_ESCAPE, false) ||
                         gui_key_pressed(SDLK_F1, false))) {
        a->show_help = false;
        gui_dialog_close();
    }
    gui_dialog_end();
}

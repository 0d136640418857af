// Every command, with its place in the menus and its key. The help page is made from this too.
#include "app.h"

static void reload(app *a, int unused) {
    (void)unused;
    reload_scene(a);
}

static void save_picture(app *a, int radiance) {
    engine_save(a->engine, fresh_name(a, radiance ? ".exr" : ".png"));
}

static void save_edits_again(app *a, int unused) {
    (void)unused;
    save_edits(a, a->edits_path ? a->edits_path : fresh_name(a, "-edits.json"));
}

static void copy(app *a, int unused) {
    (void)unused;
    copy_command(a);
}

static void record(app *a, int unused) {
    (void)unused;
    toggle_recording(a);
}

static void undo(app *a, int direction) {
    if (!history_move(&a->history, direction, &a->state))
        notify(WT_LOG_NOTICE, "Nothing to %s", direction < 0 ? "undo" : "redo");
}

static void hide(app *a, int unused) {
    (void)unused;
    if (a->selection != NONE) set_row_visible(a, a->selection, false);
}

// Withdraws the edits that hide something, or else all.
static void revert(app *a, int only_hiding) {
    size_t all = edits_count(a->state.edits), count = 0;
    edit *changes = allocate(edit, all);
    for (size_t i = 0; i < all; i++) {
        const edit *e = &a->state.edits->items[i];
        if (!only_hiding || (strcmp(e->property->name, "visible") == 0 && e->values[0] == 0))
            changes[count++] =
                (edit){.property = e->property, .index = e->index, .withdrawn = true};
    }
    edits_change(&a->state.edits, changes, count);
    free(changes);
}

static void deselect(app *a, int also_cancel) {
    select_row(a, NONE);
    if (!also_cancel) return;
    notices_clear(WT_LOG_NOTICE);
    if (a->loading && (a->state.document || !a->named_scene))
        loader_open(a->loader, NULL, &a->state.options, false);
}

void frame_selection(app *a, int everything) {
    const inspection *selected = everything ? NULL : inspected(a);
    wt_options *view = free_view(a);
    if (!view) return;
    VkViewport place = picture_place(a);
    navigation_frame(view,
                     selected && selected->extent.instances ? &selected->extent
                                                            : &a->state.document->extent,
                     clear_share(a) * place.width / place.height);
}

enum { FRONT, RIGHT, BACK, LEFT, TOP, BOTTOM };

static void face(app *a, int side) {
    wt_options *view = free_view(a);
    if (view && side < TOP) navigation_face(view, side * 90 * DEGREES, 0);
    if (view && side >= TOP) navigation_face(view, 0, (side == TOP ? -90 : 90) * DEGREES);
}

static void step_round(app *a, int degrees) {
    if (free_view(a)) navigation_orbit(&a->state.options, degrees * DEGREES, 0);
}

static void step_over(app *a, int degrees) {
    if (free_view(a)) navigation_orbit(&a->state.options, 0, -degrees * DEGREES);
}

static void step_closer(app *a, int steps) {
    if (free_view(a)) navigation_zoom(&a->state.options, pow(1.2, -steps));
}

static void toggle_projection(app *a, int unused) {
    (void)unused;
    if (free_view(a)) navigation_toggle_projection(&a->state.options);
}

// From a free view the first, and from one of them the next.
static void next_camera(app *a, int unused) {
    (void)unused;
    const wt_options *o = &a->state.options;
    uint32_t count = a->state.document->outline.counts[ROW_CAMERA];
    uint32_t next = navigation_is_free(o) ? 0 : 1 + (o->camera ? strtoul(o->camera, NULL, 10) : 0);
    if (count)
        use_camera(a, next % count);
    else
        notify(WT_LOG_NOTICE, "The scene has no camera");
}

static void walk(app *a, int unused) {
    (void)unused;
    set_walking(a, true);
}

void toggle_playing(app *a, int unused) {
    (void)unused;
    a->playing = !a->playing && wt_asset_duration(a->state.document->asset) > 0;
}

static void step_frame(app *a, int frames) {
    const wt_asset *asset = a->state.document->asset;
    wt_options *o = &a->state.options;
    if (wt_asset_duration(asset) == 0) return;
    double frame = round(fmax(o->load.time, wt_asset_start(asset)) * o->fps) + frames;
    o->load.time = clamp(frame / o->fps, wt_asset_start(asset), wt_asset_duration(asset));
    a->playing = false;
}

static void toggle_flag(app *a, int offset) {
    bool *flag = (bool *)((char *)a + offset);
    *flag = !*flag;
}

static void toggle_full_screen(app *a, int unused) {
    (void)unused;
    SDL_Window *window = a->screen.window;
    SDL_SetWindowFullscreen(window, !(SDL_GetWindowFlags(window) & SDL_WINDOW_FULLSCREEN));
}

// clang-format off
#define FLAG(field) toggle_flag, offsetof(app, field)
#define NEW_PART .starts_part = true
static const action table[] = {
    {"File", "Open a scene…", SDLK_O, KEY_CTRL, browse, BROWSE_SCENE},
    {"File", "Open an environment…", SDLK_E, KEY_CTRL, browse, BROWSE_ENVIRONMENT},
    {"File", "Reload", SDLK_F5, 0, reload},
    {"File", "Save a screenshot", SDLK_F12, 0, save_picture, false, NEW_PART},
    {"File", "Save an EXR", SDLK_F12, KEY_SHIFT, save_picture, true},
    {"File", "Save the picture as…", SDLK_F12, KEY_CTRL, browse, BROWSE_SAVE_PICTURE},
    {"File", "Save the edits", SDLK_S, KEY_CTRL, save_edits_again, NEW_PART},
    {"File", "Save the edits as…", SDLK_S, KEY_CTRL | KEY_SHIFT, browse, BROWSE_SAVE_EDITS},
    {"File", "Copy the render command", SDLK_C, KEY_CTRL, copy, NEW_PART},
    {"File", "Record a camera path, or stop", SDLK_R, KEY_CTRL, record},
    {"File", "Quit", SDLK_Q, KEY_CTRL, FLAG(quit), NEW_PART},

    {"Edit", "Undo", SDLK_Z, KEY_CTRL, undo, -1},
    {"Edit", "Redo", SDLK_Z, KEY_CTRL | KEY_SHIFT, undo, 1},
    {NULL, NULL, SDLK_Y, KEY_CTRL, undo, 1},
    {"Edit", "Move", SDLK_G, 0, begin_grab, GRAB_MOVE, NEW_PART},
    {"Edit", "Rotate", SDLK_R, 0, begin_grab, GRAB_ROTATE},
    {"Edit", "Scale", SDLK_S, 0, begin_grab, GRAB_SCALE},
    {"Edit", "Hide", SDLK_H, 0, hide, NEW_PART},
    {"Edit", "Reveal all", SDLK_H, KEY_ALT, revert, true},
    {"Edit", "Deselect", SDLK_A, KEY_ALT, deselect, false},
    {NULL, NULL, SDLK_ESCAPE, 0, deselect, true},
    {"Edit", "Revert all edits", 0, 0, revert, false, NEW_PART},

    {"View", "Frame the selection", SDLK_PERIOD, 0, frame_selection, false},
    {NULL, NULL, SDLK_KP_PERIOD, 0, frame_selection, false},
    {NULL, NULL, SDLK_F, 0, frame_selection, false},
    {"View", "Frame all", SDLK_HOME, 0, frame_selection, true},
    {"View", "The scene's next camera", SDLK_0, 0, next_camera, NEW_PART},
    {"View", "Front", SDLK_1, 0, face, FRONT},
    {"View", "Right", SDLK_3, 0, face, RIGHT},
    {"View", "Top", SDLK_7, 0, face, TOP},
    {NULL, NULL, SDLK_1, KEY_CTRL, face, BACK},
    {NULL, NULL, SDLK_3, KEY_CTRL, face, LEFT},
    {NULL, NULL, SDLK_7, KEY_CTRL, face, BOTTOM},
    {"View", "From behind", SDLK_9, 0, step_round, 180},
    {"View", "Perspective or orthographic", SDLK_5, 0, toggle_projection},
    {NULL, NULL, SDLK_4, 0, step_round, -15},
    {NULL, NULL, SDLK_6, 0, step_round, 15},
    {NULL, NULL, SDLK_8, 0, step_over, 15},
    {NULL, NULL, SDLK_2, 0, step_over, -15},
    {NULL, NULL, SDLK_KP_PLUS, 0, step_closer, 1},
    {NULL, NULL, SDLK_EQUALS, 0, step_closer, 1},
    {NULL, NULL, SDLK_KP_MINUS, 0, step_closer, -1},
    {NULL, NULL, SDLK_MINUS, 0, step_closer, -1},
    {"View", "Walk", SDLK_GRAVE, KEY_SHIFT, walk},
    {"View", "Play or pause", SDLK_SPACE, 0, toggle_playing, NEW_PART},
    {"View", "Next frame", SDLK_RIGHT, 0, step_frame, 1},
    {"View", "Previous frame", SDLK_LEFT, 0, step_frame, -1},
    {NULL, NULL, SDLK_LEFT, KEY_SHIFT, step_frame, INT_MIN},

    {"Window", "Scene tree", SDLK_T, 0, FLAG(hide_outline)},
    {"Window", "Properties", SDLK_N, 0, FLAG(hide_properties)},
    {"Window", "Only the picture", SDLK_TAB, 0, FLAG(hide_all)},
    {NULL, NULL, SDLK_SPACE, KEY_CTRL, FLAG(hide_all)},
    {"Window", "Full screen", SDLK_F11, 0, toggle_full_screen},
    {"Window", "Help", SDLK_F1, 0, FLAG(show_help), NEW_PART},
};
// clang-format on

const action *action_at(size_t index) {
    return index < COUNT(table) ? &table[index] : NULL;
}

bool action_is_possible(const app *a, const action *act) {
    return a->state.document || act->run == toggle_flag || act->run == toggle_full_screen ||
           act->run == deselect || (act->run == browse && act->argument <= BROWSE_ENVIRONMENT);
}

void format_shortcut(const action *act, char *text, size_t capacity) {
    snprintf(text, capacity, "%s%s%s%s", act->modifiers & KEY_CTRL ? "Ctrl+" : "",
             act->modifiers & KEY_SHIFT ? "Shift+" : "", act->modifiers & KEY_ALT ? "Alt+" : "",
             act->key == SDLK_PERIOD ? "Period" : SDL_GetKeyName(act->key));
}

// The number pad and the row of digits do the same.
static bool is_pressed(const action *act) {
    bool repeats = act->run == step_frame || act->run == step_closer || act->run == step_over ||
                   act->run == step_round || act->run == undo;
    SDL_Keycode key = act->key, twin = key == SDLK_0 ? SDLK_KP_0 : SDLK_KP_1 + (key - SDLK_1);
    return gui_key_pressed(key, repeats) ||
           (key >= SDLK_0 && key <= SDLK_9 && gui_key_pressed(twin, repeats));
}

void follow_keys(app *a) {
    for (const action *act = table; act < table + COUNT(table); act++)
        if (act->key && act->modifiers == a->input.modifiers && is_pressed(act) &&
            action_is_possible(a, act))
            act->run(a, act->argument);
}

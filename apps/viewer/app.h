// The state of the window's thread, and what its files offer each other.
#ifndef WT_VIEWER_APP_H
#define WT_VIEWER_APP_H

#include "canvas.h"
#include "engine.h"
#include "gui.h"
#include "history.h"
#include "loader.h"
#include "navigation.h"
#include "notices.h"
#include "settings.h"
#include "swapchain.h"

typedef enum tab { TAB_OBJECT, TAB_WORLD, TAB_RENDER, TAB_STATISTICS, TAB_COUNT } tab;

// A mouse button that went down over the picture.
typedef struct drag {
    bool held, moved;
    int button, modifiers;
    point start;
} drag;

typedef enum grab_kind { GRAB_NONE, GRAB_MOVE, GRAB_ROTATE, GRAB_SCALE } grab_kind;

// The selection, while it follows the mouse.
typedef struct grab {
    grab_kind kind;
    int axis; // or -1
    point start;
    inspection *before;
    edit_list *edits_before;
} grab;

typedef enum browse_purpose {
    BROWSE_NOTHING,
    BROWSE_SCENE,
    BROWSE_ENVIRONMENT,
    BROWSE_SAVE_PICTURE,
    BROWSE_SAVE_EDITS,
} browse_purpose;

typedef struct browser {
    browse_purpose purpose;
    char folder[PATH_MAX], name[PATH_MAX];
    char **entries; // a folder's name ends in a slash
    int entry_count;
    int chosen;      // the entry to go on with, once the list is drawn; or -1
    int deaf_frames; // input waits while the field takes the focus, so that no letter is lost
    bool take_focus, confirming;
} browser;

// The rows of the outline that are not folded or filtered away.
typedef struct outliner {
    char filter[128];
    uint32_t *listed, count; // null when it must be made again
    row *toggled;            // to fold or unfold, once the list is drawn
    bool reveal;             // scroll to the selection
} outliner;

typedef struct recording {
    struct json_t *views; // null unless it is recording
    double start_ms;
    uint32_t width, height;
} recording;

typedef struct app {
    screen screen;
    swapchain chain;
    canvas canvas;
    exchange pictures;
    bool has_gui, wants_hdr;
    engine *engine;
    loader *loader;
    wt_error failure; // ends the program
    bool quit, named_scene;

    view_state state;
    uint32_t selection; // a row, or NONE
    history history;
    const char *edits_path; // where the user saves them
    edit_list *saved_edits; // the latest that were written, also for a command
    const char *saved_edits_path;

    uint32_t commands_copied;
    // Stands for the scene's camera until a picture of a later request than this shows it.
    wt_camera_desc coming_camera;
    uint64_t coming_after;

    request sent;
    uint64_t sent_version;
    report report;
    inspection *inspection;
    const char *loading;
    double loaded_fraction;

    point size; // pixels
    float scale;
    gui_input input;
    double seconds;  // since the last frame
    bool keep_going; // something moves, so this frame is not the last
    bool hide_outline, hide_properties, hide_all, show_help, playing, walking;
    bool was_modal;    // a dialog was open when this frame began
    bool kept_waiting; // for the first picture of a request
    tab tab;
    char option_filter[64];
    double angles[3]; // of the rotation that is being edited
    double fly_speed; // in the usual speed
    point walk_motion;
    drag drag;
    grab grab;
    grab_kind grab_soon;
    browser browser;
    outliner outliner;
    recording recording;
    SDL_Gamepad *gamepad;
    double cpu_ms; // of the window's thread for a frame, smoothed
} app;

// session.c: changing what is shown.
void open_path(app *a, const char *path); // a scene, an environment or overrides, by its name
void open_scene(app *a, const char *path);
void reload_scene(app *a);
bool names_picture(const char *path);
void change_option(app *a, const wt_option *option, const char *text);
void select_row(app *a, uint32_t selected);
// Null unless it describes the selection.
const inspection *inspected(const app *a);
void change_property(app *a, const wt_property *property, uint32_t index, const double *values);
bool row_is_visible(const app *a, uint32_t index);
void set_row_visible(app *a, uint32_t index, bool visible); // with all below it
void use_camera(app *a, uint32_t index);
const wt_camera_desc *shown_camera(const app *a);
// The options, made ready for navigation.h; null before there is a scene.
wt_options *free_view(app *a);
void picture_size(const app *a, uint32_t *width, uint32_t *height);
// Where in the window the picture lies.
VkViewport picture_place(const app *a);
void take_news(app *a);
void send_request(app *a);

// files.c: saving and copying.
// A name in the working folder that no file has, made from the scene's.
const char *fresh_name(const app *a, const char *ending);
bool has_unsaved_edits(const app *a);
void save_edits(app *a, const char *path);
// Keeps edits that would be lost, and says where.
void rescue_edits(app *a);
void copy_command(app *a);
void toggle_recording(app *a);
void record_view(app *a);

// input.c
void follow_mouse(app *a);
void follow_gamepad(app *a);
void press_gamepad(app *a, SDL_GamepadButton button);
void set_walking(app *a, bool walking);
void follow_clock(app *a); // plays and spins

// grab.c
void begin_grab(app *a, int kind);
void follow_grab(app *a);
void end_grab(app *a, bool keep);

// actions.c
typedef struct action {
    const char *menu, *label; // with no menu it has only a key; with no label it is a twin
    SDL_Keycode key;
    int modifiers;
    void (*run)(app *a, int argument);
    int argument;
    bool starts_part; // a line stands before it in the menu
} action;

const action *action_at(size_t index); // null past the end
bool action_is_possible(const app *a, const action *act);
void format_shortcut(const action *act, char *text, size_t capacity);
void follow_keys(app *a);
void frame_selection(app *a, int everything);
void toggle_playing(app *a, int unused);

// The interface. Each of these draws one part.
void draw_interface(app *a);
void draw_outliner(app *a);
float outliner_height(app *a, float most);
void draw_inspector(app *a);
void draw_options(app *a, bool world);
void draw_statistics(app *a);
void draw_marks(const app *a, point axes_at); // the selection's box and the axes
void draw_help(app *a);
void browse(app *a, int purpose);
void draw_browser(app *a);
void release_browser(browser *b);

// How much of the picture's width, about its middle, no panel covers.
double clear_share(const app *a);
// A label, with the next control beside it. True if a right click asks for the usual value.
bool form_label(const char *name, const char *help, bool changed);
// False if the point is behind the camera.
bool project_point(const app *a, vec p, point *at);

#endif

// The part of Dear ImGui that the viewer uses, for C. Places and sizes are in pixels.
#ifndef WT_VIEWER_GUI_H
#define WT_VIEWER_GUI_H

#include <SDL3/SDL.h>
#include <stdbool.h>
#include <vulkan/vulkan.h>

#ifdef __cplusplus
extern "C" {
#endif

// Colours are 0xRRGGBBAA.
#define COLOR_TEXT 0xE4E6EBFFu
#define COLOR_DIM 0x9399A5FFu
#define COLOR_ACCENT 0x5AA2F7FFu
#define COLOR_SELECTION 0xFFA63DFFu
#define COLOR_GOOD 0x6CCB8BFFu
#define COLOR_ERROR 0xFF7B72FFu
#define COLOR_FIELD 0x30333BFFu

enum { FONT_POINTS = 15 };

typedef struct point {
    float x, y;
} point;

// gui_platform.cpp: the window, its input and its device.

void gui_start(SDL_Window *on);
void gui_stop(void);
// Later ones supply the letters that earlier ones lack.
bool gui_add_font(const char *path, bool first);
void gui_set_theme(float scale);

typedef struct gui_device {
    VkInstance instance;
    VkPhysicalDevice physical;
    VkDevice device;
    uint32_t family;
    VkQueue queue;
    VkFormat format;
    const uint32_t *fragment_shader; // null for ImGui's own
    size_t fragment_bytes;
} gui_device;

// Replaces the last one, which must be idle. Null only ends that.
bool gui_use_device(const gui_device *device);

void gui_ignore_mouse(bool ignore); // in panels, from the next frame on
void gui_event(const SDL_Event *event);
void gui_begin_frame(point size, float seconds);
void gui_end_frame(void);
void gui_draw(VkCommandBuffer commands);

enum { MOUSE_LEFT, MOUSE_RIGHT, MOUSE_MIDDLE, MOUSE_BUTTONS };
enum { KEY_CTRL = 1, KEY_SHIFT = 2, KEY_ALT = 4 };

// Input is taken in its order, so quick events may be spread over several frames.
typedef struct gui_input {
    point mouse, motion;
    float wheel;
    bool down[MOUSE_BUTTONS], pressed[MOUSE_BUTTONS];
    int modifiers;       // KEY_*
    bool over_interface; // the mouse belongs to a panel
    bool typing;         // the keyboard does
    bool editing;        // a control is held
    bool pending;        // events are left for the next frame
} gui_input;

gui_input gui_get_input(void);
bool gui_key_pressed(SDL_Keycode key, bool repeat);

// gui_widgets.cpp. Call an `_end` only if its `_begin` was true. Texts are shown as they are,
// except that ImGui reads "##" in a label.

float gui_em(void);
float gui_row_height(void); // of a control
float gui_text_width(const char *text);
point gui_room(void);
point gui_cursor(void);

enum { PANEL_PLAIN = 0, PANEL_BAR = 1, PANEL_PASSIVE = 2, PANEL_FRONT = 4 };
// `pivot` is the part of it, from 0 to 1, that lies at `at`. A size of 0 fits the contents.
bool gui_panel_begin(const char *id, point at, point pivot, point size, int flags);
void gui_panel_end(void);
// Shuts out all else while it is begun. Call gui_dialog_close inside it.
bool gui_dialog_begin(const char *title, point size);
void gui_dialog_close(void);
void gui_dialog_end(void);
bool gui_scroll_begin(const char *id, float height); // 0 or less leaves that much of the room
void gui_scroll_end(void);
void gui_scroll_to(float y);
bool gui_menu_bar_begin(void);
void gui_menu_bar_end(void);
bool gui_menu_begin(const char *label);
void gui_menu_end(void);
bool gui_menu_item(const char *label, const char *shortcut, bool checked, bool enabled);
bool gui_combo_begin(const char *shown);
void gui_combo_end(void);
bool gui_columns_begin(int count);
void gui_next_column(void);
void gui_columns_end(void);
// Calls `row` for those that can be seen.
void gui_list(int count, float height, void (*row)(void *user, int index), void *user);

void gui_push_id(int id);
void gui_pop_id(void);
void gui_disable_begin(bool disabled);
void gui_disable_end(void);
void gui_same_line(float x);      // 0 follows the last item
void gui_next_width(float width); // 0 or less leaves that much of the room
void gui_align_text(void);
void gui_space(point size);
void gui_separator(void);

__attribute__((format(printf, 2, 3))) void gui_text(uint32_t color, const char *format, ...);
void gui_paragraph(uint32_t color, const char *text, float width);
void gui_heading(const char *text, float scale);
void gui_tooltip(const char *text); // for the last item
bool gui_right_clicked(void);       // likewise
bool gui_double_clicked(void);
bool gui_section(const char *label, bool open_at_first);
bool gui_button(const char *label, float width, bool strong);
bool gui_hot_area(const char *id, point size);
bool gui_selectable(const char *label, bool selected, float height, bool stay_open);
bool gui_checkbox(bool *value);
bool gui_drag(double *values, int count, float speed, double lowest, double highest,
              const char *format);
bool gui_slider(double *value, double lowest, double highest, const char *format);
bool gui_color(float *values, int count);
enum { FIELD_TYPED = 1, FIELD_LEFT = 2, FIELD_ENTERED = 4 };
int gui_field(const char *hint, char *text, size_t capacity, bool take_focus);
void gui_progress(float fraction, float width); // negative is unknown; the line goes on

// These draw in the open panel, or else behind all panels.
void gui_line(point from, point to, uint32_t color, float width);
void gui_box(point from, point to, uint32_t color, float rounding);
void gui_circle(point centre, float radius, uint32_t color, float width); // 0 fills it
void gui_triangle(point a, point b, point c, uint32_t color);
void gui_print(point at, uint32_t color, const char *text, float right_edge);

#ifdef __cplusplus
}
#endif

#endif

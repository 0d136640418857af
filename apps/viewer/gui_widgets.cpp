// Dear ImGui's panels, controls and shapes.
#include "gui.h"

#include <imgui.h>
#include <imgui_internal.h>

using namespace ImGui;

namespace {

ImVec2 im(point p) {
    return {p.x, p.y};
}

ImU32 im(uint32_t color) {
    return SDL_Swap32(color);
}

ImDrawList *paper() {
    return GetCurrentWindowRead()->IsFallbackWindow ? GetBackgroundDrawList() : GetWindowDrawList();
}

const ImGuiWindowFlags fixed = ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoResize |
                               ImGuiWindowFlags_NoMove | ImGuiWindowFlags_NoSavedSettings;

} // namespace

// clang-format off
float gui_em(void) { return GetFontSize(); }
float gui_row_height(void) { return GetFrameHeight(); }
float gui_text_width(const char *text) { return CalcTextSize(text).x; }
point gui_room(void) { return {GetContentRegionAvail().x, GetContentRegionAvail().y}; }
point gui_cursor(void) { return {GetCursorScreenPos().x, GetCursorScreenPos().y}; }
void gui_panel_end(void) { End(); }
void gui_dialog_close(void) { CloseCurrentPopup(); }
void gui_dialog_end(void) { EndPopup(); }
void gui_scroll_end(void) { EndChild(); }
void gui_scroll_to(float y) { SetScrollY(y); }
bool gui_menu_bar_begin(void) { return BeginMainMenuBar(); }
void gui_menu_bar_end(void) { EndMainMenuBar(); }
bool gui_menu_begin(const char *label) { return BeginMenu(label); }
void gui_menu_end(void) { ImGui::EndMenu(); }
bool gui_combo_begin(const char *shown) { return BeginCombo("##", shown, ImGuiComboFlags_HeightLarge); }
void gui_combo_end(void) { EndCombo(); }
bool gui_columns_begin(int count) { return BeginTable("columns", count); }
void gui_next_column(void) { TableNextColumn(); }
void gui_columns_end(void) { EndTable(); }
void gui_push_id(int id) { PushID(id); }
void gui_pop_id(void) { PopID(); }
void gui_disable_begin(bool disabled) { BeginDisabled(disabled); }
void gui_disable_end(void) { EndDisabled(); }
void gui_same_line(float x) { SameLine(x); }
void gui_next_width(float width) { SetNextItemWidth(width == 0 ? -FLT_MIN : width); }
void gui_align_text(void) { AlignTextToFramePadding(); }
void gui_space(point size) { Dummy(im(size)); }
void gui_separator(void) { Separator(); }
bool gui_right_clicked(void) { return IsItemClicked(ImGuiMouseButton_Right); }
bool gui_double_clicked(void) { return IsItemHovered() && IsMouseDoubleClicked(0); }
bool gui_hot_area(const char *id, point size) { return InvisibleButton(id, im(size)); }
bool gui_checkbox(bool *value) { return Checkbox("##", value); }
// clang-format on

bool gui_panel_begin(const char *id, point at, point pivot, point size, int flags) {
    SetNextWindowPos(im(at), ImGuiCond_Always, im(pivot));
    SetNextWindowSize(im(size));
    bool bar = flags & PANEL_BAR;
    ImGuiStyle &style = GetStyle();
    PushStyleVar(ImGuiStyleVar_WindowRounding, bar ? 0 : style.WindowRounding);
    PushStyleVar(ImGuiStyleVar_WindowBorderSize, bar ? 0 : style.WindowBorderSize);
    PushStyleVarY(ImGuiStyleVar_WindowPadding,
                  bar ? (size.y - GetFrameHeight()) / 2 : style.WindowPadding.y);
    PushStyleColor(ImGuiCol_WindowBg, style.Colors[bar ? ImGuiCol_MenuBarBg : ImGuiCol_WindowBg]);
    bool open = Begin(id, nullptr,
                      fixed | ImGuiWindowFlags_NoScrollbar | ImGuiWindowFlags_NoScrollWithMouse |
                          ImGuiWindowFlags_NoNav | ImGuiWindowFlags_NoFocusOnAppearing |
                          (flags & PANEL_PASSIVE ? ImGuiWindowFlags_NoInputs : 0));
    if (flags & PANEL_FRONT) BringWindowToDisplayFront(GetCurrentWindow());
    PopStyleColor();
    PopStyleVar(3);
    if (!open) End();
    return open;
}

bool gui_dialog_begin(const char *title, point size) {
    if (!IsPopupOpen(title)) OpenPopup(title);
    SetNextWindowPos(GetMainViewport()->GetCenter(), ImGuiCond_Always, {0.5f, 0.5f});
    SetNextWindowSize(im(size));
    PushStyleVar(ImGuiStyleVar_WindowPadding, {gui_em(), gui_em()});
    bool open = BeginPopupModal(title, nullptr, fixed);
    PopStyleVar();
    if (open) gui_heading(title, 1.3f);
    return open;
}

bool gui_scroll_begin(const char *id, float height) {
    bool open = BeginChild(id, {0, height}, 0, ImGuiWindowFlags_NoNav);
    if (!open) EndChild();
    return open;
}

bool gui_menu_item(const char *label, const char *shortcut, bool checked, bool enabled) {
    return MenuItem(label, shortcut, checked, enabled);
}

void gui_list(int count, float height, void (*row)(void *user, int index), void *user) {
    ImGuiListClipper clipper;
    PushStyleVarY(ImGuiStyleVar_ItemSpacing, 0);
    clipper.Begin(count, height);
    while (clipper.Step())
        for (int i = clipper.DisplayStart; i < clipper.DisplayEnd; i++) {
            PushID(i);
            row(user, i);
            PopID();
        }
    PopStyleVar();
}

void gui_text(uint32_t color, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    TextColoredV(ImColor(im(color)), format, arguments);
    va_end(arguments);
}

void gui_paragraph(uint32_t color, const char *text, float width) {
    PushTextWrapPos(width > 0 ? GetCursorPosX() + width : 0);
    gui_text(color, "%s", text);
    PopTextWrapPos();
}

void gui_heading(const char *text, float scale) {
    PushFont(nullptr, GetStyle().FontSizeBase * scale);
    TextUnformatted(text);
    PopFont();
}

void gui_tooltip(const char *text) {
    if (!BeginItemTooltip()) return;
    gui_paragraph(COLOR_TEXT, text, 24 * gui_em());
    EndTooltip();
}

bool gui_section(const char *label, bool open_at_first) {
    PushStyleColor(ImGuiCol_Header, im(0xFFFFFF0Eu));
    bool open = CollapsingHeader(label, open_at_first ? ImGuiTreeNodeFlags_DefaultOpen : 0);
    PopStyleColor();
    return open;
}

bool gui_button(const char *label, float width, bool strong) {
    int count = strong ? 2 : 0;
    for (int i = 0; i < count; i++)
        PushStyleColor(ImGuiCol_Button + i, GetColorU32(ImGuiCol_ButtonActive));
    bool pressed = Button(label, {width, 0});
    PopStyleColor(count);
    return pressed;
}

bool gui_selectable(const char *label, bool selected, float height, bool stay_open) {
    return Selectable(label, selected,
                      ImGuiSelectableFlags_AllowOverlap |
                          (stay_open ? ImGuiSelectableFlags_NoAutoClosePopups : 0),
                      {0, height});
}

bool gui_drag(double *values, int count, float speed, double lowest, double highest,
              const char *format) {
    return DragScalarN("##", ImGuiDataType_Double, values, count, speed, &lowest, &highest, format,
                       ImGuiSliderFlags_AlwaysClamp | ImGuiSliderFlags_NoRoundToFormat);
}

bool gui_slider(double *value, double lowest, double highest, const char *format) {
    return SliderScalar("##", ImGuiDataType_Double, value, &lowest, &highest, format,
                        ImGuiSliderFlags_AlwaysClamp);
}

bool gui_color(float *values, int count) {
    ImGuiColorEditFlags flags =
        ImGuiColorEditFlags_Float | ImGuiColorEditFlags_NoOptions |
        (count == 4 ? ImGuiColorEditFlags_AlphaBar : ImGuiColorEditFlags_NoAlpha);
    ImVec4 shown = {values[0], values[1], values[2], count == 4 ? values[3] : 1};
    if (ColorButton("##", shown, flags | ImGuiColorEditFlags_NoTooltip, {CalcItemWidth(), 0}))
        OpenPopup("picker");
    if (!BeginPopup("picker")) return false;
    bool changed = ColorPicker4("##", values, flags | ImGuiColorEditFlags_NoSidePreview);
    EndPopup();
    return changed;
}

int gui_field(const char *hint, char *text, size_t capacity, bool take_focus) {
    if (take_focus) SetKeyboardFocusHere();
    bool entered =
        InputTextWithHint("##", hint, text, capacity,
                          ImGuiInputTextFlags_EnterReturnsTrue | ImGuiInputTextFlags_AutoSelectAll);
    return IsItemEdited() * FIELD_TYPED + IsItemDeactivatedAfterEdit() * FIELD_LEFT +
           entered * FIELD_ENTERED;
}

void gui_progress(float fraction, float width) {
    SetCursorPosY(GetCursorPosY() + ImFloor(GetFrameHeight() / 3));
    ProgressBar(fraction < 0 ? -float(GetTime()) : fraction, {width, ImFloor(gui_em() / 2)}, "");
    SameLine();
    SetCursorPosY(GetCursorPosY() - ImFloor(GetFrameHeight() / 3));
}

void gui_line(point from, point to, uint32_t color, float width) {
    paper()->AddLine(im(from), im(to), im(color), width);
}

void gui_box(point from, point to, uint32_t color, float rounding) {
    paper()->AddRectFilled(im(from), im(to), im(color), rounding);
}

void gui_circle(point centre, float radius, uint32_t color, float width) {
    if (width > 0)
        paper()->AddCircle(im(centre), radius, im(color), 0, width);
    else
        paper()->AddCircleFilled(im(centre), radius, im(color));
}

void gui_triangle(point a, point b, point c, uint32_t color) {
    paper()->AddTriangleFilled(im(a), im(b), im(c), im(color));
}

void gui_print(point at, uint32_t color, const char *text, float right_edge) {
    ImVec4 clip = {at.x, at.y, right_edge, at.y + 2 * gui_em()};
    paper()->AddText(nullptr, 0, im(at), im(color), text, nullptr, 0, &clip);
}

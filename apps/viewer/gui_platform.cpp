// Dear ImGui on an SDL3 window and a Vulkan device.
#include "gui.h"

#include <imgui.h>
#include <imgui_impl_vulkan.h>
#include <imgui_internal.h>

namespace {

SDL_Window *window;
SDL_Cursor *text_cursor;
char *pasted;
bool has_device;

ImGuiKey translate(SDL_Keycode key) {
    static const struct {
        SDL_Keycode first, last;
        ImGuiKey to;
    } ranges[] = {
#define KEY(from, to) {SDLK_##from, SDLK_##from, ImGuiKey_##to}
        // clang-format off
        {SDLK_A, SDLK_Z, ImGuiKey_A}, {SDLK_0, SDLK_9, ImGuiKey_0},
        {SDLK_F1, SDLK_F12, ImGuiKey_F1}, {SDLK_KP_1, SDLK_KP_9, ImGuiKey_Keypad1},
        KEY(KP_0, Keypad0), KEY(KP_PERIOD, KeypadDecimal), KEY(KP_PLUS, KeypadAdd),
        KEY(KP_MINUS, KeypadSubtract), KEY(KP_ENTER, KeypadEnter), KEY(TAB, Tab),
        KEY(LEFT, LeftArrow), KEY(RIGHT, RightArrow), KEY(UP, UpArrow), KEY(DOWN, DownArrow),
        KEY(PAGEUP, PageUp), KEY(PAGEDOWN, PageDown), KEY(HOME, Home), KEY(END, End),
        KEY(INSERT, Insert), KEY(DELETE, Delete), KEY(BACKSPACE, Backspace), KEY(SPACE, Space),
        KEY(RETURN, Enter), KEY(ESCAPE, Escape), KEY(PERIOD, Period), KEY(GRAVE, GraveAccent),
        KEY(MINUS, Minus), KEY(EQUALS, Equal),
        // clang-format on
    };
    for (const auto &range : ranges)
        if (key >= range.first && key <= range.last)
            return ImGuiKey(int(range.to) + int(key - range.first));
    return ImGuiKey_None;
}

void add_modifiers(SDL_Keymod held) {
    ImGuiIO &io = ImGui::GetIO();
    io.AddKeyEvent(ImGuiMod_Ctrl, held & SDL_KMOD_CTRL);
    io.AddKeyEvent(ImGuiMod_Shift, held & SDL_KMOD_SHIFT);
    io.AddKeyEvent(ImGuiMod_Alt, held & SDL_KMOD_ALT);
}

void add_mouse(float x, float y) {
    float density = SDL_GetWindowPixelDensity(window);
    ImGui::GetIO().AddMousePosEvent(x * density, y * density);
}

} // namespace

void gui_start(SDL_Window *on) {
    IMGUI_CHECKVERSION();
    window = on;
    text_cursor = SDL_CreateSystemCursor(SDL_SYSTEM_CURSOR_TEXT);
    ImGui::CreateContext();
    ImGui::GetIO().IniFilename = nullptr;
    ImGui::GetIO().ConfigDragClickToInputText = true;
    ImGui::GetCurrentContext()->ConfigNavWindowingKeyNext = 0;
    ImGui::GetCurrentContext()->ConfigNavWindowingKeyPrev = 0;
    ImGuiPlatformIO &platform = ImGui::GetPlatformIO();
    platform.Platform_SetClipboardTextFn = [](ImGuiContext *, const char *text) {
        SDL_SetClipboardText(text);
    };
    platform.Platform_GetClipboardTextFn = [](ImGuiContext *) -> const char * {
        SDL_free(pasted);
        return pasted = SDL_GetClipboardText();
    };
    SDL_StartTextInput(window);
}

void gui_stop(void) {
    gui_use_device(nullptr);
    ImGui::DestroyContext();
    SDL_DestroyCursor(text_cursor);
    SDL_free(pasted);
    pasted = nullptr;
}

bool gui_add_font(const char *path, bool first) {
    ImFontConfig config;
    config.MergeMode = !first;
    config.Flags = ImFontFlags_NoLoadError;
    return ImGui::GetIO().Fonts->AddFontFromFileTTF(path, 0, &config);
}

void gui_set_theme(float scale) {
    static const struct {
        ImGuiCol item;
        uint32_t color;
    } colors[] = {
#define PAINT(item, color) {ImGuiCol_##item, color}
        // clang-format off
        PAINT(Text, COLOR_TEXT), PAINT(TextDisabled, COLOR_DIM), PAINT(WindowBg, 0x1D1F24FF),
        PAINT(PopupBg, 0x23262CFF), PAINT(MenuBarBg, 0x17191DFF), PAINT(Border, 0xFFFFFF1A),
        PAINT(FrameBg, COLOR_FIELD), PAINT(FrameBgHovered, 0x3B3F49FF),
        PAINT(FrameBgActive, 0x444955FF), PAINT(Button, 0x363A43FF),
        PAINT(ButtonHovered, 0x464B57FF), PAINT(ButtonActive, 0x3574C4FF),
        PAINT(Header, 0x3574C480), PAINT(HeaderHovered, 0xFFFFFF1A),
        PAINT(HeaderActive, 0x3574C4B0), PAINT(CheckMark, COLOR_ACCENT),
        PAINT(SliderGrab, 0x3574C4FF), PAINT(SliderGrabActive, COLOR_ACCENT),
        PAINT(Separator, 0xFFFFFF1A), PAINT(ScrollbarBg, 0), PAINT(ScrollbarGrab, 0xFFFFFF28),
        PAINT(PlotHistogram, 0x3574C4FF), PAINT(ModalWindowDimBg, 0x00000090),
        PAINT(TextSelectedBg, 0x3574C4A0), PAINT(NavCursor, 0),
        // clang-format on
    };
    ImGuiStyle &style = ImGui::GetStyle() = ImGuiStyle();
    for (const auto &entry : colors) style.Colors[entry.item] = ImColor(SDL_Swap32(entry.color));
    style.WindowPadding = {10, 10};
    style.FramePadding = {7, 4};
    style.ItemSpacing = {8, 5};
    style.WindowRounding = 8;
    style.PopupRounding = 6;
    style.FrameRounding = style.GrabRounding = 4;
    style.ScrollbarSize = 10;
    style.WindowMinSize = {8, 8};
    style.ScaleAllSizes(scale);
    style.FontSizeBase = FONT_POINTS;
    style.FontScaleDpi = scale;
}

bool gui_use_device(const gui_device *device) {
    if (has_device) ImGui_ImplVulkan_Shutdown();
    has_device = false;
    if (!device) return true;
    static VkFormat format; // the back end keeps the pointer
    format = device->format;
    ImGui_ImplVulkan_InitInfo info = {};
    info.ApiVersion = VK_API_VERSION_1_3;
    info.Instance = device->instance;
    info.PhysicalDevice = device->physical;
    info.Device = device->device;
    info.QueueFamily = device->family;
    info.Queue = device->queue;
    info.DescriptorPoolSize = 4 * IMGUI_IMPL_VULKAN_MINIMUM_SAMPLED_IMAGE_POOL_SIZE;
    info.MinImageCount = info.ImageCount = 2;
    info.MinAllocationSize = 1 << 20;
    info.UseDynamicRendering = true;
    auto &rendering = info.PipelineInfoMain.PipelineRenderingCreateInfo;
    rendering.sType = VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO;
    rendering.colorAttachmentCount = 1;
    rendering.pColorAttachmentFormats = &format;
    if (device->fragment_shader)
        info.CustomShaderFragCreateInfo = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0,
                                           device->fragment_bytes, device->fragment_shader};
    return has_device = ImGui_ImplVulkan_Init(&info);
}

void gui_ignore_mouse(bool ignore) {
    ImGuiConfigFlags &flags = ImGui::GetIO().ConfigFlags;
    flags = ignore ? flags | ImGuiConfigFlags_NoMouse : flags & ~ImGuiConfigFlags_NoMouse;
}

void gui_event(const SDL_Event *event) {
    ImGuiIO &io = ImGui::GetIO();
    switch (event->type) {
    case SDL_EVENT_MOUSE_MOTION: add_mouse(event->motion.x, event->motion.y); break;
    case SDL_EVENT_MOUSE_WHEEL: io.AddMouseWheelEvent(-event->wheel.x, event->wheel.y); break;
    case SDL_EVENT_MOUSE_BUTTON_DOWN:
    case SDL_EVENT_MOUSE_BUTTON_UP: {
        static const int buttons[] = {0, MOUSE_LEFT, MOUSE_MIDDLE, MOUSE_RIGHT};
        add_mouse(event->button.x, event->button.y);
        if (event->button.button < SDL_arraysize(buttons))
            io.AddMouseButtonEvent(buttons[event->button.button], event->button.down);
        break;
    }
    case SDL_EVENT_TEXT_INPUT: io.AddInputCharactersUTF8(event->text.text); break;
    case SDL_EVENT_KEY_DOWN:
    case SDL_EVENT_KEY_UP:
        add_modifiers(event->key.mod);
        io.AddKeyEvent(translate(event->key.key), event->key.down);
        break;
    case SDL_EVENT_WINDOW_FOCUS_GAINED: io.AddFocusEvent(true); break;
    case SDL_EVENT_WINDOW_FOCUS_LOST: io.AddFocusEvent(false); break;
    default: break;
    }
}

void gui_begin_frame(point size, float seconds) {
    ImGuiIO &io = ImGui::GetIO();
    io.DisplaySize = {size.x, size.y};
    io.DeltaTime = seconds;
    ImGui_ImplVulkan_NewFrame();
    ImGui::NewFrame();
}

void gui_end_frame(void) {
    bool over_text = ImGui::GetMouseCursor() == ImGuiMouseCursor_TextInput;
    SDL_Cursor *cursor = over_text && text_cursor ? text_cursor : SDL_GetDefaultCursor();
    if (cursor != SDL_GetCursor()) SDL_SetCursor(cursor);
    ImGui::Render();
}

void gui_draw(VkCommandBuffer commands) {
    ImGui_ImplVulkan_RenderDrawData(ImGui::GetDrawData(), commands);
}

gui_input gui_get_input(void) {
    const ImGuiIO &io = ImGui::GetIO();
    gui_input input = {};
    if (ImGui::IsMousePosValid()) input.mouse = {io.MousePos.x, io.MousePos.y};
    input.motion = {io.MouseDelta.x, io.MouseDelta.y};
    input.wheel = io.MouseWheel;
    for (int i = 0; i < MOUSE_BUTTONS; i++) {
        input.down[i] = io.MouseDown[i];
        input.pressed[i] = io.MouseClicked[i];
    }
    input.modifiers = io.KeyCtrl * KEY_CTRL + io.KeyShift * KEY_SHIFT + io.KeyAlt * KEY_ALT;
    input.over_interface = io.WantCaptureMouse;
    input.typing = io.WantTextInput;
    input.editing = ImGui::IsAnyItemActive();
    input.pending = ImGui::GetCurrentContext()->InputEventsQueue.Size > 0;
    return input;
}

bool gui_key_pressed(SDL_Keycode key, bool repeat) {
    ImGuiKey own = translate(key);
    return own != ImGuiKey_None && ImGui::IsKeyPressed(own, repeat);
}

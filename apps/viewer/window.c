#include "window.h"

#include "gui_pq.h"
#include "gui_scrgb.h"
#include "wavetrace/bundle.h"

#include <limits.h>

static const char NO_DISPLAY[] = "there is no display; `wavetrace render` needs none";
static const float USUAL_HEADROOM = 1000 / WHITE_NITS;
static const float ROOMY_POINTS = 960; // a narrower window starts without its side panels

static bool add_font(const char *name, bool first) {
    char path[PATH_MAX];
    return wt_bundled_path(name, path, sizeof path) && gui_add_font(path, first);
}

static void measure(app *a) {
    int width = 0, height = 0;
    SDL_GetWindowSizeInPixels(a->screen.window, &width, &height);
    if (width > 0 && height > 0) a->size = (point){(float)width, (float)height};
    float scale = fmaxf(SDL_GetWindowDisplayScale(a->screen.window), 0.5f);
    if (scale != a->scale) gui_set_theme(a->scale = scale);
}

static void choose_size(const app *a) {
    SDL_Window *window = a->screen.window;
    const wt_render_settings *asked = &a->state.options.render;
    float density = fmaxf(SDL_GetWindowPixelDensity(window), 0.5f);
    point size = {(float)asked->width / density, (float)asked->height / density};
    SDL_Rect room = {.w = 1920, .h = 1080};
    SDL_GetDisplayUsableBounds(SDL_GetDisplayForWindow(window), &room);
    if (!asked->width) {
        float scale = fmaxf(SDL_GetWindowDisplayScale(window), 0.5f) / density;
        size = (point){fminf(1600 * scale, 0.9f * (float)room.w),
                       fminf(900 * scale, 0.9f * (float)room.h)};
    }
    // A script's picture may be far larger than any window can be.
    float shrink = a->state.options.view.quit_after
                       ? fminf(fminf((float)room.w / size.x, (float)room.h / size.y), 1)
                       : fminf(8192 / fmaxf(size.x, size.y), 1);
    SDL_SetWindowSize(window, (int)fmaxf(roundf(size.x * shrink), 1),
                      (int)fmaxf(roundf(size.y * shrink), 1));
    SDL_SetWindowPosition(window, SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED);
}

wt_status window_open(app *a, wt_log log, wt_error *error) {
    SDL_SetAppMetadata("wavetrace", wt_version(), "wavetrace");
    SDL_SetHint(SDL_HINT_NO_SIGNAL_HANDLERS, "1");
    SDL_SetHint(SDL_HINT_VIDEO_ALLOW_SCREENSAVER, "1");
    SDL_SetHint(SDL_HINT_MOUSE_FOCUS_CLICKTHROUGH, "1");
    SDL_SetHint(SDL_HINT_VIDEO_X11_NET_WM_BYPASS_COMPOSITOR, "0");
    if (!SDL_Init(SDL_INIT_VIDEO))
        return refuse(error, WT_ERROR_DEVICE, "%s (%s)", NO_DISPLAY, SDL_GetError());
    // SDL falls back on a window that nobody sees. A script may want that; a person does not.
    if (screen_is_unseen() && !SDL_GetHint(SDL_HINT_VIDEO_DRIVER) &&
        !a->state.options.view.quit_after)
        return refuse(error, WT_ERROR_DEVICE, "%s", NO_DISPLAY);
    SDL_InitSubSystem(SDL_INIT_GAMEPAD);
    TRY(screen_open(&a->screen, a->state.options.validation, log, error));
    a->pictures = (exchange){.screen = &a->screen, .lock = PTHREAD_MUTEX_INITIALIZER};
    gui_start(a->screen.window);
    a->has_gui = true;
    add_font("fonts/DejaVuSans.ttf", !add_font("fonts/Ubuntu-R.ttf", true));
    choose_size(a);
    SDL_ShowWindow(a->screen.window);
    SDL_SyncWindow(a->screen.window);
    measure(a);
    a->hide_outline = a->hide_properties = a->size.x < ROOMY_POINTS * a->scale;
    return WT_OK;
}

void window_finish(app *a) {
    if (a->screen.device) vkDeviceWaitIdle(a->screen.device);
}

void window_close(app *a) {
    if (a->has_gui) gui_stop();
    if (a->screen.device) {
        canvas_release(&a->canvas, &a->screen);
        swapchain_release(&a->chain, &a->screen);
    }
    screen_close(&a->screen);
    SDL_CloseGamepad(a->gamepad);
    SDL_Quit();
}

bool window_is_hidden(const app *a) {
    return SDL_GetWindowFlags(a->screen.window) &
           (SDL_WINDOW_HIDDEN | SDL_WINDOW_MINIMIZED | SDL_WINDOW_OCCLUDED);
}

static wt_status follow_colors(app *a, wt_error *error) {
    screen *s = &a->screen;
    wt_switch asked = a->state.options.view.hdr;
    bool hdr = asked == WT_SWITCH_AUTO
                   ? SDL_GetBooleanProperty(SDL_GetWindowProperties(s->window),
                                            SDL_PROP_WINDOW_HDR_ENABLED_BOOLEAN, false)
                   : asked == WT_SWITCH_ON;
    if (a->chain.format.vulkan.format && hdr == a->wants_hdr) return WT_OK;
    a->wants_hdr = hdr;
    surface_format format = screen_format(s, hdr);
    if (!format.vulkan.format)
        return refuse(error, WT_ERROR_UNSUPPORTED, "the window offers no format that can be drawn");
    if (hdr && format.encoding == ENCODING_SRGB) notify(WT_LOG_WARNING, "The screen offers no HDR");
    VK_TRY(vkQueueWaitIdle(s->queue), "finish a frame");
    a->chain.format = format;
    a->chain.stale = true;
    TRY(canvas_prepare(&a->canvas, s, format.vulkan.format, error));
    bool pq = format.encoding == ENCODING_PQ;
    gui_device device = {s->instance,
                         s->physical,
                         s->device,
                         s->family,
                         s->queue,
                         format.vulkan.format,
                         format.encoding == ENCODING_SRGB ? NULL
                         : pq                             ? gui_pq
                                                          : gui_scrgb,
                         pq ? sizeof gui_pq : sizeof gui_scrgb};
    return gui_use_device(&device)
               ? WT_OK
               : refuse(error, WT_ERROR_DEVICE, "Dear ImGui cannot use the device");
}

wt_status window_begin(app *a, bool *ready, wt_error *error) {
    *ready = false;
    measure(a);
    TRY(follow_colors(a, error));
    if (window_is_hidden(a)) return WT_OK;
    TRY(screen_record(&a->screen, error));
    TRY(swapchain_acquire(&a->chain, &a->screen, ready, error));
    if (!*ready) return WT_OK;
    a->size = (point){(float)a->chain.size.width, (float)a->chain.size.height};
    const sheet *picture = exchange_take(&a->pictures);
    return picture ? canvas_load(&a->canvas, &a->screen, picture, error) : WT_OK;
}

wt_status window_draw(app *a, wt_error *error) {
    float headroom = SDL_GetFloatProperty(SDL_GetWindowProperties(a->screen.window),
                                          SDL_PROP_WINDOW_HDR_HEADROOM_FLOAT, 1);
    struct canvas_push push = {.encoding = a->chain.format.encoding,
                               .headroom = a->chain.format.encoding == ENCODING_SRGB ? 1
                                           : headroom > 1                            ? headroom
                                                          : USUAL_HEADROOM,
                               .checker = 12 * a->scale};
    swapchain_begin(&a->chain, &a->screen);
    canvas_draw(&a->canvas, &a->screen, picture_place(a), a->chain.size, push);
    gui_draw(a->screen.commands);
    return swapchain_present(&a->chain, &a->screen, error);
}

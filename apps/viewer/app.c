// The module's entry, and the window's loop. It draws only when something has happened.
#include "entry.h"
#include "timings.h"
#include "window.h"

#include <signal.h>
#include <unistd.h>

// ImGui lays a new panel out over a few frames, and shows a tooltip only after a while.
enum { FRAMES_AFTER_INPUT = 3, LINGER_MS = 900, SLOW_FRAME_MS = 100, SIGNAL_POLL_MS = 250 };
static const double PATIENCE_MS =
    400; // before the status bar says that a picture is being prepared

static volatile sig_atomic_t caught_signal;

static void catch_signal(int number) {
    if (caught_signal) _exit(128 + number);
    caught_signal = number;
}

typedef struct pace {
    int frames_left;
    double last_frame_ms, linger_until_ms, answered_ms;
    bool key_waits;
    uint32_t frames_seen;
    size_t notices;
    timings timings;
} pace;

static void handle(app *a, pace *p, const SDL_Event *event) {
    switch (event->type) {
    case SDL_EVENT_USER: return; // it only wakes the loop
    case SDL_EVENT_QUIT: a->quit = true; break;
    case SDL_EVENT_DROP_FILE: open_path(a, event->drop.data); break;
    case SDL_EVENT_MOUSE_MOTION:
        a->walk_motion.x += event->motion.xrel;
        a->walk_motion.y += event->motion.yrel;
        break;
    case SDL_EVENT_WINDOW_FOCUS_LOST:
        if (a->walking) set_walking(a, false);
        break;
    case SDL_EVENT_GAMEPAD_ADDED:
        SDL_CloseGamepad(a->gamepad);
        a->gamepad = SDL_OpenGamepad(event->gdevice.which);
        break;
    case SDL_EVENT_GAMEPAD_BUTTON_DOWN: press_gamepad(a, event->gbutton.button); break;
    default: break;
    }
    if (!a->walking || event->type != SDL_EVENT_MOUSE_MOTION) gui_event(event);
    p->frames_left = FRAMES_AFTER_INPUT;
    p->linger_until_ms = clock_ms() + LINGER_MS;
}

// ImGui gives a frame the modifiers as they are at its end, so a key's press must end the frame.
static void take_events(app *a, pace *p) {
    if (a->browser.deaf_frames) {
        a->browser.deaf_frames--;
        p->frames_left = FRAMES_AFTER_INPUT;
        return;
    }
    if (p->key_waits && a->input.pending) return;
    p->key_waits = false;
    for (SDL_Event event; !p->key_waits && SDL_PollEvent(&event);) {
        handle(a, p, &event);
        p->key_waits = event.type == SDL_EVENT_KEY_DOWN;
    }
}

static void follow_input(app *a) {
    a->was_modal = a->show_help || a->browser.purpose;
    a->input = gui_get_input();
    bool flying = a->walking || (a->drag.held && a->drag.button == MOUSE_RIGHT);
    if (a->grab.kind) {
        follow_grab(a);
    } else if (!a->was_modal) {
        follow_mouse(a);
        if (!flying && !a->input.typing) follow_keys(a);
        if (a->grab_soon && !a->grab.kind) begin_grab(a, a->grab_soon);
    }
    follow_gamepad(a);
    if (!window_is_hidden(a)) follow_clock(a);
    record_view(a);
    gui_ignore_mouse(a->grab.kind || a->walking);
}

static void set_title(const app *a) {
    char title[512] = "wavetrace";
    bool settled = a->report.phase == PHASE_SETTLED && a->report.version == a->sent_version;
    if (a->state.document)
        snprintf(title, sizeof title, "%s%s%s - wavetrace", file_name(a->state.document->path),
                 has_unsaved_edits(a) ? "*" : "", settled && !a->loading ? "" : " (rendering)");
    if (strcmp(title, SDL_GetWindowTitle(a->screen.window)) != 0)
        SDL_SetWindowTitle(a->screen.window, title);
}

static wt_status frame(app *a, pace *p, wt_error *error) {
    double start_cpu = thread_cpu_ms();
    bool ready;
    TRY(window_begin(a, &ready, error));
    double begun_cpu = thread_cpu_ms(), now = clock_ms();
    take_events(a, p);
    double elapsed = fmax(now - p->last_frame_ms, 1e-3) / 1000;
    a->seconds = fmin(elapsed, a->keep_going ? 0.25 : 1.0 / 60);
    p->last_frame_ms = now;
    a->keep_going = false;
    take_news(a);
    if (a->report.version == a->sent_version || a->report.frames != p->frames_seen)
        p->answered_ms = now;
    p->frames_seen = a->report.frames;
    a->kept_waiting = now - p->answered_ms > PATIENCE_MS;

    gui_begin_frame(a->size, (float)elapsed);
    follow_input(a);
    draw_interface(a);
    gui_end_frame();
    send_request(a);
    set_title(a);
    a->quit |= a->report.closed && a->state.options.view.quit_after;

    if (a->input.pending) p->frames_left = FRAMES_AFTER_INPUT;
    if (p->frames_left && (ready || window_is_hidden(a))) p->frames_left--;
    notice shown[MOST_NOTICES];
    size_t notices = notices_current(shown);
    if (notices != p->notices) p->frames_left = FRAMES_AFTER_INPUT;
    p->notices = notices;
    if (!ready) return WT_OK;
    double interface_ms = thread_cpu_ms() - begun_cpu;
    TRY(window_draw(a, error));
    double all_ms = thread_cpu_ms() - start_cpu;
    a->cpu_ms += 0.1 * (all_ms - a->cpu_ms);
    if (a->state.options.stats) timings_add(&p->timings, interface_ms, all_ms - interface_ms);
    return WT_OK;
}

// When the next frame is due, by clock_ms.
static double next_frame_ms(const app *a, const pace *p) {
    if (p->frames_left || a->keep_going) {
        // The screen's refresh sets the pace where there is one; this is for where there is none.
        const SDL_DisplayMode *mode =
            SDL_GetCurrentDisplayMode(SDL_GetDisplayForWindow(a->screen.window));
        double rate =
            fmax(fmax(mode ? mode->refresh_rate : 0, a->state.options.view.target_fps), 60);
        return p->last_frame_ms + 900 / rate;
    }
    notice shown[MOST_NOTICES];
    if (notices_current(shown) != p->notices) return 0;
    bool busy = a->loading || a->report.version != a->sent_version ||
                a->report.phase == PHASE_PREPARING || a->report.phase == PHASE_DENOISING;
    bool lingers = a->input.over_interface && p->last_frame_ms < p->linger_until_ms;
    return busy || lingers || a->input.typing ? p->last_frame_ms + SLOW_FRAME_MS : INFINITY;
}

static wt_status run(app *a, pace *p, wt_error *error) {
    while (!a->quit && !caught_signal) {
        double wait_ms = next_frame_ms(a, p) - clock_ms();
        if (wait_ms <= 0)
            TRY(frame(a, p, error));
        else if (p->frames_left || a->keep_going)
            SDL_DelayNS((Uint64)(wait_ms * 1e6));
        else if (SDL_WaitEventTimeout(NULL, (int)ceil(fmin(wait_ms, SIGNAL_POLL_MS))))
            p->frames_left = 1;
    }
    if (caught_signal == SIGINT) return refuse(error, WT_ERROR_CANCELLED, "interrupted");
    *error = a->failure;
    return error->status;
}

static wt_status show(app *a, const char *scene, wt_error *error) {
    wt_options *options = &a->state.options;
    // --size is the window's first size; only a script's picture keeps it whatever happens.
    if (!options->view.quit_after) options->render.width = options->render.height = 0;
    // A script edits nothing, and so needs no kernels for edits.
    if (options->view.quit_after) options->render.edits = WT_EDITS_EXACT;
    a->loader = loader_start();
    if (scene) open_scene(a, scene);
    a->engine = engine_start(options, &a->pictures, notices_log());
    pace p = {.frames_left = FRAMES_AFTER_INPUT, .last_frame_ms = clock_ms() - SLOW_FRAME_MS};
    wt_status status = run(a, &p, error);

    SDL_HideWindow(a->screen.window);
    if (a->recording.views) toggle_recording(a);
    end_grab(a, false);
    rescue_edits(a);
    wt_error late;
    wt_status finished =
        engine_finish(a->engine, status == WT_OK ? options->view.screenshot : NULL, &late);
    if (status == WT_OK && finished != WT_OK) *error = late;
    TRY(status);
    TRY(finished);
    return options->stats ? timings_save(&p.timings, a->engine, &a->report, options->stats, error)
                          : WT_OK;
}

static wt_status check_files(const char *scene, const wt_options *options, wt_error *error) {
    if (options->view.screenshot) TRY(wt_image_check_output(options->view.screenshot, error));
    if (options->stats) TRY(wt_file_check_output(options->stats, error));
    if (scene || !options->view.quit_after) return WT_OK;
    return refuse(error, WT_ERROR_INVALID_ARGUMENT, "--quit-after needs a scene");
}

static void release(app *a) {
    loader_stop(a->loader);
    window_finish(a);
    engine_destroy(a->engine);
    window_close(a);
    history_clear(&a->history);
    state_release(&a->sent.state);
    state_release(&a->state);
    edits_release(a->saved_edits);
    release_browser(&a->browser);
    free(a->outliner.listed);
    free(a->inspection);
    free(a);
}

wt_status wavetrace_view(const char *scene, const wt_options *options, wt_log log,
                         wt_error *error) {
    TRY(check_files(scene, options, error));
    app *a = allocate(app, 1);
    a->state.options = *options;
    options_intern(&a->state.options);
    a->named_scene = scene != NULL;
    a->selection = a->sent.selection = NONE;
    a->tab = TAB_RENDER;
    a->fly_speed = 1;
    notices_start(log);
    caught_signal = 0;
    signal(SIGINT, catch_signal);
    signal(SIGTERM, catch_signal);
    signal(SIGHUP, catch_signal);
    signal(SIGPIPE, SIG_IGN);
    wt_status status = window_open(a, log, error);
    if (status == WT_OK) status = show(a, scene, error);
    // Closing a device waits for kernels that are still being compiled. The system is quicker.
    if (options->validation) release(a);
    return status;
}

// The window's layout: the menus, the status bar, the timeline, the notices and the side panels.
#include "app.h"

enum { OUTLINE_EMS = 16, PROPERTIES_EMS = 24 };

double clear_share(const app *a) {
    int ems = !a->hide_properties ? PROPERTIES_EMS : !a->hide_outline ? OUTLINE_EMS : 0;
    if (a->hide_all || a->state.options.render.width) return 1;
    return fmax(1 - 2.0 * ems * FONT_POINTS * a->scale / a->size.x, 0.3);
}

bool form_label(const char *name, const char *help, bool changed) {
    char title[128];
    make_title(name, title, sizeof title);
    float width = floorf(0.46f * gui_room().x);
    point at = gui_cursor();
    gui_hot_area("label", (point){width, gui_row_height()});
    if (help) gui_tooltip(help);
    bool reset = gui_right_clicked() && changed;
    gui_print((point){at.x + gui_em() / 4, at.y + floorf((gui_row_height() - gui_em()) / 2)},
              changed ? COLOR_ACCENT : 0xC3C8D1FF, title, at.x + width);
    gui_same_line(0);
    gui_next_width(0);
    return reset;
}

static void draw_menus(app *a) {
    static const char *const menus[] = {"File", "Edit", "View", "Window"};
    if (!gui_menu_bar_begin()) return;
    for (size_t m = 0; m < COUNT(menus); m++) {
        if (!gui_menu_begin(menus[m])) continue;
        const action *act;
        for (size_t i = 0; (act = action_at(i)); i++) {
            if (!act->menu || strcmp(act->menu, menus[m]) != 0) continue;
            char shortcut[64];
            format_shortcut(act, shortcut, sizeof shortcut);
            if (act->starts_part) gui_separator();
            if (gui_menu_item(act->label, shortcut, false, action_is_possible(a, act)))
                act->run(a, act->argument);
        }
        gui_menu_end();
    }
    float y = floorf((gui_row_height() - gui_em()) / 2), used = gui_cursor().x + gui_em();
    char name[300] = "";
    if (a->state.document)
        snprintf(name, sizeof name, "%s%s", file_name(a->state.document->path),
                 has_unsaved_edits(a) ? " (edited)" : "");
    float x = floorf(fmaxf((a->size.x - gui_text_width(name)) / 2, used));
    gui_print((point){x, y}, COLOR_DIM, name, a->size.x);
    const char *device = a->report.device;
    float device_x = floorf(a->size.x - gui_text_width(device) - gui_em());
    if (device_x > x + gui_text_width(name) + gui_em())
        gui_print((point){device_x, y}, COLOR_DIM, device, a->size.x);
    gui_menu_bar_end();
}

static const char *hint_for(const app *a) {
    if (a->grab.kind) return "X, Y or Z keeps to an axis    Click confirms    Esc cancels";
    if (a->walking || (a->drag.held && a->drag.button == MOUSE_RIGHT))
        return "W A S D fly    E Q up and down    Wheel sets the speed    Shift is faster";
    return "Drag orbits    Shift+drag pans    Click selects    Ctrl+click focuses    F1 for help";
}

static void draw_progress(const app *a) {
    const report *r = &a->report;
    const quality *q = &r->frame.quality;
    uint32_t goal = a->state.options.samples;
    char text[320] = "";
    float fraction = -1;
    if (a->loading) {
        snprintf(text, sizeof text, "Loading %s", file_name(a->loading));
        if (a->loaded_fraction > 0) fraction = (float)a->loaded_fraction;
    } else if (r->phase == PHASE_PREPARING || r->phase == PHASE_DENOISING || a->kept_waiting) {
        snprintf(text, sizeof text, r->phase == PHASE_DENOISING ? "Denoising" : "Preparing");
    } else if (r->phase == PHASE_MOVING) {
        gui_text(COLOR_TEXT, "%.0f fps", 1000 / r->frame.frame_ms);
        gui_same_line(5 * gui_em());
        gui_text(COLOR_DIM, "%.0f %% scale, %u spp, %s%u bounces", 100 * q->scale, q->samples,
                 q->bounces == WT_MAX_BOUNCES ? "up to " : "", q->bounces);
    } else if (r->phase == PHASE_REFINING) {
        snprintf(text, sizeof text, "%u of %u samples", r->stats.samples, goal);
        fraction = (float)r->stats.samples / (float)goal;
    } else if (r->phase == PHASE_SETTLED) {
        gui_text(COLOR_GOOD, "Settled");
        gui_same_line(0);
        gui_text(COLOR_DIM, "%u sample%s, %u × %u", r->stats.samples,
                 r->stats.samples == 1 ? "" : "s", a->sent.width, a->sent.height);
    } else if (r->phase == PHASE_FAILED) {
        gui_text(COLOR_ERROR, "Stopped by an error");
    }
    if (!*text) return;
    gui_progress(fraction, 8 * gui_em());
    gui_text(COLOR_TEXT, "%s", text);
}

static void draw_status(const app *a, float height) {
    if (!gui_panel_begin("status", (point){0, a->size.y}, (point){0, 1}, (point){a->size.x, height},
                         PANEL_BAR))
        return;
    float y = gui_cursor().y + floorf((gui_row_height() - gui_em()) / 2);
    gui_align_text();
    draw_progress(a);
    const char *hint = a->recording.views ? "Recording the camera    Ctrl+R stops" : hint_for(a);
    float x = floorf(a->size.x - gui_text_width(hint) - gui_em());
    if (x > 24 * gui_em())
        gui_print((point){x, y}, a->recording.views ? COLOR_ERROR : COLOR_DIM, hint, a->size.x);
    gui_panel_end();
}

// Returns the height that it took.
static float draw_timeline(app *a, point bottom_centre, float width) {
    const wt_asset *asset = a->state.document->asset;
    if (wt_asset_duration(asset) <= 0 ||
        !gui_panel_begin("timeline", bottom_centre, (point){0.5f, 1}, (point){width, 0},
                         PANEL_PLAIN))
        return 0;
    if (gui_button(a->playing ? "Pause###play" : "Play###play", 4 * gui_em(), a->playing))
        toggle_playing(a, 0);
    gui_same_line(0);
    gui_next_width(0);
    double time = fmax(a->state.options.load.time, wt_asset_start(asset));
    if (gui_slider(&time, wt_asset_start(asset), wt_asset_duration(asset), "%.3f s")) {
        a->state.options.load.time = time;
        a->playing = false;
    }
    gui_panel_end();
    return gui_row_height() + 2 * gui_em();
}

static void draw_notices(const app *a, point bottom_centre) {
    static const uint32_t colors[] = {[WT_LOG_NOTICE] = COLOR_TEXT,
                                      [WT_LOG_WARNING] = COLOR_SELECTION,
                                      [WT_LOG_ERROR] = COLOR_ERROR};
    notice shown[MOST_NOTICES];
    size_t count = notices_current(shown);
    float width = 0, most = fminf(40 * gui_em(), a->size.x - 3 * gui_em());
    for (size_t i = 0; i < count; i++) width = fmaxf(width, gui_text_width(shown[i].text) + 1);
    if (!count || !gui_panel_begin("notices", bottom_centre, (point){0.5f, 1}, (point){0, 0},
                                   PANEL_PASSIVE | PANEL_FRONT))
        return;
    for (size_t i = 0; i < count; i++) {
        if (i) gui_separator();
        gui_paragraph(colors[shown[i].level], shown[i].text, fminf(width, most));
    }
    gui_panel_end();
}

static void draw_properties(app *a) {
    static const char *const names[TAB_COUNT] = {"Object", "World", "Render", "Statistics"};
    float width = floorf((gui_room().x - 1.6f * gui_em()) / TAB_COUNT);
    for (tab t = 0; t < TAB_COUNT; t++) {
        if (t) gui_same_line(0);
        if (gui_button(names[t], width, a->tab == t)) a->tab = t;
    }
    gui_space((point){0, 0});
    if (!gui_scroll_begin(names[a->tab], 0)) return;
    if (a->tab == TAB_OBJECT)
        draw_inspector(a);
    else if (a->tab == TAB_STATISTICS)
        draw_statistics(a);
    else
        draw_options(a, a->tab == TAB_WORLD);
    gui_scroll_end();
}

static void draw_welcome(app *a) {
    if (!gui_panel_begin("welcome", (point){a->size.x / 2, a->size.y / 2}, (point){0.5f, 0.5f},
                         (point){0, 0}, PANEL_PLAIN))
        return;
    gui_heading("wavetrace", 2);
    gui_text(COLOR_DIM, "Drop a glTF, USD, OBJ, PLY or STL file here.");
    gui_space((point){0, gui_em() / 2});
    if (gui_button("Open a scene…", -1, true)) browse(a, BROWSE_SCENE);
    gui_panel_end();
}

static void draw_panels(app *a, point *notices_at) {
    float em = gui_em(), gap = floorf(em / 2), bar = gui_row_height() + 2 * a->scale;
    float top = gui_row_height() + gap, bottom = a->size.y - bar - gap;
    float left = a->hide_outline ? 0 : OUTLINE_EMS * em + gap,
          right = a->hide_properties ? 0 : PROPERTIES_EMS * em + gap;
    draw_menus(a);
    draw_status(a, bar);
    *notices_at = (point){(a->size.x + left - right) / 2, bottom};
    if (!a->state.document) {
        notices_at->x = a->size.x / 2;
        if (!a->loading) draw_welcome(a);
        return;
    }
    draw_marks(a, (point){a->size.x - right - 3 * em, top + 2.5f * em});
    float height = fmaxf(bottom - top, 4 * em);
    if (left > 0 && gui_panel_begin("outline", (point){gap, top}, (point){0, 0},
                                    (point){left - gap, outliner_height(a, height)}, PANEL_PLAIN)) {
        draw_outliner(a);
        gui_panel_end();
    }
    if (right > 0 && gui_panel_begin("properties", (point){a->size.x - gap, top}, (point){1, 0},
                                     (point){right - gap, height}, PANEL_PLAIN)) {
        draw_properties(a);
        gui_panel_end();
    }
    float room = a->size.x - left - right - 2 * gap;
    notices_at->y -= draw_timeline(a, *notices_at, (float)clamp(room, 12 * em, 44 * em));
}

void draw_interface(app *a) {
    point notices_at = {a->size.x / 2, a->size.y - gui_em()};
    if (!a->hide_all) draw_panels(a, &notices_at);
    draw_browser(a);
    draw_help(a);
    draw_notices(a, notices_at);
}

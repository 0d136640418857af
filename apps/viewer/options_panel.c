// The panels of options, made from the library's table: a new row there is a new control here.
#include "app.h"

static const void *field_of(const app *a, const wt_option *option) {
    return (const char *)&a->state.options + option->offset;
}

static void edit_choices(app *a, const wt_option *option, const char *shown) {
    if (!gui_combo_begin(*shown ? shown : "none")) return;
    bool several = option->type == WT_OPTION_CHOICES;
    uint32_t value = *(const uint32_t *)field_of(a, option), bits = several ? value : 1u << value;
    for (uint32_t i = 0; option->choices[i]; i++) {
        if (!gui_selectable(option->choices[i], bits >> i & 1, 0, several)) continue;
        wt_options next = a->state.options;
        *(uint32_t *)((char *)&next + option->offset) = several ? bits ^ 1u << i : i;
        char text[1024];
        change_option(a, option, wt_options_format(&next, option, text, sizeof text) ? text : NULL);
    }
    gui_combo_end();
}

static void set_number(app *a, const wt_option *option, double value) {
    char text[32];
    snprintf(text, sizeof text, "%.10g", option->type == WT_OPTION_INTEGER ? round(value) : value);
    change_option(a, option, text);
}

static void edit_number(app *a, const wt_option *option, double value) {
    bool whole = option->type == WT_OPTION_INTEGER;
    double range = option->highest - option->lowest;
    double speed = strcmp(option->value_name, "DEGREES") == 0 ? 0.5
                   : range <= 2                               ? range / 300
                                : fmax(fabs(value) / 100, whole ? 0.2 : 1e-3);
    if (gui_drag(&value, 1, (float)speed, option->lowest, option->highest, whole ? "%.0f" : "%.5g"))
        set_number(a, option, value);
}

static void edit_point(app *a, const wt_option *option) {
    vec p = vec_of(field_of(a, option));
    double speed = fmax(extent_radius(&a->state.document->extent), 1e-6) / 300;
    if (!gui_drag(p.at, 3, (float)speed, option->lowest, option->highest, "%.3g")) return;
    char text[96];
    snprintf(text, sizeof text, "%.17g,%.17g,%.17g", p.at[0], p.at[1], p.at[2]);
    change_option(a, option, text);
}

static void edit_exposure(app *a, const wt_option *option) {
    const wt_exposure *exposure = field_of(a, option);
    double stops = exposure->metered == WT_SWITCH_OFF ? exposure->stops : a->report.exposure;
    bool metered = exposure->metered == WT_SWITCH_ON;
    if (gui_button("Auto", 0, metered)) {
        if (metered)
            set_number(a, option, round(stops * 100) / 100);
        else
            change_option(a, option, "auto");
    }
    gui_same_line(0);
    gui_next_width(0);
    if (gui_drag(&stops, 1, 0.02f, option->lowest, option->highest, "%+.2f EV"))
        set_number(a, option, round(stops * 100) / 100);
}

static void edit_text(app *a, const wt_option *option, char *text, size_t capacity) {
    char before[PATH_MAX];
    snprintf(before, sizeof before, "%s", text);
    if (gui_field(option->value_name, text, capacity, false) & (FIELD_LEFT | FIELD_ENTERED) &&
        strcmp(text, before) != 0)
        change_option(a, option, *text ? text : NULL);
}

static void edit_environment(app *a, const wt_option *option, char *text, size_t capacity) {
    gui_next_width(-2.4f * gui_em());
    edit_text(a, option, text, capacity);
    gui_same_line(0);
    if (gui_button("…", -1, false)) browse(a, BROWSE_ENVIRONMENT);
}

// Offers what the file has. `list` is a wt_asset_list.
static void edit_listed(app *a, const wt_option *option, wt_asset_list list, const char *shown) {
    const document *d = a->state.document;
    bool cameras = list == WT_ASSET_CAMERA_NODES;
    uint32_t count = cameras ? d->outline.counts[ROW_CAMERA] : wt_asset_count(d->asset, list);
    const char *unset = !count                                             ? "none in the file"
                        : cameras && navigation_is_free(&a->state.options) ? "free view"
                                                                           : "default";
    gui_disable_begin(!count);
    if (gui_combo_begin(*shown ? shown : unset)) {
        if (!cameras && gui_selectable("default", !*shown, 0, false))
            change_option(a, option, NULL);
        for (uint32_t i = 0; i < count; i++) {
            const char *name = cameras ? d->outline.rows[d->outline.rows_of[ROW_CAMERA][i]].label
                                       : wt_asset_item(d->asset, list, i);
            char number[16];
            snprintf(number, sizeof number, "%u", i);
            if (!*name) name = number;
            gui_push_id((int)i);
            if (gui_selectable(name, strcmp(cameras ? number : name, shown) == 0, 0, false))
                cameras ? use_camera(a, i) : change_option(a, option, name);
            gui_pop_id();
        }
        gui_combo_end();
    }
    gui_disable_end();
}

static void edit_value(app *a, const wt_option *option) {
    static const char *const listed[WT_ASSET_LIST_COUNT] = {[WT_ASSET_SCENES] = "scene",
                                                            [WT_ASSET_VARIANTS] = "variant",
                                                            [WT_ASSET_ANIMATIONS] = "animation",
                                                            [WT_ASSET_CAMERA_NODES] = "camera"};
    char text[PATH_MAX];
    bool set = wt_options_format(&a->state.options, option, text, sizeof text);
    for (wt_asset_list list = 0; list < WT_ASSET_LIST_COUNT; list++) {
        if (!listed[list] || strcmp(listed[list], option->name) != 0) continue;
        edit_listed(a, option, list, text);
        return;
    }
    bool number = option->type >= WT_OPTION_INTEGER && option->type <= WT_OPTION_DOUBLE;
    if (option->type == WT_OPTION_FLAG) {
        if (gui_checkbox(&set)) change_option(a, option, set ? "true" : "false");
    } else if (option->choices) {
        edit_choices(a, option, text);
    } else if (option->type == WT_OPTION_EXPOSURE) {
        edit_exposure(a, option);
    } else if (option->type == WT_OPTION_POINT && set) {
        edit_point(a, option);
    } else if (number && set && !option_needs_load(option)) {
        edit_number(a, option, strtod(text, NULL));
    } else if (option->offset == offsetof(wt_options, environment)) {
        edit_environment(a, option, text, sizeof text);
    } else {
        edit_text(a, option, text, sizeof text);
    }
}

static void edit_option(app *a, const wt_option *option, const wt_options *defaults) {
    char help[512];
    bool fixed = option_is_fixed(option);
    bool changed = !fixed && option_differs(&a->state.options, defaults, option);
    snprintf(help, sizeof help, "--%s\n%s%s", option->name, option->help,
             fixed     ? "\nOnly the command line sets this."
             : changed ? "\nRight-click for the default."
                       : "");
    gui_push_id((int)(option - wt_option_at(0)));
    if (form_label(option->name, help, changed)) change_option(a, option, NULL);
    gui_disable_begin(fixed);
    edit_value(a, option);
    gui_disable_end();
    gui_pop_id();
}

static bool is_world(wt_option_group group) {
    return group == WT_GROUP_SCENE || group == WT_GROUP_LIGHTING || group == WT_GROUP_CAMERA;
}

// Those that are changed most stand first, outside their groups.
static const char *const favourites[] = {"show", "debug-view", "exposure", "tonemap", "spp"};

static bool is_favourite(const wt_option *option) {
    for (size_t i = 0; i < COUNT(favourites); i++)
        if (strcmp(favourites[i], option->name) == 0) return true;
    return false;
}

static void draw_group(app *a, wt_option_group group, const wt_options *defaults) {
    const char *filter = a->option_filter;
    bool headed = false;
    FOR_EACH_OPTION(option) {
        if (option->group != group) continue;
        if (*filter ? !strcasestr(option->name, filter) && !strcasestr(option->help, filter)
                    : is_favourite(option))
            continue;
        if (!headed && *filter) gui_text(COLOR_DIM, "%s", wt_option_group_name(group));
        if (!headed && !*filter &&
            !gui_section(wt_option_group_name(group),
                         is_world(group) || group == WT_GROUP_SAMPLING))
            return;
        headed = true;
        edit_option(a, option, defaults);
    }
}

void draw_options(app *a, bool world) {
    const wt_options defaults = wt_options_defaults(WT_COMMAND_VIEW);
    gui_next_width(0);
    gui_field("Search all options", a->option_filter, sizeof a->option_filter, false);
    bool searching = *a->option_filter;
    for (size_t i = 0; !world && !searching && i < COUNT(favourites); i++)
        if (option_named(favourites[i])) edit_option(a, option_named(favourites[i]), &defaults);
    if (world && !searching) draw_group(a, WT_GROUP_LIGHTING, &defaults);
    for (wt_option_group group = 0; group < WT_GROUP_COUNT; group++)
        if (searching || (is_world(group) == world && group != WT_GROUP_LIGHTING))
            draw_group(a, group, &defaults);
}

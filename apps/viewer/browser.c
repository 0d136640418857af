// The file dialog. It is the viewer's own, so it needs no desktop portal or helper program.
#include "app.h"

#include <dirent.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_folder(const char *path) {
    struct stat s;
    return stat(path, &s) == 0 && S_ISDIR(s.st_mode);
}

static bool is_offered(browse_purpose purpose, const char *name) {
    if (purpose == BROWSE_SAVE_EDITS) return has_extension(name, ".json ");
    if (purpose != BROWSE_SCENE) return names_picture(name);
    return wt_is_scene_name(name);
}

static bool ends_in_slash(const char *name) {
    return *name && name[strlen(name) - 1] == '/';
}

static int compare_entries(const void *first, const void *second) {
    const char *a = *(const char *const *)first, *b = *(const char *const *)second;
    return ends_in_slash(a) != ends_in_slash(b) ? ends_in_slash(b) - ends_in_slash(a)
                                                : strcasecmp(a, b);
}

void release_browser(browser *b) {
    while (b->entry_count) free(b->entries[--b->entry_count]);
    free((void *)b->entries);
    b->entries = NULL;
}

static void enter_folder(browser *b, const char *folder) {
    char resolved[PATH_MAX], path[2 * PATH_MAX];
    struct dirent **found;
    int count = realpath(folder, resolved) ? scandir(resolved, &found, NULL, NULL) : -1;
    if (count < 0) {
        notify(WT_LOG_ERROR, "%s: cannot read the folder", folder);
        return;
    }
    release_browser(b);
    snprintf(b->folder, sizeof b->folder, "%s", resolved);
    b->entries = allocate(char *, count);
    for (int i = 0; i < count; free(found[i++])) {
        const char *name = found[i]->d_name;
        if (*name == '.' && strcmp(name, "..") != 0) continue;
        snprintf(path, sizeof path, "%s/%s", b->folder, name);
        bool leads_on = found[i]->d_type != DT_REG && is_folder(path);
        snprintf(path, sizeof path, "%s%s", name, leads_on ? "/" : "");
        if (leads_on || is_offered(b->purpose, name))
            b->entries[b->entry_count++] = must(strdup(path));
    }
    free((void *)found);
    qsort((void *)b->entries, (size_t)b->entry_count, sizeof *b->entries, compare_entries);
}

void browse(app *a, int purpose) {
    browser *b = &a->browser;
    b->purpose = purpose;
    b->deaf_frames = 4;
    b->take_focus = true;
    b->confirming = false;
    *b->name = '\0';
    if (purpose >= BROWSE_SAVE_PICTURE)
        snprintf(b->name, sizeof b->name, "%s",
                 file_name(fresh_name(a, purpose == BROWSE_SAVE_EDITS ? "-edits.json" : ".png")));
    enter_folder(b, *b->folder ? b->folder : ".");
}

static void accept_name(app *a, const char *name) {
    browser *b = &a->browser;
    char path[2 * PATH_MAX];
    const char *home = strncmp(name, "~/", 2) == 0 ? getenv("HOME") : NULL;
    if (*name == '/')
        snprintf(path, sizeof path, "%s", name);
    else
        snprintf(path, sizeof path, "%s/%s", home ? home : b->folder, name + (home ? 2 : 0));
    bool saving = b->purpose >= BROWSE_SAVE_PICTURE;
    b->take_focus = true;
    if (is_folder(path)) {
        if (!saving || name == b->name) *b->name = '\0';
        enter_folder(b, path);
        return;
    }
    b->confirming = saving && !b->confirming && access(path, F_OK) == 0;
    if (b->confirming) return;
    switch (b->purpose) {
    case BROWSE_SAVE_PICTURE: engine_save(a->engine, intern(path)); break;
    case BROWSE_SAVE_EDITS: save_edits(a, intern(path)); break;
    default: open_path(a, path);
    }
    b->purpose = BROWSE_NOTHING;
}

static void draw_entry(void *user, int index) {
    browser *b = user;
    const char *name = b->entries[index];
    point at = gui_cursor();
    float height = floorf(1.45f * gui_em()), right = at.x + gui_room().x;
    if (gui_selectable("##", strcmp(name, b->name) == 0, height, true)) {
        if (ends_in_slash(name)) b->chosen = index;
        if (!ends_in_slash(name)) snprintf(b->name, sizeof b->name, "%s", name);
        b->confirming = false;
    }
    if (gui_double_clicked() && strcmp(name, b->name) == 0) b->chosen = index;
    gui_print((point){at.x + floorf(gui_em() / 3), floorf(at.y + (height - gui_em()) / 2)},
              ends_in_slash(name) ? COLOR_ACCENT : COLOR_TEXT, name, right);
}

void draw_browser(app *a) {
    static const char *const titles[] = {[BROWSE_SCENE] = "Open a scene",
                                         [BROWSE_ENVIRONMENT] = "Open an environment",
                                         [BROWSE_SAVE_PICTURE] = "Save the picture",
                                         [BROWSE_SAVE_EDITS] = "Save the edits"};
    browser *b = &a->browser;
    float em = gui_em();
    point size = {fminf(42 * em, a->size.x), fminf(30 * em, a->size.y)};
    if (!b->purpose || !gui_dialog_begin(titles[b->purpose], size)) return;
    gui_text(COLOR_DIM, "%s", b->folder);
    gui_separator();
    b->chosen = -1;
    if (gui_scroll_begin("entries", -gui_row_height() - em / 2)) {
        gui_list(b->entry_count, floorf(1.45f * em), draw_entry, b);
        gui_scroll_end();
    }
    gui_next_width(-11.2f * em);
    int typed = gui_field("A name, or a whole path", b->name, sizeof b->name, b->take_focus);
    b->take_focus = false;
    b->confirming &= !(typed & FIELD_TYPED);
    gui_same_line(0);
    bool cancelled = gui_button("Cancel", 5 * em, false) || gui_key_pressed(SDLK_ESCAPE, false);
    gui_same_line(0);
    const char *verb = b->confirming                       ? "Replace"
                       : b->purpose >= BROWSE_SAVE_PICTURE ? "Save"
                                                           : "Open";
    if (gui_button(verb, 5 * em, true) || typed & FIELD_ENTERED)
        accept_name(a, b->name);
    else if (b->chosen >= 0)
        accept_name(a, b->entries[b->chosen]);
    if (cancelled) b->purpose = BROWSE_NOTHING;
    if (!b->purpose) gui_dialog_close();
    gui_dialog_end();
}

// The panel with the scene's tree.
#include "app.h"

static float line_height(void) {
    return floorf(1.45f * gui_em());
}

static void list_rows(outliner *view, const outline *o) {
    if (view->listed) return;
    view->listed = allocate(uint32_t, o->row_count);
    view->count = 0;
    for (uint32_t i = 0; i < o->row_count;) {
        const row *r = &o->rows[i];
        if (!*view->filter || strcasestr(r->label, view->filter)) view->listed[view->count++] = i;
        i = r->open || *view->filter ? i + 1 : r->end;
    }
}

static void relist(outliner *view) {
    free(view->listed);
    view->listed = NULL;
}

float outliner_height(app *a, float most) {
    list_rows(&a->outliner, &a->state.document->outline);
    return fminf(most, (float)a->outliner.count * line_height() + gui_row_height() + 2 * gui_em());
}

static void draw_fold(point centre, bool open) {
    float r = gui_em() / 4;
    point a = {-r * 0.6f, -r}, b = {r, 0}, c = {-r * 0.6f, r};
#define PLACED(p) (point){centre.x + (open ? -p.y : p.x), centre.y + (open ? p.x : p.y)}
    gui_triangle(PLACED(a), PLACED(b), PLACED(c), COLOR_DIM);
}

static void draw_line(void *user, int position) {
    static const uint32_t colors[] = {[WT_OBJECT_MATERIAL] = 0xD98AA6FF,
                                      [WT_OBJECT_INSTANCE] = 0xE3A35CFF,
                                      [WT_OBJECT_LIGHT] = 0xF2DE7AFF,
                                      [ROW_CAMERA] = 0x6CCBB4FF};
    app *a = user;
    uint32_t index = a->outliner.listed[position];
    row *rows = a->state.document->outline.rows, *r = &rows[index];
    float em = gui_em(), height = line_height(), width = gui_room().x;
    float indent = *a->outliner.filter ? 0 : fminf((float)r->depth, 10) * 0.7f * em;
    point at = gui_cursor(), icon = {at.x + indent + em / 2, at.y + height / 2};
    float mouse = a->input.mouse.x, eye = at.x + width - 0.7f * em;
    uint32_t leaf = rows[r->end - 1].kind; // all below a row are of one kind
    bool hides = leaf == WT_OBJECT_INSTANCE || leaf == WT_OBJECT_LIGHT;
    bool visible = row_is_visible(a, index), group = r->kind == ROW_GROUP;

    if (gui_selectable("##", a->selection == index, height, true)) {
        if (hides && mouse > eye - 0.8f * em)
            set_row_visible(a, index, !visible);
        else if (group && (r->depth == 0 || mouse < icon.x + 0.7f * em))
            a->outliner.toggled = r;
        else if (r->kind == ROW_CAMERA)
            use_camera(a, r->index);
        else
            select_row(a, index);
    }
    if (gui_double_clicked() && a->selection == index && mouse > icon.x + em && mouse < eye - em)
        frame_selection(a, false);
    if (group)
        draw_fold(icon, r->open);
    else
        gui_circle(icon, em / 5, colors[r->kind], 0);
    gui_print((point){floorf(icon.x + 0.7f * em), floorf(at.y + (height - em) / 2)},
              visible && r->depth ? COLOR_TEXT : COLOR_DIM, r->label, eye - 0.7f * em);
    if (!hides) return;
    gui_circle((point){eye, icon.y}, 0.3f * em, 0x9399A5A0, a->scale);
    if (visible) gui_circle((point){eye, icon.y}, 0.14f * em, COLOR_DIM, 0);
}

void draw_outliner(app *a) {
    outliner *view = &a->outliner;
    const outline *o = &a->state.document->outline;
    gui_next_width(0);
    if (gui_field("Search the scene", view->filter, sizeof view->filter, false)) relist(view);
    bool reveal = view->reveal && a->selection != NONE;
    view->reveal = false;
    for (uint32_t i = a->selection; reveal && (i = o->rows[i].parent) != NONE; relist(view))
        o->rows[i].open = true;
    list_rows(view, o);
    if (!gui_scroll_begin("rows", 0)) return;
    for (uint32_t i = 0; reveal && i < view->count; i++)
        if (view->listed[i] == a->selection) gui_scroll_to(((float)i - 8) * line_height());
    gui_list((int)view->count, line_height(), draw_line, a);
    gui_scroll_end();
    if (!view->toggled) return;
    view->toggled->open = !view->toggled->open;
    view->toggled = NULL;
    relist(view);
}

// The panel that edits the selection, made from the library's table of properties.
#include "app.h"

// Pickers show colours as the screen would.
static float to_srgb(double x) {
    return (float)(x <= 0.0031308 ? 12.92 * x : 1.055 * pow(x, 1 / 2.4) - 0.055);
}

static double from_srgb(double x) {
    return x <= 0.04045 ? x / 12.92 : fmin(pow((x + 0.055) / 1.055, 2.4), 1);
}

// With no upper limit it is a colour and a strength.
static bool edit_color(const wt_property *p, double *values) {
    bool unbounded = isinf(p->highest), changed = false;
    double peak = fmax(fmax(values[0], values[1]), values[2]), strength = unbounded ? peak : 1;
    double hue[3];
    float codes[4] = {0, 0, 0, p->count == 4 ? (float)values[3] : 1};
    for (int i = 0; i < 3; i++) {
        hue[i] = strength > 0 ? values[i] / strength : 1;
        codes[i] = to_srgb(hue[i]);
    }
    if (unbounded) gui_next_width(floorf(gui_room().x * 0.4f));
    if (gui_color(codes, (int)p->count)) {
        for (int i = 0; i < 3; i++) hue[i] = from_srgb(codes[i]);
        if (p->count == 4) values[3] = codes[3];
        if (strength == 0) strength = 1;
        changed = true;
    }
    if (unbounded) {
        gui_same_line(0);
        gui_next_width(0);
        gui_push_id(1);
        changed |= gui_drag(&strength, 1, (float)fmax(strength / 100, 0.01), 0, 1e18, "%.4g");
        gui_pop_id();
    }
    for (int i = 0; changed && i < 3; i++) values[i] = hue[i] * strength;
    return changed;
}

static bool edit_choice(const wt_property *p, double *value) {
    bool changed = false;
    if (!gui_combo_begin(p->choices[(int)*value])) return false;
    for (int i = 0; p->choices[i]; i++) {
        if (!gui_selectable(p->choices[i], i == *value, 0, false)) continue;
        *value = i;
        changed = true;
    }
    gui_combo_end();
    return changed;
}

static bool edit_numbers(const wt_property *p, double *values) {
    if (p->count == 1 && isfinite(p->highest))
        return gui_slider(values, p->lowest, p->highest, "%.3f");
    double speed = isfinite(p->highest) ? p->highest / 500 : clamp(fabs(*values) / 100, 1e-3, 1e6);
    return gui_drag(values, (int)p->count, (float)speed, p->lowest, fmin(p->highest, 1e18), "%.4g");
}

// By X, then Y, then Z, about the world's axes; or back again.
static vec turn(vec v, const double degrees[3], bool back) {
    for (int k = 0; k < 3; k++) {
        int i = back ? 2 - k : k;
        v = vec_rotate(v, vec_axis(i), (back ? -degrees[i] : degrees[i]) * DEGREES);
    }
    return v;
}

static void decompose(const wt_transform *t, double degrees[3], double scale[3]) {
    vec axes[3];
    for (int i = 0; i < 3; i++) {
        scale[i] = vec_length(column_of(t, i));
        axes[i] = vec_unit(column_of(t, i));
    }
    if (vec_dot(vec_cross(axes[0], axes[1]), axes[2]) < 0) {
        scale[0] = -scale[0];
        axes[0] = vec_scale(axes[0], -1);
    }
    bool upright = fabs(axes[0].at[2]) > 1 - 1e-9; // then X and Z turn about one line
    degrees[0] =
        upright ? atan2(-axes[2].at[1], axes[1].at[1]) : atan2(axes[1].at[2], axes[2].at[2]);
    degrees[1] = asin(clamp(-axes[0].at[2], -1, 1));
    degrees[2] = upright ? 0 : atan2(axes[0].at[1], axes[0].at[0]);
    for (int i = 0; i < 3; i++) degrees[i] = fabs(degrees[i]) < 1e-9 ? 0 : degrees[i] / DEGREES;
}

static bool edit_triple(const char *name, int id, double values[3], double speed,
                        const char *format, bool edited, bool *reset) {
    gui_push_id(id);
    *reset |= form_label(name, NULL, edited);
    bool changed = gui_drag(values, 3, (float)speed, -1e12, 1e12, format);
    gui_pop_id();
    return changed;
}

// Each control changes the matrix by its own difference, so a shear survives.
static bool edit_transform(app *a, double *values, bool edited, bool *reset) {
    wt_transform t;
    memcpy(t.m, values, sizeof t.m);
    double angles[3], old_angles[3], scale[3], old_scale[3];
    decompose(&t, old_angles, old_scale);
    if (a->input.editing) memcpy(old_angles, a->angles, sizeof angles); // they may pass 90 degrees
    memcpy(angles, old_angles, sizeof angles);
    memcpy(scale, old_scale, sizeof scale);
    vec place = column_of(&t, 3);
    double step = fmax(extent_radius(&a->state.document->extent), 1e-6) / 500;
    bool moved = edit_triple("location", 0, place.at, step, "%.4g", edited, reset);
    bool turned = edit_triple("rotation", 1, angles, 0.5, "%.4g°", edited, reset);
    bool scaled =
        edit_triple("scale", 2, scale, vec_length(vec_of(scale)) / 300, "%.4g", edited, reset);
    memcpy(a->angles, angles, sizeof angles);
    set_column(&t, 3, place);
    for (int i = 0; i < 3; i++) {
        vec axis = column_of(&t, i);
        if (turned) axis = turn(turn(axis, old_angles, true), angles, false);
        if (scaled && scale[i] != 0 && old_scale[i] != 0)
            axis = vec_scale(axis, scale[i] / old_scale[i]);
        set_column(&t, i, axis);
    }
    memcpy(values, t.m, sizeof t.m);
    return moved || turned || scaled;
}

static void edit_property(app *a, const wt_property *p, uint32_t index, const void *desc) {
    double values[WT_MAX_PROPERTY_VALUES];
    const edit *own = edits_find(a->state.edits, p, index);
    if (own)
        memcpy(values, own->values, sizeof values);
    else
        wt_property_read(p, desc, values);
    const char *help = own ? "Right-click for the file's own value" : p->name;
    bool reset = p->type != WT_PROPERTY_TRANSFORM && form_label(p->name, help, own);
    bool changed = false, flag = values[0] != 0;
    switch (p->type) {
    case WT_PROPERTY_NUMBERS: changed = edit_numbers(p, values); break;
    case WT_PROPERTY_COLOR: changed = edit_color(p, values); break;
    case WT_PROPERTY_CHOICE: changed = edit_choice(p, values); break;
    case WT_PROPERTY_TRANSFORM: changed = edit_transform(a, values, own, &reset); break;
    case WT_PROPERTY_FLAG: changed = gui_checkbox(&flag); values[0] = flag;
    }
    if (changed || reset) change_property(a, p, index, reset ? NULL : values);
}

static void edit_object(app *a, wt_object_kind kind, uint32_t index, const void *desc) {
    const char *group = NULL;
    bool open = false;
    const wt_property *p;
    for (uint32_t i = 0; (p = wt_property_at(i)); i++) {
        if (p->kind != kind) continue;
        if (p->light_types && !(p->light_types >> ((const wt_light_desc *)desc)->type & 1))
            continue;
        if (!group || strcmp(group, p->group) != 0)
            open = gui_section(p->group, !group || kind != WT_OBJECT_MATERIAL);
        group = p->group;
        gui_push_id((int)i);
        if (open) edit_property(a, p, index, desc);
        gui_pop_id();
    }
}

static void describe_material(const app *a, const inspection *found) {
    const outline *o = &a->state.document->outline;
    int textures = 0;
    for (int slot = 0; slot < WT_TEXTURE_SLOT_COUNT; slot++)
        textures += found->material.textures[slot].image.generation != 0;
    gui_heading(o->rows[o->rows_of[WT_OBJECT_MATERIAL][found->material_index]].label, 1.2f);
    if (textures)
        gui_text(COLOR_DIM, "Material; %d of its values multiply a texture", textures);
    else
        gui_text(COLOR_DIM, "Material");
}

void draw_inspector(app *a) {
    const inspection *found = inspected(a);
    if (a->selection == NONE)
        gui_paragraph(COLOR_DIM,
                      "Click an object in the picture, or a row of the tree, to edit it.", 0);
    if (!found) return;
    const row *r = &a->state.document->outline.rows[a->selection];
    if (r->kind != WT_OBJECT_MATERIAL) gui_heading(r->label, 1.2f);
    if (r->kind == WT_OBJECT_INSTANCE || r->kind == ROW_GROUP)
        gui_text(COLOR_DIM, "%s, %llu triangles", r->kind == ROW_GROUP ? "Group" : "Object",
                 (unsigned long long)found->extent.triangles);
    if (r->kind == ROW_GROUP)
        gui_paragraph(COLOR_DIM, "G moves all of it, R rotates, S scales and H hides.", 0);
    if (r->kind == WT_OBJECT_INSTANCE) edit_object(a, r->kind, r->index, &found->instance);
    if (r->kind == WT_OBJECT_LIGHT) edit_object(a, r->kind, r->index, &found->light);
    if (found->material_index == NONE) return;
    if (r->kind != WT_OBJECT_MATERIAL) gui_space((point){0, gui_em() / 3});
    describe_material(a, found);
    edit_object(a, WT_OBJECT_MATERIAL, found->material_index, &found->material);
}

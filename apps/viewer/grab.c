// Moving, rotating and scaling the selection with the mouse, as Blender's G, R and S do.
#include "app.h"

void begin_grab(app *a, int kind) {
    const inspection *selected = inspected(a);
    if (!selected || selected->version != a->sent_version || !a->canvas.info.width) {
        a->grab_soon = a->selection == NONE ? GRAB_NONE : kind; // once its place is known
        return;
    }
    a->grab_soon = GRAB_NONE;
    if (!selected->member_count) {
        notify(WT_LOG_NOTICE, "Select lights or objects, at most %d of them", MOST_MEMBERS);
        return;
    }
    size_t bytes = sizeof *selected + selected->member_count * sizeof(member);
    a->grab = (grab){kind, -1, a->input.mouse, memcpy(must(malloc(bytes)), selected, bytes),
                     edits_keep(a->state.edits)};
}

void end_grab(app *a, bool keep) {
    if (!a->grab.kind) return;
    if (keep) {
        edits_release(a->grab.edits_before);
    } else {
        edits_release(a->state.edits);
        a->state.edits = a->grab.edits_before;
    }
    free(a->grab.before);
    a->grab = (grab){0};
}

// Takes each point p to pivot + shift + the turned and stretched (p - pivot).
typedef struct change {
    vec pivot, shift, turn_axis, stretch;
    double radians;
} change;

static vec change_direction(const change *c, vec v) {
    for (int i = 0; i < 3; i++) v.at[i] *= c->stretch.at[i];
    return vec_rotate(v, c->turn_axis, c->radians);
}

static vec measure_shift(const app *a, vec pivot, point moved) {
    const wt_camera_desc *camera = &a->canvas.info.camera;
    vec right = vec_unit(column_of(&camera->transform, 0));
    vec up = vec_unit(column_of(&camera->transform, 1));
    double depth = vec_dot(vec_add(column_of(&camera->transform, 3), pivot, -1),
                           vec_unit(column_of(&camera->transform, 2)));
    double half_height = camera->projection == WT_PROJECTION_ORTHOGRAPHIC
                             ? camera->half_height
                             : fabs(depth) * tan(camera->vertical_fov_radians / 2.0);
    vec shift = vec_scale(vec_add(vec_scale(right, moved.x), up, -moved.y),
                          2 * half_height / picture_place(a).height);
    if (a->grab.axis < 0) return shift;
    // As far along the axis as keeps up with the mouse, unless the axis points at the camera.
    int i = a->grab.axis;
    double seen = right.at[i] * right.at[i] + up.at[i] * up.at[i];
    return vec_scale(vec_axis(i), shift.at[i] / fmax(seen, 0.05));
}

static change measure_change(const app *a) {
    const grab *g = &a->grab;
    change c = {extent_centre(&g->before->extent), {{0}}, vec_axis(0), {{1, 1, 1}}, 0};
    point centre = {a->size.x / 2, a->size.y / 2}, mouse = a->input.mouse;
    project_point(a, c.pivot, &centre);
    point from = {g->start.x - centre.x, centre.y - g->start.y};
    point to = {mouse.x - centre.x, centre.y - mouse.y};
    if (g->kind == GRAB_MOVE)
        c.shift = measure_shift(a, c.pivot, (point){mouse.x - g->start.x, mouse.y - g->start.y});
    if (g->kind == GRAB_ROTATE) {
        vec back = vec_unit(column_of(&a->canvas.info.camera.transform, 2));
        c.turn_axis =
            g->axis < 0 ? back : vec_scale(vec_axis(g->axis), copysign(1, back.at[g->axis]));
        c.radians = atan2f(to.y, to.x) - atan2f(from.y, from.x);
    }
    for (int i = 0; g->kind == GRAB_SCALE && i < 3; i++)
        if (g->axis < 0 || g->axis == i)
            c.stretch.at[i] = fmaxf(hypotf(to.x, to.y), 8) / fmaxf(hypotf(from.x, from.y), 8);
    return c;
}

static void apply_change(app *a, change c) {
    const inspection *before = a->grab.before;
    edit *changes = allocate(edit, before->member_count);
    for (uint32_t i = 0; i < before->member_count; i++) {
        const member *m = &before->members[i];
        wt_transform t;
        for (int k = 0; k < 3; k++)
            set_column(&t, k, change_direction(&c, column_of(&m->transform, k)));
        vec offset = change_direction(&c, vec_add(column_of(&m->transform, 3), c.pivot, -1));
        set_column(&t, 3, vec_add(vec_add(c.pivot, c.shift, 1), offset, 1));
        changes[i] = (edit){.property = wt_property_find(m->kind, "transform"), .index = m->index};
        memcpy(changes[i].values, t.m, sizeof t.m);
    }
    edits_change(&a->state.edits, changes, before->member_count);
    free(changes);
}

void follow_grab(app *a) {
    const gui_input *in = &a->input;
    bool changed = in->motion.x != 0 || in->motion.y != 0;
    for (int axis = 0; axis < 3; axis++) {
        if (!gui_key_pressed(SDLK_X + (SDL_Keycode)axis, false)) continue;
        a->grab.axis = a->grab.axis == axis ? -1 : axis;
        changed = true;
    }
    if (changed) apply_change(a, measure_change(a));
    if (in->pressed[MOUSE_LEFT] || gui_key_pressed(SDLK_RETURN, false)) end_grab(a, true);
    if (in->pressed[MOUSE_RIGHT] || gui_key_pressed(SDLK_ESCAPE, false)) end_grab(a, false);
}

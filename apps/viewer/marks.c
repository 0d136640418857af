// What is drawn over the picture: the selection's box, and the world's axes.
#include "app.h"

static const uint32_t axis_colors[] = {0xF2615AFF, 0x8BCB52FF, 0x5AA2F7FF};

static double depth_of(const app *a, vec p) {
    const wt_transform *camera = &a->canvas.info.camera.transform;
    return vec_dot(vec_add(column_of(camera, 3), p, -1), vec_unit(column_of(camera, 2)));
}

bool project_point(const app *a, vec p, point *at) {
    const picture_info *shown = &a->canvas.info;
    wt_calibration c = wt_camera_calibration(&shown->camera, shown->width, shown->height);
    double pixel[2];
    if (!wt_calibration_project(&c, p.at, pixel)) return false;
    VkViewport place = picture_place(a);
    *at = (point){place.x + (float)((pixel[0] + 0.5) / shown->width) * place.width,
                  place.y + (float)((pixel[1] + 0.5) / shown->height) * place.height};
    return true;
}

static void draw_edge(const app *a, vec from, vec to, uint32_t color) {
    double near = depth_of(a, from), far = depth_of(a, to), least = 1e-2 * fmax(near, far);
    if (a->canvas.info.camera.projection == WT_PROJECTION_PERSPECTIVE && least > 0) {
        if (near < least)
            from = vec_add(from, vec_add(to, from, -1), (least - near) / (far - near));
        if (far < least) to = vec_add(to, vec_add(from, to, -1), (least - far) / (near - far));
    }
    point p, q;
    if (project_point(a, from, &p) && project_point(a, to, &q))
        gui_line(p, q, color, 1.5f * a->scale);
}

// Only the ends of each edge, which hide less of the picture.
static void draw_box(const app *a, const wt_scene_extent *box) {
    for (int corner = 0; corner < 8; corner++) {
        vec p;
        for (int i = 0; i < 3; i++) p.at[i] = (corner >> i & 1 ? box->upper : box->lower)[i];
        for (int i = 0; i < 3; i++) {
            double length = (corner >> i & 1 ? -0.2 : 0.2) * (box->upper[i] - box->lower[i]);
            draw_edge(a, p, vec_add(p, vec_axis(i), length), COLOR_SELECTION);
        }
    }
}

static void draw_selection(const app *a, const inspection *selected) {
    vec centre = extent_centre(&selected->extent);
    double reach = fabs(depth_of(a, centre));
    point at;
    draw_box(a, &selected->extent);
    if (selected->member_count == 1 && selected->members[0].kind == WT_OBJECT_LIGHT) {
        if (project_point(a, centre, &at))
            gui_circle(at, gui_em() / 2, COLOR_SELECTION, 2 * a->scale);
        vec back = vec_unit(column_of(&selected->light.transform, 2));
        draw_edge(a, centre, vec_add(centre, back, -0.1 * reach), COLOR_SELECTION);
    }
    int axis = a->grab.axis;
    if (a->grab.kind && axis >= 0)
        draw_edge(a, vec_add(centre, vec_axis(axis), -reach),
                  vec_add(centre, vec_axis(axis), reach), axis_colors[axis]);
}

static void draw_axes(const app *a, point centre) {
    const wt_transform *camera = &a->canvas.info.camera.transform;
    vec right = vec_unit(column_of(camera, 0)), up = vec_unit(column_of(camera, 1));
    float em = gui_em();
    gui_circle(centre, 2.4f * em, 0x00000038, 0);
    for (int pass = 0; pass < 2; pass++) // the far ones first
        for (int i = 0; i < 3; i++) {
            if ((camera->m[i][2] > 0) != pass) continue;
            point tip = {centre.x + 1.6f * em * (float)right.at[i],
                         centre.y - 1.6f * em * (float)up.at[i]};
            const char letter[] = {(char)('X' + i), '\0'};
            gui_line(centre, tip, axis_colors[i], 2 * a->scale);
            gui_circle(tip, 0.58f * em, axis_colors[i], 0);
            gui_print((point){roundf(tip.x - gui_text_width(letter) / 2), roundf(tip.y - em / 2)},
                      0x15171BFF, letter, tip.x + em);
        }
}

void draw_marks(const app *a, point axes_at) {
    if (!a->canvas.info.width) return;
    const inspection *selected = inspected(a);
    if (selected && selected->extent.instances) draw_selection(a, selected);
    draw_axes(a, axes_at);
}

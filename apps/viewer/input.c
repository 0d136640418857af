// What the mouse, held keys, a gamepad and the clock do to the view.
#include "app.h"

static const double TURN_PER_POINT = 0.35 * DEGREES, LOOK_PER_POINT = 0.15 * DEGREES;
static const double WHEEL_ZOOM = 1.15, DRAG_ZOOM_PER_POINT = 0.006, CLICK_POINTS = 4;
static const double STICK_TURN = 120 * DEGREES, STICK_ZOOM = 1.5, STICK_DEAD_ZONE = 0.2;

static void pick_at(app *a, point at, pick_purpose purpose) {
    VkViewport place = picture_place(a);
    picking wanted = {.purpose = purpose,
                      .x = (at.x + 0.5 - place.x) / place.width,
                      .y = (at.y + 0.5 - place.y) / place.height};
    if (a->state.document && wanted.x >= 0 && wanted.x <= 1 && wanted.y >= 0 && wanted.y <= 1)
        engine_pick(a->engine, wanted);
}

// `direction` is right, up and forward.
static void fly(app *a, vec direction, double boost) {
    wt_options *view = vec_length(direction) > 0 ? free_view(a) : NULL;
    if (!view) return;
    double speed = 0.5 * navigation_distance(view) * a->fly_speed * boost;
    navigation_fly(view, vec_scale(direction, speed * a->seconds));
    a->keep_going = true;
}

// The keys go by their places, whatever the keyboard's layout.
static void look_and_fly(app *a, point motion) {
    wt_options *view = motion.x != 0 || motion.y != 0 ? free_view(a) : NULL;
    double turn = -LOOK_PER_POINT / a->scale;
    if (view) navigation_turn(view, motion.x * turn, motion.y * turn);
    a->fly_speed = clamp(a->fly_speed * pow(1.25, a->input.wheel), 1e-3, 1e3);
    const bool *held = SDL_GetKeyboardState(NULL);
#define EITHER(key, other) (held[SDL_SCANCODE_##key] || held[SDL_SCANCODE_##other])
    vec direction = {{EITHER(D, RIGHT) - EITHER(A, LEFT), EITHER(E, PAGEUP) - EITHER(Q, PAGEDOWN),
                      EITHER(W, UP) - EITHER(S, DOWN)}};
    int modifiers = a->input.modifiers;
    fly(a, direction, modifiers & KEY_SHIFT ? 4 : modifiers & KEY_ALT ? 0.25 : 1);
}

void set_walking(app *a, bool walking) {
    a->walking = walking;
    a->walk_motion = (point){0};
    SDL_SetWindowRelativeMouseMode(a->screen.window, walking);
}

static void drag_view(app *a, point motion) {
    wt_options *view = motion.x != 0 || motion.y != 0 ? free_view(a) : NULL;
    if (!view) return;
    double height = picture_place(a).height, turn = -TURN_PER_POINT / a->scale;
    if (a->drag.modifiers & KEY_SHIFT)
        navigation_pan(view, -motion.x / height, motion.y / height);
    else if (a->drag.modifiers & KEY_CTRL)
        navigation_zoom(view, exp(motion.y * DRAG_ZOOM_PER_POINT / a->scale));
    else
        navigation_orbit(view, motion.x * turn, motion.y * turn);
}

static void click(app *a) {
    const drag *d = &a->drag;
    if (d->button == MOUSE_LEFT)
        pick_at(a, d->start,
                d->modifiers & KEY_CTRL  ? PICK_FOCUS
                : d->modifiers & KEY_ALT ? PICK_PIVOT
                                         : PICK_SELECT);
    if (d->button == MOUSE_MIDDLE && d->modifiers & KEY_ALT) pick_at(a, d->start, PICK_PIVOT);
}

static void follow_drag(app *a) {
    drag *d = &a->drag;
    point motion = a->input.motion;
    if (!d->moved) {
        motion = (point){a->input.mouse.x - d->start.x, a->input.mouse.y - d->start.y};
        d->moved = hypotf(motion.x, motion.y) > CLICK_POINTS * a->scale;
        if (!d->moved) motion = (point){0};
    }
    if (d->button == MOUSE_RIGHT)
        look_and_fly(a, motion);
    else
        drag_view(a, motion);
    d->held = a->input.down[d->button];
    if (!d->held && !d->moved) click(a);
}

void follow_mouse(app *a) {
    const gui_input *in = &a->input;
    if (a->walking) {
        look_and_fly(a, a->walk_motion);
        a->walk_motion = (point){0};
        if (in->pressed[MOUSE_LEFT] || in->pressed[MOUSE_RIGHT] ||
            gui_key_pressed(SDLK_ESCAPE, false) || gui_key_pressed(SDLK_RETURN, false))
            set_walking(a, false);
        return;
    }
    if (a->drag.held) {
        follow_drag(a);
        return;
    }
    if (in->over_interface) return;
    for (int button = 0; button < MOUSE_BUTTONS; button++)
        if (in->pressed[button]) a->drag = (drag){true, false, button, in->modifiers, in->mouse};
    wt_options *view = in->wheel != 0 ? free_view(a) : NULL;
    if (view) navigation_zoom(view, pow(WHEEL_ZOOM, -in->wheel));
}

// From -1 to 1, and finer near the middle.
static double stick(const app *a, SDL_GamepadAxis axis) {
    double value = SDL_GetGamepadAxis(a->gamepad, axis) / (double)SDL_JOYSTICK_AXIS_MAX;
    double past = fmax(fabs(value) - STICK_DEAD_ZONE, 0) / (1 - STICK_DEAD_ZONE);
    return copysign(past * past, value);
}

void follow_gamepad(app *a) {
    if (!a->gamepad) return;
#define HELD(button) SDL_GetGamepadButton(a->gamepad, SDL_GAMEPAD_BUTTON_##button)
    fly(a,
        (vec){{stick(a, SDL_GAMEPAD_AXIS_LEFTX), HELD(DPAD_UP) - HELD(DPAD_DOWN),
               -stick(a, SDL_GAMEPAD_AXIS_LEFTY)}},
        HELD(RIGHT_SHOULDER) ? 4 : 1);
    double yaw = -stick(a, SDL_GAMEPAD_AXIS_RIGHTX), pitch = -stick(a, SDL_GAMEPAD_AXIS_RIGHTY);
    double zoom =
        stick(a, SDL_GAMEPAD_AXIS_LEFT_TRIGGER) - stick(a, SDL_GAMEPAD_AXIS_RIGHT_TRIGGER);
    wt_options *view = yaw != 0 || pitch != 0 || zoom != 0 ? free_view(a) : NULL;
    if (!view) return;
    double turn = STICK_TURN * a->seconds;
    (HELD(LEFT_SHOULDER) ? navigation_turn : navigation_orbit)(view, yaw * turn, pitch * turn);
    navigation_zoom(view, exp(zoom * STICK_ZOOM * a->seconds));
    a->keep_going = true;
}

void press_gamepad(app *a, SDL_GamepadButton button) {
    point centre = {a->size.x / 2, a->size.y / 2};
    if (!a->state.document) return;
    switch (button) {
    case SDL_GAMEPAD_BUTTON_SOUTH: pick_at(a, centre, PICK_SELECT); break;
    case SDL_GAMEPAD_BUTTON_WEST: pick_at(a, centre, PICK_FOCUS); break;
    case SDL_GAMEPAD_BUTTON_EAST: select_row(a, NONE); break;
    case SDL_GAMEPAD_BUTTON_NORTH: frame_selection(a, false); break;
    case SDL_GAMEPAD_BUTTON_START: toggle_playing(a, 0); break;
    case SDL_GAMEPAD_BUTTON_BACK: a->hide_all = !a->hide_all; break;
    default: break;
    }
}

void follow_clock(app *a) {
    wt_options *o = &a->state.options;
    if (o->view.spin_degrees != 0 && free_view(a)) {
        navigation_orbit(o, o->view.spin_degrees * DEGREES * a->seconds, 0);
        a->keep_going = true;
    }
    if (!a->playing) return;
    const wt_asset *asset = a->state.document->asset;
    double start = wt_asset_start(asset), length = wt_asset_duration(asset) - start;
    double played = isnan(o->load.time) ? 0 : fmax(o->load.time - start, 0) + a->seconds;
    o->load.time = start + (length > 0 ? fmod(played, length) : 0);
    a->keep_going = true;
}

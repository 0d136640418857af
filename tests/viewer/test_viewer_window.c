// The real window, worked by xdotool. What it shows is read from the X server's own memory.
#include "desktop.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PAINT                                                                                      \
    "{'name': 'paint', 'pbrMetallicRoughness': {'baseColorFactor': [0.8, 0.1, 0.1, 1], "           \
    "'metallicFactor': 0}}"
#define CAMERA                                                                                     \
    "'cameras': [{'type': 'perspective', 'perspective': {'yfov': 1.5707963, 'znear': 0.1}}]"
#define NODES(x)                                                                                   \
    "'nodes': [{'name': 'near', 'mesh': 0}, {'camera': 0, 'translation': [0, 0, 4]},"              \
    "{'name': 'far', 'mesh': 0, 'translation': [" #x ", 0, -1]}]"
#define SMALL "--size 240x160 --spp 2 --env 1,1,1"

// At 240x160 the near square covers 100 to 140 across and 60 to 100 down.
static void write_room(const char *path) {
    program_write_scene(path, PAINT, CAMERA "," NODES(3));
}

static bool screen_shows(const wt_image *picture, int tolerance) {
    for (uint32_t y = 0; y < picture->height; y++)
        for (uint32_t x = 0; x < picture->width; x++)
            for (uint32_t c = 0; c < 3; c++)
                if (fabs((screen_pixel((int)x, (int)y) >> (16 - 8 * c) & 255) -
                         program_pixel(picture, x, y, c)) > tolerance)
                    return false;
    return true;
}

// Runs the copied command in a shell, and compares its picture with the window, bar the interface.
static const char *assert_command_gives_view(void) {
    const char *command = viewer_copy();
    shell("rm -f ./*-render.png && %s $VALIDATION && mv ./*-render.png expected.png", command);
    const wt_image *expected = program_picture("expected.png");
    xdotool("key Escape Tab");
    await(title_has(" - wavetrace") && !title_has("rendering") && screen_shows(expected, 0));
    xdotool("key Tab");
    return command;
}

static double number_after(const char *command, const char *option, int index) {
    const char *at = strstr(command, option);
    if (!at) fail_msg("no %s in %s", option, command);
    char *end = (char *)at + strlen(option);
    double value = 0;
    for (int i = 0; i <= index; i++) value = strtod(end + 1, &end);
    return value;
}

static void assert_point(const char *command, const char *option, double x, double y, double z) {
    assert_near(number_after(command, option, 0), x, 1e-3);
    assert_near(number_after(command, option, 1), y, 1e-3);
    assert_near(number_after(command, option, 2), z, 1e-3);
}

static bool is_paint(int x, int y) {
    uint32_t pixel = screen_pixel(x, y);
    return pixel >> 16 > 150 && (pixel & 255) < 130;
}

static bool is_sky(int x, int y) {
    return (screen_pixel(x, y) & 255) > 200;
}

static int count_pixels(uint32_t color, int tolerance, int width, int height) {
    int count = 0;
    for (int i = 0; i < width * height; i++) {
        uint32_t pixel = screen_pixel(i % width, i / width);
        bool near = true;
        for (int shift = 0; shift < 24; shift += 8)
            near &= abs((int)(pixel >> shift & 255) - (int)(color >> shift & 255)) <= tolerance;
        count += near;
    }
    return count;
}

// The selection has orange corners.
static void pick(int x, int y, int width, int height) {
    xdotool("mousemove %d %d click 1", x, y);
    await(count_pixels(0xFFA63D, 25, width, height) > 8);
}

static void open_settled(const char *arguments) {
    viewer_open(arguments);
    await(title_has(" - wavetrace") && !title_has("rendering"));
    viewer_copy();
    xdotool("key Escape");
}

static void test_navigation(void **state) {
    (void)state;
    write_room("it's a \"room\" $HOME;.gltf");
    open_settled("./*.gltf " SMALL);
    assert_null(strstr(assert_command_gives_view(), "--look-from"));

    // The pivot is level with the scene's centre, 4.5 m away. A pixel turns by 0.35 degrees.
    viewer_drag(2, 60, 80, 160, 80);
    const char *command = assert_command_gives_view();
    double angle = 35 * M_PI / 180;
    assert_point(command, "--look-at", 0, 0, -0.5);
    assert_point(command, "--look-from", -4.5 * sin(angle), 0, 4.5 * cos(angle) - 0.5);

    xdotool("key 1 click 5");
    assert_point(viewer_copy(), "--look-from", 0, 0, 4.5 * 1.15 - 0.5);
    xdotool("click 4 keydown shift");
    viewer_drag(2, 100, 80, 140, 80); // a quarter of the picture's 9 m
    xdotool("keyup shift");
    assert_point(viewer_copy(), "--look-at", -2.25, 0, -0.5);
    xdotool("key 5");
    assert_near(number_after(viewer_copy(), "--view-height", 0), 9, 1e-3);
    xdotool("key 5 key 0");
    assert_non_null(strstr(viewer_copy(), "--camera 0"));

    xdotool("key Escape");
    await(is_paint(102, 80) && is_sky(97, 80) && !title_has("rendering"));
    xdotool("mousemove 120 80 mousedown 3 keydown s");
    await(is_sky(102, 80));
    xdotool("keyup s mouseup 3");
    assert_true(number_after(viewer_copy(), "--look-from", 2) > 4);

    xdotool("key 0 Escape");
    await(is_sky(95, 80) && is_paint(168, 80) && !title_has("rendering"));
    xdotool("mousemove 168 80 keydown ctrl click 1 keyup ctrl");
    await(viewer_said("Focused at 5 m"));
    assert_near(number_after(viewer_copy(), "--focus-distance", 0), 5, 1e-3);
    xdotool("key Escape");
    pick(168, 80, 240, 160);
    xdotool("key period");
    assert_point(viewer_copy(), "--look-at", 3, 0, -1);
    viewer_quit();
}

static void test_edit_and_undo(void **state) {
    (void)state;
    write_room("room.gltf");
    open_settled("room.gltf " SMALL);
    pick(120, 80, 240, 160);
    xdotool("key h");
    await(is_sky(120, 80) && title_has("room.gltf*"));
    xdotool("key ctrl+z");
    await(is_paint(120, 80) && title_has("room.gltf -"));
    xdotool("key ctrl+shift+z");
    await(is_sky(120, 80));
    assert_non_null(strstr(assert_command_gives_view(), "--overrides"));
    xdotool("key alt+h");
    await(is_paint(120, 80) && title_has("room.gltf -"));

    // 60 pixels are 3 m at the square. It keeps to X.
    pick(120, 80, 240, 160);
    await(!title_has("rendering"));
    xdotool("key g");
    xdotool("key x mousemove 60 70");
    await(is_paint(60, 90) && is_sky(120, 90));
    xdotool("key Return ctrl+s");
    await(viewer_said("Saved the edits") && title_has("room.gltf -"));
    shell("mv room-*-edits.json saved.json");
    json_t *near =
        json_object_get(json_object_get(program_json("saved.json"), "instances"), "near");
    json_t *transform = json_object_get(near, "transform");
    assert_near(json_number_value(json_array_get(transform, 3)), -3, 1e-3);
    assert_near(json_number_value(json_array_get(transform, 7)), 0, 1e-9);
    assert_command_gives_view(); // the file is gone, so the command must bring another

    // Closing loses nothing.
    pick(60, 80, 240, 160);
    xdotool("key h");
    await(is_sky(60, 90) && title_has("room.gltf*"));
    viewer_signal(SIGINT);
    viewer_await_exit(130);
    assert_int_equal(viewer_said("Kept the unsaved edits"), 1);
    shell("grep -l '\"visible\": false' $(ls state/wavetrace/* | tail -n 1)");
}

// In a window 640 wide, the properties' controls lie from 450 to 620 across.
static void test_panels(void **state) {
    (void)state;
    program_write_scene(
        "room.gltf", PAINT ", {'pbrMetallicRoughness': {'metallicFactor': 0}}",
        CAMERA "," NODES(3) ", 'extensions': {'KHR_materials_variants': {'variants': [{'name': "
                            "'chalk'}]}}, 'meshes': [{'primitives': [{'attributes': {'POSITION': "
                            "0}, 'indices': 1, "
                            "'material': 0, 'extensions': {'KHR_materials_variants': {'mappings': "
                            "[{'material': 1, "
                            "'variants': [0]}]}}}]}]");
    open_settled("room.gltf --size 640x420 --spp 1 --env 1,1,1");
    pick(320, 210, 640, 420);
    xdotool("key n");
    viewer_copy();
    xdotool("mousemove 609 372 click 1"); // the right end of "Metallic"
    await(title_has("room.gltf*"));
    const char *command = viewer_copy();
    shell("cp %s edits.json", strtok(strstr((char *)command, "--overrides") + 12, " "));
    json_t *paint =
        json_object_get(json_object_get(program_json("edits.json"), "materials"), "paint");
    assert_near(program_number(paint, "metallic"), 1, 0.05);
    xdotool("key ctrl+z");
    await(title_has("room.gltf -"));

    // Any option is found by its name.
    xdotool("key Escape mousemove 500 52 click 1");
    viewer_copy();
    xdotool("mousemove 400 85 click 1");
    xdotool("type env-rot");
    xdotool("mousemove 540 133 click 1");
    xdotool("type 45");
    xdotool("key Return");
    assert_near(number_after(viewer_copy(), "--env-rotation", 0), 45, 0);
    xdotool("key ctrl+z");
    assert_null(strstr(viewer_copy(), "--env-rotation"));

    xdotool("key Escape mousemove 400 85 click 1 type variant");
    xdotool("mousemove 540 133 click 1");
    xdotool("mousemove 540 183");
    await(screen_pixel(600, 185) == 0x393C42); // its list is open, and the item is lit
    xdotool("click 1");
    await(viewer_said("Reloaded") && is_sky(270, 210));
    assert_non_null(strstr(viewer_copy(), "--variant chalk"));
    viewer_quit();
}

static void test_resize_and_hide(void **state) {
    (void)state;
    write_room("room.gltf");
    open_settled("room.gltf " SMALL);
    for (int width = 100; width <= 300; width += 40) xdotool("windowsize $WINDOW %d 1", width);
    xdotool("windowsize $WINDOW 333 201");
    await(strstr(viewer_copy(), "--size 333x201"));
    assert_command_gives_view();

    xdotool("windowunmap --sync $WINDOW");
    await(screen_pixel(100, 100) == 0);
    xdotool("windowsize $WINDOW 200 120 windowmap --sync $WINDOW windowmove $WINDOW 0 0");
    xdotool("windowfocus --sync $WINDOW");
    await(strstr(viewer_copy(), "--size 200x120"));
    assert_command_gives_view();
    viewer_quit();
}

static void type_path(const char *key, const char *path) {
    xdotool("key %s type %s", key, path);
    xdotool("key Return");
}

static void test_files(void **state) {
    (void)state;
    write_room("room.gltf");
    scratch_write_text("bad.gltf", "{\"asset\": ");
    scratch_write_text("bad.hdr", "#?RADIANCE\n");
    open_settled("room.gltf " SMALL);
    type_path("ctrl+o", "bad.gltf");
    await(viewer_said("bad.gltf: ") && count_pixels(0xFF7B72, 40, 240, 160) > 30);
    type_path("ctrl+e", "bad.hdr");
    await(viewer_said("bad.hdr: "));
    await(strstr(viewer_copy(), "--env 1,1,1"));
    assert_non_null(strstr(assert_command_gives_view(), "room.gltf"));

    // An edit outlasts a change of the file, and the scene outlasts a broken save.
    pick(120, 80, 240, 160);
    xdotool("key h");
    await(is_sky(120, 80));
    scratch_write_text("room.gltf", "{");
    await(viewer_said("room.gltf: "));
    program_write_scene("room.gltf", PAINT, CAMERA "," NODES(-3));
    await(viewer_said("Reloaded room.gltf"));
    xdotool("key Escape");
    await(is_paint(72, 80) && is_sky(155, 92) && is_sky(120, 80));
    xdotool("key ctrl+z");
    await(is_paint(120, 80));

    program_write_scene("other.gltf", PAINT, "");
    type_path("ctrl+o", "other.gltf");
    await(title_has("other.gltf -"));
    assert_command_gives_view();
    xdotool("key F12 shift+F12");
    await(viewer_said("Saved ") == 2);
    shell("cmp other-*.png expected.png && test -s other-*.exr");
    viewer_quit();
}

static void test_animation_and_path(void **state) {
    (void)state;
    program_write_scene(
        "walk.gltf", PAINT,
        CAMERA "," NODES(3) ", 'animations': [{'samplers': [{'input': 2, 'output': "
                            "3}], 'channels': [{'sampler': 0, 'target': {'node': 0, 'path': "
                            "'translation'}}]}]");
    open_settled("walk.gltf --fps 4 " SMALL);
    xdotool("key Right");
    assert_near(number_after(assert_command_gives_view(), "--time", 0), 0.25, 0);
    xdotool("key space");
    await(number_after(viewer_copy(), "--time", 0) != 0.25);
    xdotool("key space shift+Left 6 5");
    assert_command_gives_view();
    xdotool("key 5 0 ctrl+r sleep 0.3 key 6 sleep 0.3 key 5 ctrl+r");
    await(viewer_said("--camera-path"));
    char command[2048];
    snprintf(command, sizeof command, "%s", shell("xclip -o -selection clipboard"));
    shell("cp walk-*-path.json path.json");
    size_t last = json_array_size(program_json("path.json")) - 1;
    assert_true(last >= 1);
    shell("%s $VALIDATION", command);
    snprintf(command, sizeof command, "walk-%04zu.png", last);
    const wt_image *end = program_picture(command);
    xdotool("key Escape Tab");
    await(screen_shows(end, 40)); // OpenCV's numbers round differently
    viewer_quit();
}

static void test_high_density(void **state) {
    (void)state;
    write_room("room.gltf");
    setenv("SDL_VIDEO_X11_SCALING_FACTOR", "2", 1);
    open_settled("room.gltf --stats stats.json --size 480x320 --spp 1 --env 1,1,1");
    unsetenv("SDL_VIDEO_X11_SCALING_FACTOR");
    // The menu bar is 23 pixels high at a scale of 1.
    await(screen_pixel(470, 40) == 0x17191D && is_sky(470, 50));
    xdotool("mousemove 336 160 keydown ctrl click 1 keyup ctrl");
    await(viewer_said("Focused at 5 m"));
    await(!title_has("rendering"));
    sleep(1);
    viewer_quit();
    // At rest nothing is rendered: one frame for the start, and two for the change.
    assert_uint_in_range(json_array_size(json_object_get(program_json("stats.json"), "frames")), 1,
                         3);
}

static void test_scripts(void **state) {
    (void)state;
    write_room("room.gltf");
    const char *common = "room.gltf --size 64x48 --env 1,1,1 $VALIDATION";
    shell("wavetrace view %s --quit-after 3 --screenshot view.pfm", common);
    shell("wavetrace render %s --spp 3 -o render.pfm && cmp view.pfm render.pfm", common);
    shell("wavetrace view %s --spp 3 --quit-after 99 --screenshot two.pfm --devices 0,0 "
          "--mgpu-mode tile && cmp two.pfm render.pfm",
          common);

    shell("wavetrace view missing.gltf --quit-after 1 --screenshot none.png; test $? = 1");
    shell("wavetrace view room.gltf --quit-after 1 --screenshot no/folder.png; test $? = 1");
    assert_int_equal(access("none.png", F_OK), -1);
    assert_non_null(
        strstr(shell("env -u DISPLAY wavetrace view room.gltf; test $? = 1"), "no display"));
    assert_null(
        strstr(shell("LD_DEBUG=files wavetrace info room.gltf 2>&1 | grep 'init:'"), "SDL"));
}

int main(int argc, char **argv) {
    desktop_isolate("x11");
    if (!desktop_is_available()) return SKIPPED;
    if (argc > 1) cmocka_set_test_filter(argv[1]);
    const struct CMUnitTest tests[] = {
        desktop_test(test_navigation),   desktop_test(test_edit_and_undo),
        desktop_test(test_panels),       desktop_test(test_resize_and_hide),
        desktop_test(test_files),        desktop_test(test_animation_and_path),
        desktop_test(test_high_density), desktop_test(test_scripts),
    };
    return cmocka_run_group_tests(tests, desktop_start, desktop_stop);
}

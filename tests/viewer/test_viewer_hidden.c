// What Xvfb cannot offer, on SDL's unseen window: an HDR screen, dropped files and a gamepad.
#include "desktop.h"
#include "support/gpu.h"
#include "viewer/canvas.h"
#include "viewer/entry.h"
#include "viewer/gui.h"
#include "viewer/swapchain.h"

#define gui_pq test_gui_pq // the viewer has its own copy
#include "gui_pq.h"

#include <stdatomic.h>
#include <unistd.h>

static atomic_int errors, focusings;

static void hear(void *user, wt_log_level level, const char *message) {
    (void)user;
    errors += level != WT_LOG_NOTICE;
    focusings += strncmp(message, "Focused", 7) == 0;
    if (level != WT_LOG_NOTICE) fprintf(stderr, "%s\n", message);
}

static void test_format_choice(void **state) {
    (void)state;
    const VkSurfaceFormatKHR offered[] = {
        {VK_FORMAT_B8G8R8A8_SRGB, VK_COLOR_SPACE_SRGB_NONLINEAR_KHR},
        {VK_FORMAT_B8G8R8A8_UNORM, VK_COLOR_SPACE_SRGB_NONLINEAR_KHR},
        {VK_FORMAT_R16G16B16A16_SFLOAT, VK_COLOR_SPACE_EXTENDED_SRGB_LINEAR_EXT},
        {VK_FORMAT_A2B10G10R10_UNORM_PACK32, VK_COLOR_SPACE_HDR10_ST2084_EXT}};
    assert_int_equal(choose_format(offered, 4, false).vulkan.format, VK_FORMAT_B8G8R8A8_UNORM);
    assert_int_equal(choose_format(offered, 4, true).encoding, ENCODING_PQ);
    assert_int_equal(choose_format(offered, 3, true).encoding, ENCODING_SCRGB);
    assert_int_equal(choose_format(offered, 2, true).encoding, ENCODING_SRGB);
    assert_int_equal(choose_format(offered, 1, true).vulkan.format, VK_FORMAT_UNDEFINED);
}

enum { WIDTH = 4 };
static const VkFormat FLOATS = VK_FORMAT_R32G32B32A32_SFLOAT;

// A row of floats that stands for the screen.
typedef struct bench {
    screen screen;
    exchange sheets;
    canvas canvas;
    swapchain chain;
    sheet *picture, *result;
} bench;

static void open_bench(bench *b) {
    assert_true(SDL_Init(SDL_INIT_VIDEO));
    screen *s = &b->screen;
    assert_ok(screen_open(s, test_device_desc().validation, (wt_log){hear, NULL}, &test_error));
    b->sheets = (exchange){.screen = s, .lock = PTHREAD_MUTEX_INITIALIZER};
    picture_info info = {.width = WIDTH, .height = 1, .format = VK_FORMAT_R16G16B16A16_SFLOAT};
    assert_ok(exchange_blank(&b->sheets, test_device(), &info, &b->picture, &test_error));
    exchange_post(&b->sheets, b->picture);
    assert_ok(exchange_blank(&b->sheets, test_device(), &info, &b->result, &test_error));
    assert_ok(canvas_prepare(&b->canvas, s, FLOATS, &test_error));
    b->chain.format.vulkan.format = FLOATS;
    SDL_SetWindowSize(s->window, WIDTH, 1);
    bool ready;
    assert_ok(swapchain_acquire(&b->chain, s, &ready, &test_error));
    assert_true(ready && b->chain.size.width == WIDTH);
}

static void close_bench(bench *b) {
    swapchain_release(&b->chain, &b->screen);
    canvas_release(&b->canvas, &b->screen);
    exchange_release(&b->sheets);
    screen_close(&b->screen);
    SDL_Quit();
}

// Returns four floats a pixel.
static const float *draw(bench *b, int encoding, wt_tonemap tonemap, bool interface) {
    screen *s = &b->screen;
    b->picture->info.tonemap = tonemap;
    assert_ok(screen_record(s, &test_error));
    assert_ok(canvas_load(&b->canvas, s, b->picture, &test_error));
    swapchain_begin(&b->chain, s);
    canvas_draw(
        &b->canvas, s, (VkViewport){0, 0, WIDTH, 1, 0, 1}, b->chain.size,
        (struct canvas_push){.encoding = encoding, .headroom = 1000 / WHITE_NITS, .checker = 8});
    if (interface) gui_draw(s->commands);
    vkCmdEndRendering(s->commands);
    screen_transition(s, *b->chain.images, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL,
                      VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL);
    VkBufferImageCopy all = {.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                             .imageExtent = {WIDTH, 1, 1}};
    vkCmdCopyImageToBuffer(s->commands, *b->chain.images, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL,
                           b->result->on_screen.handle, 1, &all);
    assert_ok(screen_submit(s, VK_NULL_HANDLE, VK_NULL_HANDLE, &test_error));
    vkQueueWaitIdle(s->queue);
    return b->result->pixels;
}

// The codes of 203 and 1000 nits are those of ITU-R BT.2408: 58 % and 75 %.
static void test_hdr_output(void **state) {
    (void)state;
    bench b = {0};
    open_bench(&b);
    const uint16_t half = 0x3800, one = 0x3C00, four = 0x4400, many = 0x7000;
    const uint16_t greys[WIDTH] = {half, one, four, many};
    for (int i = 0; i < 4 * WIDTH; i++)
        ((uint16_t *)b.picture->pixels)[i] = i % 4 == 3 ? one : greys[i / 4];

    const float *seen = draw(&b, ENCODING_SCRGB, WT_TONEMAP_NONE, false);
    const double nits[WIDTH] = {101.5, 203, 812, 1000};
    for (int i = 0; i < 4 * WIDTH; i++)
        assert_near(seen[i], i % 4 == 3 ? 1 : nits[i / 4] / 80, 0.01);
    seen = draw(&b, ENCODING_PQ, WT_TONEMAP_NONE, false);
    for (int c = 0; c < 3; c++) {
        assert_near(seen[4 + c], 0.5807, 1e-3);
        assert_near(seen[12 + c], 0.7518, 1e-3);
    }
    // A middle tone is as in a saved picture, and highlights reach for the screen's peak.
    seen = draw(&b, ENCODING_SCRGB, WT_TONEMAP_NEUTRAL, false);
    assert_near(80 * seen[0], (0.5 - 0.04) * 203, 0.1);
    assert_true(80 * seen[8] > 2 * 203 && seen[8] < seen[12]);
    assert_near(80 * seen[12], 1000, 5);

    const screen *s = &b.screen;
    gui_start(s->window);
    assert_true(gui_use_device(&(gui_device){s->instance, s->physical, s->device, s->family,
                                             s->queue, FLOATS, gui_pq, sizeof gui_pq}));
    gui_begin_frame((point){WIDTH, 1}, 1);
    gui_box((point){0, 0}, (point){WIDTH, 1}, 0xFFFFFFFF, 0);
    gui_end_frame();
    assert_near(draw(&b, ENCODING_PQ, WT_TONEMAP_NONE, true)[12], 0.5807, 1e-3);
    gui_stop();
    close_bench(&b);
    assert_int_equal(errors, 0);
}

// The rest runs on the viewer's own thread, between its frames.
typedef struct player {
    int step;
    SDL_Joystick *pad;
    pthread_t prompter; // it may call SDL only while that runs
    atomic_bool done;
} player;

static void stop_prompting(player *p) {
    if (!atomic_exchange(&p->done, true)) pthread_join(p->prompter, NULL);
}

static void drop(const char *path) {
    SDL_PushEvent(&(SDL_Event){.drop = {.type = SDL_EVENT_DROP_FILE, .data = path}});
}

static SDL_Joystick *plug_gamepad(void) {
    SDL_VirtualJoystickDesc desc;
    SDL_INIT_INTERFACE(&desc);
    desc.type = SDL_JOYSTICK_TYPE_GAMEPAD;
    desc.naxes = SDL_GAMEPAD_AXIS_COUNT;
    desc.nbuttons = SDL_GAMEPAD_BUTTON_DPAD_RIGHT + 1;
    return SDL_OpenJoystick(SDL_AttachVirtualJoystick(&desc));
}

static void play(void *user) {
    player *p = user;
    if (!SDL_WasInit(SDL_INIT_GAMEPAD)) return;
    SDL_Window **windows = SDL_GetWindows(NULL);
    const char *title = windows && *windows ? SDL_GetWindowTitle(*windows) : "";
    SDL_free((void *)windows);
    bool settled = strcmp(title, "square.gltf - wavetrace") == 0;
    if (p->step == 0 && strcmp(title, "wavetrace") == 0) {
        drop("square.gltf");
        drop("green.PFM");
        p->pad = plug_gamepad();
    } else if (p->step == 1 && settled) {
        SDL_SetJoystickVirtualAxis(p->pad, SDL_GAMEPAD_AXIS_LEFTY, SDL_JOYSTICK_AXIS_MAX);
    } else if (p->step == 2 && !settled) { // it is flying backwards
        SDL_SetJoystickVirtualAxis(p->pad, SDL_GAMEPAD_AXIS_LEFTY, 0);
    } else if (p->step == 3 && settled) {
        SDL_SetJoystickVirtualButton(p->pad, SDL_GAMEPAD_BUTTON_WEST, true);
    } else if (p->step == 4 && focusings && settled) {
        stop_prompting(p);
        SDL_PushEvent(&(SDL_Event){.type = SDL_EVENT_QUIT});
    } else {
        return;
    }
    p->step++;
}

static void *prompt(void *user) {
    for (player *p = user; !p->done; SDL_Delay(50)) SDL_RunOnMainThread(play, p, false);
    return NULL;
}

static void test_drop_and_gamepad(void **state) {
    (void)state;
    program_write_scene("square.gltf", "{}", PROGRAM_CAMERA);
    assert_ok(wt_image_save(
        "green.PFM", &(wt_image){2, 1, 3, WT_PIXEL_F32, (float[]){0, 2, 0, 0, 2, 0}}, &test_error));
    wt_options options = wt_options_defaults(WT_COMMAND_VIEW);
    options.render.width = options.render.height = 64;
    options.render.aovs = 1u << WT_AOV_DEPTH;
    options.samples = 1;
    options.validation = test_device_desc().validation;
    options.view.screenshot = "last.pfm";
    setenv("SDL_JOYSTICK_ALLOW_BACKGROUND_EVENTS", "1", 1);
    player p = {0};
    assert_true(SDL_Init(SDL_INIT_EVENTS));
    assert_int_equal(pthread_create(&p.prompter, NULL, prompt, &p), 0);
    alarm(600);
    wt_status status = wavetrace_view(NULL, &options, (wt_log){hear, NULL}, &test_error);
    stop_prompting(&p);
    assert_ok(status);
    assert_int_equal(errors, 0);
    assert_near(program_pixel(program_picture("last.pfm"), 0, 0, 1), 2, 1e-3);
    assert_true(program_pixel(program_picture("last.depth.pfm"), 32, 32, 0) > 2.001);
}

int main(void) {
    desktop_isolate("offscreen");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_format_choice),
        cmocka_unit_test(test_hdr_output),
        scratch_test(test_drop_and_gamepad),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

// An X server of the tests' own, on which they work the real viewer as a user would.
#ifndef WT_TESTS_DESKTOP_H
#define WT_TESTS_DESKTOP_H

#include "support/program.h"

enum { SKIPPED = 77 }; // the exit status that CTest takes for a skip

// Keeps SDL away from the user's display, buses and state. Call it first.
void desktop_isolate(const char *video_driver);

// False, having said why, if Xvfb, xdotool or xclip is missing.
bool desktop_is_available(void);
// cmocka fixtures for a group, and for one test, which gets a scratch folder.
int desktop_start(void **state);
int desktop_stop(void **state);
int desktop_leave(void **state);
#define desktop_test(test) cmocka_unit_test_setup_teardown(test, scratch_enter, desktop_leave)

// Runs a line of the shell, with the built `wavetrace` on the path and its option for validation
// in $VALIDATION. Fails the test if the line does. What it printed lasts until the next call.
__attribute__((format(printf, 1, 2))) const char *shell(const char *format, ...);

// Starts `wavetrace view` under the validation layer, and puts its window at the screen's corner.
void viewer_open(const char *arguments);
// Waits for it to end. Any message of the validation layer fails the test.
void viewer_await_exit(int status);
void viewer_quit(void);
void viewer_signal(int number);
#define xdotool(...) shell("xdotool " __VA_ARGS__)
void viewer_drag(int button, int from_x, int from_y, int to_x, int to_y);

// How often its messages have held `text`.
int viewer_said(const char *text);
bool title_has(const char *text);
// The clipboard after Ctrl+C, which also shows that all earlier input has been handled.
const char *viewer_copy(void);
// 0xRRGGBB.
uint32_t screen_pixel(int x, int y);

// Fails the test if the condition does not come true.
#define await(condition)                                                                           \
    for (int tries_ = 0; !(condition); tries_++) desktop_wait(tries_, #condition)
void desktop_wait(int tries, const char *what);

#endif

#include "desktop.h"

#include "support/gpu.h"

#include <fcntl.h>
#include <limits.h>
#include <netinet/in.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { WAIT_MICROSECONDS = 50000, MOST_TRIES = 2400 };

static pid_t server, viewer;
static char frame_folder[] = "/tmp/wavetrace-screen-XXXXXX", window[32];
static const uint32_t *frame; // the screen, as an XWD file

void desktop_isolate(const char *video_driver) {
    char folder[PATH_MAX] = "", text[2 * PATH_MAX];
    if (readlink("/proc/self/exe", folder, sizeof folder - 1) < 0) abort();
    *strrchr(folder, '/') = '\0';
    snprintf(text, sizeof text, "%s/../bin:%s", folder, getenv("PATH"));
    setenv("PATH", text, 1);
    setenv("VALIDATION", test_device_desc().validation ? "--validation" : "", 1);
    setenv("SDL_VIDEO_DRIVER", video_driver, 1);
    setenv("DBUS_SESSION_BUS_ADDRESS", "disabled:", 1);
    setenv("DBUS_SYSTEM_BUS_ADDRESS", "disabled:", 1);
    setenv("XDG_STATE_HOME", "/proc/self/cwd/state", 1);
    unsetenv("DISPLAY");
    unsetenv("WAYLAND_DISPLAY");
    unsetenv("XMODIFIERS");
}

// Its standard output and error go to `output`. It ends with the test, whatever happens to that.
static pid_t spawn(const char *line, int output) {
    pid_t child = fork();
    if (child != 0) return child;
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    execl("/bin/sh", "sh", "-c", line, (char *)NULL);
    _exit(127);
}

static char printed[1 << 16];

static bool run(const char *line) {
    int ends[2], status = -1;
    if (pipe2(ends, O_CLOEXEC) != 0) return false;
    pid_t child = spawn(line, ends[1]);
    close(ends[1]);
    size_t length = 0;
    for (ssize_t got; (got = read(ends[0], printed + length, sizeof printed - 1 - length)) > 0;)
        length += (size_t)got;
    printed[length] = '\0';
    close(ends[0]);
    waitpid(child, &status, 0);
    return status == 0;
}

const char *shell(const char *format, ...) {
    char line[8192];
    va_list arguments;
    va_start(arguments, format);
    // NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): it has just been started.
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    if (!run(line)) fail_msg("`%s` failed:\n%s", line, printed);
    return printed;
}

bool desktop_is_available(void) {
    if (run("command -v Xvfb && command -v xdotool && command -v xclip")) return true;
    puts("SKIPPED: the window's tests need Xvfb, xdotool and xclip");
    return false;
}

int desktop_start(void **state) {
    (void)state;
    int ends[2], nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    if (nowhere < 0 || pipe(ends) != 0 || !mkdtemp(frame_folder)) return -1;
    char line[256], display[16] = ":";
    snprintf(
        line, sizeof line,
        "exec Xvfb -displayfd %d -screen 0 800x600x24 -nolisten tcp -noreset -nocursor -fbdir %s",
        ends[1], frame_folder);
    server = spawn(line, nowhere);
    close(nowhere);
    close(ends[1]);
    for (size_t i = 1; i + 1 < sizeof display && read(ends[0], display + i, 1) == 1; i++)
        if (display[i] == '\n') display[i] = '\0';
    close(ends[0]);
    if (!display[1]) return -1;
    setenv("DISPLAY", display, 1);
    snprintf(line, sizeof line, "%s/Xvfb_screen0", frame_folder);
    struct stat about;
    int file = open(line, O_RDONLY | O_CLOEXEC);
    if (file < 0 || fstat(file, &about) != 0) return -1;
    frame = mmap(NULL, (size_t)about.st_size, PROT_READ, MAP_SHARED, file, 0);
    close(file);
    return frame == MAP_FAILED ? -1 : 0;
}

static void end_process(pid_t *process, int signal_number) {
    if (*process <= 0) return;
    kill(*process, signal_number);
    waitpid(*process, NULL, 0);
    *process = 0;
}

int desktop_stop(void **state) {
    (void)state;
    end_process(&server, SIGTERM);
    rmdir(frame_folder);
    return 0;
}

int desktop_leave(void **state) {
    end_process(&viewer, SIGKILL);
    return scratch_leave(state);
}

uint32_t screen_pixel(int x, int y) {
    enum { HEADER_BYTES = 0, ROW_BYTES = 12, COLORS = 19, COLOR_BYTES = 12 };
    size_t start = ntohl(frame[HEADER_BYTES]) + COLOR_BYTES * ntohl(frame[COLORS]);
    const volatile uint8_t *pixel =
        (const uint8_t *)frame + start + (size_t)y * ntohl(frame[ROW_BYTES]) + 4 * (size_t)x;
    return (uint32_t)(pixel[2] << 16 | pixel[1] << 8 | pixel[0]);
}

void desktop_wait(int tries, const char *what) {
    bool ended = viewer > 0 && waitpid(viewer, NULL, WNOHANG) == viewer;
    if (ended) viewer = 0;
    if (ended || tries >= MOST_TRIES)
        fail_msg("%s before %s. The viewer said:\n%s", ended ? "the viewer ended" : "time ran out",
                 what, shell("cat viewer.log"));
    usleep(WAIT_MICROSECONDS);
}

void viewer_open(const char *arguments) {
    char line[1024];
    snprintf(line, sizeof line, "exec wavetrace view %s $VALIDATION", arguments);
    int log = open("viewer.log", O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    assert_true(log >= 0);
    viewer = spawn(line, log);
    close(log);
    await(run("xdotool search --onlyvisible --name wavetrace"));
    snprintf(window, sizeof window, "%lu", strtoul(printed, NULL, 10));
    setenv("WINDOW", window, 1);
    xdotool("windowmove $WINDOW 0 0 windowfocus --sync $WINDOW mousemove 5 100");
}

void viewer_await_exit(int status) {
    int result = 0;
    for (int tries = 0; waitpid(viewer, &result, WNOHANG) != viewer; tries++) {
        assert_true(tries < MOST_TRIES);
        usleep(WAIT_MICROSECONDS);
    }
    viewer = 0;
    if (!WIFEXITED(result) || WEXITSTATUS(result) != status || viewer_said("wavetrace: error"))
        fail_msg("the viewer gave status %d and signal %d:\n%s", WEXITSTATUS(result),
                 WTERMSIG(result), shell("cat viewer.log"));
}

void viewer_quit(void) {
    xdotool("key ctrl+q");
    viewer_await_exit(0);
}

void viewer_signal(int number) {
    kill(viewer, number);
}

void viewer_drag(int button, int from_x, int from_y, int to_x, int to_y) {
    xdotool("mousemove %d %d mousedown %d mousemove %d %d mouseup %d", from_x, from_y, button, to_x,
            to_y, button);
}

int viewer_said(const char *text) {
    char *log = scratch_read("viewer.log", NULL);
    int count = 0;
    for (const char *at = log; (at = strstr(at, text)); at++) count++;
    free(log);
    return count;
}

bool title_has(const char *text) {
    return strstr(xdotool("getwindowname $WINDOW"), text);
}

const char *viewer_copy(void) {
    static char command[4096];
    int before = viewer_said("Copied: ");
    xdotool("key ctrl+c");
    await(viewer_said("Copied: ") > before);
    snprintf(command, sizeof command, "%s", shell("xclip -o -selection clipboard"));
    return command;
}

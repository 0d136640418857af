// The tests' shared device, and running the kernels of tests/kernels/ on it.
#include "support/gpu.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

extern const wt_shader *const test_shaders[]; // from cmake/shaders.cmake

static wt_device *shared_device;
static atomic_uint message_count;

// Only counts: a test cannot fail from inside the layer, or from another thread.
static void note_message(void *user, wt_log_level level, const char *message) {
    (void)user;
    fprintf(stderr, "%s\n", message);
    if (level == WT_LOG_ERROR) message_count++;
}

void test_check_validation(void) {
    static unsigned reported;
    unsigned fresh = message_count - reported;
    reported += fresh;
    if (fresh) fail_msg("%u messages from Vulkan's validation layer", fresh);
}

// The linker puts this around each test's main. An exit handler would be too late: the validation
// layer's own may have run by then.
int test_main(int argc, char **argv) __asm__("__real_main");
int test_main_and_close(int argc, char **argv) __asm__("__wrap_main");

int test_main_and_close(int argc, char **argv) {
    // One cache of kernels, wavetrace's and the driver's, for all tests and what they start.
    setenv("XDG_CACHE_HOME", TEST_CACHE_DIRECTORY, 1);
    setenv("GALLIVM_PERF", "nopt", 0); // see test_optimise_kernels
    int status = test_main(argc, argv);
    wt_device_destroy(shared_device);
    if (!message_count) return status;
    fprintf(stderr, "FAILED: %u messages from Vulkan's validation layer\n", message_count);
    return EXIT_FAILURE;
}

void test_optimise_kernels(void) {
    unsetenv("GALLIVM_PERF");
}

wt_device_desc test_device_desc(void) {
    const char *validation = getenv("WT_TEST_VALIDATION");
    wt_device_desc desc = wt_device_defaults();
    desc.select = getenv("WT_TEST_DEVICE");
    desc.all_traversals = desc.cooperative_matrices = desc.generated_commands = true;
    desc.validation = !validation || strcmp(validation, "0") != 0;
    desc.log.write = note_message;
    return desc;
}

wt_device *test_device(void) {
    if (!shared_device) {
        wt_device_desc desc = test_device_desc();
        assert_ok(wt_device_create(&desc, &shared_device, &test_error));
    }
    return shared_device;
}

const wt_shader *test_shader_find(const char *name) {
    const wt_shader *shader = wt_shader_search(test_shaders, name);
    if (!shader) shader = wt_shader_find(name);
    if (!shader) fail_msg("there is no shader \"%s\"", name);
    return shader;
}

static const wt_shader *optional_shader(const char *name) {
    return name ? test_shader_find(name) : NULL;
}

void test_run(const test_launch *launch) {
    wt_device *device = test_device();
    wt_kernel_desc desc = {.shader = test_shader_find(launch->shader),
                           .miss = optional_shader(launch->miss),
                           .closest_hit = optional_shader(launch->closest_hit),
                           .any_hit = optional_shader(launch->any_hit),
                           .intersection = optional_shader(launch->intersection)};
    memcpy(desc.constants, launch->constants, sizeof desc.constants);
    const wt_kernel *kernel;
    assert_ok(wt_kernels_get(device, &desc, 1, &kernel, &test_error));
    wt_bindings *empty = NULL;
    if (!launch->bindings)
        assert_ok(wt_bindings_create(device, NULL, 0, NULL, 0, &empty, &test_error));

    wt_commands *commands;
    assert_ok(wt_commands_create(device, &commands, &test_error));
    assert_ok(wt_commands_begin(commands, &test_error));
    wt_commands_bind(commands, empty ? empty : launch->bindings, launch->root, launch->root_bytes);
    wt_commands_push(commands, launch->push, launch->push_bytes);
    wt_commands_launch(commands, kernel, launch->groups ? launch->groups : 1,
                       launch->groups_y ? launch->groups_y : 1);
    assert_ok(wt_commands_submit(commands, &test_error));
    assert_ok(wt_commands_wait(commands, &test_error));
    wt_commands_destroy(commands);
    wt_bindings_destroy(empty);
    test_check_validation();
}

wt_buffer test_buffer(const void *data, size_t bytes) {
    wt_buffer buffer;
    assert_ok(wt_buffer_create(test_device(), bytes, WT_MEMORY_READBACK, "a test's buffer", &buffer,
                               &test_error));
    if (data)
        memcpy(buffer.mapped, data, bytes);
    else
        memset(buffer.mapped, 0, bytes);
    return buffer;
}

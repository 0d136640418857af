// The tests' shared device, and running the kernels of tests/kernels/ on it.
#ifndef WT_TESTS_GPU_H
#define WT_TESTS_GPU_H

#include "gpu/commands.h"
#include "support/test.h"

// Opened on first use, with every traversal and with validation, of synchronisation too. Any
// validation message fails the program, and so does a buffer that is never released.
// $WT_TEST_DEVICE selects the device; WT_TEST_VALIDATION=0 is for machines that lack the layer.
wt_device *test_device(void);
// What that device is opened with.
wt_device_desc test_device_desc(void);
// Fails the running test if the validation layer has spoken since the last call.
void test_check_validation(void);

// A shader of tests/kernels/, named as in cmake/shaders.cmake, or else a built-in one. Fails the
// test if there is none.
const wt_shader *test_shader_find(const char *name);

// Only `shader` is required.
typedef struct test_launch {
    const char *shader;
    const char *miss, *closest_hit, *any_hit, *intersection; // for a ray-generation shader
    const wt_bindings *bindings;                             // null for no textures
    const void *root;
    size_t root_bytes;
    const void *push;
    size_t push_bytes;
    uint32_t constants[WT_MAX_CONSTANTS]; // by constant_id; they replace the GLSL's defaults
    uint32_t groups, groups_y;            // as for wt_commands_launch; 0 means 1
} test_launch;

// Runs one kernel and waits for it.
void test_run(const test_launch *launch);

// A buffer that kernels reach by `address` and the test by `mapped`: a copy of `data`, or zeroes if
// that is null. End it with wt_buffer_release.
wt_buffer test_buffer(const void *data, size_t bytes);

// The tests have lavapipe skip LLVM's optimiser: kernels compile in a tenth of the time, and take
// half as long again to run. A program that traces many paths with few kernels calls this first.
void test_optimise_kernels(void);

#endif

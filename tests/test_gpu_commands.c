// Buffers, kernels and the commands that join them.
#include "support/gpu.h"

static void a_kernel_sees_root_push_and_constants(void **state) {
    (void)state;
    uint32_t values[128], offset = 7;
    for (uint32_t i = 0; i < 128; i++) values[i] = i;
    wt_buffer buffer = test_buffer(values, sizeof values);
    test_run(&(test_launch){.shader = "gpu_affine",
                            .root = &offset,
                            .root_bytes = sizeof offset,
                            .push = &buffer.address,
                            .push_bytes = sizeof buffer.address,
                            .constants[5] = 3,
                            .groups = 2});
    for (uint32_t i = 0; i < 128; i++) assert_int_equal(((uint32_t *)buffer.mapped)[i], 3 * i + 7);
    wt_buffer_release(&buffer);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_kernel_sees_root_push_and_constants)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

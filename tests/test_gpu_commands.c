// Buffers, kernels and the commands that join them.
#include "gpu/context.h"
#include "support/gpu.h"

#include <string.h>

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

static wt_commands *start(wt_device *device) {
    wt_commands *commands;
    assert_ok(wt_commands_create(device, &commands, &test_error));
    assert_ok(wt_commands_begin(commands, &test_error));
    return commands;
}

static void finish(wt_commands *commands) {
    assert_ok(wt_commands_submit(commands, &test_error));
    assert_ok(wt_commands_wait(commands, &test_error));
    test_check_validation();
}

static const wt_kernel *affine_kernel(uint32_t scale, uint32_t unused) {
    wt_kernel_desc desc = {.shader = test_shader_find("gpu_affine"),
                           .constants = {[5] = scale, [6] = unused}};
    const wt_kernel *kernel;
    assert_ok(wt_kernels_get(test_device(), &desc, 1, &kernel, &test_error));
    return kernel;
}

static void kernels_are_compiled_once(void **state) {
    (void)state;
    assert_ptr_equal(affine_kernel(3, 0), affine_kernel(3, 9));
    assert_ptr_not_equal(affine_kernel(3, 0), affine_kernel(4, 0));

    size_t before = test_device()->kernels.count;
    wt_kernel_desc descs[6];
    const wt_kernel *kernels[6];
    for (uint32_t i = 0; i < 6; i++)
        descs[i] =
            (wt_kernel_desc){.shader = test_shader_find("gpu_affine"), .constants[5] = 100 + i % 3};
    assert_ok(wt_kernels_get(test_device(), descs, 6, kernels, &test_error));
    assert_int_equal(test_device()->kernels.count, before + 3);
    for (uint32_t i = 0; i < 6; i++) assert_ptr_equal(kernels[i], affine_kernel(100 + i % 3, 0));
    assert_null(wt_shader_find("gpu_affine"));
}

// The sizes straddle the staging ring's slots and the readback's chunks.
static void uploads_of_any_size_come_back_whole(void **state) {
    (void)state;
    const size_t sizes[] = {0, 1, 13, (4 << 20) - 32, 17, (17 << 20) + 5, 4 << 20, 3};
    enum { MOST = 18 << 20 };
    uint8_t *data = malloc(MOST), *back = malloc(MOST);
    assert_true(data && back);
    for (uint32_t i = 0; i < MOST; i++) data[i] = (uint8_t)(i * 2654435761u >> 24);
    wt_buffer buffers[WT_COUNT(sizes)];
    for (size_t i = 0; i < WT_COUNT(sizes); i++)
        assert_ok(
            wt_buffer_upload(test_device(), data + i, sizes[i], "bytes", &buffers[i], &test_error));
    for (size_t i = 0; i < WT_COUNT(sizes); i++) {
        assert_int_equal(buffers[i].address % 256, 0);
        assert_ok(wt_buffer_download(&buffers[i], back, sizes[i], &test_error));
        assert_int_equal(memcmp(back, data + i, sizes[i]), 0);
        wt_buffer_release(&buffers[i]);
    }
    // Released while its copy is only recorded.
    assert_ok(wt_buffer_upload(test_device(), data, 64, "bytes", &buffers[0], &test_error));
    wt_buffer_release(&buffers[0]);
    free(data);
    free(back);
    test_check_validation();
}

static void a_clear_keeps_its_place_among_writes(void **state) {
    (void)state;
    wt_buffer buffer;
    uint32_t words[2] = {1, 2};
    assert_ok(wt_buffer_upload(test_device(), words, sizeof words, "words", &buffer, &test_error));
    assert_ok(wt_buffer_clear(&buffer, sizeof words, &test_error));
    assert_ok(wt_buffer_write(&buffer, 4, words, 4, &test_error));
    assert_ok(wt_buffer_download(&buffer, words, sizeof words, &test_error));
    assert_true(words[0] == 0 && words[1] == 1);
    wt_buffer_release(&buffer);
    test_check_validation();
}

static void barriers_order_transfers_launches_and_roots(void **state) {
    (void)state;
    wt_device *device = test_device();
    wt_buffer values, arguments, result = test_buffer(NULL, 192 * 4);
    assert_ok(wt_buffer_create(device, 192 * 4, WT_MEMORY_DEVICE, "values", &values, &test_error));
    assert_ok(wt_buffer_create(device, 16, WT_MEMORY_DEVICE, "arguments", &arguments, &test_error));
    wt_bindings *bindings;
    assert_ok(wt_bindings_create(device, NULL, 0, NULL, 0, &bindings, &test_error));

    wt_commands *commands = start(device);
    for (uint32_t first = 1; first <= 2; first++) { // the second round reuses the commands
        if (first > 1) assert_ok(wt_commands_begin(commands, &test_error));
        wt_commands_timestamp(commands);
        wt_commands_fill(commands, &values, 0, values.bytes, first);
        wt_commands_write(commands, &arguments, 4, (uint32_t[]){1, 1, 1}, 12);
        wt_commands_barrier(commands);
        wt_commands_push(commands, &values.address, sizeof values.address);
        wt_commands_bind(commands, bindings, &(uint32_t){10}, 4);
        wt_commands_launch(commands, affine_kernel(3, 0), 2, 1);
        wt_commands_barrier(commands);
        wt_commands_bind(commands, bindings, &(uint32_t){500}, 4);
        wt_commands_launch_indirect(commands, affine_kernel(3, 0), &arguments, 4);
        wt_commands_timestamp(commands);
        wt_commands_barrier(commands);
        wt_commands_copy(commands, &values, 0, &result, 0, values.bytes);
        finish(commands);

        const uint32_t *got = result.mapped;
        assert_int_equal(got[0], (first * 3 + 10) * 3 + 500);
        assert_int_equal(got[64], first * 3 + 10);
        assert_int_equal(got[128], first);
        double ms[3];
        assert_ok(wt_commands_times(commands, 2, ms, &test_error));
        assert_true(ms[0] == 0 && ms[1] > 0);
        assert_fails(wt_commands_times(commands, 3, ms, &test_error), WT_ERROR_INVALID_ARGUMENT,
                     "2 were taken");
    }
    wt_commands_destroy(commands);
    wt_bindings_destroy(bindings);
    wt_buffer_release(&values);
    wt_buffer_release(&arguments);
    wt_buffer_release(&result);
}

static void allocated_bytes_follow_the_buffers(void **state) {
    (void)state;
    wt_device *device = test_device();
    uint64_t before = wt_device_allocated_bytes(device), bytes = 100 << 20;
    wt_buffer buffer;
    assert_ok(wt_buffer_create(device, bytes, WT_MEMORY_DEVICE, "film", &buffer, &test_error));
    assert_near((double)(wt_device_allocated_bytes(device) - before), (double)bytes, 1 << 20);
    wt_buffer_release(&buffer);
    assert_int_equal(wt_device_allocated_bytes(device), before);
}

static void what_is_past_a_limit_is_refused(void **state) {
    (void)state;
    wt_buffer buffer;
    assert_fails(wt_buffer_create(test_device(), UINT64_C(1) << 60, WT_MEMORY_DEVICE, "film",
                                  &buffer, &test_error),
                 WT_ERROR_LIMIT, "film: 1099511627776.0 MiB needed");
    wt_buffer_release(&buffer);

    wt_commands *commands = start(test_device());
    for (int i = 0; i <= WT_MAX_TIMESTAMPS; i++) wt_commands_timestamp(commands);
    assert_fails(wt_commands_submit(commands, &test_error), WT_ERROR_LIMIT, "timestamps");
    uint32_t most = test_device()->adapter.properties.limits.maxComputeWorkGroupCount[1];
    if (most < UINT32_MAX) {
        assert_ok(wt_commands_begin(commands, &test_error));
        wt_commands_launch(commands, affine_kernel(3, 0), 1, most + 1);
        assert_fails(wt_commands_submit(commands, &test_error), WT_ERROR_LIMIT, "gpu_affine");
    }
    wt_commands_destroy(commands);
}

// The queue is held by a wait for an event, which the test sets only after the time-out.
static void work_that_never_ends_times_out(void **state) {
    (void)state;
    wt_device_desc desc = test_device_desc();
    desc.validation = false; // the wait breaks Vulkan's rules on purpose
    wt_device *device;
    assert_ok(wt_device_create(&desc, &device, &test_error));
    if (wt_device_get_info(device)->type != WT_DEVICE_CPU) { // it could reset a GPU
        wt_device_destroy(device);
        skip();
    }
    VkEvent event;
    VkEventCreateInfo info = {.sType = VK_STRUCTURE_TYPE_EVENT_CREATE_INFO};
    assert_int_equal(vkCreateEvent(device->handle, &info, NULL, &event), VK_SUCCESS);
    wt_commands *commands = start(device);
    vkCmdWaitEvents(wt_commands_handle(commands), 1, &event, VK_PIPELINE_STAGE_HOST_BIT,
                    VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, NULL, 0, NULL, 0, NULL);
    device->timeout_seconds = 0.05;
    assert_ok(wt_commands_submit(commands, &test_error));
    assert_fails(wt_commands_wait(commands, &test_error), WT_ERROR_DEVICE, "timed out");
    device->timeout_seconds = 600;
    assert_fails(wt_commands_begin(commands, &test_error), WT_ERROR_DEVICE, "timed out");

    assert_int_equal(vkSetEvent(device->handle, event), VK_SUCCESS);
    device->stalled = false;
    wt_commands_destroy(commands);
    vkDestroyEvent(device->handle, event, NULL);
    wt_device_destroy(device);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_kernel_sees_root_push_and_constants),
        cmocka_unit_test(kernels_are_compiled_once),
        cmocka_unit_test(uploads_of_any_size_come_back_whole),
        cmocka_unit_test(a_clear_keeps_its_place_among_writes),
        cmocka_unit_test(barriers_order_transfers_launches_and_roots),
        cmocka_unit_test(allocated_bytes_follow_the_buffers),
        cmocka_unit_test(what_is_past_a_limit_is_refused),
        cmocka_unit_test(work_that_never_ends_times_out)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

// Listing, choosing and opening devices.
#include "base/memory.h"
#include "gpu/advice.h"
#include "support/gpu.h"
#include "support/scratch.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

typedef struct heard {
    int count;
    char last[256];
} heard;

static void listen_to(void *user, wt_log_level level, const char *message) {
    (void)level;
    heard *lines = user;
    lines->count++;
    snprintf(lines->last, sizeof lines->last, "%s", message);
}

static wt_device_desc desc_for(const char *select, heard *lines) {
    wt_device_desc desc = wt_device_defaults();
    desc.select = select;
    desc.cache_directory = "";
    desc.validation = test_device_desc().validation;
    desc.log = (wt_log){listen_to, lines};
    return desc;
}

static wt_device_info info_of(const char *select, heard *lines) {
    wt_device_desc desc = desc_for(select, lines);
    wt_device *device;
    assert_ok(wt_device_create(&desc, &device, &test_error));
    wt_device_info info = *wt_device_get_info(device);
    wt_device_destroy(device);
    return info;
}

static void a_listed_device_opens_by_index_and_by_name(void **state) {
    (void)state;
    wt_device_info list[16];
    uint32_t count;
    assert_ok(wt_device_list(list, WT_COUNT(list), &count, &test_error));
    assert_true(count > 0 && !*list[0].lacks);
    heard lines = {0};
    for (uint32_t i = 0; i < count && !*list[i].lacks; i++) {
        char text[256];
        snprintf(text, sizeof text, "%u", i);
        assert_string_equal(info_of(text, &lines).name, list[i].name);
        snprintf(text, sizeof text, "%s", list[i].name + 1);
        for (char *letter = text; *letter; letter++)
            *letter = (char)toupper((unsigned char)*letter);
        assert_string_equal(info_of(text, &lines).name, list[i].name);
        bool hardware = list[i].has_query && list[i].type != WT_DEVICE_CPU;
        assert_int_equal(list[i].auto_traversal,
                         hardware ? WT_TRAVERSAL_QUERY : WT_TRAVERSAL_COMPUTE);
        if (list[i].type == WT_DEVICE_CPU)
            assert_int_equal(info_of("CPU", &lines).type, WT_DEVICE_CPU);
    }
    assert_int_equal(lines.count, 0);

    assert_string_equal(info_of(NULL, &lines).name, list[0].name);
    assert_int_equal(lines.count, list[0].type == WT_DEVICE_CPU);
    if (lines.count) assert_non_null(strstr(lines.last, "rendering on the CPU"));
}

static void a_wrong_choice_lists_the_right_ones(void **state) {
    (void)state;
    const char *wrong[] = {"99", "no such %s device"};
    for (size_t i = 0; i < WT_COUNT(wrong); i++) {
        wt_device_desc desc = desc_for(wrong[i], &(heard){0});
        wt_device *device;
        assert_fails(wt_device_create(&desc, &device, &test_error), WT_ERROR_NOT_FOUND, wrong[i]);
        assert_non_null(strstr(test_error.message, "the choices are 0: "));
        assert_null(device);
    }
}

static void ray_tracing_is_enabled_only_when_named(void **state) {
    (void)state;
    heard lines = {0};
    wt_device_info info = info_of(NULL, &lines);
    wt_device_desc desc = desc_for(NULL, &lines);
    for (desc.traversal = WT_TRAVERSAL_AUTO; desc.traversal <= WT_TRAVERSAL_COMPUTE;
         desc.traversal++) {
        wt_traversal meant = desc.traversal ? desc.traversal : info.auto_traversal;
        bool query = meant == WT_TRAVERSAL_QUERY, pipeline = meant == WT_TRAVERSAL_PIPELINE;
        wt_device *device;
        wt_status status = wt_device_create(&desc, &device, &test_error);
        if ((query && !info.has_query) || (pipeline && !info.has_pipeline)) {
            assert_fails(status, WT_ERROR_UNSUPPORTED, "use compute");
            continue;
        }
        assert_ok(status);
        assert_int_equal(wt_device_get_traits(device).query, query);
        assert_int_equal(wt_device_get_traits(device).pipeline, pipeline);
        wt_device_destroy(device);
    }
}

// Shows that the other tests' silence means something. The faulty commands are never submitted.
static void validation_notices_a_missing_barrier(void **state) {
    (void)state;
    heard lines = {0};
    wt_device_desc desc = test_device_desc();
    if (!desc.validation) skip();
    desc.log = (wt_log){listen_to, &lines};
    wt_device *device;
    wt_buffer buffer;
    wt_commands *commands;
    assert_ok(wt_device_create(&desc, &device, &test_error));
    assert_ok(wt_buffer_create(device, 64, WT_MEMORY_DEVICE, "words", &buffer, &test_error));
    assert_ok(wt_commands_create(device, &commands, &test_error));
    assert_ok(wt_commands_begin(commands, &test_error));
    wt_commands_fill(commands, &buffer, 0, 32, 1);
    wt_commands_copy(commands, &buffer, 0, &buffer, 32, 32);
    assert_non_null(strstr(lines.last, "READ-AFTER-WRITE"));
    wt_commands_destroy(commands);
    wt_buffer_release(&buffer);
    wt_device_destroy(device);
}

static void an_unseen_nvidia_gpu_gets_advice(void **state) {
    (void)state;
    assert_null(wt_missing_gpu_advice("."));
    scratch_write_text("nvidiactl", "");
    assert_non_null(strstr(wt_missing_gpu_advice("."), "libegl1 and libglvnd0"));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_listed_device_opens_by_index_and_by_name),
                                       cmocka_unit_test(a_wrong_choice_lists_the_right_ones),
                                       scratch_test(an_unseen_nvidia_gpu_gets_advice),
                                       cmocka_unit_test(ray_tracing_is_enabled_only_when_named),
                                       cmocka_unit_test(validation_notices_a_missing_barrier)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

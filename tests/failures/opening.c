// Scenarios for devices: listing and opening them, compiling kernels, and rendering on a group.
#include "failures/rig.h"
#include "failures/scenarios.h"
#include "gpu/background.h"
#include "gpu/group.h"
#include "render/state.h"
#include "render/team_state.h"
#include "wavetrace/vulkan.h"

#include <stdio.h>
#include <string.h>

static void expect_name(const wt_device_info *info) {
    sweep_expect(info->name, strlen(info->name));
}

static void list_and_open(void *context) {
    (void)context;
    wt_device_desc desc = rig_device_desc();
    desc.host_imports = true;
    wt_device *device;
    ATTEMPT(wt_device_create(&desc, &device, error));
    expect_name(wt_device_get_info(device));
    wt_device_destroy(device);
}

static void list_devices(void *context) {
    (void)context;
    wt_device_info best;
    uint32_t count;
    ATTEMPT(wt_device_list(&best, 1, &count, error));
    expect_name(&best);
}

// A device of the application's opens quickly, and has no kernel yet.
static void borrow_and_compile(void *context) {
    (void)context;
    wt_vulkan_handles handles = wt_device_get_vulkan(rig_device());
    wt_device_desc desc = rig_device_desc();
    desc.cache_directory = "cache";
    wt_vulkan_needs *needs;
    ATTEMPT(
        wt_vulkan_needs_create(handles.instance, handles.physical_device, &desc, &needs, error));
    sweep_expect(&needs->extension_count, sizeof needs->extension_count);
    wt_vulkan_needs_destroy(needs);
    wt_device *device;
    ATTEMPT(wt_device_create_on(&handles, &desc, &device, error));
    const wt_kernel_desc descs[] = {{.shader = test_shader_find("gpu_affine")},
                                    {.shader = test_shader_find("gpu_probe.pipeline"),
                                     .miss = test_shader_find("gpu_probe_miss"),
                                     .closest_hit = test_shader_find("gpu_probe_hit")}};
    const wt_kernel *kernels[2];
    wt_kernels_ready(device, descs, 1);
    wt_kernels_settle(device);
    uint32_t count = wt_device_get_traits(device).pipeline ? 2 : 1;
    ATTEMPT(wt_kernels_get(device, descs, count, kernels, error));
    bool ready = wt_kernels_ready(device, descs, count);
    sweep_expect(&ready, sizeof ready);
    wt_device_destroy(device);
}

static void devices(void **state) {
    (void)state;
    rig_device();
    sweep(borrow_and_compile, NULL);
    sweep(list_devices, NULL);
    sweep(list_and_open, NULL);
}

static wt_status open_pair(bool validation, wt_device **device, wt_error *error) {
    wt_device_desc desc = rig_device_desc();
    desc.validation &= validation;
    desc.all_traversals = false;
    char list[64];
    const char *select = desc.select ? desc.select : "cpu";
    if (wt_device_get_info(rig_device())->type != WT_DEVICE_CPU && !desc.select) select = "0";
    snprintf(list, sizeof list, "%s,%s", select, select);
    desc.select = NULL;
    desc.group = (wt_group_desc){.devices = list, .wait = WT_WAIT_ALL};
    STEP(wt_device_create(&desc, device, error));
    wt_status status = wt_group_await(wt_device_group(*device)->members, error);
    if (status != WT_OK) wt_device_destroy(*device);
    return status;
}

static void open_a_group(void *context) {
    (void)context;
    wt_device *device = NULL;
    ATTEMPT(open_pair(false, &device, error)); // the layer is slow to start
    expect_name(wt_device_get_info(device));
    wt_device_destroy(device);
}

static test_stage wide_stage(void) {
    test_stage stage = rig_plain_stage();
    stage.settings.width = 72; // two tiles
    stage.settings.height = 2;
    stage.camera.vertical_fov_radians = 0.02f;
    return stage;
}

static wt_status render_with_backup(rig *r, wt_error *error) {
    char state[1 << 16];
    WT_TRY(rig_commit(r, error));
    assert_true(wt_renderer_state_bytes(r->renderer) <= sizeof state);
    STEP(wt_renderer_state_read(r->renderer, state, error));
    STEP(wt_renderer_state_write(r->renderer, state, 0, error));
    if (r->renderer->team) r->renderer->team->backup.due_ms = 0;
    STEP(wt_renderer_render(r->renderer, RIG_SAMPLES, (wt_progress){0}, error));
    return WT_OK;
}

static void render_on_a_group(void *device) {
    wt_group_member *member = wt_device_group(device)->members;
    member->lost = false;
    rig r = rig_open(wide_stage, device);
    rig_expect(&r, WT_AOV_COLOR, 1e-5f);
    fault_spare(true);
    test_add(&r.stage, test_square(&r.stage), test_lambert(0.2f), scenery_at(0, 0, 1, 0.3));
    fault_spare(false);
    ATTEMPT(render_with_backup(&r, error));
    rig_expect(&r, WT_AOV_COLOR, 1e-5f);
    rig_close(&r);
}

static void groups(void **state) {
    (void)state;
    rig_device();
    sweep_briefly(open_a_group, NULL);
    wt_device *device = NULL;
    assert_ok(open_pair(true, &device, &test_error));
    wt_group_desc *desc = &wt_device_group(device)->desc.group;
    for (desc->transfer = WT_TRANSFER_P2P; desc->transfer <= WT_TRANSFER_STAGED; desc->transfer++) {
        desc->split = desc->transfer == WT_TRANSFER_HOST ? WT_SPLIT_SAMPLE : WT_SPLIT_TILE;
        sweep(render_on_a_group, device);
    }
    wt_device_destroy(device);
}

int run_opening(void) {
    const struct CMUnitTest tests[] = {scratch_test(devices), scratch_test(groups)};
    return cmocka_run_group_tests_name("opening", tests, NULL, NULL);
}

#include "support/group.h"

#include "base/memory.h"
#include "gpu/group.h"
#include "render/renderer.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char said[8192];
static wt_device *primary, *lone;
enum { MEMBERS = 2 };

static void note(void *user, wt_log_level level, const char *message) {
    if (level == WT_LOG_ERROR) test_device_desc().log.write(user, level, message);
    pthread_mutex_lock(&lock);
    snprintf(said + strlen(said), sizeof said - strlen(said), "%s\n", message);
    pthread_mutex_unlock(&lock);
}

const char *test_group_log(void) {
    return said;
}

wt_device *test_group_open(uint32_t count, wt_group_desc group) {
    wt_device_desc desc = test_device_desc();
    char list[256] = "";
    for (uint32_t i = 0; i < count; i++)
        snprintf(list + strlen(list), sizeof list - strlen(list), "%s%s", i ? "," : "",
                 desc.select ? desc.select : "0");
    desc.select = NULL;
    desc.all_traversals = false;
    desc.group = group;
    desc.group.devices = list;
    desc.log.write = note;
    wt_device *device;
    assert_ok(wt_device_create(&desc, &device, &test_error));
    return device;
}

wt_device *test_group_device(uint32_t index) {
    if (!primary) primary = test_group_open(1 + MEMBERS, (wt_group_desc){0});
    if (index == 0) return primary;
    wt_group_member *member = &wt_device_group(primary)->members[index - 1];
    assert_ok(wt_group_await(member, &test_error));
    return member->device;
}

wt_renderer *test_group_renderer(uint32_t count, wt_group_desc desc) {
    for (uint32_t i = 0; i <= MEMBERS; i++) test_group_device(i);
    wt_group *group = wt_device_group(primary);
    for (uint32_t i = 0; i < MEMBERS; i++) {
        group->members[i].told = 0;
        group->members[i].lost = false;
    }
    desc.devices = group->desc.group.devices;
    group->desc.group = desc;
    group->count = count - 1;
    said[0] = '\0';
    wt_renderer *renderer;
    wt_status status = wt_renderer_create(primary, &renderer, &test_error);
    group->count = MEMBERS;
    assert_ok(status);
    return renderer;
}

wt_renderer *test_group_alone(const test_stage *stage) {
    if (!lone) assert_ok(wt_device_share(test_group_device(0), &lone, &test_error));
    wt_renderer *renderer;
    assert_ok(wt_renderer_create(lone, &renderer, &test_error));
    renderer->takes_stints = true;
    test_group_commit(renderer, stage);
    return renderer;
}

void test_group_close(void) {
    wt_device_destroy(lone);
    wt_device_destroy(primary);
    primary = lone = NULL;
}

wt_share test_group_share(const wt_renderer *renderer, uint32_t index) {
    wt_share shares[1 + MEMBERS];
    assert_true(index < wt_renderer_shares(renderer, shares, WT_COUNT(shares)));
    return shares[index];
}

test_stage test_group_stage(void) {
    test_stage stage = test_stage_begin(1);
    stage.settings.width = 203;
    stage.settings.height = 139;
    stage.settings.bounces = 2;
    stage.settings.traversal = WT_TRAVERSAL_COMPUTE;
    test_environment(&stage, 0.5f);
    test_add(&stage, test_square(&stage), test_lambert(0.7f), scenery_at(0, 0, -1, 1.5));
    wt_mesh_id ball = test_ball(&stage, 8, false);
    test_add(&stage, ball, test_lambert(0.3f), scenery_at(-0.7, 0.2, -0.4, 0.6));
    wt_instance_id last = test_add(&stage, ball, test_lambert(0.9f), scenery_at(0.7, 0, 0, 0.5));
    wt_instance_desc moving = *wt_scene_get_instance(stage.scene, last);
    moving.moves = true;
    assert_ok(wt_scene_set_instance(stage.scene, last, &moving, &test_error));
    return stage;
}

void test_group_commit(wt_renderer *renderer, const test_stage *stage) {
    assert_ok(
        wt_renderer_commit(renderer, stage->scene, &stage->camera, &stage->settings, &test_error));
}

void test_group_render(wt_renderer *renderer, uint32_t samples) {
    assert_ok(wt_renderer_render(renderer, samples, (wt_progress){0}, &test_error));
}

wt_image test_group_read(wt_renderer *renderer, wt_aov aov) {
    wt_image image;
    assert_ok(wt_renderer_read(renderer, aov, &image, &test_error));
    return image;
}

void test_group_compare(wt_renderer *expected, wt_renderer *found, wt_aov aov, double tolerance) {
    wt_image wanted = test_group_read(expected, aov), got = test_group_read(found, aov);
    assert_true(test_mean(&wanted, -1) != 0);
    bool agree = tolerance ? scenery_agreement(&wanted, got, tolerance) == 1
                           : scenery_identical(&wanted, got);
    wt_image_release(&wanted);
    test_check_validation();
    if (!agree) fail_msg("output %d differs from one device's\n%s", (int)aov, said);
}

static wt_status pose(void *user, double fraction, wt_camera_desc *camera, wt_error *error) {
    test_stage *stage = user;
    wt_instance_id id =
        wt_scene_instance_at(stage->scene, wt_scene_count(stage->scene).instances - 1);
    wt_instance_desc desc = *wt_scene_get_instance(stage->scene, id);
    desc.transform = scenery_at(0.7, fraction, 0, 0.5);
    *camera = stage->camera;
    return wt_scene_set_instance(stage->scene, id, &desc, error);
}

wt_shutter test_group_shutter(test_stage *stage) {
    return (wt_shutter){pose, stage};
}

// Scenarios for a renderer: commits and edits, outputs, and each way of rendering.
#include "base/memory.h"
#include "failures/rig.h"
#include "failures/scenarios.h"
#include "wavetrace/vulkan.h"
#include "wavetrace/wavetrace.h"

#include <string.h>

static const wt_progress UNHEARD;

static wt_instance_id instance_at(const test_stage *s, uint32_t position) {
    return wt_scene_instance_at(s->scene, position);
}

static wt_status move(test_stage *s, uint32_t position, double x, wt_error *error) {
    wt_instance_desc desc = *wt_scene_get_instance(s->scene, instance_at(s, position));
    desc.transform.m[0][3] = x;
    return wt_scene_set_instance(s->scene, instance_at(s, position), &desc, error);
}

static wt_status bend(test_stage *s, float depth, wt_error *error) {
    wt_mesh_id id = wt_scene_mesh_at(s->scene, 0);
    wt_mesh_desc desc = *wt_scene_get_mesh(s->scene, id);
    float positions[12];
    memcpy(positions, desc.positions, sizeof positions);
    positions[2] = depth;
    desc.positions = positions;
    desc.deforms = s->settings.temporal_denoiser;
    return wt_scene_set_mesh(s->scene, id, &desc, error);
}

// Geometry of each kind that the trees tell apart, with the plainest materials.
static test_stage lively_stage(void) {
    test_stage stage = rig_plain_stage(), *s = &stage;
    stage.settings.merge_budget = 0;
    wt_mesh_id cube = test_cube(s);
    test_add(s, cube, test_lambert(0.5f), scenery_at(-1, 1, 0, 0.4));
    test_add(s, cube, test_lambert(0.6f), scenery_at(-1, -1, 0, 0.4));
    return stage;
}

static test_stage shapely_stage(void) {
    test_stage stage = lively_stage(), *s = &stage;
    test_add(s, test_shape(s, WT_SHAPE_SPHERE), test_lambert(0.5f), scenery_at(1, 1, 0, 0.4));
    return stage;
}

// With all that the host prepares for materials and lights.
static test_stage rich_stage(void) {
    test_stage stage = lively_stage(), *s = &stage;
    stage.settings.light_tree = WT_SWITCH_ON;
    stage.settings.caustics = WT_CAUSTICS_OFF;
    wt_environment_desc sky = *wt_scene_get_environment(s->scene);
    sky.image = scenery_checks(s, 4, (wt_vec4){1, 0.5f, 0.2f, 1}, (wt_vec4){0.2f, 0.5f, 1, 0});
    assert_ok(wt_scene_set_environment(s->scene, &sky, &test_error));
    wt_material_desc lamp = scenery_emitter(3), masked = test_lambert(0.8f);
    lamp.textures[WT_TEXTURE_EMISSIVE].image = sky.image;
    masked.textures[WT_TEXTURE_BASE_COLOR].image = sky.image;
    masked.alpha_mode = WT_ALPHA_MASK;
    test_add(s, test_square(s), lamp, scenery_at(1, 1.2, 0.5, 0.4));
    test_add(s, test_square(s), masked, scenery_at(1, -1, 1, 0.5));
    scenery_add_light(s, scenery_light(WT_LIGHT_POINT, 20, XYZ(-1, 3, 3)));
    scenery_add_light(s, scenery_light(WT_LIGHT_DIRECTIONAL, 1, XYZ(1, 3, 3)));
    scenery_add_light(s, scenery_light(WT_LIGHT_RECTANGLE, 5, XYZ(3, 0, 3)));
    return stage;
}

// So many lights are patched rather than listed again.
static test_stage glowing_stage(void) {
    test_stage stage = rich_stage(), *s = &stage;
    for (int i = 0; i < 9; i++)
        test_add(s, wt_scene_mesh_at(s->scene, 3), scenery_emitter(1), scenery_at(-2, i, 1, 0.2));
    return stage;
}

// The last image changes, and so does the area light.
static void repaint(test_stage *s, bool retyped) {
    wt_image image;
    assert_ok(
        wt_image_allocate(&image, 2, 2, 4, retyped ? WT_PIXEL_U8 : WT_PIXEL_F32, &test_error));
    memset(image.pixels, 0x3f, wt_image_bytes(&image));
    assert_ok(wt_scene_set_image(s->scene, wt_scene_image_at(s->scene, 1), &image, &test_error));
    wt_light_desc light = scenery_light(WT_LIGHT_RECTANGLE, 5, XYZ(2, retyped, 3));
    assert_ok(wt_scene_set_light(s->scene, wt_scene_light_at(s->scene, 2), &light, &test_error));
}

// Returns false past the last edit.
static bool edit(test_stage *s, int turn) {
    wt_material_id id = wt_scene_material_at(s->scene, 1);
    wt_material_desc material = *wt_scene_get_material(s->scene, id);
    if (turn == 0 || turn == 1) {
        assert_ok(move(s, 1, 0.2 * turn, &test_error));
        assert_ok(move(s, 2, -0.5 * turn, &test_error));
        assert_ok(bend(s, 0.3f + 0.3f * (float)turn, &test_error));
    } else if (turn == 2) {
        material.base_color[0] = 0.9f;
        if (wt_scene_count(s->scene).images) {
            material.alpha_mode = WT_ALPHA_MASK;
            material.textures[WT_TEXTURE_BASE_COLOR].image =
                scenery_checks(s, 2, (wt_vec4){1, 1, 1, 1}, (wt_vec4){1, 0, 0, 1});
            assert_ok(move(s, 4, 0.6, &test_error));
        }
        assert_ok(wt_scene_set_material(s->scene, id, &material, &test_error));
        test_add(s, test_ball(s, 8, true), test_lambert(0.4f), scenery_at(0, 1, 1, 0.5));
        assert_ok(wt_scene_remove_instance(s->scene, instance_at(s, 3), &test_error));
    }
    if (turn < 3) return true;
    if (turn > 4 || !wt_scene_count(s->scene).images) return false;
    repaint(s, turn == 4);
    return true;
}

typedef struct variation {
    test_stage (*build)(void);
    wt_traversal traversal;
    wt_edits edits;
} variation;

// A failure makes the next commit start afresh, which rounds differently and, if edits are live,
// has other noise.
static void follow_edits(void *context) {
    const variation *v = context;
    rig r = rig_open(v->build, NULL);
    r.stage.settings.traversal = v->traversal;
    r.stage.settings.edits = v->edits;
    for (int turn = 0, more = true; more; turn++) {
        ATTEMPT(rig_render(&r, error));
        rig_expect(&r, v->edits == WT_EDITS_EXACT ? WT_AOV_COLOR : WT_AOV_ALBEDO, 1e-3f);
        fault_spare(true);
        more = edit(&r.stage, turn);
        fault_spare(false);
    }
    rig_close(&r);
}

static void edits(void **state) {
    (void)state;
    sweep(follow_edits, (&(variation){rich_stage, WT_TRAVERSAL_COMPUTE, WT_EDITS_EXACT}));
}

static void live_edits(void **state) {
    (void)state;
    sweep(follow_edits, (&(variation){glowing_stage, WT_TRAVERSAL_COMPUTE, WT_EDITS_LIVE}));
}

static void driver_traversals(void **state) {
    (void)state;
    const wt_device_info *info = wt_device_get_info(rig_device());
    if (!info->has_query || !info->has_pipeline) skip();
    sweep_briefly(follow_edits, (&(variation){shapely_stage, WT_TRAVERSAL_QUERY, WT_EDITS_EXACT}));
    sweep_briefly(follow_edits,
                  (&(variation){lively_stage, WT_TRAVERSAL_PIPELINE, WT_EDITS_EXACT}));
}

// Renders again first, if the failure before has left the renderer in need of that.
#define ASK(call) ATTEMPT(rig_recover(&r, error) == WT_OK ? (fault_enter(), call) : error->status)

// Uploads wait on the device's handle, so the other renderer's failure may lose them.
static void share_a_handle(void *context) {
    (void)context;
    rig r = rig_open(rig_plain_stage, NULL), other = rig_open(rig_plain_stage, r.device);
    ATTEMPT(rig_commit(&r, error));
    ATTEMPT(rig_render(&other, error));
    rig_close(&other);
    wt_pick pick;
    ASK(wt_renderer_pick(r.renderer, 0.5, 0.5, &pick, error));
    sweep_expect_floats(&pick.depth, 1, 0);
    rig_close(&r);
}

// What the builder of trees has special cases for: a crowd of slivers, triangles of every size,
// and a vast floor.
static test_stage awkward_stage(void) {
    enum { SLIVERS = 300, SHRINKING = 120, TRIANGLES = SLIVERS + SHRINKING };
    static wt_vec3 points[TRIANGLES][3];
    static uint32_t indices[3 * TRIANGLES];
    uint64_t seed = 1;
    for (uint32_t i = 0; i < 3 * TRIANGLES; i++) indices[i] = i;
    for (int i = 0; i < TRIANGLES; i++) {
        double x = i < SLIVERS ? test_random(&seed) : 0, size = i < SLIVERS ? 1 : exp2(SLIVERS - i);
        points[i][0] = XYZ(x - size, -size, 0);
        points[i][1] = XYZ(x + size, size, size);
        points[i][2] = XYZ(x + 1.001 * size, size, size);
    }
    test_stage stage = rig_plain_stage(), *s = &stage;
    const wt_mesh_desc desc = {.vertex_count = 3 * TRIANGLES,
                               .triangle_count = TRIANGLES,
                               .positions = points[0]->at,
                               .indices = indices};
    wt_mesh_id mesh;
    assert_ok(wt_scene_add_mesh(s->scene, &desc, &mesh, &test_error));
    test_add(s, mesh, test_lambert(0.5f), wt_transform_identity());
    test_add(s, test_square(s), test_lambert(0.5f), scenery_at(0, 0, -2, 1e4));
    return stage;
}

static void build_awkward_trees(void *context) {
    (void)context;
    rig r = rig_open(awkward_stage, NULL);
    rig_expect(&r, WT_AOV_DEPTH, 0);
    rig_close(&r);
}

static void trees(void **state) {
    (void)state;
    sweep(build_awkward_trees, NULL);
}

static wt_status advance(void *user, wt_camera_desc *camera, wt_error *error) {
    (void)camera;
    WT_TRY(bend(user, 0.4f, error));
    return move(user, 1, 0.7, error);
}

static wt_status pose(void *user, double fraction, wt_camera_desc *camera, wt_error *error) {
    *camera = ((test_stage *)user)->camera;
    camera->transform.m[1][3] = fraction;
    (void)error;
    return WT_OK;
}

static wt_status read_motion(rig *r, wt_image *image, wt_error *error) {
    test_stage *s = &r->stage;
    STEP(bend(s, 0, error));
    STEP(move(s, 1, 0.5, error));
    WT_TRY(rig_commit(r, error));
    STEP(wt_renderer_read_motion(r->renderer, s->scene, &s->camera, (wt_advance){advance, s}, image,
                                 error));
    return WT_OK;
}

static wt_status expose(rig *r, wt_image *image, wt_error *error) {
    WT_TRY(rig_commit(r, error));
    STEP(wt_renderer_expose(r->renderer, r->stage.scene, (wt_shutter){pose, &r->stage}, 2, UNHEARD,
                            error));
    STEP(wt_renderer_read(r->renderer, WT_AOV_COLOR, image, error));
    return WT_OK;
}

static void show(void *context) {
    const wt_buffer *target = context;
    rig r = rig_open(rig_plain_stage, NULL);
    wt_image image = {0}, radiance = {0};
    ASK(wt_renderer_display(r.renderer, WT_TONEMAP_AGX, 0, &image, error));
    sweep_expect_image(&image, 0);
    float exposure = 0;
    ASK(wt_renderer_meter(r.renderer, &exposure, error));
    sweep_expect_floats(&exposure, 1, 0);
    ASK(wt_renderer_read(r.renderer, WT_AOV_COLOR, &radiance, error));
    ATTEMPT(wt_renderer_display_image(r.renderer, &radiance, NULL, 0, 0, &image, error));
    wt_image_release(&radiance);
    sweep_expect_image(&image, 0);
    memset(target->mapped, 0, target->bytes);
    wt_vulkan_target export = {.format = VK_FORMAT_R8G8B8A8_SRGB,
                               .width = RIG_SIDE,
                               .height = RIG_SIDE,
                               .buffer = target->handle,
                               .finish = true};
    ASK(wt_renderer_export(r.renderer, &export, error));
    sweep_expect(target->mapped, target->bytes);
    rig_expect(&r, WT_AOV_DEPTH, 0);
    ATTEMPT(expose(&r, &image, error));
    sweep_expect_image(&image, 0);
    ATTEMPT(read_motion(&r, &image, error));
    sweep_expect_image(&image, 1e-3f);
    rig_close(&r);
}

static void read_layers(void *context) {
    (void)context;
    rig r = rig_open(rig_plain_stage, NULL);
    wt_render_settings *s = &r.stage.settings;
    s->aovs = 1u << WT_AOV_DIFFUSE | 1u << WT_AOV_CRYPTOMATTE;
    s->transparent = s->variance = s->guides = true;
    s->noise_threshold = 0.01f;
    s->min_samples = RIG_SAMPLES;
    const wt_aov aovs[] = {WT_AOV_DIFFUSE, WT_AOV_VARIANCE, WT_AOV_SAMPLES, WT_AOV_GUIDE_NORMAL};
    for (size_t i = 0; i < WT_COUNT(aovs); i++) rig_expect(&r, aovs[i], 0);
    wt_matte mattes[RIG_SIDE * RIG_SIDE];
    ASK(wt_renderer_read_mattes(r.renderer, WT_AOV_INSTANCE, mattes, error));
    sweep_expect(mattes, sizeof mattes);
    wt_guides guides = {0};
    ASK(wt_renderer_read_guides(r.renderer, &guides, error));
    sweep_expect_image(&guides.albedo, 0);
    wt_guides_release(&guides);
    rig_close(&r);
}

static void outputs(void **state) {
    (void)state;
    wt_buffer target;
    assert_ok(wt_buffer_create(rig_device(), sizeof(uint32_t) * RIG_SIDE * RIG_SIDE,
                               WT_MEMORY_READBACK, "a target", &target, &test_error));
    sweep(share_a_handle, NULL);
    sweep(show, &target);
    wt_buffer_release(&target);
    sweep(read_layers, NULL);
}

// A failure loses what earlier frames have learnt, so the sequence starts again.
static wt_status render_sequence(rig *r, wt_image *image, wt_error *error) {
    test_stage *s = &r->stage;
    bool deforms = s->settings.temporal_denoiser;
    if (deforms) STEP(bend(s, 0, error));
    WT_TRY(s->settings.nrc || s->settings.photons ? rig_commit(r, error) : rig_render(r, error));
    if (deforms) STEP(bend(s, 0.1f, error));
    STEP(wt_renderer_next_frame(r->renderer, s->scene, &s->camera, &s->settings, error));
    STEP(wt_renderer_render(r->renderer, 1, UNHEARD, error));
    wt_queue_fill fill;
    STEP(wt_renderer_queue_fill(r->renderer, &fill, error));
    if (s->settings.debug_view) STEP(wt_renderer_display(r->renderer, 0, 0, image, error));
    if (!s->settings.debug_view) STEP(wt_renderer_read(r->renderer, WT_AOV_COLOR, image, error));
    return WT_OK;
}

static void render_with(void *context) {
    rig r = rig_open(*(test_stage(**)(void))context, NULL);
    wt_image image = {0};
    ATTEMPT(render_sequence(&r, &image, error));
    sweep_expect_image(&image, r.stage.settings.debug_view ? 0 : 1e-3f);
    rig_close(&r);
}

// Defines a test of the plain stage `s` as the statements change it.
#define FEATURE(name, ...)                                                                         \
    static test_stage name##_stage(void) {                                                         \
        test_stage stage = rig_plain_stage(), *s = &stage;                                         \
        __VA_ARGS__;                                                                               \
        return stage;                                                                              \
    }                                                                                              \
    static void name(void **state) {                                                               \
        (void)state;                                                                               \
        test_stage (*build)(void) = name##_stage;                                                  \
        sweep_named(#name, render_with, &build, FAULT_ONCE);                                       \
    }

FEATURE(wavefront, s->settings.schedule = WT_SCHEDULE_WAVEFRONT, s->settings.sort = WT_SORT_MORTON,
        s->settings.dgc_execset = s->settings.time_stages = true)
FEATURE(photons, scenery_add_light(s, scenery_light(WT_LIGHT_POINT, 20, XYZ(-1, 3, 3))),
        test_add(s, test_cube(s), scenery_mirror(), scenery_at(-1, 0, 0, 0.5)),
        s->settings.photons = 64, s->settings.light_tree = WT_SWITCH_OFF,
        scenery_add_light(s, scenery_light(WT_LIGHT_POINT, 9, XYZ(1, 3, 3))))
FEATURE(restir, s->settings.restir = WT_RESTIR_DI, s->settings.debug_view = WT_DEBUG_DIRECT_M)
FEATURE(cache, s->settings.nrc = s->settings.nrc_plain = true, s->settings.nrc_paths = 64,
        s->settings.nrc_warm_up = 1)
FEATURE(realtime, s->settings.temporal_denoiser = true, s->settings.render_scale = 0.5f)
FEATURE(spatial_scaler, s->settings.render_scale = 0.5f)

static wt_status take_views(rig *r, float *pixels, size_t count, wt_error *error) {
    wt_camera_desc cameras[] = {r->stage.camera, r->stage.camera};
    cameras[1].transform.m[0][3] = 1;
    const wt_views_output colors = {WT_AOV_COLOR, pixels, count};
    const wt_views_desc desc = {cameras, WT_COUNT(cameras), 1, &colors, 1, UNHEARD};
    wt_views *views;
    STEP(wt_renderer_start_views(r->renderer, r->stage.scene, &r->stage.settings, &desc, &views,
                                 error));
    wt_status status = wt_views_wait(views, INFINITY, NULL, error);
    wt_views_destroy(views);
    return status;
}

static void render_views(void *context) {
    (void)context;
    rig r = rig_open(rig_plain_stage, NULL);
    float pixels[2 * 3 * RIG_SIDE * RIG_SIDE] = {0};
    ATTEMPT(take_views(&r, pixels, WT_COUNT(pixels), error));
    sweep_expect_floats(pixels, WT_COUNT(pixels), 0);
    rig_close(&r);
}

static void views(void **state) {
    (void)state;
    sweep(render_views, NULL);
}

// The quickest come first, and fail the sites that all have in common.
int run_rendering(void) {
    const struct CMUnitTest tests[] = {scratch_test(outputs),
                                       scratch_test(edits),
                                       scratch_test(live_edits),
                                       scratch_test(trees),
                                       scratch_test(driver_traversals),
                                       scratch_test(wavefront),
                                       scratch_test(photons),
                                       scratch_test(restir),
                                       scratch_test(cache),
                                       scratch_test(realtime),
                                       scratch_test(spatial_scaler),
                                       scratch_test(views)};
    return cmocka_run_group_tests_name("rendering", tests, NULL, NULL);
}

// Scenarios for whole jobs: from a scene file to pictures, batches, merges and fits.
#include "base/memory.h"
#include "failures/rig.h"
#include "failures/scenarios.h"
#include "job/job.h"
#include "support/gltf.h"
#include "wavetrace/wavetrace.h"

#include <stdio.h>
#include <string.h>

static const wt_progress UNHEARD;

// `words` alternate between names and values, and end with null.
static wt_options make_options(wt_command command, const char *const *words) {
    wt_options options = wt_options_defaults(command);
    options.render.width = options.render.height = RIG_SIDE;
    options.render.bounces = 2;
    options.render.pool_size = 1024;
    options.render.traversal = WT_TRAVERSAL_COMPUTE;
    options.render.schedule = WT_SCHEDULE_MEGAKERNEL;
    options.render.edits = WT_EDITS_EXACT;
    options.samples = RIG_SAMPLES;
    options.environment = "0.5,0.5,0.5";
    for (; *words; words += 2)
        assert_ok(wt_options_set(&options, command, words[0], words[1], &test_error));
    return options;
}

#define OPTIONS(command, ...)                                                                      \
    make_options(WT_COMMAND_##command, (const char *[]){__VA_ARGS__, NULL})

// It has the kernels of the plain stage.
static int enter(void **state) {
    int status = gltf_enter(state);
    gltf_triangle();
    FLOATS(2, 0, 0, 1, 0, 0, 1);
    gltf_write("a.glb", "'nodes':[{'mesh':0}],'meshes':[{'primitives':[{'attributes':{'POSITION':0,"
                        "'TEXCOORD_0':1},'material':0}]}]"
                        ",'materials':[{'name':'M','doubleSided':true,'pbrMetallicRoughness':{"
                        "'metallicFactor':0,'baseColorFactor':[0.5,0.5,0.5,1]},"
                        "'extensions':{'KHR_materials_specular':{'specularFactor':0}}}]");
    gltf_write_json("path.json", "[{'look_from':[0,0,3],'look_at':[0,0,0]},"
                                 "{'look_from':[1,0,3],'look_at':[0,0,0]}]");
    gltf_write_json("values.json", "{'materials':{'M':{'base_color':[0.1,0.2,0.3]}}}");
    gltf_write_json("textured.json", "{'materials':{'M':{'base_color_texture':'t.png'}}}");
    gltf_write_pixel("t.png", 200);
    rig_device();
    rig_lends_device = true;
    return status;
}

static int leave(void **state) {
    rig_lends_device = false;
    return gltf_leave(state);
}

static test_stage no_stage(void) {
    return (test_stage){0};
}

static void run_job(void *options) {
    rig r = rig_open(no_stage, NULL);
    wt_job *job;
    wt_job_result result;
    ATTEMPT(wt_job_open("a.glb", options, &job, error));
    expect_scene(wt_asset_scene(wt_job_asset(job)));
    ATTEMPT(wt_job_render(job, r.renderer, UNHEARD, &result, error));
    sweep_expect(&result.frames, sizeof result.frames);
    wt_job_destroy(job);
    rig_close(&r);
}

static void open_job(void *options) {
    wt_job *job;
    ATTEMPT(wt_job_open("a.glb", options, &job, error));
    expect_scene(wt_asset_scene(wt_job_asset(job)));
    sweep_expect(&job->scene_hash, sizeof job->scene_hash);
    wt_job_destroy(job);
}

static void pictures_and_sequences(void **state) {
    (void)state;
    wt_options options =
        OPTIONS(RENDER, "output", "out/a_##.png", "camera-path", "path.json", "overrides",
                "values.json", "write-camera", "true", "exposure", "auto", "aov", "depth,instance");
    sweep(run_job, &options);
    options = OPTIONS(RENDER, "output", "out/a.exr", "aov", "diffuse,cryptomatte,motion,variance",
                      "transparent", "true");
    sweep(run_job, &options);
    options = OPTIONS(RENDER, "output", "out/a.exr", "overrides", "textured.json", "env", "t.png");
    sweep(open_job, &options);
}

static void denoiser(void **state) {
    (void)state;
    if (wt_denoise_check(NULL) != WT_OK) skip();
    wt_options options =
        OPTIONS(RENDER, "output", "out/a_##.png", "camera-path", "path.json", "denoiser", "oidn");
    sweep_briefly(run_job, &options);
}

static wt_status show_live(rig *r, wt_job *job, wt_error *error) {
    float exposure;
    STEP(wt_job_prepare(job, &r->stage.camera, &r->stage.settings, error));
    STEP(wt_renderer_commit(r->renderer, wt_asset_scene(wt_job_asset(job)), &r->stage.camera,
                            &r->stage.settings, error));
    STEP(wt_job_add_samples(job, r->renderer, &r->stage.camera, 1, UNHEARD, error));
    STEP(wt_job_exposure(job, r->renderer, &exposure, error));
    wt_image motion;
    STEP(wt_job_read_motion(job, r->renderer, &motion, error));
    wt_image_release(&motion);
    STEP(wt_job_save(job, r->renderer, "out/a.jpg", exposure, error));
    return WT_OK;
}

static void change_a_job(void *context) {
    (void)context;
    rig r = rig_open(no_stage, NULL);
    const wt_options plain = OPTIONS(RENDER, "output", "out/a.jpg");
    const wt_options changes[] = {OPTIONS(RENDER, "env", "t.png"), OPTIONS(RENDER, "env", "studio"),
                                  plain};
    wt_job *job;
    ATTEMPT(wt_job_open("a.glb", &plain, &job, error));
    for (size_t i = 0; i < WT_COUNT(changes); i++) {
        ATTEMPT(wt_job_change(job, &changes[i], error));
        ATTEMPT(wt_job_pose(job, error));
        expect_scene(wt_asset_scene(wt_job_asset(job)));
    }
    ATTEMPT(show_live(&r, job, error));
    wt_job_destroy(job);
    rig_close(&r);
}

static void live_jobs(void **state) {
    (void)state;
    sweep(change_a_job, NULL);
}

static bool stop_at_once(void *user, double fraction) {
    (void)user;
    return fraction == 0;
}

static wt_status render_file(rig *r, const wt_options *options, wt_progress progress,
                             wt_error *error) {
    wt_job *job;
    wt_job_result result;
    STEP(wt_job_open("a.glb", options, &job, error));
    wt_status status = wt_job_render(job, r->renderer, progress, &result, error);
    wt_job_destroy(job);
    return status == WT_ERROR_CANCELLED && progress.report ? WT_OK : status;
}

static void interrupt_and_resume(void *context) {
    (void)context;
    rig r = rig_open(no_stage, NULL);
    wt_options options = OPTIONS(RENDER, "output", "a.pfm", "checkpoint", "state", "spp", "1");
    remove("state");
    ATTEMPT(render_file(&r, &options, (wt_progress){stop_at_once, NULL}, error));
    options.output = "out/a.pfm";
    options.samples = 2;
    ATTEMPT(render_file(&r, &options, UNHEARD, error));
    rig_close(&r);
}

static void resume_a_sequence(void *context) {
    (void)context;
    rig r = rig_open(no_stage, NULL);
    const wt_options options = OPTIONS(RENDER, "output", "out/a_##.pfm", "checkpoint", "states",
                                       "camera-path", "path.json");
    for (int i = 0; i < 2; i++) ATTEMPT(render_file(&r, &options, UNHEARD, error));
    rig_close(&r);
}

static void checkpoints(void **state) {
    (void)state;
    sweep(resume_a_sequence, NULL);
    sweep(interrupt_and_resume, NULL);
}

static void merge_two(void *output) {
    const wt_options options = OPTIONS(MERGE, "output", output);
    uint64_t samples;
    ATTEMPT(wt_merge((const char *[]){"0.exr", "1.exr"}, 2, &options, &samples, error));
    sweep_expect(&samples, sizeof samples);
}

static void merges(void **state) {
    (void)state;
    rig r = rig_open(no_stage, NULL);
    const wt_options parts[] = {OPTIONS(RENDER, "output", "0.exr"),
                                OPTIONS(RENDER, "output", "1.exr", "sample-offset", "2")};
    for (size_t i = 0; i < WT_COUNT(parts); i++)
        assert_ok(render_file(&r, &parts[i], UNHEARD, &test_error));
    rig_close(&r);
    sweep(merge_two, "out/a.exr");
    sweep(merge_two, "out/a.png");
}

static void keep_error(void *user, wt_log_level level, const char *message) {
    if (level == WT_LOG_ERROR) wt_error_set(user, WT_ERROR_OUT_OF_MEMORY, "%s", message);
}

// A job that fails is told to the log, and the call succeeds.
static wt_status run_batch(const char *devices, wt_batch_counts *counts, wt_error *error) {
    wt_options options = OPTIONS(BATCH, "jobs", "1");
    options.group.devices = devices;
    wt_error told = {0};
    options.load.log = (wt_log){keep_error, &told};
    STEP(wt_batch_run("jobs.jsonl", &options, (wt_batch_observer){0}, counts, error));
    if (!counts->failed) return WT_OK;
    if (!strstr(told.message, "memory") && !strstr(told.message, "VkResult"))
        fault_complain("a job was blamed: %s", told.message);
    *error = told;
    return WT_ERROR_OUT_OF_MEMORY;
}

static void run_batch_twice(void *devices) {
    remove("jobs.jsonl.done");
    for (int i = 0; i < 2; i++) {
        wt_batch_counts counts = {0};
        ATTEMPT(run_batch(devices, &counts, error));
        size_t done = counts.rendered + counts.skipped;
        sweep_expect(&done, sizeof done);
    }
}

static void batches(void **state) {
    (void)state;
    gltf_write_json("jobs.jsonl", "{'scene':'a.glb','output':'out/a_##.pfm','size':[8,8],"
                                  "'camera_path':'path.json','overrides':'values.json'}\n");
    sweep(run_batch_twice, NULL);
    sweep(run_batch_twice, "0,0");
}

// It leaves the scene fitted, so each attempt opens the job again.
static wt_status fit_file(rig *r, const wt_options *options, wt_error *error) {
    const char *view = "0=target.png", *mask = "0=mask.png", *name = "M";
    const char *sky = "environment";
    const wt_fit_request request = {.views = {&view, 1},
                                    .masks = {&mask, 1},
                                    .materials = {&name, 1},
                                    .textures = {&name, 1},
                                    .lights = {&sky, 1}};
    wt_job *job;
    wt_fit_state state;
    STEP(wt_job_open("a.glb", options, &job, error));
    wt_status status = wt_job_fit(job, r->renderer, &request, UNHEARD, &state, error);
    wt_job_destroy(job);
    return status;
}

static void fit_a_file(void *options) {
    rig r = rig_open(no_stage, NULL);
    ATTEMPT(fit_file(&r, options, error));
    rig_close(&r);
}

static wt_status differentiate(rig *r, const wt_gradient_desc *desc, wt_error *error) {
    WT_TRY(rig_recover(r, error));
    STEP(wt_renderer_gradient(r->renderer, r->stage.scene, desc, error));
    return WT_OK;
}

static void take_a_gradient(void *context) {
    (void)context;
    rig r = rig_open(rig_plain_stage, NULL);
    float ones[3 * RIG_SIDE * RIG_SIDE];
    for (size_t i = 0; i < WT_COUNT(ones); i++) ones[i] = 1;
    wt_material_gradient material = {.material = wt_scene_material_at(r.stage.scene, 0),
                                     .parameters = WT_PARAMETER_BASE_COLOR};
    const wt_gradient_desc desc = {.adjoint =
                                       &(wt_image){RIG_SIDE, RIG_SIDE, 3, WT_PIXEL_F32, ones},
                                   .samples = 1,
                                   .materials = &material,
                                   .material_count = 1};
    ATTEMPT(differentiate(&r, &desc, error));
    sweep_expect(material.base_color, sizeof material.base_color);
    rig_close(&r);
}

static void fits(void **state) {
    (void)state;
    uint8_t codes[3 * RIG_SIDE * RIG_SIDE];
    const wt_image image = {RIG_SIDE, RIG_SIDE, 3, WT_PIXEL_U8, codes};
    memset(codes, 100, sizeof codes);
    assert_ok(wt_image_save("target.png", &image, &test_error));
    memset(codes, 255, sizeof codes);
    assert_ok(wt_image_save("mask.png", &image, &test_error));
    wt_options options =
        OPTIONS(FIT, "output", "out/fit.json", "camera-path", "path.json", "steps", "1", "spp", "2",
                "texture-size", "2", "parameters", "roughness", "reduce", "2");
    sweep_briefly(fit_a_file, &options);
    sweep(take_a_gradient, NULL);
}

int run_jobs(void) {
#define JOB_TEST(test) cmocka_unit_test_setup_teardown(test, enter, leave)
    const struct CMUnitTest tests[] = {JOB_TEST(pictures_and_sequences),
                                       JOB_TEST(denoiser),
                                       JOB_TEST(live_jobs),
                                       JOB_TEST(checkpoints),
                                       JOB_TEST(merges),
                                       JOB_TEST(batches),
                                       JOB_TEST(fits)};
    return cmocka_run_group_tests_name("jobs", tests, NULL, NULL);
}

// Choosing a job's environment.
#include "base/transform.h"
#include "job/job.h"
#include "scene/scene.h"
#include "wavetrace/image_file.h"

#include <string.h>
#include <strings.h>

static bool glows(const float color[3]) {
    return wt_vec3_largest(wt_vec3_load(color)) > 0;
}

bool wt_scene_is_lit(const wt_scene *scene) {
    if (scene->lights.count > 0 || glows(scene->environment.color)) return true;
    for (size_t i = 0; scene->cameras.count > 0 && i < scene->instances.count; i++)
        if (scene->materials.items[scene->instances.items[i].material.index].lamp) return true;
    return false;
}

bool wt_environment_is_file(const char *text) {
    double color[3];
    return strcasecmp(text, "none") != 0 && strcasecmp(text, "studio") != 0 &&
           !wt_parse_numbers(text, ",", color, 3);
}

// From the text of --env.
static wt_status make_environment(const char *text, wt_scene *scene, wt_environment_desc *desc,
                                  wt_error *error) {
    *desc = wt_environment_defaults();
    if (strcasecmp(text, "none") == 0) return WT_OK;
    double color[3];
    if (wt_parse_numbers(text, ",", color, 3)) {
        for (int i = 0; i < 3; i++) desc->color[i] = (float)color[i];
        return WT_OK;
    }
    desc->color[0] = desc->color[1] = desc->color[2] = 1;
    wt_image image;
    WT_TRY(strcasecmp(text, "studio") == 0 ? wt_image_studio(&image, error)
                                           : wt_image_load(text, &image, error));
    return wt_scene_add_image(scene, &image, &desc->image, error);
}

wt_status wt_job_light(wt_job *job, wt_error *error) {
    const wt_options *options = &job->options;
    wt_scene *scene = wt_asset_scene(job->asset);
    const char *text = options->environment;
    if (!job->lit_once) {
        job->file_environment = *wt_scene_get_environment(scene);
        job->file_is_lit = wt_scene_is_lit(scene);
        job->lit_once = true;
    }
    if (!text) {
        bool lit = job->file_is_lit;
        if (!lit) text = "studio";
        wt_log_write(
            options->load.log, WT_LOG_NOTICE, "%s",
            lit ? "a lit scene: using only its own light (--env adds an environment)"
                : "a model with no light: using the studio environment (--env changes it)");
    }
    wt_environment_desc desc = job->file_environment;
    if (text) WT_TRY(wt_error_context(error, make_environment(text, scene, &desc, error), "--env"));
    wt_image_id replaced = job->environment.image;
    job->environment = desc;
    WT_TRY(wt_job_turn_environment(job, error));
    bool own = replaced.generation &&
               memcmp(&replaced, &job->file_environment.image, sizeof replaced) != 0;
    return own ? wt_scene_remove_image(scene, replaced, error) : WT_OK;
}

wt_status wt_job_turn_environment(wt_job *job, wt_error *error) {
    const wt_options *options = &job->options;
    wt_environment_desc desc = job->environment;
    for (int i = 0; i < 3; i++) desc.color[i] *= (float)options->environment_intensity;
    double angle = options->environment_rotation_degrees * (WT_PI / 180);
    wt_transform turn = {
        {{cos(angle), 0, sin(angle), 0}, {0, 1, 0, 0}, {-sin(angle), 0, cos(angle), 0}}};
    desc.rotation = wt_transform_multiply(&turn, &desc.rotation);
    return wt_scene_set_environment(wt_asset_scene(job->asset), &desc, error);
}

// Times live edits through the public API.
//
//     bench_edits [--seconds S] [--bounces N] [--schedule N] [--persistent N] [--edits N] [--views
//     N] CASE...
//
// A CASE is `crowd:MATERIALS:INSTANCES`, for the host's cost of each kind of edit in a generated
// scene, or a scene file, for the rate of edit, render and read back at 256x256 and 1 sample.
#include "common.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SIDE = 256, MOST_TURNS = 1 << 16, VIEWS = 64, LAMP_MATERIAL = 1, MOST_LAMPS = 2000 };

static wt_renderer *renderer;
static wt_scene *scene;
static wt_camera_desc camera;
static wt_render_settings settings;
static double seconds = 0.5;
static bool with_views = true;

static double now_us(void) {
    return 1e3 * now_ms();
}

#define EDIT(kind, position, change)                                                               \
    do {                                                                                           \
        wt_##kind##_id id = wt_scene_##kind##_at(scene, position);                                 \
        wt_##kind##_desc desc = *wt_scene_get_##kind(scene, id);                                   \
        change;                                                                                    \
        require(wt_scene_set_##kind(scene, id, &desc, &error));                                    \
    } while (0)

static float wobble(uint32_t turn) {
    return 0.5f + 0.3f * sinf((float)turn);
}

static uint32_t scattered(uint32_t turn, uint32_t count) {
    return (uint32_t)((turn + 1ull) * 2654435761u % count);
}

static void edit_colour(uint32_t turn) {
    EDIT(material, scattered(turn, wt_scene_count(scene).materials),
         desc.base_color[0] = wobble(turn));
}

static void edit_emission(uint32_t turn) {
    EDIT(material, LAMP_MATERIAL, desc.emission[0] = 9 * wobble(turn));
}

static void edit_alpha(uint32_t turn) {
    EDIT(material, 0, desc.alpha_mode = WT_ALPHA_BLEND; desc.base_color[3] = wobble(turn));
}

static void move_light(uint32_t turn) {
    EDIT(light, 0, desc.transform.m[0][3] = wobble(turn));
}

static void move_one(uint32_t turn) {
    EDIT(instance, 0, desc.transform.m[1][3] = wobble(turn));
}

static void hide_one(uint32_t turn) {
    EDIT(instance, scattered(turn / 2, wt_scene_count(scene).instances / 2) * 2,
         desc.visible = turn % 2);
}

static void add_or_remove(uint32_t turn) {
    static wt_instance_id added;
    wt_instance_desc desc = *wt_scene_get_instance(scene, wt_scene_instance_at(scene, 0));
    desc.transform.m[1][3] = 2 + wobble(turn);
    require(wt_scene_get_instance(scene, added)
                ? wt_scene_remove_instance(scene, added, &error)
                : wt_scene_add_instance(scene, &desc, &added, &error));
}

static void move_all(uint32_t turn) {
    for (uint32_t i = 0, count = wt_scene_count(scene).instances; i < count; i++)
        if (i % 2 == 0 || i > 2 * MOST_LAMPS)
            EDIT(instance, i, desc.transform.m[1][3] = wobble(turn));
}

static int compare(const void *a, const void *b) {
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

static double quantile(double *values, uint32_t count, double share) {
    qsort(values, count, sizeof *values, compare);
    return values[(uint32_t)(share * (count - 1))];
}

typedef struct turn_times {
    double edit, commit, render, read; // microseconds
} turn_times;

static turn_times take_turn(void (*edit)(uint32_t turn)) {
    static uint32_t turn;
    wt_image picture;
    double start = now_us();
    edit(turn++);
    double edited = now_us();
    require(wt_renderer_commit(renderer, scene, &camera, &settings, &error));
    double committed = now_us();
    require(wt_renderer_render(renderer, 1, (wt_progress){0}, &error));
    double rendered = now_us();
    require(wt_renderer_read(renderer, WT_AOV_COLOR, &picture, &error));
    wt_image_release(&picture);
    settings.seed++;
    return (turn_times){edited - start, committed - edited, rendered - committed,
                        now_us() - rendered};
}

static void measure(const char *name, void (*edit)(uint32_t turn)) {
    static double hosts[MOST_TURNS];
    require(wt_renderer_commit(renderer, scene, &camera, &settings, &error));
    double first = now_us(), longest = 0;
    // Until the specialised kernels have taken over, and the clocks are up.
    for (int turn = 0;
         turn < 3 || wt_renderer_stats(renderer).standing_in || now_us() - first < seconds * 3e5;
         turn++)
        longest = fmax(longest, take_turn(edit).commit);
    turn_times sum = {0};
    double start = now_us(), gpu_ms = 0, bytes = 0;
    uint32_t count = 0;
    do {
        turn_times t = take_turn(edit);
        sum = (turn_times){sum.edit + t.edit, sum.commit + t.commit, sum.render + t.render,
                           sum.read + t.read};
        hosts[count++] = t.edit + t.commit;
        wt_render_stats stats = wt_renderer_stats(renderer);
        gpu_ms += stats.render_ms;
        bytes += (double)stats.uploaded_bytes;
    } while (count < MOST_TURNS && now_us() - start < seconds * 1e6);
    double rate = count * 1e6 / (now_us() - start);
    printf("  %-11s host %7.1f us (99%% %7.1f, at first %.0f) %7.0f B %6.0f/s: edit %.1f commit "
           "%.1f render %.0f (GPU %.0f) read %.0f\n",
           name, quantile(hosts, count, 0.5), quantile(hosts, count, 0.99), longest, bytes / count,
           rate, sum.edit / count, sum.commit / count, sum.render / count, 1e3 * gpu_ms / count,
           sum.read / count);
}

static void measure_views(void) {
    wt_render_settings own = settings;
    own.schedule = WT_SCHEDULE_AUTO;
    own.persistent = WT_SWITCH_AUTO;
    static float pixels[VIEWS * SIDE * SIDE * 3];
    wt_camera_desc cameras[VIEWS];
    for (uint32_t i = 0; i < VIEWS; i++) {
        cameras[i] = camera;
        cameras[i].transform.m[0][3] += 0.05 * wobble(i);
    }
    wt_views_output color = {WT_AOV_COLOR, pixels, sizeof pixels / sizeof *pixels};
    wt_views_desc desc = {.cameras = cameras,
                          .camera_count = VIEWS,
                          .samples = 1,
                          .outputs = &color,
                          .output_count = 1};
    double start = 0;
    uint32_t turns = 0;
    for (; turns < 2 || now_us() - start < seconds * 5e5; turns++) {
        wt_views *views;
        if (turns == 1) start = now_us();
        if (turns) edit_colour(turns);
        require(wt_renderer_start_views(renderer, scene, &own, &desc, &views, &error));
        require(wt_views_wait(views, INFINITY, NULL, &error));
        wt_views_destroy(views);
    }
    printf("  %d views an edit: %.0f views/s\n", VIEWS,
           (turns - 1) * VIEWS * 1e6 / (now_us() - start));
}

// Pyramids on a square field. Every other one of the first is a lamp, if there are `lamps`.
static void build_crowd(uint32_t materials, uint32_t instances, uint32_t lamps) {
    wt_mesh_desc pyramid = {.vertex_count = 5,
                            .triangle_count = 4,
                            .positions = (float[]){0, 1, 0, -1, 0, -1, -1, 0, 1, 1, 0, 1, 1, 0, -1},
                            .indices = (uint32_t[]){0, 1, 2, 0, 2, 3, 0, 3, 4, 0, 4, 1}};
    wt_instance_desc instance = wt_instance_defaults();
    require(wt_scene_create(&scene, &error));
    require(wt_scene_add_mesh(scene, &pyramid, &instance.mesh, &error));
    for (uint32_t i = 0; i < materials; i++) {
        wt_material_desc material = wt_material_defaults();
        material.metallic = 0;
        material.base_color[1] = material.base_color[2] = wobble(i);
        material.emission[0] = i == LAMP_MATERIAL ? 5 : 0;
        require(wt_scene_add_material(scene, &material, NULL, &error));
    }
    uint32_t side = (uint32_t)ceil(sqrt(instances));
    for (uint32_t i = 0; i < instances; i++) {
        uint32_t material = i % materials == LAMP_MATERIAL ? 0 : i % materials, row = i / side;
        instance.material =
            wt_scene_material_at(scene, i % 2 && i < 2 * lamps ? LAMP_MATERIAL : material);
        instance.transform.m[0][3] = 3.0 * (i % side);
        instance.transform.m[2][3] = 3.0 * row;
        require(wt_scene_add_instance(scene, &instance, NULL, &error));
    }
    wt_light_desc light = wt_light_defaults();
    light.type = WT_LIGHT_POINT;
    light.transform.m[1][3] = 9;
    require(wt_scene_add_light(scene, &light, NULL, &error));
    camera = wt_camera_defaults();
    camera.transform = wt_transform_look_at((double[]){-9, 20, -9}, (double[]){9, 0, 9});
}

static void run_crowd(const char *text) {
    char *rest;
    uint32_t materials = (uint32_t)strtoul(text, &rest, 10);
    uint32_t instances = *rest ? (uint32_t)strtoul(rest + 1, NULL, 10) : 0;
    if (materials < 2 || instances < 4) {
        fprintf(stderr, "a crowd needs 2 materials and 4 instances\n");
        exit(2);
    }
    build_crowd(materials, instances, (uint32_t)fmin(instances / 50.0 + 1, MOST_LAMPS));
    measure("colour", edit_colour);
    measure("emission", edit_emission);
    measure("move light", move_light);
    measure("alpha", edit_alpha);
    measure("move one", move_one);
    measure("hide one", hide_one);
    measure("add, remove", add_or_remove);
    if (instances <= 100000) measure("move all", move_all);
    wt_scene_destroy(scene);
}

static void run_file(const char *path) {
    wt_asset *asset;
    require(wt_asset_open(path, NULL, &asset, &error));
    scene = wt_asset_scene(asset);
    const wt_camera_desc *own = wt_scene_get_camera(scene, wt_scene_camera_at(scene, 0));
    camera = own ? *own : wt_camera_defaults();
    measure("colour", edit_colour);
    if (with_views) measure_views();
    wt_asset_destroy(asset);
}

int main(int argc, char **argv) {
    setvbuf(stdout, NULL, _IOLBF, 0); // a run that is stopped keeps its figures
    wt_device *device;
    wt_device_desc best = wt_device_defaults();
    require(wt_device_create(&best, &device, &error));
    require(wt_renderer_create(device, &renderer, &error));
    puts(wt_device_get_info(device)->name);
    settings = wt_render_defaults();
    settings.width = settings.height = SIDE;
    for (int i = 1; i < argc; i++) {
        double value = i + 1 < argc ? strtod(argv[i + 1], NULL) : 0;
        if (strcmp(argv[i], "--seconds") == 0) {
            seconds = value, i++;
        } else if (strcmp(argv[i], "--bounces") == 0) {
            settings.bounces = (uint32_t)value, i++;
        } else if (strcmp(argv[i], "--schedule") == 0) {
            settings.schedule = (wt_schedule)value, i++;
        } else if (strcmp(argv[i], "--edits") == 0) {
            settings.edits = (wt_edits)value, i++;
        } else if (strcmp(argv[i], "--views") == 0) {
            with_views = value > 0, i++;
        } else if (strcmp(argv[i], "--persistent") == 0) {
            settings.persistent = (wt_switch)value, i++;
        } else {
            const char *slash = strrchr(argv[i], '/');
            printf("%s, %u bounces\n", slash ? slash + 1 : argv[i], settings.bounces);
            strncmp(argv[i], "crowd:", 6) == 0 ? run_crowd(argv[i] + 6) : run_file(argv[i]);
        }
    }
    wt_renderer_destroy(renderer);
    wt_device_destroy(device);
    return 0;
}

// The table of options, and their defaults. A new option is a field and one row.
#include "base/memory.h"
#include "wavetrace/fit.h"
#include "wavetrace/options.h"

#include <math.h>
#include <string.h>

enum {
    ONE_JOB = WT_COMMAND_RENDER,
    BATCH = WT_COMMAND_BATCH,
    VIEW = WT_COMMAND_VIEW,
    HEADLESS = ONE_JOB | BATCH, // on `batch`'s command line, the default for every job
    RENDER = HEADLESS | VIEW,
    MERGE = WT_COMMAND_MERGE,
    BENCH = WT_COMMAND_BENCH,
    TRACE = RENDER | BENCH,
    FIT = WT_COMMAND_FIT,
    LOAD = TRACE | FIT | WT_COMMAND_INFO,
    LIST = WT_COMMAND_INFO | WT_COMMAND_DEVICES,
};

#define FAR 1e18
#define ANY UINT32_MAX

// clang-format off
#define AT(field) .offset = offsetof(wt_options, field)
#define FLAG(field) .type = WT_OPTION_FLAG, AT(field)
#define TEXT(field, shown) .type = WT_OPTION_TEXT, AT(field), .value_name = shown
#define CHOICE(field, words) .type = WT_OPTION_CHOICE, AT(field), .choices = words
#define CHOICES(field, words) .type = WT_OPTION_CHOICES, AT(field), .choices = words
#define VALUE(kind, field, shown, low, high) \
    .type = kind, AT(field), .value_name = shown, .lowest = low, .highest = high
#define NUMBER(field, shown, low, high) \
    VALUE(_Generic((wt_options){0}.field, uint32_t: WT_OPTION_INTEGER, float: WT_OPTION_FLOAT, \
                   double: WT_OPTION_DOUBLE), field, shown, low, high)
#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define ROW(name, group, commands, value, help) {name, WT_GROUP_##group, commands, help, value}

// Each list of words is in the order of its enum.
#define AOVS WORDS("color", "depth", "normal", "distance", "position", "geometric-normal", \
                   "albedo", "roughness", "metallic", "uv", "instance", "material", "motion", \
                   "variance", "samples", "guide-albedo", "guide-normal", "alpha", "diffuse", \
                   "specular", "emission", "cryptomatte")
#define DEBUG_VIEWS WORDS("none", "archetype", "traversal-cost", "path-length", "direct-m", \
                          "direct-weight", "light", "indirect-m", "indirect-weight", "coverage", \
                          "cache")
#define RESTIR_MODES CHOICE(render.restir, WORDS("off", "di", "gi", "pt")), .implied = "pt"
#define DENOISERS WORDS("none", "oidn", "temporal")
#define CAUSTICS CHOICE(render.caustics, WORDS("off", "auto", "on")), .implied = "on"
#define SWITCH WORDS("auto", "off", "on")
#define TRAVERSALS WORDS("auto", "query", "pipeline", "compute")
#define SORTS WORDS("auto", "none", "material", "morton", "id")
#define SCHEDULES WORDS("auto", "wavefront", "megakernel")

static const wt_option table[] = {
    ROW("output", OUTPUT, ONE_JOB | MERGE, TEXT(output, "FILE"),
        "The picture: .png, .jpg, .exr or .pfm"),
    ROW("aov", OUTPUT, RENDER, CHOICES(render.aovs, AOVS),
        "Further outputs: layers of an EXR, else files beside the picture"),
    ROW("transparent", OUTPUT, RENDER, FLAG(render.transparent),
        "Hide the background, which still gives light, and write alpha"),
    ROW("shadow-catcher", OUTPUT, RENDER, FLAG(render.shadow_catcher),
        "Keep the shadows on an unseen ground, as alpha; turns on --transparent"),
    ROW("ground-height", OUTPUT, RENDER, NUMBER(render.ground_height, "Y", -FAR, FAR),
        "Of that ground; by default the scene's lowest point"),
    ROW("half", OUTPUT, RENDER | MERGE, FLAG(half), "Store an EXR's colours as 16-bit floats"),
    ROW("write-camera", OUTPUT, RENDER, FLAG(write_camera),
        "Write OpenCV's intrinsics and extrinsics beside the picture"),
    ROW("denoiser", OUTPUT, RENDER, CHOICE(denoiser, DENOISERS),
        "Remove noise with Open Image Denoise, or on the GPU over time (biased)"),
    ROW("tonemap", OUTPUT, RENDER | MERGE, CHOICE(tonemap, WORDS("neutral", "aces", "agx", "none")),
        "The tone map of PNG and JPEG pictures"),
    ROW("exposure", OUTPUT, RENDER | MERGE,
        VALUE(WT_OPTION_EXPOSURE, exposure, "EV|auto", -WT_MAX_EXPOSURE, WT_MAX_EXPOSURE),
        "Stops to brighten PNG and JPEG by; auto with lights in candela or lux, else 0"),
    ROW("debug-view", OUTPUT, RENDER, CHOICE(render.debug_view, DEBUG_VIEWS),
        "Show this in false colours, in place of a PNG or JPEG picture"),
    ROW("frames", OUTPUT, HEADLESS, VALUE(WT_OPTION_FRAMES, frames, "A:B", 0, 9999999),
        "Render frames A to B; the number replaces #### in the output's name"),
    ROW("fps", OUTPUT, RENDER, NUMBER(fps, "N", 1e-3, 1e6),
        "Frames a second: frame F shows the time F / N"),
    ROW("stats", OUTPUT, ONE_JOB, TEXT(stats, "FILE.json"),
        "Write counts, times and memory"),
    ROW("json", OUTPUT, LIST, FLAG(json), "Print JSON"),
    ROW("json", OUTPUT, BENCH, TEXT(report, "FILE"), "Also write the results as JSON"),
    ROW("quiet", OUTPUT, TRACE | MERGE | FIT, FLAG(quiet), "Say only what goes wrong"),

    ROW("scene", SCENE, LOAD, TEXT(load.scene, "NAME|INDEX"), "Which of the file's scenes"),
    ROW("variant", SCENE, LOAD, TEXT(load.variant, "NAME|INDEX|PRIM:SET=NAME"),
        "A material variant; in USD a prim's variant, and it may be repeated"),
    ROW("subdivision", SCENE, LOAD, NUMBER(load.subdivision, "N", 0, WT_MAX_SUBDIVISION),
        "Levels for USD's subdivision surfaces; by default up to 3, as their size allows"),
    ROW("animation", SCENE, LOAD, TEXT(load.animation, "NAME|INDEX"),
        "Play only this animation"),
    ROW("time", SCENE, LOAD, NUMBER(load.time, "SECONDS", -FAR, FAR), "Pose the animations"),
    ROW("overrides", SCENE, TRACE | FIT, TEXT(overrides, "FILE.json"),
        "Replace values of materials, lights and objects, as `fit` writes them"),
    ROW("asset-root", SCENE, LOAD, TEXT(load.asset_root, "DIR"),
        "Allow the scene every file under DIR, and no other"),
    ROW("allow-missing", SCENE, LOAD, FLAG(load.allow_missing),
        "Go on without a missing texture or material file"),
    ROW("strict", SCENE, LOAD, FLAG(load.strict), "Fail if anything in the file is ignored"),

    ROW("env", LIGHTING, TRACE | FIT, TEXT(environment, "FILE|R,G,B|studio|none"),
        "The environment; studio for a model with no light of its own"),
    ROW("env-rotation", LIGHTING, TRACE | FIT, NUMBER(environment_rotation_degrees, "DEGREES", -1e6, 1e6),
        "Turn the environment about +Y, counter-clockwise from above"),
    ROW("env-intensity", LIGHTING, TRACE | FIT, NUMBER(environment_intensity, "X", 0, FAR),
        "Multiply the environment"),

    ROW("size", CAMERA, TRACE | FIT, VALUE(WT_OPTION_SIZE, render.width, "WxH", 1, WT_MAX_PICTURE_SIDE),
        "Pixels; keeps the camera's vertical field"),
    ROW("camera", CAMERA, TRACE, TEXT(camera, "NAME|INDEX"),
        "Which of the file's cameras; the first by default"),
    ROW("look-from", CAMERA, TRACE | FIT, VALUE(WT_OPTION_POINT, look_from, "X,Y,Z", -FAR, FAR),
        "Where the camera stands"),
    ROW("look-at", CAMERA, TRACE | FIT, VALUE(WT_OPTION_POINT, look_at, "X,Y,Z", -FAR, FAR),
        "What it looks at; the scene's centre if only --look-from is given"),
    ROW("fov", CAMERA, TRACE | FIT, NUMBER(fov_degrees, "DEGREES", 1e-3, 179.9),
        "The vertical field of view"),
    ROW("intrinsics", CAMERA, TRACE | FIT, TEXT(intrinsics, "FX,FY,CX,CY"),
        "OpenCV's camera matrix, in the pixels of --size"),
    ROW("extrinsics", CAMERA, TRACE | FIT, TEXT(extrinsics, "12 NUMBERS"),
        "OpenCV's [R | t] from the world to the camera, row by row"),
    ROW("camera-path", CAMERA, HEADLESS | FIT, TEXT(camera_path, "FILE.json"),
        "Render each of the file's views; its number replaces #### in the output's name"),
    ROW("turntable", CAMERA, HEADLESS, NUMBER(turntable, "N", 0, 1000000),
        "Render N views from all round what the camera looks at"),
    ROW("orthographic", CAMERA, TRACE | FIT, FLAG(orthographic), "Use parallel rays"),
    ROW("view-height", CAMERA, TRACE | FIT, NUMBER(view_height, "METRES", 1e-18, FAR),
        "The height of an orthographic view; turns on --orthographic"),
    ROW("aperture-radius", CAMERA, TRACE | FIT, NUMBER(aperture_radius, "METRES", 0, FAR),
        "The radius of a thin lens; 0 is a pinhole"),
    ROW("focus-distance", CAMERA, TRACE | FIT, NUMBER(focus_distance, "METRES", 1e-18, FAR),
        "Along the camera's axis; by default to what it looks at"),
    ROW("shutter", CAMERA, RENDER, NUMBER(shutter_seconds, "SECONDS", 0, FAR),
        "Motion blur: how long the shutter is open, centred on the frame's time"),

    ROW("preset", SAMPLING, TRACE, CHOICE(preset, WORDS("none", "realtime")),
        "Settings for 60 frames a second (biased); other options override them"),
    ROW("spp", SAMPLING, TRACE, NUMBER(samples, "N", 1, ANY), "Samples a pixel"),
    ROW("noise-threshold", SAMPLING, RENDER, NUMBER(render.noise_threshold, "X", 0, 1),
        "Sample adaptively until the relative error is X, or --spp is reached; 0 is off"),
    ROW("min-spp", SAMPLING, RENDER, NUMBER(render.min_samples, "N", 0, 1u << 31),
        "Samples before a region may stop; 0 follows the threshold"),
    ROW("time-limit", SAMPLING, RENDER, NUMBER(time_limit, "SECONDS", 1e-3, 1e9),
        "Stop sampling a picture after this long, even short of --spp"),
    ROW("checkpoint", SAMPLING, ONE_JOB, TEXT(checkpoint, "FILE"),
        "Keep the samples so far in this file, or a sequence in this folder, and go on from it"),
    ROW("checkpoint-interval", SAMPLING, HEADLESS, NUMBER(checkpoint_seconds, "SECONDS", 0, 1e9),
        "Between saves; Ctrl-C, SIGTERM and the end also save"),
    ROW("warm-up", SAMPLING, HEADLESS, NUMBER(warm_up_frames, "N", 0, 1000000),
        "Frames of history to render before the first that is saved"),
    ROW("render-scale", SAMPLING, TRACE, NUMBER(render.render_scale, "X", WT_MIN_RENDER_SCALE, 1),
        "Trace this share of each side of the picture, and enlarge it"),
    ROW("scaler", SAMPLING, TRACE, CHOICE(render.scaler, WORDS("auto", "spatial", "temporal")),
        "Enlarge one frame, or jittered frames; temporal with --denoiser temporal"),
    ROW("ray-budget", SAMPLING, TRACE, NUMBER(render.ray_budget, "RAYS", 0, 1e6),
        "With a temporal filter, lower the render scale to this many rays a pixel; 0 is off"),
    ROW("sharpness", SAMPLING, TRACE, NUMBER(render.sharpness, "X", 0, 1),
        "How much the temporal scaler sharpens"),
    ROW("denoiser", SAMPLING, BENCH, CHOICE(denoiser, DENOISERS),
        "With temporal, time the denoiser too"),
    ROW("bounces", SAMPLING, TRACE | FIT, NUMBER(render.bounces, "N", 0, WT_MAX_BOUNCES),
        "Scattering events: 0 shows emitters only, 1 is direct light"),
    ROW("roulette-start", SAMPLING, TRACE | FIT, NUMBER(render.roulette_start, "N", 1, ANY),
        "The first bounce that Russian roulette may end"),
    ROW("seed", SAMPLING, TRACE | FIT, NUMBER(render.seed, "N", 0, ANY), "Another seed, other noise"),
    ROW("sample-offset", SAMPLING, TRACE, NUMBER(render.sample_offset, "N", 0, ANY),
        "The index of the first sample"),
    ROW("caustics", SAMPLING, TRACE | FIT, CAUSTICS,
        "Trace photons from all lights; auto only from point, spot and sun lights"),
    ROW("photons", SAMPLING, TRACE | FIT, NUMBER(render.photons, "N", 0, WT_MAX_PHOTONS),
        "Photons a sample; 0 follows the picture"),
    ROW("light-tree", SAMPLING, TRACE | FIT, CHOICE(render.light_tree, SWITCH),
        "Choose lights by a tree, not by power alone"),
    ROW("light-candidates", SAMPLING, TRACE,
        NUMBER(render.light_candidates, "N", 0, WT_MAX_LIGHT_CANDIDATES),
        "Choose each light sample from N, by what they would add"),
    ROW("estimator", SAMPLING, TRACE, CHOICE(render.estimator, WORDS("mis", "light", "bsdf")),
        "Find light by sampling the lights, the BSDF or both"),
    ROW("restir", SAMPLING, TRACE, RESTIR_MODES,
        "Reuse light across frames and pixels: direct, indirect too, or whole paths; alone, pt"),
    ROW("restir-m-cap", SAMPLING, TRACE, NUMBER(render.restir_m_cap, "N", 0, WT_MAX_RESTIR_M_CAP),
        "The most frames that a pixel's history counts for; 0 keeps none"),
    ROW("restir-candidates", SAMPLING, TRACE,
        NUMBER(render.restir_candidates, "N", 1, WT_MAX_RESTIR_CANDIDATES),
        "Lights that a pixel draws in a frame"),
    ROW("restir-taps", SAMPLING, TRACE, NUMBER(render.restir_taps, "N", 0, WT_MAX_RESTIR_TAPS),
        "Nearby pixels that a pixel reuses"),
    ROW("restir-lag", SAMPLING, TRACE, NUMBER(render.restir_lag, "N", 0, WT_MAX_RESTIR_M_CAP),
        "Frames that indirect light may lag behind moving objects (biased)"),
    ROW("indirect-clamp", SAMPLING, TRACE, NUMBER(render.indirect_clamp, "X", 0, FAR),
        "Limit each sample's indirect light (biased); 0 is off"),
    ROW("clamp-mode", SAMPLING, TRACE, CHOICE(render.clamp_mode, WORDS("fixed", "distance")),
        "Whether the limit falls with the distance to the light's source"),
    ROW("normal-maps", SAMPLING, TRACE | FIT, CHOICE(render.normal_maps, WORDS("all", "primary")),
        "With primary, none after a diffuse bounce (biased)"),
    ROW("nrc", SAMPLING, TRACE, FLAG(render.nrc),
        "End paths early in a neural radiance cache, which learns as it renders (biased)"),
    ROW("nrc-footprint", SAMPLING, TRACE, NUMBER(render.nrc_footprint, "X", 0, 1e6),
        "How wide a path must have spread to end there; more is less bias and more noise"),
    ROW("nrc-paths", SAMPLING, TRACE, NUMBER(render.nrc_paths, "N", 0, WT_MAX_NRC_PATHS),
        "Training paths for each frame or pass; 0 follows the device"),
    ROW("nrc-warm-up", SAMPLING, TRACE, NUMBER(render.nrc_warm_up, "N", 0, 1000000),
        "Rounds of training before the first sample; 0 follows the device"),

    ROW("traversal", SPEED, RENDER | FIT, CHOICE(render.traversal, TRAVERSALS),
        "Ray query, the ray-tracing pipeline or wavetrace's own BVH"),
    ROW("traversal", SPEED, BENCH, CHOICES(traversals, TRAVERSALS),
        "The traversals to time; all that the device has by default"),
    ROW("schedule", SPEED, RENDER | FIT, CHOICE(render.schedule, SCHEDULES),
        "Stages over queues, or one kernel for a whole path"),
    ROW("schedule", SPEED, BENCH, CHOICES(schedules, SCHEDULES), "The schedules to time"),
    ROW("sort", SPEED, TRACE, CHOICE(render.sort, SORTS),
        "How the wavefront schedule orders hits before it shades them"),
    ROW("merge-cheap", SPEED, TRACE, CHOICE(render.merge_cheap, SWITCH),
        "With sorting, one kernel shades the cheap archetypes and the misses"),
    ROW("dgc-execset", SPEED, TRACE, FLAG(render.dgc_execset),
        "Launch the archetypes' kernels by device-generated commands, if it can"),
    ROW("octant-queues", SPEED, TRACE, FLAG(render.octant_queues),
        "Bin secondary rays by their direction's octant as they are emitted"),
    ROW("sort-origins", SPEED, TRACE, FLAG(render.sort_origins),
        "Sort secondary rays by octant and by origin before they are traced"),
    ROW("fuse-primary", SPEED, TRACE, CHOICE(render.fuse_primary, SWITCH),
        "One kernel generates, intersects and shades camera rays"),
    ROW("fuse-bounce", SPEED, TRACE, CHOICE(render.fuse_bounce, SWITCH),
        "The shade kernel finds its own hits; only with --sort none"),
    ROW("inline-shadows", SPEED, TRACE, CHOICE(render.inline_shadows, SWITCH),
        "Shade kernels trace their own shadow rays, and queue none"),
    ROW("refill", SPEED, TRACE, CHOICE(render.refill, SWITCH),
        "New paths take the room of those that end"),
    ROW("overlap-tails", SPEED, TRACE, CHOICE(render.overlap_tails, SWITCH),
        "A batch's last paths run beside the next batch"),
    ROW("persistent", SPEED, TRACE, CHOICE(render.persistent, SWITCH),
        "A lane that has finished its ray or path takes the next"),
    ROW("wavefront-depth", SPEED, TRACE, NUMBER(render.wavefront_depth, "N", 0, 16),
        "Segments before a megakernel takes a path over; 0 follows the scene"),
    ROW("edits", SPEED, HEADLESS, CHOICE(render.edits, WORDS("live", "prepared", "exact")),
        "Whether a frame after an edit waits for all it needs, and so repeats bit for bit"),
    ROW("merge-budget", SPEED, TRACE, NUMBER(render.merge_budget, "TRIANGLES", 0, ANY),
        "What copies of shared meshes may add to the world's tree"),
    ROW("macro-tiles", SPEED, TRACE, NUMBER(render.macro_tiles, "N", 0, ANY),
        "Render in at least this many tiles; 0 is as few as the pool allows"),
    ROW("pool-size", SPEED, TRACE | FIT, NUMBER(render.pool_size, "N", 0, ANY),
        "Paths in flight; 0 follows the device"),
    ROW("nrc-plain", SPEED, TRACE, FLAG(render.nrc_plain),
        "Run the cache's network without cooperative matrices"),
    ROW("profile", SPEED, RENDER, FLAG(render.profile),
        "Keep stages from overlapping, for exact stage times in --stats; slower"),

    ROW("device", DEVICE, TRACE | MERGE | FIT, TEXT(device, "INDEX|NAME|cpu"),
        "As `wavetrace devices` lists them; the best by default"),
    ROW("devices", DEVICE, TRACE, TEXT(group.devices, "0,1,...|all"),
        "Share the work among these; an index that is repeated opens its GPU again"),
    ROW("mgpu-mode", DEVICE, TRACE, CHOICE(group.split, WORDS("auto", "tile", "sample")),
        "Whether several devices take tiles or ranges of samples"),
    ROW("mgpu-transfer", DEVICE, TRACE, CHOICE(group.transfer, WORDS("auto", "p2p", "host", "staged")),
        "How their results reach the first; a route that fails gives way to the next"),
    ROW("mgpu-wait", DEVICE, TRACE, CHOICE(group.wait, WORDS("alike", "none", "all")),
        "The devices that a picture waits for; others join when ready and fast enough"),
    ROW("mpi", DEVICE, ONE_JOB | BATCH, FLAG(mpi),
        "Share the work with the other ranks that mpirun or srun has started"),
    ROW("validation", DEVICE, TRACE | MERGE | FIT, FLAG(validation),
        "Run under Vulkan's validation layer, and fail on any message"),

    ROW("runs", BENCH, BENCH, NUMBER(runs, "N", 1, 100000), "Timed frames a row"),
    ROW("registers", BENCH, BENCH, FLAG(registers),
        "Also report each stage's registers, which takes a second compilation"),
    ROW("lanes", BENCH, BENCH, FLAG(lanes),
        "Also report each stage's lane utilisation, from one further frame"),
    ROW("warm-up", BENCH, BENCH, NUMBER(warm_up_seconds, "SECONDS", 0, 3600),
        "Before each row; by default 1 if the device has been idle, else 0.1"),
    ROW("sweep", BENCH, BENCH, TEXT(sweep, "'A=1,B=2;A=3'"),
        "Further rows, each with these camera, sampling and speed options changed"),

    ROW("jobs", BATCH, BATCH, NUMBER(parallel_jobs, "N", 0, 64),
        "Jobs under way at once; 0 follows the cores and the device's memory"),
    ROW("journal", BATCH, BATCH, TEXT(journal, "FILE|none"),
        "The record of finished jobs; JOBS.jsonl.done by default"),
    ROW("redo", BATCH, BATCH, FLAG(redo), "Also render the jobs that are done and unchanged"),

    ROW("show", VIEW, VIEW, CHOICE(view.show, AOVS), "The output that the window shows"),
    ROW("target-fps", VIEW, VIEW, NUMBER(view.target_fps, "N", 0, 1000),
        "Hold this rate in motion, by render scale, bounces and samples; 0 is off"),
    ROW("motion", VIEW, VIEW, CHOICE(view.motion, WORDS("auto", "plain", "filtered")),
        "Whether moving pictures are denoised and upscaled; by default on a GPU"),
    ROW("hdr", VIEW, VIEW, CHOICE(view.hdr, SWITCH),
        "Show highlights brighter than white; by default if the screen is in HDR mode"),
    ROW("spin", VIEW, VIEW, NUMBER(view.spin_degrees, "DEGREES", -3600, 3600),
        "Orbit by this much a second"),
    ROW("quit-after", VIEW, VIEW, NUMBER(view.quit_after, "FRAMES", 1, ANY),
        "Close after this many pictures, or sooner if the view has settled"),
    ROW("screenshot", VIEW, VIEW, TEXT(view.screenshot, "FILE"),
        "Save the picture on closing: .png, .jpg, .exr or .pfm"),
    ROW("stats", VIEW, VIEW, TEXT(stats, "FILE.json"), "Write each frame's times on closing"),

    ROW("output", OUTPUT, FIT, TEXT(fit.output, "FILE.json"), "The values, for --overrides"),
    ROW("view", FIT, FIT, TEXT(fit.view, "CAMERA=IMAGE"),
        "A target, and the camera that saw it; this and the next five may be repeated"),
    ROW("mask", FIT, FIT, TEXT(fit.mask, "CAMERA=IMAGE"),
        "Count only the white part of that camera's target"),
    ROW("material", FIT, FIT, TEXT(fit.material, "NAME|INDEX"), "Fit this material's --parameters"),
    ROW("emission", FIT, FIT, TEXT(fit.emitter, "NAME|INDEX"), "Fit this material's emission"),
    ROW("texture", FIT, FIT, TEXT(fit.texture, "NAME|INDEX"),
        "Fit this material's base colour as a texture"),
    ROW("light", FIT, FIT, TEXT(fit.light, "NAME|INDEX|environment"), "Fit this light's intensity"),
    ROW("parameters", FIT, FIT, CHOICES(fit.parameters, WORDS("base-color", "roughness", "metallic")),
        "What --material fits"),
    ROW("texture-size", FIT, FIT, NUMBER(fit.texture_side, "N", 0, WT_MAX_FIT_TEXTURE_SIDE),
        "Texels a side; 0 keeps a texture's size, and makes a new one 64"),
    ROW("steps", FIT, FIT, NUMBER(fit.steps, "N", 0, 1000000), "The most; 0 is 50, or 100 with a texture"),
    ROW("tolerance", FIT, FIT, NUMBER(fit.tolerance, "X", 0, 1),
        "Stop once the noise in every value is below this"),
    ROW("spp", FIT, FIT, NUMBER(fit.samples, "N", 0, ANY),
        "Samples a pixel in each step; 0 takes more as the values settle"),
    ROW("tonemap", FIT, FIT, CHOICE(fit.tonemap, WORDS("auto", "neutral", "aces", "agx", "none")),
        "That of PNG and JPEG targets; auto is what the file says, else neutral"),
    ROW("exposure", FIT, FIT,
        VALUE(WT_OPTION_EXPOSURE, exposure, "EV|auto", -WT_MAX_EXPOSURE, WT_MAX_EXPOSURE),
        "Theirs likewise; auto fits it, which is the default with lights in candela or lux"),
    ROW("reduce", FIT, FIT, NUMBER(fit.reduction, "N", 0, WT_MAX_PICTURE_SIDE),
        "Compare blocks of NxN pixels; 0 does if the targets are large"),
    ROW("any-size", FIT, FIT, FLAG(fit.any_size), "Let each target have a size of its own"),
};
// clang-format on

_Static_assert(WT_COUNT(table) <= WT_MAX_OPTIONS, "wt_options has a bit for each row");

const wt_option *wt_option_at(uint32_t index) {
    return index < WT_COUNT(table) ? &table[index] : NULL;
}

const wt_option *wt_option_find(wt_command command, const char *name) {
    for (size_t i = 0; i < WT_COUNT(table); i++)
        if ((table[i].commands & command) && strcmp(table[i].name, name) == 0) return &table[i];
    return NULL;
}

const char *wt_option_group_name(wt_option_group group) {
    static const char *const names[WT_GROUP_COUNT] = {
        "Output", "Scene",  "Lighting", "Camera", "Sampling", "Speed and memory",
        "Device", "Timing", "Batch",    "Viewer", "Fitting"};
    return (unsigned)group < WT_GROUP_COUNT ? names[group] : "";
}

wt_options wt_options_defaults(wt_command command) {
    wt_options options = {
        .fps = 24,
        .load = wt_load_defaults(),
        .look_from = {NAN, NAN, NAN},
        .look_at = {NAN, NAN, NAN},
        .fov_degrees = NAN,
        .view_height = NAN,
        .aperture_radius = NAN,
        .focus_distance = NAN,
        .environment_intensity = 1,
        .samples = 256,
        .time_limit = NAN,
        .checkpoint_seconds = 60,
        .render = wt_render_defaults(),
        .schedules = 1u << WT_SCHEDULE_WAVEFRONT | 1u << WT_SCHEDULE_MEGAKERNEL,
        .view = {.target_fps = 60},
        .fit = {.parameters = WT_PARAMETERS_SURFACE, .tolerance = wt_fit_defaults().tolerance},
        .runs = 9,
        .warm_up_seconds = NAN,
    };
    options.render.edits = command == WT_COMMAND_VIEW ? WT_EDITS_LIVE : WT_EDITS_EXACT;
    options.render.ground_height = NAN;
    options.render.width = options.render.height = 0;
    if (command == WT_COMMAND_BENCH) { // the standard frame
        options.samples = 1;
        options.render.bounces = 4;
        options.render.roulette_start = 3;
        options.render.caustics = WT_CAUSTICS_OFF;
    }
    return options;
}

// Rendering a scene: commit it, add samples, read the picture.
#ifndef WAVETRACE_RENDER_H
#define WAVETRACE_RENDER_H

#include "wavetrace/device.h"
#include "wavetrace/scene.h"

typedef struct wt_renderer wt_renderer;

enum {
    WT_MAX_BOUNCES = 1023,
    WT_MAX_LIGHT_CANDIDATES = 64,
    WT_MAX_PICTURE_SIDE = 32768,
    WT_MAX_PHOTONS = 1 << 21,
    WT_MAX_NRC_PATHS = 1 << 18
};

#define WT_MIN_RENDER_SCALE 0.125

typedef enum wt_schedule {
    WT_SCHEDULE_AUTO,
    WT_SCHEDULE_WAVEFRONT,
    WT_SCHEDULE_MEGAKERNEL,
} wt_schedule;

typedef enum wt_switch { WT_SWITCH_AUTO, WT_SWITCH_OFF, WT_SWITCH_ON } wt_switch;

// How the wavefront schedule orders hits before it shades them.
typedef enum wt_sort {
    WT_SORT_AUTO,
    WT_SORT_NONE,     // one shade kernel for every material
    WT_SORT_MATERIAL, // a queue and a kernel for each archetype
    WT_SORT_MORTON,   // the same, each queue ordered by the hit's position
    WT_SORT_ID,       // the same, each queue ordered by the hit's material
} wt_sort;

// Which of the light's two estimators run. All three converge to one picture, except that
// the BSDF alone never finds a punctual light.
typedef enum wt_estimator { WT_ESTIMATOR_MIS, WT_ESTIMATOR_LIGHT, WT_ESTIMATOR_BSDF } wt_estimator;

// Which lights' caustics are traced forwards, as photons.
typedef enum wt_caustics {
    WT_CAUSTICS_OFF,  // none, so point lights, spots and suns of no size cast none
    WT_CAUSTICS_AUTO, // those of point lights, spots and narrow suns
    WT_CAUSTICS_ON,   // those of every light
} wt_caustics;

typedef enum wt_clamp_mode {
    WT_CLAMP_FIXED,    // indirect light is limited to `indirect_clamp`
    WT_CLAMP_DISTANCE, // to `indirect_clamp` / max(1, metres to its source)
} wt_clamp_mode;

typedef enum wt_normal_maps {
    WT_NORMAL_MAPS_ALL,
    WT_NORMAL_MAPS_PRIMARY, // none after a diffuse bounce
} wt_normal_maps;

// Which light is resampled from earlier samples and nearby pixels; see docs/restir.md.
typedef enum wt_restir {
    WT_RESTIR_OFF,
    WT_RESTIR_DI, // direct light
    WT_RESTIR_GI, // indirect light too, reconnected at the second vertex
    WT_RESTIR_PT, // indirect light too, replayed through glass and gloss and then reconnected
} wt_restir;

enum { WT_MAX_RESTIR_M_CAP = 255, WT_MAX_RESTIR_TAPS = 8, WT_MAX_RESTIR_CANDIDATES = 32 };

// False colours that wt_renderer_display shows in the picture's place; see docs/restir.md.
typedef enum wt_debug_view {
    WT_DEBUG_NONE,
    WT_DEBUG_ARCHETYPE,
    WT_DEBUG_TRAVERSAL_COST, // needs the compute traversal
    WT_DEBUG_PATH_LENGTH,
    // These need ReSTIR.
    WT_DEBUG_DIRECT_M,
    WT_DEBUG_DIRECT_WEIGHT,
    WT_DEBUG_LIGHT,
    WT_DEBUG_INDIRECT_M,
    WT_DEBUG_INDIRECT_WEIGHT,
    WT_DEBUG_COVERAGE,
    // Needs `nrc`. It takes the film's place: the cache's own radiance at the first rough surface.
    WT_DEBUG_CACHE,
    WT_DEBUG_VIEW_COUNT
} wt_debug_view;

// How the traced pixels become the finished picture's.
typedef enum wt_scaler {
    WT_SCALER_AUTO,     // temporal with the temporal denoiser, else spatial
    WT_SCALER_SPATIAL,  // from one frame alone; at a render scale of 1 it does nothing
    WT_SCALER_TEMPORAL, // from jittered frames
} wt_scaler;

// How a renderer follows the edits of a scene; docs/library.md has the details.
typedef enum wt_edits {
    // Edits are as quick as can be. Until the renderer has caught up in the background, a picture
    // may round differently from that of a fresh renderer, or have other noise.
    WT_EDITS_LIVE,
    WT_EDITS_PREPARED, // the same, but the first commit waits until no edit can need the compiler
    WT_EDITS_EXACT,    // an edit waits for all that it needs, so no picture depends on timing
} wt_edits;

// docs/outputs.md gives each one's space, unit and background.
typedef enum wt_aov {
    WT_AOV_COLOR, // 3 channels: radiance

    // From the ray through each pixel's centre; 0 where it hits nothing.
    WT_AOV_DEPTH,            // 1: metres along the camera's axis
    WT_AOV_NORMAL,           // 3: the shading normal, in world space
    WT_AOV_DISTANCE,         // 1: metres along the ray
    WT_AOV_POSITION,         // 3: in world space
    WT_AOV_GEOMETRIC_NORMAL, // 3
    WT_AOV_ALBEDO,           // 3: the base colour
    WT_AOV_ROUGHNESS,        // 1
    WT_AOV_METALLIC,         // 1
    WT_AOV_UV,               // 2: set 0
    WT_AOV_INSTANCE,         // 1: the instance's index plus 1; area lights follow the instances
    WT_AOV_MATERIAL,         // 1: the material's likewise
    WT_AOV_MOTION,           // 2: pixels; read with wt_renderer_read_motion

    // From the samples.
    WT_AOV_VARIANCE,     // 3: of the colour's mean; needs the settings' `variance`
    WT_AOV_SAMPLES,      // 1: how many the pixel has taken
    WT_AOV_GUIDE_ALBEDO, // 3: see wavetrace/denoise.h; needs the settings' `guides`
    WT_AOV_GUIDE_NORMAL, // 3: likewise
    // These need their bit in the settings' `aovs`.
    WT_AOV_ALPHA,       // 1: coverage; a transparent picture always has it
    WT_AOV_DIFFUSE,     // 3: this and the next two sum to the colour
    WT_AOV_SPECULAR,    // 3
    WT_AOV_EMISSION,    // 3: the background too
    WT_AOV_CRYPTOMATTE, // read with wt_renderer_read_mattes
    WT_AOV_COUNT
} wt_aov;

typedef struct wt_render_settings {
    uint32_t width, height;  // of the finished picture
    uint32_t bounces;        // scattering events: 0 shows emitters only, 1 is direct light
    uint32_t roulette_start; // the first bounce that Russian roulette may end; from 1
    uint32_t seed;
    uint32_t sample_offset; // the index of the first sample

    uint32_t aovs;        // a bit for each wt_aov that will be read; most need none
    bool transparent;     // the background still gives light, but is not seen
    bool shadow_catcher;  // the same, and shadows on a level ground add to the alpha
    double ground_height; // that ground's Y

    // These two trade bias for noise or speed.
    float indirect_clamp; // 0 is off
    wt_clamp_mode clamp_mode;
    wt_normal_maps normal_maps;

    // So does the neural radiance cache, in which paths end early; see docs/radiance-cache.md.
    bool nrc;
    bool nrc_plain;       // no cooperative matrices, even if the device was opened with them
    float nrc_footprint;  // a path ends once its footprint is this share of its first surface's
    uint32_t nrc_paths;   // training paths in a round; 0 follows the device
    uint32_t nrc_warm_up; // rounds before a new cache is first asked; 0 follows the device

    // These filter the picture over the frames of wt_renderer_next_frame; see docs/realtime.md.
    bool temporal_denoiser;
    wt_scaler scaler;
    float render_scale; // up to 1: this share of each side is traced, and then enlarged
    // Rays for each finished pixel and sample: the render scale falls, from frame to frame, until
    // they suffice. 0 is off.
    float ray_budget;
    float sharpness; // of the temporal scaler, from 0 to 1

    // Adaptive sampling: regions take samples in proportion to their noise, until the picture's
    // relative error is at most this. 0 is off.
    float noise_threshold;
    uint32_t min_samples; // before a region may stop, up to a power of two; 0 follows the threshold
    bool variance;        // keep what WT_AOV_VARIANCE needs
    bool guides;          // keep the denoiser's

    wt_caustics caustics;
    uint32_t photons; // a sample, up to WT_MAX_PHOTONS; 0 follows the picture

    // These change the noise, not the converged picture.
    wt_switch light_tree;
    wt_estimator estimator;
    uint32_t light_candidates;  // that each light sample is chosen from; 0 is the same as 1
    wt_restir restir;           // each sample is then one frame of reuse
    uint32_t restir_m_cap;      // the most frames that a pixel's history counts for
    uint32_t restir_candidates; // lights that a pixel draws in a frame
    uint32_t restir_taps;       // nearby pixels that it reuses
    uint32_t restir_lag;        // frames that indirect light may lag moving objects by; biased

    wt_edits edits;

    // These change only speed and memory.
    wt_traversal traversal; // auto is the device's
    wt_schedule schedule;
    wt_sort sort;
    wt_switch fuse_primary;   // one kernel generates, intersects and shades camera rays
    wt_switch fuse_bounce;    // the shade kernel finds its own hits; only with no sorting
    wt_switch inline_shadows; // shade kernels trace their own shadow rays
    wt_switch refill;         // new paths take the room of those that end
    wt_switch persistent;     // a lane that has finished its ray or path takes the next
    wt_switch overlap_tails;  // a batch's last paths run beside the next batch
    wt_switch merge_cheap;    // with sorting, cheap archetypes and misses share one kernel
    bool octant_queues;       // rays are traced in the order of their directions' octants
    bool sort_origins;        // the same, each octant ordered by the ray's origin
    bool dgc_execset;         // device-generated commands launch the archetypes' kernels
    uint32_t wavefront_depth; // segments before the megakernel takes a path over; 0 is a rule
    uint32_t merge_budget;    // triangles that copies of shared meshes may add to the world's tree
    uint32_t macro_tiles;     // at least this many tiles; 0 is as few as the pool allows
    uint32_t pool_size;       // paths in flight; 0 follows the device

    wt_debug_view debug_view;
    bool time_stages; // fill `stage_ms`; stages that overlap are charged in the order they began
    bool profile;     // the same, but no stages overlap, so frames are slower
    bool count_lanes; // fill the stats' `lanes`; far slower, and its kernels are compiled apart
} wt_render_settings;

WT_API wt_render_settings wt_render_defaults(void);
// Changes the settings that serve 60 frames a second at one sample each, and leaves the others.
WT_API void wt_render_use_realtime_preset(wt_render_settings *settings);

typedef enum wt_stage {
    WT_STAGE_GENERATE,
    WT_STAGE_INTERSECT,
    WT_STAGE_CLASSIFY,
    WT_STAGE_SHADE,
    WT_STAGE_SHADOW,
    WT_STAGE_MEGAKERNEL,
    WT_STAGE_ACCUMULATE,
    WT_STAGE_DENOISE, // the temporal denoiser
    WT_STAGE_SCALE,
    WT_STAGE_NRC_PATHS, // the radiance cache's training paths
    WT_STAGE_NRC_TRAIN,
    WT_STAGE_NRC_QUERY,
    WT_STAGE_PHOTONS,
    WT_STAGE_RESTIR_SHIFT, // moving samples to other surfaces
    WT_STAGE_RESTIR_RAYS,  // the rays that that takes
    WT_STAGE_RESTIR_MERGE,
    WT_STAGE_COUNT
} wt_stage;

WT_API const char *wt_stage_name(wt_stage stage);

// The kinds of work in which lanes are counted.
typedef enum wt_work {
    WT_WORK_NODE,    // testing a node's boxes, in the compute traversal
    WT_WORK_LEAF,    // testing a leaf, likewise
    WT_WORK_SURFACE, // starting to shade a hit
    WT_WORK_TEXTURE, // reading a texture, where materials that differ have parted
    WT_WORK_COUNT
} wt_work;

WT_API const char *wt_work_name(wt_work work);

// Summed over each time that a subgroup did the work. Their ratio is the utilisation.
typedef struct wt_lane_count {
    uint64_t active, all;
} wt_lane_count;

// Figures since the last commit.
typedef struct wt_render_stats {
    wt_traversal traversal;          // never auto
    wt_schedule schedule;            // never auto
    bool generated_commands;         // they launch the shade kernels; else indirect dispatch does
    bool cooperative_matrices;       // the radiance cache uses them
    float render_scale;              // as the ray budget has left it
    uint32_t samples;                // in every pixel that adaptive sampling has not stopped
    double mean_samples;             // over all pixels
    double noise;                    // adaptive sampling's latest estimate of the relative error
    bool converged;                  // it has stopped every pixel
    uint32_t photons;                // the most that a sample traces; 0 if the scene needs none
    uint64_t rays;                   // counted on the GPU: closest-hit and shadow rays
    uint64_t invalid_samples;        // overflowed single precision, and were counted as black
    double build_ms;                 // host time for trees, lights and uploads
    uint64_t baked_triangles;        // made into the GPU's records and uploaded
    uint64_t uploaded_bytes;         // by the commit
    bool built_trees;                // it built, refitted or cut an acceleration structure
    bool standing_in;                // the specialised kernels are still being compiled
    double top_level_ms;             // GPU time for the tree over instances that move
    double refit_ms;                 // GPU time for the trees of meshes that deform
    double compile_ms;               // host time for pipelines
    double render_ms;                // GPU time, from the first ray to the finished picture
    double stage_ms[WT_STAGE_COUNT]; // GPU time by stage; zero without `time_stages` or `profile`
    // Zero without `count_lanes`, and in the kernels of a ray-tracing pipeline.
    wt_lane_count lanes[WT_STAGE_COUNT][WT_WORK_COUNT];
    uint64_t queue_bytes;
    uint64_t gpu_bytes; // all that the device has allocated, queues too
} wt_render_stats;

WT_API wt_status wt_renderer_create(wt_device *device, wt_renderer **renderer, wt_error *error);
WT_API void wt_renderer_destroy(wt_renderer *renderer);

// Brings the GPU up to date with what changed since the last commit, and clears the film. The
// scene is not used after the call. After a failure, only another commit or a destroy may follow.
// Nothing visible may reach more than 1e12 m from the centre of the scene's detail.
WT_API wt_status wt_renderer_commit(wt_renderer *renderer, const wt_scene *scene,
                                    const wt_camera_desc *camera,
                                    const wt_render_settings *settings, wt_error *error);

// A commit for the next frame of a sequence. It keeps all that earlier frames have learnt, whatever
// has changed, sizes included, and its samples follow theirs. Another scene starts afresh.
WT_API wt_status wt_renderer_next_frame(wt_renderer *renderer, const wt_scene *scene,
                                        const wt_camera_desc *camera,
                                        const wt_render_settings *settings, wt_error *error);
// Whether these settings make any use of earlier frames.
WT_API bool wt_render_keeps_history(const wt_render_settings *settings);

// Adds `samples` to every pixel. When cancelled, the film keeps the samples finished so far,
// and some tiles may be a few ahead; the next call first brings the others level, even past
// `samples`.
WT_API wt_status wt_renderer_render(wt_renderer *renderer, uint32_t samples, wt_progress progress,
                                    wt_error *error);

// Edits the scene to show one moment, from 0 when the shutter opens to 1 when it closes, and fills
// in that moment's camera.
typedef struct wt_shutter {
    wt_status (*pose)(void *user, double fraction, wt_camera_desc *camera, wt_error *error);
    void *user;
} wt_shutter;

// As wt_renderer_render, with motion blur: the committed scene is posed for each sample, and is
// left at the middle moment, which the other outputs then show. Ranges of samples add up bit for
// bit if all that changes has `moves` or `deforms` set.
WT_API wt_status wt_renderer_expose(wt_renderer *renderer, const wt_scene *scene,
                                    wt_shutter shutter, uint32_t samples, wt_progress progress,
                                    wt_error *error);
// The moment that all pixels' samples of one index show.
WT_API double wt_shutter_fraction(uint32_t seed, uint32_t sample_index);

// Of the image that wt_renderer_read gives; 0 if it gives none.
WT_API uint32_t wt_aov_channels(wt_aov aov);
// Allocates a WT_PIXEL_F32 image and fills it. The colour is the finished picture; under a render
// scale the outputs that average the samples have the traced size.
WT_API wt_status wt_renderer_read(wt_renderer *renderer, wt_aov aov, wt_image *image,
                                  wt_error *error);

// Edits the scene to show a later moment, and changes `camera` to that moment's. It may move
// objects and vertices, but not change which triangles a mesh has.
typedef struct wt_advance {
    wt_status (*pose)(void *user, wt_camera_desc *camera, wt_error *error);
    void *user;
} wt_advance;

// How many pixels right and down the point at each pixel's centre goes under `advance`, which is
// called once. `scene` and `camera` must be as they were committed.
WT_API wt_status wt_renderer_read_motion(wt_renderer *renderer, const wt_scene *scene,
                                         const wt_camera_desc *camera, wt_advance advance,
                                         wt_image *image, wt_error *error);

enum { WT_MATTE_IDS = 7 };

// What a pixel's samples hit, in no order. Entries that are not used are 0.
typedef struct wt_matte {
    uint32_t ids[WT_MATTE_IDS];
    float shares[WT_MATTE_IDS];
} wt_matte;

// `ids` is WT_AOV_INSTANCE or WT_AOV_MATERIAL. `mattes` has room for every pixel.
WT_API wt_status wt_renderer_read_mattes(wt_renderer *renderer, wt_aov ids, wt_matte *mattes,
                                         wt_error *error);

WT_API wt_render_stats wt_renderer_stats(const wt_renderer *renderer);

// Registers a thread in the stage's largest kernel; 0 if it has none or the driver does not say.
// Slow: the driver compiles the kernels again.
WT_API uint32_t wt_renderer_registers(const wt_renderer *renderer, wt_stage stage);

#endif

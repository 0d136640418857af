// The rendering thread, as the window's thread sees it. No call here waits for a frame.
#ifndef WT_VIEWER_ENGINE_H
#define WT_VIEWER_ENGINE_H

#include "document.h"
#include "exchange.h"
#include "governor.h"

typedef struct engine engine;

typedef struct request {
    view_state state;
    uint32_t width, height; // of the picture
    bool radiance;          // the window tone-maps, for an HDR screen
    bool wants_fill;
    uint32_t commands_copied; // after one more, the film must be just what `render` makes
    uint32_t selection;       // a row of the outline, or NONE
} request;

typedef enum phase {
    PHASE_EMPTY,
    PHASE_PREPARING, // trees and kernels, before a scene's first picture
    PHASE_MOVING,
    PHASE_REFINING,
    PHASE_DENOISING,
    PHASE_SETTLED,
    PHASE_FAILED, // until the next request
} phase;

typedef struct frame_record {
    double frame_ms; // by the host's clock, less the compiler's time
    double cpu_ms;   // that the thread spent outside the library's posing, rendering and export
    quality quality;
    bool moving;
} frame_record;

typedef struct report {
    uint64_t version; // of the request that it describes
    phase phase;
    bool closed; // it has made the frames that --quit-after asks for, or cannot go on
    char device[256];
    uint64_t device_bytes;
    uint32_t frames;
    frame_record frame;
    wt_render_stats stats;           // since the film was cleared
    double stage_ms[WT_STAGE_COUNT]; // in the latest frame
    double gpu_ms, rays_per_second;  // likewise
    wt_queue_fill fill;
    float exposure;
} report;

enum { MOST_MEMBERS = 1 << 16 };

typedef struct member {
    wt_object_kind kind;
    uint32_t index;
    wt_transform transform;
} member;

// The selected row as the scene has it now. From malloc.
typedef struct inspection {
    uint64_t version;
    uint32_t row;
    uint32_t material_index; // NONE if it has none
    wt_material_desc material;
    wt_instance_desc instance;
    wt_light_desc light;
    wt_scene_extent extent;
    uint32_t member_count; // the instances and lights in it; 0 if there are too many
    member members[];
} inspection;

typedef enum pick_purpose { PICK_NOTHING, PICK_SELECT, PICK_FOCUS, PICK_PIVOT } pick_purpose;

typedef struct picking {
    pick_purpose purpose;
    double x, y; // from 0 to 1
    wt_pick hit;
    uint32_t row; // of what was hit, or NONE
} picking;

// All but the report come once.
typedef struct engine_news {
    report report;
    const document *document; // whose rows the next two speak of; only to compare
    picking picked;
    inspection *inspection;
    view_state retreat; // with a document, the request failed and this is the last that did not
    wt_error error;     // why a request failed
} engine_news;

// `options` choose the device.
engine *engine_start(const wt_options *options, exchange *pictures, wt_log log);
// Returns the request's version.
uint64_t engine_request(engine *e, const request *r);
void engine_pick(engine *e, picking wanted);
// The next picture at full quality goes to this file, whose name is interned.
void engine_save(engine *e, const char *path);
engine_news engine_poll(engine *e);

// Ends the thread, which first saves the picture to `screenshot` unless that is null.
wt_status engine_finish(engine *e, const char *screenshot, wt_error *error);
// After that, every frame if the options have `stats`.
const frame_record *engine_records(const engine *e, size_t *count);
// The window's device must be idle.
void engine_destroy(engine *e);

#endif

// What the USD module exports: OpenUSD's answers about a stage, as plain arrays.
#ifndef WT_IO_USD_MODULE_H
#define WT_IO_USD_MODULE_H

#include "wavetrace/status.h"

typedef struct wt_usd_stage wt_usd_stage;

// There is one record for each prim, and it lasts as long as the stage.
typedef struct wt_usd_prim {
    const char *path, *name, *type;
    // Inside a native instance, the prototype's prim that this one stands for; else itself.
    const struct wt_usd_prim *source;
} wt_usd_prim;

typedef struct wt_usd_prims {
    const wt_usd_prim *const *items;
    size_t count;
} wt_usd_prims;

typedef enum wt_usd_interpolation {
    WT_USD_CONSTANT,
    WT_USD_UNIFORM,
    WT_USD_VARYING,
    WT_USD_VERTEX,
    WT_USD_FACE_VARYING,
} wt_usd_interpolation;

// An attribute or a primvar. It has no elements or text if it has no value.
typedef struct wt_usd_value {
    const float *floats; // `count` elements of `width` numbers; a lone integer or bool is here too
    const int *integers; // or `count` of these
    const char *text;    // or a token, a string or an asset's path
    const char *color_space; // of an asset; "" if it states none
    size_t count;
    uint32_t width;
    bool authored;
    bool dangling; // it is connected to something that does not exist
    wt_usd_interpolation interpolation;
    const int *indices; // of an indexed primvar; not checked
    size_t index_count;
    const wt_usd_prim *shader; // for a connected input: the shader whose output `text` feeds it
} wt_usd_value;

enum { WT_USD_POINTS, WT_USD_NORMALS, WT_USD_MAX_CHANNELS = 16 };

typedef struct wt_usd_mesh {
    size_t face_count, corner_count;
    const int *face_sizes, *corner_points;
    const int *origins; // after subdivision: the cage's face that each came from; -1 in a hole
    wt_usd_value channels[WT_USD_MAX_CHANNELS]; // at most four floats wide
} wt_usd_mesh;

typedef struct wt_usd_placements {
    const double (*matrices)[4][4]; // for row vectors
    const char *shown;              // null if all are
    size_t count;
} wt_usd_placements;

typedef struct wt_usd_file {
    const void *bytes;
    size_t size;
    const char *path; // the same for every reference to one file
    void *owner;
} wt_usd_file;

// The importer's side of a load. OpenUSD opens no file by itself. Called from any thread.
typedef struct wt_usd_host {
    void *user;
    // `from` is the path of the referring layer; null for the root layer.
    wt_status (*open)(void *user, const char *from, const char *reference, bool layer,
                      wt_usd_file *file, wt_error *error);
    void (*close)(void *owner);
    // Gets each fault of composition: WT_ERROR_NOT_FOUND for what is missing, and
    // WT_ERROR_UNSUPPORTED for what the stage can do without.
    void (*fault)(void *user, wt_status status, const char *message);
} wt_usd_host;

typedef struct wt_usd_selection {
    const char *prim, *set, *name;
} wt_usd_selection;

typedef struct wt_usd_metrics {
    double meters_per_unit, codes_per_second, start_code;
    bool z_up;
} wt_usd_metrics;

// One thread's view of a stage at one time. What it returns lasts until `release`. A call that
// fails returns zeros, and the first failure stays in `error`.
typedef struct wt_usd_reader {
    wt_usd_stage *stage;
    double time_code;
    bool probing;     // fill the next two, which costs more
    bool varies;      // something that was read depends on the time
    double last_code; // the latest sample of all that
    wt_error error;
    void *held;
    const struct wt_usd_module *module;
} wt_usd_reader;

typedef struct wt_usd_module {
    // Sets `reader->stage`, which is to be closed also after a failure.
    void (*open)(wt_usd_reader *reader, const wt_usd_host *host, const char *path,
                 const wt_usd_selection *selections, size_t count, wt_usd_metrics *metrics);
    // After this the host is asked for no more files.
    void (*end_loading)(wt_usd_stage *stage);
    void (*close)(wt_usd_stage *stage);
    void (*release)(wt_usd_reader *reader);

    // The active prims that `prim` defines, also through native instances. Null is the root.
    // Call it only while loading, from one thread.
    wt_usd_prims (*children)(wt_usd_reader *reader, const wt_usd_prim *prim);
    // A target that does not exist, is not active or lies outside its reference is null.
    wt_usd_prims (*targets)(wt_usd_reader *reader, const wt_usd_prim *prim, const char *name);
    bool (*applies)(wt_usd_reader *reader, const wt_usd_prim *prim, const char *schema);
    // A line of SET=NAME for each of the prim's variants; null if it has none.
    const char *(*variants)(wt_usd_reader *reader, const wt_usd_prim *prim);
    // The matrix is for row vectors. True if it replaces the parents' transforms.
    bool (*transform)(wt_usd_reader *reader, const wt_usd_prim *prim, double matrix[4][4]);
    // Follows the connections of inputs and outputs.
    wt_usd_value (*value)(wt_usd_reader *reader, const wt_usd_prim *prim, const char *name);
    const wt_usd_prim *(*material)(wt_usd_reader *reader, const wt_usd_prim *prim, bool preview);
    // The file of an asset input, with `tile` for <UDIM>. Only this reports to its own `error`.
    wt_status (*file)(wt_usd_reader *reader, const wt_usd_prim *prim, const char *name,
                      uint32_t tile, wt_usd_file *file, wt_error *error);
    void (*blackbody)(float kelvin, float color[3]);

    // Without the prototypes' own transforms.
    wt_usd_placements (*placements)(wt_usd_reader *reader, const wt_usd_prim *instancer);
    // A cube, plane, cylinder, cone or capsule. False for any other prim.
    bool (*shape)(wt_usd_reader *reader, const wt_usd_prim *prim, wt_usd_mesh *mesh);
    // Whether a skeleton moves the prim. Call it from one thread, before `skin`.
    bool (*bind_skin)(wt_usd_reader *reader, const wt_usd_prim *prim);
    // These two take a mesh whose indices have been checked, and skinning takes its normals
    // face-varying, without indices. Subdivision gives points and normals of the limit surface.
    void (*skin)(wt_usd_reader *reader, const wt_usd_prim *prim, wt_usd_mesh *mesh);
    void (*subdivide)(wt_usd_reader *reader, const wt_usd_prim *prim, uint32_t levels,
                      wt_usd_mesh *mesh);
} wt_usd_module;

WT_API const wt_usd_module *wt_usd_module_get(void);

#endif

// The editable scene. The world is right-handed, +Y up, in metres.
//
// A scene is not thread-safe: edit it from one thread at a time, and not during a commit.
// Descriptors are copied, with their names and arrays. A pointer that a `_get_` call returns is
// null for a stale id, and lasts until the next edit.
//
// An id names one object until that is removed, whatever else changes, and is stale from then on.
#ifndef WAVETRACE_SCENE_H
#define WAVETRACE_SCENE_H

#include "wavetrace/image.h"
#include "wavetrace/material.h"

typedef struct wt_scene wt_scene;

typedef struct wt_mesh_id {
    uint32_t index, generation;
} wt_mesh_id;
typedef struct wt_material_id {
    uint32_t index, generation;
} wt_material_id;
typedef struct wt_instance_id {
    uint32_t index, generation;
} wt_instance_id;
typedef struct wt_light_id {
    uint32_t index, generation;
} wt_light_id;
typedef struct wt_camera_id {
    uint32_t index, generation;
} wt_camera_id;

// The top three rows of an affine matrix that acts on column vectors.
typedef struct wt_transform {
    double m[3][4];
} wt_transform;

WT_API wt_transform wt_transform_identity(void);
// Places a camera or light at `from` with its -Z axis towards `at` and its +Y axis upwards.
WT_API wt_transform wt_transform_look_at(const double from[3], const double at[3]);

typedef enum wt_shape {
    WT_SHAPE_TRIANGLES,
    WT_SHAPE_SPHERE, // radius 1 about the origin; takes no arrays
    WT_SHAPE_DISK,   // radius 1 in the XY plane, facing -Z; takes no arrays
} wt_shape;

// Front faces wind counter-clockwise. Only `positions` and `indices` are required.
typedef struct wt_mesh_desc {
    const char *name;
    wt_shape shape;
    uint32_t vertex_count, triangle_count;
    const float *positions;           // 3 a vertex, finite
    const uint32_t *indices;          // 3 a triangle
    const float *normals;             // 3 a vertex; null or zero shades flat
    const float *tangents;            // 4 a vertex, as in glTF; null follows the UVs, face by face
    const float *uvs[WT_MAX_UV_SETS]; // 2 a vertex
    const float *colors;              // 4 a vertex, linear; multiplies the base colour
    // The tangents were computed from the UVs, so a texture's transform turns them too.
    bool tangents_follow_uvs;
    bool deforms; // its vertices are expected to change; see `moves`
} wt_mesh_desc;

// One placement of a mesh. A mirroring transform keeps the outside outside.
typedef struct wt_instance_desc {
    const char *name;
    wt_mesh_id mesh;
    wt_material_id material;
    wt_transform transform;
    bool visible;
    // It is expected to change between commits. Without this a renderer finds out at the first
    // change, which then costs more, and rounds differently from a renderer that starts afresh.
    bool moves;
} wt_instance_desc;

typedef enum wt_light_type {
    WT_LIGHT_POINT,       // intensity in candela
    WT_LIGHT_SPOT,        // candela
    WT_LIGHT_DIRECTIONAL, // lux
    WT_LIGHT_SPHERE,      // radiance; this and the next two are seen by every ray
    WT_LIGHT_RECTANGLE,   // radiance
    WT_LIGHT_DISK,        // radiance
} wt_light_type;

// Scales an area light's radiance by the angle from its -Z axis, as UsdLux's ShapingAPI does.
typedef struct wt_light_shaping {
    float cone_radians;  // from the axis; it is dark beyond. The default of pi is no limit
    float cone_softness; // the outer share of that angle, over which it fades by a smoothstep
    float focus;         // blends from `focus_tint` to white by |cosine|^focus; 0 is white
    float focus_tint[3];
} wt_light_shaping;

// A light shines along its -Z axis. Scale changes only the size of an area light.
typedef struct wt_light_desc {
    const char *name;
    wt_light_type type;
    wt_transform transform;
    bool visible;
    bool moves; // as for an instance
    float color[3], intensity;
    float range;                                  // point and spot, metres; 0 is unlimited
    float inner_cone_radians, outer_cone_radians; // spot, from the axis
    float angular_diameter_radians;               // directional
    float radius;                                 // sphere and disk
    float width, height;                          // rectangle
    wt_light_shaping shaping;                     // sphere, rectangle and disk
} wt_light_desc;

typedef enum wt_projection { WT_PROJECTION_PERSPECTIVE, WT_PROJECTION_ORTHOGRAPHIC } wt_projection;

// A camera looks along its -Z axis with +Y up. Scale is ignored.
typedef struct wt_camera_desc {
    const char *name;
    wt_projection projection;
    wt_transform transform;
    float vertical_fov_radians; // perspective
    float half_height;          // orthographic, metres
    float aspect;               // width / height that the camera was framed for; 0 if unstated
    float near_distance;        // nothing nearer along the axis is seen; metres
    float aperture_radius;      // metres; 0 is a pinhole
    float focus_distance;       // metres along the axis
    float shift[2];     // of the axis from the picture's centre, right and down, in picture heights
    float pixel_aspect; // a pixel's width over its height; 0 is square too
} wt_camera_desc;

// A camera as OpenCV has it: +X right, +Y down, +Z forward, and the centre of the top left pixel
// at (0, 0).
typedef struct wt_calibration {
    uint32_t width, height;
    wt_projection projection;
    double fx, fy, cx, cy;  // pixels; if orthographic, the first two are pixels a metre
    wt_transform to_camera; // [R | t], from the world
} wt_calibration;

WT_API wt_calibration wt_camera_calibration(const wt_camera_desc *camera, uint32_t width,
                                            uint32_t height);
// Sets the camera's projection and place, and leaves its lens. Refuses an R that is no rotation.
WT_API wt_status wt_camera_calibrate(wt_camera_desc *camera, const wt_calibration *calibration,
                                     wt_error *error);
// Where a point of the world appears. False if it is behind a perspective camera.
WT_API bool wt_calibration_project(const wt_calibration *calibration, const double point[3],
                                   double pixel[2]);

// Light from infinitely far away: `color` times an optional latitude-longitude image, whose top
// row is +Y, whose centre is -Z and whose columns run towards +X from there.
typedef struct wt_environment_desc {
    wt_image_id image;
    float color[3];
    wt_transform rotation; // image space to world; only its rotation counts
} wt_environment_desc;

WT_API wt_instance_desc wt_instance_defaults(void);
WT_API wt_light_desc wt_light_defaults(void);
WT_API wt_camera_desc wt_camera_defaults(void);
WT_API wt_environment_desc wt_environment_defaults(void); // black

WT_API wt_status wt_scene_create(wt_scene **scene, wt_error *error);
WT_API void wt_scene_destroy(wt_scene *scene);

// `id` may be null in every `_add_` call.

// Takes over the pixels of a four-channel image and zeroes `*image`, also when it fails.
WT_API wt_status wt_scene_add_image(wt_scene *scene, wt_image *image, wt_image_id *id,
                                    wt_error *error);
WT_API wt_status wt_scene_add_mesh(wt_scene *scene, const wt_mesh_desc *desc, wt_mesh_id *id,
                                   wt_error *error);
WT_API wt_status wt_scene_add_material(wt_scene *scene, const wt_material_desc *desc,
                                       wt_material_id *id, wt_error *error);
WT_API wt_status wt_scene_add_instance(wt_scene *scene, const wt_instance_desc *desc,
                                       wt_instance_id *id, wt_error *error);
WT_API wt_status wt_scene_add_light(wt_scene *scene, const wt_light_desc *desc, wt_light_id *id,
                                    wt_error *error);
WT_API wt_status wt_scene_add_camera(wt_scene *scene, const wt_camera_desc *desc, wt_camera_id *id,
                                     wt_error *error);

// A failed edit leaves the scene as it was.

// Takes over the pixels as wt_scene_add_image does. They may be of another size and type, or the
// image's own, changed in place.
WT_API wt_status wt_scene_set_image(wt_scene *scene, wt_image_id id, wt_image *image,
                                    wt_error *error);
WT_API wt_status wt_scene_set_mesh(wt_scene *scene, wt_mesh_id id, const wt_mesh_desc *desc,
                                   wt_error *error);
WT_API wt_status wt_scene_set_material(wt_scene *scene, wt_material_id id,
                                       const wt_material_desc *desc, wt_error *error);
WT_API wt_status wt_scene_set_instance(wt_scene *scene, wt_instance_id id,
                                       const wt_instance_desc *desc, wt_error *error);
WT_API wt_status wt_scene_set_light(wt_scene *scene, wt_light_id id, const wt_light_desc *desc,
                                    wt_error *error);
WT_API wt_status wt_scene_set_camera(wt_scene *scene, wt_camera_id id, const wt_camera_desc *desc,
                                     wt_error *error);
WT_API wt_status wt_scene_set_environment(wt_scene *scene, const wt_environment_desc *desc,
                                          wt_error *error);

// An image, mesh or material that is in use, even by a hidden object, is refused.
WT_API wt_status wt_scene_remove_image(wt_scene *scene, wt_image_id id, wt_error *error);
WT_API wt_status wt_scene_remove_mesh(wt_scene *scene, wt_mesh_id id, wt_error *error);
WT_API wt_status wt_scene_remove_material(wt_scene *scene, wt_material_id id, wt_error *error);
WT_API wt_status wt_scene_remove_instance(wt_scene *scene, wt_instance_id id, wt_error *error);
WT_API wt_status wt_scene_remove_light(wt_scene *scene, wt_light_id id, wt_error *error);
WT_API wt_status wt_scene_remove_camera(wt_scene *scene, wt_camera_id id, wt_error *error);

WT_API const wt_image *wt_scene_get_image(const wt_scene *scene, wt_image_id id);
WT_API const wt_mesh_desc *wt_scene_get_mesh(const wt_scene *scene, wt_mesh_id id);
WT_API const wt_material_desc *wt_scene_get_material(const wt_scene *scene, wt_material_id id);
WT_API const wt_instance_desc *wt_scene_get_instance(const wt_scene *scene, wt_instance_id id);
WT_API const wt_light_desc *wt_scene_get_light(const wt_scene *scene, wt_light_id id);
WT_API const wt_camera_desc *wt_scene_get_camera(const wt_scene *scene, wt_camera_id id);
WT_API const wt_environment_desc *wt_scene_get_environment(const wt_scene *scene);

typedef struct wt_scene_counts {
    uint32_t images, meshes, materials, instances, lights, cameras;
} wt_scene_counts;

WT_API wt_scene_counts wt_scene_count(const wt_scene *scene);

// The id at a position below the count; null past the end. Objects stand in the order in which
// they were added, except that removing one moves the last into its position.
WT_API wt_image_id wt_scene_image_at(const wt_scene *scene, uint32_t position);
WT_API wt_mesh_id wt_scene_mesh_at(const wt_scene *scene, uint32_t position);
WT_API wt_material_id wt_scene_material_at(const wt_scene *scene, uint32_t position);
WT_API wt_instance_id wt_scene_instance_at(const wt_scene *scene, uint32_t position);
WT_API wt_light_id wt_scene_light_at(const wt_scene *scene, uint32_t position);
WT_API wt_camera_id wt_scene_camera_at(const wt_scene *scene, uint32_t position);

// The first object with exactly this name. Else WT_ERROR_NOT_FOUND, which lists the names there
// are.
WT_API wt_status wt_scene_find_mesh(const wt_scene *scene, const char *name, wt_mesh_id *id,
                                    wt_error *error);
WT_API wt_status wt_scene_find_material(const wt_scene *scene, const char *name, wt_material_id *id,
                                        wt_error *error);
WT_API wt_status wt_scene_find_instance(const wt_scene *scene, const char *name, wt_instance_id *id,
                                        wt_error *error);
WT_API wt_status wt_scene_find_light(const wt_scene *scene, const char *name, wt_light_id *id,
                                     wt_error *error);
WT_API wt_status wt_scene_find_camera(const wt_scene *scene, const char *name, wt_camera_id *id,
                                      wt_error *error);

// At most one is not null.
typedef struct wt_identity {
    wt_instance_id instance;
    wt_light_id light;
} wt_identity;

// What a value of WT_AOV_INSTANCE stands for, in the scene as it was committed.
WT_API wt_identity wt_scene_identify(const wt_scene *scene, uint32_t number);

// What the visible instances add up to.
typedef struct wt_scene_extent {
    uint64_t triangles; // after instancing
    uint32_t instances;
    double lower[3], upper[3]; // world bounds; zero with no instances
} wt_scene_extent;

WT_API wt_scene_extent wt_scene_measure(const wt_scene *scene);
// The same for those whose indices are listed.
WT_API wt_scene_extent wt_scene_measure_some(const wt_scene *scene, const uint32_t *instances,
                                             size_t count);

#endif

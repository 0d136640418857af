#include "render/camera_media.h"

#include "base/hash.h"
#include "base/transform.h"

enum { MOST_MEDIA = 4, CORNERS = 4 };

// Positive from behind the triangle (Van Oosterom and Strackee 1983).
static double solid_angle(const wt_mesh_desc *mesh, size_t triangle, wt_vec3 point) {
    wt_vec3 to[3];
    for (size_t i = 0; i < 3; i++) {
        const float *corner = mesh->positions + (size_t)mesh->indices[triangle * 3 + i] * 3;
        to[i] = wt_vec3_normalize(wt_vec3_sub(wt_vec3_load(corner), point));
    }
    return 2 * atan2(wt_vec3_dot(to[0], wt_vec3_cross(to[1], to[2])),
                     1.0 + wt_vec3_dot(to[0], to[1]) + wt_vec3_dot(to[1], to[2]) +
                         wt_vec3_dot(to[2], to[0]));
}

// By the winding number, which is whole only for a closed mesh: panes around a room hold nothing.
static bool holds(const wt_mesh *mesh, wt_vec3 point) {
    for (int i = 0; i < 3; i++)
        if (!(point.at[i] > mesh->bounds.lower.at[i] && point.at[i] < mesh->bounds.upper.at[i]))
            return false;
    if (mesh->desc.shape == WT_SHAPE_SPHERE) return wt_vec3_length(point) < 1;
    double angle = 0;
    for (size_t i = 0; i < mesh->desc.triangle_count; i++)
        angle += solid_angle(&mesh->desc, i, point);
    return angle > 0.99 * 4 * WT_PI;
}

static bool holds_near_plane(const wt_mesh *mesh, const wt_transform *to_world,
                             const wt_camera_desc *camera, double aspect) {
    wt_transform to_object, frame = wt_transform_rigid(&camera->transform);
    if (!wt_transform_invert(to_world, &to_object)) return false;
    to_object = wt_transform_multiply(&to_object, &frame);
    float up = camera->projection == WT_PROJECTION_PERSPECTIVE
                   ? tanf(camera->vertical_fov_radians / 2) * camera->near_distance
                   : camera->half_height;
    float right = (float)(up * aspect) * (camera->pixel_aspect > 0 ? camera->pixel_aspect : 1);
    float x = -2 * up * camera->shift[0], y = 2 * up * camera->shift[1];
    for (int i = 0; i < (up > 0 ? CORNERS : 1); i++) {
        wt_vec3 corner = wt_vec3_make(i & 1 ? x + right : x - right, i & 2 ? y + up : y - up,
                                      -camera->near_distance);
        if (!holds(mesh, wt_transform_apply(&to_object, corner, 1))) return false;
    }
    return true;
}

typedef struct medium {
    double volume; // of its bounds
    uint32_t instance;
    uint32_t id; // its material's index plus one; 0 for none
} medium;

// Keeps the smallest, which are the innermost, in rising order.
static void insert(medium media[MOST_MEDIA], medium next) {
    for (int i = 0; i < MOST_MEDIA && next.id; i++) {
        if (media[i].id && (media[i].volume != next.volume ? media[i].volume < next.volume
                                                           : media[i].instance < next.instance))
            continue;
        medium larger = media[i];
        media[i] = next;
        next = larger;
    }
}

static wt_uvec2 search(const wt_scene *scene, const wt_style_set *styles,
                       const wt_camera_desc *camera, double aspect) {
    medium media[MOST_MEDIA] = {0};
    for (uint32_t solid = styles->first_solid; solid != WT_NO_SLOT;
         solid = styles->solids.items[solid].next)
        WT_FOR_USERS (i, scene, WT_PART_MATERIALS, material_users, solid) {
            const wt_instance_desc *instance = &scene->instances.items[i];
            const wt_mesh *mesh = &scene->meshes.items[instance->mesh.index];
            if (!instance->visible || !holds_near_plane(mesh, &instance->transform, camera, aspect))
                continue;
            wt_vec3 size = wt_vec3_sub(mesh->bounds.upper, mesh->bounds.lower);
            double scale = fabs(wt_transform_determinant(&instance->transform));
            insert(media, (medium){scale * size.x * size.y * size.z, i, solid + 1});
        }
    return (wt_uvec2){media[0].id | media[1].id << 16, media[2].id | media[3].id << 16};
}

wt_uvec2 wt_camera_media(wt_media_memo *memo, const wt_scene *scene, const wt_style_set *styles,
                         const wt_camera_desc *camera, double aspect) {
    if (!styles->solid_count) return (wt_uvec2){0, 0};
    const double view[] = {aspect,
                           camera->projection,
                           camera->vertical_fov_radians,
                           camera->half_height,
                           camera->near_distance,
                           camera->shift[0],
                           camera->shift[1],
                           camera->pixel_aspect};
    const uint64_t stamps[] = {scene->stamps[WT_PART_INSTANCES], scene->stamps[WT_PART_MESHES],
                               styles->solid_stamp};
    uint64_t key = wt_hash_bytes(wt_hash_bytes(0, stamps, sizeof stamps), view, sizeof view);
    key = wt_hash_bytes(key, &camera->transform, sizeof camera->transform);
    if (key != memo->key) *memo = (wt_media_memo){key, search(scene, styles, camera, aspect)};
    return memo->media;
}

#include "render/history.h"

#include "base/error.h"
#include "base/transform.h"

#include <string.h>

// Later frames take their samples from the start again, so that a long session has indices left.
enum { SAMPLE_PERIOD = 1 << 24 };

void wt_history_advance(wt_history *h, const wt_scene *scene, bool keep, uint32_t samples) {
    h->samples = keep ? (h->samples + samples) % SAMPLE_PERIOD : 0;
    h->known &= keep && h->generation == scene->generation;
    h->frame = h->known ? WT_MAX(h->frame + 1, 1) : 0;
}

void wt_camera_projection(const wt_gpu_camera *c, bool orthographic, wt_uvec2 size,
                          wt_vec4 rows[3]) {
    wt_transform from_picture, to_picture;
    for (int i = 0; i < 3; i++) {
        double *row = from_picture.m[i];
        row[0] = (double)c->right.at[i] * c->pixel_size;
        row[1] = (double)c->up.at[i] * -c->pixel_size;
        row[2] = c->forward.at[i];
        row[3] = c->position.at[i];
        row[orthographic ? 3 : 2] -= 0.5 * (size.x * row[0] + size.y * row[1]);
    }
    bool sees = wt_transform_invert(&from_picture, &to_picture);
    for (int row = 0; row < 3; row++)
        rows[row] = sees ? wt_transform_row(&to_picture, row) : (wt_vec4){0};
}

static void describe_camera(const wt_history *h, wt_gpu_history *gpu) {
    wt_gpu_camera camera = h->camera;
    gpu->eye = camera.position = wt_vec3_add(camera.position, gpu->origin_shift);
    gpu->forward = wt_vec3_normalize(wt_vec3_cross(camera.up, camera.right));
    gpu->size = h->size;
    gpu->orthographic = h->orthographic;
    wt_camera_projection(&camera, h->orthographic, h->size, gpu->to_picture);
}

static wt_transform shifted(wt_transform t, const double offset[3], double sign) {
    for (int i = 0; i < 3; i++) t.m[i][3] += sign * offset[i];
    return t;
}

static uint32_t first_shift(const wt_history *h, const wt_scene *scene, const wt_world *world,
                            uint32_t index) {
    if (!h->deformed || index >= scene->instances.count || !world->placements.items[index].mesh ||
        world->instances.records.items[index].flags & WT_INSTANCE_MERGED)
        return WT_NONE;
    return h->deformation.shapes.items[scene->instances.items[index].mesh.index].first_corner;
}

// Notes where a placement is. Returns whether it was elsewhere, or of another shape.
static bool follow_placement(wt_history *h, const wt_scene *scene, const wt_world *world,
                             uint32_t index, bool known) {
    const wt_placement *p = &world->placements.items[index];
    wt_transform *place = &h->places.items[index], before = shifted(*place, world->origin, -1);
    wt_transform now = shifted(p->to_world, world->origin, 1), to_object;
    wt_gpu_motion motion = {.frame = h->frame, .first_shift = first_shift(h, scene, world, index)};
    bool same = motion.first_shift == WT_NONE;
    for (int i = 0; i < 12; i++) same &= now.m[i / 4][i % 4] == place->m[i / 4][i % 4];
    *place = now;
    if (!known || same || !p->mesh || !wt_transform_invert(&p->to_world, &to_object)) return false;
    wt_transform back = wt_transform_multiply(&before, &to_object);
    for (int row = 0; row < 3; row++) motion.to_previous[row] = wt_transform_row(&back, row);
    ((wt_gpu_motion *)h->motions.mapped)[index] = motion;
    return true;
}

static wt_status make_room(wt_history *h, wt_device *device, uint32_t count, wt_error *error) {
    if (!wt_array_reserve(&h->places, count)) return wt_fail_memory(error);
    for (size_t i = h->places.count; i < count; i++) h->places.items[i] = wt_transform_identity();
    h->places.count = count;
    if (h->motions.bytes < count * sizeof(wt_gpu_motion)) {
        wt_buffer_release(&h->motions);
        WT_TRY(wt_buffer_create(device, h->places.capacity * sizeof(wt_gpu_motion), WT_MEMORY_TABLE,
                                "the instances' motion", &h->motions, error));
    } else if (h->known || !h->motions.bytes) {
        return WT_OK;
    }
    memset(h->motions.mapped, 0, h->motions.bytes);
    return WT_OK;
}

static wt_status follow_placements(wt_history *h, wt_device *device, const wt_scene *scene,
                                   const wt_world *world, wt_gpu_history *gpu, wt_error *error) {
    const wt_placements *placements = &world->placements;
    // Area lights follow the instances, so their indices shift when those are added to.
    size_t known = h->instance_count == placements->instance_count
                       ? h->places.count
                       : WT_MIN(h->instance_count, placements->instance_count);
    if (!h->known) known = 0;
    WT_TRY(make_room(h, device, placements->count, error));
    h->instance_count = placements->instance_count;
    h->deformed = !h->known || h->stamps[WT_PART_MESHES] != world->stamps[WT_PART_MESHES];
    if (h->deformed)
        WT_TRY(wt_deformation_follow(&h->deformation, device, scene, !h->known, error));
    gpu->shifts = h->deformation.shifts.address;
    bool moved = false;
    if (h->known && world->sparse)
        for (size_t i = 0; i < placements->edits.count; i++) {
            uint32_t index = placements->edits.items[i].index;
            moved |= follow_placement(h, scene, world, index, index < known);
        }
    else
        for (uint32_t i = 0; i < placements->count; i++)
            moved |= follow_placement(h, scene, world, i, i < known);
    if (moved) gpu->motions = h->motions.address;
    return WT_OK;
}

static uint32_t edits_since(const wt_history *h, const wt_world *world) {
    uint32_t edited = 0;
    for (wt_scene_part part = 0; part < WT_PART_COUNT; part++) {
        bool geometry = part == WT_PART_MESHES || part == WT_PART_INSTANCES;
        if (h->stamps[part] != world->stamps[part])
            edited |= geometry ? WT_EDITED_GEOMETRY : WT_EDITED_LIGHT;
    }
    return edited;
}

wt_status wt_history_follow(wt_history *h, wt_device *device, const wt_scene *scene,
                            const wt_world *world, bool orthographic, wt_gpu_root *root,
                            wt_error *error) {
    wt_gpu_history *gpu = &root->history;
    *gpu = (wt_gpu_history){.frame = h->frame};
    if (h->known) {
        for (int i = 0; i < 3; i++)
            gpu->origin_shift.at[i] = (float)(h->origin[i] - world->origin[i]);
        describe_camera(h, gpu);
        gpu->edited = edits_since(h, world);
    }
    if (!h->known || gpu->edited) WT_TRY(follow_placements(h, device, scene, world, gpu, error));
    h->known = true;
    h->camera = root->camera;
    h->orthographic = orthographic;
    h->size = root->size;
    h->generation = world->generation;
    memcpy(h->origin, world->origin, sizeof h->origin);
    memcpy(h->stamps, world->stamps, sizeof h->stamps);
    return WT_OK;
}

void wt_history_release(wt_history *h) {
    wt_buffer_release(&h->motions);
    wt_deformation_release(&h->deformation);
    free(h->places.items);
    *h = (wt_history){0};
}

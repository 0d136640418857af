#include "render/bake.h"

#include "base/error.h"
#include "base/parallel.h"
#include "base/transform.h"

#include <string.h>

typedef struct job {
    const wt_placements *placements;
    const wt_layout *layout;
    wt_baked *baked; // or null, to make `shadings`
    size_t first;    // of the packed triangles
    wt_gpu_shading *shadings;
} job;

// One copy of a mesh, and how its vertices get there.
typedef struct source {
    const wt_mesh_desc *mesh;
    wt_streams packed;
    uint32_t owner;
    wt_transform points, normals;
    bool mirrored;
} source;

static uint32_t snorm16(float value) {
    return (uint32_t)(int32_t)(value * 32767 + copysignf(0.5f, value)) & 0xffff;
}

// As wt_octahedral_encode in GLSL. False if the vector has no direction.
static bool encode_direction(const wt_transform *transform, const float *values, uint32_t *code) {
    wt_vec3 v = wt_transform_apply(transform, wt_vec3_load(values), 0);
    float scale = 1 / (fabsf(v.x) + fabsf(v.y) + fabsf(v.z));
    if (!(scale > 0 && isfinite(scale))) return false;
    float x = v.x * scale, y = v.y * scale;
    if (v.z < 0) {
        float folded = (1 - fabsf(y)) * (x < 0 ? -1.f : 1.f);
        y = (1 - fabsf(x)) * (y < 0 ? -1.f : 1.f);
        x = folded;
    }
    *code = snorm16(x) | snorm16(y) << 16;
    return true;
}

// Baking a mirror would turn the winding, so two corners change places.
static size_t vertex_at(const source *s, uint32_t triangle, int corner) {
    return s->mesh->indices[3 * (size_t)triangle + (s->mirrored ? (3 - corner) % 3 : corner)];
}

static void bake_triangle(const source *s, uint32_t index, wt_baked *baked) {
    const wt_mesh_desc *mesh = s->mesh;
    wt_vec3 points[3];
    for (int corner = 0; corner < 3; corner++) {
        size_t vertex = vertex_at(s, index, corner), stream = 3 * (size_t)index + corner;
        points[corner] =
            wt_transform_apply(&s->points, wt_vec3_load(mesh->positions + 3 * vertex), 1);
        size_t next_uv = s->packed.uvs + stream;
        for (int set = 1; set < WT_MAX_UV_SETS; set++) {
            if (!mesh->uvs[set]) continue;
            memcpy(&baked->uvs[next_uv], mesh->uvs[set] + 2 * vertex, sizeof(wt_vec2));
            next_uv += 3 * (size_t)mesh->triangle_count;
        }
        if (mesh->colors)
            memcpy(&baked->colors[s->packed.colors + stream], mesh->colors + 4 * vertex,
                   sizeof(wt_vec4));
    }
    baked->triangles[(size_t)s->packed.triangles + index] =
        (wt_gpu_triangle){.p0 = points[0], .instance = s->owner, .p1 = points[1], .p2 = points[2]};
}

static wt_gpu_shading shading_of(const source *s, uint32_t index) {
    const wt_mesh_desc *mesh = s->mesh;
    wt_gpu_shading shading = {0};
    bool normals = mesh->normals, tangents = mesh->tangents;
    for (int corner = 0; corner < 3; corner++) {
        size_t vertex = vertex_at(s, index, corner);
        normals = normals && encode_direction(&s->normals, mesh->normals + 3 * vertex,
                                              &shading.normals[corner]);
        tangents = tangents && encode_direction(&s->points, mesh->tangents + 4 * vertex,
                                                &shading.tangents[corner]);
        if (tangents && corner == 0 && (mesh->tangents[4 * vertex + 3] < 0) != s->mirrored)
            shading.flags |= WT_TRIANGLE_FLIP_BITANGENT;
        if (mesh->uvs[0]) memcpy(&shading.uvs[corner], mesh->uvs[0] + 2 * vertex, sizeof(wt_vec2));
    }
    shading.flags |= (normals ? WT_TRIANGLE_NORMALS : 0) | (tangents ? WT_TRIANGLE_TANGENTS : 0) |
                     (s->mirrored ? WT_TRIANGLE_SWAPPED : 0) |
                     (mesh->tangents_follow_uvs ? WT_TRIANGLE_UV_TANGENTS : 0);
    return shading;
}

static source source_of(const job *j, size_t copy) {
    wt_mesh_copy_plan plan = j->layout->copies.items[copy];
    const wt_placement *placement = &j->placements->items[plan.placement];
    wt_transform points = plan.merged ? placement->to_world : wt_transform_identity();
    return (source){&placement->mesh->desc,
                    plan.packed,
                    plan.merged ? plan.placement : WT_NONE,
                    points,
                    wt_transform_for_normals(&points),
                    wt_transform_determinant(&points) < 0};
}

static void bake_range(void *context, size_t begin, size_t end) {
    const job *j = context;
    begin += j->first;
    end += j->first;
    size_t copy = 0;
    for (size_t after = j->layout->copies.count; after - copy > 1;) {
        size_t middle = (copy + after) / 2;
        *(j->layout->copies.items[middle].packed.triangles <= begin ? &copy : &after) = middle;
    }
    while (begin < end) {
        source s = source_of(j, copy++);
        size_t first = s.packed.triangles;
        for (; begin < WT_MIN(end, first + s.mesh->triangle_count); begin++) {
            uint32_t index = (uint32_t)(begin - first);
            if (j->baked)
                bake_triangle(&s, index, j->baked);
            else
                j->shadings[begin - j->first] = shading_of(&s, index);
        }
    }
}

wt_status wt_bake(const wt_placements *placements, const wt_layout *layout, wt_baked *baked,
                  wt_error *error) {
    *baked = (wt_baked){wt_allocate_paged(layout->packed.triangles, sizeof(wt_gpu_triangle)),
                        wt_allocate_paged(layout->packed.uvs, sizeof(wt_vec2)),
                        wt_allocate_paged(layout->packed.colors, sizeof(wt_vec4))};
    if (!baked->triangles || !baked->uvs || !baked->colors) {
        wt_baked_release(baked);
        return wt_fail_memory(error);
    }
    wt_parallel_for(layout->packed.triangles, 8192, bake_range,
                    &(job){.placements = placements, .layout = layout, .baked = baked});
    return WT_OK;
}

void wt_bake_shadings(const wt_placements *placements, const wt_layout *layout, size_t first,
                      size_t count, wt_gpu_shading *to) {
    wt_parallel_for(count, 4096, bake_range, &(job){placements, layout, NULL, first, to});
}

void wt_baked_release(wt_baked *baked) {
    free(baked->triangles);
    free(baked->uvs);
    free(baked->colors);
    *baked = (wt_baked){0};
}

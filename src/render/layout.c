#include "render/layout.h"

#include "base/error.h"
#include "base/transform.h"
#include "interop/root.h"
#include "render/coverage.h"
#include "render/materials.h"

// The side streams index corners in 32 bits.
enum { MAX_TRIANGLES = 1 << 30, MAX_SOLID_MATERIAL = 0xfffe };

typedef struct mesh_use {
    uint32_t count;
    bool shared;
    uint32_t prototype, first_placement; // once it has a shared copy
} mesh_use;

typedef struct builder {
    const wt_scene *scene;
    const wt_placements *placements;
    wt_layout *layout;
    mesh_use *uses;
} builder;

// Null for an area light's mesh, which is not the scene's.
static mesh_use *use_of(const builder *b, uint32_t placement) {
    const wt_scene *scene = b->scene;
    if (placement >= scene->instances.count) return NULL;
    return &b->uses[scene->instances.items[placement].mesh.index];
}

static void choose_shared(const builder *b, uint64_t budget) {
    for (uint32_t i = 0; i < b->scene->instances.count; i++)
        use_of(b, i)->count += b->placements->items[i].mesh != NULL;
    for (size_t i = 0; i < b->scene->meshes.count; i++) {
        mesh_use *use = &b->uses[i];
        use->prototype = WT_NONE;
        if (use->count < 2) continue;
        uint64_t repeats =
            (uint64_t)(use->count - 1) * b->scene->meshes.items[i].desc.triangle_count;
        use->shared = repeats > budget;
        if (!use->shared) budget -= repeats;
    }
}

// What traversal must know of a material.
typedef struct material_facts {
    uint32_t flags; // WT_INSTANCE_*
    float plain_coverage;
} material_facts;

static void describe_instance(const builder *b, uint32_t index, const material_facts *facts) {
    const wt_placement *placement = &b->placements->items[index];
    wt_gpu_instance *instance = &b->layout->instances[index];
    *instance = (wt_gpu_instance){.material = placement->material,
                                  .first_light = WT_NONE,
                                  .first_uvs = {WT_NONE, WT_NONE, WT_NONE},
                                  .first_color = WT_NONE};
    if (!placement->mesh) return;
    const wt_mesh_desc *mesh = &placement->mesh->desc;
    const mesh_use *use = use_of(b, index);
    instance->flags = facts[placement->material].flags;
    instance->plain_coverage = facts[placement->material].plain_coverage;
    if (mesh->colors && b->placements->materials[placement->material].alpha_mode != WT_ALPHA_OPAQUE)
        instance->plain_coverage = -1;
    if (instance->plain_coverage < 1) instance->flags |= WT_INSTANCE_FILTERED;

    wt_transform to_world = placement->to_world, to_object;
    bool placed = mesh->shape != WT_SHAPE_TRIANGLES ||
                  (use && use->shared && !wt_placement_needs_baking(placement));
    if (!placed || !wt_transform_invert(&to_world, &to_object)) {
        instance->flags |= WT_INSTANCE_MERGED;
        to_world = to_object = wt_transform_identity();
    }
    if (wt_transform_determinant(&to_world) < 0) instance->flags |= WT_INSTANCE_MIRRORED;
    if (mesh->shape == WT_SHAPE_SPHERE) instance->flags |= WT_INSTANCE_SPHERE;
    if (mesh->shape == WT_SHAPE_DISK) instance->flags |= WT_INSTANCE_DISK;
    for (int row = 0; row < 3; row++) {
        instance->to_world[row] = wt_transform_row(&to_world, row);
        instance->to_object[row] = wt_transform_row(&to_object, row);
    }
    uint32_t *features = &b->layout->features;
    if (!(instance->flags & WT_INSTANCE_MERGED)) *features |= WT_SCENE_PLACED;
    if (mesh->shape != WT_SHAPE_TRIANGLES) *features |= WT_SCENE_SHAPES;
    if (instance->flags & WT_INSTANCE_FILTERED) *features |= WT_SCENE_FILTERED;
    if (instance->plain_coverage < 0) *features |= WT_SCENE_VARYING_FILTER;
    if (instance->flags & WT_INSTANCE_CULLED) *features |= WT_SCENE_CULLED;
    if (mesh->normals) *features |= WT_SCENE_SMOOTH;
}

static wt_status describe_instances(const builder *b, wt_error *error) {
    const wt_placements *placements = b->placements;
    for (uint32_t i = MAX_SOLID_MATERIAL + 1; i < placements->material_count; i++)
        if (placements->materials[i].volume)
            return wt_fail(error, WT_ERROR_LIMIT,
                           "material \"%s\": only the first %u materials may have a volume",
                           placements->materials[i].name, MAX_SOLID_MATERIAL + 1);
    material_facts *facts = wt_allocate(placements->material_count, sizeof *facts);
    wt_alpha_memo *memo = wt_allocate_zeroed(b->scene->images.count, sizeof *memo);
    bool ready = facts && memo;
    for (uint32_t i = 0; ready && i < placements->material_count; i++) {
        const wt_material_desc *material = &placements->materials[i];
        facts[i] = (material_facts){wt_material_is_culled(material) ? WT_INSTANCE_CULLED : 0,
                                    wt_plain_coverage(b->scene, material, memo)};
    }
    for (uint32_t i = 0; ready && i < placements->count; i++) describe_instance(b, i, facts);
    free(facts);
    free(memo);
    return ready ? WT_OK : wt_fail_memory(error);
}

// Takes the next `count` entries of an array, or returns WT_NONE if it is not `wanted`.
static uint32_t take(uint32_t *used, uint32_t count, bool wanted) {
    if (!wanted) return WT_NONE;
    *used += count;
    return *used - count;
}

static wt_status add_copy(const builder *b, uint32_t index, bool merged, wt_error *error) {
    wt_layout *layout = b->layout;
    const wt_mesh_desc *mesh = &b->placements->items[index].mesh->desc;
    uint64_t corners = 3 * (uint64_t)mesh->triangle_count;
    if (layout->triangle_count + corners / 3 > MAX_TRIANGLES ||
        layout->uv_count + 3 * corners >= WT_NONE)
        return wt_fail(error, WT_ERROR_LIMIT, "the scene has too many distinct triangles");
    wt_gpu_instance *instance = &layout->instances[index];
    instance->first_triangle = take(&layout->triangle_count, mesh->triangle_count, true);
    for (int set = 1; set < WT_MAX_UV_SETS; set++)
        instance->first_uvs[set - 1] = take(&layout->uv_count, (uint32_t)corners, mesh->uvs[set]);
    instance->first_color = take(&layout->color_count, (uint32_t)corners, mesh->colors);
    if (layout->uv_count || layout->color_count) layout->features |= WT_SCENE_SIDE_STREAMS;
    return wt_array_push(&layout->copies, (wt_mesh_copy_plan){index, merged})
               ? WT_OK
               : wt_fail_memory(error);
}

static wt_status add_merged(const builder *b, uint32_t filtered, wt_error *error) {
    for (uint32_t i = 0; i < b->placements->count; i++)
        if ((b->layout->instances[i].flags & (WT_INSTANCE_MERGED | WT_INSTANCE_FILTERED)) ==
            (WT_INSTANCE_MERGED | filtered))
            WT_TRY(add_copy(b, i, true, error));
    return WT_OK;
}

static wt_status add_placed(const builder *b, uint32_t index, wt_error *error) {
    wt_layout *layout = b->layout;
    wt_gpu_instance *instance = &layout->instances[index];
    const wt_mesh_desc *mesh = &b->placements->items[index].mesh->desc;
    wt_accel_instance placed = {index, WT_NONE};
    if (mesh->shape == WT_SHAPE_TRIANGLES) {
        mesh_use *use = use_of(b, index);
        if (use->prototype == WT_NONE) {
            WT_TRY(add_copy(b, index, false, error));
            use->prototype = (uint32_t)layout->prototypes.count;
            use->first_placement = index;
            if (!wt_array_push(&layout->prototypes, (wt_prototype){instance->first_triangle,
                                                                   mesh->triangle_count, false}))
                return wt_fail_memory(error);
        }
        const wt_gpu_instance *first = &layout->instances[use->first_placement];
        instance->first_triangle = first->first_triangle;
        instance->first_color = first->first_color;
        for (int set = 0; set < WT_MAX_UV_SETS - 1; set++)
            instance->first_uvs[set] = first->first_uvs[set];
        if (instance->flags & WT_INSTANCE_FILTERED)
            layout->prototypes.items[use->prototype].filtered = true;
        placed.prototype = use->prototype;
    }
    return wt_array_push(&layout->placed, placed) ? WT_OK : wt_fail_memory(error);
}

static wt_status build(const builder *b, uint32_t repeat_budget, wt_error *error) {
    wt_layout *layout = b->layout;
    if (!b->uses || !layout->instances) return wt_fail_memory(error);
    choose_shared(b, repeat_budget);
    WT_TRY(describe_instances(b, error));
    WT_TRY(add_merged(b, 0, error));
    layout->opaque_count = layout->triangle_count;
    WT_TRY(add_merged(b, WT_INSTANCE_FILTERED, error));
    layout->filtered_count = layout->triangle_count - layout->opaque_count;
    for (uint32_t i = 0; i < b->placements->count; i++)
        if (b->placements->items[i].mesh && !(layout->instances[i].flags & WT_INSTANCE_MERGED))
            WT_TRY(add_placed(b, i, error));
    return WT_OK;
}

wt_status wt_layout_build(const wt_scene *scene, const wt_placements *placements,
                          uint32_t repeat_budget, wt_layout *layout, wt_error *error) {
    *layout = (wt_layout){.instances = wt_allocate(placements->count, sizeof(wt_gpu_instance)),
                          .instance_count = placements->count};
    builder b = {scene, placements, layout,
                 wt_allocate_zeroed(scene->meshes.count, sizeof(mesh_use))};
    wt_status status = build(&b, repeat_budget, error);
    free(b.uses);
    if (status != WT_OK) wt_layout_release(layout);
    return status;
}

void wt_layout_release(wt_layout *layout) {
    free(layout->instances);
    free(layout->copies.items);
    free(layout->prototypes.items);
    free(layout->placed.items);
    *layout = (wt_layout){0};
}

// Importing Wavefront OBJ: a mesh for each object's share of each material.
#include "base/error.h"
#include "base/parallel.h"
#include "io/mesh/tangents.h"
#include "io/obj/material.h"
#include "io/obj/smooth.h"
#include "io/obj/weld.h"

typedef struct part {
    uint32_t object, material; // `material` indexes `uses`
    size_t triangles;
    uint32_t first_run, last_run;
    wt_weld weld;
    wt_mesh mesh;
} part;

typedef struct assembly {
    wt_obj obj;
    WT_ARRAY(part) parts;
    uint32_t *next_runs; // in the same part
    wt_mtl_use *uses;    // by the number of the material's name; one more for faces with none
} assembly;

static wt_status add_run(assembly *a, wt_weld *known, uint32_t index, wt_error *error) {
    const wt_obj_run *run = &a->obj.runs.items[index];
    uint32_t material =
        run->material == WT_NO_NAME ? (uint32_t)a->obj.materials.list.count : run->material;
    uint32_t number;
    if (!wt_weld_add(known, run->object + material * 40503, run->object, material, &number))
        return wt_fail_memory(error);
    if (number >= WT_MAX_INSTANCES)
        return wt_fail(error, WT_ERROR_LIMIT, "it has more than %d objects", WT_MAX_INSTANCES);
    if (number == a->parts.count) {
        WT_TRY(wt_import_claim(a->obj.import, 1,
                               sizeof(part) + sizeof(wt_mesh) + sizeof(wt_instance_desc), error));
        if (!wt_array_push(&a->parts, (part){.object = run->object,
                                             .material = material,
                                             .first_run = index,
                                             .last_run = index}))
            return wt_fail_memory(error);
    }
    part *p = &a->parts.items[number];
    a->next_runs[p->last_run] = index;
    a->next_runs[p->last_run = index] = WT_OBJ_ABSENT;
    p->triangles += run->triangles;
    a->uses[material].used = true;
    return WT_OK;
}

static wt_status find_parts(assembly *a, wt_error *error) {
    size_t materials = a->obj.materials.list.count;
    a->next_runs = wt_allocate(a->obj.runs.count, sizeof *a->next_runs);
    a->uses = wt_allocate_zeroed(materials + 1, sizeof *a->uses);
    if (!a->next_runs || !a->uses) return wt_fail_memory(error);
    for (size_t i = 0; i < materials; i++) a->uses[i].name = a->obj.materials.list.items[i];
    wt_weld known;
    wt_status status = wt_weld_start(&known, a->obj.runs.count) ? WT_OK : wt_fail_memory(error);
    for (uint32_t i = 0; i < a->obj.runs.count && status == WT_OK; i++)
        status = add_run(a, &known, i, error);
    wt_weld_release(&known);
    return status;
}

// A mesh has one index a corner, where the file has up to three.
static wt_status weld_part(void *context, size_t index, wt_error *error) {
    const assembly *a = context;
    const wt_obj *obj = &a->obj;
    part *p = &a->parts.items[index];
    uint32_t *out = wt_allocate(p->triangles, 3 * sizeof *out);
    p->mesh.desc.indices = out;
    if (!out ||
        !wt_weld_start(&p->weld, WT_MIN(3 * p->triangles, obj->streams[WT_OBJ_POSITIONS].count)))
        return wt_fail_memory(error);
    for (uint32_t r = p->first_run; r != WT_OBJ_ABSENT; r = a->next_runs[r]) {
        const wt_obj_run *run = &obj->runs.items[r];
        const uint32_t *corner = run->corners;
        for (size_t i = 0; i < 3 * run->triangles; i++, corner += obj->stride)
            if (!wt_weld_add(&p->weld, *corner, wt_obj_index(obj, corner, WT_OBJ_UVS),
                             wt_obj_index(obj, corner, WT_OBJ_NORMALS), out++))
                return wt_fail_memory(error);
        wt_discard(run->corners, 3 * run->triangles * obj->stride * sizeof *corner);
    }
    free(p->weld.buckets);
    p->weld.buckets = NULL;
    return wt_model_check_count(p->weld.keys.count, "vertices in one object", error);
}

// Leaves `*values` null if no vertex of the part has one. Those without get zeros.
static wt_status gather(const wt_obj *obj, const part *p, wt_obj_stream stream,
                        const float **values, wt_error *error) {
    const wt_weld_key *keys = p->weld.keys.items;
    size_t count = p->weld.keys.count, width = wt_obj_stream_width(stream), first = 0;
    size_t slot = stream == WT_OBJ_COLORS ? WT_OBJ_POSITIONS : stream;
    const float *source = obj->streams[stream].values;
    while (source && first < count && keys[first].indices[slot] == WT_OBJ_ABSENT) first++;
    if (!source || first == count) return WT_OK;
    float *out = wt_allocate_zeroed(count, width * sizeof *out);
    if (!out) return wt_fail_memory(error);
    for (size_t i = first; i < count; i++) {
        uint32_t index = keys[i].indices[slot];
        for (size_t c = 0; c < width && index != WT_OBJ_ABSENT; c++)
            out[i * width + c] = source[index * width + c];
    }
    *values = out;
    return WT_OK;
}

static wt_status gather_stream(void *context, size_t index, wt_error *error) {
    const assembly *a = context;
    part *p = &a->parts.items[index / WT_OBJ_STREAM_COUNT];
    wt_obj_stream stream = (wt_obj_stream)(index % WT_OBJ_STREAM_COUNT);
    wt_mesh_desc *desc = &p->mesh.desc;
    const float **targets[] = {&desc->positions, &desc->uvs[0], &desc->normals, &desc->colors};
    // A scan's texture is the same colour as its vertices, finer; their product would be too dark.
    if (stream == WT_OBJ_COLORS && a->uses[p->material].textured) return WT_OK;
    return gather(&a->obj, p, stream, targets[stream], error);
}

static wt_status finish_part(void *context, size_t index, wt_error *error) {
    const assembly *a = context;
    part *p = &a->parts.items[index];
    wt_mesh_desc desc = p->mesh.desc;
    desc.name = p->object == WT_NO_NAME ? "default" : a->obj.objects.items[p->object];
    desc.vertex_count = (uint32_t)p->weld.keys.count;
    desc.triangle_count = (uint32_t)p->triangles;
    WT_TRY(wt_mesh_adopt(&desc, &p->mesh, error));
    // Normal maps are baked against the same tangents, whatever format carries them.
    const wt_material_desc *material =
        wt_scene_get_material(a->obj.import->scene, a->uses[p->material].id);
    bool mapped = desc.uvs[0] && material->textures[WT_TEXTURE_NORMAL].image.generation;
    return mapped ? wt_mesh_add_tangents(&p->mesh, 0, error) : WT_OK;
}

static wt_status assemble(assembly *a, wt_error *error) {
    wt_obj *obj = &a->obj;
    WT_TRY(wt_obj_parse(obj, error));
    WT_TRY(wt_obj_smooth(obj, error));
    WT_TRY(find_parts(a, error));
    wt_mtl_request request = {obj->import, &obj->libraries, a->uses, obj->materials.list.count + 1,
                              obj->streams[WT_OBJ_COLORS].values != NULL};
    WT_TRY(wt_mtl_add_materials(&request, weld_part, a->parts.count, a, error));
    wt_obj_release_corners(obj);
    WT_TRY(wt_parallel_tasks(a->parts.count * WT_OBJ_STREAM_COUNT, gather_stream, a, error));
    WT_TRY(wt_parallel_tasks(a->parts.count, finish_part, a, error));
    for (part *p = a->parts.items; p < a->parts.items + a->parts.count; p++)
        WT_TRY(wt_model_place(obj->import, &p->mesh, a->uses[p->material].id, obj->origin, error));
    return WT_OK;
}

wt_status wt_import_obj(wt_import *import, wt_error *error) {
    assembly a = {.obj.import = import};
    wt_status status = assemble(&a, error);
    for (size_t i = 0; i < a.parts.count; i++) {
        wt_mesh_release(&a.parts.items[i].mesh);
        wt_weld_release(&a.parts.items[i].weld);
    }
    free(a.parts.items);
    free(a.next_runs);
    free(a.uses);
    wt_obj_release(&a.obj);
    return status;
}

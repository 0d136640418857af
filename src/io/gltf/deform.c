// Applying morph targets and skins to a mesh.
#include "base/parallel.h"
#include "base/transform.h"
#include "io/gltf/rig.h"
#include "io/mesh/tangents.h"

#include <string.h>

enum { GRAIN = 4096 };

static wt_status read_inverse_binds(const wt_gltf_document *document, const json_t *json,
                                    wt_gltf_skin *skin, wt_error *error) {
    const wt_gltf_accessor *accessor =
        wt_gltf_accessor_of(document, json, "inverseBindMatrices", 16, 16, error);
    WT_TRY(error->status);
    for (size_t i = 0; i < skin->joint_count; i++) skin->inverse_binds[i] = wt_transform_identity();
    if (!accessor) return WT_OK;
    if (accessor->count < skin->joint_count)
        return wt_invalid(error, "it has %u joints, but only %u inverse bind matrices",
                          skin->joint_count, accessor->count);
    float *values = wt_gltf_read_floats(accessor, NULL, skin->joint_count, 16, 0);
    if (!values) return wt_fail_memory(error);
    for (size_t i = 0; i < skin->joint_count; i++) {
        double columns[16];
        for (size_t j = 0; j < 16; j++) columns[j] = values[i * 16 + j];
        skin->inverse_binds[i] = wt_gltf_matrix(columns);
    }
    free(values);
    return WT_OK;
}

static wt_status read_skin(const wt_gltf_document *document, const wt_gltf_rig *rig,
                           const json_t *json, wt_gltf_skin *skin, wt_error *error) {
    const json_t *joints = wt_json_array(json, "joints", error);
    WT_TRY(error->status);
    skin->joint_count = (uint32_t)json_array_size(joints);
    if (!skin->joint_count) return wt_invalid(error, "it has no joints");
    skin->joints = wt_allocate(skin->joint_count, sizeof *skin->joints);
    skin->inverse_binds = wt_allocate(skin->joint_count, sizeof(wt_transform));
    skin->matrices = wt_allocate(skin->joint_count, sizeof(wt_transform));
    if (!skin->joints || !skin->inverse_binds || !skin->matrices) return wt_fail_memory(error);
    for (size_t i = 0; i < skin->joint_count; i++) {
        skin->joints[i] =
            wt_json_as_index(json_array_get(joints, i), "joints", rig->node_count, error);
        WT_TRY(error->status);
        skin->moves |= rig->nodes[skin->joints[i]].moves;
    }
    WT_TRY(read_inverse_binds(document, json, skin, error));
    wt_gltf_update_skin(rig, skin);
    return WT_OK;
}

wt_status wt_gltf_use_skin(const wt_gltf_document *document, wt_gltf_rig *rig, uint32_t index,
                           wt_error *error) {
    if (rig->skins[index].joints) return WT_OK;
    const json_t *list = document->json.skins;
    wt_status status =
        read_skin(document, rig, json_array_get(list, index), &rig->skins[index], error);
    return wt_json_blame(error, status, "skin", list, index);
}

void wt_gltf_update_skin(const wt_gltf_rig *rig, wt_gltf_skin *skin) {
    for (size_t i = 0; i < skin->joint_count; i++)
        skin->matrices[i] =
            wt_transform_multiply(&rig->nodes[skin->joints[i]].world, &skin->inverse_binds[i]);
    skin->frame = wt_transform_identity();
    if (wt_transform_determinant(&skin->matrices[0]) < 0) skin->frame.m[0][0] = -1;
    wt_transform inverse = skin->frame;
    for (int i = 0; i < 3; i++) {
        skin->frame.m[i][3] = rig->nodes[skin->joints[0]].world.m[i][3];
        inverse.m[i][3] = -skin->frame.m[i][3] * skin->frame.m[i][i];
    }
    for (size_t i = 0; i < skin->joint_count; i++)
        skin->matrices[i] = wt_transform_multiply(&inverse, &skin->matrices[i]);
}

// The weights are normalised, since exporters round them. With none, the first joint counts.
static wt_transform blend_joints(const wt_gltf_deformer *deformer, size_t vertex) {
    const wt_gltf_geometry *geometry = deformer->geometry;
    wt_transform sum = {0};
    double total = 0;
    for (int set = 0; set < WT_GLTF_JOINT_SETS; set++)
        for (size_t at = vertex * 4; geometry->joints[set] && at < vertex * 4 + 4; at++) {
            double weight = geometry->weights[set][at];
            if (!(weight > 0)) continue;
            const wt_transform *joint =
                &deformer->skin->matrices[(size_t)geometry->joints[set][at]];
            for (int i = 0; i < 12; i++) sum.m[i / 4][i % 4] += weight * joint->m[i / 4][i % 4];
            total += weight;
        }
    if (total == 0) return deformer->skin->matrices[0];
    for (int i = 0; i < 12; i++) sum.m[i / 4][i % 4] /= total;
    return sum;
}

static void carry(const wt_transform *transform, const float *values, size_t at, double w) {
    if (!values) return;
    wt_vec3 moved = wt_transform_apply(transform, wt_vec3_load(values + at), w);
    if (w == 0) moved = wt_vec3_normalize(moved);
    memcpy((float *)values + at, &moved, sizeof moved);
}

static void deform_range(void *context, size_t begin, size_t end) {
    wt_gltf_deformer *deformer = context;
    const wt_gltf_geometry *geometry = deformer->geometry;
    wt_mesh_desc *mesh = &deformer->posed.desc;
    for (size_t t = 0; t < geometry->target_count; t++) {
        float weight = (float)deformer->node->weights[t];
        for (int attribute = 0; weight != 0 && attribute < WT_GLTF_MESH_ATTRIBUTES; attribute++) {
            const float *deltas = geometry->targets[t].deltas[attribute];
            float *values = (float *)*wt_gltf_mesh_array(mesh, attribute);
            size_t width = wt_gltf_attributes[attribute].width;
            for (size_t i = begin * width; deltas && i < end * width; i++)
                values[i] += weight * deltas[i];
        }
    }
    float *colors = (float *)mesh->colors;
    for (size_t i = begin * 4; colors && i < end * 4; i++) colors[i] = WT_CLAMP(colors[i], 0, 1);
    for (size_t v = begin; deformer->skin && v < end; v++) {
        wt_transform blend = blend_joints(deformer, v),
                     for_normals = wt_transform_for_normals(&blend);
        carry(&blend, mesh->positions, v * 3, 1);
        carry(&for_normals, mesh->normals, v * 3, 0);
        carry(&blend, mesh->tangents, v * 4, 0);
    }
}

wt_status wt_gltf_deform(wt_gltf_deformer *deformer, wt_error *error) {
    const wt_gltf_geometry *geometry = deformer->geometry;
    wt_mesh_release(&deformer->posed);
    WT_TRY(wt_mesh_copy(&geometry->rest.desc, &deformer->posed, error));
    wt_parallel_for(deformer->posed.desc.vertex_count, GRAIN, deform_range, deformer);
    wt_mesh_desc moved = deformer->posed.desc;
    wt_status status = wt_mesh_adopt(&moved, &deformer->posed, error); // checks and measures anew
    free((void *)moved.name);
    if (status != WT_OK || geometry->source.tangent_set == WT_NONE) return status;
    return wt_mesh_add_tangents(&deformer->posed, geometry->source.tangent_set, error);
}

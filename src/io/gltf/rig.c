// Posing the scene at a time.
#include "io/gltf/rig.h"

#include "base/parallel.h"
#include "base/transform.h"

static wt_status deform_one(void *context, size_t index, wt_error *error) {
    return wt_gltf_deform(&((wt_gltf_rig *)context)->deformers.items[index], error);
}

static wt_status run_deformers(wt_gltf_rig *rig, bool playing, wt_error *error) {
    WT_TRY(wt_parallel_tasks(rig->deformers.count, deform_one, rig, error));
    for (size_t i = 0; i < rig->deformers.count; i++) {
        wt_gltf_deformer *deformer = &rig->deformers.items[i];
        deformer->posed.desc.deforms = playing;
        WT_TRY(wt_scene_replace_mesh(rig->scene, deformer->id, &deformer->posed, error));
    }
    return WT_OK;
}

wt_status wt_gltf_rig_settle(wt_gltf_rig *rig, wt_error *error) {
    WT_TRY(run_deformers(rig, false, error));
    size_t kept = 0;
    for (size_t i = 0; i < rig->deformers.count; i++) {
        wt_gltf_deformer deformer = rig->deformers.items[i];
        if ((deformer.skin && deformer.skin->moves) ||
            (deformer.geometry->target_count && deformer.node->animated_paths >> WT_GLTF_MORPH & 1))
            rig->deformers.items[kept++] = deformer;
    }
    rig->deformers.count = kept;
    return WT_OK;
}

// Sets the transform of the scene's `index`-th KIND, and keeps whatever else the user has edited.
#define DEFINE_MOVE(kind, ...)                                                                     \
    static wt_status move_##kind(wt_scene *scene, uint32_t index, wt_transform to,                 \
                                 wt_error *error) {                                                \
        wt_##kind##_id id = wt_scene_##kind##_at(scene, index);                                    \
        const wt_##kind##_desc *present = wt_scene_get_##kind(scene, id);                          \
        if (!present) return WT_OK;                                                                \
        wt_##kind##_desc desc = *present;                                                          \
        desc.transform = to;                                                                       \
        __VA_ARGS__;                                                                               \
        return wt_scene_set_##kind(scene, id, &desc, error);                                       \
    }

DEFINE_MOVE(instance, desc.moves = true)
DEFINE_MOVE(light, desc.moves = true)
DEFINE_MOVE(camera, (void)0)

wt_status wt_gltf_rig_set_time(void *state, double seconds, wt_error *error) {
    static wt_status (*const movers[])(wt_scene *, uint32_t, wt_transform,
                                       wt_error *) = {[WT_GLTF_INSTANCE] = move_instance,
                                                      [WT_GLTF_LIGHT] = move_light,
                                                      [WT_GLTF_CAMERA] = move_camera};
    wt_gltf_rig *rig = state;
    for (size_t i = 0; i < rig->channels.count; i++) {
        const wt_gltf_channel *channel = &rig->channels.items[i];
        wt_gltf_node *node = &rig->nodes[channel->node];
        wt_gltf_sample(channel, seconds,
                       channel->path == WT_GLTF_MORPH ? node->weights
                                                      : node->trs.parts[channel->path]);
    }
    wt_gltf_update_nodes(rig, false);
    for (size_t i = 0; i < rig->skin_count; i++)
        if (rig->skins[i].moves) wt_gltf_update_skin(rig, &rig->skins[i]);
    for (size_t i = 0; i < rig->followers.count; i++) {
        const wt_gltf_follower *follower = &rig->followers.items[i];
        WT_TRY(movers[follower->kind](rig->scene, follower->index,
                                      wt_transform_multiply(follower->leader, &follower->offset),
                                      error));
    }
    return run_deformers(rig, true, error);
}

void wt_gltf_rig_destroy(void *state) {
    wt_gltf_rig *rig = state;
    if (!rig) return;
    for (size_t i = 0; i < rig->node_count; i++) free(rig->nodes[i].weights);
    for (size_t i = 0; i < rig->skin_count; i++) {
        free(rig->skins[i].joints);
        free(rig->skins[i].inverse_binds);
        free(rig->skins[i].matrices);
    }
    for (size_t i = 0; i < rig->channels.count; i++) {
        free(rig->channels.items[i].times);
        free(rig->channels.items[i].values);
    }
    for (size_t i = 0; i < rig->deformers.count; i++)
        wt_mesh_release(&rig->deformers.items[i].posed);
    for (size_t i = 0; i < rig->geometries.count; i++)
        wt_gltf_geometry_destroy(rig->geometries.items[i]);
    free(rig->followers.items);
    free(rig->deformers.items);
    free(rig->channels.items);
    free(rig->geometries.items);
    free(rig->skins);
    free(rig->order);
    free(rig->nodes);
    free(rig);
}

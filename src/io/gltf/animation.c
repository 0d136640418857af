// Choosing the animations that play, reading their channels and sampling them.
#include "io/gltf/rig.h"

#include <string.h>

// Leaves `node` as WT_NONE if the channel drives nothing that is shown.
static wt_status read_target(const wt_gltf_document *document, const wt_gltf_rig *rig,
                             const json_t *json, wt_gltf_channel *channel, wt_error *error) {
    static const char *const paths[] = {"translation", "rotation", "scale", "weights"};
    const json_t *target = wt_json_object(json, "target", error);
    const char *path = wt_json_string(target, "path", "", error);
    uint32_t node = wt_json_index(target, "node", rig->node_count, error), found = 0;
    WT_TRY(error->status);
    while (found < WT_COUNT(paths) && strcmp(path, paths[found]) != 0) found++;
    channel->node = WT_NONE;
    if (found == WT_COUNT(paths))
        wt_import_ignore(document->import, "animation channels with the path \"%s\"", path);
    if (found == WT_COUNT(paths) || node == WT_NONE) return WT_OK;
    channel->path = found;
    channel->width = (uint32_t[]){3, 4, 3, rig->nodes[node].weight_count}[found];
    if (channel->width) channel->node = node;
    return WT_OK;
}

static wt_status read_keys(const wt_gltf_document *document, const json_t *sampler,
                           wt_gltf_channel *channel, wt_error *error) {
    static const char *const interpolations[] = {"LINEAR", "STEP", "CUBICSPLINE", NULL};
    uint32_t width = channel->path == WT_GLTF_MORPH ? 1 : channel->width;
    channel->interpolation = wt_json_choice(sampler, "interpolation", interpolations, error);
    const wt_gltf_accessor *input = wt_gltf_accessor_of(document, sampler, "input", 1, 1, error);
    const wt_gltf_accessor *output =
        wt_gltf_accessor_of(document, sampler, "output", width, width, error);
    WT_TRY(error->status);
    if (!input || !output || !input->count) return wt_invalid(error, "its sampler has no keys");
    size_t needed = (size_t)input->count * (channel->width / width) *
                    (channel->interpolation == WT_GLTF_CUBIC ? 3 : 1);
    if (output->count != needed)
        return wt_invalid(error, "its %u keys need %zu outputs, but there are %u", input->count,
                          needed, output->count);
    WT_TRY(wt_gltf_read_all(document, input, &channel->times, error));
    WT_TRY(wt_gltf_read_all(document, output, &channel->values, error));
    channel->key_count = input->count;
    for (uint32_t i = 0; i < input->count; i++)
        if (!isfinite(channel->times[i]) || (i && channel->times[i] < channel->times[i - 1]))
            return wt_invalid(error, "the time of key %u is not finite, or falls", i);
    for (size_t i = 0; i < needed * width; i++)
        if (!isfinite(channel->values[i]))
            return wt_invalid(error, "output %zu is not finite", i / width);
    double *duration = &document->import->animator.duration_seconds;
    *duration = WT_MAX(*duration, channel->times[input->count - 1]);
    return WT_OK;
}

static wt_status read_channel(const wt_gltf_document *document, wt_gltf_rig *rig,
                              const json_t *json, const json_t *samplers, wt_error *error) {
    wt_gltf_channel channel = {0};
    uint32_t sampler = wt_json_needed_index(json, "sampler", json_array_size(samplers), error);
    WT_TRY(read_target(document, rig, json, &channel, error));
    if (channel.node == WT_NONE) return WT_OK;
    if (!wt_array_push(&rig->channels, channel)) return wt_fail_memory(error);
    rig->nodes[channel.node].animated_paths |= 1u << channel.path;
    return read_keys(document, json_array_get(samplers, sampler),
                     &rig->channels.items[rig->channels.count - 1], error);
}

// An animation that drives what an earlier one drives is an alternative to it, and does not play.
static wt_status read_animation(const wt_gltf_document *document, wt_gltf_rig *rig,
                                const json_t *json, wt_error *error) {
    const json_t *channels = wt_json_objects(json, "channels", error);
    const json_t *samplers = wt_json_objects(json, "samplers", error);
    WT_TRY(error->status);
    for (size_t i = 0; i < json_array_size(channels); i++) {
        wt_gltf_channel channel = {0};
        wt_status status = read_target(document, rig, json_array_get(channels, i), &channel, error);
        WT_TRY(wt_json_blame(error, status, "channel", channels, i));
        if (channel.node != WT_NONE && rig->nodes[channel.node].animated_paths >> channel.path & 1)
            return WT_OK;
    }
    for (size_t i = 0; i < json_array_size(channels); i++) {
        wt_status status =
            read_channel(document, rig, json_array_get(channels, i), samplers, error);
        WT_TRY(wt_json_blame(error, status, "channel", channels, i));
    }
    return WT_OK;
}

wt_status wt_gltf_read_animations(const wt_gltf_document *document, wt_gltf_rig *rig,
                                  wt_error *error) {
    const json_t *list = document->json.animations;
    for (size_t i = 0; i < json_array_size(list); i++)
        WT_TRY(wt_import_list(document->import, WT_ASSET_ANIMATIONS,
                              wt_json_name(json_array_get(list, i)), error));
    size_t chosen = SIZE_MAX;
    WT_TRY(wt_import_choose(document->import, WT_ASSET_ANIMATIONS, &chosen, error));
    for (size_t i = 0; i < json_array_size(list); i++)
        if (chosen == SIZE_MAX || chosen == i)
            WT_TRY(wt_json_blame(error,
                                 read_animation(document, rig, json_array_get(list, i), error),
                                 "animation", list, i));
    return WT_OK;
}

// The weights of two quaternions at `t` along the shorter arc between them.
static void slerp_weights(const float *from, const float *to, double t, double weights[2]) {
    double dot = 0, from_square = 0, to_square = 0;
    for (int i = 0; i < 4; i++) {
        dot += (double)from[i] * to[i];
        from_square += (double)from[i] * from[i];
        to_square += (double)to[i] * to[i];
    }
    double angle = acos(fmin(fabs(dot) / sqrt(from_square * to_square), 1));
    if (angle > 1e-6) {
        weights[0] = sin((1 - t) * angle) / sin(angle);
        weights[1] = sin(t * angle) / sin(angle);
    }
    if (dot < 0) weights[1] = -weights[1];
}

void wt_gltf_sample(const wt_gltf_channel *channel, double seconds, double *value) {
    const float *times = channel->times;
    size_t key = 0; // the last at or before the time, else the first
    for (size_t end = channel->key_count; end - key > 1;) {
        size_t middle = (key + end) / 2;
        // In single precision, so that 0.1 s is at the key that the file puts at 0.1 s.
        if (times[middle] <= (float)seconds)
            key = middle;
        else
            end = middle;
    }
    bool cubic = channel->interpolation == WT_GLTF_CUBIC;
    size_t width = channel->width, step = cubic ? 3 * width : width;
    const float *from = channel->values + key * step + (cubic ? width : 0);
    if (channel->interpolation == WT_GLTF_STEP || key + 1 == channel->key_count ||
        (float)seconds <= times[key]) {
        for (size_t i = 0; i < width; i++) value[i] = from[i];
        return;
    }
    const float *to = from + step, *leaving = from + width, *arriving = to - width;
    double span = (double)times[key + 1] - times[key], t = (seconds - times[key]) / span;
    double blend = cubic ? t * t * (3 - 2 * t) : t, weights[2] = {1 - blend, blend};
    if (!cubic && channel->path == WT_GLTF_ROTATION) slerp_weights(from, to, t, weights);
    for (size_t i = 0; i < width; i++) {
        value[i] = weights[0] * from[i] + weights[1] * to[i];
        if (cubic) value[i] += span * t * (1 - t) * ((1 - t) * leaving[i] - t * arriving[i]);
    }
}

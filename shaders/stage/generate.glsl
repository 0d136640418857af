// The generate stage: camera rays.
#ifndef WT_STAGE_GENERATE_GLSL
#define WT_STAGE_GENERATE_GLSL

#include "stage/path.glsl"

// Through `point`, in pixels from the top left, and `lens`, on the unit disk.
void wt_view_ray(wt_gpu_camera camera, uvec2 size, vec2 point, vec2 lens, out vec3 origin,
                 out vec3 direction) {
    vec2 plane = (point - 0.5 * vec2(size)) * camera.pixel_size;
    vec3 across = plane.x * camera.right - plane.y * camera.up;
    bool parallel = wt_scene_has(WT_SCENE_ORTHOGRAPHIC);
    origin = parallel ? camera.position + across : camera.position;
    direction = parallel ? camera.forward : camera.forward + across;
    if (wt_scene_has(WT_SCENE_LENS)) {
        vec3 shift = (lens.x * camera.right + lens.y * camera.up) * camera.aperture_radius;
        origin += shift;
        direction -= shift / camera.focus_distance;
    }
    origin += direction * camera.near_distance;
    direction = normalize(direction);
}

void wt_camera_ray(vec2 point, vec2 lens, out vec3 origin, out vec3 direction) {
    wt_view_ray(wt_root.camera, wt_root.size, point, lens, origin, direction);
}

wt_path wt_generate(uint slot) {
    wt_sampler numbers = wt_slot_sampler(slot);
    wt_path path = wt_path(vec3(0.0), vec3(0.0), vec3(1.0), -1.0, slot, 0u, uvec2(0u), 0u, 0.0);
    wt_gpu_camera camera = wt_root.camera;
    uvec2 size = wt_root.size;
    if (wt_scene_has(WT_SCENE_STACKED)) {
        size.y = wt_root.stacked_height;
        camera =
            wt_root.stacked_cameras.at[min(wt_slot_pixel(slot).y, wt_root.size.y - 1u) / size.y];
    }
    if (wt_scene_has(WT_SCENE_MEDIA)) path.media = camera.media;
    vec2 within = wt_sobol(numbers, WT_SET_PIXEL).xy;
    if (wt_scene_has(WT_SCENE_SIGNALS)) {
        path.state = WT_STATE_SEEKING;
        within = numbers.index == wt_root.signals.first_sample
                     ? wt_root.signals.jitter
                     : wt_root.signals.centre + (within - 0.5) * wt_root.signals.spread;
    }
    wt_view_ray(camera, size, vec2(wt_slot_view_pixel(slot)) + within,
                wt_sample_disk(wt_sobol(numbers, WT_SET_LENS).xy), path.origin, path.direction);
    return path;
}

#endif

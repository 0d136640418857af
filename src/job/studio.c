// The neutral environment that lights a model.
#include "base/vector.h"
#include "job/job.h"

enum { WIDTH = 256, HEIGHT = 128 };

// Angles are in degrees; the azimuth runs from +Z towards +X.
typedef struct soft_box {
    float azimuth, elevation, half_width, half_height, radiance;
} soft_box;

// Key, fill and rim. All are above the horizon, out of a framing camera's sight.
static const soft_box boxes[] = {
    {-30, 42, 22, 17, 4.0f},
    {80, 24, 13, 20, 1.5f},
    {175, 58, 30, 11, 2.0f},
};

static float radians(float degrees) {
    return degrees * (float)(WT_PI / 180);
}

static float smooth_step(float from, float to, float x) {
    float t = WT_CLAMP((x - from) / (to - from), 0.0f, 1.0f);
    return t * t * (3 - 2 * t);
}

static wt_vec3 direction(float azimuth, float elevation) {
    return wt_vec3_make(sinf(azimuth) * cosf(elevation), sinf(elevation),
                        cosf(azimuth) * cosf(elevation));
}

static void add_box(const soft_box *box, const wt_vec3 *directions, float *pixels) {
    float azimuth = radians(box->azimuth), elevation = radians(box->elevation);
    wt_vec3 axis = direction(azimuth, elevation), up = direction(azimuth, elevation + radians(90));
    wt_vec3 across = wt_vec3_cross(up, axis);
    float width = tanf(radians(box->half_width)), height = tanf(radians(box->half_height));
    for (int i = 0; i < WIDTH * HEIGHT; i++) {
        float depth = wt_vec3_dot(directions[i], axis);
        if (depth < 0.5f) continue;
        float x = fabsf(wt_vec3_dot(directions[i], across)) / (depth * width);
        float y = fabsf(wt_vec3_dot(directions[i], up)) / (depth * height);
        pixels[4 * i] +=
            box->radiance * smooth_step(1.15f, 0.85f, x) * smooth_step(1.15f, 0.85f, y);
    }
}

wt_status wt_image_studio(wt_image *image, wt_error *error) {
    wt_image rays;
    WT_TRY(wt_image_allocate(&rays, WIDTH, HEIGHT, 3, WT_PIXEL_F32, error));
    wt_status status = wt_image_allocate(image, WIDTH, HEIGHT, 4, WT_PIXEL_F32, error);
    if (status == WT_OK) {
        wt_vec3 *directions = rays.pixels;
        float *pixels = image->pixels;
        for (int y = 0, i = 0; y < HEIGHT; y++)
            for (int x = 0; x < WIDTH; x++, i++) {
                // The image's edge is +Z, and its columns run towards -X from there.
                directions[i] = direction(radians(-360 * (x + 0.5f) / WIDTH),
                                          radians(90 - 180 * (y + 0.5f) / HEIGHT));
                pixels[4 * i] = 0.2f + 0.2f * smooth_step(-0.9f, 0.3f, directions[i].y);
            }
        for (size_t i = 0; i < sizeof boxes / sizeof *boxes; i++)
            add_box(&boxes[i], directions, pixels);
        for (int i = 0; i < WIDTH * HEIGHT; i++) {
            pixels[4 * i + 1] = pixels[4 * i + 2] = pixels[4 * i];
            pixels[4 * i + 3] = 1;
        }
    }
    wt_image_release(&rays);
    return status;
}

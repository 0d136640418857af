// Integrates the shaders' own microfacet formulas, and writes the albedo tables as a C array.
#include "interop/albedo.h"

#include <math.h>
#include <stdbool.h>
#include <stdio.h>

// As much of GLSL as those formulas use.
typedef struct vec2 {
    float x, y;
} vec2;
typedef struct vec3 {
    float x, y, z;
} vec3;
#define vec3(x, y, z) ((vec3){x, y, z})
#define WT_PI 3.14159265f
#define min(a, b) ((a) < (b) ? (a) : (b))
#define max(a, b) ((a) > (b) ? (a) : (b))
#define clamp(x, low, high) min(max(x, low), high)
#define mix(a, b, t) ((a) + ((b) - (a)) * (t))
#define inversesqrt(x) (1 / sqrtf(x))
#define sqrt sqrtf
#define pow powf
#define exp expf
#define log logf

#include "bsdf/microfacet.glsl"

// Sets `x` to where `coordinate`, an expression that rises with `x`, reaches `target`. The search
// is geometric, because the answers span many powers of ten.
#define SOLVE(x, lowest, highest, coordinate, target)                                              \
    do {                                                                                           \
        float low = (lowest), high = (highest);                                                    \
        for (int step = 0; step < 28; step++) {                                                    \
            (x) = sqrtf(low * high);                                                               \
            *((coordinate) < (target) ? &low : &high) = (x);                                       \
        }                                                                                          \
    } while (0)

// Fibonacci lattices over the random numbers. Both are denser towards u = 1, where the steep facets
// are that lose light.
enum { POINTS = 610, POINT_STRIDE = 377 };
static struct point {
    float u, weight;
    vec2 azimuth;
} circle[POINTS], half_circle[POINTS];

static void place_points(void) {
    for (int i = 0; i < POINTS; i++) {
        float t = ((float)i + 0.5f) / POINTS;
        float s = ((float)(i * POINT_STRIDE % POINTS) + 0.5f) / POINTS;
        float u = 1 - t * t, weight = 2 * t / POINTS, angle = 2 * WT_PI * s;
        circle[i] = (struct point){u, weight, {cosf(angle), sinf(angle)}};
        // Denser too at the facets seen edge-on: between close indices, only those reflect.
        angle = WT_PI * s - 0.9f * sinf(WT_PI * s);
        weight *= 1 - 0.9f * cosf(WT_PI * s);
        half_circle[i] = (struct point){u, weight, {-cosf(angle), sinf(angle)}};
    }
}

static float stretch(vec3 v, vec2 alpha) {
    return sqrtf(alpha.x * alpha.x * v.x * v.x + alpha.y * alpha.y * v.y * v.y + v.z * v.z);
}

// The share that escapes of the light sent along `amount` * h - wo, to the `side` of +1 or -1.
static float escaping(vec3 wo, vec3 h, float amount, float side, vec2 alpha) {
    vec3 wi = {amount * h.x - wo.x, amount * h.y - wo.y, side * (amount * h.z - wo.z)};
    return wi.z > 0 ? wt_ggx_unshadowed(wo.z, stretch(wo, alpha), wi.z, stretch(wi, alpha)) : 0;
}

static vec3 view(float cosine, float along) {
    float sine = sqrtf(1 - cosine * cosine);
    return vec3(sine * along, sine * sqrtf(1 - along * along), cosine);
}

// With an `eta` of 0 the surface only reflects.
static vec2 integrate_ggx(float column, vec2 alpha, float along, float eta, bool anisotropic) {
    float cosine = 1, seen_alpha = stretch(view(0, along), alpha);
    SOLVE(cosine, eta == 0 ? 1e-5f * seen_alpha : WT_GLASS_MIN_COSINE, 1,
          anisotropic ? wt_albedo_anisotropic_column(cosine, seen_alpha)
          : eta == 0  ? wt_albedo_column(cosine, seen_alpha)
                      : wt_albedo_glass_column(cosine, seen_alpha, eta),
          column);
    vec3 wo = view(cosine, along);
    vec2 sum = {0, 0};
    const struct point *points = wo.y > 0 ? circle : half_circle;
    for (const struct point *p = points; p < points + POINTS; p++) {
        vec3 h = wt_ggx_visible_normal(wo, alpha, 1, p->u, p->azimuth);
        float c = max(wo.x * h.x + wo.y * h.y + wo.z * h.z, 1e-12f);
        float reflected = p->weight * escaping(wo, h, 2 * c, 1, alpha);
        if (eta == 0) {
            sum.x += reflected;
            sum.y += reflected * wt_schlick(c);
            continue;
        }
        float g = wt_refracted_cosine(c, eta);
        float refracted = g > 0 ? p->weight * escaping(wo, h, c - g, -1, alpha) : reflected;
        sum.x += refracted;
        sum.y += mix(refracted, reflected, wt_fresnel_dielectric(c, eta));
    }
    float guess = anisotropic ? wt_albedo_schlick_guess(cosine, seen_alpha) : wt_schlick(cosine);
    if (eta == 0) sum.y = 0.5f + 0.5f * (sum.y - sum.x * guess);
    return sum;
}

static vec2 integrate_sheen(float column, float row) {
    enum { STEPS = 48 };
    float cosine = 1, roughness = 1, sum = 0;
    SOLVE(cosine, 1e-6f, 1, wt_albedo_sheen_column(cosine), column);
    SOLVE(roughness, WT_SHEEN_MIN_ROUGHNESS, 1, wt_albedo_sheen_row(roughness), row);
    vec3 wo = view(cosine, 1);
    for (int i = 0; i < STEPS; i++)
        for (int j = 0; j < STEPS; j++) {
            float t = ((float)i + 0.5f) / STEPS;
            vec3 wi = view(t * t, cosf(WT_PI * ((float)j + 0.5f) / STEPS));
            vec3 h = {wo.x + wi.x, wi.y, wo.z + wi.z};
            float cos_half = h.z / stretch(h, (vec2){1, 1});
            sum += 2 * t * wt_sheen(wo.z, wi.z, cos_half, roughness * roughness);
        }
    return (vec2){sqrtf(sum * WT_PI / (8 * STEPS * STEPS)), 0};
}

static float fraction(unsigned index, unsigned count) {
    return (float)(index % count) / (float)(count - 1);
}

static vec2 integrate(unsigned slice, float column, float row) {
    if (slice == WT_ALBEDO_SHEEN) return integrate_sheen(column, row);
    vec2 alpha = {max(row * row, 1e-4f), max(row * row, 1e-4f)};
    float along = 1, eta = 0;
    bool anisotropic = slice >= WT_ALBEDO_ANISOTROPIC;
    if (anisotropic) {
        slice -= WT_ALBEDO_ANISOTROPIC;
        float aspect = 1;
        SOLVE(aspect, 9e-4f, 1, wt_albedo_aspect(aspect),
              fraction(slice / WT_ALBEDO_AZIMUTHS, WT_ALBEDO_ASPECTS));
        alpha.y *= aspect;
        SOLVE(along, 1e-7f, 1, wt_albedo_azimuth(along, aspect),
              fraction(slice, WT_ALBEDO_AZIMUTHS));
    } else if (slice >= WT_ALBEDO_GLASS) {
        slice -= WT_ALBEDO_GLASS;
        SOLVE(eta, 1.001f, 1000, wt_albedo_index(eta), fraction(slice, WT_ALBEDO_INDICES));
        if (slice >= WT_ALBEDO_INDICES) eta = 1 / eta;
        float roughness = 1;
        SOLVE(roughness, 0.01f, 1, wt_albedo_glass_row(roughness, eta), row);
        alpha.x = alpha.y = roughness * roughness;
    }
    return integrate_ggx(column, alpha, along, eta, anisotropic);
}

static unsigned unorm16(float value) {
    return (unsigned)lroundf(clamp(value, 0, 1) * 65535);
}

int main(int argc, char **argv) {
    FILE *file = argc == 2 ? fopen(argv[1], "w") : NULL;
    if (!file) {
        fputs("usage: albedo_tables WRITABLE_FILE.c\n", stderr);
        return 1;
    }
    place_points();
    fprintf(file, "#include <stdint.h>\nconst uint32_t wt_albedo_tables[%u] = {\n",
            WT_ALBEDO_CELLS);
    for (unsigned cell = 0; cell < WT_ALBEDO_CELLS; cell++) {
        unsigned row = cell / WT_ALBEDO_COLUMNS;
        vec2 value = integrate(row / WT_ALBEDO_ROWS, fraction(cell, WT_ALBEDO_COLUMNS),
                               fraction(row, WT_ALBEDO_ROWS));
        fprintf(file, "0x%x,\n", unorm16(value.x) | unorm16(value.y) << 16);
    }
    fputs("};\n", file);
    bool failed = ferror(file);
    return fclose(file) != 0 || failed;
}

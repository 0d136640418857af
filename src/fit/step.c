// A step of a fit: render each view, compare it, replay it, and move the values.
#include "base/error.h"
#include "base/hash.h"
#include "fit/fit.h"
#include "interop/replay.h"
#include "render/renderer.h"

#include <string.h>

enum {
    FREE_STEPS = 7,      // forget all earlier ones, since the values are still far off
    GROWN_STEPS = 17,    // from then to here the samples double every other step
    LEARNING_PERIOD = 3, // after that, steps between those that learn the Hessian
    MOST_SAMPLES = 1 << 10,
};
static const double GROWING_BLEND = 0.6, SETTLING_RATE = 0.3;
static const double UNSETTLED = 0.02; // a standard error that is worth a warning
static const double CLEAN = 1e-3;     // a pixel's relative variance, over its three channels

// One call of wt_fit_step.
typedef struct step {
    wt_fit *fit;
    wt_progress progress;
    uint32_t view;
    uint32_t samples; // a pixel, in the render and in each replay
    double age;       // in usual steps; textures take longer over the same course
    double blend;
    bool learns;
    double loss, misfit;
} step;

// Later steps take more samples and then count for less, so that both bias and noise die away.
static step plan_step(wt_fit *f, wt_progress progress) {
    uint32_t number = f->state.step;
    step s = {.fit = f, .progress = progress, .age = number, .samples = f->desc.samples};
    if (f->values.textures.count) s.age *= (double)WT_FIT_USUAL_STEPS / WT_FIT_TEXTURE_STEPS;
    double late = fmax(s.age - GROWN_STEPS, 0);
    s.blend = s.age < FREE_STEPS ? 1 : GROWING_BLEND / (1 + f->settling * SETTLING_RATE);
    s.learns = f->newton.count && (late == 0 || number % LEARNING_PERIOD == 0);
    // Sobol points are stratified best in powers of two.
    double doublings = round(log2(fmin(wt_fit_late_paths(f) / f->pixels, MOST_SAMPLES))) -
                       ceil(WT_CLAMP(GROWN_STEPS - s.age, 0, GROWN_STEPS - FREE_STEPS) / 2);
    if (!s.samples) s.samples = (uint32_t)exp2(fmax(doublings, 0));
    return s;
}

static bool report(void *user, double fraction) {
    (void)fraction;
    const step *s = user;
    return !s->progress.report ||
           s->progress.report(s->progress.user, (double)s->view / s->fit->desc.view_count);
}

// Every render has a seed of its own: other samples of one seed are stratified against each other.
static wt_status render(step *s, uint32_t number, wt_image *picture, wt_error *error) {
    wt_fit *f = s->fit;
    const wt_target *t = &f->targets[s->view];
    wt_render_settings settings = f->desc.settings;
    settings.width = t->width;
    settings.height = t->height;
    settings.seed = (uint32_t)wt_hash_word(wt_hash_word(settings.seed + 1ull, number), s->view);
    if (!report(s, 0)) return wt_fail(error, WT_ERROR_CANCELLED, "the fit was cancelled");
    WT_TRY(wt_renderer_commit(f->renderer, f->scene, &t->camera, &settings, error));
    WT_TRY(wt_renderer_render(f->renderer, s->samples, (wt_progress){report, s}, error));
    return wt_renderer_read(f->renderer, WT_AOV_COLOR, picture, error);
}

static wt_status begin(step *s, wt_error *error) {
    wt_fit *f = s->fit;
    for (s->view = 0; s->view < f->desc.view_count; s->view++) {
        wt_image picture;
        WT_TRY(render(s, UINT32_MAX, &picture, error));
        wt_target_begin(&f->targets[s->view], &picture);
        wt_image_release(&picture);
    }
    for (uint32_t i = 0; i < f->newton.count; i++)
        if (f->values.list.items[i].kind == WT_VALUE_GAIN)
            f->newton.unknowns[i].estimate = f->targets[f->values.list.items[i].first].gain;
    wt_values_aim(&f->values, f->newton.unknowns);
    f->begun = true;
    return WT_OK;
}

static void take_textures(wt_fit *f, const wt_vec3 *adjoint) {
    for (size_t i = 0; i < f->values.textures.count; i++) {
        wt_fitted_texture *t = &f->values.textures.items[i];
        for (uint32_t row = t->first_row; row < t->first_row + t->row_count; row++) {
            wt_image *image = &f->values.materials.items[row].texture;
            const float *gradient = image->pixels;
            float *sums = adjoint == f->adjoint ? t->gradient : t->response;
            bool fits = adjoint != f->probe && wt_image_bytes(image) == t->count * sizeof *gradient;
            for (size_t j = 0; fits && j < t->count; j++) sums[j] += gradient[j];
            wt_image_release(image);
        }
    }
}

// Leaves the derivatives in the fit's parts, and adds up those of textures. A texel's two sums come
// from the same paths, so that their ratio holds however few paths meet it.
static wt_status replay(step *s, wt_vec3 *adjoint, wt_error *error) {
    wt_fit *f = s->fit;
    const wt_target *t = &f->targets[s->view];
    wt_gradient_desc desc = {&(wt_image){t->width, t->height, 3, WT_PIXEL_F32, adjoint},
                             s->samples,
                             adjoint == f->probe,
                             f->values.materials.items,
                             (uint32_t)f->values.materials.count,
                             f->values.lights.items,
                             (uint32_t)f->values.lights.count,
                             {report, s}};
    WT_TRY(wt_replay_run(f->renderer, f->scene, &desc, &f->parts, error));
    take_textures(f, adjoint);
    return WT_OK;
}

// Adds one value's derivative in each shard to `shards`, if that is not null. Returns their sum.
static double take_parts(const wt_fit *f, uint32_t index, float *shards) {
    static const uint32_t first_sums[] = {WT_SUM_COLOR, WT_SUM_ROUGHNESS, WT_SUM_METALLIC};
    const wt_value *value = &f->values.list.items[index];
    bool light = value->kind > WT_VALUE_EMISSION;
    size_t first_row = value->first + (light ? f->values.materials.count : 0);
    size_t sum = value->kind < WT_VALUE_EMISSION ? first_sums[value->kind] : WT_SUM_EMISSION;
    double total = 0,
           scale = value->kind == WT_VALUE_ENVIRONMENT ? 1 / f->newton.unknowns[index].at : 1;
    for (size_t row = first_row; row < first_row + value->count; row++) {
        const float *cells =
            f->parts.values + (row * WT_SUMS_PER_ROW + sum + value->channel) * f->parts.shards;
        for (uint32_t i = 0; i < (light ? 3 : 1) * f->parts.shards; i++) {
            total += scale * cells[i];
            if (shards) shards[i & (f->parts.shards - 1)] += (float)(scale * cells[i]);
        }
    }
    return total;
}

// The picture's derivative by its gain is its radiance, which needs no replay.
static void sketch_gain(const wt_fit *f, const wt_target *t, float *shards) {
    for (uint32_t y = 0; y < t->height; y++)
        for (uint32_t x = 0; x < t->width; x++) {
            size_t i = (size_t)y * t->width + x;
            shards[WT_SHARD_OF(x, y, f->parts.shards)] +=
                wt_vec3_dot(f->probe[i], t->pixels[i].level) / (float)t->gain;
        }
}

static bool is_own_gain(const step *s, uint32_t index) {
    const wt_value *value = &s->fit->values.list.items[index];
    return value->kind == WT_VALUE_GAIN && value->first == s->view;
}

static wt_status take_view(step *s, wt_error *error) {
    wt_fit *f = s->fit;
    wt_newton *n = &f->newton;
    wt_target *t = &f->targets[s->view];
    for (uint32_t i = 0; i < n->count; i++)
        if (is_own_gain(s, i)) t->gain = n->unknowns[i].at;
    wt_image picture;
    WT_TRY(render(s, f->state.step, &picture, error));
    wt_comparison found = {.view = s->view,
                           .samples = s->samples,
                           .share = 1 / (3 * f->counted),
                           .blend = (float)fmin(s->blend, 0.7),
                           .steady = f->state.step + 2 >= FREE_STEPS,
                           .adjoint = f->adjoint,
                           .probe = f->probe,
                           .weighted = f->weighted};
    wt_target_compare(t, &picture, &found);
    wt_image_release(&picture);
    s->loss += found.loss;
    s->misfit += found.misfit;
    WT_TRY(replay(s, f->adjoint, error));
    for (uint32_t i = 0; i < n->count; i++)
        n->unknowns[i].gradient += is_own_gain(s, i) ? found.by_gain : take_parts(f, i, NULL);
    if (f->values.textures.count) WT_TRY(replay(s, f->weighted, error));
    if (!s->learns) return WT_OK;
    WT_TRY(replay(s, f->probe, error));
    for (uint32_t i = 0; i < n->count; i++) {
        float *shards = n->fresh_sketch + (size_t)i * n->shards;
        if (is_own_gain(s, i)) sketch_gain(f, t, shards);
        take_parts(f, i, shards);
    }
    return WT_OK;
}

static wt_status measure(step *s, wt_error *error) {
    wt_fit *f = s->fit;
    wt_newton *n = &f->newton;
    wt_values_aim(&f->values, n->unknowns);
    WT_TRY(wt_values_write(&f->values, n->unknowns, true, f->scene, error));
    if (!f->begun) WT_TRY(begin(s, error));
    for (uint32_t i = 0; i < n->count; i++) n->unknowns[i].gradient = 0;
    memset(n->fresh_sketch, 0, (size_t)n->count * n->shards * sizeof *n->fresh_sketch);
    for (size_t i = 0; i < f->values.textures.count; i++)
        memset(f->values.textures.items[i].gradient, 0,
               2 * f->values.textures.items[i].count * sizeof(float));
    for (s->view = 0; s->view < f->desc.view_count; s->view++) WT_TRY(take_view(s, error));
    return WT_OK;
}

// Speaks once for the three channels of a colour.
static void warn_of_doubts(const wt_fit *f) {
    bool seen = false;
    double worst = 0, leeway = 0;
    for (uint32_t i = 0; i < f->newton.count; i++) {
        const wt_value *value = &f->values.list.items[i];
        seen |= wt_newton_sees(&f->newton, i);
        worst = fmax(worst, f->newton.unknowns[i].error);
        leeway = fmax(leeway, value->held ? INFINITY : f->newton.unknowns[i].leeway);
        if (i + 1 < f->newton.count && value[1].channel > 0) continue;
        char name[256];
        wt_value_describe(&f->values, value, f->scene, name, sizeof name);
        if (!seen)
            wt_log_write(f->desc.log, WT_LOG_WARNING, "no view shows %s, so it is not fitted",
                         name);
        else if (leeway > fmax(worst, UNSETTLED))
            wt_log_write(f->desc.log, WT_LOG_WARNING,
                         "the targets do not settle %s, which may be off by %.2g or more: show a "
                         "highlight unclipped, state the exposure, or fit fewer values",
                         name, fmin(leeway, 0.5));
        else if (worst > UNSETTLED)
            wt_log_write(f->desc.log, WT_LOG_WARNING, "%s is still uncertain by about %.2g", name,
                         worst);
        seen = false;
        worst = leeway = 0;
    }
}

// Whether each render's noise is of the order of its target's rounding, or less.
static bool is_clean(const step *s) {
    for (const wt_target *t = s->fit->targets; t < s->fit->targets + s->fit->desc.view_count; t++)
        if (!t->rounded || t->noise > CLEAN * s->samples) return false;
    return true;
}

static wt_status advance(const step *s, wt_error *error) {
    wt_fit *f = s->fit;
    wt_fit_state *state = &f->state;
    if (s->learns) {
        f->sketched = f->sketched * (1 - 0.5 * s->blend) + s->samples;
        f->newton.clean = is_clean(s);
        wt_newton_learn(&f->newton, (float)(s->samples / f->sketched));
    }
    bool drifts = wt_newton_step(&f->newton, s->blend);
    if (s->age >= GROWN_STEPS) f->settling += f->values.textures.count ? 0.25 : drifts ? 0.2 : 1;
    for (size_t i = 0; i < f->values.textures.count; i++)
        WT_TRY(
            wt_fitted_texture_step(&f->values.textures.items[i], f->scene, (float)s->blend, error));
    state->step++;
    state->samples = s->samples;
    state->loss = s->loss;
    double worst = 0;
    for (uint32_t i = 0; i < f->newton.count; i++) worst = fmax(worst, f->newton.unknowns[i].error);
    if (s->age >= FREE_STEPS && f->newton.count) state->error = worst;
    state->done =
        state->step == state->steps ||
        (s->age > FREE_STEPS + 3 && !f->values.textures.count && state->error < f->desc.tolerance);
    if (!state->done) return WT_OK;
    wt_newton_find_leeways(&f->newton, s->misfit / (3 * f->counted));
    warn_of_doubts(f);
    return WT_OK;
}

// What no view shows keeps the value that the scene gave it.
static wt_status write_estimates(wt_fit *f, wt_error *error) {
    for (uint32_t i = 0; i < f->newton.count; i++)
        f->values.list.items[i].unseen = !wt_newton_sees(&f->newton, i);
    return wt_values_write(&f->values, f->newton.unknowns, false, f->scene, error);
}

wt_status wt_fit_step(wt_fit *f, wt_progress progress, wt_fit_state *state, wt_error *error) {
    *state = f->state;
    if (f->state.done) return WT_OK;
    step s = plan_step(f, progress);
    wt_status status = measure(&s, error);
    if (status == WT_OK) status = advance(&s, error);
    *state = f->state;
    wt_status written = write_estimates(f, status == WT_OK ? error : NULL);
    return status == WT_OK ? written : status;
}

#include "fit/newton.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "base/vector.h"

#include <string.h>

enum { SWEEP_BUDGET = 20 * 1000 * 1000, LEAST_SWEEPS = 30, MOST_SWEEPS = 20000 };

// Damping slows a step, and does not move where the steps end.
static const double DAMPING = 2e-4, LEAST_CURVATURE = 1e-8;
// Noise adds curvature, which stalls a value. Without any of it the Hessian might be indefinite.
static const double NOISE_KEPT = 0.2;
static const double LEAST_PIVOT = 1e-7; // of its diagonal: the sketch is no more exact
static const double LEAST_REACH = 0.1;
static const double OVER_RELAXATION = 1.7, SETTLED = 1e-7;

wt_status wt_newton_make(uint32_t count, uint32_t shards, wt_newton *n, wt_error *error) {
    *n = (wt_newton){.count = count,
                     .shards = shards,
                     .unknowns = wt_allocate_zeroed(count, sizeof *n->unknowns),
                     .sketch = wt_allocate_zeroed((size_t)count * shards, sizeof(float)),
                     .fresh_sketch = wt_allocate_zeroed((size_t)count * shards, sizeof(float)),
                     .hessian = wt_allocate_zeroed((size_t)count * count, sizeof(double)),
                     .own_products = wt_allocate_zeroed((size_t)count * count, sizeof(double)),
                     .slopes = wt_allocate(count, sizeof(double))};
    n->factor = wt_allocate((size_t)count * count, sizeof(double));
    bool made = n->factor && n->unknowns && n->sketch && n->fresh_sketch && n->hessian &&
                n->slopes && n->own_products;
    for (uint32_t i = 0; made && i < count; i++) n->unknowns[i].reach = 1;
    return made ? WT_OK : wt_fail_memory(error);
}

void wt_newton_release(wt_newton *n) {
    free(n->unknowns);
    free(n->sketch);
    free(n->fresh_sketch);
    free(n->hessian);
    free(n->own_products);
    free(n->slopes);
    free(n->factor);
    *n = (wt_newton){0};
}

static double product(const wt_newton *n, const float *sketch, size_t i, size_t j) {
    const float *a = sketch + i * n->shards, *b = sketch + j * n->shards;
    double sum = 0;
    for (uint32_t k = 0; k < n->shards; k++) sum += (double)a[k] * b[k];
    return sum;
}

typedef struct learning {
    wt_newton *newton;
    double blend;
} learning;

static void multiply_rows(void *context, size_t begin, size_t end) {
    const wt_newton *n = ((const learning *)context)->newton;
    double blend = ((const learning *)context)->blend, kept = n->clean ? 1 : NOISE_KEPT;
    for (size_t i = begin; i < end; i++)
        for (size_t j = 0; j <= i; j++) {
            double *own = &n->own_products[i * n->count + j], all = product(n, n->sketch, i, j);
            *own = (1 - blend) * (1 - blend) * *own +
                   blend * blend * product(n, n->fresh_sketch, i, j);
            double across = n->own_share < 0.7 ? (all - *own) / (1 - n->own_share) : all;
            double value = across + kept * (all - across);
            if (i == j) value = fmax(value, kept * all);
            n->hessian[i * n->count + j] = n->hessian[j * n->count + i] = value;
        }
}

// Turns row `i` of `factor` into that of Cholesky's, given the rows above. Returns whether its
// pivot had to be raised to `least`.
static bool factorise_row(wt_newton *n, size_t i, double least) {
    double *row = n->factor + i * n->count, pivot = row[i];
    for (size_t j = 0; j < i; j++) {
        const double *above = n->factor + j * n->count;
        for (size_t k = 0; k < j; k++) row[j] -= row[k] * above[k];
        row[j] = above[j] > 0 ? row[j] / above[j] : 0;
        pivot -= row[j] * row[j];
    }
    row[i] = sqrt(fmax(pivot, least));
    return pivot < least;
}

void wt_newton_learn(wt_newton *n, float blend) {
    for (size_t i = 0; i < (size_t)n->count * n->shards; i++)
        n->sketch[i] += blend * (n->fresh_sketch[i] - n->sketch[i]);
    n->own_share = (1 - blend) * (1 - blend) * n->own_share + blend * blend;
    wt_parallel_for(n->count, 32, multiply_rows, &(learning){n, blend});
}

bool wt_newton_sees(const wt_newton *n, uint32_t index) {
    return n->hessian[(size_t)index * n->count + index] > 0;
}

// The diagonal of the Hessian's inverse holds the squared lengths of the inverse factor's columns.
void wt_newton_find_leeways(wt_newton *n, double variance) {
    double *column = n->slopes;
    for (size_t i = 0; i < n->count; i++) {
        double whole = n->hessian[i * n->count + i], least = whole > 0 ? LEAST_PIVOT * whole : 1;
        memcpy(n->factor + i * n->count, n->hessian + i * n->count, (i + 1) * sizeof *n->factor);
        // An unknown that the earlier ones make up for wholly is kept out of the later rows.
        if (factorise_row(n, i, least)) n->factor[i * n->count + i] *= -1;
    }
    for (size_t j = 0; j < n->count; j++) {
        double squares = 0;
        for (size_t i = j; i < n->count; i++) {
            const double *row = n->factor + i * n->count;
            double sum = i == j;
            for (size_t k = j; k < i; k++) sum -= row[k] * column[k];
            column[i] = sum / row[i];
            squares += column[i] * column[i];
        }
        double leeway = sqrt(variance * squares) / n->unknowns[j].scale;
        n->unknowns[j].leeway = wt_newton_sees(n, (uint32_t)j) ? leeway : 0;
    }
}

static double damping_of(const wt_newton *n, size_t i) {
    double scale = n->unknowns[i].scale;
    return DAMPING * n->hessian[i * n->count + i] + LEAST_CURVATURE / (scale * scale);
}

// `slopes` is the model's gradient at the estimates.
static void move(wt_newton *n, size_t i, double to) {
    double change = to - n->unknowns[i].estimate;
    const double *row = n->hessian + i * n->count;
    n->unknowns[i].estimate = to;
    for (size_t j = 0; change != 0 && j < n->count; j++) n->slopes[j] += change * row[j];
    n->slopes[i] += change * damping_of(n, i);
}

// Projected over-relaxation: one unknown at a time, so bounds need no more than a clamp.
static void minimise(wt_newton *n) {
    size_t sweeps = SWEEP_BUDGET / ((size_t)n->count * n->count + 1);
    for (sweeps = WT_CLAMP(sweeps, LEAST_SWEEPS, MOST_SWEEPS); sweeps > 0; sweeps--) {
        double largest = 0;
        for (size_t i = 0; i < n->count; i++) {
            const wt_unknown *u = &n->unknowns[i];
            double curvature = n->hessian[i * n->count + i] + damping_of(n, i);
            double to = u->estimate - OVER_RELAXATION * n->slopes[i] / curvature;
            to = fmin(fmax(to, u->lowest), u->highest);
            largest = fmax(largest, fabs(to - u->estimate) / u->scale);
            move(n, i, to);
        }
        if (largest < SETTLED) return;
    }
}

bool wt_newton_step(wt_newton *n, double blend) {
    for (size_t i = 0; i < n->count; i++) {
        wt_unknown *u = &n->unknowns[i];
        u->mean_at += blend * (u->at - u->mean_at);
        u->mean_gradient += blend * (u->gradient - u->mean_gradient);
        n->slopes[i] = u->mean_gradient;
        u->error = u->estimate; // until the change is known
        u->estimate = u->mean_at;
    }
    for (size_t i = 0; i < n->count; i++) move(n, i, n->unknowns[i].error);
    minimise(n);
    double worst = 0;
    bool drifts = false;
    for (wt_unknown *u = n->unknowns; u < n->unknowns + n->count; u++) {
        double change = (u->estimate - u->error) / u->scale;
        // Along a curved valley, long steps would swing to and fro for ever.
        bool turned = change * u->last_change < 0;
        u->reach = WT_CLAMP(u->reach * (turned ? 0.6 : 1.5), LEAST_REACH, 1);
        u->last_change = change;
        u->variance = (1 - blend) * (1 - blend) * u->variance + change * change;
        // A value that still drifts runs ahead of the mean by about as much as it has to go.
        u->error = fmax(sqrt(u->variance), fabs(u->estimate - u->mean_at) / u->scale);
        if (u->error > worst) drifts = !turned;
        worst = fmax(worst, u->error);
    }
    return drifts;
}

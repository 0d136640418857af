// Bounces and samples are coarse gears, and the scale is the fine control within each. Neighbouring
// gears overlap, so a wrong guess of their costs cannot make it shift to and fro.
#include "governor.h"

#include "common.h"

enum { FEWEST_BOUNCES = 2, MOST_COUNTED_BOUNCES = 8 };
static const double LEAST_GEAR_SCALE = 0.55, LEAST_RESPONSE = 0.5, MOST_BOOST = 1.5;
static const double MOST_UNUSED_SCALE = 1.04; // a little spare time is not worth another sample
static const double DOUBT = 3.7;              // standard errors, roughly

// Roulette has ended most paths after a few bounces.
static double bounce_cost(uint32_t bounces) {
    return 1 - pow(0.7, bounces + 1.0);
}

static double work_of(quality q) {
    return q.scale * q.scale * q.samples * bounce_cost(q.bounces);
}

static double scale_for(quality q, double work) {
    return sqrt(work / (q.samples * bounce_cost(q.bounces)));
}

static quality choose(quality q, governor_goal goal, double work) {
    uint32_t most_samples = (uint32_t)fmin(goal.samples, GOVERNOR_MOST_SAMPLES);
    q.bounces = (uint32_t)clamp(q.bounces, fmin(FEWEST_BOUNCES, goal.bounces), goal.bounces);
    q.samples = (uint32_t)clamp(q.samples, 1, most_samples);
    if (q.samples > 1) q.bounces = goal.bounces;

    while (scale_for(q, work) > 1 && q.bounces < goal.bounces)
        q.bounces = q.bounces < MOST_COUNTED_BOUNCES ? (uint32_t)fmin(2 * q.bounces, goal.bounces)
                                                     : goal.bounces;
    double scale = scale_for(q, work);
    if (scale > MOST_UNUSED_SCALE || (q.samples > 1 && scale < 0.85 * sqrt(1 - 1.0 / q.samples)))
        q.samples = (uint32_t)clamp(ceil(work / bounce_cost(q.bounces)), 1, most_samples);
    while (scale_for(q, work) < LEAST_GEAR_SCALE && q.bounces > FEWEST_BOUNCES)
        q.bounces = q.bounces > MOST_COUNTED_BOUNCES
                        ? MOST_COUNTED_BOUNCES
                        : (uint32_t)fmax(q.bounces / 2.0, FEWEST_BOUNCES);
    q.scale = clamp(scale_for(q, work), GOVERNOR_LEAST_SCALE, 1);
    return q;
}

governor governor_start(governor_goal goal, double sample_ms) {
    quality full = {1, goal.bounces, 1};
    if (!(sample_ms > 0)) return (governor){.quality = full};
    return (governor){.quality = choose(full, goal, work_of(full) * goal.frame_ms / sample_ms)};
}

static int compare_times(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

// The mean of the last `count` frames but for the extremes, over the target; of two, the nearer.
static double typical_miss(const governor *g, double target_ms, uint32_t count) {
    double sorted[COUNT(g->recent_ms)];
    memcpy(sorted, g->recent_ms, sizeof sorted);
    qsort(sorted, count, sizeof *sorted, compare_times);
    if (count == 2) return clamp(1, sorted[0] / target_ms, sorted[1] / target_ms);
    uint32_t left_out = (count + 7) / 8;
    double sum = 0;
    for (uint32_t i = left_out; i < count - left_out; i++) sum += sorted[i];
    return sum / (count - 2 * left_out) / target_ms;
}

// How many times too long frames take; 1 if they are near enough, or too few to tell. The smaller
// the miss, the more frames must show it, so jitter and a lone slow frame move nothing.
static double find_miss(const governor *g, double target_ms) {
    static const struct {
        uint32_t frames;
        double band;
    } rules[] = {{2, 0.25}, {4, 0.11}, {8, 0.07}, {16, 0.06}, {32, 0.06}};
    for (size_t i = 0; i < COUNT(rules) && g->frames >= rules[i].frames; i++) {
        double miss = typical_miss(g, target_ms, rules[i].frames);
        double doubt = DOUBT * g->jitter / sqrt(rules[i].frames);
        if (fabs(miss - 1) > fmax(rules[i].band, doubt)) return miss;
    }
    return 1;
}

// How strongly the time followed the work at the last change, as a power. Part of a frame's cost is
// fixed, so it is below 1, and most so for small pictures.
static double response(const governor *g, double miss, double frame_ms) {
    double change = log(work_of(g->quality) / g->earlier_work);
    bool fell_short = (change < 0) == (miss > 1);
    if (!(fell_short && fabs(change) > 0.3 && isfinite(change))) return 1;
    return clamp(log(frame_ms / g->earlier_ms) / change, LEAST_RESPONSE, 1);
}

governor governor_step(governor g, governor_goal goal, double frame_ms) {
    memmove(g.recent_ms + 1, g.recent_ms, sizeof g.recent_ms - sizeof *g.recent_ms);
    g.recent_ms[0] = fmax(frame_ms, 1e-3);
    if (g.frames < COUNT(g.recent_ms)) g.frames++;
    if (g.frames > 1)
        g.jitter += 0.07 * (fmin(fabs(log(g.recent_ms[0] / g.recent_ms[1])), 0.5) - g.jitter);

    quality q = g.quality;
    double miss = find_miss(&g, goal.frame_ms), ms = miss * goal.frame_ms;
    // The response is that of the present quality, so it serves only for a step near to that.
    double boost = clamp(pow(miss, 1 / response(&g, miss, ms) - 1), 1 / MOST_BOOST, MOST_BOOST);
    quality next = choose(q, goal, work_of(q) / (miss * boost));
    if (next.bounces == q.bounces && next.samples == q.samples && fabs(next.scale - q.scale) < 1e-9)
        return g;
    return (governor){
        .quality = next, .jitter = g.jitter, .earlier_work = work_of(q), .earlier_ms = ms};
}

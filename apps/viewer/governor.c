// Bounces and samples are coarse gears, and the scale is the fine control within each. Neighbouring
// gears overlap, so a wrong guess of their costs cannot make it shift to and fro.
#include "governor.h"

#include "common.h"

enum { FEWEST_BOUNCES = 2, MOST_COUNTED_BOUNCES = 8, SETTLED_FRAMES = 8 };
static const double LEAST_GEAR_SCALE = 0.55;
// While it is seeking it aims closer than it needs to hold, so that noise does not wake it again.
static const double SEEKING_BAND = 0.04, HOLDING_BAND = 0.08, FAR_BAND = 0.25;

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
    if (scale > 1 || (q.samples > 1 && scale < 0.85 * sqrt(1 - 1.0 / q.samples)))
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
    return (governor){.quality = choose(full, goal, work_of(full) * goal.frame_ms / sample_ms)};
}

// How many times too long the last `count` frames took, going by the one nearest the target.
// It is 1 unless all of them missed the band on one side, so a lone slow frame moves nothing.
static double agreed_miss(const governor *g, double target_ms, uint32_t count, double band) {
    if (g->frames < count) return 1;
    double least = INFINITY, most = 0;
    for (uint32_t i = 0; i < count; i++) {
        least = fmin(least, g->recent_ms[i] / target_ms);
        most = fmax(most, g->recent_ms[i] / target_ms);
    }
    return least > 1 + band ? least : most < 1 - band ? most : 1;
}

governor governor_step(governor g, governor_goal goal, double frame_ms) {
    memmove(g.recent_ms + 1, g.recent_ms, sizeof g.recent_ms - sizeof *g.recent_ms);
    g.recent_ms[0] = fmax(frame_ms, 1e-3);
    if (g.frames < COUNT(g.recent_ms)) g.frames++;
    if (g.held < SETTLED_FRAMES) g.held++;

    bool seeking = g.held < SETTLED_FRAMES;
    double miss = agreed_miss(&g, goal.frame_ms, 2, seeking ? SEEKING_BAND : FAR_BAND);
    if (miss == 1) miss = agreed_miss(&g, goal.frame_ms, COUNT(g.recent_ms), HOLDING_BAND);
    // A frame also has costs that no quality changes, so this nears the target from one side.
    quality q = g.quality, next = choose(q, goal, work_of(q) / miss);
    bool same =
        next.bounces == q.bounces && next.samples == q.samples && fabs(next.scale - q.scale) < 1e-9;
    return same ? g : (governor){.quality = next};
}

// The governor, fed the frame times of frame_times.csv, which bench/frame_times.c recorded.
#include "support/test.h"
#include "viewer/common.h"
#include "viewer/governor.h"

enum { SCALES = 5, GEARS = 7, TAKES = 4, MOST_SCENES = 8, SETTLE_FRAMES = 30, FRAMES = 300 };

typedef struct cell {
    double scale, ms[TAKES];
    unsigned bounces, samples;
} cell;

typedef struct recording {
    char name[64];
    cell cells[GEARS][SCALES];
} recording;

static recording scenes[MOST_SCENES];
static int scene_count;

static int read_recordings(void **state) {
    (void)state;
    FILE *file = fopen(TEST_SOURCE_DIRECTORY "/frame_times.csv", "r");
    int rows = 0;
    for (char line[256];
         file && rows < MOST_SCENES * GEARS * SCALES && fgets(line, sizeof line, file);) {
        if (*line == '#') continue;
        recording *r = &scenes[rows / (GEARS * SCALES)];
        cell *c = &r->cells[rows / SCALES % GEARS][rows % SCALES];
        char *at = line + strcspn(line, ",");
        snprintf(r->name, sizeof r->name, "%.*s", (int)(at - line), line);
        c->scale = strtod(at + 1, &at);
        c->bounces = (unsigned)strtod(at + 1, &at);
        c->samples = (unsigned)strtod(at + 1, &at);
        for (int i = 0; i < TAKES; i++) c->ms[i] = strtod(at + 1, &at);
        rows++;
    }
    if (file) fclose(file);
    scene_count = rows / (GEARS * SCALES);
    return scene_count >= 3 && rows % (GEARS * SCALES) == 0 ? 0 : -1;
}

static double between(double x, double x0, double x1, double y0, double y1) {
    return y0 + (y1 - y0) * (x - x0) / (x1 - x0);
}

// Between two recorded scales the time follows the pixels.
static double time_in_gear(const cell *gear, double scale, int take) {
    const cell *c = gear;
    while (c + 2 < gear + SCALES && c[1].scale < scale) c++;
    return between(scale * scale, c[0].scale * c[0].scale, c[1].scale * c[1].scale, c[0].ms[take],
                   c[1].ms[take]);
}

// The recorded frames take turns, so their jitter is fed in too.
static double recorded_ms(const recording *r, quality q, int frame) {
    int g = 0, take = frame % TAKES;
    while (g + 1 < GEARS && r->cells[g][0].bounces != q.bounces) g++;
    assert_int_equal(r->cells[g][0].bounces, q.bounces);
    if (q.samples == 1) return time_in_gear(r->cells[g], q.scale, take);
    while (g + 2 < GEARS && r->cells[g + 1][0].samples < q.samples) g++;
    return between(q.samples, r->cells[g][0].samples, r->cells[g + 1][0].samples,
                   time_in_gear(r->cells[g], q.scale, take),
                   time_in_gear(r->cells[g + 1], q.scale, take));
}

// Some recorded frames of one quality differ by more than 10 %, so their median is what counts.
static double typical_ms(const recording *r, quality q) {
    double sum = 0, least = INFINITY, most = 0;
    for (int take = 0; take < TAKES; take++) {
        double ms = recorded_ms(r, q, take);
        sum += ms;
        least = fmin(least, ms);
        most = fmax(most, ms);
    }
    return (sum - least - most) / (TAKES - 2);
}

static governor_goal goal_for(double fps) {
    return (governor_goal){1000 / fps, WT_MAX_BOUNCES, 256};
}

static bool same_quality(quality a, quality b) {
    return a.scale == b.scale && a.bounces == b.bounces && a.samples == b.samples;
}

static int slowest_settling, runs;

// Runs on from `*g`. From SETTLE_FRAMES on, the quality must stay, within 10 % of the target.
static void assert_settles(governor *g, const recording *r, double fps) {
    governor_goal goal = goal_for(fps);
    int last_miss = -1, late_changes = 0;
    for (int frame = 0; frame < FRAMES; frame++) {
        quality q = g->quality;
        double ms = recorded_ms(r, q, frame);
        if (fabs(typical_ms(r, q) / goal.frame_ms - 1) > 0.1) last_miss = frame;
        *g = governor_step(*g, goal, ms);
        late_changes += frame >= SETTLE_FRAMES && !same_quality(q, g->quality);
    }
    if (last_miss >= SETTLE_FRAMES || late_changes)
        fail_msg("%s at %g fps: missed in frame %d, and changed %d times late; at %.3f, %u, %u",
                 r->name, fps, last_miss, late_changes, g->quality.scale, g->quality.bounces,
                 g->quality.samples);
    slowest_settling = (int)fmax(slowest_settling, last_miss + 1);
    runs++;
}

static bool can_reach(const recording *r, double fps) {
    return r->cells[0][0].ms[1] < 1000 / fps;
}

static const double rates[] = {24, 30, 45, 60, 75, 90, 120, 144, 165, 240, 360, 500};

static void test_settles_from_any_start(void **state) {
    (void)state;
    static const double guesses_ms[] = {0, 1e-3, 1, 10, 100, 1e5};
    for (const recording *r = scenes; r < scenes + scene_count; r++)
        for (size_t i = 0; i < COUNT(rates); i++)
            for (size_t k = 0; k < COUNT(guesses_ms) && can_reach(r, rates[i]); k++) {
                governor g = governor_start(goal_for(rates[i]), guesses_ms[k]);
                assert_settles(&g, r, rates[i]);
            }
    assert_true(runs >= 100);
    printf("%d runs; the slowest settled in %d frames\n", runs, slowest_settling);
}

static void test_follows_a_change_of_scene_or_target(void **state) {
    (void)state;
    uint64_t seed = 7;
    governor g = governor_start(goal_for(60), 5);
    for (int i = 0; i < 200; i++) {
        const recording *r = &scenes[(int)(test_random(&seed) * scene_count)];
        double fps = 24 + test_random(&seed) * 300;
        if (can_reach(r, fps)) assert_settles(&g, r, fps);
    }
}

static void test_ignores_jitter_and_lone_slow_frames(void **state) {
    (void)state;
    uint64_t seed = 3;
    for (const recording *r = scenes; r < scenes + scene_count; r++) {
        governor g = governor_start(goal_for(60), 5);
        assert_settles(&g, r, 60);
        int changes = 0;
        for (int frame = 0; frame < FRAMES; frame++) {
            quality held = g.quality;
            double noise = frame % 17 == 0 ? 5 : 0.96 + 0.08 * test_random(&seed);
            g = governor_step(g, goal_for(60), recorded_ms(r, g.quality, frame) * noise);
            changes += !same_quality(held, g.quality);
            assert_near(typical_ms(r, g.quality), 1000 / 60.0, 100 / 60.0);
        }
        assert_true(changes <= 1); // from the edge of its band to the middle
    }
}

// On a busy host the H100's frames differed by this much.
static void test_holds_through_heavy_jitter(void **state) {
    (void)state;
    uint64_t seed = 9;
    int changes = 0, frames = 0;
    for (const recording *r = scenes; r < scenes + scene_count; r++)
        for (size_t i = 0; i < COUNT(rates) && can_reach(r, 1.5 * rates[i]); i++) {
            governor_goal goal = goal_for(rates[i]);
            governor g = governor_start(goal, 5);
            double sum = 0;
            for (int frame = -SETTLE_FRAMES; frame < FRAMES; frame++) {
                quality q = g.quality;
                double ms = typical_ms(r, q) * (0.75 + 0.5 * test_random(&seed));
                g = governor_step(g, goal, ms);
                if (frame < 0) continue;
                sum += ms;
                frames++;
                changes += !same_quality(q, g.quality);
            }
            assert_near(sum / FRAMES, goal.frame_ms, goal.frame_ms / 10);
        }
    printf("%d changes in %d frames\n", changes, frames);
    assert_true(changes < frames / 60);
}

static void test_stays_within_the_options(void **state) {
    (void)state;
    governor_goal goal = {16, 3, 2};
    governor g = governor_start(goal, 0);
    assert_true(same_quality(g.quality, (quality){1, 3, 1}));
    for (int frame = 0; frame < SETTLE_FRAMES; frame++) g = governor_step(g, goal, 0.1);
    assert_true(same_quality(g.quality, (quality){1, 3, 2}));
    for (int frame = 0; frame < SETTLE_FRAMES; frame++) g = governor_step(g, goal, 1000);
    assert_true(same_quality(g.quality, (quality){GOVERNOR_LEAST_SCALE, 2, 1}));
    goal.bounces = 0;
    assert_int_equal(governor_step(g, goal, 16).quality.bounces, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_settles_from_any_start),
        cmocka_unit_test(test_follows_a_change_of_scene_or_target),
        cmocka_unit_test(test_ignores_jitter_and_lone_slow_frames),
        cmocka_unit_test(test_holds_through_heavy_jitter),
        cmocka_unit_test(test_stays_within_the_options),
    };
    return cmocka_run_group_tests(tests, read_recordings, NULL);
}

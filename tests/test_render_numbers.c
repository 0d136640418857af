// The random numbers that a sample draws, and the mean that samples are summed into.
#include "support/gpu.h"

#include "interop/root.h"

#include <string.h>

enum { LOG_POINTS = 10, POINTS = 1 << LOG_POINTS };
typedef struct points {
    float at[POINTS][4];
} points;

static points draw(uint32_t x, uint32_t y, uint32_t first, uint32_t set) {
    wt_buffer buffer = test_buffer(NULL, sizeof(points));
    const struct {
        wt_address points;
        uint32_t x, y, first, set;
    } push = {buffer.address, x, y, first, set};
    test_run(&(test_launch){
        .shader = "sobol_probe", .push = &push, .push_bytes = sizeof push, .groups = POINTS / 64});
    points drawn;
    memcpy(&drawn, buffer.mapped, sizeof drawn);
    wt_buffer_release(&buffer);
    return drawn;
}

// Whether the first 2^`log_count` points fill a grid of 2^`bits` cells along each axis evenly.
static bool even(const points *p, int log_count, const int bits[4]) {
    int counts[POINTS] = {0}, log_cells = bits[0] + bits[1] + bits[2] + bits[3];
    for (int i = 0; i < 1 << log_count; i++) {
        int cell = 0;
        for (int axis = 0; axis < 4; axis++) {
            assert_true(p->at[i][axis] > 0 && p->at[i][axis] < 1);
            cell = cell << bits[axis] | (int)ldexpf(p->at[i][axis], bits[axis]);
        }
        if (++counts[cell] > 1 << (log_count - log_cells)) return false;
    }
    return true;
}

// The first two dimensions are a (0, 2)-sequence, and all three a (1, 3)-sequence.
static void sobol_sets_are_stratified(void **state) {
    (void)state;
    for (uint32_t run = 0; run < 6; run++) {
        points p = draw(run * 811, run * 37, run * run * 77777 * POINTS, run * 5);
        for (int m = 1; m <= LOG_POINTS; m++) {
            assert_true(even(&p, m, (int[]){0, 0, m, 0}) && even(&p, m, (int[]){0, 0, 0, m}));
            for (int x = 0; x <= m; x++) {
                assert_true(even(&p, m, (int[]){x, m - x, 0, 0}));
                for (int y = 0; x + y < m; y++)
                    assert_true(even(&p, m, (int[]){x, y, m - 1 - x - y, 0}));
            }
        }
    }
}

// Of the pairs (a's `i`, b's `j`) on an 8x8 grid. Independent strata give 49 on average.
static double chi_square(const points *a, int i, const points *b, int j) {
    double counts[64] = {0}, sum = 0, expected = POINTS / 64.0;
    for (int n = 0; n < POINTS; n++) counts[(int)(8 * a->at[n][i]) * 8 + (int)(8 * b->at[n][j])]++;
    for (int cell = 0; cell < 64; cell++) sum += pow(counts[cell] - expected, 2) / expected;
    return sum;
}

static void sets_and_pixels_are_independent(void **state) {
    (void)state;
    enum { RUNS = 48 };
    double sums[3][3] = {{0}};
    for (uint32_t run = 0; run < RUNS; run++) {
        points a = draw(run, 3, 0, run % 7);
        points b = draw(run + (run % 3 == 0), 3 + (run % 3 == 1), 0, run % 7 + (run % 3 == 2));
        assert_true(chi_square(&a, 0, &a, 0) > 5000);
        for (int i = 0; i < 9; i++) sums[i / 3][i % 3] += chi_square(&a, i / 3, &b, i % 3) / RUNS;
    }
    for (int i = 0; i < 9; i++) assert_near(sums[i / 3][i % 3], 0, 75);
}

static void the_mean_does_not_drift(void **state) {
    (void)state;
    enum { PIXELS = 8, SAMPLES = 1000000, STEP = 250000 };
    const wt_vec4 values[PIXELS] = {{1, 0.1f, 0.7f, 1},       {3e-20f, 12345.678f, 1e30f, 1},
                                    {0, 1.9999999f, 0.3f, 1}, {1, 0.1f, 0.7f, 1000},
                                    {1, 0.1f, 0.7f, 1e6f},    {1, 0.1f, 0.7f, 0},
                                    {1, 0.1f, 0.7f, 1.05f},   {1, 0.1f, 0.7f, INFINITY}};
    wt_buffer slots = test_buffer(values, sizeof values);
    wt_buffer film = test_buffer(NULL, PIXELS * sizeof(wt_gpu_film_pixel));
    wt_buffer tally = test_buffer(NULL, sizeof(wt_gpu_tally));
    const wt_gpu_root root = {.slots = slots.address,
                              .film = film.address,
                              .tallies = tally.address,
                              .size = {PIXELS, 1}};
    for (wt_gpu_batch batch = {.samples = STEP}; batch.film_samples < SAMPLES;
         batch.film_samples += STEP)
        test_run(&(test_launch){.shader = "film_probe",
                                .root = &root,
                                .root_bytes = sizeof root,
                                .push = &batch,
                                .push_bytes = sizeof batch});
    for (int i = 0; i < PIXELS; i++) {
        const float colour[3] = {values[i].x, values[i].y, values[i].z};
        double rare = isfinite(values[i].w) ? values[i].w : 0; // an overflow counts as black
        for (int c = 0; c < 3; c++) {
            double expected = colour[c] * (999 + rare) / 1000;
            assert_near(((wt_gpu_film_pixel *)film.mapped)[i].mean.at[c], expected,
                        1e-6 * expected);
        }
    }
    assert_int_equal(((wt_gpu_tally *)tally.mapped)->invalid_samples, SAMPLES / 1000);
    wt_buffer_release(&tally);
    wt_buffer_release(&film);
    wt_buffer_release(&slots);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sobol_sets_are_stratified),
        cmocka_unit_test(sets_and_pixels_are_independent),
        cmocka_unit_test(the_mean_does_not_drift),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

// The radiance cache's network by itself: its gradients, and its two kinds of arithmetic.
#include "render/nrc_network.h"
#include "support/gpu.h"

#include <stdlib.h>
#include <string.h>

enum { SAMPLES = 256, PARAMETERS = 4 * WT_NRC_QUADS, GROUPS = SAMPLES / WT_NRC_ROWS };

typedef struct rig {
    wt_nrc_network network;
    wt_commands *commands;
    wt_buffer queries, targets, answers;
    float *values; // the parameters, each of which a half holds exactly
} rig;

// The layers, then the grid.
static const uint32_t part_starts[] = {WT_NRC_FIRST_LAYER, WT_NRC_SECOND_LAYER, WT_NRC_THIRD_LAYER,
                                       WT_NRC_WEIGHTS, PARAMETERS};
enum { PARTS = 4 };

// For 0 and for multiples of 2^-11 below 1.
static uint16_t half_of(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return value == 0 ? 0
                      : (uint16_t)((bits >> 16 & 0x8000) | ((bits >> 13 & 0x3ffff) - (112 << 10)));
}

static uint32_t random_bytes(uint64_t *seed) {
    return (uint32_t)(test_random(seed) * 4294967296.0);
}

static wt_gpu_nrc_launch launch_of(const rig *r, const wt_buffer *radiance) {
    return (wt_gpu_nrc_launch){.queries = r->queries.address,
                               .radiance = radiance->address,
                               .count = SAMPLES,
                               .steps = 1,
                               .rate = 1};
}

static void run(rig *r, wt_nrc_kernel kernel, const wt_buffer *radiance) {
    assert_ok(wt_commands_begin(r->commands, &test_error));
    wt_nrc_network_launch(&r->network, r->commands, kernel, launch_of(r, radiance));
    assert_ok(wt_commands_run(r->commands, &test_error));
}

// Gives the network its values plus `step` times `direction`, which may be null.
static void load(rig *r, const float *direction, float step) {
    uint16_t *halves = malloc(PARAMETERS * sizeof *halves);
    for (size_t i = 0; i < PARAMETERS; i++)
        halves[i] = half_of(r->values[i] + (direction ? step * direction[i] : 0));
    assert_ok(wt_buffer_write(&r->network.trained, 0, halves, 2ull * PARAMETERS, &test_error));
    assert_ok(wt_buffer_write(&r->network.averaged, 0, halves, 2ull * PARAMETERS, &test_error));
    free(halves);
}

// Skips the test if it wants cooperative matrices and the device has none.
static rig rig_begin(bool plain) {
    if (!plain && !wt_device_get_traits(test_device()).matrix.m) skip();
    rig r = {.queries = test_buffer(NULL, SAMPLES * sizeof(wt_gpu_nrc_query)),
             .targets = test_buffer(NULL, SAMPLES * sizeof(wt_vec4)),
             .answers = test_buffer(NULL, SAMPLES * sizeof(wt_vec4)),
             .values = malloc(PARAMETERS * sizeof(float))};
    assert_ok(wt_nrc_network_prepare(&r.network, test_device(), plain, 128, SAMPLES, &test_error));
    assert_int_equal(r.network.cooperative, !plain);
    assert_ok(wt_commands_create(test_device(), &r.commands, &test_error));
    assert_ok(wt_commands_begin(r.commands, &test_error));
    wt_nrc_network_reset(&r.network, r.commands);
    assert_ok(wt_commands_run(r.commands, &test_error));

    uint64_t seed = 9;
    for (size_t i = 0; i < PARAMETERS; i++)
        r.values[i] =
            (float)floor(1024 * test_random(&seed) - 512) / (i < WT_NRC_WEIGHTS ? 2048 : 1024);
    for (size_t i = 0; i < SAMPLES; i++) {
        wt_gpu_nrc_query *query = (wt_gpu_nrc_query *)r.queries.mapped + i;
        float *target = (float *)r.targets.mapped + 4 * i;
        query->surface = random_bytes(&seed);
        query->gloss = random_bytes(&seed);
        for (int axis = 0; axis < 3; axis++) {
            query->position.at[axis] = (float)(200 * test_random(&seed) - 100);
            target[axis] = (float)(0.2 + (1 + axis) * test_random(&seed));
        }
    }
    return r;
}

static void rig_end(rig *r) {
    wt_commands_destroy(r->commands);
    wt_nrc_network_release(&r->network);
    wt_buffer_release(&r->queries);
    wt_buffer_release(&r->targets);
    wt_buffer_release(&r->answers);
    free(r->values);
    test_check_validation();
}

static const float *answer(rig *r) {
    run(r, WT_NRC_QUERY, &r->answers);
    return r->answers.mapped;
}

static float *gradient_of(rig *r) {
    run(r, WT_NRC_GRADIENT, &r->targets);
    float *gradient = calloc(PARAMETERS, sizeof *gradient);
    float *shares = malloc(r->network.weight_sums.bytes);
    int32_t *fixed = malloc(r->network.grid_sums.bytes);
    const wt_nrc_network *n = &r->network;
    assert_ok(wt_buffer_download(&n->weight_sums, shares, n->weight_sums.bytes, &test_error));
    assert_ok(wt_buffer_download(&n->grid_sums, fixed, n->grid_sums.bytes, &test_error));
    for (uint32_t i = 0; i < GROUPS * WT_NRC_WEIGHTS; i++)
        gradient[i % WT_NRC_WEIGHTS] += shares[i];
    for (size_t i = WT_NRC_WEIGHTS; i < PARAMETERS; i++)
        gradient[i] = (float)fixed[i - WT_NRC_WEIGHTS] / WT_NRC_FIXED_ONE;
    free(shares);
    free(fixed);
    return gradient;
}

// `held` is the answers that its denominators are made of.
static double loss(rig *r, const float *held) {
    const float *p = answer(r), *t = r->targets.mapped;
    double sum = 0;
    for (size_t i = 0; i < SAMPLES; i++, p += 4, t += 4, held += 4)
        for (int c = 0; c < 3; c++)
            sum += (p[c] - t[c] * log((double)p[c])) /
                   ((held[0] + held[1] + held[2]) / 3 + WT_NRC_DARK);
    return sum;
}

// A half has too few digits for one parameter's difference, so a random quarter of a part moves at
// once, each the way that its derivative says is uphill. One with a wrong sign, size or place would
// leave the loss short of what they promise together.
static void check_gradients(bool plain) {
    rig r = rig_begin(plain);
    load(&r, NULL, 0);
    float held[4 * SAMPLES];
    memcpy(held, answer(&r), sizeof held);
    float *gradient = gradient_of(&r), *direction = malloc(PARAMETERS * sizeof *direction);
    uint64_t seed = 3;
    for (int trial = 0; trial < 3 * PARTS; trial++) {
        const uint32_t *part = &part_starts[trial % PARTS];
        const float step = trial % PARTS == PARTS - 1 ? 1.0f / 128 : 1.0f / 512;
        double promised = 0;
        memset(direction, 0, PARAMETERS * sizeof *direction);
        for (size_t i = part[0]; i < part[1]; i++) {
            if (test_random(&seed) < 0.25) direction[i] = gradient[i] < 0 ? -1 : 1;
            promised += direction[i] * gradient[i];
        }
        load(&r, direction, step);
        double above = loss(&r, held);
        load(&r, direction, -step);
        assert_true(promised > 10);
        assert_near((above - loss(&r, held)) / (2 * step), promised, 0.02 * promised);
    }
    free(direction);
    free(gradient);
    rig_end(&r);
}

static void plain_gradients_match_finite_differences(void **state) {
    (void)state;
    check_gradients(true);
}

static void cooperative_gradients_match_finite_differences(void **state) {
    (void)state;
    check_gradients(false);
}

static double relative_distance(const float *a, const float *b, size_t begin, size_t end) {
    double difference = 0, size = 0;
    for (size_t i = begin; i < end; i++) {
        difference += pow(a[i] - b[i], 2);
        size += pow(a[i], 2);
    }
    return sqrt(difference / size);
}

static void both_kinds_of_arithmetic_agree(void **state) {
    (void)state;
    rig cooperative = rig_begin(false), plain = rig_begin(true);
    load(&cooperative, NULL, 0);
    load(&plain, NULL, 0);
    const float *a = answer(&cooperative), *b = answer(&plain);
    for (int i = 0; i < 4 * SAMPLES; i++) assert_near(a[i], b[i], 0.003 * b[i]);
    float *first = gradient_of(&cooperative), *second = gradient_of(&plain);
    for (int part = 0; part < PARTS; part++)
        assert_near(relative_distance(first, second, part_starts[part], part_starts[part + 1]), 0,
                    0.02);
    free(first);
    free(second);
    rig_end(&cooperative);
    rig_end(&plain);
}

// Returns how far the answers then are from the targets.
static double train(rig *r, int steps) {
    assert_ok(wt_commands_begin(r->commands, &test_error));
    for (int i = 0; i < steps; i++)
        wt_nrc_network_train(&r->network, r->commands, launch_of(r, &r->targets));
    assert_ok(wt_commands_run(r->commands, &test_error));
    return relative_distance(r->targets.mapped, answer(r), 0, (size_t)4 * SAMPLES);
}

static void learns_its_samples(void **state) {
    (void)state;
    rig r = rig_begin(!wt_device_get_traits(test_device()).matrix.m);
    assert_true(train(&r, 0) > 0.4);
    assert_near(train(&r, 100), 0, 0.05);
    rig_end(&r);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(plain_gradients_match_finite_differences),
        cmocka_unit_test(cooperative_gradients_match_finite_differences),
        cmocka_unit_test(both_kinds_of_arithmetic_agree),
        cmocka_unit_test(learns_its_samples),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "tune/race.h"
#include "unit.h"

#include <math.h>
#include <stdlib.h>

static unsigned short seed[3] = {7};

// Around 1 by `spread`. One sample in twenty is disturbed by ten times as much.
static double noisy(double spread) {
    double normal = sqrt(-2 * log(1 - erand48(seed))) * cos(2 * M_PI * erand48(seed));
    return exp(spread * normal) * (erand48(seed) < 0.05 ? 1 + 10 * spread * erand48(seed) : 1);
}

// Asks after every pair of runs, as the confirmation does, and so takes every chance to be wrong.
static int gains_in_1000(double speedup, double spread) {
    int gains = 0;
    for (int trial = 0; trial < 1000; trial++) {
        struct samples before = {0};
        struct samples after = {0};
        enum verdict verdict = VERDICT_UNCLEAR;
        while (verdict == VERDICT_UNCLEAR && after.count < 8) {
            VEC_PUSH(&test_arena, &before, noisy(spread));
            VEC_PUSH(&test_arena, &after, noisy(spread) / speedup);
            verdict = stats_judge(&before, &after);
        }
        gains += verdict == VERDICT_GAIN;
    }
    return gains;
}

TEST(the_baseline_gains_on_itself_in_at_most_1_trial_of_100) {
    static const double spreads[] = {0.0005, 0.005, 0.02, 0.05, 0.2};
    for (size_t i = 0; i < COUNT_OF(spreads); i++)
        assert_in_range(gains_in_1000(1, spreads[i]), 0, 10);
}

TEST(a_real_gain_is_found) {
    assert_in_range(gains_in_1000(1.02, 0.001), 980, 1000);
    assert_in_range(gains_in_1000(1.3, 0.02), 980, 1000);
}

static bool time_by_item(void *context, const struct entrant *entrants, size_t count,
                         double *times) {
    for (size_t i = 0; i < count; i++) times[i] = *(double *)entrants[i].item * noisy(0.002);
    return context != NULL;
}

TEST(a_race_stops_timing_losers_but_never_the_baseline) {
    double times[] = {2, 3, 1, 1.15, 1.01};
    struct samples samples[COUNT_OF(times)] = {0};
    struct entrant entrants[COUNT_OF(times)];
    for (size_t i = 0; i < COUNT_OF(times); i++)
        entrants[i] = (struct entrant){&times[i], &samples[i]};
    race_run(&test_arena, &(struct race){entrants, COUNT_OF(times), 9, time_by_item, times});
    const size_t rounds[] = {9, 1, 9, 2, 9};
    for (size_t i = 0; i < COUNT_OF(times); i++) {
        assert_int_equal(samples[i].count, rounds[i]);
        assert_float_equal(stats_median(&samples[i]), times[i], 0.05);
    }
}

RUN_TESTS(cmocka_unit_test(the_baseline_gains_on_itself_in_at_most_1_trial_of_100),
          cmocka_unit_test(a_real_gain_is_found),
          cmocka_unit_test(a_race_stops_timing_losers_but_never_the_baseline))

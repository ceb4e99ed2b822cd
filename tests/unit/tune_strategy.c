// The strategy for large spaces, beside random search.
#include "tune/random.h"
#include "tune/sweep/strategy.h"
#include "unit.h"

#include <math.h>
#include <stdio.h>

enum { SEEDS = 20 };

struct space {
    struct grid grid;
    double *times; // by place
};

static size_t place_of(const struct grid *grid, uint32_t point) {
    size_t place = 0;
    assert_true(grid_find(grid, point, &place));
    return place;
}

// A model, not a measurement. Each axis has a best place, which moves with the value of the next
// axis. Every point is a few percent off that, and the largest tiles fail.
static struct space modelled_space(uint64_t seed) {
    static const char *const params[] = {"A=0,1,2,3,4,5", "B=0,1,2,3,4,5", "C=0,1,2,3,4",
                                         "D=0,1,2,3",     "E=0,1,2,3",     "F=0,1"};
    struct space space = {0};
    for (size_t i = 0; i < COUNT_OF(params); i++)
        assert_ok(grid_add_param(&test_arena, &space.grid, params[i], &test_error));
    assert_ok(grid_fill(&test_arena, &space.grid, &(struct strvec){0}, &test_error));
    space.times = ARENA_NEW(&test_arena, double, space.grid.points.count);
    VEC_EACH (point, &space.grid.points) {
        uint32_t digits[COUNT_OF(params)];
        double time = 1 + 0.06 * random_fraction(random_at(seed << 32 | *point));
        grid_digits(&space.grid, *point, digits);
        for (size_t i = 0; i < COUNT_OF(params); i++) {
            double best = random_fraction(random_at(seed * 100 + i)) *
                          (double)space.grid.axes.items[i].values.count;
            time *= 1 + 0.15 * fabs(digits[i] - best + 0.4 * digits[(i + 1) % COUNT_OF(params)]);
        }
        space.times[*point] = digits[0] + digits[1] + digits[2] > 11 ? INFINITY : time;
    }
    return space;
}

static size_t trials_to_reach(const struct space *space, double goal, uint64_t seed, size_t wave) {
    struct strategy strategy = strategy_new(&test_arena, &space->grid, seed << 32);
    uint32_t points[wave];
    for (size_t trials = 0;;) {
        size_t count = strategy_ask(&strategy, wave, points);
        assert_true(count > 0);
        for (size_t i = 0; i < count; i++) {
            double time = space->times[place_of(&space->grid, points[i])];
            strategy_tell(&strategy, points[i], time);
            trials++;
            if (time <= goal) return trials;
        }
    }
}

// Random search needs (n + 1) / (k + 1) trials on average to meet one of k good points among n.
static double share_of_random_trials(const char *name, struct space space, size_t wave) {
    size_t count = space.grid.points.count;
    size_t good = 0;
    double best = INFINITY;
    double trials = 0;
    for (size_t i = 0; i < count; i++) best = fmin(best, space.times[i]);
    for (size_t i = 0; i < count; i++) good += space.times[i] <= 1.05 * best;
    for (uint64_t seed = 0; seed < SEEDS; seed++)
        trials += (double)trials_to_reach(&space, 1.05 * best, seed, wave) / SEEDS;
    double random = (double)(count + 1) / (double)(good + 1);
    printf("%s: %zu of %zu within 5%%; %.1f trials, %zu at a time; %.1f at random\n", name, good,
           count, trials, wave, random);
    return trials / random;
}

TEST(it_comes_within_five_percent_in_under_half_the_trials) {
    for (uint64_t seed = 1; seed <= 3; seed++) {
        assert_true(share_of_random_trials("modelled", modelled_space(seed), 8) < 0.5);
        assert_true(share_of_random_trials("modelled", modelled_space(seed), 48) < 0.5);
    }
}

TEST(it_gives_every_allowed_point_once_even_when_all_fail) {
    struct grid grid = {0};
    struct strvec conditions = {0};
    strvec_push(&test_arena, &conditions, "A * B != 4");
    assert_ok(grid_add_param(&test_arena, &grid, "A=1,2,3,4,5", &test_error));
    assert_ok(grid_add_param(&test_arena, &grid, "ONLY=word", &test_error));
    assert_ok(grid_add_param(&test_arena, &grid, "B=1,2,3,4", &test_error));
    assert_ok(grid_fill(&test_arena, &grid, &conditions, &test_error));
    struct strategy strategy = strategy_new(&test_arena, &grid, 0);
    size_t given[17] = {0};
    assert_int_equal(grid.points.count, COUNT_OF(given));
    uint32_t points[3];
    for (size_t count; (count = strategy_ask(&strategy, COUNT_OF(points), points));) {
        for (size_t i = 0; i < count; i++) {
            given[place_of(&grid, points[i])]++;
            strategy_tell(&strategy, points[i], INFINITY);
        }
    }
    for (size_t i = 0; i < COUNT_OF(given); i++) assert_int_equal(given[i], 1);
}

RUN_TESTS(cmocka_unit_test(it_comes_within_five_percent_in_under_half_the_trials),
          cmocka_unit_test(it_gives_every_allowed_point_once_even_when_all_fail))

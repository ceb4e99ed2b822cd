// Which points of a grid to try next. A Gaussian process models the times seen so far, and the
// points with the most hopeful bound go first. Pure functions.
#pragma once

#include "tune/sweep/grid.h"

struct observation {
    uint32_t point;
    double time;
};

struct strategy {
    struct arena *arena;
    const struct grid *grid;
    uint64_t seed;

    bool *asked; // by place in the grid's points
    size_t asked_count;
    VEC(struct observation) observations;
};

struct strategy strategy_new(struct arena *arena, const struct grid *grid, uint64_t seed);
// Counts the point at this place as given. False if it already was.
bool strategy_take(struct strategy *strategy, size_t place);
// Puts up to `most` points that it has not given before in `points`, and returns how many.
size_t strategy_ask(struct strategy *strategy, size_t most, uint32_t *points);
// The time is INFINITY for a point that failed.
void strategy_tell(struct strategy *strategy, uint32_t point, double time);

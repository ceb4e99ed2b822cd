#include "tune/race.h"

#include <math.h>

// After this many rounds, an entrant this far behind the leader is out.
static double losing_margin(size_t rounds) {
    if (rounds < 2) return 1.25;
    return rounds < 4 ? 1.08 : 1.03;
}

static size_t drop_losers(struct entrant *entrants, size_t count, size_t rounds) {
    double best = INFINITY;
    for (size_t i = 0; i < count; i++) best = fmin(best, stats_median(entrants[i].samples));
    size_t kept = 1;
    for (size_t i = 1; i < count; i++) {
        if (stats_median(entrants[i].samples) > best * losing_margin(rounds)) continue;
        struct entrant winner = entrants[i];
        entrants[i] = entrants[kept];
        entrants[kept++] = winner;
    }
    return kept;
}

// Whoever runs first may find the card cooler, so places change each round.
static void rotate(const struct entrant *entrants, size_t count, size_t round,
                   struct entrant *order) {
    for (size_t i = 0; i < count; i++) order[i] = entrants[(i + round) % count];
}

void race_run(struct arena *arena, struct race *race) {
    struct entrant *order = ARENA_NEW(arena, struct entrant, race->count);
    double *times = ARENA_NEW(arena, double, race->count);
    size_t running = race->count;
    for (size_t round = 0; round < race->rounds && running > 1; round++) {
        rotate(race->entrants, running, round, order);
        if (!race->time(race->context, order, running, times)) return;
        for (size_t i = 0; i < running; i++) VEC_PUSH(arena, order[i].samples, times[i]);
        running = drop_losers(race->entrants, running, round + 1);
    }
}
